"""Give a row, and a weight, to each word and n-gram bucket that the labelled documents use."""

import threading
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from lexloom.document_rows import Lexicon, document_rows, make_lexicon
from lexloom.jit import in_place
from lexloom.ngram_hashing import END_OF_LINE, NgramRule
from lexloom.prefetch import AHEAD, prefetch_item
from lexloom.row_lists import RowLists, bucket_table
from lexloom.threads import map_ahead
from lexloom.vocabulary import Vocabulary

_IDF_POWER = 1.2
_NGRAM_WEIGHT = 0.65
_MOST_COUNTERS = 8
"""Threads that count. Each has a table of its own."""


class Features(NamedTuple):
    """Rows are those of `words`, which end with END_OF_LINE, and then those of `buckets`."""

    words: list[str]
    word_counts: np.ndarray
    buckets: np.ndarray
    lexicon: Lexicon
    """By vocabulary id."""
    weights: np.ndarray
    """Each row's IDF, scaled to be 1 for a word that is seen once."""

    @property
    def end_row(self) -> int:
        return len(self.words) - 1


def find_features(
    vocabulary: Vocabulary, rule: NgramRule, batches: Iterator[RowLists], threads: int
) -> Features:
    words: list[str] = vocabulary.words.to_pylist()
    first_bucket = len(words) + 1
    every_bucket = np.arange(first_bucket, first_bucket + rule.bucket, dtype=np.int32)
    dense = make_lexicon(words, np.arange(len(words)), len(words), rule, every_bucket)
    doc_counts = _count_documents(dense, batches, first_bucket + rule.bucket, threads)

    used, documents_in_all = np.flatnonzero(doc_counts), doc_counts[len(words)]
    row_of = bucket_table(used, len(doc_counts))
    word_ids, buckets = used[used < len(words)], used[used >= first_bucket] - first_bucket
    idf = 1 + np.log((documents_in_all + 1) / (np.append(doc_counts[used], 1) + 1))
    weights = ((idf[:-1] / idf[-1]) ** _IDF_POWER).astype(np.float32)
    weights[len(word_ids)] = 0  # Every document has the closing word, so it tells nothing.
    weights[len(word_ids) :] *= _NGRAM_WEIGHT
    return Features(
        words=[*(words[word] for word in word_ids.tolist()), END_OF_LINE],
        word_counts=np.append(vocabulary.counts[word_ids], documents_in_all),
        buckets=buckets.astype(np.int32),
        lexicon=dense._replace(
            lists=RowLists(dense.lists.starts, row_of[dense.lists.rows]),
            row_of_bucket=row_of[first_bucket:],
        ),
        weights=weights,
    )


def _count_documents(
    lexicon: Lexicon, batches: Iterator[RowLists], rows: int, threads: int
) -> np.ndarray:
    """For each row, how many documents have it."""
    taking = threading.Lock()

    def count_some(_: int) -> np.ndarray:
        tallies, counted = np.zeros(2 * rows, np.uint32), 0
        while True:
            with taking:
                documents = next(batches, None)
            if documents is None:
                return tallies[::2]
            counted = _tally(document_rows(lexicon, documents), counted, tallies)

    counters = min(threads, _MOST_COUNTERS)
    return sum(map_ahead(count_some, range(counters), counters), np.zeros(rows, np.int64))


@in_place
def _tally(lists: RowLists, counted: int, tallies: np.ndarray) -> int:
    """Each row has its count and, in the same cache line, the last document that had it."""
    last = np.uint64(len(lists.rows) - 1)
    for item in range(len(lists.starts) - 1):
        counted += 1
        for index in range(np.uint64(lists.starts[item]), np.uint64(lists.starts[item + 1])):
            prefetch_item(tallies, 2 * lists.rows[min(index + AHEAD, last)])
            place = np.uint64(2 * lists.rows[index])
            tallies[place] += tallies[place + np.uint64(1)] != np.uint32(counted)
            tallies[place + np.uint64(1)] = counted
    return counted
