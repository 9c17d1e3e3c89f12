"""Overlap the host's work and the copies with the kernels.

Kernels run one after another on the default stream, so that only one batch's updates collide.
"""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
import torch
from torch import Tensor

_one_launch_at_a_time = threading.Lock()


def upload(arrays: Sequence[np.ndarray], device: torch.device) -> list[Tensor]:
    """Copy through pinned memory, on a stream that does not hold up the kernels."""
    if device.type == "cpu":  # Under Triton's interpreter.
        return [torch.tensor(array) for array in arrays]
    pinned = [_pinned(array) for array in arrays]
    with torch.cuda.stream(torch.cuda.Stream(device, priority=-1)):
        tensors = [tensor.to(device, non_blocking=True) for tensor in pinned]
        _wait(device)
    for tensor in tensors:
        tensor.record_stream(torch.cuda.default_stream(device))
    return tensors


@contextmanager
def launching(device: torch.device) -> Iterator[None]:
    """Triton launches on the thread's current GPU, whichever one the tensors are on."""
    with _one_launch_at_a_time, torch.cuda.device(device if device.type == "cuda" else -1):
        yield


def download(number: Tensor) -> float:
    """Like `float`, but the thread sleeps until the kernels before it are done."""
    if not number.is_cuda:
        return float(number)
    on_host = number.to("cpu", non_blocking=True)
    _wait(number.device)
    return float(on_host)


def _wait(device: torch.device) -> None:
    torch.cuda.current_stream(device).record_event(torch.cuda.Event(blocking=True)).synchronize()


def _pinned(array: np.ndarray) -> Tensor:
    # `Tensor.pin_memory` would copy with a pool of threads for each of ours.
    pinned = torch.empty(array.shape, dtype=getattr(torch, array.dtype.name), pin_memory=True)
    np.copyto(pinned.numpy(), array)
    return pinned
