"""Parse the command line, run one command and turn its errors into one line."""

import argparse
import atexit
import contextlib
import errno
import gc
import importlib
import logging
import os
import re
import signal
import sys
from collections.abc import Sequence
from typing import NoReturn

from lexloom.errors import LexloomError
from lexloom_cli.commands import SUMMARIES
from lexloom_cli.stopping import report_stop, stop_on_signals, was_stopped
from pipelines import beam_connectors


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"lexloom: error: {message} (see `{self.prog} --help`)\n")


def main(arguments: Sequence[str]) -> int:
    """Run a command, and return its exit status."""
    name = _choose_command(arguments[:1])
    _log_to_standard_error()
    try:
        from lexloom_cli.options import parse_options

        command = importlib.import_module(f"lexloom_cli.commands.{name}")
        parser = _Parser(
            f"lexloom {name}",
            description=command.__doc__,
            argument_default=argparse.SUPPRESS,
            allow_abbrev=False,
        )
        command.configure(parser)
        status = command.execute(parse_options(parser, arguments[1:])) or 0
        sys.stdout.flush()
    except BrokenPipeError:
        return 128 + signal.SIGPIPE
    except KeyboardInterrupt:
        return report_stop()
    except Exception as error:
        if was_stopped():  # A library turned the interrupt into an error of its own.
            return report_stop()
        if (message := _explained(error)) is None:
            raise
        # A file's name or a cell may hold line breaks and terminal escapes.
        line = "".join(c if c.isprintable() else repr(c)[1:-1] for c in message)
        print(f"lexloom: error: {line}", file=sys.stderr)
        return 1
    return status


def _explained(error: Exception) -> str | None:
    """None for a fault of our own, which deserves its traceback."""
    if isinstance(error, LexloomError):
        return str(error)
    if isinstance(error, MemoryError):
        return "out of memory; run the command again to resume, with fewer --workers"
    # Libraries in Rust, such as safetensors, give the number only in their message.
    in_message = re.search(r"\(os error (\d+)\)", str(error))
    number = int(in_message[1]) if in_message else getattr(error, "errno", None)
    if number in {errno.ENOSPC, errno.EDQUOT, errno.EFBIG}:
        return (
            f"{os.strerror(number)}; earlier results are untouched, "
            "so make room and run the command again to resume"
        )
    if isinstance(error, OSError) and error.filename and error.strerror:
        return f"{error.filename}: {error.strerror}"
    return str(error) if in_message or isinstance(error, OSError) else None


def run_and_exit() -> NoReturn:
    stop_on_signals()
    beam_connectors.hide()
    # Importing torch or Beam makes a million objects that are never garbage.
    gc.set_threshold(500_000)
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    try:
        status = main(sys.argv[1:])
        with contextlib.suppress(OSError):
            sys.stdout.flush()
        atexit._run_exitfuncs()
    except KeyboardInterrupt:
        status = report_stop()
    os._exit(status)  # Unloading those libraries would take most of a second.


def _choose_command(arguments: Sequence[str]) -> str:
    parser = _Parser("lexloom", description="Word vectors, classifiers and keywords from raw text.")
    parser.add_argument("--version", action="version", version=_version(arguments))
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, summary in SUMMARIES.items():
        commands.add_parser(name, help=summary)
    return str(parser.parse_args(arguments or ["--help"]).command)


def _version(arguments: Sequence[str]) -> str:
    if "--version" not in arguments:  # Finding it would double the time of --help.
        return ""
    from importlib.metadata import version

    return f"lexloom {version('lexloom')}"


def _log_to_standard_error() -> None:
    # Beam's import logs a warning about cloud packages, to the root logger.
    logging.basicConfig(level=logging.ERROR, format="%(message)s", force=True)
    logging.getLogger("lexloom").setLevel(logging.INFO)
