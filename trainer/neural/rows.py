"""Look up a few rows of a network's table, and move them by AdaGrad.

A row's slopes within one update are summed first. It then moves by the rate times that sum, over
the root of the mean squares of all its sums so far.
"""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from lexloom.jit import in_place, inline
from lexloom.prefetch import prefetch_item
from trainer.neural.network import Network

_AHEAD = 8
_FLOATS_PER_LINE = 16


class TorchRows:
    """On any device."""

    def __init__(self, model: Network, dtype: torch.dtype) -> None:
        self._model, self._table, self._dtype = model, model.table.detach(), dtype

    def gather(self, ids: np.ndarray) -> Tensor:
        return functional.embedding(self._model.tensor(ids), self._table).to(self._dtype)

    def descend(self, role: int, ids: np.ndarray, slopes: Tensor, lr: float) -> None:
        rows, places = self._model.tensor(ids).long().unique(return_inverse=True)
        sums = self._table.new_zeros(len(rows), slopes.shape[1])
        sums.index_add_(0, places, slopes.to(sums.dtype))
        squares = self._model.squares[role].index_add_(0, rows, sums.square().mean(1))
        self._table.index_add_(0, rows, sums * (-lr * squares[rows].rsqrt())[:, None])


class CpuRows:
    def __init__(self, model: Network, dtype: torch.dtype) -> None:
        self._table, self._squares = model.table.detach().numpy(), model.squares.numpy()
        self._dtype = dtype

    def gather(self, ids: np.ndarray) -> Tensor:
        rows = torch.empty(*ids.shape, self._table.shape[1])
        _gather(self._table, ids.ravel(), rows.numpy().reshape(ids.size, -1))
        return rows.to(self._dtype)

    def descend(self, role: int, ids: np.ndarray, slopes: Tensor, lr: float) -> None:
        holders = np.empty(len(self._table), np.int32)
        _descend(
            self._table, self._squares[role], ids, slopes.float().contiguous().numpy(), holders, lr
        )


@in_place
def _gather(table: np.ndarray, ids: np.ndarray, rows: np.ndarray) -> None:
    for place in range(len(ids)):
        _prefetch_row(table, ids[min(place + _AHEAD, len(ids) - 1)])
        source, target = table[ids[place]], rows[place]
        for axis in range(len(source)):
            target[axis] = source[axis]


@in_place
def _descend(
    table: np.ndarray,
    squares: np.ndarray,
    ids: np.ndarray,
    slopes: np.ndarray,
    holders: np.ndarray,
    lr: float,
) -> None:
    """Sums a row's slopes in the last place that names it, which `holders` notes."""
    for place in range(len(ids)):
        holders[ids[place]] = place
    for place in range(len(ids)):
        _prefetch_row(table, ids[min(place + _AHEAD, len(ids) - 1)])
        row, slope = ids[place], slopes[place]
        if holders[row] != place:
            _add_scaled(slopes[holders[row]], slope, np.float32(1))
            continue
        square = np.float32(0)
        for axis in range(len(slope)):
            square += slope[axis] * slope[axis]
        squares[row] += square / np.float32(len(slope))
        _add_scaled(table[row], slope, np.float32(-lr) / np.sqrt(squares[row]))


@inline
def _add_scaled(target: np.ndarray, source: np.ndarray, scale: np.float32) -> None:
    for axis in range(len(source)):
        target[axis] += scale * source[axis]


@inline
def _prefetch_row(table: np.ndarray, row: int) -> None:
    for axis in range(0, table.shape[1] + _FLOATS_PER_LINE - 1, _FLOATS_PER_LINE):
        prefetch_item(table, row * table.shape[1] + axis)
