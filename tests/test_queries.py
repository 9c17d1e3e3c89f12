import io
import json
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import lexloom
from lexloom import nearest
from lexloom.nearest import Space
from lexloom.word_index import UnknownWordError
from tests.vector_models import directions, random_vectors, store_vectors

WORDS = ["king", "queen", "man", "woman", "北京", "大学", "café", "new▁york", "new_york"]
WORDS += [f"w{number}" for number in range(191)]
VECTORS = random_vectors(len(WORDS))
UNIT = directions(VECTORS)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("queries") / "model"
    store_vectors(path, WORDS, VECTORS)
    return path


@pytest.fixture
def model(folder):
    return lexloom.load(folder)


def best(scores, left_out, count=10):
    rows = [row for row in np.argsort(-scores, kind="stable") if row not in left_out][:count]
    return [(WORDS[row], pytest.approx(abs(scores[row]), abs=1e-5)) for row in rows]


def feed(monkeypatch, text):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))


@pytest.mark.parametrize("seed", range(30))
@pytest.mark.parametrize("metric", ["cosine", "euclidean"])
def test_search_equals_brute_force_for_any_blocking(monkeypatch, seed, metric):
    rng = np.random.default_rng(seed)
    monkeypatch.setattr(nearest, "QUERIES_PER_BLOCK", int(rng.integers(1, 40)))
    monkeypatch.setattr(nearest, "SCORES_PER_BLOCK", int(rng.integers(1, 2000)))
    size, count = rng.integers(1, 600), rng.integers(1, 30)
    vectors, queries = random_vectors(size, 6, seed), random_vectors(50, 6, seed + 100)
    among = range(rng.integers(size), size)
    found = Space(vectors).nearest(queries, count, metric, among)
    if metric == "cosine":
        scores, costs = found.scores, -directions(queries) @ directions(vectors).T
    else:
        scores, costs = -found.scores, np.linalg.norm(queries[:, None] - vectors, axis=2)
    expected = np.sort(costs[:, among], axis=1)[:, :count]
    np.testing.assert_allclose(-scores, expected, atol=1e-4)
    np.testing.assert_allclose(np.take_along_axis(costs, found.rows, 1), expected, atol=1e-4)
    assert all(len(set(rows) & set(among)) == len(rows) for rows in found.rows.tolist())


def test_ties_go_to_the_commoner_word_and_zero_vectors_score_zero(monkeypatch):
    monkeypatch.setattr(nearest, "SCORES_PER_BLOCK", 8)
    space = Space(np.array([[0, 0], [1, 0]] * 20, np.float32))
    found = space.nearest(np.array([[2, 0], [0, 0]], np.float32), 3)
    assert found.rows.tolist() == [[1, 3, 5], [0, 1, 2]]
    assert found.scores.tolist() == [[1, 1, 1], [0, 0, 0]]


def test_lookups_are_normalised_before_and_after_the_table_is_built(model):
    typed = {"King": 0, "ＫＩＮＧ": 0, " king ": 0, "cafe\u0301": 6, "New  York": 7, "New_York": 8}
    for _ in range(5):
        assert {word: model.get_index(word) for word in typed} == typed
        assert "King" in model and "kong" not in model and "" not in model
    assert len(model) == len(list(model)) == 200
    np.testing.assert_array_equal(model[["Queen", "北京"]], VECTORS[[1, 4]])
    assert model.rows_of(["man", "kong"]).tolist() == [2, -1]


def test_a_model_that_keeps_case_does_not_fold_it(tmp_path):
    model = store_vectors(tmp_path / "m", ["US", "us", "king"], VECTORS[:3], keep_case=True)
    assert model.rows_of(["US", "us", "King"]).tolist() == [0, 1, -1]
    with pytest.raises(KeyError, match="did you mean 'king'"):
        model["King"]


def test_an_unknown_word_suggests_spellings(model):
    with pytest.raises(UnknownWordError, match="'Qeuen' is not in the model; did you mean 'queen'"):
        model.most_similar("Qeuen")
    with pytest.raises(lexloom.LexloomError) as caught:
        model["北京市"]
    assert caught.value.suggestions == ["北京"]
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


