"""Documents as sequences of numbers, which is how every step after scanning sees them.

Throughout, `offsets` has the shape (documents + 1,): document i has the items from `offsets[i]` up to `offsets[i + 1]`.
"""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple, TypeAlias, TypeVar

import numpy as np

from termsieve.base.arrays import Array, positions_in
from termsieve.base.compiled import kernel
from termsieve.base.memory import Slab, counters, return_freed_memory
from termsieve.base.sparse import Csr, Stacker, count_row
from termsieve.base.threads import parallel_map, share, thread_count
from termsieve.text.index import Index
from termsieve.text.strings import Spans, Strings

Item = TypeVar("Item")  # some consecutive documents, in any form
Cut: TypeAlias = Callable[[Item], tuple[Spans, Array]]  # gives their strings in order, and the offsets

REMOVED = -1
_NO_GROUP_OFFSETS = np.zeros(1, np.int64)
_NO_GROUPS = np.zeros(0, np.int32)
_MOST_ROOM_AHEAD = 1 << 16  # strings that an index makes room for before it has seen them
_MOST_ROOM_EXPECTED = 1 << 20  # and once its first item has shown how varied they are
_WORTH_A_SLAB = 16  # items
_HEAPS_POWER = 0.85  # a vocabulary seldom grows faster than this power of the text


class Chunk(NamedTuple):
    """Consecutive documents, in the numbering of the thread that read them."""

    ids: Array  # int32, one for each string in the documents
    offsets: Array
    thread: int


class Terms(NamedTuple):
    """Consecutive documents, ready to be counted."""

    columns: Array  # int32: the column of each term in the documents, or `REMOVED`
    offsets: Array
    lengths: Array | None = None  # for `Csr.lengths`; by default, the terms that are not removed


@dataclass(slots=True)
class Sequences:
    """Chunks, and what their numbers stand for. Changing that costs time per distinct string, not per occurrence.

    `codes[chunk.thread][id]` is a position in the vocabulary, or `REMOVED`, or `group_code(g)` for a string that became
    the several words at the positions `groups[group_offsets[g]:group_offsets[g + 1]]`.
    """

    vocabulary: Strings
    chunks: list[Chunk]
    codes: list[Array]
    group_offsets: Array = field(default_factory=lambda: _NO_GROUP_OFFSETS)
    groups: Array = field(default_factory=lambda: _NO_GROUPS)

    @classmethod
    def collect(cls, items: list[Item], cut: Cut[Item]) -> tuple["Sequences", Index]:
        """Cut each item into the strings of its documents, and number them. Also returns the vocabulary's index.

        Empties `items`, to free their memory as it goes.
        """
        chunks, indexes = _number_by_thread(items, cut)
        merged = max(indexes, key=len)
        codes = []
        for index in indexes:
            codes.append(_own_positions(index) if index is merged else merged.add(index.strings.spans()))
        return cls(merged.strings, chunks, codes), merged

    @classmethod
    def collect_sorted(cls, items: list[Item], cut: Cut[Item]) -> "Sequences":
        """The same, sorted. Each thread sorts its own strings, so no hash table ever has to hold them all."""
        chunks, indexes = _number_by_thread(items, cut)
        parts = [cls(index.strings, [], [_own_positions(index)]) for index in indexes]
        del indexes
        return_freed_memory(sum(len(part.vocabulary) for part in parts))
        parts = parallel_map(cls.sorted, parts, "Sorting terms")
        while len(parts) > 1:
            pairs = list(zip(parts[::2], parts[1::2], strict=False))
            unpaired = parts[2 * len(pairs) :]
            parts = parallel_map(_united, pairs, "Sorting terms") + unpaired
        return replace(parts[0], chunks=chunks)

    def sorted(self) -> "Sequences":
        """The same documents, with the vocabulary in order."""
        order = self.vocabulary.order()
        return self.renumber(self.vocabulary.take(order), positions_in(order, len(order)))

    def renumber(self, vocabulary: Strings, positions: Array) -> "Sequences":
        """The same documents in a new vocabulary. `positions` has the new code of each string of the old one."""
        codes = [_renumbered(own, positions) for own in self.codes]
        groups = _renumbered(self.groups, positions)
        return Sequences(vocabulary, self.chunks, codes, self.group_offsets, groups)

    def expand(self, chunk: Chunk) -> tuple[Array, Array]:
        """A chunk's words as positions in the vocabulary, with `REMOVED` in the gaps, and their offsets."""
        codes = self.codes[chunk.thread]
        offsets = np.empty_like(chunk.offsets)
        words_in_group = len(self.groups) // len(self.group_offsets)
        room = len(chunk.ids) * (words_in_group + 2)  # pages that are never written cost nothing
        while True:  # twice, if this chunk's groups are long ones
            positions = np.empty(room, np.int32)
            size = _expand(chunk.ids, chunk.offsets, codes, self.group_offsets, self.groups, positions, offsets)
            if size <= room:
                return positions[:size], offsets
            room = size

    def occurrences(self) -> Array:
        """How often each string of the vocabulary occurs: int64 of shape (vocabulary,)."""
        n_words = len(self.vocabulary)
        n_groups = len(self.group_offsets) - 1

        def tallies_of(thread: int) -> Array:
            tallies = counters(len(self.codes[thread]), np.int64)
            for chunk in self.chunks:
                if chunk.thread == thread:
                    _tally(chunk.ids, tallies)
            return tallies

        # The negative codes, which are `REMOVED` and the groups, count from the end.
        by_code = counters(n_words + n_groups + 1, np.int64)
        by_thread = parallel_map(tallies_of, range(len(self.codes)), "Counting")
        for codes, tallies in zip(self.codes, by_thread, strict=True):
            np.add.at(by_code, codes, tallies)
        of_groups = by_code[group_code(np.arange(n_groups))]
        np.add.at(by_code, self.groups, np.repeat(of_groups, np.diff(self.group_offsets)))
        return by_code[:n_words]

    def lengths(self) -> Array:
        """The words in each document, without those that were removed: int32 of shape (documents,)."""

        def lengths_in(chunk: Chunk) -> Array:
            lengths = np.empty(len(chunk.offsets) - 1, np.int32)
            _count_words(chunk.ids, chunk.offsets, self.codes[chunk.thread], self.group_offsets, self.groups, lengths)
            return lengths

        parts = parallel_map(lengths_in, self.chunks, "Counting")
        return parts[0] if len(parts) == 1 else np.concatenate(parts)

    def count(self) -> Csr:
        """The counts, of shape (documents, vocabulary). Uses up the chunks, to free their memory as it goes."""
        return count_rows(self.chunks, lambda chunk: Terms(*self.expand(chunk)), len(self.vocabulary))


