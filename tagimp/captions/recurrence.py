"""An LSTM over sentences packed by time step, so that no work is spent on padding."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from tagimp.captions.corpus import BOUNDARY
from tagimp.data.ragged import Ragged


class Packed(NamedTuple):
    """Every sentence's first word, then every second word, and so on; longest sentences first.

    Attributes:
        inputs: The word before each of `targets`.
        sentences: The sentence of each of `targets`, as a row of the batch.
        sizes: How many sentences reach each step.
    """

    inputs: Tensor
    targets: Tensor
    sentences: Tensor
    sizes: list[int]

    @classmethod
    def of(cls, batch: Ragged, device: torch.device) -> "Packed":
        order = np.argsort(-batch.lengths, kind="stable")
        targets, real = batch.take(order).padded()
        inputs = np.pad(targets, ((0, 0), (1, 0)), constant_values=BOUNDARY)
        steps, rows = np.nonzero(real.T)
        arrays = inputs[rows, steps], targets[rows, steps], order[rows]
        first, second, third = (torch.as_tensor(array, device=device) for array in arrays)
        return cls(first, second, third, real.sum(0).tolist())


class Lstm(nn.Module):
    """Its two products are apart, so that `read` runs once for each distinct word of a batch."""

    def __init__(self, input_width: int, width: int) -> None:
        super().__init__()
        self.read = nn.Linear(input_width, 4 * width)
        self.recall = nn.Linear(width, 4 * width, bias=False)
        nn.init.ones_(self.read.bias[width : 2 * width])  # forget little at first

    def read_words(self, embedding: nn.Embedding, words: Tensor) -> Tensor:
        distinct, positions = words.unique(return_inverse=True)
        return self.read(embedding(distinct)).index_select(0, positions)

    def forward(self, gates: Tensor, hidden: Tensor, cell: Tensor) -> tuple[Tensor, Tensor]:
        """One step, from the input's share of the gates."""
        enter, keep, new, show = torch.addmm(gates, hidden, self.recall.weight.T).chunk(4, 1)
        cell = torch.addcmul(keep.sigmoid() * cell, enter.sigmoid(), new.tanh())
        return show.sigmoid() * cell.tanh(), cell

    def unroll(self, gates: Tensor, hidden: Tensor, cell: Tensor, packed: Packed) -> Tensor:
        """The hidden state at each of `packed.targets`, from each sentence's first state."""
        first = packed.sentences[: packed.sizes[0]]
        hidden, cell, outputs = hidden[first], cell[first], []
        for step in gates.split(packed.sizes):
            hidden, cell = self(step, hidden[: len(step)], cell[: len(step)])
            outputs.append(hidden)
        return torch.cat(outputs)
