"""Measures each control's gold against the expert's answers."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ls_consensus.analysis.audit.answers import EXPERT, AuditAnswers
from ls_consensus.analysis.scoring import Side, score
from ls_consensus.audits import ControlAudit
from ls_consensus.records import Figure, RecordId
from ls_consensus.results import ControlResult, Result, TaskResult
from ls_consensus.stats.arrays import Floats
from ls_consensus.stats.prediction_powered import MeanError, mean_error, rank_shift, tasks_for_margin
from ls_consensus.stats.recalibration import Recalibration, fit_recalibration
from ls_consensus.stopping.belief import belief_of

LEAST_TO_RECALIBRATE = 20  # tasks
_MOST_RANK_SHIFT = 3.5  # standard errors, which one random sample in 2,000 exceeds
_MOST_GROWTH = 1.1  # of the project since the draw


class _Errors(NamedTuple):
    """One control's errors by task: expected wherever it has a gold, and true where the expert answered."""

    expected: Mapping[RecordId, float]
    true: Mapping[RecordId, float]

    def arrays(self) -> tuple[Floats, Floats, Floats]:
        """The sample's true and expected errors, and every task's expected error."""
        ids = sorted(self.true, key=str)
        sampled = np.array([(self.true[id], self.expected[id]) for id in ids]).reshape(-1, 2)
        return sampled[:, 0], sampled[:, 1], np.sort(list(self.expected.values()))

    def only(self, ids: Collection[RecordId]) -> "_Errors":
        return _Errors(*({id: error for id, error in errors.items() if id in ids} for errors in self))


def measure(
    result: Result,
    audit: AuditAnswers,
    redecide: Callable[[Mapping[str, Recalibration]], Sequence[TaskResult]],
) -> dict[str, ControlAudit]:
    """Each control's audit.

    Args:
        result: The project's, without the expert's answers.
        audit: Those answers.
        redecide: Gives the result's tasks again, with each control's expected error recalibrated.
    """
    sampled = [task for task in result.tasks if task.id in audit.answers]
    expert = Side(EXPERT, ((t.task_votes.task, audit.answers[t.id].items) for t in sampled), audit.problems)
    errors = {name: _errors(control, result, sampled, expert) for name, control in result.controls.items()}
    reasons = {name: _why_not(result.controls[name], errors[name], audit) for name in errors}
    recalibrations = {
        name: fit_recalibration(*errors[name].arrays()[1::-1])
        for name, reason in reasons.items()
        if reason is None and len(errors[name].true) >= LEAST_TO_RECALIBRATE
    }
    tasks = redecide(recalibrations) if recalibrations else result.tasks
    done = {task.id for task in tasks if task.decision == "done"}
    population = sum(bool(task.consensuses) for task in result.tasks)
    audits = {}
    for name, own in errors.items():
        expected = float(own.arrays()[2].mean()) if own.expected else None
        counts = audit.drawn, len(audit.answers)
        if reason := reasons[name]:
            undefined = Figure(None, len(own.true), reason=reason)
            audits[name] = ControlAudit(undefined, undefined, expected, *counts)
            continue
        estimate, n = mean_error(*own.arrays()), len(own.true)
        note = _caveats(audit, estimate, population)
        needed = min(tasks_for_margin(estimate, n, result.options.margin), len(own.expected))
        # Where a control is answered on some tasks only, more must be drawn than will count.
        more = round(max(needed - n, 0) * population / len(own.expected))
        figures = _figure(own, note), _figure(own.only(done), note)
        audits[name] = ControlAudit(*figures, expected, *counts, more, recalibrations.get(name))
    return audits


def is_answered(control: ControlResult, audit: AuditAnswers) -> bool:
    """Whether the expert answered this control at all. In a file without it, silence is not "no spans"."""
    return any(
        control.kind.control.gave(item.control) for answer in audit.answers.values() for item in answer.items
    )


def _errors(control: ControlResult, result: Result, sampled: Sequence[TaskResult], expert: Side) -> _Errors:
    expected = {
        task.id: 0.0 if task.task_votes.truth else belief_of(task.consensuses[control.kind]).error
        for task in result.tasks
        if control.kind in task.consensuses
    }
    scored = score(control, [task for task in sampled if task.id in expected], None, expert)
    sums: dict[RecordId, Floats] = {}
    for id, row in zip(scored.tasks, scored.rows[:, :2], strict=True):
        sums[id] = sums.get(id, 0) + row
    true = {id: float(np.clip(1 - right / of, 0, 1)) for id, (right, of) in sums.items() if of}
    return _Errors(expected, true)


def _why_not(control: ControlResult, errors: _Errors, audit: AuditAnswers) -> str | None:
    if not audit.answers:
        return f"the expert has answered none of the {audit.drawn:,} tasks drawn"
    if not errors.true or (audit.from_file and not is_answered(control, audit)):
        return "the audit has no answer to this control"
    is_whole_draw = audit.population and len(audit.answers) >= audit.drawn
    shift = 0 if is_whole_draw else rank_shift(*errors.arrays()[1:])
    if abs(shift) > _MOST_RANK_SHIFT:
        remedy = "Finish the sample" if audit.population else "Draw one with `ls-consensus audit`"
        return (
            f"the answered tasks looked far {'worse' if shift > 0 else 'better'} than the rest beforehand, "
            f"so they are no random sample. {remedy}"
        )
    return None


def _figure(errors: _Errors, note: str | None) -> Figure:
    if not errors.true:
        return Figure(None, 0, reason="no audited task is done")
    value, low, high = mean_error(*errors.arrays())
    return Figure(value, len(errors.true), (low, high), note=note)


def _caveats(audit: AuditAnswers, estimate: MeanError, population: int) -> str | None:
    notes = []
    if (answered := len(audit.answers)) < audit.drawn:
        share = answered / audit.drawn
        notes.append(
            f"The expert has answered {answered:,} of the {audit.drawn:,} tasks drawn. If the others were "
            "put off for being hard, the error is higher: were they all wrong, it would be "
            f"{share * estimate.value + 1 - share:.1%}."
        )
    if not audit.population:
        notes.append(
            "The file has no record of a draw, so this holds only if its tasks were chosen at random."
        )
    elif population > _MOST_GROWTH * audit.population:
        notes.append(
            f"The sample was drawn from {audit.population:,} tasks, and there are now {population:,}. "
            "The newer ones had no chance to be in it: draw again."
        )
    return " ".join(notes) or None
