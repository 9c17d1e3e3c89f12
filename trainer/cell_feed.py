"""Stream the co-occurrence matrix as GloVe's cells, in an order that suits a processor's caches.

A shard has all the cells of some rows of the lower triangle. Each piece takes one class
of its columns and shuffles them a few rows at a time. The vectors in use then stay in cache, and
threads seldom share any.
"""

import math
from functools import partial

import numpy as np

from lexloom.jit import in_place, inline
from lexloom.randomness import below, derive_seed, random_bits
from lexloom.shards import Shard
from lexloom.sparse_rows import SparseRows
from schemas.matrix_readers import read_lower_triangle
from trainer.glove_model import Cells
from trainer.loop import Piece
from trainer.unit_cache import UnitCache

_CLASSES = 16
_SHUFFLED_TOGETHER = 1 << 10
_HALF_CELL = np.dtype([("row", np.int32), ("col", np.int32), ("log_count", np.float32)])


class CellFeed:
    def __init__(self, shards: list[Shard], x_max: float, alpha: float) -> None:
        self._shards, self._x_max, self._alpha = shards, x_max, alpha
        self.unit_sizes = [shard.file.rows for shard in shards]
        self._blocks = UnitCache(self._read)

    def pieces(self, unit: int, seed: np.uint64) -> list[Piece[Cells]]:
        rows, starts, cols, log_counts = self._blocks[unit]
        pieces = []
        for kind in np.random.default_rng(seed).permutation(_CLASSES).tolist():
            bounds = starts[kind * len(rows) : (kind + 1) * len(rows) + 1]
            if size := int(bounds[-1] - bounds[0]):
                block = SparseRows(rows, bounds, cols, log_counts)
                pieces.append(Piece(size, partial(self._cells, block, int(seed), kind)))
        return pieces

    def _read(self, unit: int) -> tuple[np.ndarray, ...]:
        """Like `SparseRows` of log counts, but `starts` runs through the rows once per class."""
        half = read_lower_triangle(self._shards[unit])
        sizes = np.zeros((_CLASSES, len(half.rows)), np.int64)
        _count_classes(half, sizes)
        starts = np.append(0, sizes.cumsum())
        cols, counts = np.empty(starts[-1], np.int32), np.empty(starts[-1], np.float32)
        _sort_by_class(half, starts[:-1].reshape(sizes.shape).copy(), cols, counts)
        return half.rows, starts, cols, np.log(counts, out=counts)

    def _cells(self, block: SparseRows, *seed: int) -> Cells:
        size = int(block.starts[-1] - block.starts[0])
        shuffled = np.empty(size, _HALF_CELL)
        _shuffle(block, derive_seed(*seed), shuffled)
        room = np.empty(2 * size, np.int32), np.empty(2 * size, np.int32), np.empty(2 * size, "f4")
        end = _add_mirror_images(shuffled, *room)
        rows, cols, log_counts = (each[:end] for each in room)
        # min(x / x_max, 1) ** alpha, in the operations that NumPy vectorises.
        weights = log_counts - np.float32(math.log(self._x_max))
        np.minimum(weights, 0, out=weights)
        weights *= self._alpha
        return Cells(rows, cols, log_counts, np.exp(weights, out=weights))


@inline
def _class_of(col: int) -> np.uint64:
    # Neighbouring ids stay together, since their biases share a cache line.
    return np.uint64((col >> 4) & (_CLASSES - 1))


@in_place
def _count_classes(half: SparseRows, sizes: np.ndarray) -> None:
    for index in range(len(half.rows)):
        for cell in range(np.uint64(half.starts[index]), np.uint64(half.starts[index + 1])):
            sizes[_class_of(half.cols[cell]), np.uint64(index)] += 1


@in_place
def _sort_by_class(
    half: SparseRows, places: np.ndarray, cols: np.ndarray, counts: np.ndarray
) -> None:
    for index in range(len(half.rows)):
        for cell in range(np.uint64(half.starts[index]), np.uint64(half.starts[index + 1])):
            segment = _class_of(half.cols[cell]), np.uint64(index)
            place = np.uint64(places[segment])
            cols[place], counts[place] = half.cols[cell], half.values[cell]
            places[segment] += 1


@in_place
def _shuffle(block: SparseRows, seed: np.uint64, out: np.ndarray) -> None:
    """Fisher and Yates's shuffle, from the inside out, within each run of cells."""
    size, first = 0, 0
    for index in range(len(block.rows)):
        for cell in range(np.uint64(block.starts[index]), np.uint64(block.starts[index + 1])):
            if size - first == _SHUFFLED_TOGETHER:
                first = size
            place = np.uint64(first + below(random_bits(seed, size), size - first + 1))
            out[np.uint64(size)] = out[place]
            chosen = out[place]
            chosen.row, chosen.col = block.rows[index], block.cols[cell]
            chosen.log_count = block.values[cell]
            size += 1


@in_place
def _add_mirror_images(
    halves: np.ndarray, rows: np.ndarray, cols: np.ndarray, log_counts: np.ndarray
) -> int:
    end = np.uint64(0)
    for half in halves:
        rows[end], cols[end], log_counts[end] = half.row, half.col, half.log_count
        end += np.uint64(half.row != half.col)
        rows[end], cols[end], log_counts[end] = half.col, half.row, half.log_count
        end += np.uint64(1)
    return int(end)
