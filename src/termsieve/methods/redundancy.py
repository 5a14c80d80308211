"""Kernels that weigh a term against those already kept, by counting shared documents in bitsets.

Documents are numbered in order of class, and each class starts a new 64-bit word. A term is stored as its words
that are not zero, so a rare term costs little; a kept term is written out in full, so that any word can be looked up.

The kept terms are numbered by *slot*, in the order of keeping. Throughout, `words` (slots, words) holds their bitsets,
and `docs` (slots, classes) their numbers of documents in each class.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from termsieve.base.arrays import Array, offsets_of, run_numbers
from termsieve.base.compiled import helper, kernel
from termsieve.base.intrinsics import count_bits
from termsieve.base.sparse import Csr
from termsieve.methods.registry import method
from termsieve.tables.cells import CLASS, DOCS
from termsieve.tables.labels import Labels
from termsieve.tables.table import Table

# The rules are numbers, so that one compiled kernel serves them all.
MRMR, CMIM, JMI = range(3)  # of `pick_greedily`
SYMMETRIC_UNCERTAINTY, PRESENCE, IFSC = range(3)  # of `drop_redundant`
_NOISE = 1e-13  # bits; a smaller difference of entropies is rounding error
_WORD_BITS = 64

# Registers a method that is built on these kernels.
pairwise_method = partial(method, kind="picks", matrix=True, pairwise=True, multilabel=False)


class Presence(NamedTuple):
    """Which documents hold each term. An *entry* is one word of one term's bitset that is not zero."""

    starts: Array  # term t has the entries starts[t]:ends[t]
    ends: Array
    places: Array  # (entries,): the number of the word, among all the documents' words
    bits: Array  # (entries,): the word itself
    class_ends: Array  # (classes,): the first word after each class
    class_sizes: Array  # (classes,)
    cell_offsets: Array  # the `offsets` of the table
    cells: Array  # the `cells` of the table
    df: Array  # (terms,)
    x_log_x: Array  # of every count from 0 to the number of documents

    @classmethod
    def of(cls, matrix: Csr, labels: Labels, table: Table) -> "Presence":
        """From a matrix of shape (documents, terms), its labels (one a document) and its table."""
        documents, class_offsets = labels.members()
        words_per_class = (labels.sizes + _WORD_BITS - 1) // _WORD_BITS
        word_offsets = offsets_of(words_per_class)
        classes = run_numbers(class_offsets)
        number_in_class = np.arange(len(documents)) - class_offsets[classes]
        bit_numbers = _WORD_BITS * word_offsets[classes] + number_in_class

        n_terms = len(table)
        most_entries = np.minimum(table.df, word_offsets[-1])
        starts = offsets_of(most_entries)
        ends = starts[:-1].copy()
        places = np.empty(starts[-1], np.int32)
        bits = np.empty(starts[-1], np.uint64)
        word = np.zeros(n_terms, np.uint64)
        touched = np.empty(n_terms + 1, np.int32)
        _collect(matrix.indptr, matrix.indices, documents, bit_numbers, word, touched, ends, places, bits)

        counts = np.arange(len(labels) + 1)
        return cls(
            starts=starts,
            ends=ends,
            places=places,
            bits=bits,
            class_ends=word_offsets[1:],
            class_sizes=labels.sizes,
            cell_offsets=table.offsets,
            cells=table.cells,
            df=table.df,
            x_log_x=counts * np.log2(np.maximum(counts, 1)),
        )

    def room_for(self, k: int) -> tuple[Array, Array]:
        """Empty `words` and `docs` for k kept terms."""
        words = np.zeros((k, self.class_ends[-1]), np.uint64)
        docs = np.zeros((k, len(self.class_sizes)), np.int32)
        return words, docs


class ForwardSearch(NamedTuple):
    """The candidates of `pick_greedily`, in order of falling ceiling. Each array has shape (terms,)."""

    terms: Array  # their numbers in the `Presence`
    relevance: Array  # the information gain
    ceilings: Array  # the most that each can ever score
    running: Array  # the sum (for CMIM, the least) of what it measured against the kept terms that it has met
    n_met: Array  # how many of the kept terms it has met, from the first on; -1 once it is picked


