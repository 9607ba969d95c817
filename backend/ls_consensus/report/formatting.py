"""Figures in plain words, for the pages and the terminal alike."""

import shlex
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from typing import Literal, NamedTuple

from ls_consensus.agreement.summary import Metric
from ls_consensus.records import Figure
from ls_consensus.results import ModelResult

Level = Literal["high", "moderate", "low"]

_ALPHA_READINGS = {
    "high": "People agree well enough to rely on these labels.",
    "moderate": "People agree well enough for tentative conclusions only.",
    "low": "People disagree too much to rely on any one person’s answer.",
}
_NEAR_CHANCE = 0.2
_FEW_TASKS = 10


class Interpretation(NamedTuple):
    level: Level | None
    text: str


def level(metric: Metric, value: float) -> Level:
    moderate, high = metric.bands
    return "high" if value >= high else "moderate" if value >= moderate else "low"


def is_uncertain(metric: Metric, figure: Figure) -> bool:
    levels = {level(metric, end) for end in figure.interval or ()}
    return figure.n < _FEW_TASKS or levels == {"low", "high"}


def reading(metric: Metric, figure: Figure, slot_name: str) -> Interpretation:
    if figure.value is None:
        return Interpretation(None, f"Not defined: {(figure.reason or 'no data').rstrip('.')}.")
    value, found = figure.value, level(metric, figure.value)
    if metric.reading:
        text = metric.reading.format(percent=f"{value * 100:.0f}", slot=slot_name)
    elif value < _NEAR_CHANCE:
        how = "little more" if value > 0 else "less" if (figure.interval or (0, 0))[1] < 0 else "no more"
        text = f"People agree {how} than they would by chance."
    else:
        text = _ALPHA_READINGS[found]
    return Interpretation(found, text + doubt(metric, figure))


def doubt(metric: Metric, figure: Figure) -> str:
    return f" With only {count(figure.n, 'task')}, this is uncertain." * is_uncertain(metric, figure)


def signed(value: float | None) -> str:
    return "+" * (value is not None and value >= 0.005) + number(value)


def verdict(difference: Figure) -> str:
    """On a difference in agreement."""
    if difference.interval is None:
        return "too few tasks to tell"
    low, high = difference.interval
    return "higher" if low > 0 else "lower" if high < 0 else "no clear difference"


def distinct_heads(names: Sequence[str], most: int) -> list[str]:
    """Shortened in the middle, unless two would then look alike."""
    short = [
        name if len(name) <= most else f"{name[: most // 2 - 1]}…{name[-(most // 2) :]}" for name in names
    ]
    return short if len(set(short)) == len(short) else list(names)


def number(value: float | None) -> str:
    if value is None:
        return "–"
    # Rounding must not turn a flawed score into a perfect one.
    text = f"{value:.3f}" if 0.995 <= value < 1 else f"{value:.2f}"
    return {"1.000": "0.999", "-0.00": "0.00"}.get(text, text)


def interval(figure: Figure) -> str:
    return "" if figure.interval is None else " to ".join(map(number, figure.interval))


def with_interval(figure: Figure, show: Callable[[float | None], str] = number) -> str:
    return show(figure.value) + (f" ({' to '.join(map(show, figure.interval))})" if figure.interval else "")


def count(n: int, noun: str) -> str:
    return f"{n:,} {noun}" if n == 1 else f"{n:,} {noun}s"


def duration(seconds: float | None) -> str:
    if seconds is None:
        return "–"
    for unit, size in (("days", 86400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:.0f} {unit}"
    return f"{seconds:.1f} s" if seconds < 10 else f"{seconds:.0f} s"


def moment(seconds: float, pattern: str = "%Y-%m-%d %H:%M UTC") -> str:
    try:
        return datetime.fromtimestamp(seconds, UTC).strftime(pattern)
    except (OverflowError, OSError, ValueError):
        return "?"


def shorten(text: str, most: int) -> str:
    text = " ".join(text[: 2 * most].split())
    return text if len(text) <= most else text[: most - 1] + "…"


def warning_title(code: str) -> str:
    return {
        "near_chance": "Near chance",
        "constant_answer": "Always one answer",
        "rubber_stamp": "Rubber-stamps drafts",
        "too_fast": "Implausibly fast",
        "shared_mistakes": "Shares mistakes",
    }[code]


def model_role(model: ModelResult) -> str:
    """What a model did for the gold, or could do."""
    if model.voted:
        tasks, overruled = count(model.voted, "task"), len(model.overruled)
        return f"It voted on {tasks}, and overruled most of the people somewhere in {overruled:,}."
    if model.would_help:
        option = f"--models {shlex.quote(shorten(model.version, 200))}"
        return (
            f"It is about as good as an annotator or better, so `{option}` would probably improve the gold."
        )
    return ""
