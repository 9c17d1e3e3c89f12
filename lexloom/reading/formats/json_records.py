"""JSON Lines, a JSON array, and objects that follow each other over several lines."""

import contextlib
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import Any

from lexloom.reading import limits
from lexloom.reading.blocks import (
    Block,
    Blocks,
    Cut,
    Found,
    Layout,
    MalformedFile,
    MalformedRecord,
    Record,
    cut_blocks,
)
from lexloom.reading.fields import Fields, choose_fields
from lexloom.reading.formats import wiki
from lexloom.reading.formats.json_values import value_spans
from lexloom.reading.settings import InputSettings
from lexloom.reading.summary import EMPTY_RECORDS
from lexloom.reading.text_files import Text

_SAMPLE_RECORDS = 1000
_DEEPEST_LISTED = 4
_TEXT_ALONE = Fields(("text",))
_OBJECT_START = re.compile(rb'\s*(?:\[\s*)?\{\s*"[^"\n]*"\s*:')
# Numbers stay as they are written. A bare NaN is how pandas writes a missing value.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None)


def starts_with_object(head: bytes) -> bool:
    """Alone, or as the first item of an array."""
    return bool(_OBJECT_START.match(head))


def blocks(text: Text, settings: InputSettings, size: int, by_lines: bool) -> Blocks:
    head = text.head.lstrip()
    first_line = head.partition(b"\n")[0].rstrip()
    skip = 0
    layout: Lines
    if head.startswith(b"["):
        layout, skip = Values(in_array=True), len(text.head) - len(head) + 1
    elif first_line.endswith(b"}") or (by_lines and first_line != b"{"):
        layout = Lines()
    else:
        layout = Values()

    rest = cut_blocks(text, layout, size, skip)
    first, sample = [], list[dict[str, Any]]()
    for block in rest:
        first.append(block)
        sample += islice(_objects(block), _SAMPLE_RECORDS - len(sample))
        if len(sample) == _SAMPLE_RECORDS or sum(len(b.data) for b in first) >= len(text.head):
            break
    names = dict.fromkeys(name for row in sample for name in _leaf_names(row))
    asked = filter(None, [*settings.text_field, settings.id_field, settings.label_field])
    fields = choose_fields(list(names or dict.fromkeys([*asked, "text"])), settings)
    layout = replace(layout, fields=fields, is_wiki=any(map(wiki.is_article, sample[:1])))
    yield fields.counters
    for block in chain(first, rest):
        yield replace(block, layout=layout)


def _objects(block: Block) -> Iterator[dict[str, Any]]:
    """Faults are left for the reading of the block to report."""
    with contextlib.suppress(MalformedFile):
        for found in block.layout.find(block):
            with contextlib.suppress(MalformedRecord, UnicodeDecodeError):
                if isinstance(value := _load(found.content), dict):
                    yield value


def _leaf_names(row: dict[str, Any], depth: int = 1) -> Iterator[str]:
    for name, value in row.items():
        if isinstance(value, dict) and depth < _DEEPEST_LISTED:
            yield from (f"{name}.{inner}" for inner in _leaf_names(value, depth + 1))
        else:
            yield name


def _load(content: bytes) -> Any:
    if (
        len(content) > limits.JSON_DEPTH
        and content.count(b"[") + content.count(b"{") > limits.JSON_DEPTH
    ):
        try:
            next(value_spans(content, in_array=False), None)
        except MalformedFile as error:
            raise MalformedRecord(error.reason) from None
    text = content.decode().removeprefix("\ufeff")
    if not text or text.isspace():
        return None
    try:
        return _DECODER.decode(text)
    except json.JSONDecodeError as error:
        reason = f"{error.msg.removesuffix(' at')} at character {error.pos + 1} of the record"
        raise MalformedRecord(f"not valid JSON: {reason}") from None


@dataclass(frozen=True)
class Lines(Layout):
    fields: Fields = _TEXT_ALONE
    is_wiki: bool = False

    def parse(self, content: bytes) -> Record | str:
        value = _load(content)
        if isinstance(value, dict):
            return self.fields.record(wiki.cleaned(value, self.fields) if self.is_wiki else value)
        if value is None:
            return EMPTY_RECORDS
        if content.lstrip().startswith(b'"'):
            return Record([value], "", [])
        raise MalformedRecord("the record is neither a JSON object nor a string")


@dataclass(frozen=True)
class Values(Lines):
    record_name = "the JSON record, which may lack a closing bracket or quote,"
    in_array: bool = False

    def cut(self, data: bytes) -> Cut:
        cut = Cut(0)
        for span in value_spans(data, self.in_array):
            if not span.ends_array:
                cut = Cut(span.following, cut.records + 1)
        return cut

    def find(self, block: Block) -> Iterator[Found]:
        data, line, counted = block.data, block.first_line, 0
        end, is_closed = 0, not self.in_array
        for number, span in enumerate(value_spans(data, self.in_array), block.first_record):
            content = data[span.start : span.stop].lstrip()
            start = span.stop - len(content)
            line, counted = line + data.count(b"\n", counted, start), start
            end, is_closed = span.following, is_closed or span.ends_array
            if content or not span.ends_array:
                yield Found(number, line, content)
        if (rest := data[end:].lstrip()) or (block.is_last and not is_closed):
            reason = "the JSON is truncated, or lacks a closing bracket or quote"
            raise MalformedFile(reason, len(data) - len(rest))

    def place(self, found: Found) -> str:
        return f"line {found.line}, record {found.number}"
