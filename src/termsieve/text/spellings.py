"""How people wrote the words that are stored stemmed or normalised."""

import re
import sys
from collections import Counter, defaultdict
from collections.abc import Mapping

import numpy as np

from termsieve.base.arrays import Array, balanced_slices
from termsieve.base.threads import parallel_map
from termsieve.text.index import Index
from termsieve.text.options import TextOptions
from termsieve.text.rules import GERSHAYIM, WordRules
from termsieve.text.scan import JAPANESE_PREFIX
from termsieve.text.strings import Spans, Strings

# Of the invisible characters, only the joiners and the emoji selector are part of how a word looks.
_NO_PART_OF_A_SPELLING = re.compile("[\xad\u061c\u200e\u200f\u202a-\u202e\u2060-\u206f\ufeff]")
_EDGES = f"'\"\u2019\u200c\u200d{GERSHAYIM}{chr(JAPANESE_PREFIX)}"
_BYTES_AT_ONCE = 1 << 18


class Spellings:
    """Counts from which each term's commonest spelling is found. Like the tables, those of separate batches add.

    Attributes
    ----------
    stemmed : Counter
        The occurrences of each pair of a stem and a normalised word.
    respelt : Counter
        The occurrences of each piece of raw text that normalising changes in more than case, such as "straße".
    """

    def __init__(
        self, stemmed: Mapping[tuple[str, str], int] | None = None, respelt: Mapping[str, int] | None = None
    ) -> None:
        self.stemmed = Counter(stemmed)
        self.respelt = Counter(respelt)

    def __add__(self, other: "Spellings") -> "Spellings":
        larger, smaller = sorted((self, other), key=Spellings._size, reverse=True)
        total = Spellings(larger.stemmed, larger.respelt)
        total.stemmed.update(smaller.stemmed)
        total.respelt.update(smaller.respelt)
        return total

    def __sizeof__(self) -> int:
        return sys.getsizeof(self.stemmed) + sys.getsizeof(self.respelt)

    def _size(self) -> int:
        return len(self.stemmed) + len(self.respelt)

    def changes(self, terms: Strings, options: TextOptions, vocabulary: Strings, df: Array) -> dict[int, str] | None:
        """By position, how people most often wrote the terms that are stems or were written otherwise, if any are.

        `vocabulary` is every term that was counted, sorted. `df` gives the documents that hold each.
        """
        if options.analyzer != "word" or not (options.stem or self.respelt):
            return None
        if options.stem:
            spelt = self._unstemmed(terms.tolist())
            variants = self._variants(_words_in(spelt), options)
            return dict(enumerate(_with_usual_spellings(spelt, variants, self._occurrences())))

        are_few = len(terms) <= len(self.respelt)
        variants = self._variants(_words_in(terms.tolist()) if are_few else None, options)
        if not variants:
            return None
        positions = _terms_with_any(set(variants), terms)
        stored = terms.take(positions).tolist()
        uses = _least_uses(variants.keys() & _words_in(stored), stored, vocabulary, df)
        spelt = _with_usual_spellings(stored, variants, uses)
        changes = {at: new for at, old, new in zip(positions.tolist(), stored, spelt, strict=True) if new != old}
        return changes or None

    def _unstemmed(self, terms: list[str]) -> list[str]:
        """The terms with each stem replaced by its commonest word."""
        words = self.words_by_stem(_words_in(terms))
        return _with_words_replaced(terms, {stem: own[0] for stem, own in words.items()})

    def words_by_stem(self, stems: set[str] | None = None) -> dict[str, list[str]]:
        """The words of the given stems, or of all: the commonest first, and of equals the one that sorts first."""
        wanted = [
            (-count, word, stem) for (stem, word), count in self.stemmed.items() if stems is None or stem in stems
        ]
        words: dict[str, list[str]] = {}
        for _, word, stem in sorted(wanted):
            words.setdefault(stem, []).append(word)
        return words

    def _occurrences(self) -> Counter[str]:
        return Counter({word: count for (_, word), count in self.stemmed.items()})

    def _variants(self, words: set[str] | None, options: TextOptions) -> dict[str, Counter[str]]:
        """For those of the words, or of all, that were also written in other ways, the occurrences of each way."""
        rules = options.rules
        # Most pieces are plainly one word that nobody asked for, and are dropped before the costlier work.
        normal_pieces = rules.normalize("\0".join(self.respelt), options.lowercase).split("\0")
        pairs = zip(self.respelt, normal_pieces, strict=False)
        pieces = [piece for piece, normal in pairs if words is None or normal in words or not normal.isalnum()]

        written = _as_written("\0".join(pieces), rules, options.lowercase)
        normal = rules.normalize(written, options.lowercase)
        variants: dict[str, Counter[str]] = defaultdict(Counter)
        for piece, written_piece, normal_piece in zip(pieces, written.split("\0"), normal.split("\0"), strict=False):
            for spelling, word in zip(written_piece.split(" "), normal_piece.split(" "), strict=False):
                word = word.strip(_EDGES)
                spelling = spelling.strip(_EDGES)
                if spelling != word and (words is None or word in words):
                    variants[word][spelling] += self.respelt[piece]
        return variants


