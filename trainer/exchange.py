"""The exchange algorithm: move each word to the class that makes the bigrams likeliest.

With N(c, d) the bigrams from class c to class d, N(c) the words in c, and f(x) = x log x, the log
likelihood of a class bigram model is a constant plus

    sum f(N(c, d)) - 2 sum f(N(c))

Threads propose moves for a block of words, all from the same counts. Each move is then checked
against the counts as they have become, so the likelihood never falls, and the result does not
depend on the threads.
"""

import math
from concurrent.futures import Executor
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array, vstack

from lexloom.jit import in_place, inline

_WORDS_PER_BLOCK = 1 << 13
_LEAST_GAIN = 1e-3
_FIRST_CLASS: Any = np.int32(0)
"""Of the type of every other class, so that `_gains` is compiled once."""
_LOG_2 = math.log(2)
_ROOT_HALF_BITS = int(np.float64(0.5**0.5).view(np.int64))


class Neighbours(NamedTuple):
    """A row for each word with the words that follow it, then one with those that precede it."""

    starts: np.ndarray
    words: np.ndarray
    counts: np.ndarray


class ClassCounts(NamedTuple):
    pairs: np.ndarray
    """`pairs[0, d, c]` and `pairs[1, c, d]` are N(c, d), so that candidates lie side by side."""
    sizes: np.ndarray


class _Word(NamedTuple):
    """The word that is being placed."""

    around: np.ndarray
    """By class, the bigrams to other words, and from them."""
    own: np.ndarray
    """Its count, and its bigrams with itself."""


