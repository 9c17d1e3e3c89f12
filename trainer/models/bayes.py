"""Multinomial naive Bayes on word counts. A document counts once under each of its labels."""

import numpy as np
from scipy.sparse import csr_array

from schemas.models.bayes import BayesSettings
from trainer.job import TrainedModel, TrainingJob
from trainer.labelled_corpus import LabelledCorpus


def train(job: TrainingJob[BayesSettings]) -> TrainedModel:
    corpus = LabelledCorpus(job.stages, job.settings.max_vocab)
    counts = csr_array((len(corpus.vocabulary), len(corpus.labels)))
    for examples in corpus:
        words = examples.words.take(np.repeat(np.arange(examples.size), examples.labels.sizes))
        cells = words.rows, np.repeat(examples.labels.rows, words.sizes)
        counts += csr_array((np.ones(len(words.rows)), cells), counts.shape)
    is_seen = np.diff(counts.indptr) > 0
    chances = counts[is_seen].astype(np.float32).toarray()
    chances += job.settings.add_k
    chances /= chances.sum(axis=0, dtype=np.float64)
    arrays = {
        "input": np.log(chances, out=chances),
        "bias": np.log(corpus.label_counts / corpus.label_counts.sum(), dtype=np.float32),
        **corpus.arrays,
    }
    vocabulary = corpus.vocabulary.words.filter(is_seen).to_pylist()
    return TrainedModel("classifier", vocabulary, arrays, corpus.details)
