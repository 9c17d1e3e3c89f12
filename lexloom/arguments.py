"""Check what a Python caller passes."""

import os
from collections.abc import Iterable, Iterator
from itertools import batched
from typing import Any

from lexloom.errors import LexloomError
from lexloom.settings import Settings


def text_batches(
    texts: Iterable[str], size: int = 4096, what: str = "text"
) -> Iterator[tuple[str, ...]]:
    """Refuses what is no text, such as pandas' NaN or a list of tokens."""
    if isinstance(texts, str):
        raise LexloomError(f"expected a list of texts, not one {what}")
    for number, batch in enumerate(batched(texts, size, strict=False)):
        for index, text in enumerate(batch, number * size):
            if not isinstance(text, str):
                raise LexloomError(f"{what} {index} is {text!r:.40}, not a string")
        yield batch


def settings_from[S: Settings](settings: type[S], arguments: dict[str, Any]) -> S:
    """Settings from keyword arguments, which may hold paths, or one value in place of a list."""
    if unknown := arguments.keys() - settings.model_fields.keys():
        known = ", ".join(settings.model_fields)
        raise LexloomError(f"there is no setting `{min(unknown)}`; choose from {known}")
    values = {name: _without_paths(value) for name, value in arguments.items()}
    for name, value in values.items():
        if isinstance(value, str) and isinstance(settings.model_fields[name].default, tuple):
            values[name] = (value,)
    return settings.pick(values)


def _without_paths(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return tuple(map(_without_paths, value))
    return os.fspath(value) if isinstance(value, os.PathLike) else value
