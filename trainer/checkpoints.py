"""Save and restore a model in training."""

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict, dataclass, field

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file

from lexloom.errors import LexloomError
from lexloom.manifest import FORMAT_STAMP, Checksum
from lexloom.storage import Location


@dataclass
class Progress:
    units_per_epoch: int
    units_done: int = 0
    """Counted through all epochs."""
    losses: list[float] = field(default_factory=list)
    predictions: list[int] = field(default_factory=list)
    """With `losses`, the sums of each epoch."""


def save_checkpoint(
    location: Location, arrays: Mapping[str, np.ndarray], progress: Progress
) -> None:
    described = json.dumps(asdict(progress))
    metadata = {
        **FORMAT_STAMP,
        "progress": described,
        "checksum": _checksum(map(arrays.__getitem__, sorted(arrays)), described),
    }
    with location.create_by_path() as path:
        save_file(dict(arrays), path, metadata)


def restore_checkpoint(
    location: Location, take: Callable[[str, np.ndarray], object]
) -> Progress | None:
    """Hand over the saved arrays one at a time, so that the model is never held twice."""
    if not location.info():
        return None
    damaged = LexloomError(f"{location} is truncated or was altered; delete it to train afresh")
    try:
        with safe_open(location.local_path(), "np") as saved:
            names, metadata = sorted(saved.keys()), saved.metadata()
            if (
                _checksum(map(saved.get_tensor, names), metadata["progress"])
                != metadata["checksum"]
            ):
                raise damaged
            for name in names:
                take(name, saved.get_tensor(name))
            return Progress(**json.loads(metadata["progress"]))
    except (SafetensorError, KeyError, TypeError) as error:
        raise damaged from error


def _checksum(arrays: Iterable[np.ndarray], progress: str) -> str:
    digest = Checksum(progress.encode())
    for array in arrays:
        digest.update(array.reshape(-1).view(np.uint8))
    return str(digest.hexdigest())
