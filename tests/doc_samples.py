"""Small files under the names that the docs' examples use."""

import csv
import gzip
import json
import random
import re
import zipfile

from tests.conftest import topic_lines
from tests.labelled_texts import command, labelled, write_labelled
from tests.markdown import PAGES

TRAINED = "runs/wiki"
"""A run folder with skip-gram and GloVe vectors and a release, for pages that make none."""


def write_samples(folder):
    lines = topic_lines(150) + _lines_of_documented_words()
    text = "\n".join(lines) + "\n"
    examples = labelled(150)
    rows = [(n, line[:20], line, labels[0]) for n, (labels, line) in enumerate(examples, 1)]
    records = "".join(json.dumps({"title": row[1], "abstract": row[2]}) + "\n" for row in rows)
    # No vectors get this right, so that no release scores lower than the one before.
    analogies = ": topics\napple pear plum piano\n"

    files = {
        **dict.fromkeys(["corpus.txt", "wiki.txt", "corpus/first.txt"], text),
        **dict.fromkeys(["papers.jsonl", "new.jsonl", "news/first.jsonl"], records),
        **dict.fromkeys(["questions-words.txt", "analogies.txt"], analogies),
        "wiki/AA/wiki_00": f'<doc id="1" url="" title="Topics">\nTopics\n\n{text}</doc>\n',
        "wordsim353.tsv": "apple\tpear\t9\napple\tdrum\t1\nship\tplane\t7\n",
        "words.txt": "apple\n火车\n",
        "questions.txt": "apple pear train\n",
        "dict.txt": "云计算 5\n",
        "stop.txt": "the\n我们\n",
    }
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content, "utf-8")
    (folder / "old.txt.gz").write_bytes(gzip.compress(text.encode("gb18030")))
    (folder / "labelled").mkdir()
    for name in "train.txt", "test.txt", "labelled/first.txt":
        write_labelled(folder / name, examples)
    _write_csv(folder / "news.csv", [("编号", "标题", "正文", "栏目"), *rows])
    _write_csv(folder / "patents.csv", [("id", "title", "abstract", "class"), *rows])
    _write_csv(folder / "ag_news.csv", [(label, title, line) for _, title, line, label in rows])
    _write_models(folder)


def add_a_days_text(folder):
    """Copy a few lines, which moves no model far enough for the gate to refuse it."""
    for first in folder.glob("*/first.*"):
        some = first.read_text("utf-8").splitlines(keepends=True)[:5]
        first.with_stem("second").write_text("".join(some), "utf-8")


def _lines_of_documented_words():
    """Whatever word an example asks for, the models then know it."""
    code = " ".join(block.text for page in PAGES for block in page.blocks)
    words = sorted(set(re.findall(r"[^\W\d_]+", code.lower()))) * 10
    random.Random(0).shuffle(words)
    return [" ".join(words[start : start + 40]) for start in range(0, len(words), 40)]


def _write_csv(path, rows):
    with path.open("w", newline="", encoding="utf-8") as stream:
        csv.writer(stream).writerows(rows)


def _write_models(folder):
    run, quick = folder / TRAINED, ["--epochs", 1, "--bucket", 1000]
    command("retrain", folder / "corpus.txt", "--out", run, "--with", "cooccurrence", "--epochs", 1)
    command("train", run, "--model", "skipgram", "--model", "glove", "--model", "fasttext", *quick)
    for name, format in {
        "GoogleNews-vectors-negative300.bin.gz": "word2vec-bin",
        "cc.zh.300.vec.gz": "word2vec",
        "cc.zh.300.bin": "fasttext",
        "glove.6B.100d.txt": "glove",
    }.items():
        command("export", run / "models/fasttext", "--format", format, "--to", folder / name)
    with zipfile.ZipFile(folder / "glove.6B.zip", "w") as archive:
        archive.write(folder / "glove.6B.100d.txt", "glove.6B.100d.txt")
        archive.writestr("glove.6B.50d.txt", "the 1 2\n")
