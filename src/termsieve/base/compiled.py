"""The decorator that compiles a kernel and caches it on disk.

A *kernel* is a hot loop that numba compiles. Kernels index with unsigned numbers, as in `np.uint32(column)`, which
spares numba's test for a negative index.

A kernel may call the kernels and helpers that its file imports by name. Its cache is stamped with those files too,
since numba itself does not notice a change in another file.
"""

import hashlib
import pickle
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, cast

import numba
from numba.core import caching, event, serialize
from numba.core.dispatcher import Dispatcher

from termsieve.base.files import atomic_write
from termsieve.base.messages import InputError, logger

# numba converts between integer types freely, so a type checker cannot hold a kernel to its annotations.
Compiled = Callable[..., Any]

_INTRINSICS = str(Path(__file__).with_name("intrinsics.py"))
_CHECKSUM_BYTES = hashlib.sha256().digest_size


@cache
def _digest(path: str) -> str:
    return hashlib.sha256(Path(path).read_bytes()).hexdigest()


class _KernelFiles:
    """Stands in for numba's index and numbered data files, which two processes can pair up wrongly.

    Each signature has one file, named for it and written whole. The file starts with a checksum of the machine code
    and of the sources that it came from, so one that is stale or damaged is never run.
    """

    def __init__(self, folder: str, kernel_name: str, source_stamp: object) -> None:
        self._folder = Path(folder)
        self._kernel_name = kernel_name
        self._sources = repr((source_stamp, _digest(_INTRINSICS), numba.__version__)).encode()

    def load(self, key: tuple[object, ...]) -> object | None:
        path = self._path(key)
        content = path.read_bytes()
        pickled = content[_CHECKSUM_BYTES:]
        if content[:_CHECKSUM_BYTES] != self._checksum(path, pickled):
            return None
        return pickle.loads(pickled)

    def save(self, key: tuple[object, ...], compiled: object) -> None:
        path = self._path(key)
        pickled = serialize.dumps(compiled)
        with atomic_write(path) as file:
            file.write(self._checksum(path, pickled) + pickled)

    def _path(self, key: tuple[object, ...]) -> Path:
        argument_types, processor, _bytecode = key
        variant = repr((argument_types, processor, numba.config.BOUNDSCHECK))
        digest = hashlib.sha256(variant.encode()).hexdigest()
        return self._folder / f"{self._kernel_name}.{digest[:16]}.kernel"

    def _checksum(self, path: Path, pickled: bytes) -> bytes:
        return hashlib.sha256(self._sources + path.name.encode() + pickled).digest()


def _imported_sources(function: Callable[..., object]) -> list[str]:
    """A digest of each file from which a function's file imports compiled code, directly or not."""
    digests = set()
    for value in list(function.__globals__.values()):
        if isinstance(value, Dispatcher) and value.py_func.__globals__ is not function.__globals__:
            digests.add(_digest(value.py_func.__code__.co_filename))
            digests.update(_imported_sources(value.py_func))
    return sorted(digests)


class _KernelCache(caching.FunctionCache):
    """A cache whose failures cost only a compile. It uses numba's private API, so pyproject.toml caps numba."""

    def __init__(self, function: Callable[..., object]) -> None:
        super().__init__(function)
        source_stamp = (self._impl.locator.get_source_stamp(), _imported_sources(function))
        self._cache_file = _KernelFiles(self.cache_path, self._impl.filename_base, source_stamp)

    def load_overload(self, signature: object, target_context: object) -> object | None:
        # numba would first load its whole compiler, which finished code that allocates nothing does not need.
        try:
            return self._load_overload(signature, target_context)
        except OSError:
            return None

    def save_overload(self, signature: object, compiled: object) -> None:
        with suppress(OSError, InputError):  # a full or read-only disk
            self._save_overload(signature, compiled)


def kernel(function: Callable[..., object]) -> Compiled:
    """Compile on first use, to run without the GIL. A kernel allocates nothing: its caller passes every array."""
    compiled = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True, _nrt=False)(function)
    with suppress(RuntimeError, OSError):  # no folder is writable, so each process compiles for itself
        compiled._cache = _KernelCache(function)
    return compiled


def helper(function: Callable[..., object]) -> Compiled:
    """Compile a function that only kernels call. It is inlined into them, and cached as part of them."""
    compile_inline = numba.njit(
        error_model="numpy", forceinline=True, no_cfunc_wrapper=True, no_cpython_wrapper=True, _nrt=False
    )
    return compile_inline(function)


def with_fixed_types(compiled: Compiled) -> Compiled:
    """A kernel that is always given the types of its first call. They are not checked again.

    numba takes microseconds to work out the type of a named tuple, which shows in the time to predict one text.
    """
    entry_point: Compiled | None = None

    def call(*arguments: object) -> object:
        nonlocal entry_point
        if entry_point is None:
            entry_point = cast(Dispatcher, compiled).compile(tuple(map(numba.typeof, arguments)))
        return entry_point(*arguments)

    return call


class _CompileNotice(event.Listener):
    """Explains the wait, the first time that a process compiles one of our kernels."""

    def __init__(self) -> None:
        self._was_given = False

    def on_start(self, started: event.Event) -> None:
        module = started.data["dispatcher"].py_func.__module__
        if not self._was_given and module.startswith("termsieve."):
            self._was_given = True
            logger.warning("Compiling termsieve's kernels. This takes a few seconds, once per install.")

    def on_end(self, ended: event.Event) -> None:
        """Say nothing: the result follows."""


event.register("numba:compile", _CompileNotice())
