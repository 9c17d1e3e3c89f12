"""The tokenizer, for applications that have no model."""

from typing import Any

from lexloom.arguments import settings_from
from lexloom.reading.settings import EncodingSettings
from lexloom.tokenizer.engine import Tokenizer
from lexloom.tokenizer.spec import TokenizerSettings
from lexloom.tokenizer.user_dictionary import read_spec


class _Settings(TokenizerSettings, EncodingSettings):
    pass


def make_tokenizer(**settings: Any) -> Tokenizer:
    """`settings` are the flags of `lexloom tokenize`, such as `user_dict="words.txt"`."""
    chosen = settings_from(_Settings, settings)
    return read_spec(chosen, chosen.encoding).build()
