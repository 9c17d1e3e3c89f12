"""Count n-grams by sorting them.

An n-gram is written backwards: its last word, then the one before, and so on. Sorted that way, all
the n-grams that end alike are neighbours, which is what smoothing and scoring need.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from lexloom.language.neighbours import neighbours


class Ngrams(NamedTuple):
    ids: Sequence[np.ndarray]
    """`ids[d]` has the words that stand d places before the end."""
    counts: np.ndarray


def count_events(stream: np.ndarray, events: np.ndarray, order: int, start: int) -> Ngrams:
    """The n-grams that end at these positions. Start marks fill those that are too short."""
    histories = neighbours(stream, events, order - 1, 0, start)
    return added_up(Ngrams([stream[events], *histories.T], np.ones(len(events), np.int64)))


def added_up(ngrams: Ngrams) -> Ngrams:
    """Sorted, and each once."""
    keys = _sort_keys(ngrams.ids)
    order = keys.argsort()
    firsts = run_starts([keys[order]])
    kept = order[firsts]
    return Ngrams([ids[kept] for ids in ngrams.ids], np.add.reduceat(ngrams.counts[order], firsts))


def by_order(longest: Ngrams, start: int) -> Iterator[Ngrams]:
    """From sorted n-grams that start marks fill, the real ones of each order from 1 up."""
    for order in range(1, len(longest.ids) + 1):
        firsts = run_starts(longest.ids[:order])
        counts = np.add.reduceat(longest.counts, firsts)
        if order > 1:
            is_real = longest.ids[order - 2][firsts] != start
            firsts, counts = firsts[is_real], counts[is_real]
        yield Ngrams([ids[firsts] for ids in longest.ids[:order]], counts)


def run_starts(columns: Sequence[np.ndarray]) -> np.ndarray:
    """The rows that differ from the row before."""
    differs = np.zeros(len(columns[0]), bool)
    differs[:1] = True
    for column in columns:
        differs[1:] |= column[1:] != column[:-1]
    return np.flatnonzero(differs)


def _sort_keys(columns: Sequence[np.ndarray]) -> np.ndarray:
    """A number for each row, in the rows' order. Ranks replace numbers that grow too long."""
    keys = np.zeros(len(columns[0]), np.int64)
    for column in columns:
        bits = int(column.max(initial=0)).bit_length()
        if int(keys.max(initial=0)).bit_length() + bits > 63:
            keys = np.unique(keys, return_inverse=True)[1]
        keys <<= bits
        keys |= column
    return keys
