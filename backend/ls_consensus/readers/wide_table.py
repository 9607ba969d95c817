"""A table with a row for each task and a column for each annotator, turned into a long one."""

import re
from collections.abc import Collection, Mapping, Sequence
from itertools import combinations
from statistics import StatisticsError, correlation, fmean

from ls_consensus.errors import InputError
from ls_consensus.readers.cells import are_free_text, folded, is_blank, is_number
from ls_consensus.readers.headers import ANNOTATOR_WORDS, ANSWER_WORDS, Columns, names_a_task, task_column
from ls_consensus.readers.long_table import LongTable
from ls_consensus.readers.results import first_few
from ls_consensus.readers.tables import Table

Questions = dict[str, dict[str, str]]  # each control's columns, by annotator

_SAMPLE = 300  # rows
_MOST_COLUMNS = 200
_WORDS = re.compile(r"[^\W\d_]+|\d+")
# What is made from the answers, or said beside them, and is nobody's answer.
_NOT_A_PERSON = frozenset(
    (
        *("gold", "truth", "true", "reference", "final", "consensus", "majority", "adjudicated", "resolved"),
        *("agree", "agreement", "match", "mean", "average", "median", "total", "model", "pred", "predicted"),
        *(
            "prediction",
            "comment",
            "comments",
            "note",
            "notes",
            "remark",
            "remarks",
            "date",
            "time",
            "seconds",
        ),
    )
)
_TASK, _ANNOTATOR = "task", "annotator"


def wide_table(name: str, table: Table, given: Columns | None) -> LongTable | None:
    """The table as a long one, or None if no two of its columns look like answers to one question."""
    by_name = {folded(column): column for column in table.header}
    if given and not all(folded(column) in by_name for column in given.names):
        return None
    task = by_name[folded(given.task)] if given and given.task else task_column(table)
    if given and given.people:
        groups = [[by_name[folded(column)] for column in given.people]]
    else:
        if task and not given and not names_a_task(table.header) and _is_an_answer(table, task):
            task = None
        groups = _like_columns(
            table, [c for c in table.header[:_MOST_COLUMNS] if c != task and _may_answer(c)]
        )
    questions: Questions = {}
    for group in (part for whole in groups for part in _by_question(name, table, whole)):
        control, people = _control_and_people(group)
        # Other like columns, such as two texts to compare, are the task's data.
        if not questions or (
            control not in questions and people.keys() == next(iter(questions.values())).keys()
        ):
            questions[control] = people
    return _melted(name, table, task, questions) if questions else None


def _is_an_answer(table: Table, column: str) -> bool:
    """Transcripts differ from row to row, as ids do, but resemble the column beside them."""
    own = _cells(table, column)
    return not _are_numbers(own.values()) and _are_alike(own, _cells(table, table.header[1]), is_text=True)


def _may_answer(column: str) -> bool:
    return _NOT_A_PERSON.isdisjoint(_WORDS.findall(column.casefold())) and folded(column) != "unnamed:_0"


