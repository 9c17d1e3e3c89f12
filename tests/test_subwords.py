import random

import numpy as np
import pytest

import lexloom
from lexloom.model_files import StoredModel
from lexloom.ngram_hashing import NgramRule, hash_words
from lexloom.run_folder import RunFolder
from schemas.execution import DeviceSettings
from schemas.models.subwords import SubwordSettings
from tests.conftest import TOPICS, topic_lines
from tests.labelled_texts import command
from trainer.job import WarmStart
from trainer.training import Training

SMALL = ["--model", "fasttext", "--dim", 16, "--epochs", 4, "--threads", 1, "--device", "cpu"]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("subwords")
    (folder / "corpus.txt").write_text("\n".join(topic_lines(600)), encoding="utf-8")
    command("prepare", folder / "corpus.txt", "--out", folder / "run", "--with", "pairs")
    command("train", folder / "run", *SMALL)
    return folder / "run"


def assert_learned_topics(model):
    for words in TOPICS.values():
        assert {word for word, _ in model.most_similar(words[0], topn=5)} <= set(words)


@pytest.mark.parametrize("architecture", ["skipgram", "cbow"])
@pytest.mark.parametrize("options", ["--loss=ns", "--loss=hs", "--loss=softmax", "--source=pairs"])
def test_every_loss_and_source_learns(cli, run, architecture, options):
    name = architecture + options.partition("=")[2]
    cli("train", run, *SMALL, "--architecture", architecture, options, "--name", name)
    assert_learned_topics(lexloom.load(run / "models" / name))


def test_autograd_learns_too(cli, run):
    cli("train", run, *SMALL, "--step", "torch", "--epochs", 2, "--name", "autograd")
    assert_learned_topics(lexloom.load(run / "models/autograd"))


def test_a_wide_window_does_not_diverge(cli, tmp_path):
    rng = random.Random(0)
    lines = [" ".join(rng.choices(words, k=200)) for words in [*TOPICS.values()] * 10]
    (tmp_path / "long.txt").write_text("\n".join(lines), encoding="utf-8")
    cli("prepare", tmp_path / "long.txt", "--out", tmp_path / "run", "--sample", 0)
    cli("train", tmp_path / "run", *SMALL, "--window", 100, "--negative", 25)
    assert_learned_topics(lexloom.load(tmp_path / "run/models/fasttext"))


def test_unknown_words_are_near_those_they_resemble(cli, run):
    model = lexloom.load(run / "models/fasttext")
    for word, topic in [("Grapes", "fruit"), ("violinist", "music"), ("harbours", "travel")]:
        assert not model.has_index_for(word)
        assert {near for near, _ in model.most_similar(word, topn=3)} <= set(TOPICS[topic])
    assert "violin" in cli("similar", run / "models/fasttext", "violinist").out


def test_only_the_used_buckets_are_stored(run):
    stored = StoredModel.open(run / "models/fasttext")
    used = np.unique(hash_words(stored.words, NgramRule(3, 6, 2_000_000)).buckets)
    assert stored.arrays["buckets"].tolist() == used.tolist()
    assert sum(file.stat().st_size for file in (run / "models/fasttext").iterdir()) < 50_000


def test_the_ngram_range_follows_the_script(cli, run, tmp_path):
    def ngram_range(folder):
        settings = StoredModel.open(folder).settings
        return settings["minn"], settings["maxn"]

    (tmp_path / "zh.txt").write_text("我们坐火车去北京 train\n苹果和香蕉很好吃\n" * 40, "utf-8")
    cli("prepare", tmp_path / "zh.txt", "--out", tmp_path / "zh")
    cli("train", tmp_path / "zh", *SMALL)
    assert ngram_range(tmp_path / "zh/models/fasttext") == (1, 3)
    assert lexloom.load(tmp_path / "zh/models/fasttext")["汽车"].any()
    assert ngram_range(run / "models/fasttext") == (3, 6)
    cli("train", run, *SMALL, "--maxn", 2, "--name", "short")
    assert ngram_range(run / "models/short") == (2, 2)
    cli("train", run, *SMALL, "--minn", 4, "--maxn", 2, fails="--minn 4 is above --maxn 2")


def test_without_ngrams_an_unknown_word_is_an_error(cli, run):
    cli("train", run, *SMALL, "--maxn", 0, "--name", "whole")
    model = lexloom.load(run / "models/whole")
    assert_learned_topics(model)
    assert "violinist" not in model


def test_a_warm_start_keeps_words_and_ngrams(cli, run, tmp_path):
    lines = [*topic_lines(300, seed=1), *["aardvark zebra quokka"] * 200]
    (tmp_path / "more.txt").write_text("\n".join(lines), encoding="utf-8")
    cli("prepare", tmp_path / "more.txt", "--out", tmp_path / "run")
    earlier = lexloom.load(run / "models/fasttext")
    settings = SubwordSettings(dim=16, epochs=1, lr=1e-9)
    training = Training(settings, "fasttext", device=DeviceSettings(threads=1, device="cpu"))
    training.train(RunFolder.open(tmp_path / "run"), WarmStart(earlier.stored))
    later = lexloom.load(tmp_path / "run/models/fasttext")
    assert later.has_index_for("aardvark")
    old, new = earlier.stored.arrays, later.stored.arrays
    words = earlier.index_to_key
    assert np.allclose(later[words] + new["mean"], earlier[words] + old["mean"], atol=1e-4)
    rows = new["bucket_rows"][np.searchsorted(new["buckets"], old["buckets"])]
    assert np.allclose(rows + new["mean"], old["bucket_rows"] + old["mean"], atol=1e-4)


def test_single_characters_add_the_output_row_once(cli, run):
    cli("train", run, *SMALL, "--minn", 1, "--maxn", 2, "--name", "characters")
    earlier = lexloom.load(run / "models/characters")
    assert_learned_topics(earlier)
    settings = SubwordSettings(dim=16, epochs=1, lr=1e-9, minn=1, maxn=2)
    training = Training(settings, "continued", device=DeviceSettings(threads=1, device="cpu"))
    later = training.train(RunFolder.open(run), WarmStart(earlier.stored))
    np.testing.assert_allclose(later.arrays["vectors"], earlier.vectors, atol=1e-4)


def test_balancing_evens_out_directions_and_keeps_every_score(cli, run, monkeypatch):
    monkeypatch.setattr("trainer.models.subwords._WORDS_PER_DIMENSION_TO_BALANCE", 1)
    cli("train", run, *SMALL, "--name", "balanced")
    plain, even = (StoredModel.open(run / "models" / n).arrays for n in ["fasttext", "balanced"])
    scores = [(each["vectors"] + each["mean"]) @ each["output"].T for each in (plain, even)]
    assert np.allclose(*scores, atol=1e-3)
    spreads = [np.linalg.svd(each["vectors"], compute_uv=False) for each in (plain, even)]
    assert spreads[1][0] / spreads[1][1] == pytest.approx((spreads[0][0] / spreads[0][1]) ** 0.5)
