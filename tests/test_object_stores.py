import errno
import gzip
import os
import random
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest

import lexloom
from lexloom.errors import LexloomError
from lexloom.run_folder import RunFolder
from lexloom.stages import Stage
from lexloom.storage import lease, locate, objects
from lexloom.storage.bucket import Changed
from lexloom.storage.s3 import S3Bucket
from tests.conftest import topic_lines
from tests.loopback import (  # noqa: F401
    gcs_server,
    gs,
    loopback_only,
    s3,
    s3_server,
    serving,
    stage_tables,
)

TEXT = ("\n".join(topic_lines(600)) + "\n").encode()


@pytest.fixture
def local(tmp_path):
    return locate(tmp_path / "root")


@pytest.fixture(params=["local", "s3", "gs"])
def root(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(params=["s3", "gs"])
def bucket(request):
    return request.getfixturevalue(request.param)


def test_every_store_behaves_as_a_folder(root):
    names = ["a b[1]#?.txt", "a/b/c", "a/文", "ab", "empty"]
    for name in names:
        (root / name).write_bytes(b"" if name == "empty" else name.encode())
    assert list(root.sizes()) == ["a/b/c", "a/文", "a b[1]#?.txt", "ab", "empty"]
    assert root.children() == ["a", "a b[1]#?.txt", "ab", "empty"]
    assert [file.location.read_bytes() for file in root.files()][2:] == [
        names[0].encode(),
        b"ab",
        b"",
    ]
    assert (root / "a").info() is None
    assert (root / "ab").info() == root.files()[3]
    assert locate(f"{root}/a/") == (root / "a/b").parent

    path = (root / "ab").local_path()
    assert path.read_bytes() == b"ab"
    (root / "a/文").copy_to(root / "copied/文")
    (root / "a").remove()
    (root / "ab").remove()
    (root / "never").remove()
    assert list(root.sizes()) == ["a b[1]#?.txt", "copied/文", "empty"]
    for read in (root / "ab").read_bytes, (root / "ab").open:
        with pytest.raises(FileNotFoundError):
            read()


def test_streams_read_as_files_do(bucket, monkeypatch):
    monkeypatch.setattr(objects, "_FIRST_READ_BYTES", 1000)
    rng = random.Random(0)
    data = rng.randbytes(400_000)
    with (bucket / "file").create() as stream:
        stream.write(data)
    with (bucket / "file").open() as stream:
        for _ in range(12):
            start, size = rng.randrange(410_000), rng.choice([1, 9000, 300_000, -1])
            stream.seek(start)
            assert stream.read(size) == data[start:][: size if size > 0 else None]
        stream.seek(-5, 2)
        assert stream.read() == data[-5:]
        stream.seek(0)
        assert b"".join(stream) == data


def test_a_failed_write_leaves_nothing(root):
    with pytest.raises(ZeroDivisionError), (root / "file").create() as stream:
        stream.write(b"half")
        raise ZeroDivisionError
    assert root.children() == []


def test_an_object_replaced_after_listing_is_not_read(s3):  # noqa: F811
    (s3 / "file").write_bytes(b"old")
    (listed,) = s3.files()
    (s3 / "file").write_bytes(b"new")
    with pytest.raises(OSError, match="changed while in use"):
        listed.location.read_bytes()


def test_a_link_changes_only_from_the_expected_target(root):
    link = root / "current"
    (root / "releases/1/file").write_bytes(b"")
    assert link.swap_link(None, "releases/1")
    assert not link.swap_link(None, "releases/2")
    assert link.swap_link("releases/1", "releases/3")
    assert not link.swap_link("releases/1", "releases/4")
    assert link.read_link() == "releases/3"
    assert locate(f"{link}/models") == link / "models"
    (root / "_lexloom.json").write_bytes(b"{}")
    assert locate(f"{link}/models") == root / "releases/3/models"


def test_s3_refuses_a_write_that_lost_a_race(s3):  # noqa: F811
    first = s3.store.put_if(s3.key, b"1", None)
    s3.store.put_if(s3.key, b"2", first)
    for stale in None, first:
        with pytest.raises(Changed):
            s3.store.put_if(s3.key, b"3", stale)
    assert s3.read_bytes() == b"2"


@pytest.mark.parametrize("breaks", [2, 99])
def test_a_download_from_s3_that_breaks_off_is_tried_again(monkeypatch, breaks):
    answers = iter([TEXT[:100]] * breaks + [TEXT])

    class Store(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Length", len(TEXT))
            self.send_header("Connection", "close")
            self.end_headers()
            self.wfile.write(next(answers))

    with serving(HTTPServer(("127.0.0.1", 0), Store)) as url:
        monkeypatch.setenv("AWS_ENDPOINT_URL", url)
        if breaks == 2:
            assert S3Bucket("corpus").get("file") == TEXT
        else:
            with pytest.raises(OSError, match="s3://corpus/file"):
                S3Bucket("corpus").get("file")


def test_s3_is_sent_no_checksum_that_compatible_stores_refuse(s3):  # noqa: F811
    sent = set()

    def note_headers(request, **_):
        sent.update(map(str.lower, request.headers))

    s3.store._client.meta.events.register("before-send", note_headers)
    with (s3 / "a/file").create() as stream:
        stream.write(TEXT)
    (s3 / "a/file").copy_to(s3 / "a/copy")
    (s3 / "a").remove()
    assert s3.children() == []
    assert "authorization" in sent
    assert not [name for name in sent if "checksum" in name]


def test_a_model_is_committed_to_a_folder_on_another_disk(local, monkeypatch):
    run, replace = RunFolder.claim(local), os.replace

    def replace_on_one_disk(source, target):
        if ("/_work/" in str(source)) != ("/_work/" in str(target)):
            raise OSError(errno.EXDEV, "Invalid cross-device link")
        replace(source, target)

    monkeypatch.setattr(os, "replace", replace_on_one_disk)
    for content in b"old", b"new":
        draft = run.draft("models/m", {}, also=content.decode())
        draft.write_bytes("weights", content)
        draft.commit()
        assert Stage.find(run.models / "m").shard("weights").read_bytes() == content
    assert run.work.files() == []


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_worker_has_its_own_connections(s3):  # noqa: F811
    parents = s3.store
    if (child := os.fork()) == 0:
        try:
            os._exit(s3.store is parents)
        finally:
            os._exit(2)
    assert os.waitpid(child, 0)[1] == 0


def test_cloud_storage_is_sent_the_generation_to_match(gs, caplog):  # noqa: F811
    # The emulator does not enforce it.
    with caplog.at_level("INFO", "gcp_storage_emulator.server"):
        first = gs.store.put_if(gs.key, b"1", None)
        gs.store.put_if(gs.key, b"2", first)
    assert "ifGenerationMatch=0" in caplog.text
    assert f"ifGenerationMatch={first}" in caplog.text


@pytest.fixture
def short_leases(monkeypatch):
    monkeypatch.setattr(lease, "RENEW_SECONDS", 0.1)


def test_a_second_writer_is_refused(root, short_leases):
    run = RunFolder.claim(root)
    with run.writing(), pytest.raises(LexloomError, match="another lexloom command"), run.writing():
        pass
    with run.writing():
        pass


def test_the_lease_of_a_killed_command_lapses(bucket, short_leases, monkeypatch):
    monkeypatch.setattr(lease, "TERM_SECONDS", 0.3)
    run = RunFolder.claim(bucket)
    with run.writing():
        left_behind = (run.work / "lock").read_bytes()
    (run.work / "lock").write_bytes(left_behind)
    with run.writing():
        assert (run.work / "lock").read_bytes() != left_behind
    assert run.work.children() == []


def test_a_command_that_lost_its_lease_commits_nothing(s3, short_leases):  # noqa: F811
    run = RunFolder.claim(s3)
    with run.writing():
        draft = run.draft("stage", {})
        draft.write_bytes("part", b"data")
        (run.work / "lock").write_bytes(b"another holder")
        time.sleep(0.25)
        with pytest.raises(LexloomError, match="took over"):
            draft.commit()
    assert (run.work / "lock").read_bytes() == b"another holder"
    assert (s3 / "stage").children() == []


@pytest.mark.parametrize("store", ["local", "s3"])
def test_a_commit_survives_a_kill_at_every_step(store, request, monkeypatch):
    root = request.getfixturevalue(store)
    steps_left = [np.inf]

    def killable(method):
        def step(*arguments):
            steps_left[0] -= 1
            if steps_left[0] < 0:
                raise KeyboardInterrupt
            return method(*arguments)

        return step

    for name in "copy_to", "remove", "write_bytes", *["_move_to"] * root.is_local:
        monkeypatch.setattr(type(root), name, killable(getattr(type(root), name)))
    outcomes = []
    for steps in range(0, 30, 1 if root.is_local else 3):
        run = RunFolder.claim(root / str(steps))
        old = run.draft("models/m", {"version": 1})
        for name in "kept", "replaced", "dropped":
            old.write_bytes(name, b"old")
        new = run.draft("models/m", {"version": 2})
        new.carry_over(old.commit().shard("kept"))
        new.write_bytes("replaced", b"newer")
        steps_left[0] = steps
        try:
            new.commit()
            break
        except KeyboardInterrupt:
            steps_left[0] = np.inf
        with run.writing():
            stage = Stage.find(run.root / "models/m")
        content = {shard.file.name: shard.read_bytes() for shard in stage.shards}
        assert set(stage.folder.children()) == {*content, "_manifest.json"}
        outcomes.append(content == {"kept": b"old", "replaced": b"newer"})
        assert outcomes[-1] or list(content.values()) == [b"old"] * 3
    assert outcomes == sorted(outcomes)
    assert set(outcomes) == {False, True}


def test_retraining_and_loading_work_in_a_bucket(cli, bucket, tmp_path):
    inputs, out = bucket / "text", bucket / "run"
    (inputs / "a.txt").write_bytes(TEXT)
    retrain = ["retrain", f"{inputs}/*.txt", "--out", out, "--dim", 16, "--epochs", 3, "--keep", 2]
    cli(*retrain, "--checkpoint-seconds", 0)
    first = lexloom.load(f"{out}/current/models/skipgram")
    (inputs / "b.txt").write_bytes(b"kiwi apple pear plum\n" * 20)
    cli(*retrain)
    assert "kiwi" in lexloom.load(f"{out}/current/models/skipgram")
    assert "kiwi" not in first
    assert "Nothing new" in cli(*retrain).out

    cli("prepare", inputs, "--out", tmp_path / "fresh")
    assert stage_tables(out) == stage_tables(tmp_path / "fresh")
    assert (out / "_work").children() == []
    cli("rollback", out)
    assert np.array_equal(lexloom.load(f"{out}/current/models/skipgram").vectors, first.vectors)


def upload_encoded(request, location, data):
    if location.scheme == "s3":
        request.getfixturevalue("s3_server").put_object(
            Bucket=location.bucket, Key=location.key, Body=data, ContentEncoding="gzip"
        )
    else:
        blob = request.getfixturevalue("gcs_server").bucket(location.bucket).blob(location.key)
        blob.content_encoding = "gzip"
        blob.upload_from_string(data)


def test_an_object_with_a_content_encoding_is_read_whole(cli, bucket, request, tmp_path):
    upload_encoded(request, bucket / "a.txt", gzip.compress(TEXT))
    cli("prepare", bucket, "--out", tmp_path / "run")
    assert RunFolder.open(tmp_path / "run").stage("tokens").manifest.counters["documents"] == 600


@pytest.mark.parametrize("honours_ranges", [False, True])
def test_an_object_that_is_unpacked_as_it_is_served_is_refused(
    cli, bucket, request, tmp_path, monkeypatch, honours_ranges
):
    upload_encoded(request, bucket / "a.txt", gzip.compress(TEXT))

    def unpacking(key, version=None, start=0, stop=None):
        return TEXT[start:stop] if honours_ranges else TEXT

    monkeypatch.setattr(bucket.store, "get", unpacking)
    monkeypatch.setattr(objects, "_FIRST_READ_BYTES", 100)
    cli("prepare", bucket, "--out", tmp_path / "run", fails="Content-Encoding: gzip")


def test_faults_of_a_store_are_one_line(cli, s3, gs, corpus):  # noqa: F811
    cli("prepare", corpus, "--out", "s3://absent/run", fails="s3://absent")
    cli("prepare", corpus, "--out", "gs://absent/run", fails="gs://absent")
    cli("prepare", corpus, "--out", "ftp://localhost/run", fails="use a local path, s3://")
    cli("similar", s3 / "nothing", "tea", fails="is not a model folder")
