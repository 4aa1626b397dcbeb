"""An LSTM that is told, at every word, what matters in the photo."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from tagimp.captions.recurrence import Lstm, Packed

FLOOR = 0.01  # estimates below this are noise


class GuidedDecoder(nn.Module):
    """Its guide has `tag_columns` estimates, the rates of the `guide_words` commonest words, and
    a last column that is 1 where these are imagined.
    """

    prior: Tensor
    uses: Tensor

    def __init__(
        self,
        words: int,
        tag_columns: int,
        guide_words: int,
        word_width: int,
        width: int,
        dropout: float,
    ) -> None:
        super().__init__()
        self.rates = slice(tag_columns, tag_columns + guide_words)
        self.register_buffer("prior", torch.zeros(tag_columns + guide_words + 1))
        self.register_buffer("uses", torch.ones(words), persistent=False)  # in a mean sentence
        self.dropout = nn.Dropout(dropout)
        self.summary = nn.Linear(len(self.prior), width)
        self.to_gates = nn.Linear(width, 4 * width, bias=False)
        self.embedding = nn.Embedding(words, word_width)  # it is the output layer too
        self.lstm = Lstm(word_width, width)
        self.to_word = nn.Linear(width, word_width + 1)
        self.word_bias = nn.Parameter(torch.zeros(words))
        nn.init.normal_(self.embedding.weight, std=0.15)
        nn.init.normal_(self.lstm.read.weight, std=0.15)
        nn.init.normal_(self.summary.weight, std=0.1)

    def start(self, guide: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """The first state, the guide's share of the gates, and each word's log lift."""
        guide, prior = guide + FLOOR, self.prior + FLOOR
        summary = self.dropout(self.summary(self.dropout(guide.sqrt() - prior.sqrt())))
        lift = (guide / prior)[:, self.rates].log()
        lift = functional.pad(lift, (0, len(self.word_bias) - lift.shape[1]))
        return summary.tanh(), summary, self.to_gates(summary), lift

    def _logits(self, hidden: Tensor, lift: Tensor, words: Tensor | slice) -> Tensor:
        output = self.to_word(self.dropout(hidden))
        logits = torch.addmm(self.word_bias[words], output[:, 1:], self.embedding.weight[words].T)
        return torch.addcmul(logits, 0.5 + output[:, :1] / 4, lift)

    def step(self, state: tuple[Tensor, ...], words: Tensor) -> tuple[Tensor, tuple[Tensor, ...]]:
        hidden, cell, gates, lift = state
        hidden, cell = self.lstm(gates + self.lstm.read_words(self.embedding, words), hidden, cell)
        return self._logits(hidden, lift, slice(None)).log_softmax(1), (hidden, cell, gates, lift)

    def surprise(self, guide: Tensor, packed: Packed) -> Tensor:
        hidden, cell, gates, lift = self.start(guide)
        gates = gates.index_select(0, packed.sentences)
        gates = gates + self.lstm.read_words(self.embedding, packed.inputs)
        outputs = self.lstm.unroll(gates, hidden, cell, packed)
        if not self.training:
            logits = self._logits(outputs, lift[packed.sentences], slice(None))
            return functional.cross_entropy(logits, packed.targets, reduction="sum")
        # Sampled softmax over the batch's own words, corrected for each one's chance to be there.
        words, targets = packed.targets.unique(return_inverse=True)
        chance = -torch.expm1(-len(guide) * self.uses[words])
        logits = self._logits(outputs, lift[:, words][packed.sentences], words) - chance.log()
        return functional.cross_entropy(logits, targets, reduction="sum")
