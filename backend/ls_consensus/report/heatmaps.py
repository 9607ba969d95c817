"""The confusion matrix and the matrix of pairs of people."""

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from ls_consensus.agreement.summary import Agreement
from ls_consensus.report import charts, formatting
from ls_consensus.review.disputes import Pair, Vote, pair_of

MOST_ROWS = 16
# With fewer shared tasks, a pair's figure is shown but not coloured.
_SHADED_FROM = 5


class Cell(NamedTuple):
    text: str = ""
    note: str = ""
    style: str = ""
    title: str = ""
    link: str | None = None


class Heatmap(NamedTuple):
    heads: list[str | None]
    rows: list[list[Cell]]
    total: int  # of which the heads are the most frequent


def confusion_matrix(
    agreement: Agreement, order: tuple[str, ...], link: Callable[[Pair], str | None]
) -> Heatmap:
    counts = {pair_of(*pair): n for pair, n in agreement.confusion.items() if n}
    totals: Counter[Vote] = Counter()
    for pair, n in counts.items():
        for label in pair:  # either of two people may be the row's, so a pair that agrees counts twice
            totals[label] += n
    rank = {label: index for index, label in enumerate(order)}
    heads = sorted(totals, key=lambda label: (-totals[label], label or ""))[:MOST_ROWS]
    heads.sort(key=lambda label: (label is None, rank.get(label or "", len(rank)), label or ""))

    confused = (n / totals[label] for pair, n in counts.items() if pair[0] != pair[1] for label in pair)
    darkest = max([0.15, *confused])  # the share that gets the strongest orange

    def cell(row: Vote, column: Vote) -> Cell:
        n = counts.get(pair_of(row, column), 0)
        if not n:
            return Cell()
        n *= 1 + (row == column)
        share = n / totals[row]
        percent = f"{share:.0%}" if share >= 0.005 else "<1%"
        if row == column:
            return Cell(f"{n:,}", percent, f"agree-{charts.shade(share)}")
        return Cell(
            f"{n:,}", percent, f"differ-{charts.shade(share / darkest)}", link=link(pair_of(row, column))
        )

    return Heatmap(heads, [[cell(row, column) for column in heads] for row in heads], len(totals))


def pair_matrix(agreement: Agreement, link: Callable[[str, str], str], people: int) -> Heatmap:
    """Of the people in the pairs that share the most tasks."""
    headlines = {pair: next(iter(figures.values())) for pair, figures in agreement.pairs.items() if figures}
    busiest = sorted(headlines, key=lambda pair: (-headlines[pair].n, pair))
    heads = list(dict.fromkeys(who for pair in busiest for who in pair))[:MOST_ROWS]
    heads.sort(key=lambda who: (len(who) if who.isdigit() else 99, who))
    values = [f.value for f in headlines.values() if f.value is not None and f.n >= _SHADED_FROM]
    low, high = min(values, default=0), max(values, default=1)
    low = min(low, high - 0.2)  # or a team that is all alike would be painted in extremes

    def cell(row: str, column: str) -> Cell:
        figure = headlines.get((row, column)) or headlines.get((column, row))
        if row == column:
            return Cell(style="self", title="The same person")
        if figure is None:
            return Cell("–", style="thin", title="Too few shared tasks, or none")
        style = "thin"
        if figure.value is not None and figure.n >= _SHADED_FROM:
            style = f"agree-{max(charts.shade((figure.value - low) / (high - low)), 1)}"
        title = figure.reason or (f"95% interval {formatting.interval(figure)}" if figure.interval else "")
        return Cell(formatting.number(figure.value), f"{figure.n:,}", style, title, link(row, column))

    return Heatmap(list(heads), [[cell(row, column) for column in heads] for row in heads], people)
