"""The Beam job, new documents and the IDF table."""

import csv
import gzip
import json
import math
import shutil
import subprocess
import sys
from collections import Counter

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from lexloom import KeywordExtractor
from lexloom.keywords.idf_table import IdfTable
from lexloom.run_folder import RunFolder
from schemas import tables
from tests.keywords.support import (
    NOUNS,
    PAPERS,
    noun_lines,
    phrases,
    prepare_lines,
    prepare_papers,
    read_lists,
    write_papers,
)
from tests.vector_models import random_vectors, store_vectors


def extracted(run, **settings):
    titles, abstracts = zip(*PAPERS, strict=True)
    lists = KeywordExtractor(run, **settings).extract_batch(abstracts, titles=titles)
    return {f"p{index}": found for index, found in enumerate(lists) if found}


@pytest.mark.parametrize("method", ["tfidf", "textrank", "kmeans"])
@pytest.mark.parametrize("textbook", [False, True])
def test_the_beam_job_agrees_with_the_python_object(cli, papers, method, textbook):
    result = cli("keywords", papers, "--method", method, "--top", 4, *["--textbook"] * textbook)
    stage = papers / "keywords" / method
    assert read_lists(stage) == extracted(papers, method=method, top=4, textbook=textbook)
    assert pq.read_table(stage).schema.equals(tables.KEYWORDS)
    counters = json.loads((stage / "_manifest.json").read_text())["counters"]
    rows = pq.read_table(stage).num_rows
    assert counters == {"documents": 6, "documents_without_keywords": 1, "keywords": rows}
    assert "1 document(s) had no candidates" in result.err


def test_workers_keep_the_corpus_order(cli, nouns):
    cli("keywords", nouns, "--method", "kmeans", "--clusters", 3, "--workers", 2)
    expected = KeywordExtractor(nouns, method="kmeans", clusters=3).extract_batch(noun_lines(90))
    assert list(read_lists(nouns / "keywords" / "kmeans").values()) == expected


def test_the_stage_is_rebuilt_only_when_something_changes(cli, nouns, tmp_path):
    run, stop_list = shutil.copytree(nouns, tmp_path / "run"), tmp_path / "stop.txt"

    def built(*options):
        cli("keywords", run, "--method", "kmeans", "--stop-words", stop_list, *options)
        return (run / "keywords/kmeans/_manifest.json").stat().st_mtime_ns

    stop_list.write_text("one")
    first = built()
    assert built("--max-idf-words", 5) == first
    stop_list.write_text(NOUNS[0])
    second = built()
    store_vectors(run / "models" / "random", NOUNS, random_vectors(len(NOUNS), seed=5))
    assert first < second < built()
    assert NOUNS[0] not in str(read_lists(run / "keywords" / "kmeans"))


def test_a_dictionary_given_after_prepare(cli, papers, tmp_path):
    words = tmp_path / "words.txt"
    words.write_text("水稻的产量\nnetworks for speech\n", encoding="utf-8")
    cli("keywords", papers, "--user-dict", words)
    lists = read_lists(papers / "keywords" / "tfidf")
    assert lists == extracted(papers, user_dict=words)
    assert "水稻的产量" in phrases(lists["p2"])
    words.write_text("C++\n")
    cli("keywords", papers, "--user-dict", words, fails=f"--user-dict {words}")
    cli("keywords", prepare_papers(tmp_path, user_dict=(str(words),)), "--user-dict", words)


def test_new_documents_in_each_format(cli, papers, tmp_path):
    source = write_papers(tmp_path / "new.jsonl")
    for name in ("out.parquet", "out.jsonl", "out.csv"):
        cli("keywords", papers, "--input", source, "--to", tmp_path / name)
    assert read_lists(tmp_path / "out.parquet") == extracted(papers)
    rows = pq.read_table(tmp_path / "out.parquet").to_pylist()
    assert list(map(json.loads, (tmp_path / "out.jsonl").read_bytes().splitlines())) == rows
    printed = cli("keywords", papers, "--input", source, "--to", "-").out
    assert list(map(json.loads, printed.splitlines())) == rows
    assert (tmp_path / "out.csv").read_bytes().startswith(b"\xef\xbb\xbfdoc_id,rank,keyword,score")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as stream:
        assert list(csv.DictReader(stream)) == [{k: str(v) for k, v in r.items()} for r in rows]


def test_no_cell_becomes_a_formula(cli, tmp_path):
    ids = ["=1+1", "+1", "-1", "@SUM(A1)", "＝1", 'a,"b"\n=1']
    source = tmp_path / "new.jsonl"
    source.write_text("".join(json.dumps({"id": each, "text": "=cmd()"}) + "\n" for each in ids))
    run = prepare_lines(tmp_path, ["=cmd() pear"], segmenter="whitespace")
    result = cli("keywords", run, "--input", source, "--to", tmp_path / "out.csv", "--textbook")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as stream:
        rows = list(csv.DictReader(stream))
    assert [row["doc_id"] for row in rows] == [*(f"'{each}" for each in ids[:-1]), ids[-1]]
    assert {row["keyword"] for row in rows} == {"'=cmd()"}
    assert {float(row["score"]) for row in rows} == {math.log(1 / 2)}
    assert "textbook IDF is never positive" in result.err


