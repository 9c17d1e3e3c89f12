"""A is to B as C is to which words? For `France Paris Japan`, `tokyo`."""

import argparse
from functools import partial

from lexloom.errors import LexloomError
from lexloom_cli.options import Options
from lexloom_cli.queries import QuerySettings, add_query_options, answer_all, load_vectors


def configure(parser: argparse.ArgumentParser) -> None:
    add_query_options(parser, "A, B and C. Default: three words from each line of standard input.")


def execute(options: Options) -> int:
    settings, words = QuerySettings.pick(options), options.get("words", [])
    if words not in ([], ["-"]) and len(words) != 3:
        raise LexloomError(f"an analogy takes three words, A B C, not {len(words)}")
    model = load_vectors(options["model"])
    solve = partial(
        model.analogy_batch,
        topn=settings.top,
        restrict_vocab=settings.restrict_vocab,
        metric=settings.metric,
    )
    title = "{} : {} :: {} : ?"
    return answer_all(model, [words], _question, solve, title, settings.measure, options)


def _question(number: int, line: str) -> list[str]:
    words = line.split("\t" if "\t" in line else None)
    if len(words) != 3:
        raise LexloomError(f"standard input, line {number}: an analogy takes three words, A B C")
    return words
