"""Make a model folder from another tool's vectors."""

import codecs
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, BinaryIO, Literal, NamedTuple

import numpy as np
from pydantic import Field

from lexloom.errors import LexloomError
from lexloom.formats.fasttext_layout import MAGIC
from lexloom.formats.readers import VectorFile
from lexloom.manifest import MANIFEST_NAME, fingerprint
from lexloom.model_files import StoredModel, write_model
from lexloom.reading.compression import open_unpacked, stream_of
from lexloom.reading.settings import EncodingSettings
from lexloom.reading.text_files import Text, not_valid
from lexloom.stages import Draft, Stage
from lexloom.storage import Location, Place, locate
from lexloom.tokenizer.spec import TokenizerSpec

_OTHER_KINDS = {
    (0, b"\x80"): "a pickle; in gensim, write it with save_word2vec_format first",
    (0, b"\xfd7zXZ"): "compressed; end its name in .xz",
    (0, b"\x28\xb5\x2f\xfd"): "compressed; end its name in .zst",
    (4, b"1AY&SY"): "compressed; end its name in .bz2",
    (0, b"PK\x03\x04"): "compressed; end its name in .zip",
    (257, b"ustar"): "a tar archive; unpack it first",
}


class ImportSettings(EncodingSettings):
    format: Literal["word2vec", "word2vec-bin", "glove", "fasttext"] | None = None
    """By default the content decides."""
    limit: int | None = Field(default=None, ge=1)
    """Read only this many of the first words."""
    member: str | None = None
    """The file to read from a zip archive that holds several."""
    encoding: str = "utf-8"
    """The encoding of the words."""
    replace_invalid: bool = False
    """Put U+FFFD for bytes that do not decode, as where word2vec.c cut a long word short."""


class _Content(NamedTuple):
    interface: str
    words: list[str]
    arrays: dict[str, np.ndarray]
    settings: dict[str, Any]


def import_model(
    file: Place,
    to: Place,
    settings: ImportSettings | None = None,
    tokenizer: TokenizerSpec | None = None,
    overwrite: bool = False,
) -> StoredModel:
    """Do what `lexloom import` does. `tokenizer` cuts the texts that the model is later given."""
    source, target, settings = locate(file), locate(to), settings or ImportSettings()
    if not (info := source.info()):
        raise LexloomError(f"{source}: no such file")
    _check_target(target, overwrite)
    described = settings.model_dump(mode="json")
    draft = Draft(
        name=f"models/{target.name}",
        target=target,
        work=target.parent / f".{target.name}.importing",
        fingerprint=fingerprint(str(source), info.size, info.version, described, tokenizer),
        settings={"model": "imported"},
    )
    interface, words, arrays, model_settings = _read(source, settings)
    if tokenizer is None and interface == "classifier":  # As fastText reads a line.
        tokenizer = TokenizerSpec(segmenter="whitespace", keep_case=True)
    with (draft.work / "lock").lock(target), ExitStack() as held:
        held.callback(draft.work.remove)
        _check_target(target, overwrite)
        details = {"imported_from": source.name}
        spec = tokenizer or TokenizerSpec()
        return write_model(draft, interface, words, arrays, spec, model_settings, details)


def _check_target(target: Location, overwrite: bool) -> None:
    """--overwrite replaces a model, and never anything else."""
    if target.info():
        raise LexloomError(f"--to {target} is a file; name a new or empty folder")
    if not (present := set(target.children())):
        return
    stage = Stage.find(target)
    if stage and "interface" in stage.manifest.details:
        present -= {MANIFEST_NAME, *(file.name for file in stage.manifest.files)}
    if present:
        raise LexloomError(
            f"--to {target} holds files that are not a model's, such as {min(present)}; "
            "name a new or empty folder"
        )
    if not overwrite:
        raise LexloomError(f"{target} exists; name another --to, or replace it with --overwrite")


def _read(source: Location, settings: ImportSettings) -> _Content:
    with _open(source, settings.member) as stream:
        head = stream.read(512)
    for (offset, signature), kind in _OTHER_KINDS.items():
        if head.startswith(signature, offset):
            raise LexloomError(f"{source} is {kind}")
    with _open(source, settings.member) as stream:
        if head.startswith(MAGIC.to_bytes(4, "little")):
            return _read_fasttext(stream, source, settings.limit)
        encoding = settings.encoding
        if _is_wide(encoding):
            stream, encoding = stream_of(Text(stream, source, encoding).chunks()), "utf-8"
        elif head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            raise LexloomError(f"{source}, line 1: {not_valid(encoding)}")
        file = VectorFile(stream, str(source), encoding, settings.replace_invalid)
        layout = "word2vec" if settings.format == "fasttext" else settings.format  # A `.vec`.
        layout, words, vectors = file.read(layout, settings.limit)
    described = {"model": "imported", "format": layout, "dim": vectors.shape[1]}
    return _Content("vectors", words, {"vectors": vectors}, described)


def _read_fasttext(stream: BinaryIO, source: Location, limit: int | None) -> _Content:
    from lexloom.formats import fasttext_bin

    try:
        interface, words, arrays, settings = fasttext_bin.read(stream, limit)
    except LexloomError as error:
        raise LexloomError(f"{source}: {str(error).removeprefix(f'{source}, ')}") from None
    if interface == "classifier":
        return _Content(interface, words, arrays, settings)
    if not words or not np.isfinite(np.vecdot(arrays["vectors"], arrays["vectors"])).all():
        raise LexloomError(f"{source} holds no vectors, or numbers that are not finite")
    # Words that differed only in their kind of white space are now the same.
    first_rows: dict[str, int] = {}
    for row, word in enumerate(words):
        first_rows.setdefault(word, row)
    if len(first_rows) < len(words):
        rows = list(first_rows.values())
        arrays |= {name: arrays[name][rows] for name in ("vectors", "counts", "output")}
    return _Content(interface, list(first_rows), arrays, settings)


def _is_wide(encoding: str) -> bool:
    """Whether spaces and line ends are other than their ASCII bytes."""
    return b" \n".decode(encoding, "replace") != " \n"


@contextmanager
def _open(source: Location, member: str | None) -> Iterator[Any]:
    with open_unpacked(source) as stream:
        if not source.name.lower().endswith(".zip"):
            yield stream
            return
        try:
            with zipfile.ZipFile(stream) as archive:
                names = [n for n in archive.namelist() if not n.endswith("/") and "/._" not in n]
                chosen = [name for name in names if member in (None, name)]
                if len(chosen) != 1:
                    listed = ", ".join(names[:10]) or "nothing"
                    raise LexloomError(f"{source} holds {listed}; name one file with --member")
                with archive.open(chosen[0]) as unpacked:
                    yield unpacked
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
            raise LexloomError(f"{source}: the archive cannot be read: {error}") from None
