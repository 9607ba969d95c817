"""Annotations decoded into one control's answers."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from operator import attrgetter
from typing import Any, Protocol, TypeVar

from ls_consensus.errors import BadAnswerError, LimitError
from ls_consensus.records import NOTHING, Control, Item, Problem, RecordId, Task, display_name
from ls_consensus.slots import AnswerSet, ModelSource, TaskVotes

Note = Callable[[str, str], None]  # takes a problem's code and message
_Part = TypeVar("_Part")
_Mark = TypeVar("_Mark")


def readable(parts: Iterable[_Part], read: Callable[[_Part], Iterable[_Mark]], note: Note) -> list[_Mark]:
    """The marks in an answer's parts. A part that cannot be read is left out, unless none can."""
    marks: list[_Mark] = []
    errors = []
    for part in parts:
        try:
            marks += list(read(part))
        except BadAnswerError as error:
            errors.append(error)
    if errors and not marks:
        raise errors[0]
    if errors:
        rest = f", as are {len(errors) - 1:,} more" if len(errors) > 1 else ""
        note("bad_annotation", f"{str(errors[0]).rstrip('.')}. That one is left out{rest}.")
    return marks


class _Codec(Protocol):
    control: Control
    blank_is_an_answer: bool

    def decode(self, items: Sequence[Item], task: Task, note: Note) -> Any: ...


class Decoder:
    """Decodes answers, and turns what cannot be decoded into problems."""

    def __init__(self, kind: _Codec, problems: list[Problem], names: Mapping[str, str] = NOTHING) -> None:
        self.kind = kind
        self.problems = problems
        self.unread: set[RecordId] = set()  # the tasks on which a person's answer was left out
        self._names = names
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

    def answer_sets(self, votes: TaskVotes) -> list[AnswerSet[Any]]:
        """For a whole-task control: one, unless nobody answered it."""
        task, truth, answers = votes.task, votes.truth, {}
        for vote in sorted(votes.votes, key=attrgetter("annotator")):
            answer = self.answer(vote.items, task, vote.annotator)
            if answer is not None:
                answers[vote.annotator] = answer
        if not answers:
            return []
        return [AnswerSet(task, answers, truth and self.answer(truth.items, task, truth.annotator))]

    def person(self, who: str) -> str:
        """What a message calls a source."""
        if isinstance(who, ModelSource):
            return who
        return display_name(self._names, who) if who in self._names else f"Annotator {who}"

    def _note(self, code: str, message: str) -> None:
        task, annotator = self._at
        if code in ("bad_annotation", "over_limit") and not isinstance(annotator, ModelSource):
            self.unread.add(task.id)
        where = f"{self.person(annotator)}, control {self.kind.control.name!r}"
        self.problems.append(Problem(code, f"{where}: {message}", task.id))
