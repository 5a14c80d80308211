"""A linear SVM for each class against the rest: the model of scikit-learn's `LinearSVC`, sixteen classes at a time.

The solver is dual coordinate descent on the squared hinge loss (Hsieh et al. 2008). One visit to a document updates
a whole block of classes in vector registers. It was timed beside `LinearSVC`, and earns its place.
"""

from typing import NamedTuple

import numpy as np

from termsieve.base.arrays import Array, slices
from termsieve.base.compiled import kernel
from termsieve.base.intrinsics import (
    LANES,
    any_above,
    lane_zeros,
    lanes_of,
    larger,
    load_first,
    load_lanes,
    prefetch,
    signs_of,
    store_first,
    store_lanes,
)
from termsieve.base.sparse import Csr
from termsieve.base.threads import parallel_map
from termsieve.tables.labels import Labels

MOST_PASSES = 1000
_WIDTHS = (1, 4, 8, LANES)  # of a term's weights; the fewer bytes they take, the more stay in the processor's cache


class Costs(NamedTuple):
    """An error on document i costs class c `documents[i]` times `inside[c]` or, if i is not in c, `outside[c]`."""

    documents: Array
    inside: Array
    outside: Array


class Intercept(NamedTuple):
    """Where the intercept starts, and how freely it moves: it is the weight of a column whose square is `freedom`."""

    start: float = 0.0
    freedom: float = 1.0


class SvmProblem:
    """The documents, their classes and the costs. Its `blocks` are the runs of classes that are solved together.

    Two classes make one problem, for the second of them.
    """

    def __init__(self, matrix: Csr, labels: Labels, costs: Costs, intercept: Intercept) -> None:
        self._intercept = intercept
        self._matrix = matrix
        self._costs = costs
        self._members, self._class_offsets = labels.members()
        n_classes = len(labels.classes)
        is_one_problem = n_classes == 2 and not labels.multilabel
        self.blocks = [slice(1, 2)] if is_one_problem else slices(n_classes, LANES)

    def solve(self, block: slice, tolerance: float, passes: int) -> Array:
        """The weights of one block, of shape (terms + 1, its classes); the last row is the intercept."""
        matrix = self._matrix
        n_classes = block.stop - block.start
        width = min(width for width in _WIDTHS if width >= n_classes)
        n_weights = (matrix.n_columns + 1) * width
        weights = lane_zeros(n_weights // LANES + 1).ravel()[:n_weights].reshape(-1, width)
        weights.fill(0)  # before it is read; see `counters`
        duals = lane_zeros(matrix.n_rows)
        order = np.arange(matrix.n_rows, dtype=np.int32)
        targets = self._targets(block)
        rows = (matrix.indptr, matrix.indices, matrix.data)
        _descend(*rows, targets, *self._intercept, duals, weights, (0,) * width, order, tolerance, passes)
        return weights[:, :n_classes]

    def solve_all(self, tolerance: float, passes: int) -> Array:
        """The weights of every block, side by side."""
        first = self.blocks[0].start
        weights = np.empty((self._matrix.n_columns + 1, self.blocks[-1].stop - first), np.float32)

        def solve(block: slice) -> None:
            weights[:, block.start - first : block.stop - first] = self.solve(block, tolerance, passes)

        parallel_map(solve, self.blocks, "Fitting")
        return weights

    def _targets(self, block: slice) -> Array:
        """Of shape (documents, LANES): +1 or -1, or 0 in an unused lane, over twice the cost of an error."""
        costs = self._costs
        halves = (0.5 / costs.documents).astype(np.float32)
        outside = np.zeros(LANES, np.float32)
        outside[: block.stop - block.start] = -1 / costs.outside[block]
        targets = lane_zeros(len(halves))
        np.multiply(halves[:, None], outside, out=targets)
        for lane, number in enumerate(range(block.start, block.stop)):
            members = self._members[self._class_offsets[number] : self._class_offsets[number + 1]]
            targets[members, lane] = halves[members] / costs.inside[number]
        return targets


def fit_svm(matrix: Csr, labels: Labels, C: float, tolerance: float) -> Array:
    """Weights of shape (terms + 1, classes); the last row is the intercept. Two classes give only the second's."""
    ones = np.ones(len(labels.classes))
    costs = Costs(C * labels.document_weights, ones, ones)
    return SvmProblem(matrix, labels, costs, Intercept()).solve_all(tolerance, MOST_PASSES)


@kernel
def _descend(
    indptr: Array,
    indices: Array,
    data: Array,
    targets: Array,
    first_intercept: float,
    freedom: float,
    duals: Array,
    weights: Array,
    width: tuple[int, ...],
    order: Array,
    tolerance: float,
    passes: int,
) -> None:
    """Visit the documents in fixed random orders, until no gradient is above the tolerance.

    The documents are the rows of a `Csr`, and each class has a lane.
    `targets` (documents, LANES) holds the side of the document, +1 or -1, over twice the cost of an error.
    `first_intercept` and `freedom` are an `Intercept`.
    `duals` (documents, LANES) starts at 0, and takes the dual variables times the side.
    `weights` (terms + 1, len(width)) starts at 0 and is filled, with the intercept last.
    `order` (documents,) holds the row numbers, and is shuffled.
    """
    zero = lanes_of(0)
    intercept = lanes_of(first_intercept)
    n_rows = len(order)
    last_entry = np.uint64(len(indices) - 1)
    random = np.uint64(1)
    for _ in range(passes):
        # A Fisher-Yates shuffle, driven by a linear congruential generator.
        for i in range(n_rows - 1, 0, -1):
            random = random * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
            j = ((random >> np.uint64(32)) * np.uint64(i + 1)) >> np.uint64(32)
            order[i], order[j] = order[j], order[i]
        worst = zero
        for i in range(n_rows):
            row = order[i]
            coming = order[min(i + 4, n_rows - 1)]
            prefetch(indices, indptr[coming])
            prefetch(data, indptr[coming])
            prefetch(targets, coming * LANES)
            prefetch(duals, coming * LANES)
            target = load_lanes(targets, row * LANES)
            sign = signs_of(target)
            damp = sign * target
            product = zero
            square = np.float32(freedom)
            for at in range(np.uint64(indptr[row]), np.uint64(indptr[row + 1])):
                product = product + lanes_of(data[at]) * load_first(weights, np.uint32(indices[at]) * len(width), width)
                square += data[at] * data[at]
            dual = load_lanes(duals, row * LANES)
            curvature = lanes_of(square) + damp
            margin = intercept + product
            new = sign * larger(sign * (dual - (margin - sign + damp * dual) / curvature), zero)
            step = new - dual
            if any_above(step * step, zero):
                store_lanes(duals, row * LANES, new)
                to_next_row = np.uint64(indptr[order[min(i + 1, n_rows - 1)]] - indptr[row])
                for at in range(np.uint64(indptr[row]), np.uint64(indptr[row + 1])):
                    # Whole lanes of weights are seldom in the cache, so those of the next row are fetched.
                    if len(width) == LANES:
                        prefetch(weights, np.uint32(indices[min(at + to_next_row, last_entry)]) * LANES)
                    place = np.uint32(indices[at]) * len(width)
                    store_first(weights, place, width, load_first(weights, place, width) + lanes_of(data[at]) * step)
                intercept = intercept + step * lanes_of(freedom)
                worst = larger(worst, step * step * curvature * curvature)
        if not any_above(worst, lanes_of(tolerance * tolerance)):
            break
    store_first(weights, (len(weights) - 1) * len(width), width, intercept)
