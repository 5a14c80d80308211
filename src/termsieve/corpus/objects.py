"""JSON Lines and JSON."""

import json
import re
from collections.abc import Iterable, Iterator
from functools import cached_property, reduce
from itertools import islice

import polars as pl

from termsieve.base.messages import InputError
from termsieve.corpus import nested
from termsieve.corpus.names import USUAL_NAMES, name_key
from termsieve.corpus.nested import Record, Steps, Value
from termsieve.corpus.options import flag
from termsieve.corpus.raw import PARSED_AT_ONCE, SAMPLE_BYTES, ChosenColumns, FileTable, in_batches, text_schema
from termsieve.corpus.streams import InputFile, ReadState, count_of
from termsieve.corpus.wording import quoted

# A JSON document is parsed whole, in several times this much memory.
MAX_JSON_BYTES = 500_000_000
_SAMPLE_RECORDS = 1000
# NaN is how Python writes an empty cell.
_DECODER = json.JSONDecoder(parse_constant=lambda _: None, strict=False)
_SURROGATE = re.compile("[\ud800-\udfff]")
_NOT_SPACE = re.compile(r"\S")


class _Records(FileTable):
    """A table of JSON objects. Its columns are the dotted paths that the first of them have."""

    # The path to the rows.
    root: Steps = ()

    def _find_columns(self, records: Iterable[Record]) -> None:
        first = list(islice(records, _SAMPLE_RECORDS))
        self.is_plain: dict[Steps, bool] = {}
        for record in first:
            for path, is_plain in nested.leaves(record):
                self.is_plain[path] = is_plain and self.is_plain.get(path, True)
        # What is an object in some rows and text in others is no column itself.
        outer = {path[:depth] for path in self.is_plain for depth in range(len(path))}
        self.is_plain = {path: plain for path, plain in self.is_plain.items() if not (plain and path in outer)}
        # A field that is empty in all of the first rows may be filled later.
        for path in dict.fromkeys((key,) for record in first for key in record):
            if path not in outer:
                self.is_plain.setdefault(path, False)
        # A path with positions in it is a column only when it is asked for.
        for name in self.file.options.given_names:
            path = tuple(self.local_name(name).split("."))
            if any(nested.follow(record, path) not in (None, []) for record in first):
                self.is_plain.setdefault(path, False)
        if not self.is_plain:
            raise InputError(f"{self.name} has no rows. Give a file with one JSON object for each document.")
        self.paths = list(self.is_plain)
        self.names = [".".join(path) for path in self.paths]

    def local_name(self, name: str) -> str:
        """A path from the top of the document, as one from a row."""
        if self.root and name == ".".join(self.root):
            return "text"
        for depth in range(len(self.root), 0, -1):
            prefix = ".".join(self.root[:depth]) + "."
            if name.startswith(prefix):
                return name.removeprefix(prefix)
        return name

    def _frame(self, records: list[Record], chosen: ChosenColumns, state: ReadState) -> pl.DataFrame:
        columns = {}
        for position in chosen.positions:
            values = [nested.follow(record, self.paths[position]) for record in records]
            cells = [_as_text(value, position in chosen.text) for value in values]
            if position in chosen.text:
                self._check_joined_texts(position, sum(map(_is_several_texts, values)), state)
            for row, cell in enumerate(cells):
                if cell and not cell.isascii() and _SURROGATE.search(cell):
                    state.incidents["held half of a surrogate pair, which was read as U+FFFD"] += 1
                    cells[row] = _SURROGATE.sub("\ufffd", cell)
            columns[str(position)] = cells
        return pl.DataFrame(columns, text_schema(chosen.positions))

    def _check_joined_texts(self, position: int, n_rows: int, state: ReadState) -> None:
        """A list of texts may be one document's sentences, or the examples of a class."""
        options = self.file.options
        name = self.names[position]
        fix = "for a row from each, use " + flag("rows", ".".join((*self.root, name)))
        if n_rows and options.labelled and not options.text and name != "text":
            raise InputError(
                f"{self.name}: {name!r} holds lists of texts. To join them, use {flag('text', name)}; {fix}."
            )
        state.incidents[f"had a list of texts, which were joined; {fix}"] += n_rows


