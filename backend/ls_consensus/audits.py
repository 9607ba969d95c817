"""What an expert's answers on a random sample say about one control's gold."""

from dataclasses import dataclass

from ls_consensus.records import Figure, Json
from ls_consensus.stats.recalibration import Recalibration

NO_AUDIT = "there is no audit yet: draw a sample with `ls-consensus audit`"


@dataclass(frozen=True, slots=True)
class ControlAudit:
    """The gold's measured error. Each sampled task is judged as it stood without the expert's answer.

    Attributes:
        gold_error: The mean error over all tasks that have a gold, from 0 to 1, with a 95% interval.
        done_error: The same over the tasks that are `done`, once confidence is recalibrated.
        expected_error: The mean error that was expected before the audit.
        drawn: How many tasks were drawn.
        answered: How many of those the expert has answered.
        more_tasks: How many more to audit for an interval within `Options.margin`.
        recalibration: What an expected error comes to, by this audit.
    """

    gold_error: Figure
    done_error: Figure
    expected_error: float | None = None
    drawn: int = 0
    answered: int = 0
    more_tasks: int | None = None
    recalibration: Recalibration | None = None

    def to_json(self) -> Json:
        """The keys that a control's entry in the result document gains."""
        details = {
            "done_error": self.done_error.to_json(),
            "expected_error": self.expected_error,
            "drawn": self.drawn,
            "answered": self.answered,
            "more_tasks": self.more_tasks,
            "recalibration": self.recalibration and self.recalibration._asdict(),
        }
        return {"gold_error": self.gold_error.to_json(), "audit": details if self.drawn else None}


UNAUDITED = ControlAudit(Figure(None, 0, reason=NO_AUDIT), Figure(None, 0, reason=NO_AUDIT))
