"""Judge a candidate against the current release."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from itertools import compress

import numpy as np

import lexloom
from lexloom.errors import LexloomError
from lexloom.evaluation import Score, read_test_set
from lexloom.labels import unpack_labels
from lexloom.manifest import fingerprint
from lexloom.model_files import StoredModel
from lexloom.nearest import unit
from lexloom.reading.settings import InputSettings
from lexloom.releases import Check
from lexloom.run_folder import RunFolder
from lexloom.storage import locate
from lexloom.vectors import Vectors
from lexloom_cli.retraining.settings import GateSettings
from schemas.labelled import LabelledSettings
from schemas.training import ModelSettings
from trainer.alignment import common_rows, same_space

log = logging.getLogger("lexloom.retrain")

COMMON_WORDS = 5000
_MOVED_WORDS = 20
_COMMON_LABEL_SHARE = 0.01
# Doubling a corpus gives about 0.77, and doubling it with shuffled words about 0.67.
_MIN_COSINE_CONTINUED = 0.7
_MIN_COSINE_AFRESH = 0.5


def corpus_counts(run: RunFolder) -> dict[str, int]:
    tokens, vocab = (run.stage(name).manifest.counters for name in ("tokens", "vocab"))
    return {"documents": tokens["documents"], "tokens": tokens["tokens"], "words": vocab["words"]}


class Gate:
    """Building it reads the test sets, so that a bad one is reported before any work."""

    def __init__(
        self, settings: GateSettings, reading: InputSettings, models: Sequence[ModelSettings]
    ) -> None:
        if settings.eval and not any(model.has_word_vectors for model in models):
            raise LexloomError("--eval would test nothing, since no --model gives word vectors")
        if settings.eval_labels and not any(isinstance(m, LabelledSettings) for m in models):
            raise LexloomError("--eval-labels would test nothing, since no --model is a classifier")
        self._settings, self._reading = settings, reading
        files = []
        for path in *settings.eval, *settings.eval_labels:
            if not (info := locate(path).info()):
                raise LexloomError(f"{path}: no such file")
            files.append([info.size, info.version])
        self.fingerprint = fingerprint(settings, files)
        self._test_sets = [read_test_set(path, reading.encoding) for path in settings.eval]
        self.moved: dict[str, list[tuple[str, float]]] = {}
        self.scores: dict[str, list[Score]] = {}

    def judge_corpus(self, run: RunFolder, released: RunFolder) -> Iterator[Check]:
        from schemas.stage_readers import read_vocabulary

        before, after = corpus_counts(released), corpus_counts(run)
        for name in "tokens", "words":
            yield self._kept(name, after[name], before[name], name)
        old, new = (read_vocabulary(each.stage("vocab").shards[0]) for each in (released, run))
        common = old.words[:COMMON_WORDS]
        still_known = int((new.ids_of(common) >= 0).sum())
        yield self._kept("common words", still_known, len(common), "of the commonest words")

    def judge_models(
        self,
        models: Mapping[str, StoredModel],
        earlier: Mapping[str, StoredModel],
        continued: set[str],
    ) -> Iterator[Check]:
        for name in earlier.keys() - models.keys():
            yield _check(f"{name}: present", False, None, "the model would no longer be released")
        for name, model in models.items():
            broken = [key for key, array in model.arrays.items() if not _is_finite(array)]
            finding = f"`{broken[0]}` holds NaN or infinity" if broken else "all weights are finite"
            yield _check(f"{name}: weights", not broken, None, finding)
            if broken:
                continue
            if name in earlier and "vectors" in earlier[name].arrays:
                yield self._drift(name, model, earlier[name], name in continued)
            if name in earlier and model.interface == earlier[name].interface == "classifier":
                yield from self._labels(name, model, earlier[name])
            yield from self._evaluate(name, model, earlier.get(name))

    def _kept(self, name: str, after: int, before: int, what: str) -> Check:
        passed = after >= (1 - self._settings.max_shrink) * before
        finding = f"{after:,} {what}, against {before:,} in the current release"
        return _check(name, passed, after / before, finding + _limit(passed, "--max-shrink"))

    def _labels(self, name: str, model: StoredModel, earlier: StoredModel) -> Iterator[Check]:
        after, before = (each.details["documents"] for each in (model, earlier))
        yield self._kept(f"{name}: documents", after, before, "labelled documents")
        now, then = (unpack_labels(each.arrays["labels"]) for each in (model, earlier))
        common = compress(then, earlier.arrays["label_counts"] >= _COMMON_LABEL_SHARE * before)
        lost = sorted(set(common) - set(now))
        finding = f"no example is left of {', '.join(lost)}" if lost else "no common one is gone"
        yield _check(f"{name}: labels", not lost, None, finding)

    def _drift(self, name: str, model: StoredModel, earlier: StoredModel, continued: bool) -> Check:
        title = f"{name}: drift"
        old, new = common_rows(earlier.words, model.words, COMMON_WORDS)
        vectors = model.arrays.get("vectors")
        if vectors is None or not same_space(vectors, earlier) or not len(old):
            finding = "another --dim or other words, so stored vectors would not be comparable"
            return _check(title, False, None, finding)
        cosines = np.vecdot(unit(earlier.arrays["vectors"][old]), unit(vectors[new]))
        self.moved[name] = [
            (earlier.words[old[index]], float(cosines[index]))
            for index in np.argsort(cosines)[:_MOVED_WORDS]
        ]
        least = self._settings.min_cosine
        if least is None:
            least = _MIN_COSINE_CONTINUED if continued else _MIN_COSINE_AFRESH
        median = float(np.median(np.nan_to_num(cosines)))
        finding = f"median cosine {median:.3f} over the {len(old):,} commonest words"
        passed = median >= least
        return _check(title, passed, median, finding + _limit(passed, f"--min-cosine {least}"))

    def _evaluate(
        self, name: str, model: StoredModel, earlier: StoredModel | None
    ) -> Iterator[Check]:
        if not (self._settings.eval or self._settings.eval_labels):
            return
        scores = self._score(model)
        before = self._score(earlier) if earlier else {}
        self.scores[name] = list(scores.values())
        for path, score in scores.items():
            title, old = f"{name}: {locate(path).name}", before.get(path)
            if not score.is_defined:
                log.warning("%s knows too few words of %s to be scored on it", name, path)
            for suffix, measure in ("", "score"), (" coverage", "coverage"):
                value = getattr(score, measure)
                finding, passed = f"{measure} {value:.3f}", True
                if old and old.is_defined:
                    passed = value >= getattr(old, measure) - self._settings.max_drop
                    finding += f", against {getattr(old, measure):.3f} in the current release"
                yield _check(title + suffix, passed, value, finding + _limit(passed, "--max-drop"))

    def _score(self, stored: StoredModel) -> dict[str, Score]:
        model = lexloom.load(stored.stage.folder)
        if stored.interface == "classifier":
            return {path: self._accuracy(model, path) for path in self._settings.eval_labels}
        if not isinstance(model, Vectors):
            return {}
        sets = zip(self._settings.eval, self._test_sets, strict=True)
        return {path: test_set.score(model) for path, test_set in sets}

    def _accuracy(self, model: object, path: str) -> Score:
        from lexloom.label_scores import score_file

        found = score_file(model, path, self._reading)  # type: ignore[arg-type]
        name = locate(path).name.partition(".")[0]
        return Score(name, "accuracy", found.overall.precision, found.documents, found.documents)


def _check(name: str, passed: bool, value: float | None, finding: str) -> Check:
    return Check(name=name, passed=passed, value=value, finding=finding)


def _limit(passed: bool, flag: str) -> str:
    return "" if passed else f" ({flag})"


def _is_finite(array: np.ndarray) -> bool:
    # The extremes are finite only if every value is, and need no copy of the weights.
    is_float = array.dtype.kind == "f" and array.size
    return not is_float or bool(np.isfinite([array.min(), array.max()]).all())
