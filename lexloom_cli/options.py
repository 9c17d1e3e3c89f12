"""Make flags from settings, and merge the flags given with a TOML file."""

import argparse
import tomllib
import typing
from collections.abc import Container, Iterator, Sequence
from typing import Any, Literal

from pydantic.fields import FieldInfo

from lexloom.errors import LexloomError
from lexloom.reading.text_files import decode
from lexloom.settings import Settings, flag_name
from lexloom.storage import locate

type Options = dict[str, Any]
"""Only what the user gave. `SomeSettings.pick(options)` validates its share."""

_REPETITIONS: dict[object, str] = {"?": "[{}]", "*": "[{}...]", "+": "{}..."}


def add_settings(
    parser: argparse.ArgumentParser,
    title: str,
    *classes: type[Settings],
    only: Container[str] | None = None,
) -> None:
    """Add a flag for each field that has none yet."""
    group = parser.add_argument_group(title)
    declared: dict[str, list[FieldInfo]] = {}
    for settings in classes:
        for name, field in settings.model_fields.items():
            declared.setdefault(name, []).append(field)
    for name, fields in declared.items():
        if name not in _destinations(parser) and (only is None or name in only):
            group.add_argument(flag_name(name), dest=name, **_flag_options(name, fields))


def add_config(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--config", metavar="FILE", help="A TOML file of settings. Flags win.")


def parse_options(parser: argparse.ArgumentParser, arguments: Sequence[str]) -> Options:
    parser.usage = _brief_usage(parser)
    ours, beam_options = list(arguments), []
    if "--" in ours and "beam_options" in _destinations(parser):
        ours, beam_options = ours[: ours.index("--")], ours[ours.index("--") + 1 :]
    options = vars(parser.parse_intermixed_args(ours))
    if beam_options:
        options["beam_options"] = [*options.get("beam_options", []), *beam_options]
    if "config" in options:
        configured = _read_config(options.pop("config"), parser)
        for key, table in configured.items():
            if isinstance(table, dict) and key != "[keywords]":  # Its names mean other things.
                configured[key] = table | {name: options[name] for name in table if name in options}
        options = configured | options
    return options


def required(options: Options, name: str, shown_as: str) -> Any:
    """An option that either the command line or the TOML file must give."""
    if not options.get(name):
        raise LexloomError(f"{shown_as} is required")
    return options[name]


def config_table(options: Options, name: str, settings: type[Settings]) -> Options:
    """The settings in the TOML table of this name."""
    table = options.get(f"[{name}]", {})
    if unknown := table.keys() - settings.model_fields.keys():
        raise LexloomError(f"[{name}] in the config file has no setting `{min(unknown)}`")
    return dict(table)


def _read_config(path: str, parser: argparse.ArgumentParser) -> Options:
    try:
        content = tomllib.loads(decode(locate(path).read_bytes(), "utf-8", path))
    except tomllib.TOMLDecodeError as error:
        raise LexloomError(f"{path}: {error}") from None
    actions = _actions_by_key(parser)
    options: Options = {}
    for key, value in content.items():
        if isinstance(value, dict):
            options[f"[{key}]"] = {name.replace("-", "_"): item for name, item in value.items()}
        elif action := actions.get(key.replace("-", "_")) or _job_action(key.replace("-", "_")):
            takes_many = action.nargs == "*" or isinstance(action, argparse._AppendAction)
            options[action.dest] = [value] if takes_many and isinstance(value, str) else value
        else:
            raise LexloomError(f"{path}: there is no setting `{key}`")
    return options


def _job_action(key: str) -> argparse.Action | None:
    """One file serves every step of a job, and `retrain` has the settings of them all."""
    from lexloom_cli.commands import retrain

    parser = argparse.ArgumentParser()
    retrain.configure(parser)
    return _actions_by_key(parser).get(key)


def _actions_by_key(parser: argparse.ArgumentParser) -> dict[str, argparse.Action]:
    return {action.dest.rstrip("_"): action for action in parser._actions}


def _brief_usage(parser: argparse.ArgumentParser) -> str:
    """argparse would list every flag, which fills the first screen of `--help`."""
    words = ["%(prog)s"]
    for action in sorted(parser._actions, key=lambda action: bool(action.option_strings)):
        name = str(action.metavar or action.dest.upper())
        if not action.option_strings:
            words.append(_REPETITIONS.get(action.nargs, "{}").format(name))
        elif action.required or action.dest == "out":  # A config file may give --out.
            words.append(f"{action.option_strings[0]} {name}")
    return " ".join([*words, "[options]"])


def _destinations(parser: argparse.ArgumentParser) -> set[str]:
    return {action.dest for action in parser._actions}


def _flag_options(name: str, fields: list[FieldInfo]) -> dict[str, Any]:
    first = fields[0]
    text = " ".join((first.description or "").split()).replace("%", "%%")
    parts = [part for field in fields for part in _type_parts(field.annotation)]
    if bool in parts:
        return {"action": argparse.BooleanOptionalAction, "help": text}
    if (
        first.default not in (None, ())
        and not first.is_required()
        and all(field.default == first.default for field in fields)
    ):
        text += f" Default: {first.default}."
    choices = dict.fromkeys(part for part in parts if isinstance(part, str))
    number = "N" if int in parts else "X" if float in parts else None
    return {
        "action": "append" if tuple in parts else "store",
        "metavar": "|".join(choices) or number or name.split("_")[-1].upper(),
        "help": text + (" Repeatable." if tuple in parts else ""),
    }


def _type_parts(annotation: Any) -> Iterator[Any]:
    """Every type and literal value in an annotation."""
    if isinstance(annotation, typing.TypeAliasType):
        annotation = annotation.__value__
    origin = typing.get_origin(annotation)
    if origin is not Literal:
        yield origin or annotation
    for argument in typing.get_args(annotation):
        yield from _type_parts(argument)
