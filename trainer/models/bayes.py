"""Multinomial naive Bayes on word counts. A document counts once under each of its labels."""

import numpy as np

from schemas.models.bayes import BayesSettings
from trainer.job import TrainedModel, TrainingJob
from trainer.labelled_corpus import LabelledCorpus


def train(job: TrainingJob[BayesSettings]) -> TrainedModel:
    corpus = LabelledCorpus(job.stages, job.settings.max_vocab)
    counts = np.zeros((len(corpus.vocabulary), len(corpus.labels)))
    for examples in corpus:
        words = examples.words.take(np.repeat(np.arange(examples.size), examples.labels.sizes))
        np.add.at(counts, (words.rows, np.repeat(examples.labels.rows, words.sizes)), 1)
    is_seen = counts.any(axis=1)
    counts = counts[is_seen]
    counts += job.settings.add_k
    counts /= counts.sum(axis=0)
    arrays = {
        "input": np.log(counts, dtype=np.float32),
        "bias": np.log(corpus.label_counts / corpus.label_counts.sum(), dtype=np.float32),
        **corpus.arrays,
    }
    vocabulary = corpus.vocabulary.words.filter(is_seen).to_pylist()
    return TrainedModel("classifier", vocabulary, arrays, corpus.details)
