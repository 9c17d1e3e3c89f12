"""The row operations that all CPU steps are built from."""

import numpy as np

from lexloom.jit import inline
from trainer.simd import Table, Vector, copysign, load, minimum, prefetch, store, total, zeros

_ROWS_AHEAD = np.uint64(16)


@inline
def dot(left: Vector, right: Vector) -> float:
    return total(left * right)


@inline
def add_to_row(table: Table, row: int, change: Vector) -> None:
    store(table, row, load(table, row) + change)


@inline
def mean_of_rows(table: Table, rows: np.ndarray, start: int, stop: int) -> Vector:
    summed = zeros(table)
    for index in range(start, stop):
        prefetch_ahead(table, rows, index)
        summed += load(table, rows[index])
    return summed * (np.float32(1) / np.float32(stop - start))


@inline
def prefetch_ahead(table: Table, rows: np.ndarray, index: int) -> None:
    """One row at a time, among other work. A burst of them would stall the processor."""
    prefetch(table, rows[min(np.uint64(index) + _ROWS_AHEAD, np.uint64(len(rows) - 1))])


@inline
def logistic(scores: Vector, weights: Vector) -> tuple[Vector, Vector]:
    """The loss |w| softplus(-sign(w) s) of each score, and its slope downhill.

    With e = exp(-|s|), the loss is |w| log(1 + e) + max(-ws, 0), and sigmoid(s) is
    1/2 + sign(s) (1 / (1 + e) - 1/2). Neither overflows, however large the score.
    """
    sizes = copysign(weights, 1.0)
    # exp(|s|) as the 64th power of a short series. Past 20, e is below float32's precision.
    y = minimum(copysign(scores, 1.0), 20.0) * (1 / 64)
    power = 1.0 + y * (1.0 + y * (1 / 2 + y * (1 / 6 + y * (1 / 24 + y * (1 / 120)))))
    for _ in range(6):
        power = power * power
    slopes = 0.5 * weights - sizes * copysign(0.5 - 1.0 / (1.0 + power), scores)
    # log(1 + e) = 2 artanh(z)
    z = 1.0 / (1.0 + 2.0 * power)
    zz = z * z
    logarithm = z * (2.0 + zz * (2 / 3 + zz * (2 / 5 + zz * (2 / 7 + zz * (2 / 9)))))
    margins = weights * scores
    return sizes * logarithm + 0.5 * (copysign(margins, 1.0) - margins), slopes
