"""What may be a keyword, and how it is shown."""

import random
import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from lexloom import KeywordExtractor, LexloomError
from lexloom.keywords.boosts import CHINESE, ENGLISH
from lexloom.keywords.candidates import LONGEST_PHRASE, find_candidates
from lexloom.keywords.lexicon import Lexicon
from lexloom.keywords.ranker import spell
from lexloom.keywords.recipe import Recipe
from lexloom.keywords.settings import KeywordSettings
from lexloom.run_folder import RunFolder
from tests.keywords.support import NOUNS, PAPERS, phrases, prepare_lines, prepare_papers

every_method = pytest.mark.parametrize("method", ["tfidf", "textrank", "kmeans"])


def keywords_of(run, paper, **settings):
    title, abstract = PAPERS[paper]
    return phrases(KeywordExtractor(run, **settings).extract(abstract, title=title))


def test_candidates_and_counts_by_brute_force(nouns):
    rng = random.Random(0)
    pieces = [*NOUNS[:3], *NOUNS[:3], "of", ",", "\n"]
    texts = [" ".join(rng.choices(pieces, k=rng.randrange(80))) for _ in range(40)]
    recipe = Recipe.resolve(RunFolder.open(nouns), KeywordSettings())
    text, forms = Lexicon(recipe).describe(recipe.tokenizer.build().encode(texts))
    found = find_candidates(text, (ENGLISH, CHINESE), phrases=True)
    for index, raw in enumerate(texts):
        expected = Counter(
            " ".join(run[start:stop])
            for run in map(str.split, re.split("of|,|\n", raw))
            for start in range(len(run))
            for stop in range(start + 1, min(start + LONGEST_PHRASE, len(run)) + 1)
        )
        ours = np.arange(*found.starts[index : index + 2])
        spelled = spell(text, found, ours, forms).to_pylist()
        assert sorted(zip(spelled, found.counts[ours], strict=True)) == sorted(expected.items())


@every_method
def test_phrases_as_the_author_spelled_them(papers, method):
    assert {"支持向量机", "文本分类"} <= set(keywords_of(papers, 0, method=method, top=4))
    english = keywords_of(papers, 3, method=method)
    assert {"speech recognition", "iPhone", "state-of-the-art decoder"} <= set(english)
    assert [phrase.lower().rstrip("s") for phrase in english].count("neural network") == 1
    assert "DNA damage" in keywords_of(papers, 4, method=method, top=2)


@pytest.mark.parametrize("particle", "是和在对")
def test_a_particle_does_not_hide_the_term_before_it(papers, particle):
    text = f"支持向量机{particle}这里很常见。我们喜欢支持向量机{particle}那里。"
    assert KeywordExtractor(papers).extract(text)[0].keyword == "支持向量机"


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("Neural networks, a neural network, the neural-network", 1),
        ("the data base, the data base, a database", 1),
        ("query optimization, optimizing queries", 1),
        ("控制器，控制器，控制", 1),
        ("北京大学，南京大学", 2),
        ("game theory, set theory", 2),
    ],
)
def test_near_duplicates_are_listed_once(papers, text, count):
    assert len(KeywordExtractor(papers).extract(text)) == count


def test_a_phrase_that_only_joins_better_keywords_is_left_out(papers):
    found = phrases(KeywordExtractor(papers).extract("货币政策明松暗紧"))
    assert sorted(found) == ["明松暗紧", "货币政策"]


@pytest.mark.parametrize(("alone", "listed"), [(1, []), (4, ["anarchism"])])
def test_a_part_with_a_life_of_its_own_is_listed_beside_its_phrase(papers, alone, listed):
    found = KeywordExtractor(papers).extract("social anarchism" + ", anarchism" * alone)
    assert sorted(phrases(found)) == [*listed, "social anarchism"]


def test_the_title_and_an_early_place_count(papers):
    extractor = KeywordExtractor(papers)
    plain, titled = extractor.extract("熊猫\n海豚"), extractor.extract("海豚", title="熊猫")
    assert phrases(plain) == phrases(titled) == ["熊猫", "海豚"]
    assert titled[0].score > plain[0].score > plain[1].score == titled[1].score


@every_method
def test_parts_of_speech(papers, method):
    assert set(keywords_of(papers, 2, method=method, pos="nr,ns")) == {"袁隆平", "湖南"}
    assert keywords_of(papers, 1, method=method, pos="eng") == ["GPU"]
    assert "quickly" in keywords_of(papers, 3, method=method, pos=["d"])
    nouns = set(keywords_of(papers, 2, method=method, pos="n*", textbook=True))
    assert {"水稻", "产量", "袁隆平"} <= nouns
    assert not {"降低", "培育"} & nouns
    with pytest.raises(LexloomError, match="--pos noun: no such tag"):
        KeywordExtractor(papers, method=method, pos="noun")


