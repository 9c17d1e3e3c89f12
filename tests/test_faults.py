"""Kills, full disks, damaged files and changed inputs. LEXLOOM_FUZZ tries every moment."""

import errno
import gzip
import json
import os
import shutil
from contextlib import contextmanager

import pytest

from lexloom.reading import units
from lexloom.run_folder import RunFolder
from pipelines.units import tokens
from schemas.stage_readers import read_vocabulary
from tests.conftest import topic_lines

SMALL = ["--dim", 16, "--epochs", 2, "--threads", 1, "--device", "cpu"]
STAGES = ["tokens", "idf", "vocab", "huffman", "sampling", "pairs", "models/skipgram"]


def results(run):
    """Every file of every stage and model, but the manifests, which hold times."""
    paths = [path for stage in STAGES for path in (run / stage).glob("*")]
    return {path: path.read_bytes() for path in paths if path.name != "_manifest.json"}


def build_times(run):
    return {stage: (run / stage / "_manifest.json").stat().st_mtime_ns for stage in STAGES}


@contextmanager
def before_each_change(action):
    """Call `action` whenever a file or folder is about to appear, move or vanish."""
    acting = []

    def watched(function):
        def call(*arguments, **options):
            if not acting:
                acting.append(True)
                try:
                    action()
                finally:
                    acting.clear()
            return function(*arguments, **options)

        return call

    with pytest.MonkeyPatch.context() as patch:
        for name in "replace", "link", "rmdir":
            patch.setattr(os, name, watched(getattr(os, name)))
        yield