class Exchange:
    def __init__(self, bigrams: csr_array, classes: np.ndarray, words: int) -> None:
        """`classes` is changed in place. Only the first `words` move, among their own classes."""
        self._classes, self._words = classes, words
        both = vstack([bigrams, bigrams.T.tocsr()], "csr")
        self._neighbours = Neighbours(both.indptr.astype(np.int64), both.indices, both.data)
        self._count_classes(bigrams, classes)

    @property
    def class_pairs(self) -> np.ndarray:
        return self._counts.pairs[1].astype(np.int64)

    def improve(self, pool: Executor, threads: int) -> int:
        """Visit each word once. Returns how many moved."""
        moved = first = 0
        while first < self._words:
            # The commonest words change the counts most, so their blocks are small.
            last = min(first + min(max(first // 2, 32), _WORDS_PER_BLOCK), self._words)
            block, choices = np.arange(first, last), self._classes.copy()
            shares = [block[thread::threads].copy() for thread in range(threads)]
            list(pool.map(partial(self._propose, choices), shares))
            eager = block[choices[block] != self._classes[block]]
            moved += _move(
                self._neighbours, self._classes, self._counts, eager, choices, *self._room()
            )
            first = last
        return moved

    def merge_down_to(self, size: int) -> None:
        """Brown's merges, cheapest first.

        Only the costs of the class that has just grown are found again; the others change little.
        """
        (word, gains), counts = self._room(), self._counts
        costs, target = np.full((len(gains), len(gains)), np.inf), np.arange(len(counts.sizes))

        def find_costs(number: int) -> None:
            _lift_class(counts, number, word, gains)
            _add(counts, word, number, 1)
            is_other = (counts.sizes[: len(gains)] > 0) & (np.arange(len(gains)) != number)
            costs[number] = costs[:, number] = np.where(is_other, gains[number] - gains, np.inf)

        for number in range(len(gains)):
            find_costs(number)
        for _ in range(len(gains) - size):
            kept, gone = divmod(int(costs.argmin()), len(gains))
            _lift_class(counts, gone, word, gains[:0])
            _add(counts, word, kept, 1)
            target[target == gone], costs[gone], costs[:, gone] = kept, np.inf, np.inf
            find_costs(kept)
        numbers = np.unique(target, return_inverse=True)[1]
        self._classes[:] = numbers[self._classes]
        self._count_classes(csr_array(counts.pairs[1]), numbers)

    def _count_classes(self, bigrams: csr_array, classes: np.ndarray) -> None:
        """Sum the rows and columns that share a class."""
        self._choices = int(self._classes[self._words])
        members = csr_array((np.ones(len(classes)), classes, np.arange(len(classes) + 1)))
        pairs = (members.T.tocsr() @ bigrams @ members).toarray()
        self._counts = ClassCounts(np.array([pairs.T, pairs]), pairs.sum(axis=0))

    def _propose(self, choices: np.ndarray, words: np.ndarray) -> None:
        counts = ClassCounts(*(each.copy() for each in self._counts))
        _propose(self._neighbours, self._classes, counts, words, choices, *self._room())

    def _room(self) -> tuple[_Word, np.ndarray]:
        return _Word(np.zeros((2, len(self._counts.sizes))), np.zeros(2)), np.zeros(self._choices)


@in_place
def _propose(
    neighbours: Neighbours,
    classes: np.ndarray,
    counts: ClassCounts,
    words: np.ndarray,
    choices: np.ndarray,
    word: _Word,
    gains: np.ndarray,
) -> None:
    for index in words:
        _describe(neighbours, classes, index, word)
        best = classes[index]
        _add(counts, word, best, -1)
        _gains(counts, word, _FIRST_CLASS, gains)
        for candidate in range(len(gains)):
            if gains[candidate] > gains[best] + _LEAST_GAIN:
                best = candidate
        choices[index] = best
        _add(counts, word, classes[index], 1)


@in_place
def _move(
    neighbours: Neighbours,
    classes: np.ndarray,
    counts: ClassCounts,
    words: np.ndarray,
    choices: np.ndarray,
    word: _Word,
    gains: np.ndarray,
) -> int:
    moved = 0
    for index in words:
        _describe(neighbours, classes, index, word)
        _add(counts, word, classes[index], -1)
        _gains(counts, word, classes[index], gains[:1])
        _gains(counts, word, choices[index], gains[1:2])
        if gains[1] > gains[0] + _LEAST_GAIN:
            classes[index] = choices[index]
            moved += 1
        _add(counts, word, classes[index], 1)
    return moved


@in_place
def _lift_class(counts: ClassCounts, number: int, word: _Word, gains: np.ndarray) -> None:
    """Take a whole class out, as if it were one word."""
    word.own[0], word.own[1] = counts.sizes[number], counts.pairs[0, number, number]
    for side in range(2):
        for other in range(len(counts.sizes)):
            word.around[side, other] = counts.pairs[side, other, number] * (other != number)
    _add(counts, word, number, -1)
    _gains(counts, word, _FIRST_CLASS, gains)


@inline
def _describe(neighbours: Neighbours, classes: np.ndarray, index: int, word: _Word) -> None:
    word.around[:] = 0
    for side in range(2):
        word.own[:] = 0
        row = side * len(classes) + index
        for cell in range(neighbours.starts[row], neighbours.starts[row + 1]):
            other, count = np.uint32(neighbours.words[cell]), neighbours.counts[cell]
            word.own[0] += count
            if other == index:
                word.own[1] = count
            else:
                word.around[side, np.uint32(classes[other])] += count


@in_place
def _add(counts: ClassCounts, word: _Word, chosen: int, sign: int) -> None:
    """Put a word into a class, or take it out."""
    counts.sizes[chosen] += sign * word.own[0]
    for side in range(2):
        counts.pairs[side, chosen, chosen] += sign * word.own[1]
        for other in range(len(counts.sizes)):
            change = sign * word.around[side, other]
            if change:
                counts.pairs[side, other, chosen] += change
                counts.pairs[1 - side, chosen, other] += change


@in_place
def _gains(counts: ClassCounts, word: _Word, first: int, gains: np.ndarray) -> None:
    """What a word that is in no class would add to the likelihood, in each class from `first`."""
    for place in range(len(gains)):
        chosen = first + place
        inner, out, back = (
            counts.pairs[0, chosen, chosen],
            word.around[0, chosen],
            word.around[1, chosen],
        )
        # The loop below counts the two sides of this cell apart.
        gains[place] = _rise(inner + out, back + word.own[1]) - _rise(inner, back)
        gains[place] -= 2 * _rise(counts.sizes[chosen], word.own[0])
    for side in range(2):
        for other in range(len(counts.sizes)):
            count = word.around[side, other]
            if count:
                row = counts.pairs[side, other, first:]
                for place in range(len(gains)):
                    gains[place] += _rise(row[place], count)


@inline
def _rise(before: float, added: float) -> float:
    return _x_log_x(before + added) - _x_log_x(before)


@inline
def _x_log_x(x: float) -> float:
    """In arithmetic alone, which LLVM can vectorize: x = m 2^e, and log m = 2 artanh(z)."""
    bits = np.float64(x).view(np.int64)
    exponent = (bits - _ROOT_HALF_BITS) >> 52
    mantissa = np.int64(bits - (exponent << 52)).view(np.float64)
    z = (mantissa - 1) / (mantissa + 1)
    y = z * z
    series = 2 + y * (2 / 3 + y * (2 / 5 + y * (2 / 7 + y * (2 / 9 + y * (2 / 11 + y * (2 / 13))))))
    return float(x * (exponent * _LOG_2 + z * series))
