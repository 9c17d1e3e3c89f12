"""The real fastText is the oracle for `.bin` files, in both directions."""

import gzip
import io

import fasttext
import numpy as np
import pytest

import lexloom
from lexloom.formats import fasttext_bin
from tests.conftest import topic_lines
from tests.labelled_texts import REPEATABLE, command, labelled, write_labelled
from tests.vector_models import random_vectors, store_vectors

ODD_TEXTS = [
    "",
    "?!",
    "unheard words",
    "Apples, 火车站 and 𠀀é",
    "pear,__label__x drum",
    "ship " * 99,
]
TEXTS = [text for _, text in labelled(150, seed=3, most_labels=3)] + ODD_TEXTS
SMALL = ["--bucket", 5000, *REPEATABLE]
UNKNOWN_WORDS = ["pianos", "火车站", "é", "zzzzzz", "𠀀apple"]
# With fewer than eleven threads, fastText leaves part of its input matrix uninitialised.
THEIR_OPTIONS = {"dim": 8, "bucket": 500, "thread": 11, "verbose": 0, "minCount": 1}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fasttext")
    # Labels of equal counts test how the Huffman tree breaks ties.
    extra = [([f"rare{n % 5}"], f"word{n % 5} apple") for n in range(20)]
    path = write_labelled(folder / "train.txt", labelled(200, most_labels=2) + extra)
    command("prepare", path, "--out", folder / "run")
    return folder / "run"


@pytest.fixture(scope="module")
def their_vectors(tmp_path_factory):
    folder = tmp_path_factory.mktemp("theirs")
    lines = "\n".join([*topic_lines(100), "Pear no\xa0break"]).encode()
    (folder / "corpus.txt").write_bytes(lines + b" caf\xe9\n")
    options = THEIR_OPTIONS | {"minn": 1, "maxn": 4, "epoch": 1, "loss": "hs"}
    model = fasttext.train_unsupervised(str(folder / "corpus.txt"), **options)
    model.save_model(str(folder / "model.bin"))
    return model, folder / "model.bin"


def exported(cli, model, tmp_path):
    cli("export", model, "--format", "fasttext", "--to", tmp_path / "exported.bin")
    return fasttext.load_model(str(tmp_path / "exported.bin"))


def assert_same_predictions(ours, theirs, texts, tokenized):
    best, _ = theirs.predict(tokenized)
    assert [f"__label__{x.label}" for (x,) in ours.predict(texts)] == [x for (x,) in best]
    errors = []
    for row, *found in zip(ours.probabilities(texts), *theirs.predict(tokenized, -1), strict=True):
        chances = dict(zip(*found, strict=True))
        errors += [row - [chances.get(f"__label__{label}", 0) for label in ours.labels]]
    # A score may round to the other side of a step in the sigmoid table.
    assert np.quantile(np.abs(errors), 0.99) < 1e-4
    assert np.abs(errors).max() < 0.01


@pytest.mark.parametrize(
    "options",
    [
        "--loss softmax",
        "--loss hs",
        "--loss ns",
        "--loss ova --word-ngrams 3 --minn 1",
        "--loss softmax --word-ngrams 1 --maxn 0",
    ],
)
def test_fasttext_predicts_as_our_classifier_does(cli, run, tmp_path, options):
    name = "m" + "".join(options.split())
    cli("train", run, "--model", "classifier", "--name", name, *SMALL, *options.split())
    folder = run / "models" / name
    (tmp_path / "lines.txt").write_text("\n".join(TEXTS) + "\n", encoding="utf-8")
    tokenized = cli("tokenize", tmp_path / "lines.txt").out.split("\n")[:-1]
    assert_same_predictions(lexloom.load(folder), exported(cli, folder, tmp_path), TEXTS, tokenized)


@pytest.mark.parametrize("options", ["--loss ns --minn 1", "--loss hs --architecture cbow"])
def test_fasttext_gives_our_subword_vectors(cli, run, tmp_path, options):
    name = "v" + "".join(options.split())
    cli("train", run, "--model", "fasttext", "--dim", 16, "--name", name, *SMALL, *options.split())
    ours, theirs = (
        lexloom.load(run / "models" / name),
        exported(cli, run / "models" / name, tmp_path),
    )
    assert theirs.words == ours.index_to_key
    words = [*theirs.words, *UNKNOWN_WORDS]
    assert np.abs(ours[words] - [theirs[word] for word in words]).max() < 1e-5


