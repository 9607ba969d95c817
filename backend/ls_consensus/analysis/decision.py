"""Done, more or review, with the reason in words."""

from collections.abc import Sequence

from ls_consensus.analysis.outcome import Decision, TaskResult
from ls_consensus.analysis.track import Part
from ls_consensus.analysis.votes import Ballot
from ls_consensus.options import Options


def decide(ballot: Ballot, parts: Sequence[Part], options: Options) -> TaskResult:
    people = len({who for part in parts for who in part.sheet.answers})
    agreements = [part.verdict.agreement for part in parts if part.verdict.agreement is not None]
    agreement = sum(agreements) / len(agreements) if agreements else None
    if ballot.truth is not None:
        return TaskResult(ballot, tuple(parts), people, agreement, 1.0, "done", "a reviewer chose the gold")
    if not ballot.votes:
        return TaskResult(ballot, (), 0, None, None, None, "nobody has annotated it")
    confidence = 1 - max((part.verdict.expected_error for part in parts), default=1.0)
    disputed = sum(part.verdict.disputed for part in parts)
    room = min(options.max_annotators, options.team_size or options.max_annotators) - len(ballot.votes)
    wanted = max(0, min(room, max(options.min_annotators - people, int(disputed > 0 and confidence < 0.95))))
    decision: Decision = "more" if wanted else "review" if confidence < options.review_below else "done"
    reason = f"{disputed} of {sum(part.verdict.size for part in parts)} slots are disputed"
    return TaskResult(
        ballot, tuple(parts), people, agreement, confidence, decision, reason, wanted, (1 - confidence) / 2
    )
