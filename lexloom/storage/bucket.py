"""What Lexloom needs from an object store. Faults are raised as OSErrors of one line."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple, Protocol

CONNECTIONS = 32


class StoredObject(NamedTuple):
    key: str
    size: int
    version: str


class Changed(OSError):
    """The object is no longer in the version that a request depends on."""


class Bucket(Protocol):
    def stat(self, key: str) -> StoredObject:
        """Raises FileNotFoundError."""

    def below(self, prefix: str) -> Iterator[StoredObject]: ...

    def level(self, prefix: str) -> Iterator[str]:
        """The keys, and the prefixes that end in `/`, one level below a prefix."""

    def get(
        self, key: str, version: str | None = None, start: int = 0, stop: int | None = None
    ) -> bytes:
        """The bytes as they are stored, whatever their Content-Encoding."""

    def put(self, key: str, data: bytes) -> None: ...

    def put_if(self, key: str, data: bytes, version: str | None) -> str:
        """Write if the object has this version, or with None, is absent. Returns the new one."""

    def upload(self, key: str, path: Path) -> None: ...

    def copy(self, source: str, target: str) -> None: ...

    def delete(self, key: str) -> None:
        """An absent one is no fault."""


def fault(url: str, status: int | None, reason: object) -> OSError:
    kinds: dict[int | None, type[OSError]] = {
        401: PermissionError,
        403: PermissionError,
        404: FileNotFoundError,
        409: Changed,
        412: Changed,
    }
    text = "it changed while in use" if status == 412 else " ".join(str(reason).split())
    return kinds.get(status, OSError)(f"{url}: {text}")
