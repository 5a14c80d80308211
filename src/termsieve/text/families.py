"""The wide terms that lie within one token: the token itself, and a word's families. `wide_rules` defines them."""

from typing import NamedTuple

import numpy as np

from termsieve.base.arrays import Array
from termsieve.base.compiled import helper, kernel
from termsieve.base.intrinsics import EACH_BYTE, load8, lowest_bit
from termsieve.text.byte_kinds import decode_character
from termsieve.text.rules import EMOJI
from termsieve.text.strings import PADDING, Spans, copy_string
from termsieve.text.wide_rules import (
    ENDING,
    FAMILY_SIGN,
    HANGUL_SYLLABLES,
    LONGEST_ENDING,
    LONGEST_PREFIX,
    PAIR,
    PREFIX,
    PUNCTUATION,
    SHORTEST_FAMILY,
    SUBSTRING,
    UNSPACED_SCRIPTS,
    WORD,
)

# The roles of tokens.
HAS_FAMILIES = 0  # a word
STANDS_ALONE = 1  # an emoji or a punctuation mark
UNIT = 2
GAP = 3  # the empty string, which the scanner puts where a run may have ended

MOST_OWN_TERMS = 1 + LONGEST_PREFIX + LONGEST_ENDING
_SIGN = ord(FAMILY_SIGN)
_SPACE = ord(" ")
_FIRST_HANGUL, _LAST_HANGUL = HANGUL_SYLLABLES[0]
_KEYCAP = int.from_bytes("\u20e3".encode(), "little")


def _roles_by_first_character() -> Array:
    roles = np.full(0x110000, HAS_FAMILIES, np.uint8)
    for role, characters in ((UNIT, UNSPACED_SCRIPTS), (STANDS_ALONE, EMOJI)):
        for low, high in characters:
            roles[low : high + 1] = role
    roles[list(map(ord, PUNCTUATION))] = STANDS_ALONE
    return roles


ROLES = _roles_by_first_character()


class OwnTerms(NamedTuple):
    """Token i has the `terms` from `offsets[i]` up to `offsets[i + 1]`.

    They are itself, then its prefixes, then its endings, each from the shortest up.
    """

    roles: Array  # uint8, of shape (tokens,)
    terms: Spans
    offsets: Array


def own_terms(tokens: Spans) -> OwnTerms:
    """Write out the terms within each token."""
    n_tokens = len(tokens.starts)
    roles = np.empty(n_tokens, np.uint8)
    offsets = np.empty(n_tokens + 1, np.int64)
    # Pages that are never written cost nothing. No term is longer than its token and a sign.
    text = np.empty(MOST_OWN_TERMS * ((tokens.ends - tokens.starts).sum() + n_tokens) + PADDING, np.uint8)
    bounds = np.empty(MOST_OWN_TERMS * n_tokens + 1, np.int64)
    count = _write_own_terms(tokens.data, tokens.starts, tokens.ends, ROLES, roles, text, bounds, offsets)
    return OwnTerms(roles, Spans(text, bounds[:count], bounds[1 : count + 1]), offsets)


def roles_of(tokens: Spans) -> Array:
    """Each token's role: uint8 of shape (tokens,)."""
    roles = np.empty(len(tokens.starts), np.uint8)
    _find_roles(tokens.data, tokens.starts, tokens.ends, ROLES, roles)
    return roles


def kinds_of_terms(terms: Spans) -> Array:
    """`wide_rules.kind_of` for many terms: uint8 of shape (terms,)."""
    kinds = np.empty(len(terms.starts), np.uint8)
    _find_kinds(terms.data, terms.starts, terms.ends, ROLES, kinds)
    return kinds


@helper
def _code_point(data: Array, at: int) -> np.int64:
    """The character that starts at a byte of UTF-8."""
    lead = np.int64(data[at])
    if lead < 0x80:
        return lead
    point, _ = decode_character(data, at)
    return point


