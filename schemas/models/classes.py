"""Word classes."""

from typing import Self

from pydantic import Field

from lexloom.run_folder import RunFolder
from schemas.training import ModelSettings, require_order


class ClassSettings(ModelSettings):
    model = "classes"

    classes: int | None = Field(None, ge=1, le=4096)
    """How many word classes to find. Default: 200, or a fifth of a small vocabulary."""
    passes: int = Field(30, ge=0)
    """Offer each word a new class at most this often. 0 keeps the bins by frequency."""

    def stages(self) -> list[str]:
        return ["vocab", "ngrams"]

    def resolved(self, run: RunFolder) -> Self:
        require_order(run, 2)
        words = run.stage("vocab").manifest.counters["words"]
        return self.with_defaults(classes=min(max(words // 5, 2), 200))


MODELS = {ClassSettings.model: ClassSettings}
