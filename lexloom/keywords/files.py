"""Write keyword rows as Parquet, JSON Lines or CSV."""

import codecs
import csv
import io
import unicodedata
from collections.abc import Callable, Iterable
from typing import BinaryIO

import orjson
import pyarrow as pa

from lexloom.manifest import FORMAT_STAMP

type Writer = Callable[[Iterable[pa.Table], pa.Schema, BinaryIO], None]


def write_parquet(tables: Iterable[pa.Table], schema: pa.Schema, stream: BinaryIO) -> None:
    import pyarrow.parquet as pq

    stamped = schema.with_metadata(FORMAT_STAMP)
    with pq.ParquetWriter(stream, stamped, compression="zstd") as writer:
        for table in tables:
            writer.write_table(table.select(schema.names).cast(stamped))


def write_json_lines(tables: Iterable[pa.Table], schema: pa.Schema, stream: BinaryIO) -> None:
    for table in tables:
        rows = table.select(schema.names).to_pylist()
        stream.writelines(orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE) for row in rows)


def write_csv(tables: Iterable[pa.Table], schema: pa.Schema, stream: BinaryIO) -> None:
    """Excel takes a file for UTF-8 only if it starts with a byte-order mark."""
    stream.write(codecs.BOM_UTF8 + ",".join(schema.names).encode() + b"\r\n")
    for table in tables:
        columns = [map(_inert, table[name].to_pylist()) for name in schema.names]
        text = io.StringIO()
        csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(zip(*columns, strict=True))
        stream.write(text.getvalue().encode())


def _inert(cell: object) -> object:
    """A leading apostrophe keeps a spreadsheet from running text as a formula."""
    if not isinstance(cell, str):
        return cell
    first = unicodedata.normalize("NFKC", cell.lstrip()[:1])
    return f"'{cell}" if first in {"=", "+", "-", "@"} or cell[:1] in {"\t", "\r", "\n"} else cell


WRITERS: dict[str, Writer] = {
    ".parquet": write_parquet,
    ".jsonl": write_json_lines,
    ".csv": write_csv,
}
