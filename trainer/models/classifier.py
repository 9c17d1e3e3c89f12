"""The classifier: fastText's model, a mean of rows scored against labels, trained with more care.

Each epoch sees a random part of each document, in which a row appears with its weight as its
chance. That is dropout and IDF weighting at once. The stored rows are multiplied by their weights,
so a plain mean, such as fastText takes, gives what training saw on average.

All rows start as one vector, which acts as a bias. It is stored apart, so that n-grams that
training never met pull a prediction towards the labels' frequencies.
"""

import numpy as np

from lexloom.document_rows import document_rows
from lexloom.huffman import huffman_codes
from lexloom.ngram_hashing import NgramRule
from lexloom.randomness import derive_seed
from lexloom.sampling import alias_table, negative_probabilities
from schemas.models.classifier import ClassifierSettings
from schemas.stage_readers import read_tokenizer
from trainer.bag_model import BagModel
from trainer.bag_steps import bag_step
from trainer.batches import Bags, Batch, Targets
from trainer.classifier_defaults import fitted
from trainer.classifier_features import Features, find_features
from trainer.document_feed import DealtDocuments, DocumentFeed
from trainer.job import TrainedModel, TrainingJob
from trainer.labelled_corpus import Examples, LabelledCorpus
from trainer.loop import Schedule, fit
from trainer.losses import HierarchicalSoftmax, Loss, NegativeSampling, Softmax
from trainer.one_vs_all import OneVsAll
from trainer.pretrained_columns import PretrainedColumns, no_columns, pretrained_columns
from trainer.row_dropout import drop_rows, repetition
from trainer.spill import scratch_file

# Long output rows make the input rows learn faster than they do, as in a plain linear model.
_OUTPUT_LENGTH = 4.0
_BIAS_LENGTH = 2.0
# Puts --lr in the range that fastText's users know.
_RATE_SCALE = 0.1
_WORK_PER_PIECE = {"cpu": 1 << 19, "cuda": 1 << 22}
_ROWS_PER_TOKEN = 12
_DIVERGED_LOSS_RATIO = 20


def train(job: TrainingJob[ClassifierSettings]) -> TrainedModel:
    corpus = LabelledCorpus(job.stages, job.settings.max_vocab)
    with scratch_file(job.run.work) as spill:
        documents = DealtDocuments(corpus, corpus.tokens, job.settings.seed, spill)
        return _train(job, fitted(job.settings, corpus), corpus, documents)


def _train(
    job: TrainingJob[ClassifierSettings],
    settings: ClassifierSettings,
    corpus: LabelledCorpus,
    documents: DealtDocuments,
) -> TrainedModel:
    assert settings.dim, "settings must be fitted"
    loss = _label_loss(settings, corpus.label_counts)
    work = _ROWS_PER_TOKEN * corpus.tokens // corpus.documents + min(loss.outputs, 1000)
    piece_size = max(_WORK_PER_PIECE[job.device.partition(":")[0]] // work, 1)
    rule = NgramRule(*(getattr(settings, name) for name in NgramRule._fields))
    batches = (examples.words for examples in documents.batches(piece_size))
    features = find_features(corpus.vocabulary, rule, batches, job.threads)

    def make_batch(examples: Examples, seed: np.uint64) -> Batch:
        rows = document_rows(features.lexicon, examples.words)
        bags = drop_rows(rows, features.weights, features.end_row, seed)
        targets = loss.targets(Bags(*examples.labels), derive_seed(int(seed)))
        # A long or repetitive document then takes no larger a step than a short one.
        targets.weights[:] /= np.repeat(repetition(bags), np.diff(targets.starts))
        return Batch(bags, targets)

    # From the CPU's piece size, so that the device does not change the start.
    sample = next(documents.batches(max(_WORK_PER_PIECE["cpu"] // work, 256)))
    bags, targets = make_batch(sample, derive_seed(settings.seed))
    kept_share = len(bags.rows) / len(document_rows(features.lexicon, sample.words).rows)
    columns = no_columns(features)
    if settings.init:
        tokenizer = read_tokenizer(job.stages["tokens"])
        columns = pretrained_columns(settings.init, features, tokenizer, bags)

    model = BagModel(
        len(features.weights),
        loss.outputs,
        settings.dim + columns.rows.shape[1],
        pooled=True,
        softmax=settings.loss == "softmax",
        seed=None,
    )
    _start(model, settings.dim, columns, _prior_scores(targets, loss.outputs), settings.seed)
    step = bag_step(model, settings.step, job.device, job.threads, loss.crowded)
    most_loss = _DIVERGED_LOSS_RATIO * loss.untrained * corpus.label_counts.sum() / corpus.documents
    details = fit(
        job,
        model,
        DocumentFeed(documents, piece_size, make_batch),
        lambda batch, lr: step(batch, lr * _RATE_SCALE),
        Schedule.of(settings, loss_limit=most_loss, work_name="documents"),
    )
    words, arrays = _stored_rows(model, features, columns, kept_share)
    chosen = settings.model_dump(mode="json")
    return TrainedModel(
        "classifier", words, arrays | corpus.arrays, details | corpus.details, chosen
    )


def _label_loss(settings: ClassifierSettings, counts: np.ndarray) -> Loss:
    if settings.loss == "hs":
        return HierarchicalSoftmax(huffman_codes(counts))
    if settings.loss == "ns":
        assert settings.negative, "settings must be fitted"
        return NegativeSampling(alias_table(negative_probabilities(counts, 0.5)), settings.negative)
    return OneVsAll(len(counts)) if settings.loss == "ova" else Softmax(len(counts))


def _prior_scores(targets: Targets, outputs: int) -> np.ndarray:
    """The best score for each output row, were the text unknown."""
    rises, falls = (
        np.bincount(targets.rows, np.maximum(sign * targets.weights, 0), outputs) + 0.5
        for sign in (1, -1)
    )
    return np.asarray(np.log(rises / falls))


def _start(
    model: BagModel, own_dim: int, columns: PretrainedColumns, priors: np.ndarray, seed: int
) -> None:
    """Column 0 is the bias. In the next ones, output rows are as near orthogonal as can be."""
    inputs, outputs = model.matrices()
    inputs[:, 0] = _BIAS_LENGTH
    inputs[: len(columns.rows), own_dim:] = columns.rows
    noise = np.random.default_rng(seed).standard_normal((len(outputs), own_dim - 1))
    left, _, right = np.linalg.svd(noise, full_matrices=False)
    directions = left @ right
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    outputs[:, 0] = priors / _BIAS_LENGTH
    outputs[:, 1:own_dim] = _OUTPUT_LENGTH * directions


def _stored_rows(
    model: BagModel, features: Features, columns: PretrainedColumns, kept_share: float
) -> tuple[list[str], dict[str, np.ndarray]]:
    inputs, output = model.matrices()
    inputs[:, 0] -= _BIAS_LENGTH
    inputs *= (features.weights / kept_share)[:, None]
    bias = np.zeros(model.dim, np.float32)
    bias[0] = _BIAS_LENGTH
    own_dim = model.dim - columns.rows.shape[1]
    others = np.pad(columns.other_rows / kept_share, [(0, 0), (own_dim, 0)])
    words = len(features.words)
    return [*features.words, *columns.other_words], {
        "input": np.insert(inputs, [words] * len(others), others, 0) if len(others) else inputs,
        "bias": bias,
        "output": output,
        "buckets": features.buckets,
        "counts": np.append(features.word_counts, np.ones(len(others), np.int64)),
    }
