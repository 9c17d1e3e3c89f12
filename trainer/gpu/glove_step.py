"""The fused GPU step of `GloveModel`."""

import torch
from torch import Tensor

from trainer.collisions import damping, hits
from trainer.glove_model import Cells, GloveModel
from trainer.gpu.feeding import download, launching
from trainer.gpu.glove_kernels import descend_cells
from trainer.gpu.tiles import tile_shape

MOST_PROGRAMS = 1024
CELLS_PER_PROGRAM = 2048


class TritonGloveStep:
    def __init__(self, model: GloveModel) -> None:
        self._model = model

    def __call__(self, cells: Cells, lr: float) -> tuple[float, int]:
        with launching(self._model.word.device):
            loss = self._launch(lr, cells)
        return download(loss), len(cells.rows)

    def _launch(self, lr: float, cells: Cells) -> Tensor:
        model, shape = self._model, tile_shape(self._model.word.shape[1])
        rows, cols, _, weights = cells
        programs = min(max(len(rows) // CELLS_PER_PROGRAM, 1), MOST_PROGRAMS)
        in_flight = weights * min(programs * shape["TILE"] / len(rows), 1)
        dampings = [damping(hits(model.word, ids, in_flight)) for ids in (rows, cols)]
        losses = torch.empty(programs, device=rows.device)
        descend_cells[(programs,)](
            *model.tables(), model.squares, *dampings, *cells,
            losses, len(rows), lr, model.dim, **shape,
        )  # fmt: skip
        return losses.sum()
