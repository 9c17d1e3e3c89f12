"""Work out what each spelling of a batch is, once, however often it occurs."""

from itertools import product
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import Stemmer

from lexloom.columns import strings
from lexloom.keywords.idf_table import IdfTable
from lexloom.keywords.recipe import Recipe
from lexloom.keywords.stop_phrases import StopPhrases
from lexloom.keywords.stray_particles import without_stray_particles
from lexloom.keywords.tagger import Tagger
from lexloom.keywords.word_classes import WordClass, class_of, has_content, listed_classes
from lexloom.stop_words import default_stop_words
from lexloom.tokenizer.characters import Kind, alphabet, code_points
from lexloom.tokens import Gap, TokenBatch
from lexloom.word_table import MISSING, Words, WordTable

WORD_SIZE = 2
"""A phrase's size is in Han characters, and any other word counts as this many."""
_ENTRY_SIZE = 4  # A user's entry is a whole term, however long or short.
_ACRONYMS_LIKE_STOP_WORDS = {"IT", "LED", "US", "WHO"}


class Spellings(NamedTuple):
    """An element for each spelling of a batch."""

    terms: np.ndarray
    """The same number for spellings that count as one: the same stem, or with --textbook, word."""
    han_lengths: np.ndarray
    sizes: np.ndarray
    idf: np.ndarray
    burstiness: np.ndarray
    """The log of how often a word occurs in those of the corpus's documents that have it."""
    letter_starts: np.ndarray
    letters: np.ndarray
    """The words' code points, each word followed by a line feed."""


class Text(NamedTuple):
    """A `TokenBatch` for kernels. The last four have an element for each token."""

    starts: np.ndarray
    title_lengths: np.ndarray
    spellings: Spellings
    tokens: np.ndarray
    gaps: np.ndarray
    classes: np.ndarray
    has_content: np.ndarray


