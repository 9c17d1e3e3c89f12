"""Tell a file's format, and cut it into blocks of whole records."""

import re

from lexloom.errors import LexloomError
from lexloom.reading.blocks import Blocks
from lexloom.reading.compression import open_unpacked, split_compression
from lexloom.reading.fields import UnclearFields
from lexloom.reading.formats import delimited, json_records, parquet, plain, wiki, workbook
from lexloom.reading.settings import FormatName, InputSettings
from lexloom.reading.text_files import Text
from lexloom.storage import Location

_BY_EXTENSION: dict[str, FormatName] = {
    "txt": "text",
    "text": "text",
    "jsonl": "jsonl",
    "ndjson": "jsonl",
    "json": "json",
    "csv": "csv",
    "tsv": "tsv",
    "tab": "tsv",
    "parquet": "parquet",
    "pq": "parquet",
    "xlsx": "xlsx",
    "xlsm": "xlsx",
}
_ADVICE = {
    **dict.fromkeys(["zip", "tar", "tgz", "7z", "rar", "lz4"], "unpack it first"),
    **dict.fromkeys(["xls", "xlsb", "ods", "numbers"], "save it as .xlsx or .csv"),
    **dict.fromkeys(["pdf", "docx", "pptx", "rtf", "epub"], "save its text as .txt"),
}
_MARKUP = re.compile(rb"\s*<(\?xml|!doctype|html|mediawiki)\b", re.IGNORECASE)


def blocks_of(location: Location, settings: InputSettings, size: int) -> Blocks:
    try:
        yield from _blocks(
            location, settings.format or format_by_extension(location), settings, size
        )
    except UnclearFields as error:
        raise LexloomError(f"{location}: {error}") from None


def format_by_name(name: str) -> FormatName | None:
    return _BY_EXTENSION.get(_extension(name))


def format_by_extension(location: Location) -> FormatName | None:
    if (extension := _extension(location.name)) in _ADVICE:
        raise LexloomError(f"{location}: .{extension} files are not read; {_ADVICE[extension]}")
    return format_by_name(location.name)


def _extension(name: str) -> str:
    stem, _, extension = split_compression(name)[0].lower().rpartition(".")
    return extension if stem else ""


def _blocks(
    location: Location, name: FormatName | None, settings: InputSettings, size: int
) -> Blocks:
    if name == "parquet":
        yield from parquet.blocks(location, settings, size)
        return
    if name == "xlsx":
        yield from workbook.blocks(location, settings, size)
        return
    with open_unpacked(location) as stream:
        text = Text(stream, location, settings.encoding)
        if name in {None, "wiki"}:
            if wiki.starts_with_doc(text.head):
                name = "wiki"
            elif json_records.starts_with_object(text.head):
                name = "jsonl"
            elif _MARKUP.match(text.head):
                raise LexloomError(
                    f"{location}: the tags of XML or HTML would be read as words; extract the "
                    "text first (from a Wikipedia dump, with WikiExtractor), or give --format text"
                )
        match name:
            case "wiki":
                yield from wiki.blocks(text, settings, size)
            case "json" | "jsonl":
                yield from json_records.blocks(text, settings, size, name == "jsonl")
            case "csv" | "tsv":
                yield from delimited.blocks(text, settings, size, name == "tsv")
            case _:
                yield from plain.blocks(text, settings, size)
