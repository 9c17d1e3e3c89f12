"""The NNLM's output layer: a softmax in two levels, split by frequency.

The head chooses among the commonest words, the unknown word, the sentence's end and one gate for
each band of rarer words. A second softmax then chooses within the band. Each band is twice as
large as the one before, so the large ones are seldom needed.
"""

from typing import NamedTuple, Self

import numpy as np

from lexloom.language.symbols import MARKS

HEAD_WORDS = 256
IN_HEAD = -1


class Bands(NamedTuple):
    """The table has a row for each word, then each mark, then each gate."""

    edges: np.ndarray
    """Band k has the words from `edges[k]` up to `edges[k + 1]`."""

    @classmethod
    def of(cls, words: int) -> Self:
        edges = [HEAD_WORDS]
        while edges[-1] * 1.5 < words:
            edges.append(2 * edges[-1])
        return cls(np.array([*edges[:-1], words], np.int64))

    @property
    def gates(self) -> int:
        return len(self.edges) - 1

    @property
    def rows(self) -> int:
        return int(self.edges[-1]) + len(MARKS) + self.gates

    @property
    def head_rows(self) -> np.ndarray:
        """The rows that the head chooses among."""
        unknown = self.edges[-1]
        gates = np.arange(self.rows - self.gates, self.rows)
        return np.r_[: self.edges[0], unknown, unknown + 1, gates].astype(np.int32)

    def routes(self) -> tuple[np.ndarray, np.ndarray]:
        """For each outcome, its place in the head, or its gate's; and its band, or IN_HEAD."""
        head_words, words = self.edges[0], self.edges[-1]
        bands = np.full(words + 2, IN_HEAD)
        bands[head_words:words] = np.repeat(np.arange(self.gates), np.diff(self.edges))
        places = head_words + 2 + bands
        places[bands == IN_HEAD] = np.arange(head_words + 2)
        return places, bands
