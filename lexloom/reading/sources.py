"""Find the files that the inputs name, and group the small ones."""

import functools
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import xxhash

from lexloom.errors import LexloomError
from lexloom.manifest import fingerprint
from lexloom.reading.compression import split_compression
from lexloom.reading.formats import format_by_name
from lexloom.reading.patterns import is_pattern, matching_files, names_below, split_pattern
from lexloom.reading.summary import FILES_NAMED
from lexloom.storage import MARKER_NAME, FileInfo, Location, Place, locate

# What Spark, Hadoop, Office, Windows and macOS leave beside data.
_MARKER = re.compile(
    r"_SUCCESS|_temporary|_(common_)?metadata|_(started|committed)_\d+|.*_\$folder\$"
    r"|_spark_metadata|~\$.*|Thumbs\.db|desktop\.ini|__MACOSX"
)
_TEXT_BYTES_PER_PACKED_BYTE = 3
_GROUP_BYTES = 1 << 20
_FILE_COST_BYTES = 4 << 10
_MOST_UNGROUPED = 64


@dataclass(frozen=True)
class Source:
    file: FileInfo
    name: str
    """Starts the ids of documents that have none. No two sources share one."""

    @property
    def size(self) -> int:
        """An estimate of the bytes of text."""
        stem, compression = split_compression(self.name)
        is_packed = compression or stem.lower().endswith((".parquet", ".xlsx"))
        return self.file.size * (_TEXT_BYTES_PER_PACKED_BYTE if is_packed else 1)


@dataclass(frozen=True)
class SourceGroup:
    """Files that are tokenized together, and again if one of them changes."""

    sources: tuple[Source, ...]

    @property
    def files(self) -> list[FileInfo]:
        return [source.file for source in self.sources]

    @property
    def size(self) -> int:
        return sum(source.size for source in self.sources)

    @functools.cached_property
    def fingerprint(self) -> str:
        return fingerprint(
            [(s.name, str(s.file.location), s.file.size, s.file.version) for s in self.sources]
        )


@dataclass(frozen=True)
class Sources:
    groups: list[SourceGroup]
    counters: dict[str, int]

    @property
    def size(self) -> int:
        return sum(group.size for group in self.groups)


def find_sources(inputs: Sequence[Place]) -> Sources:
    finder = _Finder()
    for place in inputs:
        finder.add(place)
    dropped = Counter(finder.skipped.values())
    if not finder.found:
        names = ", ".join(map(str, inputs))
        raise LexloomError(f"{names}: nothing but hidden files, markers or run folders")
    sources = _with_distinct_names(list(finder.found.values()))
    formats = Counter(FILES_NAMED + (format_by_name(each.name) or "other") for each in sources)
    return Sources(list(_groups(sources)), {"files": len(sources), **formats, **dropped})


class _Finder:
    def __init__(self) -> None:
        self.found: dict[Location, Source] = {}
        self.skipped: dict[Location, str] = {}
        self._is_run_folder = functools.cache(lambda folder: (folder / MARKER_NAME).info())

    def add(self, place: Place) -> None:
        if place == "":
            raise LexloomError("an INPUT is empty; name a file, a folder or a glob")
        location = locate(place)
        if info := location.info():
            if _MARKER.fullmatch(location.name):  # As a shell expands `folder/*`.
                self.skipped[location] = "dropped_marker_files"
            else:
                self.found.setdefault(location, Source(info, printable(location.name)))
        elif self._is_run_folder(location):
            self.skipped[location] = "dropped_run_folders"
        elif files := location.files():
            self._add_below(location, files, wants_hidden=False)
        else:
            root, parts = split_pattern(location)
            if not any(map(is_pattern, parts)):
                raise LexloomError(f"{place}: no such file, or an empty folder or a pipe")
            if not (files := list(matching_files(root, parts))):
                raise LexloomError(f"{place}: the pattern matches no file")
            self._add_below(root, files, any(part.startswith(".") for part in parts))

    def _add_below(self, root: Location, files: list[FileInfo], wants_hidden: bool) -> None:
        @functools.cache
        def run_folder_at(names: tuple[str, ...]) -> Location | None:
            if not names:
                return None
            folder = root / "/".join(names)
            return run_folder_at(names[:-1]) or (folder if self._is_run_folder(folder) else None)

        for file in files:
            names = names_below(root, file.location)
            if run_folder := run_folder_at(tuple(names[:-1])):
                self.skipped[run_folder] = "dropped_run_folders"
            elif not wants_hidden and any(name.startswith(".") for name in names):
                self.skipped[file.location] = "dropped_hidden_files"
            elif any(map(_MARKER.fullmatch, names)):
                self.skipped[file.location] = "dropped_marker_files"
            else:
                self.found.setdefault(file.location, Source(file, printable("/".join(names))))


def printable(name: object) -> str:
    """A file's name need not be valid Unicode, but a Parquet string must."""
    return str(name).encode(errors="backslashreplace").decode()


def _with_distinct_names(sources: list[Source]) -> list[Source]:
    """Lengthen names that clash by a folder at a time."""
    while True:
        uses = Counter(source.name for source in sources)
        longer = [_lengthened(source) if uses[source.name] > 1 else source for source in sources]
        if longer == sources:
            return sources
        sources = longer


def _lengthened(source: Source) -> Source:
    names = printable(source.file.location).split("/")
    return replace(source, name="/".join(names[-source.name.count("/") - 2 :]))


def _groups(sources: list[Source]) -> Iterator[SourceGroup]:
    """Each file decides by its own name and size whether it ends a group.

    So a new or changed file disturbs the group around it, and not all that follow.
    """
    if sum(source.size < _GROUP_BYTES for source in sources) <= _MOST_UNGROUPED:
        yield from (SourceGroup((source,)) for source in sources)
        return
    group: list[Source] = []
    for source in sources:
        if group and source.size >= _GROUP_BYTES:
            yield SourceGroup(tuple(group))
            group = []
        group.append(source)
        draw = xxhash.xxh3_64_intdigest(source.name.encode()) % _GROUP_BYTES
        if draw < source.size + _FILE_COST_BYTES:
            yield SourceGroup(tuple(group))
            group = []
    if group:
        yield SourceGroup(tuple(group))
