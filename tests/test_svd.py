import numpy as np
import pytest

import lexloom
from lexloom.document_vectors import load_documents
from lexloom.errors import LexloomError
from lexloom.model_files import StoredModel
from lexloom.sparse_rows import SparseRows
from lexloom.storage import locate
from lexloom_cli.main import main
from pipelines.units import matrices
from tests.conftest import TOPICS
from tests.matrix_helpers import (
    count_by_brute_force,
    stored_matrix,
    vocabulary,
    write_lines,
    write_shards,
    zipf_lines,
)
from trainer import randomized_svd, sparse_products
from trainer.randomized_svd import Panel, StreamedMatrix
from trainer.sparse_products import TorchEngine, open_engine
from trainer.spill import Spill, scratch_file

LINES = [*zipf_lines(500, 150), ["unseen"], ["w0", "w0"]]
DIM = 6


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """Both matrices, in several shards."""
    folder = tmp_path_factory.mktemp("svd")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(matrices, "CELLS_PER_PARTITION", 3000)
        patch.setattr(matrices, "TOKENS_PER_PARTITION", 3000)
        corpus = write_shards(folder / "corpus.txt", LINES, patch)
        flags = ["--with", "cooccurrence", "--with", "term_doc", "--window", "4"]
        assert main(["prepare", str(corpus), "--out", str(folder / "run"), *flags]) == 0
    assert len(list((folder / "run/term_doc").glob("*.parquet"))) > 1
    return folder / "run"


def train(cli, run, model, *flags, dim=DIM):
    cli("train", run, "--model", model, "--dim", dim, "--overwrite", *flags)
    return StoredModel.open(run / "models" / model).arrays


def pmi(counts, context_power=1.0):
    contexts = counts.sum(0) ** context_power
    with np.errstate(divide="ignore"):
        return np.log(counts / counts.sum(1, keepdims=True) / (contexts / contexts.sum()))


def correlations(counts):
    """NumPy's own weighted covariance of the indicators, over the list of all pairs."""
    rows, cols = counts.nonzero()
    indicators = np.eye(len(counts))
    both = np.cov(indicators[:, rows], indicators[:, cols], aweights=counts[rows, cols])
    spreads = np.sqrt(both.diagonal())
    return (both / np.outer(spreads, spreads))[: len(counts), len(counts) :]


def assert_matches_dense_svd(arrays, matrix, power):
    left, values, _ = np.linalg.svd(matrix, full_matrices=False)
    np.testing.assert_allclose(arrays["singular_values"], values[:DIM], rtol=1e-4)
    expected = left[:, :DIM] * values[:DIM] ** power
    ours, theirs = (vectors @ vectors.T for vectors in (arrays["vectors"], expected))
    assert np.linalg.norm(ours - theirs) < 0.02 * np.linalg.norm(theirs)


@pytest.mark.parametrize(
    ("flags", "weigh"),
    [
        ([], lambda counts: pmi(counts, 0.75).clip(0)),
        (["--shift", 2, "--context-power", 1], lambda counts: (pmi(counts) - np.log(2)).clip(0)),
        (["--weighting", "counts"], lambda counts: counts),
        (["--weighting", "log"], np.log1p),
        (["--weighting", "correlation"], lambda counts: correlations(counts).clip(0)),
    ],
)
def test_svd_matches_a_dense_one(cli, run, flags, weigh):
    arrays = train(cli, run, "svd", "--singular-power", 0.5, *flags)
    assert_matches_dense_svd(arrays, weigh(count_by_brute_force(LINES, vocabulary(run), 4)), 0.5)


@pytest.mark.parametrize("weighting", ["counts", "tfidf"])
def test_lsa_matches_a_dense_svd_for_words_and_documents(cli, run, weighting):
    matrix = np.array([[line.count(word) for line in LINES] for word in vocabulary(run)], float)
    if weighting == "tfidf":
        matrix *= np.log((len(LINES) + 1) / ((matrix > 0).sum(1, keepdims=True) + 1))
        matrix /= np.linalg.norm(matrix, axis=0).clip(1e-30)
    arrays = train(cli, run, "lsa", "--weighting", weighting, "--singular-power", 1)
    assert_matches_dense_svd(arrays, matrix, 1)
    doc_ids, documents = load_documents(run / "models/lsa")
    assert doc_ids == [f"corpus.txt:{line + 1}" for line in range(len(LINES))]
    axes = arrays["vectors"] / arrays["singular_values"]
    np.testing.assert_allclose(documents, matrix.T @ axes, atol=1e-4)
    assert not documents[-2].any()


def test_the_result_does_not_depend_on_threads(cli, run, monkeypatch):
    monkeypatch.setattr(sparse_products, "_CELLS_PER_TASK", 50)
    monkeypatch.setattr(randomized_svd, "_ROWS_PER_TASK", 20)
    for threads in (1, 3):
        cli("train", run, "--model", "svd", "--dim", DIM, "--threads", threads, "--name", threads)
    assert (lexloom.load(run / "models/1").vectors == lexloom.load(run / "models/3").vectors).all()


