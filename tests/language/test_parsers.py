import string
from types import SimpleNamespace

import pytest

from tagimp.errors import TagimpError
from tagimp.language.parsers import BeneparParser, SpacyParser

# The two sentences of the paper's Fig. 6.
TREES = [
    "(TOP (NP (NP (DT a) (JJ sandy) (NN beach)) (VP (VBN covered) (PP (IN in) (NP (JJ white)"
    " (NNS surfboards))) (PP (IN near) (NP (DT the) (NN ocean)))) (. .)))",
    "(TOP (S (NP (NNS surfboards)) (VP (VBP sit) (PP (IN on) (NP (NP (DT the) (NN sand))"
    " (PP (IN of) (NP (DT a) (NN beach)))))) (. .)))",
]
FIRST = ["a", "sandy", "beach", "covered", "in", "white", "surfboards", "near", "the", "ocean", "."]
SECOND = ["surfboards", "sit", "on", "the", "sand", "of", "a", "beach", "."]


def check(parser):
    answers = parser.under_preposition([FIRST, SECOND, FIRST, SECOND], [2, 7, 6, 0])
    assert answers == [False, True, True, False]
    assert parser.under_preposition([], []) == []
    assert len(parser.under_preposition([SECOND * 100], [700])) == 1


def train_benepar(**encoder):
    """A real benepar model, small enough to learn the two trees by heart in a second."""
    import torch
    from benepar import char_lstm, decode_chart, nkutil, parse_chart
    from nltk import Tree

    torch.manual_seed(0)
    trees = [Tree.fromstring(text) for text in TREES]
    dropouts = ["char_lstm_input", "morpho_emb", "relu", "residual", "attention"]
    settings = {f"{name}_dropout": 0.0 for name in dropouts} | {
        "d_model": 64, "d_char_emb": 16, "d_label_hidden": 64, "d_kv": 16, "d_ff": 32,
        "num_heads": 2, "num_layers": 1, "encoder_max_len": 128, "use_encoder": True,
        "predict_tags": False, "force_root_constituent": True,
        "use_chars_lstm": False, "use_pretrained": False,
    }  # fmt: skip
    model = parse_chart.ChartParser(
        tag_vocab={"UNK": 0},
        label_vocab=decode_chart.ChartDecoder.build_vocab(trees),
        char_vocab=char_lstm.RetokenizerForCharLSTM.build_vocab([FIRST, SECOND]),
        hparams=nkutil.HParams(**settings | encoder),
    )
    examples = [
        SimpleNamespace(words=tree.leaves(), space_after=[True] * len(tree.leaves()), tree=tree)
        for tree in trees
    ]
    [(_, batch)] = model.encode_and_collate_subbatches(examples, subbatch_max_tokens=1000)
    optimizer = torch.optim.Adam(model.parameters(), lr=5e-3)
    for _ in range(300):
        optimizer.zero_grad()
        loss = model.compute_loss(batch)
        if loss < 0.5:  # every wrong span costs 1
            return model
        loss.backward()
        optimizer.step()
    raise AssertionError("the tiny parser did not learn its trees")


def test_spacy():
    check(SpacyParser())


def test_benepar_with_a_character_lstm(tmp_path):
    import torch

    model = train_benepar(use_chars_lstm=True)
    torch.save({"config": model.config, "state_dict": model.state_dict()}, tmp_path / "tiny.pt")
    check(BeneparParser(tmp_path / "tiny.pt"))


def test_benepar_with_t5_in_the_published_layout(tmp_path, monkeypatch):
    import torch
    from transformers import T5Config, T5Model, T5Tokenizer

    pieces = ["<pad>", "</s>", "<unk>", "▁", *string.ascii_lowercase]
    pieces += sorted({f"▁{word}" for word in FIRST + SECOND})
    T5Tokenizer(vocab=[(piece, -1.0) for piece in pieces], extra_ids=0).save_pretrained(tmp_path)
    sizes = {"d_model": 32, "d_kv": 8, "d_ff": 32, "num_layers": 1, "num_heads": 2}
    config = T5Config(vocab_size=len(pieces), dropout_rate=0.0, **sizes)
    T5Model(config).save_pretrained(tmp_path)
    with monkeypatch.context() as patch:  # for training alone: loading is the adapter's job
        method = "build_inputs_with_special_tokens"
        patch.setattr(T5Tokenizer, method, lambda _, ids: [*ids, 1], raising=False)
        model = train_benepar(use_pretrained=True, pretrained_model=str(tmp_path))
    config.benepar = model.config
    config.save_pretrained(tmp_path)
    torch.save(model.state_dict(), tmp_path / "benepar_model.bin")
    check(BeneparParser(tmp_path))


def test_a_missing_or_wrong_benepar_model_is_named(tmp_path, monkeypatch):
    def offline(*args, **options):
        raise ValueError("Error loading benepar_xx")

    monkeypatch.setattr("benepar.download", offline)
    for model, message in [
        (tmp_path / "absent", "does not exist"),
        (tmp_path, "is not a benepar model"),
        ("benepar_xx", "could not be downloaded"),
    ]:
        with pytest.raises(TagimpError, match=message):
            BeneparParser(model).under_preposition([SECOND], [7])
