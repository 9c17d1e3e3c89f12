"""What `similar` and `analogy` share: options, batches of queries and their printing."""

import argparse
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from pydantic import Field

import lexloom
from lexloom.errors import LexloomError
from lexloom.model_files import StoredModel
from lexloom.nearest import Metric
from lexloom.reading.settings import EncodingSettings
from lexloom.reading.text_files import line_batches
from lexloom.vectors import Ranking, Vectors
from lexloom.word_index import UnknownWordError
from lexloom_cli.options import Options, add_settings
from lexloom_cli.printing import add_json_option, json_line, printable, table

_QUERIES_PER_BATCH = 4096
# Finding near spellings scans the vocabulary, which costs as much as a hundred queries.
_ERRORS_WITH_SUGGESTIONS = 20


class QuerySettings(EncodingSettings):
    top: int = Field(10, ge=1)
    """How many words to list."""
    metric: Metric = "cosine"
    """What nearness means."""
    restrict_vocab: int = Field(0, ge=0)
    """Answer from this many of the commonest words. 0 means all."""

    @property
    def measure(self) -> str:
        return "distance" if self.metric == "euclidean" else "similarity"


def add_query_options(parser: argparse.ArgumentParser, words_help: str) -> None:
    parser.add_argument("model", metavar="MODEL", help="A model folder.")
    parser.add_argument("words", nargs="*", metavar="WORD", help=words_help)
    add_json_option(parser)
    add_settings(parser, "query", QuerySettings)


def load_vectors(place: str) -> Vectors:
    model = lexloom.load(place)
    if not isinstance(model, Vectors):
        kind = StoredModel.open(place).settings.get("model")
        raise LexloomError(f"{place} is a {kind} model, which has no word vectors to query")
    return model


def _input_lines(settings: QuerySettings) -> Iterator[list[tuple[int, str]]]:
    """Batches of the numbered lines of standard input, without the blank ones."""
    read = 0
    for lines in line_batches(None, settings.encoding):
        numbered = [(n, text) for n, line in enumerate(lines, read + 1) if (text := line.strip())]
        read += len(lines)
        for start in range(0, len(numbered), _QUERIES_PER_BATCH):
            yield numbered[start : start + _QUERIES_PER_BATCH]


def answer_all(
    model: Any,
    given: list[list[str]],
    parse_line: Callable[[int, str], list[str]],
    solve: Callable[[list[Sequence[str]]], list[Ranking]],
    title: str,
    measure: str,
    options: Options,
) -> int:
    """Answer the given queries, or else standard input's. An unknown word fails its own alone."""
    batches: Iterable[list[list[str]]] = [given]
    if options.get("words", []) in ([], ["-"]):
        numbered = _input_lines(QuerySettings.pick(options))
        batches = ([parse_line(*line) for line in lines] for lines in numbered)
    failures = 0
    for queries in batches:
        errors = [_first_error(model, query) for query in queries]
        rankings = iter(solve([q for q, error in zip(queries, errors, strict=True) if not error]))
        for query, error in zip(queries, errors, strict=True):
            failures += bool(error)
            if error and failures > _ERRORS_WITH_SUGGESTIONS:
                error.suggestions = []
            ranking = [] if error else next(rankings)
            if options.get("json"):
                found = [{"word": word, measure: round(score, 6)} for word, score in ranking]
                asked = query[0] if len(query) == 1 else list(query)
                failure = {"error": str(error)} if error else {}
                sys.stdout.write(json_line({"query": asked, "neighbours": found} | failure))
            elif not error:
                rows = [(word, f"{score:.4f}") for word, score in ranking]
                sys.stdout.write(printable(title.format(*query)) + "\n" + table(rows, "  "))
            if error:
                print(f"lexloom: error: {error}", file=sys.stderr)
        sys.stdout.flush()
    return 1 if failures else 0


def _first_error(model: Any, words: Sequence[str]) -> UnknownWordError | None:
    try:
        for word in words:
            model[word]
    except UnknownWordError as error:
        return error
    return None
