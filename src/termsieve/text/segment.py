"""Cutting the runs of scripts that have no spaces into words, with a dictionary.

A segmenter gives strings, of which only the lengths are kept. The words are then stretches of the runs' own bytes.
"""

from collections.abc import Callable

import numpy as np

from termsieve.base.arrays import Array
from termsieve.base.compiled import helper, kernel
from termsieve.base.intrinsics import load8
from termsieve.text.byte_kinds import decode_character
from termsieve.text.characters import HAN, JAPANESE, KANA, MARK, UNSPACED, character_flags
from termsieve.text.rules import WordRules
from termsieve.text.strings import Spans, Strings

# What cuts a run.
_NOTHING = 0
_RJIEBA = 1
_ICU = 2

# In UTF-8
_LOWEST_FIRST_BYTE = -64  # of a character, as int8
_FIRST_BYTES = np.uint64(0xF0_0000F0_0000F0)  # the bits that give the lengths of three characters of three bytes
_OF_THREE_BYTES = np.uint64(0xE0_0000E0_0000E0)


def segment(runs: Spans, flags: Array, rules: WordRules) -> tuple[Spans, Array]:
    """The words of the runs, and offsets of shape (runs + 1,) that say which are each run's.

    `flags` holds, for each run, those of the piece that it came from. A run of a script with spaces is one word.
    """
    table = character_flags(rules)
    cutters = np.empty(len(flags), np.uint8)
    _choose_cutters(*runs, flags, table, cutters)
    chinese = _word_lengths(runs, cutters == _RJIEBA, _cut_chinese)
    others = _word_lengths(runs, cutters == _ICU, _cut_others)

    starts, ends = np.empty((2, len(cutters) + len(chinese) + len(others)), np.int64)
    offsets = np.empty(len(cutters) + 1, np.int64)
    count = _place_words(*runs, cutters, chinese, others, table, starts, ends, offsets)
    return Spans(runs.data, starts[:count], ends[:count]), offsets


def _word_lengths(runs: Spans, mask: Array, cut: Callable[[str], list[str]]) -> Array:
    """The characters in each word of the masked runs. After each run comes the NUL that closed it, as a word."""

    def lengths_in(text: str) -> Array:
        words = cut(text)
        try:  # this holds the GIL for half as long
            lengths = np.frombuffer(bytearray(map(len, words)), np.uint8)
        except ValueError:  # a word has over 255 characters
            lengths = np.array(list(map(len, words)))
        return lengths

    if not mask.any():
        return np.zeros(0, np.int32)
    chosen = Strings.copy_of(Spans(runs.data, runs.starts[mask], runs.ends[mask]))
    lengths = np.concatenate(chosen.map_joined(lengths_in), dtype=np.int32)
    n_characters = np.count_nonzero(chosen.data[: chosen.offsets[-1]].view(np.int8) >= _LOWEST_FIRST_BYTE)
    assert lengths.sum() == n_characters, "a segmenter must keep every character"
    return lengths


def _cut_chinese(text: str) -> list[str]:
    import rjieba

    return rjieba.cut(text)


def _cut_others(text: str) -> list[str]:
    from icu4py.breakers import WordBreaker

    # ICU picks its dictionary by script, whatever the locale.
    return list(WordBreaker(text, "ja"))


@helper
def _flags_at(data: Array, at: int, table: Array) -> tuple[int, int]:
    """The flags of the character that starts at a byte, none for ASCII, and its length in bytes."""
    if data[np.uint64(at)] < 128:
        return 0, 1
    point, length = decode_character(data, at)
    return table[np.uint64(point)], length


@kernel
def _choose_cutters(data: Array, starts: Array, ends: Array, flags: Array, table: Array, cutters: Array) -> None:
    """Fill `cutters`, one for each of the runs in some `Spans`. Chinese is Han without kana, in no Japanese text."""
    for run in range(len(cutters)):
        scripts, length = _flags_at(data, starts[run], table)
        at = starts[run] + length
        while flags[run] & KANA and at < ends[run]:  # only Han and kana mix in one run
            own_flags, length = _flags_at(data, at, table)
            scripts |= own_flags
            at += length
        if scripts & UNSPACED == HAN and not flags[run] & JAPANESE:
            cutters[run] = _RJIEBA
        else:
            cutters[run] = _ICU if scripts & UNSPACED else _NOTHING


@helper
def _after(data: Array, at: int, n_characters: int) -> int:
    """The position after so many characters, all beyond ASCII."""
    # Nearly every word has up to three characters of three bytes each, which is seen without a loop.
    first_bytes = _FIRST_BYTES >> np.uint64(24 * (3 - min(n_characters, 3)))
    if n_characters <= 3 and load8(data, at) & first_bytes == _OF_THREE_BYTES & first_bytes:
        return at + 3 * n_characters
    for _ in range(n_characters):
        at += decode_character(data, at)[1]
    return at


@kernel
def _place_words(
    data: Array,
    run_starts: Array,
    run_ends: Array,
    cutters: Array,
    chinese: Array,
    others: Array,
    table: Array,
    starts: Array,
    ends: Array,
    offsets: Array,
) -> int:
    """Write where the words start and end, and each run's first word. Returns the number of words.

    `chinese` and `others` are from `_word_lengths`. A mark cannot start a word, so those that do are dropped.
    """
    count = 0
    n_chinese_read = 0
    n_others_read = 0
    for run in range(len(cutters)):
        offsets[run] = count
        at = run_starts[run]
        if cutters[run] == _NOTHING:
            starts[count] = at
            ends[count] = run_ends[run]
            count += 1
            continue
        is_chinese = cutters[run] == _RJIEBA
        word = n_chinese_read if is_chinese else n_others_read
        while at < run_ends[run]:
            end = _after(data, at, chinese[word] if is_chinese else others[word])
            word += 1
            while at < end and _flags_at(data, at, table)[0] & MARK:
                at = _after(data, at, 1)
            starts[count] = at
            ends[count] = end
            count += at < end
            at = end
        if is_chinese:
            n_chinese_read = word + 1
        else:
            n_others_read = word + 1
    offsets[len(cutters)] = count
    return count
