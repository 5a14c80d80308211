"""`TermCounts`: what counting gives, and what adds across batches, days and machines."""

import sys
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from termsieve.base.memory import check_vocabulary_fits, return_freed_memory
from termsieve.base.messages import InputError
from termsieve.base.pickling import State, check_version, public, versioned
from termsieve.base.sparse import Csr
from termsieve.fitting import states
from termsieve.tables.labels import Labels
from termsieve.tables.table import Table
from termsieve.text.options import TextOptions
from termsieve.text.spellings import Spellings
from termsieve.text.strings import Strings


class BatchRows(NamedTuple):
    """The documents of one batch, as counts over that batch's own vocabulary."""

    vocabulary: Strings
    matrix: Csr
    labels: Labels


@public
@dataclass(repr=False, eq=False)
class TermCounts:
    """How often each term occurs in each class. Counts from separate runs add with `+` or `sum`, and they pickle.

    Made by `count_terms`. `TermVectorizer.fit` takes them in place of texts.
    """

    options: TextOptions
    vocabulary: Strings  # sorted
    table: Table  # over the vocabulary; without labels, every document is in one class
    labelled: bool
    spellings: Spellings = field(default_factory=Spellings)
    rows: list[BatchRows] | None = None  # kept only for the jobs that read documents

    def __repr__(self) -> str:
        table = self.table
        return f"<TermCounts of {table.n_docs:,} documents, {len(table):,} terms and {len(table.classes):,} classes>"

    def __add__(self, other: "TermCounts") -> "TermCounts":
        if not isinstance(other, TermCounts):
            return NotImplemented
        return self._add(other, using_up=False)

    def _add_using_up(self, other: "TermCounts") -> "TermCounts":
        """`+` for counts that are not needed afterwards. It lets go of their terms before it adds their tables."""
        return self._add(other, using_up=True)

    def _add(self, other: "TermCounts", using_up: bool) -> "TermCounts":
        if not self.table.n_docs:
            return other
        if not other.table.n_docs:
            return self
        other.options.check_counts_match(self.options)
        if self.labelled != other.labelled:
            raise InputError("Counts with labels cannot be added to counts without.")
        return_freed_memory(len(self.table) + len(other.table))
        check_vocabulary_fits(self._bytes_to_add() + other._bytes_to_add())

        vocabulary, own_terms, other_terms = self.vocabulary.union(other.vocabulary)
        if using_up:
            del self.vocabulary, other.vocabulary
        table = self.table.add(other.table, own_terms, other_terms)
        rows = None if self.rows is None or other.rows is None else self.rows + other.rows
        return TermCounts(self.options, vocabulary, table, self.labelled, self.spellings + other.spellings, rows)

    def __radd__(self, other: int) -> "TermCounts":
        return self if other == 0 else NotImplemented  # where `sum` starts

    def __sizeof__(self) -> int:
        """The bytes held, by which Dask decides what to move between workers and what to spill."""
        arrays = [self.vocabulary.data, self.vocabulary.offsets]
        for batch in self.rows or []:
            arrays += [batch.vocabulary.data, batch.matrix.indptr, batch.matrix.indices, batch.matrix.data]
        return sys.getsizeof(self.table) + sys.getsizeof(self.spellings) + sum(array.nbytes for array in arrays)

    def __getstate__(self) -> State:
        vocabulary = states.of_strings(self.vocabulary)
        rows = None
        if self.rows is not None:
            rows = [
                {
                    # One batch shares the whole vocabulary, which is then stored once.
                    "vocabulary": vocabulary if terms is self.vocabulary else states.of_strings(terms),
                    "matrix": states.of_matrix(matrix),
                    "labels": states.of_labels(labels),
                }
                for terms, matrix, labels in self.rows
            ]
        return versioned(
            options=states.of_options(self.options),
            vocabulary=vocabulary,
            table=states.of_table(self.table),
            labelled=self.labelled,
            spellings=states.of_spellings(self.spellings),
            rows=rows,
        )

    def __setstate__(self, state: State) -> None:
        check_version(state, self)
        self.options = states.to_options(state["options"])
        self.vocabulary = states.to_strings(state["vocabulary"])
        self.table = states.to_table(state["table"])
        self.labelled = state["labelled"]
        self.spellings = states.to_spellings(state["spellings"])
        self.rows = None if state["rows"] is None else [_to_batch_rows(batch) for batch in state["rows"]]

    def respelt(self, terms: Strings) -> dict[int, str] | None:
        """By position, how people most often wrote the terms that are stored otherwise, or None if none is."""
        return self.spellings.changes(terms, self.options, self.vocabulary, self.table.df)

    def describe_term(self, column: int) -> str:
        """One term of the vocabulary, for a message."""
        return f"the term {self.vocabulary.take(np.array([column])).tolist()[0]!r}"

    def _bytes_to_add(self) -> int:
        """Roughly what these counts take in a sum, with its working arrays."""
        return self.vocabulary.data.nbytes + self.table.sums.nbytes + 6 * self.table.cells.nbytes


def _to_batch_rows(state: State) -> BatchRows:
    vocabulary = states.to_strings(state["vocabulary"])
    return BatchRows(vocabulary, states.to_matrix(state["matrix"]), states.to_labels(state["labels"]))
