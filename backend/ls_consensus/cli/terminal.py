"""A result on one screen: how well people agree, where the tasks stand, and what to do next.

Everything is printed as `Text`, which Rich never reads as markup.
"""

import re
from collections.abc import Iterator, Sequence

from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from ls_consensus.cli.annotator_table import MOST_IN_FULL, annotator_table
from ls_consensus.records import Figure
from ls_consensus.report import audit_wording, formatting, summary
from ls_consensus.report.formatting import count, number
from ls_consensus.report.summary import Summary
from ls_consensus.results import ControlResult, Result

Cell = str | Text

_COLOURS = {
    "done": "blue",
    "more": "yellow",
    "review": "magenta",
    "high": "blue",
    "moderate": "yellow",
    "low": "magenta",
}
# Control characters, direction overrides and halves of surrogate pairs.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_PLAIN = str.maketrans({"’": "'", "“": '"', "”": '"', "–": "-", "…": "...", "·": "|"})
_MOST_TASKS, _MOST_WARNINGS, _MOST_MODELS, _MOST_CONFUSIONS, _MOST_NOTICES = 5, 3, 5, 3, 4
_MOST_MEASURES = 6  # of each control
# One a task, where a problem of the whole project already gives their number.
_REPEATED = ("unmatched_task", "ambiguous_task")


def print_result(result: Result, console: Console | None = None) -> None:
    console = console or Console()
    screen = _Screen(result, summary.summarize(result), console.encoding)
    for block in screen.blocks():
        for line in console.render_lines(block, pad=False):
            text = Text.assemble(*((segment.text, segment.style or "") for segment in line))
            text.rstrip()  # tables and indents pad their lines, which shows in a file
            console.print(text, soft_wrap=True)


