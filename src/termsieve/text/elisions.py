"""The step of `scan` that cuts l'eau in two, as `WordRules.split_elisions` does. The arrays are as in `byte_kinds`."""

from functools import cache

import numpy as np

from termsieve.base.arrays import Array
from termsieve.base.compiled import helper
from termsieve.base.intrinsics import EACH_BYTE, bits_of_bytes, load8, lowest_bit, swap_bytes
from termsieve.text.byte_kinds import (
    APOSTROPHE_KIND,
    LOWER_CASE_BIT,
    SPACED_KIND,
)
from termsieve.text.rules import WordRules


@cache
def elision_keys(rules: WordRules) -> tuple[Array, Array]:
    """The elisions and the contractions' endings, each as `_key` would give it."""
    elisions = [int.from_bytes(word.encode()) for word in rules.elisions]
    endings = [int.from_bytes(word.encode()) for word in rules.contraction_endings]
    return np.array(elisions, np.uint64), np.array(endings, np.uint64)


@helper
def _key(data: Array, start: int, end: int) -> np.uint64:
    """Up to eight bytes as one number, with ASCII letters in lower case."""
    eight = swap_bytes(load8(data, start) | EACH_BYTE * np.uint64(LOWER_CASE_BIT))
    return eight >> np.uint64(64 - 8 * (end - start)) if end > start else np.uint64(0)


@helper
def _word_start(kinds: Array, end: int) -> int:
    """Where the letters before a byte start, looking back at most eight bytes."""
    back = min(end, 8)
    if not back:
        return 0
    others = swap_bytes(load8(kinds, end - back) ^ EACH_BYTE * np.uint64(SPACED_KIND)) >> np.uint64(64 - 8 * back)
    return end - min(lowest_bit(others) >> 3, back)


@helper
def _is_among(key: np.uint64, keys: Array) -> bool:
    found = False
    for i in range(len(keys)):
        found |= keys[i] == key
    return found


@helper
def _continues_word(kinds: Array, at: int) -> bool:
    return kinds[at] == SPACED_KIND or (kinds[at] == APOSTROPHE_KIND and kinds[at + 1] == SPACED_KIND)


@helper
def _closes_elision(data: Array, kinds: Array, at: int, elisions: Array, endings: Array, exact: bool) -> bool:
    """Whether the apostrophe at `at` ends a word. Eight bytes are longer than any elision or ending."""
    start = _word_start(kinds, at)
    if not _is_among(_key(data, start, at), elisions):
        return False
    if start > 1 and kinds[start - 1] == APOSTROPHE_KIND and kinds[start - 2] == SPACED_KIND:
        return False  # the middle of a word, as in rock'n'roll
    end = at + 1
    while end - at <= 8 and _continues_word(kinds, end):
        if data[end] > 127 and not exact:
            return False  # it may yet normalise to an ending, so it is left to the exact scan
        end += 1
    return not _is_among(_key(data, at + 1, end), endings)


@helper
def split_elisions(data: Array, size: int, elisions: Array, endings: Array, exact: bool, kinds: Array) -> None:
    """Make a separator of each apostrophe that closes an elision. `elisions` and `endings` hold keys."""
    for base in range(0, size, 64):
        apostrophes = bits_of_bytes(kinds, base, APOSTROPHE_KIND)
        while apostrophes:
            at = base + np.int64(lowest_bit(apostrophes))
            apostrophes &= apostrophes - np.uint64(1)
            if _closes_elision(data, kinds, at, elisions, endings, exact):
                kinds[at] = 0
