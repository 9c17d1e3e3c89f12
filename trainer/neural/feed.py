"""Stream token shards as batches of positions in random order."""

import math
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from lexloom.randomness import derive_seed
from lexloom.shards import Shard
from trainer.loop import Piece
from trainer.neural.network import Examples

type ReadStream = Callable[[Shard, np.random.Generator], np.ndarray]
type MakeExamples = Callable[[np.ndarray, np.ndarray, np.uint64], Examples]

TOKENS_PER_UNIT = 1 << 22
"""Shuffled together. Dense layers drift towards the topics of anything much smaller."""


class ShuffledFeed:
    def __init__(
        self,
        shards: Sequence[Shard],
        read: ReadStream,
        edge: int,
        batch_size: int,
        make_examples: MakeExamples,
    ) -> None:
        """Each position of a stream is an example, unless it holds the id `edge`."""
        self._read, self._edge = read, edge
        self._batch_size, self._make_examples = batch_size, make_examples
        count = min(math.ceil(_tokens(shards) / TOKENS_PER_UNIT), len(shards))
        self._units = [shards[first::count] for first in range(count)]
        self.unit_sizes = [_tokens(unit) for unit in self._units]

    def pieces(self, unit: int, seed: np.uint64) -> list[Piece[Examples]]:
        random = np.random.default_rng(seed)
        stream = np.concatenate([self._read(shard, random) for shard in self._units[unit]])
        positions = np.flatnonzero(stream != self._edge)
        random.shuffle(positions)
        batches = (
            positions[start : start + self._batch_size]
            for start in range(0, len(positions), self._batch_size)
        )
        return [
            Piece(len(some), partial(self._make_examples, stream, some, derive_seed(int(seed), at)))
            for at, some in enumerate(batches)
        ]


def _tokens(shards: Sequence[Shard]) -> int:
    return sum(shard.file.counters["tokens"] for shard in shards)
