import json
import random
import subprocess
import sys

import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics import precision_recall_fscore_support
from sklearn.naive_bayes import MultinomialNB
from sklearn.preprocessing import MultiLabelBinarizer

import lexloom
from tests.conftest import TOPICS
from tests.labelled_texts import LABELS, REPEATABLE, accuracy, command, labelled, write_labelled
from tests.vector_models import store_vectors
from trainer.bag_steps_cpu import CpuBagStep

UNSEEN = labelled(200, seed=1)


def prepare(folder, examples, *options):
    path = write_labelled(folder / "train.txt", examples)
    command("prepare", path, "--out", folder / "run", *options)
    return folder / "run"


def train(run, name, *options):
    command("train", run, "--model", "classifier", "--name", name, *REPEATABLE, *options)
    return lexloom.load(run / "models" / name)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    others = [([], "unlabelled remark"), ([], "another"), (["fruit"], "kumquat"), (["fruit"], "")]
    run = prepare(tmp_path_factory.mktemp("classifier"), labelled(300) + others)
    train(run, "classifier")
    command("train", run, "--model", "bayes")
    return run


@pytest.mark.parametrize("step", ["fused", "torch"])
@pytest.mark.parametrize("loss", ["softmax", "ova", "hs", "ns"])
def test_every_loss_and_step_learns(run, loss, step):
    model = train(run, loss + step, "--loss", loss, "--step", step, "--epochs", 3)
    assert accuracy(model, UNSEEN) > 0.98
    if loss in {"softmax", "hs"}:
        assert np.allclose(model.probabilities(["apple ship", ""]).sum(axis=1), 1, atol=1e-5)


@pytest.mark.parametrize("name", ["classifier", "bayes"])
def test_the_vocabulary_has_rare_words_and_no_labels(run, name):
    model = lexloom.load(run / "models" / name)
    assert model.labels == ["fruit", "旅行", "música"]
    assert "kumquat" in model.stored.words
    assert not {"fruit", "__label__fruit", "unlabelled"} & set(model.stored.words)
    assert model.stored.details["documents_without_label"] == 2


def test_several_labels_choose_a_loss_that_can_give_them_all(tmp_path):
    model = train(prepare(tmp_path, labelled(400, most_labels=3)), "several")
    assert model.stored.settings["loss"] == "ova"
    unseen = labelled(100, seed=1, most_labels=3)
    found = model.predict([text for _, text in unseen], top=-1, threshold=0.5)
    exact = [{x.label for x in a} == set(b) for a, (b, _) in zip(found, unseen, strict=True)]
    assert sum(exact) > 90


def test_word_order_and_spelling_count(tmp_path):
    examples = [(["up"], "bad then good"), (["down"], "good then bad")] * 30
    examples += [(["up"], "wonderful"), (["down"], "dreadful")] * 30
    model = train(prepare(tmp_path, examples), "ordered")
    texts = ["Bad, then good", "good then bad", "wonderfully", "dreadfully"]
    assert [best.label for (best,) in model.predict(texts)] == ["up", "down", "up", "down"]


def test_a_corpus_sorted_by_label_is_shuffled_across_shards(tmp_path, monkeypatch):
    monkeypatch.setattr("lexloom.reading.units.UNIT_BYTES", 6000)
    monkeypatch.setattr("trainer.document_feed.TOKENS_PER_UNIT", 1200)
    run = prepare(tmp_path, sorted(labelled(900)), "--workers", 1)
    assert len(list((run / "tokens").glob("*.parquet"))) > 4
    answers, call = [], CpuBagStep.__call__

    def record(self, batch, lr):
        answers.append(batch.targets.rows)
        return call(self, batch, lr)

    monkeypatch.setattr(CpuBagStep, "__call__", record)
    assert accuracy(train(run, "sorted", "--epochs", 1), UNSEEN) > 0.98
    seen = np.concatenate(answers)
    assert len(seen) == 900
    assert all(0.3 < np.mean(part == 0) < 0.7 for part in np.split(seen, 10))


def test_an_interrupted_training_resumes_to_the_same_model(cli, run, monkeypatch):
    calls, call = [], CpuBagStep.__call__

    def interrupt(self, *given):
        calls.append(None)
        if len(calls) == 30:
            raise KeyboardInterrupt
        return call(self, *given)

    monkeypatch.setattr(CpuBagStep, "__call__", interrupt)
    options = ["--model", "classifier", "--name", "resumed", *REPEATABLE, "--checkpoint-seconds", 0]
    with pytest.raises(AssertionError, match="interrupted"):
        cli("train", run, *options)
    assert "Resuming" in cli("train", run, *options).err
    resumed, whole = (lexloom.load(run / "models" / name) for name in ["resumed", "classifier"])
    assert np.array_equal(resumed.stored.arrays["input"], whole.stored.arrays["input"])


