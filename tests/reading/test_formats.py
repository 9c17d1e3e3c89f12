import codecs
import gzip
import json

import pyarrow as pa
import pytest

from lexloom.reading import limits
from tests.reading.support import WRITERS, Document, as_parquet, read, refusal

RECORDS = [
    {"id": "007", "title": "null", "text": 'She said "no", twice;\nthen left.', "label": "NaN"},
    {"id": "0012", "title": "数学", "text": "数学是\t研究 [数量] {结构} 的学科\\", "label": "科学"},
    {"id": "x", "title": "007", "text": "N/A", "label": "01"},
]
EXPECTED = [Document(r["id"], [r["title"], r["text"]], [r["label"]]) for r in RECORDS]
TEXT_FORMATS = ["jsonl", "json", "csv", "tsv"]


@pytest.mark.parametrize("extension", WRITERS)
def test_every_format_gives_the_same_documents(write, extension):
    content = WRITERS[extension](RECORDS)
    assert read(write(f"a.{extension}", content)).documents == EXPECTED
    assert read(write(f"My data [1].{extension.upper()}", content)).documents == EXPECTED
    assert read(write(f"a.{extension}.GZ", gzip.compress(content))).documents == EXPECTED
    assert read(write("a.txt", content), format=extension).documents == EXPECTED


@pytest.mark.parametrize("extension", TEXT_FORMATS)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gb18030", "utf-16", "utf-32-be"])
def test_encodings_and_boms(write, extension, encoding):
    path = write(f"a.{extension}", WRITERS[extension](RECORDS).decode().encode(encoding))
    assert read(path, encoding=encoding, size=40).documents == EXPECTED


def test_big5_characters_that_end_in_a_backslash_or_bar(write):
    assert "許功蓋".encode("big5").count(b"\\") == 3
    assert b"|" in "會".encode("big5")
    array = write("a.json", '[{"text": "許功蓋"}, {"text": "蓋"}]'.encode("big5"))
    table = write("a.csv", "id|text\n1|開會\n".encode("big5"))
    assert read(array, table, encoding="big5", size=8).texts == ["許功蓋", "蓋", "開會"]


@pytest.mark.parametrize("extension", WRITERS)
def test_fields_are_chosen_or_listed(write, extension):
    path = write(f"a.{extension}", WRITERS[extension]([{"Key": "k", "q": "why", "a": "so"}]))
    assert "--text-field; the fields are `Key`, `q`, `a`" in refusal(path)
    assert "no field is named `answer`; the fields are `Key`" in refusal(
        path, text_field=["answer"]
    )
    chosen = read(path, text_field=["a", "q"], id_field="key", label_field="q")
    assert chosen.documents == [Document("k", ["so", "why"], ["why"])]
    assert chosen.counters["text_from:a, q"] == 1


def test_two_likely_text_fields_are_not_guessed_between(write):
    assert "`abstract`, `body`" in refusal(write("a.jsonl", '{"abstract": "a", "body": "b"}'))


def test_plain_lines_have_ids_labels_and_counted_gaps(write):
    content = "\ufeff__label__a __label__b one\r\n\r\n \u3000\nx__label__c two\n__label__d\nlast"
    result = read(write("a.txt", content))
    assert result.ids == ["a.txt:1", "a.txt:4", "a.txt:6"]
    assert [text.strip() for text in result.texts] == ["one", "x__label__c two", "last"]
    assert [document.labels for document in result.documents] == [["a", "b"], [], []]
    assert result.counters["dropped_empty_records"] == 3


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_document_for_each_line_paragraph_or_file(write, end):
    path = write("a.txt", "\na\nb\n \u3000\n\nc\n".replace("\n", end))

    def documents(per):
        found = read(path, document_per=per).documents
        return [(document.doc_id, document.texts[0].split()) for document in found]

    assert documents("line") == [("a.txt:2", ["a"]), ("a.txt:3", ["b"]), ("a.txt:6", ["c"])]
    assert documents("paragraph") == [("a.txt:2", ["a", "b"]), ("a.txt:6", ["c"])]
    assert documents("file") == [("a.txt:1", ["a", "b", "c"])]


def test_only_line_ends_end_a_line(write):
    assert read(write("a.txt", "a\u2028b\x85c\fd\re\nf\ng\n")).texts[0] == "a\u2028b\x85c\fd\re"


WIKI_DOC = """<doc id="12" url="https://w/?curid=12" title="R&amp;D "now"">
R&amp;D "now"

Costs &lt; gains &amp; more.
Second line.

</doc>
<doc id="13" url="https://w/?curid=13" title="Stub">
Stub


</doc>
"""


