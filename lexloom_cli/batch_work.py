"""Map batches in order, on every core once the input proves long.

Workers are forked after the first batches, so they start with the model and its kernels loaded.
"""

import multiprocessing
import os
import queue
import signal
import sys
import threading
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from typing import Any

from lexloom.errors import LexloomError
from lexloom_cli.options import Options
from pipelines.units.worker import start_worker
from schemas.execution import WorkerSettings

SECONDS_ALONE = 0.3
_forked_function: Callable[[Any], Any]


def map_batches[B, R](
    function: Callable[[B], R], batches: Iterable[B], options: Options
) -> Iterator[R]:
    """Each result is yielded as soon as it is ready, so a program can talk through pipes."""
    asked, batches, busy = WorkerSettings.pick(options), iter(batches), 0.0
    for batch in batches:
        # On macOS, the system's libraries do not survive a fork.
        if busy > SECONDS_ALONE and sys.platform == "linux" and (workers := asked.count()) > 1:
            yield from _map_in_processes(function, batch, batches, workers)
            return
        started = time.thread_time()
        result = function(batch)
        busy += time.thread_time() - started
        yield result


def _map_in_processes[B, R](
    function: Callable[[B], R], first: B, others: Iterator[B], workers: int
) -> Iterator[R]:
    forking = multiprocessing.get_context("fork")
    pool = ProcessPoolExecutor(workers, forking, _start, (os.getpid(), function))
    results: queue.Queue[Future[R] | Exception | None] = queue.Queue(2 * workers)

    def hand_out() -> None:
        try:
            for batch in others:
                results.put(pool.submit(_call, batch))
            results.put(None)
        except Exception as error:
            results.put(error)

    try:
        # The warning is about other threads' locks. Ours only wait for signals.
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            results.put(pool.submit(_call, first))
        threading.Thread(target=hand_out, daemon=True).start()
        while result := results.get():
            if isinstance(result, Exception):
                raise result
            yield result.result()
    except BrokenExecutor:
        raise LexloomError(
            "a worker was killed, perhaps for lack of memory; try fewer --workers"
        ) from None
    finally:
        pool.kill_workers()


def _start(driver: int, function: Callable[[Any], Any]) -> None:
    from threadpoolctl import threadpool_limits

    global _forked_function
    _forked_function = function
    signal.set_wakeup_fd(-1)
    for number in signal.SIGTERM, signal.SIGHUP:
        if callable(signal.getsignal(number)):
            signal.signal(number, signal.SIG_DFL)
    threadpool_limits(1)
    start_worker(driver, [])


def _call(batch: Any) -> Any:
    return _forked_function(batch)
