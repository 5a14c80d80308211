"""The kernels that make and merge the cells of a `Table`, whose docstring describes the arrays."""

import numpy as np

from termsieve.base.arrays import Array
from termsieve.base.compiled import helper, kernel

CLASS, DOCS = 0, 1  # the columns of `cells`
COUNT, SQUARES, WEIGHT = 0, 1, 2  # the columns of `sums`


@kernel
def add_docs(offsets: Array, cells: Array, df: Array) -> None:
    """Add the documents of each term's cells to its place in `df`. `offsets` and `cells` are those of a `Table`."""
    for term in range(len(df)):
        for cell in range(np.uint64(offsets[term]), np.uint64(offsets[term + 1])):
            df[term] += cells[cell, DOCS]


@kernel
def list_by_class(
    indptr: Array,
    indices: Array,
    data: Array,
    documents: Array,
    bounds: Array,
    first_class: int,
    docs: Array,
    running: Array,
    n_cells: Array,
    terms: Array,
    cells: Array,
    sums: Array,
) -> np.int64:
    """List the cells of a `Csr` class by class, into the arrays of a `_ClassCells`. Returns how many there are.

    Class `first_class + i` has the rows `documents[bounds[i]:bounds[i + 1]]`. `docs` (terms,) and `running`
    (terms, sums) are scratch for the current class's documents and sums; they start and end at 0.
    """
    size = np.uint64(0)
    for group in range(len(bounds) - 1):
        first = size
        for member in range(bounds[group], bounds[group + 1]):
            low = np.uint64(indptr[documents[member]])
            high = np.uint64(indptr[documents[member] + 1])
            for at in range(low, high):
                term = np.uint32(indices[at])
                terms[size] = term
                size += np.uint64(docs[term] == 0)
                docs[term] += 1
            if sums.shape[1]:
                for at in range(low, high):
                    term = np.uint32(indices[at])
                    count = np.float64(data[at])
                    running[term, COUNT] += count
                    running[term, SQUARES] += count * count
        for cell in range(first, size):
            term = np.uint32(terms[cell])
            cells[cell, CLASS] = first_class + group
            cells[cell, DOCS] = docs[term]
            docs[term] = 0
            n_cells[term] += 1
            for field in range(sums.shape[1]):
                sums[cell, field] = running[term, field]
                running[term, field] = 0
    return np.int64(size)


@kernel
def scatter(terms: Array, cells: Array, sums: Array, cursors: Array, new_cells: Array, new_sums: Array) -> None:
    """Copy the cells of a `_ClassCells` into a table's. `cursors` holds each term's next place there, and moves on."""
    for cell in range(len(terms)):
        term = np.uint32(terms[cell])
        place = np.uint64(cursors[term])
        cursors[term] += 1
        new_cells[place, CLASS] = cells[cell, CLASS]
        new_cells[place, DOCS] = cells[cell, DOCS]
        for field in range(sums.shape[1]):
            new_sums[place, field] = sums[cell, field]


@helper
def _copy_cells(
    cells: Array,
    sums: Array,
    classes: Array,
    start: np.uint64,
    end: np.uint64,
    new_cells: Array,
    new_sums: Array,
    size: np.uint64,
) -> np.uint64:
    """Append the cells `start:end` after the `size` new ones, with their new `classes`. Returns the new size."""
    while start < end:
        new_cells[size, CLASS] = classes[np.uint32(cells[start, CLASS])]
        new_cells[size, DOCS] = cells[start, DOCS]
        for field in range(new_sums.shape[1]):
            new_sums[size, field] = sums[start, field]
        start += np.uint64(1)
        size += np.uint64(1)
    return size


@kernel
def merge_cells(
    left_offsets: Array,
    left_cells: Array,
    left_sums: Array,
    left_terms: Array,
    left_classes: Array,
    right_offsets: Array,
    right_cells: Array,
    right_sums: Array,
    right_terms: Array,
    right_classes: Array,
    offsets: Array,
    cells: Array,
    sums: Array,
) -> None:
    """Merge the cells of two tables, term by term, into `offsets`, `cells` and `sums`.

    Each side gives its table's three arrays; its `terms`, with its own number for each new term, or -1; and its
    `classes`, with the new number of each of its own.
    """
    size = np.uint64(0)
    for term in range(len(left_terms)):
        # For an absent term these are the last offset and the first: an empty range.
        i = np.uint64(left_offsets[left_terms[term]])
        left_end = np.uint64(left_offsets[np.uint32(left_terms[term] + 1)])
        j = np.uint64(right_offsets[right_terms[term]])
        right_end = np.uint64(right_offsets[np.uint32(right_terms[term] + 1)])
        while (i < left_end) & (j < right_end):
            left = left_classes[np.uint32(left_cells[i, CLASS])]
            right = right_classes[np.uint32(right_cells[j, CLASS])]
            # Which side comes next cannot be predicted, so there is no branch on it.
            from_left = np.uint64(left <= right)
            from_right = np.uint64(right <= left)
            cells[size, CLASS] = min(left, right)
            left_docs = from_left * np.uint64(left_cells[i, DOCS])
            right_docs = from_right * np.uint64(right_cells[j, DOCS])
            cells[size, DOCS] = left_docs + right_docs
            for field in range(sums.shape[1]):
                left_sum = left_sums[i, field] if from_left else 0
                right_sum = right_sums[j, field] if from_right else 0
                sums[size, field] = left_sum + right_sum
            i += from_left
            j += from_right
            size += np.uint64(1)
        size = _copy_cells(left_cells, left_sums, left_classes, i, left_end, cells, sums, size)
        size = _copy_cells(right_cells, right_sums, right_classes, j, right_end, cells, sums, size)
        offsets[term + 1] = size