class _Screen:
    def __init__(self, result: Result, story: Summary, encoding: str) -> None:
        self.result, self.story, self._encoding = result, story, encoding

    def blocks(self) -> Iterator[RenderableType]:
        yield self._title()
        for heading, body in (
            ("Agreement", self._agreement()),
            (f"By {self._text(self.result.options.by or '')}", self._subsets()),
            ("Audit", self._audit()),
            ("Gold against the reference", self._reference()),
            ("Tasks", self._tasks()),
            ("Annotators", self._annotators()),
            ("Models, against the gold", self._models()),
            ("Can a model replace an annotator?", self._candidates()),
            ("Left out, corrected or assumed", self._problems()),
        ):
            if blocks := list(body):
                yield Text.assemble("\n", (heading, "bold"))
                yield from (Padding.indent(block, 2) for block in blocks)

    def _title(self) -> Text:
        result = self.result
        sizes = (
            (len(result.tasks), "task"),
            (self.story.votes, "annotation"),
            (len(result.annotators), "annotator"),
        )
        title = formatting.shorten(result.project.title, 60)
        return self._text(title and f"{title}: ", "bold") + self._text(
            ", ".join(count(*size) for size in sizes)
        )

    def _agreement(self) -> Iterator[RenderableType]:
        controls = self.result.controls
        if len(controls) > MOST_IN_FULL:
            yield from self._agreement_in_brief()
            return
        for name, control in controls.items():
            measure, figure = self.result.headline(name)
            yield (
                self._text(name, "bold")
                + self._text(f" ({control.kind.name})  ")
                + self._headline(control, measure)
            )
            lines = [self._text(summary.reading(control).text)]
            for other, of_part in list(control.headlines.items())[1:]:
                reading = formatting.reading(control.kind.metric(other), of_part, control.kind.slot_name)
                lines += [self._headline(control, other), self._text(reading.text)]
            if confused := summary.confusions(control)[:_MOST_CONFUSIONS]:
                pairs = (f"{_vote(first)} / {_vote(second)} ({n:,})" for (first, second), n in confused)
                lines.append(self._text(f"Most confused: {', '.join(pairs)}"))
            rest = [entry for entry in control.agreement.figures.items() if entry[0] not in control.headlines]
            others = rest[: _MOST_MEASURES - 1]
            defined = ", ".join(f"{key} {number(f.value)}" for key, f in others if f.value is not None)
            notes = dict.fromkeys(filter(None, (defined, figure.note, *control.agreement.notes)))
            lines += (self._text(note, "dim") for note in notes)
            yield from (Padding.indent(line, 2) for line in lines)

    def _headline(self, control: ControlResult, measure: str) -> Text:
        figure = control.agreement.figures[measure]
        level = formatting.reading(control.kind.metric(measure), figure, control.kind.slot_name).level or ""
        parts = (measure, ""), (number(figure.value), "bold"), (f"({_support(figure)})", "dim")
        return Text(" ").join(self._text(*part) for part in (*parts, (level, _COLOURS.get(level, ""))))

    def _subsets(self) -> Iterator[RenderableType]:
        subsets = self.result.subsets
        for name in self.result.controls if subsets else ():
            rows = []
            for value, subset in subsets.items():
                figure, gap = next(iter(subset.agreement[name].values())), subset.differences.get(name)
                compared = (
                    [formatting.with_interval(gap, formatting.signed), formatting.verdict(gap)]
                    if gap
                    else ["baseline", ""]
                )
                rows.append(
                    [
                        formatting.shorten(value, 30),
                        f"{figure.n:,}",
                        formatting.with_interval(figure),
                        *compared,
                    ]
                )
            yield self._table([name, "tasks", self.result.headline(name)[0], "difference", ""], rows)

    def _agreement_in_brief(self) -> Iterator[RenderableType]:
        rows: list[list[Cell]] = []
        for name, control in self.result.controls.items():
            for measure, figure in control.headlines.items():
                metric = control.kind.metric(measure)
                level, reading = formatting.reading(metric, figure, control.kind.slot_name)
                doubt = ", uncertain" * formatting.is_uncertain(metric, figure)
                shown = self._text(level + doubt, _COLOURS[level]) if level else reading
                value = self._text(number(figure.value), "bold")
                rows.append([name, measure, value, formatting.interval(figure), f"{figure.n:,}", shown])
        yield self._table(["control", "measure", "value", "95% interval", "tasks", "reading"], rows)
        if notes := sum(len(control.agreement.notes) for control in self.result.controls.values()):
            yield self._text(
                f"{count(notes, 'note')} on these, and more measures: see --out or --json.", "dim"
            )

    def _audit(self) -> Iterator[RenderableType]:
        audits = {name: audit for name, audit in self.result.audits.items() if audit.drawn}
        for name, audit in audits.items():
            yield self._text(f"{name}  ", "bold") + self._text(audit_wording.headline(audit))
            if details := audit_wording.details(audit, self.result.options.margin):
                yield Padding.indent(self._text(" ".join(details), "dim"), 2)
        for note in dict.fromkeys(filter(None, (audit.gold_error.note for audit in audits.values()))):
            yield self._text(note, "yellow")

    def _reference(self) -> Iterator[RenderableType]:
        for name, scores in self.result.reference_scores.items():
            yield self._text(f"{name}  ", "bold") + self._text(_scores(scores))

    def _tasks(self) -> Iterator[RenderableType]:
        story, counts = self.story, self.story.decisions
        more = f" ({count(story.wanted, 'annotation')} to ask for)" if story.wanted else ""
        states = [
            self._text(f"{counts['done']:,} done", _COLOURS["done"]),
            self._text(f"{counts['more']:,} need more{more}", _COLOURS["more"]),
            self._text(f"{counts['review']:,} to review", _COLOURS["review"]),
        ]
        asides = (
            (counts[None] - story.skipped, "not annotated"),
            (story.skipped, "skipped by everybody"),
            (story.ties, "tied"),
            (story.reviewed, "reviewed"),
        )
        yield Text(", ").join([*states, *(self._text(f"{n:,} {what}", "dim") for n, what in asides if n)])
        if story.annotated and not any(audit.drawn for audit in self.result.audits.values()):
            yield self._text("Confidence is unaudited: see `ls-consensus audit --help`.", "dim")
        rows: list[list[Cell]] = [
            [
                str(task.id),
                self._text(task.decision, _COLOURS[task.decision]),
                number(task.confidence),
                task.reason.partition(";")[0],
            ]
            for task in story.ranked[:_MOST_TASKS]
            if task.decision in ("more", "review")
        ]
        if rows:
            yield self._table(["worst", "decision", "confidence", "reason"], rows)

    def _annotators(self) -> Iterator[RenderableType]:
        table = annotator_table(self.result)
        if table.rows:
            yield self._table(table.heads, table.rows)
            yield from (self._text(note, "dim") for note in table.notes)
            yield from self._warnings()

    def _warnings(self) -> Iterator[RenderableType]:
        warnings = [warning for person in self.story.warned for warning in person.warnings]
        for warning in warnings[:_MOST_WARNINGS]:
            what = formatting.warning_title(warning.code).lower()
            where = f" on {warning.control}" if warning.control and len(self.result.controls) > 1 else ""
            title = self._text(f"! {self._name(warning.annotator)}: {what}{where}. ", "yellow")
            yield title + self._text(warning.message)
        if more := len(warnings[_MOST_WARNINGS:]):
            yield self._text(f"{count(more, 'more warning')}: see --out or --json.", "dim")

    def _models(self) -> Iterator[RenderableType]:
        rows = [
            [formatting.shorten(model.version, 30), name, _scores(scores["gold"])]
            for model in self.result.models
            for name, scores in model.controls.items()
        ]
        if rows:
            yield self._table(["model", "control", "scores"], rows[:_MOST_MODELS])
        if more := len(rows[_MOST_MODELS:]):
            yield self._text(f"{count(more, 'more row')}: see --out or --json.", "dim")
        for model in [model for model in self.result.models if model.voted or model.would_help][
            :_MOST_MODELS
        ]:
            yield self._text(f"{formatting.shorten(model.version, 30)}: {formatting.model_role(model)}")

    def _candidates(self) -> Iterator[RenderableType]:
        tests = [(model, *entry) for model in self.result.models for entry in model.alt_tests.items()]
        # Those that could be tested come first, the best of them at the top.
        tests.sort(key=lambda each: (-(each[2].winning_rate or 0), -(each[2].advantage_probability or -1)))
        for model, name, test in tests[:_MOST_MODELS]:
            where = f" on {name}" if len(self.result.controls) > 1 else ""
            line = self._text(f"{formatting.shorten(model.version, 30)}{where}: ", "bold")
            line += self._text(test.verdict, "blue" if test.passed else "")
            if test.model_accuracy.value is not None:
                its, theirs = number(test.model_accuracy.value), number(test.people_accuracy.value)
                line += self._text(f" Accuracy against other people: {its}, people's own {theirs}.", "dim")
            yield line
        if more := len(tests[_MOST_MODELS:]):
            yield self._text(f"{count(more, 'more test')}: see --out or --json.", "dim")

    def _problems(self) -> Iterator[RenderableType]:
        if self.story.skips:
            yield self._text(f"{count(self.story.skips, 'skipped annotation')}.")
        for group in (group for group in self.story.problems if group.code not in _REPEATED):
            shown = group.problems[: _MOST_NOTICES if group.project_wide else 1]
            for problem in shown:
                times = (
                    ""
                    if len(shown) == len(group.problems) or problem is not shown[0]
                    else f" ({len(group.problems):,})"
                )
                where = "" if problem.task is None else f"{'first on ' * bool(times)}task {problem.task}: "
                message = formatting.shorten(problem.message, 1000 if group.project_wide else 200)
                yield self._text(f"{group.code}{times}: ", "yellow") + self._text(where + message)

    def _table(self, heads: Sequence[str], rows: Sequence[Sequence[Cell]]) -> Table:
        table = Table(box=None, pad_edge=False, header_style="dim")
        for head in heads:
            table.add_column(
                self._text(head), overflow="fold", justify="right" if head == "tasks" else "left"
            )
        for row in rows:
            table.add_row(*(cell if isinstance(cell, Text) else self._text(cell) for cell in row))
        return table

    def _name(self, who: str) -> str:
        return formatting.shorten(summary.display_name(self.result, who), 40)

    def _text(self, text: str, style: str = "") -> Text:
        """What the terminal would obey, or cannot show, is written as an escape."""
        text = _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text)
        if not self._encoding.startswith("utf"):
            text = text.translate(_PLAIN).encode(self._encoding, "backslashreplace").decode(self._encoding)
        return Text.assemble((text, style))


def _support(figure: Figure) -> str:
    tasks = count(figure.n, "task")
    return tasks if figure.interval is None else f"95%: {formatting.interval(figure)}, {tasks}"


def _scores(scores: dict[str, Figure]) -> str:
    first = next(iter(scores.values()))
    if first.value is None:
        return first.reason or ""
    texts = [f"{name} {figure.value:.4f}" for name, figure in scores.items() if figure.value is not None]
    return ", ".join([f"{texts[0]} ({_support(first)})", *texts[1:]])


def _vote(vote: str | None) -> str:
    return "(nothing)" if vote is None else formatting.shorten(vote, 24)