@every_method
def test_a_stop_list_takes_out_words_and_phrases(papers, tmp_path, method):
    stop_list = tmp_path / "stop.txt"
    stop_list.write_bytes("\ufeff支持向量机\r\nNeural Network\r\nart\r\nIPHONE\r\n".encode())
    extractor = KeywordExtractor(papers, method=method, stop_words=stop_list, top=100)
    assert not re.search("支持|向量", " ".join(phrases(extractor.extract(PAPERS[0][0]))))
    english = " | ".join(phrases(extractor.extract(PAPERS[3][1])))
    assert "speech recognition" in english
    assert not re.search("neural|network|art|iPhone|The", english)


def test_the_stop_list_of_prepare_is_the_default(tmp_path):
    (tmp_path / "stop.txt").write_text("enzymes\n")
    run = prepare_papers(tmp_path, stop_words=str(tmp_path / "stop.txt"))
    (tmp_path / "stop.txt").write_text("cancer\n")
    assert "enzymes" not in keywords_of(run, 4, textbook=True)
    assert "enzymes" in keywords_of(run, 4, textbook=True, stop_words=tmp_path / "stop.txt")


@every_method
def test_dictionary_entries_stay_whole_and_keep_their_tags(papers, tmp_path, method):
    (tmp_path / "words.txt").write_text(
        "C++\ndegrees of freedom\n新的力量 9 zz\n", encoding="utf-8"
    )
    text = "C++, degrees of freedom, 新的力量"
    settings = {"method": method, "user_dict": tmp_path / "words.txt"}
    assert set(phrases(KeywordExtractor(papers, **settings).extract(text))) == set(text.split(", "))
    assert phrases(KeywordExtractor(papers, pos="zz", **settings).extract(text)) == ["新的力量"]


def test_a_verb_is_told_from_a_plural(papers):
    found = KeywordExtractor(papers).extract("Acid rain causes forest damage. We list root causes.")
    assert {"Acid rain", "forest damage"} <= set(phrases(found))
    assert any(phrase.endswith("root causes") for phrase in phrases(found))


def test_an_acronym_is_not_the_stop_word_that_it_spells(papers):
    assert phrases(KeywordExtractor(papers).extract("It led us to the WHO")) == ["WHO"]


def test_one_document_alone(tmp_path):
    text = " ".join(PAPERS[4])
    found = KeywordExtractor(prepare_lines(tmp_path, [text])).extract(text)
    assert found[0].keyword == "DNA damage"
    assert all(score > 0 for _, score in found)


@pytest.mark.parametrize("settings", [{"segmenter": "whitespace"}, {"keep_case": True}])
def test_other_tokenizers(tmp_path, settings):
    lines = ["The Neural Network ， the neural network", "杂交 水稻 的 产量 。 杂交 水稻 !"]
    english, chinese = KeywordExtractor(prepare_lines(tmp_path, lines, **settings)).extract_batch(
        lines
    )
    assert phrases(english) == ["Neural Network"]
    assert chinese[0].keyword in ({"杂交水稻"} if "segmenter" in settings else {"杂交", "水稻"})
    assert all(keyword.isalpha() for keyword in phrases(chinese))


@every_method
@pytest.mark.parametrize("textbook", [False, True])
def test_any_text_gives_the_same_alone_in_a_batch_and_on_threads(papers, method, textbook):
    rng = random.Random(1)
    pieces = re.findall(r"[a-zA-Z]+ ?|..", " ".join(map(" ".join, PAPERS)))
    pieces += [*"-- \n.'😀é٣", "İ", "ß", "\ud800", "\x00", "x" * 300, "𠀀"]
    texts = ["", " ", "!", *("".join(rng.choices(pieces, k=rng.randrange(40))) for _ in range(60))]
    extractor = KeywordExtractor(papers, method=method, textbook=textbook)
    together = extractor.extract_batch(texts)
    with ThreadPoolExecutor(3) as threads:
        assert list(threads.map(extractor.extract, texts)) == together
    assert together[:3] == [[], [], []]
    for text, found in zip(texts, together, strict=True):
        scores = [score for _, score in found]
        assert np.isfinite(scores).all()
        assert scores == sorted(scores, reverse=True)
        assert len(set(phrases(found))) == len(found) <= 10
        shown = "".join(re.findall(r"\w", text.lower()))
        assert all("".join(re.findall(r"\w", k.lower())) in shown for k in phrases(found))


def test_mistakes_in_python(papers):
    with pytest.raises(LexloomError, match="no setting `topk`"):
        KeywordExtractor(papers, topk=3)
    extractor = KeywordExtractor(papers)
    with pytest.raises(LexloomError, match="list of texts"):
        extractor.extract_batch("one text")
    with pytest.raises(LexloomError, match="--top 0"):
        extractor.extract("text", top=0)
    with pytest.raises(LexloomError, match="one title for each"):
        extractor.extract_batch(["a", "b"], titles=["a"])
    with pytest.raises(LexloomError, match="title 1 is None"):
        extractor.extract_batch(["a", "b"], titles=["a", None])
    assert extractor.extract_batch([]) == []
