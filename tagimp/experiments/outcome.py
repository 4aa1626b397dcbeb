"""What an evaluation found, in the form that the terminal, the dashboards and the report show."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np


@dataclass
class Picture:
    """An image in an example.

    Attributes:
        name: Its name in the collection.
        text: What to say under it.
        boxes: Rows of label, left, top, right, bottom, the corners as shares of its size.
    """

    name: str
    text: str = ""
    boxes: list[list[Any]] = field(default_factory=list)


@dataclass
class Example:
    """One query and what a system answered. Reports set equal queries side by side.

    Attributes:
        query: The query in words; for an image, something about it, such as its true tags.
        image: The query's image, if it has one.
        answer: The answer in words.
        results: The answer in images.
    """

    query: str
    image: str | None = None
    answer: str = ""
    results: list[Picture] = field(default_factory=list)


@dataclass
class Outcome:
    """One row of a comparison.

    Attributes:
        system: The row's name, such as `pcti`.
        metrics: The first is the headline. `NAME_std` is the spread of `NAME` over folds.
        curves: For each name, its values at k = 1, 2, ...
        notes: Sentences for the reader, such as how many queries were left out.
    """

    task: str
    system: str
    metrics: dict[str, float]
    curves: dict[str, list[float]] = field(default_factory=dict)
    examples: list[Example] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> "Outcome":
        examples: Any = [
            Example(**each | {"results": [Picture(**result) for result in each["results"]]})
            for each in fields["examples"]
        ]
        return cls(**fields | {"examples": examples})


def mean_and_spread(values: Mapping[str, Sequence[float]]) -> dict[str, float]:
    """Each name's mean and, where it has several values, their standard deviation."""
    metrics = {}
    for name, each in values.items():
        metrics[name] = float(np.mean(each))
        if len(each) > 1:
            metrics[f"{name}_std"] = float(np.std(each, ddof=1))
    return metrics


def describe_weights(
    tags: Sequence[str], weights: np.ndarray, most: int = 8, zeros: bool = False
) -> str:
    """The heaviest tags, as text.

    Example:
        >>> describe_weights(["cat", "dog", "sofa"], np.array([0.25, 0.75, 0]))
        'dog 0.75, cat 0.25'
    """
    order = np.argsort(-weights, kind="stable")[:most]
    return ", ".join(f"{tags[i]} {weights[i]:.2f}" for i in order if zeros or weights[i] > 0)
