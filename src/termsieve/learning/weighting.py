"""Turning counts into weights: scikit-learn's definitions, and a row length that also counts unknown words."""

from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from termsieve.base.arrays import Array, balanced_slices
from termsieve.base.compiled import helper, kernel
from termsieve.base.sparse import Csr
from termsieve.base.threads import parallel_map

WEIGHTINGS = ("count", "binary", "tfidf", "sublinear")
_SUBLINEAR = 1 + np.log(np.arange(256).clip(min=1))  # of the small counts, which are most
_UNKNOWN_WEIGHT = 1.5  # times what the average training word adds to a row's squared length
_MORE_WITH_MANY_CLASSES = 4
_MANY_CLASSES = 60
_ENTRIES_AT_ONCE = 1 << 17
_NO_LENGTHS = np.zeros(0, np.int32)
_NO_MASK = np.zeros(0, bool)


class UnknownWords(NamedTuple):
    """Each word of a text that is not itself a term adds `square` to the squared length of its row.

    So the values of the known terms shrink, and with them a classifier's confidence, in a text about something else.
    """

    is_single: Array  # (terms,) a mask of the terms that are one word of the text
    square: float

    @classmethod
    def fit(cls, counts: Csr, is_single: Array, df: Array) -> "UnknownWords | None":
        """From the training rows, and their `df`. None if the rows do not know the lengths of their texts."""
        if counts.lengths is None:
            return None
        squares = (df * inverse_document_frequency(df, counts.n_rows) ** 2).sum()
        return cls(is_single, round(_UNKNOWN_WEIGHT * float(squares) / max(int(counts.lengths.sum()), 1), 3))

    def for_new_texts(self, n_classes: int, multilabel: bool) -> "UnknownWords":
        """Among many classes the intercepts are alike, so a larger square lowers confidence and changes no label."""
        factor = 1 if multilabel else 1 + _MORE_WITH_MANY_CLASSES * manyness(n_classes)
        return self._replace(square=round(self.square * factor, 3))


def manyness(n_classes: int) -> float:
    """From 0 for a few classes, through a half at 60, towards 1."""
    return n_classes**2 / (n_classes**2 + _MANY_CLASSES**2)


def inverse_document_frequency(df: Array, n_docs: int) -> Array:
    """log((1 + documents) / (1 + df)) + 1, for `df` of shape (terms,)."""
    idf = (1 + n_docs) / (df + 1.0)
    np.log(idf, out=idf)
    idf += 1
    return idf


def weigh(
    counts: Csr, weighting: str, idf: Array, dtype: DTypeLike = np.float32, unknown: UnknownWords | None = None
) -> Csr:
    """Counts of shape (documents, terms) under one of `WEIGHTINGS`. `idf` has shape (terms,).

    Under "tfidf" and "sublinear", rows have unit length over the columns that are there and the `unknown` words.
    """
    if weighting == "count":
        return counts.with_data(counts.data.astype(dtype, copy=False))
    if weighting == "binary":
        return counts.with_data(np.ones(len(counts.data), dtype))
    weights = np.empty(len(counts.data), dtype)
    lengths = _NO_LENGTHS if unknown is None else counts.lengths
    assert lengths is not None
    settings = tfidf_settings(weighting, idf, unknown)

    def weigh_part(rows: slice) -> None:
        indptr = counts.indptr[rows.start : rows.stop + 1]
        weigh_rows(indptr, counts.indices, counts.data, lengths[rows], *settings, weights)

    parallel_map(weigh_part, balanced_slices(counts.indptr, _ENTRIES_AT_ONCE), "Weighing")
    return counts.with_data(weights)


def tfidf_settings(weighting: str, idf: Array, unknown: UnknownWords | None) -> tuple[Array, bool, Array, float]:
    """The arguments of `weigh_rows` that are the same for every row."""
    is_single, square = unknown or (_NO_MASK, 0.0)
    return idf, weighting == "sublinear", is_single, square


def scale_counts(counts: Csr, idf: Array) -> Csr:
    """Sublinear TF-IDF, in float32, without bringing the rows to unit length."""
    values = np.empty(len(counts.data), np.float32)
    _scale_counts(counts.indices, counts.data, idf, values)
    return counts.with_data(values)


@helper
def _sublinear(count: float) -> float:
    return _SUBLINEAR[np.uint8(count)] if count < len(_SUBLINEAR) else 1 + np.log(count)


@kernel
def _scale_counts(indices: Array, counts: Array, idf: Array, values: Array) -> None:
    """Fill `values`, one for each entry of a `Csr`."""
    for at in range(len(values)):
        values[at] = _sublinear(np.float64(counts[at])) * idf[np.uint32(indices[at])]


@kernel
def weigh_rows(
    indptr: Array,
    indices: Array,
    counts: Array,
    lengths: Array,
    idf: Array,
    sublinear: bool,
    is_single: Array,
    unknown_square: float,
    weights: Array,
) -> None:
    """Weigh the counts of a `Csr`. `idf` has a factor for each column. `weights`, one for each entry, is filled.

    `lengths`, the words of each row's text, and `is_single`, a mask of the columns, are for unknown words.
    """
    for row in range(len(indptr) - 1):
        low = np.uint64(indptr[row])
        high = np.uint64(indptr[row + 1])
        square = 0.0
        n_known = 0.0
        for at in range(low, high):
            count = np.float64(counts[at])
            if unknown_square:
                n_known += count * is_single[np.uint32(indices[at])]
            if sublinear:
                count = _sublinear(count)
            weight = count * idf[np.uint32(indices[at])]
            weights[at] = weight
            square += weight * weight
        if unknown_square:
            square += unknown_square * max(lengths[row] - n_known, 0.0)
        scale = 1 / np.sqrt(square) if square else 0.0
        for at in range(low, high):
            weights[at] *= scale
