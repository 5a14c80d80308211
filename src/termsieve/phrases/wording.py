"""Which words can stand in a list of keywords, and which phrases are well formed."""

import re
from collections.abc import Container
from functools import cache
from typing import TypeAlias

import numpy as np
import Stemmer

from termsieve.base.arrays import Array, ratio, run_numbers
from termsieve.phrases.empty_words import LANGUAGES, empty_words, negations
from termsieve.phrases.families import Families, without_particle
from termsieve.tables.cells import CLASS, DOCS
from termsieve.tables.table import Table
from termsieve.text.characters import UNSPACED, character_flags
from termsieve.text.rules import EMOJI, LATEST_RULES, WORD_RULES

Words: TypeAlias = tuple[str, ...]  # a term, word by word

RULES = WORD_RULES[LATEST_RULES]  # keywords are never stored, so they have no use for older rules

# A list's coverage is its share of the words of all the documents, each counted once a document.
_SOME_COVERAGE = 0.01
_MAIN_COVERAGE = 0.03  # without the two commonest words
_FULL_COVERAGE = 0.1
_LEAST_WORDS = 5  # of a second language's list, before it counts as present
_SHARE_OF_LIST = 0.25  # languages share fewer of their words than this by chance
_COMMONEST = 40  # without a list, this many of the commonest words are suspected
_SHORT = 5  # characters
_TELLING_LIFT = 3
_BORROWED = {"and", "at", "for", "in", "of", "on", "the", "to", "with"}  # English titles turn up in any language
# Snowball's other stemmers cut one word in different places: takım to tak, but takımı to takım.
_WELL_STEMMED = {"english", "german", "french", "spanish", "italian", "portuguese", "dutch", "russian", "swedish"}
_MANY_FORMS = {"russian"}  # where the stemmer still leaves a word several stems
_WITHOUT_ENDINGS = {"chinese", "japanese", "thai", "vietnamese"}
# What a segmenter cuts off as words, too variously for a list: Japanese inflections, and drawn-out Thai letters.
_ENDING = re.compile(r"[ぁ-ゖ]{1,2}|([ก-ฮ])\1+")
_LETTER = re.compile(r"[^\W\d_]")
_FIRST_WORD_CHARACTER = "\u2e80"  # from here on, one character can be a word
_EMOJI = frozenset(chr(point) for low, high in EMOJI for point in range(low, high + 1))


class Wording:
    """Judges words by the languages that the corpus turns out to be in."""

    def __init__(self, words: list[str], table: Table) -> None:
        """Takes the commonest words, commonest first, with their table."""
        words = list(map(RULES.normalize, words))
        self.languages = _languages(words, table)
        self._empty = _BORROWED.union(*map(_empty_words, self.languages))
        self._negations = {RULES.normalize(word) for language in self.languages for word in negations(language)}
        covered = table.df[_among(words, self._empty)].sum()
        if covered < _FULL_COVERAGE * table.df.sum():  # the lists do not know this language
            suspects = [words[position] for position in _evenly_spread(table)]
            self._empty.update(word for word in suspects if len(word) <= _SHORT and not is_emoji(word[0]))
        self._main_language = _main_language(self.languages, words, table)
        self._is_content = cache(self._judge)

    def families(self) -> Families:
        """A new record of which words are forms of one another, for one list."""
        language = self._main_language
        if language in _WELL_STEMMED:
            return Families(Stemmer.Stemmer(language).stemWord, by_beginning=language in _MANY_FORMS)
        return Families(None, by_beginning=language not in _WITHOUT_ENDINGS, is_turkish=language == "turkish")

    def reads_well(self, words: Words) -> bool:
        """A term ends with a content word, and begins with one or with a negation."""
        if not self._is_content(words[-1]):
            return False
        return self._is_content(words[0]) or RULES.normalize(words[0]) in self._negations

    def _judge(self, word: str) -> bool:
        """False for a function word, a number, and a lone letter."""
        if is_emoji(word[:1]):
            return True
        word = RULES.normalize(word)
        if (
            word in self._empty
            or without_particle(word) in self._empty
            or not _LETTER.search(word)
            or _ENDING.fullmatch(word)
        ):
            return False
        if "'" in word:  # who'd
            return any(map(self._is_content, word.split("'")))
        return len(word) > 1 or word >= _FIRST_WORD_CHARACTER


