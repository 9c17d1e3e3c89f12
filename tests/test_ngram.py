"""N-gram counts and probabilities, against dictionaries and the textbook's formulas."""

import json
import math
import random
from collections import Counter, defaultdict

import numpy as np
import pyarrow.parquet as pq
import pytest

import lexloom
from lexloom.language.ngram_counts import Ngrams, added_up
from lexloom.language.symbols import MARKS
from pipelines.units import ngrams
from tests.matrix_helpers import vocabulary, write_lines, write_shards, zipf_lines
from trainer import smoothing

LINES = zipf_lines(500, 150, longest=12)
UNSEEN = [*zipf_lines(30, 170, seed=1, longest=9), [], ["w0"] * 7]


@pytest.fixture
def trained(cli, tmp_path, monkeypatch):
    """Several token shards, partitions and tasks."""
    monkeypatch.setattr(ngrams, "EVENTS_PER_PARTITION", 800)
    monkeypatch.setattr(smoothing, "_NODES_PER_TASK", 300)

    def train(order, *flags, lines=LINES, min_count=5):
        text, run = write_shards(tmp_path / "a.txt", lines, monkeypatch), tmp_path / "run"
        stage = ["--with", "ngrams", "--order", order, "--min-count", min_count]
        cli("prepare", text, "--out", run, *stage)
        cli("train", run, "--model", "ngram", *flags)
        return run / "models/ngram"

    return train


def events(line, words, order):
    """Each n-gram that a prediction uses."""
    marked = ["<s>", *(word if word in words else "<unk>" for word in line), "</s>"]
    return [tuple(marked[max(end - order, 0) : end]) for end in range(2, len(marked) + 1)]


def count_by_brute_force(lines, words, order):
    longest = (ngram for line in lines for ngram in events(line, words, order))
    return Counter(ngram[start:] for ngram in longest for start in range(len(ngram)))


def kneser_ney(counts, order, outcomes):
    predecessors = Counter(ngram[1:] for ngram in counts)
    following = defaultdict(dict)
    for ngram, count in counts.items():
        is_raw = len(ngram) == order or ngram[0] == "<s>"
        following[ngram[:-1]][ngram[-1]] = count if is_raw else predecessors[ngram]
    discounts = {}
    for length in range(order):
        n = Counter(a for h, seen in following.items() if len(h) == length for a in seen.values())
        discounts[length] = [0, 0.5, 1, 1.5]
        if all(n[k] for k in (1, 2, 3, 4)):
            found = [k - (k + 1) * n[1] / (n[1] + 2 * n[2]) * n[k + 1] / n[k] for k in (1, 2, 3)]
            discounts[length] = [0, *found] if min(found) > 0 else discounts[length]

    def chance(ngram):
        lower = chance(ngram[1:]) if len(ngram) > 1 else 1 / outcomes
        if not (seen := following.get(ngram[:-1])):
            return lower
        discount, own = discounts[len(ngram) - 1], seen.get(ngram[-1], 0)
        spare = sum(discount[min(a, 3)] for a in seen.values())
        return (own - discount[min(own, 3)] + spare * lower) / sum(seen.values())

    return chance


def add_k(counts, k, outcomes):
    totals = Counter()
    for ngram, count in counts.items():
        totals[ngram[:-1]] += count

    def chance(ngram):
        total = totals[ngram[:-1]] + k * outcomes
        return (counts[ngram] + k) / total if total else 1 / outcomes

    return chance


@pytest.mark.parametrize("order", [1, 2, 5])
def test_counts_equal_brute_force(trained, order):
    run = trained(order).parent.parent
    assert len(list(run.glob("ngrams/*.parquet"))) > 2
    names, found = [*vocabulary(run), *MARKS], Counter()
    for row in pq.read_table(run / "ngrams").to_pylist():
        length, *ids, count = row.values()
        assert set(ids[length:]) <= {-1}
        found[tuple(names[id] for id in ids[:length])[::-1]] += count
    assert found == count_by_brute_force(LINES, names, order)


def test_ids_too_wide_for_one_key_are_still_added_up():
    rows = np.random.default_rng(0).choice([0, 5, 2**30, 2**31 - 1], (2000, 5)).astype(np.int32)
    ids, counts = added_up(Ngrams(list(rows.T), np.full(2000, 2**32)))
    expected, repeats = np.unique(rows, axis=0, return_counts=True)
    assert (np.transpose(ids).tolist(), counts.tolist()) == (
        expected.tolist(),
        (repeats << 32).tolist(),
    )


@pytest.mark.parametrize(
    ("order", "kind"),
    [(1, "kneser-ney"), (3, "kneser-ney"), (4, "kneser-ney"), (3, "add-k"), (2, "mle")],
)
def test_probabilities_follow_the_formula_and_sum_to_one(trained, order, kind):
    k = ["--add-k", 0.3] if kind == "add-k" else []
    model = lexloom.load(trained(4, "--order", order, "--smoothing", kind, *k))
    words, outcomes = model.symbols.words, model.symbols.outcomes
    counts = count_by_brute_force(LINES, words, order)
    chance = add_k(counts, 0.3 * (kind == "add-k"), outcomes)
    if kind == "kneser-ney":
        chance = kneser_ney(counts, order, outcomes)
    for line in LINES[:10] + UNSEEN:
        found = [10**log for _, log in model.word_scores(" ".join(line))]
        assert found == pytest.approx(list(map(chance, events(line, words, order))), rel=1e-5)
        assert total_probability(model, line[:3]) == pytest.approx(1, abs=1e-5)


