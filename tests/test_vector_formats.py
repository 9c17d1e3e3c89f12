import bz2
import gzip
import lzma
import os
import random
import struct
import subprocess
import sys
import zipfile
from compression import zstd

import numpy as np
import pytest

import lexloom
from lexloom.formats import readers
from lexloom.formats.importing import import_model
from tests.vector_models import random_vectors, store_vectors

WORDS = ["the", "北京", "new▁york", "new_york", "7", '"', "café", "nan"]
VECTORS = random_vectors(len(WORDS), 5)
VECTORS[0] = [0, -1e-30, 1e-45, 1e15, 1 / 3]
CLEAN = b"cat 0.25 -1.5\ndog 0.75 2e-3\n"
CLEAN_VECTORS = np.array([[0.25, -1.5], [0.75, 2e-3]], np.float32)


def binary(entries, end=b"\n"):
    return b"".join(word + b" " + struct.pack("<2f", *row) + end for word, row in entries)


CLEAN_BINARY = list(zip([b"cat", b"dog"], CLEAN_VECTORS, strict=True))


@pytest.fixture
def folder(tmp_path):
    store_vectors(tmp_path / "model", WORDS, VECTORS)
    return tmp_path / "model"


@pytest.fixture
def imported(cli, tmp_path):
    def run(content, *options, name="vectors.txt", fails=None):
        (tmp_path / name).write_bytes(content)
        result = cli("import", tmp_path / name, "--to", tmp_path / "new", *options, fails=fails)
        assert not list(tmp_path.glob(".*"))
        if fails:
            assert not (tmp_path / "new").exists()
            return None
        model = lexloom.load(tmp_path / "new")
        model.messages = result.err
        return model

    return run


@pytest.mark.parametrize("suffix", ["", ".gz", ".bz2", ".xz", ".zst"])
@pytest.mark.parametrize("layout", ["word2vec", "word2vec-bin", "glove"])
def test_export_and_import_keep_every_bit(cli, folder, tmp_path, monkeypatch, layout, suffix):
    monkeypatch.setattr(readers, "_BLOCK_BYTES", 7)
    monkeypatch.setattr(readers, "MAX_WORD_BYTES", 50)
    cli("export", folder, "--format", layout, "--to", tmp_path / f"out{suffix}")
    for limit in (100, 3):
        arguments = "--to", tmp_path / "new", "--limit", limit, "--overwrite"
        cli("import", tmp_path / f"out{suffix}", *arguments)
        model = lexloom.load(tmp_path / "new")
        assert model.index_to_key == WORDS[:limit]
        assert model.vectors.tobytes() == VECTORS[:limit].tobytes()


def test_exports_have_the_published_layouts(cli, folder, tmp_path):
    for layout in ("word2vec", "word2vec-bin", "glove", "projector"):
        cli("export", folder, "--format", layout, "--to", tmp_path / layout)
    header, *lines = (tmp_path / "word2vec").read_text().splitlines()
    assert header == "8 5"
    assert [line.split(" ")[0] for line in lines] == WORDS
    assert (np.array([line.split(" ")[1:] for line in lines], np.float32) == VECTORS).all()
    assert (tmp_path / "glove").read_text().splitlines() == lines
    entries = [
        w.encode() + struct.pack("<c5fc", b" ", *v, b"\n")
        for w, v in zip(WORDS, VECTORS, strict=True)
    ]
    assert (tmp_path / "word2vec-bin").read_bytes() == b"8 5\n" + b"".join(entries)
    assert (tmp_path / "projector/metadata.tsv").read_text().splitlines() == WORDS
    assert (
        np.loadtxt(tmp_path / "projector/vectors.tsv", np.float32, delimiter="\t") == VECTORS
    ).all()


def test_export_replaces_nothing_by_accident(cli, folder, tmp_path):
    mine = tmp_path / "metadata.tsv"
    mine.write_text("mine")
    cli("export", folder, "--format", "glove", "--to", mine, fails="--overwrite")
    cli("export", folder, "--format", "projector", "--to", tmp_path, fails="--overwrite")
    cli("export", folder, "--format", "glove", "--to", tmp_path, "--overwrite", fails="a folder")
    assert mine.read_text() == "mine" and not (tmp_path / "vectors.tsv").exists()
    cli("export", folder, "--format", "glove", "--to", mine, "--overwrite")
    assert mine.read_text() == cli("export", folder, "--format", "glove", "--to", "-").out


