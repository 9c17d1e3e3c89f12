"""Move between Arrow columns and flat NumPy arrays."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa


def list_column(starts: np.ndarray, values: np.ndarray | pa.Array) -> pa.Array:
    """Row i holds `values[starts[i]:starts[i + 1]]`."""
    return pa.ListArray.from_arrays(pa.array(starts, pa.int32()), values)


def flat_lists(column: pa.ChunkedArray) -> tuple[np.ndarray, np.ndarray]:
    """The inverse of `list_column`, for lists of numbers."""
    lists = single_chunk(column)
    starts = lists.offsets.to_numpy().astype(np.int64)
    return starts - starts[0], lists.flatten().to_numpy()


def flat_bytes(column: pa.ChunkedArray | pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """The starts and the bytes of a string or binary column."""
    array = single_chunk(column)
    _, offsets, data = array.buffers()
    kind = np.int64 if array.type in (pa.large_string(), pa.large_binary()) else np.int32
    starts = np.frombuffer(offsets, kind, array.offset + len(array) + 1)[array.offset :]
    return np.subtract(starts, starts[0], dtype=np.int64), np.frombuffer(data or b"", np.uint8)[
        starts[0] : starts[-1]
    ]


def single_chunk(column: pa.ChunkedArray | pa.Array) -> pa.Array:
    if isinstance(column, pa.Array):
        return column
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()


def strings(words: Sequence[str] | pa.Array) -> pa.Array:
    return words if isinstance(words, pa.Array) else pa.array(words, pa.string())