@pytest.mark.parametrize("repeats_title", [True, False])
def test_wikiextractor_outputs_agree_and_need_no_extension(write, repeats_title):
    title, text = 'R&amp;D "now"', "Costs &lt; gains &amp; more.\nSecond line."
    articles = [("12", title, text), ("13", "Stub", "")]
    records = [
        {
            "id": number,
            "url": f"https://w/?curid={number}",
            "title": title,
            "text": f"{title}\n\n" * repeats_title + text,
        }
        for number, title, text in articles
    ]
    expected = [
        Document("12", ['R&D "now"', "Costs < gains & more.\nSecond line."], []),
        Document("13", ["Stub", ""], []),
    ]
    assert read(write("AA/wiki_00", WIKI_DOC)).documents == expected
    assert read(write("AA/wiki_01", WRITERS["jsonl"](records))).documents == expected


def test_plain_text_without_an_extension_stays_plain(write):
    for line in "<doc> is a tag", "{curly} words", "[1] a citation":
        assert read(write("notes", line)).texts == [line]


def test_a_truncated_wiki_article_is_named(write):
    path = write("wiki_00", WIKI_DOC.removesuffix("</doc>\n"))
    assert "line 8: the article does not end" in refusal(path)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", '{"text": "a"}\n{"text": "b"}\n'),
        ("a.json", '{\n "text": "a"\n}\n{\n "text": "b"\n}'),
        ("a.json", '\r\n ["a", "b",]\r\n'),
        ("a.jsonl", '[{"text": "a"}, {"text": "b"}]'),
        ("a.jsonl", '\ufeff{"Text": "a"}\r\n\r\n\ufeff{"Text": "b"}'),
        ("a.ndjson", '{"meta": {"sole": "a"}}\n{"meta": {"sole": ["b"]}}'),
    ],
)
def test_json_in_its_usual_shapes(write, name, content):
    assert read(write(name, content), size=5).texts == ["a", "b"]


def test_json_values_stay_as_written(write):
    lines = [
        '{"id": 123456789012345678901234567890, "text": 1.50, "label": [1, "b", 1]}',
        '{"id": "\\ud83d", "text": "half \\ud83d", "label": "__label__x __label__y"}',
        '{"text": NaN}',
        '{"text": null}',
        '{"text": true, "label": [[0, 4, "span"]]}',
    ]
    result = read(write("a.jsonl", "\n".join(lines)))
    assert result.documents == [
        Document("123456789012345678901234567890", ["1.50"], ["1", "b"]),
        Document("?", ["half \ud83d"], ["x", "y"]),
        Document("a.jsonl:5", ["true"], []),
    ]
    assert result.counters["dropped_empty_records"] == 2


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        (b'{"text": "cut', "not valid JSON"),
        (b'{"other": "b"}', "the record has no field `text`"),
        (b'{"text": [{"a": 1}]}', "the field `text` holds nested records"),
        (b"12", "the record is neither"),
        (b'{"text": "\xff"}', "not valid utf-8; name the file's encoding with --encoding"),
        (b'{"a": ' + b"[" * 100_000, "JSON is nested deeper than the limit of 1,000"),
    ],
    ids=range(6),
)
def test_a_bad_json_line_stops_the_run_or_is_set_aside(write, line, reason):
    path = write("a.jsonl", b'{"text": "a"}\n' + line + b'\n{"text": "c"}\n')
    assert refusal(path).startswith(f"{path}, line 2: {reason}")
    result = read(path, max_bad_records=1)
    assert result.texts == ["a", "c"]
    assert [bad.content for bad in result.bad] == [line.decode(errors="replace")]


def test_nesting_up_to_the_limit_is_read(write):
    deep = "[" * (limits.JSON_DEPTH - 1) + "]" * (limits.JSON_DEPTH - 1)
    record = f'{{"text": "{"[" * 2000}", "deep": {deep}}}'
    assert len(read(write("a.jsonl", record), write("a.json", f"[{record}]")).texts) == 2


def test_faults_in_a_json_array_name_their_place(write):
    bad = write("a.json", '[\n{"text": "a"},\n{"text": tru},\n{"text": "c"}\n]')
    assert "line 3, record 2: not valid JSON" in refusal(bad)
    assert read(bad, max_bad_records=1).ids == ["a.json:1", "a.json:3"]
    for content, reason in [
        ('[\n{"text": "a"},\n{"text": "b', "line 3: the JSON is truncated"),
        ('[\n{"text": "a"},\n', "line 3: the JSON is truncated"),
        ('[{"text": "a"}]\n[{"text": "b"}]', "line 1: more follows the end"),
        ("[" * 5000, "line 1: JSON is nested deeper"),
    ]:
        assert reason in refusal(write("b.json", content), max_bad_records=9)


