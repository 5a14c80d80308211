"""Checks of the rows of one table: repeated headers, swallowed rows, and columns that say which rows are meant."""

from collections.abc import Iterable

import polars as pl

from termsieve.base.messages import InputError
from termsieve.corpus.labels import distinct
from termsieve.corpus.names import HELD_OUT, NO, TRAINING, YES, is_number, label_key, name_key, name_words
from termsieve.corpus.options import ReadOptions, flag
from termsieve.corpus.raw import ChosenColumns, RawTable
from termsieve.corpus.streams import ReadState

_ACCEPTED = {"accept", "accepted", "approve", "approved", "ok", "keep", "submitted", "validated"}
_REJECTED = {"reject", "rejected", "ignore", "ignored", "discard", "discarded"}
# The cells that reject a row in columns of yes and no, by the column's name.
_REJECTING_FLAGS = dict.fromkeys([*_REJECTED, "isrejected", "wascancelled"], YES)
_REJECTING_FLAGS |= dict.fromkeys(["accepted", "approved"], NO - {""})
# Words that say nothing of which side a row is on, as in "is_test" and "train_flag".
_FILLERS = {"is", "in", "for", "set", "split", "data", "dataset", "flag", "mask", "row", "csv", "tsv", "jsonl"}
# By the name of a column that may split the rows: a cell that was met on each side, True for training.
Sides = dict[str, dict[bool, str]]
# So many lines of one row, each like a row itself, are no accident.
_MANY_LINES = 4
_CELLS = pl.col(pl.String)


def place(frame: pl.DataFrame, row: int = 0) -> str:
    """Where a row of a frame is: its line of the file if that is known, or else its number among the rows."""
    unit = "line" if "line" in frame.columns else "row"
    return f"{unit} {frame[unit][row]}"


def override(check: str) -> str:
    """The sentence that ends every stop."""
    return f"If the data really is so, use {flag('allow', check)}."


def without_repeated_headers(table: RawTable, frame: pl.DataFrame, state: ReadState, allow: bool) -> pl.DataFrame:
    """Files that were joined end to end repeat their header. One with its names in another order is refused."""
    names = {str(position): name for position, name in enumerate(table.names) if name}
    if allow or not table.has_header or len(names) < 2:
        return frame
    longest = max(len(name.encode()) for name in names.values())
    is_short = pl.all_horizontal(pl.col(list(names)).str.len_bytes() <= longest + 8)
    cells = {key: pl.col(key).str.strip_chars('\ufeff" ').str.to_lowercase() for key in names}
    lowered = {key: name.lower() for key, name in names.items()}
    headers = frame.filter(is_short).filter(cell.is_in(list(lowered.values())) for cell in cells.values())
    headers = headers.filter(pl.concat_list(*cells.values()).list.n_unique() == len(set(lowered.values())))
    if headers.is_empty():
        return frame
    reordered = headers.filter(pl.any_horizontal(cells[key] != name for key, name in lowered.items()))
    if reordered.height:
        raise InputError(
            f"{table.name}, {place(reordered)}: the header comes again with its columns in another order, as when "
            f"files are joined. Split the file there, and give the parts as separate files. {override('header-rows')}"
        )
    state.incidents["repeated the header and got left out"] += headers.height
    return frame.filter(~pl.col("row").is_in(headers["row"].implode()))


def check_swallowed_rows(table: RawTable, frame: pl.DataFrame, chosen: ChosenColumns, state: ReadState) -> None:
    """Two stray quotes make one cell of all the rows between them. Its lines then look like the other rows."""
    if table.delimiter is None or len(table.names) < 2 or frame.is_empty():
        return
    # Only the last row's length is not known from the line on which the next begins.
    long_rows = frame.filter(pl.col("line").diff(-1).fill_null(-2) < -1)
    if long_rows.is_empty():
        return
    labels = distinct(frame[str(chosen.label[0])])[:1000] if chosen.label else []
    written = pl.concat_str(_CELLS.fill_null(""), separator=table.delimiter)
    long_rows = long_rows.select("line", text=written, n_lines=written.str.count_matches("\n", literal=True) + 1)
    text = pl.col("text")
    n_lines = pl.col("n_lines")
    # Under either sign, half of the lines have a delimiter. That is much quicker to rule out.
    counts = long_rows.filter(2 * text.str.count_matches(table.delimiter, literal=True) >= n_lines).with_columns(
        n_shaped=text.str.count_matches(_row_pattern(table, chosen, [])),
        n_labelled=text.str.count_matches(_row_pattern(table, chosen, labels)) if labels else 0,
    )
    n_labelled = pl.col("n_labelled")
    # A line's shape alone is a weaker sign than a known label in its place, and a number weaker than a name.
    is_shaped = (pl.col("n_shaped") >= 0.9 * n_lines) & (n_lines >= _MANY_LINES)
    is_labelled = (n_labelled >= 2) & (2 * n_labelled >= n_lines)
    has_names = not all(map(is_number, labels))
    is_certain = (n_labelled >= _MANY_LINES) | ((n_labelled == n_lines) & has_names)
    suspects = counts.filter(is_shaped | is_labelled)
    many = suspects.filter(is_shaped | is_certain)
    if many.height:
        raise InputError(
            f"{table.name}, {place(many)}: a quoted cell runs over {many['n_lines'][0]} lines that look like rows. "
            f"If the quotes are just text, use {flag('quoting', 'none')}. {override('long-cells')}"
        )
    incident = f"had a quoted cell over lines that look like rows; if they are, use {flag('quoting', 'none')}"
    state.incidents[incident] += suspects.height


