"""Time whole commands, watch their memory and score their vectors."""

import argparse
import contextlib
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

PEER_SCRIPTS = Path(__file__).parent / "peers"
_LEXLOOM = [sys.executable, "-m", "lexloom_cli"]
GENSIM_SETTINGS = ["--dim", 100, "--window", 5, "--negative", 5, "--sample", 1e-4, "--epochs", 5]


@dataclass(frozen=True)
class Measured:
    seconds: float
    peak_mb: float
    """The largest resident size that any one process reached."""
    output: str
    has_compiled: bool = False


def in_sequence(*runs: Measured) -> Measured:
    return Measured(sum(run.seconds for run in runs), max(run.peak_mb for run in runs), "")


def measure(command: Sequence[object], keep_output: bool = True, **options: Any) -> Measured:
    """`options` go to `Popen`."""
    peak = 0
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        started = time.perf_counter()
        process = psutil.Popen(list(map(str, command)), stdout=output, stderr=errors, **options)
        watcher_wakes = 0.0
        while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
            time.sleep(0.004)
            if time.perf_counter() > watcher_wakes:
                watcher_wakes = time.perf_counter() + 0.25
                peak = max(peak, _children_peak_kb(process))
        seconds = time.perf_counter() - started
        output.seek(0), errors.seek(0)
        if ended[1]:
            sys.exit(f"{' '.join(map(str, command))} failed:\n{errors.read()}")
        printed = output.read() if keep_output else ""
        return Measured(
            seconds, max(peak, ended[2].ru_maxrss) / 1024, printed, "Compiling" in errors.read()
        )


def _children_peak_kb(process: psutil.Process) -> int:
    with contextlib.suppress(psutil.Error):
        return max((c.memory_info().rss for c in process.children(True)), default=0) // 1024
    return 0


def copy_head(source: Path, target: Path, size: int) -> Path:
    """Copy whole lines until they pass `size` bytes. Returns the target."""
    with source.open("rb") as lines:
        target.write_bytes(b"".join(lines.readlines(size)))
    return target


@dataclass(frozen=True)
class Bench:
    data: Path
    tools: Path
    peers: Path
    work: Path

    def lexloom(self, *arguments: object, keep_output: bool = True) -> Measured:
        return measure([*_LEXLOOM, *arguments], keep_output)

    def peer(self, script: str, *arguments: object) -> Measured:
        # Where these are set, they pin an old, slow BLAS kernel.
        pinned = {"OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"}
        environment = {name: value for name, value in os.environ.items() if name not in pinned}
        return measure([self.peers, PEER_SCRIPTS / script, *arguments], env=environment)

    def corpus(self, name: str) -> Path:
        """`en_wiki.txt` or `zh_wiki.txt`, unpacked."""
        path = self.work / name
        if not path.exists():
            with path.open("wb") as unpacked:
                packed = self.data / "corpus" / f"{name}.xz"
                subprocess.run(["xz", "-dc", packed], stdout=unpacked, check=True)
        return path

    def tokens(self, corpus: Path, labels: bool = False) -> Path:
        """Lexloom's tokens as text, for peers."""
        path = corpus.with_name(corpus.name + (".labelled" if labels else ".tokens"))
        if not path.exists():
            # Not through this process, whose peak memory every later child would inherit.
            with path.open("wb") as tokens:
                command = [*_LEXLOOM, "tokenize", corpus, *["--keep-labels"] * labels]
                subprocess.run(command, stdout=tokens, check=True)
        return path

    def gensim(self, tokens: Path, *options: object) -> tuple[Measured, Path]:
        """Train gensim's word2vec. Returns the time without saving, and word2vec text."""
        vectors = self.work / "gensim.txt"
        run = self.peer("gensim_word2vec.py", tokens, vectors, *GENSIM_SETTINGS, *options)
        return Measured(run.seconds - float(run.output), run.peak_mb, ""), vectors

    def score(self, vectors: Path, language: str) -> dict[str, float]:
        """Score a model folder or word2vec text on every set of a language."""
        if vectors.is_dir():
            model, vectors = vectors, self.work / "exported.txt"
            self.lexloom("export", model, "--format", "word2vec", "--to", vectors, "--overwrite")
        sets = sorted((self.data / "eval" / language).iterdir())
        table = measure([sys.executable, self.tools / "score_vectors.py", vectors, *sets]).output
        return {name: float(value) for name, value, _ in map(str.split, table.splitlines())}


@contextlib.contextmanager
def benchmark(parser: argparse.ArgumentParser) -> Iterator[tuple[Bench, argparse.Namespace]]:
    """Add the common arguments, parse them all, and give a scratch folder."""
    parser.add_argument("--data", type=Path, required=True, help="holds corpus/, eval/ and so on")
    parser.add_argument("--tools", type=Path, required=True, help="holds the scorers")
    parser.add_argument("--peers", type=Path, default=".peers/bin/python", help="from `make peers`")
    arguments = parser.parse_args()
    # As after any install, Python reads bytecode that is already compiled.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    with tempfile.TemporaryDirectory() as work:
        yield Bench(arguments.data, arguments.tools, arguments.peers, Path(work)), arguments


def report(work: str, ours: Measured, peer: Measured | None = None, **figures: object) -> None:
    cells = [work, f"{ours.seconds:.2f} s", f"{ours.peak_mb:.0f} MB"]
    if peer:
        cells += [f"peer {peer.seconds:.2f} s", f"{peer.seconds / ours.seconds:.2f}x"]
    print(" | ".join([*cells, *(f"{name} {value}" for name, value in figures.items())]), flush=True)
