"""Each page's examples run from top to bottom, in a folder of the files in `doc_samples`."""

import argparse
import ast
import importlib
import io
import re
import runpy
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import lexloom
from lexloom_cli.commands import SUMMARIES
from lexloom_cli.options import parse_options
from pipelines.executor import Executor
from schemas.execution import DeviceSettings, RunnerSettings
from tests.doc_samples import TRAINED, add_a_days_text, write_samples
from tests.loopback import loopback_only  # noqa: F401
from tests.markdown import PAGES, ROOT, Page, commands
from tests.test_layers import imported_packages

README, TWIN = Page(ROOT / "README.md"), Page(ROOT / "README.zh.md")
each_page = pytest.mark.parametrize("page", PAGES, ids=str)

# Every other command is run.
ONLY_CHECKED = {
    "needs a cluster or a bucket": r"lexloom .*(://|--runner)",
    "needs a GPU": r"lexloom .*--device cuda",
    "needs the benchmark data": r"\S*python -m benchmarks\.",
    "installs packages, or runs these tests": r"make |pip install |\S+ \S*pytest ",
    "needs Docker, a cloud or root": r"(docker|kubectl|sudo|journalctl|export) |deploy/",
}
# By default a tiny corpus gets the most epochs, and a fastText export takes 800 MB.
SMALLER = {"cbow|cw|fasttext|glove|nnlm": "--epochs=1", "classifier|fasttext": "--bucket=1000"}
FLAGS_OF_OTHER_TOOLS = {"--build-arg", "--parallelism", "--project", "--region"}


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    folder = tmp_path_factory.mktemp("samples")
    write_samples(folder)
    return folder


@pytest.fixture
def shell(cli, monkeypatch):
    """Run a command that may have `echo TEXT |` before it, and `< FILE` or `> FILE` after."""

    def run(words, given=b""):
        match words:
            case ["echo", text, "|", *rest]:
                run(rest, f"{text}\n".encode())
            case [*rest, "<", file]:
                run(rest, Path(file).read_bytes())
            case [*rest, ">", file]:
                Path(file).write_text(run(rest, given).out, "utf-8")
            case ["lexloom", *arguments]:
                monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(given)))
                for models, flag in SMALLER.items():
                    if re.match(rf"lexloom (run|train) .*--model ({models})\b", shlex.join(words)):
                        arguments.append(flag)
                if arguments[0] == "retrain":  # Two nights, so that there is one to roll back.
                    cli(*arguments)
                    add_a_days_text(Path())
                return cli(*arguments)
            case _:
                pytest.fail(f"neither run nor in ONLY_CHECKED: {shlex.join(words)}")

    return run


