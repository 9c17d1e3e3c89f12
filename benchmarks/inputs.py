"""`prepare` on one text in every format and shape, and the tokenizer on endless Han."""

import argparse
import bz2
import csv
import gzip
import json
import lzma
import random
import re
import shutil
import time
from collections.abc import Callable
from compression import zstd
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks.harness import Bench, benchmark, report

_LONG_ENOUGH = re.compile(rb"([^\n]{12}[^ \n]*) ")


def _lines(text: bytes) -> list[str]:
    return text.decode().removesuffix("\n").split("\n")


def _records(text: bytes) -> list[dict[str, str]]:
    return [{"id": str(number), "text": line} for number, line in enumerate(_lines(text))]


def _write_csv(path: Path, text: bytes) -> None:
    with path.open("w", newline="", encoding="utf-8") as stream:
        csv.writer(stream).writerows([("id", "text"), *enumerate(_lines(text))])


def _write_parquet(path: Path, text: bytes) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    pq.write_table(pa.Table.from_pylist(_records(text)), path)


def _write_files(folder: Path, text: bytes, count: int = 10_000) -> None:
    folder.mkdir()
    lines = _lines(text)
    for number in range(count):
        some = lines[number * len(lines) // count : (number + 1) * len(lines) // count]
        (folder / f"{number}.txt").write_text("\n".join(some), "utf-8")


def _labelled(text: bytes, labels: int) -> bytes:
    lines = enumerate(text.splitlines(keepends=True))
    return b"".join(b"__label__%d %s" % (number % labels, line) for number, line in lines)


SHAPES: dict[str, Callable[[Path, bytes], object]] = {
    "plain.txt": Path.write_bytes,
    "text.gz": lambda path, text: path.write_bytes(gzip.compress(text, 3)),
    "text.zst": lambda path, text: path.write_bytes(zstd.compress(text)),
    "text.xz": lambda path, text: path.write_bytes(lzma.compress(text, preset=0)),
    "text.bz2": lambda path, text: path.write_bytes(bz2.compress(text)),
    "lines.jsonl": lambda path, text: path.write_text("\n".join(map(json.dumps, _records(text)))),
    "array.json": lambda path, text: path.write_text(json.dumps(_records(text))),
    "table.csv": _write_csv,
    "table.parquet": _write_parquet,
    "10000-files": _write_files,
    "one-line.txt": lambda path, text: path.write_bytes(text.replace(b"\n", b" ")),
    "short-lines.txt": lambda path, text: path.write_bytes(_LONG_ENOUGH.sub(rb"\1\n", text)),
    "2-labels.txt": lambda path, text: path.write_bytes(_labelled(text, 2)),
    "1000-labels.txt": lambda path, text: path.write_bytes(_labelled(text, 1000)),
}


def write_shape(corpus: Path, path: Path) -> None:
    SHAPES[path.name](path, corpus.read_bytes())


def time_shape(bench: Bench, name: str) -> None:
    folder = bench.work / "shape"
    folder.mkdir()
    with ProcessPoolExecutor(1) as elsewhere:  # A child's peak memory starts from ours.
        elsewhere.submit(write_shape, bench.corpus("en_wiki.txt"), folder / name).result()
    measured = bench.lexloom("prepare", folder / name, "--out", folder / "run")
    counters = json.loads((folder / "run/tokens/_manifest.json").read_text())["counters"]
    report(name, measured, tokens=f"{counters['tokens']:,}")
    shutil.rmtree(folder)


def time_han() -> None:
    from lexloom.tokenizer.spec import TokenizerSpec

    tokenizer = TokenizerSpec().build()
    tokenizer.tokenize("北京")
    han = list(map(chr, range(0x4E00, 0x9FA6)))
    for megabytes in 0.6, 1, 10:
        length = int(megabytes * 1e6) // 3
        shuffled = "".join(random.Random(0).choices(han, k=length))
        for name, text in ("北京 repeated", "北京" * (length // 2)), ("random Han", shuffled):
            started = time.perf_counter()
            tokenizer.tokenize(text)
            print(f"{name}, {megabytes} MB | {time.perf_counter() - started:.3f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", choices=[*SHAPES, "han"], help="default: all")
    with benchmark(parser) as (bench, arguments):
        bench.lexloom("prepare", Path(__file__), "--out", bench.work / "warm")  # Compiles kernels.
        for row in arguments.rows or [*SHAPES, "han"]:
            time_han() if row == "han" else time_shape(bench, row)


if __name__ == "__main__":
    main()