def test_parquet_columns_of_any_type(write):
    table = pa.table(
        {
            "id": [7.0, float("nan")],
            "text": pa.array(["中文".encode(), b"b"], pa.large_binary()),
            "meta": [{"tags": [1, 2], "head": "h"}, None],
            "kind": pa.array(["x", "y"]).dictionary_encode(),
        }
    )
    path = write("df.parquet.gzip", as_parquet(table, compression="gzip"))
    assert read(path, text_field=["kind", "text"], label_field="meta.tags").documents == [
        Document("7", ["x", "中文"], ["1", "2"]),
        Document("df.parquet.gzip:2", ["y", "b"], []),
    ]


def test_one_parquet_row_group_makes_many_units(write):
    texts = [f"document number {number}" for number in range(2000)]
    result = read(write("a.parquet", as_parquet(pa.table({"text": texts}))), size=8000)
    assert result.texts == texts
    assert result.units > 4


@pytest.mark.parametrize("extension", ["parquet", "xlsx"])
def test_a_truncated_container_is_named(write, extension):
    for length in 0, 300:
        path = write(f"a.{extension}", WRITERS[extension](RECORDS)[:length])
        assert refusal(path).startswith(f"{path}: truncated, damaged or not")


@pytest.mark.parametrize("name", ["a.txt", "a.jsonl", "a.json", "a.csv", "a.tsv", "wiki_00"])
def test_an_empty_file_has_no_documents(write, name):
    for content in b"", codecs.BOM_UTF8, b"\r\n":
        assert read(write(name, content)).documents == []


@pytest.mark.parametrize("name", ["a.zip", "a.tar.gz", "a.xls", "a.PDF"])
def test_formats_that_are_not_read_say_what_to_do(write, name):
    assert "files are not read; " in refusal(write(name, "plain words"))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "a\n" + "b" * 5000),
        ("a.jsonl", '{"text": "a"}\n' + json.dumps({"text": "b" * 5000})),
        ("a.json", '[{"text": "a"},\n' + json.dumps({"text": "b" * 5000}) + "]"),
        ("a.csv", 'id,text\n1,"' + "b\n" * 5000),
    ],
    ids=["text", "jsonl", "json", "csv"],
)
def test_a_record_past_the_limit_is_refused(write, monkeypatch, name, content):
    monkeypatch.setattr(limits, "RECORD_BYTES", 1000)
    assert "is longer than the limit" in refusal(write(name, content), size=100)


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("enwiki-pages-articles.xml", '<mediawiki xmlns="x">'),
        ("feed.rss", '<?xml version="1.0"?>'),
        ("page.html", "\n<!DOCTYPE html>"),
    ],
)
def test_markup_is_read_as_text_only_on_request(write, name, start):
    path = write(name, f"{start}\n<p>a</p>\n")
    assert "--format text" in refusal(path)
    assert read(path, format="text").texts == [start.strip(), "<p>a</p>"]


def test_a_json_array_is_told_from_text_without_an_extension(write):
    assert read(write("export", '[\n {"text": "a"},\n {"text": "b"}]')).texts == ["a", "b"]
    assert read(write("notes", "[1] a\n")).texts == ["[1] a"]


@pytest.mark.parametrize("kind", ["csv", "jsonl", "parquet", "xlsx"])
def test_a_whole_number_is_one_label_however_it_is_stored(write, kind):
    records = [{"text": "a", "label": label} for label in (1.0, 10, -2.0, 2.5)]
    documents = read(write(f"a.{kind}", WRITERS[kind](records))).documents
    assert [each.labels for each in documents] == [["1"], ["10"], ["-2"], ["2.5"]]


def test_a_multi_hot_row_is_not_taken_for_the_labels_0_and_1(write):
    path = write("a.jsonl", '{"text": "a", "labels": [0, 1]}\n{"text": "b", "labels": [0, 1, 0]}')
    assert [each.labels for each in read(path).documents] == [["0", "1"], []]
    assert "line 2: the field `labels` holds a flag" in refusal(path, label_field="labels")


def test_a_title_is_the_text_where_no_other_field_can_be(write):
    assert read(write("a.csv", "编号,标题,栏目\n1,央行降息,财经\n")).texts == ["央行降息"]
    assert "--text-field" in refusal(write("b.csv", "标题,栏目,稿件\n央行降息,财经,今天\n"))
