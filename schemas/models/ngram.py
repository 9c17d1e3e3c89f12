"""The n-gram language model."""

from typing import Literal, Self

from lexloom.run_folder import RunFolder
from schemas.prepare import NgramSettings, PrepareSettings
from schemas.training import AddKSettings, ModelSettings, require_order


class NgramModelSettings(AddKSettings, NgramSettings, ModelSettings):
    model = "ngram"

    smoothing: Literal["kneser-ney", "add-k", "mle"] = "kneser-ney"
    """Interpolated modified Kneser-Ney, add-k, or maximum likelihood."""

    def stages(self) -> list[str]:
        return ["vocab", "ngrams"]

    def inheriting(self, prepared: PrepareSettings) -> Self:
        return self.with_unset_from(prepared, "order")

    def resolved(self, run: RunFolder) -> Self:
        require_order(run, self.order)
        return self


MODELS = {NgramModelSettings.model: NgramModelSettings}
