"""A predictor for any tag, from boxes where there are boxes and from pixels and text elsewhere."""

from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from tagimp.data.ragged import Ragged
from tagimp.errors import TagimpError
from tagimp.importance.caption_words import KeywordLists
from tagimp.importance.cues import CUE_NAMES, visual_cues
from tagimp.importance.predictor import Evidence, Predictor
from tagimp.importance.tag_network import TagBatch, TagNetwork
from tagimp.importance.word_cues import WordCues
from tagimp.learning.learner import Fit, RowBatches
from tagimp.learning.optimizers import one_cycle

BOX_CUES = len(CUE_NAMES)  # the count of boxes takes the place of saliency
FEWEST_STEPS = 300
TAGS_AT_ONCE = 8192


class Transformer(Predictor):
    """Trained on MAD, over the images' own tags and over keyword lists drawn from captions.

    Args:
        use_boxes: False trains and predicts as if the data had none.
        keyword_weight: The weight of the drawn keyword lists in the loss.
    """

    needs = ("boxes", "features", "text", "words")
    box_mean: Tensor
    box_spread: Tensor

    def __init__(
        self,
        width: int = 64,
        layers: int = 2,
        dropout: float = 0.15,
        epochs: int = 12,
        batch_size: int = 64,
        learning_rate: float = 3e-3,
        weight_decay: float = 0.1,
        use_boxes: bool = True,
        keyword_weight: float = 1,
    ) -> None:
        super().__init__()
        self.save_hyperparameters(logger=False)

    def build(self, text_width: int, image_width: int, aligned: bool, boxes: bool) -> None:
        settings = (self.hparams[name] for name in ("width", "layers", "dropout"))
        self.network = TagNetwork(text_width, image_width, BOX_CUES, *settings)
        self.word_cues = WordCues(image_width, text_width, aligned)
        self.register_buffer("box_mean", torch.zeros(BOX_CUES))
        self.register_buffer("box_spread", torch.ones(BOX_CUES))

    def learn(self, evidence: Evidence, importance: np.ndarray, fit: Fit) -> None:
        assert evidence.text is not None
        features, words = evidence.features, evidence.words
        boxes = (
            self.hparams["use_boxes"]
            and evidence.boxes is not None
            and len(evidence.boxes.values) > 0
        )
        width = 0 if features is None else features.shape[1]
        self.set_shape(
            text_width=evidence.text.shape[1],
            image_width=width,
            aligned=evidence.aligned,
            boxes=boxes,
        )
        cues = self.box_cues(evidence)
        if boxes:
            self.box_mean, self.box_spread = (
                torch.from_numpy(a) for a in (cues.mean(0), cues.std(0) + 1e-3)
            )
        self.word_cues.word_mean = torch.from_numpy(evidence.text.mean(0))
        probes = (
            None if features is None or words is None else self.word_cues.learn(features, words)
        )
        named = (
            importance > 0
            if words is None
            else words.named()[evidence.tags.owners, evidence.tags.values]
        )
        if words is not None:  # an image without captions has only the importance that it was given
            unread = (words.captions.lengths == 0)[evidence.tags.owners]
            named = np.where(unread, (2 * importance).clip(max=1), named)
        self.own = KeywordLists(evidence.tags, importance, named.astype(np.float32))
        self.evidence, self.cues, self.probes = evidence, cues, probes
        steps = len(self.train_dataloader())
        self.epochs = max(
            self.hparams["epochs"], min(FEWEST_STEPS // steps, 5 * self.hparams["epochs"])
        )
        fit(self)
        del self.own, self.evidence, self.cues, self.probes
        self.drawn = None

    def configure_optimizers(self) -> Any:
        return one_cycle(self, self.hparams["learning_rate"], self.hparams["weight_decay"])

    def train_dataloader(self) -> RowBatches:
        return self.batches(len(self.evidence), self.hparams["batch_size"])

    def on_train_epoch_start(self) -> None:
        random = np.random.default_rng([self.seed, self.current_epoch, 1])
        words = self.evidence.words if self.hparams["keyword_weight"] else None
        self.drawn = None if words is None else words.keyword_lists(self.evidence.tags, random)
        # With pixels to fall back on, half the images hide their boxes: one model serves both.
        self.shows_boxes = random.random(len(self.evidence)) < (1 if self.probes is None else 0.5)

    def training_step(self, rows: np.ndarray) -> Tensor:
        probes = None if self.probes is None else self.probes[rows]
        images = self.evidence.take(rows)
        cues = self.cues[self.evidence.tags.positions(rows)]
        loss = self.loss(self.batch(images, probes, cues, self.shows_boxes[rows]), self.own, rows)
        if self.drawn and images.words:
            tags = self.drawn.words.take(rows)
            lists = replace(
                images, tags=tags, text=images.words.text, is_scene=tags.values < 0, boxes=None
            )
            batch = self.batch(lists, probes, self.box_cues(lists))
            loss = loss + self.hparams["keyword_weight"] * self.loss(batch, self.drawn, rows)
        self.log(
            "transformer/loss",
            loss,
            on_step=False,
            on_epoch=True,
            batch_size=len(rows),
            sync_dist=True,
        )
        return loss

    def loss(self, batch: TagBatch, labels: KeywordLists, rows: np.ndarray) -> Tensor:
        """Eq. 6, and a cross-entropy that keeps an order among the tags whose median is zero."""
        importance, named = (self.padded(labels.words.like(each).take(rows)) for each in labels[1:])
        predicted, logits = self.network(batch)
        errors = (predicted - importance).abs()
        errors = errors + 0.3 * binary_cross_entropy_with_logits(logits, named, reduction="none")
        per_image = (errors * batch.real).sum(1) / batch.real.sum(1).clamp(min=1)
        return per_image.sum() * self.trainer.world_size / self.hparams["batch_size"]

    @torch.no_grad()
    def predict(self, evidence: Evidence) -> np.ndarray:
        if self.shape["image_width"] and evidence.features is None:
            raise TagimpError("this predictor was trained on pixels, and these images have none")
        cues = self.box_cues(evidence)
        predicted = np.zeros(len(evidence.tags.values), np.float32)
        # Images with like numbers of tags go together, so that little is spent on padding.
        order = np.argsort(evidence.tags.lengths, kind="stable")
        order = order[evidence.tags.lengths[order] > 0]
        chunks = np.cumsum(evidence.tags.lengths[order]) // TAGS_AT_ONCE
        for rows in np.split(order, np.flatnonzero(np.diff(chunks)) + 1) if len(order) else ():
            images, slots = evidence.take(rows), evidence.tags.positions(rows)
            probes = (
                self.word_cues(torch.tensor(images.features)) if self.shape["image_width"] else None
            )
            batch = self.batch(images, probes, cues[slots])
            predicted[slots] = self.network(batch)[0][batch.real].numpy()
        return predicted

    def box_cues(self, evidence: Evidence) -> np.ndarray:
        if not self.shape["boxes"] or evidence.boxes is None:
            return np.zeros((len(evidence.tags.values), BOX_CUES), np.float32)
        # Saliency adds over a tag's boxes, so ones in its place count them.
        cues = visual_cues(replace(evidence, saliency=np.ones(len(evidence.boxes.values))))
        cues[:, -1] = np.log1p(cues[:, -1])
        return cues

    def batch(
        self, images: Evidence, probes: Tensor | None, cues: np.ndarray, show_boxes: Any = True
    ) -> TagBatch:
        assert images.text is not None
        used, words = np.unique(images.tags.values, return_inverse=True)
        text = self.tensor(images.text[used]) - self.word_cues.word_mean
        word_rows, real = map(self.tensor, images.tags.like(words).padded())
        word_cues = text.new_zeros(*real.shape, WordCues.COUNT)
        features = text.new_zeros(len(images), max(self.shape["image_width"], 1))
        if probes is not None:
            word_cues = text[word_rows] @ probes.to(self.device).mT
            features = (self.tensor(images.features) - self.word_cues.image_mean) * 8
        has_boxes = (
            np.zeros(len(images), bool) if images.boxes is None else images.boxes.lengths > 0
        )
        boxed = self.tensor(has_boxes & show_boxes & self.shape["boxes"])
        boxes = (self.padded(images.tags.like(cues)) - self.box_mean) / self.box_spread
        is_scene = self.padded(images.tags.like(images.is_scene))
        return TagBatch(
            8 * text,
            word_rows,
            real,
            is_scene,
            word_cues / 3,
            features,
            boxes * boxed[:, None, None],
            boxed,
        )

    def tensor(self, array: Any) -> Tensor:
        return torch.as_tensor(array, device=self.device)

    def padded(self, rows: Ragged) -> Tensor:
        return self.tensor(rows.padded()[0])
