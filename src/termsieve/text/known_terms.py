"""Counting the terms of a fixed wide vocabulary.

Each token that the vocabulary names has its card ready. Any other word gets one by a walk along its bytes, from either
end, through a trie of the families. Joins are found by steps from token to token, and never by their text.

In the tables of steps, a string that is a term has its column for a number, and any other has a higher one.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from termsieve.base.arrays import Array, run_numbers
from termsieve.base.compiled import kernel, with_fixed_types
from termsieve.base.intrinsics import LANES, load_lanes, store_lanes
from termsieve.base.sparse import Csr, count_row
from termsieve.base.threads import parallel_map
from termsieve.text.cards import NUMBER, SIZE, add_to_card, blank_cards, list_own_columns, room_for_rows
from termsieve.text.families import HAS_FAMILIES, MOST_OWN_TERMS, ROLES, role_of
from termsieve.text.index import Index, probe, probing_room
from termsieve.text.joins import N_LEVELS, link
from termsieve.text.rules import WordRules
from termsieve.text.sequences import Chunk, Sequences
from termsieve.text.steps import step_table, take_step
from termsieve.text.strings import Spans, Strings
from termsieve.text.wide import kinds_of, units_of_substrings
from termsieve.text.wide_rules import ENDING, PAIR, PREFIX, SUBSTRING, WORD

_SPACE = ord(" ")


class TermTables(NamedTuple):
    """`KnownTerms` as a kernel takes them. The first four are the index of the tokens."""

    slots: Array
    pool: Array
    pool_offsets: Array
    n_tokens: int
    cards: Array
    roles: Array
    families: Array
    joins: Array


class TokenRoom(NamedTuple):
    """The arrays that `count_tokens` works in. The last four become those of a `Csr`."""

    tallies: Array
    ids: Array
    roles: Array
    cards: Array
    for_probing: Array
    for_families: Array
    for_joins: Array
    indptr: Array
    indices: Array
    counts: Array
    lengths: Array

    @classmethod
    def of(cls, n_tokens: int, n_documents: int, tallies: Array) -> "TokenRoom":
        """For at most so many tokens. `tallies` is for `count_row`."""
        most_entries = (MOST_OWN_TERMS + N_LEVELS) * n_tokens + LANES
        return cls(
            tallies,
            np.empty(n_tokens, np.int32),
            np.empty(n_tokens, np.uint8),
            np.empty((n_tokens + 1, LANES), np.int32),
            probing_room(),
            np.empty((3, n_tokens), np.int32),
            _room_for_joins(n_tokens, n_documents),
            np.empty(n_documents + 1, np.int64),
            np.empty(most_entries, np.int32),
            np.empty(most_entries, np.float32),
            np.empty(n_documents, np.int32),
        )


class KnownTerms:
    """A fixed wide vocabulary, made ready for counting. Threads may share it."""

    def __init__(self, terms: Strings, rules: WordRules) -> None:
        self._n_columns = len(terms)
        self._spare_tallies: list[Array] = []  # all zeros; clearing new ones would outlast counting one text
        kinds = kinds_of(terms)
        self._families = _family_trie(terms, kinds)

        numbering = Index.of(terms)
        pairs = _steps_to_pairs(terms, np.flatnonzero(kinds == PAIR), numbering)
        units, substrings = _steps_to_substrings(terms.take(kinds == SUBSTRING), rules, numbering)
        self._joins = step_table(*np.hstack([pairs, substrings]))

        is_token = np.zeros(len(numbering), bool)
        for numbers in (np.flatnonzero(kinds == WORD), pairs[:2], units):
            is_token[numbers] = True
        numbers = np.flatnonzero(is_token)
        tokens = numbering.strings.take(numbers)
        self._tokens = Index.of(tokens)
        self._cards = blank_cards(len(tokens))
        self._cards[1:, 0] = numbers
        self._cards[1:, SIZE] = numbers < len(terms)
        self._cards[1:, NUMBER] = numbers
        _, cards = self._describe(tokens.spans(), np.arange(len(tokens), dtype=np.int32), cards_are_whole=False)
        self._cards[:] = cards

    def count(self, words: Sequences) -> Csr:
        """The counts, of shape (documents, terms)."""
        tokens = words.vocabulary.spans()
        roles, cards = self._describe(tokens, self._tokens.find(tokens))

        def count_chunk(chunk: Chunk) -> Csr:
            return self._count(*words.expand(chunk), roles, cards)

        return Csr.stack(parallel_map(count_chunk, words.chunks, "Counting"))

    def count_few(self, tokens: Spans, offsets: Array) -> Csr:
        """The same for so little text that gathering its distinct tokens would not pay."""
        room = TokenRoom.of(len(tokens.starts), len(offsets) - 1, self._borrow_tallies())
        size = _count_tokens_at_once(*tokens, offsets, self.tables, room)
        self._spare_tallies.append(room.tallies)
        return Csr(room.indptr, room.indices[:size], room.counts[:size], self._n_columns, room.lengths)

    @cached_property
    def tables(self) -> TermTables:
        """Everything that `count_tokens` looks up."""
        return TermTables(*self._tokens.arrays, self._cards, ROLES, self._families, self._joins)

    def _describe(self, tokens: Spans, ids: Array, cards_are_whole: bool = True) -> tuple[Array, Array]:
        """The roles and the cards of tokens whose ready cards are those of `ids`, or -1."""
        n_tokens = len(ids)
        roles = np.empty(n_tokens, np.uint8)
        cards = np.empty((n_tokens + 1, LANES), np.int32)
        scratch = np.empty((3, n_tokens), np.int32)
        _describe(
            *tokens, ids, self._cards, cards_are_whole, ROLES, self._families, self._n_columns, scratch, roles, cards
        )
        return roles, cards

    def _count(self, ids: Array, offsets: Array, roles: Array, cards: Array) -> Csr:
        """Count documents as `Sequences.expand` gives them."""
        tallies = self._borrow_tallies()
        n_documents = len(offsets) - 1
        indices, counts = room_for_rows(ids, cards, N_LEVELS)
        indptr = np.empty(n_documents + 1, np.int64)
        lengths = np.empty(n_documents, np.int32)
        scratch = _room_for_joins(len(ids), n_documents)
        size = _count(ids, offsets, roles, cards, self._joins, tallies, scratch, indptr, indices, counts, lengths)
        self._spare_tallies.append(tallies)
        return Csr(indptr, indices[:size], counts[:size], self._n_columns, lengths)

    def _borrow_tallies(self) -> Array:
        try:
            return self._spare_tallies.pop()
        except IndexError:
            return np.zeros(self._n_columns + 1, np.int32)


def _room_for_joins(n_tokens: int, n_documents: int) -> Array:
    """The `scratch` of `_count`."""
    return np.empty((2 + 2 * N_LEVELS, 2 * n_tokens + n_documents + 1 + N_LEVELS), np.int32)


def _family_trie(terms: Strings, kinds: Array) -> Array:
    """The steps from byte to byte: forwards from the number `len(terms)` for prefixes, backwards from the next."""
    columns = np.flatnonzero((kinds == PREFIX) | (kinds == ENDING))
    is_ending = kinds[columns] == ENDING
    starts = terms.offsets[columns]
    sizes = terms.offsets[columns + 1] - starts - 2  # without the sign and the NUL
    nodes = len(terms) + is_ending.astype(np.int64)
    n_numbers = len(terms) + 2
    steps = [np.empty((3, 0), np.int64)]
    for depth in range(sizes.max(initial=0)):
        live = np.flatnonzero(sizes > depth)
        places = starts[live] + np.where(is_ending[live], sizes[live] - depth, depth)
        keys, taken = np.unique(nodes[live] << 8 | terms.data[places], return_inverse=True)
        results = np.arange(n_numbers, n_numbers + len(keys))
        n_numbers += len(keys)
        is_last = sizes[live] == depth + 1
        results[taken[is_last]] = columns[live[is_last]]
        nodes[live] = results[taken]
        steps.append(np.stack([keys >> 8, keys & 255, results]))
    return step_table(*np.hstack(steps).astype(np.int32))


def _steps_to_pairs(terms: Strings, columns: Array, numbering: Index) -> Array:
    """The numbers of each pair's two tokens and its own: int32 of shape (3, pairs). `numbering` gains the tokens."""
    data, starts, ends = terms.take(columns).spans()
    spaces = np.flatnonzero(data == _SPACE)
    cuts = spaces[np.searchsorted(spaces, starts)]
    firsts = numbering.add(Spans(data, starts, cuts))
    seconds = numbering.add(Spans(data, cuts + 1, ends))
    return np.stack([firsts, seconds, columns.astype(np.int32)])


