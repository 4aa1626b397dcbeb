"""Whether a sentence names the tags that people name."""

from collections.abc import Sequence, Set


def content_selection(named: Set[int], references: Sequence[Set[int]]) -> tuple[float, ...] | None:
    """One image's precision and recall, averaged over the references, and their F1.

    References that name no tag are left out; with none left there is no score.

    Example:
        >>> content_selection({1, 2}, [{1}, {1, 2, 3, 4}, set()])
        (0.75, 0.75, 0.75)
    """
    if not (references := [tags for tags in references if tags]):
        return None
    precision = sum(len(named & tags) / max(len(named), 1) for tags in references) / len(references)
    recall = sum(len(named & tags) / len(tags) for tags in references) / len(references)
    return precision, recall, 2 * precision * recall / max(precision + recall, 1e-12)
