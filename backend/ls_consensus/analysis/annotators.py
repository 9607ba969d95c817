"""How each annotator did."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ls_consensus.analysis.outcome import TaskResult
from ls_consensus.analysis.track import Track
from ls_consensus.records import Json, Project, RecordId


@dataclass(frozen=True, slots=True)
class AnnotatorResult:
    id: str
    name: str
    tasks: int

    def to_json(self) -> Json:
        return {"id": self.id, "name": self.name, "tasks": self.tasks}


def assess_annotators(
    project: Project,
    tracks: Mapping[str, Track],
    tasks: Sequence[TaskResult],
    references: Mapping[str, Mapping[RecordId, Any]],
) -> list[AnnotatorResult]:
    """`references` has the answers of --reference by control and task."""
    votes = Counter(vote.annotator for task in tasks for vote in task.ballot.votes)
    return [AnnotatorResult(who, project.names.get(who, who), votes[who]) for who in sorted(votes)]
