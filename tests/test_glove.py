import copy
import math
import shlex
from functools import partial

import numpy as np
import pytest
import torch

import lexloom
from lexloom.model_files import StoredModel
from lexloom.randomness import derive_seed
from lexloom.run_folder import RunFolder
from pipelines.units import matrices
from schemas.models.glove import GloveSettings
from tests.conftest import TOPICS
from tests.matrix_helpers import stored_matrix, write_lines, zipf_lines
from trainer import loop
from trainer.cell_feed import CellFeed
from trainer.glove_model import Cells, GloveModel
from trainer.glove_steps_cpu import CpuGloveStep
from trainer.glove_steps_torch import TorchGloveStep
from trainer.gpu.cell_feed import GpuCellFeed
from trainer.job import WarmStart
from trainer.models import glove
from trainer.training import Training

SMALL = ["--model", "glove", "--dim", 8]


@pytest.fixture
def counted(cli, corpus, tmp_path):
    cli("prepare", corpus, "--out", tmp_path / "run", "--with", "cooccurrence")
    return tmp_path / "run"


@pytest.fixture
def sharded(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(matrices, "CELLS_PER_PARTITION", 2000)
    corpus = write_lines(tmp_path / "zipf.txt", zipf_lines(400, 120))
    cli("prepare", corpus, "--out", tmp_path / "run", "--with", "cooccurrence")
    return tmp_path / "run"


def random_problem(seed, words=7, dim=5, cells=60):
    rng = np.random.default_rng(seed)
    model = GloveModel(words, dim, seed)
    for table in model.arrays():
        table[:] = rng.normal(size=table.shape)
    ids = rng.integers(words, size=(2, cells), dtype=np.int32)
    return model, Cells(*ids, rng.normal(1, 2, cells).astype("f4"), rng.random(cells, "f4"))


def scores_of(model):
    arrays = model.arrays
    word = arrays["vectors"] - arrays["context"]
    return word @ arrays["context"].T + arrays["biases"][:, :1] + arrays["biases"][:, 1]


def test_the_module_states_weighted_least_squares():
    model, cells = random_problem(0)
    word, context, word_bias, context_bias = model.arrays()
    expected = sum(
        weight / 2 * (word[i] @ context[j] + word_bias[i, 0] + context_bias[j, 0] - log_count) ** 2
        for i, j, log_count, weight in zip(*cells, strict=True)
    )
    assert model(cells).item() == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize(("seed", "dim"), [(0, 1), (1, 5), (2, 16)])
def test_the_fused_step_equals_autograd_cell_by_cell(seed, dim):
    fused, cells = random_problem(seed, dim=dim)
    oracle = copy.deepcopy(fused)
    loss, terms = CpuGloveStep(fused)(cells, 0.2)
    assert (loss, terms) == pytest.approx(TorchGloveStep(oracle, 1)(cells, 0.2), rel=1e-4)
    torch.testing.assert_close(fused.state_dict(), oracle.state_dict(), rtol=1e-3, atol=1e-4)
    assert not fused.word[:, dim:].any()


def test_in_one_dimension_the_fused_step_is_pytorchs_adagrad():
    fused, cells = random_problem(3, dim=1)
    oracle = copy.deepcopy(fused)
    first = oracle.squares[0, 0].item()
    adagrad = torch.optim.Adagrad(oracle.parameters(), 0.2, initial_accumulator_value=first)
    for cell in range(len(cells.rows)):
        oracle(Cells(*(each[cell : cell + 1] for each in cells))).backward()
        for table in oracle.tables():
            table.grad = table.grad.to_dense()
        adagrad.step()
        adagrad.zero_grad()
    CpuGloveStep(fused)(cells, 0.2)
    torch.testing.assert_close(fused.tables(), oracle.tables(), rtol=1e-3, atol=1e-4)


@pytest.mark.parametrize("make_feed", [CellFeed, partial(GpuCellFeed, device="cpu")])
def test_an_epoch_gives_each_cell_its_weight(sharded, make_feed):
    shards = RunFolder.open(sharded).stage("cooccurrence").shards
    feed = make_feed(shards, x_max=7, alpha=0.6)
    assert len(shards) > 2

    def epoch(seed):
        units = (feed.pieces(unit, derive_seed(seed)) for unit in range(len(feed.unit_sizes)))
        batches = [piece.make() for pieces in units for piece in pieces]
        return Cells(*map(np.concatenate, zip(*batches, strict=True)))

    cells, matrix = epoch(0), stored_matrix(sharded)
    np.testing.assert_allclose(np.exp(cells.log_counts), matrix[cells.rows, cells.cols], rtol=1e-5)
    weights = np.zeros(matrix.shape)
    np.add.at(weights, (cells.rows, cells.cols), cells.weights)
    np.testing.assert_allclose(weights, np.minimum(matrix / 7, 1) ** 0.6, rtol=1e-5)
    assert (epoch(1).cols != cells.cols).mean() > 0.5


@pytest.mark.parametrize("step", ["fused", "torch"])
def test_scores_fit_the_log_counts_and_topics_cluster(cli, counted, step):
    cli("train", counted, *SMALL, "--step", step, "--threads", 1)
    model, matrix = lexloom.load(counted / "models/glove"), stored_matrix(counted)
    errors = scores_of(model.stored)[matrix > 0] - np.log(matrix[matrix > 0])
    assert np.abs(errors).mean() < 0.25
    for words in TOPICS.values():
        assert {word for word, _ in model.most_similar(words[0], topn=5)} < set(words)


def test_the_default_rate_suits_a_small_corpus_at_the_default_length(cli, counted):
    cli("train", counted, "--model", "glove", "--threads", 1)
    model = lexloom.load(counted / "models/glove")
    for words in TOPICS.values():
        for word in words:
            assert {near for near, _ in model.most_similar(word, topn=5)} < {*words, "the"}


def test_run_builds_the_matrix_and_the_model_exports(cli, corpus, tmp_path):
    run = tmp_path / "run"
    cli("run", corpus, "--out", run, *SMALL, "--window", 3, "--x-max", 20, "--drop-stop-words")
    model = lexloom.load(run / "models/glove")
    assert model.stored.settings.items() >= {"window": 3, "x_max": 20}.items()
    assert set(model) == {word for words in TOPICS.values() for word in words}
    cli("export", run / "models/glove", "--format", "glove", "--to", tmp_path / "glove.txt")
    word, *numbers = (tmp_path / "glove.txt").read_text("utf-8").splitlines()[3].split()
    np.testing.assert_allclose(np.array(numbers, "f4"), model[word])


@pytest.mark.parametrize("step", ["fused", "torch"])
@pytest.mark.parametrize("lr", [50, 1e30])
def test_a_diverging_rate_stops_and_saves_nothing(cli, counted, lr, step):
    flags = ["--lr", lr, "--step", step, "--checkpoint-seconds", 0]
    cli("train", counted, *SMALL, *flags, fails="diverged")
    assert not (counted / "models/glove").exists()


def test_a_tiny_matrix_does_not_look_like_divergence(cli, tmp_path):
    corpus = write_lines(tmp_path / "tiny.txt", [["a", "b"]])
    cli("prepare", corpus, "--out", tmp_path / "run", "--with", "cooccurrence", "--min-count", 1)
    cli("train", tmp_path / "run", *SMALL)
    assert np.isfinite(lexloom.load(tmp_path / "run/models/glove").vectors).all()


def test_a_resumed_run_equals_an_unbroken_one(cli, sharded, monkeypatch):
    flags = [*SMALL, "--threads", 1, "--epochs", 3, "--checkpoint-seconds", 0]
    cli("train", sharded, *flags, "--name", "whole")
    save = loop.save_checkpoint

    def save_then_fail(location, model, progress):
        save(location, model, progress)
        if progress.units_done == 5:
            raise OSError("interrupted")

    with monkeypatch.context() as patch:
        patch.setattr(loop, "save_checkpoint", save_then_fail)
        cli("train", sharded, *flags, fails="interrupted")
    assert "Resuming" in cli("train", sharded, *flags).err
    whole, resumed = (lexloom.load(sharded / "models" / name) for name in ("whole", "glove"))
    assert (whole.vectors == resumed.vectors).all()


def test_a_checkpoint_keeps_its_place_where_units_differ(cli, sharded, monkeypatch):
    flags = [*SMALL, "--threads", 1, "--epochs", 3, "--checkpoint-seconds", 0]
    save = loop.save_checkpoint

    def fail_in_the_last_epoch(location, model, progress):
        save(location, model, progress)
        if progress.units_done > 2 * progress.units_per_epoch:
            raise OSError("interrupted")

    with monkeypatch.context() as patch:
        patch.setattr(loop, "save_checkpoint", fail_in_the_last_epoch)
        cli("train", sharded, *flags, "--step", "torch", fails="interrupted")
    monkeypatch.setattr(glove, "CellFeed", partial(GpuCellFeed, device="cpu"))
    assert "Resuming at unit 3 of 3" in cli("train", sharded, *flags, "--step", "torch").err


def test_a_warm_start_carries_over_every_table_by_word(cli, counted, corpus):
    cli("train", counted, *SMALL)
    earlier = StoredModel.open(counted / "models/glove")
    with corpus.open("a", encoding="utf-8") as text:
        text.write("newcomer piano\n" * 900)
    cli("prepare", corpus, "--out", counted, "--with", "cooccurrence")
    training = Training(GloveSettings(dim=8, epochs=1, lr=1e-9), "continued")
    later = training.train(RunFolder.open(counted), WarmStart(earlier))
    rows = [later.words.index(word) for word in earlier.words]
    assert rows != sorted(rows)
    np.testing.assert_allclose(scores_of(later)[np.ix_(rows, rows)], scores_of(earlier), atol=1e-4)


def test_the_default_x_max_grows_with_the_corpus():
    sizes = [GloveSettings.default_x_max(10**power) for power in range(3, 12)]
    assert sizes == sorted(sizes) and math.isclose(sizes[-1], 100) and sizes[0] <= 10


def test_a_missing_or_different_matrix_names_the_command_that_makes_it(cli, prepared):
    for flags in ([], ["--window", 4], ["--window", 15, "--distance-weight", "flat"]):
        command = ["train", prepared, *SMALL, "--epochs", 1, "--overwrite", *flags]
        advice = cli(*command, fails="`lexloom prepare").err.split("`")[1]
        cli(*shlex.split(advice)[1:])
        cli(*command)
