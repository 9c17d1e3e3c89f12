"""Serve a trained NNLM with NumPy: its word vectors, and exact probabilities."""

import math
from functools import cached_property

import numpy as np

from lexloom.language.bands import Bands
from lexloom.language.model import LanguageModel
from lexloom.language.neighbours import neighbours
from lexloom.vectors import Vectors

_EVENTS_AT_ONCE = 1 << 14
_WORDS_AT_ONCE = 256


class NeuralLanguageModel(Vectors, LanguageModel):
    def log10_probabilities(self, stream: np.ndarray) -> np.ndarray:
        logs, start = np.zeros(len(stream)), self.symbols.start
        context = self.stored.settings["context"]
        events = np.flatnonzero(stream != start)
        for first in range(0, len(events), _EVENTS_AT_ONCE):
            some = events[first : first + _EVENTS_AT_ONCE]
            predicted = self._predict(neighbours(stream, some, context, 0, start))
            logs[some] = self._log_chances(predicted, stream[some])
        return logs / math.log(10)

    def _predict(self, histories: np.ndarray) -> np.ndarray:
        """For each history, the vector that the next word's should lie along."""
        arrays = self.stored.arrays
        inputs = (self._rows(histories) + arrays["mean"]).reshape(len(histories), -1)
        hidden = inputs @ arrays["hidden"].reshape(-1, inputs.shape[1]).T
        hidden += arrays["hidden_bias"]
        predicted = np.tanh(hidden, out=hidden) @ arrays["projection"]
        if "direct" in arrays:
            direct = arrays["direct"].reshape(-1, inputs.shape[1])
            predicted += inputs @ direct.T @ arrays["direct_axes"]
        return np.asarray(predicted)

    def _log_chances(self, predicted: np.ndarray, outcomes: np.ndarray) -> np.ndarray:
        # The mean that was taken from every row would add the same to every score.
        arrays, bands = self.stored.arrays, self._bands
        places, band_of = (route[outcomes] for route in self._routes)
        logs = _log_softmax(predicted, self._rows(bands.head_rows), arrays["head_bias"], places)
        for band in range(bands.gates):
            if len(members := np.flatnonzero(band_of == band)):
                first, last = bands.edges[band : band + 2]
                biases = np.log(arrays["counts"][first:last], dtype=np.float32)
                logs[members] += _log_softmax(
                    predicted[members], self.vectors[first:last], biases, outcomes[members] - first
                )
        return logs

    def _rows(self, ids: np.ndarray) -> np.ndarray:
        rows = self.vectors.take(ids, axis=0, mode="clip")
        is_mark = ids >= len(self.vectors)
        rows[is_mark] = self.stored.arrays["marks"][ids[is_mark] - len(self.vectors)]
        return rows

    @cached_property
    def _bands(self) -> Bands:
        return Bands(self.stored.arrays["band_edges"])

    @cached_property
    def _routes(self) -> tuple[np.ndarray, np.ndarray]:
        return self._bands.routes()


def _log_softmax(
    predicted: np.ndarray, rows: np.ndarray, biases: np.ndarray, answers: np.ndarray
) -> np.ndarray:
    """Each answer's log probability among the rows. A few rows at a time, to stay in cache."""
    log_sums = np.full(len(predicted), -np.inf)
    for first in range(0, len(rows), _WORDS_AT_ONCE):
        scores = rows[first : first + _WORDS_AT_ONCE] @ predicted.T
        scores += biases[first : first + _WORDS_AT_ONCE, None]
        highest = scores.max(axis=0)
        scores -= highest
        sums = np.exp(scores, out=scores).sum(axis=0)
        np.logaddexp(log_sums, highest + np.log(sums), out=log_sums)
    return np.minimum(np.vecdot(predicted, rows[answers]) + biases[answers] - log_sums, 0)
