"""The n-gram language model: join the counts into one tree, and smooth them."""

from functools import partial

import numpy as np

from lexloom.language.ngram_counts import run_starts
from lexloom.language.symbols import Symbols
from lexloom.language.trie import Trie
from lexloom.stages import Stage
from lexloom.threads import map_ahead
from schemas.models.ngram import NgramModelSettings
from schemas.sentence_readers import read_ngrams, read_symbols
from trainer.job import TrainedModel, TrainingJob
from trainer.smoothing import add_k, estimate, kneser_ney


def train(job: TrainingJob[NgramModelSettings]) -> TrainedModel:
    settings, symbols = job.settings, read_symbols(job.stages["vocab"].shards[0])
    trie, counts = _read_trie(job.stages["ngrams"], settings.order, symbols, job.threads)
    rule = kneser_ney
    if settings.smoothing != "kneser-ney":
        rule = partial(add_k, (settings.smoothing == "add-k") * settings.add_k * symbols.outcomes)
    probabilities, backoffs = estimate(trie, counts, symbols, rule, job.threads)
    arrays = {"log10_probabilities": probabilities, "log10_backoffs": backoffs}
    details = {"ngrams": np.diff(trie.levels).tolist()}
    return TrainedModel("ngram", symbols.words, trie._asdict() | arrays, details)


def _read_trie(stage: Stage, order: int, symbols: Symbols, threads: int) -> tuple[Trie, np.ndarray]:
    """With each node's count. The shards are in the tree's order, so each fills its own stretch."""
    shards = stage.shards
    sizes = [[shard.file.counters[f"order_{n}"] for shard in shards] for n in range(2, order + 1)]
    bounds = len(symbols) + np.append(0, sizes).astype(np.int64).cumsum()
    levels = np.append(0, bounds[:: len(shards)])
    oldest, counts = np.empty(levels[-1], np.int32), np.zeros(levels[-1], np.float32)
    oldest[: len(symbols)] = np.arange(len(symbols))
    children = np.zeros(levels[-2] + 1, np.int64)

    def fill(index: int) -> None:
        unigrams, *longer = read_ngrams(shards[index])[:order]
        parents = unigrams.ids[0]
        counts[parents] = unigrams.counts
        for level, ngrams in enumerate(longer):
            first, last = bounds[level * len(shards) + index :][:2]
            oldest[first:last], counts[first:last] = ngrams.ids[-1], ngrams.counts
            children[parents + 1] = np.diff(run_starts(ngrams.ids[:-1]), append=last - first)
            parents = first + np.flatnonzero(ngrams.ids[-1] != symbols.start)

    list(map_ahead(fill, range(len(shards)), threads))
    children[0] = len(symbols)
    return Trie(levels, oldest, children.cumsum(out=children)), counts
