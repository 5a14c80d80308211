"""The sparse term-by-class table, from which every one-term score is a formula."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from termsieve.base.arrays import Array, balanced_slices, gather_runs, is_everything, offsets_of, ratio, run_numbers
from termsieve.base.memory import counters, short_lived_zeros
from termsieve.base.messages import InputError
from termsieve.base.sparse import Csr
from termsieve.base.threads import parallel_map, thread_count
from termsieve.tables.cells import CLASS, COUNT, DOCS, WEIGHT, add_docs, list_by_class, merge_cells, scatter
from termsieve.tables.labels import Labels, merge_classes

_WORTH_A_THREAD = 200_000  # entries of the matrix


@dataclass
class Table:
    """Term t has the cells `offsets[t]:offsets[t + 1]`, one for each class in which it occurs, in order of class.

    `sums` has no columns where only presence was counted. On multi-label data the cells do not add up to the
    totals, so `overall` is the same table with every document in one class.

    Where documents have weights, `cells` still counts each once. The sums are weighted, and have a third column for
    the weight of the cell's documents. Scores read the `weighted_` properties, which serve both kinds of table.
    """

    classes: Array  # (classes,), sorted
    class_sizes: Array  # (classes,): the documents in each
    n_docs: int
    offsets: Array  # (terms + 1,)
    cells: Array  # (cells, 2), int32: the class's number, and its documents that hold the term
    sums: Array  # (cells, 2), float64: over those documents, the sum of the term's counts and of their squares
    overall: "Table | None" = None
    class_weights: Array | None = None  # (classes,): the weight of each one's documents, if they have weights

    def __len__(self) -> int:
        """The number of terms."""
        return len(self.offsets) - 1

    def __sizeof__(self) -> int:
        """The bytes held, by which Dask decides what to move between workers and what to spill."""
        own = self.offsets.nbytes + self.cells.nbytes + self.sums.nbytes
        return own if self.overall is None else own + self.overall.__sizeof__()

    @property
    def multilabel(self) -> bool:
        return self.overall is not None

    @property
    def has_sums(self) -> bool:
        """Whether occurrences were counted, and not only presence."""
        return self.sums.shape[1] > 0

    @cached_property
    def df(self) -> Array:
        """The number of documents that hold each term, of shape (terms,)."""
        table = self if self.overall is None else self.overall
        df = counters(len(self), np.int64)
        add_docs(table.offsets, table.cells, df)
        return df

    @property
    def weighted_docs(self) -> Array:
        """The weight of each cell's documents, of shape (cells,)."""
        return self.cells[:, DOCS] if self.class_weights is None else self.sums[:, WEIGHT]

    @property
    def weighted_sizes(self) -> Array:
        return self.class_sizes if self.class_weights is None else self.class_weights

    @property
    def weighted_total(self) -> float:
        if self.class_weights is None:
            return self.n_docs
        return float((self if self.overall is None else self.overall).weighted_sizes.sum())

    @cached_property
    def weighted_df(self) -> Array:
        if self.class_weights is None:
            return self.df
        table = self if self.overall is None else self.overall
        return np.bincount(run_numbers(table.offsets), table.weighted_docs, len(self)).astype(float)

    @classmethod
    def of(cls, matrix: Csr, labels: Labels, with_sums: bool = True) -> "Table":
        """Tabulate a matrix of shape (documents, terms). Without sums, only presence is counted."""
        class_weights = None
        if labels.weights is None:
            offsets, cells, sums = _tabulate(matrix, labels, n_sums=2 if with_sums else 0)
        else:
            offsets, cells, sums = _tabulate_weighted(matrix, labels)
            class_weights = labels.weighted_sizes
        overall = None
        if labels.multilabel:
            overall = cls.of(matrix, replace(one_class(len(labels)), weights=labels.weights), with_sums)
        return cls(labels.classes, labels.sizes, len(labels), offsets, cells, sums, overall, class_weights)

    def take(self, terms: Array) -> "Table":
        """The table of the given terms, as if there were no others."""
        if is_everything(terms, len(self)):
            return self
        offsets, positions = gather_runs(self.offsets, terms)
        return replace(
            self,
            offsets=offsets,
            cells=self.cells.take(positions, axis=0),
            sums=self.sums.take(positions, axis=0),
            overall=None if self.overall is None else self.overall.take(terms),
        )

    def add(self, other: "Table", mine: Array, theirs: Array) -> "Table":
        """The table of both sets of documents. Term t of it is our `mine[t]` and their `theirs[t]`, or absent at -1."""
        if self.multilabel != other.multilabel:
            raise InputError("Counts with one label a document cannot be added to counts with label sets.")
        if (self.class_weights is None) != (other.class_weights is None):
            return self._as_weighted().add(other._as_weighted(), mine, theirs)
        classes, (our_classes, their_classes) = merge_classes([self.classes, other.classes])
        sizes = np.zeros(len(classes), np.int64)
        sizes[our_classes] += self.class_sizes
        sizes[their_classes] += other.class_sizes
        weights = None
        if self.class_weights is not None:
            weights = np.zeros(len(classes))
            weights[our_classes] += self.weighted_sizes
            weights[their_classes] += other.weighted_sizes

        most_cells = len(self.cells) + len(other.cells)
        n_sums = min(self.sums.shape[1], other.sums.shape[1])
        offsets = short_lived_zeros(len(mine) + 1, np.int64)
        cells = short_lived_zeros((most_cells, 2), np.int32)
        sums = short_lived_zeros((most_cells, n_sums), np.float64)
        left = (self.offsets, self.cells, self.sums, mine, our_classes)
        right = (other.offsets, other.cells, other.sums, theirs, their_classes)
        merge_cells(*left, *right, offsets, cells, sums)
        n_cells = offsets[-1]

        overall = None
        if self.overall is not None and other.overall is not None:
            overall = self.overall.add(other.overall, mine, theirs)
        n_docs = self.n_docs + other.n_docs
        return Table(classes, sizes, n_docs, offsets, cells[:n_cells], sums[:n_cells], overall, weights)

    def beside(self, other: "Table", mine: Array, theirs: Array) -> "Table":
        """The table of both sets of terms, in the same documents. `mine` and `theirs` are as for `add`."""
        both = self.add(other, mine, theirs)
        overall = None
        if self.overall is not None and other.overall is not None:
            overall = self.overall.beside(other.overall, mine, theirs)
        return replace(self, offsets=both.offsets, cells=both.cells, sums=both.sums, overall=overall)

    def _as_weighted(self) -> "Table":
        if self.class_weights is not None:
            return self
        sums = self.sums if self.has_sums else np.zeros((len(self.cells), 2))
        sums = np.column_stack([sums, self.weighted_docs])
        return replace(self, sums=sums, class_weights=self.class_sizes.astype(float))

    def correlations(self) -> Array:
        """The correlation between holding the term and being in the class, of shape (cells,)."""
        df = self.weighted_df[run_numbers(self.offsets)].astype(float)
        sizes = self.weighted_sizes[self.cells[:, CLASS]].astype(float)
        total = float(self.weighted_total)
        association = self.weighted_docs * total - df * sizes
        spread = np.sqrt((df * (total - df) * sizes * (total - sizes)).clip(min=0))
        return ratio(association, spread)

    def leading_classes(self) -> tuple[Array, Array]:
        """The class in which each term is most over-represented, and its documents there. Both have shape (terms,).

        A tie goes to the first class. A term that is in no document has 0 for both.
        """
        classes = np.zeros(len(self), np.int64)
        docs = np.zeros(len(self), np.int64)
        n_cells = np.diff(self.offsets)
        seen = np.flatnonzero(n_cells)
        if not len(seen):
            return classes, docs
        strengths = self.correlations().astype(np.float32)
        first_cells = self.offsets[seen]
        strongest = np.maximum.reduceat(strengths, first_cells)
        peaks = np.flatnonzero(strengths == np.repeat(strongest, n_cells[seen]))
        leading_cells = peaks[np.searchsorted(peaks, first_cells)]  # each term's first peak
        classes[seen] = self.cells[leading_cells, CLASS]
        docs[seen] = self.cells[leading_cells, DOCS]
        return classes, docs


