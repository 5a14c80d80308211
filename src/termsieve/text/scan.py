"""Finding the words in UTF-8 bytes.

Raw text is cut into *pieces*: stretches that no normalisation can join to their neighbours. Nearly every piece is a
word already. The others are normalised once each, however often they occur, and scanned again by the exact rules.

In the kernels, `data` is the bytes of `Strings`, `offsets` is where each string starts in it, `table` is
`character_flags`, and `kinds` holds the `byte_kinds` of `data`.
"""

import numpy as np

from termsieve.base.arrays import Array, balanced_slices
from termsieve.base.compiled import helper, kernel
from termsieve.base.intrinsics import bits_of_bytes, count_bits, lowest_bit
from termsieve.base.threads import parallel_map
from termsieve.text.byte_kinds import (
    APOSTROPHE,
    APOSTROPHE_KIND,
    EAST_ASIAN_KIND,
    PUNCTUATION_KIND,
    QUOTE,
    SOUTHEAST_ASIAN_KIND,
    SPACED_KIND,
    STARTS_TOKEN,
    classify_ascii,
    classify_others,
    decode_character,
    next_beyond_ascii,
)
from termsieve.text.characters import (
    GIVES_UNIT,
    HAN,
    JAPANESE,
    KANA,
    UNSTABLE,
    character_flags,
)
from termsieve.text.elisions import elision_keys, split_elisions
from termsieve.text.rules import WordRules
from termsieve.text.strings import Spans, Strings

JAPANESE_PREFIX = 1  # the byte that carries the flag JAPANESE in front of a piece
_KANA_SHARE = 0.05  # Chinese borrows a kana now and then; Japanese is rarely without them

_FLAGGED_AT_ONCE = 1 << 20  # bytes
NO_TABLE = np.zeros(0, np.uint16)
# `find_pieces` reads and writes whole blocks, so its arrays need this many more places than the text has bytes.
SPARE_KINDS = 128
SPARE_SPANS = 8


def scan(lines: Strings, rules: WordRules, *, lowercase: bool, exact: bool, wide: bool = False) -> tuple[Spans, Array]:
    """The pieces of raw lines, or the `exact` runs of lines that are normalised and separated.

    Also returns offsets of shape (lines + 1,): line i has the spans from `offsets[i]` up to `offsets[i + 1]`.
    With `lowercase`, the ASCII letters of `lines` are lowered in place.

    For `wide` terms, each punctuation mark and each unit is cut off, and an empty span marks where a run may end.
    """
    data = lines.data
    size = int(lines.offsets[-1])
    kinds = np.empty(size + SPARE_KINDS, np.uint8)
    starts = np.empty(size + SPARE_SPANS, np.int64)
    ends = np.empty(size + SPARE_SPANS, np.int64)
    line_offsets = np.empty(len(lines.offsets), np.int64)
    arguments = (data, lines.offsets, lowercase, exact, wide, *elision_keys(rules), kinds, starts, ends, line_offsets)
    count, seen_flags = find_pieces(NO_TABLE, *arguments)
    if count < 0:  # text that is all ASCII never pays for building the table
        count, seen_flags = find_pieces(character_flags(rules, wide), *arguments)
    spans = Spans(data, starts[:count], ends[:count])
    if wide and (exact or seen_flags & GIVES_UNIT):
        return _with_gaps(lines, spans, line_offsets, exact)
    if seen_flags & KANA and not exact:
        _prefix_japanese(data, lines.offsets, character_flags(rules, wide), spans.starts, line_offsets)
    return spans, line_offsets


def _with_gaps(lines: Strings, spans: Spans, line_offsets: Array, exact: bool) -> tuple[Spans, Array]:
    starts, ends = np.empty((2, 2 * len(spans.starts) + len(lines)), np.int64)
    new_offsets = np.empty_like(line_offsets)
    count = _insert_gaps(*spans, line_offsets, lines.offsets, exact, starts, ends, new_offsets)
    return Spans(spans.data, starts[:count], ends[:count]), new_offsets


