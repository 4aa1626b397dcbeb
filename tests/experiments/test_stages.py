import re
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hydra.utils import get_object
from omegaconf import OmegaConf

from tagimp.data.collection import Collection
from tagimp.experiments.config_folder import CONF
from tagimp.experiments.source import source_digest
from tagimp.experiments.stages.predictor import PredictorStage
from tagimp.experiments.stages.retrieval import RetrievalStage
from tagimp.experiments.tasks.unseen_tags import UnseenTagsTask
from tagimp.importance.baselines import Prior

GUIDE = Path(__file__).parents[2] / "docs/experiments.md"


@pytest.mark.parametrize(
    "file", sorted(CONF.rglob("*.yaml")), ids=lambda f: str(f.relative_to(CONF))
)
def test_every_target_in_the_config_exists(file):
    assert OmegaConf.load(file) is not None
    for target in re.findall(r"_target_: ([\w.]+)", file.read_text()):
        assert callable(get_object(target))


def test_the_predictor_in_the_guide_runs_and_an_edit_to_it_is_never_stale(
    run, demo, tmp_path, monkeypatch
):
    guide = GUIDE.read_text()
    source = re.search(r"```python\n(# biggest.py.*?)```", guide, re.S)[1]
    (tmp_path / "my_conf/predictor").mkdir(parents=True)
    config = re.search(r"```yaml\n(# my_conf/predictor/biggest.yaml.*?)```", guide, re.S)[1]
    (tmp_path / "my_conf/predictor/biggest.yaml").write_text(config)
    monkeypatch.syspath_prepend(tmp_path)
    mads = []
    for text in (source, source.replace("return area", "return 0 * area")):
        (tmp_path / "biggest.py").write_text(text)
        sys.modules.pop("biggest", None)
        mads.append(
            run(
                "evaluate", "--config-dir", "my_conf", *demo, "task=importance", "predictor=biggest"
            )["mad"]
        )
    assert mads[0] < mads[1]


def test_the_source_digest_follows_imports_and_ignores_comments(tmp_path, monkeypatch):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/__init__.py").touch()
    (tmp_path / "mine/model.py").write_text("def f():\n    from .maths import g\n")
    monkeypatch.syspath_prepend(tmp_path)
    digests = []
    for text in ("g = 1", "g = 1  # one", "g = 22"):
        (tmp_path / "mine/maths.py").write_text(text)
        digests.append(source_digest(["mine.model.f"]))
    assert digests[0] == digests[1] != digests[2]


@pytest.mark.parametrize(
    "parts",
    [
        ["mir=pcti", "mir.folds=2"],
        ["mir=joint", "predictor=transformer", "trainer.max_epochs=2", "retriever=learned"],
    ],
    ids=["paper", "ours"],
)
def test_no_part_sees_a_test_image_or_a_withheld_caption(make_job, demo, parts):
    job = make_job(*demo, *parts, "data.captioned=0.5")
    stage = RetrievalStage(job)
    records = list(job.collection.records)
    for row, record in enumerate(records):
        if row not in stage.rows:
            records[row] = replace(job.collection.records[0], name=record.name)
        elif row not in stage.weights.captioned:
            records[row] = replace(record, captions=record.captions[:1])
    changed = job.with_collection(Collection.of(records, job.collection.category_ids), set())
    ours, theirs = stage.model_parts(), RetrievalStage(changed).model_parts()
    for name in ("predictor", "retriever"):
        assert ours[name].digest() == theirs[name].digest()


def test_predicted_weights_are_out_of_fold(make_job, demo, monkeypatch):
    stage = RetrievalStage(make_job(*demo, "mir=pcti", "predictor=prior"))
    pairs = []

    def predict(self, rows):
        pairs.append((set(self.rows), set(rows)))
        assert isinstance(self.predictor, Prior)
        return np.ones(self.job.collection.tags.lengths[rows].sum())

    monkeypatch.setattr(PredictorStage, "predict", predict)
    assert stage.weights.compute(None).arrays["weights"].any()
    assert len(pairs) == 5
    assert not any(trained & predicted for trained, predicted in pairs)


def test_unseen_tags_hide_their_synonyms_too(make_job, demo):
    job = make_job(*demo, "predictor=transformer")
    task = UnseenTagsTask(job, folds=2, every=100, first=job.collection.vocabulary.index("car"))
    assert "car" not in task.blind_job.collection.vocabulary
    assert {"car", "automobile"} <= task.blind_job.hidden_words
    assert "tree" not in task.blind_job.hidden_words


def test_the_real_captions_make_equal_importance_worse_than_the_ssvm(run, real_data):
    data = ["data=coco", f"data.root={real_data / 'coco-annotations'}", "data.limit=800"]
    assert run("train", "stage=predictor", *data)["below_equal"] > 0.2
