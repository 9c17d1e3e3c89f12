"""Analogy and similarity sets, and the score that word vectors get on each."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from lexloom.nearest import unit
from lexloom.vectors import Vectors

ANALOGY_WORDS = 30_000
"""Analogies are asked and answered among this many of the commonest words."""


@dataclass(frozen=True)
class Score:
    name: str
    measure: Literal["accuracy", "spearman"]
    score: float
    """0 where too few items are covered to give one; `is_defined` says so."""
    scored: int
    """The items whose words the model knows. The others are left out of the score."""
    total: int
    sections: tuple[Score, ...] = ()

    @property
    def coverage(self) -> float:
        return self.scored / self.total

    @property
    def is_defined(self) -> bool:
        return self.scored >= (1 if self.measure == "accuracy" else 2)

    def as_json(self) -> dict[str, Any]:
        return vars(self) | {
            "score": self.score if self.is_defined else None,
            "coverage": self.coverage,
            "sections": [section.as_json() for section in self.sections],
        }


@dataclass(frozen=True)
class AnalogySet:
    name: str
    questions: list[list[str]] = field(default_factory=list)
    sections: list[str] = field(default_factory=list)
    """The section of each question."""

    def score(self, model: Vectors, restrict_vocab: int = ANALOGY_WORDS) -> Score:
        """3CosAdd: the answer must be the word nearest to b - a + c, other than those three."""
        among = range(len(model))[: restrict_vocab or None]
        rows = _rows(model, self.questions)
        covered = ((rows >= 0) & (rows < len(among))).all(axis=1)
        asked, expected = rows[covered, :3], rows[covered, 3]
        a, b, c = (unit(model.vectors[column]) for column in asked.T)
        nearest = model.space.nearest(b - a + c, 4, among=among).rows
        is_new = (nearest[:, :, None] != asked[:, None, :]).all(axis=2)
        is_answer = is_new & (is_new.cumsum(axis=1) == 1)
        right = np.zeros(len(rows), bool)
        right[covered] = (is_answer & (nearest == expected[:, None])).any(axis=1)

        def tally(name: str, chosen: np.ndarray, sections: tuple[Score, ...] = ()) -> Score:
            scored = int(covered[chosen].sum())
            accuracy = int(right[chosen].sum()) / max(scored, 1)
            return Score(name, "accuracy", accuracy, scored, int(chosen.sum()), sections)

        labels = np.array(self.sections)
        sections = [tally(name, labels == name) for name in dict.fromkeys(self.sections) if name]
        return tally(self.name, np.ones(len(rows), bool), tuple(sections))


@dataclass(frozen=True)
class SimilaritySet:
    name: str
    pairs: list[list[str]] = field(default_factory=list)
    ratings: list[float] = field(default_factory=list)

    def score(self, model: Vectors, restrict_vocab: int = ANALOGY_WORDS) -> Score:
        """Spearman's correlation of cosines with ratings, over the whole vocabulary."""
        rows = _rows(model, self.pairs)
        covered = (rows >= 0).all(axis=1)
        cosines = np.vecdot(*(unit(model.vectors[column]) for column in rows[covered].T))
        correlation = _centred_ranks(cosines) @ _centred_ranks(np.array(self.ratings)[covered])
        return Score(self.name, "spearman", float(correlation), len(cosines), len(rows))


def _rows(model: Vectors, items: Sequence[Sequence[str]]) -> np.ndarray:
    """Composed vectors are not used, so that scores compare across kinds of model."""
    words = {word for item in items for word in item}
    rows = {word: model.get_index(word, model.get_index(word.lower(), -1)) for word in words}
    return np.array([[rows[word] for word in item] for item in items])


def _centred_ranks(values: np.ndarray) -> np.ndarray:
    """Of unit length, so that a dot product is a correlation. Ties share their mean rank."""
    _, groups, sizes = np.unique(values, return_inverse=True, return_counts=True)
    ranks = (sizes.cumsum() - sizes / 2)[groups]
    return unit(ranks - len(values) / 2)