class Lexicon:
    def __init__(self, recipe: Recipe) -> None:
        self._settings, self._tokenizer = recipe.settings, recipe.tokenizer
        self._idf = IdfTable(recipe.idf.shards, recipe.documents, recipe.settings.max_idf_words)
        self._tagger = Tagger(recipe.tokenizer, guess_unlisted=bool(recipe.settings.pos))
        self._selected = self._tagger.selection(recipe.settings.pos)
        own = recipe.stop_words
        self._own_stop_words = StopPhrases(own, recipe.tokenizer) if own else None
        self._default_stop_words = WordTable.of(
            strings(default_stop_words() if own is None else ())
        )
        listed = listed_classes()
        self._listed = WordTable.of(strings(list(listed)))
        self._listed_classes = np.array(list(listed.values()), np.uint8)
        cases = list(product(self._tagger.names, [False, True], [False, True]))
        self._class_of = np.array([class_of(*case) for case in cases], np.uint8)
        self._has_content = np.array([has_content(*case) for case in cases])

    def describe(self, batch: TokenBatch) -> tuple[Text, pa.Array]:
        """The batch for kernels, and the form in which to show each spelling."""
        if not self._settings.textbook and self._tokenizer.segmenter != "whitespace":
            batch = without_stray_particles(batch, self._tagger)
        words = strings(batch.words)
        lowered = [w.lower() for w in batch.words] if self._tokenizer.keep_case else batch.words
        lowered_column = strings(lowered) if self._tokenizer.keep_case else words
        flat = Words.of(lowered_column)
        letters = code_points("\n".join(["", *lowered, ""]))
        letter_starts = np.flatnonzero(letters == ord("\n")) + 1
        is_han_letter = alphabet(False).classify(letters) == Kind.HAN
        han_lengths = np.diff(np.cumsum(is_han_letter)[letter_starts - 1])
        is_han, is_single = han_lengths > 0, np.diff(letter_starts) == 2

        classes, content, is_entry = self._classify(batch, lowered, flat, is_han, is_single)
        counts, doc_counts = self._idf.look_up(words)
        idf = self._idf.textbook if self._settings.textbook else self._idf.smoothed
        terms = words if self._settings.textbook else _stems(lowered_column, is_han)
        sizes = np.where(is_entry, _ENTRY_SIZE, np.where(is_han, han_lengths, WORD_SIZE))
        spellings = Spellings(
            terms=terms.dictionary_encode().indices.to_numpy().copy(),
            han_lengths=han_lengths.astype(np.int32),
            sizes=sizes.astype(np.int32),
            idf=idf(doc_counts),
            burstiness=np.log((counts + 1) / (doc_counts + 1)),
            letter_starts=letter_starts,
            letters=letters,
        )
        tokens, gaps = np.array(batch.tokens, np.uint32), batch.gaps.copy()
        if self._tokenizer.segmenter == "whitespace":  # Those spaces are not the author's.
            han = is_han[tokens]
            gaps[:-1][han[:-1] & han[1:] & (gaps[:-1] == Gap.SPACE)] = Gap.NONE
        classes, content = classes.take(tokens), content.take(tokens)
        if self._own_stop_words:
            is_stopped = self._own_stop_words.find(flat, tokens, gaps)
            classes[is_stopped], content[is_stopped] = WordClass.EXCLUDED, False
        starts, titles = np.array(batch.starts, np.int64), np.array(batch.title_lengths, np.int64)
        text = Text(starts, titles, spellings, tokens, gaps, classes, content)
        return text, words if self._settings.textbook else strings(batch.spellings)

    def _classify(
        self,
        batch: TokenBatch,
        lowered: list[str],
        flat: Words,
        is_han: np.ndarray,
        is_single: np.ndarray,
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each spelling's class, whether it has content, and whether it is a user's entry."""
        everything, others = np.arange(len(lowered)), np.flatnonzero(~is_han)
        tags, is_entry = self._tagger.tag(lowered, flat, is_han)
        is_stop = self._default_stop_words.rows(flat, everything) != MISSING
        capitalized = [i for i in others.tolist() if _has_inner_capital(batch.spellings[i])]
        rows = self._listed.rows(flat, everything)
        for index in capitalized:
            if batch.spellings[index] in _ACRONYMS_LIKE_STOP_WORDS:
                tags[index] = self._tagger.names.index("n")
                is_stop[index], rows[index] = False, MISSING
        cases = 4 * tags + 2 * is_han + is_single
        classes, content = self._class_of[cases], self._has_content[cases]
        classes[is_stop], content[is_stop] = WordClass.FUNCTION, False
        classes[rows != MISSING] = self._listed_classes[rows[rows != MISSING]]
        is_name = is_entry.copy()
        if capitalized:
            is_name[capitalized] |= np.isin(
                classes[capitalized], [WordClass.NOUN, WordClass.PLURAL]
            )
        classes[is_name], content[is_name] = WordClass.NAME, True
        if self._settings.pos:
            content = self._selected[is_han.astype(int), tags] & (is_entry | ~is_stop)
            classes[content & (classes < WordClass.NOUN)] = WordClass.VERB
            classes[~content] = WordClass.EXCLUDED
        elif not self._settings.textbook:
            content &= classes >= WordClass.NOUN
            content &= (classes != WordClass.PARTICIPLE) & (classes != WordClass.PLAIN_MODIFIER)
        return classes, content, is_entry


def _has_inner_capital(spelling: str) -> bool:
    return not spelling.islower() and not spelling.istitle() and spelling != spelling.lower()


def _stems(words: pa.Array, is_han: np.ndarray) -> pa.Array:
    if is_han.all():
        return words
    others = pa.array(~is_han)
    stemmer = Stemmer.Stemmer("english", 0)  # It has state, so threads cannot share one.
    stems = stemmer.stemWords(words.filter(others).to_pylist())
    return pc.replace_with_mask(words, others, strings(stems))
