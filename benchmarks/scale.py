"""`prepare`, `train` and `keywords` on 100 MB and on 1 GB whose vocabulary keeps growing."""

import argparse
import contextlib
import json
import re
import shutil
import threading
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pyarrow as pa

from benchmarks.harness import Bench, Measured, benchmark, copy_head, report
from lexloom.columns import flat_bytes

COMMON_WORDS = 1000
NEW_WORD_SHARE = 0.3
NEIGHBOURS = 64


def grow(source: Path, target: Path, copies: int) -> None:
    """Write the text, and then copies of it that bring new words and new pairs of words.

    In each copy, words other than the commonest swap places with words of like frequency, and
    some are respelled. Ten copies hold 3.7 times the words, as Heaps' law has it for English.
    """
    with source.open("rb") as stream:
        parts = [
            pa.array(re.findall(rb"[A-Za-z]+|[^A-Za-z]+", b"".join(lines)))
            for lines in iter(lambda: stream.readlines(1 << 22), [])
        ]
    encoded = pa.chunked_array(parts).combine_chunks().dictionary_encode()
    pieces, order = encoded.dictionary.to_pylist(), encoded.indices.to_numpy()
    by_count = np.argsort(-np.bincount(order), kind="stable")
    rare = np.array([index for index in by_count if pieces[index].isalpha()][COMMON_WORDS:])
    with target.open("wb") as output:
        output.write(source.read_bytes())
        for copy in range(1, copies):
            rng, spelled = np.random.default_rng(copy), list(pieces)
            swapped = rare[np.argsort(np.arange(len(rare)) + NEIGHBOURS * rng.random(len(rare)))]
            is_new = rng.random(len(rare)) < NEW_WORD_SHARE
            for old, other, new in zip(rare, swapped, is_new, strict=True):
                spelled[old] = pieces[other] + (b"%d" % copy if new else b"")
            output.write(flat_bytes(pa.array(spelled).take(order))[1].data)


def bytes_in(folder: Path) -> int:
    total = 0
    for root, _, names in folder.walk():
        for name in names:
            with contextlib.suppress(FileNotFoundError):
                total += (root / name).stat().st_size
    return total


@contextlib.contextmanager
def disk_use(folder: Path) -> Iterator[list[int]]:
    """The folder's size, once a second."""
    sizes, done = [0], threading.Event()

    def watch() -> None:
        while not done.wait(1):
            sizes.append(bytes_in(folder))

    threading.Thread(target=watch).start()
    try:
        yield sizes
    finally:
        done.set()


def run_all(bench: Bench, corpus: Path, epochs: int) -> dict[str, Measured]:
    run, size = bench.work / "run", corpus.stat().st_size
    with disk_use(run) as sizes:
        stages = ["--with", "pairs", "--with", "cooccurrence", "--window", 5]
        times = {"prepare": bench.lexloom("prepare", corpus, "--out", run, *stages)}
    times["train"] = bench.lexloom("train", run, "--epochs", epochs)
    times["keywords"] = bench.lexloom("keywords", run)
    print(f"{size / 1e6:,.0f} MB; disk per input byte: {bytes_in(run) / size:.2f} at the end,")
    print(f"  {max(sizes) / size:.2f} at the peak of prepare")
    for path in sorted(run.rglob("_manifest.json")):
        manifest, stored = json.loads(path.read_text()), bytes_in(path.parent)
        rows = sum(file["rows"] for file in manifest["files"])
        print(f"  {manifest['stage']}: {stored / size:.3f}, {stored / 1e6:,.0f} MB, {rows:,} rows")
    shutil.rmtree(run)
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--copies", type=int, default=10)
    parser.add_argument("--epochs", type=int, default=1)
    parser.add_argument("--large", type=Path, help="where to keep the large corpus between runs")
    with benchmark(parser) as (bench, arguments):
        small, large = bench.corpus("en_wiki.txt"), arguments.large or bench.work / "large.txt"
        if not large.exists():
            with ProcessPoolExecutor(1) as elsewhere:  # A child's peak memory starts from ours.
                elsewhere.submit(grow, small, large, arguments.copies).result()
        sample = copy_head(small, bench.work / "sample.txt", 1 << 20)
        with contextlib.redirect_stdout(None):  # Compiles the kernels.
            run_all(bench, sample, 1)
        before, after = (run_all(bench, corpus, arguments.epochs) for corpus in (small, large))
        for command, measured in after.items():
            report(f"{command}, small", before[command])
            ratio = measured.seconds / before[command].seconds
            report(f"{command}, large", measured, times_as_long=f"{ratio:.1f}")


if __name__ == "__main__":
    main()
