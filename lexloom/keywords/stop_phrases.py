"""Find the entries of a user's stop list, which may be cut into several tokens."""

from collections.abc import Iterable

import numpy as np

from lexloom.columns import strings
from lexloom.jit import in_place
from lexloom.tokenizer.spec import INNER_SPACE, TokenizerSpec
from lexloom.tokens import Gap
from lexloom.word_table import MISSING, Words, WordTable, row_of

_SEPARATOR = np.frombuffer(INNER_SPACE.encode(), np.uint8)


class StopPhrases:
    """Case does not matter, and a hyphen matches a space."""

    def __init__(self, entries: Iterable[str], tokenizer: TokenizerSpec) -> None:
        words = {tokenizer.normalize(entry).lower() for entry in entries}
        words |= {word.replace("-", INNER_SPACE) for word in words}
        self._table = WordTable.of(strings(sorted(words)))
        self._longest = int(np.diff(self._table.words.starts).max())

    def find(self, words: Words, tokens: np.ndarray, gaps: np.ndarray) -> np.ndarray:
        """Whether each token is part of an entry. `words` are in lower case."""
        is_stopped = np.zeros(len(tokens), bool)
        phrase = Words(np.zeros(2, np.int64), np.empty(self._longest + len(_SEPARATOR), np.uint8))
        _mark(self._table, words, tokens, gaps, phrase, is_stopped)
        return is_stopped


@in_place
def _mark(
    table: WordTable,
    words: Words,
    tokens: np.ndarray,
    gaps: np.ndarray,
    phrase: Words,
    is_stopped: np.ndarray,
) -> None:
    for first in range(len(tokens)):
        size = 0
        for last in range(first, len(tokens)):
            start, stop = words.starts[tokens[last]], words.starts[tokens[last] + 1]
            if size + stop - start + len(_SEPARATOR) > len(phrase.data):
                break
            for position in range(start, stop):
                phrase.data[size] = words.data[position]
                size += 1
            phrase.starts[1] = size
            if row_of(table, phrase, 0) != MISSING:
                for position in range(first, last + 1):
                    is_stopped[position] = True
            if gaps[last] > Gap.HYPHEN:
                break
            if gaps[last] != Gap.NONE:
                for byte in _SEPARATOR:
                    phrase.data[size] = byte
                    size += 1
