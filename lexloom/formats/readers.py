"""Read word2vec text and binary, GloVe text and fastText `.vec`, quirks and all."""

import codecs
import io
import logging
import re
import statistics
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, takewhile
from typing import BinaryIO, Literal, NamedTuple

import numpy as np
import pyarrow as pa
from pyarrow import csv

from lexloom.errors import LexloomError
from lexloom.word_index import without_spaces

log = logging.getLogger(__name__)

type Layout = Literal["word2vec", "word2vec-bin", "glove"]

MAX_LINE_BYTES = 1 << 22
MAX_WORD_BYTES = 1 << 16
_BLOCK_BYTES = 1 << 23
_MOST_NUMBERS_IN_WORD = 2
_HEADER = re.compile(rb"[ \t]*(\d{1,18})[ \t]+(\d{1,18})\s*")
_CONTROL_CODE = re.compile(rb"[\x00-\x08\x0e-\x1f]")


class Block(NamedTuple):
    places: list[int]
    """Each word's line or, in a binary file, its entry."""
    words: list[bytes]
    vectors: np.ndarray


@dataclass(frozen=True)
class VectorFile:
    stream: BinaryIO
    name: str
    encoding: str = "utf-8"
    replace_invalid: bool = False

    def read(
        self, layout: Layout | None = None, limit: int | None = None
    ) -> tuple[Layout, list[str], np.ndarray]:
        """The layout, which the content decides by default, and the first `limit` entries."""
        first = self.stream.readline(MAX_LINE_BYTES).removeprefix(codecs.BOM_UTF8)
        header = None if layout == "glove" else _HEADER.fullmatch(first)
        if layout and layout != "glove" and not header:
            raise self._fault("line", 1, "expected the number of words and their dimension")
        ahead = self.stream.read(MAX_WORD_BYTES)
        if not header:
            layout, promised = "glove", None
            ahead = first + ahead + self.stream.readline(MAX_LINE_BYTES)
            blocks = self._text_blocks(ahead, _commonest_dimension(ahead), 1, limit)
        else:
            promised, dim = map(int, header.groups())
            if not 0 < 4 * dim <= MAX_LINE_BYTES:
                raise self._fault("line", 1, f"{dim} cannot be the dimension")
            layout = layout or ("word2vec-bin" if _is_binary(ahead, dim) else "word2vec")
            if layout == "word2vec":
                blocks = self._text_blocks(ahead, dim, 2, limit, promised)
            else:
                blocks = self._binary_blocks(ahead, dim, limit)
        unit = "entry" if layout == "word2vec-bin" else "line"
        words, vectors, found = self._collect(blocks, unit)
        if promised not in (None, found) and found != limit:
            log.warning(
                f"{self.name}, line 1: the header says {promised:,} words, but there are {found:,}"
            )
        return layout, words, vectors

    def _collect(self, blocks: Iterator[Block], unit: str) -> tuple[list[str], np.ndarray, int]:
        """The distinct words, their vectors, and how many entries there were."""
        seen: dict[str, int] = {}
        numbers = bytearray()  # It grows in place, where joining arrays would hold them twice.
        found = 0
        repeats: list[str] = []
        for places, spellings, vectors in blocks:
            # Lengths are squared in every query, so those must be finite too.
            finite = np.isfinite(np.einsum("ij,ij->i", vectors, vectors))
            if not finite.all():
                raise self._fault(unit, places[finite.argmin()], "a number is not finite, or huge")
            words = self._decode(spellings, places, unit)
            is_new = [seen.setdefault(w, p) == p for w, p in zip(words, places, strict=True)]
            if not all(is_new) and not repeats:
                again = is_new.index(False)
                repeats.append(f"{unit} {places[again]} repeats {words[again]!r}")
            numbers += (vectors if all(is_new) else vectors[is_new]).ravel().data
            found += len(places)
        if not seen:
            raise LexloomError(f"{self.name} holds no vectors")
        if repeats:
            log.warning(
                f"{self.name}, {repeats[0]}; kept each word's first vector, "
                f"and dropped {found - len(seen):,}"
            )
        return list(seen), np.frombuffer(numbers, "<f4").reshape(len(seen), -1), found

    def _decode(self, spellings: list[bytes], places: list[int], unit: str) -> list[str]:
        words = []
        errors = "replace" if self.replace_invalid else "strict"
        for spelling, place in zip(spellings, places, strict=True):
            try:
                words.append(without_spaces(spelling.decode(self.encoding, errors)))
            except UnicodeDecodeError:
                advice = "name the file's encoding with --encoding, or pass --replace-invalid"
                raise self._fault(unit, place, f"not valid {self.encoding}; {advice}") from None
        return words

    def _text_blocks(
        self, ahead: bytes, dim: int, number: int, limit: int | None, promised: int = 0
    ) -> Iterator[Block]:
        found = 0
        while found != limit and (text := ahead + self.stream.read(_BLOCK_BYTES)):
            ahead, tail = b"", self.stream.readline(MAX_LINE_BYTES)
            places, words, rows = [], [], []
            line = b""
            for line in io.BytesIO(text + tail):
                if len(line) >= MAX_LINE_BYTES:
                    raise self._fault("line", number, f"longer than {MAX_LINE_BYTES >> 20} MB")
                word, _, row = line.rstrip().partition(b" ")
                if word or row:
                    is_plain = word and row and row.count(b" ") == dim - 1 and b"\t" not in line
                    if not is_plain or row.startswith(b" "):
                        word, row = self._split_odd_line(line, dim, number)
                    places.append(number)
                    words.append(word)
                    rows.append(row)
                    found += 1
                number += 1
                if found == limit:
                    break
            if not line.endswith(b"\n") and found < promised:
                fault = f"the file is cut short, at word {found:,} of {promised:,}"
                raise self._fault("line", number - 1, fault)
            if rows:
                yield Block(places, words, self._parse_numbers(rows, dim, places))

    def _split_odd_line(self, line: bytes, dim: int, number: int) -> tuple[bytes, bytes]:
        """Count the numbers from the right, since the word may hold spaces."""
        fields = line.split()
        extra, numbers = fields[1:-dim], fields[-dim:]
        if len(fields) == dim and line[:1] in b" \t" and _is_number(fields[0]):
            return b" ", b" ".join(numbers)  # The word is itself white space.
        holds_another_entry = sum(map(_is_number, extra)) >= max(dim, _MOST_NUMBERS_IN_WORD + 1)
        has_too_many = holds_another_entry or (extra and _could_be_among(extra[-1], numbers))
        if len(fields) <= dim or has_too_many:
            fault = f"expected a word and {dim} numbers, but found {len(fields)} fields in all"
            raise self._fault("line", number, fault)
        return b" ".join(fields[:-dim]), b" ".join(numbers)

    def _parse_numbers(self, rows: list[bytes], dim: int, places: list[int]) -> np.ndarray:
        names = [str(column) for column in range(dim)]
        try:
            table = csv.read_csv(
                pa.BufferReader(b"\n".join(rows)),
                csv.ReadOptions(column_names=names, block_size=MAX_LINE_BYTES),
                csv.ParseOptions(delimiter=" ", quote_char=False),
                csv.ConvertOptions(column_types=dict.fromkeys(names, pa.float32()), null_values=[]),
            )
        except pa.ArrowInvalid:
            table = None
        if table is not None and len(table) == len(rows):
            return np.concatenate([batch.to_tensor().to_numpy() for batch in table.to_batches()])
        if len(rows) == 1:
            odd = next((field for field in rows[0].split() if not _is_number(field)), rows[0])
            shown = odd[:40].decode(self.encoding, "replace")
            raise self._fault("line", places[0], f"expected {dim} numbers, but found {shown!r}")
        half = len(rows) // 2  # Arrow does not say which row it refused.
        halves = slice(half), slice(half, None)
        return np.concatenate([self._parse_numbers(rows[h], dim, places[h]) for h in halves])

    def _binary_blocks(self, data: bytes, dim: int, limit: int | None) -> Iterator[Block]:
        """An entry is a word, a space and the floats. Some writers add a line feed."""
        size, found = 4 * dim, 0
        while found != limit:
            more = self.stream.read(_BLOCK_BYTES)
            data, start = data + more, 0
            words, rows = [], []
            while found != limit:
                space = data.find(b" ", start, start + MAX_WORD_BYTES)
                if space < 0 or space + size >= len(data):
                    break
                found += 1
                words.append(data[start:space].lstrip(b"\n"))
                if not words[-1] or b"\0" in words[-1] or b"\n" in words[-1]:
                    raise self._fault("entry", found, _OUT_OF_STEP)
                start = space + 1 + size
                rows.append(data[space + 1 : start])
            if words:
                vectors = np.frombuffer(b"".join(rows), "<f4").reshape(-1, dim)
                yield Block(list(range(found - len(words) + 1, found + 1)), words, vectors)
            data = data[start:]
            if found != limit and len(data) > MAX_WORD_BYTES + size:
                raise self._fault("entry", found + 1, _OUT_OF_STEP)
            if not more:
                if found != limit and data.strip():
                    raise self._fault("entry", found + 1, "the file is cut short")
                return

    def _fault(self, unit: str, place: int, fault: str) -> LexloomError:
        return LexloomError(f"{self.name}, {unit} {place}: {fault}")


_OUT_OF_STEP = "no word starts here; the header's dimension is wrong, or a word holds a space"


def _is_binary(ahead: bytes, dim: int) -> bool:
    fields = ahead.lstrip().partition(b"\n")[0].split()
    if len(fields) > dim and all(map(_is_number, fields[-dim:])):
        return False
    first_floats = ahead.partition(b" ")[2][: 4 * dim]
    return bool(_CONTROL_CODE.search(ahead)) or not first_floats.partition(b"\n")[0].isascii()


def _commonest_dimension(text: bytes) -> int:
    """Without a header, the first lines vote, as one of them may be odd."""
    lines = islice(filter(None, map(bytes.split, text.split(b"\n"))), 25)
    votes = [len(list(takewhile(_is_number, fields[:0:-1]))) for fields in lines]
    return statistics.mode(filter(None, votes)) if any(votes) else 1


def _is_number(field: bytes) -> bool:
    try:
        float(field)
    except ValueError:
        return False
    return True


def _could_be_among(field: bytes, numbers: list[bytes]) -> bool:
    """Whether this is one number too many, rather than the end of `route 66` or `web 2.0`."""
    return _is_number(field) and 2 * len(field) > min(map(len, numbers))
