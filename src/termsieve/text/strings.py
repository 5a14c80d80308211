"""Many strings in one UTF-8 buffer, so that kernels can read them and Python objects are made only on request.

The sort is our own because it was timed beside the libraries' and was faster.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np

from termsieve.base.arrays import Array, balanced_slices, offsets_of
from termsieve.base.compiled import helper, kernel
from termsieve.base.intrinsics import EACH_BYTE, load8, lowest_bit, prefetch, store8, swap_bytes
from termsieve.base.memory import short_lived_zeros
from termsieve.base.threads import parallel_map

Result = TypeVar("Result")

PADDING = 16  # spare bytes after every buffer, since kernels read and write eight bytes at a time
_JOINED_BYTES = 1 << 14  # a segmenter's list of words stays in the processor's cache
_FEW = 32  # strings that insertion sorts faster than a radix pass
_WORTH_A_THREAD = 20_000  # strings to sort
_NO_LIMIT = -1
_SPACE = ord(" ")


class Spans(NamedTuple):
    """Stretches of a padded buffer: span i is `data[starts[i]:ends[i]]`. They may overlap."""

    data: Array  # uint8
    starts: Array  # int64
    ends: Array


@dataclass(slots=True)
class Strings:
    """Strings that lie end to end, each closed by a NUL byte.

    String i is `data[offsets[i]:offsets[i + 1] - 1]`.
    """

    data: Array  # uint8, with `PADDING` spare bytes
    offsets: Array  # int64, of shape (strings + 1,)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __reduce__(self) -> tuple[type["Strings"], tuple[Array, Array]]:
        # Spare bytes hold whatever was in memory, such as words that were discarded.
        return Strings, (np.pad(self._used_data(), (0, PADDING)), self.offsets)

    @classmethod
    def of(cls, strings: Sequence[str]) -> "Strings":
        """Pack Python strings. A NUL in one becomes U+FFFD, and a lone surrogate a question mark."""
        joined = "\0".join([*strings, ""])
        if joined.count("\0") != len(strings):
            without_nuls = [string.replace("\0", "\ufffd") for string in strings]
            joined = "\0".join([*without_nuls, ""])
        return cls._from_joined(joined)

    @classmethod
    def _from_joined(cls, joined: str) -> "Strings":
        """`joined` has a NUL after each string."""
        data = np.frombuffer(bytearray(joined + "\1" * PADDING, "utf-8", "replace"), np.uint8)
        ends = np.flatnonzero(data == 0) + 1
        return cls(data, np.concatenate(([0], ends)))

    @classmethod
    def copy_of(cls, spans: Spans) -> "Strings":
        """The spans, laid end to end in a buffer of their own."""
        offsets = offsets_of(spans.ends - spans.starts + 1)
        data = np.empty(offsets[-1] + PADDING, np.uint8)
        _copy(spans.data, spans.starts, spans.ends, data, offsets)
        return cls(data, offsets)

    @classmethod
    def concat(cls, parts: Sequence["Strings"]) -> "Strings":
        """The strings of all the parts, in order."""
        buffers = [part._used_data() for part in parts]
        data = np.concatenate([*buffers, np.zeros(PADDING, np.uint8)])
        lengths = np.concatenate([np.diff(part.offsets) for part in parts])
        return cls(data, offsets_of(lengths))

    def spans(self) -> Spans:
        """The strings without their NULs. Nothing is copied."""
        return Spans(self.data, self.offsets[:-1], self.offsets[1:] - 1)

    def tolist(self) -> list[str]:
        return self._joined(slice(0, len(self))).split("\0")[:-1]

    def take(self, chosen: Array) -> "Strings":
        """The strings at the given positions, or under a mask."""
        starts = self.offsets[:-1][chosen]
        ends = self.offsets[1:][chosen] - 1
        return Strings.copy_of(Spans(self.data, starts, ends))

    def joined(self, firsts: Array, other: "Strings", seconds: Array) -> "Strings":
        """Pairs: our string `firsts[i]`, a space, and their string `seconds[i]`."""
        offsets = offsets_of(np.diff(self.offsets).take(firsts) + np.diff(other.offsets).take(seconds))
        data = short_lived_zeros(offsets[-1] + PADDING, np.uint8)
        _join(self.data, self.offsets, firsts, other.data, other.offsets, seconds, data)
        return Strings(data, offsets)

    def map_joined(self, function: Callable[[str], Result]) -> list[Result]:
        """Call a function on many consecutive strings at a time, which it gets as one, with a NUL after each."""
        parts = balanced_slices(self.offsets, _JOINED_BYTES)
        return parallel_map(lambda part: function(self._joined(part)), parts, "Splitting words")

    def rewrite(self, mask: Array, change: Callable[[str], str]) -> "Strings":
        """Change the masked strings. `change` gets many at once, joined by NULs, which it must keep."""
        chosen = mask.nonzero()[0]
        if not len(chosen):
            return self
        new_parts = self.take(chosen).map_joined(lambda text: Strings._from_joined(change(text)))
        if len(chosen) == len(self):
            return Strings.concat(new_parts)
        old_then_new = Strings.concat([self, *new_parts])
        sources = np.arange(len(self))
        sources[chosen] = np.arange(len(self), len(old_then_new))
        return old_then_new.take(sources)

    def order(self) -> Array:
        """The positions that sort the strings by code point: int32 of shape (strings,)."""
        size = len(self)
        order = np.arange(size, dtype=np.int32)
        keys = np.empty(size, np.uint64)
        spare_order = np.empty_like(order)
        spare_keys = np.empty_like(keys)

        def sort(ranges: Array, limit: int) -> Array:
            """Sort ranges, given as for `_sort`, and return those that are left after `limit` passes."""
            most_ranges = len(ranges) + _range_sizes(ranges).sum() // 2 + 1
            stack = np.empty((most_ranges, 3), np.int64)
            stack[: len(ranges)] = ranges
            bins = np.empty(257, np.int64)
            height = _sort(
                self.data, self.offsets, stack, len(ranges), limit, order, keys, spare_order, spare_keys, bins
            )
            return stack[:height]

        # One thread cuts the strings into ranges by their first bytes; then all threads sort the ranges.
        ranges = sort(np.array([[0, size, 0]]), limit=1)
        groups = balanced_slices(offsets_of(_range_sizes(ranges)), max(size // 16, _WORTH_A_THREAD))
        parallel_map(lambda group: sort(ranges[group], _NO_LIMIT), groups, "Sorting terms")
        return order

    def search(self, wanted: "Strings") -> Array:
        """The position of each wanted string among these, which must be sorted, or -1: int64 of shape (wanted,)."""
        positions = np.empty(len(wanted), np.int64)
        _search(self.data, self.offsets, wanted.data, wanted.offsets, positions)
        return positions

    def union(self, other: "Strings") -> tuple["Strings", Array, Array]:
        """Merge two sorted sets. Also returns, for each merged string, its position in either set or -1."""
        most = len(self) + len(other)
        data = short_lived_zeros(self.offsets[-1] + other.offsets[-1] + PADDING, np.uint8)
        offsets = short_lived_zeros(most + 1, np.int64)
        mine, theirs = short_lived_zeros((2, most), np.int32)
        size = _merge(self.data, self.offsets, other.data, other.offsets, data, offsets, mine, theirs)
        merged = Strings(data[: offsets[size] + PADDING], offsets[: size + 1])
        return merged, mine[:size], theirs[:size]

    def _used_data(self) -> Array:
        return self.data[: self.offsets[-1]]

    def _joined(self, part: slice) -> str:
        """Some of the strings as one, with a NUL after each."""
        return str(self.data[self.offsets[part.start] : self.offsets[part.stop]].data, "utf-8")


def _range_sizes(ranges: Array) -> Array:
    return ranges[:, 1] - ranges[:, 0]


@helper
def copy_string(data: Array, start: int, length: int, target: Array, at: int) -> int:
    """Copy a string to `target[at:]`, close it with a NUL, and return where the next one goes."""
    store8(target, at, load8(data, start))
    store8(target, at + 8, load8(data, start + 8))
    for step in range(16, length, 8):
        store8(target, at + step, load8(data, start + step))
    target[np.uint64(at + length)] = 0
    return at + length + 1


@kernel
def _copy(data: Array, starts: Array, ends: Array, target: Array, offsets: Array) -> None:
    """Copy each span of `data` to its offset in `target`."""
    for i in range(len(starts)):
        prefetch(data, starts[min(i + 16, len(starts) - 1)])
        copy_string(data, starts[i], ends[i] - starts[i], target, offsets[i])


@kernel
def _join(
    left: Array, left_offsets: Array, firsts: Array, right: Array, right_offsets: Array, seconds: Array, target: Array
) -> None:
    """Write the pairs of `Strings.joined` end to end in `target`."""
    at = 0
    for pair in range(len(firsts)):
        start = left_offsets[firsts[pair]]
        at = copy_string(left, start, left_offsets[firsts[pair] + 1] - start - 1, target, at)
        target[at - 1] = _SPACE
        start = right_offsets[seconds[pair]]
        at = copy_string(right, start, right_offsets[seconds[pair] + 1] - start - 1, target, at)


@helper
def _sort_key(data: Array, at: int) -> np.uint64:
    """The next eight bytes of a string as a number that sorts like them, with zeros past the string's end."""
    eight = load8(data, at)
    first_nul = lowest_bit((eight - EACH_BYTE) & ~eight & np.uint64(0x8080808080808080))
    if first_nul < 64:
        eight &= (np.uint64(1) << np.uint64(first_nul - 7)) - np.uint64(1)
    return swap_bytes(eight)


