"""Testing every term against every class, and ranking those that pass."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from termsieve.base.arrays import Array, offsets_of, ratio
from termsieve.base.compiled import kernel
from termsieve.base.threads import parallel_map
from termsieve.methods.ordering import best_first
from termsieve.phrases.options import ListOptions
from termsieve.phrases.significance import FalseDiscoveries, fisher_p_values, log_likelihood
from termsieve.phrases.terms import Terms, labels_of, tabulate
from termsieve.phrases.wording import Wording, Words
from termsieve.tables.cells import CLASS, DOCS
from termsieve.tables.labels import Labels
from termsieve.tables.table import Table
from termsieve.text.options import TextOptions

_TINY = 100  # with fewer documents little is repeated, so one document is enough for a weak term
_LEAST_LIFT = 1.3
_JUDGED_WORDS = 5_000
_MOST_AGAINST = 20_000  # only a common term can be notably absent
_NAMED_AT_ONCE = 128
_CLASSES_AT_ONCE = 64


class Side:
    """The texts or documents that a list describes: those of one class or, with `against`, all the others."""

    def __init__(self, members: Array, n_all: int, against: bool) -> None:
        self.mask = np.full(n_all, against, bool)
        self.mask[members] = not against
        self.size = n_all - len(members) if against else len(members)
        self.rest = n_all - self.size

    @cached_property
    def _places(self) -> Array:
        """Each text's position among those of the side."""
        return np.cumsum(self.mask) - 1

    def as_bits(self, texts: Array) -> int:
        """Some of the side's texts as a set of bits, for quick intersections."""
        is_held = np.zeros(self.size, bool)
        is_held[self._places[texts]] = True
        return int.from_bytes(np.packbits(is_held).tobytes())


@dataclass(slots=True)
class Candidate:
    """A term, with its evidence for one side. The counts are of distinct texts."""

    term: int  # its number among the `Terms`
    words: Words
    roots: Words  # the words without their inflections
    score: float
    p_value: float  # not adjusted
    is_weak: bool  # it does not pass the false discovery rate
    docs: int  # on the side
    others: int  # off it
    texts: Array  # those on the side that hold it
    bits: int  # the same, from `Side.as_bits`

    def shared_docs(self, other: "Candidate") -> int:
        """How many texts of the side hold both terms."""
        return (self.bits & other.bits).bit_count()


class _Tests(NamedTuple):
    """Terms that were tested for one side. Each array has the shape (terms,)."""

    terms: Array
    docs: Array  # on the side
    others: Array  # off it
    p_values: Array

    def take(self, chosen: Array) -> "_Tests":
        return _Tests(*(column[chosen] for column in self))


class _CellsByClass(NamedTuple):
    """The cells of a table in order of class: class c has those from `offsets[c]` up to `offsets[c + 1]`."""

    terms: Array
    docs: Array
    offsets: Array


