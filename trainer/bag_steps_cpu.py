"""The fused CPU step of `BagModel`: exact gradient descent, one example at a time.

With hidden rows h_i, output rows t_j and g_ij = -lr dLoss/d(h_i . t_j), an example does

    h_i += sum_j g_ij t_j        t_j += sum_i g_ij h_i

Threads share the weights without locks, since their updates rarely meet.
"""

from typing import NamedTuple

import numpy as np

from lexloom.jit import in_place, inline, kernel
from trainer.bag_model import BagModel
from trainer.batches import Bags, Batch, Targets
from trainer.rows import add_to_row, dot, logistic, mean_of_rows, prefetch_ahead
from trainer.simd import (
    LANES,
    Index,
    Table,
    aligned_zeros,
    as_table,
    folded,
    load,
    store,
    total,
    totals,
    zeros,
)


class Scratch(NamedTuple):
    hidden: Table
    slopes: np.ndarray
    """Row-major, a row for each hidden row. Under a softmax, it holds the scores first."""
    weights: np.ndarray
    products: Table
    """For each score, a block that adds up to it."""


class CpuBagStep:
    def __init__(self, model: BagModel, output: np.ndarray | None = None) -> None:
        """`output` stands in for the model's output rows."""
        self._model = model
        self._input = as_table(model.input.detach().numpy())
        self._output = as_table(model.output.detach().numpy() if output is None else output)

    def __call__(self, batch: Batch, lr: float) -> tuple[float, int]:
        model = self._model
        if not len(batch.inputs.rows):
            return 0.0, 0
        hidden = 1 if model.pooled else int(np.diff(batch.inputs.starts).max())
        targets = len(self._output) if model.softmax else int(np.diff(batch.targets.starts).max())
        slopes, weights = aligned_zeros(2, cells := hidden * targets + LANES)
        products = as_table(aligned_zeros(1 if model.softmax else cells, LANES))
        scratch = Scratch(as_table(aligned_zeros(hidden, model.dim)), slopes, weights, products)
        descend = _softmax_step if model.softmax else _sigmoid_step
        options = model.pooled, model.whole_gradient, np.float32(lr)
        loss = descend(self._input, self._output, batch.inputs, batch.targets, scratch, *options)
        return loss, model.predictions(batch)


@in_place
def _sigmoid_step(
    inputs: Table,
    outputs: Table,
    bags: Bags,
    targets: Targets,
    scratch: Scratch,
    pooled: bool,
    whole_gradient: bool,
    lr: np.float32,
) -> float:
    hidden, slopes, weights, products = scratch
    loss = 0.0
    for example in range(len(bags.starts) - 1):
        start, stop = _span(bags.starts, example)
        first, last = _span(targets.starts, example)
        count = _fill_hidden(inputs, bags.rows, start, stop, pooled, hidden)

        cells = np.uint64(0)
        for i in range(count):
            row = load(hidden, i)
            for j in range(first, last):
                store(products, cells, folded(row * load(outputs, targets.rows[j])))
                weights[cells] = targets.weights[j]
                cells += np.uint64(1)
        store(weights, cells, zeros(weights))
        losses = zeros(slopes)
        for cell in range(0, np.int64(cells), LANES):
            cell_losses, cell_slopes = logistic(totals(products, cell), load(weights, cell))
            losses += cell_losses
            store(slopes, cell, cell_slopes * lr)
        loss += total(losses)

        _descend_inputs(
            inputs, bags.rows, start, stop, outputs, targets.rows, first, last,
            slopes, pooled, whole_gradient,
        )  # fmt: skip
        _descend_outputs(outputs, targets.rows, first, last, hidden, count, slopes)
    return loss


@kernel
def _softmax_step(
    inputs: Table,
    outputs: Table,
    bags: Bags,
    targets: Targets,
    scratch: Scratch,
    pooled: bool,
    whole_gradient: bool,
    lr: np.float32,
) -> float:
    hidden, slopes, _, _ = scratch
    every_row = np.arange(len(outputs), dtype=np.int32)
    first, last = np.uint64(0), np.uint64(len(outputs))
    loss = 0.0
    for example in range(len(bags.starts) - 1):
        start, stop = _span(bags.starts, example)
        count = _fill_hidden(inputs, bags.rows, start, stop, pooled, hidden)
        for i in range(count):
            row, scores = load(hidden, i), slopes[i * last : (i + np.uint64(1)) * last]
            for j in range(first, last):
                scores[j] = dot(row, load(outputs, j))
            loss += _softmax_slopes(scores, targets, example, lr)
        _descend_inputs(
            inputs, bags.rows, start, stop, outputs, every_row, first, last,
            slopes, pooled, whole_gradient,
        )  # fmt: skip
        _descend_outputs(outputs, every_row, first, last, hidden, count, slopes)
    return loss


@inline
def _softmax_slopes(scores: np.ndarray, targets: Targets, example: int, lr: np.float32) -> float:
    """Replace scores by lr (w_j - sum(w) p_j), and return the loss -sum_j w_j log p_j."""
    first, last = _span(targets.starts, example)
    highest = scores[0]
    for score in scores:
        highest = max(highest, score)
    mass, loss, partition = 0.0, 0.0, 0.0
    for j in range(first, last):
        mass += targets.weights[j]
        loss += targets.weights[j] * (highest - scores[targets.rows[j]])
    for index in range(len(scores)):
        scores[index] = np.exp(scores[index] - highest)
        partition += scores[index]
    for index in range(len(scores)):
        scores[index] *= np.float32(-lr * mass / partition)
    for j in range(first, last):
        scores[targets.rows[j]] += lr * targets.weights[j]
    return float(loss + mass * np.log(partition))


@inline
def _span(starts: np.ndarray, example: int) -> tuple[Index, Index]:
    return np.uint64(starts[np.uint64(example)]), np.uint64(starts[np.uint64(example + 1)])


@inline
def _fill_hidden(
    inputs: Table, rows: np.ndarray, start: Index, stop: Index, pooled: bool, hidden: Table
) -> Index:
    if pooled:
        store(hidden, 0, mean_of_rows(inputs, rows, start, stop))
        return np.uint64(1)
    for index in range(start, stop):
        store(hidden, index - start, load(inputs, rows[index]))
    return np.uint64(stop - start)


@inline
def _descend_inputs(
    inputs: Table,
    rows: np.ndarray,
    start: Index,
    stop: Index,
    outputs: Table,
    target_rows: np.ndarray,
    first: Index,
    last: Index,
    slopes: np.ndarray,
    pooled: bool,
    whole_gradient: bool,
) -> None:
    cell = np.uint64(0)
    change = zeros(inputs)
    for index in range(start, stop):
        prefetch_ahead(inputs, rows, index)
        if index == start or not pooled:
            change = zeros(inputs)
            for j in range(first, last):
                change += slopes[cell] * load(outputs, target_rows[j])
                cell += np.uint64(1)
            if pooled and not whole_gradient:
                change *= np.float32(1) / np.float32(stop - start)
        add_to_row(inputs, rows[index], change)


@inline
def _descend_outputs(
    outputs: Table,
    rows: np.ndarray,
    first: Index,
    last: Index,
    hidden: Table,
    count: Index,
    slopes: np.ndarray,
) -> None:
    for j in range(first, last):
        prefetch_ahead(outputs, rows, j)
        change, cell = zeros(outputs), j - first
        for i in range(count):
            change += slopes[cell] * load(hidden, i)
            cell += last - first
        add_to_row(outputs, rows[j], change)
