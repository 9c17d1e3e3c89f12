"""Every model of unlabelled text, with its defaults, on `en_wiki.txt` less its last 1% of lines."""

import argparse
import json
from functools import cached_property
from itertools import islice
from pathlib import Path

import lexloom
from benchmarks.harness import Bench, Measured, benchmark, copy_head, in_sequence, measure, report

ROWS = ["ngram", "kenlm", "nltk", "classes", "nnlm", "cw", "vectors"]
VECTOR_MODELS = ["skipgram", "cbow", "fasttext", "glove", "svd", "lsa"]
HELD_OUT_SHARE = 0.01
NLTK_SAMPLE_BYTES = 5_000_000


def split_corpus(corpus: Path) -> tuple[Path, Path]:
    """Write the training lines and the held-out tail beside the corpus."""
    train, test = corpus.with_suffix(".train"), corpus.with_suffix(".test")
    with corpus.open("rb") as lines, train.open("wb") as head, test.open("wb") as tail:
        count = sum(1 for _ in lines)
        lines.seek(0)
        head.writelines(islice(lines, round(count * (1 - HELD_OUT_SHARE))))
        tail.writelines(lines)
    return train, test


class Rows:
    def __init__(self, bench: Bench, corpus: Path, kenlm: Path | None = None) -> None:
        self.bench, self._kenlm, self.run = bench, kenlm, corpus.with_suffix(".run")
        self.train, self.test = split_corpus(corpus)

    @cached_property
    def trigram(self) -> tuple[Measured, Measured]:
        """Counting from raw text, and smoothing."""
        counting = self.bench.lexloom("prepare", self.train, "--out", self.run, "--with", "ngrams")
        return counting, self.bench.lexloom("train", self.run, "--model", "ngram")

    def ngram(self) -> None:
        counting, smoothing = self.trigram
        report("prepare --with ngrams", counting)
        report("trigram", smoothing, perplexity=self._perplexity("ngram"))
        bigram = self._train("bigram", "--model", "ngram", "--order", 2)
        report("bigram", bigram, perplexity=self._perplexity("bigram"))

    def kenlm(self) -> None:
        if not self._kenlm:
            return print("kenlm | skipped: give --kenlm")
        ours, bench, model = in_sequence(*self.trigram), self.bench, self.run / "models/ngram"
        train, test = self._for_peers(self.train), self._for_peers(self.test)
        theirs, exported = bench.work / "kenlm.arpa", bench.work / "lexloom.arpa"
        options = ["-o", 3, "--discount_fallback", "-S", "4G", "-T", bench.work]
        peer = measure([self._kenlm / "lmplz", *options, "--text", train, "--arpa", theirs])
        query = self._kenlm_query(theirs, test)
        perplexities = {"perplexity": self._perplexity("ngram"), "KenLM's": query.output.split()[3]}
        report("raw text to a trigram model", ours, peer, **perplexities)
        report("export", bench.lexloom("export", model, "--format", "arpa", "--to", exported))

        binary = bench.work / "kenlm.binary"
        measure([self._kenlm / "build_binary", theirs, binary])
        scoring = bench.lexloom("score", model, self.train, "--summary")
        report("score the training text", scoring, self._kenlm_query(binary, train))

        loaded = lexloom.load(model)
        with self.test.open() as lines:
            expected = [log for line in lines for _, log in loaded.word_scores(line)]
        by_word = self._kenlm_query(exported, self._for_peers(self.test, "<unk>"), "word").output
        found = [float(event.split()[-1]) for event in by_word.split("\t") if event.strip()]
        errors = [abs(log - other) for log, other in zip(expected, found, strict=True)]
        print(f"KenLM reading our file | largest difference in {len(errors):,} | {max(errors):.1e}")

    def nltk(self) -> None:
        sample = copy_head(self.train, self.bench.work / "sample.txt", NLTK_SAMPLE_BYTES)
        small = Rows(self.bench, sample)
        ours = in_sequence(*small.trigram, small._score("ngram"))
        peer = self.bench.peer("nltk_trigram.py", *map(small._for_peers, (small.train, small.test)))
        perplexities = {"perplexity": small._perplexity("ngram"), "NLTK's": peer.output.strip()}
        report("train and score a sample", ours, peer, **perplexities)

    def classes(self) -> None:
        for name, flags in ("classes", []), ("bins", ["--passes", 0]):
            trained = self._train(name, "--model", "classes", "--classes", 200, *flags)
            report(name, trained, perplexity=self._perplexity(name))

    def nnlm(self) -> None:
        trained = self._train("nnlm", "--model", "nnlm")
        mixed = self._perplexity("nnlm", "--mix", self.run / "models/ngram")
        scores = self.bench.score(self.run / "models/nnlm", "en")
        report("nnlm", trained, perplexity=self._perplexity("nnlm"), mixed=mixed, **scores)
        report("nnlm, score the tail", self._score("nnlm"))

    def cw(self) -> None:
        self._score_vectors("cw")

    def vectors(self) -> None:
        assert self.trigram
        for stage in "cooccurrence", "term_doc":
            report(
                stage, self.bench.lexloom("prepare", self.train, "--out", self.run, "--with", stage)
            )
        for name in VECTOR_MODELS:
            self._score_vectors(name)

    def _score_vectors(self, name: str) -> None:
        trained = self._train(name, "--model", name)
        report(name, trained, **self.bench.score(self.run / "models" / name, "en"))

    def _train(self, name: str, *flags: object) -> Measured:
        assert self.trigram
        return self.bench.lexloom("train", self.run, "--name", name, "--device", "cpu", *flags)

    def _score(self, name: str, *flags: object) -> Measured:
        model = self.run / "models" / name
        return self.bench.lexloom("score", model, self.test, "--summary", "--json", *flags)

    def _perplexity(self, name: str, *flags: object) -> float:
        return round(json.loads(self._score(name, *flags).output)["perplexity"], 2)

    def _for_peers(self, text: Path, unknown: str = "UNKNOWN") -> Path:
        """Our tokens, with one word in place of all that are outside our vocabulary."""
        tokens, words = (
            self.bench.tokens(text),
            set(lexloom.load(self.run / "models/ngram").stored.words),
        )
        path = text.with_name(f"{text.name}.{unknown.strip('<>')}")
        with tokens.open() as lines, path.open("w") as output:
            for line in lines:
                print(*(word if word in words else unknown for word in line.split()), file=output)
        return path

    def _kenlm_query(self, model: Path, text: Path, detail: str = "summary") -> Measured:
        assert self._kenlm
        with text.open("rb") as lines:
            return measure([self._kenlm / "query", "-v", detail, model], stdin=lines)


def compile_kernels(bench: Bench) -> None:
    sample, run = Path(__file__).parent.parent / "examples/sample_en.txt", bench.work / "warm"
    models = [f"--model={name}" for name in ("ngram", "classes", "nnlm", "cw", *VECTOR_MODELS)]
    bench.lexloom("run", sample, "--out", run, *models)
    for name in "ngram", "nnlm":
        bench.lexloom("score", run / "models" / name, sample)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", choices=ROWS, help="default: all")
    parser.add_argument("--kenlm", type=Path, help="holds lmplz, build_binary and query")
    with benchmark(parser) as (bench, arguments):
        compile_kernels(bench)
        rows = Rows(bench, bench.corpus("en_wiki.txt"), arguments.kenlm)
        for name in arguments.rows or ROWS:
            getattr(rows, name)()


if __name__ == "__main__":
    main()
