"""GloVe."""

import math
from typing import Self

from pydantic import Field

from lexloom.run_folder import RunFolder
from schemas.matrix_training import WindowMatrixSettings
from schemas.training import DescentSettings

_CELLS_TO_SEE = 1_000_000_000


class GloveSettings(WindowMatrixSettings, DescentSettings):
    model = "glove"
    prefers_gpu = True

    x_max: float | None = Field(None, gt=0)
    """Co-occurrences from this count up have full weight. The default grows with the corpus."""
    alpha: float = Field(0.75, ge=0, le=10)
    """A smaller co-occurrence x has the weight (x / x-max) to this power."""

    def resolved(self, run: RunFolder) -> Self:
        settings = super().resolved(run)
        cells = run.stage(self.matrix).manifest.counters["cells"]
        return settings.with_defaults(
            x_max=self.default_x_max(run.stage("vocab").manifest.counters["tokens"]),
            epochs=min(max(_CELLS_TO_SEE // cells, 15), 50),
            lr=self.default_lr(cells),
        )

    def default_lr(self, cells: int) -> float:
        # A small matrix leaves most axes free, and they would keep the noise of large steps.
        rate = min(max(0.6 * math.sqrt(cells / 50e6), 0.1), 0.6)
        # AdaGrad's longest step is the rate times the root of the dimension.
        return round(rate * math.sqrt(100 / max(self.dim, 100)), 3)

    @staticmethod
    def default_x_max(tokens: int) -> float:
        """Through GloVe's authors' two choices: 10 for 17M tokens, and 100 for 6 billion."""
        return float(round(min(max(10 * (tokens / 17e6) ** 0.4, 2), 100)))


MODELS = {GloveSettings.model: GloveSettings}
