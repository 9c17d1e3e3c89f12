"""N-grams as a tree in flat arrays. A path from the root spells an n-gram backwards."""

from typing import NamedTuple

import numpy as np

from lexloom.jit import inline

NO_NODE = -1


class Trie(NamedTuple):
    """Nodes are numbered by order. A unigram's number is its word's id."""

    levels: np.ndarray
    """The n-grams of order n are the nodes from `levels[n - 1]` up to `levels[n]`."""
    oldest: np.ndarray
    """Each node's first word. Its parent is the n-gram without that."""
    children: np.ndarray
    """Node i has those from `children[i]` up to `children[i + 1]`, sorted by `oldest`.
    Nodes of the highest order have no entry."""


@inline
def child(trie: Trie, node: int | np.int64, word: int) -> int:
    """The n-gram that is `word` and then `node`, or NO_NODE. A search without branches."""
    first, size = trie.children[node], trie.children[node + 1] - trie.children[node]
    if size == 0:
        return NO_NODE
    while size > 1:
        half = size >> 1
        first += half * (trie.oldest[np.uint64(first + half)] <= word)
        size -= half
    return int(first) if trie.oldest[first] == word else NO_NODE
