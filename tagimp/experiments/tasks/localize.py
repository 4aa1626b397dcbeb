"""`task=localize`: the AP@0.5 of concept boxes, for each of several runs (Fig. 3)."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import torch

from tagimp.data.ragged import Ragged
from tagimp.errors import TagimpError
from tagimp.experiments.outcome import Example, Outcome, Picture
from tagimp.experiments.stage import Task
from tagimp.experiments.stages.concepts import TEST_SHARE
from tagimp.experiments.stages.concepts_tags import ConceptList
from tagimp.experiments.stages.localizer import Locating
from tagimp.metrics.box_ap import BoxAp

if TYPE_CHECKING:
    from tagimp.experiments.job import Job

EXAMPLES, SHOWN = 8, 3


class LocalizeTask(Task):
    """Args: `show` names some of the `runs`; each is tested on the same `photos` test photos."""

    name = "box-ap"

    def __init__(
        self,
        job: "Job",
        photos: int,
        show: Sequence[str] | str | None,
        runs: Mapping[str, Callable[["Job", np.ndarray], Locating]],
    ) -> None:
        super().__init__(job)
        show = list(runs) if show is None else [show] if isinstance(show, str) else show
        if unknown := [name for name in show if name not in runs]:
            raise TagimpError(f"there is no run {unknown[0]}; choose from {', '.join(runs)}")
        if not (isinstance(photos, int) and photos > 0):
            raise TagimpError(f"task.photos is a number of photos, not {photos}")
        collection = job.collection
        # With one seed, a smaller test set lies inside a larger one.
        share = min(TEST_SHARE, photos / len(collection))
        self.test = job.protocol.split(collection, share).test[:photos]
        train = job.protocol.split(collection, TEST_SHARE).train
        self.runs = {name: runs[name](job, train) for name in show}
        self.concepts = job.shared(ConceptList)

    def inputs(self) -> list[Any]:
        return [list(self.runs), *self.runs.values(), self.test, self.job.pixels_key]

    def true_boxes(self) -> np.ndarray:
        """Rows of image, concept and corners."""
        boxes = self.job.collection.boxes.take(self.test)
        rows, concepts = self.concepts.naming[boxes.values[:, 0].astype(int)].nonzero()
        if not len(rows):
            raise TagimpError("task=localize scores boxes, and no test image has one of a concept")
        return np.column_stack([boxes.owners[rows], concepts, boxes.values[rows, 1:]])

    def evaluate(self) -> list[Outcome]:
        truth = self.true_boxes()
        note = (
            f"{len(self.test)} test photos, with {len(truth)} boxes of "
            f"{len(np.unique(truth[:, 1]))} concepts."
        )
        outcomes = []
        for name, run in self.runs.items():
            found = run.detect(self.test)
            rows = np.column_stack([found.owners, found.values])
            metrics = {"map@0.5": float(BoxAp()(torch.from_numpy(rows), torch.from_numpy(truth)))}
            outcomes.append(Outcome("localize", name, metrics, {}, self.examples(found), [note]))
        return outcomes

    def examples(self, found: Ragged) -> list[Example]:
        images, names = self.job.collection.take(self.test[:EXAMPLES]), self.concepts.names
        examples = []
        for row, record in enumerate(images.records):
            best = found[row][np.argsort(-found[row][:, 1], kind="stable")[:SHOWN]]
            boxes = [[f"{names[int(c)]} {score:.2f}", *box] for c, score, *box in best.tolist()]
            query = ", ".join(images.vocabulary[tag] for tag in images.tags[row])
            examples.append(Example(query, record.name, results=[Picture(record.name, "", boxes)]))
        return examples
