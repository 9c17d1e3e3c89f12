"""Keep decoded shards between epochs, within a fixed budget."""

import threading
from collections.abc import Callable
from typing import Any

_BUDGET_BYTES = 192 << 20


class UnitCache[T: tuple[Any, ...]]:
    """The first units to fit stay. Epochs visit units at random, so no other policy does better."""

    def __init__(
        self, read: Callable[[int], T], total_bytes: int = 0, budget_bytes: int = _BUDGET_BYTES
    ) -> None:
        """Where all units together are known to be large, none is kept: that would save little."""
        self._read = read
        self._kept: dict[int, T] = {}
        self._free = budget_bytes if total_bytes <= budget_bytes // 2 else 0
        self._lock = threading.Lock()

    def __getitem__(self, unit: int) -> T:
        if unit in self._kept:
            return self._kept[unit]
        arrays = self._read(unit)
        size = sum(array.nbytes for array in arrays)
        with self._lock:
            if size <= self._free and unit not in self._kept:
                self._kept[unit] = arrays
                self._free -= size
        return arrays
