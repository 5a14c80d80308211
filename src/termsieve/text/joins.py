"""The wide terms that join neighbouring tokens: pairs, and substrings of two or more units.

A join is known by two numbers: that of the term which it extends, and that of the token which it adds. So finding and
counting joins never touches their text. Joins of two tokens are *level* 0, those of three level 1, and so on.
"""

from typing import NamedTuple

import numpy as np

from termsieve.base.arrays import Array, offsets_of
from termsieve.base.compiled import helper, kernel
from termsieve.base.intrinsics import prefetch
from termsieve.base.messages import InputError
from termsieve.text.families import GAP, UNIT
from termsieve.text.sequences import REMOVED
from termsieve.text.strings import PADDING, Strings, copy_string
from termsieve.text.wide_rules import LONGEST_SUBSTRING

N_LEVELS = LONGEST_SUBSTRING - 1
_MOST_PLACES = 1 << 30  # twice a place must fit in int32
_SPACE = ord(" ")


class Chain(NamedTuple):
    """Documents as tokens that may be joined wherever two are neighbours. Everywhere else lies a `REMOVED`."""

    tokens: Array  # int32; each document ends in `REMOVED`
    offsets: Array  # of shape (documents + 1,)
    lengths: Array  # int32, of shape (documents,): the tokens that each has
    n_levels: int  # of joins that it can hold; only units make more than pairs


def chain_of(ids: Array, offsets: Array, roles: Array) -> Chain:
    """Link up documents as `Sequences.expand` gives them. `roles` has the role of each token of the vocabulary."""
    tokens = np.empty(2 * len(ids) + len(offsets), np.int32)
    new_offsets = np.empty_like(offsets)
    lengths = np.empty(len(offsets) - 1, np.int32)
    size, n_levels = link(ids, offsets, roles, tokens, new_offsets, lengths)
    return Chain(tokens[:size], new_offsets, lengths, n_levels)


def concatenated(chains: list[Chain]) -> Chain:
    """The documents of several chains over one vocabulary, in order."""
    sizes = np.concatenate([np.diff(chain.offsets) for chain in chains])
    return Chain(
        tokens=np.concatenate([chain.tokens for chain in chains]),
        offsets=offsets_of(sizes),
        lengths=np.concatenate([chain.lengths for chain in chains]),
        n_levels=max(chain.n_levels for chain in chains),
    )


def find_joins(chain: Chain, tokens: Strings, roles: Array, least_df: int) -> tuple[list[Strings], Array]:
    """The joins that are in `least_df` documents, which is 1 or 2, level by level.

    Also returns, as int32 of shape (levels, chain's tokens), the join that starts at each place, or -1. Joins are
    numbered from 0 through all the levels.
    """
    if len(chain.tokens) > _MOST_PLACES:
        raise InputError("Over a billion words are too many to count at once. Pass them as a generator or as files.")
    places = np.full((chain.n_levels, len(chain.tokens)), -1, np.int32)
    records = np.empty((len(chain.tokens), 2), np.int32)
    extended = np.empty(len(chain.tokens), np.int32)
    added = np.empty(len(chain.tokens), np.int32)
    by_level: list[Strings] = []
    shorter = tokens
    shorter_places = chain.tokens
    for level in range(chain.n_levels):
        bounds = np.zeros(len(shorter) + 2, np.int32)
        last_documents = np.full(len(shorter), -1, np.int32)
        _group_by_start(chain.tokens, chain.offsets, shorter_places, level, roles, bounds, last_documents, records)
        seen = np.full((len(tokens), 3), -1, np.int32)
        count = _number_joins(bounds, records, least_df, seen, places[level], extended, added)
        shorter = _joined_strings(shorter, extended[:count], tokens, added[:count], roles)
        shorter_places = places[level]
        by_level.append(shorter)
    n_before = len(by_level[0])
    for level in range(1, chain.n_levels):
        np.add(places[level], n_before, out=places[level], where=places[level] >= 0)
        n_before += len(by_level[level])
    return by_level, places


def _joined_strings(shorter: Strings, extended: Array, tokens: Strings, added: Array, roles: Array) -> Strings:
    is_pair = roles[added] != UNIT
    sizes = np.diff(shorter.offsets)[extended] + np.diff(tokens.offsets)[added] - 1 + is_pair
    offsets = offsets_of(sizes)
    data = np.empty(offsets[-1] + PADDING, np.uint8)
    _write_joins(shorter.data, shorter.offsets, extended, tokens.data, tokens.offsets, added, data, offsets)
    return Strings(data, offsets)


