"""The agreement table as Markdown and LaTeX, for a paper or a ticket."""

import re
from collections.abc import Iterator, Mapping

from ls_consensus.errors import one_line
from ls_consensus.records import Figure
from ls_consensus.report.formatting import count, interval, number
from ls_consensus.results import Result

_RIGHT_ALIGNED = 3  # the last columns: value, interval and tasks
_LATEX = str.maketrans(
    {
        **{sign: f"\\{sign}" for sign in "&%$#_{}"},
        **{sign: f"{{{sign}}}" for sign in "[]*"},  # which \\ and the rules would take for their own
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "|": r"\textbar{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "’": "'",
        "–": "--",
    }
)


def markdown_table(result: Result) -> str:
    head, *rows = ([_markdown(cell) for cell in row] for row in _rows(result))
    rule = ["---"] * (len(head) - _RIGHT_ALIGNED) + ["---:"] * _RIGHT_ALIGNED
    table = "".join(f"| {' | '.join(row)} |\n" for row in (head, rule, *rows))
    signature = one_line(result.signature)
    fence = "`" * (1 + max(map(len, re.findall("`+", signature)), default=0))
    return f"{table}\n{_markdown(_caption(result))} Signature: {fence}{signature}{fence}\n"


def latex_table(result: Result) -> str:
    """Needs the booktabs package."""
    head, *rows = list(_rows(result))
    words = len(head) - _RIGHT_ALIGNED

    def line(row: list[str]) -> str:
        figures = (
            _latex(cell).replace("--", "–").replace("-", "$-$").replace("–", "--") for cell in row[words:]
        )
        return " & ".join([*map(_latex, row[:words]), *figures]) + r" \\"

    signature = _latex(result.signature).replace(r"\textbar{}", r"\textbar{}\allowbreak{}")
    lines = [
        r"\begin{table}",
        r"\centering",
        rf"\begin{{tabular}}{{{'l' * words}{'r' * _RIGHT_ALIGNED}}}",
        *(r"\toprule", line(head), r"\midrule", *map(line, rows), r"\bottomrule"),
        r"\end{tabular}",
        rf"\caption{{{_latex(_caption(result))}}}",
        rf"{{\raggedright\scriptsize\ttfamily {signature}\par}}",
        r"\end{table}",
    ]
    return "".join(f"{each}\n" for each in lines)


def _rows(result: Result) -> Iterator[list[str]]:
    """Every defined measure for the project, and with --by the headline of each subset."""
    grouped = bool(result.subsets)
    yield ["Control", *[result.options.by or ""] * grouped, "Measure", "Value", "95% interval", "Tasks"]
    for name, control in result.controls.items():
        figures: Mapping[str, Figure] = control.agreement.figures
        for key, figure in figures.items():
            if figure.value is not None or key in control.headlines:
                yield [name, *["all"] * grouped, control.kind.metric(key).title, *_cells(figure)]
        for value, subset in result.subsets.items():
            key, figure = next(iter(subset.agreement[name].items()))
            yield [name, value, control.kind.metric(key).title, *_cells(figure)]
            if subset.differences:
                yield [name, value, f"Difference from {subset.baseline}", *_cells(subset.differences[name])]


def _cells(figure: Figure) -> list[str]:
    return [number(figure.value), interval(figure) or number(None), f"{figure.n:,}"]


def _caption(result: Result) -> str:
    people = count(sum(bool(person.tasks) for person in result.annotators), "annotator")
    notes = dict.fromkeys(note for control in result.controls.values() for note in control.agreement.notes)
    return " ".join([f"Agreement among {people}. Intervals are from a bootstrap over tasks.", *notes])


def _markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", one_line(text))


def _latex(text: str) -> str:
    return one_line(text).translate(_LATEX)
