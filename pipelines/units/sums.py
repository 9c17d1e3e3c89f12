"""A sum by key that no process ever holds whole.

Each token shard, or run of them, is counted into one file with a record batch for each partition.
Each partition is then added up from those files, a few at a time. Values are integers, so order
does not matter.
"""

import math
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import batched, chain, pairwise
from typing import Any, Protocol

import numpy as np
import pyarrow as pa

from lexloom.manifest import add_counters, fingerprint
from lexloom.shards import Shard
from lexloom.storage import Location

MOST_PARTITIONS = 4096
FAN_IN = 64
_FAN_IN_BYTES = 64 << 20


@dataclass(frozen=True)
class ShardRun:
    """Consecutive token shards. Counted together, they leave fewer and smaller files to add up."""

    first: int
    shards: tuple[Shard, ...]


def even_runs(shards: Sequence[Shard], tokens_per_run: int) -> list[ShardRun]:
    """Cut a corpus into runs of about the same size."""
    sizes = np.array([shard.file.counters["tokens"] for shard in shards])
    count = math.ceil(sizes.sum() / tokens_per_run)
    middles = sizes.cumsum() - sizes / 2
    cuts = np.unique([*middles.searchsorted(np.arange(count) * sizes.sum() / count), len(shards)])
    return [ShardRun(start, tuple(shards[start:stop])) for start, stop in pairwise(cuts.tolist())]


class Sum[U: Shard | ShardRun](Protocol):
    """What to count. It is pickled to workers, so it holds references rather than data."""

    @property
    def partitions(self) -> int: ...

    @property
    def scratch(self) -> Location: ...

    def count(self, tokens: U) -> Iterable[pa.RecordBatch]:
        """One batch for each partition, in order."""

    def add(self, parts: list[pa.RecordBatch]) -> pa.RecordBatch:
        """Add up batches of one partition. The result may be added to again."""

    def finish(self, partition: int, total: pa.RecordBatch, counters: Mapping[str, int]) -> Any:
        """Store a partition's total. `counters` are those of all the token shards."""


@dataclass(frozen=True)
class Partial:
    location: Location
    counters: Mapping[str, int]


def name_of(tokens: Shard | ShardRun) -> str:
    if isinstance(tokens, Shard):
        return tokens.file.name
    return f"{tokens.first:08d}+{len(tokens.shards)}"


def group_key(groups: int, tokens: Shard | ShardRun) -> tuple[str, Shard | ShardRun]:
    """Deal single shards into groups. A run is large enough as it is."""
    name = name_of(tokens)
    return str(zlib.crc32(name.encode()) % groups) if isinstance(tokens, Shard) else name, tokens


def cut_group(_: str, units: Iterable[Shard | ShardRun]) -> Iterator[tuple[Shard | ShardRun, ...]]:
    return batched(sorted(units, key=name_of), FAN_IN, strict=False)


def write_partial(job: Sum[Any], units: Sequence[Shard | ShardRun]) -> Partial:
    names = [name_of(unit) for unit in units]
    location = job.scratch / f"{names[0]}.{fingerprint(names, job.partitions)}.arrow"
    if not location.info():
        batches = (
            job.add(list(parts)) if len(parts) > 1 else parts[0]
            for parts in zip(*map(job.count, units), strict=True)
        )
        first = next(batches)
        with location.create() as stream, pa.ipc.new_file(stream, first.schema) as writer:
            for batch in chain([first], batches):
                writer.write_batch(batch)
    shards = (s for unit in units for s in ([unit] if isinstance(unit, Shard) else unit.shards))
    return Partial(location, add_counters(shard.file.counters for shard in shards))


def add_partition(job: Sum[Any], group: tuple[int, list[Partial]]) -> Any:
    partition, partials = group
    held: list[pa.RecordBatch] = []
    for partial in sorted(partials, key=lambda partial: partial.location.name):
        if len(held) > FAN_IN or sum(part.nbytes for part in held[1:]) > _FAN_IN_BYTES:
            held = [job.add(held)]
        held.append(_read_part(partial.location, partition))
    held = [job.add(held)]
    return job.finish(partition, held[0], add_counters(each.counters for each in partials))


def split_rows(
    batch: pa.RecordBatch, partition_of_row: np.ndarray, partitions: int
) -> Iterator[pa.RecordBatch]:
    ordered = batch.take(np.argsort(partition_of_row.astype(np.uint16), kind="stable"))
    start = 0
    for size in np.bincount(partition_of_row, minlength=partitions).tolist():
        yield ordered.slice(start, size)
        start += size


def _read_part(location: Location, partition: int) -> pa.RecordBatch:
    with location.open() as stream:
        return pa.ipc.open_file(stream).get_batch(partition)