def _is_several_texts(value: Value) -> bool:
    """Whether a value is a list of texts, and not the words of one."""
    return isinstance(value, list) and sum(isinstance(item, str) and " " in item.strip() for item in value) > 1


def _as_text(value: Value, is_text: bool) -> str | None:
    if value is None or isinstance(value, str):
        return value
    if is_text and isinstance(value, list):
        return " ".join(_as_text(item, True) or "" for item in value)
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return json.dumps(value, ensure_ascii=False)


class JsonLines(_Records):
    """One object a line."""

    def __init__(self, file: InputFile) -> None:
        super().__init__(file)
        self.root = tuple(file.options.rows.split(".")) if file.options.rows else ()
        blocks = islice(self._blocks(ReadState(SAMPLE_BYTES)), 2)
        self._find_columns(record for first_line, block in blocks for record in self._records(block, first_line))

    def frames(self, chosen: ChosenColumns, state: ReadState) -> Iterator[pl.DataFrame]:
        return in_batches(self._parsed_blocks(chosen, state), state)

    def _parsed_blocks(self, chosen: ChosenColumns, state: ReadState) -> Iterator[tuple[pl.DataFrame, int]]:
        for first_line, block in self._blocks(state):
            frame = self._parse_with_polars(block, chosen)
            if frame is None:
                frame = self._frame(list(self._records(block, first_line)), chosen, state)
            yield frame, len(block)

    def _blocks(self, state: ReadState) -> Iterator[tuple[int, bytes]]:
        first_line = 1
        for block in self.file.blocks(state, PARSED_AT_ONCE):
            if not block.isspace():
                yield first_line, block
            first_line += count_of(block, "\n")

    def _parse_with_polars(self, block: bytes, chosen: ChosenColumns) -> pl.DataFrame | None:
        """The chosen columns if they hold single values, in strict JSON; otherwise None."""
        paths = {position: self.paths[position] for position in chosen.positions}
        if self.root or not all(self.is_plain[path] for path in paths.values()):
            return None
        schema = _string_schema(list(paths.values()))
        columns = {}
        signs = []
        for position, path in paths.items():
            cells = reduce(lambda outer, key: outer.struct[key], path[1:], pl.nth(list(schema).index(path[0])))
            columns[str(position)] = cells
            # Polars reads half a surrogate pair as NUL, and spells a list in its own way.
            signs.append(cells.str.contains("\0", literal=True))
            if position not in chosen.text:
                signs.append(cells.str.contains(r"^[\[{]"))
        try:
            query = pl.scan_ndjson(block, schema=schema).select(**columns, is_misread=pl.any_horizontal(signs))
            frame = query.collect(engine="in-memory")
        except pl.exceptions.PolarsError:
            return None
        return None if frame.drop_in_place("is_misread").any() else frame

    def _records(self, block: bytes, first_line: int) -> Iterator[Record]:
        for number, line in enumerate(block.split(b"\n"), first_line):
            text = line.decode().lstrip("\ufeff").strip()
            if not text:
                continue
            try:
                value = _DECODER.decode(text)
            except (ValueError, RecursionError) as error:
                raise self._bad_line(number, text, getattr(error, "msg", "too long or too deeply nested")) from None
            if not isinstance(value, dict):
                raise self._bad_line(number, text, "another kind of value")
            yield from nested.records_at([value], self.root)

    def _bad_line(self, number: int, text: str, cause: str) -> InputError:
        return InputError(
            f"{self.name}, line {number}: not a JSON object ({cause}): {text[:60]!r}. "
            f"Mend or remove the line, or set {flag('input_format')} if this is not JSON Lines."
        )