def flags_of(strings: Strings, rules: WordRules, wide: bool = False) -> Array:
    """For each string, the union of the flags of its characters beyond ASCII: uint16 of shape (strings,)."""
    flags = np.zeros(len(strings), np.uint16)
    needs_table = _join_flags(strings.data, strings.offsets, NO_TABLE, flags)
    if needs_table:
        table = character_flags(rules, wide)

        def join_flags(part: slice) -> None:
            _join_flags(strings.data, strings.offsets[part.start : part.stop + 1], table, flags[part])

        parallel_map(join_flags, balanced_slices(strings.offsets, _FLAGGED_AT_ONCE), "Reading words")
    return flags


@helper
def _write_positions(bits: np.uint64, base: int, positions: Array, count: int) -> int:
    """Append the positions of the set bits, eight at a time to spare branches. Writes up to eight past them."""
    end = count + count_bits(bits)
    while count < end:
        for i in range(8):
            positions[np.uint64(count + i)] = base + lowest_bit(bits)
            bits &= bits - np.uint64(1)
        count += 8
    return end


@helper
def _shifted(bits: np.uint64, block_before: np.uint64) -> np.uint64:
    """For each byte of a block, the bit of the byte before it."""
    return (bits << np.uint64(1)) | (block_before >> np.uint64(63))


@helper
def _find_edges(
    kinds: Array, size: int, wide: bool, offsets: Array, starts: Array, ends: Array, line_offsets: Array
) -> int:
    """Write where each word starts and ends, and the number of each line's first word. Returns the number of words.

    It reads 64 bytes at a time, as one bit a byte for each kind. An apostrophe between two letters is one of them.
    """
    one = np.uint64(1)
    n_starts = n_ends = line = 0
    letters_before = spaced_before = east_before = south_before = marks_before = np.uint64(0)  # of the block before
    for base in range(0, size, 64):
        letters = bits_of_bytes(kinds, base, SPACED_KIND)
        between_letters = _shifted(letters, letters_before) & bits_of_bytes(kinds, base + 1, SPACED_KIND)
        spaced = letters | (between_letters & bits_of_bytes(kinds, base, APOSTROPHE_KIND))
        east = bits_of_bytes(kinds, base, EAST_ASIAN_KIND)
        south = bits_of_bytes(kinds, base, SOUTHEAST_ASIAN_KIND)

        after_spaced = _shifted(spaced, spaced_before)
        after_east = _shifted(east, east_before)
        after_south = _shifted(south, south_before)
        opening = (spaced & ~after_spaced) | (east & ~after_east) | (south & ~after_south)
        closing = (~spaced & after_spaced) | (~east & after_east) | (~south & after_south)
        if wide:
            marks = bits_of_bytes(kinds, base, PUNCTUATION_KIND)
            after_marks = _shifted(marks, marks_before)
            forced = bits_of_bytes(kinds, base, STARTS_TOKEN)
            opening |= forced
            closing |= (~marks & after_marks) | (forced & (after_spaced | after_east | after_south | after_marks))
            marks_before = marks

        while line < len(offsets) - 1 and offsets[line] < base + 64:
            before_line = (one << np.uint64(offsets[line] - base)) - one
            line_offsets[line] = n_starts + count_bits(opening & before_line)
            line += 1
        n_starts = _write_positions(opening, base, starts, n_starts)
        n_ends = _write_positions(closing, base, ends, n_ends)

        letters_before = letters
        spaced_before = spaced
        east_before = east
        south_before = south
    line_offsets[line] = n_starts
    return n_starts


