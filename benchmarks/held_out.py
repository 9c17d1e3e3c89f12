"""The split on which every language model is measured."""

import json
from itertools import islice
from pathlib import Path

from benchmarks.harness import Bench

HELD_OUT_SHARE = 0.01


def split_corpus(corpus: Path) -> tuple[Path, Path]:
    """Write the training lines and the held-out tail beside the corpus."""
    train, test = corpus.with_suffix(".train.txt"), corpus.with_suffix(".test.txt")
    if not test.exists():
        with corpus.open("rb") as lines, train.open("wb") as head, test.open("wb") as tail:
            count = sum(1 for _ in lines)
            lines.seek(0)
            head.writelines(islice(lines, round(count * (1 - HELD_OUT_SHARE))))
            tail.writelines(lines)
    return train, test


def perplexity(bench: Bench, model: Path, text: Path, *flags: object) -> float:
    scored = bench.lexloom("score", model, text, "--summary", "--json", *flags)
    return float(json.loads(scored.output)["perplexity"])
