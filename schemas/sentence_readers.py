"""Read token shards as the sentences that language models learn from."""

import functools

import numpy as np

from lexloom.language.symbols import Symbols
from lexloom.shards import Shard
from lexloom.vocabulary import STREAM_COLUMNS
from schemas import tables
from schemas.stage_readers import read_vocabulary


@functools.lru_cache(maxsize=1)
def read_symbols(vocab: Shard) -> Symbols:
    return Symbols(read_vocabulary(vocab).words.to_pylist())


def read_sentences(tokens: Shard, symbols: Symbols) -> np.ndarray:
    return symbols.stream_of_shard(tokens.read(tables.TOKENS, STREAM_COLUMNS))
