"""Co-occurrences and GloVe against Stanford GloVe, and the SVD against scikit-learn."""

import argparse
import os
import shlex
import shutil
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
from scipy import sparse

from benchmarks.harness import Bench, Measured, benchmark, copy_head, measure, report
from lexloom.model_files import StoredModel

DIM, WINDOW, X_MAX, EPOCHS = 100, 10, 10, 15
# Stanford GloVe's times at these settings, as multiples of gensim's skip-gram on the same machine.
STATED_COUNTING, STATED_WHOLE = 0.11, 4.5
ROWS = ["cooccurrence", "glove", "default_glove", "svd", "lsa"]


@dataclass
class Matrices:
    bench: Bench
    stanford_folder: Path | None

    @property
    def corpus(self) -> Path:
        return self.bench.corpus("en_wiki.txt")

    def cooccurrence(self) -> None:
        peer = self.stanford[0]
        flags = ["--with", "cooccurrence", "--window", WINDOW]
        ours = self.bench.lexloom("prepare", self.corpus, "--out", self.fresh(), *flags)
        report("text to co-occurrences", ours, peer)

    def glove(self) -> None:
        peer, run = self.stanford[1], self.fresh()
        flags = ["--model", "glove", "--window", WINDOW, "--x-max", X_MAX, "--epochs", EPOCHS]
        ours = self.bench.lexloom("run", self.corpus, "--out", run, *flags, "--dim", DIM)
        scores = self.bench.score(run / "models/glove", "en")
        share = scores["questions-words"] / self.skipgram[1]["questions-words"]
        report("text to GloVe vectors", ours, peer, **scores, of_skipgram=round(share, 2))

    def default_glove(self) -> None:
        run, ours = self.train("glove", "cooccurrence")
        report("glove, defaults", ours, **self.bench.score(run / "models/glove", "en"))

    def svd(self) -> None:
        run, ours = self.train("svd", "cooccurrence")
        matrix = self.bench.work / "matrix.npz"
        # Commands inherit this process's peak memory, so another one must hold the matrix.
        with ProcessPoolExecutor(1) as process:
            process.submit(save_matrix, run, matrix).result()
        peer = self.bench.peer("sklearn_svd.py", matrix, DIM)
        seconds, *theirs = map(float, peer.output.split())
        values = StoredModel.open(run / "models/svd").arrays["singular_values"]
        # Both can only fall short of the true values, so more is better.
        energy = np.square(values).sum() / np.square(theirs).sum()
        scores = self.bench.score(run / "models/svd", "en")
        report("svd", ours, replace(peer, seconds=seconds), **scores, energy=round(energy, 4))

    def lsa(self) -> None:
        run, ours = self.train("lsa", "term_doc")
        report("lsa", ours, **self.bench.score(run / "models/lsa", "en"))

    def train(self, model: str, stage: str) -> tuple[Path, Measured]:
        run = self.fresh()
        counting = self.bench.lexloom("prepare", self.corpus, "--out", run, "--with", stage)
        report(f"text to {stage}, defaults", counting)
        return run, self.bench.lexloom("train", run, "--model", model)

    def fresh(self) -> Path:
        shutil.rmtree(self.bench.work / "run", ignore_errors=True)
        return self.bench.work / "run"

    def compile_kernels(self) -> None:
        sample = copy_head(self.corpus, self.bench.work / "sample.txt", 200_000)
        models = ["--model", "glove", "--model", "svd", "--model", "lsa", "--epochs", 1]
        self.bench.lexloom("run", sample, "--out", self.fresh(), *models)

    @cached_property
    def skipgram(self) -> tuple[Measured, dict[str, float]]:
        gensim, vectors = self.bench.gensim(self.bench.tokens(self.corpus))
        scores = self.bench.score(vectors, "en")
        report("gensim skip-gram", gensim, **scores)
        return gensim, scores

    @cached_property
    def stanford(self) -> tuple[Measured, Measured]:
        """Its first two programs, and all four."""
        if self.stanford_folder:
            return self.run_stanford(self.stanford_folder / "build")
        print("Stanford GloVe's times are stated multiples of gensim's; --stanford measures them.")
        seconds = self.skipgram[0].seconds
        return Measured(STATED_COUNTING * seconds, 0, ""), Measured(STATED_WHOLE * seconds, 0, "")

    def run_stanford(self, build: Path) -> tuple[Measured, Measured]:
        text = shlex.quote(str(self.bench.tokens(self.corpus)))
        commands = [
            f"vocab_count -min-count 5 < {text} > vocab",
            f"cooccur -memory 4 -vocab-file vocab -window-size {WINDOW} < {text} > cells",
            "shuffle -memory 4 < cells > shuffled",
            f"glove -input-file shuffled -vocab-file vocab -save-file stanford -write-header 1 "
            f"-vector-size {DIM} -x-max {X_MAX} -iter {EPOCHS} -threads {os.process_cpu_count()}",
        ]
        start = f"cd {shlex.quote(str(self.bench.work))} && {shlex.quote(str(build.resolve()))}/"
        seconds = [measure(["sh", "-c", start + command]).seconds for command in commands]
        print("Stanford GloVe scores", self.bench.score(self.bench.work / "stanford.txt", "en"))
        return Measured(sum(seconds[:2]), 0, ""), Measured(sum(seconds), 0, "")


def save_matrix(run: Path, path: Path) -> None:
    rows, cols, weights = (each.to_numpy() for each in pq.read_table(run / "cooccurrence").columns)
    words = pq.read_table(run / "vocab").num_rows
    sparse.save_npz(path, sparse.csr_array((weights, (rows, cols)), (words, words)), False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", choices=ROWS, help="all by default")
    parser.add_argument("--stanford", type=Path, help="a checkout of Stanford GloVe, after `make`")
    with benchmark(parser) as (bench, arguments):
        matrices = Matrices(bench, arguments.stanford)
        matrices.compile_kernels()
        for row in arguments.rows or ROWS:
            getattr(matrices, row)()


if __name__ == "__main__":
    main()
