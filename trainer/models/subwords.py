"""Subword vectors: a word is the mean of its own row and the rows of its character n-grams.

Skip-gram predicts all of a window's contexts from its centre in one example, so the centre's
vector is composed once and its rows are updated once.
"""

import math

import numpy as np

from lexloom.ngram_hashing import HashedWords, NgramRule, hash_words
from lexloom.row_lists import (
    NO_ROW,
    RowLists,
    bucket_table,
    complete_means,
    join_lists,
    mean_rows,
    word_rows,
)
from lexloom.scripts import is_mostly_han
from lexloom.windows import Windows
from schemas.models.subwords import SubwordSettings
from trainer.bag_model import BagModel
from trainer.batches import Bags, Batch, single_rows
from trainer.job import TrainedModel, TrainingJob
from trainer.loop import Schedule, fit
from trainer.models.word2vec import DIVERGED_LOSS_RATIO, word_loss, word_step
from trainer.warm_start import shared_rows
from trainer.window_feeds import window_feed

# The contexts of a window share its negatives. It draws this many for each step of its reach.
_DRAWS_PER_NEGATIVE = 1.2
_WORDS_PER_DIMENSION_TO_BALANCE = 20


def train(job: TrainingJob[SubwordSettings]) -> TrainedModel:
    settings, words = job.settings, job.vocabulary.words.to_pylist()
    minn, maxn = settings.ngram_range(*((1, 3) if is_mostly_han(job.vocabulary) else (3, 6)))
    hashed = hash_words(words, NgramRule(minn, maxn, settings.bucket))
    buckets = np.flatnonzero(np.bincount(hashed.buckets)).astype(np.int32)
    row_of_bucket = bucket_table(buckets, settings.bucket, first_row=len(words))
    lists = word_rows(np.arange(len(words), dtype=np.int32), hashed, row_of_bucket)
    draws = math.ceil(_DRAWS_PER_NEGATIVE * settings.window * settings.negative)
    loss = word_loss(job, max(draws, settings.negative))

    def make_batch(windows: Windows, seed: np.uint64) -> Batch:
        given, answers = single_rows(windows.centers), Bags(windows.starts, windows.contexts)
        if settings.architecture == "cbow":
            given, answers = answers, given
        return Batch(Bags(*join_lists(lists, *given)), loss.targets(answers, seed))

    feed = window_feed(job, make_batch)
    model = BagModel(
        len(words) + len(buckets),
        loss.outputs,
        settings.dim,
        pooled=True,
        softmax=settings.loss == "softmax",
        seed=settings.seed,
    )
    _continue_earlier_model(job, model, hashed, row_of_bucket)
    most_answers = 1 if settings.architecture == "cbow" else 2 * settings.window
    schedule = Schedule.of(settings, loss_limit=DIVERGED_LOSS_RATIO * most_answers * loss.untrained)
    details = fit(job, model, feed, word_step(job, model, loss), schedule)

    rows, output = model.matrices()
    vectors = mean_rows(rows, lists)
    # All words share one large direction that says nothing about them.
    mean = vectors.mean(axis=0, dtype=np.float64).astype(np.float32)
    vectors -= mean
    rows -= mean
    # Words' own rows are not stored: `complete_means` recovers them from the vectors.
    arrays = {"vectors": vectors, "bucket_rows": rows[len(words) :], "mean": mean}
    # An earlier model was balanced already, and doing it again would move its words.
    if len(words) >= _WORDS_PER_DIMENSION_TO_BALANCE * settings.dim and not job.warm_start:
        balance = _half_whitening(vectors)
        arrays = {name: array @ balance for name, array in arrays.items()}
        output = output @ np.linalg.inv(balance)
    arrays["vectors"] += _output_part(output, minn, settings.loss)
    arrays["output"] = output
    details["vector_arrays"] = list(arrays)
    arrays |= {"buckets": buckets, "counts": job.vocabulary.counts}
    return TrainedModel("subwords", words, arrays, details, {"minn": minn, "maxn": maxn})


def _output_part(output: np.ndarray, minn: int, loss: str) -> np.ndarray | float:
    """What a word's output row adds to its vector. A tree's rows are not words.

    With single characters among its n-grams, a word would mostly resemble those that share one.
    """
    return output - output.mean(axis=0) if minn == 1 and loss != "hs" else 0.0


def _half_whitening(centred: np.ndarray) -> np.ndarray:
    """The symmetric map that leaves each direction the square root of its share of the spread.

    A few strong directions, such as a word's frequency, would otherwise decide most cosines.
    """
    variances, axes = np.linalg.eigh((centred.T @ centred).astype(np.float64))
    scales = np.maximum(variances / variances.mean(), 1e-2) ** -0.25
    return np.asarray(axes * scales @ axes.T, np.float32)


def _continue_earlier_model(
    job: TrainingJob[SubwordSettings],
    model: BagModel,
    hashed: HashedWords,
    row_of_bucket: np.ndarray,
) -> None:
    """Match n-grams by bucket, and give each word the own row that restores its vector."""
    if not job.warm_start:
        return
    earlier, words = job.warm_start.model.arrays, shared_rows(job)
    inputs, outputs = model.matrices()
    if job.warm_start.model.settings["bucket"] == job.settings.bucket:
        rows = row_of_bucket[earlier["buckets"]]
        inputs[rows[rows != NO_ROW]] = earlier["bucket_rows"][rows != NO_ROW] + earlier["mean"]
    ngrams = RowLists(hashed.starts, row_of_bucket[hashed.buckets])
    used = job.warm_start.model.settings
    vectors = earlier["vectors"] - _output_part(earlier["output"], used["minn"], used["loss"])
    vectors = vectors[words.old] + earlier["mean"]
    inputs[words.new] = complete_means(vectors, inputs, ngrams.take(words.new))
    if job.settings.loss != "hs":  # A new tree's inner nodes have no counterparts.
        outputs[words.new] = earlier["output"][words.old]
