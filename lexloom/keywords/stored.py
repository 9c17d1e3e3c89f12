"""What keywords and document vectors take from a run folder or a release."""

from typing import Any

from lexloom.errors import LexloomError
from lexloom.model_files import StoredModel
from lexloom.run_folder import RunFolder
from lexloom.stages import Stage
from lexloom.stop_words import read_stop_words
from lexloom.storage import locate
from lexloom.tokenizer.spec import TokenizerSpec

_VECTOR_INTERFACES = {"vectors", "subwords", "nnlm"}


def tokenizer_of(run: RunFolder) -> TokenizerSpec:
    return TokenizerSpec.model_validate(run.stage("tokens").manifest.settings["tokenizer"])


def document_count(run: RunFolder) -> int:
    return run.stage("tokens").manifest.counters["documents"]


def stop_words_of(run: RunFolder, path: str | None, encoding: str) -> tuple[str, ...] | None:
    """The user's own stop list: this file, or else the one that `prepare` was given."""
    return read_stop_words(path, encoding) if path else run.marker.stop_words


def vector_model(run: RunFolder, name: str | None) -> StoredModel:
    """The word vectors that --model names, or the run folder's only ones."""
    models = run.models
    if name:
        is_ours = name in models.children()
        if not is_ours and "/" not in name and not Stage.find(locate(name)):
            raise LexloomError(f"--model {name}: no such model in {models}, and no such folder")
        stored = StoredModel.open(models / name if is_ours else name)
        if not _has_word_vectors(stored.details):
            raise LexloomError(f"--model {name} has no word vectors")
        return stored
    stages = [Stage.find(models / each) for each in models.children()]
    found = [stage for stage in stages if stage and _has_word_vectors(stage.manifest.details)]
    if not found:
        raise LexloomError(
            f"{run.root} has no word vectors; make them with `lexloom train`, or name a --model"
        )
    if len(found) > 1:
        names = ", ".join(stage.folder.name for stage in found)
        raise LexloomError(f"{run.root} has several models; choose one with --model: {names}")
    return StoredModel(found[0])


def _has_word_vectors(details: dict[str, Any]) -> bool:
    return details.get("interface") in _VECTOR_INTERFACES
