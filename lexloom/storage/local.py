"""Files on this machine."""

import fcntl
import os
import shutil
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, Self

from lexloom.storage.location import FileInfo, Location


@dataclass(frozen=True)
class LocalLocation(Location):
    path: Path

    is_local = True

    def __str__(self) -> str:
        return str(self.path)

    @property
    def name(self) -> str:
        return self.path.name

    @property
    def parent(self) -> Self:
        return type(self)(self.path.parent)

    def __truediv__(self, name: str) -> Self:
        return type(self)(self.path / name)

    def info(self) -> FileInfo | None:
        if not self.path.is_file():
            return None
        status = self.path.stat()
        return FileInfo(self, status.st_size, str(status.st_mtime_ns))

    def files(self) -> list[FileInfo]:
        return list(_walk(str(self.path), frozenset())) if self.path.is_dir() else []

    def children(self) -> list[str]:
        return sorted(path.name for path in self.path.iterdir()) if self.path.is_dir() else []

    def open(self) -> BinaryIO:
        return self.path.open("rb")

    def local_path(self) -> Path:
        return self.path

    @contextmanager
    def create_by_path(self) -> Iterator[Path]:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        temporary = self.path.with_name(f".{uuid.uuid4().hex}.tmp")
        try:
            yield temporary
            temporary.replace(self.path)
        finally:
            temporary.unlink(missing_ok=True)

    def copy_to(self, target: Location) -> None:
        if isinstance(target, LocalLocation):
            target.path.parent.mkdir(parents=True, exist_ok=True)
            target.remove()
            try:
                return os.link(self.path, target.path)
            except OSError:
                pass  # Another file system, or one without hard links.
        with self.open() as source, target.create() as copy:
            shutil.copyfileobj(source, copy)

    def install(self, source: Self, names: Sequence[str]) -> None:
        drafted = source.sizes()
        for stray in drafted.keys() - set(names):
            (source / stray).remove()
        for kept in set(names) - drafted.keys():
            (self / kept).copy_to(source / kept)
        replaced = source.parent / f"{source.name}.replaced"
        if self.path.exists():
            replaced.remove()
            self._move_to(replaced)
        source._move_to(self)
        replaced.remove()

    def read_link(self) -> str | None:
        if self.path.is_symlink():
            return str(self.path.readlink())
        # What a link is in a folder that was downloaded from an object store.
        return self.path.read_text().strip() if self.path.is_file() else None

    def swap_link(self, old: str | None, new: str) -> bool:
        # The run folder's lock makes checking and replacing one step.
        if self.read_link() != old:
            return False
        for file in (self.parent / new).files():  # No power cut may leave a link to half a file.
            with file.location.open() as stream:
                os.fsync(stream.fileno())
        temporary = self.path.with_name(f".{self.name}.tmp")
        temporary.unlink(missing_ok=True)
        temporary.symlink_to(new)
        if old is None:
            self.remove()  # The folder that a copying tool made of the link.
        temporary.replace(self.path)
        return True

    def remove(self) -> None:
        if self.path.is_dir() and not self.path.is_symlink():
            shutil.rmtree(self.path)
        else:
            self.path.unlink(missing_ok=True)

    def _move_to(self, target: Self) -> None:
        target.path.parent.mkdir(parents=True, exist_ok=True)
        self.path.move(target.path)  # A copy, where `models` or `_work` is on another disk.

    @contextmanager
    def _lock(self) -> Iterator[None]:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.path.open("ab") as stream:
            fcntl.flock(stream, fcntl.LOCK_EX | fcntl.LOCK_NB)
            yield


def _walk(folder: str, above: frozenset[tuple[int, int]]) -> Iterator[FileInfo]:
    """Follows links. What cannot be read is an error, unless it is hidden or the disk's own."""
    status = os.stat(folder)  # noqa: PTH116
    if (identity := (status.st_dev, status.st_ino)) in above:
        return
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        try:
            status = entry.stat()
            if entry.is_dir():
                yield from _walk(entry.path, above | {identity})
            elif entry.is_file():
                location = LocalLocation(Path(entry.path))
                yield FileInfo(location, status.st_size, str(status.st_mtime_ns))
        except OSError:
            if not entry.name.startswith((".", "lost+found")):
                raise