def test_import_replaces_only_a_model(cli, folder, tmp_path):
    (source := tmp_path / "vectors.txt").write_bytes(CLEAN)
    cli("import", source, "--to", folder, fails="--overwrite")
    cli("import", source, "--to", tmp_path, "--overwrite", fails="not a model's")
    cli("import", source, "--to", source, "--overwrite", fails="is a file")
    cli("import", tmp_path / "absent", "--to", folder, "--overwrite", fails="no such file")
    (folder / "notes.txt").write_text("mine")
    cli("import", source, "--to", folder, "--overwrite", fails="notes.txt")
    assert lexloom.load(folder).index_to_key == WORDS


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.rstrip(),
        b"2 2\n" + CLEAN.rstrip(),
        b"2 2 \n" + CLEAN.replace(b"\n", b" \n"),
        b"\xef\xbb\xbf2 2\r\n" + CLEAN.replace(b"\n", b"\r\n") + b"\r\n",
        b"\xef\xbb\xbf" + CLEAN.replace(b"\n", b"\n\n"),
        b"2\t2\n" + CLEAN.replace(b" ", b"\t"),
        CLEAN.replace(b" ", b"  "),
        CLEAN.replace(b"0.25", b"+.25"),
        b"2 2\n" + binary(CLEAN_BINARY),
        b"2 2\n" + binary(CLEAN_BINARY, end=b""),
    ],
)
def test_quirks_of_layout_change_nothing(imported, content):
    model = imported(content)
    assert model.index_to_key == ["cat", "dog"]
    np.testing.assert_array_equal(model.vectors, CLEAN_VECTORS)
    assert "header" not in model.messages


@pytest.mark.parametrize("header", ["", "3 2\n"])
@pytest.mark.parametrize(
    "word", [". . .", "at name@domain.com", "a\xa0b", "\xa0", " ", "a\u2028b", "\x85", "route 66"]
)
def test_a_word_may_hold_white_space(imported, header, word):
    model = imported(f"{header}{word} 0.12345 0.54321\n".encode() + CLEAN)
    assert model.get_index(word) == 0 and model.index_to_key[1:] == ["cat", "dog"]
    assert model[word].tolist() == pytest.approx([0.12345, 0.54321])
    assert all(each.split() == [each] for each in model.index_to_key)


@pytest.mark.parametrize("count", [1, 3, 10**15])
@pytest.mark.parametrize("body", [CLEAN, binary(CLEAN_BINARY)])
def test_a_wrong_count_is_reported_and_all_words_are_read(imported, count, body):
    model = imported(b"%d 2\n" % count + body)
    assert model.index_to_key == ["cat", "dog"]
    assert f"line 1: the header says {count:,} words, but there are 2" in model.messages


def test_a_repeated_word_keeps_its_first_vector(imported):
    model = imported(b"3 2\ncat 0.25 -1.5\ncat 9 9\ndog 0.75 2e-3\n")
    np.testing.assert_array_equal(model[["cat", "dog"]], CLEAN_VECTORS)
    assert "line 3 repeats 'cat'" in model.messages


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "no vectors"),
        (b"0 2\n", "no vectors"),
        (b"2 0\n", "line 1"),
        (b"just some text\n", "line 1"),
        (b"2 3\n" + CLEAN, "line 2"),
        (b"2 1\n" + CLEAN, "line 2"),
        (CLEAN + b"eel 0.5\n", "line 3"),
        (CLEAN + b"eel 0.5 0.5 0.5\n", "line 3"),
        (CLEAN + b"eel 1 2 3\n", "line 3"),
        (CLEAN + b"eel 0.5 0,5\n" + CLEAN, "line 3: expected 2 numbers, but found '0,5'"),
        (CLEAN + b"eel 0.5 nan\n", "line 3"),
        (CLEAN + b"eel 0.5 1e39\n", "line 3"),
        (CLEAN + b"\xff 0.5 0.5\n", "line 3: not valid utf-8"),
        (b"3 2\n" + CLEAN[:-4], "line 3: the file is cut short"),
        (b"2 2\n" + binary(CLEAN_BINARY)[:-3], "entry 2: the file is cut short"),
        (b"2 1\n" + binary(CLEAN_BINARY), "entry 2"),
        (CLEAN.decode().encode("utf-16"), "--encoding"),
        (lzma.compress(CLEAN), "end its name in .xz"),
        (b"2 2\n" + binary([(b"new york", (0.3, 0.7)), *CLEAN_BINARY]), "entry 2"),
        (b"\x80\x04\x95", "pickle"),
    ],
)
def test_a_broken_file_names_the_place(imported, content, message):
    imported(content, fails=message)


@pytest.mark.parametrize(
    ("suffix", "codec"), [("gz", gzip), ("bz2", bz2), ("xz", lzma), ("zst", zstd)]
)
def test_a_truncated_archive_is_refused(imported, suffix, codec):
    imported(codec.compress(CLEAN)[:-5], name=f"vectors.{suffix}", fails="truncated")


