"""The fused GPU step of `BagModel`."""

import torch
from torch import Tensor

from trainer.bag_model import BagModel
from trainer.batches import Batch
from trainer.collisions import damping, hits
from trainer.gpu.bag_kernels import descend_each, descend_pooled
from trainer.gpu.feeding import download, launching, upload
from trainer.gpu.tiles import tile_shape

MOST_PROGRAMS = 2048
# Batches shrink with the corpus, so this keeps a small corpus from being trained all at once.
EXAMPLES_PER_PROGRAM = 128


class TritonBagStep:
    def __init__(self, model: BagModel) -> None:
        self._model = model

    def __call__(self, batch: Batch, lr: float) -> tuple[float, int]:
        if not len(batch.inputs.rows):
            return 0.0, 0
        device = self._model.input.device
        tensors = upload([*batch.inputs, *batch.targets], device)
        with launching(device):
            loss = self._launch(lr, tensors)
        return download(loss), self._model.predictions(batch)

    def _launch(self, lr: float, batch: list[Tensor]) -> Tensor:
        model = self._model
        input_starts, input_rows, _, target_rows, target_weights = batch
        examples = len(input_starts) - 1
        programs = min(max(examples // EXAMPLES_PER_PROGRAM, 1), MOST_PROGRAMS)

        # How many other programs are working on each row at any moment.
        share = (programs - 1) / examples
        hidden_rows = 1 if model.pooled else len(input_rows) / examples
        input_hits = hits(model.input, input_rows, share)
        if model.softmax:
            output_hits = torch.full_like(model.output[:, 0], programs - 1)
        else:
            output_hits = hits(
                model.output, target_rows, target_weights.abs() * (share * hidden_rows)
            )

        losses = torch.empty(programs, device=model.input.device)
        arguments = model.input, model.output, damping(input_hits), damping(output_hits), *batch
        shape = tile_shape(model.input.shape[1])
        if model.pooled:
            descend_pooled[(programs,)](
                *arguments, losses, examples, lr, len(model.output),
                SOFTMAX=model.softmax, WHOLE_GRADIENT=model.whole_gradient, **shape,
            )  # fmt: skip
        else:
            descend_each[(programs,)](*arguments, losses, examples, lr, **shape)
        return losses.sum()
