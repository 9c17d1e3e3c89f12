"""The folder that holds a corpus's stages, models and keywords."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Self

from pydantic import Field

from lexloom.errors import LexloomError
from lexloom.manifest import Versioned, fingerprint
from lexloom.settings import Record
from lexloom.stages import WORK, Draft, Stage, finish_commits
from lexloom.storage import MARKER_NAME, Location, Place, locate

RELEASE_NAME = "release.json"
_ALWAYS_PREPARED = {"tokens", "idf", "vocab", "huffman", "sampling"}


class Marker(Versioned):
    """Says that a folder is ours, and how it was last prepared."""

    inputs: list[str] = Field(default_factory=list)
    settings: dict[str, Any] = Field(default_factory=dict)
    flags: list[str] = Field(default_factory=list)
    """The settings that differ from their defaults, as they are typed."""
    stop_words: tuple[str, ...] | None = None
    """The content of --stop-words."""


@dataclass(frozen=True)
class RunFolder:
    root: Location
    candidate: Location | None = None
    """Where `retrain` keeps its models until they are released. They stand in for `models/`."""

    @classmethod
    def open(cls, place: Place) -> Self:
        run = cls(locate(place))
        if not (run.root / MARKER_NAME).info():
            raise LexloomError(
                f"{run.root} is not a run folder; make one with `lexloom prepare INPUT --out DIR`"
            )
        return run

    @classmethod
    def claim(cls, place: Place) -> Self:
        """Open a run folder, or start one where nobody else has files."""
        run = cls(locate(place))
        if run.root.info():
            raise LexloomError(f"--out {run.root} is a file; name a new or empty folder")
        if not (run.root / MARKER_NAME).info():
            if others := [n for n in run.root.children() if not n.startswith((".", "lost+found"))]:
                raise LexloomError(
                    f"--out {run.root} holds files that Lexloom did not write, such as "
                    f"{others[0]}; name a new or empty folder"
                )
            run.mark(Marker())
        return run

    @property
    def work(self) -> Location:
        return self.root / WORK

    @property
    def models(self) -> Location:
        return self.folder("models")

    def folder(self, stage: str) -> Location:
        return self._home(stage) / stage

    @property
    def marker(self) -> Marker:
        return Marker.read(self.root / MARKER_NAME) or Marker()

    def mark(self, marker: Marker) -> None:
        marker.write(self.root / MARKER_NAME)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Hold the folder. Every command that writes to it does so inside this block."""
        if (self.root / RELEASE_NAME).info():
            raise LexloomError(f"{self.root} is a release, and releases are never changed")
        with (self.work / "lock").lock(self.root):
            finish_commits(self.root)
            yield

    def draft(
        self,
        name: str,
        settings: Record | Mapping[str, Any],
        inputs: Sequence[Stage | Draft] = (),
        also: Any = None,
    ) -> Draft:
        """Start a stage that is determined by its settings, its input stages and `also`."""
        values = settings.model_dump(mode="json") if isinstance(settings, Record) else settings
        sources = {_name_of(source): source.fingerprint for source in inputs}
        return Draft(
            name=name,
            target=self.folder(name),
            work=self._home(name) / WORK / name,
            fingerprint=fingerprint(name, values, sources, also),
            settings=values,
            inputs=sources,
        )

    def stage(self, name: str) -> Stage:
        """Open a stage of `prepare`, refusing one whose inputs were rebuilt after it."""
        stage = Stage.find(self.folder(name))
        if stage is None:
            command = self.prepare_command(name)
            raise LexloomError(f"{self.root} has no {name} stage; make it with `{command}`")
        for source, expected in stage.manifest.inputs.items():
            if self.stage(source).fingerprint != expected:
                raise LexloomError(
                    f"{stage.folder} is older than the {source} stage; "
                    f"rebuild it with `{self.prepare_command(name)}`"
                )
        return stage

    def prepare_command(self, stage: str, *flags: str) -> str:
        """The command that adds a stage and leaves the others as they are."""
        marker = self.marker
        words = ["lexloom", "prepare", *(marker.inputs or ["INPUT"]), "--out", str(self.root)]
        extra = [] if stage in _ALWAYS_PREPARED else ["--with", stage]
        return shlex.join([*words, *marker.flags, *extra, *flags])

    def _home(self, stage: str) -> Location:
        is_model = stage.partition("/")[0] == "models"
        return self.candidate if self.candidate and is_model else self.root


def _name_of(source: Stage | Draft) -> str:
    return source.name if isinstance(source, Draft) else source.manifest.stage
