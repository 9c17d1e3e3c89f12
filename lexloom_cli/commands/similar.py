"""List the words nearest to each given word or, for word classes, its classmates."""

import argparse
from collections.abc import Sequence

import lexloom
from lexloom.model_files import StoredModel
from lexloom.vectors import Ranking
from lexloom_cli.options import Options
from lexloom_cli.queries import QuerySettings, add_query_options, answer_all, load_vectors


def configure(parser: argparse.ArgumentParser) -> None:
    add_query_options(parser, "Default: a word from each line of standard input.")


def execute(options: Options) -> int:
    settings, given = QuerySettings.pick(options), [[word] for word in options.get("words", [])]
    limits = settings.top, settings.restrict_vocab
    has_classes = StoredModel.open(options["model"]).interface == "classes"
    model = lexloom.load(options["model"]) if has_classes else load_vectors(options["model"])

    def solve(queries: list[Sequence[str]]) -> list[Ranking]:
        if has_classes:
            return [model.most_similar(word, *limits) for (word,) in queries]
        return model.most_similar_batch(queries, *limits, metric=settings.metric)

    measure = "share" if has_classes else settings.measure
    return answer_all(model, given, lambda _, line: [line], solve, "{}", measure, options)
