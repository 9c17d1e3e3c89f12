"""Score raw text with any model that gives each event a probability."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import batched
from operator import attrgetter
from typing import NamedTuple, Self, overload

import numpy as np

from lexloom.arguments import text_batches
from lexloom.errors import LexloomError
from lexloom.language.symbols import Symbols
from lexloom.model_files import StoredModel
from lexloom.reading.documents import split_labels

_TEXTS_PER_BATCH = 1 << 13


class TextScore(NamedTuple):
    log10_probability: float
    words: int
    unknown_words: int
    sentences: int

    @classmethod
    def total(cls, scores: Iterable[Self]) -> Self:
        """Without the texts that have no words, which training leaves out too."""
        sums = cls(0.0, 0, 0, 0)
        for some in batched(filter(attrgetter("words"), scores), _TEXTS_PER_BATCH, strict=False):
            sums = cls._make(map(sum, zip(sums, *some, strict=True)))
        return sums

    @property
    def perplexity(self) -> float:
        """Over the words, known or not, and each sentence's end. NaN for no text."""
        events = self.words + self.sentences
        exponent = -self.log10_probability / events if events else math.nan
        return math.inf if exponent > 308 else float(10**exponent)

    @property
    def unknown_rate(self) -> float:
        return self.unknown_words / max(self.words, 1)


class LanguageModel(ABC):
    """A subclass sets `stored`, whose words are `Symbols.words`. Safe to share between threads."""

    stored: StoredModel

    @abstractmethod
    def log10_probabilities(self, stream: np.ndarray) -> np.ndarray:
        """One for each position of a stream of whole sentences. A start mark's is 0."""

    @cached_property
    def symbols(self) -> Symbols:
        return Symbols(self.stored.words)

    @overload
    def score(self, texts: str) -> TextScore: ...  # type: ignore[overload-overlap]

    @overload
    def score(self, texts: Iterable[str]) -> list[TextScore]: ...

    def score(self, texts: str | Iterable[str]) -> TextScore | list[TextScore]:
        """Each line of a text is a sentence."""
        return next(self._scores([texts])) if isinstance(texts, str) else list(self._scores(texts))

    def perplexity(self, texts: str | Iterable[str]) -> float:
        """Of all the texts together. They are read a batch at a time, so may be an open file."""
        scores = self._scores([texts] if isinstance(texts, str) else texts)
        return TextScore.total(scores).perplexity

    def word_scores(self, text: str) -> list[tuple[str, float]]:
        """Each event, as the model sees it, with its log10 probability."""
        stream, _ = self._encode([text])
        events = zip(stream.tolist(), self.log10_probabilities(stream).tolist(), strict=True)
        return [(self.symbols.names[id], log) for id, log in events if id != self.symbols.start]

    def mixed_with(self, other: LanguageModel, weight: float = 0.5) -> LanguageModel:
        """Each event's probability is the weighted mean, and `other` has this weight."""
        return _Mixture(self, other, weight)

    def _encode(self, texts: Iterable[str]) -> tuple[np.ndarray, np.ndarray]:
        batch = self.stored.tokenizer.build().encode([split_labels(text)[1] for text in texts])
        return self.symbols.stream_of_batch(batch)

    def _scores(self, texts: Iterable[str]) -> Iterator[TextScore]:
        for some in text_batches(texts, _TEXTS_PER_BATCH):
            stream, places = self._encode(some)
            logs = np.add.reduceat(self.log10_probabilities(stream), places[:-1], dtype=np.float64)
            unknown, sentences = (
                np.diff(np.flatnonzero(stream == mark).searchsorted(places))
                for mark in (self.symbols.unknown, self.symbols.end)
            )
            columns = logs, np.diff(places) - 2 * sentences, unknown, sentences
            yield from map(TextScore, *(column.tolist() for column in columns), strict=True)


class _Mixture(LanguageModel):
    def __init__(self, first: LanguageModel, second: LanguageModel, weight: float) -> None:
        if not 0 <= weight <= 1:
            raise LexloomError(f"a mixture's weight must be from 0 to 1, not {weight}")
        ours, theirs = first.stored, second.stored
        if (ours.words, ours.tokenizer) != (theirs.words, theirs.tokenizer):
            raise LexloomError(
                f"{ours.stage.folder} and {theirs.stage.folder} differ in their words or "
                "tokenizer, so cannot be mixed; train both on one run folder"
            )
        self.stored, self._parts = ours, [(first, 1 - weight), (second, weight)]

    def log10_probabilities(self, stream: np.ndarray) -> np.ndarray:
        chances = sum(
            weight * 10.0 ** model.log10_probabilities(stream).astype(np.float64)
            for model, weight in self._parts
        )
        with np.errstate(divide="ignore"):
            return np.where(stream == self.symbols.start, 0, np.log10(chances))
