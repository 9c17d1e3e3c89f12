"""Read the matrices' shards back as sparse rows."""

from lexloom.shards import Shard
from lexloom.sparse_rows import SparseRows
from schemas import tables


def read_lower_triangle(cooccurrence: Shard) -> SparseRows:
    """The cells with col <= row. The rest of the shard is their mirror image."""
    half = cooccurrence.parquet().read_row_group(0, use_threads=False).cast(tables.COOCCURRENCE)
    return SparseRows.from_cells(*(column.to_numpy() for column in half.columns))


def read_document_rows(term_doc: Shard) -> SparseRows:
    """The transpose: a row for each document, with its words as columns."""
    table = term_doc.read(tables.TERM_DOC, ["col", "row", "count"])
    return SparseRows.from_cells(*(table[name].to_numpy() for name in ("col", "row", "count")))
