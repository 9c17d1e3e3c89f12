"""Write document vectors as they come, so that memory does not grow with the corpus."""

import tempfile
import zipfile
from collections import defaultdict
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Any, BinaryIO

import numpy as np
import pyarrow as pa

from lexloom.columns import list_column
from lexloom.keywords.files import write_parquet
from lexloom.manifest import FORMAT_VERSION
from lexloom.vectorize.vectorizer import Vectorized, Vectorizer

type Batches = Iterable[tuple[pa.Table, Vectorized]]
"""Each batch's `doc_id`, `source` and `offset`, and its vectors."""


def write_rows(batches: Batches, vectorizer: Vectorizer, stream: BinaryIO) -> None:
    """Parquet, with a row for each document."""
    fields = {"doc_id": pa.string(), "source": pa.string(), "offset": pa.int64()}
    if vectorizer.settings.is_dense:
        fields["vector"] = pa.list_(pa.float32(), vectorizer.width)
    elif vectorizer.settings.method == "onehot":
        fields["ids"] = pa.list_(pa.int32())
    else:
        fields |= {"ids": pa.list_(pa.int32()), "values": pa.list_(pa.float32())}

    def with_vectors(keys: pa.Table, vectorized: Vectorized) -> pa.Table:
        matrix, starts = vectorized
        if "vector" in fields:
            vectors = pa.FixedSizeListArray.from_arrays(matrix.ravel(), vectorizer.width)
            return keys.append_column("vector", vectors)
        if "values" in fields:
            starts = matrix.indptr
            keys = keys.append_column("values", list_column(starts, matrix.data))
        return keys.append_column("ids", list_column(starts, matrix.indices))

    write_parquet((with_vectors(*batch) for batch in batches), pa.schema(fields), stream)


def write_npy(batches: Batches, vectorizer: Vectorizer, stream: BinaryIO) -> None:
    with _file_beside(stream) as file:
        vectors = _Spool(file)
        for _, vectorized in batches:
            vectors.append(vectorized.matrix)
        vectors.save(stream)


def write_npz(batches: Batches, vectorizer: Vectorizer, stream: BinaryIO) -> None:
    """A sparse matrix has the arrays of `scipy.sparse.save_npz`; a dense one is `vectors`."""
    with ExitStack() as files:
        arrays = defaultdict[str, _Spool](lambda: _Spool(files.enter_context(_file_beside(stream))))
        for keys, (matrix, starts) in batches:
            arrays["doc_id"].append(np.array(keys["doc_id"].to_pylist(), str))
            if vectorizer.settings.is_dense:
                arrays["vectors"].append(matrix)
                continue
            if vectorizer.settings.method == "onehot":
                arrays["starts"].append_starts(starts, len(arrays["data"]))
            arrays["indptr"].append_starts(matrix.indptr, len(arrays["data"]))
            arrays["indices"].append(matrix.indices)
            arrays["data"].append(matrix.data)
        facts: dict[str, Any] = {"lexloom_format_version": FORMAT_VERSION}
        if not vectorizer.settings.is_dense:
            shape = len(arrays["indptr"]) - 1, vectorizer.width
            facts |= {"format": b"csr", "shape": shape, "_is_array": True}
        with zipfile.ZipFile(stream, "w") as archive:
            for name, value in facts.items():
                with archive.open(f"{name}.npy", "w") as member:
                    np.save(member, value)
            for name, array in arrays.items():
                with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                    array.save(member)


def _file_beside(stream: BinaryIO) -> IO[bytes]:
    """The system's temporary folder may be in memory, or too small for the output."""
    return tempfile.TemporaryFile(dir=Path(stream.name).parent)


class _Spool:
    """An array that grows on disk. Its length and type are known only at the end."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._parts: list[tuple[np.dtype, tuple[int, ...]]] = []
        self._length = 0

    def __len__(self) -> int:
        return self._length

    def append(self, part: np.ndarray) -> None:
        self._file.write(part.tobytes())
        self._parts.append((part.dtype, part.shape))
        self._length += len(part)

    def append_starts(self, starts: np.ndarray, offset: int) -> None:
        """Continue a list of starts, in 32 bits while they fit, as scikit-learn needs."""
        shifted = starts[1 if self._parts else 0 :].astype(np.int64) + offset
        self.append(shifted.astype(np.int32 if offset + int(starts[-1]) < 2**31 else np.int64))

    def save(self, stream: IO[bytes]) -> None:
        widest = np.result_type(*{dtype for dtype, _ in self._parts})
        shape = self._length, *self._parts[0][1][1:]
        header = {"descr": widest.str, "fortran_order": False, "shape": shape}
        np.lib.format.write_array_header_1_0(stream, header)
        self._file.seek(0)
        for dtype, part_shape in self._parts:
            data = self._file.read(dtype.itemsize * int(np.prod(part_shape)))
            stream.write(np.frombuffer(data, dtype).astype(widest, copy=False).tobytes())


WRITERS = {".npz": write_npz, ".npy": write_npy, ".parquet": write_rows}
