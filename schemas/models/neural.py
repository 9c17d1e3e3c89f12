"""The feed-forward networks: Bengio's language model, and Collobert and Weston's ranking model."""

from typing import Self

from pydantic import Field

from lexloom.run_folder import RunFolder
from schemas.prepare import PrepareSettings, SamplingSettings
from schemas.training import DescentSettings

_FEWEST_UPDATES = 1000
_TOKENS_TO_SEE = 20_000_000


class NetworkSettings(DescentSettings):
    hidden: int = Field(256, ge=1, le=16384)
    """Units in the hidden layer."""
    batch_size: int | None = Field(None, ge=2, le=32768)
    """Examples in each update. Default: 1024, or fewer for a small corpus."""

    def stages(self) -> list[str]:
        return ["tokens", "vocab"]

    def sized_for(self, tokens: int, epochs: int, lr: float) -> Self:
        """A small corpus gets smaller batches, and only a tiny one more epochs."""
        batch_size = min(max(1 << (tokens // 2000).bit_length(), 64), 1024)
        enough = min(_FEWEST_UPDATES * batch_size // tokens, 50)
        return self.with_defaults(batch_size=batch_size, epochs=max(epochs, enough), lr=lr)


class NnlmSettings(NetworkSettings):
    model = "nnlm"

    context: int = Field(4, ge=1, le=100)
    """How many earlier words predict the next."""
    direct: bool = True
    """Also connect the context's vectors straight to the output."""
    candidates: int = Field(128, ge=1, le=16384)
    """Words drawn from each band of rare words, in each update, to stand for the band."""

    def resolved(self, run: RunFolder) -> Self:
        tokens = run.stage("vocab").manifest.counters["tokens"]
        return self.sized_for(tokens, epochs=min(max(_TOKENS_TO_SEE // tokens, 1), 3), lr=0.2)


class CwSettings(SamplingSettings, NetworkSettings):
    model = "cw"

    hidden: int = Field(128, ge=1, le=16384)
    """Units in the hidden layer."""
    window: int = Field(5, ge=1, le=1000)
    """How many words a window reaches to each side."""
    negative: int = Field(7, ge=1, le=1000)
    """Corrupted windows for each real one."""

    def inheriting(self, prepared: PrepareSettings) -> Self:
        return self.with_unset_from(prepared, "window", "sample")

    def resolved(self, run: RunFolder) -> Self:
        from lexloom.sampling import default_sample

        tokens = run.stage("vocab").manifest.counters["tokens"]
        epochs = min(max(2 * _TOKENS_TO_SEE // tokens, 1), 5)
        return self.sized_for(tokens, epochs, lr=0.2).with_defaults(sample=default_sample(tokens))


MODELS = {settings.model: settings for settings in (NnlmSettings, CwSettings)}
