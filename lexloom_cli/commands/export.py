"""Write a model, or a run folder's IDF table, in another tool's format."""

import argparse
import importlib
import logging
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pkgutil import resolve_name
from typing import BinaryIO

from lexloom.errors import LexloomError
from lexloom.model_files import StoredModel
from lexloom.storage import Location, locate
from lexloom_cli.options import Options
from lexloom_cli.outputs import add_output_options, output_file

log = logging.getLogger("lexloom.export")

_WRITERS = {
    "word2vec": "lexloom.formats.writers:write_word2vec",
    "word2vec-bin": "lexloom.formats.writers:write_word2vec_binary",
    "glove": "lexloom.formats.writers:write_glove",
    "fasttext": "lexloom.formats.fasttext_bin:write",
    "arpa": "lexloom.formats.arpa:write",
    "classes": "lexloom.language.classes:write_classes",
    "idf": "lexloom.keywords.jieba_idf:write",
}
# gensim goes by the name, so a file called `.gz` must be one.
_COMPRESSORS = {"gz": "gzip", "bz2": "bz2", "xz": "lzma", "zst": "zstd"}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="A model folder; for idf, a run folder.")
    parser.add_argument("--format", choices=[*_WRITERS, "projector"], required=True)
    add_output_options(parser, "A file, or - for standard output. For projector, a folder.")


def execute(options: Options) -> None:
    name, to, overwrite = options["format"], options["to"], options.get("overwrite", False)
    if name == "projector":
        return _export_projector(StoredModel.open(options["model"]), to, overwrite)
    source = options["model"] if name == "idf" else StoredModel.open(options["model"])
    write = resolve_name(_WRITERS[name])
    if to == "-":
        return write(source, sys.stdout.buffer)
    target = output_file(to, overwrite)
    with _create(target) as stream:
        write(source, stream)
    log.info("Wrote %s", target)


def _export_projector(model: StoredModel, to: str, overwrite: bool) -> None:
    from lexloom.formats.writers import PROJECTOR_FILES

    folder = locate(to)
    if to == "-" or folder.info():
        raise LexloomError(f"--to {to}: the projector format is several files; name a folder")
    targets = [output_file(folder / name, overwrite) for name in PROJECTOR_FILES]
    with ExitStack() as files:
        for target, write in zip(targets, PROJECTOR_FILES.values(), strict=True):
            write(model, files.enter_context(target.create()))
    log.info("Wrote %s in %s", ", ".join(PROJECTOR_FILES), folder)


@contextmanager
def _create(target: Location) -> Iterator[BinaryIO]:
    with target.create() as stream:
        if codec := _COMPRESSORS.get(target.name.rpartition(".")[2]):
            with importlib.import_module(f"compression.{codec}").open(stream, "wb") as packed:
                yield packed
        else:
            yield stream
