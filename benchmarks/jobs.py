"""What `benchmarks.everything` times. Later jobs use what earlier ones wrote."""

from typing import NamedTuple


class Job(NamedTuple):
    command: str
    """`{run}` is the run folder, `{models}` its models, and `{out}` a folder for results."""
    writes: str = ""
    """Deleted first, so that the work is done again."""
    most_mb: float = 100
    peer: str = ""
    """A script in `peers/` and its arguments. What it prints first is time that does not count."""


def _stage(name: str, most_mb: float = 100) -> Job:
    return Job(f"prepare {{text}} --out {{run}} --with {name}", f"{{run}}/{name}", most_mb)


def _model(name: str, flags: str, most_mb: float = 100, peer: str = "") -> tuple[str, Job]:
    command = f"train {{run}} --device cpu --name {name} {flags}"
    return name, Job(command, f"{{models}}/{name}", most_mb, peer)


def _word2vec(name: str, flags: str, most_mb: float = 100) -> tuple[str, Job]:
    flags = f"--dim 100 --window 5 --negative 5 --sample 1e-4 --epochs {{epochs}} {flags}"
    peer = f"gensim_word2vec.py {{tokens}} {{out}}/gensim.txt {flags}"
    return _model(name, flags, most_mb, "" if "softmax" in flags or "pairs" in flags else peer)


def _keywords(method: str, most_mb: float = 100) -> Job:
    return Job(f"keywords {{run}} --method {method}", f"{{run}}/keywords/{method}", most_mb)


def _new_keywords(method: str) -> Job:
    command = f"keywords {{run}} --method {method} --input {{text}} --to {{out}}/k.parquet"
    peer = f"jieba_keywords.py {{text}} {{out}}/jieba.jsonl {method} 10"
    return Job(command, "{out}/k.parquet", peer=peer)


def _export(model: str, layout: str) -> Job:
    target = f"{{out}}/{model}.{layout}"
    return Job(f"export {{models}}/{model} --format {layout} --to {target}", target)


_CLASSIFIER = "--model classifier --epochs {epochs}"
_TUNED_FASTTEXT = "fasttext_supervised.py {labelled} {out}/fasttext.bin {epochs}"

JOBS = {
    "tokenize": Job("tokenize {text}", most_mb=1000),
    "prepare": Job("prepare {text} --out {run}", "{run}", most_mb=1000),
    "pairs": _stage("pairs"),
    "cooccurrence": _stage("cooccurrence"),
    "term_doc": _stage("term_doc"),
    "ngrams": _stage("ngrams", 1000),
    **dict(
        [
            _word2vec("skipgram", "", 1000),
            _word2vec("skipgram-300", "--dim 300", 10),
            _word2vec("skipgram-hs", "--loss hs"),
            _word2vec("skipgram-softmax", "--loss softmax", 0.1),
            _word2vec("cbow", "--model cbow"),
            _word2vec("cbow-hs", "--model cbow --loss hs", 10),
            _model(
                "fasttext",
                "--model fasttext --epochs {epochs}",
                peer="fasttext_vectors.py {tokens} {out}/fasttext.txt {epochs}",
            ),
            _model("glove", "--model glove --epochs {epochs}"),
            _model("svd", "--model svd"),
            _model("lsa", "--model lsa"),
            _model("ngram", "--model ngram", 1000),
            _model("classes", "--model classes", 10),
            _model("nnlm", "--model nnlm --epochs 1", 10),
            _model("cw", "--model cw --epochs 1", 10),
            _model("classifier", _CLASSIFIER, peer=f"{_TUNED_FASTTEXT} softmax"),
            *(
                _model(f"classifier-{loss}", f"{_CLASSIFIER} --loss {loss}", 10)
                for loss in ("ova", "hs", "ns")
            ),
            _model("bayes", "--model bayes"),
        ]
    ),
    "predict": Job("predict {models}/classifier {text}"),
    "evaluate-classifier": Job("evaluate {models}/classifier {text}"),
    "score-ngram": Job("score {models}/ngram {text}"),
    "score-classes": Job("score {models}/classes {text}", most_mb=10),
    "score-nnlm": Job("score {models}/nnlm {text}", most_mb=10),
    "keywords-tfidf": _keywords("tfidf", 1000),
    "keywords-textrank": _keywords("textrank"),
    "keywords-kmeans": Job(
        "keywords {run} --method kmeans --model skipgram", "{run}/keywords/kmeans"
    ),
    "new-keywords-tfidf": _new_keywords("tfidf"),
    "new-keywords-textrank": _new_keywords("textrank"),
    "vectorize-tfidf": Job("vectorize {run} --to {out}/v.npz", "{out}/v.npz"),
    "vectorize-mean": Job(
        "vectorize {run} --method mean --model skipgram --to {out}/v.npy", "{out}/v.npy"
    ),
    "similar": Job("similar {models}/skipgram the"),
    "analogy": Job("analogy {models}/skipgram the of and"),
    "evaluate": Job("evaluate {models}/skipgram {data}/eval/en"),
    "export-text": _export("skipgram", "word2vec"),
    "export-binary": _export("skipgram", "word2vec-bin"),
    "export-fasttext": _export("fasttext", "fasttext"),
    "export-arpa": _export("ngram", "arpa"),
    "import": Job("import {out}/skipgram.word2vec --to {out}/imported", "{out}/imported"),
    "report": Job("report {run}"),
    "run": Job("run {text} --out {out}/run --device cpu", "{out}/run", 10),
    "retrain": Job("retrain {text} --out {out}/nightly --device cpu", "{out}/nightly", 10),
    "releases": Job("releases {out}/nightly", most_mb=10),
}
ON_ONE_CORE_TOO = {
    *("tokenize", "prepare", "cooccurrence", "ngrams", "keywords-tfidf", "predict"),
    *("skipgram", "skipgram-hs", "cbow", "fasttext", "glove", "svd", "classifier", "nnlm", "cw"),
}
"""One for each training loop and kind of stage."""
