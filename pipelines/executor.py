"""Run Beam jobs on the chosen runner."""

import logging
import threading
import uuid
from collections.abc import Callable, Sequence
from typing import Any, Self

from lexloom.errors import LexloomError
from lexloom.manifest import fingerprint
from lexloom.storage import Location, Place, locate
from pipelines.local_pool import LocalPool
from pipelines.runners import choose_cluster
from pipelines.units.handshake import Handshake
from schemas.execution import RunnerSettings

# Below this much text, starting processes costs more than they save.
_POOL_BYTES = 2 << 20


class Executor:
    """One for each command, so that its jobs share the workers. Building it checks the options."""

    def __init__(self, settings: RunnerSettings | None = None) -> None:
        self.settings = settings or RunnerSettings()
        # Beam would warn of missing cloud packages, and print each unit's error as a traceback.
        logging.getLogger("apache_beam").setLevel(logging.CRITICAL)
        self._cluster = choose_cluster(self.settings)
        self._pool = LocalPool(self.settings.count())
        self._work: Location | None = None
        self.meanwhile: Callable[[], object] | None = None
        """Started in a thread when the driver first has nothing to do but wait for its workers."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.stop()
        if self._cluster:
            self._cluster.close()

    def require_shared(self, *places: Place, work: Location | None = None) -> None:
        """Refuse what the workers may not see. Jobs check in `work` that they really do."""
        if not (self._cluster and self._cluster.is_remote):
            return
        self._work = work or self._work
        for location in map(locate, [*places, work] if work else places):
            if location.is_local and not self.settings.shared_paths:
                raise LexloomError(
                    f"{location} is on this machine, where the workers of {self._cluster.name} "
                    "may not be; use s3:// or gs://, or say with --shared-paths that they see it"
                )

    def warm_up(self, text_bytes: int, modules: Sequence[str] = ()) -> None:
        """Say how much text is coming. Workers then start while the driver imports Beam."""
        if not self._cluster and (text_bytes >= _POOL_BYTES or self.settings.workers):
            self._pool.start(modules)

    def run(self, name: str, build: Callable[[Any], object]) -> None:
        """Run the job that `build` adds to a pipeline."""
        if not self._cluster:
            return self._run_here(name, build)
        # Dataflow refuses a second job of one name, such as one that outlived a killed driver.
        job_name = f"lexloom-{name}-{fingerprint(str(self._work))[:8]}"
        if not self._work:
            return self._cluster.run(job_name, build)
        with Handshake(self._work / "handshake" / uuid.uuid4().hex).expected():
            self._cluster.run(job_name, build)

    def _run_here(self, name: str, build: Callable[[Any], object]) -> None:
        import apache_beam as beam
        from apache_beam.options.pipeline_options import PipelineOptions
        from apache_beam.runners.portability.fn_api_runner import FnApiRunner

        options = PipelineOptions(
            list(self.settings.beam_options),
            job_name=f"lexloom-{name}",
            direct_running_mode="in_memory",
            direct_num_workers=1,
        )
        # Beam's DirectRunner would try to download another engine first.
        with self._pool.serving(), beam.Pipeline(FnApiRunner(), options) as pipeline:
            build(pipeline)
            if self.meanwhile and self._pool.has_processes:
                threading.Thread(target=self.meanwhile, daemon=True).start()
                self.meanwhile = None
