"""Choosing, once for a whole file, what stands between its cells and how they are quoted."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING

from termsieve.base import limits
from termsieve.corpus.header import MAX_TITLE_ROWS, Row, n_filled, n_known_names
from termsieve.corpus.streams import InputFile

if TYPE_CHECKING:
    from _csv import Reader

# The quoting is told from this many characters, since stray quotes are rare.
_QUOTING_SAMPLE = 1 << 20
_LAYOUT_ROWS = 500
_PERFECT_FIT = (2, 1.0, False)  # two known names, and every row as wide as the others


@dataclass(frozen=True)
class Dialect:
    """A delimiter, and one of `QUOTINGS`."""

    delimiter: str
    quoting: str

    def reader(self, lines: Iterable[str]) -> "Reader":
        """The rows of some lines."""
        # The limit is the process's, so it is only ever raised.
        csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_DOCUMENT_BYTES))
        return csv.reader(
            lines,
            delimiter=self.delimiter,
            quoting=csv.QUOTE_NONE if self.quoting == "none" else csv.QUOTE_MINIMAL,
            escapechar="\\" if self.quoting == "backslash" else None,
            skipinitialspace=self.quoting == "spaced",
            strict=self.quoting != "loose",
        )


class Layout:
    """The top of a file as one dialect cuts it.

    Attributes
    ----------
    rows : list of rows
        The first rows that could be read.
    last_lines : list of int
        The line on which each ends.
    width : int
        The commonest number of cells, or 1 if the rows do not agree on one.
    agreement : float
        The share of rows that have that number.
    n_faults : int
        How many rows could not be read, or have another number.
    n_known : int
        The most column names recognised in one of the first rows, up to 2.
    """

    def __init__(self, file: InputFile, lines: list[str], dialect: Dialect, n_rows: int | None = None) -> None:
        self.dialect = dialect
        self.rows: list[Row] = []
        self.last_lines: list[int] = []
        n_unreadable = self._cut(lines, n_rows)
        used = [row for row in self.rows if any(row)]
        widths = Counter(map(len, used))
        self.width = max(widths, key=lambda width: (widths[width], width), default=1)
        self.agreement = widths[self.width] / max(len(used), 1)
        self.n_faults = n_unreadable + len(used) - widths[self.width]
        # A lone name is a header only at the very top; further down it is a word in a text.
        tops = used[:1] + [row for row in used[:MAX_TITLE_ROWS] if len(row) > 1]
        options = file.options
        self.n_known = min(2, max((n_known_names(row, options) for row in tops), default=0))
        # Unlabelled text may well be one column of sentences, whose commas are followed by spaces.
        is_prose = not options.labelled and all(cell[:1] == " " for row in used for cell in row[1:])
        if self.agreement <= 0.6 or (is_prose and not options.text and not options.delimiter):
            self.width = 1
        del self.rows[_LAYOUT_ROWS:]

    def _cut(self, lines: list[str], n_rows: int | None) -> int:
        """Read the rows, and count those that cannot be read."""
        reader = self.dialect.reader(lines)
        rows = islice(reader, n_rows)
        n_unreadable = 0
        while True:
            try:
                for row in rows:
                    self.rows.append([cell[:400] for cell in row])
                    self.last_lines.append(reader.line_num)
                return n_unreadable
            except csv.Error:
                n_unreadable += 1
                rows = islice(reader, n_rows)


def find_layout(file: InputFile) -> Layout:
    """Choose the delimiter by known column names and rows of equal width, and then the quoting that fits best."""
    options = file.options
    head = _whole_lines(file)
    lines = io.StringIO(head).readlines()
    usual = "\t" if (options.input_format or file.suffix[1:]) in ("tsv", "tab") else ","
    delimiters = options.delimiter or ("\t" if options.input_format == "tsv" else "\t;,|")

    def fit(layout: Layout) -> tuple[int, float, bool]:
        if layout.width > 1:
            return layout.n_known, layout.agreement, False
        return layout.n_known, 0, layout.dialect.delimiter == usual

    dialects = [Dialect(mark, options.quoting or "loose") for mark in delimiters if mark in head or mark == usual]
    dialects = dialects or [Dialect(delimiters[0], "loose")]
    fits = {}
    for dialect in sorted(dialects, key=lambda dialect: dialect.delimiter != usual):
        fits[dialect] = fit(Layout(file, lines, dialect, 200))
        if fits[dialect] == _PERFECT_FIT:
            break
    delimiter = max((dialect for dialect in dialects if dialect in fits), key=fits.__getitem__).delimiter

    quotings = [options.quoting] if options.quoting else _possible_quotings(head, delimiter)
    layouts = []
    for quoting in quotings:
        layouts.append(Layout(file, lines, Dialect(delimiter, quoting)))
        if not layouts[-1].n_faults:
            break
    return min(layouts, key=lambda layout: layout.n_faults)


def _whole_lines(file: InputFile) -> str:
    """The top of the file, and more if a quoted cell is still open, which would count against its quoting."""
    size = _QUOTING_SAMPLE
    with file.open_text() as reader:
        head = reader.with_quote_closed(reader.read(size)).decode()
        while head.count('"') in range(1, 40, 2) and size < min(8 * _QUOTING_SAMPLE, limits.MAX_DOCUMENT_BYTES):
            head += reader.read(size).decode()
            size *= 2
    return head


def _possible_quotings(head: str, delimiter: str) -> Iterator[str]:
    """The quotings that the text gives a reason to try; the first wins a tie."""
    yield "standard"
    if delimiter != " " and f'{delimiter} "' in head:
        yield "spaced"
    if '\\"' in head:
        yield "backslash"
    # A writer that puts quotes round a delimiter, or in every row, means them.
    mark = re.escape(delimiter)
    whole_cells = re.findall(rf'(?m)(?:^|{mark})"(?:[^"\n]|"")*+"(?={mark}|$)', head)
    if '"' in head and not any(delimiter in cell[1:] for cell in whole_cells) and not _quotes_every_row(head):
        yield "none"


def _quotes_every_row(head: str) -> bool:
    lines = [line for line in head.split("\n", 100)[:100] if n_filled([line])]
    return sum(line.count('"') >= 2 for line in lines) > max(0.9 * len(lines), 10)
