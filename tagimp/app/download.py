"""`tagimp download`."""

import logging
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from tagimp.app.options import AsJson, ModelFolder
from tagimp.app.output import print_json
from tagimp.errors import TagimpError

if TYPE_CHECKING:
    from tagimp.api.model import Model

log = logging.getLogger(__name__)

DEFAULT_BACKBONES = ("siglip", "resnet18")

Fetches = Iterator[tuple[str, Callable[[], object]]]


def download(
    research: Annotated[
        bool, Option("--research", help="Also every other backbone= choice, and DETR.")
    ] = False,
    benepar: Annotated[bool, Option("--benepar", help="Also parser=benepar's model.")] = False,
    faster_rcnn: Annotated[
        bool, Option("--faster-rcnn", help="Also detector=faster_rcnn's weights.")
    ] = False,
    model: ModelFolder = None,
    as_json: AsJson = False,
) -> None:
    """Fetch the pretrained models, for a machine that goes offline."""
    from tagimp.api.model import Model
    from tagimp.language.parsers import BeneparParser
    from tagimp.language.spacy_model import MODEL, locate_model
    from tagimp.language.wordnet import wordnet
    from tagimp.vision.detectors import Detr, FasterRcnn

    fetches: dict[str, Callable[[], object]] = {"WordNet 3.0": wordnet, MODEL: locate_model}
    for settings in (*_model_backbones(Model(model)), *_configured_backbones(research)):
        fetches |= _backbone_fetches(settings)
    if research:
        fetches[Detr().name] = lambda: Detr().model
    if faster_rcnn:
        fetches["Faster R-CNN"] = lambda: FasterRcnn().model
    if benepar:
        fetches[BeneparParser().model] = lambda: BeneparParser().under_preposition([["dog"]], [0])
    failed = 0
    for name, fetch in fetches.items():
        try:
            fetch()
        except TagimpError as error:
            log.error("%s", error)
            failed += 1
        else:
            print_json({"model": name}) if as_json else print(name, flush=True)
    if failed:
        raise TagimpError(f"{failed} of {len(fetches)} models could not be fetched")


def _model_backbones(model: "Model") -> list[Mapping[str, Any]]:
    configs = (model.part(name).config for name in model.saved.digests)
    return [config["backbone"] for config in configs if config.get("backbone")]


def _configured_backbones(every: bool) -> list[Any]:
    from omegaconf import OmegaConf

    from tagimp.experiments.config_folder import CONF

    files = sorted((CONF / "backbone").glob("*.yaml"))
    chosen = [file for file in files if every or file.stem in DEFAULT_BACKBONES]
    return [OmegaConf.to_container(OmegaConf.load(file)) for file in chosen]


def _backbone_fetches(settings: Mapping[str, Any]) -> Fetches:
    """Each is loaded, which proves that all of its files are here."""
    from tagimp.language.text_vectors import TextEncoder
    from tagimp.vision.networks import network

    names = settings["name"]
    for name in [names] if isinstance(names, str) else names:
        yield network(name).name, network(name).load
    if text := settings.get("text"):
        yield f"{text} (text)", partial(lambda name: TextEncoder(name).load(), text)
