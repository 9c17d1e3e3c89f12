"""`--input` and `--to`, for the commands that apply a run folder to new documents."""

import argparse
from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from lexloom.errors import LexloomError
from lexloom.reading.documents import Documents
from lexloom.reading.settings import EncodingSettings, InputSettings
from lexloom.reading.summary import FILES_NAMED
from lexloom.run_folder import RunFolder
from lexloom.settings import flag_name
from lexloom.storage import Location
from lexloom_cli.options import Options, add_settings

if TYPE_CHECKING:
    import pyarrow as pa


def add_input_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--input",
        nargs="+",
        action="extend",
        metavar="INPUT",
        help="New documents, in place of the corpus: a file, a folder or a glob.",
    )
    add_settings(parser, "reading --input", InputSettings)


def refuse_reading_flags(options: Options) -> None:
    """For a command that was given no --input."""
    flags = InputSettings.model_fields.keys() - EncodingSettings.model_fields.keys()
    if given := flags & options.keys():
        raise LexloomError(f"{flag_name(min(given))} applies only to --input")


def read_new_documents(run: RunFolder, options: Options) -> Iterator[tuple[pa.Table, Documents]]:
    """Batches of documents, each with a table of its `doc_id`, `source` and `offset`."""
    import pyarrow as pa

    from lexloom.reading.units import read_all

    settings = InputSettings.pick(_inherited_layout(run, options) | options)
    schema = pa.schema({"doc_id": pa.string(), "source": pa.string(), "offset": pa.int64()})
    is_empty = True
    for documents in read_all(options["input"], settings):
        if documents.doc_ids:
            is_empty = False
            keys = [documents.doc_ids, documents.sources, documents.offsets]
            yield pa.table(keys, schema=schema), documents
    if is_empty:
        raise LexloomError(f"no documents in {', '.join(options['input'])}")


def writer_for[W](target: Location, writers: Mapping[str, W]) -> W:
    """The writer that the extension names. A name without one means Parquet."""
    extension = PurePosixPath(target.name).suffix.lower() or ".parquet"
    if extension not in writers:
        raise LexloomError(f"--to {target}: the name must end in one of {', '.join(writers)}")
    return writers[extension]


def _inherited_layout(run: RunFolder, options: Options) -> Options:
    """Files with an extension that the corpus has are read as it was, unless the user says how."""
    from lexloom.reading.sources import find_sources

    if options.keys() & {"text_field", "format"}:
        return {}
    formats = {c for c in find_sources(options["input"]).counters if c.startswith(FILES_NAMED)}
    if not formats <= run.stage("tokens").manifest.counters.keys():
        return {}
    names = {"format", "document_per", "text_field", "id_field", "header", "delimiter"}
    return {name: value for name, value in run.marker.settings.items() if name in names}
