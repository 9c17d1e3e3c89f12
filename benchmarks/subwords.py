"""Subword skip-gram beside fastText, both with their defaults and the same tokens.

Ours is timed from raw text to the stored model; the peer from tokens, and without saving.
"""

import argparse
from dataclasses import replace

from benchmarks.harness import Bench, benchmark, copy_head, report


def compare(bench: Bench, language: str, with_peer: bool) -> None:
    corpus, run = bench.corpus(f"{language}_wiki.txt"), bench.work / language
    prepared = bench.lexloom("prepare", corpus, "--out", run)
    trained = bench.lexloom("train", run, "--model", "fasttext")
    model = run / "models" / "fasttext"
    ours = replace(trained, seconds=prepared.seconds + trained.seconds)
    stored_mb = sum(file.stat().st_size for file in model.iterdir()) >> 20
    figures = {"train": f"{trained.seconds:.2f} s", "stored": f"{stored_mb} MB"}
    report(f"{language}: Lexloom", ours, **figures, **bench.score(model, language))
    if with_peer:
        vectors = bench.work / "fasttext.txt"
        peer = bench.peer("fasttext_vectors.py", bench.tokens(corpus), vectors, 5)
        peer = replace(peer, seconds=peer.seconds - float(peer.output))
        ratio = f"{peer.seconds / ours.seconds:.1f}x"
        report(f"{language}: fastText", peer, ratio=ratio, **bench.score(vectors, language))


def warm_up(bench: Bench, language: str) -> None:
    """Compile the kernels, which happens once on each machine."""
    sample = copy_head(bench.corpus(f"{language}_wiki.txt"), bench.work / "sample.txt", 100_000)
    bench.lexloom("prepare", sample, "--out", bench.work / "sample")
    bench.lexloom("train", bench.work / "sample", "--model", "fasttext", "--epochs", 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("languages", nargs="*", choices=["en", "zh"])
    parser.add_argument("--no-peer", action="store_true")
    with benchmark(parser) as (bench, arguments):
        languages = arguments.languages or ["en", "zh"]
        warm_up(bench, languages[0])
        for language in languages:
            compare(bench, language, not arguments.no_peer)


if __name__ == "__main__":
    main()
