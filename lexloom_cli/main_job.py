"""The whole job, from raw text to models, keywords and a report."""

import argparse
import importlib
from functools import partial
from typing import get_args

from lexloom.errors import LexloomError
from lexloom.keywords.settings import KeywordSettings
from lexloom.run_folder import RunFolder
from lexloom_cli.corpus_options import add_corpus_options, inputs_and_out
from lexloom_cli.model_options import add_model_options, chosen_trainings
from lexloom_cli.options import Options, add_settings, config_table
from pipelines.accounting import EmptyVocabularyError, log_summary
from pipelines.executor import Executor
from pipelines.preparation import Corpus
from schemas.execution import RunnerSettings
from schemas.prepare import OptionalStage, PrepareSettings
from schemas.training import DescentSettings

# The other keyword settings share their names with those of training, so they need [keywords].
_KEYWORD_FLAGS = {"method", "top", "textbook", "pos"}


def add_job_options(parser: argparse.ArgumentParser) -> None:
    add_corpus_options(parser)
    add_model_options(parser)
    add_settings(parser, "keywords", KeywordSettings, only=_KEYWORD_FLAGS)


class MainJob:
    """Building it checks the options and finds the inputs, and writes nothing."""

    def __init__(self, options: Options) -> None:
        inputs, self.out = inputs_and_out(options)
        self.trainings = chosen_trainings(options, PrepareSettings)
        flags = {name: options[name] for name in _KEYWORD_FLAGS & options.keys()}
        table = config_table(options, "keywords", KeywordSettings)
        self.keywords = self._with_vectors(KeywordSettings.pick(table | flags))
        self.executor = Executor(RunnerSettings.pick(options))
        self.executor.require_shared(*inputs, self.out)
        if any(isinstance(training.settings, DescentSettings) for training in self.trainings):
            self.executor.meanwhile = partial(importlib.import_module, "torch")

        settings = PrepareSettings.pick(options)
        needed = {name for training in self.trainings for name in training.settings.stages()}
        stages = [s for s in get_args(OptionalStage.__value__) if s in {*needed, *settings.with_}]
        self.corpus = Corpus(inputs, settings.model_copy(update={"with_": tuple(stages)}))
        self._needs_min_count = "vocab" in needed or "min_count" in options

    def _with_vectors(self, keywords: KeywordSettings) -> KeywordSettings:
        """Decided now, since a lack of them would otherwise show only after training."""
        if keywords.method != "kmeans" or keywords.model:
            return keywords
        if names := [each.name for each in self.trainings if each.settings.has_word_vectors]:
            return keywords.model_copy(update={"model": names[0]})
        raise LexloomError("--method kmeans needs word vectors; add a --model such as skipgram")

    def run(self, run: RunFolder) -> None:
        """The caller holds `run.writing()`."""
        from lexloom_cli.report import write_report

        for training in self.trainings:
            training.check(run, self.corpus.settings)
        with self.executor:
            self.prepare(run)
            for training in self.trainings:
                training.train(run)
            self.find_keywords(run)
        write_report(run)
        log_summary(run)

    def prepare(self, run: RunFolder) -> None:
        try:
            self.corpus.prepare(run, self.executor)
        except EmptyVocabularyError:
            if self._needs_min_count:
                raise
            # A classifier has its own vocabulary, and can learn from words that are all rare.
            self.corpus.settings = self.corpus.settings.model_copy(update={"min_count": 1})
            self.corpus.prepare(run, self.executor)

    def find_keywords(self, run: RunFolder) -> None:
        from pipelines.keywords import write_keywords

        write_keywords(run, self.keywords, self.executor)
