import shutil
from contextlib import closing

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pycocoevalcap.cider.cider import Cider as CocoCider

from tagimp.metrics.cider import Cider
from tagimp.metrics.content_selection import content_selection
from tagimp.metrics.meteor import Aligner, MeteorUnavailableError, meteor

sentences = st.lists(st.sampled_from("abcde"), max_size=9)


@given(st.lists(st.tuples(sentences, st.lists(sentences, min_size=1, max_size=3)), max_size=5))
def test_cider_is_cocos(images):
    images = [(["a", "b"], [["a", "b", "c"]]), *images]
    _, expected = CocoCider().compute_score(
        {i: [" ".join(words) for words in references] for i, (_, references) in enumerate(images)},
        {i: [" ".join(words)] for i, (words, _) in enumerate(images)},
    )
    cider = Cider.of([references for _, references in images])
    scores = [cider([["e", "d"], words], references)[1] for words, references in images]
    np.testing.assert_allclose(scores, expected, atol=1e-9)


@pytest.mark.skipif(not shutil.which("java"), reason="METEOR needs Java")
def test_meteor_adds_up_as_its_own_program_does():
    pairs = [
        ("a dog runs on the beach", ["a dog runs on the beach", "two cats"]),
        ("two men are riding bicycles", ["a man rides a bike in zürich", "people on a road"]),
        ("a large couch next to a table", ["a big sofa beside the table"]),
        ("nothing", ["a plate of food"]),
    ]
    with closing(Aligner()) as aligner:
        counts = [aligner.counts(text.split(), [r.split() for r in refs]) for text, refs in pairs]
        raw = [aligner._ask(" ||| ".join(["SCORE", *refs, text])).strip() for text, refs in pairs]
        each = [float(aligner._ask(" ||| ".join(["EVAL", *raw])))]
        *rest, whole = (float(aligner._process.stdout.readline()) for _ in pairs)
    np.testing.assert_allclose(meteor(np.array(counts)), each + rest, atol=1e-9)
    assert meteor(np.sum(counts, axis=0)) == pytest.approx(whole)


def test_a_java_that_does_not_run_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(MeteorUnavailableError, match="no `java`"):
        Aligner()
    (tmp_path / "java").write_text("#!/bin/sh\nexit 3\n")
    (tmp_path / "java").chmod(0o755)
    with pytest.raises(MeteorUnavailableError, match="status 3"):
        Aligner()


def test_content_selection_of_empty_sets():
    assert content_selection(set(), [{1}]) == (0, 0, 0)
    assert content_selection({1}, [set(), set()]) is None
    assert content_selection({1}, [{1, 2}, {3}]) == pytest.approx((1 / 2, 1 / 4, 1 / 3))
