"""The one training loop: shuffled units, prefetch, threads, the rate's fall and checkpoints."""

import logging
import math
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Protocol, Self

import numpy as np
import torch
from torch import nn
from tqdm import tqdm

from lexloom.errors import LexloomError
from lexloom.randomness import derive_seed
from schemas.training import DescentSettings
from trainer.checkpoints import Progress, restore_checkpoint, save_checkpoint
from trainer.job import TrainingJob

log = logging.getLogger("lexloom.train")

type Step[B] = Callable[[B, float], tuple[float, int]]
"""Trains on a batch at a learning rate. Returns the summed loss and the number of its terms."""


class Piece[B](NamedTuple):
    """A few milliseconds of a unit. Its batch is made in the thread that trains on it."""

    size: int
    make: Callable[[], B]


class Feed[B](Protocol):
    @property
    def unit_sizes(self) -> Sequence[int]:
        """The work in each unit, such as a shard's tokens."""

    def pieces(self, unit: int, seed: np.uint64) -> list[Piece[B]]:
        """Read a unit. Its pieces are started in this order."""


@dataclass(frozen=True)
class Schedule:
    epochs: int
    lr: float
    seed: int
    final_lr_share: float = 1e-4
    loss_limit: float = math.inf
    """An epoch with a higher mean loss has diverged."""
    work_name: str = "words"

    @classmethod
    def of(cls, settings: DescentSettings, **options: Any) -> Self:
        assert settings.epochs and settings.lr, "settings must be resolved"
        return cls(settings.epochs, settings.lr, settings.seed, **options)

    def rate(self, share_done: float) -> float:
        return self.lr * (1 - share_done * (1 - self.final_lr_share))


def fit[B](
    job: TrainingJob[Any], model: nn.Module, feed: Feed[B], step: Step[B], schedule: Schedule
) -> dict[str, Any]:
    """Train, from the job's checkpoint if it has one. Returns details for the manifest."""
    return _Loop(job, model, feed, step, schedule).run()


class _Task[B](NamedTuple):
    epoch: int
    make: Callable[[], B]
    lr: float
    work: float


