"""GloVe: weighted least squares on the logarithms of the co-occurrences."""

import numpy as np

from lexloom.randomness import derive_seed
from schemas.models.glove import GloveSettings
from trainer.cell_feed import CellFeed
from trainer.glove_model import Cells, GloveModel
from trainer.glove_steps import glove_step
from trainer.gpu.cell_feed import GpuCellFeed
from trainer.job import TrainedModel, TrainingJob
from trainer.loop import Feed, Schedule, fit
from trainer.matrix_words import vector_model
from trainer.warm_start import shared_rows

DIVERGED_LOSS_RATIO = 10


def train(job: TrainingJob[GloveSettings]) -> TrainedModel:
    settings = job.settings
    model = GloveModel(len(job.vocabulary), settings.dim, settings.seed)
    if job.warm_start:
        earlier, rows = job.warm_start.model.arrays, shared_rows(job)
        word, context, word_bias, context_bias = model.arrays()
        context[rows.new] = earlier["context"][rows.old]
        word[rows.new] = earlier["vectors"][rows.old] - context[rows.new]
        word_bias[rows.new], context_bias[rows.new] = np.hsplit(earlier["biases"][rows.old], 2)
    step = glove_step(model, settings.step, job.device)
    feed = _cell_feed(job)
    limit = DIVERGED_LOSS_RATIO * _untrained_loss(feed)
    schedule = Schedule.of(settings, loss_limit=limit, work_name="cells")
    details = fit(job, model, feed, step, schedule)

    vectors, context, *biases = model.arrays()
    vectors += context
    by_word = {"vectors": vectors, "context": context, "biases": np.hstack(biases)}
    details["vector_arrays"] = ["vectors", "context"]
    return vector_model(job, by_word, {}, details)


def _cell_feed(job: TrainingJob[GloveSettings]) -> Feed[Cells]:
    assert job.settings.x_max, "settings must be resolved"
    shards = [shard for shard in job.stages["cooccurrence"].shards if shard.file.rows]
    if job.device == "cpu":
        return CellFeed(shards, job.settings.x_max, job.settings.alpha)
    return GpuCellFeed(shards, job.settings.x_max, job.settings.alpha, job.device)


def _untrained_loss(feed: Feed[Cells]) -> float:
    """The mean loss of scores near 0, from one unit. Each holds a fair sample of the rows."""
    sample = [piece.make() for piece in feed.pieces(0, derive_seed(0))]
    loss = sum(float(cells.weights @ (cells.log_counts**2 + 1)) / 2 for cells in sample)
    return loss / sum(len(cells.rows) for cells in sample)
