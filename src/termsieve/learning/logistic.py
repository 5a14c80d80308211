"""Logistic regression, fitted by scikit-learn. Only fitting imports it, so a saved model predicts without it."""

import threading
from contextlib import ExitStack
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from termsieve.base.arrays import Array
from termsieve.base.sparse import Csr
from termsieve.base.threads import parallel_map
from termsieve.tables.labels import Labels

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix
    from threadpoolctl import ThreadpoolController

_COST_FACTOR = 10  # the loss is flatter than the SVM's hinge, so it takes ten times the cost to fit as closely
_TOLERANCE_FACTOR = 0.01  # scikit-learn's tolerance is of the mean gradient, not of one document's
_MOST_ITERATIONS = 1000
_CERTAIN = 12.0  # the log odds of a label that every document has; the best fit would be infinite


class _OneBlasThread:
    """On vectors this short, BLAS's threads take several times as long as one. Fits that overlap share the limit."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._n_fits = 0
        self._limit = ExitStack()

    @cached_property
    def _pools(self) -> "ThreadpoolController":
        import sklearn.linear_model  # noqa: F401 (it loads SciPy's BLAS, which must be there to be found)
        from threadpoolctl import ThreadpoolController

        return ThreadpoolController()

    def __enter__(self) -> None:
        with self._lock:
            if not self._n_fits:
                self._limit.enter_context(self._pools.limit(limits=1, user_api="blas"))
            self._n_fits += 1

    def __exit__(self, *error: object) -> None:
        with self._lock:
            self._n_fits -= 1
            if not self._n_fits:
                self._limit.close()


_ONE_BLAS_THREAD = _OneBlasThread()


def fit_logistic(matrix: Csr, labels: Labels, C: float, balanced: bool, tolerance: float) -> Array:
    """Weights of shape (terms + 1, classes); the last row is the intercept.

    Two classes give one column, for the second. More give a softmax, and label sets a model for each label.
    """
    with _ONE_BLAS_THREAD:
        return _fit(matrix, labels, C, balanced, tolerance)


def _fit(matrix: Csr, labels: Labels, C: float, balanced: bool, tolerance: float) -> Array:
    features = _features(matrix)
    # The cost goes into the weights, which is the same model: scikit-learn 1.10 deprecates its parameter C.
    costs = np.full(len(labels), float(_COST_FACTOR * C))
    if labels.weights is not None:
        costs *= labels.weights

    def fit(targets: Array) -> Array:
        from sklearn.linear_model import LogisticRegression

        model = LogisticRegression(
            class_weight="balanced" if balanced else None,
            tol=_TOLERANCE_FACTOR * tolerance,
            max_iter=_MOST_ITERATIONS,
        )
        model.fit(features, targets, sample_weight=costs)
        return np.vstack([model.coef_.T[: matrix.n_columns], model.intercept_])

    def fit_against_rest(has_label: Array) -> Array:
        if has_label.any() and not has_label.all():
            return fit(has_label)
        constant = np.zeros((matrix.n_columns + 1, 1))
        constant[-1] = _CERTAIN if has_label.any() else -_CERTAIN
        return constant

    if len(labels.classes) == 2 and not labels.multilabel:
        return fit_against_rest(labels.codes == 1)
    # A softmax needs documents of every class.
    if labels.multilabel or len(labels.classes) == 1 or not labels.sizes.all():
        has_labels = list(labels.indicator().T)
        return np.hstack(parallel_map(fit_against_rest, has_labels, "Fitting"))
    return fit(labels.codes)


def _features(matrix: Csr) -> "csr_matrix":
    """A copy in float64, which the tolerance needs, and with at least one column, which scikit-learn needs."""
    n_columns = max(matrix.n_columns, 1)
    return Csr(matrix.indptr, matrix.indices.copy(), matrix.data.astype(np.float64), n_columns).to_scipy()
