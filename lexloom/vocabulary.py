"""Choose the words that models know, and map tokens to their ids."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lexloom.columns import flat_lists, single_chunk
from lexloom.jit import in_place
from lexloom.token_tables import gaps_of, words_of
from lexloom.tokens import Gap
from lexloom.word_table import MISSING, WordTable

UNKNOWN = MISSING
BREAK = -1
"""Follows the last id of each line in a stream of ids. Nothing that is windowed crosses it."""
STREAM_COLUMNS = ["tokens", "gaps", "new_words"]


def select_words(
    counts: Iterable[pa.Table], min_count: int, max_size: int
) -> tuple[pa.Table, dict[str, int]]:
    """The commonest words, by falling count and then by word, and how many were left out."""
    kept: list[pa.Table] = []
    rare = frequent = 0
    for table in counts:
        candidates = table.filter(pc.greater_equal(table["count"], min_count))
        rare += table.num_rows - candidates.num_rows
        frequent += candidates.num_rows
        merged = pa.concat_tables([*kept, candidates])
        kept = [merged.sort_by([("count", "descending"), ("word", "ascending")])[:max_size]]
    vocabulary = kept[0].append_column("id", pa.array(np.arange(len(kept[0]), dtype=np.int32)))
    return vocabulary, {
        "words_below_min_count": rare,
        "words_over_max_vocab": frequent - len(vocabulary),
    }


@dataclass(frozen=True)
class Vocabulary:
    words: pa.Array
    counts: np.ndarray

    @classmethod
    def from_table(cls, table: pa.Table) -> Self:
        return cls(single_chunk(table["word"]), table["count"].to_numpy())

    def __len__(self) -> int:
        return len(self.words)

    def ids_of(self, words: pa.Array) -> np.ndarray:
        """Each word's id, or UNKNOWN."""
        return self._table.rows_of(words)

    def stream(self, shard: pa.Table) -> np.ndarray:
        """A token shard's STREAM_COLUMNS as ids, without unknown words and with BREAKs."""
        _, tokens = flat_lists(shard["tokens"])
        return id_stream(tokens, gaps_of(shard), self.ids_of(words_of(shard)))

    @cached_property
    def _table(self) -> WordTable:
        return WordTable.of(self.words)


def id_stream(tokens: np.ndarray, gaps: np.ndarray, ids: np.ndarray) -> np.ndarray:
    stream = np.empty(len(tokens) + np.count_nonzero(gaps >= Gap.LINE_END), np.int32)
    return stream[: _fill_stream(tokens, gaps, ids, stream)]


@in_place
def _fill_stream(tokens: np.ndarray, gaps: np.ndarray, ids: np.ndarray, stream: np.ndarray) -> int:
    size = 0
    for position in range(len(tokens)):
        stream[size] = ids[np.uint32(tokens[position])]
        size += stream[size] != UNKNOWN
        if gaps[position] >= Gap.LINE_END:
            stream[size] = BREAK
            size += 1
    return size
