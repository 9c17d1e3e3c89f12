"""Rotate a vector model onto an earlier one, so that vectors stored from that stay comparable."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from lexloom.model_files import StoredModel
from lexloom.nearest import unit
from trainer.job import TrainedModel

_FITTED_WORDS = 10_000
_ROWS_AT_ONCE = 1 << 16


def aligned(trained: TrainedModel, earlier: StoredModel) -> TrainedModel:
    """Every matrix turns by the same rotation, which leaves all of the model's scores unchanged."""
    names = trained.details.get("vector_arrays", [])
    if not names or not same_space(trained.arrays["vectors"], earlier):
        return trained
    old, new = common_rows(earlier.words, trained.words, _FITTED_WORDS)
    source, target = trained.arrays["vectors"][new], earlier.arrays["vectors"][old]
    if not (np.isfinite(source).all() and np.isfinite(target).all()):
        return trained  # The gate reports it.
    rotation = procrustes(unit(source), unit(target))
    turned = {name: _rotate(trained.arrays[name], rotation) for name in names}
    return replace(trained, arrays={**trained.arrays, **turned})


def same_space(vectors: np.ndarray, earlier: StoredModel) -> bool:
    return "vectors" in earlier.arrays and earlier.arrays["vectors"].shape[1] == vectors.shape[1]


def common_rows(
    earlier: Sequence[str], later: Sequence[str], limit: int
) -> tuple[np.ndarray, np.ndarray]:
    """The rows in each model of those of the earlier one's commonest words that both have."""
    rows = {word: row for row, word in enumerate(earlier[:limit])}
    pairs = sorted((rows[word], row) for row, word in enumerate(later) if word in rows)
    old, new = np.array(pairs, np.int64).reshape(-1, 2).T
    return old, new


def procrustes(source: np.ndarray, target: np.ndarray) -> np.ndarray:
    """The orthogonal R that minimises |source R - target|: U V' for source' target = U S V'."""
    product = source.T.astype(np.float64) @ target
    # Directions that too few words leave undecided stay where they are.
    left, _, right = np.linalg.svd(product + 1e-9 * np.eye(len(product)))
    return left @ right


def _rotate(array: np.ndarray, rotation: np.ndarray) -> np.ndarray:
    """In place where it may be, since n-gram rows can take gigabytes."""
    array = array if array.flags.writeable else array.copy()
    rows, rotation = np.atleast_2d(array), rotation.astype(array.dtype)
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        rows[start : start + _ROWS_AT_ONCE] = rows[start : start + _ROWS_AT_ONCE] @ rotation
    return array