def test_most_similar_follows_gensim(model):
    assert model.most_similar("King") == best(UNIT @ UNIT[0], {0})
    assert model.most_similar(VECTORS[0], topn=3) == best(UNIT @ UNIT[0], {}, 3)
    answer = best(UNIT @ directions(UNIT[0] + UNIT[3] - UNIT[2]), {0, 2, 3}, 5)
    assert model.most_similar(["king", "woman"], ["man"], 5) == answer
    assert model.analogy("man", "king", "woman", 5) == answer
    weighted = best(UNIT @ directions(UNIT[0] + 3 * UNIT[1]), {0, 1})
    assert model.most_similar(["king", ("queen", 3)]) == weighted
    assert {word for word, _ in model.most_similar("king", restrict_vocab=4)} == set(WORDS[1:4])
    np.testing.assert_allclose(model.most_similar("king", topn=None), UNIT @ UNIT[0], atol=1e-6)
    assert len(model.most_similar("king", topn=1000)) == 199
    assert model.most_similar("king", topn=0) == []


def test_euclidean_queries_use_the_raw_vectors(model):
    distances = np.linalg.norm(VECTORS - VECTORS[0], axis=1)
    assert model.most_similar("king", metric="euclidean") == best(-distances, {0})
    assert model.distance("king", "man", metric="euclidean") == pytest.approx(distances[2])
    to_target = np.linalg.norm(VECTORS - (VECTORS[0] - VECTORS[2] + VECTORS[3]), axis=1)
    assert model.analogy("man", "king", "woman", metric="euclidean") == best(-to_target, {0, 2, 3})


def test_batches_and_threads_give_the_single_answers(model):
    expected = [best(UNIT @ UNIT[row], {row}, 4) for row in range(len(WORDS))]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(lambda word: model.most_similar(word, topn=4), WORDS)) == expected
    assert model.most_similar_batch(WORDS, 4) == expected
    assert model.most_similar_batch([]) == []


def test_similarity_and_the_odd_one_out(model):
    assert model.similarity("King", "queen") == pytest.approx(UNIT[0] @ UNIT[1], abs=1e-6)
    pairs = model.similarity(WORDS[:3], WORDS[3:6])
    np.testing.assert_allclose(pairs, (UNIT[:3] * UNIT[3:6]).sum(axis=1), atol=1e-6)
    means = directions([VECTORS[:2].mean(axis=0), VECTORS[2:5].mean(axis=0)])
    assert model.n_similarity(WORDS[:2], WORDS[2:5]) == pytest.approx(means[0] @ means[1], abs=1e-6)
    for start in range(0, 50, 5):
        group = slice(start, start + 5)
        odd = (UNIT[group] @ UNIT[group].mean(axis=0)).argmin()
        assert model.doesnt_match(WORDS[group]) == WORDS[start + odd]


@pytest.mark.parametrize(
    "ask",
    [
        lambda model: model.most_similar(),
        lambda model: model.most_similar(np.ones(3)),
        lambda model: model.most_similar(np.full(8, np.nan)),
        lambda model: model.most_similar("king", metric="manhattan"),
        lambda model: model.doesnt_match("king queen man"),
    ],
)
def test_a_senseless_query_is_refused(model, ask):
    with pytest.raises(lexloom.LexloomError):
        ask(model)


def test_embed_averages_the_unit_vectors_of_known_words(model):
    embedded = model.embed(["The King, the king and 北京!", "", "nothing known", "Café"])
    expected = [UNIT[[0, 0, 4]].mean(axis=0), np.zeros(8), np.zeros(8), UNIT[6]]
    np.testing.assert_allclose(embedded, expected, atol=1e-6)
    assert embedded.dtype == np.float32
    np.testing.assert_array_equal(model.embed("Café"), embedded[3])
    assert model.embed([]).shape == (0, 8)
    assert not model.embed([""]).any()


