"""Between a network and the arrays of a model folder."""

from collections.abc import Sequence

import numpy as np

from lexloom.model_files import StoredModel
from trainer.alignment import common_rows
from trainer.neural.network import Network

KEPT_SHARE = 0.5
"""Of the rows, at a warm start. Kept whole, they would fit the old text closer at each release."""


def stored_arrays(model: Network, counts: np.ndarray) -> tuple[dict[str, np.ndarray], list[str]]:
    """The arrays, and the names of those that turn with the vector space."""
    table = model.table.detach().cpu().numpy()
    # All rows share one large direction that says nothing about a word.
    mean = table[: len(counts)].mean(axis=0, dtype=np.float64).astype(np.float32)
    table -= mean
    arrays = {"vectors": table[: len(counts)], "marks": table[len(counts) :], "mean": mean}
    arrays |= {name: layer.detach().cpu().numpy() for name, layer in model.layers.items()}
    if "direct" in arrays:
        # Its input and its output both turn, and only an array's last axis can.
        arrays["direct_axes"] = np.eye(len(mean), dtype=np.float32)
    turning = [name for name, array in arrays.items() if array.ndim > 1 or name == "mean"]
    return arrays | {"counts": counts}, turning


def start_from(earlier: StoredModel, model: Network, words: Sequence[str], marks: int) -> None:
    """Copy the rows by word, the first `marks` rows after them, and the layers."""
    arrays, table = dict(earlier.arrays), model.table.detach().numpy()
    old, new = common_rows(earlier.words, words, earlier.size)
    table[new] = KEPT_SHARE * (arrays["vectors"][old] + arrays["mean"])
    table[len(words) :][:marks] = KEPT_SHARE * (arrays["marks"][:marks] + arrays["mean"])
    if "direct" in arrays:
        arrays["direct"] = np.tensordot(arrays["direct_axes"].T, arrays["direct"], 1)
    for name, layer in model.layers.items():
        if name != "head_bias":  # The head has other words now. Their counts are a good start.
            layer.detach().numpy()[:] = arrays[name]
