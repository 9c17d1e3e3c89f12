"""Count which words stand near which.

The matrix is symmetric, so only its lower triangle is counted: each word's row holds itself and
the commoner words. An index of positions lets a row be finished in one go, in a dense array that
stays in cache, so no pair is ever hashed or sorted.
"""

import math
from collections.abc import Sequence
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lexloom.columns import strings
from lexloom.jit import in_place, inline
from lexloom.prefetch import prefetch_item
from lexloom.sparse_rows import SparseRows, add_to_cell, filled, finish_row, pooled, room_for
from lexloom.vocabulary import BREAK
from lexloom.word_positions import WordPositions

type DistanceWeight = Literal["harmonic", "flat", "ramp"]

_AHEAD = np.uint64(8)


def fixed_point_one(window: int) -> int:
    """The integer that stands for a weight of 1.

    Flat and ramp weights are exact, and so is 1/distance up to 16. Beyond, it is within 1e-6.
    """
    return math.lcm(*range(1, 17)) * window


def distance_weights(kind: DistanceWeight, window: int) -> np.ndarray:
    """The fixed-point weight of each distance from 1 to `window`."""
    distances = np.arange(1, window + 1)
    weights = {
        "harmonic": 1 / distances,
        "flat": np.ones(window),
        "ramp": (window + 1 - distances) / window,
    }
    return np.rint(weights[kind] * fixed_point_one(window)).astype(np.int64)


def is_among(words: pa.Array, stop_words: Sequence[str]) -> np.ndarray:
    """Which words, in whatever case, are in a list of lower-case words."""
    return np.asarray(pc.is_in(pc.utf8_lower(words), strings(stop_words)))


def count_rows(index: WordPositions, rows: np.ndarray, weights: np.ndarray) -> SparseRows:
    """These rows of the lower triangle, in fixed point."""
    counts = index.starts[rows + 1] - index.starts[rows]
    rows, counts = rows[counts > 0], counts[counts > 0]
    room = room_for(rows, int(np.minimum(2 * len(weights) * counts, rows + 1).sum()))
    near = np.empty(max(1 << 10, 4 * len(weights)), np.uint64)
    _count_rows(index, weights, near, np.zeros(len(index.starts), np.int64), room)
    return filled(room)


def both_halves(lower: SparseRows, window: int) -> tuple[np.ndarray, ...]:
    """The rows, columns and float weights of these cells, and then of their mirror images."""
    room = [pooled(2 * len(lower.cols), kind) for kind in (np.int32, np.int32, np.float32)]
    end = _mirror(lower, 1 / fixed_point_one(window), *room)
    return tuple(each[:end] for each in room)


@in_place
def _mirror(
    lower: SparseRows, unit: float, rows: np.ndarray, cols: np.ndarray, weights: np.ndarray
) -> int:
    end = np.uint64(len(lower.cols))
    for index, row in enumerate(lower.rows):
        for cell in range(np.uint64(lower.starts[index]), np.uint64(lower.starts[index + 1])):
            col, weight = lower.cols[cell], lower.values[cell] * unit
            rows[cell], cols[cell], weights[cell] = row, col, weight
            rows[end], cols[end], weights[end] = col, row, weight
            end += np.uint64(row != col)
    return int(end)


@in_place
def _count_rows(
    index: WordPositions, weights: np.ndarray, near: np.ndarray, sums: np.ndarray, out: SparseRows
) -> None:
    end, most = np.uint64(0), np.uint64(len(near) - 2 * len(weights))
    last_of_all = np.uint64(len(index.positions) - 1)
    for place in range(len(out.rows)):
        row = out.rows[place]
        occurrence, last = np.uint64(index.starts[row]), np.uint64(index.starts[row + 1])
        while occurrence < last:
            size = np.uint64(0)
            while occurrence < last and size < most:
                coming = index.positions[min(occurrence + _AHEAD, last_of_all)]
                for offset in (-len(weights), 0, len(weights)):
                    prefetch_item(index.stream, coming + offset)
                position = np.int64(index.positions[occurrence])
                size = _list_neighbours(index.stream, position, -1, weights, near, size)
                size = _list_neighbours(index.stream, position, 1, weights, near, size)
                occurrence += np.uint64(1)
            for each in range(size):
                col, weight = np.uint32(near[each]), np.int64(near[each] >> np.uint64(32))
                end = add_to_cell(sums, out.cols, end, col, weight)
        finish_row(sums, out, place, end)


@inline
def _list_neighbours(
    stream: np.ndarray,
    position: np.int64,
    step: int,
    weights: np.ndarray,
    near: np.ndarray,
    size: np.uint64,
) -> np.uint64:
    """Append the words on one side that belong in the lower triangle, each below its weight."""
    row = stream[np.uint64(position)]
    for weight in weights:
        position += step
        col = stream[np.uint64(position)]
        if col == BREAK:
            break
        near[size] = np.uint64(weight << 32 | col)
        size += np.uint64(col <= row)
    return size
