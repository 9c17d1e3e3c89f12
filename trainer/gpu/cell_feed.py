"""Stream GloVe's cells to a GPU, which keeps, shuffles, mirrors and weights them itself.

It works on thousands of cells at once, so a unit is several shards, shuffled whole.
"""

from functools import partial
from itertools import batched

import numpy as np
import torch
from torch import Tensor

from lexloom.shards import Shard
from schemas.matrix_readers import read_lower_triangle
from trainer.glove_model import Cells
from trainer.gpu.feeding import upload
from trainer.loop import Piece
from trainer.unit_cache import UnitCache

CELLS_PER_UNIT = 1 << 23
_HALF_CELLS_PER_PIECE = 1 << 21


class GpuCellFeed:
    def __init__(self, shards: list[Shard], x_max: float, alpha: float, device: str) -> None:
        self._x_max, self._alpha, self._device = x_max, alpha, torch.device(device)
        mean_size = sum(shard.file.rows for shard in shards) / len(shards)
        together = max(round(CELLS_PER_UNIT / mean_size), 1)
        self._units = list(batched(shards, together, strict=False))
        self.unit_sizes = [sum(shard.file.rows for shard in unit) for unit in self._units]
        free_bytes = torch.cuda.mem_get_info(device)[0] if self._device.type == "cuda" else 0
        self._halves = UnitCache(self._read, budget_bytes=free_bytes // 2)

    def pieces(self, unit: int, seed: np.uint64) -> list[Piece[Cells]]:
        half = self._halves[unit]
        chance = torch.Generator(self._device).manual_seed(int(seed))
        order = torch.randperm(
            len(half[0]), generator=chance, dtype=torch.int32, device=self._device
        )
        return [
            Piece(len(chosen), partial(self._cells, half, chosen))
            for chosen in order.chunk(-(-len(order) // _HALF_CELLS_PER_PIECE))
        ]

    def _read(self, unit: int) -> tuple[Tensor, ...]:
        """The rows, columns and counts of the lower triangle."""
        parts = [
            upload([half.row_of_each_cell(), half.cols, half.values], self._device)
            for half in map(read_lower_triangle, self._units[unit])
        ]
        return tuple(torch.cat(column) for column in zip(*parts, strict=True))

    def _cells(self, half: tuple[Tensor, ...], chosen: Tensor) -> Cells:
        rows, cols, counts = (column[chosen] for column in half)
        weights = (counts / self._x_max).clamp(max=1) ** self._alpha
        # A cell on the diagonal is its own mirror image, so each copy has half of its weight.
        weights = torch.where(rows == cols, weights / 2, weights)
        return Cells(
            torch.cat([rows, cols]),
            torch.cat([cols, rows]),
            counts.log().repeat(2),
            weights.repeat(2),
        )
