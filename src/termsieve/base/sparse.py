"""A bare compressed-row matrix, and the few operations that the pipeline needs."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from termsieve.base.arrays import Array, balanced_slices, extended, is_everything, offsets_of, positions_in
from termsieve.base.compiled import helper, kernel
from termsieve.base.memory import counters
from termsieve.base.threads import parallel_map, thread_count

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

_ENTRIES_AT_ONCE = 1 << 20
_FEW_OF = 50  # one column in so many
_SPARE_ENTRIES = 1 << 24  # the room that a stack may take beyond four times what it holds


@dataclass(slots=True)
class Csr:
    """A sparse matrix of shape (n_rows, n_columns), usually documents by terms.

    Row i has the values `data[indptr[i]:indptr[i + 1]]`, in the columns at the same positions of `indices`. No zero is
    stored and no column comes twice in a row, but a row's columns are in any order.

    It is ours, not SciPy's, for speed. SciPy is slow to import, checks every new matrix, which would dominate the
    prediction of one text, and chooses index types by size, so each kernel would compile more than once.
    """

    indptr: Array  # int64, of shape (n_rows + 1,)
    indices: Array  # int32, of shape (entries,)
    data: Array  # float32, or a user's int64 or float64, of shape (entries,)
    n_columns: int
    # For counts of words: int32 of shape (n_rows,), the tokens that each text had, also those that are in no column.
    lengths: Array | None = None

    @property
    def n_rows(self) -> int:
        return len(self.indptr) - 1

    @classmethod
    def stack(cls, parts: Sequence["Csr"]) -> "Csr":
        """The rows of one or more matrices with the same columns, in order."""
        if len(parts) == 1:
            return parts[0]
        stacker = Stacker(len(parts))
        for position, part in enumerate(parts):
            stacker.put(position, part)
        return stacker.result()

    def with_data(self, data: Array) -> "Csr":
        """A matrix with other values, of shape (entries,), in the same places. The index arrays are shared."""
        return Csr(self.indptr, self.indices, data, self.n_columns, self.lengths)

    def take_rows(self, rows: Array) -> "Csr":
        """A copy of the given rows, in the given order. A row may be taken more than once."""
        rows = _as_row_numbers(rows)
        indptr = offsets_of(np.diff(self.indptr)[rows])
        n_entries = indptr[-1]
        indices = np.empty(n_entries, np.int32)
        data = np.empty(n_entries, self.data.dtype)
        _copy_rows(self.indptr, self.indices, self.data, rows, indices, data)
        return Csr(indptr, indices, data, self.n_columns, self._lengths_of(rows))

    def slice_rows(self, part: slice) -> "Csr":
        """A view of consecutive rows. The slice must give its start and its stop."""
        start = self.indptr[part.start]
        stop = self.indptr[part.stop]
        indptr = self.indptr[part.start : part.stop + 1] - start
        return Csr(indptr, self.indices[start:stop], self.data[start:stop], self.n_columns, self._lengths_of(part))

    def _lengths_of(self, rows: Array | slice) -> Array | None:
        return None if self.lengths is None else self.lengths[rows]

    def take_columns(self, columns: Array) -> "Csr":
        """The matrix of the given distinct columns, in the given order. For all of them in order, this one."""
        if is_everything(columns, self.n_columns):
            return self
        positions = positions_in(columns, self.n_columns)
        # Parts have to be copied once more, which pays only where few columns are kept.
        if len(self.indices) <= _ENTRIES_AT_ONCE or _FEW_OF * len(columns) > self.n_columns or thread_count() == 1:
            return self.renumber(positions, len(columns))

        def take(part: slice) -> Csr:
            return self.slice_rows(part).renumber(positions, len(columns))

        return Csr.stack(parallel_map(take, balanced_slices(self.indptr, _ENTRIES_AT_ONCE // 4), "Taking columns"))

    def take(self, rows: Array, columns: Array) -> "Csr":
        """`take_rows` and `take_columns` in one copy."""
        return self.renumber(positions_in(columns, self.n_columns), len(columns), _as_row_numbers(rows))

    def renumber(self, positions: Array, n_columns: int, rows: Array | None = None) -> "Csr":
        """Move column j to `positions[j]` of a matrix with `n_columns`, and drop the columns at -1.

        It keeps the int64 `rows`, or by default all.
        """
        if rows is None:
            rows = np.arange(self.n_rows)
        # Pages that are never written cost nothing, and the extra slot takes the writes that are not kept.
        room = np.diff(self.indptr)[rows].sum() + 1
        indices = np.empty(room, np.int32)
        data = np.empty(room, self.data.dtype)
        indptr = np.zeros(len(rows) + 1, np.int64)
        _copy_columns(self.indptr, self.indices, self.data, rows, positions, indptr, indices, data)
        n_entries = indptr[-1]
        return Csr(indptr, _trimmed(indices, n_entries), _trimmed(data, n_entries), n_columns, self._lengths_of(rows))

    def transposed(self) -> "Csr":
        """The matrix of shape (columns, rows). Each of its rows lists its entries in order."""
        indptr = offsets_of(self.column_sizes())
        transposed = Csr(indptr, np.empty_like(self.indices), np.empty_like(self.data), self.n_rows)
        _transpose(self.indptr, self.indices, self.data, indptr[:-1].copy(), transposed.indices, transposed.data)
        return transposed

    def holds_counts(self) -> bool:
        """Whether every value is a whole number."""
        if self.data.dtype.kind == "i":
            return True
        return bool((self.data == np.rint(self.data)).all())

    def column_sizes(self, rows: Array | None = None) -> Array:
        """The number of entries in each column, of some rows or of all: int64, of shape (n_columns,)."""
        sizes = counters(self.n_columns, np.int32)  # half the bytes to keep in the processor's cache
        rows = np.arange(self.n_rows) if rows is None else _as_row_numbers(rows)
        _count_by_column(self.indptr, self.indices, rows, sizes)
        return sizes.astype(np.int64)

    def to_scipy(self) -> "csr_matrix":
        """The same matrix for SciPy, with the values shared."""
        from scipy.sparse import csr_matrix

        return csr_matrix((self.data, self.indices, self.indptr), shape=(self.n_rows, self.n_columns))


class Stacker:
    """Stacks matrices that threads finish in any order. Each is copied as soon as it can be, and need not be kept."""

    _stack: Csr  # set by the first part; its `indptr` is made in `result`

    def __init__(self, n_parts: int) -> None:
        self._n_parts = n_parts
        self._lock = threading.Lock()
        self._waiting: dict[int, Csr] = {}  # by position: parts that came before their turn
        self._row_ends: list[Array] = []  # for each copied part, where its rows end in the stack
        self._lengths: list[Array] = []  # of each copied part that has them
        self._n_entries = 0

    @property
    def _n_copied(self) -> int:
        return len(self._row_ends)

    def put(self, position: int, part: Csr) -> None:
        """Hand in the part that belongs at a position in `range(n_parts)`."""
        if self._n_parts == 1:
            self._stack = part
            return
        with self._lock:
            self._waiting[position] = part
            while self._n_copied in self._waiting:
                self._append(self._waiting.pop(self._n_copied))

    def result(self) -> Csr:
        """The whole matrix, once every part has been put."""
        stack = self._stack
        if self._row_ends:
            stack.indptr = np.concatenate([[0], *self._row_ends])
            stack.indices = _trimmed(stack.indices, self._n_entries)
            stack.data = _trimmed(stack.data, self._n_entries)
            if len(self._lengths) == self._n_copied:
                stack.lengths = np.concatenate(self._lengths)
        return stack

    def _append(self, part: Csr) -> None:
        if self._n_copied == 0:
            self._stack = Csr(part.indptr, part.indices[:0], part.data[:0], part.n_columns)
        start = self._n_entries
        stop = start + len(part.indices)
        self._make_room(stop, np.promote_types(self._stack.data.dtype, part.data.dtype))
        self._stack.indices[start:stop] = part.indices
        self._stack.data[start:stop] = part.data
        self._n_entries = stop
        self._row_ends.append(part.indptr[1:] + start)
        if part.lengths is not None:
            self._lengths.append(part.lengths)

    def _make_room(self, n_entries: int, dtype: np.dtype) -> None:
        stack = self._stack
        if n_entries <= len(stack.indices) and dtype == stack.data.dtype:
            return
        # Guess the final size generously: pages that are never written cost nothing.
        twice_expected = 2 * n_entries * self._n_parts // (self._n_copied + 1)
        room = min(twice_expected, 4 * n_entries + _SPARE_ENTRIES)
        stack.indices = extended(stack.indices, self._n_entries, room)
        stack.data = extended(stack.data.astype(dtype, copy=False), self._n_entries, room)


def _as_row_numbers(rows: Array) -> Array:
    return np.require(rows, np.int64, ["C", "W"])  # any other kind of array would compile the kernels again


def _trimmed(array: Array, size: int) -> Array:
    """Give back the spare end of a fresh array without copying the rest."""
    if len(array) > size:
        array.resize(size, refcheck=False)
    return array


@helper
def count_row(
    columns: Array, start: np.uint64, stop: np.uint64, row_start: np.uint64, tallies: Array, counts: Array
) -> np.uint64:
    """Count `columns[start:stop]` into the entries of a row, from `row_start` on, and return where the row ends.

    The entries go in `columns` and `counts`, in the order in which the columns first came; -1 is no column.
    `tallies[column + 1]` is a column's count so far, and is 0 between rows. `tallies[0]` is left at one more than the
    number of times that -1 came.
    """
    end = row_start
    tallies[0] = 1  # so that -1 is never kept
    for at in range(start, stop):
        column = columns[at]
        tally = tallies[np.uint32(column + 1)]
        tallies[np.uint32(column + 1)] = tally + 1
        columns[end] = column
        end += np.uint64(tally == 0)  # a repeat is written over, which spares a branch
    for entry in range(row_start, end):
        place = np.uint32(columns[entry] + 1)
        counts[entry] = tallies[place]
        tallies[place] = 0
    return end


@kernel
def _copy_rows(indptr: Array, indices: Array, data: Array, rows: Array, new_indices: Array, new_data: Array) -> None:
    """Copy rows of a `Csr` end to end.

    `rows` holds their numbers. `new_indices` and `new_data` have one slot for each of their entries, and are filled.
    """
    n_copied = np.uint64(0)
    for row in rows:
        for entry in range(np.uint64(indptr[row]), np.uint64(indptr[row + 1])):
            column = indices[entry]
            value = data[entry]
            new_indices[n_copied] = column
            new_data[n_copied] = value
            n_copied += np.uint64(1)


@kernel
def _copy_columns(
    indptr: Array,
    indices: Array,
    data: Array,
    rows: Array,
    positions: Array,
    new_indptr: Array,
    new_indices: Array,
    new_data: Array,
) -> None:
    """Copy the entries of some `rows` of a `Csr` whose columns are kept.

    `positions` holds each column's new number, or -1 to drop it. The new arrays are filled: `new_indptr` starts as
    zeros, and the other two need a slot more than there are entries.
    """
    n_kept = np.uint64(0)
    for new_row, row in enumerate(rows):
        for entry in range(np.uint64(indptr[row]), np.uint64(indptr[row + 1])):
            position = positions[np.uint32(indices[entry])]
            value = data[entry]
            # A dropped entry is written too, and then overwritten: that is faster than a branch.
            new_indices[n_kept] = position
            new_data[n_kept] = value
            n_kept += np.uint64(position >= 0)
        new_indptr[new_row + 1] = n_kept


@kernel
def _transpose(indptr: Array, indices: Array, data: Array, cursors: Array, rows: Array, values: Array) -> None:
    """Write each entry's row and value at the cursor of its column, and move that cursor on."""
    for row in range(len(indptr) - 1):
        for entry in range(np.uint64(indptr[row]), np.uint64(indptr[row + 1])):
            column = np.uint32(indices[entry])
            place = np.uint64(cursors[column])
            rows[place] = row
            values[place] = data[entry]
            cursors[column] += 1


@kernel
def _count_by_column(indptr: Array, indices: Array, rows: Array, sizes: Array) -> None:
    """Count some rows of a `Csr`. `sizes` has a counter for each column, which is added to."""
    for row in rows:
        for entry in range(np.uint64(indptr[row]), np.uint64(indptr[row + 1])):
            sizes[np.uint32(indices[entry])] += 1
