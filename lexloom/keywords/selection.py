"""Take each document's best candidates, leaving out near-duplicates.

Phrases are compared by their units: Han characters, and the stems of other words.
"""

import sys
from typing import NamedTuple

import numpy as np

from lexloom.jit import in_place, inline
from lexloom.keywords.candidates import Candidates
from lexloom.keywords.lexicon import Text

_FIRST_TERM_UNIT = sys.maxunicode + 1
_MOST_UNITS = 32
_OWN_TOPIC = 4
"""A part that occurs this many times as often as its phrase does is a subject of its own."""


class _Listed(NamedTuple):
    """A row for each keyword of the document at hand, and one for the next candidate."""

    units: np.ndarray
    sizes: np.ndarray
    counts: np.ndarray
    signatures: np.ndarray
    """A bit for each unit, so that most pairs need no closer look."""
    letters: np.ndarray
    """A digest of the letters alone, which `data base` and `database` share."""
    is_taken: np.ndarray
    """For each token of the batch, whether a keyword was found there."""


def select(
    text: Text, candidates: Candidates, scores: np.ndarray, top: int, distinct: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Where each document's list starts, and the lists. Of equal scores, the earlier leads."""
    offered = np.diff(candidates.starts)
    most = int(offered.max(initial=0))
    rows = min(top, most)
    listed = _Listed(
        np.empty((rows, _MOST_UNITS), np.int64),
        np.empty(rows, np.int64),
        np.empty(rows, np.int64),
        np.empty(rows, np.uint64),
        np.empty(rows, np.uint64),
        np.zeros(len(text.tokens), np.bool_),
    )
    starts = np.zeros(len(text.starts), np.int64)
    chosen, heap = np.empty(offered.clip(max=top).sum(), np.int64), np.empty(most, np.uint32)
    _select_all(text, candidates, scores, top, distinct, heap, listed, starts, chosen)
    return starts, chosen[: starts[-1]]


@in_place
def _select_all(
    text: Text,
    candidates: Candidates,
    scores: np.ndarray,
    top: int,
    distinct: bool,
    heap: np.ndarray,
    listed: _Listed,
    starts: np.ndarray,
    chosen: np.ndarray,
) -> None:
    for document in range(len(starts) - 1):
        first = candidates.starts[document]
        size = candidates.starts[document + 1] - first
        for index in range(size):
            heap[index] = first + index
        for index in range(size // 2 - 1, -1, -1):
            _sift_down(heap, index, size, scores)
        count = 0
        while size and count < top:
            best, size = heap[0], size - 1
            heap[0] = heap[size]
            _sift_down(heap, 0, size, scores)
            if distinct:
                position, length = candidates.positions[best], candidates.lengths[best]
                if candidates.counts[best] == 1 and _is_taken(listed, position, length):
                    continue
                _spell(text, position, length, listed, count)
                listed.counts[count] = candidates.counts[best]
                if _repeats_another(listed, count):
                    continue
                for taken in range(position, position + length):
                    listed.is_taken[taken] = True
            chosen[starts[document] + count] = best
            count += 1
        starts[document + 1] = starts[document] + count


@inline
def _sift_down(heap: np.ndarray, parent: int, size: int, scores: np.ndarray) -> None:
    moving = heap[parent]
    while 2 * parent + 1 < size:
        child = 2 * parent + 1
        if child + 1 < size:
            child += _leads(scores, heap[child + 1], heap[child])
        if not _leads(scores, heap[child], moving):
            break
        heap[parent], parent = heap[child], child
    heap[parent] = moving


@inline
def _leads(scores: np.ndarray, one: int, other: int) -> bool:
    return bool((scores[one] > scores[other]) | ((scores[one] == scores[other]) & (one < other)))


@inline
def _spell(text: Text, first: int, length: int, listed: _Listed, row: int) -> None:
    spellings = text.spellings
    size, digest = 0, np.uint64(0)
    for position in range(first, first + length):
        token = text.tokens[position]
        is_han = spellings.han_lengths[token] > 0
        for at in range(spellings.letter_starts[token], spellings.letter_starts[token + 1] - 1):
            letter = spellings.letters[at]
            digest = (digest + np.uint64(letter)) * np.uint64(0x9E3779B97F4A7C15)
            if is_han and size < _MOST_UNITS:
                listed.units[row, size] = letter
                size += 1
        if not is_han and size < _MOST_UNITS:
            listed.units[row, size] = _FIRST_TERM_UNIT + spellings.terms[token]
            size += 1
    listed.sizes[row], listed.letters[row], listed.signatures[row] = size, digest, 0
    for index in range(size):
        listed.signatures[row] |= np.uint64(1) << np.uint64(listed.units[row, index] & 63)


@inline
def _is_taken(listed: _Listed, first: int, length: int) -> bool:
    """Whether better keywords, between them, hold all these tokens."""
    is_taken = True
    for position in range(first, first + length):
        is_taken &= listed.is_taken[position]
    return is_taken


@inline
def _repeats_another(listed: _Listed, row: int) -> bool:
    for other in range(row):
        if listed.letters[row] == listed.letters[other]:
            return True
        if listed.signatures[row] & listed.signatures[other] and _repeats(listed, row, other):
            return True
    return False


@inline
def _repeats(listed: _Listed, row: int, better: int) -> bool:
    """Whether a phrase is part of a better one, or the same extended or shifted by one unit.

    Phrases that differ by a swap, as 北京大学 and 南京大学 do, are not alike.
    """
    size, better_size = listed.sizes[row], listed.sizes[better]
    shared = _count_shared(listed, row, better)
    if shared == size:
        return bool(size == better_size or listed.counts[row] < _OWN_TOPIC * listed.counts[better])
    if shared < 2 or shared != size - 1 or better_size > size:
        return False
    return bool(
        better_size == shared or _follows(listed, row, better) or _follows(listed, better, row)
    )


@inline
def _follows(listed: _Listed, row: int, other: int) -> bool:
    """Whether a phrase starts with all but the first unit of another of its size."""
    for index in range(listed.sizes[row] - 1):
        if listed.units[row, index] != listed.units[other, index + 1]:
            return False
    return True


@inline
def _count_shared(listed: _Listed, row: int, other: int) -> int:
    shared = matched = 0
    for index in range(listed.sizes[row]):
        for there in range(listed.sizes[other]):
            if listed.units[row, index] == listed.units[other, there] and not matched >> there & 1:
                shared, matched = shared + 1, matched | 1 << there
                break
    return shared
