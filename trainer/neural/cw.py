"""Collobert and Weston's ranking model, in plain PyTorch, and its examples."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from lexloom.language.neighbours import neighbours
from schemas.models.neural import CwSettings
from trainer.neural.network import Examples, Network, random_layer


class Cw(Network):
    """A window x scores s = v . hardtanh(Hx + d), and should beat a corrupted one by 1.

    Hx is the context's part plus the centre's. Examples come in groups that corrupt each other's
    windows with their centres, so each part is computed once. The last row pads a short line.
    """

    def __init__(self, settings: CwSettings, words: int) -> None:
        random = np.random.default_rng(settings.seed)
        dim, hidden, width = settings.dim, settings.hidden, 2 * settings.window
        layers = {
            "hidden": random_layer(random, hidden, width, dim, inputs=width * dim),
            "centre": random_layer(random, hidden, dim, inputs=dim),
            # Where a unit is linear, it cannot relate the centre to the context.
            "hidden_bias": random.choice([-1.0, 1.0], hidden),
            "score": random_layer(random, hidden, inputs=hidden),
        }
        super().__init__(words + 1, dim, layers, random)

    def loss(
        self,
        contexts: Tensor,
        candidates: Tensor,
        layers: Mapping[str, Tensor],
        answers: Sequence[Tensor],
    ) -> Tensor:
        (weights,) = answers
        around = functional.linear(
            contexts.flatten(1), layers["hidden"].flatten(1), layers["hidden_bias"]
        ).unflatten(0, weights.shape[:2])
        centres = functional.linear(candidates, layers["centre"]).view_as(around)
        # [group, i, j] scores the context of i around the centre of j.
        hidden = functional.hardtanh(around[:, :, None] + centres[:, None])
        scores = (hidden @ layers["score"]).to(torch.promote_types(hidden.dtype, torch.float32))
        margins = scores.diagonal(dim1=1, dim2=2)[:, :, None] - scores
        return ((1 - margins).relu() * weights).sum()


def cw_examples(
    settings: CwSettings, padding: int, stream: np.ndarray, positions: np.ndarray, _: np.uint64
) -> Examples:
    """Positions come shuffled, so a group's centres are a fair draw from the text."""
    size = settings.negative + 1
    positions = np.resize(positions, -(-len(positions) // size) * size)
    centres = stream[positions]
    groups = centres.reshape(-1, size)
    # A window whose centre is replaced by the same word is not corrupted.
    weights = (groups[:, :, None] != groups[:, None]) / np.float32(settings.negative)
    contexts = neighbours(stream, positions, settings.window, settings.window, padding)
    return Examples(contexts, centres, (weights,))
