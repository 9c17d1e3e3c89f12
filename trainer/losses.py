"""A loss picks the output rows that a prediction is scored against."""

import math
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from lexloom.huffman import HuffmanCodes
from lexloom.jit import in_place
from lexloom.sampling import AliasTable, draw
from trainer.batches import Bags, Targets

_CROWDED_ROWS = 256
"""A row is crowded if about one example in this many writes it."""


class Loss(Protocol):
    @property
    def outputs(self) -> int:
        """How many output rows it needs."""

    @property
    def crowded(self) -> int:
        """How many of them, counted from the last, are written by a large share of examples."""

    @property
    def untrained(self) -> float:
        """An upper bound on the loss of one answer before any training."""

    def targets(self, answers: Bags, seed: np.uint64) -> Targets: ...


@dataclass(frozen=True)
class NegativeSampling:
    table: AliasTable
    negatives: int
    """For each answer."""
    most_draws: int = 1 << 30
    """An example with many answers draws no more than this, weighted to stand for all."""

    @property
    def outputs(self) -> int:
        return len(self.table.alias)

    @property
    def crowded(self) -> int:
        return self.outputs if self.outputs <= _CROWDED_ROWS * (1 + self.negatives) else 0

    @property
    def untrained(self) -> float:
        return (1 + self.negatives) * math.log(2)

    def targets(self, answers: Bags, seed: np.uint64) -> Targets:
        room = _room_for(answers, len(answers.rows) * (1 + self.negatives))
        drawn = np.empty(
            np.minimum(np.diff(answers.starts) * self.negatives, self.most_draws).sum(), np.int32
        )
        draw(self.table, seed, drawn)
        end = _add_negatives(answers, drawn, self.negatives, self.most_draws, room)
        return Targets(room.starts, room.rows[:end], room.weights[:end])


@dataclass(frozen=True)
class HierarchicalSoftmax:
    codes: HuffmanCodes

    @property
    def outputs(self) -> int:
        return len(self.codes.starts) - 1

    @property
    def crowded(self) -> int:
        return min(self.outputs, _CROWDED_ROWS)

    @property
    def untrained(self) -> float:
        return float(np.diff(self.codes.starts).max()) * math.log(2)

    def targets(self, answers: Bags, seed: np.uint64) -> Targets:
        room = _room_for(answers, _total_path_length(answers.rows, self.codes))
        _follow_paths(answers, self.codes, room)
        return room


@dataclass(frozen=True)
class Softmax:
    outputs: int

    @property
    def crowded(self) -> int:
        return self.outputs

    @property
    def untrained(self) -> float:
        return math.log(self.outputs)

    def targets(self, answers: Bags, seed: np.uint64) -> Targets:
        return Targets(*answers, np.ones(len(answers.rows), np.float32))


def _room_for(answers: Bags, size: int) -> Targets:
    starts = np.zeros(len(answers.starts), np.int64)
    return Targets(starts, np.empty(size, np.int32), np.empty(size, np.float32))


@in_place
def _add_negatives(
    answers: Bags, drawn: np.ndarray, negatives: int, most_draws: int, out: Targets
) -> int:
    end = used = np.uint64(0)
    for example in range(len(out.starts) - 1):
        first, last = np.uint64(answers.starts[example]), np.uint64(answers.starts[example + 1])
        lowest, highest = 1 << 31, 0
        for index in range(first, last):
            answer = answers.rows[index]
            lowest, highest = min(lowest, answer), max(highest, answer)
            out.rows[end], out.weights[end] = answer, 1
            end += np.uint64(1)
        wanted = int(np.int64(last - first)) * negatives
        draws = min(wanted, most_draws)
        weight = np.float32(-wanted) / np.float32(draws)
        for _ in range(draws):
            row = drawn[used]
            used += np.uint64(1)
            out.rows[end], out.weights[end] = row, weight
            # As in word2vec.c, a draw does not count against the answer that it repeats.
            if np.uint64(row - lowest) <= np.uint64(highest - lowest):
                repeats = 0
                for index in range(first, last):
                    repeats += answers.rows[index] == row
                out.weights[end] *= 1 - repeats / (last - first)
            end += np.uint64(1)
        out.starts[example + 1] = end
    return int(end)


@in_place
def _total_path_length(answers: np.ndarray, codes: HuffmanCodes) -> int:
    size = 0
    for answer in answers:
        size += codes.starts[answer + 1] - codes.starts[answer]
    return size


@in_place
def _follow_paths(answers: Bags, codes: HuffmanCodes, out: Targets) -> None:
    end = np.uint64(0)
    for example in range(len(out.starts) - 1):
        for index in range(answers.starts[example], answers.starts[example + 1]):
            answer = answers.rows[index]
            for step in range(np.uint64(codes.starts[answer]), np.uint64(codes.starts[answer + 1])):
                # As in fastText, the sigmoid is the chance of bit 1.
                out.rows[end] = codes.nodes[step]
                out.weights[end] = 1 if codes.bits[step] else -1
                end += np.uint64(1)
        out.starts[example + 1] = end
