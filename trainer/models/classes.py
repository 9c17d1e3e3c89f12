"""Word classes: start from bins by frequency, exchange words, and store a class bigram model."""

import logging
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from scipy.sparse import csr_array
from scipy.special import xlogy

from lexloom.errors import LexloomError
from lexloom.language.symbols import MARKS
from lexloom.stages import Stage
from lexloom.threads import map_ahead
from schemas.models.classes import ClassSettings
from schemas.sentence_readers import read_ngrams, read_symbols
from trainer.checkpoints import Progress, restore_checkpoint, save_checkpoint
from trainer.exchange import Exchange
from trainer.job import TrainedModel, TrainingJob

log = logging.getLogger("lexloom.train")

# No single move can part two kinds of word that share a class, or join one kind's two classes. So
# the first passes have spare classes, which are then merged away.
_ROUGH_PASSES = 4
_MOST_SPARE_CLASSES = 200
_LEAST_IMPROVEMENT = 1e-4
"""A pass that lowers the perplexity by a smaller share is the last."""


def train(job: TrainingJob[ClassSettings]) -> TrainedModel:
    settings, symbols = job.settings, read_symbols(job.stages["vocab"].shards[0])
    words, size = len(symbols.words), settings.classes or 0
    if words < size:
        raise LexloomError(
            f"--classes {size}: the vocabulary has only {words} word(s); "
            "ask for fewer classes, add text or lower --min-count"
        )
    bigrams = _read_bigrams(job.stages["ngrams"], len(symbols), job.threads)
    counts = bigrams.sum(axis=0)
    rough_passes = min(_ROUGH_PASSES, settings.passes // 2)
    first_size = min(size + min(size, _MOST_SPARE_CLASSES), words) if rough_passes else size
    # Each mark is a class of its own.
    marks = first_size + np.arange(len(MARKS))
    classes = np.r_[_frequency_bins(counts[:words], first_size), marks].astype(np.int32)
    progress = restore_checkpoint(job.checkpoint, lambda _, saved: np.copyto(classes, saved))
    if progress:
        log.info("Resuming at pass %d", len(progress.losses) + 1)
    progress = progress or Progress(units_per_epoch=1)

    exchange, losses = Exchange(bigrams, classes, words), progress.losses
    saved_at = time.monotonic()
    with ThreadPoolExecutor(job.threads) as pool:
        while len(losses) < settings.passes and not _has_converged(losses[rough_passes:]):
            moved = exchange.improve(pool, job.threads)
            if len(losses) + 1 == rough_passes:
                exchange.merge_down_to(size)
            losses.append(_mean_loss(exchange.class_pairs, counts))
            perplexity = np.exp(losses[-1])
            log.info(f"Pass {len(losses)}: {moved:,} words moved, perplexity {perplexity:.1f}")
            if time.monotonic() - saved_at >= job.checkpoint_seconds:
                save_checkpoint(job.checkpoint, {"classes": classes}, progress)
                saved_at = time.monotonic()
    arrays = {"classes": classes, "counts": counts, "class_pairs": exchange.class_pairs}
    return TrainedModel("classes", symbols.words, arrays, {"losses": losses})


def _read_bigrams(stage: Stage, size: int, threads: int) -> csr_array:
    parts = map_ahead(lambda shard: read_ngrams(shard)[1], stage.shards, threads)
    columns = zip(*([*ids, counts] for ids, counts in parts), strict=True)
    second, first, counts = map(np.concatenate, columns)
    return csr_array((counts, (first, second)), (size, size))


def _frequency_bins(counts: np.ndarray, size: int) -> np.ndarray:
    """Words by falling count, cut so that each bin has an equal share of the tokens left."""
    sums, cuts = np.append(0, counts.cumsum()), [0]
    for left in range(size, 1, -1):
        cut = sums.searchsorted(sums[cuts[-1]] + (sums[-1] - sums[cuts[-1]]) / left)
        cuts.append(min(max(int(cut), cuts[-1] + 1), len(counts) - left + 1))
    return np.repeat(np.arange(size), np.diff([*cuts, len(counts)]))


def _mean_loss(pairs: np.ndarray, counts: np.ndarray) -> float:
    gains, costs = (pairs, counts), (pairs.sum(axis=0), pairs.sum(axis=1))
    gain, cost = (sum(xlogy(each, each).sum() for each in terms) for terms in (gains, costs))
    return float((cost - gain) / counts.sum())


def _has_converged(losses: list[float]) -> bool:
    return len(losses) > 1 and losses[-2] - losses[-1] < _LEAST_IMPROVEMENT
