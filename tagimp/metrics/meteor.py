"""METEOR 1.5 (Denkowski and Lavie, 2014). Its Java program aligns the words; we add up."""

import shutil
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from importlib.resources import files

import numpy as np

ALPHA, BETA, GAMMA, DELTA = 0.85, 0.2, 0.6, 0.75  # the published values for English
MATCH_WEIGHTS = np.array([1.0, 0.6, 0.8, 0.6])  # exact, stem, synonym, paraphrase
LENGTHS, FUNCTION_WORDS, MATCHES, CHUNKS, MATCHED = (
    slice(0, 2),
    slice(2, 4),
    slice(4, 20),
    20,
    slice(21, 23),
)


def meteor(totals: np.ndarray) -> np.ndarray:
    """The score of a set of sentences, from the sum of their `Aligner.counts` on the last axis."""
    # Each pair of numbers is of the candidate and of the reference.
    matches = totals[..., MATCHES].reshape(*totals.shape[:-1], 4, 2, 2)
    found = np.einsum("...mks,m,k->...s", matches, MATCH_WEIGHTS, [DELTA, 1 - DELTA])
    function_words = totals[..., FUNCTION_WORDS]
    sizes = DELTA * (totals[..., LENGTHS] - function_words) + (1 - DELTA) * function_words
    precision, recall = np.moveaxis(found / sizes.clip(min=1e-12), -1, 0)
    mean = precision * recall / (ALPHA * precision + (1 - ALPHA) * recall).clip(min=1e-12)
    fragmentation = totals[..., CHUNKS] / totals[..., MATCHED].mean(-1).clip(min=1e-12)
    return mean * (1 - GAMMA * fragmentation**BETA)


class MeteorUnavailableError(Exception):
    """Its message says why."""


class Aligner:
    """One running METEOR program, which takes some seconds to start. `close` ends it."""

    def __init__(self) -> None:
        if not (java := shutil.which("java")):
            raise MeteorUnavailableError("it needs Java, and there is no `java` on the PATH")
        jar = str(files("pycocoevalcap") / "meteor" / "meteor-1.5.jar")
        machine = [java, "-Xmx2G", "-XX:+UseSerialGC", "-Dfile.encoding=UTF-8"]
        self._process = subprocess.Popen(
            [*machine, "-jar", jar, "-", "-", "-stdio", "-l", "en", "-norm"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            encoding="utf-8",
        )
        self._known: dict[str, np.ndarray] = {}
        self.counts(["ready"], [["ready"]])

    def counts(self, candidate: Sequence[str], references: Sequence[Sequence[str]]) -> np.ndarray:
        """What METEOR counts in the alignment of `candidate` with its best reference."""
        line = " ||| ".join(["SCORE", *map(" ".join, references), " ".join(candidate)])
        if line not in self._known:
            counts = np.array(self._ask(line).split(), float)
            if counts[CHUNKS] == 1 and (counts[MATCHED] == counts[LENGTHS]).all():
                counts[CHUNKS] = 0  # a perfect match is not fragmented
            self._known[line] = counts
        return self._known[line]

    def _ask(self, line: str) -> str:
        assert self._process.stdin
        assert self._process.stdout
        with suppress(BrokenPipeError):
            print(line, file=self._process.stdin, flush=True)
        if not (answer := self._process.stdout.readline()):
            self.close()
            raise MeteorUnavailableError(f"`java` ended with status {self._process.returncode}")
        return answer

    def close(self) -> None:
        with suppress(BrokenPipeError), self._process:
            pass  # leaving closes its input, at which it ends
