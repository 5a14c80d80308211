"""The model behind forward selection: a softmax over all classes that gains terms one batch at a time.

It is ours and not scikit-learn's because it must go on from its last fit when columns are added, and say cheaply what
any other column would gain. Classes are padded to whole blocks of `LANES`; `width` is their number with the padding.
"""

from functools import partial

import numpy as np

from termsieve.base.arrays import Array, balanced_slices, offsets_of, slices
from termsieve.base.compiled import helper, kernel
from termsieve.base.intrinsics import (
    LANES,
    lane_zeros,
    lanes_of,
    larger,
    largest_lane,
    load_lanes,
    roots_of,
    store_lanes,
    sum_of_lanes,
)
from termsieve.base.sparse import Csr
from termsieve.base.threads import parallel_map

# These three are for two classes. With more, each weight sees fewer errors, so it gets a weaker penalty, a longer step
# and a smaller prior.
_COST = 1.0  # the inverse of the regularisation, like scikit-learn's C
_STEP = 0.25  # AdaGrad's
_PRIOR_MASS = 3.0  # added to both masses of a gain, so that a term of a few documents gains little

_INTERCEPT_SHARE = 0.2  # of a term's step
_FORGETTING = 0.5  # of AdaGrad's sums at each fit, so that old weights can make room for new terms
_PADDING_SCORE = -1e4
_AGAINST = 0.3  # what a term that speaks against a class gains, beside one that speaks for it
_DOCUMENTS_AT_ONCE = 128
_ENTRIES_LIKE_A_ROW = 10  # in the time that they take
_WORK_PER_THREAD = 200_000  # entries times blocks


