"""Use what Lexloom trained. This package imports neither Beam nor torch."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from lexloom.errors import LexloomError
from lexloom.loading import load

if TYPE_CHECKING:
    from lexloom.keywords.extractor import KeywordExtractor
    from lexloom.tokenizing import make_tokenizer
    from lexloom.vectorize.vectorizer import Vectorizer

__all__ = ["KeywordExtractor", "LexloomError", "Vectorizer", "load", "make_tokenizer"]

# Imported on use, since they need Arrow and Numba.
_LAZY_EXPORTS = {
    "KeywordExtractor": "lexloom.keywords.extractor",
    "Vectorizer": "lexloom.vectorize.vectorizer",
    "make_tokenizer": "lexloom.tokenizing",
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY_EXPORTS:
        raise AttributeError(f"module 'lexloom' has no attribute {name!r}")
    return resolve_name(f"{_LAZY_EXPORTS[name]}:{name}")
