"""The words around a position, as a network's input of fixed width."""

import numpy as np

from lexloom.jit import in_place


def neighbours(
    stream: np.ndarray, positions: np.ndarray, before: int, after: int, edge: int
) -> np.ndarray:
    """For each position, the ids before it and then after it, each side from the nearest.

    The id `edge` bounds a sentence, and fills the places beyond it.
    """
    found = np.full((len(positions), before + after), edge, np.int32)
    _walk(stream, positions.astype(np.int64, copy=False), before, edge, found)
    return found


@in_place
def _walk(
    stream: np.ndarray, positions: np.ndarray, before: int, edge: int, found: np.ndarray
) -> None:
    for row in range(len(positions)):
        position = positions[row]
        for distance in range(min(before, position)):
            word = stream[position - 1 - distance]
            if word == edge:
                break
            found[row, distance] = word
        for distance in range(min(found.shape[1] - before, len(stream) - 1 - position)):
            word = stream[position + 1 + distance]
            if word == edge:
                break
            found[row, before + distance] = word
