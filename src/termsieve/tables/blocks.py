"""Dense blocks of a sparse table. Empty cells count in several formulas, but the whole would not fit in memory."""

from functools import cached_property, partial

import numpy as np

from termsieve.base.arrays import Array, run_numbers, slices
from termsieve.base.compiled import kernel
from termsieve.tables.cells import CLASS, COUNT, DOCS, SQUARES, WEIGHT
from termsieve.tables.contingency import Contingency, Stored
from termsieve.tables.table import Table
from termsieve.text.index import Index
from termsieve.text.strings import PADDING, Spans

_BLOCK_CELLS = 1 << 15  # a formula's temporary arrays stay in the processor's cache
_TERMS_AT_ONCE = 1 << 17  # whose cells are copied to find their twins
_FEW_CELLS = 4  # terms in more classes than this rarely have a twin
_MANY_CLASSES = 128  # with fewer, a block has many more rows than columns
_NO_SUM = -1  # asks `_fill` for the documents of a cell, not for one of its sums
_SUM_COLUMNS = {"docs_in": _NO_SUM, "count_in": COUNT, "squares_in": SQUARES}


class TermBlocks:
    """Blocks whose rows are the given terms, and whose columns are all the classes.

    `parts` cuts the rows into slices, and `blocks[part]` is the `Contingency` of one of them.
    """

    def __init__(self, table: Table, terms: Array) -> None:
        self.table = table
        self.terms = terms
        rows_in_block = max(_BLOCK_CELLS // len(table.classes), 1)
        self.parts = slices(len(terms), rows_in_block)

    def __getitem__(self, part: slice) -> Contingency:
        table = self.table
        return Contingency(partial(self.read, part), table.weighted_total, len(table), len(table.classes))

    @cached_property
    def class_lengths(self) -> Array:
        """The occurrences of all terms in each class, of shape (classes,)."""
        table = self.table
        return np.bincount(table.cells[:, CLASS], weights=table.sums[:, COUNT], minlength=len(table.classes))

    def read(self, part: slice, name: Stored) -> Array:
        """One array of a block, as float64: shape (rows, classes), or (1, classes) for what is of a class alone."""
        table = self.table
        if name == "class_sizes":
            return table.weighted_sizes.astype(float)[np.newaxis]
        if name == "class_lengths":
            return self.class_lengths.astype(float)[np.newaxis]
        terms = self.terms[part]
        n_classes = len(table.classes)
        # NumPy is fastest along the axis that lies together in memory, so that is the longer one.
        block = np.zeros((len(terms), n_classes), order="F" if n_classes < _MANY_CLASSES else "C")
        row_step, class_step = np.array(block.strides) // block.itemsize
        field = WEIGHT if name == "docs_in" and table.class_weights is not None else _SUM_COLUMNS[name]
        _fill(table.offsets, table.cells, table.sums, field, terms, block.ravel("K"), row_step, class_step)
        return block


class LabelBlocks(TermBlocks):
    """Blocks whose rows are the given cells of a multi-label table, and whose columns are the label and the rest."""

    def __init__(self, table: Table, cells: Array) -> None:
        assert table.overall is not None
        self.table = table
        self.cells = cells
        self.terms = run_numbers(table.offsets)[cells]
        self.parts = slices(len(cells), _BLOCK_CELLS // 2)
        self._overall = TermBlocks(table.overall, self.terms)

    def __getitem__(self, part: slice) -> Contingency:
        return Contingency(partial(self.read, part), self.table.weighted_total, len(self.table), n_classes=2)

    def read(self, part: slice, name: Stored) -> Array:
        """One array of a block, as float64 of shape (rows, 2)."""
        table = self.table
        cells = self.cells[part]
        if name == "class_sizes":
            inside = table.weighted_sizes[table.cells[cells, CLASS]]
        elif name == "class_lengths":
            inside = self.class_lengths[table.cells[cells, CLASS]]
        elif name == "docs_in":
            inside = table.weighted_docs[cells]
        else:
            inside = table.sums[cells, _SUM_COLUMNS[name]]
        overall = self._overall.read(part, name)[:, 0]
        return np.array([inside, overall - inside], float).T


def distinct_terms(table: Table, by_sums: bool) -> tuple[Array, Array]:
    """Terms that stand for all the seen ones, and each term's position among them (-1 if it was never seen).

    Most terms are rare, and rare terms often have the very same cells, so a formula need see only one of each kind.
    With `by_sums`, terms of one kind have the same sums too.
    """
    n_cells = np.diff(table.offsets).astype(np.int32)
    is_rare = (n_cells > 0) & (n_cells <= _FEW_CELLS)
    common = np.flatnonzero(n_cells > _FEW_CELLS)
    with_sums = by_sums or table.class_weights is not None

    # The index that numbers distinct words serves as well for the bytes of cells.
    index = Index(min(len(table), _TERMS_AT_ONCE) // 4)
    positions = np.full(len(table), -1, np.int32)
    examples = np.empty(len(table), np.int64)  # by kind; pages that are never written cost nothing
    for part in slices(len(table), _TERMS_AT_ONCE):
        rare = part.start + np.flatnonzero(is_rare[part])
        kinds = index.add(_cells_as_bytes(table, part, rare, with_sums))
        positions[rare] = kinds
        examples[kinds] = rare

    n_kinds = len(index)
    positions[common] = np.arange(n_kinds, n_kinds + len(common))
    return np.concatenate([examples[:n_kinds], common]), positions


def _cells_as_bytes(table: Table, part: slice, terms: Array, with_sums: bool) -> Spans:
    """For each of some terms, which lie in a part of the table, the bytes of all its cells."""
    first = table.offsets[part.start]
    n_cells = table.offsets[part.stop] - first
    # A record is made of 8-byte fields: the cell's two int32, and then its sums.
    n_fields = 1 + table.sums.shape[1] if with_sums else 1
    records = np.empty((n_cells + PADDING // 8, n_fields), np.float64)
    records[:n_cells, :1] = table.cells[first : first + n_cells].view(np.float64)
    if with_sums:
        records[:n_cells, 1:] = table.sums[first : first + n_cells]
    starts = (table.offsets[terms] - first) * records.strides[0]
    ends = (table.offsets[terms + 1] - first) * records.strides[0]
    return Spans(records.view(np.uint8).ravel(), starts, ends)


@kernel
def _fill(
    offsets: Array, cells: Array, sums: Array, field: int, terms: Array, block: Array, row_step: int, class_step: int
) -> None:
    """Write the cells of some terms into a dense block. `offsets`, `cells` and `sums` are those of a `Table`.

    `field` is a column of `sums`, or `_NO_SUM`. `block` is the flat memory of an array of shape (terms, classes), in
    which the next row is `row_step` further on, and the next class `class_step`.
    """
    for row in range(len(terms)):
        for cell in range(np.uint64(offsets[terms[row]]), np.uint64(offsets[terms[row] + 1])):
            value = cells[cell, DOCS] if field == _NO_SUM else sums[cell, field]
            block[np.uint64(row * row_step + cells[cell, CLASS] * class_step)] = value
