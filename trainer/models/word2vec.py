"""Skip-gram and CBOW. Both predict a window's centre: from each context, or from their mean."""

import numpy as np

from lexloom.errors import LexloomError
from lexloom.sampling import NEGATIVE_POWER, alias_table, negative_probabilities
from lexloom.windows import Windows
from schemas.models.word2vec import Word2VecSettings
from schemas.stage_readers import read_alias_table, read_huffman_codes
from trainer.bag_model import BagModel
from trainer.bag_steps import bag_step
from trainer.batches import Bags, Batch, single_rows
from trainer.job import TrainedModel, TrainingJob
from trainer.loop import Schedule, Step, fit
from trainer.losses import HierarchicalSoftmax, Loss, NegativeSampling, Softmax
from trainer.warm_start import shared_rows
from trainer.window_feeds import window_feed

DIVERGED_LOSS_RATIO = 3


def train(job: TrainingJob[Word2VecSettings]) -> TrainedModel:
    settings, vocabulary = job.settings, job.vocabulary
    loss = word_loss(job)

    def make_batch(windows: Windows, seed: np.uint64) -> Batch:
        contexts = Bags(windows.starts, windows.contexts)
        return Batch(contexts, loss.targets(single_rows(windows.centers), seed))

    feed = window_feed(job, make_batch)
    model = BagModel(
        len(vocabulary),
        loss.outputs,
        settings.dim,
        pooled=settings.model == "cbow",
        softmax=settings.loss == "softmax",
        seed=settings.seed,
    )
    if job.warm_start:
        earlier, rows = job.warm_start.model.arrays, shared_rows(job)
        inputs, outputs = model.matrices()
        inputs[rows.new] = earlier["vectors"][rows.old] + earlier["mean"]
        if settings.loss != "hs":  # A new tree's inner nodes have no counterparts.
            outputs[rows.new] = earlier["output"][rows.old]
            inputs[rows.new] -= outputs[rows.new]
    schedule = Schedule.of(settings, loss_limit=DIVERGED_LOSS_RATIO * loss.untrained)
    details = fit(job, model, feed, word_step(job, model, loss), schedule)

    vectors, output = model.matrices()
    if settings.loss != "hs":
        vectors += output  # Two estimates of each word, as in GloVe. A tree's rows are not words.
    # All rows share one large direction that says nothing about a word.
    mean = vectors.mean(axis=0, dtype=np.float64).astype(np.float32)
    vectors -= mean
    arrays = {"vectors": vectors, "mean": mean, "output": output, "counts": vocabulary.counts}
    details["vector_arrays"] = ["vectors", "mean", "output"]
    return TrainedModel("vectors", vocabulary.words.to_pylist(), arrays, details)


def word_step(job: TrainingJob[Word2VecSettings], model: BagModel, loss: Loss) -> Step[Batch]:
    # Words' own output rows have too much to learn to share their steps among copies.
    crowded = loss.crowded if job.settings.loss == "hs" else 0
    return bag_step(model, job.settings.step, job.device, job.threads, crowded)


def word_loss(job: TrainingJob[Word2VecSettings], most_draws: int = 1 << 30) -> Loss:
    """The loss over the vocabulary that the settings ask for, from the prepared stages."""
    settings = job.settings
    if len(job.vocabulary) < 2:
        raise LexloomError("the vocabulary has one word; add text or lower --min-count")
    if settings.loss == "hs":
        return HierarchicalSoftmax(read_huffman_codes(job.stages["huffman"]))
    if settings.loss == "softmax":
        return Softmax(len(job.vocabulary))
    if settings.negative_power == NEGATIVE_POWER:
        table = read_alias_table(job.stages["sampling"])
    else:
        table = alias_table(negative_probabilities(job.vocabulary.counts, settings.negative_power))
    return NegativeSampling(table, settings.negative, most_draws)
