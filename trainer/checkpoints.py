"""Save and restore a model in training."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import nn

from lexloom.errors import LexloomError
from lexloom.manifest import FORMAT_VERSION, Checksum
from lexloom.storage import Location


@dataclass
class Progress:
    units_per_epoch: int
    units_done: int = 0
    """Counted through all epochs."""
    losses: list[float] = field(default_factory=list)
    predictions: list[int] = field(default_factory=list)
    """With `losses`, the sums of each epoch."""


def save_checkpoint(location: Location, model: nn.Module, progress: Progress) -> None:
    tensors = {name: tensor.cpu() for name, tensor in model.state_dict().items()}
    described = json.dumps(asdict(progress))
    metadata = {
        "lexloom_format_version": str(FORMAT_VERSION),
        "progress": described,
        "checksum": _checksum(tensors.values(), described),
    }
    with location.create_by_path() as path:
        save_file(tensors, path, metadata)


def restore_checkpoint(location: Location, model: nn.Module) -> Progress | None:
    """Copy saved weights into the model's own tensors, on whichever device they are."""
    if not location.info():
        return None
    damaged = LexloomError(f"{location} is truncated or was altered; delete it to train afresh")
    try:
        with safe_open(location.local_path(), "pt") as saved:
            state, metadata = model.state_dict(), saved.metadata()
            found = _checksum(map(saved.get_tensor, state), metadata["progress"])
            if found != metadata["checksum"]:
                raise damaged
            for name, tensor in state.items():
                tensor.copy_(saved.get_tensor(name))
            return Progress(**json.loads(metadata["progress"]))
    except (SafetensorError, KeyError, TypeError) as error:
        raise damaged from error


def _checksum(tensors: Iterable[torch.Tensor], progress: str) -> str:
    digest = Checksum(progress.encode())
    for tensor in tensors:
        digest.update(tensor.reshape(-1).view(torch.uint8).numpy())
    return str(digest.hexdigest())
