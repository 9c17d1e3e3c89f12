"""The parts of fastText's `.bin` file, which is little-endian and has no padding."""

import struct
from collections.abc import Iterable, Iterator
from typing import BinaryIO, NamedTuple

import numpy as np

from lexloom.errors import LexloomError

LOSSES = {"hs": 1, "ns": 2, "softmax": 3, "ova": 4}
ARCHITECTURES = {"cbow": 1, "skipgram": 2, "supervised": 3}

MAGIC, _VERSION = 793712314, 12
_HEADER = struct.Struct("<2i")
_ARGUMENTS = struct.Struct("<12id")
_DICTIONARY = struct.Struct("<3i2q")
_ENTRY_END = struct.Struct("<qb")
_MATRIX = struct.Struct("<?2q")
_BLOCK_BYTES = 1 << 24


class Arguments(NamedTuple):
    dim: int
    window: int
    epochs: int
    min_count: int
    negative: int
    word_ngrams: int
    loss: int
    architecture: int
    bucket: int
    minn: int
    maxn: int
    lr_update_rate: int
    sample: float


class Entries(NamedTuple):
    """Words or labels. Bytes that are not UTF-8 are held as surrogates."""

    names: list[str]
    counts: np.ndarray


def rows_per_block(dim: int) -> int:
    return max(_BLOCK_BYTES // (4 * dim), 1)


def write_head(stream: BinaryIO, arguments: Arguments, words: Entries, labels: Entries) -> None:
    sizes = len(words.names), len(labels.names)
    tokens = int(words.counts.sum() + labels.counts.sum())
    stream.write(_HEADER.pack(MAGIC, _VERSION) + _ARGUMENTS.pack(*arguments))
    stream.write(_DICTIONARY.pack(sum(sizes), *sizes, tokens, -1))
    for kind, (names, counts) in enumerate([words, labels]):
        entries = zip(names, counts.tolist(), strict=True)
        stream.write(b"".join(a.encode() + b"\0" + _ENTRY_END.pack(b, kind) for a, b in entries))


def write_matrix(stream: BinaryIO, rows: int, dim: int, blocks: Iterable[np.ndarray]) -> None:
    stream.write(_MATRIX.pack(False, rows, dim))
    for block in blocks:
        stream.write(np.ascontiguousarray(block, "<f4").data)


class Reader:
    """Reads the parts in order, without seeking, since the stream may be decompressing."""

    def __init__(self, stream: BinaryIO) -> None:
        self._stream, self._buffer, self._position = stream, b"", 0

    def head(self) -> tuple[Arguments, Entries, Entries]:
        magic, version = self._unpack(_HEADER)
        if magic != MAGIC or version not in {_VERSION - 1, _VERSION}:
            raise LexloomError("not a fastText .bin file of version 11 or 12")
        arguments = Arguments(*self._unpack(_ARGUMENTS))
        if version < _VERSION and arguments.architecture == ARCHITECTURES["supervised"]:
            arguments = arguments._replace(maxn=0)  # Such classifiers ignored the setting.
        _, words, labels, _, pruned = self._unpack(_DICTIONARY)
        if pruned != -1:
            raise _quantized()
        if (
            min(arguments.dim, words) < 1
            or min(labels, arguments.bucket, arguments.minn, arguments.maxn) < 0
            or arguments.loss not in LOSSES.values()
            or arguments.architecture not in ARCHITECTURES.values()
        ):
            raise _damaged()
        return arguments, self._entries(words), self._entries(labels)

    def start_matrix(self, rows: int, dim: int) -> None:
        is_quantized, *shape = self._unpack(_MATRIX)
        if is_quantized:
            raise _quantized()
        if shape != [rows, dim]:
            raise _damaged()

    def blocks(self, rows: int, dim: int) -> Iterator[np.ndarray]:
        for start in range(0, rows, step := rows_per_block(dim)):
            size = min(step, rows - start)
            block = np.frombuffer(self._take(4 * size * dim), "<f4").reshape(size, dim)
            if not np.isfinite(block).all():
                raise LexloomError("the fastText file holds weights that are not finite")
            yield block

    def matrix(self, rows: int, dim: int, limit: int | None = None) -> np.ndarray:
        """Read the next rows, and return the first `limit` of them."""
        kept, start = np.empty((min(rows, limit or rows), dim), np.float32), 0
        for block in self.blocks(rows, dim):
            kept[start : start + len(block)] = block[: max(len(kept) - start, 0)]
            start += len(block)
        return kept

    def _entries(self, size: int) -> Entries:
        names, counts = [], []
        for _ in range(size):
            while (end := self._buffer.find(b"\0", self._position)) < 0:
                self._fill()
            name = self._take(end + 1 - self._position)[:-1]
            names.append(name.decode(errors="surrogateescape"))
            counts.append(self._unpack(_ENTRY_END)[0])
        return Entries(names, np.array(counts, np.int64))

    def _unpack(self, layout: struct.Struct) -> tuple:
        return layout.unpack(self._take(layout.size))

    def _take(self, size: int) -> bytes:
        while len(self._buffer) < self._position + size:
            self._fill()
        self._position += size
        return self._buffer[self._position - size : self._position]

    def _fill(self) -> None:
        if not (more := self._stream.read(_BLOCK_BYTES)):
            raise LexloomError("the fastText file is truncated")
        self._buffer, self._position = self._buffer[self._position :] + more, 0


def _quantized() -> LexloomError:
    return LexloomError("this fastText model is quantized; import the .bin that it was made from")


def _damaged() -> LexloomError:
    return LexloomError("the fastText file is damaged: its sizes and settings do not agree")
