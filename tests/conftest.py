import logging
import random
from typing import NamedTuple

import pytest

from lexloom_cli.main import main

TOPICS = {
    "fruit": ["apple", "pear", "plum", "grape", "melon", "peach", "苹果", "香蕉"],
    "travel": ["train", "ship", "plane", "ticket", "station", "harbour", "火车", "飞机"],
    "music": ["piano", "violin", "drum", "song", "choir", "flute", "钢琴", "音乐"],
}


class Result(NamedTuple):
    status: int
    out: str
    err: str


def topic_lines(count, seed=0):
    """Each line draws on one topic, so words of a topic must end up as neighbours."""
    rng = random.Random(seed)
    topics = list(TOPICS.values())
    return [
        " ".join(rng.choices([*rng.choice(topics), "the"], k=rng.randint(4, 14)))
        for _ in range(count)
    ]


@pytest.fixture(autouse=True)
def _drop_log_handlers():
    """`main` logs to the test's own standard error, which is closed while mock servers live on."""
    yield
    for handler in logging.root.handlers[:]:
        if type(handler) is logging.StreamHandler:
            logging.root.removeHandler(handler)


@pytest.fixture
def cli(capsys):
    """Run a command in this process. It must succeed unless `fails` names part of its error."""

    def run(*arguments, fails=None):
        capsys.readouterr()
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        result = Result(status, *capsys.readouterr())
        if fails is None:
            assert status == 0, result.err
        else:
            errors = [line for line in result.err.splitlines() if line.startswith("lexloom: error")]
            assert status != 0
            assert len(errors) == 1
            assert fails in errors[0]
            assert "Traceback" not in result.err
        return result

    return run


@pytest.fixture
def corpus(tmp_path):
    path = tmp_path / "corpus.txt"
    path.write_text("\n".join(topic_lines(600)) + "\n", encoding="utf-8")
    return path


@pytest.fixture
def prepared(cli, corpus, tmp_path):
    cli("prepare", corpus, "--out", tmp_path / "run")
    return tmp_path / "run"
