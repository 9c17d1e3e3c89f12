"""The stages that `--with` asks for. They need the vocabulary, so they share a second job."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import apache_beam as beam

from lexloom.errors import LexloomError
from lexloom.run_folder import RunFolder
from lexloom.stages import Draft, Stage
from lexloom.stop_words import default_stop_words
from pipelines.map_units import MapUnits
from pipelines.partitioned_sum import PartitionedSum
from pipelines.units.matrices import CooccurrenceSum, TermDocSum
from pipelines.units.ngrams import NgramSum, even_ranges
from pipelines.units.pairs import PairsJob
from pipelines.units.sums import ShardRun, Sum, even_runs
from schemas.prepare import NgramSettings, PairsSettings, PrepareSettings, TermDocSettings
from schemas.stage_readers import read_tokenizer

# Longer runs leave less to add up, and more runs keep more workers busy.
_FEWEST_RUNS = 8
_MOST_TOKENS_PER_RUN = 1 << 24


class StagePlan(NamedTuple):
    draft: Draft
    transform: Any
    """Takes the pipeline and writes the draft's shards."""
    if_empty: str | None = None
    """The error, for a stage that is of no use without rows."""

    def commit(self) -> Stage:
        if self.if_empty and not any(shard.file.rows for shard in self.draft.shards()):
            raise LexloomError(f"the {self.draft.name} matrix is empty: {self.if_empty}")
        return self.draft.commit()


def plan_pairs(run: RunFolder, settings: PrepareSettings) -> StagePlan:
    tokens, vocab, sampling = inputs = [run.stage(name) for name in ("tokens", "vocab", "sampling")]
    draft = run.draft("pairs", PairsSettings.pick(settings), inputs)
    job = PairsJob(draft, vocab.shards[0], sampling.shards[0])
    return StagePlan(draft, beam.Create(enumerate(tokens.shards)) | MapUnits(job.write))


def plan_cooccurrence(run: RunFolder, settings: PrepareSettings) -> StagePlan:
    tokens, vocab = run.stage("tokens"), run.stage("vocab")
    draft = _matrix_draft(run, "cooccurrence", settings.cooccurrence)
    besides = " besides stop words" if settings.drop_stop_words else ""
    return StagePlan(
        draft,
        _sum_over(tokens, CooccurrenceSum(draft, vocab.shards[0])),
        f"no line holds two words of the vocabulary{besides}; "
        "give longer texts or lower --min-count",
    )


def plan_term_doc(run: RunFolder, settings: PrepareSettings) -> StagePlan:
    tokens, vocab = run.stage("tokens"), run.stage("vocab")
    draft = _matrix_draft(run, "term_doc", TermDocSettings.pick(settings))
    return StagePlan(
        draft,
        _sum_over(tokens, TermDocSum(draft, vocab.shards[0], tuple(tokens.shards))),
        "the vocabulary holds only stop words; lower --min-count or keep stop words",
    )


def plan_ngrams(run: RunFolder, settings: PrepareSettings) -> StagePlan:
    tokens, vocab = inputs = [run.stage("tokens"), run.stage("vocab")]
    draft = run.draft("ngrams", NgramSettings.pick(settings), inputs)
    cuts = even_ranges(vocab.shards[0], tokens.manifest.counters)
    return StagePlan(draft, _sum_over(tokens, NgramSum(draft, vocab.shards[0], cuts)))


PLANNERS: dict[str, Callable[[RunFolder, PrepareSettings], StagePlan]] = {
    "pairs": plan_pairs,
    "cooccurrence": plan_cooccurrence,
    "term_doc": plan_term_doc,
    "ngrams": plan_ngrams,
}


def add_stages(plans: list[StagePlan], pipeline: beam.Pipeline) -> beam.PCollection:
    # Dask runs only the last branch of a pipeline, so they are joined into one.
    return [pipeline | plan.draft.name >> plan.transform for plan in plans] | beam.Flatten()


def _sum_over(tokens: Stage, job: Sum[ShardRun]) -> beam.PTransform:
    size = min(math.ceil(tokens.manifest.counters["tokens"] / _FEWEST_RUNS), _MOST_TOKENS_PER_RUN)
    return beam.Create(even_runs(tokens.shards, size)) | PartitionedSum(job)


def _matrix_draft(run: RunFolder, name: str, settings: TermDocSettings) -> Draft:
    """The stop list is among its settings by content, so that an edit to it counts."""
    tokens, dropped = run.stage("tokens"), set()
    if settings.drop_stop_words:
        given, tokenizer = run.marker.stop_words, read_tokenizer(tokens)
        words = default_stop_words() if given is None else given
        dropped = {tokenizer.normalize(word).lower() for word in words}
    values = {**settings.model_dump(mode="json"), "dropped_words": sorted(dropped)}
    return run.draft(name, values, [tokens, run.stage("vocab")])