@helper
def _starts_character(data: Array, at: int) -> bool:
    return data[np.uint64(at)] & 0xC0 != 0x80


@helper
def role_of(data: Array, start: int, end: int, table: Array) -> int:
    """The role of the token `data[start:end]`. `table` is `ROLES`."""
    if start == end:
        return GAP
    if end - start == 4 and 48 <= data[start] <= 57 and load8(data, start + 1) & np.uint64(0xFFFFFF) == _KEYCAP:
        return STANDS_ALONE
    return int(table[_code_point(data, start)])


@helper
def _shortest_family(data: Array, outermost: int) -> int:
    return 1 if _FIRST_HANGUL <= _code_point(data, outermost) <= _LAST_HANGUL else SHORTEST_FAMILY


@kernel
def _write_own_terms(
    data: Array, starts: Array, ends: Array, table: Array, roles: Array, text: Array, bounds: Array, offsets: Array
) -> int:
    """Fill `roles` and `offsets`, and write the terms end to end in `text`, with their `bounds`. Returns their number.

    `data`, `starts` and `ends` are the tokens' `Spans`, and `table` is `ROLES`.
    """
    size = 0
    count = 0
    bounds[0] = 0
    for token in range(len(starts)):
        start = starts[token]
        end = ends[token]
        offsets[token] = count
        roles[token] = role_of(data, start, end, table)
        size = copy_string(data, start, end - start, text, size) - 1  # without the NUL
        count += 1
        bounds[count] = size
        if roles[token] != HAS_FAMILIES:
            continue

        shortest = _shortest_family(data, start)
        cut = start
        for n_characters in range(1, LONGEST_PREFIX + 1):
            cut += 1
            while cut < end and not _starts_character(data, cut):
                cut += 1
            if n_characters >= shortest:
                size = copy_string(data, start, cut - start, text, size)
                text[size - 1] = _SIGN
                count += 1
                bounds[count] = size
            if cut == end:
                break

        cut = end
        for n_characters in range(1, LONGEST_ENDING + 1):
            cut -= 1
            while not _starts_character(data, cut):
                cut -= 1
            if n_characters == 1:
                shortest = _shortest_family(data, cut)
            if n_characters >= shortest:
                text[size] = _SIGN
                size = copy_string(data, cut, end - cut, text, size + 1) - 1
                count += 1
                bounds[count] = size
            if cut == start:
                break
    offsets[len(starts)] = count
    return count


@kernel
def _find_roles(data: Array, starts: Array, ends: Array, table: Array, roles: Array) -> None:
    """Fill `roles` for the tokens of some `Spans`. `table` is `ROLES`."""
    for token in range(len(starts)):
        roles[token] = role_of(data, starts[token], ends[token], table)


@helper
def _has_space(data: Array, start: int, end: int) -> bool:
    """It reads eight bytes at a time."""
    for at in range(start, end, 8):
        others = load8(data, at) ^ (EACH_BYTE * np.uint64(_SPACE))
        zero_bytes = (others - EACH_BYTE) & ~others & (EACH_BYTE << np.uint64(7))  # the lowest is always right
        if zero_bytes:
            return at + (lowest_bit(zero_bytes) >> 3) < end
    return False


@kernel
def _find_kinds(data: Array, starts: Array, ends: Array, table: Array, kinds: Array) -> None:
    """Fill `kinds` for the terms of some `Spans`. `table` is `ROLES`."""
    for term in range(len(starts)):
        start = starts[term]
        end = ends[term]
        if _has_space(data, start, end):
            kinds[term] = PAIR
        elif data[end - 1] == _SIGN:
            kinds[term] = PREFIX
        elif data[start] == _SIGN:
            kinds[term] = ENDING
        elif role_of(data, start, end, table) == UNIT:
            kinds[term] = SUBSTRING
        else:
            kinds[term] = WORD
