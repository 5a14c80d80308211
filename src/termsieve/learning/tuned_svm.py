"""The SVM of a classifier that is shipped: the plain one, with its costs and the scale of each term set for text.

The constants were set on the development half of the benchmark; see docs/choosing.md.
"""

from typing import NamedTuple

import numpy as np

from termsieve.base.arrays import Array
from termsieve.base.compiled import kernel
from termsieve.base.defaults import DEFAULT_C
from termsieve.base.sparse import Csr
from termsieve.base.threads import parallel_map
from termsieve.learning.svm import MOST_PASSES, Costs, Intercept, SvmProblem
from termsieve.learning.weighting import manyness
from termsieve.tables.association import largest_log_ratios
from termsieve.tables.labels import Labels
from termsieve.tables.table import Table

# A term is scaled by a power of its log ratio (after Wang and Manning 2012). Among many classes a large ratio says only
# that the term is rare, which its idf has said already.
_POWER_FOR_FEW_CLASSES = 0.35
_POWER_FOR_MANY_CLASSES = -0.15
_POWER_FOR_LABEL_SETS = 0.5  # a rare label has little but its own terms
_TOLERANCE = 0.3  # a closer fit costs time, and changes no score
_PASSES_TO_RANK = 4
_LABEL_BALANCE = 0.5


class _Scaled(NamedTuple):
    matrix: Csr
    factors: Array  # (terms,) by which each column was multiplied
    lengths: Array  # (terms,) of each scaled column


def fit_tuned_svm(matrix: Csr, labels: Labels, C: float, balanced: bool) -> Array:
    """Weights of shape (terms + 1, classes); the last row is the intercept. Two classes give only the second's."""
    scaled = _scaled(matrix, Table.of(matrix, labels, with_sums=False), out=np.empty(len(matrix.data), np.float32))
    weights = SvmProblem(scaled.matrix, labels, _costs(labels, C, balanced), _intercept(labels)).solve_all(
        _TOLERANCE, MOST_PASSES
    )
    weights[:-1] *= scaled.factors[:, None]
    return weights


def term_importance(matrix: Csr, labels: Labels, table: Table) -> Array:
    """For each column, its squared weights in a quick fit, times its length. `table` is that of the columns.

    It writes over the matrix's values, which must be float32.
    """
    scaled = _scaled(matrix, table, out=matrix.data)
    problem = SvmProblem(scaled.matrix, labels, _costs(labels, DEFAULT_C, balanced=True), _intercept(labels))

    def squared_weights(block: slice) -> Array:
        weights = problem.solve(block, _TOLERANCE, _PASSES_TO_RANK)[:-1]
        return np.einsum("tc,tc->t", weights, weights)

    return np.sum(parallel_map(squared_weights, problem.blocks, "Weighing terms"), axis=0) * scaled.lengths


def _intercept(labels: Labels) -> Intercept:
    """It starts where a text with no terms would be of no class, and is held near there. That also saves passes."""
    if labels.multilabel:
        return Intercept(start=-1.0, freedom=0.01)
    return Intercept(start=1.3 * (2 / len(labels.classes) - 1), freedom=0.01)


def _costs(labels: Labels, C: float, balanced: bool) -> Costs:
    """With `balanced`, the documents of each class weigh the same together."""
    n_classes = len(labels.classes)
    sizes = np.where(labels.sizes, labels.weighted_sizes, 1)
    documents = float(C) * labels.document_weights
    ones = np.ones(n_classes)
    if labels.multilabel:  # each label gets a threshold of its own later, so part of the balance is enough
        inside = (labels.document_weights.sum() / (2 * sizes)) ** _LABEL_BALANCE if balanced else ones
        return Costs(documents, inside, ones)
    if balanced:
        documents *= sizes.mean() / sizes[labels.codes]
    # The more classes there are, the more a class's own documents are outnumbered by the rest.
    return Costs(documents, ones * np.sqrt(n_classes / 2), ones)


def _scaled(matrix: Csr, table: Table, out: Array) -> _Scaled:
    """Stretch the columns of one-sided terms, whose weights then come cheaper. The mean squared row has length 1.

    The new values go in `out`, which is float32 of shape (entries,).
    """
    many = manyness(len(table.classes))
    power = (1 - many) * _POWER_FOR_FEW_CLASSES + many * _POWER_FOR_MANY_CLASSES
    if table.multilabel:
        power = _POWER_FOR_LABEL_SETS
    factors = (largest_log_ratios(table) + 0.05) ** power
    squares = np.zeros(matrix.n_columns)
    _add_squares(matrix.indices, matrix.data, squares)
    factors /= np.sqrt((squares * factors**2).sum() / matrix.n_rows) or 1.0

    factors = factors.astype(np.float32)
    _multiply_columns(matrix.indices, matrix.data, factors, out)
    return _Scaled(matrix.with_data(out), factors, np.sqrt(squares) * factors)


@kernel
def _add_squares(indices: Array, data: Array, squares: Array) -> None:
    """Add the square of each entry of a `Csr` to its column's place in `squares`."""
    for entry in range(len(indices)):
        squares[np.uint32(indices[entry])] += data[entry] * data[entry]


@kernel
def _multiply_columns(indices: Array, data: Array, factors: Array, products: Array) -> None:
    """Fill `products` with each entry of a `Csr` times its column's factor."""
    for entry in range(len(indices)):
        products[entry] = data[entry] * factors[np.uint32(indices[entry])]