@kernel
def find_pieces(
    table: Array,
    data: Array,
    offsets: Array,
    lowercase: bool,
    exact: bool,
    wide: bool,
    elisions: Array,
    endings: Array,
    kinds: Array,
    starts: Array,
    ends: Array,
    line_offsets: Array,
) -> tuple[int, int]:
    """The body of `scan`, which fills the arrays from `kinds` on.

    Returns the number of spans, or -1 if it needs the table and was given `NO_TABLE`; and the flags that it met.
    """
    size = offsets[-1]
    has_others, has_apostrophes = classify_ascii(data, size, lowercase, wide, kinds)
    if has_others and not len(table):
        return -1, 0
    for at in range(size, size + SPARE_KINDS):
        kinds[at] = 0
    seen_flags = classify_others(data, size, table, exact, wide, kinds) if has_others else 0
    if has_apostrophes and len(elisions):
        split_elisions(data, size, elisions, endings, exact, kinds)
    return _find_edges(kinds, size, wide, offsets, starts, ends, line_offsets), seen_flags


@kernel
def longest_span(starts: Array, ends: Array) -> int:
    """The bytes of the longest of some `Spans`. For one text, NumPy would take several times as long."""
    longest = 0
    for span in range(len(starts)):
        longest = max(longest, ends[span] - starts[span])
    return longest


@kernel
def _insert_gaps(
    data: Array,
    starts: Array,
    ends: Array,
    line_offsets: Array,
    offsets: Array,
    exact: bool,
    new_starts: Array,
    new_ends: Array,
    new_offsets: Array,
) -> int:
    """Copy what `_find_edges` wrote, with an empty span for the separators between spans. Returns the new count.

    An `exact` line may be a piece with a unit on either side, so every separator counts, also at its ends. In raw
    lines it counts only between characters beyond ASCII.
    """
    count = 0
    for line in range(len(offsets) - 1):
        new_offsets[line] = count
        end = offsets[line]
        for span in range(line_offsets[line], line_offsets[line + 1]):
            start = starts[span]
            if start != end and (exact or (data[end - 1] > 127 and data[start] > 127)):
                new_starts[count] = new_ends[count] = start
                count += 1
            end = ends[span]
            new_starts[count] = start
            new_ends[count] = end
            count += 1
        if exact and end != offsets[line + 1] - 1:
            new_starts[count] = new_ends[count] = end
            count += 1
    new_offsets[len(offsets) - 1] = count
    return count


@kernel
def _prefix_japanese(data: Array, offsets: Array, table: Array, starts: Array, line_offsets: Array) -> None:
    """Grow each piece of a Japanese document over the separator before it, and write the prefix there.

    `starts` and `line_offsets` are as `_find_edges` left them.
    """
    for line in range(len(offsets) - 1):
        han = kana = 0
        at = next_beyond_ascii(data, offsets[line], offsets[line + 1])
        while at < offsets[line + 1]:
            point, length = decode_character(data, at)
            han += table[point] & HAN > 0
            kana += table[point] & KANA > 0
            at = next_beyond_ascii(data, at + length, offsets[line + 1])
        if han and kana >= _KANA_SHARE * (han + kana):
            for piece in range(line_offsets[line], line_offsets[line + 1]):
                starts[piece] -= 1
                data[starts[piece]] = JAPANESE_PREFIX


@kernel
def _join_flags(data: Array, offsets: Array, table: Array, flags: Array) -> bool:
    """Fill `flags`, one for each string. Returns True, and stops, if it needs the table and was given an empty one."""
    size = offsets[len(flags)]
    line = 0
    at = next_beyond_ascii(data, offsets[0], size)
    while at < size:
        if not len(table):
            return True
        while offsets[line + 1] <= at:
            line += 1
        joined = 0
        at = offsets[line]
        while at < offsets[line + 1]:
            byte = data[np.uint64(at)]
            if byte > 127:
                point, length = decode_character(data, at)
                joined |= table[np.uint64(point)]
                at += length
            else:
                # Beside characters beyond ASCII, the scan of raw text leaves these two undecided.
                joined |= UNSTABLE if (byte == APOSTROPHE) | (byte == QUOTE) else 0
                at += 1
        flags[line] = joined
        at = next_beyond_ascii(data, at, size)
    for line in range(len(flags)):
        if data[offsets[line]] == JAPANESE_PREFIX:
            flags[line] |= JAPANESE
    return False
