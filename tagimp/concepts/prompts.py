"""The phrases whose text vectors a patch is compared with."""

from collections.abc import Sequence

from tagimp.concepts.search import Concept
from tagimp.language.phrases import spelling_key
from tagimp.language.wordnet import find_sense

# What else a patch may show. Without these, the rails would be the train and the wave the surfer.
SURROUNDINGS = (
    "sky, clouds, grass, a tree, bushes, a forest, a mountain, a hill, rocks, sand, dirt, snow, "
    "water, the sea, a wave, a river, a road, a street, a pavement, a railway track, a runway, "
    "a field, a sports court, a building, a house, a wall, a floor, a ceiling, a window, a door, "
    "a fence, a pole, a roof, a carpet, a curtain, tiles, a shelf, a cabinet, a counter, a plate, "
    "paper, cloth, wood, metal, a shadow, a light, a sign, text, a blurry background, a room, "
    "a person, clothes, an animal, a vehicle, furniture, food, a plant, a tool, a toy, "
    "a container, an appliance, a device"
)


def phrases(concepts: Sequence[Concept]) -> list[str]:
    """A phrase for each concept, then those of the surroundings that are not concepts."""
    taken = {spelling_key(concept.word) for concept in concepts}
    others = [
        phrase
        for phrase in SURROUNDINGS.split(", ")
        if spelling_key(phrase.removeprefix("an ").removeprefix("a ").removeprefix("the "))
        not in taken
    ]
    return [*map(_phrase, concepts), *others]


def _phrase(concept: Concept) -> str:
    """The word; with its definition, where the user named one sense of it."""
    sense = find_sense(concept.sense) if concept.sense and concept.name != concept.word else None
    return f"{concept.word}, {sense.definition().split(';')[0]}" if sense else concept.word
