"""Keeping a growing vocabulary within memory, and stopping with a message before the system kills the process."""

import ctypes
import math
import mmap
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from termsieve.base.arrays import Array, slices
from termsieve.base.messages import InputError

_WORTH_CHECKING = 1 << 25  # bytes
_WORTH_RELEASING = 250_000  # terms
_HUGE_PAGE = 1 << 21  # bytes
_HEADROOM = 2  # the steps after counting need about as much again
_OWN_CGROUPS = Path("/proc/self/cgroup")
_CGROUP_ROOT = Path("/sys/fs/cgroup")


class _CgroupLayout(NamedTuple):
    """Where one version of Linux's control groups keeps a group's memory figures."""

    folder: str  # under _CGROUP_ROOT
    limit_file: str
    usage_key: str  # in memory.stat


_CGROUP_V1 = _CgroupLayout("memory", "memory.limit_in_bytes", "total_rss")
_CGROUP_V2 = _CgroupLayout("", "memory.max", "anon")


class VocabularyTooLarge(InputError, MemoryError):
    """The terms would not fit in memory. Whoever knows the text options adds the advice that fits them."""


def check_vocabulary_fits(n_bytes: int) -> None:
    """Refuse to go on unless that many more bytes of terms fit comfortably."""
    if n_bytes < _WORTH_CHECKING:
        return
    free = max(free_memory(), 0)
    if _HEADROOM * n_bytes > free:
        raise VocabularyTooLarge(f"The vocabulary will not fit in memory ({free / 1e6:,.0f} MB are free).")


def short_lived_zeros(shape: int | tuple[int, ...], dtype: DTypeLike) -> Array:
    """Zeros for a large array. Pages that are never written cost nothing, and all go back once it is dropped."""
    n_items = math.prod(shape) if isinstance(shape, tuple) else int(shape)
    n_bytes = n_items * np.dtype(dtype).itemsize
    if n_bytes < _HUGE_PAGE or sys.platform != "linux":
        return np.zeros(shape, dtype)
    whole_pages = math.ceil(n_bytes / _HUGE_PAGE) * _HUGE_PAGE  # which Linux then aligns
    pages = mmap.mmap(-1, whole_pages, flags=mmap.MAP_PRIVATE)
    with suppress(OSError):  # a kernel without huge pages
        pages.madvise(mmap.MADV_HUGEPAGE)
    return np.frombuffer(pages, dtype, n_items).reshape(shape)


def counters(shape: int | tuple[int, ...], dtype: DTypeLike) -> Array:
    """Zeros that will be read before they are written.

    The system would first lend each page a shared blank one, and then interrupt every thread to take it back.
    """
    zeros = short_lived_zeros(shape, dtype)
    zeros.fill(0)
    return zeros


class Slab:
    """Cuts small arrays from large ones, whose memory the system hands over in far fewer steps."""

    def __init__(self, dtype: DTypeLike) -> None:
        self._rest = np.empty(0, dtype)

    def take(self, size: int) -> Array:
        """An array of shape (size,), which is not initialised."""
        if size > len(self._rest):
            self._rest = short_lived_zeros(max(size, 2 * _HUGE_PAGE // self._rest.itemsize), self._rest.dtype)
        taken = self._rest[:size]
        self._rest = self._rest[size:]
        return taken


def pieces_of(values: Array) -> list[Array]:
    """A flat array in pieces for `pour`. Those of a large one are copies, which can be freed one by one."""
    if values.nbytes < 4 * _HUGE_PAGE:
        return [values]
    pieces = []
    for part in slices(len(values), _HUGE_PAGE // values.itemsize):
        pieces.append(short_lived_zeros(part.stop - part.start, values.dtype))
        pieces[-1][:] = values[part]
    return pieces


def pour(pieces: list[Array], target: Array) -> None:
    """Fill a new array, of any type, with some pieces end to end. It empties the list, so both are never held whole."""
    end = len(target)
    while pieces:
        start = end - len(pieces[-1])
        target[start:end] = pieces.pop()
        end = start


def return_freed_memory(n_terms: int) -> None:
    """After a step over a large vocabulary, hand its freed memory back to the system, which glibc would not do."""
    if n_terms >= _WORTH_RELEASING and sys.platform == "linux":
        with suppress(AttributeError):  # another C library
            ctypes.CDLL(None).malloc_trim(0)


def free_memory() -> int:
    """The bytes that this process can still take, under the limits of the machine, its container and `ulimit`."""
    import psutil

    used = psutil.Process().memory_info()
    free = [psutil.virtual_memory().available]
    if sys.platform == "linux":
        free.extend(_free_under_ulimit(used.vms, used.data))
        free.extend(_free_in_cgroups(used.rss))
    return min(free)


def _free_under_ulimit(address_bytes: int, data_bytes: int) -> Iterator[int]:
    """What is left of this process's address space and of its data segment, where they are limited."""
    import resource  # Windows has none

    for kind, taken in ((resource.RLIMIT_AS, address_bytes), (resource.RLIMIT_DATA, data_bytes)):
        limit, _hard_limit = resource.getrlimit(kind)
        if limit != resource.RLIM_INFINITY:
            yield limit - taken


def _free_in_cgroups(own_bytes: int) -> Iterator[int]:
    """What is left under each limit of this process's control groups, of version 1 or 2."""
    try:
        memberships = _OWN_CGROUPS.read_text().splitlines()
    except OSError:
        return
    for membership in memberships:
        _, controllers, path = membership.split(":", 2)
        if not controllers:
            layout = _CGROUP_V2
        elif "memory" in controllers.split(","):
            layout = _CGROUP_V1
        else:
            continue
        # A parent's limit binds too, and a container sees its own group as the root.
        group = Path(path.lstrip("/"))
        for ancestor in (group, *group.parents):
            folder = _CGROUP_ROOT / layout.folder / ancestor
            with suppress(OSError, ValueError):  # a group that is not visible, or has no limit
                limit = int((folder / layout.limit_file).read_text())
                yield limit - max(own_bytes, _cgroup_usage(folder, layout.usage_key))


def _cgroup_usage(group: Path, key: str) -> int:
    """The bytes that all of a group's processes hold, without cached files, which the system can drop."""
    with suppress(OSError):
        for line in (group / "memory.stat").read_text().splitlines():
            name, _, amount = line.partition(" ")
            if name == key:
                return int(amount)
    return 0
