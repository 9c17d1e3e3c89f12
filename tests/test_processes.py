"""What only real processes can show: signals, workers, hash seeds and cold caches."""

import gzip
import os
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pyarrow.parquet as pq
import pytest

from lexloom.reading import units

ROOT = Path(__file__).parent.parent
SMALL = ["--dim", 16, "--threads", 1, "--device", "cpu"]
# Long enough for a cold kernel cache on a busy machine. A passing test never waits for it.
PATIENCE_SECONDS = 180


@pytest.fixture
def start():
    started = []

    def start_command(*arguments, program=("-m", "lexloom_cli"), **environment):
        process = psutil.Popen(
            [sys.executable, *program, *map(str, arguments)],
            cwd=ROOT,
            env=os.environ | environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            process_group=0,
            # A test run in the background ignores Ctrl-C, and so would the command.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        started.append(process)
        return process

    yield start_command
    for process in started:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return result


def ending(process):
    """Workers share the pipes, so these close only when every process has ended."""
    errors = process.communicate(timeout=PATIENCE_SECONDS)[1]
    return process.returncode, errors


TINY_UNITS = (
    "-c",
    "from lexloom.reading import units; units.UNIT_BYTES = 200\n"
    "from lexloom_cli.main import run_and_exit; run_and_exit()",
)


@pytest.mark.parametrize("victim", ["ctrl-c", "sigterm", "worker", "driver"])
def test_a_stopped_prepare_leaves_no_process(start, corpus, tmp_path, victim):
    corpus.write_bytes(corpus.read_bytes() * 50)
    run = tmp_path / "run"
    process = start("prepare", corpus, "--out", run, "--workers", 2, program=TINY_UNITS)
    wait_until(lambda: any(run.glob("_work/tokens/*/*.parquet")))
    workers = [child for child in process.children() if "popen_loky" in " ".join(child.cmdline())]
    assert len(workers) == 2
    if victim == "ctrl-c":
        os.killpg(process.pid, signal.SIGINT)
        assert ending(process) == (
            130,
            "lexloom: interrupted; run the same command again to resume\n",
        )
    elif victim == "sigterm":
        process.terminate()
        status, errors = ending(process)
        assert (status, errors.split(";")[0]) == (143, "lexloom: stopped by SIGTERM")
    elif victim == "worker":
        workers[0].kill()
        status, errors = ending(process)
        assert (status, errors.count("\n")) == (1, 1)
        assert "a worker was killed" in errors
    else:
        process.kill()
        assert ending(process)[0] == -signal.SIGKILL
    assert not (run / "tokens").exists()


def test_a_signal_ends_a_command_that_swallows_the_interrupt(start):
    stubborn = (
        "import time; from lexloom_cli import stopping\n"
        "stopping._GRACE_SECONDS = 0.1; stopping.stop_on_signals()\n"
        "try: print(flush=True); time.sleep(999)\n"
        "except KeyboardInterrupt: time.sleep(999)"
    )
    process = start(program=("-c", stubborn))
    process.stdout.readline()
    process.terminate()
    assert ending(process)[0] == 143


def test_killed_training_resumes_to_the_same_vectors_under_any_hash_seed(
    cli, start, corpus, tmp_path
):
    here, there = tmp_path / "here", tmp_path / "there"
    options = [*SMALL, "--epochs", 100]
    cli("run", corpus, "--out", here, *options)
    # This process has a random hash seed.
    command = ["run", corpus, "--out", there, *options]
    process = start(*command, "--checkpoint-seconds", 0, PYTHONHASHSEED="1")
    wait_until(lambda: any(there.glob("_work/models/*/scratch/*/checkpoint.safetensors")))
    process.kill()
    ending(process)
    status, errors = ending(start(*command, PYTHONHASHSEED="2"))
    assert status == 0
    assert "Resuming" in errors
    files = [*here.glob("models/*/w*"), *here.rglob("*.parquet")]
    assert len(files) > 6
    for path in files:
        assert path.read_bytes() == (there / path.relative_to(here)).read_bytes(), path


def test_every_worker_has_the_dictionary_and_shares_one_archive(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(units, "UNIT_BYTES", 1000)
    words, run = tmp_path / "words.txt", tmp_path / "run"
    words.write_bytes("\ufeffDeep Blue电脑 100 n\r\n*ST海洋\r\n凱特琳\r\n".encode("gb18030"))
    text = gzip.compress(("Deep Blue电脑和*ST海洋，凱特琳\n" * 500).encode("gb18030"))
    for name in "a.gz", "b.gz", "c.gz":
        (tmp_path / name).write_bytes(text)
    (tmp_path / "a.gz").write_bytes(text * 4)  # The driver splits this one, and workers the rest.
    flags = ["--user-dict", words, "--encoding", "gb18030", "--workers", 2]
    cli("prepare", tmp_path / "*.gz", "--out", run, *flags)
    vocabulary = pq.read_table(run / "vocab").to_pydict()
    assert vocabulary["word"] == ["*st海洋", "deep▁blue电脑", "凱特琳", "和"]
    assert vocabulary["count"] == [3000] * 4
    assert len(list(run.glob("tokens/*.parquet"))) > 50


def test_a_real_write_failure_in_training_keeps_the_old_model(cli, prepared):
    cli("train", prepared, *SMALL)
    weights = prepared / "models/skipgram/weights.safetensors"
    before, limits = weights.read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (len(before) // 2, limits[1]))
    try:
        cli("train", prepared, *SMALL, "--seed", 2, "--overwrite", fails="so make room")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert weights.read_bytes() == before


def test_cold_processes_at_once_and_unwritable_folders_work_quietly(start, tmp_path):
    text = tmp_path / "a.txt"
    text.write_text("Hello, world")
    nowhere = str(text / "below a file")  # Permissions would not stop root.
    processes = [start("tokenize", text, LEXLOOM_CACHE=str(tmp_path / "cache")) for _ in range(4)]
    processes.append(start("tokenize", text, LEXLOOM_CACHE=nowhere, TMPDIR=nowhere, HOME=nowhere))
    for process in processes:
        output, errors = process.communicate(timeout=PATIENCE_SECONDS)
        assert output == "hello world\n"
        assert [line for line in errors.splitlines() if "Compiling" not in line] == []
    assert not errors  # The last process, which has nowhere to cache, promises no reuse.
    warm = start("tokenize", text, LEXLOOM_CACHE=str(tmp_path / "cache"))
    assert warm.communicate(timeout=PATIENCE_SECONDS) == ("hello world\n", "")


FORKING = (
    "-c",
    "from lexloom_cli import batch_work; batch_work.SECONDS_ALONE = 0\n"
    "from lexloom.reading import text_files; text_files._CHUNK_BYTES = 5000\n"
    "text_files._HEAD_BYTES = 5000\n"
    "from lexloom_cli.main import run_and_exit; run_and_exit()",
)


def test_forked_workers_print_what_one_process_does(cli, start, corpus):
    corpus.write_bytes(corpus.read_bytes() * 5)
    expected = cli("tokenize", corpus, "--workers", 1).out
    corpus.write_bytes(corpus.read_bytes() + b" " * 10_000 + b"\xff\n")
    process = start("tokenize", corpus, "--workers", 3, program=FORKING)
    output, errors = process.communicate(timeout=PATIENCE_SECONDS)
    assert (output, process.returncode) == (expected, 1)
    assert "line 3001: not valid utf-8" in errors


@pytest.mark.parametrize("victim", ["ctrl-c", "worker", "driver"])
def test_forked_workers_answer_a_pipe_at_once_and_end_with_the_command(start, victim):
    process = start("tokenize", "--workers", 2, program=FORKING)
    for number in range(3):
        print(f"Line {number}", file=process.stdin, flush=True)
        assert process.stdout.readline() == f"line {number}\n"
    worker, _ = process.children()
    if victim == "ctrl-c":
        os.killpg(process.pid, signal.SIGINT)
    elif victim == "worker":
        worker.kill()
        wait_until(lambda: not process.children())
        print("more", file=process.stdin, flush=True)
    else:
        process.kill()
    status, errors = ending(process)
    expected = {"ctrl-c": (130, 1), "worker": (1, 1), "driver": (-signal.SIGKILL, 0)}
    assert (status, errors.count("\n")) == expected[victim]
