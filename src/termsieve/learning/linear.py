"""A fitted linear classifier, of whatever kind: its weights, and the scores that they give to documents."""

import math
from functools import cached_property

import numpy as np

from termsieve.base.arrays import Array, slices
from termsieve.base.compiled import kernel
from termsieve.base.intrinsics import (
    LANES,
    first_lane_with,
    lane_zeros,
    lanes_of,
    larger,
    largest_lane,
    load_as_lanes,
    load_lanes,
    store_lanes,
)
from termsieve.base.sparse import Csr

_BLOCK = 2 * LANES  # classes that are scored together; a term's int16 levels for them fill one cache line


class Linear:
    """Weights of shape (terms + 1, classes); the last row is the intercept."""

    def __init__(self, weights: Array) -> None:
        self.weights = weights.astype(np.float32, copy=False)

    def __reduce__(self) -> tuple[type, tuple[Array]]:
        return Linear, (self.weights,)

    @cached_property
    def _scorer(self) -> "Scorer":
        return Scorer(self.weights[:-1], 1.0, self.weights[-1])

    def scores(self, matrix: Csr) -> Array:
        """Scores of shape (documents, classes). A document's do not depend on the other documents."""
        return self._scorer.scores(matrix)


class Scorer:
    """Weights in the form that the kernel reads. A weight is its level times `step`, in float32.

    `levels`, of shape (terms, classes), are int16 or float32. `intercepts` have the shape (classes,).
    """

    def __init__(self, levels: Array, step: float, intercepts: Array) -> None:
        n_terms, self._n_classes = levels.shape
        self._step = step
        n_blocks = math.ceil(self._n_classes / _BLOCK)
        shape = (n_blocks, n_terms, min(self._n_classes, _BLOCK))
        # The kernel reads a whole block's width from the last row too.
        room = lane_zeros(math.ceil((math.prod(shape) + _BLOCK) * levels.itemsize / 4 / LANES))
        self._blocks = room.view(levels.dtype).ravel()[: math.prod(shape)].reshape(shape)
        for block, classes in zip(self._blocks, slices(self._n_classes, _BLOCK), strict=True):
            block[:, : classes.stop - classes.start] = levels[:, classes]
        self._intercepts = np.full(n_blocks * _BLOCK, -np.inf, np.float32)
        self._intercepts[: self._n_classes] = intercepts

    @property
    def arrays(self) -> tuple[Array, float, Array]:
        """The blocks, the step and the intercepts, as `score_rows` takes them."""
        return self._blocks, self._step, self._intercepts

    def scores(self, matrix: Csr) -> Array:
        """Scores of shape (documents, classes)."""
        return self._padded_scores(matrix)[:, : self._n_classes]

    def best_classes(self, matrix: Csr, of_empty_rows: int) -> Array:
        """For each document, the first class with the highest score: int64 of shape (documents,)."""
        scores = self._padded_scores(matrix)
        classes = np.empty(len(scores), np.int64)
        find_best(matrix.indptr, scores, of_empty_rows, classes)
        return classes

    def _padded_scores(self, matrix: Csr) -> Array:
        scores = np.empty((len(matrix.indptr) - 1, len(self._intercepts)), np.float32)
        score_rows(matrix.indptr, matrix.indices, matrix.data, *self.arrays, scores)
        return scores


@kernel
def score_rows(
    indptr: Array, indices: Array, data: Array, blocks: Array, step: float, intercepts: Array, scores: Array
) -> None:
    """Multiply a `Csr` by the weights, and add the intercepts.

    `blocks` holds the levels, of shape (blocks, terms, up to _BLOCK). `scores`, of shape (documents, blocks * _BLOCK),
    is filled. Lanes past the last class read other levels, and are then sunk by their intercepts of minus infinity.
    """
    steps = lanes_of(step)
    width = blocks.shape[2]
    for block in range(len(blocks)):
        levels = blocks[block]
        first_class = block * _BLOCK
        for row in range(len(scores)):
            low = lanes_of(0)
            high = lanes_of(0)
            for entry in range(np.uint64(indptr[row]), np.uint64(indptr[row + 1])):
                place = np.uint32(indices[entry]) * width
                value = lanes_of(data[entry])
                low = low + value * (load_as_lanes(levels, place) * steps)
                if width > LANES:
                    high = high + value * (load_as_lanes(levels, place + LANES) * steps)
            at = row * len(intercepts) + first_class
            store_lanes(scores, at, load_lanes(intercepts, first_class) + low)
            store_lanes(scores, at + LANES, load_lanes(intercepts, first_class + LANES) + high)


@kernel
def find_best(indptr: Array, scores: Array, of_empty_rows: int, classes: Array) -> None:
    """Fill `classes`, from the `scores` that `score_rows` wrote for the rows of a `Csr`."""
    for row in range(len(scores)):
        own = scores[row]
        highest = load_lanes(own, 0)
        for first in range(LANES, len(own), LANES):
            highest = larger(highest, load_lanes(own, first))
        best_score = largest_lane(highest)
        best = 0
        for first in range(len(own) - LANES, -1, -LANES):
            lane = first_lane_with(load_lanes(own, first), best_score)
            best = first + lane if lane < LANES else best
        classes[row] = best if indptr[row + 1] > indptr[row] else of_empty_rows