class Candidates:
    """The evidence for every term in every class."""

    def __init__(self, terms: Terms, labels: Labels, text_options: TextOptions, options: ListOptions) -> None:
        """`labels` are those of the documents. Without label sets, a document that has no class is in no test."""
        self._terms = terms
        self._against = options.against
        self._lists_weak_terms = options.fdr is None
        self._is_stemmed = text_options.stem is not None
        self._shortest = text_options.ngram_range[0]
        self._least_docs = 1 if len(labels) < _TINY else 2

        self._labels = labels_of(labels, terms.repeats.chosen)
        self._members, self._member_offsets = self._labels.members()
        self._table = tabulate(terms.postings, self._labels)
        self._df = self._table.df
        judges_words = text_options.analyzer == "word" and not options.function_words
        self._wording = self._wording_of_corpus() if judges_words else None

        self._cells_by_class = _by_class(self._table)
        self._common_terms = np.sort(best_first(self._df, _MOST_AGAINST)) if self._against else None

        n_terms = len(terms) if self._common_terms is None else len(self._common_terms)
        self._kept_tests: dict[int, _Tests] = {}
        self.n_tests = n_terms * len(labels.classes)
        self.discoveries = FalseDiscoveries(self._all_p_values(), self.n_tests)
        self._largest_passing = self.discoveries.largest_passing(options.rate)

    def side(self, label: int) -> Side:
        """The distinct texts that a class's list describes."""
        members = self._members[self._member_offsets[label] : self._member_offsets[label + 1]]
        return Side(members, len(self._labels), self._against)

    def ranked(self, label: int, side: Side) -> Iterator[Candidate]:
        """The terms that stand out for a class, best first. Then the weak ones, if they were asked for."""
        if not all(self._sizes(label)):
            return
        tests = self._kept_tests.pop(label, None) or self._tests(label)
        passes = tests.p_values <= self._largest_passing
        yield from self._best_of(tests.take(passes), label, side, is_weak=False)
        if self._lists_weak_terms:
            yield from self._best_of(tests.take(~passes), label, side, is_weak=True)

    def _sizes(self, label: int) -> tuple[int, int]:
        """How many texts the test of a class has on its side, and how many off it."""
        inside = int(self._table.class_sizes[label])
        outside = self._table.n_docs - inside
        return (outside, inside) if self._against else (inside, outside)

    def _all_p_values(self) -> Iterator[Array]:
        """The p-values of each class. The tests are kept, but for those of `against`, which may be too many."""
        labels = range(len(self._labels.classes))
        for start in labels[::_CLASSES_AT_ONCE]:
            some_labels = labels[start : start + _CLASSES_AT_ONCE]
            for label, tests in zip(some_labels, parallel_map(self._tests, some_labels, "Testing"), strict=True):
                if not self._against:
                    self._kept_tests[label] = tests
                yield tests.p_values

    def _tests(self, label: int) -> _Tests:
        """A class's tests. Those that are left out are of terms that the side lacks, whose p-value is 1."""
        cells = self._cells_by_class
        own = slice(cells.offsets[label], cells.offsets[label + 1])
        terms = cells.terms[own]
        docs = cells.docs[own]
        if self._common_terms is not None:
            outside = self._df.copy()
            outside[terms] -= docs
            terms = self._common_terms
            docs = outside[terms]
        others = self._df[terms] - docs
        return _Tests(terms, docs, others, fisher_p_values(docs, others, *self._sizes(label)))

    def _best_of(self, tests: _Tests, label: int, side: Side, is_weak: bool) -> Iterator[Candidate]:
        """The well-formed terms among those that lean clearly to the side, best first."""
        size, rest = self._sizes(label)
        tests = tests.take(self._leans(tests, side, size, rest))
        scores = log_likelihood(tests.docs, tests.others, size, rest)
        # A lone character is mostly part of a longer expression, so it needs twice the evidence.
        worth = scores / np.where(self._terms.is_lone_character[tests.terms], 2, 1)
        root_of = self._wording.families().root if self._wording and not self._is_stemmed else str
        for position, words in self._named(tests.terms, best_first(worth)):
            docs = int(tests.docs[position])
            is_chance_phrase = len(words) > self._shortest and docs <= self._least_docs
            if is_chance_phrase or not self._reads_well(words):
                continue
            term = int(tests.terms[position])
            texts = self._terms.postings.texts_of(term)
            texts = texts[side.mask[texts]]
            yield Candidate(
                term=term,
                words=words,
                roots=tuple(map(root_of, words)),
                score=float(scores[position]),
                p_value=float(tests.p_values[position]),
                is_weak=is_weak,
                docs=docs,
                others=int(tests.others[position]),
                texts=texts,
                bits=side.as_bits(texts),
            )

    def _leans(self, tests: _Tests, side: Side, size: int, rest: int) -> Array:
        """A mask of the terms that are enough commoner on the side to be worth a reader's time."""
        # Long texts hold more of every word, which says nothing about their class.
        lengths = self._terms.lengths
        words_on_side = lengths[side.mask].sum()
        words_off_side = lengths.sum() - words_on_side
        times_longer = np.maximum(ratio(words_on_side * side.rest, words_off_side * side.size), 1)
        expected_share = 1 - (1 - tests.others / rest) ** times_longer
        least_lift = np.minimum(_LEAST_LIFT, 2 - expected_share)  # a share near 1 has little room to rise
        return (tests.docs > size * expected_share * least_lift) & (tests.docs >= self._least_docs)

    def _named(self, terms: Array, order: Array) -> Iterator[tuple[int, Words]]:
        """Each position of `order`, with its term. Few lists are read far, so strings are made as they are needed."""
        for start in range(0, len(order), _NAMED_AT_ONCE):
            positions = order[start : start + _NAMED_AT_ONCE]
            yield from zip(positions.tolist(), self._terms.words_of(terms[positions]), strict=True)

    def _wording_of_corpus(self) -> Wording:
        postings = self._terms.word_postings
        common = best_first(np.diff(postings.offsets), _JUDGED_WORDS)
        words = [self._unstemmed(word) for word in self._terms.single_words(common)]
        if self._terms.begins_with_every_word:  # then the words are tabulated already
            return Wording(words, self._table.take(common))
        return Wording(words, tabulate(postings.take(common), self._labels))

    def _unstemmed(self, word: str) -> str:
        return self._terms.words_by_stem.get(word, [word])[0]

    def _reads_well(self, words: Words) -> bool:
        if self._wording is None:
            return True
        return self._wording.reads_well(tuple(map(self._unstemmed, words)))


def _by_class(table: Table) -> _CellsByClass:
    offsets = offsets_of(np.bincount(table.cells[:, CLASS], minlength=len(table.classes)))
    terms = np.empty(len(table.cells), np.int64)
    docs = np.empty(len(table.cells), np.int64)
    _file_by_class(table.offsets, table.cells, offsets[:-1].copy(), terms, docs)
    return _CellsByClass(terms, docs, offsets)


@kernel
def _file_by_class(offsets: Array, cells: Array, cursors: Array, terms: Array, docs: Array) -> None:
    """Write the term and the count of each cell of a `Table` at its class's cursor, and move that on."""
    for term in range(len(offsets) - 1):
        for cell in range(np.uint64(offsets[term]), np.uint64(offsets[term + 1])):
            label = np.uint32(cells[cell, CLASS])
            terms[np.uint64(cursors[label])] = term
            docs[np.uint64(cursors[label])] = cells[cell, DOCS]
            cursors[label] += 1
