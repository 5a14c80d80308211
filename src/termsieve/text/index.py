"""A hash table that numbers distinct strings. Every hit is confirmed against the string's bytes."""

from collections.abc import Callable

import numpy as np

from termsieve.base.arrays import Array, extended
from termsieve.base.compiled import helper, kernel
from termsieve.base.intrinsics import load8, prefetch
from termsieve.base.memory import check_vocabulary_fits, counters
from termsieve.text.strings import PADDING, Spans, Strings, copy_string

_LOOK_AHEAD = 200  # strings hashed, and their slots fetched, before any is compared
_INLINE = 11  # bytes of a string that fit in a slot
_SMALL = 1 << 15  # strings; a smaller index grows fourfold, and a larger twofold
_MIX = np.uint64(0x9E3779B97F4A7C15)
_MIX_AGAIN = np.uint64(0xD6E8FEB86659FD93)
_ONE = np.uint64(1)  # unsigned positions spare numba's check for negative ones
_TWO = np.uint64(2)
_HALF = np.uint64(32)  # bits
_LOW_HALF = np.uint64(0xFFFFFFFF)
_LENGTH_SHIFT = np.uint64(24)
_ALL_BITS = np.uint64(0xFFFFFFFFFFFFFFFF)


class Index:
    """Gives each distinct string the next number.

    The strings lie in a pool, as in `Strings`. A slot of the table is two uint64: a key of 96 bits, and the string's
    number plus one, which is 0 in an empty slot. The key of a short string is its bytes and its length, so one read of
    memory settles a hit. That of a longer one is a hash, and a hit is checked in the pool.
    """

    def __init__(self, capacity: int = 512) -> None:
        self._size = 0
        self._pool = np.empty(16 * capacity + PADDING, np.uint8)
        self._offsets = np.zeros(capacity + 1, np.int64)
        self._slots = _slots_for(capacity)

    def __len__(self) -> int:
        return self._size

    def __reduce__(self) -> tuple[Callable[[Strings], "Index"], tuple[Strings]]:
        return Index.of, (self.strings,)

    @classmethod
    def of(cls, strings: Strings) -> "Index":
        """An index in which distinct strings keep their positions."""
        index = cls(2 * len(strings))  # most look-ups in such an index miss, and a miss ends at the first gap
        index.add(strings.spans())
        return index

    @property
    def strings(self) -> Strings:
        """The strings, in the order of their numbers."""
        return Strings(self._pool, self._offsets[: self._size + 1])

    @property
    def arrays(self) -> tuple[Array, Array, Array, int]:
        """The index as `probe` takes it."""
        return self._slots, self._pool, self._offsets, self._size

    def find(self, spans: Spans) -> Array:
        """The number of each string, or -1: int32 of shape (spans,). Threads may share an index for this."""
        ids = np.empty(len(spans.starts), np.int32)
        self._probe(spans, ids, 0, insert=False)
        return ids

    def add(self, spans: Spans, out: Array | None = None) -> Array:
        """The number of each string, adding those that are new: int32 of shape (spans,), in `out` if it is given."""
        ids = np.empty(len(spans.starts), np.int32) if out is None else out
        n_done = 0
        while True:
            n_done, self._size = self._probe(spans, ids, n_done, insert=True)
            if n_done == len(ids):
                return ids
            if self._size == len(self._offsets) - 1:
                growth = 4 if self._size < _SMALL else 2
                self.make_room(self._size * growth + 1)
            else:
                self._grow_pool(spans.ends[n_done] - spans.starts[n_done])

    def make_room(self, capacity: int) -> None:
        """Grow to hold that many strings, if it cannot already."""
        if capacity < len(self._offsets):
            return
        check_vocabulary_fits(64 * capacity)
        self._offsets = extended(self._offsets, self._size + 1, capacity + 1)
        slots = _slots_for(capacity)
        if self._size:
            _move_slots(self._slots, slots)
        self._slots = slots

    def _grow_pool(self, next_length: int) -> None:
        n_bytes = 2 * (len(self._pool) + next_length)
        check_vocabulary_fits(2 * n_bytes)
        self._pool = extended(self._pool, self._offsets[self._size], n_bytes)

    def _probe(self, spans: Spans, ids: Array, first: int, insert: bool) -> tuple[int, int]:
        return probe(*spans, ids, first, *self.arrays, insert, probing_room())


def probing_room() -> Array:
    """The `scratch` of `probe`."""
    return np.empty((4, _LOOK_AHEAD), np.uint64)


def _slots_for(capacity: int) -> Array:
    n_slots = capacity * 3 // 2 + 2  # at most two thirds full
    return counters(2 * n_slots, np.uint64)


@helper
def _first_bytes(word: np.uint64, n_bytes: int) -> np.uint64:
    """A word from `load8`, with zeros after its first `n_bytes`."""
    return word & ~(_ALL_BITS << np.uint64(8 * max(n_bytes, 0))) if n_bytes < 8 else word


@helper
def _mixed(first: np.uint64, second: np.uint64) -> np.uint64:
    """A hash of two numbers."""
    first *= _MIX
    return (first ^ (first >> _HALF) ^ second) * _MIX_AGAIN