class GrowingSoftmax:
    """A class-weighted, L2-regularised softmax on rows that have unit length over the terms added so far.

    Parameters
    ----------
    values : Csr of shape (documents, candidates)
        float32, not normalised. The documents are visited in this order, so it should be a random one. Its arrays are
        written over.
    targets : Csr of shape (documents, classes)
        Each document's classes, with shares that add up to 1.
    document_weights : array of shape (documents,)
    most_terms : int
        How many may be added.
    """

    def __init__(self, values: Csr, targets: Csr, document_weights: Array, most_terms: int) -> None:
        self.by_term = values.transposed()
        self.df = np.diff(self.by_term.indptr)
        self._targets = targets
        self._document_weights = document_weights.astype(np.float32)
        spread = np.sqrt(targets.n_columns / 2)
        self._cost = _COST * spread
        self._step = np.float32(_STEP * spread)
        self._prior_mass = np.float32(_PRIOR_MASS / spread)
        self._n_blocks = -(-targets.n_columns // LANES)

        # The rows over the added terms. Each has room for all its candidates, and is filled up to its end.
        self._starts = values.indptr[:-1]
        self._ends = self._starts.copy()
        self._terms = values.indices
        self._values = values.data
        self._n_entries = 0
        self._squares = np.zeros(values.n_rows, np.float32)

        # One row for the intercept, and then one for each term that may be added
        self._n_added = 0
        self._weights = self._class_zeros(most_terms + 1)
        self._weights[0] = _PADDING_SCORE
        self._weights[0, : targets.n_columns] = np.log(self._class_masses() + 1e-6)
        self._gradient_squares = np.ones(most_terms + 1, np.float32)
        self._penalties = np.zeros(most_terms + 1, np.float32)

        self.errors = self._class_zeros(values.n_rows)  # (documents, width): probability minus truth, weighted
        self._measure_errors()

    def add(self, terms: Array, passes: int) -> None:
        """Add some candidates to the model, and fit it again."""
        n_before = self._n_added + 1
        self._n_added += len(terms)
        assert self._n_added < len(self._weights)
        by_term = self.by_term
        rows = (self._ends, self._terms, self._values, self._squares)
        _append(by_term.indptr, by_term.indices, by_term.data, terms, n_before, *rows)
        self._n_entries += int(self.df[terms].sum())

        self._gradient_squares[:n_before] *= np.float32(_FORGETTING)
        # A term's penalty is paid in equal parts by its documents.
        self._penalties[n_before : self._n_added + 1] = 1 / (self._cost * self.df[terms])

        for _ in range(passes):
            self._visit(slice(0, len(self._starts)), learn=True)
        self._measure_errors()

    def gains(self, terms: Array) -> Array:
        """About how far the loss would fall if each of some candidates were added alone."""
        gains = np.empty(len(terms), np.float32)
        by_term = self.by_term

        def measure(part: slice) -> None:
            columns = (by_term.indptr, by_term.indices, by_term.data)
            scratch = np.empty(_DOCUMENTS_AT_ONCE, np.float32)
            masses = self._class_zeros(2)
            _gains(*columns, terms[part], self._squares, self.errors, self._prior_mass, scratch, masses, gains[part])

        work = offsets_of(self.df[terms] * self._n_blocks)
        parallel_map(measure, balanced_slices(work, max(int(work[-1]) // 8, _WORK_PER_THREAD)), "Weighing terms")
        return gains

    def _class_zeros(self, n_rows: int) -> Array:
        """float32, of shape (n_rows, width)."""
        return lane_zeros(n_rows, self._n_blocks).reshape(n_rows, -1)

    def _class_masses(self) -> Array:
        targets = self._targets
        masses = targets.data * np.repeat(self._document_weights, np.diff(targets.indptr))
        return np.bincount(targets.indices, masses, targets.n_columns)

    def _measure_errors(self) -> None:
        n_rows = len(self._starts)
        work = (self._n_entries + _ENTRIES_LIKE_A_ROW * n_rows) * self._n_blocks
        n_parts = min(work // _WORK_PER_THREAD + 1, 8)
        parallel_map(partial(self._visit, learn=False), slices(n_rows, n_rows // n_parts + 1), "Weighing terms")

    def _visit(self, part: slice, learn: bool) -> None:
        targets = self._targets
        rows = (self._starts[part], self._ends[part], self._terms, self._values, self._squares[part])
        truth = (targets.indptr[part.start :], targets.indices, targets.data, self._document_weights[part])
        _visit(
            *rows, *truth, self._weights, self._gradient_squares, self._penalties, self._step, learn, self.errors[part]
        )


@kernel
def _append(
    offsets: Array,
    documents: Array,
    values: Array,
    added: Array,
    first_number: int,
    row_ends: Array,
    row_terms: Array,
    row_values: Array,
    squares: Array,
) -> None:
    """Copy the `added` columns of (offsets, documents, values) to the rows' ends, numbered from `first_number`."""
    for position in range(len(added)):
        for entry in range(offsets[added[position]], offsets[added[position] + 1]):
            row = documents[entry]
            row_terms[row_ends[row]] = first_number + position
            row_values[row_ends[row]] = values[entry]
            row_ends[row] += 1
            squares[row] += values[entry] * values[entry]


@helper
def _exponentiate(scores: Array, start: int, width: int, best: np.float32) -> np.float32:
    """Replace `width` scores by about exp(score - best), and return their sum.

    It takes (1 + x/256) to the power 256, which is close enough to rank terms by, and the same on every processor.
    """
    total = lanes_of(0)
    for at in range(start, start + width, LANES):
        exponent = larger(load_lanes(scores, at) - lanes_of(best), lanes_of(-20))
        power = lanes_of(1) + exponent * lanes_of(1 / 256)
        for _ in range(8):
            power = power * power
        store_lanes(scores, at, power)
        total = total + power
    return sum_of_lanes(total)


@helper
def _descend(
    weights: Array, term: int, value: np.float32, step: np.float32, penalty: np.float32, errors: Array, start: int
) -> None:
    """Move one row of the weights against a document's errors, and shrink it."""
    width = weights.shape[1]
    shrinkage = np.float32(1) / (np.float32(1) + step * penalty)
    for lane in range(0, width, LANES):
        moved = load_lanes(weights, term * width + lane) - lanes_of(step * value) * load_lanes(errors, start + lane)
        store_lanes(weights, term * width + lane, moved * lanes_of(shrinkage))


@kernel
def _visit(
    starts: Array,
    ends: Array,
    terms: Array,
    values: Array,
    squares: Array,
    class_offsets: Array,
    classes: Array,
    shares: Array,
    document_weights: Array,
    weights: Array,
    gradient_squares: Array,
    penalties: Array,
    first_step: np.float32,
    learn: bool,
    errors: Array,
) -> None:
    """Write each document's `errors`, of shape (documents, width), and with `learn` take a step of AdaGrad on them.

    Document i has the entries `starts[i]:ends[i]` of `terms` and `values`, and `squares[i]` is their squared length.
    """
    width = weights.shape[1]
    for row in range(len(starts)):
        low = np.uint64(starts[row])
        high = np.uint64(ends[row])
        start = row * width
        to_unit_length = np.float32(1) / np.sqrt(squares[row] + np.float32(1e-20))

        best = lanes_of(_PADDING_SCORE)
        for lane in range(0, width, LANES):
            product = lanes_of(0)
            for entry in range(low, high):
                product = product + lanes_of(values[entry]) * load_lanes(weights, terms[entry] * width + lane)
            scores = load_lanes(weights, lane) + product * lanes_of(to_unit_length)
            store_lanes(errors, start + lane, scores)
            best = larger(best, scores)

        total = _exponentiate(errors, start, width, largest_lane(best))
        for entry in range(class_offsets[row], class_offsets[row + 1]):
            errors[row, classes[entry]] -= shares[entry] * total
        error_squares = lanes_of(0)
        for at in range(start, start + width, LANES):
            error = load_lanes(errors, at) * lanes_of(document_weights[row] / total)
            store_lanes(errors, at, error)
            error_squares = error_squares + error * error
        if not learn:
            continue

        error_square = sum_of_lanes(error_squares)
        gradient_squares[0] += error_square
        step = np.float32(_INTERCEPT_SHARE) * first_step / np.sqrt(gradient_squares[0])
        _descend(weights, 0, np.float32(1), step, np.float32(0), errors, start)
        for entry in range(low, high):
            term = terms[entry]
            value = values[entry] * to_unit_length
            gradient_squares[term] += error_square * value * value
            step = first_step / np.sqrt(gradient_squares[term])
            _descend(weights, term, value, step, penalties[term], errors, start)


@helper
def _add_masses(rows: Array, values: Array, squares: Array, errors: Array, scaled: Array, masses: Array) -> None:
    """Add some of a term's documents to its `masses`. `scaled` is scratch, with a place for each."""
    width = errors.shape[1]
    zero = lanes_of(0)
    for i in range(len(rows)):
        scaled[i] = squares[np.uint32(rows[i])]
    for i in range(len(rows)):
        # What the value would be once the row was brought to unit length with this term in it
        scaled[i] = values[i] / np.sqrt(scaled[i] + values[i] * values[i])
    for lane in range(0, width, LANES):
        wrong = load_lanes(masses, lane)
        missed = load_lanes(masses, width + lane)
        for i in range(len(rows)):
            error = lanes_of(scaled[i]) * load_lanes(errors, np.uint32(rows[i]) * width + lane)
            wrong = wrong + larger(error, zero)
            missed = missed + larger(zero - error, zero)
        store_lanes(masses, lane, wrong)
        store_lanes(masses, width + lane, missed)


@kernel
def _gains(
    offsets: Array,
    documents: Array,
    values: Array,
    terms: Array,
    squares: Array,
    errors: Array,
    prior_mass: np.float32,
    scratch: Array,
    masses: Array,
    gains: Array,
) -> None:
    """Write the gain of each of the `terms`, which are columns of (offsets, documents, values).

    `masses`, of shape (2, width), is zero at the start and the end. For a term it holds the probability that its
    documents give each class wrongly, and then the probability that they fail to give it.
    """
    width = errors.shape[1]
    zero = lanes_of(0)
    for position in range(len(terms)):
        end = offsets[terms[position] + 1]
        for start in range(offsets[terms[position]], end, len(scratch)):
            entries = slice(start, min(start + len(scratch), end))
            _add_masses(documents[entries], values[entries], squares, errors, scratch, masses)

        gain = zero
        for lane in range(0, width, LANES):
            wrong = roots_of(load_lanes(masses, lane) + lanes_of(prior_mass))
            missed = roots_of(load_lanes(masses, width + lane) + lanes_of(prior_mass))
            speaks_for = larger(missed - wrong, zero)
            speaks_against = larger(wrong - missed, zero)
            gain = gain + speaks_for * speaks_for + lanes_of(_AGAINST) * speaks_against * speaks_against
            store_lanes(masses, lane, zero)
            store_lanes(masses, width + lane, zero)
        gains[position] = sum_of_lanes(gain)
