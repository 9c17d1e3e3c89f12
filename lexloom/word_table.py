"""A compact hash table from words to their rows.

A dict of a few million words takes seconds to build and five times the memory, and Arrow's
`index_in` builds its table again for each call.
"""

from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa

from lexloom.columns import flat_bytes
from lexloom.jit import in_place, inline

MISSING = -1


class Words(NamedTuple):
    """Word i is the UTF-8 in `data[starts[i]:starts[i + 1]]`."""

    starts: np.ndarray
    data: np.ndarray

    @classmethod
    def of(cls, words: pa.Array | pa.ChunkedArray) -> Self:
        starts, data = flat_bytes(words)
        return cls(starts, data.copy())


class WordTable(NamedTuple):
    words: Words
    slots: np.ndarray
    """Open addressing. A slot holds the hash's high half and the word's row plus one."""

    @classmethod
    def of(cls, words: pa.Array | pa.ChunkedArray) -> Self:
        table = cls(Words.of(words), np.zeros(2 << (len(words) * 2 // 3).bit_length(), np.uint64))
        _insert_all(table.words, table.slots)
        return table

    def rows_of(self, words: pa.Array) -> np.ndarray:
        return self.rows(Words.of(words), np.arange(len(words))).astype(np.int32)

    def rows(self, words: Words, chosen: np.ndarray) -> np.ndarray:
        """The row of each chosen word, or MISSING. A word that the table repeats has its first."""
        rows = np.empty(len(chosen), np.int64)
        _find_all(self, words, chosen, rows)
        return rows


@in_place
def _insert_all(words: Words, slots: np.ndarray) -> None:
    mask = np.uint64(len(slots) - 1)
    for row in range(len(words.starts) - 1):
        tag = _hash(words, row)
        slot = tag & mask
        while slots[slot]:
            slot = (slot + np.uint64(1)) & mask
        slots[slot] = tag << np.uint64(32) | np.uint64(row + 1)


@in_place
def _find_all(table: WordTable, words: Words, chosen: np.ndarray, rows: np.ndarray) -> None:
    for index in range(len(chosen)):
        rows[index] = row_of(table, words, chosen[index])


@inline
def row_of(table: WordTable, words: Words, word: int) -> int:
    mask, tag = np.uint64(len(table.slots) - 1), _hash(words, word)
    slot = tag & mask
    while table.slots[slot]:
        row = int(np.int64(np.uint32(table.slots[slot])) - 1)
        if table.slots[slot] >> np.uint64(32) == tag and _equal(table.words, row, words, word):
            return row
        slot = (slot + np.uint64(1)) & mask
    return MISSING


@inline
def _hash(words: Words, row: int) -> np.uint64:
    bits = np.uint64(0xCBF29CE484222325)
    for position in range(np.uint64(words.starts[row]), np.uint64(words.starts[row + 1])):
        bits = (bits ^ np.uint64(words.data[position])) * np.uint64(0x100000001B3)
    return ((bits ^ (bits >> np.uint64(29))) * np.uint64(0xBF58476D1CE4E5B9)) >> np.uint64(32)


@inline
def _equal(these: Words, this: int, those: Words, that: int) -> bool:
    here, there = np.uint64(these.starts[this]), np.uint64(those.starts[that])
    size = np.uint64(these.starts[this + 1]) - here
    if size != np.uint64(those.starts[that + 1]) - there:
        return False
    for offset in range(size):  # noqa: SIM110
        if these.data[here + offset] != those.data[there + offset]:
            return False
    return True
