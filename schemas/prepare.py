"""The settings of `prepare`, grouped by the stage that they determine."""

from typing import Any, Literal

from pydantic import Field, model_validator

from lexloom.reading.settings import InputSettings
from lexloom.settings import Settings
from lexloom.stop_words import StopWordSettings
from lexloom.tokenizer.spec import TokenizerSettings

type OptionalStage = Literal["pairs", "cooccurrence", "term_doc", "ngrams"]


class VocabSettings(Settings):
    min_count: int = Field(5, ge=1)
    """Leave words seen fewer times out of the vocabulary."""
    max_vocab: int = Field(2_000_000, ge=1, lt=2**31)
    """Keep at most this many words, the commonest."""


class SamplingSettings(Settings):
    sample: float | None = Field(None, ge=0, le=1)
    """Thin out words that make up more than this share of the text; 0 keeps all.
    Default: 1e-4, or 100 / tokens for a corpus of under a million."""


class WindowSettings(Settings):
    window: int = Field(5, ge=1, le=1000)
    """How many words a window reaches to each side."""
    window_mode: Literal["dynamic", "fixed"] = "dynamic"
    """`dynamic` draws each window's reach from 1 to --window."""
    num_skips: int = Field(0, ge=0)
    """Keep at most this many contexts for each centre word; 0 keeps all."""


class PairsSettings(WindowSettings):
    seed: int = Field(1, ge=0)
    """Seeds everything that is random."""


class TermDocSettings(Settings):
    drop_stop_words: bool = False
    """Leave stop words out of the cooccurrence and term_doc matrices."""


class DistanceSettings(Settings):
    distance_weight: Literal["harmonic", "flat", "ramp"] = "harmonic"
    """What a pair at distance d adds to its co-occurrence: 1/d, 1, or (window + 1 - d)/window."""


class CooccurrenceSettings(DistanceSettings, TermDocSettings):
    window: int = Field(15, ge=1, le=1000)
    """How many words a window reaches to each side. Default: 5, or 15 for glove and svd."""


class NgramSettings(Settings):
    order: int = Field(3, ge=1, le=16)
    """The length of the longest n-grams in a language model."""


class PrepareSettings(
    NgramSettings,
    DistanceSettings,
    TermDocSettings,
    PairsSettings,
    SamplingSettings,
    VocabSettings,
    StopWordSettings,
    TokenizerSettings,
    InputSettings,
):
    with_: tuple[OptionalStage, ...] = ()
    """Also build this stage."""
    cooccurrence_window: int | None = Field(None, ge=1, le=1000)
    """The window of the cooccurrence matrix. Default: --window if that is given, else 15."""

    @model_validator(mode="before")
    @classmethod
    def _share_a_given_window(cls, values: dict[str, Any]) -> dict[str, Any]:
        return {"cooccurrence_window": values.get("window"), **values}

    @property
    def cooccurrence(self) -> CooccurrenceSettings:
        values = {name: value for name, value in self if name != "window"}
        if self.cooccurrence_window:
            values["window"] = self.cooccurrence_window
        return CooccurrenceSettings.pick(values)

    def as_flags(self) -> list[str]:
        is_implied = self.cooccurrence_window == self.window != WindowSettings.pick({}).window
        shown = self.model_copy(update={"cooccurrence_window": None}) if is_implied else self
        return Settings.as_flags(shown)