@kernel
def link(
    ids: Array, offsets: Array, roles: Array, tokens: Array, new_offsets: Array, lengths: Array
) -> tuple[int, int]:
    """Fill the arrays of a `Chain`, from `tokens` on. Returns the size of `tokens`, and `n_levels`."""
    size = 0
    has_units = False
    for document in range(len(offsets) - 1):
        new_offsets[document] = size
        length = 0
        after_unit = False
        for at in range(np.uint64(offsets[document]), np.uint64(offsets[document + 1])):
            token = ids[at]
            role = GAP if token == REMOVED else roles[np.uint32(token)]
            is_unit = role == UNIT
            if token == REMOVED or is_unit != after_unit:  # a gap ends a run, but a pair spans it
                tokens[np.uint64(size)] = REMOVED
                size += 1
                has_units |= is_unit
            after_unit = is_unit
            if role != GAP:
                tokens[np.uint64(size)] = token
                size += 1
                length += 1
        tokens[size] = REMOVED
        size += 1
        lengths[document] = length
    new_offsets[len(offsets) - 1] = size
    return size, N_LEVELS if has_units else 1


@helper
def _can_extend(tokens: Array, shorter: Array, at: int, level: int, roles: Array) -> bool:
    """Whether a join of this level starts at a place. It is no more frequent than the two terms that overlap in it."""
    if shorter[np.uint64(at)] < 0 or shorter[np.uint64(at + 1)] < 0:
        return False
    return level == 0 or roles[np.uint32(tokens[np.uint64(at)])] == UNIT


@kernel
def _group_by_start(
    tokens: Array,
    offsets: Array,
    shorter: Array,
    level: int,
    roles: Array,
    bounds: Array,
    last_documents: Array,
    records: Array,
) -> None:
    """Sort the occurrences of a level's joins by the term that they extend, which `shorter` gives for each place.

    `tokens` and `offsets` are the `Chain`'s. A row of `records` gets an occurrence's added token, and twice its place,
    plus 1 if it is the term's first in its document. `bounds` starts as zeros; afterwards term t has the records from
    `bounds[t]` up to `bounds[t + 1]`. `last_documents` is scratch that starts at -1, one for each term.
    """
    for at in range(len(tokens) - 1):
        if _can_extend(tokens, shorter, at, level, roles):
            bounds[np.uint32(shorter[at] + 2)] += 1
    for term in range(2, len(bounds)):
        bounds[term] += bounds[term - 1]
    for document in range(len(offsets) - 1):
        for at in range(offsets[document], offsets[document + 1] - 1):
            if _can_extend(tokens, shorter, at, level, roles):
                extended = np.uint64(shorter[np.uint64(at)])
                record = np.uint64(bounds[extended + np.uint64(1)])
                bounds[extended + np.uint64(1)] += 1
                prefetch(records, np.uint64(2) * record + np.uint64(16))
                records[record, 0] = tokens[np.uint64(at + level + 1)]
                records[record, 1] = 2 * at + (last_documents[extended] != document)
                last_documents[extended] = document


@kernel
def _number_joins(
    bounds: Array, records: Array, least_df: int, seen: Array, places: Array, extended: Array, added: Array
) -> int:
    """Number the joins that are frequent enough, from what `_group_by_start` wrote, and return how many there are.

    It writes each one's two parts to `extended` and `added`, and its number to its `places`. `seen` is scratch that
    starts at -1: for each token, the term that it last followed, the first document in which it did, and that join.
    """
    count = 0
    for term in range(len(bounds) - 2):
        own = range(np.uint64(bounds[term]), np.uint64(bounds[term + 1]))
        document = 0  # among those that hold the term
        for record in own:
            token = np.uint32(records[record, 0])
            document += records[record, 1] & 1
            # Everything is written whether it is needed or not, which is faster than branches.
            is_new = seen[token, 0] != term
            first_document = document if is_new else seen[token, 1]
            join = -1 if is_new else seen[token, 2]
            becomes_frequent = (join < 0) & ((least_df == 1) | (first_document != document))
            seen[token, 0] = term
            seen[token, 1] = first_document
            seen[token, 2] = count if becomes_frequent else join
            extended[np.uint64(count)] = term
            added[np.uint64(count)] = token
            count += becomes_frequent
        for record in own:
            places[np.uint32(records[record, 1]) >> np.uint32(1)] = seen[np.uint32(records[record, 0]), 2]
    return count


@kernel
def _write_joins(
    shorter: Array,
    shorter_offsets: Array,
    extended: Array,
    tokens: Array,
    token_offsets: Array,
    added: Array,
    data: Array,
    offsets: Array,
) -> None:
    """Fill the `data` of the joins' `Strings`, from those of the shorter terms and of the tokens.

    A space goes between the parts, and is written over where `offsets` leave no room for it.
    """
    for join in range(len(extended)):
        start = shorter_offsets[extended[join]]
        length = shorter_offsets[extended[join] + 1] - start - 1
        copy_string(shorter, start, length, data, offsets[join])
        data[offsets[join] + length] = _SPACE
        start = token_offsets[added[join]]
        length = token_offsets[added[join] + 1] - start  # with its NUL
        copy_string(tokens, start, length - 1, data, offsets[join + 1] - length)
