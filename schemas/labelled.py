"""What the settings of the models that learn from labels have in common."""

from typing import Self

from pydantic import Field

from schemas.prepare import PrepareSettings
from schemas.training import ModelSettings


class LabelledSettings(ModelSettings):
    max_vocab: int = Field(2_000_000, ge=1, lt=2**31)
    """Keep at most this many words, the commonest."""

    def stages(self) -> list[str]:
        return ["tokens", "idf"]

    def inheriting(self, prepared: PrepareSettings) -> Self:
        return self.with_unset_from(prepared, "max_vocab")
