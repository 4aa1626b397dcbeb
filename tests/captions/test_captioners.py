import numpy as np
import pytest
import torch

from tagimp.captions.captioner import Captioner
from tagimp.captions.corpus import BOUNDARY, UNKNOWN, encode
from tagimp.captions.eight_bits import compress, expand
from tagimp.captions.guided import Guided
from tagimp.captions.recurrence import Lstm, Packed
from tagimp.captions.show_and_tell import ShowAndTell
from tagimp.data.ragged import Ragged
from tagimp.errors import TagimpError
from tagimp.learning.fitter import Fitter

CPU = torch.device("cpu")


def test_a_cut_sentence_is_not_taught_to_end():
    rows = encode([["a", "b"], ["a", "z", "b"], []], ["", "", "a", "b"], longest=2)
    assert [rows[row].tolist() for row in range(3)] == [[2, 3, BOUNDARY], [2, UNKNOWN], [BOUNDARY]]


def test_the_packed_lstm_equals_torchs():
    ours, theirs, embedding = Lstm(3, 4), torch.nn.LSTM(3, 4), torch.nn.Embedding(5, 3)
    theirs.weight_ih_l0, theirs.bias_ih_l0 = ours.read.weight, ours.read.bias
    theirs.weight_hh_l0 = ours.recall.weight
    theirs.bias_hh_l0.data.zero_()
    sentences = [[2, 0], [4, 2, 3, 0], [0]]
    packed = Packed.of(Ragged.of(sentences, int), CPU)
    hidden, cell = torch.randn(2, 3, 4)
    outputs = ours.unroll(ours.read_words(embedding, packed.inputs), hidden, cell, packed)
    for row, words in enumerate(sentences):
        inputs = embedding(torch.tensor([BOUNDARY, *words[:-1]]))
        expected, _ = theirs(inputs, (hidden[row, None], cell[row, None]))
        torch.testing.assert_close(outputs[packed.sentences == row], expected)


def test_the_loss_is_what_decoding_scores(captioner, world):
    examples = captioner.examples(world.images(2, 5))
    total = 0
    for row in range(len(examples.sentences)):
        state, before = captioner.start(examples.shown(np.array([row]))), BOUNDARY
        for word in examples.sentences[row]:
            scores, state = captioner.step(state, torch.tensor([before]))
            total, before = total - scores[0, word].item(), word
    mean = total / len(examples.sentences.values)
    assert captioner.loss_per_word(examples) == pytest.approx(mean, abs=1e-4)


def test_the_saved_weights_are_the_best_on_validation(captioner, world):
    loaded = Captioner.from_part(captioner.to_part())
    loss = loaded.loss_per_word(loaded.examples(world.images(12, 1)))
    assert loss == pytest.approx(float(captioner.best_loss), abs=2e-3)
    assert loss < 0.2  # the captions' own entropy is 0.11


@pytest.mark.parametrize("kind", [ShowAndTell, Guided])
def test_pretraining_teaches_what_the_photos_captions_lack(kind, world):
    other = world.images(120, 2, verb="sleeps", pixels=not kind.pretrains_on_text)
    captioner = world.trained(kind, other, epochs=6, patience=6, fine_tuning_rate=1e-5)
    examples = captioner.examples(world.images(12, 3, verb="sleeps"))
    rows = np.arange(len(examples.sentences))
    guides = examples.shown(rows)
    if kind is Guided:
        guides[:, -1] = 1  # as the captions without pixels were shown
    loss = captioner.surprise(guides, Packed.of(examples.sentences, CPU)).item()
    assert loss / len(examples.sentences.values) < 0.6


@pytest.mark.parametrize("kind", [ShowAndTell, Guided])
def test_a_resumed_fit_equals_an_uninterrupted_one(kind, world, tmp_path, monkeypatch):
    settings = {"epochs": 3, "dropout": 0.2, "other": world.images(30, 2)}
    whole, step = world.trained(kind, **settings), kind.training_step

    def interrupted(self, rows):
        if self.current_epoch == 2:
            raise InterruptedError
        return step(self, rows)

    with monkeypatch.context() as patch:
        patch.setattr(kind, "training_step", interrupted)
        with pytest.raises(InterruptedError):
            world.trained(kind, fit=Fitter(None, (), tmp_path, 0), **settings)
    assert list(tmp_path.iterdir())
    resumed = world.trained(kind, fit=Fitter(None, (), tmp_path, 0), **settings)
    torch.testing.assert_close(resumed.state_dict(), whole.state_dict())


def test_two_processes_take_the_steps_of_one(world):
    alone = world.trained(ShowAndTell, epochs=2)
    fit = Fitter({"accelerator": "cpu", "devices": 2})
    together = world.trained(ShowAndTell, fit=fit, epochs=2)
    assert float(together.best_loss) == pytest.approx(float(alone.best_loss), abs=1e-3)


def test_equal_weights_hide_how_much_things_matter(world):
    captioner = world.trained(Guided, equal_weights=True, epochs=1)
    guides = torch.from_numpy(captioner.look(world.features([(1, 4), (1, 4)])))
    guides[1] = guides[0]
    guides[1, [1, 4]] = guides[0, [4, 1]]
    guides[1, captioner.decoder.rates.start + captioner.words.index("dog")] = 0.2
    for tensor in captioner.start(guides):
        torch.testing.assert_close(tensor[0], tensor[1])


def test_too_few_captions_are_refused(world):
    with pytest.raises(TagimpError, match="no word occurs 9999 times"):
        world.trained(ShowAndTell, fewest_uses=9999)


def test_eight_bits_keep_each_row_to_half_a_step():
    matrix = np.random.default_rng(0).normal(size=(100, 300)) * np.logspace(-4, 2, 100)[:, None]
    matrix[0] = 0
    saved = compress({"matrix": matrix, "small": np.ones((2, 2))})
    assert saved["matrix"].dtype == np.int8
    loaded = expand({name: torch.tensor(array) for name, array in saved.items()})
    assert loaded.keys() == {"matrix", "small"}
    assert (abs(loaded["matrix"].numpy() - matrix).max(1) <= abs(matrix).max(1) / 253).all()
