"""Spread work that releases the GIL over the cores."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor

from loky import cpu_count


def map_ahead[T, R](
    function: Callable[[T], R], items: Iterable[T], threads: int | None = None
) -> Iterator[R]:
    """Like `map`, with a few items under way at once. Default: the cores of this container."""
    threads = threads or cpu_count()
    with ThreadPoolExecutor(threads) as pool:
        yield from pool.map(function, items, buffersize=2 * threads)
