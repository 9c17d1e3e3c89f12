import json
import os
import random
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import lexloom
from lexloom.model_files import StoredModel
from lexloom.releases import Releases
from lexloom.run_folder import RunFolder
from lexloom.storage.local import LocalLocation
from pipelines.units import tokens as token_units
from tests.conftest import TOPICS, topic_lines
from tests.loopback import stage_tables
from trainer.models import word2vec


class Project:
    """A folder of text, and its run folder."""

    def __init__(self, cli, root):
        self.cli, self.text, self.out = cli, root / "text", root / "out"
        self.text.mkdir(parents=True, exist_ok=True)

    def write(self, name, lines):
        (self.text / name).write_text("\n".join(lines) + "\n", encoding="utf-8")

    def retrain(self, *flags, fails=None):
        small = ["--dim", 16, "--epochs", 5, "--threads", 1]
        return self.cli("retrain", self.text, "--out", self.out, *small, *flags, fails=fails)

    def add(self, seed, *flags, fails=None):
        self.write(f"{seed}.txt", topic_lines(60, seed))
        return self.retrain(*flags, fails=fails)

    def model(self, name="skipgram"):
        return lexloom.load(self.out / "current/models" / name)

    def releases(self):
        return [
            json.loads(line) for line in self.cli("releases", self.out, "--json").out.splitlines()
        ]

    def current(self):
        return int((self.out / "current").readlink().name.partition("-")[0])


@pytest.fixture
def empty(cli, tmp_path):
    project = Project(cli, tmp_path)
    project.write("base.txt", topic_lines(600))
    return project


@pytest.fixture(scope="module")
def shelf(tmp_path_factory):
    return tmp_path_factory.mktemp("retrain")


@pytest.fixture
def project(cli, shelf):
    """With one release. It is made once and restored in place, since shards hold their paths."""
    live, saved = shelf / "live", shelf / "saved"
    shutil.rmtree(live, ignore_errors=True)
    if saved.exists():
        return Project(cli, shutil.copytree(saved, live, symlinks=True))
    project = Project(cli, live)
    project.write("base.txt", topic_lines(600))
    project.retrain()
    shutil.copytree(live, saved, symlinks=True)
    return project


def noise(count):
    """The corpus's words, regrouped into topics that contradict it."""
    rng = random.Random(0)
    topics = list(zip(*TOPICS.values(), strict=True))
    return [" ".join(rng.choices(rng.choice(topics), k=12)) for _ in range(count)]


def cosines(old, new):
    words = [word for word in old if word in new]
    return [old.get_vector(word, norm=True) @ new.get_vector(word, norm=True) for word in words]


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def test_only_new_and_changed_files_are_tokenized(project, cli, monkeypatch, tmp_path):
    project.write("deleted.txt", ["zebra stripes and hooves"] * 9)
    project.write("changed.txt", ["before the change"] * 9)
    project.retrain("--keywords")
    (project.text / "deleted.txt").unlink()
    project.write("changed.txt", ["after the change was made"] * 9)
    project.write("new.txt", ["kiwi apple pear plum grape"] * 40)
    tokenized, original = set(), token_units.token_table

    def noting(documents, tokenizer):
        tokenized.update(Path(source).name for source in documents.sources)
        return original(documents, tokenizer)

    monkeypatch.setattr(token_units, "token_table", noting)
    project.retrain()
    assert tokenized == {"changed.txt", "new.txt"}

    cli("run", project.text, "--out", tmp_path / "fresh", "--dim", 16, "--epochs", 1)
    stages = ["tokens", "idf", "vocab", "huffman", "sampling", "keywords/tfidf"]
    fresh = stage_tables(tmp_path / "fresh", stages)
    assert stage_tables(project.out, stages) == fresh
    assert stage_tables(project.out / "current", ["idf"]) == {"idf": fresh["idf"]}
    model = project.model()
    assert "zebra" not in model
    assert model.most_similar("kiwi", topn=1)[0][0] in TOPICS["fruit"]


