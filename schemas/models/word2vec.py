"""Skip-gram and CBOW."""

from typing import Literal, Self

from pydantic import Field

from lexloom.errors import LexloomError
from lexloom.run_folder import RunFolder
from lexloom.settings import flag_name
from schemas.prepare import PrepareSettings, SamplingSettings, WindowSettings
from schemas.training import DescentSettings

_WINDOWING = [*WindowSettings.model_fields, "sample"]
_TOKENS_TO_SEE = 20_000_000


class Word2VecSettings(SamplingSettings, WindowSettings, DescentSettings):
    prefers_gpu = True

    loss: Literal["ns", "hs", "softmax"] = "ns"
    """Negative sampling, hierarchical or full softmax or, for a classifier, one against all."""
    negative: int = Field(5, ge=1, le=1000)
    """Negative samples for each prediction. Default: 5 for word2vec and fasttext."""
    negative_power: float = Field(0.75, ge=-2, le=2)
    """Negatives are drawn in proportion to their count to this power."""
    source: Literal["tokens", "pairs"] = "tokens"
    """Draw fresh windows from `tokens` each epoch, or stream those stored in `pairs`."""

    def stages(self) -> list[str]:
        wanted = {"huffman": self.loss == "hs", "pairs": self.source == "pairs"}
        return ["tokens", "vocab", "sampling", *filter(wanted.get, wanted)]

    def inheriting(self, prepared: PrepareSettings) -> Self:
        return self.with_unset_from(prepared, *_WINDOWING)

    def resolved(self, run: RunFolder) -> Self:
        from lexloom.sampling import default_sample

        tokens = run.stage("vocab").manifest.counters["tokens"]
        settings = self.with_defaults(
            sample=default_sample(tokens),
            epochs=min(max(_TOKENS_TO_SEE // tokens, 5), 50),
            lr=self.default_lr(),
        )
        if self.source == "pairs":
            settings._check_pairs(run, default_sample(tokens))
        return settings

    def default_lr(self) -> float:
        return 0.05

    def _check_pairs(self, run: RunFolder, default_sample: float) -> None:
        stored = run.stage("pairs").manifest.settings | run.stage("sampling").manifest.settings
        if stored["sample"] is None:
            stored["sample"] = default_sample
        if others := [name for name in _WINDOWING if stored[name] != getattr(self, name)]:
            flags = [
                word for name in others for word in (flag_name(name), str(getattr(self, name)))
            ]
            raise LexloomError(
                f"the pairs were made with {flag_name(others[0])} {stored[others[0]]}; "
                f"use --source tokens, or run `{run.prepare_command('pairs', *flags)}`"
            )


class SkipGramSettings(Word2VecSettings):
    model = "skipgram"

    def default_lr(self) -> float:
        return 0.025 if self.loss == "hs" else 0.05


class CbowSettings(Word2VecSettings):
    model = "cbow"

    def default_lr(self) -> float:
        return 0.075 if self.loss == "ns" else 0.05


MODELS = {settings.model: settings for settings in (SkipGramSettings, CbowSettings)}