@kernel
def _collect(
    indptr: Array,
    indices: Array,
    documents: Array,
    numbers: Array,
    word: Array,
    touched: Array,
    ends: Array,
    places: Array,
    bits: Array,
) -> None:
    """Fill the `ends`, `places` and `bits` of a `Presence` from a `Csr`. `ends` starts as its `starts`.

    `documents` holds the rows in order of class, and `numbers` the bit of each. The rest is scratch: `word` holds each
    term's current word, and starts and ends at 0; `touched` lists the terms for which that is not 0.
    """
    size = np.uint64(0)
    for member in range(len(documents)):
        bit = np.uint64(1) << np.uint64(numbers[member] & 63)
        place = numbers[member] >> 6
        for at in range(np.uint64(indptr[documents[member]]), np.uint64(indptr[documents[member] + 1])):
            term = np.uint32(indices[at])
            touched[size] = term
            size += np.uint64(word[term] == 0)
            word[term] |= bit
        if member + 1 == len(documents) or numbers[member + 1] >> 6 != place:
            for at in range(size):
                term = np.uint32(touched[at])
                places[ends[term]] = place
                bits[ends[term]] = word[term]
                word[term] = 0
                ends[term] += 1
            size = np.uint64(0)


@helper
def _keep(data: Presence, term: int, slot: int, words: Array, docs: Array) -> None:
    """Write a term out in a slot."""
    for entry in range(data.starts[term], data.ends[term]):
        words[slot, data.places[entry]] = data.bits[entry]
    for cell in range(data.cell_offsets[term], data.cell_offsets[term + 1]):
        docs[slot, data.cells[cell, CLASS]] = data.cells[cell, DOCS]


@helper
def _shared(data: Presence, first: int, end: int, words: Array, slot: int) -> int:
    """The documents that a run of entries has in common with a kept term."""
    both = 0
    for entry in range(np.uint64(first), np.uint64(end)):
        both += count_bits(data.bits[entry] & words[np.uint64(slot), np.uint32(data.places[entry])])
    return both


@helper
def _shared_in_class(data: Presence, entry: int, end: int, label: int, words: Array, slot: int) -> tuple[int, int]:
    """The same for the entries of one class, from `entry` on. Also returns the first entry after them."""
    both = 0
    while entry < end and data.places[np.uint64(entry)] < data.class_ends[label]:
        both += _shared(data, entry, entry + 1, words, slot)
        entry += 1
    return both, entry


@helper
def _spread(x_log_x: Array, part: int, whole: int) -> float:
    """`whole` times the entropy of cutting `part` out of it."""
    return x_log_x[np.uint64(whole)] - x_log_x[np.uint64(part)] - x_log_x[np.uint64(whole - part)]


@helper
def _spread_given(x_log_x: Array, both: int, df: int, given_df: int, n_docs: int) -> float:
    """`n_docs` times the entropy of one term's presence, given another's."""
    return _spread(x_log_x, both, given_df) + _spread(x_log_x, df - both, n_docs - given_df)


@helper
def _bits(spread: float, n_docs: int) -> float:
    """A difference of spreads as bits a document, and 0 if it is only rounding error."""
    return spread / n_docs if spread > _NOISE * n_docs else 0.0


@helper
def _mutual_information(data: Presence, term: int, kept: int, words: Array, slot: int) -> float:
    """I(term; kept), where `kept` is the term in the slot."""
    n_docs = len(data.x_log_x) - 1
    both = _shared(data, data.starts[term], data.ends[term], words, slot)
    alone = _spread(data.x_log_x, data.df[term], n_docs)
    given_kept = _spread_given(data.x_log_x, both, data.df[term], data.df[kept], n_docs)
    return _bits(alone - given_kept, n_docs)


@helper
def _information_given(data: Presence, term: int, kept: int, words: Array, docs: Array, slot: int) -> float:
    """I(term; class | kept), as H(term | kept) - H(term | kept, class). Classes without the term add nothing."""
    n_docs = len(data.x_log_x) - 1
    entry = data.starts[term]
    shared = 0
    left = 0.0  # the spread that remains when the class is known too
    for cell in range(data.cell_offsets[term], data.cell_offsets[term + 1]):
        label = data.cells[cell, CLASS]
        both, entry = _shared_in_class(data, entry, data.ends[term], label, words, slot)
        left += _spread_given(data.x_log_x, both, data.cells[cell, DOCS], docs[slot, label], data.class_sizes[label])
        shared += both
    return _bits(_spread_given(data.x_log_x, shared, data.df[term], data.df[kept], n_docs) - left, n_docs)