def _cells(table: Table, column: str) -> dict[int, str]:
    cells = ((at, row.get(column)) for at, row in enumerate(table.rows[:: 1 + len(table.rows) // _SAMPLE]))
    return {at: str(cell).strip().casefold().removesuffix(".0") for at, cell in cells if not is_blank(cell)}


def _like_columns(table: Table, columns: Sequence[str]) -> list[list[str]]:
    """Groups of columns with answers of one sort, the likeliest to be annotators first."""
    cells = {column: found for column in columns if (found := _cells(table, column))}
    is_text = {
        c: not _are_numbers(own.values()) and are_free_text(list(own.items())) for c, own in cells.items()
    }
    group = {column: [column] for column in cells}
    for one, other in combinations(cells, 2):
        if group[one] is not group[other] and _are_alike(
            cells[one], cells[other], is_text[one] or is_text[other]
        ):
            group[one] += group[other]
            group.update(dict.fromkeys(group[other], group[one]))
    groups = [[c for c in cells if c in group[first]] for first in cells if group[first][0] == first]
    groups = sorted((own for own in groups if len(own) > 1), key=len, reverse=True)
    return [own for own in groups if not all(map(is_text.get, own))] or groups


def _are_numbers(cells: Collection[str]) -> bool:
    return 4 * sum(map(is_number, cells)) >= 3 * len(cells)


def _are_alike(one: Mapping[int, str], other: Mapping[int, str], is_text: bool) -> bool:
    pairs = [(cell, other[at]) for at, cell in one.items() if at in other]
    if is_text:
        from rapidfuzz.distance import Indel

        return bool(pairs) and fmean(Indel.normalized_similarity(a[:500], b[:500]) for a, b in pairs) >= 0.6
    shared = set(one.values()) & set(other.values())
    if all(2 * sum(cell in shared for cell in own.values()) >= len(own) for own in (one, other)):
        return True
    # Estimates on a fine scale are seldom equal, but rise and fall together.
    numbers = [
        (float(a), float(b)) for a, b in pairs if all(re.fullmatch(r"-?\d{1,15}(\.\d+)?", c) for c in (a, b))
    ]
    try:
        first, second = zip(*numbers, strict=True)
        return correlation(first, second) >= 0.5 and min(first) < max(second) and min(second) < max(first)
    except (StatisticsError, ValueError):
        return False


def _by_question(name: str, table: Table, columns: Sequence[str]) -> list[Sequence[str]]:
    """Splits spam_anna, spam_ben, urgent_anna and urgent_ben, whose values are all alike, by question."""
    for split in (str.partition, str.rpartition):
        parts = {column: split(folded(column).replace(".", "_"), "_")[::2] for column in columns}
        sides = [dict.fromkeys(part[side] for part in parts.values()) for side in (0, 1)]
        if min(map(len, sides)) > 1 and len(sides[0]) * len(sides[1]) == len(columns):
            ways = [[[c for c in columns if parts[c][at] == word] for word in sides[at]] for at in (0, 1)]
            first, second = (fmean(_agreement(table, own) for own in way) for way in ways)
            if abs(first - second) < 0.1:
                raise InputError(
                    f"{name}: it is unclear which of {first_few(columns)} answer one question. Name the "
                    "columns of one with --columns annotator=NAME,annotator=NAME."
                )
            return list(ways[second > first])
    return [columns]


def _agreement(table: Table, columns: Sequence[str]) -> float:
    pairs = combinations([_cells(table, column) for column in columns[:10]], 2)
    return fmean(
        [cell == other[at] for one, other in pairs for at, cell in one.items() if at in other] or [0]
    )


def _control_and_people(columns: Sequence[str]) -> tuple[str, dict[str, str]]:
    """What the headers have in common names the control, and the rest the annotators."""
    words = [_WORDS.findall(column) for column in columns]
    common: list[str] = []
    for end in (0, -1):
        while all(len(own) > 1 and own[end].casefold() == words[0][end].casefold() for own in words):
            common.insert(len(common) if end == 0 else 0, words[0][end].casefold())
            words = [own[1:] if end == 0 else own[:-1] for own in words]
    people = ["".join(own) if len(own) == 2 and own[1].isdecimal() else " ".join(own) for own in words]
    named = [
        word for word in common if word not in ANNOTATOR_WORDS and (len(word) > 2 or word in ANSWER_WORDS)
    ]
    if not named or len(set(people)) < len(columns):
        return "answer", {column: column for column in columns}
    prefix = "".join(word for word in common if word not in named)
    return "_".join(named), {prefix + who: column for who, column in zip(people, columns, strict=True)}


def _melted(name: str, table: Table, task: str | None, questions: Questions) -> LongTable:
    used = [column for people in questions.values() for column in people.values()]
    fields = [column for column in table.header if column not in (task, _TASK, _ANNOTATOR, *used, *questions)]
    long = Table([_TASK, _ANNOTATOR, *questions, *fields], decimal_comma=table.decimal_comma)
    for number, (line, row) in enumerate(zip(table.lines, table.rows, strict=True), 1):
        if sum(not is_blank(cell) for cell in row.values()) < 2 and all(is_blank(row.get(c)) for c in used):
            continue  # a note under the table
        shared = {_TASK: row.get(task) if task else number, **{field: row.get(field) for field in fields}}
        for who in next(iter(questions.values())):
            answers = {control: row.get(people[who]) for control, people in questions.items()}
            long.rows.append({**shared, _ANNOTATOR: who, **answers})
            long.lines.append(line)
    layout = f"a wide table: {f'tasks in {task!r}' if task else 'a task in each row'}, one annotator each in "
    layout += first_few(used, 20) + (f", task data in {first_few(fields)}" if fields else "")
    remedy = "--columns task=NAME,annotator=NAME,annotator=NAME"
    return LongTable(name, long, Columns(_TASK, _ANNOTATOR, dict.fromkeys(questions)), (layout, remedy))
