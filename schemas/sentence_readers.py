"""Read token shards as the sentences that language models learn from, and the n-grams in them."""

import functools
from collections.abc import Mapping
from itertools import accumulate, pairwise

import numpy as np
import pyarrow.compute as pc

from lexloom.columns import strings
from lexloom.language.ngram_counts import Ngrams
from lexloom.language.symbols import MARKS, Symbols
from lexloom.shards import Shard
from lexloom.vocabulary import STREAM_COLUMNS
from schemas import tables
from schemas.stage_readers import read_vocabulary


@functools.lru_cache(maxsize=1)
def read_symbols(vocab: Shard) -> Symbols:
    return Symbols(read_vocabulary(vocab).words.to_pylist())


def read_sentences(tokens: Shard, symbols: Symbols) -> np.ndarray:
    return symbols.stream_of_shard(tokens.read(tables.TOKENS, STREAM_COLUMNS))


def rough_event_counts(vocab: Shard, token_counters: Mapping[str, int]) -> np.ndarray:
    """A positive count for each outcome. A document stands for a sentence."""
    vocabulary = read_vocabulary(vocab)
    counts = vocabulary.counts[~np.asarray(pc.is_in(vocabulary.words, strings(MARKS)))]
    return np.r_[counts, token_counters["tokens"] - counts.sum() + 1, token_counters["documents"]]


def read_ngrams(shard: Shard) -> list[Ngrams]:
    """Those of each order, from 1 up."""
    sizes = [shard.file.counters[f"order_{n + 1}"] for n in range(len(shard.file.counters))]
    schema = tables.ngrams(len(sizes))
    *ids, counts = (column.to_numpy() for column in shard.read(schema, schema.names[1:]).columns)
    return [
        Ngrams([each[first:last] for each in ids[:order]], counts[first:last])
        for order, (first, last) in enumerate(pairwise(accumulate(sizes, initial=0)), 1)
    ]