def _row_pattern(table: RawTable, chosen: ChosenColumns, labels: list[str]) -> str:
    """A regular expression for a line with the table's cells and, if `labels` are given, one of them in its place."""
    mark = rf"\x{ord(table.delimiter or ','):02x}"
    cells = [rf"[^{mark}\n]*"] * len(table.names)
    if labels:
        cells[chosen.text[0]] = ".*"
        cells[chosen.label[0]] = "(?:" + "|".join(pl.escape_regex(label[:100]) for label in labels) + ")"
    else:  # In prose, a space or the line's end follows each comma.
        cells[1] = rf"[^{mark}\s][^{mark}\n]*"
    return f"(?m)^{mark.join(cells)}$"


class RowMarks:
    """Watches the columns that mark rows as rejected or as held out, until the user says which rows are meant."""

    def __init__(self, table: RawTable, sample: pl.DataFrame, free: list[int], options: ReadOptions) -> None:
        self._table = table
        # By position: the cells that reject a row.
        self._verdicts: dict[int, set[str]] = {}
        self._splits: list[int] = []
        for position in free if options.labelled else ():
            cells = [cell[:40] for cell in sample[str(position)].drop_nulls().head(1000) if cell.strip()]
            name = table.names[position].rpartition(".")[2]
            is_verdict = name_key(name) in _REJECTING_FLAGS
            is_verdict |= _mostly(cell.strip().lower() in _ACCEPTED | _REJECTED for cell in cells)
            if is_verdict and "rejected-rows" not in options.allow:
                self._verdicts[position] = _REJECTED | _REJECTING_FLAGS.get(name_key(name), set())
            if options.refuse_split and "test-rows" not in options.allow:
                is_split = name_key(name) == "split" or _mostly(_side(name, cell) is not None for cell in cells)
                self._splits += [position] if is_split else []
        self.positions = (*self._verdicts, *self._splits)

    def check(self, frame: pl.DataFrame, sides: Sides) -> None:
        """Stop at a rejected row, or once both sides of a split are met. `sides` holds those met so far."""
        for position in self._verdicts:
            self._check_verdicts(frame, position)
        for position in self._splits:
            column = self._table.reference(position)
            for cell in distinct(frame[str(position)])[:100]:
                side = _side(column.rpartition(".")[2], cell)
                if side is not None:
                    sides.setdefault(column, {}).setdefault(side, cell)
        check_sides(self._table.name, sides)

    def _check_verdicts(self, frame: pl.DataFrame, position: int) -> None:
        cells = distinct(frame[str(position)])[:100]
        rejected = [cell for cell in cells if label_key(cell) in self._verdicts[position]]
        if not rejected:
            return
        column = self._table.reference(position)
        accepted = [cell for cell in cells if label_key(cell) in _ACCEPTED]
        test = f"{column}={accepted[0]}" if len(accepted) == 1 else f"{column}!={rejected[0]}"
        rows = frame.filter(pl.col(str(position)).is_in(rejected))
        raise InputError(
            f"{self._table.name}: the column {column!r} says that some rows are rejected, such as {place(rows)} "
            f"({rejected[0]!r}). Leave them out with {flag('where', test)}. {override('rejected-rows')}"
        )


def check_sides(name: str, sides: Sides) -> None:
    """Stop if a column of the input `name` has marked both training rows and test rows."""
    for column, cells in sides.items():
        if len(cells) == 2:
            choices = " or ".join(flag("where", f"{column}={cells[side]}") for side in (True, False))
            raise InputError(
                f"{name}: the column {column!r} splits training rows from test rows. Say which are "
                f"meant, with {choices}. To use them all, add {flag('allow', 'test-rows')}."
            )


def _side(name: str, cell: str) -> bool | None:
    """True for "train", "training-set" or a yes in the column "is_train"; False for the like of "test"; or None.

    In a column of 0 and 1 that is only called "split" or "train_test", 1 stands for either side.
    """
    key = label_key(cell)
    if not key or key not in YES | NO:
        return _side_named(cell)
    side_of_yes = _side_named(name)
    if side_of_yes is None:
        is_side = _names_a_split(name) and key in ("0", "1", "false", "true")  # "yes" says that something was split
        return key in YES if is_side else None
    return side_of_yes == (key in YES)


def _side_named(name: str) -> bool | None:
    joined = "".join(word for word in name_words(name) if word not in _FILLERS).removeprefix("is")
    if joined in TRAINING:
        return True
    return False if joined in HELD_OUT else None


def _names_a_split(name: str) -> bool:
    words = set(name_words(name))
    telling = words - _FILLERS - {"or"}
    if not telling:
        return "split" in words and "is" not in words
    return telling <= TRAINING | HELD_OUT


def _mostly(answers: Iterable[bool]) -> bool:
    votes = list(answers)
    return 2 * sum(votes) > len(votes)
