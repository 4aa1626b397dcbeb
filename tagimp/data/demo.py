"""A small generated collection whose captions follow what is large and central."""

import json
import math
from collections.abc import Callable
from pathlib import Path
from random import Random
from typing import NamedTuple

from PIL import Image

from tagimp.data import demo_art as art
from tagimp.data.demo_art import SIDE
from tagimp.store.atomic import write_text

CAPTIONS_PER_IMAGE = 5
BACKDROPS_PER_SCENE = 12


class Thing(NamedTuple):
    draw: Callable[[art.Pen, str], None]
    synonyms: tuple[str, ...] = ()
    appeal: float = 1.0  # how readily it is mentioned, at equal size and place
    coloured: bool = True
    flies: bool = False


class Scene(NamedTuple):
    draw: Callable[[art.Pen, Random], None]
    preposition: str
    things: str


THINGS = {
    "ball": Thing(art.ball, appeal=0.8),
    "balloon": Thing(art.balloon, flies=True),
    "bird": Thing(art.bird, ("songbird",), appeal=1.4),
    "boat": Thing(art.boat, ("sailboat",), appeal=1.2),
    "car": Thing(art.car, ("automobile",)),
    "dog": Thing(art.dog, ("puppy",), appeal=2.0, coloured=False),
    "fish": Thing(art.fish, appeal=1.2),
    "flower": Thing(art.flower, ("daisy",), appeal=0.8),
    "house": Thing(art.house, ("cottage",), appeal=0.7),
    "tree": Thing(art.tree, appeal=0.5, coloured=False),
    "umbrella": Thing(art.umbrella, appeal=0.8),
}
SCENES = {
    "beach": Scene(art.beach, "on", "ball balloon bird boat dog house umbrella"),
    "lake": Scene(art.lake, "on", "ball balloon bird boat fish"),
    "park": Scene(art.park, "in", "ball balloon bird dog flower house tree umbrella"),
    "street": Scene(art.street, "on", "balloon car dog flower house tree"),
}
LINKS = ("and", "next to", "near", "beside")
SENTENCES = (
    "{things}.",
    "There is {things}.",
    "A picture of {things}.",
    "{things} on a sunny day.",
    "{things} {preposition} the {scene}.",
    "{things} {preposition} a quiet {scene}.",
    "A {scene} with {things}.",
)


class Placed(NamedTuple):
    """A thing in a picture; its box is in pixels."""

    name: str
    colour: str
    x: int
    y: int
    width: int
    height: int

    @property
    def prominence(self) -> float:
        centre = (self.x + self.width / 2, self.y + self.height / 2)
        off_centre = math.dist(centre, (SIDE / 2, SIDE / 2)) / SIDE
        size = math.sqrt(self.width * self.height) / SIDE
        return THINGS[self.name].appeal * size**2 * math.exp(-3 * off_centre)

    def covers(self, other: "Placed") -> bool:
        across = min(self.x + self.width, other.x + other.width) - max(self.x, other.x)
        down = min(self.y + self.height, other.y + other.height) - max(self.y, other.y)
        smaller = min(self.width * self.height, other.width * other.height)
        return max(across, 0) * max(down, 0) > 0.1 * smaller


