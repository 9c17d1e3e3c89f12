"""The Triton steps beside the CPU steps, autograd on the same GPU, and gensim on every core."""

import argparse
import math
from pathlib import Path

from benchmarks.harness import GENSIM_SETTINGS, Bench, Measured, benchmark, copy_head, report
from lexloom.model_files import StoredModel
from lexloom.run_folder import RunFolder

ROWS = ["speed", "quality", "small", "classifier", "plain"]
MODELS = {
    "skipgram": GENSIM_SETTINGS,
    "skipgram-hs": [*GENSIM_SETTINGS, "--loss", "hs"],
    "cbow": [*GENSIM_SETTINGS, "--model", "cbow"],
    "fasttext": ["--model", "fasttext"],
    "glove": ["--model", "glove"],
}
PLAIN_MODELS = ["svd", "lsa", "nnlm", "cw"]
STEADY_EPOCHS = 40


def prepare(bench: Bench, corpus: Path) -> Path:
    run = bench.work / corpus.stem
    if not run.exists():
        bench.lexloom("prepare", corpus, "--out", run, "--with=cooccurrence", "--with=term_doc")
    return run


def first_megabytes(bench: Bench, megabytes: int) -> Path:
    corpus = bench.work / f"first_{megabytes}_mb.txt"
    return copy_head(bench.corpus("en_wiki.txt"), corpus, megabytes * 10**6)


def train(bench: Bench, run: Path, name: str, *options: object) -> tuple[Measured, float]:
    """The whole command, and the training loop's words or cells per second, in millions."""
    measured = bench.lexloom("train", run, "--name", name, *options)
    details = StoredModel.open(run / "models" / name).details
    rate = details.get("words_per_second", details.get("cells_per_second", math.nan))
    return measured, round(rate / 1e6, 2)


def compile_kernels(bench: Bench, names: list[str]) -> None:
    sample = Path(__file__).parent.parent / "examples/sample_en.txt"
    models = [f"--model={name}" for name in names]
    for device in "cpu", "cuda":
        run = bench.work / f"{names[0]}-{device}"
        bench.lexloom("run", sample, "--out", run, *models, "--device", device)


def time_steps(bench: Bench) -> None:
    corpus = bench.corpus("en_wiki.txt")
    run, gpu = prepare(bench, corpus), ["--device", "cuda"]
    rates = {}
    for name, options in MODELS.items():
        long = ["--epochs", STEADY_EPOCHS]
        measured, rates[name] = train(bench, run, f"steady-{name}", *options, *gpu, *long)
        report(f"{name}, {STEADY_EPOCHS} epochs", measured, millions_per_second=rates[name])

    fused = rates["skipgram"]
    measured, rate = train(bench, run, "torch", *GENSIM_SETTINGS, *gpu, "--step", "torch")
    scores = bench.score(run / "models/torch", "en")
    report(
        "--step torch", measured, millions_per_second=rate, ratio=round(fused / rate, 1), **scores
    )
    tokens = bench.tokens(corpus)
    peer, vectors = bench.gensim(tokens)
    setting_up = bench.peer("gensim_vocabulary.py", tokens).seconds
    words = 5 * RunFolder.open(run).stage("tokens").manifest.counters["tokens"]
    rate = round(words / (peer.seconds - setting_up) / 1e6, 2)
    scores = bench.score(vectors, "en")
    report("gensim", peer, millions_per_second=rate, ratio=round(fused / rate, 1), **scores)


def compare_quality(bench: Bench, corpus: Path, models: dict[str, list[object]]) -> None:
    run = prepare(bench, corpus)
    for name, options in models.items():
        for device in ("cpu", "cuda"):
            measured, rate = train(bench, run, f"{name}-{device}", *options, "--device", device)
            scores = bench.score(run / "models" / f"{name}-{device}", "en")
            report(f"{corpus.stem} {name} {device}", measured, millions_per_second=rate, **scores)


def compare_on_small_corpora(bench: Bench) -> None:
    models = {"skipgram": [], "skipgram-hs": ["--loss", "hs"]}
    for megabytes in (10, 1):
        compare_quality(bench, first_megabytes(bench, megabytes), models)


def compare_plain_pytorch(bench: Bench) -> None:
    compile_kernels(bench, PLAIN_MODELS)
    models = {name: ["--model", name] for name in PLAIN_MODELS}
    compare_quality(bench, first_megabytes(bench, 10), models)


def compare_classifiers(bench: Bench) -> None:
    for name in ("cooking", "thucnews"):
        run = bench.work / name
        bench.lexloom("prepare", bench.data / f"classify/{name}_train.txt", "--out", run)
        test = bench.data / f"classify/{name}_test.txt"
        answers = [set(line.split()) for line in test.read_text().splitlines()]
        for device in ("cpu", "cuda"):
            options = ["--model", "classifier", "--device", device]
            measured = bench.lexloom("train", run, "--name", device, *options)
            lines = bench.lexloom("predict", run / "models" / device, test, "--top", 1).output
            pairs = zip(lines.splitlines(), answers, strict=True)
            right = sum(line.partition(" ")[0] in labels for line, labels in pairs)
            report(f"{name} {device}", measured, precision_at_1=round(right / len(answers), 4))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", choices=ROWS, help="default: all")
    with benchmark(parser) as (bench, arguments):
        rows = arguments.rows or ROWS
        compile_kernels(bench, ["skipgram", "cbow", "fasttext", "glove"])
        if "speed" in rows:
            time_steps(bench)
        if "quality" in rows:
            compare_quality(bench, bench.corpus("en_wiki.txt"), MODELS)
        if "small" in rows:
            compare_on_small_corpora(bench)
        if "classifier" in rows:
            compare_classifiers(bench)
        if "plain" in rows:
            compare_plain_pytorch(bench)


if __name__ == "__main__":
    main()
