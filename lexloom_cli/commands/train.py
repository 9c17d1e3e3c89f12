"""Train a model on a prepared run folder, into DIR/models/NAME."""

import argparse

from lexloom.errors import LexloomError
from lexloom.run_folder import RunFolder
from lexloom.settings import flag_name
from lexloom_cli.model_options import add_model_options, chosen_trainings
from lexloom_cli.options import Options, add_config
from schemas.prepare import PrepareSettings
from trainer.training import Training


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", help="The run folder.")
    add_config(parser)
    add_model_options(parser)


def execute(options: Options) -> None:
    trainings = chosen_trainings(options, PrepareSettings)
    run = RunFolder.open(options["folder"])
    with run.writing():
        prepared = PrepareSettings.pick(run.marker.settings)
        _refuse_other_preparation(prepared, options, trainings)
        for training in trainings:
            training.check(run, prepared)
        for training in trainings:
            training.train(run)


def _refuse_other_preparation(
    prepared: PrepareSettings, options: Options, trainings: list[Training]
) -> None:
    """A job's config file also holds settings of `prepare`, which training cannot change."""
    taken = {name for training in trainings for name in type(training.settings).model_fields}
    given = PrepareSettings.pick(options)
    for name in sorted((given.model_fields_set & options.keys()) - taken - {"with_"}):
        if getattr(given, name) != getattr(prepared, name):
            models = " or ".join(training.settings.model for training in trainings)
            raise LexloomError(
                f"{flag_name(name)} does not apply to --model {models}, and the folder was "
                "prepared with another value; give it to `lexloom prepare`"
            )