def make_demo(folder: Path | str, images: int = 400, seed: int = 0) -> None:
    """Write pictures, boxes, scenes and captions into `folder`, for `read_coco`."""
    folder, random = Path(folder), Random(seed)
    (folder / "images").mkdir(parents=True, exist_ok=True)
    category_ids = {name: id_ for id_, name in enumerate(THINGS, 1)}
    listed, boxes, captions = [], [], []
    for id_ in range(1, images + 1):
        scene = random.choice(list(SCENES))
        things = _arrange(SCENES[scene], random)
        name = f"{id_:04}.jpg"
        _paint(SCENES[scene], things, random).save(folder / "images" / name, quality=92)
        listed.append({"id": id_, "file_name": name, "width": SIDE, "height": SIDE, "scene": scene})
        boxes += [
            {"image_id": id_, "category_id": category_ids[thing.name], "bbox": thing[2:]}
            | {"area": thing.width * thing.height, "iscrowd": 0}
            for thing in things
        ]
        captions += [
            {"image_id": id_, "caption": _caption(sentence, scene, things, random)}
            for sentence in random.sample(SENTENCES, CAPTIONS_PER_IMAGE)
        ]
    categories = [{"id": id_, "name": name} for name, id_ in category_ids.items()]
    for kind, notes, more in (
        ("captions", captions, {}),
        ("instances", boxes, {"categories": categories}),
    ):
        numbered = [{"id": id_, **note} for id_, note in enumerate(notes, 1)]
        content = {"info": {}, "images": listed, "annotations": numbered, **more}
        write_text(folder / "annotations" / f"{kind}.json", json.dumps(content))


def _arrange(scene: Scene, random: Random) -> list[Placed]:
    """One large thing, and up to three smaller ones where there is room."""
    sizes = [(0.36, 0.66), (0.2, 0.42), (0.13, 0.26), (0.12, 0.2)][: random.randint(2, 4)]
    placed: list[Placed] = []
    for name, size in zip(random.sample(scene.things.split(), len(sizes)), sizes, strict=True):
        colour = random.choice(list(art.COLOURS))
        shape = art.sprite(THINGS[name].draw, colour).size
        for _ in range(20):
            scale = random.uniform(*size) * SIDE / max(shape)
            width, height = (round(side * scale) for side in shape)
            nearness = max(width, height) / SIDE  # larger things stand lower, as if nearer
            foot = random.uniform(0.62 + 0.3 * nearness, 0.97) * SIDE
            y = (
                random.uniform(4, 0.62 * SIDE - 0.8 * height)
                if THINGS[name].flies
                else foot - height
            )
            thing = Placed(
                name, colour, random.randint(4, SIDE - width - 4), round(y), width, height
            )
            if not any(thing.covers(other) for other in placed):
                placed.append(thing)
                break
    return placed


def _paint(scene: Scene, things: list[Placed], random: Random) -> Image.Image:
    picture = art.backdrop(scene.draw, random.randrange(BACKDROPS_PER_SCENE)).copy()
    for thing in sorted(things, key=lambda thing: thing.y + thing.height):
        sprite = art.sprite(THINGS[thing.name].draw, thing.colour)
        sprite = sprite.resize((thing.width, thing.height), Image.Resampling.BILINEAR).convert(
            "RGBA"
        )
        if random.random() < 0.5:
            sprite = sprite.transpose(Image.Transpose.FLIP_LEFT_RIGHT)
        picture.paste(sprite, (thing.x, thing.y), sprite)
    return picture


def _caption(sentence: str, scene: str, things: list[Placed], random: Random) -> str:
    """Name what strikes one viewer most, and each other thing by how near it comes to that."""
    noticed = sorted(
        ((t.prominence * random.lognormvariate(0, 0.3), t) for t in things), reverse=True
    )
    first, *others = [
        _phrase(thing, random)
        for strength, thing in noticed
        if random.random() < strength / noticed[0][0]
    ]
    named = f"{first} {random.choice(LINKS)} {' and '.join(others)}" if others else first
    text = sentence.format(things=named, scene=scene, preposition=SCENES[scene].preposition)
    return text[0].upper() + text[1:]


def _phrase(placed: Placed, random: Random) -> str:
    thing = THINGS[placed.name]
    words = random.choice((placed.name,) * 3 + thing.synonyms)
    if thing.coloured and random.random() < 0.5:
        words = f"{placed.colour} {words}"
    if max(placed.width, placed.height) > SIDE / 2 and random.random() < 0.3:
        words = f"big {words}"
    return f"{'an' if words[0] in 'aeiou' else 'a'} {words}"