def _steps_to_substrings(substrings: Strings, rules: WordRules, numbering: Index) -> tuple[Array, Array]:
    """The numbers of all their units, and the steps that build them, of shape (3, steps). `numbering` gains both."""
    units, offsets = units_of_substrings(substrings, rules)
    unit_numbers = numbering.add(units)
    starts = substrings.offsets[run_numbers(offsets)]
    so_far = numbering.add(Spans(units.data, starts, units.ends))
    later = np.flatnonzero(units.starts > starts)
    return unit_numbers, np.stack([so_far[later - 1], unit_numbers[later], so_far[later]])


@kernel
def _describe(
    data: Array,
    starts: Array,
    ends: Array,
    ids: Array,
    ready: Array,
    ready_are_whole: bool,
    role_table: Array,
    trie: Array,
    n_columns: int,
    scratch: Array,
    roles: Array,
    cards: Array,
) -> None:
    """Fill the `roles` and `cards` of the tokens of some `Spans`, from the `ready` cards of their `ids` and the trie.

    The rows of `scratch` hold the words that need their families, those that are still walking, and where each is.
    All take one step before any takes the next, which spares branches and lets the look-ups overlap.
    """
    words = scratch[0]
    walking = scratch[1]
    nodes = scratch[2]
    n_words = np.uint64(0)
    store_lanes(cards, 0, load_lanes(ready, 0))
    for token in range(len(ids)):
        store_lanes(cards, (token + 1) * LANES, load_lanes(ready, (ids[token] + 1) * LANES))
        role = role_of(data, starts[token], ends[token], role_table)
        roles[token] = role
        words[n_words] = token
        n_words += np.uint64((role == HAS_FAMILIES) & ((ids[token] < 0) | (not ready_are_whole)))

    for backwards in range(2):
        for i in range(n_words):
            walking[i] = words[i]
            nodes[i] = n_columns + backwards
        n_walking = n_words
        depth = 0
        while n_walking:
            for i in range(n_walking):
                word = np.uint32(walking[i])
                at = ends[word] - 1 - depth if backwards else starts[word] + depth
                nodes[i] = take_step(trie, nodes[i], data[np.uint64(at)])
            n_left = np.uint64(0)
            for i in range(n_walking):
                word = np.uint32(walking[i])
                node = nodes[i]
                goes_on = (node >= 0) & (depth + 1 < ends[word] - starts[word])
                add_to_card(cards, word, node, np.uint32(node) < n_columns)
                walking[n_left] = word
                nodes[n_left] = node
                n_left += np.uint64(goes_on)
            n_walking = n_left
            depth += 1


