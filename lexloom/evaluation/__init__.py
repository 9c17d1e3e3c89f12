"""Score word vectors on analogy and similarity files."""

from lexloom.evaluation.files import read_test_set
from lexloom.evaluation.sets import ANALOGY_WORDS, Score
from lexloom.storage import Place
from lexloom.vectors import Vectors

__all__ = ["ANALOGY_WORDS", "Score", "evaluate", "read_test_set"]


def evaluate(
    model: Vectors, path: Place, restrict_vocab: int = ANALOGY_WORDS, encoding: str = "utf-8"
) -> Score:
    """Score a model on an analogy or similarity file."""
    return read_test_set(path, encoding).score(model, restrict_vocab)
