"""A file as bytes or as UTF-8 text, whatever its compression, encoding and line ends."""

import bz2
import gzip
import io
import lzma
import os
import re
import shutil
import tempfile
import weakref
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, cast

import numpy as np

from termsieve.base import limits
from termsieve.base.messages import InputError
from termsieve.corpus.options import ReadOptions, flag

# Small enough to stay in the processor's cache, and to hold the GIL only briefly.
PIECE_SIZE = 1 << 18
# How far a block is read on to reach the end of a quoted cell.
_MAX_EXTRA_LINES = 1000


@dataclass
class ReadState:
    """How far one reading of one file or folder has come, and what it has met."""

    batch_bytes: int
    # Bytes on disk.
    position: int = 0
    # What happened to rows, as the end of a sentence that begins "3 rows", and to how many.
    incidents: Counter[str] = field(default_factory=Counter)


def count_of(block: bytes, character: str) -> int:
    """Several times as fast as `bytes.count`, and free of the GIL."""
    codes = np.frombuffer(block, np.uint8)
    pieces = (codes[start : start + PIECE_SIZE] for start in range(0, len(codes), PIECE_SIZE))
    return sum(int(np.count_nonzero(piece == ord(character))) for piece in pieces)


def too_large(name: str) -> InputError:
    """The refusal of an oversized document."""
    return InputError(
        f"{name} holds a document of more than {limits.MAX_DOCUMENT_BYTES / 1e6:g} MB, which is the limit. "
        "Split or remove it, or look for a quote that is never closed."
    )


@contextmanager
def explaining_failures(name: str) -> Iterator[None]:
    """Turn a failure to read or decompress into a message."""
    try:
        yield
    except (FileNotFoundError, NotADirectoryError):
        raise InputError(f"{name}: no such file or folder. Check the path.") from None
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        if isinstance(error, OSError) and error.errno:
            raise InputError(f"Cannot read {name}: {error.strerror}. Check the path and its permissions.") from error
        raise InputError(f"{name} is damaged or cut short ({error}). Copy or compress it again.") from error


class _EveryStream(io.RawIOBase):
    """An xz or bzip2 file to its last byte. `lzma.open` and `bz2.open` stop in silence at padding or damage."""

    def __init__(self, disk: IO[bytes], begin: Callable[[], lzma.LZMADecompressor | bz2.BZ2Decompressor]) -> None:
        self._disk = disk
        self._begin = begin
        self._stream = begin()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        plain = b""
        while not plain:
            packed = b""
            if self._stream.eof:
                packed = self._stream.unused_data.lstrip(b"\0")
                while not packed and self._disk.read(1):
                    self._disk.seek(-1, os.SEEK_CUR)
                    packed = self._disk.read(PIECE_SIZE).lstrip(b"\0")
                if not packed:
                    return 0
                self._stream = self._begin()
            elif self._stream.needs_input:
                packed = self._disk.read(PIECE_SIZE)
                if not packed:
                    raise EOFError("it ends in the middle of a stream")
            plain = self._stream.decompress(packed, len(buffer))
        buffer[: len(plain)] = plain
        return len(plain)


def _decompressed(disk: io.BufferedReader) -> IO[bytes]:
    start = disk.peek(10)
    if start.startswith(b"\x1f\x8b"):
        return cast(IO[bytes], gzip.open(disk))
    if re.match(rb"BZh[1-9](1AY&SY|\x17rE8P)", start):
        return io.BufferedReader(_EveryStream(disk, bz2.BZ2Decompressor))
    if start.startswith(b"\xfd7zXZ\x00"):
        return io.BufferedReader(_EveryStream(disk, lzma.LZMADecompressor))
    return disk


