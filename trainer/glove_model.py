"""GloVe's objective, in plain PyTorch."""

from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from trainer.simd import aligned_zeros

WORD, CONTEXT, WORD_BIAS, CONTEXT_BIAS = range(4)
"""The columns of `GloveModel.squares`."""
FIRST_SQUARES = 1.0

type Column = Any
"""A NumPy array on the CPU, and a tensor on a GPU."""


class Cells(NamedTuple):
    """Cell k asks that word `rows[k]` and context `cols[k]` score `log_counts[k]`.

    Ids are int32 and the rest float32. A cell stands for itself alone, not for its mirror image.
    """

    rows: Column
    cols: Column
    log_counts: Column
    weights: Column


class GloveModel(nn.Module):
    """Rows are padded with zeros, which stay zero."""

    squares: Tensor
    """AdaGrad's sums of squared gradients. A vector has one, of its gradient's mean square."""

    def __init__(self, words: int, dim: int, seed: int = 0) -> None:
        super().__init__()
        self.dim = dim
        random = np.random.default_rng(seed)
        self.word = _random_rows(words, dim, random)
        self.context = _random_rows(words, dim, random)
        self.word_bias = nn.Parameter(torch.zeros(words, 1))
        self.context_bias = nn.Parameter(torch.zeros(words, 1))
        self.register_buffer("squares", torch.full((words, 4), FIRST_SQUARES))

    def forward(self, cells: Cells) -> Tensor:
        """The summed loss: half of each cell's weight times its squared error."""
        rows, cols, log_counts, weights = map(torch.as_tensor, cells)
        word, context, word_bias, context_bias = (
            functional.embedding(ids, table, sparse=True)
            for ids, table in zip((rows, cols, rows, cols), self.tables(), strict=True)
        )
        scores = (word * context).sum(1) + (word_bias + context_bias)[:, 0]
        return (weights * (scores - log_counts) ** 2).sum() / 2

    def tables(self) -> list[nn.Parameter]:
        """In the order of the columns of `squares`."""
        return [self.word, self.context, self.word_bias, self.context_bias]

    def arrays(self) -> list[np.ndarray]:
        """The tables, without their padding."""
        return [table.detach().cpu().numpy()[:, : self.dim] for table in self.tables()]


def _random_rows(words: int, dim: int, random: np.random.Generator) -> nn.Parameter:
    rows = aligned_zeros(words, dim)
    random.random(dtype=np.float32, out=rows)
    rows -= 0.5
    rows /= dim
    rows[:, dim:] = 0
    return nn.Parameter(torch.from_numpy(rows))
