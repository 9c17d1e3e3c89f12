"""What NNLM and C&W have in common: a large table of rows, and a few small dense layers."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

FIRST_SQUARES = 0.1
_ROW_SPREAD = 0.05


class Examples(NamedTuple):
    """The input of one update."""

    contexts: np.ndarray
    """For each example, the ids of the rows that are concatenated."""
    candidates: np.ndarray
    """The ids of the rows that the contexts choose among."""
    answers: tuple[np.ndarray, ...]
    """Which choices are right, in the model's own terms."""


class Network(nn.Module):
    """The optimisers' state is in buffers, so that checkpoints hold it."""

    squares: Tensor
    """AdaGrad's sums of mean squared gradients: for each row, as a context and as a candidate."""
    updates: Tensor
    """With each layer's two moments, Adam's state."""

    def __init__(
        self, rows: int, dim: int, layers: Mapping[str, np.ndarray], random: np.random.Generator
    ) -> None:
        super().__init__()
        table = random.standard_normal((rows, dim), np.float32)
        table *= _ROW_SPREAD
        self.table = nn.Parameter(torch.from_numpy(table))
        self.layers = nn.ParameterDict(
            {name: torch.tensor(start, dtype=torch.float32) for name, start in layers.items()}
        )
        self.register_buffer("squares", torch.full((2, rows), FIRST_SQUARES))
        self.register_buffer("updates", torch.zeros(len(layers)))
        for name, start in layers.items():
            self.register_buffer(f"{name}_moments", torch.zeros(2, *start.shape))

    def forward(self, examples: Examples) -> Tensor:
        """The summed loss."""
        contexts, candidates = (
            functional.embedding(self.tensor(ids), self.table, sparse=True) for ids in examples[:2]
        )
        answers = [self.tensor(each) for each in examples.answers]
        return self.loss(contexts, candidates, dict(self.layers), answers)

    def loss(
        self,
        contexts: Tensor,
        candidates: Tensor,
        layers: Mapping[str, Tensor],
        answers: Sequence[Tensor],
    ) -> Tensor:
        """The summed loss, from rows that are already looked up. A step gives copies of them."""
        raise NotImplementedError

    def tensor(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(self.table.device, non_blocking=True)


def random_layer(random: np.random.Generator, *shape: int, inputs: int) -> np.ndarray:
    return random.normal(0, inputs**-0.5, shape)