@pytest.mark.parametrize("page", [page for page in PAGES if page.blocks and page != TWIN], ids=str)
def test_the_examples_run(page, samples, shell, tmp_path, monkeypatch):
    code = "".join(block.text for block in page.blocks)
    trains_its_own = re.search(rf"(--out |prepare\(.*){TRAINED}", code)
    left_out = ["runs"] if trains_its_own else []
    shutil.copytree(samples, tmp_path, True, shutil.ignore_patterns(*left_out), dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    names = {
        "lexloom": lexloom,
        "texts": ["apple pear", "火车"],
        "shard_path": next((samples / TRAINED).glob("tokens/*.parquet")),
    }
    for language, text in page.blocks:
        if language == "sh":
            for words in commands(text):
                is_only_checked = any(re.match(p, shlex.join(words)) for p in ONLY_CHECKED.values())
                check(words) if is_only_checked else shell(words)
        elif language == "python":
            assert "://" not in ast.unparse(ast.parse(text)), "a block must not reach a bucket"
            exec(text, names)
        elif language == "toml":
            assert "://" not in text, "a block must not reach a bucket"
            Path("job.toml").write_text(text, "utf-8")
            shell(["lexloom", "run", "--config", "job.toml"])
        else:
            assert language in ("", "text", "json", "csv"), f"a {language} block is never run"


def check(words):
    """Give a command to its real parser, where that is here. Nothing is contacted."""
    match words:
        case ["lexloom", name, *arguments]:
            options = parse_options(parser_of(name), arguments)
            DeviceSettings.pick(options)
            Executor(RunnerSettings.pick(options))
        case [_, "-m", module, *arguments] if module.startswith("benchmarks."):
            parse_benchmark(module, arguments)
        case ["make", *targets]:
            subprocess.run(["make", "--dry-run", "--silent", *targets], cwd=ROOT, check=True)
        case _:
            for path in re.findall(r"\b(?:deploy|tests)/[^\s']*", shlex.join(words)):
                assert any(ROOT.glob(path)), path


def parser_of(name):
    parser = argparse.ArgumentParser(argument_default=argparse.SUPPRESS, allow_abbrev=False)
    importlib.import_module(f"lexloom_cli.commands.{name}").configure(parser)
    return parser


def parse_benchmark(module, arguments):
    class ParsedError(Exception):
        pass

    def parse_and_stop(parser):
        assert not parser.parse_known_args(arguments)[1]
        raise ParsedError

    with pytest.MonkeyPatch.context() as patch, pytest.raises(ParsedError):
        patch.setattr(argparse.ArgumentParser, "parse_args", parse_and_stop)
        runpy.run_path(str(ROOT / f"{module.replace('.', '/')}.py"), run_name="__main__")


@pytest.fixture(scope="module")
def flags():
    return {name: set(parser_of(name)._option_string_actions) for name in SUMMARIES}


@each_page
def test_commands_and_flags_in_the_prose_exist(page, flags):
    benchmarks = "".join(path.read_text("utf-8") for path in ROOT.glob("benchmarks/*.py"))
    anywhere = FLAGS_OF_OTHER_TOOLS.union(re.findall(r'"(--[\w-]+)"', benchmarks), *flags.values())
    for span in page.spans:
        # Beam's options are the ones with underscores.
        named = {flag for flag in re.findall(r"(?<!\S)--\w[\w-]*", span) if "_" not in flag}
        match span.split():
            case ["lexloom", name, *_] if not name.startswith("--"):
                assert named <= flags[name], span
            case [name, *_] if name in flags:
                assert named <= flags[name], span
            case [first, *_] if first.startswith("--"):
                assert named <= anywhere, span
            case ["python", "-m", module, *arguments] if module.startswith("benchmarks."):
                parse_benchmark(module, [*arguments, "--data=DATA", "--tools=TOOLS"])


@each_page
def test_links_resolve(page):
    for link in page.links:
        path, _, anchor = link.partition("#")
        target = page.path.parent / path if path else page.path
        assert target.exists(), link
        assert not anchor or anchor in Page(target).anchors, link


def test_a_serving_host_is_told_of_every_package_that_it_needs():
    imported = {name for path in ROOT.glob("lexloom/**/*.py") for name in imported_packages(path)}
    # boto3 and numba bring the first three. A serving host reads no workbooks.
    unnamed = {"botocore", "s3transfer", "llvmlite", "openpyxl", "lexloom"}
    needed = imported - sys.stdlib_module_names - unnamed
    section = (ROOT / "docs/python.md").read_text("utf-8").partition("## Installing")[2]
    assert not [name for name in needed if name.lower() not in section]


def test_the_readme_lists_every_page():
    listed = {ROOT / link.partition("#")[0] for link in README.links}
    assert set(ROOT.glob("docs/*.md")) <= listed


def test_the_chinese_readme_is_a_twin():
    def facts(page):
        read = {"sh": commands, "python": lambda text: ast.dump(ast.parse(text))}
        rows = re.findall(r"(?m)^\|(?!.*\]\().*", page.prose)
        return {
            "code": [read.get(language, str)(text) for language, text in page.blocks],
            "links": {link for link in page.links if link.startswith("docs/")},
            "figures": [sorted(re.findall(r"\d[\d.,]*\d|\d", row)) for row in rows],
        }

    assert facts(TWIN) == facts(README)