@helper
def _insertion_sort(keys: Array, order: Array, low: int, high: int) -> None:
    """Sort a range of `keys`, and of `order` with it."""
    for i in range(low + 1, high):
        key = keys[i]
        string = order[i]
        j = i
        while j > low and keys[j - 1] > key:
            keys[j] = keys[j - 1]
            order[j] = order[j - 1]
            j -= 1
        keys[j] = key
        order[j] = string


@helper
def _shared_bytes(keys: Array, low: int, high: int) -> int:
    """How many leading bytes, up to seven, all the keys of a range have in common."""
    differing = np.uint64(1) << np.uint64(56)
    for i in range(low, high):
        differing |= swap_bytes(keys[i] ^ keys[low])
    return lowest_bit(differing) // 8


@helper
def _sort_by_byte(
    keys: Array, order: Array, low: int, high: int, shift: np.uint64, spare_keys: Array, spare_order: Array, bins: Array
) -> None:
    """Sort a range of `keys`, and of `order` with it, by the byte that `shift` brings to the bottom."""
    for byte in range(257):
        bins[byte] = 0
    for i in range(low, high):
        spare_keys[i] = keys[i]
        spare_order[i] = order[i]
        bins[np.int64(np.uint8(keys[i] >> shift)) + 1] += 1
    bins[0] = low
    for byte in range(256):
        bins[byte + 1] += bins[byte]
    for i in range(low, high):
        own_bin = np.uint8(spare_keys[i] >> shift)
        keys[bins[own_bin]] = spare_keys[i]
        order[bins[own_bin]] = spare_order[i]
        bins[own_bin] += 1


