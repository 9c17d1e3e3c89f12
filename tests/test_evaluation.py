import json

import numpy as np
import pytest
from scipy.stats import spearmanr

from lexloom import LexloomError
from lexloom.evaluation import evaluate
from tests.vector_models import directions, random_vectors, store_vectors

WORDS = [f"w{number}" for number in range(40)]
VECTORS = random_vectors(40, 4)
UNIT = directions(VECTORS)
PAIRS = [(row, (row * 7 + 3) % 44, row % 6 / 2) for row in range(30)]
KNOWN_PAIRS = [pair for pair in PAIRS if pair[1] < 40]


@pytest.fixture
def model(tmp_path):
    return store_vectors(tmp_path / "first", WORDS, VECTORS)


def solve(a, b, c, size):
    cosines = UNIT[:size] @ (UNIT[b] - UNIT[a] + UNIT[c])
    cosines[[a, b, c]] = -np.inf
    return cosines.argmax()


@pytest.mark.parametrize("size", [40, 25])
def test_analogies_equal_brute_force_by_section(model, tmp_path, size):
    rng = np.random.default_rng(size)
    text, expected = "", []
    for section in ("capitals", "past tense"):
        questions = rng.integers(43, size=(150, 4))
        asked = [question for question in questions if question.max() < size]
        for question in asked[:: len(section) // 3]:
            question[3] = solve(*question[:3], size)
        right = sum(solve(*question[:3], size) == question[3] for question in asked)
        expected.append((section, right / len(asked), len(asked)))
        text += f": {section}\n" + "".join("W{} w{} w{} W{}\n".format(*q) for q in questions)
    (tmp_path / "questions.txt").write_text(text)
    result = evaluate(model, tmp_path / "questions.txt", size)
    assert [(part.name, part.score, part.scored) for part in result.sections] == expected
    scored = sum(count for _, _, count in expected)
    assert result.coverage == scored / 300
    assert result.score == pytest.approx(sum(s * count for _, s, count in expected) / scored)


@pytest.mark.parametrize(
    ("head", "line"),
    [
        ("", "w{}\tw{}\t{}\n"),
        ("# A comment\n\n", "W{} w{} {}\n"),
        ("\ufeffWord 1,Word 2,Human (mean)\r\n", '"w{}",w{},{}\r\n'),
        ("word1\tword2\tPOS\tSimLex999\tconc(w1)\n", "w{}\tw{}\tA\t{}\t2.72\n"),
        ("word1\tword2\tPOS\trating\n", "w{}\tw{}\tN\t{}\n"),
        ("", "w{};w{};{}\n"),
        ("Word 1,Word 2,Human (mean),1,2\n", "w{},w{},{},9,6\n"),
        (",word1,word2,similarity\n", "7,w{},w{},{}\n"),
        ("# Relation, words, score\n", "t\tw{}\tw{}\t{}\n"),
    ],
)
def test_similarity_layouts_equal_scipy(model, tmp_path, head, line):
    (tmp_path / "pairs.txt").write_text(head + "".join(line.format(*pair) for pair in PAIRS))
    result = evaluate(model, tmp_path / "pairs.txt")
    cosines = [UNIT[a] @ UNIT[b] for a, b, _ in KNOWN_PAIRS]
    assert result.score == pytest.approx(spearmanr(cosines, [p[2] for p in KNOWN_PAIRS]).statistic)
    assert (result.scored, result.total) == (len(KNOWN_PAIRS), 30)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "holds no"),
        (": only a section\n", "holds no"),
        ("a b c d\na b c\n", "line 2"),
        ("a b 1\n\na b high\n", "line 3"),
        ("a b 1\na b nan\n", "line 2"),
        ("a b\n", "line 1"),
        ("a b 1 9\nc d 2 9\ne f n/a 9\n", "line 3"),
    ],
)
def test_a_malformed_set_is_refused(model, tmp_path, text, message):
    (tmp_path / "set.txt").write_text(text)
    with pytest.raises(LexloomError, match=message):
        evaluate(model, tmp_path / "set.txt")


def test_models_side_by_side(cli, model, tmp_path):
    store_vectors(tmp_path / "second", ["x", "y"], VECTORS[:2])
    sets = tmp_path / "sets"
    sets.mkdir()
    (sets / "pairs.v2.tsv").write_text("".join("w{}\tw{}\t{}\n".format(*pair) for pair in PAIRS))
    (sets / "questions.txt").write_text(f": one\nw0 w1 w2 w{solve(0, 1, 2, 40)}\nw0 w1 w2 x\n")
    arguments = "evaluate", tmp_path / "first", tmp_path / "second", sets
    header, pairs, questions, section = map(str.split, cli(*arguments).out.splitlines())
    assert header == ["measure", "first", "coverage", "second", "coverage"]
    assert pairs[:3] == [
        "pairs.v2",
        "spearman",
        f"{evaluate(model, sets / 'pairs.v2.tsv').score:.4f}",
    ]
    assert questions[2:] == section[1:] == ["1.0000", "1/2", "50%", "-", "0/2", "0%"]
    results = [json.loads(line) for line in cli(*arguments, "--json").out.splitlines()]
    assert [(each["score"], each["coverage"]) for each in results[1:]] == [
        (1, 0.5),
        (None, 0),
        (None, 0),
    ]
    cli("evaluate", tmp_path / "first", fails="name a test file")
    cli("evaluate", tmp_path / "first", tmp_path / "absent.txt", fails="no such file")


def test_a_classifier_is_scored_on_labelled_text(cli, model, tmp_path):
    (tmp_path / "train.txt").write_text("__label__a apple pear\n__label__b train ship\n" * 10)
    (test := tmp_path / "test.txt").write_text("__label__a pear\n" * 3 + "__label__a ship\nship\n")
    cli("prepare", tmp_path / "train.txt", "--out", tmp_path / "run")
    cli("train", tmp_path / "run", "--model", "bayes")
    classifier = tmp_path / "run/models/bayes"
    assert json.loads(cli("evaluate", classifier, test, "--json").out)["precision"] == 0.75
    cli("evaluate", tmp_path / "first", test, "--top", 2, fails="only to classifiers")
    cli("similar", classifier, "pear", fails="no word vectors")
    cli("export", classifier, "--format", "glove", "--to", tmp_path / "x", fails="no word vectors")
    cli("report", tmp_path / "run")
    assert "models/bayes" in (tmp_path / "run/report.html").read_text()
