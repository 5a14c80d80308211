"""Checks of the classes, made in one place after any format has been read."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

import polars as pl

from termsieve.base.messages import InputError, warn
from termsieve.corpus.labels import ClassNames
from termsieve.corpus.names import MISSING_MARKS, label_key
from termsieve.corpus.options import flag
from termsieve.corpus.raw import RawTable
from termsieve.corpus.row_checks import override, place
from termsieve.corpus.wording import counted, first_few

# From this many rows on, a different label in every row is no accident.
_MIN_ID_ROWS = 50
_MAX_HEADER_ROWS = 3
_SEPARATOR = re.compile(r"\s(?:and|AND|und|et|y)\s|[^\w\s.'\"()\[\]{}]+|[\n\t _]")
# Marks that are seldom inside the name of one class.
_LIST_MARKS = (",", ";", "|", "\n", "\t")


@dataclass(frozen=True)
class FirstRow:
    """The first row of a class."""

    table: RawTable
    column: str
    place: str
    # Counted from 1, below the header.
    number: int
    text: str


class ClassCensus:
    """The size of each class, and where it was first met."""

    def __init__(self, name: str, classes: ClassNames, multilabel: bool) -> None:
        self._name = name
        self._classes = classes
        self._multilabel = multilabel
        self.sizes: Counter[str] = Counter()
        self._firsts: dict[str, FirstRow] = {}

    def add(self, table: RawTable, column: str, rows: pl.DataFrame) -> None:
        """Count a frame of "label", "text", "row" and perhaps "line", whose labels came from `column`."""
        labels = rows.select("label").with_row_index("position")
        if self._multilabel:
            labels = labels.explode("label").drop_nulls("label")
        firsts = labels.group_by("label", maintain_order=True).agg(pl.col("position").first(), size=pl.len())
        for label, row, size in firsts.rows():
            if label not in self.sizes:
                text = rows["text"][row][:200]
                self._firsts[label] = FirstRow(table, column, place(rows, row), rows["row"][row], text)
            self.sizes[label] += size

    def check(self, allow: frozenset[str]) -> None:
        """Stop if the classes look like something else, and warn of those that may be mistakes."""
        checks = {
            "header-rows": self._header_rows,
            "missing-marks": self._missing_marks,
            "text-labels": self._texts,
            "joined-labels": self._joined_labels,
        }
        for name, find_problem in checks.items():
            problem = None if name in allow else find_problem()
            if problem:
                raise InputError(f"{self._name}: {problem} {override(name)}")
        if self._lone and "lone-classes" not in allow:
            warn(f"{self._name}: {counted(len(self._lone), 'class')} of only one document: {self._shown(self._lone)}.")
        names = {label_key(label): label for label in self.sizes}
        for key, label in names.items():
            bare = key.rstrip(" .,;:!。")
            if bare != key and bare in names:
                pair = f"{names[bare]!r} and {label!r}"
                warn(f"{self._name}: {pair} were read as two classes. If they are one, spell them alike.")
                break

    @property
    def _lone(self) -> list[str]:
        return [label for label, size in self.sizes.items() if size == 1]

    def _shown(self, labels: Sequence[str]) -> str:
        """Some classes, each with its first row."""
        shown = []
        for label in labels:
            first = self._firsts[label]
            file = "" if first.table.name == self._name else f"{first.table.name}, "
            shown.append(f"{label[:60]!r} ({file}{first.place})")
        return first_few(shown)

    def _header_rows(self) -> str | None:
        """Classes met only straight below the header, where every other class is well filled."""
        firsts = {label: first for label, first in self._firsts.items() if first.table.has_header}
        n_files = len({first.table.name for first in firsts.values()})
        small = [label for label in firsts if self.sizes[label] <= n_files]
        top = [label for label in small if firsts[label].number <= _MAX_HEADER_ROWS]
        others = [size for label, size in self.sizes.items() if label not in top]
        if not top or not others or median(others) < 5 or len(small) > 2 * len(top):
            return None
        numbers = [firsts[label].number for label in top]
        # A rare class at the top may be chance, unless its text is as short as a name, or it is a survey's question.
        is_odd = [len(firsts[label].text.split()) <= 3 or label.endswith("?") for label in top]
        if not any(is_odd) or (len(top) == 1 and numbers[0] > 1):
            return None
        return f"the classes {self._shown(top)} look like further header rows. Use {flag('skip_rows', max(numbers))}."

    def _missing_marks(self) -> str | None:
        marks = [label for label in self.sizes if label in MISSING_MARKS]
        others = [label for label in self.sizes if label not in marks]
        # A mark that is written like the other classes is one of them: "None" beside "Mild", or "-" beside "+".
        if others and all(label[0].isupper() for label in others):
            marks = [mark for mark in marks if mark != "None"]
        if not all(map(_has_word, others)):
            marks = list(filter(_has_word, marks))
        if not marks:
            return None
        n_rows = counted(sum(self.sizes[mark] for mark in marks), "row")
        fixes = " and ".join(flag("where", f"{self._firsts[mark].column}!={mark}") for mark in marks)
        return f"{self._shown(marks)} looks like a mark for a missing label, in {n_rows}. Leave them out with {fixes}."

    def _texts(self) -> str | None:
        lone = self._lone
        if not self._multilabel and len(lone) == len(self.sizes) >= _MIN_ID_ROWS:
            return (
                f"each of the {len(lone):,} rows has a different label, as in a column of ids. "
                f"Choose another column with {flag('label')}."
            )
        wordy = [label for label in lone if len(label.split()) >= 3 or (len(label) >= 10 and not label.isascii())]
        longer_than_text = [label for label in wordy if len(label) > len(self._firsts[label].text)]
        sentences = [label for label in wordy if len(label.split()) >= 6]
        if len(longer_than_text) < 3 and len(sentences) < max(5, len(self.sizes) / 3):
            return None
        return (
            f"the classes {self._shown(longer_than_text or sentences)} look like texts. If the columns change places "
            f"there, split the file; if they are the wrong ones, name them with {flag('text')} and {flag('label')}."
        )

    def _joined_labels(self) -> str | None:
        """Classes that are other classes with a separator between, or that are many mixtures of a few parts."""
        spellings = {spelling: name for spelling, name in self._classes.by_spelling.items() if name in self.sizes}
        keys = {label_key(label.strip("[]{}<>")) for label in self.sizes}
        marks = Counter(mark for spelling in spellings for mark in _SEPARATOR.findall(spelling.strip()))
        # A space comes last, as it also follows other separators.
        for mark in sorted((mark for mark, _ in marks.most_common(20)), key=lambda mark: mark == " "):
            if self._multilabel and mark not in _LIST_MARKS:
                continue
            parts = {str(name): _parts(spelling, mark) for spelling, name in spellings.items()}
            parts = {name: found for name, found in parts.items() if len(found) > 1}
            joined = [name for name, found in parts.items() if found <= keys]
            n_parts = len(set[str]().union(*parts.values()))
            if not joined and mark in _LIST_MARKS and 3 <= n_parts <= len(parts):
                joined = list(parts)
            if len(joined) > (1 if mark == "_" else 0):  # Names are often made with underscores.
                return f"{self._shown(joined)} look like several labels in one. Use {flag('label_separator', mark)}."
        nested = [label for label in self.sizes if re.match(r"""\{\s*["']|\[\s*[\[{"']""", label)]
        if nested:
            return (
                f"{self._shown(nested)} look like JSON that is neither a list of labels nor an object of true and "
                f"false. Give {flag('label')} the column, or the dotted path, that holds the labels themselves."
            )
        return None


def _has_word(label: str) -> bool:
    return any(map(str.isalnum, label))


def _parts(spelling: str, mark: str) -> set[str]:
    return {label_key(part) for part in spelling.strip("[]{}<> ").split(mark)} - {""}
