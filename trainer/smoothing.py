"""Turn n-gram counts into probabilities and back-offs.

Every smoothing here is one formula. With a(hw) an n-gram's weight, D its discount, E the extra
weight that each history gets, and h' the history without its first word,

    p(w | h) = (a(hw) - D) / S(h) + backoff(h) p(w | h')
    S(h) = E + sum_w a(hw)        backoff(h) = (E + sum_w D) / S(h)

Below the unigrams, p is uniform.
"""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from lexloom.jit import in_place, inline
from lexloom.language.ngram import NEVER
from lexloom.language.symbols import Symbols
from lexloom.language.trie import Trie, child
from lexloom.threads import map_ahead

_FALLBACK_DISCOUNTS = np.array([0, 0.5, 1, 1.5])
_NODES_PER_TASK = 1 << 18


class Weighted(NamedTuple):
    """The n-grams of one order."""

    weights: np.ndarray
    discounts: np.ndarray
    """For weights of 0, 1, 2 and more."""
    extra: float


type Rule = Callable[[np.ndarray, np.ndarray], Weighted]
"""Takes each n-gram's count, and how many different words precede it in the tree. None do where it
is of the highest order or starts a sentence, and only then is it as long as a prediction gets."""


def kneser_ney(counts: np.ndarray, predecessors: np.ndarray) -> Weighted:
    """With Chen and Goodman's three discounts, or fixed ones where the counts cannot give them."""
    weights = np.where(predecessors, predecessors, counts)
    seen = np.array([np.count_nonzero(weights == weight) for weight in range(5)])
    discounts = _FALLBACK_DISCOUNTS
    if seen[1:].all():
        sizes = np.arange(1, 4)
        found = sizes - (sizes + 1) * seen[1] / (seen[1] + 2 * seen[2]) * seen[2:] / seen[1:4]
        if (found > 0).all():
            discounts = np.append(0, found)
    return Weighted(weights, discounts, 0.0)


def add_k(extra: float, counts: np.ndarray, predecessors: np.ndarray) -> Weighted:
    """Shorter n-grams get no weight, so `extra` is shared out evenly."""
    return Weighted(np.where(predecessors, 0, counts), np.zeros(4), extra)


def estimate(
    trie: Trie, counts: np.ndarray, symbols: Symbols, rule: Rule, threads: int
) -> tuple[np.ndarray, np.ndarray]:
    """The base-10 logarithms of each node's probability, and of its back-off as a history."""
    levels = trie.levels.tolist()
    chances, backoffs = np.empty(levels[-1], np.float32), np.ones(levels[-2], np.float32)

    def weigh(first: int, last: int) -> Weighted:
        sizes = np.diff(trie.children[first : last + 1]) if last < levels[-1] else np.zeros(1)
        return rule(counts[first:last], sizes.astype(np.float32))

    unigrams, histories = weigh(*levels[:2]), np.zeros(levels[1], np.uint32)
    shares = _shares(unigrams, histories, 1)
    given = unigrams.weights - unigrams.discounts[np.minimum(unigrams.weights, 3).astype(int)]
    chances[: levels[1]] = given * shares[0, 0] + shares[0, 1] / symbols.outcomes
    chances[symbols.start] = 0

    for order in range(2, len(levels)):
        parents, first, last = levels[order - 2 : order + 1]
        cuts = trie.children.searchsorted(np.arange(first, last, _NODES_PER_TASK), "right") - 1
        tasks = list(pairwise([*cuts.tolist(), first]))
        if order == 2:
            histories = trie.oldest[first:last].astype(np.uint32)
        else:
            shorter, histories = histories, np.empty(last - first, np.uint32)
            list(map_ahead(partial(_link, trie, order, shorter, histories), tasks, threads))
        weighted = weigh(first, last)
        shares = _shares(weighted, histories, first - parents)
        backoffs[parents:first] = shares[:, 1]
        interpolate = partial(_interpolate, trie, first, weighted, histories, shares, chances)
        list(map_ahead(interpolate, tasks, threads))
    # Rounding may leave a certainty just above 1, which KenLM refuses.
    return _log10(np.minimum(chances, 1, out=chances)), _log10(backoffs)


def _shares(weighted: Weighted, histories: np.ndarray, size: int) -> np.ndarray:
    """For each history, 1 / S and its back-off. One that has no weight backs off wholly."""
    shares = np.full((size, 2), weighted.extra, np.float64)
    _tally(weighted, histories, shares)
    return shares


def _log10(values: np.ndarray) -> np.ndarray:
    with np.errstate(divide="ignore"):
        return np.maximum(np.log10(values, out=values), NEVER, out=values)


@inline
def _discount(weighted: Weighted, index: int) -> float:
    return float(weighted.discounts[np.uint32(min(weighted.weights[index], 3))])


@in_place
def _tally(weighted: Weighted, histories: np.ndarray, shares: np.ndarray) -> None:
    for index, history in enumerate(histories):
        shares[history, 0] += weighted.weights[index]
        shares[history, 1] += _discount(weighted, index)
    for history in range(len(shares)):
        total, spare = shares[history, 0], shares[history, 1]
        shares[history, 0], shares[history, 1] = (1 / total, spare / total) if total else (0.0, 1.0)


@in_place
def _link(
    trie: Trie, order: int, shorter: np.ndarray, histories: np.ndarray, parents: tuple[int, int]
) -> None:
    """A node's history is its first word and then its parent's history. Each is numbered within
    its own order."""
    two_below, below, first = trie.levels[order - 3], trie.levels[order - 2], trie.levels[order - 1]
    for parent in range(*parents):
        history = two_below + shorter[parent - below]
        for node in range(trie.children[parent], trie.children[parent + 1]):
            histories[node - first] = child(trie, history, trie.oldest[node]) - below


@in_place
def _interpolate(
    trie: Trie,
    first: int,
    weighted: Weighted,
    histories: np.ndarray,
    shares: np.ndarray,
    chances: np.ndarray,
    parents: tuple[int, int],
) -> None:
    for parent in range(*parents):
        for node in range(trie.children[parent], trie.children[parent + 1]):
            index = node - first
            history, given = histories[index], weighted.weights[index] - _discount(weighted, index)
            chances[node] = given * shares[history, 0] + shares[history, 1] * chances[parent]
