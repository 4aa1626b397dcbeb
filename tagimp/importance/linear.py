"""What ridge regression and Berg's classifier share: one linear score, and choosing its penalty."""

from abc import abstractmethod
from typing import Any

import numpy as np
import torch
from scipy import sparse
from scipy.sparse.linalg import cg

from tagimp.errors import TagimpError
from tagimp.importance.design import CuePredictor, one_hot
from tagimp.importance.predictor import Evidence
from tagimp.learning.learner import Fit, RowBatches

PENALTIES = (0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100)
USUAL_PENALTY = 1


def ridge_solve(
    design: sparse.csr_array, row_weights: np.ndarray, right: np.ndarray, penalty: float
) -> np.ndarray:
    """Solve (XᵀDX + penalty·I) w = right, where D holds the `row_weights`."""
    gram = design.T @ (sparse.diags_array(row_weights) @ design)
    system = gram + penalty * sparse.eye_array(design.shape[1])
    # The tags' block is diagonal, so the number of steps does not grow with the vocabulary.
    return cg(system, right, rtol=1e-12, M=sparse.diags_array(1 / system.diagonal()))[0]


class LinearPredictor(CuePredictor):
    """Scores each row of visual and semantic features on its own.

    Args:
        semantic: Whether each tag has a weight.
        penalty: Of the squared weights; None chooses it on a validation split.
    """

    weights: torch.Tensor

    def __init__(self, semantic: bool = True, penalty: float | None = None) -> None:
        super().__init__()
        self.save_hyperparameters()
        if penalty is not None and not penalty > 0:
            raise TagimpError(f"predictor.penalty must be above 0, or null; it is {penalty}")
        self.semantic, self.penalty = semantic, penalty
        self.automatic_optimization = False

    @abstractmethod
    def rows(self, evidence: Evidence) -> tuple[np.ndarray, np.ndarray]:
        """The cues of what is scored, and the slot of each row."""

    @abstractmethod
    def solve(self, rows: np.ndarray, penalty: float) -> np.ndarray:
        """The weights that fit `self.importance` at `rows` of `self.inputs`."""

    @abstractmethod
    def error(self, rows: np.ndarray, weights: np.ndarray) -> float:
        """What validation minimises."""

    def build(self, tags: list[str], *args: Any, **shape: Any) -> None:
        super().build(tags, *args, **shape)
        width = self.visual_width + len(tags) * self.semantic
        self.register_buffer("weights", torch.zeros(width, dtype=torch.float64))

    def design(self, evidence: Evidence, cues: np.ndarray, slots: np.ndarray) -> sparse.csr_array:
        blocks = [sparse.csr_array(self.visual_design(evidence, cues, slots))]
        if self.semantic:
            tags = self.shape["tags"]
            blocks.append(one_hot(evidence.ids_in(tags)[slots], len(tags)))
        return sparse.hstack(blocks, format="csr", dtype=np.float64)

    def scores(self, evidence: Evidence) -> tuple[np.ndarray, np.ndarray]:
        """Each row's score, and its slot."""
        evidence = self.as_in_training(evidence)
        cues, slots = self.rows(evidence)
        return self.design(evidence, cues, slots) @ self.weights.numpy(), slots

    def learn(self, evidence: Evidence, importance: np.ndarray, fit: Fit) -> None:
        cues, slots = self.rows(evidence)
        self.learn_design(evidence, cues)
        images = evidence.tags.owners[slots]
        self.inputs, self.importance = self.design(evidence, cues, slots), importance[slots]
        self.tag_counts = evidence.tags.lengths[images]
        self.validates = np.isin(images, self.validation_split(len(evidence))[1])
        fit(self)
        del self.inputs, self.importance, self.tag_counts, self.validates

    def train_dataloader(self) -> RowBatches:
        return self.batches(len(self.importance), len(self.importance), shuffle=False)

    def training_step(self, rows: np.ndarray) -> None:
        penalty = self.penalty or USUAL_PENALTY
        if self.penalty is None and self.validates.any():
            train, held = rows[~self.validates], rows[self.validates]
            penalty = min(PENALTIES, key=lambda each: self.error(held, self.solve(train, each)))
        weights = self.solve(rows, penalty)
        self.weights.copy_(torch.from_numpy(weights))
        name = type(self).__name__.lower()
        figures = {f"{name}/penalty": float(penalty), f"{name}/error": self.error(rows, weights)}
        self.log_dict(figures, on_step=False, on_epoch=True, batch_size=1)
