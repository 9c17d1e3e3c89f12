"""What Lexloom needs from a place that holds files."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO, ClassVar, NamedTuple, Self

from lexloom.errors import LexloomError


class FileInfo(NamedTuple):
    location: Location
    size: int
    version: str
    """Changes when the content does: a modification time or an ETag."""


class Location(ABC):
    """A file or folder. It is hashable and picklable, and `str` gives its full name."""

    is_local: ClassVar[bool]

    @property
    @abstractmethod
    def name(self) -> str: ...

    @property
    @abstractmethod
    def parent(self) -> Self: ...

    @abstractmethod
    def __truediv__(self, name: str) -> Self: ...

    @abstractmethod
    def info(self) -> FileInfo | None:
        """None unless this is a file."""

    @abstractmethod
    def files(self) -> list[FileInfo]:
        """Every file below this folder, sorted by name. A missing folder has none."""

    @abstractmethod
    def children(self) -> list[str]:
        """The sorted names of the files and folders directly in this folder."""

    @abstractmethod
    def open(self) -> BinaryIO:
        """A seekable stream. Raises FileNotFoundError."""

    @abstractmethod
    def local_path(self) -> Path:
        """A path on this machine with the file's content, for as long as the path is referenced."""

    @abstractmethod
    def create_by_path(self) -> AbstractContextManager[Path]:
        """A local path to write. The file appears here, whole, if the block ends without error."""

    @abstractmethod
    def copy_to(self, target: Location) -> None:
        """Copy a file that is never changed in place, so the copy may share its storage."""

    @abstractmethod
    def install(self, source: Self, names: Sequence[str]) -> None:
        """Make this folder hold exactly these files: those of `source`, or else its own.

        The last one never appears before the others. If interrupted, it can be called again.
        """

    @abstractmethod
    def read_link(self) -> str | None:
        """The path that this link names, relative to its folder. None unless this is a link."""

    @abstractmethod
    def swap_link(self, old: str | None, new: str) -> bool:
        """Point this link at `new` in one step, if it still names `old`."""

    @abstractmethod
    def remove(self) -> None:
        """Delete this file or folder, if it exists."""

    @abstractmethod
    def _lock(self) -> AbstractContextManager[None]:
        """Hold this name, or raise BlockingIOError."""

    @contextmanager
    def lock(self, guarded: Location) -> Iterator[None]:
        """Be the only one to write to `guarded`. The lock does not outlive its process."""
        with ExitStack() as held:
            try:
                held.enter_context(self._lock())
            except BlockingIOError:
                raise LexloomError(
                    f"another lexloom command is writing to {guarded}; wait for it to end"
                ) from None
            yield

    @contextmanager
    def create(self) -> Iterator[BinaryIO]:
        """Like `create_by_path`, as a stream."""
        with self.create_by_path() as path, path.open("wb") as stream:
            yield stream

    def read_bytes(self) -> bytes:
        with self.open() as stream:
            return stream.read()

    def write_bytes(self, data: bytes | memoryview) -> None:
        with self.create() as stream:
            stream.write(data)

    def sizes(self) -> dict[str, int]:
        """The size of every file below this folder, by its path from here, in one listing."""
        start = len(str(self / "_")) - 1
        return {str(file.location)[start:]: file.size for file in self.files()}

    def for_each[T, R](self, request: Callable[[T], R], items: Iterable[T]) -> list[R]:
        """Map a function that waits on this storage, concurrently where that pays."""
        return list(map(request, items))
