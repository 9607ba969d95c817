"""Annotations decoded into one control's sheets."""

from collections.abc import Iterable, Sequence
from operator import attrgetter
from typing import Any

from ls_consensus.errors import BadAnswerError, LimitError
from ls_consensus.kinds.base import Kind
from ls_consensus.records import Annotation, Item, Problem, Task
from ls_consensus.slots import AnswerSet, TaskVotes


class Decoder:
    """Decodes answers, and turns what cannot be decoded into problems."""

    def __init__(self, kind: Kind[Any, Any], problems: list[Problem]) -> None:
        self.kind = kind
        self._problems = problems
        self._at: tuple[Task, str]

    def answer(self, items: Sequence[Item], task: Task, annotator: str) -> Any:
        self._at = task, annotator
        try:
            return self.kind.decode(items, task, self._note)
        except BadAnswerError as error:
            self._note("bad_annotation", f"{str(error).rstrip('.')}. The answer is left out.")
        except LimitError as error:
            self._note("over_limit", f"{str(error).rstrip('.')}. The answer is left out.")
        return None

    def answers(self, votes: Iterable[Annotation], task: Task) -> dict[str, Any]:
        answers = {}
        for vote in sorted(votes, key=attrgetter("annotator")):
            answer = self.answer(vote.items, task, vote.annotator)
            if answer is not None:
                answers[vote.annotator] = answer
        return answers

    def _note(self, code: str, message: str) -> None:
        task, annotator = self._at
        where = f"Annotator {annotator}, control {self.kind.control.name!r}"
        self._problems.append(Problem(code, f"{where}: {message}", task.id))


def task_answer_sets(
    kind: Kind[Any, Any], project_votes: Iterable[TaskVotes], problems: list[Problem]
) -> list[AnswerSet[Any]]:
    """A sheet for each task on which somebody answered this whole-task control."""
    decoder = Decoder(kind, problems)
    answer_sets = []
    for task, votes, truth, *_ in project_votes:
        if answers := decoder.answers(votes, task):
            known = None if truth is None else decoder.answer(truth.items, task, truth.annotator)
            answer_sets.append(AnswerSet(task, answers, known))
    return answer_sets
