"""Where in a stream of ids each word stands."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lexloom.jit import in_place
from lexloom.vocabulary import BREAK


class WordPositions(NamedTuple):
    """Word w stands at `positions[starts[w]:starts[w + 1]]` of the stream."""

    stream: np.ndarray
    starts: np.ndarray
    positions: np.ndarray


def index_positions(streams: Sequence[np.ndarray], words: int) -> WordPositions:
    stream = np.concatenate([np.array([BREAK], np.int32), *streams])
    index = WordPositions(stream, np.zeros(words + 2, np.int64), np.empty(len(stream), np.uint32))
    _sort_positions(index)
    return index


@in_place
def _sort_positions(index: WordPositions) -> None:
    """A counting sort. Shifted by one, BREAK is a word like any other, and comes first."""
    stream, starts, positions = index
    for word in stream:
        starts[np.uint32(word + 2)] += 1
    for word in range(1, len(starts)):
        starts[word] += starts[word - 1]
    for position in range(len(stream)):
        slot = np.uint32(stream[position] + 1)
        positions[np.uint64(starts[slot])] = position
        starts[slot] += 1