@kernel
def _sort(
    data: Array,
    offsets: Array,
    stack: Array,
    height: int,
    limit: int,
    order: Array,
    keys: Array,
    spare_order: Array,
    spare_keys: Array,
    bins: Array,
) -> int:
    """Radix sort from the first byte. `order` holds the strings' positions, and `keys` eight bytes of each.

    The first `height` rows of `stack` are the work to do: ranges (low, high, depth) of `order`, whose strings agree in
    their first `depth` bytes. The spare arrays and the 257 `bins` are scratch. It stops after `limit` ranges, if that
    is positive, and returns the height of the stack.
    """
    while height and limit:
        height -= 1
        limit -= 1
        low = stack[height, 0]
        high = stack[height, 1]
        depth = stack[height, 2]
        if depth % 8 == 0:  # the keys are used up, so load the next eight bytes
            for i in range(low, high):
                keys[i] = offsets[order[i]] + depth
                prefetch(data, keys[i])
            for i in range(low, high):
                keys[i] = _sort_key(data, keys[i])

        key_depth = depth // 8 * 8
        if high - low <= _FEW:
            _insertion_sort(keys, order, low, high)
            shift = np.uint64(0)
            depth = key_depth + 8
        else:
            shared = _shared_bytes(keys, low, high)
            shift = np.uint64(56 - 8 * shared)
            _sort_by_byte(keys, order, low, high, shift, spare_keys, spare_order, bins)
            depth = key_depth + shared + 1

        # Strings that still agree, and have not ended, make a new range.
        start = low
        for i in range(low + 1, high + 1):
            if i == high or keys[i] >> shift != keys[start] >> shift:
                if i - start > 1 and np.uint8(keys[start] >> shift):
                    stack[height, 0] = start
                    stack[height, 1] = i
                    stack[height, 2] = depth
                    height += 1
                start = i
    return height