@kernel
def _find_joins(tokens: Array, n_levels: int, cards: Array, joins: Array, numbers: Array, found: Array) -> None:
    """List, level by level, the strings in a `Chain`'s `tokens` that the table of `joins` has.

    `found[2 * level]` gets their places in order, and then the chain's length; the next row gets their numbers.
    `numbers` gets those of the tokens. Only a string that was found can grow into one of the next level.
    """
    size = len(tokens)
    for at in range(size):
        numbers[at] = cards[np.uint32(tokens[at] + 1), NUMBER]
    n_found = np.uint64(max(size - 1, 0))
    for level in range(n_levels):
        places = found[2 * level]
        results = found[2 * level + 1]
        if level == 0:
            for i in range(n_found):
                places[i] = i
                results[i] = take_step(joins, numbers[i], numbers[i + np.uint64(1)])
        else:
            for i in range(n_found):
                place = found[2 * level - 2, i]
                places[i] = place
                results[i] = take_step(joins, found[2 * level - 1, i], numbers[np.uint32(place + level + 1)])
        n_tried = n_found
        n_found = np.uint64(0)
        for i in range(n_tried):
            result = results[i]
            places[n_found] = places[i]
            results[n_found] = result
            n_found += np.uint64(result >= 0)
        places[n_found] = size


@kernel
def _count(
    ids: Array,
    offsets: Array,
    roles: Array,
    cards: Array,
    joins: Array,
    tallies: Array,
    scratch: Array,
    indptr: Array,
    indices: Array,
    counts: Array,
    lengths: Array,
) -> np.int64:
    """Fill the arrays of a `Csr`, from `indptr` on, and return its number of entries. `tallies` is for `count_row`.

    Row 0 of `scratch` gets the tokens of the documents' `Chain`, and `indptr` holds its offsets until they are used.
    The other rows are for `_find_joins`, and the first of them then holds how far each level's list has been read.
    """
    n_places, n_levels = link(ids, offsets, roles, scratch[0], indptr, lengths)
    tokens = scratch[0, :n_places]
    found = scratch[2:]
    _find_joins(tokens, n_levels, cards, joins, scratch[1], found)
    cursors = scratch[1]
    for level in range(n_levels):
        cursors[level] = 0

    n_columns = len(tallies) - 1
    size = np.uint64(0)
    start = 0
    for document in range(len(lengths)):
        stop = indptr[document + 1]
        end = list_own_columns(tokens, start, stop, cards, indices, size)
        for level in range(n_levels):
            at = np.uint64(cursors[level])
            while found[2 * level, at] < stop:
                join = found[2 * level + 1, at]
                indices[end] = join
                end += np.uint64(join < n_columns)
                at += np.uint64(1)
            cursors[level] = at
        size = count_row(indices, size, end, size, tallies, counts)
        indptr[document + 1] = size
        start = stop
    return np.int64(size)


@kernel
def count_tokens(data: Array, starts: Array, ends: Array, offsets: Array, known: TermTables, room: TokenRoom) -> int:
    """Count documents whose tokens are some `Spans`, with each token described anew. Returns the number of entries."""
    ids = room.ids[: len(starts)]
    n_columns = len(room.tallies) - 1
    probe(
        data, starts, ends, ids, 0, known.slots, known.pool, known.pool_offsets, known.n_tokens, False, room.for_probing
    )
    _describe(
        data,
        starts,
        ends,
        ids,
        known.cards,
        True,
        known.roles,
        known.families,
        n_columns,
        room.for_families,
        room.roles,
        room.cards,
    )
    for token in range(len(ids)):
        ids[token] = token
    return _count(
        ids,
        offsets,
        room.roles,
        room.cards,
        known.joins,
        room.tallies,
        room.for_joins,
        room.indptr,
        room.indices,
        room.counts,
        room.lengths,
    )


_count_tokens_at_once = with_fixed_types(count_tokens)