def some(moments, count):
    return moments if "LEXLOOM_FUZZ" in os.environ else moments[:: len(moments) // count]


@pytest.fixture
def tokenized(monkeypatch):
    """The first document of each unit that gets tokenized. Units are made small."""
    seen, original = [], tokens.token_table

    def token_table(documents, tokenizer):
        seen.append(documents.doc_ids[0])
        return original(documents, tokenizer)

    monkeypatch.setattr(tokens, "token_table", token_table)
    monkeypatch.setattr(units, "UNIT_BYTES", 20_000)
    return seen


@pytest.fixture
def job(cli, corpus, tmp_path, tokenized):
    """Brings tmp_path/run up to date with tmp_path/data."""
    (tmp_path / "data").mkdir()
    corpus.rename(tmp_path / "data/a.txt")

    def run(*flags):
        cli("prepare", tmp_path / "data", "--out", tmp_path / "run", "--with", "pairs", *flags)
        cli("train", tmp_path / "run", *SMALL, "--checkpoint-seconds", 0)

    return run


def add_archive(tmp_path):
    text = "\n".join([*topic_lines(500, seed=1), "novel " * 900])
    (tmp_path / "data/b.txt.gz").write_bytes(gzip.compress(text.encode()))


def test_after_a_kill_at_any_moment_the_result_is_the_same(job, tmp_path, tokenized):
    run, moments = tmp_path / "run", []
    job()
    add_archive(tmp_path)
    tokenized.clear()

    def keep_what_a_kill_would_leave():
        moments.append((shutil.copytree(run, tmp_path / f"{len(moments)}"), len(tokenized)))

    with before_each_change(keep_what_a_kill_would_leave):
        job()
    expected, work = results(run), len(tokenized)
    assert work == 2
    for left, started in some(moments, 9):
        shutil.rmtree(run)
        left.rename(run)
        tokenized.clear()
        job()
        assert results(run) == expected, left
        assert len(tokenized) <= min(work, work - started + 1), left


def test_a_disk_that_fills_at_any_moment_leaves_the_old_results(cli, job, tmp_path, monkeypatch):
    run, create = tmp_path / "run", type(RunFolder.claim(tmp_path / "run").root).create_by_path
    job()
    shutil.copytree(run, tmp_path / "old")
    old, written, room = results(run), [], [10**6]
    add_archive(tmp_path)

    @contextmanager
    def filling(location):
        with create(location) as path:
            yield path
            written.append(location)
            if len(written) > room[0]:
                raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(type(RunFolder.open(run).root), "create_by_path", filling)
    cli("prepare", tmp_path / "data", "--out", run)
    new = results(run)
    for room[0] in some(range(len(written)), 6):
        shutil.rmtree(run)
        shutil.copytree(tmp_path / "old", run)
        written.clear()
        cli("prepare", tmp_path / "data", "--out", run, fails="No space left on device; earlier")
        now = results(run)
        for stage in STAGES:
            files = [{p: d for p, d in r.items() if p.parent == run / stage} for r in (old, new)]
            assert {p: d for p, d in now.items() if p.parent == run / stage} in files
        cli("similar", run / "models/skipgram", "apple")


def test_a_change_rebuilds_exactly_the_stages_that_depend_on_it(job, tmp_path, tokenized):
    def rebuilt(*flags):
        before = build_times(tmp_path / "run")
        tokenized.clear()
        job(*flags)
        return [name for name, at in build_times(tmp_path / "run").items() if at != before[name]]

    job()
    assert rebuilt("--max-bad-records", 5, "--encoding", "UTF8", "--workers", 1) == []
    assert rebuilt("--seed", 2) == ["pairs"]
    assert rebuilt("--min-count", 6) == STAGES[2:]
    add_archive(tmp_path)
    assert rebuilt() == STAGES
    assert {doc_id.split(":")[0] for doc_id in tokenized} == {"b.txt.gz"}
    words = tmp_path / "words.txt"
    for entry in "apple pear", "apple plum":
        words.write_text(entry)
        assert rebuilt("--user-dict", words) == STAGES


def test_stale_results_never_meet_a_new_vocabulary(cli, job, tmp_path):
    run = tmp_path / "run"
    job()
    neighbours = cli("similar", run / "models/skipgram", "apple").out
    add_archive(tmp_path)
    cli("prepare", tmp_path / "data", "--out", run)
    assert cli("similar", run / "models/skipgram", "apple").out == neighbours
    cli("train", run, *SMALL, "--source", "pairs", "--name", "b", fails="pairs is older than")
    cli("train", run, *SMALL)
    cli("similar", run / "models/skipgram", "novel")


def alter(path):
    data = bytearray(path.read_bytes())
    data[-len(data) // 3] ^= 1
    path.write_bytes(data)


DAMAGE = {"missing": os.remove, "truncated": lambda path: os.truncate(path, 9), "altered": alter}


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
def test_a_damaged_file_is_named(cli, prepared, damage):
    model = prepared / "models/skipgram"
    cli("train", prepared, *SMALL)
    train = ["train", prepared, *SMALL, "--name", "other"]
    uses = {next((prepared / s).glob("*.parquet")): train for s in ("tokens", "vocab", "sampling")}
    for name in "weights.safetensors", "words.txt", "tokenizer.json":
        uses[model / name] = ["similar", model, "Apple"]
    for path, command in uses.items():
        whole = path.read_bytes()
        damage(path)
        read_vocabulary.cache_clear()  # As in a new process.
        cli(*command, fails=str(path))
        path.write_bytes(whole)


def test_prepare_repairs_damaged_shards(cli, corpus, prepared):
    whole = results(prepared)
    for stage, damage in ("tokens", "missing"), ("vocab", "truncated"):
        DAMAGE[damage](next((prepared / stage).glob("*.parquet")))
    cli("prepare", corpus, "--out", prepared)
    assert results(prepared) == whole


def test_an_altered_shard_is_not_carried_into_a_new_stage(cli, corpus, prepared, tmp_path):
    (shard,) = prepared.glob("tokens/*.parquet")
    whole = shard.read_bytes()
    alter(shard)
    (tmp_path / "b.txt").write_text("more")
    cli("prepare", corpus, tmp_path / "b.txt", "--out", prepared)
    assert shard.read_bytes() == whole


def test_a_damaged_checkpoint_is_named(cli, prepared):
    def stop_after_a_checkpoint():
        if any(prepared.rglob("checkpoint.safetensors")):
            raise KeyboardInterrupt

    with before_each_change(stop_after_a_checkpoint), pytest.raises(AssertionError, match="interr"):
        cli("train", prepared, *SMALL, "--checkpoint-seconds", 0)
    (checkpoint,) = prepared.rglob("checkpoint.safetensors")
    for damage in alter, DAMAGE["truncated"]:
        damage(checkpoint)
        cli("train", prepared, *SMALL, fails=f"{checkpoint} is truncated or was altered")


def test_a_second_writer_is_refused(cli, corpus, prepared):
    before = results(prepared)
    with RunFolder.open(prepared).writing():
        for command in ["prepare", corpus, "--keep-case", "--out"], ["train"], ["keywords"]:
            cli(*command, prepared, fails="another lexloom command is writing")
    assert results(prepared) == before


def test_bad_records_are_counted_across_units_and_kept_aside(cli, corpus, tmp_path, tokenized):
    run, bad = tmp_path / "run", tmp_path / "b.jsonl"
    corpus.write_bytes(b"\xff first\n\n" + corpus.read_bytes())
    bad.write_text('{"text": "apple"}\n{"text": 北京\n', encoding="utf-8")
    command = ["prepare", corpus, bad, "--out", run, "--max-bad-records"]
    # One file at a time: of two units that are each over the limit, either may stop the job first.
    cli("prepare", corpus, "--out", run, fails=f"{corpus}, line 1: not valid utf-8")
    cli("prepare", bad, "--out", run, fails=f"{bad}, line 2: not valid JSON")
    cli(*command, 1, fails=f"{bad}, line 2: not valid JSON")
    assert not (run / "tokens").exists()
    tokenized.clear()
    summary = cli(*command, 2).err
    assert not tokenized
    assert "Dropped bad records: 2" in summary
    assert "Dropped empty records: 1" in summary
    kept = map(json.loads, (run / "bad_records.jsonl").read_bytes().splitlines())
    assert [(each["source"], each["place"], each["content"]) for each in kept] == [
        (str(corpus), "line 1", "\ufffd first"),
        (str(bad), "line 2", '{"text": 北京'),
    ]
    cli(*command, 1, fails="more than --max-bad-records 1")
    (tmp_path / "c.txt").write_text("apple " * 5)
    cli("prepare", tmp_path / "c.txt", "--out", run)
    assert not (run / "bad_records.jsonl").exists()


def test_a_run_folder_inside_the_input_is_never_read(cli, corpus, tmp_path, tokenized):
    cli("prepare", tmp_path, "--out", tmp_path / "run")
    cli("train", tmp_path / "run", *SMALL)
    tokenized.clear()
    assert "from 1 file\n" in cli("prepare", tmp_path, "--out", tmp_path / "run").err
    assert not tokenized


def test_fields_of_plain_text_are_refused(cli, corpus, tmp_path):
    cli("prepare", corpus, "--out", tmp_path / "run", "--text-field", "a", fails="--format")


def test_an_error_is_one_line_whatever_a_file_is_called(cli, tmp_path):
    cli("prepare", tmp_path / "a\n\x1b[2Jb", "--out", tmp_path / "run", fails="a\\n\\x1b")


def files_in(folder):
    """Without temporaries, and the pages and manifests that hold times."""
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {
        path: path.read_bytes()
        for path in paths
        if not any(part[0] in "._" for part in path.relative_to(folder).parts)
        if path.suffix != ".html"
    }


@pytest.mark.parametrize(
    "command",
    [
        "run {corpus} --out {home}/new --model ngram --model classes",
        "keywords {run} --method textrank",
        "keywords {run} --input {corpus} --to {home}/a.csv --overwrite",
        "vectorize {run} --to {home}/a.parquet --overwrite",
        "export {run}/models/skipgram --format projector --to {home}/projector --overwrite",
        "import {home}/a.vec --to {home}/imported --overwrite",
        "report {run}",
    ],
    ids=lambda command: "-".join(command.split()[:3:2]),
)
def test_any_other_command_can_be_killed_at_any_moment(cli, corpus, tmp_path, command):
    home, moments = tmp_path / "home", []
    cli("prepare", corpus, "--out", home / "run")
    cli("train", home / "run", *SMALL)
    cli("export", home / "run/models/skipgram", "--format", "word2vec", "--to", home / "a.vec")
    words = [word.format(corpus=corpus, home=home, run=home / "run") for word in command.split()]
    with before_each_change(
        lambda: moments.append(shutil.copytree(home, tmp_path / str(len(moments))))
    ):
        cli(*words)
    expected = files_in(home)
    for left in some(moments, min(len(moments), 4)):
        shutil.rmtree(home)
        left.rename(home)
        visible = files_in(home)
        assert visible == {path: expected[path] for path in visible}, "a file was left unfinished"
        cli(*words)
        assert files_in(home) == expected, left
