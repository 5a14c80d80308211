"""Forward selection: add the terms that would most lower one loss over all the classes, fit again, and repeat."""

import numpy as np

from termsieve.base.arrays import Array, offsets_of, run_numbers
from termsieve.base.compiled import helper, kernel
from termsieve.base.intrinsics import EACH_BYTE
from termsieve.base.messages import progress
from termsieve.base.sparse import Csr
from termsieve.learning.splits import fingerprints
from termsieve.methods.ordering import best_first
from termsieve.methods.softmax import GrowingSoftmax
from termsieve.tables.labels import Labels

_GROWTH = 6  # a round adds one term for this many that are there
_LARGEST_BATCH = 64  # a bit of one word stands for each
_CONTENDERS = 8  # for each place in a batch
_MOST_OVERLAP = 0.5  # of the documents of the rarer of two terms in one batch
_STALE_AFTER = 2  # many gains are measured again once the model has grown this many times
_MANY_GAINS = 1_500
_FEW_DOCUMENTS = 5_000  # below this, a fit takes two passes
_MOST_IN_A_BYTE = 255


def pick_forward(values: Csr, labels: Labels, priors: Array, k: int) -> tuple[Array, Array]:
    """The first k columns to be picked, at most, and the gain of each then. A smaller k gives the start of the list.

    `values` has the shape (documents, candidates), with the documents in a random order; it is used up. A candidate's
    gain is multiplied by its entry in `priors`.
    """
    targets = _targets(labels)
    model = GrowingSoftmax(values, targets, _balancing_weights(targets, labels.document_weights), most_terms=k)
    passes = 2 if values.n_rows < _FEW_DOCUMENTS else 1

    gains = np.zeros(values.n_columns)  # as last measured
    is_open = _best_of_copies(model.by_term, priors)
    k = min(k, int(is_open.sum()))
    picked = np.zeros(0, np.int64)
    stale_from: int = 0
    with progress("Picking terms", k) as advance:
        while len(picked) < k:
            batch_size = min(max(len(picked) // _GROWTH, 1), _LARGEST_BATCH)
            n_contenders = _CONTENDERS * batch_size
            # Gains seldom rise, so only those that were high can be the highest now.
            n_measured = 3 * n_contenders + 100
            if len(picked) >= stale_from:
                n_measured = _MANY_GAINS + 8 * len(picked) if len(picked) else len(gains)
                stale_from = _STALE_AFTER * (len(picked) + 2)
            measured = np.flatnonzero(is_open)
            measured = measured[best_first(gains[measured], n_measured)]
            gains[measured] = model.gains(measured) * priors[measured]

            contenders = measured[best_first(gains[measured], n_contenders)]
            batch = _unlike_each_other(model.by_term, contenders, batch_size)
            is_open[batch] = False
            picked = np.concatenate([picked, batch])
            if len(picked) < k:
                model.add(batch, passes)
            advance(len(batch))
    return picked[:k], gains[picked[:k]]


def _best_of_copies(by_term: Csr, priors: Array) -> Array:
    """A mask of the columns that are not empty, with one of each set of equal ones: the first with the best prior."""
    by_prior = best_first(priors)
    _, firsts = np.unique(fingerprints(by_term)[by_prior], return_index=True)
    is_best = np.zeros(len(priors), bool)
    is_best[by_prior[firsts]] = True
    return is_best & (np.diff(by_term.indptr) > 0)


def _targets(labels: Labels) -> Csr:
    """Each document's classes, in equal shares. Documents without a label make a class of their own."""
    n_classes = len(labels.classes)
    n_labels = np.diff(labels.offsets)
    unlabelled = np.flatnonzero(n_labels == 0)
    codes = np.insert(labels.codes, labels.offsets[unlabelled], n_classes).astype(np.int32)
    n_labels[unlabelled] = 1
    shares = np.repeat(1 / n_labels, n_labels).astype(np.float32)
    return Csr(offsets_of(n_labels), codes, shares, n_classes + (len(unlabelled) > 0))


def _balancing_weights(targets: Csr, sample_weights: Array) -> Array:
    """The sample weights, with the same mean, changed so that small classes count nearly as much as large ones."""
    documents = run_numbers(targets.indptr)
    class_sizes = np.bincount(targets.indices, sample_weights[documents], targets.n_columns)
    weights = sample_weights * np.bincount(documents, targets.data * class_sizes[targets.indices] ** -0.75)
    return weights / weights.mean() * sample_weights.mean()


def _unlike_each_other(by_term: Csr, contenders: Array, size: int) -> Array:
    """The first `size` contenders of which no two share most of their documents: their gains would not add up."""
    batch = np.empty(size, np.int64)
    holders = np.zeros(by_term.n_columns, np.uint64)
    scratch = np.empty(_MOST_IN_A_BYTE, np.uint64)
    overlaps = np.empty(_LARGEST_BATCH, np.int64)
    n_taken = _take_unlike(by_term.indptr, by_term.indices, contenders, holders, scratch, overlaps, batch)
    return batch[:n_taken]


@helper
def _count_each_bit(words: Array, chosen: Array, scratch: Array, counts: Array) -> None:
    """Fill the 64 `counts` with how many of the chosen words have each bit. A word holds eight counters of one byte."""
    for bit in range(64):
        counts[bit] = 0
    for start in range(0, len(chosen), _MOST_IN_A_BYTE):
        some = chosen[start : start + _MOST_IN_A_BYTE]
        for i in range(len(some)):
            scratch[i] = words[np.uint32(some[i])]
        for shift in range(8):
            sums = np.uint64(0)
            for i in range(len(some)):
                sums += scratch[i] >> np.uint64(shift) & EACH_BYTE
            for byte in range(8):
                counts[8 * byte + shift] += np.uint8(sums >> np.uint64(8 * byte))


@kernel
def _take_unlike(
    offsets: Array, documents: Array, contenders: Array, holders: Array, scratch: Array, overlaps: Array, batch: Array
) -> int:
    """Fill the batch, and return how far. Bit b of `holders[i]` says that document i holds the term `batch[b]`."""
    n_taken = 0
    for term in contenders:
        _count_each_bit(holders, documents[offsets[term] : offsets[term + 1]], scratch, overlaps)
        is_unlike = True
        for member in range(n_taken):
            rarer_df = min(offsets[term + 1] - offsets[term], offsets[batch[member] + 1] - offsets[batch[member]])
            is_unlike &= overlaps[member] < _MOST_OVERLAP * rarer_df
        if is_unlike:
            for entry in range(offsets[term], offsets[term + 1]):
                holders[documents[entry]] |= np.uint64(1) << np.uint64(n_taken)
            batch[n_taken] = term
            n_taken += 1
            if n_taken == len(batch):
                break
    return n_taken
