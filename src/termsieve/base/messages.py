"""How the library speaks to its user: errors, warnings, notices and progress."""

import logging
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from pathlib import Path
from typing import NamedTuple

logger = logging.getLogger("termsieve")

Advance = Callable[[float], None]  # told how much more of the work is done
# Given a description and the total amount of work, if known, it shows progress while its `with` block lasts.
ProgressDisplay = Callable[[str, float | None], AbstractContextManager[Advance]]
_display: ContextVar[ProgressDisplay | None] = ContextVar("progress_display", default=None)


class InputError(ValueError):
    """A mistake in the data or the options. The message names the cause and the fix."""


class TermsieveWarning(UserWarning):
    """The result is sound, but is not quite what was asked for."""


class Message(NamedTuple):
    """A warning or a notice that was held back."""

    text: str
    is_warning: bool

    def say(self) -> None:
        if self.is_warning:
            warn(self.text)
        else:
            inform(self.text)


_held: ContextVar[list[Message] | None] = ContextVar("held_messages", default=None)


@contextmanager
def holding_messages() -> Iterator[list[Message]]:
    """Collect this thread's warnings and notices in place of issuing them, as a worker does for its client."""
    messages: list[Message] = []
    token = _held.set(messages)
    try:
        yield messages
    finally:
        _held.reset(token)


def warn(message: str) -> None:
    """Issue a `TermsieveWarning` that points at the caller's own code."""
    held = _held.get()
    if held is not None:
        held.append(Message(message, is_warning=True))
        return
    warnings.warn(message, TermsieveWarning, stacklevel=_frames_in_package())


def _frames_in_package() -> int:
    """The length of the call stack from here to the first frame outside termsieve, without that frame."""
    package = str(Path(__file__).parent.parent)
    frame = sys._getframe()
    n_frames = 0
    while frame.f_back and frame.f_code.co_filename.startswith(package):
        frame = frame.f_back
        n_frames += 1
    return n_frames


def inform(message: str) -> None:
    """Log a notice. The command line shows it; in Python it is an INFO record of the `termsieve` logger."""
    held = _held.get()
    if held is not None:
        held.append(Message(message, is_warning=False))
        return
    logger.info("%s", message)


def check_choice(option: str, value: object, choices: Iterable[object]) -> None:
    """Refuse a value that is not one of the choices."""
    allowed = list(choices)
    if value not in allowed:
        raise InputError(f"{option} must be one of {', '.join(map(repr, allowed))}; got {value!r}.")


def progress(description: str, total: float | None = None) -> AbstractContextManager[Advance]:
    """Report long work: `with progress("Counting", 10) as advance: advance(1)`. Silent unless a display is set."""
    display = _display.get()
    if display is None:
        return nullcontext(ignore_progress)
    return display(description, total)


def ignore_progress(amount: float) -> None:
    """An `Advance` that shows nothing."""


@contextmanager
def showing_progress(display: ProgressDisplay | None) -> Iterator[None]:
    """Send this thread's progress reports to a display, or with None to nowhere."""
    token = _display.set(display)
    try:
        yield
    finally:
        _display.reset(token)
