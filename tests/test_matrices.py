import json
import shutil
from collections import Counter
from itertools import batched

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from lexloom.cooccurrence import count_rows, distance_weights, fixed_point_one
from lexloom.run_folder import RunFolder
from lexloom.sparse_rows import SparseRows, add_repeats
from lexloom.vocabulary import BREAK
from lexloom.word_positions import index_positions
from pipelines import optional_stages, partitioned_sum
from pipelines import vocabulary as word_counting
from pipelines.units import matrices, sums
from schemas.matrix_readers import read_lower_triangle
from schemas.prepare import PrepareSettings
from tests.matrix_helpers import (
    DISTANCE_WEIGHTS,
    count_by_brute_force,
    stored_matrix,
    vocabulary,
    write_shards,
    zipf_lines,
)

LINES = zipf_lines(300, 90)


@pytest.fixture
def run(tmp_path):
    return tmp_path / "run"


@pytest.fixture
def count(cli, tmp_path, run):
    def prepare(text, *flags, stage="cooccurrence", name="corpus.txt", **options):
        (tmp_path / name).write_text(text, encoding="utf-8")
        flags = ["--with", stage, "--min-count", 1, *flags]
        return cli("prepare", tmp_path / name, "--out", run, *flags, **options)

    return prepare


@pytest.fixture
def text(tmp_path, monkeypatch):
    return write_shards(tmp_path / "zipf.txt", LINES, monkeypatch)


def named_cells(run):
    words, matrix = vocabulary(run), stored_matrix(run)
    return {(words[i], words[j]): matrix[i, j] for i, j in np.argwhere(matrix)}


def mirrored(cells):
    return cells | {(right, left): weight for (left, right), weight in cells.items()}


def test_three_sentences_give_the_matrix_worked_out_by_hand(count, run):
    text = "I enjoy flying.\nI like NLP.\nI like deep learning.\n"
    count(text, "--window", 1, "--distance-weight", "flat")
    assert named_cells(run) == mirrored(
        {
            ("i", "like"): 2,
            ("i", "enjoy"): 1,
            ("enjoy", "flying"): 1,
            ("like", "nlp"): 1,
            ("like", "deep"): 1,
            ("deep", "learning"): 1,
        }
    )


@pytest.mark.parametrize("weight", DISTANCE_WEIGHTS)
def test_cells_equal_a_brute_force_count_however_the_work_is_cut(
    cli, text, tmp_path, monkeypatch, weight
):
    flags = ["--with", "cooccurrence", "--window", 19, "--min-count", 30]
    flags += ["--distance-weight", weight]
    runs = [tmp_path / name for name in ("one", "two", "tiny")]
    cli("prepare", text, "--out", runs[0], *flags, "--workers", 1)
    shutil.copytree(runs[0], runs[1], ignore=shutil.ignore_patterns("cooccurrence"))
    cli("prepare", text, "--out", runs[1], *flags, "--workers", 2)
    monkeypatch.setattr(matrices, "CELLS_PER_PARTITION", 100)
    monkeypatch.setattr(sums, "FAN_IN", 1)
    cli("prepare", text, "--out", runs[2], *flags, "--workers", 1)

    words = vocabulary(runs[0])
    assert 30 < len(words) < 90
    one, two, tiny = map(stored_matrix, runs)
    np.testing.assert_allclose(one, count_by_brute_force(LINES, words, 19, weight), rtol=1e-6)
    assert (one == one.T).all() and (one == two).all() and (one == tiny).all()
    contents = [[p.read_bytes() for p in (run / "cooccurrence").glob("*.parquet")] for run in runs]
    assert contents[0] == contents[1]
    assert len(contents[2]) > 5 and len(list((runs[0] / "tokens").glob("*.parquet"))) > 3


