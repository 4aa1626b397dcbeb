"""`stage=features`: fills the cache with the backbone's features."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pytorch_lightning import LightningModule
from torch.utils.data import DataLoader

from tagimp.data.images import open_photo
from tagimp.experiments.stage import Stage
from tagimp.learning.learner import Fit
from tagimp.progress import progress
from tagimp.store.saved_model import Part
from tagimp.vision.extraction import picture_keys
from tagimp.vision.networks import Network

log = logging.getLogger(__name__)
Batch = list[tuple[Path, str]]


class FeatureExtraction(LightningModule):
    """Under DDP, each process takes its own batches and writes them to the shared cache."""

    def __init__(self, network: Network, photos: Sequence[tuple[Path, str]]) -> None:
        super().__init__()
        self.network = network
        self.photos = photos

    def predict_dataloader(self) -> Any:
        mine: Any = self.photos[self.global_rank :: self.trainer.world_size]
        # A GPU outruns one decoder; on a CPU the network needs every core.
        workers = 0 if self.device.type == "cpu" else 4
        size = self.network.batch_size
        return DataLoader(mine, batch_size=size, collate_fn=_decode, num_workers=workers)

    def on_predict_start(self) -> None:
        self.network.device = self.device
        self.bar = progress(None, self.network.name, len(self.photos), "photo")

    def predict_step(self, batch: tuple[list, list[str]]) -> None:
        pictures, keys = batch
        self.network.store(pictures, keys, ["features"])
        self.bar.update(len(keys) * self.trainer.world_size * self.trainer.is_global_zero)

    def on_predict_end(self) -> None:
        self.bar.close()


def _decode(batch: Batch) -> tuple[list, list[str]]:
    return [open_photo(path) for path, _ in batch], [key for _, key in batch]


class FeatureStage(Stage):
    name = "features"

    def inputs(self) -> list[Any]:
        return self.job.features_key

    def compute(self, fit: Fit) -> Part:
        paths = self.job.collection.paths
        keys = picture_keys(paths)
        for network in self.job.backbone.networks:
            todo = [(paths[row], keys[row]) for row in network.missing(keys, ["features"])]
            log.info(
                "%s: %d photos cached, %d to do", network.name, len(keys) - len(todo), len(todo)
            )
            if todo:
                trainer = self.job.fitter().trainer(precision="32-true")
                trainer.predict(FeatureExtraction(network, todo), return_predictions=False)
        return Part({})
