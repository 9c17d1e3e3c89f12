"""Labelled text in three scripts, mixed from the two Wikipedia corpora."""

import math
import string
from itertools import cycle
from pathlib import Path

from benchmarks.scale import grow

LABELS = 20
LARGEST_ORIGINAL_BYTES = 100_000_000
_RUN_BYTES = 2000
_CYRILLIC = "абцдефгхийклмнопярстувшжыз"
_TO_CYRILLIC = str.maketrans(string.ascii_letters, _CYRILLIC + _CYRILLIC.upper())


def write_mixed_text(english: Path, chinese: Path, target: Path, size: int) -> None:
    """Runs of English, Chinese, and English spelled in Cyrillic. Each run has one label."""
    original = target if size <= LARGEST_ORIGINAL_BYTES else target.with_suffix(".original")
    with english.open() as en, chinese.open() as zh, original.open("wb") as output:
        for number, (source, table) in enumerate(cycle([(en, {}), (zh, {}), (en, _TO_CYRILLIC)])):
            for line in source.readlines(_RUN_BYTES if source is en else _RUN_BYTES // 3):
                output.write(f"__label__{number % LABELS} {line.translate(table)}".encode())
            if output.tell() >= min(size, LARGEST_ORIGINAL_BYTES):
                break
    if original != target:
        grow(original, target, math.ceil(size / LARGEST_ORIGINAL_BYTES))
