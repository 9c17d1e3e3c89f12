"""Word classes, and the class bigram model that they were fitted to."""

from functools import cached_property
from typing import BinaryIO

import numpy as np

from lexloom.errors import LexloomError
from lexloom.language.model import LanguageModel
from lexloom.language.symbols import MARKS
from lexloom.model_files import StoredModel
from lexloom.word_index import WordIndex


class WordClasses(LanguageModel):
    def __init__(self, stored: StoredModel) -> None:
        self.stored, self._index = stored, WordIndex(stored)
        self.index_to_key = stored.words
        self.classes = stored.arrays["classes"][: -len(MARKS)]

    def __repr__(self) -> str:
        return f"<WordClasses: {len(self.classes):,} words in {len(self._members)} classes>"

    def __contains__(self, word: object) -> bool:
        return isinstance(word, str) and self._index.find(word) is not None

    def __getitem__(self, word: str) -> int:
        """The number of a word's class."""
        return int(self.classes[self._row(word)])

    def members(self, number: int) -> list[str]:
        """Commonest first."""
        return [self.index_to_key[row] for row in self._members[number].tolist()]

    def most_similar(
        self, word: str, topn: int = 10, restrict_vocab: int | None = None
    ) -> list[tuple[str, float]]:
        """The commonest others in a word's class, each with its share of the class's tokens."""
        rows = self._members[self[word]]
        rows = rows[(rows != self._row(word)) & (rows < (restrict_vocab or len(self.classes)))]
        return [(self.index_to_key[row], float(self._shares[row])) for row in rows[:topn].tolist()]

    def log10_probabilities(self, stream: np.ndarray) -> np.ndarray:
        classes, logs = self.stored.arrays["classes"][stream], np.zeros(len(stream))
        events = np.flatnonzero(stream != self.symbols.start)
        steps = self._transitions[classes[events - 1], classes[events]]
        logs[events] = np.log10(steps * self._shares[stream[events]])
        return logs

    def _row(self, word: str) -> int:
        if (row := self._index.find(word)) is None:
            raise self._index.unknown(word)
        return row

    @cached_property
    def _members(self) -> list[np.ndarray]:
        ends = np.bincount(self.classes).cumsum()
        return np.split(self.classes.argsort(kind="stable"), ends[:-1])

    @cached_property
    def _shares(self) -> np.ndarray:
        classes, counts = self.stored.arrays["classes"], np.maximum(self.stored.arrays["counts"], 1)
        return np.asarray(counts / np.bincount(classes, counts)[classes])

    @cached_property
    def _transitions(self) -> np.ndarray:
        """Witten and Bell's smoothing. The last class is the start mark, which never follows."""
        pairs = self.stored.arrays["class_pairs"][:, :-1]
        overall, variety = pairs.sum(axis=0) + 1, np.maximum(np.count_nonzero(pairs, axis=1), 1)
        smoothed = pairs + variety[:, None] * (overall / overall.sum())
        return np.asarray(smoothed / smoothed.sum(axis=1, keepdims=True))


def write_classes(stored: StoredModel, stream: BinaryIO) -> None:
    """A word and its class on each line, as mkcls writes them."""
    if stored.interface != "classes":
        raise LexloomError(f"{stored.stage.folder} has no word classes; train with --model classes")
    lines = zip(stored.words, WordClasses(stored).classes.tolist(), strict=True)
    stream.write("".join(f"{word}\t{number}\n" for word, number in lines).encode())
