"""`svd` and `lsa`: weigh a matrix shard by shard, and keep its leading singular vectors."""

import logging
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from lexloom.document_vectors import document_arrays
from lexloom.errors import LexloomError
from lexloom.shards import Shard
from lexloom.sparse_rows import SparseRows
from lexloom.threads import map_ahead
from lexloom.word_counts import inverse_document_frequency
from schemas import tables
from schemas.matrix_readers import read_document_rows, read_lower_triangle
from schemas.models.svd import LsaSettings, SvdSettings
from trainer import weightings
from trainer.job import TrainedModel, TrainingJob
from trainer.matrix_words import vector_model
from trainer.randomized_svd import Panel, StreamedMatrix
from trainer.sparse_blocks import symmetric_totals, transpose, without_zeros
from trainer.sparse_products import open_engine
from trainer.spill import Spill, SpilledBlock, scratch_file

log = logging.getLogger("lexloom.train")

_MOST_READERS = 4
"""Each holds a shard in several forms."""


def train(job: TrainingJob[Any]) -> TrainedModel:
    settings: SvdSettings | LsaSettings = job.settings
    is_lsa = isinstance(settings, LsaSettings)
    with scratch_file(job.run.work) as file, open_engine(job.device, job.threads) as engine:
        spill = Spill(file)
        panels = _document_panels(job, spill) if is_lsa else [_window_panel(job, spill)]
        matrix = StreamedMatrix(engine, len(job.vocabulary), panels)
        if not matrix.cells:
            raise _nothing_left(settings)
        left, values, iterations = matrix.svd(settings.dim, settings.seed)
        arrays = {"singular_values": values}
        if is_lsa:
            names = job.stages["tokens"].read(tables.TOKENS, ["doc_id"])["doc_id"]
            arrays |= document_arrays(names, matrix.project(left))
    if (rank := np.count_nonzero(values)) < settings.dim:
        log.warning("The matrix has rank %d, so the vectors' other axes are zero", rank)
    left *= values**settings.singular_power
    details = {"iterations": iterations, "vector_arrays": ["vectors", *["documents"] * is_lsa]}
    return vector_model(job, {"vectors": left}, arrays, details)


def _window_panel(job: TrainingJob[SvdSettings], spill: Spill) -> Panel:
    words, shards = len(job.vocabulary), job.stages["cooccurrence"].shards
    weigh = _window_weighting(job)

    def spill_both_ways(block: SparseRows) -> tuple[SpilledBlock, SpilledBlock]:
        block = without_zeros(block)
        return spill.keep(block), spill.keep(transpose(block, words))

    def read(shard: Shard) -> Panel:
        half = read_lower_triangle(shard)
        rows = half.row_of_each_cell()
        below = weigh(rows, half.cols, half.values)
        above = weigh(half.cols, rows, half.values) * (rows != half.cols)
        lower, lower_transposed = spill_both_ways(half._replace(values=below))
        upper_transposed, upper = spill_both_ways(half._replace(values=above))
        return Panel(words, [lower, upper], [lower_transposed, upper_transposed])

    parts = list(_read_all(job, read, shards))
    blocks = [block for part in parts for block in part.blocks]
    return Panel(words, blocks, [block for part in parts for block in part.transposed])


def _window_weighting(job: TrainingJob[SvdSettings]) -> weightings.Weighting:
    settings, words = job.settings, len(job.vocabulary)
    if settings.weighting == "counts":
        return lambda _words, _contexts, counts: counts
    if settings.weighting == "log":
        return lambda _words, _contexts, counts: np.log1p(counts)

    def totals_of(shard: Shard) -> np.ndarray:
        return symmetric_totals(read_lower_triangle(shard), words)

    totals = sum(_read_all(job, totals_of, job.stages["cooccurrence"].shards), np.zeros(words))
    if settings.weighting == "correlation":
        return weightings.correlation(totals)
    return weightings.ppmi(totals, settings.shift, settings.context_power)


def _document_panels(job: TrainingJob[LsaSettings], spill: Spill) -> list[Panel]:
    documents = job.stages["tokens"].manifest.counters["documents"]
    doc_counts = job.stages["vocab"].read(tables.VOCAB, ["doc_count"])["doc_count"].to_numpy()
    idf = inverse_document_frequency(doc_counts, documents)
    shards = job.stages["term_doc"].shards
    firsts = np.cumsum([0, *(shard.file.counters["documents"] for shard in shards)]).tolist()

    def read(index: int) -> Panel:
        rows, starts, cols, counts = read_document_rows(shards[index])
        if job.settings.weighting == "tfidf":
            counts = weightings.tfidf(starts, counts, idf[cols])
        block = without_zeros(SparseRows(rows - firsts[index], starts, cols, counts))
        by_word = spill.keep(transpose(block, len(idf)))
        return Panel(firsts[index + 1] - firsts[index], [by_word], [spill.keep(block)])

    return list(_read_all(job, read, range(len(shards))))


def _read_all[T, R](
    job: TrainingJob[Any], read: Callable[[T], R], each: Sequence[T]
) -> Iterator[R]:
    return map_ahead(read, each, min(job.threads, _MOST_READERS))


def _nothing_left(settings: SvdSettings | LsaSettings) -> LexloomError:
    reason = "no two words meet more often than chance"
    if isinstance(settings, LsaSettings):
        reason = "every word is in every document"
    elif settings.weighting == "ppmi" and settings.shift > 1:
        reason += f" by a factor of --shift {settings.shift}"
    return LexloomError(
        f"the matrix is empty under --weighting {settings.weighting}: {reason}; "
        "add text or use --weighting counts"
    )