def test_weights_are_mapped_and_outlive_their_folder(tmp_path):
    model = store_vectors(tmp_path / "m", WORDS, VECTORS)
    store_vectors(tmp_path / "m", ["other"], VECTORS[:1])
    assert not model.vectors.flags.writeable and not model.vectors.flags.owndata
    assert model.most_similar("King") == best(UNIT @ UNIT[0], {0})


def test_it_works_in_an_application_with_modules_of_our_names(folder, tmp_path):
    for name in ("schemas", "pipelines", "trainer"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit('the wrong module')")
    (tmp_path / "app.py").write_text(
        "import sys, lexloom\n"
        "model = lexloom.load(sys.argv[1])\n"
        "print(model.most_similar('King')[0][0], {'numba', 'pyarrow'} & sys.modules.keys())\n"
        "print(model.embed(['北京 king']).shape, {'torch', 'apache_beam'} & sys.modules.keys())\n"
    )
    printed = subprocess.check_output([sys.executable, tmp_path / "app.py", folder], text=True)
    assert printed == f"{best(UNIT @ UNIT[0], {0})[0][0]} set()\n(1, 8) set()\n"


def test_similar_prints_a_table(cli, folder, model):
    lines = cli("similar", folder, "King", "北京", "--top", 2).out.splitlines()
    assert [lines[0], lines[3]] == ["King", "北京"]
    expected = [[word, f"{cosine:.4f}"] for word, cosine in model.most_similar("king", topn=2)]
    assert [line.split() for line in lines[1:3]] == expected


def test_an_unknown_word_on_standard_input_fails_alone(cli, folder, model, monkeypatch):
    feed(monkeypatch, "\ufeffking\r\n\nkingg\nnew york")
    result = cli("similar", folder, "--json", "--metric", "euclidean", fails="did you mean 'king'")
    first, unknown, last = map(json.loads, result.out.splitlines())
    assert (first["query"], unknown["neighbours"], last["query"]) == ("king", [], "new york")
    word, distance = model.most_similar("new york", metric="euclidean")[0]
    assert last["neighbours"][0] == {"word": word, "distance": pytest.approx(distance, abs=1e-5)}


def test_analogy_command(cli, folder, model, monkeypatch):
    typed = cli("analogy", folder, "man", "king", "woman", "--json").out
    assert json.loads(typed)["neighbours"][0]["word"] == model.analogy("man", "king", "woman")[0][0]
    feed(monkeypatch, "man king woman\n")
    assert cli("analogy", folder, "--json").out == typed
    feed(monkeypatch, "man king woman\nman king\n")
    cli("analogy", folder, fails="line 2")
    cli("analogy", folder, "man", "king", fails="three words")
    cli("similar", folder, "king", "--top", 0, fails="--top")
    cli("similar", folder.parent, "king", fails="not a model folder")


def test_a_vector_of_whole_numbers_is_not_taken_for_rows(model):
    query = [1, 0, 2, 0, 0, 3, 0, 0]
    assert model.similar_by_vector(query) == best(UNIT @ directions(query), [])


def test_a_text_becomes_rows(model, tmp_path):
    assert model.rows_of(model.tokenize("The King, 北京!")).tolist() == [-1, 0, 4]
    imported = store_vectors(tmp_path / "m", ["us", "US"], VECTORS[:2], imported_from="cased.vec")
    assert imported.rows_of(imported.tokenize("US us")).tolist() == [1, 0]


def test_a_tokenizer_needs_no_model(tmp_path):
    (path := tmp_path / "words.txt").write_text("拉杆背扣\n", encoding="gb18030")
    tokenizer = lexloom.make_tokenizer(user_dict=path, encoding="gb18030", keep_case=True)
    assert tokenizer.tokenize("NBA拉杆背扣！") == ["NBA", "拉杆背扣"]


@pytest.mark.parametrize("item", [None, float("nan"), ["a", "b"], b"a"])
def test_what_is_no_text_is_named(model, item):
    with pytest.raises(lexloom.LexloomError, match=r"text 5000 is .*, not a string"):
        model.embed(["king"] * 5000 + [item])
