"""Bengio's feed-forward language model, in plain PyTorch, and its examples."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from lexloom.jit import in_place
from lexloom.language.bands import IN_HEAD, Bands
from lexloom.language.neighbours import neighbours
from lexloom.sampling import alias_table, draw
from schemas.models.neural import NnlmSettings
from trainer.neural.network import Examples, Network, random_layer

_NO_ANSWER = -100
_SLOT_STEP = 16


class Nnlm(Network):
    """With x the context's rows, a word w scores b[w] + row[w] . (P tanh(Hx + d) + Wx).

    In a band, b is the log of the word's count. Candidates are drawn by count too, so the two
    cancel, and a softmax over the candidates has the same optimum as one over the band.
    """

    def __init__(self, settings: NnlmSettings, bands: Bands, counts: np.ndarray) -> None:
        """`counts` has one for each outcome."""
        random = np.random.default_rng(settings.seed)
        dim, hidden, context = settings.dim, settings.hidden, settings.context
        head_counts = np.bincount(bands.routes()[0], counts)
        layers = {
            "hidden": random_layer(random, hidden, context, dim, inputs=context * dim),
            "hidden_bias": np.zeros(hidden),
            "projection": random_layer(random, hidden, dim, inputs=hidden),
            "head_bias": np.log(head_counts / head_counts.mean()),
        }
        if settings.direct:
            layers["direct"] = np.zeros((dim, context, dim))
        super().__init__(bands.rows, dim, layers, random)

    def loss(
        self,
        contexts: Tensor,
        candidates: Tensor,
        layers: Mapping[str, Tensor],
        answers: Sequence[Tensor],
    ) -> Tensor:
        head_places, members, band_places = answers
        inputs = contexts.flatten(1)
        hidden = functional.linear(inputs, layers["hidden"].flatten(1), layers["hidden_bias"])
        predicted = hidden.tanh() @ layers["projection"]
        if "direct" in layers:
            predicted = predicted.addmm(inputs, layers["direct"].flatten(1).T)

        head_size = len(layers["head_bias"])
        head, drawn = candidates.split([head_size, len(candidates) - head_size])
        loss = _cross_entropy(functional.linear(predicted, head, layers["head_bias"]), head_places)
        if len(members):
            by_band = predicted.index_select(0, members.flatten()).unflatten(0, members.shape)
            scores = by_band @ drawn.unflatten(0, (len(members), -1)).mT
            loss = loss + _cross_entropy(scores.flatten(0, 1), band_places.flatten())
        return loss


def _cross_entropy(scores: Tensor, answers: Tensor) -> Tensor:
    log_chances = scores.log_softmax(1, dtype=torch.promote_types(scores.dtype, torch.float32))
    return functional.nll_loss(log_chances, answers, ignore_index=_NO_ANSWER, reduction="sum")


class NnlmExamples:
    """The candidates are the head's rows, then as many for each band.

    A band's are the batch's own answers in it, which serve as each other's rivals, and then draws.
    """

    def __init__(self, settings: NnlmSettings, bands: Bands, counts: np.ndarray) -> None:
        self._settings, self._bands = settings, bands
        self._head_rows, self._start = bands.head_rows, len(counts)
        self._head_places, self._band_of = bands.routes()
        self._tables = [
            alias_table(counts[first:last] / counts[first:last].sum())
            for first, last in pairwise(bands.edges)
        ]

    def __call__(self, stream: np.ndarray, events: np.ndarray, seed: np.uint64) -> Examples:
        outcomes, gates = stream[events], self._bands.gates
        band_of = self._band_of[outcomes]
        fullest = np.bincount(band_of[band_of != IN_HEAD], minlength=1).max()
        # Few different shapes, since a matrix product is compiled for each.
        slots = (fullest // _SLOT_STEP + 1) * _SLOT_STEP
        drawn = np.empty((gates, slots + self._settings.candidates), np.int32)
        for band, table in enumerate(self._tables):
            draw(table, seed + np.uint64(band), drawn[band])
        drawn += self._bands.edges[:-1, None]
        members, places = np.zeros((gates, slots), np.int64), np.full((gates, slots), _NO_ANSWER)
        _seat(outcomes, band_of, np.zeros(gates, np.int64), drawn, members, places)
        return Examples(
            neighbours(stream, events, self._settings.context, 0, self._start),
            np.concatenate([self._head_rows, drawn.ravel()]),
            (self._head_places[outcomes], members, places),
        )


@in_place
def _seat(
    outcomes: np.ndarray,
    band_of: np.ndarray,
    taken: np.ndarray,
    drawn: np.ndarray,
    members: np.ndarray,
    places: np.ndarray,
) -> None:
    """Give each example whose answer is in a band the next slot there."""
    for example, band in enumerate(band_of):
        if band != IN_HEAD:
            slot = taken[band]
            drawn[band, slot] = outcomes[example]
            members[band, slot], places[band, slot] = example, slot
            taken[band] += 1