@pytest.mark.parametrize("seed", range(20))
def test_random_streams_count_like_brute_force(seed):
    rng = np.random.default_rng(seed)
    words, window = int(rng.integers(1, 12)), int(rng.choice([1, 2, 7, 300]))
    weight = str(rng.choice(list(DISTANCE_WEIGHTS)))
    lines = [rng.integers(words, size=rng.integers(60)).tolist() for _ in range(rng.integers(1, 9))]
    index = index_positions([np.array([*line, BREAK], np.int32) for line in lines], words)
    lower = count_rows(index, np.arange(words, dtype=np.int32), distance_weights(weight, window))
    counted = np.zeros((words, words))
    counted[lower.row_of_each_cell(), lower.cols] = lower.values / fixed_point_one(window)
    expected = np.tril(count_by_brute_force(lines, range(words), window, weight))
    np.testing.assert_allclose(counted, expected, rtol=1e-6)


@pytest.mark.parametrize("seed", range(5))
def test_repeated_cells_add_up(seed):
    rows, cols, values = np.random.default_rng(seed).integers(1, 9, (3, 200))
    values = values << 29
    parts = SparseRows.from_cells(rows.astype(np.int32), cols.astype(np.int32), values)
    total = add_repeats(SparseRows.from_batches([parts.to_batch()]), 9)
    expected = Counter()
    for row, col, value in zip(rows, cols, values, strict=True):
        expected[row, col] += value
    cells = zip(total.row_of_each_cell(), total.cols, strict=True)
    assert sorted(zip(cells, total.values, strict=True)) == sorted(expected.items())


def test_a_cell_above_2_to_the_24_keeps_growing(count, run):
    length, window = 20_000, 1000
    count("a " * length, "--window", window, "--distance-weight", "flat")
    expected = 2 * sum(length - distance for distance in range(1, window + 1))
    assert expected > 2**25
    assert named_cells(run) == {("a", "a"): pytest.approx(expected, rel=1e-7)}


def test_windows_end_with_lines_fields_and_documents_but_not_sentences(count, run):
    records = [{"title": "a b", "text": "c. d\ne f"}, {"title": "g", "text": "h i"}]
    text = "".join(json.dumps(record) + "\n" for record in records)
    count(text, "--text-field", "title", "--text-field", "text", name="corpus.jsonl")
    assert named_cells(run) == mirrored({tuple(pair): 1 for pair in ("ab", "cd", "ef", "hi")})


def test_rare_words_go_before_windowing(count, run):
    count("a rare b\na scarce odd b\n", "--min-count", 2, "--window", 1)
    assert named_cells(run) == mirrored({("a", "b"): 2})


def test_stop_words_go_before_windowing_in_any_case(count, run):
    count("Cats of The house\n小猫的房子\n", "--drop-stop-words", "--keep-case", "--window", 1)
    assert named_cells(run) == mirrored({("Cats", "house"): 1, ("小猫", "房子"): 1})


def test_an_edited_stop_list_rebuilds_the_matrix(count, run, tmp_path):
    stop_list = tmp_path / "stop.txt"
    for stop_word, cell in (("CATS", ("of", "note")), ("ｎｏｔｅ", ("cats", "of"))):
        stop_list.write_text(stop_word, encoding="utf-8")
        count("cats of note\n", "--drop-stop-words", "--stop-words", stop_list)
        assert named_cells(run) == mirrored({cell: 1})


@pytest.mark.parametrize(
    ("stage", "text", "flags", "reason"),
    [
        ("cooccurrence", "one\nword\neach\n", [], "no line holds two words"),
        ("cooccurrence", "the cat\n", ["--drop-stop-words"], "besides stop words"),
        ("term_doc", "of the\n", ["--drop-stop-words"], "only stop words"),
    ],
)
def test_an_empty_matrix_is_an_error_that_says_why(count, run, stage, text, flags, reason):
    count(text, *flags, stage=stage, fails=reason)
    assert not (run / stage).exists()


