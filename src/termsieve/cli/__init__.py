"""Arguments in, one library call, a report out. Commands import the library only when they run."""

import ctypes
import gc
import os
import re
import signal
import sys
from contextlib import suppress
from types import FrameType
from typing import NoReturn

from termsieve.base.messages import InputError
from termsieve.cli import auditing, comparing, exporting, keywords, models, reproducing, selecting  # noqa: F401 (they register their commands)
from termsieve.cli.console import say, showing_messages
from termsieve.cli.options import app

_M_ARENA_MAX = -8  # as in malloc.h


def launch() -> None:
    """The `termsieve` program."""
    # Most of a short run is imports, whose objects the collector would keep scanning, and scan once more at exit.
    gc.set_threshold(200_000)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads would spin beside ours
    # polars would hold on to what it has freed just when a large corpus's last tables are added. A parent process that
    # uses polars hands down its settings, and the last one counts.
    settings = [os.environ.get("_RJEM_MALLOC_CONF"), "dirty_decay_ms:200,muzzy_decay_ms:0"]
    os.environ["_RJEM_MALLOC_CONF"] = ",".join(filter(None, settings))
    _limit_heaps()
    _exit_cleanly_on_signals()
    try:
        main()
    finally:
        gc.freeze()


def _limit_heaps() -> None:
    """glibc would give every thread a heap, each of which keeps what it has freed. One for each core is enough."""
    if sys.platform == "linux":
        with suppress(AttributeError):  # another C library
            ctypes.CDLL(None).mallopt(_M_ARENA_MAX, os.cpu_count() or 1)


def _exit_cleanly_on_signals() -> None:
    """By default these signals end the process at once, which would leave temporary copies of the user's data."""
    for name in ("SIGTERM", "SIGHUP"):
        number = getattr(signal, name, None)  # Windows has no SIGHUP
        if number is not None and signal.getsignal(number) == signal.SIG_DFL:  # not if nohup has it ignored
            signal.signal(number, _exit_for_signal)


def _exit_for_signal(number: int, frame: FrameType | None) -> None:
    sys.exit(128 + number)  # the status that a shell gives


def main(arguments: list[str] | None = None) -> None:
    """Run a command. A user's mistake is one message and exit status 2."""
    try:
        with showing_messages():
            app(arguments, prog_name="termsieve")
    except InputError as error:
        _fail(str(error))
    except MemoryError:
        _fail("Out of memory. Use fewer documents, shorter n-grams or a smaller k.")
    except OSError as error:
        # What is still buffered cannot be written either, and Python would say so as it exits.
        nowhere = os.open(os.devnull, os.O_WRONLY)
        os.dup2(nowhere, sys.stdout.fileno())
        cause = error.strerror or error
        _fail(f"{cause}: {error.filename}." if error.filename else f"{cause}.")


def _fail(message: str) -> NoReturn:
    # A question about a file ends in a table of its first rows, on indented lines.
    for line in re.split(r"\n(?=  )", f"Error: {message}"):
        say(line)
    sys.exit(2)
