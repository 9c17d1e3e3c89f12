"""Decode text, and read small files and streams of lines."""

import codecs
import io
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from functools import partial
from itertools import chain
from typing import Any, BinaryIO

from lexloom.errors import LexloomError
from lexloom.reading import limits
from lexloom.reading.compression import open_unpacked, stream_of
from lexloom.storage import Place, locate

_CHUNK_BYTES = 1 << 21
_HEAD_BYTES = 1 << 18
# Bytes that do not decode become 0xFF, which is never UTF-8, so their own record is refused.
codecs.register_error("lexloom.mark", lambda error: ("\udcff", error.end))


def not_valid(encoding: str) -> str:
    return f"not valid {encoding}; name the file's encoding with --encoding"


def decode(data: bytes, encoding: str, source: object) -> str:
    try:
        return data.decode(encoding).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        line = 1 + data[: error.start].decode(encoding, "replace").count("\n")
        raise LexloomError(f"{source}, line {line}: {not_valid(encoding)}") from None


def read_lines(place: Place, encoding: str = "utf-8") -> list[str]:
    """The lines of a small file, such as a dictionary or a stop list."""
    return [line for lines in line_batches(locate(place), encoding) for line in lines]


def line_batches(place: Place | None, encoding: str = "utf-8") -> Iterator[list[str]]:
    """Every line, empty ones included, of a file or of standard input (None or `-`).

    A batch is yielded as soon as it arrives, so a program can talk to a command through pipes.
    """
    location = None if place is None or place == "-" else locate(place)
    source = location or "standard input"
    with open_unpacked(location) if location else nullcontext(sys.stdin.buffer) as stream:
        text = Text(stream, source, encoding, at_hand=True)
        line, unfinished = 1, bytearray()
        for chunk in text.chunks():
            if end := chunk.rfind(b"\n") + 1:
                lines = _decode_lines(unfinished + chunk[: end - 1], text, line)
                line += len(lines)
                unfinished.clear()
                yield lines
            unfinished += chunk[end:]
            if len(unfinished) > limits.RECORD_BYTES:
                raise LexloomError(f"{source}, line {line}: {limits.too_long('the line')}")
        if unfinished:
            yield _decode_lines(unfinished, text, line)


def _decode_lines(data: bytearray, text: Text, first_line: int) -> list[str]:
    try:
        lines = data.decode().split("\n")
    except UnicodeDecodeError as error:
        line = first_line + data.count(b"\n", 0, error.start)
        raise LexloomError(f"{text.source}, line {line}: {not_valid(text.encoding)}") from None
    return [line.rstrip("\r") for line in lines] if b"\r" in data else lines


class Text:
    """A stream as UTF-8 whose lines end in LF or CRLF, without its BOM."""

    def __init__(
        self, stream: BinaryIO, source: object, encoding: str, at_hand: bool = False
    ) -> None:
        """With `at_hand`, `head` does not wait for more than the stream has ready."""
        self.source, self.encoding = source, encoding
        self._stream: Any = stream
        if encoding != "utf-8":
            self._stream = stream_of(_as_utf8(stream, source, encoding))
        head = self._stream.read1(_HEAD_BYTES) if at_hand else self._stream.read(_HEAD_BYTES)
        while head and head != codecs.BOM_UTF8 and codecs.BOM_UTF8.startswith(head):
            if not (more := self._stream.read1(_HEAD_BYTES)):
                break
            head += more
        self.is_whole = not at_hand and len(head) < _HEAD_BYTES
        self.position = len(codecs.BOM_UTF8) if head.startswith(codecs.BOM_UTF8) else 0
        self.head: bytes = head[self.position :]
        if self._looks_binary():
            raise LexloomError(f"{source}, line 1: {not_valid(encoding)}, unless it is binary")
        if self._ends_lines_with_cr():
            self.head = self.head.replace(b"\r", b"\n")
            self._stream = stream_of(chunk.replace(b"\r", b"\n") for chunk in _chunks(self._stream))
        self.is_as_stored = self._stream is stream and stream.seekable()
        """Whether `position` is also an offset into the file."""
        self._unread = io.BytesIO(self.head)

    def read(self, size: int) -> bytes:
        data = self._unread.read(size)
        if len(data) < size and not self.is_whole:
            data += self._stream.read(size - len(data))
        self.position += len(data)
        return data

    def chunks(self) -> Iterator[bytes]:
        return chain([self._unread.read()], _chunks(self._stream))

    def _looks_binary(self) -> bool:
        # NUL is valid UTF-8, so Latin text in UTF-16 would otherwise be read letter by letter.
        start = self.head[:4096]
        return start.count(0) > max(len(start) // 4, 1)

    def _ends_lines_with_cr(self) -> bool:
        """As Excel for Mac does. Elsewhere a stray CR stays inside its line."""
        if b"\r" not in self.head:
            return False
        returns = self.head.rstrip(b"\r").replace(b"\r\r\n", b"\r\n")
        return returns.count(b"\r") - returns.count(b"\r\n") > returns.count(b"\n")


def _chunks(stream: Any) -> Iterator[bytes]:
    return iter(partial(stream.read1, _CHUNK_BYTES), b"")


def _as_utf8(stream: BinaryIO, source: object, encoding: str) -> Iterator[bytes]:
    try:
        for text in codecs.iterdecode(_chunks(stream), encoding, "lexloom.mark"):
            yield text.encode("utf-8", "surrogateescape")
    except UnicodeError:  # UTF-16 or UTF-32 without the BOM that tells its byte order.
        raise LexloomError(f"{source}, line 1: {not_valid(encoding)}") from None
    except LookupError:
        raise LexloomError(f"--encoding {encoding}: no such encoding") from None
