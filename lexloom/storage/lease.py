"""A lock in an object store: an object that its holder keeps rewriting.

Whoever finds one watches it. If it changes, its holder is alive; if it stands still for a whole
term, its holder was killed and it is taken over. No two clocks are ever compared.
"""

import json
import logging
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import ClassVar

from lexloom.errors import LexloomError
from lexloom.storage.bucket import Bucket, Changed

log = logging.getLogger("lexloom.storage")

RENEW_SECONDS = 3.0
TERM_SECONDS = 30.0


class Lease:
    _held: ClassVar[set[Lease]] = set()

    def __init__(self, store: Bucket, key: str, url: str) -> None:
        self._store, self._key, self._url = store, key, url
        self._holder = uuid.uuid4().hex
        self._version: str | None = None

    @classmethod
    def check_all(cls) -> None:
        """Call before a commit: a process that was suspended may have been taken for dead."""
        for lease in list(cls._held):
            if not lease._is_ours():
                raise LexloomError(f"another command took over {lease._url}; run this one again")

    @contextmanager
    def held(self) -> Iterator[None]:
        self._version = self._await_vacancy()
        if not self._renew():
            raise BlockingIOError(self._url)
        releasing = threading.Event()
        renewer = threading.Thread(target=self._keep, args=[releasing], daemon=True)
        renewer.start()
        Lease._held.add(self)
        try:
            yield
        finally:
            Lease._held.remove(self)
            releasing.set()
            renewer.join()
            with suppress(OSError):  # It will lapse.
                if self._is_ours():
                    self._store.delete(self._key)

    def _await_vacancy(self) -> str | None:
        """The version of a lapsed lease, or None where there is none."""
        found = version = self._stored_version()
        if found:
            log.info("%s exists; watching whether its holder is alive", self._url)
        deadline = time.monotonic() + TERM_SECONDS
        while version and time.monotonic() < deadline:
            time.sleep(RENEW_SECONDS / 3)
            if (version := self._stored_version()) not in (found, None):
                raise BlockingIOError(self._url)
        return version

    def _keep(self, releasing: threading.Event) -> None:
        while not releasing.wait(RENEW_SECONDS):
            with suppress(OSError):  # The next try may get through.
                if not self._renew():
                    return

    def _renew(self) -> bool:
        # An ETag follows the content, so the content must differ each time.
        record = {"format_version": 1, "holder": self._holder, "renewed": time.time()}
        try:
            self._version = self._store.put_if(
                self._key, json.dumps(record).encode(), self._version
            )
        except Changed, FileNotFoundError:
            # Either another holder, or a write of ours whose answer was lost.
            version = self._stored_version()
            if not self._is_ours():
                return False
            self._version = version
        return True

    def _is_ours(self) -> bool:
        with suppress(FileNotFoundError):
            return self._holder.encode() in self._store.get(self._key)
        return False

    def _stored_version(self) -> str | None:
        with suppress(FileNotFoundError):
            return self._store.stat(self._key).version
        return None