@pytest.mark.parametrize(
    "flags",
    [[], ["--loss", "hs"], ["--source", "pairs"], ["--model", "fasttext"], ["--model", "glove"]],
    ids=" ".join,
)
def test_continued_vectors_stay_comparable(empty, flags):
    name = flags[1] if "--model" in flags else "skipgram"
    empty.retrain(*flags)
    old = empty.model(name)
    empty.add(1, *flags)
    assert empty.releases()[-1]["models"][name]["continued"]
    assert 0.9 < np.median(cosines(old, empty.model(name))) < 1


def test_a_full_run_is_rotated_as_a_whole(project, cli):
    old = project.model()
    project.retrain("--full", "--seed", 9)
    cli("train", project.out, "--dim", 16, "--epochs", 5, "--threads", 1, "--seed", 9)
    plain, turned = lexloom.load(project.out / "models/skipgram"), project.model()
    assert np.median(cosines(old, plain)) < 0.6 < 0.9 < np.median(cosines(old, turned))

    def scores(model):
        arrays = model.stored.arrays
        return (arrays["vectors"] + arrays["mean"]) @ arrays["output"].T

    np.testing.assert_allclose(scores(turned), scores(plain), atol=1e-4)


def test_the_first_release_is_aligned_to_an_earlier_run_and_leaves_it_alone(empty, cli):
    cli("run", empty.text, "--out", empty.out, "--dim", 16, "--seed", 5, "--epochs", 6)
    before = contents(empty.out / "models")
    empty.retrain()
    assert contents(empty.out / "models") == before
    assert np.median(cosines(lexloom.load(empty.out / "models/skipgram"), empty.model())) > 0.9


def test_nothing_new_is_said_without_any_work(project):
    os.utime(project.text / "base.txt", (1, 1))
    assert "Nothing new" in project.retrain().out
    assert "Nothing new" in project.retrain("--full", "--force", "--threads", 2).out
    script = (
        "import sys; from lexloom_cli.main import main; "
        "sys.exit(main(sys.argv[1:]) or sorted({'torch', 'apache_beam'} & set(sys.modules)) or 0)"
    )
    command = ["retrain", project.text, "--out", project.out, "--dim", "16", "--epochs", "5"]
    subprocess.run([sys.executable, "-c", script, *command], check=True)
    assert len(project.releases()) == 1


def test_keywords_can_be_added_with_the_current_releases_vectors(project):
    assert not (project.out / "keywords").exists()
    assert "Nothing new" in project.retrain("--method", "kmeans").out
    assert stage_tables(project.out, ["keywords/kmeans"])["keywords/kmeans"]


def test_a_release_stands_alone_and_never_changes(project, cli, tmp_path):
    first = (project.out / "current").resolve()
    before = contents(first)
    project.add(1)
    cli("train", project.out / "current", fails="releases are never changed")
    cli("prepare", project.text, "--out", first, fails="releases are never changed")
    assert contents(first) == before

    served = shutil.copytree(project.out / "current", tmp_path / "served")
    shutil.rmtree(project.out)
    assert "apple" in lexloom.load(served / "models/skipgram")
    assert lexloom.KeywordExtractor(served).extract("the piano and the violin")
    assert "skipgram" in (served / "report.html").read_text()
    gate = json.loads((served / "release.json").read_text())["gate"]
    assert {"tokens", "words", "skipgram: weights", "skipgram: drift"} <= {c["name"] for c in gate}
    assert {path.name for path in served.iterdir()} == {
        *("models", "idf", "vocab", "tokens"),
        *("tokenizer.json", "report.html", "release.json", "_lexloom.json"),
    }


