"""Print a line of labels and probabilities for each line of raw text."""

import argparse

import orjson

from lexloom.classifier import Prediction
from lexloom.labels import label_token
from lexloom.reading.settings import EncodingSettings
from lexloom.reading.text_files import line_batches
from lexloom_cli.batch_work import map_batches
from lexloom_cli.label_choice import LabelChoice, open_classifier
from lexloom_cli.options import Options, add_settings
from schemas.execution import WorkerSettings


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="A classifier's folder.")
    parser.add_argument("file", nargs="?", metavar="FILE", help="Default: standard input.")
    parser.add_argument("--json", action="store_true", help="Print a JSON list for each line.")
    add_settings(parser, "prediction", LabelChoice, EncodingSettings, WorkerSettings)


def execute(options: Options) -> None:
    choice = LabelChoice.pick(options)
    model = open_classifier(options["model"])
    tokens = {label: label_token(label) for label in model.labels}

    def shown(found: list[Prediction]) -> str:
        if not options.get("json"):
            return " ".join([f"{tokens[label]} {chance:.6f}" for label, chance in found])
        return orjson.dumps([{"label": a, "probability": round(b, 6)} for a, b in found]).decode()

    def labelled(lines: list[str]) -> str:
        return "\n".join(map(shown, model.predict(lines, choice.top, choice.threshold)))

    step = choice.lines_at_once(len(tokens))
    batches = (
        lines[start : start + step]
        for lines in line_batches(options.get("file"), EncodingSettings.pick(options).encoding)
        for start in range(0, len(lines), step)
    )
    for text in map_batches(labelled, batches, options):
        print(text, flush=True)