def _languages(words: list[str], table: Table) -> list[str]:
    """The languages of the corpus or of any one class, the main one first."""
    df = table.df
    # Languages share spellings ("die", "war"), so each is judged on the words that no likelier one has claimed.
    unclaimed = {language: _among(words, _empty_words(language)) for language in LANGUAGES}
    found: list[str] = []
    while unclaimed:
        likeliest = max(unclaimed, key=lambda language: df[unclaimed[language]].sum())
        listed = unclaimed.pop(likeliest)
        is_main = not found and df[listed].sum() > _SOME_COVERAGE * df.sum()
        is_much_used = listed.sum() >= _SHARE_OF_LIST * len(_empty_words(likeliest))
        if is_main or is_much_used or _covers_corpus(listed, table) or _covers_a_class(listed, table):
            found.append(likeliest)
            unclaimed = {language: mask & ~listed for language, mask in unclaimed.items()}
    return found


def _main_language(languages: list[str], words: list[str], table: Table) -> str | None:
    """The first of the languages, unless it may have been taken for one without a list, as by the Finnish "on"."""
    if not languages:
        return None
    own_words = _empty_words(languages[0])
    listed = _among(words, own_words)
    is_much_used = listed.sum() >= _SHARE_OF_LIST * len(own_words)
    covers_much = table.df[listed][2:].sum() >= _MAIN_COVERAGE * table.df.sum()
    return languages[0] if is_much_used or covers_much else None


def _covers_corpus(listed: Array, table: Table) -> bool:
    """Whether the words under the mask `listed` are common enough to show that their language is present."""
    # The top two words may be a name or an abbreviation of the main language, such as "u" or "la".
    covered = table.df[listed][2:].sum()
    return bool(covered >= _SOME_COVERAGE * table.df.sum() and listed.sum() >= _LEAST_WORDS)


def _covers_a_class(listed: Array, table: Table) -> bool:
    """Whether the words under the mask `listed` show that some class is written in their language."""
    classes = table.cells[:, CLASS]
    docs = table.cells[:, DOCS]
    is_listed_cell = listed[run_numbers(table.offsets)]
    coverage = ratio(np.bincount(classes, docs * is_listed_cell), np.bincount(classes, docs))
    n_listed_words = np.bincount(classes, is_listed_cell)
    return bool(((coverage >= _FULL_COVERAGE) & (n_listed_words >= _LEAST_WORDS)).any())


def _evenly_spread(table: Table) -> Array:
    """The positions of the commonest words that lean far towards no class, as function words do in any language."""
    table = table.take(np.arange(min(_COMMONEST, len(table) // 25)))
    classes, docs = table.leading_classes()
    sizes = table.class_sizes[classes]
    share_in = ratio(docs, sizes)
    share_out = ratio(table.df - docs, table.n_docs - sizes)
    return np.flatnonzero(share_in <= _TELLING_LIFT * share_out)


def _among(words: list[str], chosen: Container[str]) -> Array:
    return np.array([word in chosen for word in words], bool)


@cache
def _empty_words(language: str) -> frozenset[str]:
    return frozenset(map(RULES.normalize, empty_words(language)))


def flags_of_character(character: str) -> int:
    """The flags of `text.characters`."""
    return int(character_flags(RULES)[ord(character)])


def is_unspaced(character: str) -> bool:
    """Whether it belongs to a script that is written without spaces. The empty string does not."""
    return not character.isascii() and bool(flags_of_character(character) & UNSPACED)


def is_emoji(character: str) -> bool:
    return character in _EMOJI


def joined(words: Words) -> str:
    """A phrase as it is read: with no space beside a word of a script that has none."""
    text = words[0]
    for word in words[1:]:
        needs_space = not (is_unspaced(text[-1:]) or is_unspaced(word[:1]))
        text += f" {word}" if needs_space else word
    return text