def test_long_and_repetitive_documents_do_no_harm(tmp_path):
    odd = [(["fruit"], "spam " * 20_000), (["música"], "spam " * 9000), (["旅行"], "x" * 30_000)]
    assert accuracy(train(prepare(tmp_path, labelled(200) + odd), "odd"), UNSEEN) > 0.98


def test_init_labels_words_that_training_never_met(cli, tmp_path):
    rng = np.random.default_rng(0)
    words = [word.title() for topic in TOPICS.values() for word in topic]
    store_vectors(
        tmp_path / "vectors",
        words,
        np.repeat(np.eye(3, 16), 8, axis=0) + rng.normal(0, 0.05, (24, 16)),
        imported_from="cased.vec",
    )
    draw = random.Random(0).choices
    examples = [([LABELS[t]], " ".join(draw(TOPICS[t][:3], k=2))) for t in [*TOPICS] * 20]
    run = prepare(tmp_path, examples)
    others = [([LABELS[topic]], word) for topic in TOPICS for word in TOPICS[topic][3:]]
    assert accuracy(train(run, "plain"), others) < 0.6
    assert accuracy(train(run, "started", "--init", tmp_path / "vectors"), others) == 1

    store_vectors(tmp_path / "foreign", ["zzz"], np.ones((1, 16)))
    start = ["train", run, "--model", "classifier", "--init"]
    cli(*start, tmp_path / "foreign", fails="knows no word")
    cli(*start, run / "models/plain", fails="holds no word vectors")
    cli(*start, tmp_path / "missing", fails="not a model folder")


def test_naive_bayes_matches_scikit_learn(tmp_path):
    examples = labelled(120)
    command("train", prepare(tmp_path, examples), "--model", "bayes", "--add-k", 0.5)
    model = lexloom.load(tmp_path / "run/models/bayes")
    counter = CountVectorizer(analyzer=model.stored.tokenizer.build().tokenize)
    counts = counter.fit_transform(text for _, text in examples)
    oracle = MultinomialNB(alpha=0.5).fit(counts, [labels[0] for labels, _ in examples])
    texts = ["apple ship ship", "", "unheard of", "钢琴和苹果"]
    order = [list(oracle.classes_).index(label) for label in model.labels]
    expected = oracle.predict_proba(counter.transform(texts))[:, order]
    assert np.allclose(model.probabilities(texts), expected, atol=1e-5)


@pytest.mark.parametrize("name", ["classifier", "bayes"])
def test_predict_writes_one_line_for_each_line(cli, run, tmp_path, name):
    lines = [
        "PIANO, violin!",
        "",
        "qqq",
        "   ",
        "我们的火车",
        "a\u2028b\x0bship",
        "__label__fruit drum",
    ]
    (tmp_path / "lines.txt").write_bytes("\r\n".join(lines).encode("utf-8-sig"))

    def predict(*options):
        printed = cli("predict", run / "models" / name, tmp_path / "lines.txt", *options).out
        assert printed.count("\n") == len(lines)
        return printed.split("\n")[:-1]

    best = [line.split()[0].removeprefix("__label__") for line in predict()]
    assert best == ["música", "fruit", "fruit", "fruit", "旅行", "旅行", "música"]
    for line in predict("--top", 9):
        chances = list(map(float, line.split()[1::2]))
        assert chances == sorted(chances, reverse=True)
        assert (len(chances), sum(chances)) == (3, pytest.approx(1, abs=1e-4))
    assert [bool(line) for line in predict("--threshold", 0.8)[:4]] == [True, False, False, False]
    assert json.loads(predict("--json", "--top", -1)[0])[0]["label"] == "música"


def test_python_predicts_without_torch(run):
    script = (
        "import sys, lexloom; model = lexloom.load(sys.argv[1]);"
        "print(model.predict('a ship')[0].label, model.predict([]), 'torch' in sys.modules)"
    )
    arguments = [sys.executable, "-X", "utf8", "-c", script, run / "models/classifier"]
    assert subprocess.check_output(arguments, encoding="utf-8") == "旅行 [] False\n"


