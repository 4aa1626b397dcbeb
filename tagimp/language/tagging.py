"""A sentence's words, and their parts of speech."""

import re
from collections.abc import Iterator, Sequence

from tagimp.data.tags import tag_key
from tagimp.errors import TagimpError
from tagimp.language.spacy_model import english

MAX_WORDS = 10_000
BATCH_WORDS = 1_000
REMEMBERED_SENTENCES = 1_000_000
_WORD = re.compile(r"'s\b|[^\W_]+|(?<!\w)-|-(?!\w)|[^\w\s-]")

# Choosing senses and then measuring read the same captions, and tagging is most of the work.
_remembered: dict[str, bytes] = {}


def split_words(text: str) -> list[str]:
    """Lower-case words and punctuation. A hyphen or underscore between words is a space.

    Example:
        >>> split_words("A MAN’S hot-dog.")
        ['a', 'man', "'s", 'hot', 'dog', '.']
    """
    return _WORD.findall(tag_key.__wrapped__(text).replace("’", "'"))


def tag_words(sentences: Sequence[str]) -> Iterator[tuple[list[str], list[str]]]:
    """Each sentence's words, and their Penn Treebank tags."""
    batch: list[tuple[str, list[str]]] = []
    size = 0
    for sentence in sentences:
        words = split_words(sentence)
        if len(words) > MAX_WORDS:
            raise TagimpError(
                f"the caption {sentence[:40]!r}... has {len(words)} words; the limit is {MAX_WORDS}"
            )
        batch.append((sentence, words))
        size += len(words) + 1
        if size >= BATCH_WORDS:
            yield from _tag_batch(batch)
            batch, size = [], 0
    if batch:
        yield from _tag_batch(batch)


def forget_sentences() -> None:
    _remembered.clear()


def _tag_batch(batch: list[tuple[str, list[str]]]) -> list[tuple[list[str], list[str]]]:
    from spacy.tokens import Doc

    nlp = english("tagger")
    tagger = nlp.pipeline[-1][1]
    if len(_remembered) > REMEMBERED_SENTENCES:
        forget_sentences()
    new = {text: words for text, words in batch if words and text not in _remembered}
    if new:
        docs = [Doc(nlp.vocab, words) for words in new.values()]
        encoded = list(nlp.pipeline[0][1].pipe(docs, batch_size=len(docs)))  # type: ignore[attr-defined]
        for text, label_ids in zip(new, tagger.predict(encoded), strict=True):  # type: ignore[attr-defined]
            _remembered[text] = bytes(label_ids.tolist())
    labels = tagger.labels  # type: ignore[attr-defined]
    return [(words, [labels[i] for i in _remembered.get(text, b"")]) for text, words in batch]
