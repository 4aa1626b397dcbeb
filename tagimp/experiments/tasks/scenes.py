"""`task=scenes`: how well the scene tags agree with people's answers to "where is this?"."""

from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING

from tagimp.data.rows import read_rows
from tagimp.errors import TagimpError
from tagimp.experiments.outcome import Outcome
from tagimp.language.lexicon import Lexicon
from tagimp.language.matcher import Matcher

if TYPE_CHECKING:
    from tagimp.experiments.job import Job


class SceneAgreement:
    """A photo's scene agrees if any of its phrases names it.

    Args:
        phrases: A table with the columns `image` and `phrase`.
    """

    def __init__(self, job: "Job", phrases: str) -> None:
        self.job = job
        self.phrases = Path(phrases)

    def outcomes(self) -> list[Outcome]:
        scenes = {record.name: record.scene for record in self.job.collection.records}
        vocabulary = sorted({scene for scene in scenes.values() if scene})
        table = read_rows(self.phrases, {"image": (), "phrase": ()}, ["image", "phrase"])
        rows = [row for row in table if row.text("image") in scenes]
        matcher = Matcher(Lexicon.choose(vocabulary))
        named: dict[str, set[str]] = defaultdict(set)
        for row, mentions in zip(rows, matcher([row.text("phrase") for row in rows]), strict=True):
            named[row.text("image")].update(vocabulary[mention.tag] for mention in mentions)
        labelled = [image for image in named if scenes[image]]
        nameable = [image for image in named if named[image]]
        if not (labelled and nameable):
            raise TagimpError(f"no photo in {self.phrases} has a scene; try scenes=zero_shot")
        agreed = sum(scenes[image] in named[image] for image in named)
        metrics = {"recall": agreed / len(nameable), "precision": agreed / len(labelled)}
        note = (
            f"Of {len(named)} photos with phrases, {len(nameable)} have one that names a known"
            f" scene (recall), and {len(labelled)} have a scene tag (precision)."
        )
        return [Outcome("scenes", self.job.choices["scenes"], metrics, notes=[note])]
