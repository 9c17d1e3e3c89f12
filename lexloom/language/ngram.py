"""Score text with a back-off n-gram model."""

import numpy as np

from lexloom.jit import in_place
from lexloom.language.model import LanguageModel
from lexloom.language.trie import NO_NODE, Trie, child
from lexloom.model_files import StoredModel

NEVER = -99.0
"""Stands for the logarithm of 0, as in ARPA files."""


class NgramModel(LanguageModel):
    def __init__(self, stored: StoredModel) -> None:
        self.stored = stored
        self.trie = Trie(*(stored.arrays[name] for name in Trie._fields))
        self.order = len(self.trie.levels) - 1

    def __repr__(self) -> str:
        return f"<NgramModel: {len(self.trie.oldest):,} n-grams up to order {self.order}>"

    def log10_probabilities(self, stream: np.ndarray) -> np.ndarray:
        logs, arrays = np.zeros(len(stream)), self.stored.arrays
        weights = arrays["log10_probabilities"], arrays["log10_backoffs"]
        _score(self.trie, *weights, stream, self.symbols.start, np.zeros(self.order), logs)
        return logs


@in_place
def _score(
    trie: Trie,
    probabilities: np.ndarray,
    backoffs: np.ndarray,
    stream: np.ndarray,
    start: int,
    pending: np.ndarray,
    logs: np.ndarray,
) -> None:
    """An event has its longest known n-gram's probability, times the longer histories' back-offs.

    Those histories are the n-grams that ended at the position before. `pending[n - 1]` keeps the
    back-off of the one of order n.
    """
    order, histories = len(pending), 0
    for position in range(len(stream)):
        node, length = np.int64(stream[position]), 1
        while length < order and trie.oldest[node] != start:
            longer = child(trie, node, stream[position - length])
            if longer == NO_NODE:
                break
            pending[length - 1] = backoffs[node]
            node, length = np.int64(longer), length + 1
        if stream[position] != start:
            log = probabilities[node] + pending[length - 1 : histories].sum()
            logs[position] = log if log > NEVER else -np.inf
        histories = min(length, order - 1)
        if length < order:
            pending[length - 1] = backoffs[node]
