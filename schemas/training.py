"""What the settings of all models have in common."""

from typing import ClassVar, Literal, Self

from pydantic import Field

from lexloom.errors import LexloomError
from lexloom.run_folder import RunFolder
from lexloom.settings import Settings
from schemas.prepare import PrepareSettings


class ModelSettings(Settings):
    """None stands for a default that depends on the corpus."""

    model: ClassVar[str]
    has_word_vectors: ClassVar[bool] = False
    prefers_gpu: ClassVar[bool] = False
    """Measured to be faster on a GPU, and as good."""

    seed: int = Field(1, ge=0)
    """Seeds everything that is random."""

    def stages(self) -> list[str]:
        """The stages that training reads."""
        raise NotImplementedError

    def inheriting(self, prepared: PrepareSettings) -> Self:
        """Take from `prepare` the settings that were not given."""
        return self

    def resolved(self, run: RunFolder) -> Self:
        """Fill in the defaults that depend on the corpus, and refuse stages that do not fit."""
        return self

    def outside_inputs(self) -> list[str]:
        """Fingerprints of whatever training reads from outside the run folder."""
        return []


class AddKSettings(Settings):
    add_k: float = Field(1.0, gt=0)
    """What naive Bayes, and --smoothing add-k, add to each count."""


class VectorSettings(ModelSettings):
    has_word_vectors = True

    dim: int = Field(100, ge=1, le=4096)
    """The length of each vector. Default: 100 for word vectors."""


class DescentSettings(VectorSettings):
    """For models that learn by gradient descent."""

    epochs: int | None = Field(None, ge=1)
    """Passes over the data. The default depends on the model and the corpus's size."""
    lr: float | None = Field(None, gt=0)
    """The learning rate at the start. The default depends on the model."""
    step: Literal["fused", "torch"] = "fused"
    """Update weights with a fused kernel, or with PyTorch's autograd."""


def require_order(run: RunFolder, order: int) -> None:
    if (counted := run.stage("ngrams").manifest.settings["order"]) < order:
        command = run.prepare_command("ngrams", "--order", str(order))
        raise LexloomError(f"the n-grams were counted with --order {counted}; run `{command}`")
