"""Stream windows from token shards or from stored pairs."""

import math
from collections.abc import Callable, Mapping
from functools import partial

import numpy as np

from lexloom.columns import flat_lists
from lexloom.errors import LexloomError
from lexloom.randomness import derive_seed
from lexloom.sampling import keep_probabilities
from lexloom.vocabulary import BREAK
from lexloom.windows import Windows, make_windows
from schemas import tables
from schemas.models.word2vec import Word2VecSettings
from schemas.stage_readers import read_id_stream, read_keep_probabilities, window_rule
from trainer.batches import Batch
from trainer.job import TrainingJob
from trainer.loop import Feed, Piece
from trainer.unit_cache import UnitCache

type MakeBatch = Callable[[Windows, np.uint64], Batch]

_CONTEXTS_PER_PIECE = {"cpu": 1 << 18, "cuda": 1 << 22}
_FEWEST_PIECES = 16


def window_feed(job: TrainingJob[Word2VecSettings], make_batch: MakeBatch) -> Feed[Batch]:
    feed = _PairFeed if job.settings.source == "pairs" else _TokenFeed
    return feed(job, make_batch)


def _shuffled_ranges(
    job: TrainingJob[Word2VecSettings], length: int, seed: np.uint64
) -> list[tuple[int, int]]:
    settings = job.settings
    breadth = 2 * settings.window + settings.negative
    size = _CONTEXTS_PER_PIECE[job.device.partition(":")[0]] // breadth
    if settings.loss == "softmax":  # So slow that Ctrl-C would otherwise wait minutes for a piece.
        size = min(size, (1 << 24) // len(job.vocabulary))
    # A small corpus is still shared among threads, and its learning rate still falls smoothly.
    size = max(min(size, job.vocabulary.counts.sum() // _FEWEST_PIECES), 1)
    starts = np.random.default_rng(seed).permutation(np.arange(0, length, size))
    return [(start, min(start + size, length)) for start in starts.tolist()]


class _TokenFeed:
    def __init__(self, job: TrainingJob[Word2VecSettings], make_batch: MakeBatch) -> None:
        self._job, self._make_batch = job, make_batch
        shares: Mapping[str, float] = job.warm_start.shard_shares if job.warm_start else {}
        self._shards = [s for s in job.stages["tokens"].shards if shares.get(s.file.name) != 0]
        self._shares = [shares.get(shard.file.name, 1.0) for shard in self._shards]
        self.unit_sizes = [
            round(share * shard.file.counters["tokens"])
            for share, shard in zip(self._shares, self._shards, strict=True)
        ]
        self._streams = UnitCache(
            lambda unit: (read_id_stream(self._shards[unit], job.vocabulary),),
            total_bytes=4 * sum(shard.file.counters["tokens"] for shard in self._shards),
        )
        sampling, sample = job.stages["sampling"], job.settings.sample
        if sample is None or sample == sampling.manifest.settings["sample"]:
            keep = read_keep_probabilities(sampling.shards[0])
        else:
            keep = keep_probabilities(job.vocabulary.counts, sample)
        self._rule = window_rule(job.settings, keep)
        if not any(has_neighbours(*self._streams[unit]) for unit in range(len(self._shards))):
            raise no_windows()

    def pieces(self, unit: int, seed: np.uint64) -> list[Piece[Batch]]:
        (stream,) = self._streams[unit]
        ranges = _shuffled_ranges(self._job, len(stream), seed)
        return [
            Piece(stop - start, partial(self._batch, stream, start, stop, seed))
            for start, stop in ranges[: math.ceil(self._shares[unit] * len(ranges))]
        ]

    def _batch(self, stream: np.ndarray, start: int, stop: int, seed: np.uint64) -> Batch:
        windows = make_windows(stream, start, stop, self._rule, seed)
        return self._make_batch(windows, derive_seed(int(seed), start))


class _PairFeed:
    def __init__(self, job: TrainingJob[Word2VecSettings], make_batch: MakeBatch) -> None:
        self._job, self._make_batch = job, make_batch
        self._shards = job.stages["pairs"].shards
        self.unit_sizes = [shard.file.rows for shard in self._shards]
        if not any(self.unit_sizes):
            raise no_windows()

    def pieces(self, unit: int, seed: np.uint64) -> list[Piece[Batch]]:
        table = self._shards[unit].read(tables.PAIRS)
        windows = Windows(table["center"].to_numpy(), *flat_lists(table["contexts"]))
        return [
            Piece(stop - start, partial(self._batch, windows, start, stop, seed))
            for start, stop in _shuffled_ranges(self._job, len(windows.centers), seed)
        ]

    def _batch(self, windows: Windows, start: int, stop: int, seed: np.uint64) -> Batch:
        starts = windows.starts[start : stop + 1]
        # Copies, since Numba would compile each kernel again for Arrow's read-only arrays.
        contexts = windows.contexts[starts[0] : starts[-1]].copy()
        some = Windows(windows.centers[start:stop].copy(), starts - starts[0], contexts)
        return self._make_batch(some, derive_seed(int(seed), start))


def has_neighbours(stream: np.ndarray) -> bool:
    is_word = stream != BREAK
    return bool((is_word[1:] & is_word[:-1]).any())


def no_windows() -> LexloomError:
    return LexloomError(
        "no line holds two words of the vocabulary, so there is no context to learn from; "
        "give longer texts or lower --min-count"
    )
