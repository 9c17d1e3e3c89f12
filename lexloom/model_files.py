"""A model folder: safetensors weights, words, settings and the tokenizer."""

import json
import mmap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from lexloom.errors import LexloomError
from lexloom.manifest import FORMAT_STAMP
from lexloom.stages import Draft, Stage
from lexloom.storage import MARKER_NAME, Place, locate
from lexloom.tokenizer.spec import TokenizerSpec

WEIGHTS = "weights.safetensors"
WORDS = "words.txt"
TOKENIZER = "tokenizer.json"
_DTYPES = {"F32": "<f4", "F64": "<f8", "I32": "<i4", "I64": "<i8", "U8": "u1", "U64": "<u8"}


@dataclass(frozen=True)
class StoredModel:
    stage: Stage

    @classmethod
    def open(cls, place: Place) -> Self:
        folder = locate(place)
        stage = Stage.find(folder)
        if stage and "interface" in stage.manifest.details:
            return cls(stage)
        if (folder / MARKER_NAME).info() and (names := (folder / "models").children()):
            example = folder / "models" / names[0]
            raise LexloomError(f"{folder} is a run folder; name a model in it, such as {example}")
        raise LexloomError(f"{folder} is not a model folder")

    @property
    def interface(self) -> str:
        """What the model can do, whichever way it was trained. See `lexloom.load`."""
        return str(self.details["interface"])

    @property
    def settings(self) -> dict[str, Any]:
        """The values that training used, with every default filled in."""
        return dict(self.details["settings"])

    @property
    def details(self) -> dict[str, Any]:
        return self.stage.manifest.details

    @property
    def is_imported(self) -> bool:
        """Another tool's words are as it spelled them, not in the tokenizer's normal form."""
        return "imported_from" in self.details

    @property
    def size(self) -> int:
        """How many words it has."""
        return self.stage.shard(WORDS).file.rows

    @cached_property
    def words(self) -> list[str]:
        """By falling count. No word holds white space."""
        return self.stage.shard(WORDS).read_bytes().decode().split("\n")[:-1]

    @cached_property
    def arrays(self) -> dict[str, np.ndarray]:
        return _view_safetensors(self.stage.shard(WEIGHTS).map())

    @cached_property
    def tokenizer(self) -> TokenizerSpec:
        return TokenizerSpec.model_validate_json(self.stage.shard(TOKENIZER).read_bytes())


def write_model(
    draft: Draft,
    interface: str,
    words: Sequence[str],
    arrays: Mapping[str, np.ndarray],
    tokenizer: TokenizerSpec,
    settings: Mapping[str, Any],
    details: Mapping[str, Any] | None = None,
) -> StoredModel:
    """Write a model's files and commit them. Vector models have an array named `vectors`."""
    draft.write_by_path(WEIGHTS, lambda path: _write_safetensors(arrays, path))
    draft.write_bytes(WORDS, "".join(f"{word}\n" for word in words).encode(), len(words))
    draft.write_bytes(TOKENIZER, tokenizer.model_dump_json().encode())
    described = {"interface": interface, "settings": dict(settings), **(details or {})}
    return StoredModel(draft.commit(details=described))


def _write_safetensors(arrays: Mapping[str, np.ndarray], path: Path) -> None:
    # The safetensors package would need a second copy of each array whose rows are padded.
    dtype_names = {np.dtype(code): name for name, code in _DTYPES.items()}
    widest_first = sorted(arrays, key=lambda name: (-arrays[name].itemsize, name))  # So aligned.
    ordered = {name: np.atleast_1d(arrays[name]) for name in widest_first}
    header: dict[str, Any] = {"__metadata__": FORMAT_STAMP}
    end = 0
    for name, array in ordered.items():
        start, end = end, end + array.nbytes
        dtype = dtype_names[array.dtype]
        header[name] = {"dtype": dtype, "shape": array.shape, "data_offsets": [start, end]}
    text = json.dumps(header).encode()
    text += b" " * (-len(text) % 8)
    with path.open("wb") as stream:
        stream.write(len(text).to_bytes(8, "little") + text)
        for array in ordered.values():
            for rows in np.array_split(array, 1 + (array.nbytes >> 22)):
                stream.write(np.ascontiguousarray(rows))


def _view_safetensors(data: mmap.mmap) -> dict[str, np.ndarray]:
    # The safetensors package copies each NumPy array out of the file.
    start = 8 + int.from_bytes(data[:8], "little")
    header = json.loads(data[8:start])
    header.pop("__metadata__", None)
    return {
        name: np.ndarray(
            entry["shape"], _DTYPES[entry["dtype"]], data, start + entry["data_offsets"][0]
        )
        for name, entry in header.items()
    }
