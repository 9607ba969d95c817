"""What a task's result comes to on the server: a prediction, three columns, and perhaps more people."""

from collections.abc import Collection
from typing import NamedTuple

from ls_consensus import marks
from ls_consensus.labelstudio.mirror import pack, unpack
from ls_consensus.options import Options
from ls_consensus.records import Control, Json
from ls_consensus.results import Decision, TaskResult

_AGREEMENT_STEPS = 20


class DesiredState(NamedTuple):
    """The little of a task's result that is written to the server."""

    decision: Decision | None
    agreement: float | None  # as the column shows it
    gold: bytes | None  # the prediction's result, packed; None if there are too few answers
    score: float
    votes: int
    people: int  # how many more to ask
    gain: float
    by_votes: bool  # no reviewer or ground truth decided it
    single: bool = False  # in a project where only some tasks get a second person, this one does not

    @property
    def columns(self) -> Json:
        if self.decision is None:
            return {}
        agreement = {} if self.agreement is None else {marks.AGREEMENT: self.agreement}
        return {
            **agreement,
            marks.STATUS: self.decision,
            marks.FLAG: "yes" if self.decision == "more" else "no",
        }

    @property
    def prediction(self) -> Json | None:
        if self.gold is None:
            return None
        return {**unpack(self.gold), "score": self.score, "model_version": marks.MODEL_VERSION}


def desired_state(result: TaskResult, options: Options, controls: Collection[Control]) -> DesiredState:
    least = min(options.min_annotators, options.team_size or options.min_annotators)
    by_votes = result.task_votes.truth is None
    gold = None
    if result.annotators >= least or result.decision == "done":
        # An imported ground truth may answer controls that the config does not have.
        items = [
            item
            for item in result.marked_gold()
            if "from_name" not in item or any(c.gave(item["from_name"]) for c in controls)
        ]
        gold = pack({"result": items})
    agreement = result.agreement
    return DesiredState(
        result.decision,
        None if agreement is None else round(agreement * _AGREEMENT_STEPS) / _AGREEMENT_STEPS,
        gold,
        round(min(max(result.confidence or 0.0, 0.0), 1.0), 4),
        len(result.task_votes.votes),
        least if result.decision is None else result.wanted,
        result.gain,
        by_votes,
        result.task_votes.single,
    )
