"""The n-gram language model."""

from typing import Literal, Self

from pydantic import model_validator

from lexloom.run_folder import RunFolder
from schemas.prepare import NgramSettings, PrepareSettings
from schemas.training import AddKSettings, ModelSettings, require_order


class NgramModelSettings(AddKSettings, NgramSettings, ModelSettings):
    model = "ngram"

    smoothing: Literal["kneser-ney", "add-k", "mle"] = "kneser-ney"
    """Interpolated modified Kneser-Ney, add-k, or maximum likelihood."""

    @model_validator(mode="after")
    def _refuse_unused_k(self) -> Self:
        if "add_k" in self.model_fields_set and self.smoothing != "add-k":
            raise ValueError("--add-k needs --smoothing add-k")
        return self

    def stages(self) -> list[str]:
        return ["vocab", "ngrams"]

    def inheriting(self, prepared: PrepareSettings) -> Self:
        return self.with_unset_from(prepared, "order")

    def resolved(self, run: RunFolder) -> Self:
        require_order(run, self.order)
        return self


MODELS = {NgramModelSettings.model: NgramModelSettings}
