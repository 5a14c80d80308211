"""Finding the words in UTF-8 bytes.

Raw text is cut into *pieces*: stretches that no normalisation can join to their neighbours. Nearly every piece is a
word already. The others are normalised once each, however often they occur, and scanned again by the exact rules.

In the kernels, `data` is the bytes of `Strings`, `offsets` is where each string starts in it, `table` is
`character_flags`, and `kinds` says for each byte of `data` what kind of word it belongs to, or is 0.
"""

from functools import cache

import numpy as np

from termsieve.base.arrays import Array, balanced_slices
from termsieve.base.compiled import helper, kernel
from termsieve.base.intrinsics import bits_of_bytes, count_bits, load8, lowest_bit, swap_bytes
from termsieve.base.threads import parallel_map
from termsieve.text.characters import (
    GIVES_UNIT,
    HAN,
    JAPANESE,
    KANA,
    LETTER,
    MARK,
    PUNCTUATION_MARK,
    SOUTHEAST_ASIAN,
    STARTS_UNIT,
    SYMBOL,
    UNSPACED,
    UNSTABLE,
    character_flags,
)
from termsieve.text.rules import WordRules
from termsieve.text.strings import Spans, Strings

JAPANESE_PREFIX = 1  # the byte that carries the flag JAPANESE in front of a piece
_KANA_SHARE = 0.05  # Chinese borrows a kana now and then; Japanese is rarely without them

# The kinds of byte. A word ends where the kind changes.
_SPACED_KIND = 1
_EAST_ASIAN_KIND = 2
_SOUTHEAST_ASIAN_KIND = 4
_APOSTROPHE_KIND = 8
_PUNCTUATION_KIND = 16
_STARTS_TOKEN = 32  # beside a kind: a token starts here even if the kind does not change

_APOSTROPHE = ord("'")
_QUOTE = ord('"')
_STAR = ord("*")
_LOWER_CASE_BIT = 32
_EACH_BYTE = np.uint64(0x0101010101010101)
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


@cache
def elision_keys(rules: WordRules) -> tuple[Array, Array]:
    """The elisions and the contractions' endings, each as `_key` would give it."""
    elisions = [int.from_bytes(word.encode()) for word in rules.elisions]
    endings = [int.from_bytes(word.encode()) for word in rules.contraction_endings]
    return np.array(elisions, np.uint64), np.array(endings, np.uint64)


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
def _next_beyond_ascii(data: Array, at: int, end: int) -> int:
    """The position of the next byte above 127. It is `end` or more if there is none."""
    while at < end:
        high_bits = load8(data, at) & np.uint64(0x8080808080808080)
        if high_bits:
            return at + (lowest_bit(high_bits) >> 3)
        at += 8
    return end


@helper
def _classify_ascii(data: Array, size: int, lowercase: bool, wide: bool, kinds: Array) -> tuple[np.bool_, np.bool_]:
    """Fill `kinds` for the ASCII bytes. Returns whether there are other bytes, and whether there are apostrophes.

    It has no branches, so that it compiles to vector instructions.
    """
    case_bit = np.uint8(_LOWER_CASE_BIT if lowercase else 0)
    punctuation_kind = np.uint8(_PUNCTUATION_KIND | _STARTS_TOKEN if wide else 0)
    seen = np.uint8(0)
    seen_kinds = np.uint8(0)
    for i in range(size):
        byte = data[i]
        is_letter = np.uint8(np.uint8(byte | _LOWER_CASE_BIT) - 97) < np.uint8(26)
        is_digit = np.uint8(byte - 48) < np.uint8(10)
        in_word = is_letter | is_digit | (byte == np.uint8(95))
        data[i] = np.uint8(byte | (case_bit if is_letter else np.uint8(0)))
        is_apostrophe = byte == np.uint8(_APOSTROPHE)
        is_visible = np.uint8(byte - 33) < np.uint8(94)
        no_punctuation = in_word | is_apostrophe | (byte == np.uint8(_QUOTE)) | (byte == np.uint8(_STAR))
        kind = np.uint8(in_word) | np.uint8(_APOSTROPHE_KIND if is_apostrophe else 0)
        kinds[i] = np.uint8(kind | (punctuation_kind if is_visible & ~no_punctuation else np.uint8(0)))
        seen = np.uint8(seen | byte)
        seen_kinds = np.uint8(seen_kinds | kind)
    return seen > 127, seen_kinds & _APOSTROPHE_KIND != 0


