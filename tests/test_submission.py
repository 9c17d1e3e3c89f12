import io
import json
import time
import zipfile
from types import SimpleNamespace

import pytest
from apache_beam.runners.dataflow import dataflow_runner
from apache_beam.runners.portability import portable_runner
from packaging.metadata import Metadata

from lexloom.storage import locate
from tests import stand_ins
from tests.jobs import ALL_STAGES, run_every_job
from tests.loopback import gcs_server, gs, loopback_only, serving, stage_tables  # noqa: F401


@pytest.fixture
def flink(tmp_path):
    with zipfile.ZipFile(tmp_path / "job-server.jar", "w") as jar:
        jar.writestr("META-INF/MANIFEST.MF", "Manifest-Version: 1.0\n")
    server = stand_ins.Flink()
    with serving(server) as url:
        server.flags = ["--shared-paths", "--runner", "FlinkRunner", "--", f"--flink_master={url}"]
        server.flags.append(f"--flink_job_server_jar={tmp_path / 'job-server.jar'}")
        yield server


@pytest.fixture
def dataflow(gs, monkeypatch):  # noqa: F811
    hurried = SimpleNamespace(time=time.time, sleep=lambda seconds: time.sleep(seconds / 100))
    monkeypatch.setattr(dataflow_runner, "time", hurried)
    server = stand_ins.Dataflow()
    with serving(server):
        server.flags = [
            *("--shared-paths", "--runner", "DataflowRunner", "--", "--no_auth"),
            f"--dataflow_endpoint=http://localhost:{server.server_port}",
            *("--project=my-project", "--region=europe-west1", f"--temp_location={gs}/temp"),
        ]
        yield server


@pytest.fixture(params=["flink", "dataflow"])
def service(request):
    return request.getfixturevalue(request.param)


def check_worker_package(data):
    wheel = zipfile.ZipFile(io.BytesIO(data))
    folders = {name.partition("/")[0] for name in wheel.namelist()}
    (info,) = folders - {"lexloom", "pipelines", "schemas"}
    needed = {
        each.name for each in Metadata.from_email(wheel.read(f"{info}/METADATA")).requires_dist
    }
    assert {"numba", "rjieba", "pyarrow"} <= needed
    assert not {"torch", "lexloom"} & needed


def test_three_submitted_jobs_make_every_table(cli, service, corpus, tmp_path):
    run_every_job(cli, corpus, tmp_path / "remote", *service.flags)
    run_every_job(cli, corpus, tmp_path / "direct")
    assert len(service.jobs) == 3
    assert stage_tables(tmp_path / "remote", ALL_STAGES) == stage_tables(
        tmp_path / "direct", ALL_STAGES
    )


def test_flink_is_sent_the_worker_package(cli, flink, corpus, tmp_path):
    cli("prepare", corpus, "--out", tmp_path / "run", "--workers", 7, *flink.flags)
    (jar,) = flink.jobs
    (wheel,) = [name for name in jar.namelist() if name.endswith(".whl")]
    check_worker_package(jar.read(wheel))
    options = json.loads(jar.read("BEAM-PIPELINE/pipeline/pipeline-options.json"))
    assert options["beam:option:parallelism:v1"] == "7"
    assert options["beam:option:flink_master:v1"] == "[auto]"


def test_dataflow_is_sent_the_worker_package_or_an_image(cli, dataflow, gs, corpus, tmp_path):  # noqa: F811
    cli("prepare", corpus, "--out", tmp_path / "a", "--workers", 7, *dataflow.flags)
    (pool,) = dataflow.jobs[0]["environment"]["workerPools"]
    assert pool["autoscalingSettings"]["maxNumWorkers"] == 7
    staged = {file.location.name: file.location for file in gs.files()}
    (wheel,) = staged.keys() - {"pipeline.pb", "extra_packages.txt"}
    assert wheel in [package["name"] for package in pool["packages"]]
    check_worker_package(staged[wheel].read_bytes())

    cli(
        "prepare",
        corpus,
        "--out",
        tmp_path / "b",
        *dataflow.flags,
        "--sdk_container_image=worker:1",
    )
    (pool,) = dataflow.jobs[1]["environment"]["workerPools"]
    assert pool["sdkHarnessContainerImages"][0]["containerImage"] == "worker:1"
    assert not pool.get("packages")
    assert dataflow.jobs[0]["name"] != dataflow.jobs[1]["name"]


