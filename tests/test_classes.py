import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.special import xlogy

import lexloom
from tests.matrix_helpers import write_lines, zipf_lines
from tests.test_ngram import total_probability
from trainer.exchange import Exchange
from trainer.models import classes


def planted_lines(seed, kinds=6, words=12, count=1500):
    """A Markov chain over classes, each of which draws its own words by Zipf's law."""
    rng = random.Random(seed)
    steps = [[rng.random() ** 4 for _ in range(kinds)] for _ in range(kinds)]
    lines = []
    for _ in range(count):
        kind, line = rng.randrange(kinds), []
        for _ in range(12):
            word = rng.choices(range(words), [1 / (rank + 1) for rank in range(words)])[0]
            line.append(f"k{kind}w{word}")
            kind = rng.choices(range(kinds), [chance + 0.02 for chance in steps[kind]])[0]
        lines.append(line)
    return lines


def train(cli, tmp_path, lines, *flags):
    text = write_lines(tmp_path / "a.txt", lines)
    cli("prepare", text, "--out", tmp_path / "run", "--with", "ngrams")
    cli("train", tmp_path / "run", "--model", "classes", *flags)
    return tmp_path / "run/models/classes"


@pytest.mark.parametrize("seed", range(4))
def test_planted_classes_come_back(cli, tmp_path, seed):
    model = lexloom.load(train(cli, tmp_path, planted_lines(seed), "--classes", 6))
    found = sorted(sorted({word[:2] for word in model.members(number)}) for number in range(6))
    assert found == [[f"k{kind}"] for kind in range(6)]


def test_at_the_end_no_single_move_helps_by_brute_force():
    rng = np.random.default_rng(0)
    path = rng.zipf(1.3, 3000) % 31
    bigrams = csr_array((np.ones(3000, np.int64), (path, np.roll(path, -1))), (31, 31))
    assignment = np.append(np.arange(30) % 4, 4).astype(np.int32)

    def likelihood(of):
        members = np.eye(5)[of]
        pairs = members.T @ bigrams.toarray() @ members
        return xlogy(pairs, pairs).sum() - 2 * xlogy(pairs.sum(0), pairs.sum(0)).sum()

    exchange, best = Exchange(bigrams, assignment, 30), likelihood(assignment)
    with ThreadPoolExecutor(2) as pool:
        while exchange.improve(pool, 2):
            assert likelihood(assignment) > best
            best = likelihood(assignment)
    for word, other in np.ndindex(30, 4):
        assert likelihood(np.where(np.arange(31) == word, other, assignment)) < best + 2e-3


def test_classes_score_list_classmates_and_export(cli, tmp_path):
    lines = planted_lines(0)
    folder = train(cli, tmp_path, lines, "--classes", 6)
    model = lexloom.load(folder)
    for history in [], ["k0w0"], ["unseen"]:
        assert total_probability(model, history) == pytest.approx(1)
    counts = Counter(word for line in lines for word in line if word.startswith("k2"))
    expected = [[word, f"{n / counts.total():.4f}"] for word, n in counts.most_common(3)[1:]]
    printed = cli("similar", folder, "K2w0", "--top", 2).out.splitlines()[1:]
    assert [line.split() for line in printed] == expected
    cli("similar", folder, "k2ww", fails="did you mean")
    exported = cli("export", folder, "--format", "classes", "--to", "-").out.splitlines()
    assert exported == [f"{word}\t{model[word]}" for word in model.index_to_key]
    too_many = ["--model", "classes", "--classes", 73, "--overwrite"]
    cli("train", tmp_path / "run", *too_many, fails="only 72 word")


def test_a_resumed_run_on_other_threads_finds_the_same_classes(cli, tmp_path, monkeypatch):
    whole = lexloom.load(train(cli, tmp_path, zipf_lines(800, 200), "--threads", 1))
    again = ["train", tmp_path / "run", "--model", "classes", "--name", "again", "--threads", 3]
    save = classes.save_checkpoint

    def save_and_stop(*arguments):
        save(*arguments)
        raise OSError("power cut")

    monkeypatch.setattr(classes, "save_checkpoint", save_and_stop)
    cli(*again, "--checkpoint-seconds", 0, fails="power cut")
    assert "Resuming at pass 2" in cli(*again).err
    assert (lexloom.load(tmp_path / "run/models/again").classes == whole.classes).all()
