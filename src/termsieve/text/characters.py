"""What the scanner needs to know of each character, worked out from the word rules."""

import unicodedata
from collections.abc import Iterator
from functools import cache

import numpy as np

from termsieve.base.arrays import Array
from termsieve.text.rules import (
    HAN_SCRIPT,
    IDEOGRAPHS,
    INVISIBLE,
    KANA_SCRIPTS,
    SECOND_HALVES,
    SOUTHEAST_ASIAN_SCRIPTS,
    Ranges,
    WordRules,
    ranges,
)
from termsieve.text.wide_rules import HANGUL_SYLLABLES, PUNCTUATION, UNSPACED_SCRIPTS

# The flags. Kernels are cached with these values, so change `byte_kinds` too whenever one changes.
LETTER = 1  # a letter, a digit or an underscore
MARK = 2  # continues a word but cannot start one
UNSTABLE = 4  # normalising may change it, in a way that matters to a word
HAN = 8
KANA = 16
SOUTHEAST_ASIAN = 32
SYMBOL = 64  # one of `WordRules.symbols`
RESPELT = 128  # normalising changes more than its case and its Unicode form, so the term is not what people wrote
JAPANESE = 256  # set by `scan` on a piece that comes from a document written in Japanese
# Only in the table for wide terms:
PUNCTUATION_MARK = 512  # a token of its own, or it normalises to some
STARTS_UNIT = 1024  # a letter of a script without spaces that normalising never joins to what is before it
GIVES_UNIT = 2048  # any such letter, or a character that normalises to one
UNSPACED = HAN | KANA | SOUTHEAST_ASIAN

_COMPOSING_LETTERS = ranges("1100-11FF 16D40-16D7F")  # Hangul jamo, Kirat Rai
# Every other block that holds letters. Asking `unicodedata` about all of Unicode would slow the first call down.
_OTHER_BLOCKS = ranges("0-33FF A000-ABFF D7B0-D7FF F900-1FFFF 2F800-2FA1F")
_SCRIPTS = {HAN: HAN_SCRIPT, KANA: KANA_SCRIPTS, SOUTHEAST_ASIAN: SOUTHEAST_ASIAN_SCRIPTS}
_BLOCK = 256  # characters that are normalised in one call


def character_flags(rules: WordRules, wide: bool = False) -> Array:
    """The flags of every code point: uint16 of shape (0x110000,).

    A character with no flag separates words, whether the text is normalised or not.
    """
    return _table(rules, wide)


@cache
def _table(rules: WordRules, wide: bool) -> Array:
    points = np.concatenate([np.arange(low, high + 1, dtype="<u4") for low, high in _OTHER_BLOCKS])
    categories = "".join(map(unicodedata.category, points.tobytes().decode("utf-32-le")))
    major_categories = np.frombuffer(categories.encode(), "S1")[::2]

    flags = np.zeros(0x110000, np.uint16)
    flags[points[np.isin(major_categories, [b"L", b"N"])]] = LETTER
    flags[points[major_categories == b"M"]] = MARK | UNSTABLE
    flags[ord("_")] = LETTER
    _set(flags, IDEOGRAPHS + HANGUL_SYLLABLES, LETTER)
    _set(flags, rules.symbols, SYMBOL)
    for script, script_ranges in _SCRIPTS.items():
        for low, high in script_ranges:
            block = flags[low : high + 1]
            block[block & LETTER > 0] |= script

    assigned = points[(major_categories != b"C") & (points > 127)]
    changes = list(_changes(list(map(chr, assigned.tolist())), rules))
    for character, normal, lower in changes:
        if flags[ord(character)] or any(flags[ord(part)] or part in "'\"" for part in normal):
            flags[ord(character)] |= UNSTABLE if normal == lower else UNSTABLE | RESPELT
    _set(flags, _COMPOSING_LETTERS, UNSTABLE)
    _set(flags, INVISIBLE, UNSTABLE | RESPELT)
    flags[ord("Σ")] |= RESPELT  # its lower case depends on its place in the word
    if wide:
        _add_wide_flags(flags, changes)
    return flags


def _set(flags: Array, characters: Ranges, flag: int) -> None:
    for low, high in characters:
        flags[low : high + 1] |= flag


def _changes(characters: list[str], rules: WordRules) -> Iterator[tuple[str, str, str]]:
    """Each character that normalising changes, with its normal form and its plain lower case."""
    for start in range(0, len(characters), _BLOCK):
        block = characters[start : start + _BLOCK]
        joined = "\0".join(block)
        normalised = rules.normalize(joined)
        if normalised == joined:
            continue
        lowered = rules.nfkc(rules.nfkc(joined).lower())
        for character, normal, lower in zip(block, normalised.split("\0"), lowered.split("\0"), strict=True):
            if normal != character:
                yield character, normal, lower


def _add_wide_flags(flags: Array, changes: list[tuple[str, str, str]]) -> None:
    for low, high in UNSPACED_SCRIPTS:
        block = flags[low : high + 1]
        block[block & UNSPACED > 0] |= GIVES_UNIT
        block[block & (GIVES_UNIT | UNSTABLE) == GIVES_UNIT] |= STARTS_UNIT
    flags[list(map(ord, SECOND_HALVES))] &= ~np.uint16(STARTS_UNIT)
    flags[list(map(ord, PUNCTUATION))] = PUNCTUATION_MARK

    for character, normal, _ in changes:
        if any(flags[ord(part)] & UNSPACED for part in normal):
            flags[ord(character)] |= GIVES_UNIT
        elif not flags[ord(character)] and any(part in PUNCTUATION for part in normal):
            may_be_struck_out = normal[-1] in "<=>"  # by U+0338, which must then be in the same piece
            flags[ord(character)] = UNSTABLE if may_be_struck_out else UNSTABLE | PUNCTUATION_MARK