def test_the_first_row_groups_are_the_lower_triangle(cli, text, run, monkeypatch):
    monkeypatch.setattr(matrices, "CELLS_PER_PARTITION", 1000)
    cli("prepare", text, "--out", run, "--with", "cooccurrence")
    matrix = stored_matrix(run)
    lower = np.zeros_like(matrix)
    for half in map(read_lower_triangle, RunFolder.open(run).stage("cooccurrence").shards):
        lower[half.row_of_each_cell(), half.cols] += half.values
    assert (lower == np.tril(matrix)).all()


@pytest.mark.parametrize(("partition", "unit"), [(10**6, 10**6), (1500, 900), (900, 10**6)])
def test_term_doc_equals_a_brute_force_count(cli, text, run, monkeypatch, partition, unit):
    monkeypatch.setattr(matrices, "TOKENS_PER_PARTITION", partition)
    monkeypatch.setattr(optional_stages, "_FEWEST_RUNS", 1)
    monkeypatch.setattr(optional_stages, "_MOST_TOKENS_PER_RUN", unit)
    cli("prepare", text, "--out", run, "--with", "term_doc", "--min-count", 40)
    expected = [[line.count(word) for line in LINES] for word in vocabulary(run)]
    assert stored_matrix(run, "term_doc", len(LINES)).tolist() == expected
    table = pq.read_table(run / "term_doc")
    names = [f"zipf.txt:{col + 1}" for col in table["col"].to_pylist()]
    assert table["doc_id"].cast(pa.string()).to_pylist() == names


def test_a_second_attempt_reuses_what_the_first_counted(cli, text, run, monkeypatch):
    def fail(*_):
        raise OSError("the disk is full")

    command = ["prepare", text, "--out", run, "--with", "cooccurrence"]
    with monkeypatch.context() as patch:
        patch.setattr(matrices.CooccurrenceSum, "finish", fail)
        cli(*command, fails="the disk is full")
    monkeypatch.setattr(matrices.CooccurrenceSum, "count", fail)
    cli(*command)
    expected = count_by_brute_force(LINES, vocabulary(run), 15)
    np.testing.assert_allclose(stored_matrix(run), expected, rtol=1e-6)


@pytest.mark.parametrize(
    ("given", "pairs", "matrix"),
    [
        ({}, 5, 15),
        ({"window": 5}, 5, 5),
        ({"window": 8}, 8, 8),
        ({"cooccurrence_window": 3}, 5, 3),
        ({"window": 2, "cooccurrence_window": 15}, 2, 15),
    ],
)
def test_a_given_window_serves_both_stages_and_survives_storage(given, pairs, matrix):
    settings = PrepareSettings.pick(given)
    flags = settings.as_flags()
    typed = {flag[2:].replace("-", "_"): value for flag, value in batched(flags, 2, strict=True)}
    for each in (settings, *map(PrepareSettings.pick, (settings.model_dump(), typed))):
        assert (each.window, each.cooccurrence.window) == (pairs, matrix)


def test_counting_shards_in_groups_changes_no_sum(cli, text, run, monkeypatch):
    monkeypatch.setattr(partitioned_sum, "MANY_PARTITIONS", 1)
    monkeypatch.setattr(word_counting, "_SINGLE_PARTITION_BYTES", text.stat().st_size // 25)
    monkeypatch.setattr(matrices, "CELLS_PER_PARTITION", 1000)
    monkeypatch.setattr(sums, "FAN_IN", 2)
    cli("prepare", text, "--out", run, "--with", "cooccurrence")
    idf = pq.read_table(run / "idf").to_pydict()
    doc_counts = Counter(word for line in LINES for word in set(line))
    assert dict(zip(idf["word"], idf["doc_count"], strict=True)) == doc_counts
    assert idf["idf"][0] == pytest.approx(np.log((len(LINES) + 1) / (idf["doc_count"][0] + 1)))
    expected = count_by_brute_force(LINES, vocabulary(run), 15)
    np.testing.assert_allclose(stored_matrix(run), expected, rtol=1e-6)
