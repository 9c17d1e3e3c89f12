"""Find each document's keywords: the corpus's, into DIR/keywords/METHOD, or those of --input."""

import argparse
import logging
import sys
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import nullcontext
from typing import TYPE_CHECKING

from lexloom.errors import LexloomError
from lexloom.keywords.settings import KeywordSettings
from lexloom.keywords.summary import log_summary
from lexloom.reading.documents import Documents
from lexloom.run_folder import RunFolder
from lexloom.storage import Location
from lexloom_cli.batch_work import map_batches
from lexloom_cli.new_documents import (
    add_input_options,
    read_new_documents,
    refuse_reading_flags,
    writer_for,
)
from lexloom_cli.options import Options, add_settings, required
from lexloom_cli.outputs import add_output_options, output_file
from schemas.execution import RunnerSettings

if TYPE_CHECKING:
    import pyarrow as pa

log = logging.getLogger("lexloom.keywords")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", help="The run folder.")
    add_settings(parser, "keywords", KeywordSettings)
    add_input_options(parser)
    what = "A .parquet, .jsonl or .csv file, or - for JSON Lines on standard output."
    add_output_options(parser, what, required=False)
    add_settings(parser, "runner", RunnerSettings)


def execute(options: Options) -> None:
    settings, run = KeywordSettings.pick(options), RunFolder.open(options["folder"])
    if "input" in options:
        _rank_new_documents(run, settings, options)
    else:
        _rank_corpus(run, settings, options)


def _rank_corpus(run: RunFolder, settings: KeywordSettings, options: Options) -> None:
    from pipelines.executor import Executor
    from pipelines.keywords import write_keywords
    from schemas import tables

    refuse_reading_flags(options)
    target = _target(options) if "to" in options else None
    with run.writing():
        with Executor(RunnerSettings.pick(options)) as executor:
            stage = write_keywords(run, settings, executor)
        if "to" in options:
            _write((shard.read(tables.KEYWORDS) for shard in stage.shards), target)
            log.info("Wrote %s", target or "standard output")


def _rank_new_documents(run: RunFolder, settings: KeywordSettings, options: Options) -> None:
    from lexloom.keywords.extractor import KeywordExtractor

    if RunnerSettings.pick(options).runner != "DirectRunner":
        raise LexloomError("--input is ranked on this machine; --runner applies only to the corpus")
    target, extractor = _target(options), KeywordExtractor(run.root, **dict(settings))
    counters: Counter[str] = Counter()

    def rank(batch: tuple[pa.Table, Documents]) -> tuple[pa.Table, Mapping[str, int]]:
        keys, documents = batch
        found = extractor.rank_fields(documents.fields, documents.field_counts)
        return found.as_table(keys), found.counters

    def ranked() -> Iterator[pa.Table]:
        for table, counted in map_batches(rank, read_new_documents(run, options), options):
            counters.update(counted)
            yield table

    _write(ranked(), target)
    log_summary(counters, target or "standard output")


def _target(options: Options) -> Location | None:
    """Checked before any work. None stands for standard output."""
    from lexloom.keywords.files import WRITERS

    if (to := required(options, "to", "--to")) == "-":
        return None
    target = output_file(to, options.get("overwrite", False))
    writer_for(target, WRITERS)
    return target


def _write(keywords: Iterator[pa.Table], target: Location | None) -> None:
    from lexloom.keywords.files import WRITERS, write_json_lines
    from schemas import tables

    write = writer_for(target, WRITERS) if target else write_json_lines
    with target.create() if target else nullcontext(sys.stdout.buffer) as stream:
        write(keywords, tables.KEYWORDS, stream)