@helper
def _exact_kind(flags: int, kind_before: int) -> int:
    if flags & MARK:
        return kind_before & (_SPACED_KIND | _EAST_ASIAN_KIND | _SOUTHEAST_ASIAN_KIND)
    if flags & (HAN | KANA):
        return _EAST_ASIAN_KIND
    if flags & SOUTHEAST_ASIAN:
        return _SOUTHEAST_ASIAN_KIND
    return _SPACED_KIND if flags & (LETTER | SYMBOL) else 0


@helper
def _starts_token(data: Array, at: int, flags: int, exact: bool) -> bool:
    """Whether, for wide terms, a token starts at a character beyond ASCII whatever is before it."""
    if exact:
        return flags & (PUNCTUATION_MARK | UNSPACED) != 0
    after_quote = (data[at - 1] == _APOSTROPHE) | (data[at - 1] == _QUOTE)  # which must not end a piece of ASCII
    return (flags & PUNCTUATION_MARK != 0) | ((flags & STARTS_UNIT != 0) & ~after_quote)


@helper
def _classify_others(data: Array, size: int, table: Array, exact: bool, wide: bool, kinds: Array) -> int:
    """Fill `kinds` for the characters beyond ASCII, and return the union of their flags."""
    seen = 0
    kind_before = end_before = 0
    at = _next_beyond_ascii(data, 0, size)
    while at < size:
        point, length = decode_character(data, at)
        flags = table[np.uint64(point)]
        seen |= flags
        kind = _SPACED_KIND if flags else 0
        if exact:
            kind = _exact_kind(flags, kind_before if at == end_before else kinds[max(at - 1, 0)])
        if flags & PUNCTUATION_MARK:
            kind = _PUNCTUATION_KIND
        kinds[np.uint64(at)] = kind
        kinds[np.uint64(at + 1)] = kind
        kinds[np.uint64(at + length - 2)] = kind
        kinds[np.uint64(at + length - 1)] = kind
        if wide:
            kinds[np.uint64(at)] |= _STARTS_TOKEN if _starts_token(data, at, flags, exact) else 0
            if not exact and 60 <= data[at - 1] <= 62 and flags & UNSTABLE and kind == _SPACED_KIND:
                kinds[at - 1] = _SPACED_KIND  # U+0338 makes another sign of <, = or >
        at += length
        kind_before = kind
        end_before = at
        if data[np.uint64(at)] < 128:
            # Normalising may turn a quotation mark between two Hebrew letters into part of the word.
            if data[np.uint64(at)] == _QUOTE and not exact and kind == _SPACED_KIND and data[at + 1] > 127:
                kinds[at] = _SPACED_KIND
            at = _next_beyond_ascii(data, at, size)
    return seen


@helper
def _key(data: Array, start: int, end: int) -> np.uint64:
    """Up to eight bytes as one number, with ASCII letters in lower case."""
    eight = swap_bytes(load8(data, start) | _EACH_BYTE * np.uint64(_LOWER_CASE_BIT))
    return eight >> np.uint64(64 - 8 * (end - start)) if end > start else np.uint64(0)


@helper
def _word_start(kinds: Array, end: int) -> int:
    """Where the letters before a byte start, looking back at most eight bytes."""
    back = min(end, 8)
    others = swap_bytes(load8(kinds, end - back) ^ _EACH_BYTE * np.uint64(_SPACED_KIND)) >> np.uint64(64 - 8 * back)
    return end - min(lowest_bit(others) >> 3, back)


@helper
def _is_among(key: np.uint64, keys: Array) -> bool:
    found = False
    for i in range(len(keys)):
        found |= keys[i] == key
    return found


@helper
def _continues_word(kinds: Array, at: int) -> bool:
    return kinds[at] == _SPACED_KIND or (kinds[at] == _APOSTROPHE_KIND and kinds[at + 1] == _SPACED_KIND)


