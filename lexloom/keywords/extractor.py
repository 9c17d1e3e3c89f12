"""Keywords of raw text, for applications."""

from collections.abc import Iterable, Sequence
from itertools import chain, pairwise
from typing import Any, NamedTuple

import numpy as np

from lexloom.arguments import settings_from, text_batches
from lexloom.errors import LexloomError
from lexloom.keywords.ranker import Found, Ranker
from lexloom.keywords.recipe import Recipe
from lexloom.keywords.settings import KeywordSettings
from lexloom.run_folder import RunFolder
from lexloom.storage import Place


class Keyword(NamedTuple):
    keyword: str
    score: float


class KeywordExtractor:
    """Finds what `lexloom keywords` finds. Safe to share between threads.

    `folder` is a run folder or a release, and is read only here. `settings` are the command's
    flags, such as `method="textrank"` or `top=5`.
    """

    def __init__(self, folder: Place, **settings: Any) -> None:
        self.settings = settings_from(KeywordSettings, settings)
        recipe = Recipe.resolve(RunFolder.open(folder), self.settings)
        self._tokenizer = recipe.tokenizer.build()
        self._ranker = Ranker(recipe)

    def extract(self, text: str, top: int | None = None, *, title: str = "") -> list[Keyword]:
        """One document's keywords, the best first."""
        return self.extract_batch([text], top, titles=[title])[0]

    def extract_batch(
        self, texts: Iterable[str], top: int | None = None, *, titles: Iterable[str] | None = None
    ) -> list[list[Keyword]]:
        """`extract` for each text, several times faster than one by one."""
        bodies = list(text_batches(texts))
        if titles is None:
            heads = [("",) * len(batch) for batch in bodies]
        else:
            heads = list(text_batches(titles, what="title"))
        if sum(map(len, heads)) != sum(map(len, bodies)):
            raise LexloomError("give one title for each text")
        results = []
        for some_heads, some_bodies in zip(heads, bodies, strict=True):
            fields = list(chain.from_iterable(zip(some_heads, some_bodies, strict=True)))
            found = self.rank_fields(fields, [2] * len(some_bodies), top)
            keywords = list(
                map(Keyword, found.keywords.to_pylist(), found.scores.tolist(), strict=True)
            )
            results += [keywords[start:stop] for start, stop in pairwise(found.starts.tolist())]
        return results

    def rank_fields(
        self, fields: Sequence[str], field_counts: Sequence[int], top: int | None = None
    ) -> Found:
        """Keywords as columns. Document i has the next `field_counts[i]` fields."""
        if top is not None:
            KeywordSettings.pick({"top": top})
        batch = self._tokenizer.encode(fields, np.array(field_counts, np.int64))
        return self._ranker.rank(batch, top)
