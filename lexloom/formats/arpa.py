"""Write an n-gram model in the ARPA format, which KenLM and SRILM read."""

from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lexloom.columns import flat_bytes, strings
from lexloom.errors import LexloomError
from lexloom.language.ngram import NgramModel
from lexloom.model_files import StoredModel
from lexloom.threads import map_ahead

_LINES_AT_ONCE = 1 << 16


def write(stored: StoredModel, stream: BinaryIO) -> None:
    if stored.interface != "ngram":
        raise LexloomError(f"{stored.stage.folder} is not an n-gram model, so has no ARPA form")
    model = NgramModel(stored)
    names, levels = strings(model.symbols.names), model.trie.levels.tolist()
    if model.order == 1:  # KenLM refuses a file that has no section for bigrams.
        levels.append(levels[-1])
    stream.write(b"\\data\\\n")
    stream.writelines(b"ngram %d=%d\n" % each for each in enumerate(np.diff(levels), 1))

    def lines(nodes: range) -> np.ndarray:
        return flat_bytes(_lines(model, names, nodes))[1]

    for order in range(1, len(levels)):
        stream.write(b"\n\\%d-grams:\n" % order)
        nodes = range(levels[order - 1], levels[order])
        blocks = (nodes[at : at + _LINES_AT_ONCE] for at in range(0, len(nodes), _LINES_AT_ONCE))
        stream.writelines(block.data for block in map_ahead(lines, blocks))
    stream.write(b"\n\\end\\\n")


def _lines(model: NgramModel, names: pa.Array, block: range) -> pa.Array:
    trie, arrays, nodes = model.trie, model.stored.arrays, np.arange(block.start, block.stop)
    words = [names.take(trie.oldest[nodes])]
    while nodes[0] >= trie.levels[1]:
        nodes = trie.children.searchsorted(nodes, "right") - 1
        words.append(names.take(trie.oldest[nodes]))
    probabilities, backoffs = (
        pa.array(arrays[name][block.start : block.stop]).cast(pa.string())
        for name in ("log10_probabilities", "log10_backoffs")
    )
    fields = [probabilities, pc.binary_join_element_wise(*words, " ")]
    line = pc.binary_join_element_wise(*fields, *([backoffs] if len(backoffs) else []), "\t")
    return pc.binary_join_element_wise(line, "", "\n")