@helper
def _first_place(slots: Array, head: np.uint64, tail: np.uint64) -> np.uint64:
    """Where the search for a key starts. It rises with the key's hash, whatever the number of slots."""
    n_slots = np.uint64(len(slots) // 2) & _LOW_HALF
    return _TWO * ((_mixed(head, tail) >> _HALF) * n_slots >> _HALF)


@helper
def _next_place(slots: Array, place: np.uint64) -> np.uint64:
    return place + _TWO if place + _TWO < np.uint64(len(slots)) else np.uint64(0)


@kernel
def _move_slots(slots: Array, new_slots: Array) -> None:
    """Copy a table to a larger, empty one. Both are gone through in order, and no string is read."""
    for old in range(0, len(slots), 2):
        head = slots[old]
        entry = slots[old + 1]
        if entry:
            place = _first_place(new_slots, head, entry >> _HALF)
            while new_slots[place + _ONE]:
                place = _next_place(new_slots, place)
            new_slots[place] = head
            new_slots[place + _ONE] = entry


@helper
def _is_in_pool(data: Array, start: int, length: int, pool: Array, offsets: Array, number: int) -> bool:
    """Whether a string of at least 8 bytes is the one with that number."""
    pool_start = offsets[number]
    pool_end = offsets[number + 1] - 1
    if pool_end - pool_start != length:
        return False
    differ = load8(data, start + length - 8) ^ load8(pool, pool_end - 8)
    for step in range(0, length - 8, 8):
        differ |= load8(data, start + step) ^ load8(pool, pool_start + step)
    return differ == 0


@helper
def _make_keys(data: Array, starts: Array, ends: Array, heads: Array, tails: Array) -> None:
    """Write each span's key: a head of 64 bits and a tail of 32. The middle loop compiles to vector instructions."""
    for i in range(len(starts)):
        heads[i] = load8(data, starts[i])
        tails[i] = load8(data, starts[i] + 8)
    for i in range(len(starts)):
        length = ends[i] - starts[i]
        heads[i] = _first_bytes(heads[i], length)
        tails[i] = _first_bytes(tails[i], min(length, _INLINE) - 8) | np.uint64(min(length, 255)) << _LENGTH_SHIFT
    for i in range(len(starts)):
        if tails[i] >> _LENGTH_SHIFT > _INLINE:
            head = heads[i]
            for at in range(starts[i] + 8, ends[i] - 8, 8):
                head = _mixed(head, load8(data, at))
            heads[i] = _mixed(head, load8(data, ends[i] - 8))


@helper
def _differs(slots: Array, place: np.uint64, head: np.uint64, tail: np.uint64) -> bool:
    """Whether a slot has another key. Its second word has a tail in its high half."""
    return (slots[place] ^ head) | ((slots[place + _ONE] >> _HALF) ^ tail) != 0


@kernel
def probe(
    data: Array,
    starts: Array,
    ends: Array,
    ids: Array,
    first: int,
    slots: Array,
    pool: Array,
    offsets: Array,
    size: int,
    insert: bool,
    scratch: Array,
) -> tuple[int | np.int64, int]:
    """Write to `ids` the number of each span from `first` on, until a new one finds no room.

    `data`, `starts` and `ends` are the `Spans`; `slots`, `pool`, `offsets` and `size` are the `Index`. `scratch` has
    four rows, for the spans of a block. Returns how far it got, and the index's new size.
    """
    heads = scratch[0]
    tails = scratch[1]
    places = scratch[2]  # of each key's first slot
    unsettled = scratch[3]
    for low in range(first, len(ids), _LOOK_AHEAD):
        block = slice(low, low + _LOOK_AHEAD)
        block_ids = ids[block]
        _make_keys(data, starts[block], ends[block], heads, tails)
        for i in range(len(block_ids)):
            places[i] = _first_place(slots, heads[i], tails[i])
        for i in range(len(block_ids)):
            prefetch(slots, places[i])

        # Most strings are short, and in their first slot. They are settled without a branch.
        n_unsettled = np.uint64(0)
        for i in range(len(block_ids)):
            block_ids[i] = np.int64(slots[places[i] + _ONE] & _LOW_HALF) - 1
            is_unsure = _differs(slots, places[i], heads[i], tails[i]) | (tails[i] >> _LENGTH_SHIFT > _INLINE)
            unsettled[n_unsettled] = i
            n_unsettled += np.uint64(insert if block_ids[i] < 0 else is_unsure)
        for i in unsettled[:n_unsettled]:
            prefetch(pool, offsets[np.uint32(max(block_ids[i], 0))])
            prefetch(slots, places[i] + _TWO * _TWO)

        # The others walk on, to the string or to an empty slot.
        for i in unsettled[:n_unsettled]:
            start = starts[np.uint64(low) + i]
            length = ends[np.uint64(low) + i] - start
            place = places[i]
            number = np.int64(slots[place + _ONE] & _LOW_HALF) - 1
            while number >= 0:
                has_key = not _differs(slots, place, heads[i], tails[i])
                if has_key and (length <= _INLINE or _is_in_pool(data, start, length, pool, offsets, number)):
                    break
                place = _next_place(slots, place)
                number = np.int64(slots[place + _ONE] & _LOW_HALF) - 1
            if number < 0 and insert:
                if size == len(offsets) - 1 or offsets[size] + length + 1 + PADDING > len(pool):
                    return low + np.int64(i), size
                offsets[size + 1] = copy_string(data, start, length, pool, offsets[size])
                number = np.int64(size)
                size += 1
                slots[place] = heads[i]
                slots[place + _ONE] = (tails[i] << _HALF) | np.uint64(size)
            block_ids[i] = number
    return len(ids), size
