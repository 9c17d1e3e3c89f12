"""Print a line of spaced tokens for each line of text: exactly the tokens that `prepare` counts."""

import argparse
import sys

from lexloom.errors import LexloomError
from lexloom.model_files import StoredModel
from lexloom.reading.documents import LABEL_PREFIX, split_labels
from lexloom.reading.settings import EncodingSettings
from lexloom.reading.text_files import line_batches
from lexloom.tokenizer.spec import TokenizerSettings
from lexloom.tokenizer.user_dictionary import read_spec
from lexloom_cli.batch_work import map_batches
from lexloom_cli.options import Options, add_settings
from schemas.execution import WorkerSettings


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", metavar="FILE", help="Default: standard input.")
    parser.add_argument("--model", help="Use the tokenizer that is stored with this model.")
    parser.add_argument("--keep-labels", action="store_true", help="Print `__label__x` tokens too.")
    add_settings(parser, "tokenizer", TokenizerSettings, EncodingSettings, WorkerSettings)


def execute(options: Options) -> None:
    encoding = EncodingSettings.pick(options).encoding
    if "model" not in options:
        spec = read_spec(TokenizerSettings.pick(options), encoding)
    elif options.keys() & TokenizerSettings.model_fields.keys():
        raise LexloomError("--model brings its own tokenizer settings; give one or the other")
    else:
        spec = StoredModel.open(options["model"]).tokenizer

    def spaced(lines: list[str]) -> bytes:
        labels, texts = zip(*map(split_labels, lines), strict=True)
        tokenized = spec.build().encode(texts).word_lists()
        if options.get("keep_labels"):
            for names, words in zip(labels, tokenized, strict=True):
                words[:0] = [LABEL_PREFIX + name for name in names]
        # As bytes, which the driver passes on without decoding them.
        return b"".join(" ".join(words).encode() + b"\n" for words in tokenized)

    for text in map_batches(spaced, line_batches(options.get("file"), encoding), options):
        sys.stdout.buffer.write(text)
        sys.stdout.buffer.flush()
