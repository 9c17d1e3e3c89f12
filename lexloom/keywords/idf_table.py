"""Look words up in the `idf` stage, in bounded memory."""

import mmap
import os
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from functools import cached_property
from typing import BinaryIO, NamedTuple

import numpy as np
import pyarrow as pa

from lexloom.shards import Shard
from lexloom.word_counts import inverse_document_frequency, partition_of
from lexloom.word_table import MISSING, Words, WordTable


class WordCounts(NamedTuple):
    counts: np.ndarray
    doc_counts: np.ndarray


class IdfTable:
    """Partitions past `max_words` go to a temporary file, so the cap changes no answer."""

    def __init__(self, shards: Sequence[Shard], documents: int, max_words: int) -> None:
        self.documents = documents
        self._partitions: list[tuple[WordTable, np.ndarray]] = []
        words = 0
        with _Overflow() as overflow:
            for shard in shards:
                rows = shard.read_columns(["word", "count", "doc_count"])
                table = WordTable.of(rows["word"])
                counts = np.column_stack([rows["count"].to_numpy(), rows["doc_count"].to_numpy()])
                words += len(rows)
                if words > max_words:
                    on_disk = Words(*map(overflow.keep, table.words))
                    table = WordTable(on_disk, overflow.keep(table.slots))
                    counts = overflow.keep(counts)
                self._partitions.append((table, counts))

    def look_up(self, words: pa.Array) -> WordCounts:
        """A word that the corpus never saw counts as seen once."""
        found = np.ones((len(words), 2), np.int64)
        partitions, flat = partition_of(words, len(self._partitions)), Words.of(words)
        for partition in np.flatnonzero(np.bincount(partitions)).tolist():
            table, counts = self._partitions[partition]
            chosen = np.flatnonzero(partitions == partition)
            rows = table.rows(flat, chosen)
            is_known = rows != MISSING
            found[chosen[is_known]] = counts.take(rows[is_known], axis=0)
        return WordCounts(found[:, 0], found[:, 1])

    def smoothed(self, doc_counts: np.ndarray) -> np.ndarray:
        """The stored IDF plus one, so that a word in every document still has some weight."""
        return inverse_document_frequency(doc_counts, self.documents) + 1

    def textbook(self, doc_counts: np.ndarray) -> np.ndarray:
        return np.log(self.documents / (doc_counts + 1))


class _Overflow(ExitStack):
    """A nameless file of arrays. They stay mapped after it is closed."""

    @cached_property
    def _file(self) -> BinaryIO:
        return self.enter_context(tempfile.TemporaryFile())

    def keep(self, array: np.ndarray) -> np.ndarray:
        if not array.size:
            return array
        start = self._file.seek(-self._file.tell() % mmap.ALLOCATIONGRANULARITY, os.SEEK_CUR)
        self._file.write(array.data)
        self._file.flush()
        mapped = mmap.mmap(self._file.fileno(), array.nbytes, offset=start, trackfd=False)
        return np.ndarray(array.shape, array.dtype, mapped)
