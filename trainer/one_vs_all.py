"""The loss that asks of every label, separately, whether a document has it."""

import math
from dataclasses import dataclass

import numpy as np

from trainer.batches import Bags, Targets


@dataclass(frozen=True)
class OneVsAll:
    outputs: int

    @property
    def crowded(self) -> int:
        return self.outputs

    @property
    def untrained(self) -> float:
        return self.outputs * math.log(2)

    def targets(self, answers: Bags, seed: np.uint64) -> Targets:
        examples = len(answers.starts) - 1
        starts = np.arange(examples + 1) * self.outputs
        weights = np.full(examples * self.outputs, -1, np.float32)
        weights[np.repeat(starts[:-1], np.diff(answers.starts)) + answers.rows] = 1
        return Targets(starts, np.tile(np.arange(self.outputs, dtype=np.int32), examples), weights)
