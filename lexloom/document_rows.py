"""The rows that a classifier averages for a document, the same ones as in fastText."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lexloom.jit import in_place, inline
from lexloom.ngram_hashing import END_OF_LINE, NgramRule, extend_word_ngram, hash_words
from lexloom.prefetch import prefetch_item
from lexloom.row_lists import RowLists, append_list, room_for, total_size, word_rows


class Lexicon(NamedTuple):
    """What each word of some dictionary adds to a document. The last word is END_OF_LINE."""

    lists: RowLists
    hashes: np.ndarray
    rule: NgramRule
    row_of_bucket: np.ndarray


def make_lexicon(
    words: Sequence[str],
    own_rows: np.ndarray,
    end_row: int,
    rule: NgramRule,
    row_of_bucket: np.ndarray,
) -> Lexicon:
    hashed = hash_words([*words, END_OF_LINE], rule)
    lists = word_rows(np.append(own_rows, end_row).astype(np.int32), hashed, row_of_bucket)
    return Lexicon(lists, hashed.hashes, rule, row_of_bucket)


def document_rows(lexicon: Lexicon, documents: RowLists) -> RowLists:
    """For each list of words: their rows, the closing word's, and those of all word n-grams."""
    count = len(documents.starts) - 1
    others = count + (len(documents.rows) + count) * (lexicon.rule.word_ngrams - 1)
    room = room_for(count, total_size(lexicon.lists, documents.rows) + others)
    _list_rows(lexicon, documents, room)
    return RowLists(room.starts, room.rows[: room.starts[-1]])


@in_place
def _list_rows(lexicon: Lexicon, documents: RowLists, out: RowLists) -> None:
    lists, hashes, rule, row_of_bucket = lexicon
    closing, end = np.uint32(len(hashes) - 1), np.uint64(0)
    for document in range(len(documents.starts) - 1):
        first, last = documents.starts[document], documents.starts[document + 1]
        for position in range(first, last + 1):
            _prefetch_words(lexicon, documents.rows, position)
            word = np.uint32(documents.rows[position]) if position < last else closing
            end = append_list(lists, int(word), out.rows, end)
            chain = extend_word_ngram(np.uint64(0), hashes[word])
            for later in range(position + 1, min(position + rule.word_ngrams, last + 1)):
                word = np.uint32(documents.rows[later]) if later < last else closing
                chain = extend_word_ngram(chain, hashes[word])
                out.rows[end] = row_of_bucket[chain % np.uint64(rule.bucket)]
                end += np.uint64(1)
        out.starts[document + 1] = end


@inline
def _prefetch_words(lexicon: Lexicon, words: np.ndarray, position: int) -> None:
    """Where a later word's list starts, and then the list of a nearer one."""
    if position + 16 < len(words):
        later, nearer = np.uint32(words[position + 16]), np.uint32(words[position + 8])
        prefetch_item(lexicon.lists.starts, later)
        prefetch_item(lexicon.hashes, later)
        prefetch_item(lexicon.lists.rows, lexicon.lists.starts[nearer])
