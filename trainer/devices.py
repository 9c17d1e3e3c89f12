"""Choose where to train, and say why when that fails."""

import ctypes
import importlib.util
import logging
import os
import shutil
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING

from loky import cpu_count

from lexloom.errors import LexloomError
from schemas.execution import DeviceSettings
from schemas.training import ModelSettings

if TYPE_CHECKING:
    from torch import nn

log = logging.getLogger("lexloom.train")
_needed: ContextVar[int] = ContextVar("bytes of the model in training", default=0)

# Less text takes a CPU only seconds, as does starting CUDA and Triton.
_FEWEST_TOKENS_FOR_A_GPU = 10_000_000
# Each holds a large batch in pinned memory.
_MOST_THREADS_FEEDING_A_GPU = 16


def device_and_threads(asked: DeviceSettings, model: ModelSettings, tokens: int) -> tuple[str, int]:
    # One thread promises the same weights each time, which a GPU does not give.
    gains = model.prefers_gpu and tokens >= _FEWEST_TOKENS_FOR_A_GPU and asked.threads != 1
    device = choose_device("cpu" if asked.device == "auto" and not gains else asked.device)
    if device == "cpu":
        return device, asked.threads or cpu_count()
    log.info("Training on %s", device)
    return device, asked.threads or min(cpu_count(), _MOST_THREADS_FEEDING_A_GPU)


def choose_device(name: str) -> str:
    """`cpu` or `cuda:N`. torch is imported only on a machine that has NVIDIA's driver."""
    if name == "cpu":
        return name
    if obstacle := _obstacle(int(name.partition(":")[2] or 0)):
        if name == "auto":
            return "cpu"
        raise LexloomError(f"--device {name}: {obstacle}")
    return name if ":" in name else "cuda:0"


def _obstacle(index: int) -> str | None:
    try:
        ctypes.CDLL("libcuda.so.1")
    except OSError:
        return "this machine has no NVIDIA driver"
    import torch

    if torch.version.cuda is None:
        return "this PyTorch was built without CUDA"
    with warnings.catch_warnings(record=True) as complaints:
        count = torch.cuda.device_count() if torch.cuda.is_available() else 0
    if index < count:
        return None
    reason = f": {str(complaints[0].message).splitlines()[0]}" if complaints else ""
    return f"PyTorch finds {count} GPU(s){reason}"


def can_use_triton() -> bool:
    """Whether fused GPU steps can run. If not, says that PyTorch's will."""
    missing = None
    if importlib.util.find_spec("triton") is None:
        missing = "Triton is not installed"
    elif not (os.environ.get("CC") or shutil.which("gcc") or shutil.which("clang")):
        missing = "Triton finds no C compiler"
    if missing:
        log.warning("%s, so training uses plain PyTorch, which is slower", missing)
    return missing is None


def move_to(model: nn.Module, device: str) -> None:
    """Move a model, and remember its size for `explain_memory_errors`."""
    _needed.set(sum(tensor.nbytes for tensor in model.state_dict().values()))
    model.to(device)


@contextmanager
def explain_memory_errors(device: str) -> Iterator[None]:
    advice = "lower --dim or --max-vocab"
    try:
        yield
    except MemoryError as error:
        raise LexloomError(f"out of memory ({error}); {advice}") from None
    except RuntimeError as error:
        if device == "cpu" or "out of memory" not in str(error):
            raise
        import torch

        size = torch.cuda.get_device_properties(device).total_memory
        need = f"the model needs {_needed.get() / 2**30:.2f} GiB and room for batches, and "
        need = need if _needed.get() else ""
        raise LexloomError(
            f"out of GPU memory: {need}{device} has {size / 2**30:.2f} GiB "
            f"in all; {advice}, stop other programs on it, or use --device cpu"
        ) from None
