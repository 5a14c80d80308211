"""Putting terms in order. Scores are compared as float32, and a tie goes to the lower column."""

import numpy as np
from numba.extending import register_jitable

from termsieve.base.arrays import Array, offsets_of
from termsieve.base.compiled import kernel

_COLUMN_BITS = np.uint64(32)
_FLOAT32_MAX = float(np.finfo(np.float32).max)


def sort_keys(scores: Array, columns: Array) -> Array:
    """Integers that rise as the score falls, and then as the column rises. `scores` may have rows.

    A key is a uint64 with the score in its upper half and the column in its lower half, so one sort settles ties too.
    """
    keys = np.empty(scores.shape, np.uint64)
    rows = np.ascontiguousarray(scores, float).reshape(-1, len(columns) or 1)
    _fill_keys(rows, np.ascontiguousarray(columns, np.int64), keys.reshape(rows.shape))
    return keys


def columns_of(keys: Array) -> Array:
    """The columns that `sort_keys` was given."""
    return keys.astype(np.uint32).astype(np.int64)


def scores_of(keys: Array) -> Array:
    """The scores that `sort_keys` was given, to the precision of float32."""
    falling = (keys >> _COLUMN_BITS).astype(np.uint32)
    return _reverse_order(falling.view(np.int32)).view(np.float32).astype(float)


@register_jitable
def _reverse_order(bits: Array) -> Array:
    """Change the bits of float32 values so that, read as unsigned, they fall as the value rises. It undoes itself."""
    return bits ^ (~bits >> 31 & 0x7FFFFFFF)


def best_first(scores: Array, k: int | None = None) -> Array:
    """The positions of the k best scores, in order; of all of them without k."""
    keys = sort_keys(scores, np.arange(len(scores)))
    if k is not None and k < len(keys):
        keys = np.partition(keys, k)[:k]
    return columns_of(np.sort(keys))


def grouped_best_first(groups: Array, n_groups: int, keys: Array) -> tuple[Array, Array]:
    """Sort items by their group, and then by their key. `groups` and `keys` have shape (items,).

    Returns the items' positions in that order, and the offsets of the groups in it, of shape (n_groups + 1,).
    """
    by_key = np.argsort(keys)
    small_groups = groups[by_key].astype(np.int16)  # which NumPy sorts by radix
    order = by_key[np.argsort(small_groups, kind="stable")]
    return order, offsets_of(np.bincount(groups, minlength=n_groups))


def take_turns(wishes: Array, offsets: Array, taken: Array, k: int) -> tuple[Array, bool]:
    """Each list of wishes in turn takes its first column that is not yet taken, until there are k.

    List i is the columns `wishes[offsets[i]:offsets[i + 1]]`. `taken` is a mask of all the columns, and is updated.
    Returns the positions in `wishes` of those that were granted, and whether some list ran out.
    """
    cursors = offsets[:-1].copy()
    granted = np.empty(k, np.int64)
    n_granted, ran_out = _take_turns(wishes, cursors, offsets[1:], taken, granted)
    return granted[:n_granted], ran_out


def filled(columns: Array, order: Array, k: int) -> Array:
    """The columns, and then others in the given order, until there are k."""
    head = order[:k]
    others = head[~np.isin(head, columns)]
    return np.concatenate([columns, others])[:k]


@kernel
def _fill_keys(scores: Array, columns: Array, keys: Array) -> None:
    """`scores` and `keys` have the shape (rows, columns)."""
    for row in range(len(scores)):
        for i in range(len(columns)):
            rounded = np.float32(min(max(scores[row, i], -_FLOAT32_MAX), _FLOAT32_MAX))
            bits = np.float32(rounded + np.float32(0)).view(np.int32)  # adding turns -0 into 0
            keys[row, i] = np.uint64(np.uint32(_reverse_order(bits))) << _COLUMN_BITS | np.uint64(columns[i])


@kernel
def _take_turns(wishes: Array, cursors: Array, ends: Array, taken: Array, granted: Array) -> tuple[int, bool]:
    """The loop of `take_turns`. Returns how much of `granted` it filled, and whether some list ran out.

    `cursors` and `ends` hold, for each list, the positions in `wishes` of its next wish and of its end.
    """
    size = 0
    size_before_round = -1
    ran_out = False
    while size_before_round < size:
        size_before_round = size
        for turn in range(len(cursors)):
            if size == len(granted):
                return size, ran_out
            while cursors[turn] < ends[turn] and taken[wishes[cursors[turn]]]:
                cursors[turn] += 1
            if cursors[turn] == ends[turn]:
                ran_out = True
            else:
                granted[size] = cursors[turn]
                taken[wishes[cursors[turn]]] = True
                size += 1
    return size, ran_out
