"""Word vectors that also serve unknown words, from their character n-grams."""

from functools import cached_property

import numpy as np

from lexloom.model_files import StoredModel
from lexloom.vectors import Vectors
from lexloom.word_index import without_spaces


class SubwordVectors(Vectors):
    def __init__(self, stored: StoredModel) -> None:
        super().__init__(stored)
        self._hashing = [stored.settings[name] for name in ("minn", "maxn", "bucket")]
        self._buckets, self._bucket_rows = stored.arrays["buckets"], stored.arrays["bucket_rows"]

    @cached_property
    def _takes_words_as_written(self) -> bool:
        """As fastText does, unless its corpus had no capitals to learn n-grams from."""
        return self.stored.is_imported and any(word != word.lower() for word in self)

    def _compose(self, words: list[str]) -> tuple[np.ndarray, np.ndarray]:
        """The mean of each word's n-grams. Those that training never met count as zeros."""
        # Numba is slow to import, and known words do without it.
        from lexloom.ngram_hashing import NgramRule, hash_words
        from lexloom.row_lists import NO_ROW, RowLists, mean_rows

        spell = without_spaces if self._takes_words_as_written else self.stored.tokenizer.normalize
        starts, wanted, _ = hash_words(list(map(spell, words)), NgramRule(*self._hashing))
        rows = np.searchsorted(self._buckets, wanted)
        is_stored = np.searchsorted(self._buckets, wanted, side="right") > rows
        ngrams = RowLists(starts, np.where(is_stored, rows, NO_ROW).astype(np.int32))
        return mean_rows(self._bucket_rows, ngrams), ngrams.sizes > 0
