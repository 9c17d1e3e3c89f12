"""Keep threads from fighting over output rows that most examples write.

Each batch trains a copy of those rows, and its change is then merged into the shared ones. Simply
adding changes that were made at the same time diverges. So a change leaves out what others have
already done, and is weighted by its share of all their squared lengths, which averages their noise.
A row that only one batch had much to say about, such as a rare label's, gets that whole change.
"""

import threading
from queue import SimpleQueue
from typing import NamedTuple

import numpy as np
import torch

from trainer.bag_model import BagModel
from trainer.bag_steps_cpu import CpuBagStep
from trainer.batches import Batch
from trainer.simd import aligned_zeros

_WHOLE_CHANGES = 2
"""Equal changes made at the same time weigh as much as this many together."""
_BATCHES_PER_NEW_COPY = 24
"""Rows change fastest at first, when a batch loses most by not seeing the others."""


class _Copy(NamedTuple):
    rows: np.ndarray
    step: CpuBagStep
    shift: int
    """How far from the shared rows the step finds these."""


class CrowdedRowsStep:
    def __init__(self, model: BagModel, crowded: int, threads: int) -> None:
        """The last `crowded` output rows are copied. Under a softmax, that must be all."""
        size = len(model.output)
        # The copies follow the model's rows, so that the kernel reaches them by number.
        memory = aligned_zeros(size + threads * crowded, model.dim)
        memory[:size] = model.output.detach().numpy()
        model.output.data = torch.from_numpy(memory[:size])
        self._first, self._shared = size - crowded, memory[size - crowded : size]
        self._merging, self._merged = threading.Lock(), 0
        self._squares = np.zeros(crowded)
        """For each row, the squared lengths of all its changes so far."""
        self._held_back: list[_Copy] = []
        for number, rows in enumerate(np.split(memory[size:], threads), 1):
            table, shift = (memory, number * crowded) if self._first else (rows, 0)
            self._held_back.append(_Copy(rows, CpuBagStep(model, table), shift))
        self._free = SimpleQueue[_Copy]()
        self._free.put(self._held_back.pop())

    def __call__(self, batch: Batch, lr: float) -> tuple[float, int]:
        own = self._free.get()
        try:
            rows = batch.targets.rows
            if own.shift:
                rows = rows + (rows >= self._first) * np.int32(own.shift)
            before, squares_before = self._shared.copy(), self._squares.copy()
            own.rows[:] = before
            result = own.step(Batch(batch.inputs, batch.targets._replace(rows=rows)), lr)
            self._merge(own.rows - before, before, squares_before)
            return result
        finally:
            self._free.put(own)

    def _merge(self, change: np.ndarray, before: np.ndarray, squares_before: np.ndarray) -> None:
        with self._merging:
            weights = merge_weights(change, self._shared - before, self._squares - squares_before)
            self._shared += change * weights[:, None]
            self._squares += np.vecdot(change, change)
            if self._held_back and self._merged % _BATCHES_PER_NEW_COPY == 0:
                self._free.put(self._held_back.pop())
            self._merged += 1


def merge_weights(change: np.ndarray, moved: np.ndarray, other_squares: np.ndarray) -> np.ndarray:
    """How much of each row's change to add, given what other batches did to the row meanwhile."""
    squares = np.maximum(np.vecdot(change, change), 1e-30)
    left_to_do = 1 - (np.vecdot(change, moved) / squares).clip(0, 1)
    share = np.minimum(_WHOLE_CHANGES * squares / (squares + other_squares), 1)
    return np.asarray(left_to_do * share, np.float32)
