"""Write the IDF table as the `idf.txt` that `jieba.analyse.set_idf_path` loads."""

from typing import BinaryIO

from lexloom.run_folder import RunFolder
from lexloom.storage import Place


def write(folder: Place, stream: BinaryIO) -> None:
    """A word, one space and its IDF on each line. No word holds white space."""
    for shard in RunFolder.open(folder).stage("idf").shards:
        table = shard.read_columns(["word", "idf"])
        rows = zip(table["word"].to_pylist(), table["idf"].to_pylist(), strict=True)
        stream.write("".join(f"{word} {idf!r}\n" for word, idf in rows).encode())
