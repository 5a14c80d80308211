"""Normalising many words at once. Most need no more than a table, which is worked out from the word rules.

The table has letters whose normal form is no longer than they are, and is the same beside any other of them: those of
two bytes, such as Latin, Cyrillic and Arabic, and the usual ones of East Asia. A word with any other character is left
to `WordRules.normalize`.
"""

import unicodedata
from functools import cache, partial

import numpy as np

from termsieve.base.arrays import Array
from termsieve.base.compiled import kernel
from termsieve.base.limits import MAX_TOKEN_BYTES
from termsieve.text.byte_kinds import decode_character
from termsieve.text.rules import WordRules, ranges
from termsieve.text.strings import Strings, copy_string

_N_POINTS = 0x10000  # of up to three bytes in UTF-8
_OF_TWO_BYTES = range(0x80, 0x800)
_FULL_WIDTH = range(0xFF10, 0xFF5B)
_NEVER_CHANGED = ranges("3041-3096 30A1-30FA 4E00-9FFF AC00-D7A3")  # kana, Han and Hangul syllables
_NOT_IN_TABLE = 255
_QUOTE = ord('"')  # between Hebrew letters it changes


def normalized(pieces: Strings, mask: Array, rules: WordRules, lowercase: bool) -> Strings:
    """The pieces, with those under a mask of shape (pieces,) normalised. `scan` has lowered their ASCII already."""
    is_left = mask > 0
    folded = Strings(np.empty_like(pieces.data), np.zeros_like(pieces.offsets))
    _fold(pieces.data, pieces.offsets, _table(rules, lowercase), is_left, folded.data, folded.offsets)
    return folded.rewrite(is_left, partial(rules.normalize, lowercase=lowercase))


@cache
def _table(rules: WordRules, lowercase: bool) -> Array:
    """For each code point, the three bytes of its normal form and how many count: uint8 of shape (points, 4)."""
    table = np.full((_N_POINTS, 4), _NOT_IN_TABLE, np.uint8)
    for low, high in _NEVER_CHANGED:
        text = np.arange(low, high + 1, dtype="<u2").tobytes().decode("utf-16-le")
        table[low : high + 1, :3] = np.frombuffer(text.encode(), np.uint8).reshape(-1, 3)
        table[low : high + 1, 3] = 3

    characters = list(map(chr, [*_OF_TWO_BYTES, *_FULL_WIDTH]))
    composing = {mark for character in characters for mark in unicodedata.normalize("NFD", character)[1:]}
    normal_forms = rules.normalize("\0".join(characters), lowercase).split("\0")
    for character, normal in zip(characters, normal_forms, strict=True):
        is_plain = unicodedata.is_normalized("NFKC", character) or ord(character) in _FULL_WIDTH
        is_dropped = not normal and character not in composing
        encoded = normal.encode()
        if ((character.isalnum() and is_plain) or is_dropped) and len(encoded) <= 2:
            table[ord(character)] = [*encoded.ljust(3), len(encoded)]
    return table


@kernel
def _fold(data: Array, offsets: Array, table: Array, is_left: Array, new_data: Array, new_offsets: Array) -> None:
    """Copy some `Strings`. Normalise those under `is_left` that the table covers, and take them off that mask."""
    size = 0
    for piece in range(len(is_left)):
        start = offsets[piece]
        end = offsets[piece + 1]
        is_covered = is_left[piece] and end - start < MAX_TOKEN_BYTES  # the rules drop longer runs of marks
        at = start
        while is_covered and at < end:
            lead = data[at]
            if lead < 0x80:
                is_covered = lead != _QUOTE
                new_data[size] = lead
                size += 1
                at += 1
            else:
                point, length = decode_character(data, at)
                form = table[min(point, _N_POINTS - 1)]  # the last code point is no letter
                is_covered = form[3] != _NOT_IN_TABLE
                for byte in range(3):
                    new_data[size + byte] = form[byte]
                size += form[3]
                at += length
        if is_covered:
            is_left[piece] = False
        else:
            size = copy_string(data, start, end - start - 1, new_data, new_offsets[piece])
        new_offsets[piece + 1] = size
