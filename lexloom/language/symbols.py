"""What every language model predicts, so that their perplexities compare and they can be mixed.

A sentence is a line. A stream holds sentences one after another, each as the start mark, its
words' ids and the end mark. Every id but the start mark is an event, to be predicted from those
before it in its sentence.
"""

from collections.abc import Iterable
from functools import cached_property
from itertools import repeat
from typing import TYPE_CHECKING

import numpy as np

from lexloom.jit import in_place
from lexloom.tokens import Gap, TokenBatch

if TYPE_CHECKING:
    import pyarrow as pa

    from lexloom.word_table import WordTable

MARKS = ("<unk>", "</s>", "<s>")


class Symbols:
    """The words, and after them the three marks.

    Text that was tokenized elsewhere may spell the marks out. There `<unk>` is the unknown word,
    and the other two are skipped.
    """

    def __init__(self, vocabulary: Iterable[str]) -> None:
        self.words = [word for word in vocabulary if word not in MARKS]
        self.names = [*self.words, *MARKS]
        self.unknown, self.end, self.start = range(len(self.words), len(self.names))
        self.outcomes = self.start
        """An event's id is below this."""

    def __len__(self) -> int:
        return len(self.names)

    def stream_of_batch(self, batch: TokenBatch) -> tuple[np.ndarray, np.ndarray]:
        """The stream, and where in it each document starts. One without words is a sentence too."""
        ids = np.fromiter(map(self._ids.get, batch.words, repeat(self.unknown)), np.int32)
        return self._stream(batch.starts, batch.tokens, batch.gaps, ids)

    def stream_of_shard(self, shard: pa.Table) -> np.ndarray:
        """From a token shard's STREAM_COLUMNS. Documents without words are left out."""
        from lexloom.columns import flat_lists
        from lexloom.token_tables import gaps_of, words_of

        ids = self._table.rows_of(words_of(shard))
        ids[ids < 0] = self.unknown
        starts, tokens = flat_lists(shard["tokens"])
        return self._stream(np.unique(starts), tokens, gaps_of(shard), ids)[0]

    def _stream(
        self, starts: np.ndarray, tokens: np.ndarray, gaps: np.ndarray, ids: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        sentences = np.count_nonzero(gaps >= Gap.LINE_END) + len(starts)
        stream, places = np.empty(len(tokens) + 2 * sentences, np.int32), np.zeros_like(starts)
        _fill_stream(starts, tokens, gaps, ids, self.end, self.start, stream, places)
        return stream[: places[-1]], places

    @cached_property
    def _ids(self) -> dict[str, int]:
        return dict(zip(self.names, range(len(self)), strict=True))

    @cached_property
    def _table(self) -> WordTable:
        from lexloom.columns import strings
        from lexloom.word_table import WordTable

        return WordTable.of(strings(self.names))


@in_place
def _fill_stream(
    starts: np.ndarray,
    tokens: np.ndarray,
    gaps: np.ndarray,
    ids: np.ndarray,
    end: int,
    start: int,
    stream: np.ndarray,
    places: np.ndarray,
) -> None:
    size = 0
    for document in range(len(starts) - 1):
        stream[size] = start
        size += 1
        stop = starts[document + 1]
        for position in range(starts[document], stop):
            stream[size] = ids[np.uint32(tokens[position])]
            size += stream[size] < end
            if gaps[position] >= Gap.LINE_END and position + 1 < stop:
                stream[size], stream[size + 1] = end, start
                size += 2
        stream[size] = end
        size += 1
        places[document + 1] = size
