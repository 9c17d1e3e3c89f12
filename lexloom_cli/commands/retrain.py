"""Bring a run folder up to date with its inputs and, if the gate agrees, publish a release."""

import argparse
import sys

from lexloom.reading.settings import InputSettings
from lexloom.releases import Releases
from lexloom.run_folder import RunFolder
from lexloom_cli.commands.releases import prune
from lexloom_cli.main_job import MainJob, add_job_options
from lexloom_cli.options import Options, add_settings
from lexloom_cli.printing import add_json_option, json_line
from lexloom_cli.retraining.gate import Gate
from lexloom_cli.retraining.job import Retraining
from lexloom_cli.retraining.settings import GateSettings, RetrainSettings


def configure(parser: argparse.ArgumentParser) -> None:
    add_job_options(parser)
    add_settings(parser, "release", RetrainSettings)
    add_settings(parser, "gate", GateSettings)
    add_json_option(parser)


def execute(options: Options) -> None:
    job, settings = MainJob(options), RetrainSettings.pick(options)
    models = [training.settings for training in job.trainings]
    gate = Gate(GateSettings.pick(options), InputSettings.pick(options), models)
    run = RunFolder.claim(job.out)
    releases = Releases(run)
    with run.writing(), job.executor:
        is_new = Retraining(run, job, settings, gate).make_release()
        prune(releases, settings.keep)
        current = releases.current()
    assert current
    if options.get("json"):
        sys.stdout.write(json_line({"new": is_new} | current.model_dump(mode="json")))
    elif is_new:
        print(f"Released {current.id}; {run.root / 'current'} now names it")
    else:
        print(f"Nothing new since release {current.id}")
