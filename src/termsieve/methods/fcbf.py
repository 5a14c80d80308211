"""The fast correlation-based filter and its two improved forms: go down by relevance, and drop what is redundant."""

from typing import NamedTuple

import numpy as np

from termsieve.base.arrays import Array, ratio, run_numbers, slices
from termsieve.base.compiled import kernel
from termsieve.base.sparse import Csr
from termsieve.methods.formulas import binary_entropy, entropy_term, without_noise
from termsieve.methods.ordering import best_first, filled
from termsieve.methods.redundancy import (
    IFSC,
    PRESENCE,
    SYMMETRIC_UNCERTAINTY,
    Presence,
    drop_redundant,
    pairwise_method,
)
from termsieve.methods.scoring import column_scores
from termsieve.methods.training import Displaced, Ranking, Training
from termsieve.tables.cells import COUNT
from termsieve.tables.table import Table

IFSC_PAPER = "doi:10.3233/JIFS-191066"
_SMOOTHING = 0.001  # added to every count in IFSC-FCBF's entropies
_SMALL_COUNTS = 256  # the logarithms of counts below this are looked up
_TERMS_A_CALL = 1024  # Ctrl-C is seen only between calls


class _Measures(NamedTuple):
    """What a rule needs to know of each term on its own. Each array has shape (terms,)."""

    relevance: Array  # how much the term says of the class
    entropy: Array  # H(t)
    baseline: Array  # what an overlap with the term is set against: H(t|C) for IFSC, its gain for PRESENCE, else 0


@pairwise_method("fcbf", cite="Yu and Liu 2003", own_size=True)
def fast_correlation_based_filter(data: Training, k: int, threshold: float = 0.0) -> Ranking:
    """Keeps only terms that say more of the class than a kept term says of them. Sets its own size."""
    return _filter(data, k, threshold, SYMMETRIC_UNCERTAINTY)


@pairwise_method("ifsc-fcbf", cite=IFSC_PAPER, counts=True)
def improved_fcbf(data: Training, k: int, threshold: float = 0.0) -> Ranking:
    """FCBF on entropies of counts, filled up to k. Ranks well, but keeps duplicates."""
    return _filter(data, k, threshold, IFSC)


@pairwise_method("ifsc-fcbf-presence", cite=IFSC_PAPER)
def improved_fcbf_on_presence(data: Training, k: int, threshold: float = 0.0) -> Ranking:
    """IFSC-FCBF on ordinary entropies of presence. Drops duplicates."""
    return _filter(data, k, threshold, PRESENCE)


def _filter(data: Training, k: int, threshold: float, rule: int) -> Ranking:
    """Go down the terms whose relevance reaches the threshold, and keep up to k that are not redundant by the rule."""
    columns, matrix, labels = data.candidates(lambda: column_scores(data, "ig"), k)
    table = data.table.take(columns)
    presence = Presence.of(matrix, labels, table)
    if rule == IFSC:
        measures = _measure_counts(matrix, table)
    else:
        gains = column_scores(data, "ig")[columns]
        measures = _measure_presence(gains, table, rule)
    relevance, entropy, baseline = measures

    order = best_first(relevance)
    eligible = order[relevance[order] >= threshold]
    kept = np.empty(k, np.int64)
    n_kept = 0
    displacers = np.full(len(order), -1)
    redundancy = np.zeros(len(order))
    words, docs = presence.room_for(k)
    for part in slices(len(eligible), _TERMS_A_CALL):
        terms = eligible[part]
        n_kept = drop_redundant(
            presence, rule, terms, relevance, entropy, baseline, kept, displacers, redundancy, words, docs, n_kept
        )

    picks = kept[:n_kept]
    if rule != SYMMETRIC_UNCERTAINTY:  # only plain FCBF sets its own size
        picks = filled(picks, order, k)
    displacers[picks] = -1
    dropped = order[displacers[order] >= 0]
    displaced = Displaced(columns[dropped], columns[displacers[dropped]], relevance[dropped], redundancy[dropped])
    details = {"relevance": relevance[picks], "redundancy": redundancy[picks]}
    return Ranking(columns[picks], relevance[picks], details, displaced)


def _measure_presence(gains: Array, table: Table, rule: int) -> _Measures:
    """The measures of the two rules that look only at presence. `gains` holds each term's information gain."""
    entropy = binary_entropy(table.df / table.n_docs)
    class_entropy = entropy_term(table.class_sizes / table.n_docs).sum()
    if rule == PRESENCE:
        relevance = ratio(gains, np.sqrt(entropy * class_entropy))
        return _Measures(relevance, entropy, baseline=gains)
    relevance = 2 * gains / (entropy + class_entropy)
    return _Measures(relevance, entropy, baseline=np.zeros(len(gains)))


def _measure_counts(matrix: Csr, table: Table) -> _Measures:
    """The measures of IFSC-FCBF. H(t) is given as 0 for a term in fewer than two documents."""
    n_terms = len(table)
    n_classes = len(table.classes)
    class_shares = (table.class_sizes + _SMOOTHING) / (table.n_docs + n_classes * _SMOOTHING)
    class_entropy = entropy_term(class_shares).sum()

    # H(t|C) is the entropy of how a term's occurrences are spread over the classes.
    cell_terms = run_numbers(table.offsets)
    cell_counts = table.sums[:, COUNT]
    totals = np.bincount(cell_terms, weights=cell_counts, minlength=n_terms)
    smoothed_totals = totals + n_classes * _SMOOTHING
    cell_shares = (cell_counts + _SMOOTHING) / smoothed_totals[cell_terms]
    in_its_classes = np.bincount(cell_terms, weights=entropy_term(cell_shares), minlength=n_terms)
    n_other_classes = n_classes - np.diff(table.offsets)
    given_class = in_its_classes + n_other_classes * entropy_term(_SMOOTHING / smoothed_totals)

    # H(t) is the entropy of how they are spread over the documents.
    of_small_counts = -entropy_term(np.arange(_SMALL_COUNTS) + _SMOOTHING)
    x_log_x = np.zeros(n_terms)
    _add_x_log_x(matrix.indices, matrix.data, of_small_counts, x_log_x)
    in_documents = totals + table.df * _SMOOTHING
    entropy = (in_documents * np.log2(smoothed_totals) - x_log_x) / smoothed_totals
    entropy = np.where(table.df < 2, 0, entropy).clip(min=0)

    gains = without_noise(entropy - given_class)
    relevance = ratio(gains, np.sqrt(entropy * class_entropy))
    return _Measures(relevance, entropy, baseline=given_class)


@kernel
def _add_x_log_x(indices: Array, data: Array, of_small_counts: Array, sums: Array) -> None:
    """Add x log x of each smoothed count of a `Csr` to its column's place in `sums`.

    `of_small_counts` holds that value for the counts 0, 1, 2 and so on.
    """
    for at in range(len(indices)):
        count = np.float64(data[at])
        if count < len(of_small_counts) and count == np.int64(count):
            sums[np.uint32(indices[at])] += of_small_counts[np.uint64(count)]
        else:
            sums[np.uint32(indices[at])] += (count + _SMOOTHING) * np.log2(count + _SMOOTHING)