@helper
def _closes_elision(data: Array, kinds: Array, at: int, elisions: Array, endings: Array, exact: bool) -> bool:
    """Whether the apostrophe at `at` ends a word. Eight bytes are longer than any elision or ending."""
    start = _word_start(kinds, at)
    if not _is_among(_key(data, start, at), elisions):
        return False
    if start > 1 and kinds[start - 1] == _APOSTROPHE_KIND and kinds[start - 2] == _SPACED_KIND:
        return False  # the middle of a word, as in rock'n'roll
    end = at + 1
    while end - at <= 8 and _continues_word(kinds, end):
        if data[end] > 127 and not exact:
            return False  # it may yet normalise to an ending, so it is left to the exact scan
        end += 1
    return not _is_among(_key(data, at + 1, end), endings)


@helper
def _split_elisions(data: Array, size: int, elisions: Array, endings: Array, exact: bool, kinds: Array) -> None:
    """Make a separator of each apostrophe that closes an elision. `elisions` and `endings` hold keys."""
    for base in range(0, size, 64):
        apostrophes = bits_of_bytes(kinds, base, _APOSTROPHE_KIND)
        while apostrophes:
            at = base + np.int64(lowest_bit(apostrophes))
            apostrophes &= apostrophes - np.uint64(1)
            if _closes_elision(data, kinds, at, elisions, endings, exact):
                kinds[at] = 0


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
        letters = bits_of_bytes(kinds, base, _SPACED_KIND)
        between_letters = _shifted(letters, letters_before) & bits_of_bytes(kinds, base + 1, _SPACED_KIND)
        spaced = letters | (between_letters & bits_of_bytes(kinds, base, _APOSTROPHE_KIND))
        east = bits_of_bytes(kinds, base, _EAST_ASIAN_KIND)
        south = bits_of_bytes(kinds, base, _SOUTHEAST_ASIAN_KIND)

        after_spaced = _shifted(spaced, spaced_before)
        after_east = _shifted(east, east_before)
        after_south = _shifted(south, south_before)
        opening = (spaced & ~after_spaced) | (east & ~after_east) | (south & ~after_south)
        closing = (~spaced & after_spaced) | (~east & after_east) | (~south & after_south)
        if wide:
            marks = bits_of_bytes(kinds, base, _PUNCTUATION_KIND)
            after_marks = _shifted(marks, marks_before)
            forced = bits_of_bytes(kinds, base, _STARTS_TOKEN)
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
    has_others, has_apostrophes = _classify_ascii(data, size, lowercase, wide, kinds)
    if has_others and not len(table):
        return -1, 0
    for at in range(size, size + SPARE_KINDS):
        kinds[at] = 0
    seen_flags = _classify_others(data, size, table, exact, wide, kinds) if has_others else 0
    if has_apostrophes and len(elisions):
        _split_elisions(data, size, elisions, endings, exact, kinds)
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
        at = _next_beyond_ascii(data, offsets[line], offsets[line + 1])
        while at < offsets[line + 1]:
            point, length = decode_character(data, at)
            han += table[point] & HAN > 0
            kana += table[point] & KANA > 0
            at = _next_beyond_ascii(data, at + length, offsets[line + 1])
        if han and kana >= _KANA_SHARE * (han + kana):
            for piece in range(line_offsets[line], line_offsets[line + 1]):
                starts[piece] -= 1
                data[starts[piece]] = JAPANESE_PREFIX


@kernel
def _join_flags(data: Array, offsets: Array, table: Array, flags: Array) -> bool:
    """Fill `flags`, one for each string. Returns True, and stops, if it needs the table and was given an empty one."""
    size = offsets[len(flags)]
    line = 0
    at = _next_beyond_ascii(data, offsets[0], size)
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
                joined |= UNSTABLE if (byte == _APOSTROPHE) | (byte == _QUOTE) else 0
                at += 1
        flags[line] = joined
        at = _next_beyond_ascii(data, at, size)
    for line in range(len(flags)):
        if data[offsets[line]] == JAPANESE_PREFIX:
            flags[line] |= JAPANESE
    return False
