"""Print each line's log10 probability, perplexity, words and unknown words, under a language model.

The perplexity and the unknown-word rate of the whole text follow, on standard error.
"""

import argparse
import logging
import sys
from itertools import repeat

import orjson
from pydantic import Field

import lexloom
from lexloom.errors import LexloomError
from lexloom.language.model import LanguageModel, TextScore
from lexloom.settings import Settings
from lexloom_cli.batch_work import map_batches
from lexloom_cli.options import Options, add_settings
from lexloom_cli.printing import add_json_option
from lexloom_cli.texts import Texts, add_text_options, read_texts

log = logging.getLogger("lexloom.score")


class ScoreSettings(Settings):
    summary: bool = False
    """Print only the figures of the whole text."""
    mix: str | None = None
    """Average each probability with this language model's."""
    mix_weight: float = Field(0.5, ge=0, le=1)
    """The weight of the --mix model."""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="An ngram, nnlm or classes model's folder.")
    add_text_options(parser)
    add_json_option(parser)
    add_settings(parser, "scoring", ScoreSettings)


def execute(options: Options) -> None:
    settings, model = ScoreSettings.pick(options), _open(options["model"])
    if settings.mix:
        model = model.mixed_with(_open(settings.mix), settings.mix_weight)
    elif "mix_weight" in options:
        raise LexloomError("--mix-weight needs --mix")

    def scored(batch: Texts) -> tuple[str, TextScore]:
        scores = model.score(batch.texts)
        if settings.summary:
            text = ""
        elif options.get("json"):
            text = "".join(map(_as_json, scores, batch.doc_ids or repeat(None), strict=False))
        else:
            text = batch.as_lines(list(map(_as_columns, scores)))
        return text, TextScore.total(scores)

    total = TextScore.total([])
    for text, subtotal in map_batches(scored, read_texts(options, {}), options):
        total = TextScore.total([total, subtotal])
        print(text, end="", flush=True)
    if not total.sentences:
        raise LexloomError(f"{options.get('file', 'standard input')} has no words to score")
    summary = (
        f"Perplexity {total.perplexity:.2f} over {total.words:,} words in {total.sentences:,} "
        f"lines; {total.unknown_rate:.2%} of the words are unknown"
    )
    if not settings.summary:
        log.info(summary)
    else:
        sys.stdout.write(_as_json(total) if options.get("json") else summary + "\n")


def _open(place: str) -> LanguageModel:
    model = lexloom.load(place)
    if not isinstance(model, LanguageModel):
        raise LexloomError(
            f"{place} gives text no probability; train with --model ngram, nnlm or classes"
        )
    return model


def _as_columns(score: TextScore) -> str:
    log10, words, unknown, _ = score
    return f"{log10:.6f}\t{score.perplexity:.2f}\t{words}\t{unknown}"


def _as_json(score: TextScore, doc_id: str | None = None) -> str:
    """orjson writes null for the infinities of an impossible text."""
    rates = {"perplexity": score.perplexity, "unknown_rate": score.unknown_rate}
    named = {} if doc_id is None else {"doc_id": doc_id}
    return orjson.dumps(named | score._asdict() | rates).decode() + "\n"
