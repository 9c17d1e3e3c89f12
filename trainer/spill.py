"""Keep weighted blocks of a matrix on disk between passes, ready to multiply."""

import mmap
import tempfile
import threading
from dataclasses import dataclass
from typing import IO

import numpy as np

from lexloom.sparse_rows import SparseRows
from lexloom.storage import Location
from lexloom.storage.local import LocalLocation

_KINDS = np.int32, np.int64, np.int32, np.float32
"""Of the fields of `SparseRows`."""


@dataclass(frozen=True)
class SpilledBlock:
    descriptor: int
    start: int
    size: int
    places: list[tuple[int, int]]
    """Each array's length, and its offset in bytes."""

    @property
    def cells(self) -> int:
        return self.places[-1][0]

    def open(self) -> SparseRows:
        """The arrays are mapped, so they take memory only for as long as they are held."""
        data = mmap.mmap(self.descriptor, self.size, access=mmap.ACCESS_READ, offset=self.start)
        places = zip(_KINDS, self.places, strict=True)
        return SparseRows(*(np.frombuffer(data, kind, *place) for kind, place in places))


class Spill:
    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._lock = file, threading.Lock()

    def keep(self, block: SparseRows) -> SpilledBlock:
        with self._lock:
            start, places = self._align(mmap.ALLOCATIONGRANULARITY), []
            for array, kind in zip(block, _KINDS, strict=True):
                places.append((len(array), self._align(8) - start))
                self._file.write(np.ascontiguousarray(array, kind).data)
            self._file.flush()
            return SpilledBlock(self._file.fileno(), start, self._file.tell() - start, places)

    def _align(self, multiple: int) -> int:
        self._file.write(bytes(-self._file.tell() % multiple))
        return self._file.tell()


def scratch_file(work: Location) -> IO[bytes]:
    """It has no name, so not even a killed process leaves it behind."""
    # The system's temporary folder may be in memory, so it is only for remote run folders.
    return tempfile.TemporaryFile(dir=work.path if isinstance(work, LocalLocation) else None)
