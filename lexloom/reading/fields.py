"""Choose the fields that hold a record's text, id and labels, and turn their values into text."""

import datetime
import math
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from lexloom.reading.blocks import MalformedRecord, Record
from lexloom.reading.documents import LABEL_PREFIX, split_labels
from lexloom.reading.settings import InputSettings
from lexloom.reading.summary import TEXT_FROM

_BODY_NAMES = {
    *("content", "contents", "body", "fulltext", "abstract", "document", "article", "passage"),
    *("paragraph", "sentence", "review", "reviewtext", "comment", "message", "tweet"),
    *("description", "正文", "内容", "內容", "文本", "摘要", "评论", "評論"),
}
_TITLE_NAMES = {"title", "headline", "标题", "標題"}
_ID_NAMES = ("id", "docid", "documentid", "编号", "編號")
_LABEL_NAMES = ("label", "labels", "标签", "標籤")
_NEVER_TEXT_NAMES = {
    *("category", "class", "topic", "tag", "tags", "date", "time", "url", "source", "author"),
    *("栏目", "类别", "分类", "频道", "日期", "时间", "链接", "来源", "作者"),
}
_KNOWN_NAMES = {"text", *_BODY_NAMES, *_TITLE_NAMES, *_ID_NAMES, *_LABEL_NAMES}
_WHOLE_NUMBER = re.compile(r"-?[0-9]+\.0")
_FLAGS = {"0", "1", "false", "true"}
_MOST_LISTED = 20
_MISSING = object()


class UnclearFields(Exception):
    """The names at hand do not say where the text is."""


@dataclass(frozen=True)
class Fields:
    texts: tuple[str, ...]
    doc_id: str | None = None
    label: str | None = None
    label_was_asked: bool = False

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(filter(None, [*self.texts, self.doc_id, self.label])))

    @property
    def counters(self) -> dict[str, int]:
        return {TEXT_FROM + _storable(", ".join(self.texts)): 1}

    def record(self, row: Mapping[str, Any]) -> Record:
        values = [_look_up(row, name) for name in self.texts]
        if values.count(_MISSING) == len(values):
            raise MalformedRecord(f"the record has no field `{self.texts[-1]}`")
        texts = list(map(_as_text, values, self.texts, strict=True))
        doc_id = _as_text(_look_up(row, self.doc_id), self.doc_id) if self.doc_id else ""
        labels = self._labels(row, self.label) if self.label else []
        return Record(texts, _storable(doc_id), labels)

    def _labels(self, row: Mapping[str, Any], name: str) -> list[str]:
        value, labels = _look_up(row, name), []
        for item in value if isinstance(value, list) else [value]:
            if isinstance(item, list | dict) and not self.label_was_asked:
                return []  # Annotations of another kind, such as spans.
            label = _storable(_as_text(item, name))
            if label.endswith(".0") and _WHOLE_NUMBER.fullmatch(label):
                label = label[:-2]  # pandas writes 1 as 1.0 once its column has a gap.
            labels += split_labels(label)[0] if label.startswith(LABEL_PREFIX) else [label]
        if isinstance(value, list) and len(labels) > 2 and _FLAGS.issuperset(labels):
            if not self.label_was_asked:
                return []
            raise MalformedRecord(f"the field `{name}` holds a flag for each label; list names")
        return list(dict.fromkeys(filter(None, labels)))


def choose_fields(names: Sequence[str], settings: InputSettings) -> Fields:
    """Those that the settings name, and the obvious ones where they name none."""
    doc_id = _find(names, settings.id_field) if settings.id_field else _first(names, _ID_NAMES)
    asked = settings.label_field
    label = _find(names, asked) if asked else _first(names, _LABEL_NAMES)
    texts = [_find(names, name) for name in settings.text_field]
    texts = texts or _obvious_texts(names, {doc_id, label})
    return Fields(tuple(texts), doc_id, label, bool(asked))


def is_known_name(name: str) -> bool:
    return _plain(name) in _KNOWN_NAMES


def listed(names: Iterable[str]) -> str:
    shown = [" ".join(name[:200].split()) for name in names if name]
    shown = [f"`{name[:40]}{'...' * (len(name) > 40)}`" for name in shown]
    return ", ".join(shown[:_MOST_LISTED]) + ", ..." * (len(shown) > _MOST_LISTED) or "none"


def _obvious_texts(names: Sequence[str], taken: set[str | None]) -> list[str]:
    free = [name for name in names if name and name not in taken]
    titles = [name for name in free if _plain(name) in _TITLE_NAMES]
    bodies = [name for name in free if _plain(name) == "text"]
    bodies = bodies or [name for name in free if _plain(name) in _BODY_NAMES]
    if len(bodies) == 1:
        return [*titles[:1], *bodies]
    if len(free) == 1:
        return free
    # Beside a field of unknown meaning, a title alone might leave the body unread.
    if len(titles) == 1 and all(_plain(n) in _NEVER_TEXT_NAMES for n in free if n not in titles):
        return titles
    raise UnclearFields(f"choose the text with --text-field; the fields are {listed(names)}")


def _find(names: Sequence[str], wanted: str) -> str:
    matches = [name for name in names if name == wanted]
    matches = matches or [name for name in names if name and _plain(name) == _plain(wanted)]
    if len(matches) != 1:
        fault = "more than one field" if matches else "no field"
        raise UnclearFields(f"{fault} is named `{wanted}`; the fields are {listed(names)}")
    return matches[0]


def _first(names: Sequence[str], wanted: Sequence[str]) -> str | None:
    plain = {_plain(name): name for name in reversed(names)}
    return next((plain[name] for name in wanted if name in plain), None)


def _plain(name: str) -> str:
    """`Doc ID`, `doc_id` and `docId` are one name."""
    words = unicodedata.normalize("NFKC", name[:200]).casefold().replace("_", " ").split()
    return "".join(words).replace("-", "")


def _look_up(row: Any, name: str) -> Any:
    """A dotted name reaches into nested records."""
    if name in row:
        return row[name]
    for part in name.split("."):
        row = row.get(part, _MISSING) if isinstance(row, dict) else _MISSING
    return row


def _as_text(value: Any, name: str) -> str:
    if isinstance(value, str):
        return value
    items = value if isinstance(value, list) else [value]
    if any(isinstance(item, list | dict | tuple) for item in items):
        raise MalformedRecord(f"the field `{name}` holds nested records, not text")
    return " ".join(map(cell_text, items))


def cell_text(value: Any) -> str:
    """A typed value as a spreadsheet would show it."""
    match value:
        case bool():
            return str(value).lower()
        case float() if value.is_integer():
            return str(int(value))
        case float() if math.isnan(value):
            return ""
        case bytes():
            return value.decode()
        case datetime.datetime() if value.time() == datetime.time():
            return str(value.date())
    return "" if value is None or value is _MISSING else str(value)


def _storable(text: str) -> str:
    # JSON can spell half a surrogate pair, which Parquet cannot hold.
    return (text if text.isascii() else text.encode(errors="replace").decode()).strip()
