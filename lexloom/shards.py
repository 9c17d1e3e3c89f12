"""Read and write one file of a stage."""

import json
import mmap
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from lexloom.errors import LexloomError
from lexloom.manifest import FORMAT_STAMP, Checksum, StoredFile
from lexloom.storage import Location

if TYPE_CHECKING:  # Opening a model needs no Arrow, which takes longer to import than all else.
    import pyarrow as pa
    import pyarrow.parquet as pq


@dataclass(frozen=True)
class Shard:
    """A reference to a finished file. These, not rows, are what Beam passes around."""

    folder: Location
    file: StoredFile

    def __hash__(self) -> int:
        return hash((self.location, self.file.checksum))

    @property
    def location(self) -> Location:
        return self.folder / self.file.name

    def is_present(self) -> bool:
        info = self.location.info()
        return info is not None and info.size == self.file.size

    def is_intact(self) -> bool:
        """Slower than `is_present`, since it reads the file."""
        try:
            self.read_bytes()
        except LexloomError:
            return False
        return True

    def read_bytes(self) -> bytes:
        try:
            data = self.location.read_bytes()
        except FileNotFoundError:
            raise self._fault("is missing") from None
        self._verify(data)
        return data

    def map(self) -> mmap.mmap:
        """The content as read-only memory that processes share."""
        if not self.is_present():
            raise self._fault("is missing or truncated")
        with self.location.local_path().open("rb") as stream:
            data = mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ)
        self._verify(data)
        return data

    def parquet(self) -> pq.ParquetFile:
        import pyarrow as pa
        import pyarrow.parquet as pq

        return pq.ParquetFile(pa.BufferReader(self.read_bytes()))

    def read(self, schema: pa.Schema, columns: list[str] | None = None) -> pa.Table:
        """Read columns, all by default, and check them against the stage's declared schema."""
        parquet = self.parquet()
        if not parquet.schema_arrow.equals(schema):
            raise self._fault(f"does not have the declared columns {', '.join(schema.names)}")
        return parquet.read(columns, use_threads=False)

    def read_columns(self, columns: list[str]) -> pa.Table:
        """`read` for code that applications import, which cannot see the declared schemas."""
        return self.parquet().read(columns, use_threads=False)

    def read_notes(self) -> dict[str, Any]:
        """The `notes` that were given to `to_parquet`."""
        return dict(json.loads(self.parquet().metadata.metadata.get(b"lexloom_notes", b"{}")))

    def _verify(self, data: bytes | mmap.mmap) -> None:
        if len(data) != self.file.size or Checksum(data).hexdigest() != self.file.checksum:
            raise self._fault("is truncated or was altered")

    def _fault(self, fault: str) -> LexloomError:
        return LexloomError(
            f"{self.location} {fault}; restore it, or delete its folder and rebuild"
        )


def to_parquet(
    table: pa.Table, schema: pa.Schema, notes: Mapping[str, Any] | None = None, **options: Any
) -> memoryview:
    """Encode a table in its declared schema. `options` go to `pyarrow.parquet.write_table`."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    metadata = {"lexloom_notes": json.dumps(notes, ensure_ascii=False)} if notes else {}
    stamped = schema.with_metadata(FORMAT_STAMP | metadata)
    defaults = {"compression": "zstd", "use_dictionary": False, "write_statistics": False}
    sink = pa.BufferOutputStream()
    pq.write_table(table.select(schema.names).cast(stamped), sink, **defaults | options)
    return memoryview(sink.getvalue())
