"""How near the CPU steps come to one core's limits, on real batches from `en_wiki.txt`.

The arithmetic limit is the step's multiplications at the speed of a large float32 matrix product.
The memory limit is a loop that only reads and rewrites the same rows, prefetching well ahead.
"""

import argparse
import time
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.harness import benchmark
from lexloom.jit import in_place
from lexloom.run_folder import RunFolder
from lexloom.windows import make_windows
from schemas import stage_readers
from schemas.prepare import WindowSettings
from trainer.bag_model import BagModel
from trainer.bag_steps_cpu import CpuBagStep
from trainer.batches import Bags, Batch, single_rows
from trainer.cell_feed import CellFeed
from trainer.glove_model import GloveModel
from trainer.glove_steps_cpu import CpuGloveStep
from trainer.losses import NegativeSampling
from trainer.simd import Table, aligned_zeros, as_table, load, prefetch, store

DIM = 100
SEED = np.uint64(1)
_ROWS_AHEAD = 16


def fastest(work: Callable[[], object]) -> float:
    times = []
    for _ in range(5):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return min(times)


@in_place
def _touch(table: Table, rows: np.ndarray) -> None:
    for index in range(len(rows) - _ROWS_AHEAD):
        prefetch(table, rows[index + _ROWS_AHEAD])
        store(table, rows[index], load(table, rows[index]) + 1.0)


def memory_limit(words: int, lists: Sequence[np.ndarray], places: Sequence[np.ndarray]) -> float:
    """`lists` has the rows used in each of two matrices, and `places` their examples."""
    rows = np.r_[lists[0], words + lists[1]][np.concatenate(places).argsort(kind="stable")]
    return fastest(partial(_touch, as_table(aligned_zeros(2 * words, DIM)), rows))


def show(name: str, examples: int, **seconds: float) -> None:
    cells = (f"{part} {value / examples * 1e9:.1f} ns" for part, value in seconds.items())
    print(name, *cells, sep=" | ", flush=True)


def time_windows(run: RunFolder, product_seconds: float) -> None:
    sampling = run.stage("sampling")
    vocabulary = stage_readers.read_vocabulary(run.stage("vocab").shards[0])
    stream = stage_readers.read_id_stream(run.stage("tokens").shards[1], vocabulary)
    keep = stage_readers.read_keep_probabilities(sampling.shards[0])
    rule = stage_readers.window_rule(WindowSettings(), keep)
    loss = NegativeSampling(stage_readers.read_alias_table(sampling), 5)

    def make(start: int = 0, size: int = len(stream)) -> Batch:
        centers, *contexts = make_windows(stream, start, min(start + size, len(stream)), rule, SEED)
        return Batch(Bags(*contexts), loss.targets(single_rows(centers), SEED))

    batch, words = make(), len(vocabulary)
    making = fastest(lambda: [len(make(at, 17_000)) for at in range(0, len(stream), 17_000)])
    windows = np.arange(len(batch.inputs.starts) - 1)
    places = [windows.repeat(np.diff(each.starts)) for each in batch]
    memory = memory_limit(words, [each.rows for each in batch], places)
    contexts, targets = (len(each.rows) for each in batch)
    for name, pooled in ("skip-gram window", False), ("CBOW window", True):
        step = partial(CpuBagStep(BagModel(words, words, DIM, pooled=pooled)), batch, 0.025)
        products = 3 * targets + 2 * contexts if pooled else 3 * contexts * targets / len(windows)
        limits = {"arithmetic": products * DIM * product_seconds, "memory": memory}
        show(name, len(windows), making=making, step=fastest(step), **limits)


def time_cells(run: RunFolder, product_seconds: float) -> None:
    words = run.stage("vocab").manifest.counters["words"]
    pieces = CellFeed(run.stage("cooccurrence").shards, 100, 0.75).pieces(0, SEED)
    making = fastest(lambda: [len(piece.make()) for piece in pieces])
    batches, step = [piece.make() for piece in pieces], CpuGloveStep(GloveModel(words, DIM))
    rows, cols, *_ = map(np.concatenate, zip(*batches, strict=True))
    show(
        "GloVe cell",
        len(rows),
        making=making,
        step=fastest(lambda: [step(batch, 0.05) for batch in batches]),
        arithmetic=5 * len(rows) * DIM * product_seconds,
        memory=memory_limit(words, [rows, cols], [np.arange(len(rows))] * 2),
    )


def main() -> None:
    with benchmark(argparse.ArgumentParser(description=__doc__)) as (bench, _):
        out = bench.work / "run"
        bench.lexloom(
            "prepare", bench.corpus("en_wiki.txt"), "--out", out, "--with", "cooccurrence"
        )
        with threadpool_limits(1):
            square = np.ones((2048, 2048), np.float32)
            product_seconds = fastest(lambda: square @ square) / len(square) ** 3
            print(f"matrix product | {2e-9 / product_seconds:.0f} GFLOP/s")
            time_windows(RunFolder.open(out), product_seconds)
            time_cells(RunFolder.open(out), product_seconds)


if __name__ == "__main__":
    main()
