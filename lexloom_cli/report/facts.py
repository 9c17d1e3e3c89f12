"""Gather what the report shows. Any part of a run folder may be missing or damaged."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import lexloom
from lexloom.errors import LexloomError
from lexloom.evaluation import Score
from lexloom.model_files import StoredModel
from lexloom.reading.summary import TEXT_FROM
from lexloom.run_folder import RunFolder
from lexloom.stages import Stage
from lexloom.storage import CURRENT, Location
from lexloom.vectors import Vectors
from lexloom_cli.report.charts import Chart, loss_curve, rank_frequency
from lexloom_cli.report.scores import recorded_scores
from lexloom_cli.report.word_map import word_map
from schemas import tables

log = logging.getLogger("lexloom.report")

MAPPED_WORDS = 2000
SAMPLE_DOCUMENTS = 6
_FIRST_STAGES = ("tokens", "idf", "vocab", "huffman", "sampling")


@dataclass
class ModelFacts:
    name: str
    settings: dict[str, Any]
    loss: Chart | None
    is_stale: bool
    scores: dict[str, Score] = field(default_factory=dict)


class Facts:
    def __init__(self, run: RunFolder, scores: Mapping[str, Sequence[Score]]) -> None:
        self.problems: list[str] = []
        self.inputs = run.marker.inputs
        self.stages: dict[str, Stage] = {}
        self.rank_frequency: Chart | None = None
        self.models: list[ModelFacts] = []
        self.maps: list[dict[str, Any]] = []
        self.keywords: dict[str, list[tuple[str, list[str]]]] = {}

        for name, folder in _stage_folders(run).items():
            with self._noting_problems():
                if stage := Stage.find(folder):
                    self.stages[name] = stage
        for name, stage in self.stages.items():
            kind, _, own_name = name.partition("/")
            with self._noting_problems():
                if name == "vocab":
                    counts = stage.read(tables.VOCAB, ["count"])["count"].to_numpy()
                    self.rank_frequency = rank_frequency(counts)
                elif kind == "keywords":
                    self.keywords[own_name] = _sample_keywords(stage)
                elif kind == "models":
                    self._add_model(own_name, StoredModel(stage), scores.get(own_name, ()))

    def counters(self, stage: str) -> dict[str, int]:
        return self.stages[stage].manifest.counters if stage in self.stages else {}

    @property
    def text_fields(self) -> list[str]:
        return [
            n.removeprefix(TEXT_FROM) for n in self.counters("tokens") if n.startswith(TEXT_FROM)
        ]

    @property
    def dropped(self) -> dict[str, int]:
        """By reason."""
        reasons = {
            name.removeprefix("dropped_").replace("_", " "): count
            for name, count in self.counters("tokens").items()
            if name.startswith("dropped_")
        }
        if vocab := self.counters("vocab"):
            settings = self.stages["vocab"].manifest.settings
            rare = f"words seen fewer than {settings['min_count']} times"
            reasons[rare] = vocab["words_below_min_count"]
            reasons["words over --max-vocab"] = vocab["words_over_max_vocab"]
            read = self.counters("tokens").get("tokens", vocab["tokens"])
            reasons["tokens of words outside the vocabulary"] = read - vocab["tokens"]
        return {reason: count for reason, count in reasons.items() if count > 0}

    @property
    def test_sets(self) -> list[Score]:
        """One model's score on each set, for the set's name and sections."""
        by_name = {name: score for model in self.models for name, score in model.scores.items()}
        return list(by_name.values())

    def _add_model(self, name: str, stored: StoredModel, scores: Sequence[Score]) -> None:
        is_stale = any(
            source in self.stages and self.stages[source].fingerprint != expected
            for source, expected in stored.stage.manifest.inputs.items()
        )
        facts = ModelFacts(
            name, stored.settings, loss_curve(stored.details.get("losses", [])), is_stale
        )
        self.models.append(facts)
        facts.scores = {score.name: score for score in [*recorded_scores(stored), *scores]}
        if "vectors" in stored.arrays:
            model = lexloom.load(str(stored.stage.folder))
            if isinstance(model, Vectors):
                many = sum(each.startswith("models/") for each in self.stages) > 2
                size = MAPPED_WORDS // 2 if many else MAPPED_WORDS
                self.maps.append({"model": name} | word_map(model, size))

    @contextmanager
    def _noting_problems(self) -> Iterator[None]:
        try:
            yield
        except LexloomError as error:
            log.warning("Left out of the report: %s", error)
            self.problems.append(str(error))


def _stage_folders(run: RunFolder) -> dict[str, Location]:
    """In the order in which they are built."""
    others = [name for name in run.root.children() if name[0] not in "._" and name != CURRENT]
    folders = {name: run.root / name for name in [*_FIRST_STAGES, *others]}
    for group in run.models, run.root / "keywords":
        names = [name for name in group.children() if not name.startswith(".")]
        folders |= {f"{group.name}/{name}": group / name for name in names}
    return folders


def _sample_keywords(stage: Stage) -> list[tuple[str, list[str]]]:
    """The first documents of the first shard that has any."""
    shard = next((shard for shard in stage.shards if shard.file.rows), None)
    if shard is None:
        return []
    batches = shard.parquet().iter_batches(1000, columns=["doc_id", "rank", "keyword"])
    rows = next(batches).to_pylist()
    documents: list[tuple[str, list[str]]] = []
    for row in rows:
        if row["rank"] == rows[0]["rank"]:
            documents.append((row["doc_id"], []))
        documents[-1][1].append(row["keyword"])
    return [(doc_id, keywords[:10]) for doc_id, keywords in documents[:SAMPLE_DOCUMENTS]]
