"""The Arrow schema of each stage. Shards are cast to it when written and checked when read."""

import pyarrow as pa

TOKENS = pa.schema(
    {
        "doc_id": pa.string(),
        "source": pa.string(),
        "offset": pa.int64(),
        "labels": pa.list_(pa.string()),
        "tokens": pa.list_(pa.int32()),
        "gaps": pa.binary(),
        "title_length": pa.int32(),
        "new_spellings": pa.list_(pa.string()),
        "new_words": pa.list_(pa.string()),
    }
)
IDF = pa.schema(
    {"word": pa.string(), "count": pa.int64(), "doc_count": pa.int64(), "idf": pa.float64()}
)
VOCAB = pa.schema(
    {"id": pa.int32(), "word": pa.string(), "count": pa.int64(), "doc_count": pa.int64()}
)
HUFFMAN = pa.schema({"id": pa.int32(), "code": pa.list_(pa.uint8()), "path": pa.list_(pa.int32())})
SAMPLING = pa.schema(
    {
        "id": pa.int32(),
        "probability": pa.float64(),
        "threshold": pa.float32(),
        "alias": pa.int32(),
        "keep": pa.float64(),
    }
)
PAIRS = pa.schema({"center": pa.int32(), "contexts": pa.list_(pa.int32())})
# Columns that cannot be null are written and read twice as fast.
COOCCURRENCE = pa.schema(
    [
        pa.field("row", pa.int32(), nullable=False),
        pa.field("col", pa.int32(), nullable=False),
        pa.field("weight", pa.float32(), nullable=False),
    ]
)
TERM_DOC = pa.schema(
    [
        pa.field("row", pa.int32(), nullable=False),
        pa.field("col", pa.int64(), nullable=False),
        pa.field("count", pa.int64(), nullable=False),
        pa.field("doc_id", pa.dictionary(pa.int32(), pa.string()), nullable=False),
    ]
)
KEYWORDS = pa.schema(
    {
        "doc_id": pa.string(),
        "rank": pa.int32(),
        "keyword": pa.string(),
        "score": pa.float64(),
        "source": pa.string(),
        "offset": pa.int64(),
    }
)
NO_WORD = -1


def ngrams(order: int) -> pa.Schema:
    """`before_2` is the word two places before `word`, or NO_WORD in a shorter n-gram."""
    ids = ["word", *(f"before_{distance}" for distance in range(1, order))]
    kinds = dict.fromkeys(["order", *ids], pa.int32()) | {"count": pa.int64()}
    return pa.schema(pa.field(name, kind, nullable=False) for name, kind in kinds.items())
