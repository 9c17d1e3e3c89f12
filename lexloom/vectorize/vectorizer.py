"""Turn documents into sparse rows over the vocabulary, or into means of word vectors."""

from collections.abc import Iterable
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from lexloom.arguments import settings_from, text_batches
from lexloom.columns import strings
from lexloom.errors import LexloomError
from lexloom.keywords.idf_table import IdfTable
from lexloom.keywords.settings import MAX_IDF_WORDS
from lexloom.keywords.stored import document_count, stop_words_of, tokenizer_of, vector_model
from lexloom.loading import load
from lexloom.run_folder import RunFolder
from lexloom.storage import Place
from lexloom.tokens import TokenBatch
from lexloom.vectorize.settings import VectorizeSettings
from lexloom.word_table import MISSING, WordTable


class Vectorized(NamedTuple):
    matrix: Any
    """A row for each document, or with `onehot`, for each known token."""
    starts: np.ndarray
    """Document i has the known tokens from `starts[i]` up to `starts[i + 1]`."""


class Vectorizer:
    """Does what `lexloom vectorize` does. Safe to share between threads.

    `folder` is a run folder or a release, and is read only here. `settings` are the command's
    flags, such as `method="counts"`.
    """

    def __init__(self, folder: Place, **settings: Any) -> None:
        self.settings = chosen = settings_from(VectorizeSettings, settings)
        run = RunFolder.open(folder)
        self.tokenizer = tokenizer_of(run)
        stop_words = stop_words_of(run, chosen.stop_words, chosen.encoding) or ()
        self._stop_words = {self.tokenizer.normalize(word).lower() for word in stop_words}
        self._idf = None
        if chosen.method in {"tfidf", "idf-mean"}:
            self._idf = IdfTable(run.stage("idf").shards, document_count(run), MAX_IDF_WORDS)
        self.width: int
        if chosen.is_dense:
            self._model = load(str(vector_model(run, chosen.model).stage.folder))
            self.width = self._model.vector_size
        else:
            self._words = run.stage("vocab").shards[0].read_columns(["word"])["word"]
            self._vocabulary = WordTable.of(self._words)
            self.width = len(self._words)

    @property
    def words(self) -> list[str]:
        """The word of each column of a sparse matrix."""
        if self.settings.is_dense:
            raise LexloomError(f"the columns of {self.settings.method} vectors are not words")
        return list(self._words.to_pylist())

    def transform(self, texts: Iterable[str]) -> Any:
        """A `csr_array` or an `ndarray` with a row for each text; for `onehot`, a list of them."""
        batches = list(text_batches(texts)) or [()]
        parts = [self.vectorize(self.tokenizer.build().encode(some)) for some in batches]
        if self.settings.method == "onehot":
            return [m[start:stop] for m, starts in parts for start, stop in pairwise(starts)]
        matrices = [part.matrix for part in parts]
        return (
            np.concatenate(matrices) if self.settings.is_dense else sparse.vstack(matrices, "csr")
        )

    def vectorize(self, batch: TokenBatch) -> Vectorized:
        method, words = self.settings.method, strings(batch.words)
        if self.settings.is_dense:
            vectors, is_known = self._model.vectors_of(batch.spellings)
            columns, width = np.where(is_known, np.arange(len(words)), MISSING), len(words)
        else:
            columns = self._vocabulary.rows_of(words)
            width = self.width
        if self._stop_words:
            columns[[word.lower() in self._stop_words for word in batch.words]] = MISSING
        weights = np.ones(len(words))
        if self._idf:
            weights[:] = self._idf.smoothed(self._idf.look_up(words).doc_counts)

        positions = np.flatnonzero(columns[batch.tokens] != MISSING)
        tokens, starts = batch.tokens[positions], np.searchsorted(positions, batch.starts)
        rows = np.arange(len(tokens) + 1) if method == "onehot" else starts
        # scikit-learn's estimators refuse 64-bit indexes.
        parts = weights[tokens], columns[tokens].astype(np.int32), rows.astype(np.int32)
        matrix = sparse.csr_array(parts, (len(rows) - 1, width))
        matrix.sum_duplicates()
        if method == "multihot":
            matrix.data[:] = 1
        matrix = matrix.astype(np.float32)
        if self.settings.is_dense:
            matrix = _divide_rows(matrix @ vectors, matrix.sum(axis=1))
        if self.settings.with_defaults(normalize=method == "tfidf").normalize:
            matrix = _divide_rows(matrix, np.sqrt((matrix * matrix).sum(axis=1)))
        return Vectorized(matrix, starts)


def _divide_rows(matrix: Any, divisors: np.ndarray) -> Any:
    if sparse.issparse(matrix):
        matrix.data /= np.repeat(divisors, np.diff(matrix.indptr))
        return matrix
    return matrix / np.where(divisors > 0, divisors, 1)[:, None]