def test_evaluate_matches_scikit_learn(cli, run, tmp_path):
    examples = [*labelled(80, seed=2, most_labels=2), (["new"], "apple")]
    test = write_labelled(tmp_path / "test.txt", [*examples, ([], "no label")])
    options = [run / "models/classifier", test, "--top", 2, "--threshold", 0.2]
    scores = json.loads(cli("evaluate", *options, "--json").out)
    assert (scores["documents"], scores["documents_without_label"]) == (81, 1)

    found = lexloom.load(options[0]).predict([text for _, text in examples], 2, 0.2)
    binarizer = MultiLabelBinarizer()
    truth = binarizer.fit_transform(labels for labels, _ in examples)
    guess = binarizer.transform([label for label, _ in each] for each in found)
    overall = precision_recall_fscore_support(truth, guess, average="micro")
    assert [scores[key] for key in ("precision", "recall", "f1")] == pytest.approx(overall[:3])
    each = np.transpose(
        precision_recall_fscore_support(truth, guess, average=None, zero_division=0)
    )
    assert np.allclose([list(scores["labels"][x].values()) for x in binarizer.classes_], each)
    assert scores["macro_f1"] == pytest.approx(each[:, 2].mean())
    assert f"{scores['f1']:.4f}" in cli("evaluate", *options).out


def test_labels_from_a_field_may_hold_spaces(cli, tmp_path):
    records = [{"words": text, "kind": [f"on {x}" for x in xs]} for xs, text in labelled(100)]
    data = tmp_path / "data.jsonl"
    data.write_text("".join(json.dumps(record | {"n": 1}) + "\n" for record in records))
    fields = ["--text-field", "words", "--label-field", "kind"]
    cli("prepare", data, "--out", tmp_path / "run", *fields)
    assert train(tmp_path / "run", "m").predict("plum")[0].label == "on fruit"
    folder = tmp_path / "run/models/m"
    assert json.loads(cli("evaluate", folder, data, "--json").out)["precision"] == 1
    text = write_labelled(tmp_path / "test.txt", [(["on▁fruit"], "plum")])
    assert cli("predict", folder, text).out.split()[0] == "__label__on▁fruit"
    assert json.loads(cli("evaluate", folder, text, "--json").out)["precision"] == 1


def test_run_needs_no_frequent_word(cli, tmp_path):
    path = write_labelled(tmp_path / "tiny.txt", [(["a"], "sweet plum"), (["b"], "loud drum")])
    cli("run", path, "--out", tmp_path / "run", "--model", "classifier")
    assert lexloom.load(tmp_path / "run/models/classifier").predict("drum")[0].label == "b"


@pytest.mark.parametrize(
    ("examples", "message"),
    [
        ([([], "plain text")], "has no labels"),
        ([(["only"], "some text")], "a single class, 'only'"),
        ([(["a"], "!"), (["b"], "?"), ([], "text")], "labelled documents hold no words"),
    ],
)
def test_unusable_labels_are_explained(cli, tmp_path, examples, message):
    run = prepare(tmp_path, examples * 5)
    for model in ["classifier", "bayes"]:
        cli("train", run, "--model", model, fails=message)


def test_other_mistakes_are_explained(cli, run, tmp_path):
    data = tmp_path / "data.jsonl"
    data.write_text('{"text": "some text", "kind": "a"}\n' * 9)
    options = ["--out", tmp_path / "run", "--model", "classifier", "--label-field", "topic"]
    cli("run", data, *options, fails="`topic`")
    cli("evaluate", run / "models/classifier", data, fails="has no labels")
    cli("predict", run / "models/classifier", data, "--top", 0, fails="--top 0")
    store_vectors(tmp_path / "vectors", ["a"], [[1.0]])
    cli("predict", tmp_path / "vectors", data, fails="is not a classifier")
    cli("train", run, "--model", "classifier", "--name", "x", "--lr", 1e4, fails="diverged")


def test_predict_reads_a_table_as_its_training_table_was_read(cli, tmp_path):
    (tmp_path / "a.csv").write_text("topic,first,second\n" + "x,apple,train\ny,train,apple\n" * 5)
    fields = ["--text-field", "first", "--label-field", "topic"]
    cli("run", tmp_path / "a.csv", "--out", tmp_path / "run", *fields, "--model", "bayes")
    (tmp_path / "b.csv").write_text("id,second,first\n07,apple,train\n08,apple,\n09,train,apple\n")
    command = ["predict", tmp_path / "run/models/bayes", tmp_path / "b.csv", "--id-field", "id"]
    found = [line.split()[:2] for line in cli(*command).out.splitlines()]
    assert found == [["07", "__label__y"], ["09", "__label__x"]]
    assert cli(*command, "--json").out.startswith('{"doc_id":"07","labels":[{"label":"y",')