def test_a_failed_job_is_explained_in_one_line(cli, service, tmp_path):
    bad = tmp_path / "bad.jsonl"
    bad.write_text('{"text": "fine"}\n{"text": \n')
    direct = cli("prepare", bad, "--out", tmp_path / "direct", fails="line 2")
    remote = cli("prepare", bad, "--out", tmp_path / "remote", *service.flags, fails="line 2")
    assert remote.err.splitlines()[-1] == direct.err.splitlines()[-1]


def test_a_job_that_did_nothing_commits_nothing(cli, flink, prepared, corpus):
    flink.executes = False
    cli(
        "prepare", corpus, "--out", prepared, "--with", "pairs", *flink.flags, fails="no worker ran"
    )
    assert not (prepared / "pairs").exists()


@pytest.mark.parametrize("cause", [KeyboardInterrupt, ConnectionError])
def test_a_job_that_is_given_up_is_cancelled(cli, flink, corpus, tmp_path, monkeypatch, cause):
    def interrupt(_):
        raise cause

    monkeypatch.setattr(portable_runner.PipelineResult, "wait_until_finish", interrupt)
    flink.executes = False
    with pytest.raises(AssertionError, match=r"interrupted|failed: ConnectionError"):
        cli("prepare", corpus, "--out", tmp_path / "run", *flink.flags)
    assert ("PATCH", "v1", "jobs", "job") in flink.requests


def test_an_unsupported_flink_is_sent_nothing(cli, flink, corpus, tmp_path):
    flink.version = "1.12.7"
    cli("prepare", corpus, "--out", tmp_path / "run", *flink.flags, fails="is Flink 1.12.7")
    assert not flink.jobs


@pytest.mark.parametrize(
    ("option", "fault"),
    [
        ("--project=", "needs `-- --project`"),
        ("--project=1234", "not project number"),
        ("--temp_location=/tmp/staged", "Dataflow needs gs://BUCKET/FOLDER"),
        ("--staging_location=gs://bucket", "Dataflow needs gs://BUCKET/FOLDER"),
        ("--projcet=mine", "--projcet=mine is not a Beam option"),
        ("--num_workers=many", "invalid int value"),
        ("--job_name=Not_Valid", "Invalid job_name"),
        ("--template_location=gs://corpus/template", "needs each job's results"),
        ("--extra_package=dist/lexloom-0.1.0-py3-none-any.whl", "would install torch"),
        ("--runner=DirectRunner", "before the `--`"),
    ],
)
def test_options_are_checked_before_anything_is_staged(cli, dataflow, gs, corpus, option, fault):  # noqa: F811
    # Beam applies the real service's rules to an endpoint that is not spelled `localhost`.
    endpoint = f"--dataflow_endpoint=http://127.0.0.1:{dataflow.server_port}"
    cli("prepare", corpus, "--out", gs / "run", *dataflow.flags, endpoint, option, fails=fault)
    assert not gs.files()
    assert not dataflow.requests


@pytest.mark.parametrize(
    ("runner", "fault"),
    [
        ("flink", "--flink_master HOST:PORT"),
        ("PortableRunner", "--job_endpoint HOST:PORT"),
        ("HadoopRunner", "choose from DirectRunner, DaskRunner"),
    ],
)
def test_a_runner_says_what_it_lacks(cli, corpus, tmp_path, runner, fault):
    cli("prepare", corpus, "--out", tmp_path / "run", "--runner", runner, fails=fault)
    assert not locate(tmp_path / "run").children()
