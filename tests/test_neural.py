"""NNLM and C&W."""

import copy
import itertools
import random

import numpy as np
import pytest
import torch

import lexloom
from lexloom.language import bands
from lexloom.language.neighbours import neighbours
from lexloom.model_files import StoredModel
from schemas.models.neural import CwSettings, NnlmSettings
from tests.matrix_helpers import write_lines
from tests.test_ngram import total_probability
from trainer import loop
from trainer.neural.cw import Cw, cw_examples
from trainer.neural.nnlm import Nnlm, NnlmExamples
from trainer.neural.step import NetworkStep

SMALL = ["--dim", 16, "--hidden", 32, "--threads", 1, "--device", "cpu", "--sample", 0]
KINDS = {"dog": 6, "dogs": 6, "big": 5, "runs": 4, "run": 4}


def sentences(count, seed=0):
    """The verb agrees with a noun two places before it, which no bigram can see."""
    rng = random.Random(seed)
    shapes = rng.choices([("dog", "big", "runs"), ("dogs", "big", "run")], k=count)
    return [[f"{kind}{rng.randrange(KINDS[kind])}" for kind in shape] for shape in shapes]


def flags_for(model):
    return ["--model", model, *(SMALL[:-2] if model == "nnlm" else [*SMALL, "--window", 2])]


@pytest.fixture(autouse=True)
def small_head(monkeypatch):
    monkeypatch.setattr(bands, "HEAD_WORDS", 6)


@pytest.fixture
def grammar(cli, tmp_path):
    cli("prepare", write_lines(tmp_path / "a.txt", sentences(3000)), "--out", tmp_path / "run")
    return tmp_path / "run"


def assert_kinds_are_neighbours(model):
    for word in model:
        assert model.most_similar(word, topn=1)[0][0][:-1] == word[:-1]


@pytest.mark.parametrize("direct", ["--direct", "--no-direct"])
def test_nnlm_learns_a_grammar(cli, grammar, direct):
    cli("train", grammar, *flags_for("nnlm"), direct, "--epochs", 3)
    model = lexloom.load(grammar / "models/nnlm")
    best = (12 * 5 * 4) ** (1 / 4)
    assert best * 0.99 < model.perplexity(map(" ".join, sentences(300, seed=1))) < best * 1.05
    for history in [], ["dog0", "big1"], ["run0", "unseen", "run1", "dog2", "dog2"]:
        assert total_probability(model, history) == pytest.approx(1, abs=1e-5)
    assert_kinds_are_neighbours(model)


def test_cw_learns_a_grammar(cli, grammar):
    cli("train", grammar, *flags_for("cw"), "--epochs", 3)
    assert_kinds_are_neighbours(lexloom.load(grammar / "models/cw"))


def test_neighbours_stop_at_the_edges_of_a_sentence():
    found = neighbours(np.array([1, 2, 9, 3, 4, 5], np.int32), np.array([0, 3, 5]), 2, 2, 9)
    assert found.tolist() == [[9, 9, 2, 9], [9, 9, 4, 5], [4, 3, 9, 9]]


def network_and_examples(name):
    stream = np.random.default_rng(0).integers(30, size=70, dtype=np.int32)
    positions, seed = np.arange(3, 67), np.uint64(1)
    if name == "cw":
        settings = CwSettings(dim=12, hidden=8, window=2)
        return Cw(settings, 30), cw_examples(settings, 30, stream, positions, seed)
    parts = NnlmSettings(dim=12, hidden=8, candidates=5), bands.Bands.of(30), np.ones(32)
    return Nnlm(*parts), NnlmExamples(*parts)(stream, positions, seed)


def test_cws_loss_is_the_hinge_between_real_and_corrupted_windows():
    model, examples = network_and_examples("cw")
    table, layers = model.table.detach(), model.layers

    def score(context, centre):
        hidden = layers["hidden"].flatten(1) @ table[context].flatten() + layers["hidden_bias"]
        return (hidden + layers["centre"] @ table[centre]).clamp(-1, 1) @ layers["score"]

    contexts, centres, _ = examples
    expected = sum(
        (1 - score(contexts[i], centres[i]) + score(contexts[i], centres[j])).relu() / 7
        for group in np.arange(64).reshape(-1, 8)
        for i, j in itertools.permutations(group, 2)
        if centres[i] != centres[j]
    )
    torch.testing.assert_close(model(examples), expected)


@pytest.mark.parametrize("name", ["nnlm", "cw"])
def test_the_fused_step_follows_plain_pytorch(name):
    fused, examples = network_and_examples(name)
    plain, before = copy.deepcopy(fused), fused(examples).item()
    for model, kind in (fused, "fused"), (plain, "torch"):
        step = NetworkStep(model, kind, torch.float32)
        assert step(examples, 0.01) == (pytest.approx(before, rel=1e-5), 64)
    torch.testing.assert_close(fused.state_dict(), plain.state_dict(), rtol=1e-4, atol=1e-5)
    assert fused(examples).item() < before


@pytest.mark.parametrize("name", ["nnlm", "cw"])
def test_a_resumed_run_equals_an_unbroken_one(cli, grammar, monkeypatch, name):
    command = ["train", grammar, *flags_for(name), "--epochs", 2, "--batch-size", 512]
    cli(*command, "--name", "whole")
    save = loop.save_checkpoint

    def save_and_stop(*arguments):
        save(*arguments)
        raise OSError("power cut")

    monkeypatch.setattr(loop, "save_checkpoint", save_and_stop)
    cli(*command, "--checkpoint-seconds", 0, fails="power cut")
    assert "Resuming" in cli(*command).err
    whole, resumed = (StoredModel.open(grammar / "models" / each) for each in ("whole", name))
    np.testing.assert_equal(resumed.arrays, whole.arrays)


def test_retraining_keeps_the_space_and_the_probabilities(cli, tmp_path):
    (tmp_path / "text").mkdir()
    models = [word for name in ("nnlm", "ngram", "classes") for word in ("--model", name)]
    released = []
    for night in range(2):
        write_lines(tmp_path / f"text/{night}.txt", sentences(1500, seed=night))
        options = [*flags_for("cw"), *models, "--epochs", 3]
        cli("retrain", tmp_path / "text", "--out", tmp_path / "run", *options)
        released.append(lexloom.load(tmp_path / "run/current/models/nnlm"))
    old, new = released
    assert np.median([old.get_vector(w, True) @ new.get_vector(w, True) for w in old]) > 0.9
    assert new.perplexity(map(" ".join, sentences(300, seed=9))) < 1.05 * 240 ** (1 / 4)
