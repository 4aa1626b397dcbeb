"""Ensembles of linear SVMs, each folded into one linear model for its concept."""

from collections.abc import Sequence
from typing import Self

import numpy as np
import torch
from torch import Tensor

from tagimp.concepts.selection import Examples
from tagimp.concepts.svm import fit_svm
from tagimp.errors import TagimpError
from tagimp.learning.learner import Fit, Learner, RowBatches


class Ensemble(Learner):
    """An epoch is a round: it gives each concept one more SVM, here against random negatives.

    Args:
        cost: The SVMs' C.
        ratio: Negatives for each positive, in a round.
        fewest: The least number of negatives in a round.

    Attributes:
        weights: Each concept's mean SVM, with the bias last. One that has none scores −1.
        learned: Whether each concept had both a positive and a negative.
    """

    uses_devices = False
    weights: Tensor
    learned: Tensor

    def __init__(
        self, rounds: int = 10, cost: float = 1.0, ratio: float = 1, fewest: int = 1
    ) -> None:
        super().__init__()
        self.save_hyperparameters(logger=False)
        if not all(value > 0 for value in (rounds, cost, ratio, fewest)):
            raise TagimpError("negatives.rounds, cost, ratio and fewest must be above 0")
        self.automatic_optimization = False
        self.epochs = rounds

    def build(self, concepts: list[str], width: int) -> None:
        self.register_buffer("weights", torch.zeros(len(concepts), width + 1))
        self.register_buffer("learned", torch.zeros(len(concepts), dtype=torch.bool))
        self.weights[:, -1] = -1

    def learn(
        self, concepts: Sequence[str], features: np.ndarray, examples: Examples, fit: Fit
    ) -> None:
        self.set_shape(concepts=list(concepts), width=features.shape[1])
        self.learned.numpy()[:] = examples.positives.any(axis=0) & examples.negatives.any(axis=0)
        self.features, self.examples = np.ascontiguousarray(features, np.float32), examples
        fit(self)
        del self.features, self.examples

    def train_dataloader(self) -> RowBatches:
        return self.batches(len(self.learned), len(self.learned), shuffle=False)

    def training_step(self, concepts: np.ndarray) -> None:
        done, weights = self.current_epoch, self.weights.numpy()
        rng = np.random.default_rng([self.seed, done])
        scores = self.scores(self.features)
        for concept in concepts[self.learned.numpy()[concepts]]:
            positives, others = (np.flatnonzero(each[:, concept]) for each in self.examples)
            count = max(round(self.hparams["ratio"] * len(positives)), self.hparams["fewest"])
            others = rng.permutation(others)
            negatives = self.choose(others, scores[:, concept], count) if done else others[:count]
            svm = fit_svm(self.features, positives, negatives, self.hparams["cost"])
            weights[concept] += (svm - weights[concept]) / (done + 1)
        margins = np.where(self.examples.positives, scores, -scores)
        used = self.examples.positives | self.examples.negatives
        self.log("concepts/training_error", float(np.mean(margins[used] <= 0)), batch_size=1)

    def choose(self, shuffled: np.ndarray, scores: np.ndarray, count: int) -> np.ndarray:
        """`count` of the `shuffled` rows, given the `scores` of the ensemble so far."""
        return shuffled[:count]

    def scores(self, features: np.ndarray) -> np.ndarray:
        """Each image's margin for each concept: above 0 means that it shows the concept."""
        weights = self.weights.numpy()
        return features @ weights[:, :-1].T + weights[:, -1]

    def lean(self, directions: np.ndarray, features: np.ndarray, weight: float) -> None:
        """Add zero-shot scores, at `weight` times the spread that the SVMs have on `features`."""
        zero_shot = features @ directions.T
        scale = weight * self.scores(features).std(axis=0) / (zero_shot.std(axis=0) + 1e-9)
        added = np.column_stack([directions, -zero_shot.mean(axis=0)])
        self.weights.numpy()[:] += scale[:, None] * added

    def merge(self, others: Sequence[Self]) -> None:
        """Become the mean of the models from several sources, of those that have each concept."""
        counts = torch.stack([model.learned for model in (self, *others)]).sum(0)
        total = sum(model.weights * model.learned[:, None] for model in (self, *others))
        self.learned = counts > 0
        self.weights = torch.where(self.learned[:, None], total / counts[:, None], self.weights)


class NegativeBootstrap(Ensemble):
    """After the first round, takes the negatives that the ensemble gets most wrong.

    Args:
        pool: The size of the random pool that they come from, as a multiple of their number.
        suspects: The share of the pool that scores highest, and is passed over as likely positive.
    """

    def __init__(
        self,
        rounds: int = 10,
        cost: float = 1.0,
        ratio: float = 1,
        fewest: int = 1,
        pool: float = 10,
        suspects: float = 0.01,
    ) -> None:
        super().__init__(rounds, cost, ratio, fewest)
        if not (pool >= 1 and 0 <= suspects < 1):
            raise TagimpError(
                "negatives.pool is 1 or more, and negatives.suspects from 0 to below 1"
            )
        self.save_hyperparameters(logger=False)

    def choose(self, shuffled: np.ndarray, scores: np.ndarray, count: int) -> np.ndarray:
        pool = shuffled[: round(self.hparams["pool"] * count)]
        hardest_first = pool[np.argsort(-scores[pool], kind="stable")]
        return hardest_first[int(self.hparams["suspects"] * len(pool)) :][:count]
