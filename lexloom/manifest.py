"""The record that makes a folder a finished stage or model."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any, Self

import xxhash
from pydantic import BaseModel, Field

from lexloom.errors import LexloomError
from lexloom.settings import Record
from lexloom.storage import Location

FORMAT_VERSION = 1
FORMAT_STAMP = {"lexloom_format_version": str(FORMAT_VERSION)}
"""For the metadata of Parquet and safetensors files."""
MANIFEST_NAME = "_manifest.json"
Checksum: Any = xxhash.xxh3_64


class Versioned(Record):
    """A JSON file stamped with the format version."""

    format_version: int = FORMAT_VERSION

    @classmethod
    def read(cls, location: Location) -> Self | None:
        try:
            content = json.loads(location.read_bytes())
            if content["format_version"] > FORMAT_VERSION:
                raise LexloomError(f"{location} was written by a newer Lexloom; upgrade to open it")
            return cls.model_validate(content)
        except FileNotFoundError, NotADirectoryError:
            return None
        except (ValueError, KeyError, TypeError) as error:
            raise LexloomError(
                f"{location} is damaged; delete its folder and rebuild it"
            ) from error

    def write(self, location: Location) -> None:
        location.write_bytes(self.model_dump_json(indent=1).encode())


class StoredFile(Record):
    name: str
    size: int
    checksum: str
    rows: int = 0
    counters: dict[str, int] = Field(default_factory=dict)


class Manifest(Versioned):
    stage: str
    fingerprint: str
    settings: dict[str, Any]
    inputs: dict[str, str]
    """The fingerprint of each stage that this one was built from."""
    files: list[StoredFile]
    counters: dict[str, int]
    details: dict[str, Any]
    seconds: float


def fingerprint(*parts: Any) -> str:
    """A stable digest of JSON values and records."""
    text = json.dumps([FORMAT_VERSION, *parts], sort_keys=True, default=_record_as_json)
    return xxhash.xxh3_128_hexdigest(text.encode())[:24]


def _record_as_json(record: BaseModel) -> dict[str, Any]:
    return record.model_dump(mode="json")


def add_counters(counters: Iterable[Mapping[str, int]]) -> dict[str, int]:
    total: Counter[str] = Counter()
    for each in counters:
        total.update(each)
    return dict(sorted(total.items()))
