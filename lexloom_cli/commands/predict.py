"""Print labels and probabilities for each line of raw text, or each record of a table."""

import argparse

import orjson

from lexloom.labels import label_token
from lexloom_cli.batch_work import map_batches
from lexloom_cli.label_choice import LabelChoice, open_classifier
from lexloom_cli.options import Options, add_settings
from lexloom_cli.texts import Texts, add_text_options, read_texts


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="A classifier's folder.")
    add_text_options(parser)
    parser.add_argument("--json", action="store_true", help="Print JSON on each line.")
    add_settings(parser, "prediction", LabelChoice)


def execute(options: Options) -> None:
    choice = LabelChoice.pick(options)
    model = open_classifier(options["model"])
    tokens = {label: label_token(label) for label in model.labels}

    def labelled(batch: Texts) -> str:
        found = model.predict(batch.texts, choice.top, choice.threshold)
        if options.get("json"):
            lists = [[{"label": a, "probability": round(b, 6)} for a, b in each] for each in found]
            records = zip(batch.doc_ids or [], lists, strict=False)
            shown = [{"doc_id": name, "labels": labels} for name, labels in records] or lists
            return "".join(orjson.dumps(each).decode() + "\n" for each in shown)
        return batch.as_lines(
            [" ".join([f"{tokens[a]} {b:.6f}" for a, b in each]) for each in found]
        )

    size = choice.lines_at_once(len(tokens))
    batches = read_texts(options, model.stored.details.get("fields", {}))
    for text in map_batches(
        labelled, (part for each in batches for part in each.cut(size)), options
    ):
        print(text, end="", flush=True)
