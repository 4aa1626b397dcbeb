import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagimp.data.collection import Collection, Record
from tagimp.data.splits import GivenProtocol, HoldoutProtocol, RandomProtocol
from tagimp.errors import TagimpError


def collection(splits):
    return Collection.of(Record(str(n), split=split) for n, split in enumerate(splits))


@given(st.integers(10, 300), st.integers(0, 100))
def test_test_images_never_train(count, seed):
    images = collection([None] * count)
    paper, unseen = (RandomProtocol(seed, both).retrieval(images) for both in (True, False))
    assert sorted([*unseen.train, *unseen.queries, *unseen.database]) == list(range(count))
    assert sorted([*paper.queries, *paper.database]) == list(range(count))
    assert len(paper.queries) == -(-count // 10)
    assert abs(len(unseen.train) - len(unseen.database)) <= 2
    folds = RandomProtocol(seed).folds(images, 5)
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(count))
    assert all(sorted([*train, *test]) == list(range(count)) for train, test in folds)


def test_holdout_tests_every_task_on_the_same_images():
    images, protocol = collection([None] * 50), HoldoutProtocol(3)
    tests = [protocol.retrieval(images).queries, protocol.split(images, 0.25, 0.1).test]
    assert tests[0].tolist() == tests[1].tolist() == protocol.folds(images, 5)[0][1].tolist()


def test_the_given_split_is_followed():
    split = GivenProtocol(0).split(collection(["test", "train", "val", None]), 0.1, 0.1)
    assert [rows.tolist() for rows in split] == [[1], [2], [0]]
    assert GivenProtocol(0).retrieval(collection(["val", "train"])).queries.tolist() == [0]
    with pytest.raises(TagimpError, match="protocol=given needs"):
        GivenProtocol(0).retrieval(collection([None, None]))
