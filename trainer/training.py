"""`train`: check what a model needs, train it and store it. torch is imported only to train."""

import importlib
import logging
import re
from dataclasses import dataclass, field, replace

from lexloom.errors import LexloomError
from lexloom.manifest import fingerprint
from lexloom.model_files import StoredModel, write_model
from lexloom.run_folder import RunFolder
from lexloom.settings import flag_name
from lexloom.stages import Stage
from lexloom.storage import Place
from schemas.execution import DeviceSettings
from schemas.prepare import PrepareSettings
from schemas.training import ModelSettings
from trainer.devices import choose_device, device_and_threads, explain_memory_errors
from trainer.job import TrainedModel, TrainingJob, WarmStart

log = logging.getLogger("lexloom.train")


def train(
    folder: Place,
    settings: ModelSettings,
    name: str | None = None,
    overwrite: bool = False,
    device: DeviceSettings | None = None,
) -> StoredModel:
    """Do what `lexloom train` does."""
    run = RunFolder.open(folder)
    training = Training(settings, name or settings.model, overwrite, device or DeviceSettings())
    with run.writing():
        training.check(run, PrepareSettings.pick(run.marker.settings))
        return training.train(run)


@dataclass(frozen=True)
class Training:
    settings: ModelSettings
    name: str
    overwrite: bool = False
    device: DeviceSettings = field(default_factory=DeviceSettings)

    def __post_init__(self) -> None:
        if not re.fullmatch(r"\w[\w.-]*", self.name):
            raise LexloomError(f"--name {self.name}: use letters, digits, `_`, `.` and `-`")

    def check(self, run: RunFolder, prepared: PrepareSettings) -> None:
        """Refuse now, before any work, what would be refused later."""
        if self.device.device != "auto":
            choose_device(self.device.device)
        existing = Stage.find(run.models / self.name)
        if existing is None or self.overwrite:
            return
        asked, used = existing.manifest.settings, existing.manifest.details["settings"]
        for key, value in self._described(self.settings.inheriting(prepared)).items():
            if key in asked and value not in (asked[key], used.get(key)):
                raise LexloomError(
                    f"{existing.folder} was trained with {flag_name(key)} {used.get(key)}; "
                    "keep both with --name NAME, or replace it with --overwrite"
                )

    def train(
        self,
        run: RunFolder,
        warm_start: WarmStart | None = None,
        align_to: StoredModel | None = None,
    ) -> StoredModel:
        """Train, unless the stored model is up to date. The caller holds `run.writing()`.

        The result is rotated onto `align_to`.
        """
        from schemas.stage_readers import read_tokenizer
        from trainer.alignment import aligned
        from trainer.blending import blended

        asked = self.settings.inheriting(PrepareSettings.pick(run.marker.settings))
        stages = {name: run.stage(name) for name in asked.stages()}
        settings = asked.resolved(run)
        start = warm_start and [warm_start.model.stage.fingerprint, dict(warm_start.shard_shares)]
        draft = run.draft(
            f"models/{self.name}",
            self._described(settings),
            list(stages.values()),
            also=fingerprint(
                settings.outside_inputs(), start, align_to and align_to.stage.fingerprint
            ),
        )
        if stage := draft.committed():
            log.info("%s is up to date", stage.folder)
            return StoredModel(stage)

        tokens = run.stage("tokens").manifest.counters["tokens"]
        device, threads = device_and_threads(self.device, settings, tokens)
        job = TrainingJob(
            run=run,
            settings=settings,
            stages=stages,
            threads=threads,
            device=device,
            checkpoint=draft.scratch / "checkpoint.safetensors",
            checkpoint_seconds=self.device.checkpoint_seconds,
            warm_start=warm_start,
        )
        family = type(settings).__module__.rpartition(".")[2]
        with explain_memory_errors(job.device):
            trained: TrainedModel = importlib.import_module(f"trainer.models.{family}").train(job)
        if warm_start:
            trained = blended(job, trained)
        if align_to:
            trained = aligned(trained, align_to)
        model = write_model(
            # The manifest keeps what was asked for, so that a default may follow a growing corpus.
            replace(draft, settings=self._described(asked)),
            trained.interface,
            trained.words,
            trained.arrays,
            read_tokenizer(run.stage("tokens")),
            self._described(settings) | dict(trained.chosen),
            trained.details,
        )
        log.info("Wrote %s", model.stage.folder)
        return model

    @staticmethod
    def _described(settings: ModelSettings) -> dict[str, object]:
        return {"model": settings.model, **settings.model_dump(mode="json")}
