"""Write the corpus's documents, or those of --input, as sparse or dense vectors."""

import argparse
import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from lexloom.errors import LexloomError
from lexloom.reading.documents import Documents
from lexloom.run_folder import RunFolder
from lexloom.shards import Shard
from lexloom.tokenizer.spec import TokenizerSpec
from lexloom.vectorize.settings import VectorizeSettings
from lexloom_cli.batch_work import map_batches
from lexloom_cli.new_documents import (
    add_input_options,
    read_new_documents,
    refuse_reading_flags,
    writer_for,
)
from lexloom_cli.options import Options, add_settings
from lexloom_cli.outputs import add_output_options, output_file
from schemas.execution import WorkerSettings

if TYPE_CHECKING:
    import pyarrow as pa

    from lexloom.tokens import TokenBatch
    from lexloom.vectorize.vectorizer import Vectorized

log = logging.getLogger("lexloom.vectorize")

type Source = Shard | tuple[pa.Table, Documents]


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", help="The run folder.")
    add_output_options(parser, "A .npz or .parquet file; for mean and idf-mean, also .npy.")
    add_settings(parser, "vectors", VectorizeSettings, WorkerSettings)
    add_input_options(parser)


def execute(options: Options) -> None:
    from lexloom.vectorize.files import WRITERS, write_npy
    from lexloom.vectorize.vectorizer import Vectorizer

    settings, run = VectorizeSettings.pick(options), RunFolder.open(options["folder"])
    if options["to"] == "-":
        raise LexloomError("--to -: vectors are binary; name a file")
    target = output_file(options["to"], options.get("overwrite", False))
    write = writer_for(target, WRITERS)
    if write is write_npy and not settings.is_dense:
        raise LexloomError(f"--to {target}: {settings.method} is sparse, so needs .npz or .parquet")
    vectorizer = Vectorizer(run.root, **dict(settings))
    counters: Counter[str] = Counter()

    def vectorize(source: Source) -> tuple[pa.Table, Vectorized]:
        keys, batch = _keys_and_tokens(source, vectorizer.tokenizer)
        return keys, vectorizer.vectorize(batch)

    def vectorized() -> Iterator[tuple[pa.Table, Vectorized]]:
        for keys, result in map_batches(vectorize, _sources(run, options), options):
            empty = int((result.starts[:-1] == result.starts[1:]).sum())
            counters.update(documents=len(keys), empty=empty)
            yield keys, result

    with target.create() as stream:
        write(vectorized(), vectorizer, stream)
    log.info(f"Wrote {counters['documents']:,} document(s) by {vectorizer.width:,} to {target}")
    if counters["empty"]:
        log.info(f"{counters['empty']:,} document(s) had no known word, so are all zeros")


def _sources(run: RunFolder, options: Options) -> Iterable[Source]:
    if "input" in options:
        return read_new_documents(run, options)
    refuse_reading_flags(options)
    return [shard for shard in run.stage("tokens").shards if shard.file.rows]


def _keys_and_tokens(source: Source, tokenizer: TokenizerSpec) -> tuple[pa.Table, TokenBatch]:
    import numpy as np

    from lexloom.token_tables import from_table
    from schemas import tables

    if isinstance(source, Shard):
        table = source.read(tables.TOKENS)
        return table.select(["doc_id", "source", "offset"]), from_table(table)
    keys, documents = source
    field_counts = np.array(documents.field_counts, np.int64)
    return keys, tokenizer.build().encode(documents.fields, field_counts)
