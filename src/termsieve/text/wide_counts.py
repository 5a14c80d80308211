"""Counting all the wide terms that some documents have.

Each distinct token gets a card with its own terms' columns, and each place in the documents gets the joins that start
there. One kernel then adds them up.
"""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from termsieve.base.arrays import Array, balanced_slices, positions_in
from termsieve.base.compiled import kernel
from termsieve.base.memory import check_vocabulary_fits, counters, return_freed_memory
from termsieve.base.sparse import Csr, Stacker, count_row
from termsieve.base.threads import share, side_by_side
from termsieve.text.cards import add_to_card, blank_cards, list_own_columns, room_for_rows
from termsieve.text.families import GAP, own_terms, roles_of
from termsieve.text.index import Index
from termsieve.text.joins import Chain, chain_of, concatenated, find_joins
from termsieve.text.sequences import Sequences
from termsieve.text.strings import Strings
from termsieve.text.wide import FamilyTree

_TOKENS_AT_ONCE = 1 << 15
_BYTES_FOR_EACH_TOKEN = 50  # the working arrays and the matrix, roughly


class _Own(NamedTuple):
    """The terms within tokens that are kept. Token t has those at `positions[offsets[t]:offsets[t + 1]]`, but -1."""

    terms: Strings
    positions: Array
    offsets: Array


class _Joins(NamedTuple):
    """The documents, and what `find_joins` found in them."""

    chain: Chain
    by_level: list[Strings]
    places: Array


def count_wide(words: Sequences, whole_corpus: bool) -> tuple[Strings, Csr]:
    """The sorted vocabulary, and the counts of shape (documents, vocabulary). It uses up `words`.

    If these are the `whole_corpus`, it leaves out most of the terms that `FamilyTree.useful` would never keep.
    """
    tokens = words.vocabulary
    n_places = sum(len(chunk.ids) for chunk in words.chunks)
    check_vocabulary_fits(_BYTES_FOR_EACH_TOKEN * n_places)
    is_worth_threads = n_places > _TOKENS_AT_ONCE
    own, joins = side_by_side(
        partial(_own_terms, tokens, whole_corpus), partial(_joins, words, whole_corpus), is_worth_threads
    )

    terms = Strings.concat([own.terms, *joins.by_level])
    order = terms.order()
    positions = positions_in(order, len(order))
    own_columns = np.append(positions[: len(own.terms)], np.int32(-1))
    join_columns = np.append(positions[len(own.terms) :], np.int32(-1))

    def make_cards() -> Array:
        cards = blank_cards(len(tokens))
        _fill_cards(own.positions, own.offsets, own_columns, cards)
        return cards

    vocabulary, cards = side_by_side(partial(terms.take, order), make_cards, is_worth_threads)
    matrix = _count(joins.chain, cards, joins.places, join_columns, len(terms))
    return_freed_memory(len(terms))
    return vocabulary, matrix


def _own_terms(tokens: Strings, whole_corpus: bool) -> _Own:
    own = own_terms(tokens.spans())
    index = Index(4 * len(tokens))
    own_ids = index.add(own.terms)
    is_kept = np.ones(len(index), bool)
    if whole_corpus:
        # A family with no more words than a term inside it has no more documents either.
        n_words = np.bincount(own_ids, minlength=len(index))
        is_kept = FamilyTree.of_own_terms(index.strings, own_ids, own.offsets).useful(n_words)
        is_kept[own_ids[own.offsets[:-1]]] = True
    is_kept[own_ids[own.offsets[:-1][own.roles == GAP]]] = False
    kept = np.flatnonzero(is_kept)
    return _Own(index.strings.take(kept), positions_in(kept, len(index))[own_ids], own.offsets)


def _joins(words: Sequences, whole_corpus: bool) -> _Joins:
    """It uses up `words`."""
    roles = roles_of(words.vocabulary.spans())
    chain = concatenated([chain_of(*words.expand(chunk), roles) for chunk in words.chunks])
    words.chunks.clear()
    return _Joins(chain, *find_joins(chain, words.vocabulary, roles, least_df=2 if whole_corpus else 1))


def _count(chain: Chain, cards: Array, places: Array, join_columns: Array, n_columns: int) -> Csr:
    """Count on every thread. `places` is from `find_joins`; `join_columns` has each join's column, and then -1."""
    parts = balanced_slices(chain.offsets, _TOKENS_AT_ONCE)
    rows = Stacker(len(parts))

    def work(positions: Iterator[int]) -> None:
        tallies = counters(n_columns + 1, np.int32)
        for position in positions:
            part = parts[position]
            offsets = chain.offsets[part.start : part.stop + 1]
            lengths = chain.lengths[part]
            indices, counts = room_for_rows(chain.tokens[offsets[0] : offsets[-1]], cards, chain.n_levels)
            indptr = np.zeros(len(offsets), np.int64)
            size = _add_up(chain.tokens, offsets, cards, places, join_columns, tallies, indptr, indices, counts)
            rows.put(position, Csr(indptr, indices[:size], counts[:size], n_columns, lengths))

    share(work, range(len(parts)), "Counting")
    return rows.result()


@kernel
def _fill_cards(ids: Array, offsets: Array, columns: Array, cards: Array) -> None:
    """Token t has the own terms `ids[offsets[t]:offsets[t + 1]]`. Add to its card those whose column is not -1."""
    for token in range(len(offsets) - 1):
        for at in range(np.uint64(offsets[token]), np.uint64(offsets[token + 1])):
            column = columns[ids[at]]
            add_to_card(cards, token, column, column >= 0)


@kernel
def _add_up(
    tokens: Array,
    offsets: Array,
    cards: Array,
    places: Array,
    join_columns: Array,
    tallies: Array,
    indptr: Array,
    indices: Array,
    counts: Array,
) -> np.int64:
    """Write the `indptr`, `indices` and `counts` of a CSR matrix, and return its number of entries.

    `tokens` and `offsets` are a `Chain`'s, and `tallies` is for `count_row`.
    """
    size = np.uint64(0)
    for document in range(len(offsets) - 1):
        start = offsets[document]
        stop = offsets[document + 1]
        end = list_own_columns(tokens, start, stop, cards, indices, size)
        for level in range(len(places)):
            for at in range(np.uint64(start), np.uint64(stop)):
                indices[end] = join_columns[places[level, at]]
                end += np.uint64(1)
        size = count_row(indices, size, end, size, tallies, counts)
        indptr[document + 1] = size
    return np.int64(size)
