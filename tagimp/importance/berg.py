"""Berg et al.'s model: logistic regression on each instance's size, position and category."""

import numpy as np
from scipy.special import expit

from tagimp.importance.baselines import equal_shares
from tagimp.importance.cues import pooled_cues
from tagimp.importance.linear import LinearPredictor, ridge_solve
from tagimp.importance.predictor import Evidence, box_slots

NEWTON_STEPS = 30


class Berg(LinearPredictor):
    """A tag is important if any of its instances is. One that has no box is one instance."""

    needs = ("boxes",)

    def rows(self, evidence: Evidence) -> tuple[np.ndarray, np.ndarray]:
        corners, boxed = np.zeros((0, 4)), np.zeros(0, int)
        if evidence.boxes is not None:
            corners, boxed = evidence.boxes.values[:, 1:], box_slots(evidence)
        slots = np.concatenate([boxed, np.setdiff1d(np.arange(len(evidence.tags.values)), boxed)])
        return pooled_cues(corners, None, np.arange(len(boxed)), len(slots)), slots

    def solve(self, rows: np.ndarray, penalty: float) -> np.ndarray:
        design, named = self.inputs[rows], self.importance[rows] > 0
        weights = np.zeros(design.shape[1])
        for _ in range(NEWTON_STEPS):
            chance = expit(design @ weights)
            descent = design.T @ (named - chance) - penalty * weights
            step = ridge_solve(design, chance * (1 - chance), descent, penalty)
            weights += step
            if step @ descent < 1e-6 * len(rows):
                break
        return weights

    def error(self, rows: np.ndarray, weights: np.ndarray) -> float:
        """The log loss, which varies less than accuracy on a small validation set."""
        scores = self.inputs[rows] @ weights
        return float(np.logaddexp(0, np.where(self.importance[rows] > 0, -scores, scores)).mean())

    def important(self, evidence: Evidence) -> np.ndarray:
        scores, _ = self.scores(evidence)
        if not self.shape["boxes"]:  # then a row is a slot
            return scores[box_slots(evidence)] > 0
        return scores[: len(box_slots(evidence))] > 0

    def predict(self, evidence: Evidence) -> np.ndarray:
        scores, slots = self.scores(evidence)
        return equal_shares(evidence, np.bincount(slots, scores > 0, len(evidence.tags.values)) > 0)
