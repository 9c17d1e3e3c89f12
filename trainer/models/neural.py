"""NNLM and C&W: set each up for the loop, and store it."""

import math
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import torch

from lexloom.errors import LexloomError
from lexloom.language.bands import Bands
from lexloom.language.symbols import MARKS
from lexloom.sampling import keep_probabilities
from lexloom.shards import Shard
from lexloom.vocabulary import BREAK
from schemas.models.neural import CwSettings, NnlmSettings
from schemas.sentence_readers import read_sentences, read_symbols, rough_event_counts
from schemas.stage_readers import read_id_stream
from trainer.devices import move_to
from trainer.job import TrainedModel, TrainingJob
from trainer.loop import Schedule, fit
from trainer.neural.cw import Cw, cw_examples
from trainer.neural.feed import MakeExamples, ReadStream, ShuffledFeed
from trainer.neural.network import Network
from trainer.neural.nnlm import Nnlm, NnlmExamples
from trainer.neural.step import NetworkStep
from trainer.neural.storing import start_from, stored_arrays
from trainer.window_feeds import has_neighbours, no_windows

DIVERGED_LOSS_RATIO = 3
# Each update is blind to the others under way, and all of them change every layer.
_MOST_UPDATES_AT_ONCE = 4


def train(job: TrainingJob[Any]) -> TrainedModel:
    return _train_nnlm(job) if isinstance(job.settings, NnlmSettings) else _train_cw(job)


def _train_nnlm(job: TrainingJob[NnlmSettings]) -> TrainedModel:
    vocab = job.stages["vocab"].shards[0]
    symbols = read_symbols(vocab)
    if not symbols.words:
        raise LexloomError("the vocabulary has no words; add text or lower --min-count")
    outcomes = rough_event_counts(vocab, job.stages["tokens"].manifest.counters)
    counts = outcomes[: symbols.unknown]
    bands = Bands.of(len(counts))
    model = Nnlm(job.settings, bands, outcomes)
    if job.warm_start:
        start_from(job.warm_start.model, model, symbols.words, marks=len(MARKS))
    details = _fit(
        job,
        model,
        lambda shard, _: read_sentences(shard, symbols),
        symbols.start,
        NnlmExamples(job.settings, bands, outcomes),
        untrained_loss=math.log(symbols.outcomes),
    )
    arrays, details["vector_arrays"] = stored_arrays(model, counts)
    return TrainedModel("nnlm", symbols.words, arrays | {"band_edges": bands.edges}, details)


def _train_cw(job: TrainingJob[CwSettings]) -> TrainedModel:
    settings, vocabulary = job.settings, job.vocabulary
    assert settings.sample is not None, "settings must be resolved"
    if len(vocabulary) < 2:
        raise LexloomError("the vocabulary has one word; add text or lower --min-count")
    if not any(has_neighbours(read_id_stream(s, vocabulary)) for s in job.stages["tokens"].shards):
        raise no_windows()
    words, padding = vocabulary.words.to_pylist(), len(vocabulary)
    keep = np.r_[keep_probabilities(vocabulary.counts, settings.sample), 1].astype(np.float32)

    def read(shard: Shard, random: np.random.Generator) -> np.ndarray:
        stream = read_id_stream(shard, vocabulary)
        stream[stream == BREAK] = padding
        return stream[random.random(len(stream), np.float32) < keep[stream]]

    model = Cw(settings, len(words))
    if job.warm_start:
        start_from(job.warm_start.model, model, words, marks=1)
    details = _fit(job, model, read, padding, partial(cw_examples, settings, padding), 1.0)
    arrays, details["vector_arrays"] = stored_arrays(model, vocabulary.counts)
    return TrainedModel("vectors", words, arrays, details)


def _fit(
    job: TrainingJob[Any],
    model: Network,
    read: ReadStream,
    edge: int,
    make_examples: MakeExamples,
    untrained_loss: float,
) -> dict[str, Any]:
    settings = job.settings
    feed = ShuffledFeed(job.stages["tokens"].shards, read, edge, settings.batch_size, make_examples)
    schedule = Schedule.of(settings, loss_limit=DIVERGED_LOSS_RATIO * untrained_loss)
    move_to(model, job.device)
    workers, before = min(job.threads, _MOST_UPDATES_AT_ONCE), torch.get_num_threads()
    torch.set_num_threads(job.threads // workers)
    try:
        step = NetworkStep(model, settings.step)
        return fit(replace(job, threads=workers), model, feed, step, schedule)
    finally:
        torch.set_num_threads(before)
