"""Gathering the words of the training captions, for the learners that ask for them."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse

from tagimp.data.ragged import Ragged
from tagimp.experiments.stages.measure import MeasureStage
from tagimp.experiments.stages.words import WordStage
from tagimp.importance.caption_words import CaptionWords
from tagimp.language.relatives import relatives

if TYPE_CHECKING:
    from tagimp.experiments.job import Job

FEWEST_IMAGES, MOST_WORDS = 4, 1000
ANCESTOR_STEPS = 3
ANCESTOR_SHARE = 0.5  # a caption with `dog` half names `canine`: exact words should come first


def caption_words(job: "Job", rows: np.ndarray, readable: np.ndarray) -> CaptionWords:
    """The words of the images at `rows`. Only those in `readable` keep their captions."""
    collection, labels = job.collection, job.shared(MeasureStage)
    stage, matcher = job.shared(WordStage, collection), labels.vocabulary.matcher
    kin = relatives(matcher.lexicon, ANCESTOR_STEPS)
    others = {
        *stage.common(readable, FEWEST_IMAGES, MOST_WORDS),
        *(w for each in kin for w in each),
    }
    others = others - job.hidden_words - set(collection.vocabulary)
    vocabulary = (*collection.vocabulary, *sorted(others))
    ids, tags = {word: index for index, word in enumerate(vocabulary)}, len(kin)

    def matrix(weights: Sequence[dict[str, float]]) -> sparse.csr_array:
        known = [[(ids[w], value) for w, value in row.items() if w in ids] for row in weights]
        cells = Ragged.of(known, np.float32, width=2)
        arrays = (cells.values[:, 1], cells.values[:, 0].astype(int), cells.offsets)
        return sparse.csr_array(arrays, (len(cells), len(vocabulary)))

    counts = np.array([len(record.captions) for record in collection.records])
    read = Ragged.of_lengths(counts, np.arange(counts.sum())).take(rows)
    read = read.where(np.isin(rows, readable)[read.owners])
    sentences = [words for image in stage.words for words in image]
    # Whether a caption names a tag is for the matcher to say, not for the spelling.
    spoken = matrix([dict.fromkeys(others.intersection(sentences[n]), 1) for n in read.values])
    named = matrix(
        [
            {vocabulary[tag]: 1 for tag in each}
            for each in map(labels.named.__getitem__, read.values)
        ]
    )
    related = matrix(
        [{w: ANCESTOR_SHARE**steps for w, steps in each.items() if w in others} for each in kin]
    )
    implied = (named[:, :tags] @ related).minimum(1)
    things = np.arange(len(vocabulary))
    owners, words = related.nonzero()
    things[words] = owners
    for word, mentions in enumerate(matcher([f"a {word}" for word in vocabulary[tags:]]), tags):
        things[word] = mentions[-1].tag if mentions else things[word]
    nouns = set(
        WordStage(job, collection, nouns_only=True).common(readable, FEWEST_IMAGES, MOST_WORDS)
    )
    return CaptionWords(
        vocabulary,
        job.text.words(vocabulary),
        said=spoken.maximum(named).maximum(implied).sorted_indices(),
        captions=read.like(np.arange(len(read.values))),
        relatives=related.sorted_indices(),
        things=things,
        is_noun=np.array([word in nouns for word in vocabulary]),
    )
