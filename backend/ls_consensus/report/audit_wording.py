"""An audit's figures as sentences, for the report and the terminal alike."""

import math

from ls_consensus.audits import ControlAudit
from ls_consensus.records import Figure
from ls_consensus.report.formatting import count

UNAUDITED = (
    "Confidence is unaudited: it cannot see a mistake that everybody shares. To measure the gold's accuracy, "
    "draw a sample for an expert with `ls-consensus audit`."
)


def accuracy(error: Figure) -> str:
    """As in "93.0% accurate, between 86.2% and 96.6%". The bounds are rounded outwards."""
    assert error.value is not None and error.interval
    low, high = math.floor(1000 * (1 - error.interval[1])), math.ceil(1000 * (1 - error.interval[0]))
    value = min(1 - error.value, 0.999) if error.value else 1
    return f"{value:.1%} accurate, between {low / 1000:.1%} and {high / 1000:.1%}"


def headline(audit: ControlAudit) -> str:
    figure = audit.gold_error
    if figure.value is None:
        return f"The gold's accuracy is unknown, as {figure.reason}."
    return f"The gold is {accuracy(figure)}."


def details(audit: ControlAudit, margin: float) -> list[str]:
    """What the headline rests on, the figure for `done` tasks, and how to narrow the interval."""
    if audit.gold_error.value is None or audit.expected_error is None:
        return []
    lines = [
        f"That is a 95% interval, from an expert's answers on {count(audit.gold_error.n, 'task')}. "
        f"Before the audit, {1 - audit.expected_error:.1%} was expected"
        + ("; confidence is now recalibrated." if audit.recalibration else ".")
    ]
    if audit.done_error.value is not None:
        lines.append(f"The tasks that are done are {accuracy(audit.done_error)}.")
    if audit.more_tasks:
        lines.append(
            f"For a margin of {100 * margin:g} points either way, audit about "
            f"{count(audit.more_tasks, 'more task')}: `audit --sample {audit.answered + audit.more_tasks}`."
        )
    return lines
