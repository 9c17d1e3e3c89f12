"""The texts that `predict` and `score` answer: a file's lines, or a table's records."""

import argparse
from collections.abc import Iterator, Mapping
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

from lexloom.reading.formats import format_by_extension
from lexloom.reading.settings import InputSettings
from lexloom.reading.text_files import line_batches
from lexloom.storage import locate
from lexloom_cli.options import Options, add_settings
from lexloom_cli.printing import printable
from schemas.execution import WorkerSettings

_READING_FLAGS = {"format", "encoding", "text_field", "id_field", "header", "delimiter"}


class Texts(NamedTuple):
    texts: list[str]
    doc_ids: list[str] | None
    """Records have ids, since empty ones are left out. Each line is answered, so needs none."""

    def cut(self, size: int) -> Iterator[Texts]:
        for start in range(0, len(self.texts), size):
            some = slice(start, start + size)
            yield Texts(self.texts[some], self.doc_ids and self.doc_ids[some])

    def as_lines(self, answers: list[str]) -> str:
        if self.doc_ids:
            answers = [f"{printable(a)}\t{b}" for a, b in zip(self.doc_ids, answers, strict=True)]
        return "\n".join(answers) + "\n"


def add_text_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", metavar="FILE", help="Default: standard input.")
    add_settings(
        parser, "reading", InputSettings, WorkerSettings, only={*_READING_FLAGS, "workers"}
    )


def read_texts(options: Options, trained_on: Mapping[str, Any]) -> Iterator[Texts]:
    """`trained_on` has the reading settings of the model's corpus, which a table likely shares."""
    inherited = {name: value for name, value in trained_on.items() if name in _READING_FLAGS}
    settings, file = InputSettings.pick(inherited | options), options.get("file", "-")
    if file == "-" or (settings.format or format_by_extension(locate(file))) in {None, "text"}:
        yield from (Texts(lines, None) for lines in line_batches(file, settings.encoding))
        return
    from lexloom.reading.units import read_all

    for batch in read_all([file], settings):
        spans = pairwise(accumulate(batch.field_counts, initial=0))
        if texts := ["\n".join(batch.fields[start:stop]) for start, stop in spans]:
            yield Texts(texts, batch.doc_ids)
