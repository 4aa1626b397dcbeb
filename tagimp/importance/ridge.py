"""Ridge regression from a tag's own features: the paper's models 2 and 3."""

import numpy as np

from tagimp.importance.cues import visual_cues
from tagimp.importance.linear import LinearPredictor, ridge_solve
from tagimp.importance.predictor import Evidence


class Ridge(LinearPredictor):
    """Each image weighs the same in the squared error, as it does in MAD."""

    def rows(self, evidence: Evidence) -> tuple[np.ndarray, np.ndarray]:
        return visual_cues(evidence), np.arange(len(evidence.tags.values))

    def solve(self, rows: np.ndarray, penalty: float) -> np.ndarray:
        design, shares = self.inputs[rows], 1 / self.tag_counts[rows]
        return ridge_solve(design, shares, design.T @ (shares * self.importance[rows]), penalty)

    def error(self, rows: np.ndarray, weights: np.ndarray) -> float:
        differences = np.abs((self.inputs[rows] @ weights).clip(0, 1) - self.importance[rows])
        return float(np.average(differences, weights=1 / self.tag_counts[rows]))

    def predict(self, evidence: Evidence) -> np.ndarray:
        return self.scores(evidence)[0].clip(0, 1)