def test_a_refused_run_is_not_tomorrows_baseline(project, monkeypatch):
    old = project.model()
    project.write("noise.txt", noise(3000))
    project.retrain(fails="skipgram: drift: median cosine")
    with monkeypatch.context() as patch:
        patch.setattr(word2vec, "train", None)
        project.retrain("--full", fails="refused before: skipgram: drift")
    project.add(1, fails="skipgram: drift")
    assert project.current() == 1

    (project.text / "noise.txt").unlink()
    project.retrain()
    assert np.median(cosines(old, project.model())) > 0.95
    assert [release["previous"] is None for release in project.releases()] == [True, False]


def test_force_releases_what_was_refused_without_training_again(project, monkeypatch):
    project.write("noise.txt", noise(3000))
    project.retrain(fails="--force accepts it")
    monkeypatch.setattr(word2vec, "train", None)
    project.retrain("--force")
    assert project.cli("releases", project.out).out.splitlines()[-1].split()[-2:] == [
        "forced",
        "current",
    ]
    assert "Nothing new" in project.retrain().out


@pytest.mark.parametrize(
    ("lines", "fault"),
    [
        (topic_lines(200), "tokens: "),
        (["apple pear plum the"] * 2000, "words: 4 words"),
        ([" ".join(f"w{i}" for i in range(40))] * 200, "0 of the commonest words"),
    ],
)
def test_a_collapse_is_refused_before_training(project, monkeypatch, lines, fault):
    monkeypatch.setattr(word2vec, "train", None)
    project.write("base.txt", lines)
    project.retrain(fails=fault)
    project.retrain(fails=fault)
    project.write("base.txt", topic_lines(600))
    assert "Nothing new" in project.retrain().out


def test_weights_that_are_not_finite_are_refused(empty, monkeypatch):
    original = word2vec.train

    def spoiled(job):
        trained = original(job)
        trained.arrays["output"][3, 0] = np.inf
        return trained

    monkeypatch.setattr(word2vec, "train", spoiled)
    empty.retrain(fails="`output` holds NaN or infinity. Nothing is released")
    assert not (empty.out / "current").exists()


def test_what_would_break_applications_is_refused(project):
    project.retrain("--dim", 8, fails="stored vectors would not be comparable")
    project.retrain("--model", "cbow", fails="skipgram: present")


def test_a_drop_on_a_test_set_is_refused(project, tmp_path):
    words = [(word, topic) for topic, some in TOPICS.items() for word in some]
    rated = [f"{a} {b} {int(one == other)}" for a, one in words for b, other in words if a < b]
    (tmp_path / "pairs.txt").write_text("\n".join(rated))
    flags = ["--eval", tmp_path / "pairs.txt", "--min-cosine", -1]
    project.retrain("--eval", tmp_path / "absent.txt", fails="no such file")
    project.add(1, *flags)
    project.write("noise.txt", noise(3000))
    project.retrain(*flags, fails="skipgram: pairs.txt: score")
    project.retrain(*flags, "--max-drop", 2)


def test_other_models_are_retrained_and_judged(empty, tmp_path):
    def labelled(shift):
        labels = list(TOPICS)
        return [
            f"__label__{labels[(index + shift) % 3]} {word} {word}"
            for index, label in enumerate(labels)
            for word in TOPICS[label]
        ]

    (tmp_path / "test.txt").write_text("\n".join(labelled(0)))
    flags = ["--model", "bayes", "--model", "skipgram", "--eval-labels", tmp_path / "test.txt"]
    empty.write("right.txt", labelled(0))
    empty.retrain(*flags)
    empty.write("wrong.txt", labelled(1) * 3)
    empty.retrain(*flags, fails="bayes: test.txt: score 0.000, against 1.000")


def test_a_classifier_that_lost_a_label_is_refused(empty):
    lines = [f"__label__{label} {word}" for label, words in TOPICS.items() for word in words]
    empty.write("labelled.txt", lines)
    empty.retrain("--model", "bayes", "--model", "cbow")
    empty.write("labelled.txt", [line.removeprefix("__label__music") for line in lines])
    empty.retrain("--model", "bayes", "--model", "cbow", fails="no example is left of music")


