"""Word and character n-grams, as overlapping stretches of the documents' words written out with single spaces.

A *unit* is what n-grams are made of: a word or a character. Its *reach* is how many units in a row, from it on, an
n-gram may cover. A removed word, the end of a document, and under `char_wb` the end of a word, all cut the reach short.
"""

from typing import NamedTuple

import numpy as np

from termsieve.base.arrays import Array
from termsieve.base.compiled import helper, kernel
from termsieve.text.strings import PADDING, Spans, Strings, copy_string

_WORD = 0
_CHARACTER = 1
_CHARACTER_IN_WORD = 2
_UNIT_OF_ANALYZER = {"word": _WORD, "char": _CHARACTER, "char_wb": _CHARACTER_IN_WORD}
_SPACE = ord(" ")


class _Units(NamedTuple):
    """The units of a chunk's documents, in order."""

    text: Array  # uint8: the words, written out
    starts: Array  # of shape (units,): where each unit starts in `text`
    ends: Array
    reach: Array
    offsets: Array  # of shape (documents + 1,): the number of each document's first unit


def ngrams(words: Strings, ids: Array, offsets: Array, analyzer: str, sizes: tuple[int, int]) -> tuple[Spans, Array]:
    """The n-grams of a chunk's documents, and offsets of shape (documents + 1,) that say which are each document's.

    Document i is made of the `words` at the positions `ids[offsets[i]:offsets[i + 1]]`, where -1 is a removed word.
    """
    unit = _UNIT_OF_ANALYZER[analyzer]
    shortest, longest = sizes
    units = _units(words, ids, offsets, unit)
    np.minimum(units.reach, longest, out=units.reach)

    starts, ends = np.empty((2, len(units.reach) * (longest - shortest + 1)), np.int64)
    ngram_offsets = np.empty_like(offsets)
    count = _list_ngrams(
        units.starts, units.ends, units.reach, units.offsets, shortest, unit, starts, ends, ngram_offsets
    )
    return Spans(units.text, starts[:count], ends[:count]), ngram_offsets


def _units(words: Strings, ids: Array, offsets: Array, unit: int) -> _Units:
    n_bytes = _written_size(words.offsets, ids)
    most_units = len(ids) if unit == _WORD else n_bytes
    text = np.empty(n_bytes + PADDING, np.uint8)
    starts, ends, reach = np.empty((3, most_units), np.int64)
    unit_offsets = np.empty_like(offsets)
    count = _write_out(words.data, words.offsets, ids, offsets, unit, text, starts, ends, reach, unit_offsets)
    return _Units(text, starts[:count], ends[:count], reach[:count], unit_offsets)


@kernel
def _written_size(word_offsets: Array, ids: Array) -> int:
    """The bytes that the words take with a space on either side, which is the most that `_write_out` needs."""
    size = 0
    for word in ids:
        if word >= 0:
            size += word_offsets[word + 1] - word_offsets[word] + 1
    return size


@helper
def _close_run(reach: Array, first: int, end: int) -> int:
    """Let each unit from `first` reach as far as `end`. Returns where the next run starts."""
    for unit in range(first, end):
        reach[unit] = end - unit
    return end


@kernel
def _write_out(
    word_data: Array,
    word_offsets: Array,
    ids: Array,
    offsets: Array,
    unit: int,
    text: Array,
    starts: Array,
    ends: Array,
    reach: Array,
    unit_offsets: Array,
) -> int:
    """Fill the arrays of `_Units`, from `text` on, and return the number of units.

    `word_data` and `word_offsets` are the vocabulary's `Strings`; `ids` and `offsets` are as for `ngrams`.
    """
    size = 0  # bytes written
    count = 0  # units written
    run = 0  # the first unit since the last break
    for document in range(len(offsets) - 1):
        unit_offsets[document] = count
        for at in range(offsets[document], offsets[document + 1]):
            word = ids[at]
            if word < 0:
                run = _close_run(reach, run, count)
                continue
            begin = size
            if unit == _CHARACTER_IN_WORD or count > run:
                text[size] = _SPACE
                size += 1
            source = word_offsets[word]
            length = word_offsets[word + 1] - source - 1
            copy_string(word_data, source, length, text, size)
            size += length
            if unit == _WORD:
                starts[count] = size - length
                ends[count] = size
                count += 1
                continue
            if unit == _CHARACTER_IN_WORD:
                text[size] = _SPACE
                size += 1
            for byte in range(begin, size):
                if text[byte] & 0xC0 != 0x80:  # in UTF-8, any other byte starts a character
                    starts[count] = byte
                    count += 1
                ends[count - 1] = byte + 1
            if unit == _CHARACTER_IN_WORD:
                run = _close_run(reach, run, count)
        run = _close_run(reach, run, count)
    unit_offsets[len(offsets) - 1] = count
    return count


@kernel
def _list_ngrams(
    starts: Array,
    ends: Array,
    reach: Array,
    unit_offsets: Array,
    shortest: int,
    unit: int,
    ngram_starts: Array,
    ngram_ends: Array,
    ngram_offsets: Array,
) -> int:
    """From the arrays of `_Units`, write where each n-gram lies in the text, and each document's first n-gram.

    Returns the number of n-grams.
    """
    count = 0
    for document in range(len(unit_offsets) - 1):
        ngram_offsets[document] = count
        for at in range(unit_offsets[document], unit_offsets[document + 1]):
            least = shortest
            if unit == _CHARACTER_IN_WORD and (at == 0 or reach[at - 1] < reach[at]):  # the start of a word
                least = min(shortest, reach[at])  # as in scikit-learn, a word too short for any n-gram counts whole
            for size in range(least, reach[at] + 1):
                ngram_starts[count] = starts[at]
                ngram_ends[count] = ends[at + size - 1]
                count += 1
    ngram_offsets[len(unit_offsets) - 1] = count
    return count
