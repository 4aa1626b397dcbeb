"""Sentences from a model of the next word: by beam search, and by sampling."""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor

from tagimp.captions.captioner import State
from tagimp.captions.corpus import BOUNDARY

Step = Callable[[State, Tensor], tuple[Tensor, State]]


class Beams(NamedTuple):
    """Each photo's sentences, best first.

    Attributes:
        words: `(photos, k, longest + 1)` ids; after its end a sentence holds only `BOUNDARY`.
        scores: `(photos, k)` sums of the steps' scores; −inf where there are fewer sentences.
    """

    words: Tensor
    scores: Tensor


@torch.no_grad()
def beam_search(step: Step, state: State, width: int, longest: int) -> Beams:
    """Keep each photo's `width` best sentences, ended or not, of 1 to `longest` words."""
    photos, device = len(state[0]), state[0].device
    words = torch.full((photos * width, longest + 1), BOUNDARY, device=device)
    scores = torch.full((photos * width,), -torch.inf, device=device)
    firsts = torch.arange(photos, device=device) * width
    scores[firsts], open_rows = 0, firsts  # `state` has a row for each of the open sentences
    for position in range(longest + 1):
        next_scores, state = step(state, words[open_rows, position - 1])
        if position == 0:
            next_scores[:, BOUNDARY] = -torch.inf
        if position == longest:
            next_scores = next_scores[:, : BOUNDARY + 1]
        best = next_scores.topk(min(width, next_scores.shape[1]))
        # An ended sentence has one way on, which costs nothing.
        gains = torch.full((len(scores), best.values.shape[1]), -torch.inf, device=device)
        gains[:, 0] = 0
        additions = torch.full_like(gains, BOUNDARY, dtype=torch.long)
        gains[open_rows], additions[open_rows] = best
        kept = (scores[:, None] + gains).view(photos, -1).topk(width)
        parents = (firsts[:, None] + kept.indices // gains.shape[1]).flatten()
        words, scores = words[parents], kept.values.flatten()
        added = additions.view(photos, -1).gather(1, kept.indices).flatten()
        words[:, position] = added.where(scores.isfinite(), BOUNDARY)
        still_open = (words[:, position] != BOUNDARY).nonzero()[:, 0]
        if not len(still_open):
            break
        rows = torch.searchsorted(open_rows, parents[still_open])
        state, open_rows = tuple(each[rows] for each in state), still_open
    return Beams(words.view(photos, width, -1), scores.view(photos, width))


@torch.no_grad()
def sample(step: Step, state: State, count: int, longest: int, temperature: float) -> Tensor:
    """`count` random sentences for each photo, laid out as `Beams.words`.

    All photos share the random numbers, so a photo's sentences do not depend on its batch.
    """
    photos, device = len(state[0]), state[0].device
    draws = torch.rand(count, longest, generator=torch.Generator().manual_seed(0)).to(device)
    words = torch.full((photos * count, longest + 1), BOUNDARY, device=device)
    open_rows = torch.arange(len(words), device=device)
    state = tuple(each[open_rows // count] for each in state)
    for position in range(longest):
        scores, state = step(state, words[open_rows, position - 1])
        totals = (scores / temperature).softmax(1).cumsum(1)
        marks = draws[open_rows % count, position, None] * totals[:, -1:]
        words[open_rows, position] = added = torch.searchsorted(totals, marks)[:, 0]
        if not (goes_on := added != BOUNDARY).any():
            break
        if not goes_on.all():
            state, open_rows = tuple(each[goes_on] for each in state), open_rows[goes_on]
    return words.view(photos, count, -1)


class Biased:
    """A step that adds `first[word]` to a word's score, and `again[word]` once it has been said."""

    def __init__(self, step: Step, first: Tensor, again: Tensor) -> None:
        self.step, self.first, self.again = step, first, again

    def start(self, state: State) -> State:
        return (*state, self.first.expand(len(state[0]), -1))

    def __call__(self, state: State, words: Tensor) -> tuple[Tensor, State]:
        biases = state[-1].scatter(1, words[:, None], self.again[words, None])
        scores, state = self.step(state[:-1], words)
        return scores + biases, (*state, biases)