def one_class(n_docs: int) -> Labels:
    """Labels that put every document in the same class."""
    return Labels(np.zeros(1, np.int64), np.zeros(n_docs, np.int32), np.arange(n_docs + 1))


class _ClassCells(NamedTuple):
    """The cells of some consecutive classes, in order of class."""

    terms: Array  # (cells,): the term of each
    cells: Array
    sums: Array
    n_cells: Array  # (terms,): how many of them each term has


def _tabulate(matrix: Csr, labels: Labels, n_sums: int) -> tuple[Array, Array, Array]:
    """The `offsets`, `cells` and `sums` of a table. Each thread lists and files the cells of some classes."""
    parts = _cells_by_class(matrix, labels, n_sums)
    n_cells = counters(matrix.n_columns, np.int32)
    for part in parts:
        n_cells += part.n_cells
    offsets = offsets_of(n_cells)
    cells = np.empty((offsets[-1], 2), np.int32)
    sums = np.empty((offsets[-1], n_sums))

    # Within each term, a part's cells follow those of the part before it.
    cursors = [offsets[:-1].copy()]
    for part in parts[:-1]:
        cursors.append(cursors[-1] + part.n_cells)

    def file_by_term(number: int) -> None:
        part = parts[number]
        scatter(part.terms, part.cells, part.sums, cursors[number], cells, sums)

    parallel_map(file_by_term, range(len(parts)), "Tabulating")
    return offsets, cells, sums


