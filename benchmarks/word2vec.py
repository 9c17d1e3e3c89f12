"""`prepare` and word2vec beside gensim: whole commands, with compiled kernels cached."""

import argparse
import statistics
from dataclasses import replace
from pathlib import Path

from benchmarks.harness import GENSIM_SETTINGS, Bench, Measured, benchmark, in_sequence, report

ROWS = ["prepare", "skipgram", "hs", "cbow", "chinese", "run"]
TRAININGS = {"skipgram": [], "hs": ["--loss", "hs"], "cbow": ["--model", "cbow"]}


def median(runs: list[Measured]) -> Measured:
    return replace(runs[0], seconds=statistics.median(run.seconds for run in runs))


def compile_kernels(bench: Bench) -> None:
    sample, run = Path(__file__).parent.parent / "examples", bench.work / "warm"
    bench.lexloom("run", sample / "sample_*.txt", "--out", run, "--with", "pairs")
    bench.lexloom("train", run, "--loss", "hs", "--source", "pairs", "--overwrite")


def time_prepare(bench: Bench) -> None:
    corpus, tokens = bench.corpus("en_wiki.txt"), bench.work / "peer.tokens"
    ours, peers = [], []
    for attempt in range(3):
        ours.append(bench.lexloom("prepare", corpus, "--out", bench.work / f"prepare{attempt}"))
        counting = bench.peer("tokenize_and_count.py", corpus, tokens, "en")
        peers.append(in_sequence(counting, bench.peer("gensim_vocabulary.py", tokens)))
    report("prepare, median of 3", median(ours), median(peers))


def time_training(bench: Bench, row: str) -> None:
    corpus, run = bench.corpus("en_wiki.txt"), bench.work / "en"
    bench.lexloom("prepare", corpus, "--out", run, "--sample", 1e-4, "--with", "pairs")
    peer, vectors = bench.gensim(bench.tokens(corpus), *TRAININGS[row])
    report(f"gensim {row}", peer, **bench.score(vectors, "en"))
    for source in ["tokens", "pairs"] if row == "skipgram" else ["tokens"]:
        name = f"{row}-{source}"
        options = [*GENSIM_SETTINGS, *TRAININGS[row], "--source", source, "--device", "cpu"]
        ours = bench.lexloom("train", run, "--name", name, *options)
        report(name, ours, peer, **bench.score(run / "models" / name, "en"))


def time_chinese(bench: Bench) -> None:
    corpus, tokens, run = (
        bench.corpus("zh_wiki.txt"),
        bench.work / "jieba.tokens",
        bench.work / "zh",
    )
    cutting = bench.peer("tokenize_and_count.py", corpus, tokens, "zh")
    training, vectors = bench.gensim(tokens)
    peer = in_sequence(cutting, training)
    report("jieba and gensim", peer, jieba=f"{cutting.seconds:.1f} s", **bench.score(vectors, "zh"))
    preparing = bench.lexloom("prepare", corpus, "--out", run)
    ours = in_sequence(preparing, bench.lexloom("train", run, *GENSIM_SETTINGS, "--device", "cpu"))
    scores = bench.score(run / "models/skipgram", "zh")
    report("Chinese to vectors", ours, peer, prepare=f"{preparing.seconds:.1f} s", **scores)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", choices=ROWS, help="default: all")
    with benchmark(parser) as (bench, arguments):
        compile_kernels(bench)
        for row in arguments.rows or ROWS:
            if row == "prepare":
                time_prepare(bench)
            elif row == "chinese":
                time_chinese(bench)
            elif row == "run":
                for name in ("en_wiki.txt", "zh_wiki.txt"):
                    out = bench.work / f"run-{name}"
                    report(f"run {name}", bench.lexloom("run", bench.corpus(name), "--out", out))
            else:
                time_training(bench, row)


if __name__ == "__main__":
    main()
