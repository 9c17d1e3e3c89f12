"""Keep threads from fighting over the top of the Huffman tree, which every example writes.

Each batch trains a copy of those rows, and then moves the shared ones by its thread's share of the
change. Whole changes would overshoot, since each alone is enough to fit a row.
"""

import threading
from queue import SimpleQueue

import numpy as np
import torch

from trainer.bag_model import BagModel
from trainer.bag_steps_cpu import CpuBagStep
from trainer.batches import Batch
from trainer.simd import aligned_zeros

_MOST_ROWS = 256
_WORDS_PER_ROW_AND_THREAD = 4096
"""Only a row with examples to spare can afford to share its steps."""


def crowded_rows(rows: int, corpus_words: int, threads: int) -> int:
    """How many of the tree's last rows, which are its busiest, to copy."""
    if threads == 1:
        return 0
    return min(rows, _MOST_ROWS, corpus_words // (threads * _WORDS_PER_ROW_AND_THREAD))


class TreeTopStep:
    def __init__(self, model: BagModel, crowded: int, threads: int) -> None:
        rows = len(model.output)
        # The copies follow the model's rows, so that the kernel reaches them by number.
        self._rows = aligned_zeros(rows + threads * crowded, model.dim)
        self._rows[:rows] = model.output.detach().numpy()
        model.output.data = torch.from_numpy(self._rows[:rows])
        self._step = CpuBagStep(model, self._rows)
        self._first, self._top = rows - crowded, self._rows[rows - crowded : rows]
        self._threads, self._merging = threads, threading.Lock()
        self._free_offsets = SimpleQueue[int]()
        for copy in range(1, threads + 1):
            self._free_offsets.put(copy * crowded)

    def __call__(self, batch: Batch, lr: float) -> tuple[float, int]:
        offset = self._free_offsets.get()
        try:
            own, before = self._rows[self._first + offset :][: len(self._top)], self._top.copy()
            own[:] = before
            rows = batch.targets.rows
            targets = batch.targets._replace(rows=rows + (rows >= self._first) * np.int32(offset))
            result = self._step(Batch(batch.inputs, targets), lr)
            change = (own - before) / self._threads
            with self._merging:
                self._top += change
            return result
        finally:
            self._free_offsets.put(offset)
