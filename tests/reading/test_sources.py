import gzip
import os

import pytest

from lexloom.errors import LexloomError
from lexloom.reading import units
from lexloom.reading.settings import InputSettings
from lexloom.reading.sources import find_sources
from lexloom.run_folder import RunFolder
from tests.reading.support import read, refusal


@pytest.fixture
def data(write, tmp_path):
    folder = "my data [2026]"
    for name in "a.txt", "b[1].txt", "sub/a.txt", "_notes.md":
        write(f"{folder}/{name}", name)
    for name in ".DS_Store", ".git/a.txt", "_SUCCESS", "sub/~$book.xlsx":
        write(f"{folder}/{name}", b"\xff")
    RunFolder.claim(tmp_path / folder / "run")
    write(f"{folder}/run/models/m/words.txt", "never input")
    return tmp_path / folder


def test_a_folder_skips_and_counts_what_is_not_data(data):
    result = read(data)
    assert sorted(result.ids) == ["_notes.md:1", "a.txt:1", "b[1].txt:1", "sub/a.txt:1"]
    assert result.counters["dropped_hidden_files"] == 2
    assert result.counters["dropped_marker_files"] == 2
    assert result.counters["dropped_run_folders"] == 1


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("b[1].txt", ["b[1].txt"]),
        ("b[1]*", ["b[1].txt"]),
        ("[ab]*.txt", ["a.txt", "b[1].txt"]),
        ("*/?.txt", ["sub/a.txt"]),
        ("**/*.txt", ["a.txt", "b[1].txt", "sub/a.txt"]),
        ("s*", ["sub/a.txt"]),
        ("*", ["_notes.md", "a.txt", "b[1].txt", "sub/a.txt"]),
    ],
)
def test_globs(data, monkeypatch, pattern, expected):
    assert sorted(read(data / pattern).texts) == expected
    monkeypatch.chdir(data)
    assert sorted(read(pattern).texts) == expected


def test_a_glob_that_the_shell_expanded_gives_the_same(data):
    expanded = [path for path in data.iterdir() if not path.name.startswith(".")]
    assert sorted(read(*expanded).texts) == sorted(read(data).texts)


def test_a_tilde_means_home_unless_it_starts_the_name_of_a_file(write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(write("home/a.txt", "a").parent))
    write("~draft.txt", "b")
    write("~$book.xlsx", b"\xff")
    assert read("~/a.txt", "~draft.txt", "~$book.xlsx").texts == ["a", "b"]


def test_a_hidden_file_is_read_when_it_is_named(write, tmp_path):
    path = write(".cache/.a.txt", "a")
    assert read(path).texts == read(tmp_path / ".cache/.*").texts == ["a"]


def test_a_file_named_twice_is_read_once(data):
    assert read(data / "a.txt", data / "sub/../a.txt", data / "a*").texts == ["a.txt"]


def test_files_of_one_name_get_distinct_ids(write):
    paths = [write(name, "a") for name in ("x/in/a.txt", "y/in/a.txt", "z/a.txt", "z/b.txt")]
    assert read(*paths).ids == ["x/in/a.txt:1", "y/in/a.txt:1", "z/a.txt:1", "b.txt:1"]


def test_a_file_name_need_not_be_unicode(write, tmp_path):
    write(os.fsdecode("北.txt".encode("gbk")), "a")
    assert read(tmp_path).ids == ["\\udcb1\\udcb1.txt:1"]


def test_inputs_that_give_nothing(data, tmp_path):
    (tmp_path / "empty").mkdir()
    assert refusal(data / "c.txt") == f"{data}/c.txt: no such file, or an empty folder or a pipe"
    assert "no such file, or an empty folder" in refusal(data, tmp_path / "empty")
    assert refusal(data / "*.csv") == f"{data}/*.csv: the pattern matches no file"
    assert "nothing but hidden files, markers or run folders" in refusal(data / "run")
    assert "an INPUT is empty" in refusal("")


def test_small_files_are_grouped_so_that_a_change_stays_local(write, tmp_path):
    for number in range(0, 3000, 2):
        write(f"{number:04d}.txt", f"text {number}")

    def groups():
        return {group.fingerprint for group in find_sources([tmp_path]).groups}

    before = groups()
    assert 2 < len(before) < 20
    write("0001.txt", "new")
    write("2000.txt", "changed, and longer")
    assert len(before - groups()) == 2
    assert len(read(tmp_path).texts) == 1501


def test_a_few_small_files_stay_apart(write, tmp_path):
    for number in range(10):
        write(f"{number}.txt", "text")
    assert len(find_sources([tmp_path]).groups) == 10


def test_the_size_of_an_archive_is_that_of_its_text_roughly(write):
    path = write("a.txt.gz", gzip.compress(b"text"))
    assert find_sources([path]).size == 3 * path.stat().st_size


def test_a_file_that_changes_between_splitting_and_reading_is_refused(write):
    path, settings = write("a.txt", "a\nb\n"), InputSettings()
    (unit,) = units.split(find_sources([path]).groups[0], settings, None)
    write("a.txt", "new\na\nb\n")
    with pytest.raises(LexloomError, match="changed while it was being read"):
        units.read(unit, settings)


def test_read_all_counts_bad_records_across_files(write, caplog):
    paths = [write(f"{name}.txt", b"good\n\xff\n") for name in "ab"]
    with pytest.raises(LexloomError, match=r"b\.txt, line 2: .* more than --max-bad-records 1"):
        list(units.read_all(paths, InputSettings(max_bad_records=1)))
    with caplog.at_level("INFO", "lexloom"):
        list(units.read_all(paths, InputSettings(max_bad_records=2)))
    assert caplog.messages[-2:] == ["Read 2 documents from 2 files", "Dropped bad records: 2"]
