"""Counting word n-grams as numbers, so that only the distinct ones are ever written out.

An n-gram is its first word and its *rest*, the n-gram that starts one place later. Take the places in the order of
their rests, and deal them out by first word: equal n-grams then lie together, and all of them are in alphabetical
order. So nothing is hashed, and no string is sorted.
"""

from typing import NamedTuple

import numpy as np

from termsieve.base.arrays import Array, balanced_slices, offsets_of, slices
from termsieve.base.compiled import kernel
from termsieve.base.intrinsics import prefetch
from termsieve.base.memory import check_vocabulary_fits, return_freed_memory, short_lived_zeros
from termsieve.base.messages import InputError
from termsieve.base.sparse import Csr
from termsieve.base.threads import parallel_map
from termsieve.text.sequences import REMOVED, Chunk, Sequences, Terms, count_rows
from termsieve.text.strings import Strings

_MOST_PLACES = 2**31 - 1
_PLACES_AT_ONCE = 1 << 16
_PLACES_A_TERM = 8  # roughly, in a corpus that is large enough for it to matter
_LOOK_AHEAD = 32  # places
_BYTES_A_PLACE = 12  # that each size of n-gram takes while it is found


class _Level(NamedTuple):
    """The n-grams of one size."""

    ngrams: Strings  # sorted
    at_place: Array  # int32, of shape (places,): the n-gram that starts at each, or `REMOVED`


class _Occurrences(NamedTuple):
    """N-gram g starts at `places[offsets[g]:offsets[g + 1]]`."""

    places: Array
    offsets: Array


def sort_like_their_words(words: Sequences) -> bool:
    """Whether n-grams can be counted here. A user's tokenizer may give words with a space, or what sorts before it."""
    vocabulary = words.vocabulary
    n_low_bytes = np.count_nonzero(vocabulary.data[: vocabulary.offsets[-1]] <= ord(" "))
    return bool(n_low_bytes == len(vocabulary))  # the NUL that closes each


