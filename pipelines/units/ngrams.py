"""The sum behind the `ngrams` stage."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pyarrow as pa

from lexloom.language.ngram_counts import Ngrams, added_up, by_order, count_events
from lexloom.shards import Shard
from lexloom.stages import Draft
from lexloom.storage import Location
from lexloom.word_positions import index_positions
from pipelines.units.sums import MOST_PARTITIONS, ShardRun
from schemas import tables
from schemas.sentence_readers import read_sentences, read_symbols, rough_event_counts

EVENTS_PER_PARTITION = 1 << 20


def even_ranges(vocab: Shard, token_counters: Mapping[str, int]) -> tuple[int, ...]:
    """Cut the ids into ranges that end about as many n-grams each."""
    sums = rough_event_counts(vocab, token_counters).cumsum()
    count = min(math.ceil(sums[-1] / EVENTS_PER_PARTITION), MOST_PARTITIONS)
    cuts = sums.searchsorted(np.arange(1, count) * (sums[-1] / count))
    return tuple(np.unique([0, *cuts, len(sums)]).tolist())


@dataclass(frozen=True)
class NgramSum:
    """Partition p has the n-grams whose last id is from `cuts[p]` up to `cuts[p + 1]`.

    Only the longest are summed, since the counts of all shorter ones follow from theirs.
    """

    draft: Draft
    vocab: Shard
    cuts: tuple[int, ...]

    @property
    def partitions(self) -> int:
        return len(self.cuts) - 1

    @property
    def scratch(self) -> Location:
        return self.draft.scratch

    def count(self, tokens: ShardRun) -> Iterator[pa.RecordBatch]:
        symbols = read_symbols(self.vocab)
        streams = [read_sentences(shard, symbols) for shard in tokens.shards]
        stream, starts, positions = index_positions(streams, len(symbols))
        for first, last in pairwise(starts[list(self.cuts)]):
            events, order = positions[first:last], self.draft.settings["order"]
            yield _to_batch(count_events(stream, events, order, symbols.start))

    def add(self, parts: list[pa.RecordBatch]) -> pa.RecordBatch:
        return _to_batch(added_up(_from_batch(pa.concat_batches(parts))))

    def finish(self, partition: int, total: pa.RecordBatch, counters: Mapping[str, int]) -> Shard:
        longest = _from_batch(total)
        schema, pieces, sizes = tables.ngrams(len(longest.ids)), [], {}
        for ids, counts in by_order(longest, read_symbols(self.vocab).start):
            unused = [np.full(len(counts), tables.NO_WORD, np.int32)] * (
                len(longest.ids) - len(ids)
            )
            orders = np.full(len(counts), len(ids), np.int32)
            pieces.append(pa.table([orders, *ids, *unused, counts], schema=schema))
            sizes[f"order_{len(ids)}"] = len(counts)
        return self.draft.write_table(
            self.draft.part_name(partition),
            pa.concat_tables(pieces),
            schema,
            sizes,
            column_encoding="DELTA_BINARY_PACKED",
            compression="none",
        )


def _to_batch(ngrams: Ngrams) -> pa.RecordBatch:
    return pa.record_batch([*ngrams.ids, ngrams.counts], tables.ngrams(len(ngrams.ids)).names[1:])


def _from_batch(batch: pa.RecordBatch) -> Ngrams:
    *ids, counts = (column.to_numpy() for column in batch.columns)
    return Ngrams(ids, counts)