class _Loop[B]:
    def __init__(
        self,
        job: TrainingJob[Any],
        model: nn.Module,
        feed: Feed[B],
        step: Step[B],
        schedule: Schedule,
    ) -> None:
        self._job, self._model, self._feed, self._step = job, model, feed, step
        self._schedule = schedule
        self._visits = [
            (epoch, int(unit))
            for epoch in range(schedule.epochs)
            for unit in np.random.default_rng([schedule.seed, epoch]).permutation(
                len(feed.unit_sizes)
            )
        ]
        self._total_work = schedule.epochs * sum(feed.unit_sizes)
        units = len(feed.unit_sizes)
        self._progress = Progress(units, 0, [0.0] * schedule.epochs, [0] * schedule.epochs)
        if restored := restore_checkpoint(job.checkpoint, self._restore_array):
            # Another device may have cut the same work into other units.
            units_done = restored.units_done * units // restored.units_per_epoch
            self._progress = replace(restored, units_per_epoch=units, units_done=units_done)
            log.info("Resuming at unit %d of %d", units_done + 1, len(self._visits))
        done = self._visits[: self._progress.units_done]
        self._work_started = sum(feed.unit_sizes[unit] for _, unit in done)
        self._running = [0] * schedule.epochs
        self._epochs_reported = self._progress.units_done // units
        self._lock, self._stopping = threading.Lock(), threading.Event()

    def run(self) -> dict[str, Any]:
        threads = self._job.threads
        started, work_before = time.monotonic(), self._work_started
        self._bar = tqdm(
            total=self._total_work,
            initial=self._work_started,
            unit=f" {self._schedule.work_name}",
            unit_scale=True,
            leave=False,
            disable=None if log.isEnabledFor(logging.INFO) else True,
        )
        readers = 1 + threads // 2
        with self._bar, ThreadPoolExecutor(readers) as reading, ThreadPoolExecutor(threads) as pool:
            visits = self._visits[self._progress.units_done :]
            units = reading.map(self._read, visits, buffersize=readers)
            try:
                while self._progress.units_done < len(self._visits):
                    tasks = self._tasks_until_checkpoint(units)
                    for worker in [pool.submit(self._work, tasks) for _ in range(threads)]:
                        worker.result()
                    self._check_weights()
                    if self._progress.units_done < len(self._visits):
                        save_checkpoint(self._job.checkpoint, self._arrays(), self._progress)
            finally:
                self._stopping.set()
            self._report_finished_epochs()
        rate = (self._total_work - work_before) / (time.monotonic() - started)
        return {
            "losses": [self._mean_loss(epoch) for epoch in range(self._schedule.epochs)],
            f"{self._schedule.work_name}_per_second": round(rate),
        }

    def _arrays(self) -> dict[str, np.ndarray]:
        return {name: tensor.cpu().numpy() for name, tensor in self._model.state_dict().items()}

    def _restore_array(self, name: str, saved: np.ndarray) -> None:
        self._model.state_dict()[name].copy_(torch.from_numpy(saved))

    def _read(self, visit: tuple[int, int]) -> list[Piece[B]]:
        epoch, unit = visit
        return self._feed.pieces(unit, derive_seed(self._schedule.seed, epoch, unit))

    def _tasks_until_checkpoint(self, units: Iterator[list[Piece[B]]]) -> Iterator[_Task[B]]:
        deadline = time.monotonic() + self._job.checkpoint_seconds
        for pieces in units:
            epoch, unit = self._visits[self._progress.units_done]
            unit_size, done = self._feed.unit_sizes[unit], float(self._work_started)
            scale = unit_size / max(sum(piece.size for piece in pieces), 1)
            for size, make in pieces:
                lr = self._schedule.rate((done + size * scale / 2) / self._total_work)
                yield _Task(epoch, make, lr, size * scale)
                done += size * scale
            self._work_started += unit_size
            self._progress.units_done += 1
            if time.monotonic() >= deadline:
                return

    def _work(self, tasks: Iterator[_Task[B]]) -> None:
        try:
            while not self._stopping.is_set():
                with self._lock:
                    if (task := next(tasks, None)) is None:
                        return
                    self._running[task.epoch] += 1
                loss, predictions = self._step(task.make(), task.lr)
                if not math.isfinite(loss):
                    raise self._diverged()
                with self._lock:
                    self._running[task.epoch] -= 1
                    self._progress.losses[task.epoch] += loss
                    self._progress.predictions[task.epoch] += predictions
                    self._bar.update(int(task.work))
                    self._report_finished_epochs()
        except BaseException:
            self._stopping.set()
            raise

    def _report_finished_epochs(self) -> None:
        handed_out = self._progress.units_done // len(self._feed.unit_sizes)
        while (epoch := self._epochs_reported) < handed_out and not self._running[epoch]:
            if self._mean_loss(epoch) > self._schedule.loss_limit:
                raise self._diverged()
            self._epochs_reported += 1
            if (epoch + 1) % math.ceil(self._schedule.epochs / 20) == 0:
                with tqdm.external_write_mode():
                    log.info(
                        "Epoch %d/%d: loss %.4f",
                        epoch + 1,
                        self._schedule.epochs,
                        self._mean_loss(epoch),
                    )

    def _mean_loss(self, epoch: int) -> float:
        return self._progress.losses[epoch] / max(self._progress.predictions[epoch], 1)

    def _check_weights(self) -> None:
        # A sum is finite only if every term is, and needs no second copy of the weights.
        if not all(torch.isfinite(tensor.detach().sum()) for tensor in self._model.parameters()):
            raise self._diverged()

    def _diverged(self) -> LexloomError:
        return LexloomError(f"training diverged at --lr {self._schedule.lr}; try a lower one")
