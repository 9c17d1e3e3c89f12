"""Every command and Python call at several sizes, on one core and on all, beside their peers."""

import argparse
import json
import os
import shutil
import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path

from benchmarks.harness import PEER_SCRIPTS, Bench, Measured, benchmark, measure, report
from benchmarks.inputs import SHAPES, write_shape
from benchmarks.jobs import JOBS, ON_ONE_CORE_TOO, Job
from benchmarks.mixed_text import write_mixed_text
from lexloom.stages import Stage
from lexloom.storage import locate

CALLS_MB = 10
"""The size at which input shapes and Python calls run."""
EPOCHS = 2
ONE_CORE_MB = 10, 100
TURNS = 3
"""One core and all take turns, and the fastest of each counts: a shared host drifts in speed."""
ROWS = [*JOBS, "shapes", "calls"]


class Timings:
    def __init__(self, bench: Bench, peer_mb: float) -> None:
        self._bench, self._peer_mb = bench, peer_mb
        self._seconds: dict[tuple[str, float], float] = {}
        self._one_core_seconds: dict[tuple[str, float], float] = {}

    def at_size(self, size_mb: float, rows: list[str]) -> None:
        bench, out = self._bench, self._bench.work / f"{size_mb:g}"
        out.mkdir()
        text, corpora = out / "text.txt", map(bench.corpus, ["en_wiki.txt", "zh_wiki.txt"])
        with ProcessPoolExecutor(1) as elsewhere:  # A child's peak memory starts from ours.
            elsewhere.submit(write_mixed_text, *corpora, text, int(size_mb * 1e6)).result()
        places = {"text": text, "out": out, "run": out / "main", "models": out / "main/models"}
        places |= {"data": bench.data, "epochs": EPOCHS}
        if size_mb == self._peer_mb:
            places |= {"tokens": bench.tokens(text), "labelled": bench.tokens(text, labels=True)}
        for name, job in JOBS.items():
            if name in rows and size_mb <= job.most_mb:
                self._time_job(name, job, size_mb, places)
        if "shapes" in rows and size_mb == CALLS_MB:
            self._time_shapes(text, out)
        if "calls" in rows and size_mb == CALLS_MB:
            self._time_calls(out)
        shutil.rmtree(out)

    def _time_job(self, name: str, job: Job, size_mb: float, places: dict[str, object]) -> None:
        figures, peer = {}, None
        on_one_core = None
        if size_mb in ONE_CORE_MB and name in ON_ONE_CORE_TOO:
            turns = [[self._run(job, places, cores) for cores in (1, 0)] for _ in range(TURNS)]
            on_one_core, (ours, rate) = (
                min(runs, key=lambda run: run[0].seconds) for runs in zip(*turns, strict=True)
            )
        else:
            ours, rate = self._run(job, places)
        if ours.has_compiled:
            ours, rate = self._run(job, places)
        self._seconds[name, size_mb] = ours.seconds
        if tenth := self._seconds.get((name, size_mb / 10)):
            figures["times a tenth's"] = f"{ours.seconds / tenth:.1f}"
        if on_one_core:
            slow, slow_rate = on_one_core
            self._one_core_seconds[name, size_mb] = slow.seconds
            figures["one core"] = f"{slow.seconds:.2f} s"
            if rate:
                figures["loop's speed-up"] = f"{rate / slow_rate:.2f}"
            elif tenth and (slow_tenth := self._one_core_seconds.get((name, size_mb / 10))):
                gain = (slow.seconds - slow_tenth) / (ours.seconds - tenth)
                figures["speed-up past the first tenth"] = f"{gain:.2f}"
        if job.peer and size_mb == self._peer_mb:
            peer = self._bench.peer(*_filled(job.peer, places))
            peer = replace(peer, seconds=peer.seconds - float(peer.output or 0))
        if name == "run":
            imports = measure([sys.executable, "-c", "import apache_beam, torch"]).seconds
            figures["times the imports"] = f"{ours.seconds / imports:.2f}"
        report(f"{size_mb:g} MB {name}", ours, peer, **figures)

    def _run(self, job: Job, places: dict[str, object], cores: int = 0) -> tuple[Measured, float]:
        """With the training loop's work per second, where there is one."""
        written, every_core = (
            locate(job.writes.format_map(places) or os.devnull),
            os.sched_getaffinity(0),
        )
        if job.writes:
            written.remove()
        os.sched_setaffinity(0, sorted(every_core)[: cores or None])
        measured = self._bench.lexloom(*_filled(job.command, places), keep_output=False)
        os.sched_setaffinity(0, every_core)
        stage = Stage.find(written) if job.command.startswith("train") else None
        details = stage.manifest.details if stage else {}
        return measured, sum(value for key, value in details.items() if key.endswith("per_second"))

    def _time_shapes(self, text: Path, out: Path) -> None:
        for name in SHAPES:
            write_shape(text, out / name)
            report(
                f"prepare {name}", self._bench.lexloom("prepare", out / name, "--out", out / "s")
            )
            if name in {"10000-files", "short-lines.txt", "one-line.txt"}:
                report(f"keywords {name}", self._bench.lexloom("keywords", out / "s"))
                report(f"train {name}", self._bench.lexloom("train", out / "s", "--epochs", EPOCHS))
            shutil.rmtree(out / "s")

    def _time_calls(self, out: Path) -> None:
        script = PEER_SCRIPTS / "time_calls.py"
        ours = json.loads(measure([sys.executable, script, "lexloom", out]).output)
        peers = (
            json.loads(self._bench.peer(script.name, "peers", out).output)
            if self._peer_mb == CALLS_MB
            else {}
        )
        for call, seconds in ours.items():
            cells = [call, f"{seconds * 1e6:,.1f} µs"]
            if call in peers:
                cells += [f"peer {peers[call] * 1e6:,.1f} µs", f"{peers[call] / seconds:.2f}x"]
            print(" | ".join(cells), flush=True)


def _filled(command: str, places: dict[str, object]) -> list[str]:
    return [word.format_map(places) for word in command.split()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", choices=ROWS, metavar="ROW", help="default: all")
    parser.add_argument("--mb", type=float, action="append", help="default: 0.1, 10, 100 and 1000")
    parser.add_argument("--peer-mb", type=float, default=CALLS_MB, help="where peers run; 0: never")
    with benchmark(parser) as (bench, arguments):
        timings = Timings(bench, arguments.peer_mb)
        for size_mb in arguments.mb or [0.1, 10, 100, 1000]:
            timings.at_size(size_mb, arguments.rows or ROWS)


if __name__ == "__main__":
    main()
