"""Where work runs. These settings never change a result's fingerprint."""

from pydantic import Field

from lexloom.settings import Settings


class WorkerSettings(Settings):
    workers: int | None = Field(default=None, ge=1, le=1024)
    """Worker processes. Default: every core that this process may use."""

    def count(self) -> int:
        from loky import cpu_count  # It knows a container's limit.

        return self.workers or int(cpu_count())


class RunnerSettings(WorkerSettings):
    runner: str = "DirectRunner"
    """DirectRunner, DaskRunner, PortableRunner, FlinkRunner, DataflowRunner or PrismRunner."""
    shared_paths: bool = False
    """Declare that a remote runner's workers see this machine's files at the same paths."""
    beam_options: tuple[str, ...] = ()
    """An option for Beam. Everything after `--` is one too."""


class DeviceSettings(Settings):
    threads: int | None = Field(default=None, ge=1, le=1024)
    """Training threads. Default: every core, up to 16 with a GPU. With 1, training repeats."""
    device: str = Field("auto", pattern=r"^(auto|cpu|cuda(:\d+)?)$")
    """Where to train: cpu, cuda, cuda:N, or auto: a GPU for word vectors of a large corpus."""
    checkpoint_seconds: float = Field(default=60, ge=0)
    """Save a checkpoint this often."""
