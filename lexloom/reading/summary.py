"""Say what was read, and what was dropped and why."""

from collections.abc import Iterator, Mapping

from lexloom.errors import LexloomError
from lexloom.reading.documents import BadRecord

BAD_RECORDS = "dropped_bad_records"
EMPTY_RECORDS = "dropped_empty_records"
FILES_NAMED = "files_named_as:"
"""Followed by a format, counts the files whose extension stands for it."""
TEXT_FROM = "text_from:"
"""Followed by the names of text fields, counts the files or sheets that were read by them."""


def too_many_bad_records(last: BadRecord, allowed: int) -> LexloomError:
    if allowed:
        return LexloomError(f"{last} (that makes more than --max-bad-records {allowed})")
    return LexloomError(f"{last} (--max-bad-records N sets such records aside)")


def describe(counters: Mapping[str, int]) -> Iterator[str]:
    tokens = f" with {counters['tokens']:,} tokens" if "tokens" in counters else ""
    files = f"{counters['files']:,} file{'s' * (counters['files'] != 1)}"
    yield f"Read {counters['documents']:,} documents{tokens} from {files}"
    for name, count in sorted(counters.items(), reverse=True):
        if name.startswith(TEXT_FROM):
            yield f"Text fields: {name.removeprefix(TEXT_FROM)}"
        elif name.startswith("dropped_") and count:
            yield f"Dropped {name.removeprefix('dropped_').replace('_', ' ')}: {count:,}"
