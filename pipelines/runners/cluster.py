"""What submitting a job has in common on every runner."""

import argparse
import logging
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, ClassVar

import apache_beam as beam
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.options.pipeline_options_validator import PipelineOptionsValidator

from lexloom.errors import LexloomError
from pipelines.runners.worker_package import build_worker_package
from schemas.execution import RunnerSettings

log = logging.getLogger("lexloom.runner")

# Each would return before the job has run, and Lexloom would go on without its tables.
_UNUSABLE_OPTIONS = [
    "dry_run",
    "no_wait_until_finish",
    "output_executable_path",
    "streaming",
    "template_location",
]
# The main session is the command line, which workers do not have.
_ALWAYS = ["--no_save_main_session", "--experiments=disable_logging_submission_environment"]
_OUR_ERROR = re.compile(r"LexloomError: (.*?)(?: \[while running .*)?$", re.MULTILINE)
_ANY_ERROR = re.compile(r"^(?:Caused by: )?[\w.]+(?:Error|Exception): .*", re.MULTILINE)


class Cluster(ABC):
    name: ClassVar[str]
    has_server_options: ClassVar[bool] = False
    """Whether the cluster takes options that Beam's Python side does not declare."""

    def __init__(self, settings: RunnerSettings) -> None:
        self.settings = settings
        self.given = self._parse(settings.beam_options)
        for option in _UNUSABLE_OPTIONS:
            if getattr(self.given, option):
                raise LexloomError(f"--{option} cannot be used: Lexloom needs each job's results")
        for package in self.given.extra_packages or []:
            if re.match(r"lexloom-\d", Path(package).name):
                raise LexloomError(
                    f"--extra_package {package} would install torch on every worker; "
                    "leave it out, and Lexloom stages its worker package"
                )
        self.check()
        # A dry run validates without looking at any bucket.
        options = PipelineOptions([*settings.beam_options, "--dry_run=True"])
        if errors := PipelineOptionsValidator(options, self.beam_runner()).validate():
            raise LexloomError(f"--runner {self.name}: {' '.join(errors[0].split())}")

    @property
    def is_remote(self) -> bool:
        """Whether the workers may be on other machines."""
        return True

    @property
    def needs_worker_package(self) -> bool:
        """Whether the workers start from Beam's own image, which lacks Lexloom."""
        given = self.given
        has_image = given.sdk_container_image or given.environment_config
        has_image = has_image or given.environment_options
        return not has_image and given.environment_type in (None, "DOCKER")

    @abstractmethod
    def check(self) -> None:
        """Refuse options that are missing or wrong."""

    @abstractmethod
    def beam_runner(self) -> Any: ...

    def default_options(self) -> list[str]:
        return []

    def connect(self) -> None:  # noqa: B027
        """Called before each job is staged."""

    def close(self) -> None:  # noqa: B027
        """Called after the last job."""

    def run(self, job_name: str, build: Callable[[Any], object]) -> None:
        with TemporaryDirectory(prefix="lexloom-") as staged:
            flags = [f"--job_name={job_name}", *self.default_options()]
            if self.needs_worker_package:
                flags.append(f"--extra_package={build_worker_package(Path(staged))}")
            options = PipelineOptions([*flags, *self.settings.beam_options, *_ALWAYS])
            pipeline = beam.Pipeline(self.beam_runner(), options)
            build(pipeline)
            log.info("Running %s on %s", job_name, self.name)
            try:
                self.connect()
                state = _final_state(pipeline.run())
            except LexloomError as error:
                raise LexloomError(str(error).partition(" [while running")[0]) from error
            except Exception as error:
                raise LexloomError(self._explain(error)) from error
        if state != "DONE":
            raise LexloomError(f"the job on {self.name} ended in state {state}")

    def _explain(self, error: Exception) -> str:
        """A worker's error comes back as the text of its traceback."""
        if ours := _OUR_ERROR.findall(str(error)):
            return str(ours[-1])
        causes = _ANY_ERROR.findall(str(error)) or [f"{type(error).__name__}: {error}"]
        return f"the job on {self.name} failed: {' '.join(causes[-1].split())[:500]}"

    def _parse(self, flags: Sequence[str]) -> argparse.Namespace:
        """Beam itself would exit on a bad value, and skip a misspelt option."""
        parser = _OptionParser(allow_abbrev=False, add_help=False, conflict_handler="resolve")
        for group in PipelineOptions.__subclasses__():
            group._add_argparse_args(parser)
        given, unknown = parser.parse_known_args(flags)
        if unknown and not self.has_server_options:
            raise LexloomError(f"{unknown[0]} is not a Beam option")
        return given


def _final_state(result: Any) -> str:
    try:
        return str(result.wait_until_finish())
    except BaseException:
        # Beam also raises when it loses sight of a job, which would run on and be billed.
        with suppress(Exception):
            result.cancel()
        raise


class _OptionParser(argparse.ArgumentParser):
    def add_value_provider_argument(self, *names: str, **options: Any) -> None:
        self.add_argument(*names, **options)

    def error(self, message: str) -> Any:
        raise LexloomError(f"Beam option: {message}")
