"""Document vectors against scikit-learn."""

import numpy as np
import pyarrow.parquet as pq
import pytest
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.svm import LinearSVC

import lexloom
from lexloom import LexloomError, Vectorizer
from tests.keywords.support import NOUNS, noun_lines

LINES = noun_lines(90)
NEW = [f"{NOUNS[0].upper()} unseen {NOUNS[-1]}, {NOUNS[0]} {NOUNS[3]}", "unseen", NOUNS[2]]


def vocabulary(run):
    return pq.read_table(run / "vocab")["word"].to_pylist()


@pytest.mark.parametrize(
    ("method", "options", "oracle"),
    [
        ("counts", [], CountVectorizer()),
        ("multihot", [], CountVectorizer(binary=True)),
        ("tfidf", [], TfidfVectorizer()),
        ("tfidf", ["--no-normalize"], TfidfVectorizer(norm=None)),
        ("counts", ["--normalize"], TfidfVectorizer(use_idf=False)),
    ],
)
def test_sparse_rows(cli, nouns, tmp_path, method, options, oracle):
    oracle.set_params(vocabulary=vocabulary(nouns)).fit(LINES)
    (tmp_path / "new.txt").write_text("\n".join(NEW))
    for texts, inputs in [(LINES, []), (NEW, ["--input", tmp_path / "new.txt"])]:
        expected = oracle.transform(texts).toarray()
        for name in ("out.npz", "out.parquet"):
            target = ["--to", tmp_path / name, "--overwrite"]
            cli("vectorize", nouns, "--method", method, *target, *options, *inputs)
        matrix = sparse.load_npz(tmp_path / "out.npz")
        np.testing.assert_allclose(matrix.toarray(), expected, rtol=1e-6)
        rows = pq.read_table(tmp_path / "out.parquet").to_pydict()
        assert rows["ids"] == [row.nonzero()[0].tolist() for row in expected]
        assert np.concatenate(rows["values"]).tolist() == matrix.data.tolist()
        assert rows["doc_id"] == np.load(tmp_path / "out.npz")["doc_id"].tolist()
    assert rows["doc_id"] == ["new.txt:1", "new.txt:2", "new.txt:3"]


def test_scikit_learn_takes_the_matrix_as_it_is(cli, nouns, tmp_path):
    cli("vectorize", nouns, "--method", "multihot", "--to", tmp_path / "out.npz")
    labels = [NOUNS[5] in line for line in LINES]
    vectorizer = Vectorizer(nouns, method="multihot")
    classifier = LinearSVC().fit(sparse.load_npz(tmp_path / "out.npz"), labels)
    assert classifier.predict(vectorizer.transform(LINES)).tolist() == labels
    assert vectorizer.words == vocabulary(nouns)


def test_one_hot_sequences(cli, nouns, tmp_path):
    words = vocabulary(nouns)
    expected = [[words.index(word) for word in line.split()] for line in LINES]
    for name in ("out.npz", "out.parquet"):
        cli("vectorize", nouns, "--method", "onehot", "--to", tmp_path / name)
    assert pq.read_table(tmp_path / "out.parquet")["ids"].to_pylist() == expected
    matrix = sparse.load_npz(tmp_path / "out.npz").toarray()
    from_file = np.split(matrix, np.load(tmp_path / "out.npz")["starts"][1:-1])
    from_python = Vectorizer(nouns, method="onehot").transform(LINES)
    for ids, stored, direct in zip(expected, from_file, from_python, strict=True):
        np.testing.assert_array_equal(stored, np.eye(len(words))[ids])
        np.testing.assert_array_equal(direct.toarray(), stored)


@pytest.mark.parametrize("method", ["mean", "idf-mean"])
def test_means_of_word_vectors(cli, nouns, tmp_path, method):
    model = lexloom.load(nouns / "models" / "random")
    counter = TfidfVectorizer(vocabulary=list(model), norm=None, use_idf=method == "idf-mean")
    weights = counter.fit_transform(LINES).toarray()
    expected = weights @ model.vectors / weights.sum(axis=1, keepdims=True).clip(1)
    for name in ("out.npy", "out.npz", "out.parquet"):
        cli("vectorize", nouns, "--method", method, "--to", tmp_path / name)
    vectors = np.load(tmp_path / "out.npy")
    np.testing.assert_allclose(vectors, expected, atol=1e-5)
    np.testing.assert_array_equal(np.load(tmp_path / "out.npz")["vectors"], vectors)
    assert pq.read_table(tmp_path / "out.parquet")["vector"].to_pylist() == vectors.tolist()
    assert not Vectorizer(nouns, method=method, normalize=True).transform(["unseen", ""]).any()


def test_stop_words_leave_their_columns_empty(nouns, tmp_path):
    (tmp_path / "stop.txt").write_text(NOUNS[0].upper())
    counts = Vectorizer(nouns, method="counts", stop_words=tmp_path / "stop.txt").transform(LINES)
    oracle = CountVectorizer(vocabulary=vocabulary(nouns), stop_words=NOUNS[:1])
    np.testing.assert_array_equal(counts.toarray(), oracle.transform(LINES).toarray())


def test_mistakes(cli, nouns, tmp_path):
    (tmp_path / "empty.txt").touch()
    target = ["--to", tmp_path / "out.npz"]
    cli("vectorize", nouns, "--to", tmp_path / "out.npy", fails="sparse")
    cli("vectorize", nouns, *target, "--model", "random", fails="--model applies only")
    cli("vectorize", nouns, *target, "--input", tmp_path / "empty.txt", fails="no documents")
    assert [path.name for path in tmp_path.iterdir()] == ["empty.txt"]
    with pytest.raises(LexloomError, match="list of texts"):
        Vectorizer(nouns).transform("one text")
    assert Vectorizer(nouns).transform([]).shape == (0, len(vocabulary(nouns)))


def test_the_output_needs_no_room_in_the_temporary_folder(cli, nouns, tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "absent"))
    cli("vectorize", nouns, "--method", "mean", "--to", tmp_path / "out/vectors.npy")
    assert len(np.load(tmp_path / "out/vectors.npy")) == len(LINES)
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["vectors.npy"]