def with_changes(terms: Strings, changes: Mapping[int, str]) -> list[str]:
    """The terms as they are shown, from what `Spellings.changes` gave."""
    shown = terms.tolist()
    for position, spelling in changes.items():
        shown[position] = spelling
    return shown


def _terms_with_any(words: set[str], terms: Strings) -> Array:
    """The positions of the terms that hold one of the words."""
    wanted = Index.of(Strings.of(list(words)))

    def among(part: slice) -> Array:
        start = terms.offsets[part.start]
        text = terms.data[start : terms.offsets[part.stop]]
        ends = start + np.flatnonzero((text == 0) | (text == ord(" ")))
        starts = np.append(start, ends + 1)[:-1]
        is_wanted = wanted.find(Spans(terms.data, starts, ends)) >= 0
        return np.searchsorted(terms.offsets, starts[is_wanted], side="right") - 1

    return np.unique(np.concatenate(parallel_map(among, balanced_slices(terms.offsets, _BYTES_AT_ONCE))))


def _with_usual_spellings(terms: list[str], variants: dict[str, Counter[str]], uses: Counter[str]) -> list[str]:
    usual = {word: _commonest(word, uses[word], variants[word]) for word in variants.keys() & _words_in(terms)}
    return _with_words_replaced(terms, usual) if usual else terms


def _as_written(text: str, rules: WordRules, lowercase: bool) -> str:
    """Text with spaces around its emoji, in one case and one Unicode form, but with its own letters and marks."""
    text = rules.nfkc(_NO_PART_OF_A_SPELLING.sub("", text))
    if lowercase:
        text = text.replace("İ", "i").lower()
    return rules.separate(text.replace("\u2019", "'"))


def _least_uses(words: set[str], terms: list[str], vocabulary: Strings, df: Array) -> Counter[str]:
    """How often each word is known to occur: in as many documents as hold it, or hold one of the terms with it.

    Counting every plain word's occurrences would slow down all the text that has no variants.
    """
    phrases = [term for term in terms if " " in term and not words.isdisjoint(term.split(" "))]
    wanted = [*words, *phrases]
    uses: Counter[str] = Counter()
    for term, position in zip(wanted, vocabulary.search(Strings.of(wanted)).tolist(), strict=True):
        if position >= 0:
            for word in term.split(" "):
                uses[word] = max(uses[word], int(df[position]))
    return uses


def _commonest(word: str, uses: int, variants: Counter[str]) -> str:
    """The commonest spelling of a word that was used so often in all. A variant wins a tie with the stored form."""
    variant = min(variants, key=lambda spelling: (-variants[spelling], spelling))
    return variant if variants[variant] >= uses - variants.total() else word


def _with_words_replaced(terms: list[str], replacements: Mapping[str, str]) -> list[str]:
    if not terms:
        return []
    words = " \0 ".join(terms).split(" ")  # all at once, for speed
    return " ".join(map(replacements.get, words, words)).split(" \0 ")


def _words_in(terms: list[str]) -> set[str]:
    return set(" ".join(terms).split(" "))