def count_word_ngrams(words: Sequences, sizes: tuple[int, int], least: int) -> tuple[Strings, Csr]:
    """The sorted n-grams, and their counts of shape (documents, n-grams). Uses up `words`.

    Those of several words that occur fewer than `least` times are left out.
    """
    shortest, longest = sizes
    words = words.sorted()
    tokens, offsets = _end_to_end(words)
    return_freed_memory(len(tokens) // _PLACES_A_TERM)
    levels = _levels(_Level(words.vocabulary, tokens), longest, least)[shortest - 1 :]
    vocabulary, by_level = _in_one_vocabulary(levels)
    del levels
    return_freed_memory(len(vocabulary))

    def terms_of(documents: slice) -> Terms:
        start = offsets[documents.start]
        stop = offsets[documents.stop]
        columns = np.column_stack([at_place[start:stop] for at_place in by_level])
        own_offsets = offsets[documents.start : documents.stop + 1] - start
        return Terms(columns.ravel(), own_offsets * len(by_level))

    return vocabulary, count_rows(balanced_slices(offsets, _PLACES_AT_ONCE), terms_of, len(vocabulary))


def _end_to_end(words: Sequences) -> tuple[Array, Array]:
    """The word at every place, with a `REMOVED` after each document, and offsets of shape (documents + 1,)."""

    def closed(chunk: Chunk) -> tuple[Array, Array]:
        tokens, offsets = words.expand(chunk)
        return np.insert(tokens, offsets[1:], REMOVED), np.diff(offsets) + 1

    parts = parallel_map(closed, words.chunks, "Joining words")
    words.chunks.clear()
    offsets = offsets_of(np.concatenate([lengths for _, lengths in parts]))
    if offsets[-1] > _MOST_PLACES:
        raise InputError("Two billion words are too many to count at once. Pass them as a generator or as files.")
    all_tokens = short_lived_zeros(offsets[-1], np.int32)
    return np.concatenate([tokens for tokens, _ in parts], out=all_tokens), offsets


def _levels(words: _Level, longest: int, least: int) -> list[_Level]:
    """The words, and then the n-grams of each size up to the longest."""
    tokens = words.at_place
    word_offsets = np.zeros(len(words.ngrams) + 1, np.int32)
    word_places = short_lived_zeros(len(tokens), np.int32)
    _group_by_word(tokens, word_offsets, word_places)
    occurrences = [_Occurrences(word_places, word_offsets)]  # a list, so that each step can take and free them
    del word_places

    def lengthened(shorter: _Level, is_last: bool) -> _Level:
        check_vocabulary_fits(_BYTES_A_PLACE * len(tokens))
        places = short_lived_zeros(len(tokens), np.int32)
        rests = short_lived_zeros(len(tokens), np.int32)
        word_ends = word_offsets[:-1].copy()
        _deal_by_first_word(tokens, *occurrences.pop(), word_ends, places, rests)

        at_place = short_lived_zeros(len(tokens), np.int32)
        at_place.fill(REMOVED)
        first_words = short_lived_zeros(len(tokens), np.int32)
        offsets = short_lived_zeros(len(tokens) + 1, np.int32)
        count = _number_ngrams(word_offsets, word_ends, least, places, rests, first_words, offsets, at_place)
        if not is_last:
            occurrences.append(_Occurrences(places, offsets[: count + 1]))
        del places, offsets
        return _Level(words.ngrams.joined(first_words[:count], shorter.ngrams, rests[:count]), at_place)

    levels = [words]
    for size in range(2, longest + 1):
        levels.append(lengthened(levels[-1], is_last=size == longest))
    return levels


def _in_one_vocabulary(levels: list[_Level]) -> tuple[Strings, list[Array]]:
    """The sorted n-grams of all the levels, and each level's `at_place`, renumbered in place to be among them."""
    vocabulary, columns_of_level = _merged([level.ngrams for level in levels])

    def renumber(places: slice) -> None:
        for level, columns in zip(levels, columns_of_level, strict=True):
            level.at_place[places] = columns.take(level.at_place[places])

    parallel_map(renumber, slices(len(levels[0].at_place), _PLACES_AT_ONCE), "Joining words")
    return vocabulary, [level.at_place for level in levels]


def _merged(sets: list[Strings]) -> tuple[Strings, list[Array]]:
    """The union of sorted sets, and the positions that each set's strings have in it.

    Each array of positions ends in an extra `REMOVED`, so that `REMOVED`, as an index, gives itself.
    """
    merged = sets[0]
    positions = [np.arange(len(merged), dtype=np.int32)]
    for strings in sets[1:]:
        merged, from_earlier, from_new = merged.union(strings)
        of_earlier = np.flatnonzero(from_earlier >= 0).astype(np.int32)
        positions = [of_earlier[own] for own in positions]
        positions.append(np.flatnonzero(from_new >= 0).astype(np.int32))
    return merged, [np.append(own, np.int32(REMOVED)) for own in positions]


@kernel
def _group_by_word(tokens: Array, offsets: Array, places: Array) -> None:
    """Fill the two arrays of the words' `_Occurrences`. `offsets` starts as zeros."""
    for word in tokens:
        if word >= 0:
            offsets[np.uint32(word)] += 1
    for word in range(1, len(offsets)):
        offsets[word] += offsets[word - 1]
    # Each offset is now its word's end, and moves back to its start.
    for place in range(len(tokens) - 1, -1, -1):
        word = tokens[np.uint32(place)]
        if word >= 0:
            offsets[np.uint32(word)] -= 1
            places[np.uint32(offsets[np.uint32(word)])] = place


@kernel
def _deal_by_first_word(
    tokens: Array, rest_places: Array, rest_offsets: Array, cursors: Array, places: Array, rests: Array
) -> None:
    """Lengthen each occurrence of the shorter n-grams by the word before it.

    Its new place and its rest are written at that word's cursor, which moves on.
    """
    last = len(rest_places) - 1
    for rest in range(len(rest_offsets) - 1):
        for at in range(rest_offsets[rest], rest_offsets[rest + 1]):
            prefetch(tokens, rest_places[np.uint32(min(at + _LOOK_AHEAD, last))])
            place = rest_places[np.uint32(at)] - 1
            word = tokens[place]  # before the first place comes the last, which is `REMOVED`
            if word >= 0:
                cursor = np.uint32(cursors[np.uint32(word)])
                cursors[np.uint32(word)] += 1
                places[cursor] = place
                rests[cursor] = rest


@kernel
def _number_ngrams(
    word_starts: Array,
    word_ends: Array,
    least: int,
    places: Array,
    rests: Array,
    first_words: Array,
    offsets: Array,
    at_place: Array,
) -> int:
    """Number the n-grams that occur at least `least` times, and return how many there are.

    It reads `places` and `rests` as `_deal_by_first_word` left them, and writes over their fronts: `places` and
    `offsets` become the n-grams' `_Occurrences`, and `first_words` and `rests` their two parts.
    """
    count = 0
    n_kept = 0
    last = len(places) - 1
    for word in range(len(word_ends)):
        start = np.int64(word_starts[word])
        while start < word_ends[word]:
            rest = rests[np.uint32(start)]
            stop = start + 1
            while stop < word_ends[word] and rests[np.uint32(stop)] == rest:
                stop += 1
            if stop - start >= least:
                for at in range(start, stop):
                    prefetch(at_place, places[np.uint32(min(at + _LOOK_AHEAD, last))])
                    place = places[np.uint32(at)]
                    at_place[np.uint32(place)] = count
                    places[np.uint32(n_kept)] = place
                    n_kept += 1
                first_words[np.uint32(count)] = word
                rests[np.uint32(count)] = rest
                count += 1
                offsets[np.uint32(count)] = n_kept
            start = stop
    return count
