"""Query word vectors. Names and argument order follow gensim's `KeyedVectors`."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from lexloom.arguments import text_batches
from lexloom.errors import LexloomError
from lexloom.model_files import StoredModel
from lexloom.nearest import Metric, Space, check_metric, unit
from lexloom.word_index import WordIndex

type Key = str | int | np.integer
"""A word, or its row."""
type Term = Key | np.ndarray
type Terms = Term | Iterable[Term | tuple[Term, float]] | None
type Ranking = list[tuple[str, float]]


class Vectors:
    """Memory-mapped, read-only and safe to share between threads."""

    def __init__(self, stored: StoredModel) -> None:
        self.stored = stored
        self.index_to_key = stored.words
        self.vectors = stored.arrays["vectors"]
        self.vector_size: int = self.vectors.shape[1]
        self.space = Space(self.vectors)
        self._index = WordIndex(stored)

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {len(self):,} words by {self.vector_size}>"

    def __len__(self) -> int:
        return len(self.index_to_key)

    def __iter__(self) -> Iterator[str]:
        return iter(self.index_to_key)

    def __contains__(self, word: object) -> bool:
        """Whether `model[word]` gives a vector."""
        if not isinstance(word, str):
            return False
        return self._index.find(word) is not None or self._look_up(word)[0] is not None

    def __getitem__(self, keys: Key | Iterable[Key]) -> np.ndarray:
        if isinstance(keys, (str, int, np.integer)):  # A union would be built on each call.
            return self._resolve(keys)[0]
        rows = [self._resolve(key)[0] for key in keys]
        return np.array(rows, np.float32).reshape(len(rows), self.vector_size)

    @property
    def key_to_index(self) -> dict[str, int]:
        """By stored spelling. `get_index` also normalises."""
        return self._index.rows

    def get_index(self, key: str, default: int | None = None) -> int:
        row = self._index.find(key)
        if row is not None:
            return row
        if default is None:
            raise self._index.unknown(key)
        return default

    def has_index_for(self, key: str) -> bool:
        return self._index.find(key) is not None

    def rows_of(self, words: Iterable[str]) -> np.ndarray:
        """Each word's row, or -1."""
        return np.array([self.get_index(word, -1) for word in words], np.int64)

    def vectors_of(self, words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """Each word's vector, or zeros, and whether it has one."""
        rows = self.rows_of(words)
        known = rows >= 0
        vectors = np.zeros((len(words), self.vector_size), np.float32)
        vectors[known] = self.vectors[rows[known]]
        unknown = np.flatnonzero(~known)
        if len(unknown) and (composed := self._compose([words[i] for i in unknown.tolist()])):
            vectors[unknown], known[unknown] = composed
        return vectors, known

    def get_vector(self, key: Key, norm: bool = False) -> np.ndarray:
        vector, _ = self._resolve(key)
        return unit(vector) if norm else vector

    def most_similar(
        self,
        positive: Terms = None,
        negative: Terms = None,
        topn: int | None = 10,
        clip_start: int = 0,
        clip_end: int | None = None,
        restrict_vocab: int | None = None,
        *,
        metric: Metric = "cosine",
    ) -> Any:
        """The other words nearest to the positive terms less the negative ones, with scores.

        `topn=None` gives an array of every word's score instead.
        """
        query = self._combine(positive, negative, metric)
        among = range(len(self))[
            slice(restrict_vocab) if restrict_vocab else slice(clip_start, clip_end)
        ]
        if topn is None:
            return self.space.scores(query[0], metric, among)
        return self._rank([query], topn, metric, among)[0]

    def most_similar_batch(
        self,
        queries: Iterable[Terms],
        topn: int = 10,
        restrict_vocab: int | None = None,
        *,
        metric: Metric = "cosine",
    ) -> list[Ranking]:
        """`most_similar(query)` for each query, many times faster than one by one."""
        if isinstance(queries, str):
            queries = [queries]
        combined = [self._combine(query, None, metric) for query in queries]
        return self._rank(combined, topn, metric, range(len(self))[: restrict_vocab or None])

    def similar_by_word(
        self, word: Term, topn: int | None = 10, restrict_vocab: int | None = None
    ) -> Any:
        return self.most_similar(word, topn=topn, restrict_vocab=restrict_vocab)

    def similar_by_vector(
        self, vector: np.ndarray, topn: int | None = 10, restrict_vocab: int | None = None
    ) -> Any:
        return self.similar_by_word(np.asarray(vector, np.float32), topn, restrict_vocab)

    def analogy(
        self, a: Term, b: Term, c: Term, topn: int = 10, *, metric: Metric = "cosine"
    ) -> Ranking:
        """`a` is to `b` as `c` is to which words?"""
        return self.analogy_batch([(a, b, c)], topn, metric=metric)[0]

    def analogy_batch(
        self,
        questions: Iterable[Sequence[Term]],
        topn: int = 10,
        restrict_vocab: int | None = None,
        *,
        metric: Metric = "cosine",
    ) -> list[Ranking]:
        queries = [[(b, 1.0), (c, 1.0), (a, -1.0)] for a, b, c in questions]
        return self.most_similar_batch(queries, topn, restrict_vocab, metric=metric)

    def similarity(self, w1: Key | Iterable[Key], w2: Key | Iterable[Key]) -> Any:
        """The cosine of two words, or an array of them for lists, pair by pair."""
        return _plain(np.vecdot(unit(self[w1]), unit(self[w2])))

    def distance(
        self, w1: Key | Iterable[Key], w2: Key | Iterable[Key], *, metric: Metric = "cosine"
    ) -> Any:
        """One less the cosine, or the Euclidean distance. Takes what `similarity` takes."""
        check_metric(metric)
        if metric == "cosine":
            return 1 - self.similarity(w1, w2)
        return _plain(np.linalg.norm(self[w1] - self[w2], axis=-1))

    def n_similarity(self, ws1: Sequence[Key], ws2: Sequence[Key]) -> float:
        """The cosine of the means of two lists of words."""
        first, second = (unit(self[_word_list(words)].mean(axis=0)) for words in (ws1, ws2))
        return float(first @ second)

    def doesnt_match[K: Key](self, words: Sequence[K], *, metric: Metric = "cosine") -> K:
        """The word that lies farthest from the mean of them all."""
        listed = _word_list(words)
        vectors = unit(self[listed]) if metric == "cosine" else self[listed]
        scores = Space(vectors).scores(vectors.mean(axis=0), metric, range(len(listed)))
        return listed[int(scores.argmin() if metric == "cosine" else scores.argmax())]

    def tokenize(self, text: str) -> list[str]:
        """A raw text's words, cut as the corpus was. For imported vectors they keep their case."""
        batch = self.stored.tokenizer.build().encode([text])
        words = batch.spellings if self.stored.is_imported else batch.words
        return [words[token] for token in batch.tokens.tolist()]

    def embed(self, texts: str | Iterable[str]) -> np.ndarray:
        """For each raw text, the mean of its words' unit vectors; zeros if it has none."""
        if isinstance(texts, str):
            return self.embed([texts])[0]
        batches = map(self._embed_batch, text_batches(texts))
        return np.concatenate([np.empty((0, self.vector_size), np.float32), *batches])

    def _compose(self, words: list[str]) -> tuple[np.ndarray, np.ndarray] | None:
        """`vectors_of` for words that have no row. Subword models override this."""
        return None

    def _embed_batch(self, texts: Sequence[str]) -> np.ndarray:
        from scipy.sparse import csr_array

        batch = self.stored.tokenizer.build().encode(texts)
        table, known = self.vectors_of(batch.spellings)
        ones = np.ones(len(batch.tokens), np.float32)
        counts = csr_array((ones, batch.tokens, batch.starts), (len(texts), len(table)))
        return counts @ unit(table) / np.maximum(counts @ known, 1)[:, None]

    def _look_up(self, word: str) -> tuple[np.ndarray | None, int | None]:
        row = self._index.find(word)
        if row is not None:
            return self.vectors[row], row
        if composed := self._compose([word]):
            (vector,), (is_known,) = composed
            return vector if is_known else None, None
        return None, None

    def _resolve(self, term: Term) -> tuple[np.ndarray, int | None]:
        """A term's vector, and its row if it has one."""
        if isinstance(term, str):
            vector, row = self._look_up(term)
            if vector is None:
                raise self._index.unknown(term)
            return vector, row
        if isinstance(term, int | np.integer):
            return self.vectors[term], int(term) % len(self)
        vector = np.asarray(term, np.float32)
        if vector.shape != (self.vector_size,) or not np.isfinite(vector).all():
            raise LexloomError(f"a query must be a word or {self.vector_size} finite numbers")
        return vector, None

    def _combine(
        self, positive: Terms, negative: Terms, metric: Metric
    ) -> tuple[np.ndarray, set[int]]:
        """A query's vector, and the rows of the words that it names."""
        terms = _weighted(positive, 1.0) + _weighted(negative, -1.0)
        if not terms:
            raise LexloomError("a query needs at least one word or vector")
        resolved = [self._resolve(term) for term, _ in terms]
        named = {row for _, row in resolved if row is not None}
        if len(terms) == 1 and terms[0][1] == 1:
            return resolved[0][0], named
        weights = np.array([weight for _, weight in terms], np.float32)
        vectors = np.array([vector for vector, _ in resolved])
        if metric == "cosine":
            return weights @ unit(vectors), named
        return weights @ vectors / max(weights.sum(), 1), named

    def _rank(
        self, queries: list[tuple[np.ndarray, set[int]]], topn: int, metric: Metric, among: range
    ) -> list[Ranking]:
        if topn < 1 or not queries:
            return [[] for _ in queries]
        vectors, named = zip(*queries, strict=True)
        found = self.space.nearest(np.array(vectors), topn + max(map(len, named)), metric, among)
        words = self.index_to_key
        return [
            [(words[r], s) for r, s in zip(rows, scores, strict=True) if r not in left_out][:topn]
            for left_out, rows, scores in zip(
                named, found.rows.tolist(), found.scores.tolist(), strict=True
            )
        ]


def _weighted(terms: Terms, weight: float) -> list[tuple[Term, float]]:
    if terms is None:
        return []
    if isinstance(terms, str | int | np.integer):
        return [(terms, weight)]
    if isinstance(terms, np.ndarray) and terms.ndim == 1 and terms.dtype.kind == "f":
        return [(terms, weight)]
    return [term if isinstance(term, tuple) else (term, weight) for term in terms]


def _word_list[K](words: Iterable[K]) -> list[K]:
    if isinstance(words, str) or not (listed := list(words)):
        raise LexloomError(f"expected a list of words, not {words!r}")
    return listed


def _plain(values: np.ndarray) -> float | np.ndarray:
    return values if values.ndim else float(values)
