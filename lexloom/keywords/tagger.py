"""Tag word types with jieba's parts of speech. Tagging each token would be 30 times slower."""

import functools
import importlib.util
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.csv

from lexloom.columns import strings
from lexloom.errors import LexloomError
from lexloom.keywords.english_tags import NOUN_OR_VERB, PARTICIPLE, PLURAL, english_tag
from lexloom.tokenizer.spec import TokenizerSpec
from lexloom.tokenizer.user_dictionary import TAGS
from lexloom.word_table import MISSING, Words, WordTable

NOT_HAN = "eng"
"""jieba's one tag for English. It selects every word outside Han but numbers and marks."""
_PROPER_NOUN = "nz"


class Tagged(NamedTuple):
    tags: np.ndarray
    """Indexes into `Tagger.names`."""
    is_entry: np.ndarray
    """Whether a user dictionary lists the word."""


class Tagger:
    def __init__(self, tokenizer: TokenizerSpec, guess_unlisted: bool) -> None:
        """Han words that no dictionary lists are proper nouns, or else what jieba's HMM says."""
        self._guess_unlisted = guess_unlisted
        entries = {tokenizer.normalize(e.word).lower(): e.tag for e in tokenizer.entries}
        self.names = sorted({*TAGS.split(), NOUN_OR_VERB, PLURAL, *entries.values()} - {""})
        self._numbers = {name: number for number, name in enumerate(self.names)}
        self._entries = WordTable.of(pa.array(entries, pa.string()))
        self._entry_tags = np.array([self._numbers.get(t, MISSING) for t in entries.values()], int)

    def tag(self, words: Sequence[str], flat: Words, is_han: np.ndarray) -> Tagged:
        """`words` are in lower case, and `flat` holds the same."""
        tags = np.full(len(words), self._numbers[_PROPER_NOUN])
        han, others = np.flatnonzero(is_han), np.flatnonzero(~is_han)
        tags[others] = [self._numbers[english_tag(words[index])] for index in others.tolist()]
        if len(han):
            dictionary = _jieba_dictionary()
            rows = dictionary.table.rows(flat, han)
            is_listed = rows != MISSING
            numbers = np.array([self._numbers[name] for name in dictionary.names])
            tags[han[is_listed]] = numbers[dictionary.tags[rows[is_listed]]]
            if self._guess_unlisted:
                unlisted = han[~is_listed]
                tags[unlisted] = [self._guess(words[index]) for index in unlisted.tolist()]
        rows = self._entries.rows(flat, np.arange(len(words)))
        is_entry = rows != MISSING
        given = self._entry_tags[rows[is_entry]]
        tags[is_entry] = np.where(given == MISSING, tags[is_entry], given)
        return Tagged(tags, is_entry)

    def lists(self, words: Sequence[str]) -> np.ndarray:
        """Whether jieba's dictionary or the user's has each Han word."""
        if not words:
            return np.zeros(0, bool)
        flat, everything = Words.of(strings(words)), np.arange(len(words))
        rows = [
            table.rows(flat, everything) for table in (_jieba_dictionary().table, self._entries)
        ]
        return np.array(np.maximum(*rows) != MISSING)

    def selection(self, patterns: Sequence[str]) -> np.ndarray:
        """Whether --pos selects each tag: row 0 for words outside Han, row 1 for Han."""
        chosen: set[str] = set()
        for pattern in patterns:
            if not (matches := {name for name in self.names if fnmatchcase(name, pattern)}):
                raise LexloomError(f"--pos {pattern}: no such tag; use jieba's, such as n,vn,eng")
            chosen |= matches
        others = set(self.names) - {"m", "x"} | chosen if NOT_HAN in chosen else set(chosen)
        for tag, finer in {"n": [NOUN_OR_VERB, PLURAL], "v": [NOUN_OR_VERB, PARTICIPLE]}.items():
            if tag in chosen:
                others.update(finer)
        return np.array([[name in row for name in self.names] for row in (others, chosen)])

    def _guess(self, word: str) -> int:
        import rjieba

        tag = rjieba.tag(word)[-1][1]
        is_guess = tag in self._numbers and tag not in {"x", NOT_HAN}
        return self._numbers[tag if is_guess else _PROPER_NOUN]


class _Dictionary(NamedTuple):
    table: WordTable
    tags: np.ndarray
    names: list[str]


@functools.cache
def _jieba_dictionary() -> _Dictionary:
    package = importlib.util.find_spec("jieba")  # Importing it would take longer than all this.
    if package is None or package.origin is None:
        raise LexloomError("keywords of Chinese text need the jieba package, for its dictionary")
    columns = pyarrow.csv.read_csv(
        Path(package.origin).with_name("dict.txt"),
        pyarrow.csv.ReadOptions(column_names=["word", "frequency", "tag"], use_threads=False),
        pyarrow.csv.ParseOptions(delimiter=" ", quote_char=False),
        pyarrow.csv.ConvertOptions(column_types={"word": pa.binary(), "frequency": pa.binary()}),
    )
    tags = columns["tag"].combine_chunks().dictionary_encode()
    table = WordTable.of(columns["word"])
    return _Dictionary(table, tags.indices.to_numpy(), tags.dictionary.to_pylist())
