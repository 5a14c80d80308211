"""The first step of `scan`: telling what kind of word each byte of some UTF-8 belongs to.

`data` is the bytes of `Strings`, `table` is `character_flags`, and `kinds` gets the kind of each byte, or 0.
"""

import numpy as np

from termsieve.base.arrays import Array
from termsieve.base.compiled import helper
from termsieve.base.intrinsics import load8, lowest_bit
from termsieve.text.characters import (
    HAN,
    KANA,
    LETTER,
    MARK,
    PUNCTUATION_MARK,
    SOUTHEAST_ASIAN,
    STARTS_UNIT,
    SYMBOL,
    UNSPACED,
    UNSTABLE,
)

# The kinds of byte. A word ends where the kind changes.
SPACED_KIND = 1
EAST_ASIAN_KIND = 2
SOUTHEAST_ASIAN_KIND = 4
APOSTROPHE_KIND = 8
PUNCTUATION_KIND = 16
STARTS_TOKEN = 32  # beside a kind: a token starts here even if the kind does not change

APOSTROPHE = ord("'")
QUOTE = ord('"')
_STAR = ord("*")
LOWER_CASE_BIT = 32


@helper
def decode_character(data: Array, at: int) -> tuple[np.int64, int]:
    """The code point that starts at a byte above 127, and its length in bytes."""
    lead = np.int64(data[np.uint64(at)])
    second = np.int64(data[np.uint64(at + 1)]) & 63
    if lead < 0xE0:
        return (lead & 31) << 6 | second, 2
    third = np.int64(data[np.uint64(at + 2)]) & 63
    if lead < 0xF0:
        return (lead & 15) << 12 | second << 6 | third, 3
    fourth = np.int64(data[np.uint64(at + 3)]) & 63
    return (lead & 7) << 18 | second << 12 | third << 6 | fourth, 4


@helper
def next_beyond_ascii(data: Array, at: int, end: int) -> int:
    """The position of the next byte above 127. It is `end` or more if there is none."""
    while at < end:
        high_bits = load8(data, at) & np.uint64(0x8080808080808080)
        if high_bits:
            return at + (lowest_bit(high_bits) >> 3)
        at += 8
    return end


@helper
def classify_ascii(data: Array, size: int, lowercase: bool, wide: bool, kinds: Array) -> tuple[np.bool_, np.bool_]:
    """Fill `kinds` for the ASCII bytes. Returns whether there are other bytes, and whether there are apostrophes.

    It has no branches, so that it compiles to vector instructions.
    """
    case_bit = np.uint8(LOWER_CASE_BIT if lowercase else 0)
    punctuation_kind = np.uint8(PUNCTUATION_KIND | STARTS_TOKEN if wide else 0)
    seen = np.uint8(0)
    seen_kinds = np.uint8(0)
    for i in range(size):
        byte = data[i]
        is_letter = np.uint8(np.uint8(byte | LOWER_CASE_BIT) - 97) < np.uint8(26)
        is_digit = np.uint8(byte - 48) < np.uint8(10)
        in_word = is_letter | is_digit | (byte == np.uint8(95))
        data[i] = np.uint8(byte | (case_bit if is_letter else np.uint8(0)))
        is_apostrophe = byte == np.uint8(APOSTROPHE)
        is_visible = np.uint8(byte - 33) < np.uint8(94)
        no_punctuation = in_word | is_apostrophe | (byte == np.uint8(QUOTE)) | (byte == np.uint8(_STAR))
        kind = np.uint8(in_word) | np.uint8(APOSTROPHE_KIND if is_apostrophe else 0)
        kinds[i] = np.uint8(kind | (punctuation_kind if is_visible & ~no_punctuation else np.uint8(0)))
        seen = np.uint8(seen | byte)
        seen_kinds = np.uint8(seen_kinds | kind)
    return seen > 127, seen_kinds & APOSTROPHE_KIND != 0


@helper
def _exact_kind(flags: int, kind_before: int) -> int:
    if flags & MARK:
        return kind_before & (SPACED_KIND | EAST_ASIAN_KIND | SOUTHEAST_ASIAN_KIND)
    if flags & (HAN | KANA):
        return EAST_ASIAN_KIND
    if flags & SOUTHEAST_ASIAN:
        return SOUTHEAST_ASIAN_KIND
    return SPACED_KIND if flags & (LETTER | SYMBOL) else 0


@helper
def _starts_token(data: Array, at: int, flags: int, exact: bool) -> bool:
    """Whether, for wide terms, a token starts at a character beyond ASCII whatever is before it."""
    if exact:
        return flags & (PUNCTUATION_MARK | UNSPACED) != 0
    after_quote = (data[at - 1] == APOSTROPHE) | (data[at - 1] == QUOTE)  # which must not end a piece of ASCII
    return (flags & PUNCTUATION_MARK != 0) | ((flags & STARTS_UNIT != 0) & ~after_quote)


@helper
def classify_others(data: Array, size: int, table: Array, exact: bool, wide: bool, kinds: Array) -> int:
    """Fill `kinds` for the characters beyond ASCII, and return the union of their flags."""
    seen = 0
    at = next_beyond_ascii(data, 0, size)
    while at < size:
        point, length = decode_character(data, at)
        flags = table[np.uint64(point)]
        seen |= flags
        kind = SPACED_KIND if flags else 0
        if exact:
            kind = _exact_kind(flags, kinds[at - 1] if at else 0)
        if flags & PUNCTUATION_MARK:
            kind = PUNCTUATION_KIND
        kinds[np.uint64(at)] = kind
        kinds[np.uint64(at + 1)] = kind
        kinds[np.uint64(at + length - 2)] = kind
        kinds[np.uint64(at + length - 1)] = kind
        if wide:
            kinds[np.uint64(at)] |= STARTS_TOKEN if _starts_token(data, at, flags, exact) else 0
            if not exact and 60 <= data[at - 1] <= 62 and flags & UNSTABLE and kind == SPACED_KIND:
                kinds[at - 1] = SPACED_KIND  # U+0338 makes another sign of <, = or >
        at += length
        if data[np.uint64(at)] < 128:
            # Normalising may turn a quotation mark between two Hebrew letters into part of the word.
            if data[np.uint64(at)] == QUOTE and not exact and kind == SPACED_KIND and data[at + 1] > 127:
                kinds[at] = SPACED_KIND
            at = next_beyond_ascii(data, at, size)
    return seen
