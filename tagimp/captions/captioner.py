"""What a captioner is, and the training that all of them share."""

import logging
from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
import torch
from torch import Tensor

from tagimp.captions.corpus import MARKS, CaptionedImages, choose_words, encode
from tagimp.captions.recurrence import Packed
from tagimp.data.ragged import Ragged
from tagimp.errors import TagimpError
from tagimp.learning.learner import Fit, Learner, RowBatches
from tagimp.store.saved_model import Part

log = logging.getLogger(__name__)
State = tuple[Tensor, ...]
"""What a captioner remembers between two words: tensors with a row for each sentence."""


@dataclass(frozen=True)
class Examples:
    """Sentences as word ids, and a function from their rows to what the captioner is shown."""

    sentences: Ragged
    shown: Callable[[np.ndarray], Tensor]


@dataclass(frozen=True)
class ImageRows:
    """Shows each sentence its image's row of `table`."""

    table: np.ndarray
    owners: np.ndarray

    def __call__(self, rows: np.ndarray) -> Tensor:
        return torch.from_numpy(self.table[self.owners[rows]])


class Captioner(Learner):
    """A model of the next word. Each fit ends with the weights of its best validation loss.

    A subclass's settings include `longest`, `fewest_uses`, `most_words`, `batch_size`,
    `patience` and `epochs`.

    Attributes:
        needs_importance: Whether it reads its training photos' measured importance.
        pretrains_on_text: Whether it can learn from a second collection without its pixels.
    """

    needs_importance: ClassVar[bool] = False
    pretrains_on_text: ClassVar[bool] = False
    best_loss: Tensor

    @abstractmethod
    def learn(
        self,
        photos: CaptionedImages,
        validation: CaptionedImages,
        fit: Fit,
        other: CaptionedImages | None = None,
    ) -> None:
        """Train on `photos`; or pre-train with `other`, and then fine-tune on `photos`."""

    @abstractmethod
    def look(self, features: np.ndarray) -> np.ndarray:
        """What the decoder is shown of each photo."""

    @abstractmethod
    def start(self, shown: Tensor) -> State: ...

    @abstractmethod
    def step(self, state: State, words: Tensor) -> tuple[Tensor, State]:
        """Read `words`: the log probability of each next word, and the new state."""

    @abstractmethod
    def surprise(self, shown: Tensor, packed: Packed) -> Tensor:
        """The summed negative log probability of a batch's words."""

    def build(self, **shape: Any) -> None:
        self.register_buffer("best_loss", torch.tensor(np.inf))

    @property
    def words(self) -> list[str]:
        return self.shape["words"]

    def common_words(self, *collections: CaptionedImages | None) -> list[str]:
        sentences = (words for each in collections if each for words in each.sentences)
        fewest = self.hparams["fewest_uses"]
        words = choose_words(sentences, fewest, self.hparams["most_words"])
        if len(words) == len(MARKS):
            raise TagimpError(
                f"no word occurs {fewest} times in the training captions; "
                "give more captions, or lower captioner.fewest_uses"
            )
        return words

    def ids(self, images: CaptionedImages) -> Ragged:
        return encode(images.sentences, self.words, self.hparams["longest"])

    def examples(self, images: CaptionedImages) -> Examples:
        assert images.features is not None
        return Examples(self.ids(images), ImageRows(self.look(images.features), images.owners))

    def fit_to(self, train: Examples, validation: Examples, rate: float, fit: Fit) -> None:
        self.train_set, self.validation_set, self.rate = train, validation, rate
        self.best_weights: dict[str, Tensor] = {}
        self.stale_epochs = 0
        self.best_loss.fill_(np.inf)
        fit(self)
        del self.train_set, self.validation_set, self.best_weights

    def train_dataloader(self) -> RowBatches:
        return self.batches(len(self.train_set.sentences), self.hparams["batch_size"])

    def configure_optimizers(self) -> Any:
        return torch.optim.Adam(self.parameters(), self.rate, fused=True)

    def _surprise_at(self, examples: Examples, rows: np.ndarray) -> Tensor:
        packed = Packed.of(examples.sentences.take(rows), self.device)
        return self.surprise(examples.shown(rows).to(self.device), packed)

    def training_step(self, rows: np.ndarray) -> Tensor:
        # A process with no share of the batch still takes part in the step.
        surprise = self._surprise_at(self.train_set, rows if len(rows) else np.zeros(1, int))
        loss = surprise * bool(len(rows)) * self.trainer.world_size / self.hparams["batch_size"]
        self.log("captioner/sentence_loss", loss, batch_size=1)
        return loss

    @torch.no_grad()
    def loss_per_word(self, examples: Examples) -> float:
        rows = np.arange(len(examples.sentences))
        batches = np.array_split(rows, len(rows) // 128 + 1)
        total = sum(float(self._surprise_at(examples, batch)) for batch in batches)
        return total / len(examples.sentences.values)

    def on_train_epoch_end(self) -> None:
        loss = self.eval().loss_per_word(self.validation_set)
        self.train()
        self.log("captioner/validation_loss", loss)
        if self.trainer.is_global_zero:
            log.info("Epoch %d: validation loss %.4f a word", self.current_epoch + 1, loss)
        self.stale_epochs += 1
        if loss < self.best_loss:
            self.best_loss.fill_(loss)
            self.best_weights = {name: each.clone() for name, each in self.state_dict().items()}
            self.stale_epochs = 0
        self.trainer.should_stop = self.stale_epochs >= self.hparams["patience"]

    def on_train_end(self) -> None:
        if not self.best_weights:
            raise TagimpError("the captioner's loss is not finite; lower captioner.learning_rate")
        self.load_state_dict(self.best_weights)

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint["best"] = self.best_weights, self.stale_epochs

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        self.best_weights, self.stale_epochs = checkpoint["best"]

    def to_part(self, **notes: Any) -> Part:
        """Saved in half precision, to be small enough to ship."""
        part = super().to_part(**notes)
        return replace(part, arrays={name: a.astype(np.float16) for name, a in part.arrays.items()})
