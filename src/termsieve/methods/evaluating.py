"""Evaluating a formula on a table, block by block, and checking what it returns."""

from contextlib import AbstractContextManager, nullcontext

import numpy as np

from termsieve.base.arrays import Array
from termsieve.base.messages import InputError
from termsieve.base.threads import parallel_map, using_threads
from termsieve.methods.registry import Method
from termsieve.methods.training import Training
from termsieve.tables.blocks import LabelBlocks, TermBlocks, distinct_terms
from termsieve.tables.cells import CLASS, DOCS
from termsieve.tables.contingency import CLASS_AXIS, Contingency

_SUPPORT = 2  # documents of a label that must hold a term before it speaks for that label
_LABEL_ONLY = "label"  # a way to combine: of a label and the rest, take the label's score


def term_scores(data: Training, method: Method) -> Array:
    """A formula's scores with the classes combined, of shape (terms,). A term that it cannot score has 0."""
    if data.table.multilabel:
        return _term_scores_of_label_sets(data, method)
    terms, positions = distinct_terms(data.table, by_sums=method.info.counts)
    combine = method.params.get("combine") or method.info.combine or "sum"
    scores = _row_scores(data, method, TermBlocks(data.table, terms), combine)
    return np.append(scores, 0)[positions]  # an unseen term's position is -1


def label_scores(data: Training, method: Method, supported: bool) -> tuple[Array, Array, Array]:
    """The two-class score of each label against the rest, for the terms that are over-represented in the label.

    A pair of a label and a term is `supported` if they share at least two documents; either kind can be asked for.
    Returns the label, the term and the score of each pair, each of shape (pairs,).
    """
    table = data.table
    is_over_represented = table.correlations() > 0
    is_supported = np.maximum(table.cells[:, DOCS], table.weighted_docs) >= _SUPPORT
    cells = np.flatnonzero(is_over_represented & (is_supported == supported))
    blocks = LabelBlocks(table, cells)
    scores = _row_scores(data, method, blocks, method.info.combine or _LABEL_ONLY)
    return table.cells[cells, CLASS], blocks.terms, scores


def block_scores(data: Training, method: Method, block: Contingency, terms: Array) -> Array:
    """A formula's scores for one block, checked: shape (rows,) or (rows, classes). `terms` holds each row's term."""
    info = method.info
    n_rows = len(terms)
    with np.errstate(all="ignore"):
        scores = np.asarray(info.function(block, **method.settings), float)
    if scores.shape == (n_rows, 1):
        scores = scores[:, 0]
    if scores.shape not in ((n_rows,), (n_rows, block.n_classes)):
        raise InputError(
            f"{info.name} must return a score for each term, shape ({n_rows},), or for each term and class, "
            f"shape ({n_rows}, {block.n_classes}); it returned shape {scores.shape}."
        )
    if not np.isfinite(scores).all():
        where = tuple(np.argwhere(~np.isfinite(scores))[0])
        term = data.name_of(terms[where[0]])
        raise InputError(
            f"{info.name} gave the score {scores[where]} to {term}. Scores must be "
            "finite: look for a division by zero or a logarithm of zero."
        )
    return scores


def scores_each_class(data: Training, method: Method) -> bool:
    """Whether a method gives a score for each class. A user's function is tried on two terms to find out."""
    if not callable(method.name) or method.info.kind != "formula":
        return method.info.combine is not None
    terms = np.flatnonzero(data.table.df)[:2]
    block = TermBlocks(data.table, terms)[:]
    return block_scores(data, method, block, terms).ndim == 2


def threads_for(method: Method) -> AbstractContextManager[None]:
    """Keep a user's function to one thread, since it need not be thread-safe."""
    return using_threads(1) if callable(method.name) else nullcontext()


def _term_scores_of_label_sets(data: Training, method: Method) -> Array:
    table = data.table
    labels, terms, scores = label_scores(data, method, supported=True)
    combine = method.params.get("combine")
    if combine == "weighted":
        priors = table.weighted_sizes[labels] / table.weighted_total
        scores = scores * priors
    if combine in ("sum", "weighted"):
        return np.bincount(terms, weights=scores, minlength=len(table)).astype(float)
    best = np.full(len(table), -np.inf)
    np.maximum.at(best, terms, scores)
    return np.where(best > -np.inf, best, 0)


def _row_scores(data: Training, method: Method, blocks: TermBlocks, combine: str) -> Array:
    """One score for each row of all the blocks."""
    # Taking turns, and any way of combining labels, can make do with one score for a row.
    needs_classes = not data.table.multilabel and method.params.get("combine") not in (None, "turns")

    def evaluate(part: slice) -> Array:
        block = blocks[part]
        scores = block_scores(data, method, block, blocks.terms[part])
        if scores.ndim == 2:
            return _combined(scores, block, combine)
        if needs_classes:
            raise InputError(
                f"{method.info.name} gives one score for all classes, so combine={combine!r} cannot apply."
            )
        return scores

    if not blocks.parts:
        return np.zeros(0)
    with threads_for(method):
        return np.concatenate(parallel_map(evaluate, blocks.parts, "Scoring"))


def _combined(scores: Array, block: Contingency, combine: str) -> Array:
    """Scores of shape (rows, classes) as one for each row."""
    if combine == "sum":
        return scores.sum(axis=CLASS_AXIS)
    if combine == "weighted":
        return (scores * block.prior).sum(axis=CLASS_AXIS)
    if combine == _LABEL_ONLY:
        return scores[:, 0]
    return scores.max(axis=CLASS_AXIS)  # for "max" and "turns"
