"""CSV, TSV and xlsx files as rows under a header."""

import csv
import io
import re
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from ls_consensus.errors import InputError, LimitError
from ls_consensus.readers import limits
from ls_consensus.readers.files import NotAnExportError
from ls_consensus.records import Json

IsHeader = Callable[[Sequence[str]], bool]
Lines = Iterator[tuple[int, list[str]]]

_DELIMITERS = ",\t;|"
_TITLE_ROWS = 50
_HEAD = 2**18  # characters in which the header is looked for
_SHEET_ROWS = 2**20


@dataclass
class Table:
    """Rows by column name, from a delimited file, a workbook's sheet or records."""

    header: list[str]
    rows: list[Json] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)  # each row's, for messages
    in_cells: bool = True  # every value is text, and the columns' order tells nothing
    decimal_comma: bool = False


def table_of(records: list[Json]) -> Table:
    """JSON records or a DataFrame's."""
    header = list(dict.fromkeys(name for record in records for name in record))
    _check_width(header)
    return Table(header, records, list(range(1, len(records) + 1)), in_cells=False)


def delimited_table(text: str, is_header: IsHeader) -> Table:
    """The delimiter is the one that gives a header that we know, below any title rows."""
    csv.field_size_limit(2**31 - 1)
    text = text.rstrip("\x1a")
    if "\r\r\n" in text[:_HEAD]:  # written in text mode on Windows, which also altered the cells
        text = text.replace("\r\n", "\n")
    tops = {
        delimiter: list(islice(_lines(text[:_HEAD], delimiter), _TITLE_ROWS)) for delimiter in _DELIMITERS
    }
    for delimiter, top in tops.items():
        if header_line := next((line for line, cells in top if is_header(cells)), None):
            table = _table(_lines(text, delimiter, strict=True), header_line, text.endswith(("\n", "\r")))
            table.decimal_comma = delimiter == ";"
            return table
    firsts = [(*_first_full_row(top), delimiter) for delimiter, top in tops.items()]
    header_line, cells, delimiter = max(firsts, key=lambda row: _width(row[1]))
    if _width(cells) < 2:
        raise no_header(cells)
    try:
        table = _table(_lines(text, delimiter, strict=True), header_line, text.endswith(("\n", "\r")))
    except LimitError:
        raise
    except InputError:
        raise no_header(cells) from None
    table.decimal_comma = delimiter == ";"
    return table


def _first_full_row(top: Sequence[tuple[int, list[str]]]) -> tuple[int, list[str]]:
    """The header where none of its names is known. An index column has no name."""
    least = max(2, max((_width(cells) for _, cells in top), default=0) - 1)
    return next((row for row in top if _width(row[1]) >= least), top[0] if top else (0, []))


def _width(cells: Iterable[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def workbook_tables(content: bytes, is_header: IsHeader) -> dict[str, Table]:
    """Each visible sheet that has a header that we know, by name."""
    sheets = _sheets(content)
    tables = {}
    for name, lines in sheets.items():
        if header_line := next((line for line, cells in lines[:_TITLE_ROWS] if is_header(cells)), None):
            tables[name] = _table(iter(lines), header_line, whole=True)
    if not tables:
        name = next(filter(sheets.get, sheets), "")
        lines = sheets.get(name, [])
        header_line, cells = _first_full_row(lines[:_TITLE_ROWS])
        if _width(cells) < 2 or len(set(cells)) < _width(cells):
            raise no_header(cells)
        tables[name] = _table(iter(lines), header_line, whole=True)
    return tables


def no_header(found: Iterable[Any]) -> NotAnExportError:
    names = ", ".join(repr(str(name)[:100]) for name in islice(found, 8))
    return NotAnExportError(
        "not a Label Studio export, and no columns for task, annotator and answer were found "
        f"(it starts with {names or 'nothing'}). If it is such a table, give it a header row and name "
        "those columns, as the header spells them, with --columns TASK,ANNOTATOR,ANSWER; for several "
        "answers, task=NAME,choice=NAME,choice=NAME; for a column each person, "
        "task=NAME,annotator=NAME,annotator=NAME."
    )


def _lines(text: str, delimiter: str, strict: bool = False) -> Lines:
    """The rows that hold something, each with the line on which it starts."""
    # Tab-separated files are often written with no quoting at all, so a quote there may be plain text.
    if strict and delimiter == "\t" and _has_stray_quotes(text):
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, quoting=csv.QUOTE_NONE)
    else:
        reader = csv.reader(
            io.StringIO(text, newline=""),
            delimiter=delimiter,
            strict=strict,
            skipinitialspace=delimiter != "\t",
        )
    line = 1
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"the row at line {line} is cut short or has a stray quote ({error}). Export the file again."
        ) from None


def _has_stray_quotes(text: str) -> bool:
    return not text.startswith('"') and bool(re.search(r'\t"[^"\t\n]+"[^"\t\r\n]', text))


def _table(lines: Lines, header_line: int, whole: bool) -> Table:
    """`whole` is whether the file ends as a complete one does."""
    top = next(cells for line, cells in lines if line == header_line)
    _check_width(top)
    header = [name.strip().lstrip("\ufeff") for name in top]
    if twice := next((name for name in header if name and header.count(name) > 1), None):
        raise InputError(f"line {header_line} names two columns {twice!r}. Rename or delete one.")
    table = Table([name for name in header if name])
    cells = top
    for line, cells in lines:
        if len(cells) > len(header) and any(map(str.strip, cells[len(header) :])):
            raise InputError(
                f"line {line} has {len(cells)} cells, but the header has {len(header)}. "
                "Put quotes around cells that hold the delimiter."
            )
        if cells != top:  # joined files repeat their header
            row = dict(zip(header, cells, strict=False))
            row.pop("", None)
            table.rows.append(row)
            table.lines.append(line)
    if not whole and len(cells) < len(table.header):
        raise InputError(f"the file is cut short in line {table.lines[-1]}. Export or download it again.")
    return table


def _check_width(header: Sequence[str]) -> None:
    if len(header) > limits.MAX_COLUMNS:
        raise LimitError(
            f"it has more than the limit of {limits.MAX_COLUMNS:,} columns. Delete those not needed."
        )


def _sheets(content: bytes) -> dict[str, list[tuple[int, list[str]]]]:
    from openpyxl import load_workbook

    try:
        with warnings.catch_warnings(action="ignore"):
            book = load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            return {s.title: list(_sheet_lines(s)) for s in book.worksheets if s.sheet_state == "visible"}
    except InputError:
        raise
    except Exception:  # openpyxl lets through whatever a damaged part happens to raise
        raise InputError("the workbook is damaged. Save it again, as xlsx or CSV.") from None


def _sheet_lines(sheet: Any) -> Lines:
    sheet.reset_dimensions()  # some programs state a wrong size
    for line, values in enumerate(islice(sheet.iter_rows(values_only=True), _SHEET_ROWS), 1):
        cells = ["" if value is None else str(value) for value in values[: limits.MAX_COLUMNS + 1]]
        while cells and not cells[-1].strip():
            cells.pop()
        if cells:
            yield line, cells
