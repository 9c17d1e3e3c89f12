"""Files in an object store."""

import functools
import io
import os
import shutil
import tempfile
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from pkgutil import resolve_name
from typing import BinaryIO, Self

from lexloom.errors import LexloomError
from lexloom.storage.bucket import CONNECTIONS, Bucket, Changed, StoredObject
from lexloom.storage.lease import Lease
from lexloom.storage.location import FileInfo, Location

SCHEMES = {"s3": "lexloom.storage.s3:S3Bucket", "gs": "lexloom.storage.gcs:GcsBucket"}
_FIRST_READ_BYTES = 1 << 16
_LARGEST_READ_BYTES = 16 << 20


@functools.cache
def connect(scheme: str, bucket: str) -> Bucket:
    """One client in each process."""
    return resolve_name(SCHEMES[scheme])(bucket)


# A forked worker would otherwise talk over its parent's open connections.
os.register_at_fork(after_in_child=connect.cache_clear)


@dataclass(frozen=True)
class ObjectLocation(Location):
    scheme: str
    bucket: str
    key: str
    listed: StoredObject | None = field(default=None, compare=False, repr=False)
    """Set by `info` and `files`. Reading then gives that size and version, or an error."""

    is_local = False

    def __str__(self) -> str:
        return f"{self.scheme}://{self.bucket}/{self.key}".removesuffix("/")

    @property
    def name(self) -> str:
        return self.key.rpartition("/")[2] if self.key else self.bucket

    @property
    def parent(self) -> Self:
        return type(self)(self.scheme, self.bucket, self.key.rpartition("/")[0])

    def __truediv__(self, name: str) -> Self:
        return type(self)(self.scheme, self.bucket, self._prefix + name)

    @property
    def store(self) -> Bucket:
        return connect(self.scheme, self.bucket)

    def info(self) -> FileInfo | None:
        with suppress(FileNotFoundError):
            return self._described(self.store.stat(self.key)) if self.key else None
        return None

    def files(self) -> list[FileInfo]:
        # Consoles make empty objects named `folder/`. The order is that of a local folder.
        found = [each for each in self.store.below(self._prefix) if not each.key.endswith("/")]
        return list(map(self._described, sorted(found, key=lambda each: each.key.split("/"))))

    def children(self) -> list[str]:
        names = {key.removeprefix(self._prefix) for key in self.store.level(self._prefix)}
        return sorted({name.removesuffix("/") for name in names} - {""})

    def open(self) -> BinaryIO:
        return io.BufferedReader(_RangeReader(self, self.listed or self.store.stat(self.key)))

    def read_bytes(self) -> bytes:
        return super().read_bytes() if self.listed else self.store.get(self.key)

    def write_bytes(self, data: bytes | memoryview) -> None:
        self.store.put(self.key, bytes(data))

    def local_path(self) -> Path:
        descriptor, name = tempfile.mkstemp(Path(self.name).suffix, "lexloom-")
        path = _Download(name)
        weakref.finalize(path, Path(name).unlink, missing_ok=True)  # A fork may collect it first.
        with os.fdopen(descriptor, "wb") as copy, self.open() as source:
            shutil.copyfileobj(source, copy, _LARGEST_READ_BYTES)
        return path

    @contextmanager
    def create_by_path(self) -> Iterator[Path]:
        with tempfile.TemporaryDirectory(prefix="lexloom-") as folder:
            path = Path(folder, self.name)
            yield path
            self.store.upload(self.key, path)

    def copy_to(self, target: Location) -> None:
        if isinstance(target, ObjectLocation) and target.store is self.store:
            return self.store.copy(self.key, target.key)
        with self.open() as source, target.create() as copy:
            shutil.copyfileobj(source, copy, _LARGEST_READ_BYTES)

    def install(self, source: Self, names: Sequence[str]) -> None:
        Lease.check_all()
        drafted = source.sizes()
        for some in names[:-1], names[-1:]:
            new = [name for name in some if name in drafted]
            self.for_each(lambda name: (source / name).copy_to(self / name), new)
        strays = self.sizes().keys() - set(names)
        self.for_each(self.store.delete, [self._prefix + name for name in strays])

    def read_link(self) -> str | None:
        with suppress(FileNotFoundError):
            return self.store.get(self.key).decode().strip()
        return None

    def swap_link(self, old: str | None, new: str) -> bool:
        Lease.check_all()
        seen = self.info()
        if self.read_link() != old:
            return False
        try:
            self.store.put_if(self.key, f"{new}\n".encode(), seen.version if seen else None)
        except Changed:
            return self.read_link() == new  # A retry may have met its own first attempt.
        return True

    def remove(self) -> None:
        below = [each.key for each in self.store.below(self._prefix)]
        self.for_each(self.store.delete, [*below, self.key] if self.key else below)

    def _lock(self) -> AbstractContextManager[None]:
        return Lease(self.store, self.key, str(self)).held()

    def for_each[T, R](self, request: Callable[[T], R], items: Iterable[T]) -> list[R]:
        with ThreadPoolExecutor(CONNECTIONS) as threads:
            return list(threads.map(request, items, buffersize=4 * CONNECTIONS))

    @property
    def _prefix(self) -> str:
        return f"{self.key}/" if self.key else ""

    def _described(self, stored: StoredObject) -> FileInfo:
        return FileInfo(replace(self, key=stored.key, listed=stored), stored.size, stored.version)


class _Download(Path):
    """Unlike a plain path, it can be referred to weakly."""


class _RangeReader(io.RawIOBase):
    """Reads one version of an object. Requests grow for as long as reading is sequential."""

    def __init__(self, location: ObjectLocation, stored: StoredObject) -> None:
        self._location, self._stored = location, stored
        self._position = self._fetched_at = 0
        self._fetched = b""

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._stored.size)[whence]
        return self._position

    def readall(self) -> bytes:
        start, self._position = self._position, max(self._position, self._stored.size)
        return self._fetch(start, self._position - start) if start < self._position else b""

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        if self._position >= self._stored.size:
            return 0
        offset = self._position - self._fetched_at
        if not 0 <= offset < len(self._fetched):
            ahead = min(2 * offset, _LARGEST_READ_BYTES) if offset == len(self._fetched) else 0
            self._fetched = self._fetch(self._position, max(len(buffer), ahead, _FIRST_READ_BYTES))
            self._fetched_at, offset = self._position, 0
        part = memoryview(self._fetched)[offset : offset + len(buffer)]
        buffer[: len(part)] = part
        self._position += len(part)
        return len(part)

    def _fetch(self, start: int, length: int) -> bytes:
        key, size, version = self._stored
        # The last range is open, so that a store which serves more than it listed is noticed.
        stop = start + length if start + length < size else None
        data = self._location.store.get(key, version, start, stop)
        if len(data) != (stop or size) - start:
            raise LexloomError(
                f"{self._location} is not served as it is stored, as happens with "
                "Content-Encoding: gzip; store it without that header, as plain text or a .gz file"
            )
        return data
