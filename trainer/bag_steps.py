"""Choose the step that trains a `BagModel`."""

from trainer.bag_model import BagModel
from trainer.bag_steps_cpu import CpuBagStep
from trainer.bag_steps_torch import TorchBagStep
from trainer.batches import Batch
from trainer.crowded_rows import CrowdedRowsStep
from trainer.devices import can_use_triton, move_to
from trainer.loop import Step

_MOST_FUSED_CLASSES = 4096
_ROWS_WORTH_COPYING = range(32, 8193)
"""Fewer are too small a part of the work to hold threads up, and more take too much memory."""


def bag_step(
    model: BagModel, kind: str, device: str, threads: int = 1, crowded: int = 0
) -> Step[Batch]:
    """Move the model to the device, and return its `fused` or `torch` step there."""
    move_to(model, device)
    if kind == "fused" and device == "cpu":
        if threads > 1 and crowded in _ROWS_WORTH_COPYING:
            return CrowdedRowsStep(model, crowded, threads)
        return CpuBagStep(model)
    # A softmax over a vocabulary is a large dense product, which PyTorch does best.
    is_dense = model.softmax and (not model.pooled or len(model.output) > _MOST_FUSED_CLASSES)
    if kind == "fused" and not is_dense and can_use_triton():
        from trainer.gpu.bag_step import TritonBagStep

        return TritonBagStep(model)
    return TorchBagStep(model)