def _string_schema(paths: list[Steps]) -> dict[str, pl.DataType]:
    """Nested fields, all as String: polars then gives numbers and booleans as text."""
    schema: dict[str, pl.DataType] = {}
    for key in dict.fromkeys(path[0] for path in paths):
        inner = [path[1:] for path in paths if path[0] == key and len(path) > 1]
        schema[key] = pl.Struct(_string_schema(inner)) if inner else pl.String()
    return schema


class JsonDocument(_Records):
    """A whole JSON document, with the rows somewhere in it."""

    def __init__(self, file: InputFile) -> None:
        super().__init__(file)
        self._find_columns(self._rows)
        self.remark = f"rows from {'.'.join(self.root)!r}" if self.root else ""

    def frames(self, chosen: ChosenColumns, state: ReadState) -> Iterator[pl.DataFrame]:
        for rows in self.slices(len(self._rows), self._length / len(self._rows), state):
            yield self._frame(self._rows[rows], chosen, state)

    @cached_property
    def _rows(self) -> list[Record]:
        options = self.file.options
        given = {name_key(name.rpartition(".")[2]) for name in options.given_names}
        document = nested.with_row_lists(self._parse(), given | USUAL_NAMES)
        self.root = self._find_root(document)
        return list(nested.records_at(document, self.root))

    def _find_root(self, document: Value) -> Steps:
        """The path to the rows: the one given, the one that the text's path goes through, or the only likely one."""
        options = self.file.options
        lists = dict(nested.list_paths(document))
        if options.rows:
            root = tuple(options.rows.split("."))
            found = nested.follow(document, root)
            if not found or not isinstance(found, list):
                raise self._which_list(lists)
            return root
        if isinstance(document, list) and all(isinstance(row, dict | list | str) for row in document):
            return ()
        text = f"{options.text[0]}." if options.text else ""
        through = [path for path in lists if path and text.startswith(".".join(path) + ".")]
        if through:
            return max(through, key=len)
        tables = [path for path, items in lists.items() if isinstance(items[0], dict | list)]
        outermost = [path for path in tables if not any(path[:depth] in lists for depth in range(len(path)))]
        with_text = [path for path in outermost if "text" in map(name_key, nested.as_record(lists[path][0], ""))]
        if len(with_text or outermost) == 1:
            return (with_text or outermost)[0]
        is_one_row = isinstance(document, dict) and any(isinstance(field, str) for field in document.values())
        if not outermost and is_one_row:
            return ()
        raise self._which_list(lists)

    def _which_list(self, lists: dict[Steps, list[Value]]) -> InputError:
        lists = {path: items for path, items in lists.items() if path}
        if not lists:
            return InputError(f'{self.name}: cannot find the rows. Give an array such as [{{"text": "..."}}, ...].')
        longest = ".".join(max(lists, key=lambda path: len(lists[path])))
        paths = [
            ".".join((*root, *steps))
            for root, items in lists.items()
            for steps, _ in nested.leaves(nested.as_record(items[0], "text"))
        ]
        return InputError(
            f"{self.name}: cannot tell which list holds the rows. Its lists are {quoted(map('.'.join, lists), 20)}. "
            f"Choose one, as in {flag('rows', longest)}, or give {flag('text')} and {flag('label')} paths: "
            f"{quoted(paths, 20)}."
        )

    def _parse(self) -> Value:
        """The document; several that follow each other make a list."""
        text = self.file.head(MAX_JSON_BYTES + 1)
        self._length = max(len(text), 1)
        if len(text) > MAX_JSON_BYTES:
            raise InputError(
                f"{self.name} is a JSON document of over {MAX_JSON_BYTES / 1e6:g} MB, which is the limit. "
                "Save it as JSON Lines, which is read in batches."
            )
        values = []
        start = _NOT_SPACE.search(text)
        try:
            while start:
                value, end = _DECODER.raw_decode(text, start.start())
                values.append(value)
                start = _NOT_SPACE.search(text, end)
        except (ValueError, RecursionError) as error:
            raise InputError(
                f"{self.name} is not valid JSON ({error}). Mend it, or set {flag('input_format')} if it is not JSON."
            ) from None
        return values[0] if len(values) == 1 else values
