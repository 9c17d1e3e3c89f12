import pytest

from lexloom.model_files import StoredModel
from lexloom_cli.commands import SUMMARIES


def test_a_config_file_holds_a_whole_job_and_flags_win(cli, corpus, tmp_path):
    config = tmp_path / "job.toml"
    config.write_text(
        f'inputs = "{corpus}"\nout = "{tmp_path}/run"\nmodel = ["skipgram", "cbow"]\n'
        "dim = 8\nepochs = 1\nmin-count = 2\nnegative = 2\n[cbow]\nepochs = 2\nnegative = 3\n"
    )
    cli("run", "--config", config, "--dim", 12, "--negative", 4)
    used = [StoredModel.open(tmp_path / "run/models" / m).settings for m in ("skipgram", "cbow")]
    assert [(s["dim"], s["epochs"], s["negative"]) for s in used] == [(12, 1, 4), (12, 2, 4)]


def test_one_config_file_serves_every_step(cli, corpus, tmp_path):
    run, config = tmp_path / "run", tmp_path / "job.toml"
    job = f'inputs = "{corpus}"\nout = "{run}"\ndim = 8\nepochs = 1\nkeep = 3\nmax-vocab = '
    config.write_text(job + "7")
    cli("prepare", "--config", config)
    cli("train", run, "--config", config)
    assert StoredModel.open(run / "models/skipgram").arrays["vectors"].shape == (7, 8)

    config.write_text(job + "9")
    cli("train", run, "--config", config, fails="prepared with another value")
    cli("run", "--config", config)
    assert StoredModel.open(run / "models/skipgram").size == 9


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("dimm = 8", "no setting `dimm`"),
        ("dim = ", "job.toml"),
        ("dim = 0", "--dim 0"),
        ("[skipgram]\ndimm = 8", "no setting `dimm`"),
        ("[skipgramm]\ndim = 8", "[skipgramm]"),
    ],
)
def test_a_mistake_in_a_config_file_is_named(cli, corpus, tmp_path, text, message):
    (tmp_path / "job.toml").write_text(text)
    cli("run", corpus, "--out", tmp_path / "run", "--config", tmp_path / "job.toml", fails=message)


def test_the_inputs_and_the_folder_are_required(cli, corpus):
    cli("run", corpus, fails="--out is required")
    cli("run", fails="INPUT is required")


@pytest.mark.parametrize("command", SUMMARIES)
def test_every_command_has_help(cli, command):
    assert f"lexloom {command}" in cli(command, "--help").out


@pytest.mark.parametrize(
    "usage",
    [
        "run [INPUT...] --out DIR [options]",
        "export MODEL --format FORMAT --to PATH [options]",
        "rollback DIR [RELEASE] [options]",
    ],
)
def test_help_starts_with_what_a_command_needs(cli, usage):
    assert cli(usage.split()[0], "--help").out.startswith(f"usage: lexloom {usage}\n")