@helper
def _compare(left: Array, left_at: int, right: Array, right_at: int) -> tuple[bool, bool]:
    """Whether the string at `left_at` sorts no later than the other, and the reverse. Equal ones do both."""
    depth = 0
    while True:
        left_key = _sort_key(left, left_at + depth)
        right_key = _sort_key(right, right_at + depth)
        if left_key != right_key or not np.uint8(left_key):  # they differ, or have ended
            return bool(left_key <= right_key), bool(right_key <= left_key)
        depth += 8


@kernel
def _search(data: Array, offsets: Array, wanted: Array, wanted_offsets: Array, positions: Array) -> None:
    """Fill `positions` by binary search, for `Strings.search`."""
    for i in range(len(positions)):
        positions[i] = -1
        low = 0
        high = len(offsets) - 1
        while low < high:
            middle = (low + high) // 2
            is_no_later, is_no_earlier = _compare(data, offsets[middle], wanted, wanted_offsets[i])
            if is_no_later and is_no_earlier:
                positions[i] = middle
            if is_no_later:
                low = middle + 1
            else:
                high = middle


@kernel
def _merge(
    left: Array,
    left_offsets: Array,
    right: Array,
    right_offsets: Array,
    data: Array,
    offsets: Array,
    from_left: Array,
    from_right: Array,
) -> int:
    """Merge two sorted `Strings` into `data` and `offsets`, and return how many there are.

    `from_left` and `from_right` get each merged string's position on that side, or -1.
    """
    i = j = size = 0
    while i < len(left_offsets) - 1 or j < len(right_offsets) - 1:
        take_left = i < len(left_offsets) - 1
        take_right = j < len(right_offsets) - 1
        if take_left and take_right:
            take_left, take_right = _compare(left, left_offsets[i], right, right_offsets[j])
        if take_left:
            length = left_offsets[i + 1] - left_offsets[i] - 1
            offsets[size + 1] = copy_string(left, left_offsets[i], length, data, offsets[size])
        else:
            length = right_offsets[j + 1] - right_offsets[j] - 1
            offsets[size + 1] = copy_string(right, right_offsets[j], length, data, offsets[size])
        from_left[size] = i if take_left else -1
        from_right[size] = j if take_right else -1
        i += take_left
        j += take_right
        size += 1
    return size