def _tabulate_weighted(matrix: Csr, labels: Labels) -> tuple[Array, Array, Array]:
    """The same with three columns of weighted sums."""
    weights = labels.document_weights[run_numbers(matrix.indptr)]
    columns = []
    for values in (weights * matrix.data, weights * matrix.data * matrix.data, weights):
        offsets, cells, sums = _tabulate(matrix.with_data(values), labels, n_sums=2)
        columns.append(sums[:, COUNT])
    return offsets, cells, np.column_stack(columns)


def _cells_by_class(matrix: Csr, labels: Labels, n_sums: int) -> list[_ClassCells]:
    """All the cells, in parts that took about the same work."""
    n_terms = matrix.n_columns
    documents, class_offsets = labels.members()
    row_lengths = np.diff(matrix.indptr)[documents]
    entry_offsets = offsets_of(row_lengths)[class_offsets]  # of the classes, in entries of the matrix
    most_cells = np.minimum(np.diff(entry_offsets), n_terms)  # of each class

    def list_cells(classes: slice) -> _ClassCells:
        room = most_cells[classes].sum() + 1  # the spare place takes the writes that are not kept
        terms = np.empty(room, np.int32)
        cells = np.empty((room, 2), np.int32)
        sums = np.empty((room, n_sums))
        n_cells = counters(n_terms, np.int32)
        size = list_by_class(
            matrix.indptr,
            matrix.indices,
            matrix.data,
            documents,
            bounds=class_offsets[classes.start : classes.stop + 1],
            first_class=classes.start,
            docs=counters(n_terms, np.int32),
            running=counters((n_terms, n_sums), np.float64),
            n_cells=n_cells,
            terms=terms,
            cells=cells,
            sums=sums,
        )
        return _ClassCells(terms[:size], cells[:size], sums[:size], n_cells)

    entries_a_thread = max(entry_offsets[-1] // thread_count() + 1, _WORTH_A_THREAD)
    return parallel_map(list_cells, balanced_slices(entry_offsets, entries_a_thread), "Tabulating")
