"""Stream labelled documents in an order that is shuffled across the whole corpus."""

import math
import threading
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import IO

import numpy as np
import pyarrow as pa

from lexloom.columns import list_column
from lexloom.randomness import derive_seed
from lexloom.row_lists import RowLists
from trainer.batches import Batch
from trainer.labelled_corpus import Examples, row_lists
from trainer.loop import Piece
from trainer.unit_cache import UnitCache

type MakeBatch = Callable[[Examples, np.uint64], Batch]

TOKENS_PER_UNIT = 1 << 21
_FEWEST_PIECES = 8
_SCHEMA = pa.schema(dict.fromkeys(Examples._fields, pa.list_(pa.int32())))


class DealtDocuments:
    """Shards follow the input's order, so their documents are dealt at random into new units.

    The units lie in `spill`, a temporary file, so that memory does not grow with the corpus.
    """

    def __init__(
        self, shards: Iterable[Examples], tokens: int, seed: int, spill: IO[bytes]
    ) -> None:
        units = math.ceil(tokens / TOKENS_PER_UNIT)
        rng = np.random.default_rng(seed)
        self.unit_sizes = [0] * units
        with pa.ipc.new_file(spill, _SCHEMA) as writer:
            for examples in shards:
                hands = np.array_split(rng.permutation(examples.size), units)
                for unit, hand in enumerate(rng.permutation(units)):
                    columns = [list_column(*lists) for lists in examples.take(hands[hand])]
                    writer.write_batch(pa.record_batch(columns, _SCHEMA))
                    self.unit_sizes[unit] += len(hands[hand])
        self._reader, self._lock = pa.ipc.open_file(spill), threading.Lock()
        self._units = UnitCache(self._read)

    def __getitem__(self, unit: int) -> Examples:
        arrays = self._units[unit]
        return Examples(RowLists(*arrays[:2]), RowLists(*arrays[2:]))

    def batches(self, size: int) -> Iterator[Examples]:
        """Every document once. Any batch is a fair sample of them all."""
        for unit in range(len(self.unit_sizes)):
            examples = self[unit]
            yield from map(examples.take, _shuffled_groups(examples.size, size, unit))

    def _read(self, unit: int) -> tuple[np.ndarray, ...]:
        hands = range(unit, self._reader.num_record_batches, len(self.unit_sizes))
        with self._lock:
            table = pa.Table.from_batches(map(self._reader.get_batch, hands))
        return tuple(array for column in table.columns for array in row_lists(column))


class DocumentFeed:
    def __init__(self, documents: DealtDocuments, piece_size: int, make_batch: MakeBatch) -> None:
        self._documents, self._make_batch = documents, make_batch
        self.unit_sizes = documents.unit_sizes
        # A small corpus is still shared among threads, and its learning rate still falls smoothly.
        self._piece_size = max(min(piece_size, sum(self.unit_sizes) // _FEWEST_PIECES), 1)

    def pieces(self, unit: int, seed: np.uint64) -> list[Piece[Batch]]:
        examples = self._documents[unit]
        return [
            Piece(len(chosen), partial(self._batch, examples, chosen, seed))
            for chosen in _shuffled_groups(examples.size, self._piece_size, int(seed))
        ]

    def _batch(self, examples: Examples, chosen: np.ndarray, seed: np.uint64) -> Batch:
        return self._make_batch(examples.take(chosen), derive_seed(int(seed), int(chosen[0])))


def _shuffled_groups(count: int, size: int, seed: int) -> list[np.ndarray]:
    order = np.random.default_rng(seed).permutation(count)
    return [order[start : start + size] for start in range(0, count, size)]
