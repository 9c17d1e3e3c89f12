"""The text classifier."""

from typing import Literal

from pydantic import Field

from lexloom.errors import LexloomError
from lexloom.model_files import StoredModel
from schemas.labelled import LabelledSettings
from schemas.ngram_hashing import HashingSettings
from schemas.training import DescentSettings


class ClassifierSettings(HashingSettings, LabelledSettings, DescentSettings):
    """Training fills in the settings that are None, once it has counted the labels."""

    model = "classifier"
    has_word_vectors = False

    dim: int | None = Field(None, ge=2, le=4096)  # type: ignore[assignment]
    """The length of each vector."""
    loss: Literal["softmax", "ova", "hs", "ns"] | None = None
    """`ova` scores each label apart, for documents with several."""
    negative: int | None = Field(None, ge=1, le=1000)
    """Negative samples for each prediction."""
    word_ngrams: int = Field(2, ge=1, le=10)
    """The longest run of words that a classifier treats as one feature."""
    init: str | None = None
    """A model of word vectors for the classifier to start from."""

    def outside_inputs(self) -> list[str]:
        if self.init is None:
            return []
        stored = StoredModel.open(self.init)
        if "vectors" not in stored.arrays:
            raise LexloomError(f"--init {self.init}: that model holds no word vectors")
        return [stored.stage.fingerprint]


MODELS = {ClassifierSettings.model: ClassifierSettings}
