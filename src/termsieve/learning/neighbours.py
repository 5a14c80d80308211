"""Nearest neighbours by cosine similarity.

This search was timed beside scikit-learn's `KNeighborsClassifier`, and earns its place.
"""

import numpy as np

from termsieve.base.arrays import Array, gather_runs, run_numbers, slices
from termsieve.base.compiled import kernel
from termsieve.base.intrinsics import LANES, any_above, lane_zeros, lanes_of, load_lanes, store_lanes
from termsieve.base.sparse import Csr
from termsieve.base.threads import parallel_map
from termsieve.learning.weighting import weigh
from termsieve.tables.labels import Labels

_QUERIES_A_CALL = 16 * LANES


def neighbour_votes(train: Csr, labels: Labels, test: Csr, n_neighbours: int = 7) -> Array:
    """The share of the nearest training documents in each class, less one half: shape (test documents, classes).

    Of equally near documents, the earlier ones count.
    """
    n_neighbours = min(n_neighbours, train.n_rows)
    n_classes = len(labels.classes)
    nearest = _nearest_rows(train, test, n_neighbours)

    # Each label of each neighbour is one vote.
    offsets, positions = gather_runs(labels.offsets, nearest.ravel())
    test_rows = run_numbers(offsets) // n_neighbours
    voted_classes = labels.codes[positions]
    cells, n_votes = np.unique(test_rows * n_classes + voted_classes, return_counts=True)
    shares = np.full(test.n_rows * n_classes, -0.5, np.float32)
    shares[cells] = n_votes / n_neighbours - 0.5
    return shares.reshape(test.n_rows, n_classes)


def _nearest_rows(train: Csr, test: Csr, n_neighbours: int) -> Array:
    """Training rows, nearest first: shape (test documents, n_neighbours)."""
    # Only the training rows need unit length: a query's own length does not change the order of its neighbours.
    train = weigh(train, "tfidf", idf=np.ones(train.n_columns))
    nearest = np.empty((test.n_rows, n_neighbours), np.int64)

    def search(part: slice) -> None:
        _search(
            train.indptr,
            train.indices,
            train.data,
            query_indptr=test.indptr[part.start : part.stop + 1],
            query_indices=test.indices,
            query_data=test.data,
            dense=lane_zeros(train.n_columns),
            best=lane_zeros(n_neighbours),
            found=lane_zeros(1),
            nearest=nearest[part],
        )

    parallel_map(search, slices(test.n_rows, _QUERIES_A_CALL), "Finding neighbours")
    return nearest


@kernel
def _search(
    indptr: Array,
    indices: Array,
    data: Array,
    query_indptr: Array,
    query_indices: Array,
    query_data: Array,
    dense: Array,
    best: Array,
    found: Array,
    nearest: Array,
) -> None:
    """Take `LANES` queries at a time, and sweep the training rows once for all of them. Both are given as a `Csr`.

    `nearest`, of shape (queries, neighbours), is filled with training rows. The rest is scratch, a lane for each query:
    `dense` (terms, LANES) holds the queries written out, and starts and ends at 0;
    `best` (neighbours, LANES) holds the largest similarities so far, in falling order;
    `found` (1, LANES) holds the similarities of the current training row.
    """
    last = len(best) - 1
    for first in range(0, len(nearest), LANES):
        width = min(LANES, len(nearest) - first)
        for lane in range(LANES):
            for place in range(len(best)):
                best[place, lane] = -1 if lane < width else np.inf
        for lane in range(width):
            for at in range(query_indptr[first + lane], query_indptr[first + lane + 1]):
                dense[query_indices[at], lane] = query_data[at]
        for row in range(len(indptr) - 1):
            similarity = lanes_of(0)
            for entry in range(np.uint64(indptr[row]), np.uint64(indptr[row + 1])):
                similarity = similarity + lanes_of(data[entry]) * load_lanes(dense, np.uint32(indices[entry]) * LANES)
            if any_above(similarity, load_lanes(best, last * LANES)):
                store_lanes(found, 0, similarity)
                for lane in range(width):
                    if found[0, lane] > best[last, lane]:
                        place = last
                        while place and best[place - 1, lane] < found[0, lane]:
                            best[place, lane] = best[place - 1, lane]
                            nearest[first + lane, place] = nearest[first + lane, place - 1]
                            place -= 1
                        best[place, lane] = found[0, lane]
                        nearest[first + lane, place] = row
        for lane in range(width):
            for at in range(query_indptr[first + lane], query_indptr[first + lane + 1]):
                dense[query_indices[at], lane] = 0