def test_options_that_could_do_nothing_are_refused_before_any_work(empty, corpus):
    empty.retrain("--eval-labels", corpus, fails="no --model is a classifier")
    empty.retrain("--model", "classifier", "--eval", corpus, fails="no --model gives word vectors")
    empty.retrain("--model", "classifier", "--method", "kmeans", fails="needs word vectors")
    assert not empty.out.exists()


@pytest.mark.parametrize("name", ["svd", "lsa"])
def test_singular_vectors_are_found_afresh_and_aligned(empty, cli, name):
    command = ["retrain", empty.text, "--out", empty.out, "--model", name, "--dim", 8]
    cli(*command)
    old = empty.model(name)
    empty.write("more.txt", topic_lines(60, 1))
    cli(*command, "--seed", 2)
    assert np.median(cosines(old, empty.model(name))) > 0.9


def test_rolled_back_inputs_stay_refused(project, cli):
    first = project.model().vectors
    cli("rollback", project.out, fails="no release to go back to")
    project.add(1)
    cli("rollback", project.out)
    assert np.array_equal(project.model().vectors, first)
    os.utime(project.text / "1.txt", (1, 1))
    project.retrain(fails="was rolled back")
    project.retrain("--full", "--window", 3, fails="was rolled back")

    project.add(2)
    assert [(r["current"], r["rolled_back"]) for r in project.releases()] == [
        (False, False),
        (False, True),
        (True, False),
    ]
    cli("rollback", project.out)
    assert project.current() == 1
    project.retrain("--force")
    assert project.current() == 4
    cli("rollback", project.out, "9", fails="no release 9")
    cli("rollback", project.out, "2")
    assert project.current() == 2


def test_rolled_back_settings_leave_the_text_usable(project, cli):
    project.retrain("--window", 3)
    cli("rollback", project.out)
    project.retrain("--window", 3, fails="was rolled back")
    assert "Nothing new" in project.retrain().out


def test_pruning_spares_the_current_release(project, cli):
    for seed in 1, 2, 3:
        project.add(seed)
    assert len(project.releases()) == 4
    cli("rollback", project.out, project.releases()[1]["id"])
    cli("releases", project.out, "--keep", 2)
    assert [release["id"][:4] for release in project.releases()] == ["0001", "0002"]
    project.retrain(fails="was rolled back")
    project.add(4, "--keep", 1)
    assert len(list((project.out / "releases").iterdir())) == 1
    assert project.current() == 5
    project.retrain("--keep", 0, fails="--keep 0")


def test_one_run_at_a_time_and_a_kill_frees_the_folder(project):
    script = (
        "import sys; from lexloom.run_folder import RunFolder\n"
        "with RunFolder.open(sys.argv[1]).writing(): print(flush=True); sys.stdin.read()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script, project.out], **pipes) as holder:
        holder.stdout.readline()
        project.add(1, fails="another lexloom command is writing")
        project.cli("rollback", project.out, fails="another lexloom command is writing")
        holder.kill()
    project.retrain()
    assert project.current() == 2


def test_a_run_stopped_just_before_publishing_is_repeated(project, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(LocalLocation, "swap_link", lambda *_: False)
        project.add(1, fails="changed by another command")
    assert project.current() == 1
    project.retrain()
    project.cli("rollback", project.out)
    assert project.current() == 1


def test_a_model_opened_through_current_keeps_its_release(project):
    opened = StoredModel.open(project.out / "current/models/skipgram")
    project.write("new.txt", ["kiwi apple pear"] * 9)
    project.retrain()
    assert "kiwi" not in opened.words


def test_a_copy_that_followed_the_link_can_be_retrained(project, tmp_path):
    project.out = shutil.copytree(project.out, tmp_path / "copy")
    assert Releases(RunFolder.open(project.out)).current().number == 1
    project.add(1)
    assert project.current() == 2