def total_probability(model, history):
    symbols = model.symbols
    known = [symbols.names.index(w) if w in symbols.words else symbols.unknown for w in history]
    sentences = np.array([[symbols.start, *known, id] for id in range(symbols.outcomes)], np.int32)
    logs = model.log10_probabilities(sentences.ravel()).reshape(sentences.shape)
    return (10 ** logs[:, -1]).sum()


@pytest.mark.parametrize("lines", [[["a"]] * 5, [["a", "b"], ["b"], ["c", "a"], ["a"], ["b"]]])
def test_a_corpus_too_small_for_discounts(trained, lines):
    model = lexloom.load(trained(5, lines=lines, min_count=1))
    for history in [], ["a"], ["b", "a", "z"]:
        assert total_probability(model, history) == pytest.approx(1, abs=1e-5)
    assert math.isfinite(model.perplexity("never seen"))


@pytest.mark.parametrize(("order", "kind"), [(1, "add-k"), (3, "kneser-ney"), (4, "add-k")])
def test_an_arpa_file_gives_the_same_scores(cli, trained, tmp_path, order, kind):
    model = trained(order, "--smoothing", kind)
    cli("export", model, "--format", "arpa", "--to", tmp_path / "a.arpa")
    head, *sections, end = (tmp_path / "a.arpa").read_text().split("\n\n")
    rows = [[line.split("\t") for line in section.splitlines()[1:]] for section in sections]
    sizes = [f"ngram {n}={len(each)}" for n, each in enumerate(rows, 1)]
    assert (head.splitlines(), end) == (["\\data\\", *sizes], "\\end\\\n")
    entries = {tuple(r[1].split()): [*map(float, r[::2]), 0] for each in rows for r in each}

    def log(ngram):
        if ngram in entries:
            return entries[ngram][0]
        return entries.get(ngram[:-1], [0, 0])[1] + log(ngram[1:])

    loaded = lexloom.load(model)
    for line in LINES[:10] + UNSEEN:
        expected = sum(map(log, events(line, loaded.symbols.words, order)))
        assert loaded.score(" ".join(line)).log10_probability == pytest.approx(expected, abs=1e-4)


def test_score_prints_a_line_for_each_line_and_the_whole(cli, trained, tmp_path):
    model, text = trained(3), write_lines(tmp_path / "b.txt", [["W0", "zzz,"], [], ["w1"]])
    loaded, printed = lexloom.load(model), cli("score", model, text)
    logs = [sum(log for _, log in loaded.word_scores(line)) for line in ("w0 qqq", "", "w1")]
    rows = [list(map(float, line.split("\t"))) for line in printed.out.splitlines()]
    assert [row[0] for row in rows] == pytest.approx(logs, abs=1e-5)
    assert [row[2:] for row in rows] == [[2, 1], [0, 0], [1, 0]]
    assert f"Perplexity {10 ** (-sum(logs[::2]) / 5):.2f} " in printed.err
    summary = json.loads(cli("score", model, text, "--summary", "--json").out)
    assert summary["unknown_rate"] == pytest.approx(1 / 3)
    cli("score", model, write_lines(text, []), fails="no words")


def test_a_mixture_averages_each_probability(cli, trained, tmp_path):
    trigram, text = trained(3), write_lines(tmp_path / "b.txt", UNSEEN[:1])
    cli("train", tmp_path / "run", "--model", "ngram", "--order", 1, "--name", "unigram")
    unigram = trigram.with_name("unigram")
    first, second = (
        10 ** np.array([log for _, log in lexloom.load(each).word_scores(" ".join(UNSEEN[0]))])
        for each in (trigram, unigram)
    )
    mixed = cli("score", trigram, text, "--mix", unigram, "--mix-weight", 0.2).out.split()[0]
    assert float(mixed) == pytest.approx(np.log10(0.8 * first + 0.2 * second).sum(), abs=1e-5)


def test_what_cannot_be_done_says_why(cli, trained, tmp_path):
    model, run = trained(2, "--smoothing", "mle"), tmp_path / "run"
    cli("train", run, "--model", "ngram", "--order", 3, "--name", "b", fails="ngrams --order 3")
    cli("train", run, "--model", "ngram", "--add-k", 2, fails="needs --smoothing add-k")
    cli("similar", model, "w0", fails="no word vectors")
    cli("train", run, "--dim", 16, "--epochs", 1)
    cli("score", run / "models/skipgram", fails="gives text no probability")
    cli("export", run / "models/skipgram", "--format", "arpa", "--to", "-", fails="no ARPA form")
    shuffled = write_lines(tmp_path / "b.txt", [random.Random(0).sample(vocabulary(run), 50)])
    assert json.loads(cli("score", model, shuffled, "--json").out)["perplexity"] is None