class TextReader:
    """An open file's text as UTF-8, with no byte-order mark and every line end a line feed."""

    def __init__(self, name: str, text: IO[str], disk: IO[bytes]) -> None:
        self._name = name
        self._text = text
        self.disk = disk
        self._at_start = True

    def read(self, size: int) -> bytes:
        """Whole lines of about `size` bytes, each ending in a line feed; nothing at the end of the file."""
        pieces = []
        while size > 0:
            piece = self._encode(self._text.read(min(size, PIECE_SIZE)))
            if not piece:
                break
            pieces.append(piece)
            size -= len(piece)
        if not pieces or not pieces[-1].endswith(b"\n"):
            pieces.append(self.read_line())
        if len(pieces) > 1 and not pieces[-1]:  # The last line had no line end.
            pieces.append(b"\n")
        return b"".join(pieces)

    def read_line(self) -> bytes:
        """The rest of the current line."""
        line = self._encode(self._text.readline(limits.MAX_DOCUMENT_BYTES + 1))
        if len(line) > limits.MAX_DOCUMENT_BYTES:
            raise too_large(self._name)
        return line + b"\n" if line and not line.endswith(b"\n") else line

    def with_quote_closed(self, block: bytes) -> bytes:
        """The block just read, and the further lines that its double quotes need in order to pair up."""
        parts = [block]
        n_quotes = count_of(block, '"')
        while n_quotes % 2 and parts[-1] and len(parts) < _MAX_EXTRA_LINES:
            parts.append(self.read_line())
            n_quotes += parts[-1].count(b'"')
        return b"".join(parts)

    def _encode(self, text: str) -> bytes:
        if self._at_start:
            self._at_start = False
            text = text.removeprefix("\ufeff")
        return text.encode()


@dataclass
class InputFile:
    """A file that can be read any number of times."""

    path: Path
    name: str
    options: ReadOptions

    @classmethod
    def spooled(cls, stream: IO[bytes], name: str, options: ReadOptions) -> "InputFile":
        """Copy what can be read only once to a temporary file, which lasts as long as the result."""
        descriptor, path = tempfile.mkstemp(prefix="termsieve-")
        file = cls(Path(path), name, options)
        weakref.finalize(file, file.path.unlink, missing_ok=True)
        try:
            with os.fdopen(descriptor, "wb") as copy:
                shutil.copyfileobj(stream, copy)
        except OSError as error:
            if not error.errno:
                raise
            raise InputError(
                f"Cannot copy {name} to {file.path.parent}: {error.strerror}. Set TMPDIR to a folder with room."
            ) from error
        return file

    @property
    def plain_name(self) -> Path:
        """The name without the extension of its compression."""
        return Path(re.sub(r"(?i)\.(gz|bz2|xz)$", "", self.name))

    @property
    def suffix(self) -> str:
        """The extension in lower case, without that of the compression."""
        return self.plain_name.suffix.lower()

    @contextmanager
    def open_bytes(self) -> Iterator[tuple[IO[bytes], IO[bytes]]]:
        """Yield the decompressed stream, and the one on disk beneath it."""
        with explaining_failures(self.name), self.path.open("rb") as disk, _decompressed(disk) as stream:
            yield stream, disk

    def uncompressed(self) -> "InputFile":
        """This file in a form that allows random access."""
        with self.open_bytes() as (stream, disk):
            return self if stream is disk else InputFile.spooled(stream, self.name, self.options)

    @contextmanager
    def _open_decoded(self) -> Iterator[tuple[IO[str], IO[bytes]]]:
        encoding = self.options.encoding
        try:
            with (
                self.open_bytes() as (stream, disk),
                io.TextIOWrapper(stream, encoding, self.options.encoding_errors) as text,
            ):
                yield text, disk
        except UnicodeError as error:
            cause = f"byte 0x{error.object[error.start]:02X}" if isinstance(error, UnicodeDecodeError) else error
            raise InputError(
                f"{self.name} is not valid {encoding} ({cause}). Name its encoding with {flag('encoding')} "
                "(often cp1252 or latin-1; utf-16 for Excel's Unicode text; gb18030 for Chinese), "
                f"or pass over bad bytes with {flag('encoding_errors', 'replace')}."
            ) from None

    @contextmanager
    def open_text(self) -> Iterator[TextReader]:
        """Open the file to be read by lines."""
        with self._open_decoded() as (text, disk):
            yield TextReader(self.name, text, disk)

    def head(self, size: int) -> str:
        """The first `size` characters of the text, or all of it if it is shorter."""
        pieces = []
        with self._open_decoded() as (text, _):
            for start in range(0, size + 1, PIECE_SIZE):
                pieces.append(text.read(min(size + 1 - start, PIECE_SIZE)))
                if len(pieces[-1]) < PIECE_SIZE:
                    break
        return "".join(pieces).removeprefix("\ufeff")[:size]

    def blocks(self, state: ReadState, most_bytes: int | None = None) -> Iterator[bytes]:
        """Whole lines, about the batch size at a time, or `most_bytes` if that is less."""
        size = min(state.batch_bytes, most_bytes or state.batch_bytes)
        with self.open_text() as reader:
            for block in iter(lambda: reader.read(size), b""):
                state.position = reader.disk.tell()
                yield block
