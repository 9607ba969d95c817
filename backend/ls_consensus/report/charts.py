"""Where a chart's marks go. The templates draw them."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from ls_consensus.analysis.timeline import DAY, Timeline
from ls_consensus.records import Figure
from ls_consensus.report import formatting

WIDTH, HEIGHT = 480, 190
LEFT, RIGHT, TOP, BOTTOM = 44, 466, 12, 164
BINS = 10


class Tick(NamedTuple):
    at: float
    text: str


class Bar(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    text: str
    tasks: Sequence[int]


class Point(NamedTuple):
    x: float
    y: float
    low: float
    high: float
    text: str


class Chart(NamedTuple):
    x_ticks: list[Tick]
    y_ticks: list[Tick]
    bars: Sequence[Bar] = ()
    points: Sequence[Point] = ()


def bin_of(agreement: float) -> int:
    return min(max(int(agreement * BINS + 1e-9), 0), BINS - 1)


def histogram(bins: Sequence[Sequence[int]]) -> Chart:
    """`bins` holds the tasks in each tenth of the agreement scale."""
    step = _round_step(max(map(len, bins)) / 3)
    steps = max(math.ceil(max(map(len, bins)) / step), 1)
    bars = []
    for index, tasks in enumerate(bins):
        height = max((BOTTOM - TOP) * len(tasks) / (step * steps), 2)
        text = f"agreement {index / BINS:.1f} to {(index + 1) / BINS:.1f}"
        if tasks:
            bars.append(
                Bar(_x(index / BINS) + 1.5, BOTTOM - height, _x(1 / BINS) - LEFT - 3, height, text, tasks)
            )
    return Chart(
        [Tick(_x(fifth / 5), f"{fifth / 5:g}") for fifth in range(6)],
        [Tick(_y(index / steps), _compact(index * step)) for index in range(steps + 1)],
        bars=bars,
    )


def trend(timeline: Timeline) -> Chart | None:
    """None if there are not two periods to compare."""
    starts, figures = timeline.starts, timeline.figures
    if len(starts) < 2:
        return None
    ends = [end for figure in figures for end in _ends(figure)]
    floor = min(math.floor(min(ends) * 5), 4) / 5
    ceiling = max(math.ceil(max(ends) * 5) / 5, floor + 0.2)

    def x(start: float) -> float:
        return _x(0.05 + 0.9 * (start - starts[0]) / (starts[-1] - starts[0]))

    def y(value: float) -> float:
        return _y((value - floor) / (ceiling - floor))

    points = []
    for start, figure in zip(starts, figures, strict=True):
        low, high = _ends(figure)
        text = f"{formatting.number(figure.value)} over {formatting.count(figure.n, 'task')}"
        points.append(
            Point(x(start), y(figure.value or 0), y(low), y(high), f"From {_period(timeline, start)}: {text}")
        )
    x_ticks: list[Tick] = []
    for start in starts:
        if not x_ticks or x(start) - x_ticks[-1].at > 88:
            x_ticks.append(Tick(x(start), _period(timeline, start)))
    step = 0.1 if ceiling - floor < 0.5 else 0.2
    values = [floor + index * step for index in range(round((ceiling - floor) / step) + 1)]
    return Chart(x_ticks, [Tick(y(value), f"{value:.1f}") for value in values], points=points)


def percent(value: float) -> str:
    """A position on a scale from 0 to 1, as an SVG length."""
    return f"{min(max(value, 0), 1) * 100:.1f}%"


def shade(share: float) -> int:
    """One of the eight steps of the heat scale, or 0 for nothing."""
    return 0 if share <= 0 else min(int(share * 8) + 1, 8)


def _ends(figure: Figure) -> tuple[float, float]:
    return figure.interval or (figure.value or 0, figure.value or 0)


def _period(timeline: Timeline, start: float) -> str:
    if timeline.step is None:
        return f"#{start:,.0f}"
    span = timeline.starts[-1] - timeline.starts[0]
    pattern = "%d %b %H:%M" if timeline.step < DAY else "%d %b" if span < 300 * DAY else "%d %b %Y"
    return formatting.moment(start, pattern).lstrip("0")


def _round_step(least: float) -> int:
    power = int(10 ** math.floor(math.log10(max(least, 1))))
    return next(step for step in (power, 2 * power, 5 * power, 10 * power) if step >= least)


def _compact(n: int) -> str:
    return f"{n // 1000}k" if n >= 1000 and n % 1000 == 0 else f"{n:,}"


def _x(share: float) -> float:
    return round(LEFT + share * (RIGHT - LEFT), 1)


def _y(share: float) -> float:
    return round(BOTTOM - share * (BOTTOM - TOP), 1)
