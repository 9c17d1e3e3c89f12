"""Print each line's log10 probability, perplexity, words and unknown words, under a language model.

The perplexity and the unknown-word rate of the whole text follow, on standard error.
"""

import argparse
import logging
import sys

import orjson
from pydantic import Field

import lexloom
from lexloom.errors import LexloomError
from lexloom.language.model import LanguageModel, TextScore
from lexloom.reading.settings import EncodingSettings
from lexloom.reading.text_files import line_batches
from lexloom_cli.batch_work import map_batches
from lexloom_cli.options import Options, add_settings
from lexloom_cli.printing import add_json_option
from schemas.execution import WorkerSettings

log = logging.getLogger("lexloom.score")


class ScoreSettings(EncodingSettings):
    summary: bool = False
    """Print only the figures of the whole text."""
    mix: str | None = None
    """Average each probability with this language model's."""
    mix_weight: float = Field(0.5, ge=0, le=1)
    """The weight of the --mix model."""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="An ngram, nnlm or classes model's folder.")
    parser.add_argument("file", nargs="?", metavar="FILE", help="Default: standard input.")
    add_json_option(parser)
    add_settings(parser, "scoring", ScoreSettings, WorkerSettings)


def execute(options: Options) -> None:
    settings, model = ScoreSettings.pick(options), _open(options["model"])
    if settings.mix:
        model = model.mixed_with(_open(settings.mix), settings.mix_weight)
    show = _as_json if options.get("json") else _as_columns

    def scored(lines: list[str]) -> tuple[str, TextScore]:
        scores = model.score(lines)
        return "" if settings.summary else "".join(map(show, scores)), TextScore.total(scores)

    total, batches = TextScore.total([]), line_batches(options.get("file"), settings.encoding)
    for text, subtotal in map_batches(scored, batches, options):
        total = TextScore.total([total, subtotal])
        print(text, end="", flush=True)
    if not total.sentences:
        raise LexloomError(f"{options.get('file', 'standard input')} has no lines to score")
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
    return f"{log10:.6f}\t{score.perplexity:.2f}\t{words}\t{unknown}\n"


def _as_json(score: TextScore) -> str:
    """orjson writes null for the infinities of an impossible text."""
    rates = {"perplexity": score.perplexity, "unknown_rate": score.unknown_rate}
    return orjson.dumps(score._asdict() | rates).decode() + "\n"