def test_a_failure_leaves_the_old_output(cli, papers, tmp_path):
    source, target = tmp_path / "new.txt", tmp_path / "out.csv"
    source.write_bytes("中文".encode("gbk"))
    target.write_text("mine")
    cli("keywords", papers, "--input", source, "--to", target, fails="--overwrite")
    cli("keywords", papers, "--input", source, "--to", target, "--overwrite", fails="--encoding")
    assert target.read_text() == "mine"
    assert sorted(tmp_path.iterdir()) == [source, target]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--top", 0], "--top 0"),
        (["--method", "textrank", "--damping", 1], "--damping 1"),
        (["--clusters", 3], "--clusters applies only to --method kmeans"),
        (["--method", "kmeans", "--model", "glove"], "no such model"),
        (["--pos", "noun"], "no such tag"),
        (["--stop-words", "missing.txt"], "no such file"),
        (["--to", "out.doc"], "the name must end in one of"),
        (["--text-field", "title"], "applies only to --input"),
        (["--input", "new.txt"], "--to is required"),
        (["--input", "new.txt", "--to", "out.xlsx"], "must end in one of"),
    ],
)
def test_bad_options(cli, papers, options, message):
    cli("keywords", papers, *options, fails=message)


def test_kmeans_needs_one_model(cli, tmp_path):
    run = prepare_papers(tmp_path)
    cli("keywords", run, "--method", "kmeans", fails="lexloom train")
    for name in ("one", "two"):
        store_vectors(run / "models" / name, ["dna"], [[1, 2]])
    cli("keywords", run, "--method", "kmeans", fails="one, two")
    cli("keywords", run, "--method", "kmeans", "--model", "two")
    assert read_lists(run / "keywords" / "kmeans")["p4"][0][0] == "DNA damage"


@pytest.mark.parametrize("cap", [0, 40, 10**6])
def test_the_memory_cap_changes_no_count(tmp_path, monkeypatch, cap):
    monkeypatch.setattr("pipelines.vocabulary._SINGLE_PARTITION_BYTES", 400)
    lines = noun_lines(90)
    shards = RunFolder.open(prepare_lines(tmp_path, lines)).stage("idf").shards
    assert len(shards) > 3
    counts = Counter(word for line in lines for word in line.split())
    doc_counts = Counter(word for line in lines for word in set(line.split()))
    found = IdfTable(shards, 90, cap).look_up(pa.array([*counts, "unseen", ""]))
    assert found.counts.tolist() == [*counts.values(), 1, 1]
    assert found.doc_counts.tolist() == [*map(doc_counts.get, counts), 1, 1]


def test_a_cap_that_bites_is_reported(cli, papers):
    assert "--max-idf-words" in cli("keywords", papers, "--max-idf-words", 3, "--top", 6).err
    assert read_lists(papers / "keywords" / "tfidf") == extracted(papers, top=6)


def test_jieba_loads_the_exported_idf(cli, papers, tmp_path):
    cli("export", papers, "--format", "idf", "--to", tmp_path / "idf.txt")
    from jieba.analyse.tfidf import TFIDF

    peer = TFIDF(tmp_path / "idf.txt")
    table = pq.read_table(papers / "idf").to_pydict()
    assert peer.idf_freq == dict(zip(table["word"], table["idf"], strict=True))
    assert peer.idf_freq["水稻"] == pytest.approx(math.log(7 / 2))


def test_the_python_object_is_light_and_outlives_its_folder(papers, tmp_path):
    run = shutil.copytree(papers, tmp_path / "run")
    for shard in (run / "tokens").glob("*.parquet"):  # As in a release.
        shard.unlink()
    script = f"""
import shutil, sys, lexloom
assert "numba" not in sys.modules
extractor = lexloom.KeywordExtractor({str(run)!r}, method="kmeans")
shutil.rmtree({str(run)!r})
assert extractor.extract("杂交水稻")[0].keyword == "杂交水稻"
assert not {{"apache_beam", "torch", "schemas", "pipelines", "jieba"}} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_the_corpus_keywords_also_go_to_a_file(cli, papers, tmp_path):
    cli("keywords", papers, "--to", tmp_path / "k.csv")
    with (tmp_path / "k.csv").open(encoding="utf-8-sig", newline="") as stream:
        rows = [(row["doc_id"], row["keyword"]) for row in csv.DictReader(stream)]
    assert rows == [(name, word) for name, found in extracted(papers).items() for word, _ in found]


def test_new_files_are_read_as_the_corpus_was_if_they_have_its_format(cli, tmp_path):
    (tmp_path / "corpus").mkdir()
    table = b"note,story\nharbour,piano\n"
    (tmp_path / "corpus/a.csv.gz").write_bytes(gzip.compress(table))
    run = tmp_path / "run"
    cli("prepare", tmp_path / "corpus", "--out", run, "--text-field", "story", "--min-count", 1)
    for name, content in ("b.csv", table), ("c.jsonl.gz", gzip.compress(b'{"text": "piano"}')):
        (tmp_path / name).write_bytes(content)
        found = cli("keywords", run, "--input", tmp_path / name, "--to", "-").out
        assert json.loads(found)["keyword"] == "piano"
