"""Archives, encodings and streams of lines."""

import bz2
import gzip
import io
import lzma
import os
import random
import sys
from compression import zstd

import pytest

from lexloom.errors import LexloomError
from lexloom.reading import limits
from lexloom.reading.text_files import line_batches, read_lines
from lexloom.storage import locate
from tests.reading.support import read, refusal

PACKERS = {"gz": gzip.compress, "bz2": bz2.compress, "xz": lzma.compress, "zst": zstd.compress}
LINES = [f"line {random.Random(number).random()} 中文" for number in range(400)]
CONTENT = "".join(f"{line}\n" for line in LINES).encode()


@pytest.mark.parametrize("extension", PACKERS)
def test_members_are_joined_even_inside_a_character(write, tmp_path, extension):
    pack, cut = PACKERS[extension], CONTENT.index("中".encode()) + 1
    members = pack(CONTENT[:cut]) + pack(b"") + bytes(4) + pack(CONTENT[cut:]) + bytes(8)
    path = write(f"a.txt.{extension}", members)
    result = read(path, size=1000, scratch=locate(tmp_path / "scratch"))
    assert result.texts == read_lines(path) == LINES
    assert result.units == read(write("a.txt", CONTENT), size=1000).units > 10


def test_gzip_under_a_plain_name_as_object_stores_keep_it(write):
    path = write("a.txt", gzip.compress(CONTENT))
    assert read(path, size=1000).texts == read_lines(path) == LINES


@pytest.mark.parametrize("extension", PACKERS)
def test_content_far_larger_than_its_archive_is_whole(write, extension):
    path = write(f"a.{extension}", PACKERS[extension]((b"a" * 999 + b"\n") * 2500) * 2)
    assert read(path).texts == ["a" * 999] * 5000


@pytest.mark.parametrize("extension", PACKERS)
def test_a_truncated_archive_stops_the_run_wherever_it_is_cut(write, extension):
    member = PACKERS[extension](CONTENT)
    for length in 0, 1, len(member) // 2, len(member) - 1, len(member) + 2, 2 * len(member) - 1:
        path = write(f"a.{extension}", (2 * member)[:length])
        message = refusal(path, max_bad_records=1000)
        assert message.startswith(f"{path}, line ")
        assert "the archive is truncated" in message


@pytest.mark.parametrize("extension", PACKERS)
def test_a_damaged_later_member_is_not_taken_for_the_end(write, extension):
    member = PACKERS[extension](CONTENT)
    path = write(f"a.{extension}", member + b"X" + member[1:])
    assert "line 401: the archive is damaged" in refusal(path)


@pytest.mark.parametrize(
    ("content", "line"),
    [
        (b"fine\n" + "北京\n".encode("gbk"), 2),
        ("plain words\n".encode("utf-16"), 1),
        ("plain words\n".encode("utf-16-le"), 1),
        ("fine\nfine\n北".encode()[:-1], 3),
    ],
)
def test_undecodable_bytes_name_the_file_the_line_and_the_flag(write, content, line):
    path = write("a.txt", content)
    expected = f"{path}, line {line}: not valid utf-8; name the file's encoding with --encoding"
    assert refusal(path, size=4).startswith(expected)
    with pytest.raises(LexloomError) as caught:
        read_lines(path)
    assert str(caught.value).startswith(expected)


def test_stray_bytes_in_any_encoding_cost_one_record(write):
    path = write("a.txt", "北京\n".encode("gbk") + b"\x81\n" + "上海".encode("gbk"))
    assert "line 2: not valid gbk" in refusal(path, encoding="GBK")
    assert read(path, encoding="gbk", max_bad_records=1).texts == ["北京", "上海"]


def test_a_wrong_encoding_is_refused(write):
    path = write("a.txt", "words")
    for encoding in "klingon", "base64":
        assert refusal(path, encoding=encoding) == f"--encoding {encoding}: no such encoding"
    assert "not valid utf-16" in refusal(path, encoding="utf-16")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "big5"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_standard_input_keeps_every_line(monkeypatch, encoding, end):
    lines = ["上", "", "a b", "許"]
    for last_end in end, "":
        data = (end.join(lines) + last_end).encode(encoding)
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
        assert [line for batch in line_batches("-", encoding) for line in batch] == lines


def test_a_line_is_served_before_the_next_arrives(monkeypatch):
    reading, writing = os.pipe()
    with os.fdopen(reading) as pipe, os.fdopen(writing, "wb", buffering=0) as sender:
        monkeypatch.setattr(sys, "stdin", pipe)
        batches = line_batches(None)
        sender.write(b"one\ntw")
        assert next(batches) == ["one"]
        sender.write(b"o\n")
        assert next(batches) == ["two"]


def test_an_endless_line_is_refused(write, monkeypatch):
    monkeypatch.setattr(limits, "RECORD_BYTES", 100)
    with pytest.raises(LexloomError, match="line 2: the line is longer than the limit"):
        read_lines(write("a.txt", "a\n" + "b" * 200))