def test_a_zip_archive_of_several_files_needs_a_choice(imported, tmp_path):
    with zipfile.ZipFile(tmp_path / "glove.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("1d.txt", "cat 1.5\n")
        archive.writestr("2d.txt", CLEAN)
    content = (tmp_path / "glove.zip").read_bytes()
    imported(content, name="a.zip", fails="holds 1d.txt, 2d.txt; name one file with --member")
    imported(content[:-30], name="a.zip", fails="cannot be read")
    assert imported(content, "--member", "2d.txt", name="a.zip").vector_size == 2


@pytest.mark.parametrize("encoding", ["gb18030", "utf-16"])
def test_other_encodings(imported, encoding):
    content = "1 2\n北京 0.5 0.25\n".encode(encoding)
    imported(content, fails="--encoding")
    assert imported(content, "--encoding", encoding).index_to_key == ["北京"]


def test_a_word_cut_inside_a_character_can_be_kept(imported):
    content = b"1 2\n" + binary([("北京".encode()[:-1], (1, 2))])
    imported(content, fails="entry 1: not valid utf-8")
    assert imported(content, "--replace-invalid").index_to_key == ["北\ufffd"]


def test_cased_words_are_found_as_written_and_then_in_any_case(imported):
    model = imported(b"Paris 1 0\nUS 0 1\nus 1 1\nking 2 1\nPARIS 3 1\n")
    typed = ["Paris", "paris", "PARIS", "US", "us", "Us", "King"]
    assert model.rows_of(typed).tolist() == [0, 0, 4, 1, 2, 2, 3]
    assert model.embed(["US", "paris"]).tolist() == [[0, 1], [1, 0]]


@pytest.mark.parametrize("clean", [CLEAN, b"2 2\n" + CLEAN, b"2 2\n" + binary(CLEAN_BINARY)])
def test_random_damage_gives_a_sound_model_or_a_message(tmp_path, clean):
    rng, refused = random.Random(0), 0
    for _ in range(80):
        content = bytearray(clean)
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(content))
            content[at : at + rng.randint(0, 2)] = rng.choices(
                b' \t\r\n\0\x0b\xff"-.e19', k=rng.randint(0, 2)
            )
        (tmp_path / "damaged").write_bytes(content)
        try:
            model = import_model(tmp_path / "damaged", tmp_path / "new", overwrite=True)
        except lexloom.LexloomError:
            refused += 1
            continue
        assert len(set(model.words)) == len(model.arrays["vectors"]), content
        assert all(word.split() == [word] for word in model.words), content
        assert np.isfinite(model.arrays["vectors"]).all(), content
    assert 0 < refused < 80


def test_fasttext_itself_reads_our_text_and_we_read_its_files(cli, folder, corpus, tmp_path):
    cli("export", folder, "--format", "word2vec", "--to", tmp_path / "ours.vec")
    (tmp_path / "labels.txt").write_text("__label__a the\n__label__b the\n")
    script = """
import sys, fasttext, numpy as np
kept = fasttext.train_supervised("labels.txt", dim=5, lr=0, pretrainedVectors="ours.vec", thread=1)
model = fasttext.train_unsupervised(sys.argv[1], dim=8, bucket=500, epoch=1, thread=1)
model.save_model("theirs.bin")
np.savez("seen", ours=[kept[w] for w in sys.argv[2:]], theirs=[model["苹果"], model["apples"]])
"""
    # fastText leaves most of a small matrix uninitialised; this makes glibc hand out zeros.
    environment = os.environ | {"MALLOC_PERTURB_": "255"}
    command = [sys.executable, "-c", script, corpus, *WORDS[1:]]
    subprocess.run(command, cwd=tmp_path, env=environment, check=True)
    seen = np.load(tmp_path / "seen.npz")
    np.testing.assert_array_equal(seen["ours"], VECTORS[1:])

    (tmp_path / "theirs.bin.gz").write_bytes(gzip.compress((tmp_path / "theirs.bin").read_bytes()))
    cli("import", tmp_path / "theirs.bin.gz", "--to", tmp_path / "new")
    model = lexloom.load(tmp_path / "new")
    np.testing.assert_allclose(model[["苹果", "Apples"]], seen["theirs"], atol=1e-6)
    assert "apples" in model and not model.has_index_for("apples")
    cli("import", tmp_path / "theirs.bin", "--to", tmp_path / "few", "--limit", 3)
    assert lexloom.load(tmp_path / "few").index_to_key == model.index_to_key[:3]


@pytest.mark.parametrize("content", ["a 1 2 3\nb 1 2 3 c 4 5 6\n", "2 3\ra 1 2 3\rb 4 5 6\r"])
def test_entries_that_share_a_line_are_not_taken_for_one_word(cli, tmp_path, content):
    (tmp_path / "joined.vec").write_text(content)
    cli("import", tmp_path / "joined.vec", "--to", tmp_path / "new", fails="a word and 3 numbers")
