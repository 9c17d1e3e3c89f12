"""Open a model folder as the class that serves it."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from lexloom.storage import Place

# Keyed by `StoredModel.interface`. Imported on use, so that `import lexloom` stays quick.
_CLASSES = {
    "vectors": "lexloom.vectors:Vectors",
    "subwords": "lexloom.subwords:SubwordVectors",
    "classifier": "lexloom.classifier:Classifier",
    "ngram": "lexloom.language.ngram:NgramModel",
    "classes": "lexloom.language.classes:WordClasses",
    "nnlm": "lexloom.language.neural:NeuralLanguageModel",
}


def load(model: Place) -> Any:
    """Open the model in a folder such as `DIR/models/skipgram`."""
    from lexloom.model_files import StoredModel

    stored = StoredModel.open(model)
    return resolve_name(_CLASSES[stored.interface])(stored)
