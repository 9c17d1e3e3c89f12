"""Read analogy and similarity sets in the layouts in which they are published."""

import csv
import heapq
import math
from itertools import zip_longest
from pathlib import PurePath

from lexloom.errors import LexloomError
from lexloom.evaluation.sets import AnalogySet, SimilaritySet
from lexloom.reading.compression import split_compression
from lexloom.reading.text_files import read_lines
from lexloom.storage import Place, locate


def read_test_set(path: Place, encoding: str = "utf-8") -> AnalogySet | SimilaritySet:
    """The content decides which kind of set a file is."""
    name = PurePath(split_compression(locate(path).name)[0]).stem
    lines = [
        (number, line.strip())
        for number, line in enumerate(read_lines(path, encoding), 1)
        if line.strip(" \t,") and not line.startswith("#")
    ]
    items = [_fields(line) for _, line in lines[:50] if not line.startswith(":")]
    if not items:
        raise LexloomError(f"{path} holds no analogies or word pairs")
    rated = sum(any(map(_is_number, item[2:])) and not _is_number(item[1]) for item in items)
    has_sections = lines[0][1].startswith(":")
    if has_sections or (len(items[0]) == 4 and 2 * rated < len(items)):
        return _read_analogies(name, lines, path)
    return _read_pairs(name, lines, path)


def _read_analogies(name: str, lines: list[tuple[int, str]], path: Place) -> AnalogySet:
    analogies, section = AnalogySet(name), ""
    for number, line in lines:
        if line.startswith(":"):
            section = line[1:].strip()
        elif len(words := _fields(line)) == 4:
            analogies.questions.append(words)
            analogies.sections.append(section)
        else:
            raise LexloomError(f"{path}, line {number}: an analogy needs four words")
    return analogies


def _read_pairs(name: str, lines: list[tuple[int, str]], path: Place) -> SimilaritySet:
    rows = [_fields(line) for _, line in lines]
    first, second, rating = _pair_columns(rows[1:] or rows)

    def is_rated(row: list[str]) -> bool:
        return len(row) > rating and _is_number(row[rating])

    if len(rows) > 1 and len(rows[0]) >= 3 and not is_rated(rows[0]):  # A header.
        lines, rows = lines[1:], rows[1:]
    similarities = SimilaritySet(name)
    for (number, _), row in zip(lines, rows, strict=True):
        if not is_rated(row):
            raise LexloomError(
                f"{path}, line {number}: expected two words and a rating, or four words"
            )
        similarities.pairs.append([row[first], row[second]])
        similarities.ratings.append(float(row[rating]))
    return similarities


def _pair_columns(rows: list[list[str]]) -> tuple[int, int, int]:
    """Those of the two words, and of the rating, which is the first number after them.

    Row numbers may come first. Tags, such as SimLex-999's parts of speech, vary less than words.
    """
    columns = list(zip_longest(*rows, fillvalue=""))
    texts: list[int] = []
    for index, cells in enumerate(columns):
        if 2 * sum(map(_is_number, cells)) < len(cells):
            texts.append(index)
        elif len(texts) >= 2:
            first, second = sorted(heapq.nlargest(2, texts, lambda i: len(set(columns[i]))))
            return first, second, index
    return 0, 1, 2


def _fields(line: str) -> list[str]:
    for separator in "\t,;":
        if separator in line and line.count(separator) >= 2:
            cells = next(csv.reader([line], delimiter=separator))
            return [stripped for cell in cells if (stripped := cell.strip())]
    return line.split()


def _is_number(text: str) -> bool:
    try:
        return math.isfinite(float(text))
    except ValueError:
        return False