def group_code(groups: Array) -> Array:
    """The codes that stand for groups of words, by the groups' numbers."""
    return -2 - groups


def count_rows(items: list[Item], terms_of: Callable[[Item], Terms], n_columns: int) -> Csr:
    """Count the items' documents into a matrix of shape (documents, n_columns). Empties `items`."""
    waiting = _taken_over(items)
    n_items = len(waiting)
    rows = Stacker(n_items)

    def work(positions: Iterator[int]) -> None:
        tallies = counters(n_columns + 1, np.int32)
        for position in positions:
            columns, offsets, lengths = terms_of(waiting.pop(position))
            n_counted = np.empty(len(offsets) - 1, np.int32)
            counts = np.empty(len(columns), np.float32)
            indptr = np.zeros(len(offsets), np.int64)
            size = _count(columns, offsets, tallies, counts, indptr, n_counted)
            lengths = n_counted if lengths is None else lengths
            rows.put(position, Csr(indptr, columns[:size], counts[:size], n_columns, lengths))

    share(work, range(n_items), "Counting")
    return rows.result()


def _number_by_thread(items: list[Item], cut: Cut[Item]) -> tuple[list[Chunk], list[Index]]:
    """A chunk for each item, and the index of each thread that took part. Empties `items`."""
    waiting = _taken_over(items)
    n_items = len(waiting)
    chunks: dict[int, Chunk] = {}
    indexes: dict[int, Index] = {}
    thread_numbers = itertools.count()
    expected_growth = (n_items / thread_count()) ** _HEAPS_POWER if n_items > 1 else 1

    def work(positions: Iterator[int]) -> None:
        thread = next(thread_numbers)
        index = Index()
        indexes[thread] = index
        slab = Slab(np.int32)
        for position in positions:
            spans, offsets = cut(waiting.pop(position))
            index.make_room(min(len(spans.starts) // 2, _MOST_ROOM_AHEAD))
            is_first = not len(index)
            ids = index.add(spans, None if n_items < _WORTH_A_SLAB else slab.take(len(spans.starts)))
            chunks[position] = Chunk(ids, offsets, thread)
            if is_first:
                index.make_room(min(int(len(index) * expected_growth), _MOST_ROOM_EXPECTED))

    share(work, range(n_items), "Reading words")
    return [chunks[position] for position in range(n_items)], [indexes[thread] for thread in range(len(indexes))]


def _taken_over(items: list[Item]) -> dict[int, Item]:
    """Move the items to a dict by position, so that each is freed once it has been popped and used."""
    by_position = dict(enumerate(items))
    items.clear()
    return by_position


def _own_positions(index: Index) -> Array:
    return np.arange(len(index), dtype=np.int32)


def _united(pair: tuple[Sequences, Sequences]) -> Sequences:
    """Merge two sorted vocabularies, and keep the codes of both."""
    left, right = pair
    vocabulary, from_left, from_right = left.vocabulary.union(right.vocabulary)
    codes = []
    for part, sources in ((left, from_left), (right, from_right)):
        positions = np.flatnonzero(sources >= 0).astype(np.int32)
        codes += [_renumbered(own, positions) for own in part.codes]
    return Sequences(vocabulary, [], codes)


def _renumbered(codes: Array, positions: Array) -> Array:
    if not len(codes):
        return codes
    renumbered = np.empty_like(codes)
    _renumber(codes, positions, renumbered)
    return renumbered


@kernel
def _renumber(codes: Array, positions: Array, renumbered: Array) -> None:
    """Write `positions[code]` for each code. Negative codes stay as they are."""
    for i in range(len(codes)):
        renumbered[i] = positions[np.uint32(codes[i])] if codes[i] >= 0 else codes[i]


@kernel
def _tally(ids: Array, tallies: Array) -> None:
    for number in ids:
        tallies[np.uint32(number)] += 1


@kernel
def _expand(
    ids: Array, offsets: Array, codes: Array, group_offsets: Array, groups: Array, positions: Array, new_offsets: Array
) -> np.int64:
    """Write each word's position in the vocabulary, and the new offsets. The inputs are a `Chunk`'s and `Sequences`'.

    Returns the number of words, of which it writes as many as fit in `positions`.
    """
    size = np.uint64(0)
    room = np.uint64(len(positions))
    for document in range(len(offsets) - 1):
        new_offsets[document] = size
        for at in range(np.uint64(offsets[document]), np.uint64(offsets[document + 1])):
            code = codes[np.uint32(ids[at])]
            if code >= REMOVED:
                if size < room:
                    positions[size] = code
                size += np.uint64(1)
            else:
                group = -2 - code
                for member in range(group_offsets[group], group_offsets[group + 1]):
                    if size < room:
                        positions[size] = groups[member]
                    size += np.uint64(1)
    new_offsets[len(offsets) - 1] = size
    return np.int64(size)


@kernel
def _count_words(ids: Array, offsets: Array, codes: Array, group_offsets: Array, groups: Array, lengths: Array) -> None:
    """Fill `lengths`, one for each document. The inputs are as for `_expand`."""
    for document in range(len(lengths)):
        length = 0
        for at in range(np.uint64(offsets[document]), np.uint64(offsets[document + 1])):
            code = codes[np.uint32(ids[at])]
            length += code >= 0
            if code < REMOVED:
                group = -2 - code
                for member in range(group_offsets[group], group_offsets[group + 1]):
                    length += groups[member] >= 0
        lengths[document] = length


@kernel
def _count(columns: Array, offsets: Array, tallies: Array, counts: Array, indptr: Array, n_counted: Array) -> np.int64:
    """Write a CSR matrix, and return its number of entries. Their columns go over the front of `columns`.

    `tallies` is for `count_row`. `n_counted` gets the sum of each row.
    """
    n_kept = np.uint64(0)
    for document in range(len(offsets) - 1):
        start = np.uint64(offsets[document])
        stop = np.uint64(offsets[document + 1])
        n_kept = count_row(columns, start, stop, n_kept, tallies, counts)
        indptr[document + 1] = n_kept
        n_counted[document] = stop - start - np.uint64(tallies[0] - 1)
    return np.int64(n_kept)
