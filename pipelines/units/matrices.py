"""The sums behind the `cooccurrence` and `term_doc` stages."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from lexloom.columns import flat_lists, single_chunk
from lexloom.cooccurrence import (
    both_halves,
    count_rows,
    distance_weights,
    is_among,
)
from lexloom.shards import Shard
from lexloom.sparse_rows import SparseRows, add_repeats
from lexloom.stages import Draft
from lexloom.storage import Location
from lexloom.token_tables import gaps_of, words_of
from lexloom.vocabulary import STREAM_COLUMNS, UNKNOWN, id_stream
from lexloom.word_positions import index_positions
from pipelines.units.sums import MOST_PARTITIONS, ShardRun, even_runs
from schemas import tables
from schemas.prepare import CooccurrenceSettings
from schemas.stage_readers import read_vocabulary

CELLS_PER_PARTITION = 1 << 23
"""If no pair of words recurred. Real text has a fifth as many or fewer."""
TOKENS_PER_PARTITION = 1 << 21


@dataclass(frozen=True)
class _MatrixSum:
    draft: Draft
    vocab: Shard

    @property
    def scratch(self) -> Location:
        return self.draft.scratch

    def add(self, parts: list[pa.RecordBatch]) -> pa.RecordBatch:
        return add_repeats(SparseRows.from_batches(parts), self.vocab.file.rows).to_batch()

    def _read(self, tokens: Shard) -> tuple[pa.Table, np.ndarray]:
        """The shard, and the id or UNKNOWN that each of its token numbers stands for."""
        table = tokens.read(tables.TOKENS, STREAM_COLUMNS)
        ids = read_vocabulary(self.vocab).ids_of(words_of(table))
        if dropped := self.draft.settings["dropped_words"]:
            ids[is_among(words_of(table), dropped)] = UNKNOWN
        return table, ids


@dataclass(frozen=True)
class CooccurrenceSum(_MatrixSum):
    """Partition p has the lower triangle's rows p, p + partitions and so on, and their mirror."""

    @property
    def partitions(self) -> int:
        words, tokens = self.vocab.file.rows, self.vocab.file.counters["tokens"]
        most_cells = min(tokens * self._settings.window, words * (words + 1) // 2)
        return min(math.ceil(most_cells / CELLS_PER_PARTITION), words, MOST_PARTITIONS)

    def count(self, tokens: ShardRun) -> Iterator[pa.RecordBatch]:
        words, partitions = self.vocab.file.rows, self.partitions
        index = index_positions([_stream(*self._read(shard)) for shard in tokens.shards], words)
        weights = distance_weights(self._settings.distance_weight, self._settings.window)
        for partition in range(partitions):
            rows = np.arange(partition, words, partitions, dtype=np.int32)
            yield count_rows(index, rows, weights).to_batch()

    def finish(self, partition: int, total: pa.RecordBatch, counters: Mapping[str, int]) -> Shard:
        lower = SparseRows.from_batches([total])
        table = pa.table(list(both_halves(lower, self._settings.window)), tables.COOCCURRENCE.names)
        return self.draft.write_table(
            self.draft.part_name(partition),
            table,
            tables.COOCCURRENCE,
            {"cells": len(table)},
            # The lower triangle is the first row group, which is all that the trainer decodes.
            row_group_size=max(len(lower.cols), 1),
            # Half the size of plain ids, and several times quicker than a compressor.
            column_encoding=dict.fromkeys(["row", "col"], "DELTA_BINARY_PACKED"),
            compression="none",
        )

    @property
    def _settings(self) -> CooccurrenceSettings:
        return CooccurrenceSettings.pick(self.draft.settings)


@dataclass(frozen=True)
class TermDocSum(_MatrixSum):
    """Each partition has the documents of some consecutive token shards, as its rows."""

    corpus: tuple[Shard, ...]

    @property
    def partitions(self) -> int:
        return len(self._runs)

    def count(self, tokens: ShardRun) -> Iterator[pa.RecordBatch]:
        ours = set(tokens.shards)
        nothing = SparseRows.from_cells(*(np.empty(0, kind) for kind in ("i4", "i4", "i8")))
        for run in self._runs:
            batches, first_document = [nothing.to_batch()], 0
            for shard in run.shards:
                if shard in ours:
                    batches.append(_occurrences(*self._read(shard), first_document).to_batch())
                first_document += shard.file.rows
            yield self.add(batches) if len(batches) > 1 else batches[0]

    def finish(self, partition: int, total: pa.RecordBatch, counters: Mapping[str, int]) -> Shard:
        run, counts = self._runs[partition], SparseRows.from_batches([total])
        documents = counts.row_of_each_cell()
        names = pa.concat_tables(shard.read(tables.TOKENS, ["doc_id"]) for shard in run.shards)
        earlier = sum(shard.file.rows for shard in self.corpus[: run.first])
        table = pa.table(
            {
                "row": counts.cols,
                "col": documents.astype(np.int64) + earlier,
                "count": counts.values,
                "doc_id": single_chunk(names["doc_id"]).dictionary_encode().take(documents),
            }
        )
        name, sizes = (
            self.draft.part_name(partition),
            {"cells": len(table), "documents": len(names)},
        )
        return self.draft.write_table(name, table, tables.TERM_DOC, sizes, use_dictionary=True)

    @property
    def _runs(self) -> list[ShardRun]:
        return even_runs(self.corpus, TOKENS_PER_PARTITION)


def _stream(shard: pa.Table, ids: np.ndarray) -> np.ndarray:
    return id_stream(flat_lists(shard["tokens"])[1], gaps_of(shard), ids)


def _occurrences(shard: pa.Table, ids: np.ndarray, first_document: int) -> SparseRows:
    starts, tokens = flat_lists(shard["tokens"])
    words = ids[tokens]
    known = np.flatnonzero(words != UNKNOWN)
    documents = np.arange(first_document, first_document + len(shard), dtype=np.int32)
    return SparseRows(documents, known.searchsorted(starts), words[known], np.ones_like(known))
