"""Files and records as sources: one project for each export, table, or folder of per-task files."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import PurePath
from typing import Any

from ls_consensus.errors import InputError
from ls_consensus.readers.cells import GAPS, as_id, is_missing
from ls_consensus.readers.files import EXPECTED, File, NotAnExportError
from ls_consensus.readers.fingerprint import comparable
from ls_consensus.readers.flat import flat_projects
from ls_consensus.readers.headers import Columns, find_columns, is_flat_export, names_a_task
from ls_consensus.readers.json_text import is_json, place, records_in
from ls_consensus.readers.layouts import by_content, shows_its_text
from ls_consensus.readers.long_table import LongTable, long_projects
from ls_consensus.readers.normalized import is_normalized, normalized_tasks
from ls_consensus.readers.results import describe, first_few
from ls_consensus.readers.tables import Table, delimited_table, no_header, table_of, workbook_tables
from ls_consensus.readers.task_records import (
    ParsedInput,
    is_half_flat,
    is_task_or_annotation,
    parsed_tasks,
    pooled,
)
from ls_consensus.readers.wrappers import wrapped_lists
from ls_consensus.records import Control, Json, Problem, Project

Progress = Callable[[str, float], None]  # told the file's name and the share of it that is read

_PROGRESS_STEP = 2**20
_WIDEST_REFERENCE = 50


class InputLoader:
    """Parses files and records into sources. Tables wait for the end, as they are interpreted together.

    A reference's loader is given `task_names`, the project's ids and data, to find its task column by.
    """

    def __init__(
        self,
        columns: Columns | None,
        controls: Sequence[Control] | None,
        progress: Progress | None,
        task_names: Callable[[], Set[str]] | None = None,
    ) -> None:
        self.problems: list[Problem] = []
        self.configs: dict[str, PurePath] = {}  # labeling configs among the files, by their text
        self.skipped: dict[PurePath, str] = {}  # with the reason
        self.given: list[str] = []  # the paths as the user typed them
        self._columns = columns
        self._controls = [control.name for control in controls or ()]
        self._gaps = GAPS - {label for control in controls or () for label in control.labels}
        self._unclear: dict[PurePath, Table] = {}  # whose headers do not say where the answers are
        self._named: set[PurePath] = set()  # by the user
        self._seen: list[PurePath] = []
        self._progress = progress
        self._task_names = task_names
        self._found: dict[PurePath, Project | Table | LongTable | list[tuple[PurePath, Json]]] = {}

    @property
    def paths(self) -> tuple[str, ...]:
        """Of every file and sheet that was looked at."""
        seen = (*self._seen, *self._found, *self._unclear, *self.skipped)
        return tuple(dict.fromkeys(path.as_posix() for path in seen))

    def add_file(self, file: File) -> None:
        self._seen.append(file.path)
        if file.named:
            self._named.add(file.path)
        try:
            self._read(file)
        except NotAnExportError as error:
            if file.named and not isinstance(error, _NoTasksError):
                raise
            self.skipped[file.path] = str(error)

    def add_records(self, path: PurePath, records: Iterable[Any]) -> None:
        self._named.add(path)
        with _naming(path):
            self._take(path, _objects(records), poolable=False)

    def sources(self, configured: Sequence[Control] | None) -> list[ParsedInput]:
        """In the order in which they were given."""
        self._read_unclear_tables()
        self._skip_import_tables()
        flat = {path: found for path, found in self._found.items() if isinstance(found, Table)}
        long = {path: found for path, found in self._found.items() if isinstance(found, LongTable)}
        projects: dict[PurePath, Project] = {}
        if flat:
            with _naming(next(iter(flat))):
                projects.update(zip(flat, flat_projects(list(flat.values()), configured), strict=True))
        if long:
            projects.update(zip(long, long_projects(list(long.values()), configured), strict=True))
        sources = []
        for path, found in self._found.items():
            if isinstance(found, list):
                sources += pooled(path, found)
            else:
                project = found if isinstance(found, Project) else projects[path]
                sources.append(ParsedInput(path, project, is_table=path in long))
        return sources

    @property
    def ignores_columns(self) -> bool:
        """Whether columns were named, but every source is an export."""
        return bool(self._columns) and not any(isinstance(found, LongTable) for found in self._found.values())

    def _read_unclear_tables(self) -> None:
        """Beside files that name their annotators, such a table is more likely the tasks' own data."""
        lone = {
            path: found.table
            for path, found in self._found.items()
            if isinstance(found, LongTable) and found.columns.annotator is None
        }
        found: dict[PurePath, LongTable] = {}
        if not self._task_names and len(lone) == len(self._found):
            # Alone, a table of "label" and "label_2" cannot be one person's.
            is_alone = len(lone) == 1 and not (self._unclear or self._columns or len(self._controls) > 1)
            alone = lone if is_alone else {}
            found = by_content(tables, self._columns) if (tables := self._unclear or alone) else {}
        self._found.update(found)
        for path, table in self._unclear.items():
            if path not in found:
                self.skipped[path] = f"{path}: {no_header(table.header)}"
                if not self._named.isdisjoint((path, path.parent)):
                    raise NotAnExportError(self.skipped[path])

    def _skip_import_tables(self) -> None:
        """Beside exports, a table that names no annotators is what the tasks were imported from."""
        tables = {path: found for path, found in self._found.items() if isinstance(found, LongTable)}
        if len(tables) < len(self._found):
            for path in (path for path, table in tables.items() if table.columns.annotator is None):
                del self._found[path]
                self.skipped[path] = "it names no annotators"

    def _read(self, file: File) -> None:
        path = file.path
        if file.workbook:
            with _naming(path):
                sheets = workbook_tables(file.content, self._is_header)
                for name, table in sheets.items():
                    self._add_table(path / name if len(sheets) > 1 else path, table)
            return
        text = file.take_text(self.problems)
        start = text[:1000].lstrip()[:1]
        with _naming(path):
            if not text or text.isspace():
                raise NotAnExportError("the file is empty. Export it again.")
            if is_json(text) or (start in "[{" and ".json" in path.name.lower()):
                self._take(path, self._json_records(path, text), poolable=True)
            elif start in "`/#" and path.suffix.lower() in (".json", ".jsonl"):
                raise NotAnExportError(
                    "line 1 is a comment or a code fence, which JSON cannot have. Delete it."
                )
            elif start != "<":
                self._add_table(path, delimited_table(text, self._is_header))
            elif "toName" in text:
                self.configs[text.strip()] = path
            else:
                raise NotAnExportError(f"this is XML or HTML. {EXPECTED}")

    def _json_records(self, path: PurePath, text: str) -> Iterator[Json]:
        shown = 0
        for number, (record, at) in enumerate(records_in(text)):
            if not isinstance(record, dict):
                error = InputError if number else NotAnExportError
                raise error(f"{place(text, at)} has {describe(record)} where a task should be. {EXPECTED}")
            if self._progress and at >= shown:
                shown = at + _PROGRESS_STEP
                self._progress(path.name, at / len(text))
            yield record

    def _take(self, path: PurePath, records: Iterator[Json], poolable: bool) -> None:
        first = list(islice(records, 2))
        if first and {"images", "categories"} - first[0].keys() and (lists := wrapped_lists(first[0])):
            if len(lists) > 1 and len(first) == 1:  # one for each annotator or batch
                for name, entries in lists.items():
                    self._take(path / name, _objects(entries), poolable=False)
                return
            pages = (wrapped_lists(page) or {"": [page]} for page in chain(first, records))
            records = _objects(entry for page in pages for entries in page.values() for entry in entries)
            first = list(islice(records, 2))
        if not any(first):
            raise _NoTasksError("there are no tasks in it. Export a project that has annotations.")
        if {"images", "categories"} <= first[0].keys():
            raise NotAnExportError("this is a COCO export, which names no annotators. Export JSON instead.")
        if not any(map(is_task_or_annotation, first)) or is_half_flat(first[0]):
            rows = [{str(name): cell for name, cell in row.items()} for row in chain(first, records)]
            table = table_of(rows)
            if len(rows) == 1 and not self._is_header(table.header):
                raise _NoTasksError(f"this JSON holds no Label Studio tasks. {EXPECTED}")
            self._add_table(path, table)
        elif poolable and len(first) == 1:
            pool = self._found.setdefault(path.parent / "*", [])
            assert isinstance(pool, list)
            pool.append((path, first[0]))
        else:
            self._found[path] = parsed_tasks(chain(first, records))

    def _is_header(self, names: Sequence[str]) -> bool:
        found = find_columns(names, self._columns, self._controls) or next(
            self._with_each_as_task(names), None
        )
        is_wide = sum(map(bool, names)) > 2 and names_a_task(names)
        return is_flat_export(names) or is_normalized(names) or found is not None or bool(is_wide)

    def _with_each_as_task(self, names: Sequence[str]) -> Iterator[Columns]:
        """A reference's columns, for each column that might hold its tasks under an unknown header."""
        if self._task_names and not self._columns and sum(map(bool, names)) > 2:
            found = (
                find_columns(names, Columns(task=name), self._controls) for name in names[:_WIDEST_REFERENCE]
            )
            yield from filter(None, found)

    def _by_task_names(self, table: Table) -> Columns | None:
        names = self._task_names() if self._task_names else ()
        shares = [
            (sum(comparable(as_id(row.get(columns.task or ""))) in names for row in table.rows), columns)
            for columns in self._with_each_as_task(table.header)
        ]
        fitting = [columns for count, columns in shares if 2 * count > len(table.rows)]
        return fitting[0] if len(fitting) == 1 else None

    def _add_table(self, path: PurePath, table: Table) -> None:
        if is_normalized(table.header) and not (self._columns and find_columns(table.header, self._columns)):
            self._found[path] = parsed_tasks(normalized_tasks(table))
            return
        self._blank_gaps(path, table)
        columns = find_columns(table.header, self._columns, self._controls) or self._by_task_names(table)
        if is_flat_export(table.header) and not (self._columns and columns):
            self._found[path] = table
        elif columns and not (self._columns is None and shows_its_text(table, columns)):
            _check_annotators(table, columns)
            self._found[path] = LongTable(str(path), table, columns)
        else:
            self._unclear[path] = table

    def _blank_gaps(self, path: PurePath, table: Table) -> None:
        gaps = [
            (row, name)
            for row in table.rows
            for name, cell in row.items()
            if is_missing(cell) and cell.strip() in self._gaps
        ]
        if gaps:
            spellings = first_few(sorted({row[name].strip() for row, name in gaps}))
            message = f"{len(gaps):,} cells of {path.name} hold {spellings}, and are read as empty."
            self.problems.append(Problem("empty_cells", f"{message} If that is a label, give --config."))
        for row, name in gaps:
            row[name] = ""


class _NoTasksError(NotAnExportError):
    """JSON without tasks, which `*.json` easily takes along. Beside other files it is skipped."""


def _check_annotators(table: Table, columns: Columns) -> None:
    """A table without an annotator column is one person's, so its tasks mostly come once."""
    spare = [name for name in table.header if name not in columns.names]
    tasks = {str(row.get(columns.task or "")) for row in table.rows}
    if columns.annotator is None and spare and 2 * len(tasks) <= len(table.rows):
        raise NotAnExportError(
            f"the header ({', '.join(table.header[:8])}) does not tell which column has the annotator. "
            "Name it with --columns annotator=NAME."
        )


@contextmanager
def _naming(path: PurePath) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise type(error)(f"{path}: {error}") from None


def _objects(records: Iterable[Any]) -> Iterator[Json]:
    for number, record in enumerate(records, 1):
        if not isinstance(record, Mapping):
            raise InputError(f"entry {number} is {describe(record)}, not a task or a row. {EXPECTED}")
        yield record if isinstance(record, dict) else dict(record)
