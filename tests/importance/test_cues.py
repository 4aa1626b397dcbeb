import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagimp.data.collection import Box, Collection, Record
from tagimp.importance.cues import CUE_NAMES, DISTANCES, box_distances, visual_cues
from tagimp.importance.predictor import Evidence


def cues_of(record, saliency=None):
    images = Collection.of([record])
    table = visual_cues(
        Evidence(images.vocabulary, images.tags, images.is_scene, images.boxes, saliency)
    )
    assert table.dtype == np.float32
    return [dict(zip(CUE_NAMES, row, strict=False)) for row in table]


@given(st.lists(st.floats(0, 1), min_size=4, max_size=4))
def test_distances_equal_those_of_a_fine_grid(numbers):
    left, top, right, bottom = np.sort(np.reshape(numbers, (2, 2)), axis=0).ravel()
    x, y = np.meshgrid(np.linspace(left, right, 101), np.linspace(top, bottom, 101))
    along_x, along_y = x - x.clip(1 / 3, 2 / 3), y - y.clip(1 / 3, 2 / 3)
    sides = [np.hypot(x - k, along_y) for k in (1 / 3, 2 / 3)]
    sides += [np.hypot(along_x, y - k) for k in (1 / 3, 2 / 3)]
    fields = np.hypot(x - 0.5, y - 0.5), abs(x - 0.5), abs(y - 0.5), np.min(sides, axis=0)
    expected = [summary(field) for field in fields for summary in (np.max, np.min, np.mean)]
    distances = box_distances(np.array([[left, top, right, bottom]]))
    np.testing.assert_allclose(distances[0], expected, atol=0.02)


def test_sizes_and_saliency_add_and_distances_take_the_minimum():
    boxes = [Box("dog", 0, 0, 0.2, 0.5), Box("dog", 0.4, 0.8, 0.6, 1)]
    [both] = cues_of(Record("a", boxes=boxes), np.array([0.25, 0.5]))
    [one], [other] = (cues_of(Record("a", boxes=[box])) for box in boxes)
    assert (len(both), len(one)) == (16, 15)
    sums = both["area"], both["log area"], both["saliency"], both["no box"]
    assert sums == pytest.approx((0.14, np.log(0.14), 0.75, 0))
    assert all(both[name] == min(one[name], other[name]) for name in DISTANCES)


def test_a_missing_or_flat_box_gives_finite_cues():
    cat, dog = cues_of(Record("a", tags=["cat"], boxes=[Box("dog", 0.1, 0.5, 0.3, 0.5)]))
    assert {name for name, value in cat.items() if value} == {"no box"}
    assert dog["no box"] == 0
    assert np.isfinite(list(dog.values())).all()
