"""Label raw text with a trained classifier."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, overload

import numpy as np

from lexloom.arguments import text_batches
from lexloom.document_rows import document_rows, make_lexicon
from lexloom.errors import LexloomError
from lexloom.label_chances import link_of
from lexloom.labels import unpack_labels
from lexloom.model_files import StoredModel
from lexloom.ngram_hashing import END_OF_LINE, NgramRule
from lexloom.reading.documents import LABEL_PREFIX, split_labels
from lexloom.row_lists import NO_ROW, RowLists, bucket_table, mean_rows, sum_rows

_TEXTS_PER_BATCH = 1 << 14
_SCORES_PER_BLOCK = 1 << 17


class Prediction(NamedTuple):
    label: str
    probability: float


class Classifier:
    """Serves `--model classifier` and `--model bayes`. Safe to share between threads."""

    def __init__(self, stored: StoredModel) -> None:
        self.stored = stored
        arrays, settings = stored.arrays, stored.settings
        self.labels: list[str] = unpack_labels(arrays["labels"])
        """By falling count."""
        self._row_of_word = {word: row for row, word in enumerate(stored.words)}
        self._link = link_of(settings.get("loss", "softmax"), arrays["label_counts"])
        self._is_bayes = settings["model"] == "bayes"
        if not self._is_bayes:
            self._rule = NgramRule(*(settings[name] for name in NgramRule._fields))
            self._row_of_bucket = bucket_table(
                arrays["buckets"], self._rule.bucket, first_row=len(stored.words)
            )

    @overload
    def predict(  # type: ignore[overload-overlap]
        self, texts: str, top: int = 1, threshold: float = 0.0
    ) -> list[Prediction]: ...

    @overload
    def predict(
        self, texts: Iterable[str], top: int = 1, threshold: float = 0.0
    ) -> list[list[Prediction]]: ...

    def predict(
        self, texts: str | Iterable[str], top: int = 1, threshold: float = 0.0
    ) -> list[Prediction] | list[list[Prediction]]:
        """Each text's `top` likeliest labels (-1 for all) that reach `threshold`, best first."""
        if isinstance(texts, str):
            return self.predict([texts], top, threshold)[0]
        if top < 1 and top != -1:
            raise LexloomError(f"top {top}: give a positive number, or -1 for every label")
        predictions = []
        for chances in self._probability_blocks(texts):
            ranked = _ranked(chances, len(self.labels) if top == -1 else top)
            best = np.take_along_axis(chances, ranked, axis=1)
            is_kept = best >= threshold
            labels = map(self.labels.__getitem__, ranked[is_kept].tolist())
            kept = list(map(Prediction, labels, best[is_kept].tolist(), strict=True))
            stops = is_kept.sum(axis=1).cumsum().tolist()
            predictions += [kept[a:b] for a, b in zip([0, *stops], stops, strict=False)]
        return predictions

    def probabilities(self, texts: Iterable[str]) -> np.ndarray:
        """A row for each text, and a column for each of `labels`."""
        blocks = self._probability_blocks([texts] if isinstance(texts, str) else texts)
        return np.vstack([np.empty((0, len(self.labels)), np.float32), *blocks])

    def _probability_blocks(self, texts: Iterable[str]) -> Iterator[np.ndarray]:
        size = max(_SCORES_PER_BLOCK // len(self.labels), 8)
        for batch in text_batches(texts, _TEXTS_PER_BATCH):
            hidden = self._hidden(batch)
            for start in range(0, len(hidden), size):
                block = hidden[start : start + size]
                yield self._link(block if self._is_bayes else block @ self._output)

    def _hidden(self, texts: Iterable[str]) -> np.ndarray:
        """The mean of each text's rows; under naive Bayes, the sum of its words' evidence."""
        arrays = self.stored.arrays
        batch = self.stored.tokenizer.build().encode([split_labels(text)[1] for text in texts])
        own_rows = np.array([self._row_of_word.get(word, NO_ROW) for word in batch.words], np.int32)
        if self._is_bayes:
            pooled = sum_rows(arrays["input"], RowLists(batch.starts, own_rows[batch.tokens]))
        else:
            end_row = self._row_of_word.get(END_OF_LINE, NO_ROW)
            lexicon = make_lexicon(batch.words, own_rows, end_row, self._rule, self._row_of_bucket)
            is_word = np.array([not word.startswith(LABEL_PREFIX) for word in batch.words], bool)
            words = RowLists(batch.starts, batch.tokens).where(is_word[batch.tokens])
            lists = document_rows(lexicon, words)
            pooled = mean_rows(arrays["input"], lists)
        return np.asarray(pooled + arrays["bias"])

    @property
    def _output(self) -> np.ndarray:
        return self.stored.arrays["output"].T


def _ranked(chances: np.ndarray, top: int) -> np.ndarray:
    """The best columns of each row. As in fastText, the later of two equal labels wins."""
    if top == 1:
        return np.asarray(chances.shape[1] - 1 - chances[:, ::-1].argmax(axis=1, keepdims=True))
    return chances.argsort(axis=1, kind="stable")[:, ::-1][:, :top]