def test_plain_vectors_are_exported_without_buckets(cli, tmp_path):
    ours = store_vectors(tmp_path / "model", ["a", "北京", "</s>"], random_vectors(3))
    theirs = exported(cli, tmp_path / "model", tmp_path)
    assert np.array_equal([theirs[word] for word in ours], ours.vectors)
    assert (tmp_path / "exported.bin").stat().st_size < 1000


def test_what_the_format_cannot_hold_is_refused(cli, run, tmp_path):
    cli("train", run, "--model", "bayes")
    store_vectors(tmp_path / "nul", ["a\0b"], random_vectors(1))
    (tmp_path / "out").mkdir()
    options = ["--format", "fasttext", "--to", tmp_path / "out/model.bin"]
    cli("export", run / "models/bayes", *options, fails="naive Bayes sums")
    cli("export", tmp_path / "nul", *options, fails="holds a NUL")
    assert not list((tmp_path / "out").iterdir())


@pytest.mark.parametrize("loss", ["softmax", "hs", "ova"])
def test_an_imported_classifier_predicts_as_it_did(cli, run, tmp_path, loss):
    options = THEIR_OPTIONS | {"wordNgrams": 2, "minn": 2, "maxn": 3, "lr": 0.5, "loss": loss}
    theirs = fasttext.train_supervised(str(run.parent / "train.txt"), **options)
    theirs.save_model(str(tmp_path / "model.bin"))
    cli("import", tmp_path / "model.bin", "--to", tmp_path / "model")
    assert_same_predictions(lexloom.load(tmp_path / "model"), theirs, TEXTS, TEXTS)
    cli("import", tmp_path / "model.bin", "--to", tmp_path / "cut", "--limit", 3, fails="--limit")


def test_imported_vectors_keep_their_subwords_and_can_go_back(cli, their_vectors, tmp_path):
    theirs, path = their_vectors
    (tmp_path / "model.bin.gz").write_bytes(gzip.compress(path.read_bytes()))
    cli("import", tmp_path / "model.bin.gz", "--to", tmp_path / "model")
    ours, again = lexloom.load(tmp_path / "model"), exported(cli, tmp_path / "model", tmp_path)
    for word in ["pear", "Pear", "苹果", "</s>", "Pears", "ＡＢ", *UNKNOWN_WORDS]:
        assert np.allclose([ours[word], again[word]], theirs[word], atol=1e-6)
    assert np.allclose(ours["no\xa0break"], theirs["no\xa0break"], atol=1e-6)
    mixed = ["Pears", "pear", *UNKNOWN_WORDS]
    assert np.allclose(ours.vectors_of(mixed)[0], [theirs[word] for word in mixed], atol=1e-6)
    assert ours.has_index_for("caf\\xe9")

    cli("import", path, "--to", tmp_path / "few", "--limit", 4)
    few = lexloom.load(tmp_path / "few")
    assert np.array_equal(few.vectors, ours.vectors[:4])
    assert np.array_equal(few["pianos"], ours["pianos"])


def test_blocks_of_any_size_give_the_same_file(their_vectors, monkeypatch):
    data = their_vectors[1].read_bytes()
    _, words, arrays, _ = fasttext_bin.read(io.BytesIO(data), 9)
    monkeypatch.setattr("lexloom.formats.fasttext_layout._BLOCK_BYTES", 70)
    _, same_words, same_arrays, _ = fasttext_bin.read(io.BytesIO(data), 9)
    assert same_words == words
    np.testing.assert_equal(same_arrays, arrays)


def test_broken_files_are_explained(their_vectors):
    data = their_vectors[1].read_bytes()
    broken = [(data[:size], "truncated") for size in (6, 70, 200, len(data) // 2, len(data) - 1)]
    broken += [
        (data[:4] + b"\x07" + data[5:], "version"),
        (data[:8] + b"\x09" + data[9:], "damaged"),
        (data[:84] + bytes(8) + data[92:], "quantized"),
        (data[:-4] + np.float32("nan").tobytes(), "not finite"),
    ]
    for content, message in broken:
        with pytest.raises(lexloom.LexloomError, match=message):
            fasttext_bin.read(io.BytesIO(content), None)
