"""Time `retrain` against a first run, score it against a fresh one, and scale `prepare` on Dask."""

import argparse
import logging
import shutil
from itertools import pairwise
from pathlib import Path

import numpy as np

import lexloom
from benchmarks.harness import Bench, Measured, benchmark, copy_head, report
from lexloom.stages import Stage
from lexloom.storage import locate

GROWTH = 1.05
ROUNDS = 10
COMMON_WORDS = 5000


def growing_corpus(bench: Bench, rounds: int) -> list[bytes]:
    """`en_wiki.txt` cut at line ends so that each piece adds 5% to those before it."""
    text = bench.corpus("en_wiki.txt").read_bytes()
    cuts = [text.index(b"\n", int(len(text) / GROWTH**left)) + 1 for left in range(rounds, 0, -1)]
    return [text[start:stop] for start, stop in pairwise([0, *cuts, len(text)])]


def add_and_retrain(bench: Bench, name: str, piece: bytes) -> tuple[Measured, Path]:
    inputs, out = bench.work / f"{name}-text", bench.work / name
    inputs.mkdir(exist_ok=True)
    (inputs / f"{len(list(inputs.iterdir())):02d}.txt").write_bytes(piece)
    run = bench.lexloom("retrain", inputs, "--out", out, "--keep", 2)
    return run, (out / "current/models/skipgram").resolve()


def median_cosine(earlier: Path, later: Path) -> float:
    old, new = lexloom.load(earlier), lexloom.load(later)
    words = old.index_to_key[:COMMON_WORDS]
    cosines = [old.get_vector(word, True) @ new.get_vector(word, True) for word in words]
    return round(float(np.median(cosines)), 4)


def time_retraining(bench: Bench) -> None:
    base, more = growing_corpus(bench, 1)
    add_and_retrain(bench, "compile", more[: more.rindex(b"\n", 0, 2_500_000)])
    add_and_retrain(bench, "compile", b"so that no timed run compiles a kernel\n")
    first, earlier = add_and_retrain(bench, "once", base)
    out = bench.work / "once"
    report("first run", first, **unit_costs(out))
    second, later = add_and_retrain(bench, "once", more)
    speed = f"{first.seconds / second.seconds:.2f}x"
    costs = unit_costs(out)
    report("after 5% more", second, speed=speed, cosine=median_cosine(earlier, later), **costs)
    again = ["retrain", bench.work / "once-text", "--out", out]
    report("nothing new", bench.lexloom(*again))
    bench.lexloom("keywords", bench.work / "compile")
    report("--keywords", bench.lexloom(*again, "--keywords"), **unit_costs(out))


def unit_costs(folder: Path) -> dict[str, object]:
    """What the sizing tables are extrapolated from."""
    names = ["tokens", "idf", "keywords/tfidf", "current/models/skipgram"]
    stages = {name: stage for name in names if (stage := Stage.find(locate(folder / name)))}
    read = stages["tokens"].manifest.counters
    costs: dict[str, object] = {"text bytes": read["bytes"], "tokens": read["tokens"]}
    for name, stage in stages.items():
        size = sum(file.size for file in stage.manifest.files)
        costs[f"{name} stage"] = f"{stage.manifest.seconds:.2f} s, {size:,} bytes"
    return costs


def score_rounds(bench: Bench) -> None:
    base, *pieces = growing_corpus(bench, ROUNDS)
    run, model = add_and_retrain(bench, "rounds", base)
    report("before the rounds", run, **bench.score(model, "en"))
    start, cosines = shutil.copytree(model, bench.work / "start"), []
    for piece in pieces:
        earlier, (run, model) = model, add_and_retrain(bench, "rounds", piece)
        cosines.append(median_cosine(earlier, model))
    drift = {"least cosine": min(cosines), "to the first": median_cosine(start, model)}
    report(f"round {ROUNDS}", run, **bench.score(model, "en"), **drift)
    out = bench.work / "rounds"
    earlier = model
    run = bench.lexloom("retrain", bench.work / "rounds-text", "--out", out, "--full")
    model = (out / "current/models/skipgram").resolve()
    report("--full", run, **bench.score(model, "en"), cosine=median_cosine(earlier, model))


def scale_on_dask(bench: Bench, copies: int) -> None:
    from distributed import LocalCluster

    inputs, sample = bench.work / "copies", bench.work / "sample.txt"
    inputs.mkdir()
    for name in "en_wiki.txt", "zh_wiki.txt":
        for copy in range(copies):
            (inputs / f"{copy}-{name}").hardlink_to(bench.corpus(name))
    copy_head(bench.corpus("zh_wiki.txt"), sample, 9 << 20)
    gigabytes = sum(path.stat().st_size for path in inputs.iterdir()) / 1e9
    runs = {}
    for workers in 1, 2:
        with LocalCluster(
            n_workers=workers,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            silence_logs=logging.ERROR,
        ) as cluster:
            on_dask = ["--runner", "DaskRunner", "--shared-paths", "--"]
            on_dask.append(f"--dask_client_address={cluster.scheduler_address}")
            # A standing cluster's workers have imported their libraries.
            bench.lexloom("prepare", sample, "--out", bench.work / f"warm{workers}", *on_dask)
            out = bench.work / f"dask{workers}"
            runs[workers] = bench.lexloom("prepare", inputs, "--out", out, *on_dask)
        speed = f"{runs[1].seconds / runs[workers].seconds:.2f}x"
        report(f"prepare {gigabytes:.2f} GB, {workers} Dask worker(s)", runs[workers], speed=speed)
        shutil.rmtree(out)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "rows", nargs="*", choices=["retrain", "rounds", "dask"], help="default: all"
    )
    parser.add_argument("--copies", type=int, default=2, help="of both corpora, for Dask")
    with benchmark(parser) as (bench, arguments):
        rows = arguments.rows or ["retrain", "rounds", "dask"]
        if "retrain" in rows:
            time_retraining(bench)
        if "rounds" in rows:
            score_rounds(bench)
        if "dask" in rows:
            scale_on_dask(bench, arguments.copies)


if __name__ == "__main__":
    main()