@pytest.mark.parametrize("on_torch", [False, True])
@pytest.mark.parametrize("seed", range(12))
def test_any_shape_rank_and_scale_on_either_engine(tmp_path, seed, on_torch):
    rng = np.random.default_rng(seed)
    height, width, rank = rng.choice([1, 2, 5, 17, 60], 3)
    scales = 10.0 ** rng.integers(-3, 9) * rng.choice([1, 0.3]) ** np.arange(rank)
    matrix = (rng.normal(size=(height, rank)) * scales) @ rng.normal(size=(rank, width))
    matrix[1::3] = 0

    def spilled(dense):
        return [spill.keep(SparseRows.from_cells(*dense.nonzero(), dense[dense != 0]))]

    with scratch_file(locate(tmp_path)) as file, open_engine("cpu", 1) as engine:
        spill = Spill(file)
        parts = [part for part in np.array_split(matrix, 3, axis=1) if part.size]
        panels = [Panel(part.shape[1], spilled(part), spilled(part.T)) for part in parts]
        streamed = StreamedMatrix(TorchEngine("cpu") if on_torch else engine, height, panels)
        left, values, _ = streamed.svd(DIM, seed)
        projected = streamed.project(left)
    expected = np.append(np.linalg.svd(matrix)[1], np.zeros(DIM))[:DIM]
    np.testing.assert_allclose(values, expected, rtol=1e-3, atol=2e-6 * expected[0])
    np.testing.assert_allclose(left.T @ left, np.diag(values > 0), atol=1e-3)
    np.testing.assert_allclose(projected, matrix.T @ left, atol=1e-5 * expected[0])


@pytest.mark.parametrize("model", ["svd", "lsa"])
def test_run_gives_vectors_that_load_query_and_export(cli, corpus, tmp_path, model):
    folder = tmp_path / "run/models" / model
    cli("run", corpus, "--out", tmp_path / "run", "--model", model, "--dim", 3)
    assert cli("similar", folder, "piano").out.count("钢琴") == 1
    for words in TOPICS.values():
        nearest = lexloom.load(folder).most_similar(words[0], topn=7)
        assert {word for word, _ in nearest} == set(words[1:])
    cli("export", folder, "--format", "word2vec", "--to", tmp_path / "vectors.txt")
    assert (tmp_path / "vectors.txt").read_text("utf-8").startswith("25 3\n")


def test_axes_beyond_the_rank_are_zero(cli, tmp_path):
    corpus = write_lines(tmp_path / "tiny.txt", [["i", "like", "nlp"], ["i", "enjoy", "flying"]])
    cli("prepare", corpus, "--out", tmp_path / "run", "--with", "term_doc", "--min-count", 1)
    assert "rank 2" in cli("train", tmp_path / "run", "--model", "lsa", "--dim", DIM).err
    vectors = lexloom.load(tmp_path / "run/models/lsa").vectors
    assert vectors.any(0).tolist() == [True, True, False, False, False, False]


def test_a_matrix_that_its_weighting_empties_is_an_error(cli, run, tmp_path):
    cli("train", run, "--model", "svd", "--shift", 1e9, "--name", "none", fails="--shift")
    corpus = write_lines(tmp_path / "same.txt", [["a", "b"]] * 5)
    cli("run", corpus, "--out", tmp_path / "run", "--model", "lsa", fails="in every document")


def test_only_lsa_has_document_vectors(cli, run):
    train(cli, run, "svd")
    with pytest.raises(LexloomError, match="--model lsa"):
        load_documents(run / "models/svd")


def test_skipgram_scores_track_shifted_pmi(cli, tmp_path):
    """Levy and Goldberg: with k negatives, the best score of a pair is its PMI less log k."""
    run, negatives = tmp_path / "run", 4
    corpus = write_lines(tmp_path / "corpus.txt", zipf_lines(4000, 14, seed=1))
    flags = ["--window", 2, "--window-mode", "fixed", "--sample", 0, "--distance-weight", "flat"]
    cli("prepare", corpus, "--out", run, "--with", "cooccurrence", *flags)
    flags = ["--negative", negatives, "--negative-power", 1, "--epochs", 20, "--threads", 1]
    cli("train", run, "--model", "skipgram", "--dim", 16, "--lr", 0.01, *flags)
    arrays = StoredModel.open(run / "models/skipgram").arrays
    scores = (arrays["vectors"] + arrays["mean"] - arrays["output"]) @ arrays["output"].T
    counts = stored_matrix(run)
    expected = pmi(counts) - np.log(negatives)
    # A draw that repeats the right answer is skipped, which leaves a pair fewer negatives.
    expected -= np.log(1 - counts / counts.sum(1, keepdims=True))
    assert np.corrcoef(scores.ravel(), expected.ravel())[0, 1] > 0.9
    assert np.abs(scores - expected).mean() < 0.15
