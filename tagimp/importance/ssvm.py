"""The paper's structured predictor: the MRF of Eq. 4, learnt as a structural SVM (Eq. 5)."""

import logging
from typing import Any

import numpy as np
import torch
from scipy import sparse

from tagimp.errors import TagimpError
from tagimp.importance.baselines import equal_shares
from tagimp.importance.context import (
    COMPANY_FEATURES,
    company_features,
    edge_features,
    edge_width,
    frequent_pairs,
    link_tags,
)
from tagimp.importance.cues import visual_cues
from tagimp.importance.cutting_plane import CuttingPlane
from tagimp.importance.design import CuePredictor, one_hot, seen_tags
from tagimp.importance.inference import NODE_BUDGET
from tagimp.importance.mrf import MostViolated, Mrf, cosine_basis
from tagimp.importance.predictor import Evidence
from tagimp.learning.learner import Fit, RowBatches

log = logging.getLogger(__name__)

C_PATH = (0.03, 0.1, 0.3, 1.0, 3.0, 10.0)
USUAL_C = 0.3
SLOTS_TO_SEARCH = 12_000  # c is for each image, so a sample's best carries over
TRAINING_BUDGET = 1000


class Ssvm(CuePredictor):
    """One epoch is one cutting-plane iteration.

    Args:
        levels: Of importance, from 0 to 1. With two, each of m important tags gets 1/m.
        extended: Whether to add to the paper's features: the number of tags, a tag's share of
            their area, and constant terms on the edges.
        c: Eq. 5's C, divided by the number of images; None chooses it on a validation split.
        tolerance: Training ends when the objective is proved within this share of its minimum.
        iterations: The most for one value of C.
        pairs: The most pairs of tags that get weights of their own.
        node_budget: The most search nodes for one image's prediction.
    """

    weights: torch.Tensor
    pair_keys: torch.Tensor

    def __init__(
        self,
        levels: int = 11,
        extended: bool = True,
        c: float | None = None,
        tolerance: float = 0.02,
        iterations: int = 150,
        pairs: int = 20_000,
        node_budget: int = NODE_BUDGET,
    ) -> None:
        super().__init__()
        self.save_hyperparameters()
        if levels < 2 or iterations < 1 or pairs < 0 or not (c is None or c > 0):
            raise TagimpError(
                "the SSVM needs levels ≥ 2, iterations ≥ 1, pairs ≥ 0 and c > 0 (or null); "
                f"it was given {levels}, {iterations}, {pairs} and {c}"
            )
        self.levels, self.extended, self.c, self.tolerance = levels, extended, c, tolerance
        self.epochs, self.most_pairs, self.node_budget = iterations, pairs, node_budget
        self.automatic_optimization = False

    def build(self, tags: list[str], *args: Any, pairs: int = 0, **shape: Any) -> None:
        super().build(tags, *args, **shape)
        size = (self.visual_width + COMPANY_FEATURES + len(tags)) * len(cosine_basis(self.levels))
        size += edge_width(len(tags), pairs) * len(cosine_basis(2 * self.levels - 1))
        self.register_buffer("weights", torch.zeros(size))
        self.register_buffer("pair_keys", torch.zeros(pairs, dtype=torch.int64))

    def mrf(self, evidence: Evidence) -> Mrf:
        evidence = self.as_in_training(evidence)
        tags = self.shape["tags"]
        cues, ids = visual_cues(evidence), evidence.ids_in(tags)
        cliques = link_tags(evidence, cues, ids)
        slots = cliques.values
        company = company_features(evidence, cues)[slots] * self.extended
        dense = np.hstack([self.visual_design(evidence, cues[slots], slots), company])
        nodes = sparse.hstack([sparse.csr_array(dense), one_hot(ids[slots], len(tags))], "csr")
        pairs = self.pair_keys.numpy()
        edges = edge_features(evidence, cues, ids, cliques, pairs, len(tags), self.extended)
        shares = 1 / evidence.tags.lengths[evidence.tags.owners]
        return Mrf(self.levels, cliques, nodes, edges, shares / shares.sum())

    def quantise(self, importance: np.ndarray) -> np.ndarray:
        if self.levels == 2:
            return (importance > 0).astype(np.int64)
        return np.floor(importance * (self.levels - 1) + 0.5 + 1e-6).astype(np.int64)

    def prepare(self, evidence: Evidence) -> None:
        """Learn what needs no labels: the tags, the frequent pairs, and how to whiten."""
        cues = visual_cues(evidence)
        pairs = frequent_pairs(
            evidence, cues, evidence.ids_in(seen_tags(evidence)), self.most_pairs
        )
        self.learn_design(evidence, cues, pairs=len(pairs))
        self.pair_keys.copy_(torch.from_numpy(pairs))

    def constraints(self, evidence: Evidence, importance: np.ndarray) -> MostViolated:
        mrf = self.mrf(evidence)
        return MostViolated(mrf, self.quantise(importance[mrf.cliques.values]), TRAINING_BUDGET)

    def learn(self, evidence: Evidence, importance: np.ndarray, fit: Fit) -> None:
        self.prepare(evidence)
        c, start = self.c or USUAL_C, self.weights.numpy()
        train, held = self.validation_split(len(evidence))
        if self.c is None and len(held):
            c, start = self._choose_c(evidence, importance, train, held, fit)
        self.oracle = self.constraints(evidence, importance)
        self.solver = CuttingPlane.start(start, self.oracle.mrf.stiffness(), c * len(evidence))
        fit(self)
        log.info(
            "SSVM: c = %g; gap to the least objective %.1f%%; %d images not proved optimal",
            *(c, 100 * self.solver.gap, self.oracle.unproved),
        )
        self.weights.copy_(torch.from_numpy(self.solver.weights))
        del self.oracle, self.solver

    def _choose_c(
        self,
        evidence: Evidence,
        importance: np.ndarray,
        train: np.ndarray,
        held: np.ndarray,
        fit: Fit,
    ) -> tuple[float, np.ndarray]:
        """Raise c until the error on `held` clearly rises. Returns the best, with its weights."""
        random = np.random.default_rng(self.seed)
        most = int(SLOTS_TO_SEARCH / evidence.tags.lengths.mean())
        train, held = (random.permutation(rows)[:most] for rows in (train, held))
        self.oracle, validation = (
            self.constraints(evidence.take(rows), importance[evidence.tags.positions(rows)])
            for rows in (train, held)
        )
        self.solver = CuttingPlane.start(self.weights.numpy(), self.oracle.mrf.stiffness(), 1)
        least, best = np.inf, (USUAL_C, self.solver.weights)
        for c in C_PATH:
            self.solver.set_c(c * len(train))
            fit(self)
            error = validation.loss(validation.mrf.infer(self.solver.weights)[0])
            if error < least:
                least, best = error, (c, self.solver.weights)
            elif error > 1.01 * least:
                break
        return best

    def train_dataloader(self) -> RowBatches:
        return self.batches(1, 1, shuffle=False)

    def training_step(self, _: np.ndarray) -> None:
        self.solver.iterate(self.oracle)
        figures = {
            "ssvm/objective": self.solver.objective / self.solver.c,
            "ssvm/gap": self.solver.gap,
            "ssvm/C": float(self.solver.c),
            "ssvm/unproved": float(self.oracle.unproved),
        }
        self.log_dict(figures, on_step=False, on_epoch=True, batch_size=1)
        self.trainer.should_stop = self.solver.gap <= self.tolerance

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint["solver"] = {
            name: torch.from_numpy(value) if isinstance(value, np.ndarray) else value
            for name, value in vars(self.solver).items()
        }

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        for name, value in checkpoint["solver"].items():
            setattr(self.solver, name, value.numpy() if torch.is_tensor(value) else value)

    def predict(self, evidence: Evidence) -> np.ndarray:
        mrf = self.mrf(evidence)
        labels, proved = mrf.infer(self.weights.numpy(), budget=self.node_budget)
        if not proved.all():
            log.warning(
                "%d of %d images were not proved optimal within predictor.node_budget=%d",
                *((~proved).sum(), len(evidence), self.node_budget),
            )
        importance = np.empty(len(labels))
        importance[mrf.cliques.values] = labels / (self.levels - 1)
        return equal_shares(evidence, importance > 0) if self.levels == 2 else importance