@helper
def _bound(rule: int, relevance: float, ceiling: float, running: float, n_met: int, n_kept: int) -> np.float32:
    """The most that a term can score, having met the first `n_met` kept terms. It is exact once it has met them all."""
    if rule == MRMR:
        score = relevance - running / n_kept
    elif rule == CMIM:
        score = running if n_met else ceiling
    else:
        score = (running + (n_kept - n_met) * ceiling) / n_kept
    return np.float32(score if abs(score) > _NOISE else 0.0)


@kernel
def pick_greedily(
    data: Presence,
    rule: int,
    search: ForwardSearch,
    picks: Array,
    scores: Array,
    words: Array,
    docs: Array,
    first: int,
    end: int,
) -> None:
    """Fill `picks[first:end]` with positions in the search, and `scores[first:end]` with their scores.

    A term meets a kept one only while it might still win.
    """
    terms, relevance, ceilings, running, n_met = search
    for n_kept in range(first, end):
        _keep(data, terms[picks[n_kept - 1]], n_kept - 1, words, docs)
        n_met[picks[n_kept - 1]] = -1
        best = -1
        best_term = len(terms)
        best_score = np.float32(-np.inf)
        for at in range(len(terms)):
            if np.float32(ceilings[at]) < best_score:
                break
            term = terms[at]
            while n_met[at] >= 0:
                score = _bound(rule, relevance[at], ceilings[at], running[at], n_met[at], n_kept)
                if score < best_score or (score == best_score and term > best_term):
                    break
                slot = n_met[at]
                if slot == n_kept:
                    best = at
                    best_term = term
                    best_score = score
                    break
                if rule == MRMR:
                    running[at] += _mutual_information(data, term, terms[picks[slot]], words, slot)
                else:
                    news = _information_given(data, term, terms[picks[slot]], words, docs, slot)
                    running[at] = min(running[at], news) if rule == CMIM and slot else running[at] + news
                n_met[at] += 1
        picks[n_kept] = best
        scores[n_kept] = best_score


@kernel
def mean_redundancy(data: Presence, picks: Array, words: Array, means: Array) -> None:
    """Add to `means` each pick's mean mutual information with the earlier ones. `picks` holds the term of each slot."""
    for n_kept in range(1, len(picks)):
        for slot in range(n_kept):
            means[n_kept] += _mutual_information(data, picks[n_kept], picks[slot], words, slot) / n_kept


@helper
def _redundancy(
    data: Presence, rule: int, term: int, kept: int, words: Array, slot: int, entropy: Array, baseline: Array
) -> float:
    """How much of a term the kept term in the slot already tells, on the scale of the rule's relevance."""
    if entropy[term] <= 0 or entropy[kept] <= 0:
        return 0.0
    if rule == IFSC:
        entry = data.starts[term]
        overlap = 0.0
        for cell in range(data.cell_offsets[term], data.cell_offsets[term + 1]):
            both, entry = _shared_in_class(data, entry, data.ends[term], data.cells[cell, CLASS], words, slot)
            docs = data.cells[cell, DOCS]
            overlap += (both * data.x_log_x[docs] / docs - data.x_log_x[both]) / docs
        bits = baseline[kept] - overlap
    else:
        bits = _mutual_information(data, term, kept, words, slot) - baseline[kept]
    bits = bits if abs(bits) > _NOISE else 0.0
    if rule == SYMMETRIC_UNCERTAINTY:
        return 2 * bits / (entropy[term] + entropy[kept])
    return bits / np.sqrt(entropy[term] * entropy[kept])


@kernel
def drop_redundant(
    data: Presence,
    rule: int,
    order: Array,
    relevance: Array,
    entropy: Array,
    baseline: Array,
    kept: Array,
    displacers: Array,
    redundancy: Array,
    words: Array,
    docs: Array,
    n_kept: int,
) -> int:
    """Go down `order`, keeping each term unless its redundancy with a kept one reaches its relevance.

    `relevance`, `entropy` and `baseline` are each term's own measures. `kept` holds the term of each slot, of which
    `n_kept` are in use; the new number is returned. For each term that is visited, `redundancy` takes the largest that
    was found, and `displacers`, which starts at -1, the kept term that it was dropped for.
    """
    for term in order:
        if n_kept == len(kept):
            break
        for slot in range(n_kept):
            found = _redundancy(data, rule, term, kept[slot], words, slot, entropy, baseline)
            redundancy[term] = max(redundancy[term], found) if slot else found
            if np.float32(found) >= np.float32(relevance[term]):
                displacers[term] = kept[slot]
                break
        if displacers[term] < 0:
            _keep(data, term, n_kept, words, docs)
            kept[n_kept] = term
            n_kept += 1
    return n_kept
