"""Find a word's row, however the word was typed."""

import re
from collections.abc import Sequence
from functools import cached_property

from lexloom.errors import LexloomError
from lexloom.model_files import StoredModel
from lexloom.tokenizer.spec import INNER_SPACE

# A table of a million words takes as long to build as this many scans of them.
_SCANS_BEFORE_TABLE = 16
_WHITE_SPACE = re.compile(r"\s")


class UnknownWordError(LexloomError, KeyError):
    """The model has no vector for `word`."""

    def __init__(self, word: str, known: Sequence[str] = (), normalized: str = "") -> None:
        super().__init__(word)
        self.word, self._known, self._normalized = word, known, normalized

    @cached_property
    def suggestions(self) -> list[str]:
        """Near spellings. Found on demand, so that catching this error costs nothing."""
        from rapidfuzz import distance, process

        matches = process.extract(
            self._normalized,
            self._known,
            scorer=distance.OSA.normalized_similarity,
            processor=str.lower,
            score_cutoff=0.5,
            limit=3,
        )
        return [word for word, _, _ in matches]

    def __str__(self) -> str:
        hint = f"; did you mean {', '.join(map(repr, self.suggestions))}?"
        return f"{self.word!r} is not in the model{hint if self.suggestions else ''}"

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self.word,), {"suggestions": self.suggestions}


class WordIndex:
    def __init__(self, stored: StoredModel) -> None:
        self._words = stored.words
        self._normalize, self._fold = stored.tokenizer.normalize, stored.tokenizer.fold
        self._is_imported = stored.is_imported
        self._scans = 0

    @cached_property
    def rows(self) -> dict[str, int]:
        self._scans = _SCANS_BEFORE_TABLE
        return dict(zip(self._words, range(len(self._words)), strict=True))

    def find(self, word: str) -> int | None:
        """The row of the word as it is written, or else of its normal form."""
        if self._scans >= _SCANS_BEFORE_TABLE and (row := self.rows.get(word)) is not None:
            return row
        if (row := self._exactly(without_spaces(word))) is not None:
            return row
        normalized = self._normalize(word)
        row = self._exactly(normalized) if normalized != word else None
        return self._variants.get(normalized) if row is None and self._is_imported else row

    def unknown(self, word: str) -> UnknownWordError:
        return UnknownWordError(word, self._words, self._normalize(word))

    @cached_property
    def _variants(self) -> dict[str, int]:
        """Another tool's words are not in normal form. The commonest spelling stands for it."""
        rows: dict[str, int] = {}
        for row, word in enumerate(self._words):
            normalized = self._fold(word) if word.isascii() else self._normalize(word)
            if normalized != word:
                rows.setdefault(normalized, row)
        return rows

    def _exactly(self, word: str) -> int | None:
        if self._scans >= _SCANS_BEFORE_TABLE:
            return self.rows.get(word)
        self._scans += 1
        try:
            return self._words.index(word)
        except ValueError:
            return None


def without_spaces(word: str) -> str:
    return _WHITE_SPACE.sub(INNER_SPACE, word)
