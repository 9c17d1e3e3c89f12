"""The model behind skip-gram, CBOW, subword vectors and the classifier, in plain PyTorch."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from trainer.batches import Batch
from trainer.simd import aligned_zeros


class BagModel(nn.Module):
    """Scores input rows against output rows. Rows are padded with zeros, which stay zero."""

    def __init__(
        self,
        inputs: int,
        outputs: int,
        dim: int,
        *,
        pooled: bool,
        softmax: bool = False,
        whole_gradient: bool = True,
        seed: int | None = 0,
    ) -> None:
        """If `pooled`, an example's input rows predict as their mean; otherwise each alone.

        With `whole_gradient`, steps give each row of a mean the mean's whole gradient, as word2vec
        does, which is autograd's times the size of the bag. Without a seed, all rows start at zero.
        """
        super().__init__()
        self.dim, self.pooled, self.softmax = dim, pooled, softmax
        self.whole_gradient = whole_gradient
        start = aligned_zeros(inputs, dim)
        if seed is not None:
            np.random.default_rng(seed).random(dtype=np.float32, out=start)
            start -= 0.5
            start *= 2 / dim
            start[:, dim:] = 0
        self.input = nn.Parameter(torch.from_numpy(start))
        self.output = nn.Parameter(torch.from_numpy(aligned_zeros(outputs, dim)))

    def forward(self, batch: Batch) -> Tensor:
        """The summed loss of a batch."""
        input_rows, is_input = self._padded(batch.inputs.starts, batch.inputs.rows)
        target_rows, is_target = self._padded(batch.targets.starts, batch.targets.rows)
        weights = self._padded(batch.targets.starts, batch.targets.weights)[0] * is_target

        hidden = functional.embedding(input_rows, self.input, sparse=True) * is_input[..., None]
        if self.pooled:
            hidden = hidden.sum(1, keepdim=True) / is_input.sum(1)[:, None, None]
            is_input = is_input[:, :1]
        if self.softmax:
            log_chances = (hidden @ self.output.T).log_softmax(2)
            answers = target_rows.long()[:, None].expand(-1, hidden.shape[1], -1)
            losses = -weights[:, None] * log_chances.gather(2, answers)
        else:
            scores = hidden @ functional.embedding(target_rows, self.output, sparse=True).mT
            losses = weights.abs()[:, None] * functional.softplus(-weights.sign()[:, None] * scores)
        return (losses * is_input[..., None]).sum()

    def predictions(self, batch: Batch) -> int:
        return len(batch.inputs.starts) - 1 if self.pooled else len(batch.inputs.rows)

    def matrices(self) -> tuple[np.ndarray, np.ndarray]:
        """The input and output rows, without their padding."""
        return (
            self.input.detach().cpu().numpy()[:, : self.dim],
            self.output.detach().cpu().numpy()[:, : self.dim],
        )

    def _padded(self, starts: np.ndarray, values: np.ndarray) -> tuple[Tensor, Tensor]:
        """A row for each example, and which of its places are real."""
        device = self.input.device
        bounds = torch.tensor(starts - starts[0], device=device)
        places = bounds[:-1, None] + torch.arange(int(np.diff(starts).max()), device=device)
        is_real = places < bounds[1:, None]
        flat = torch.tensor(values[starts[0] : starts[-1]], device=device)
        return flat[places * is_real], is_real
