"""The story that the overview and the terminal both tell."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from ls_consensus import records
from ls_consensus.records import Figure, Problem
from ls_consensus.report import formatting
from ls_consensus.results import AnnotatorResult, ControlResult, Result, TaskResult
from ls_consensus.review.disputes import Pair, pair_of

DECISIONS = ("review", "more", "done", None)  # worst first
_EDGES_COST = 0.25  # of F1, from which the edges are the story


class ProblemGroup(NamedTuple):
    code: str
    problems: list[Problem]

    @property
    def title(self) -> str:
        return self.code.replace("_", " ").capitalize()

    @property
    def project_wide(self) -> bool:
        """Such a group says what was inferred or assumed, and is worth reading in full."""
        return all(problem.task is None for problem in self.problems)


@dataclass(frozen=True)
class Summary:
    """A result's counts and rankings, for the overview and the terminal."""

    ranked: list[TaskResult]  # worst first
    decisions: Counter[str | None]
    annotated: int  # tasks with a vote
    votes: int
    wanted: int  # annotations still worth asking for
    skipped: int  # tasks that everybody skipped
    ties: int
    reviewed: int  # tasks whose gold a person chose
    skips: int
    seconds: float  # spent on the votes whose time is known
    warned: list[AnnotatorResult]
    problems: list[ProblemGroup]


def summarize(result: Result) -> Summary:
    tasks = result.tasks
    groups: dict[str, list[Problem]] = {}
    for problem in result.problems:
        groups.setdefault(problem.code, []).append(problem)
    problems = [ProblemGroup(code, found) for code, found in groups.items()]
    return Summary(
        ranked=sorted(tasks, key=_badness),
        decisions=Counter(task.decision for task in tasks),
        annotated=sum(bool(task.task_votes.votes) for task in tasks),
        votes=sum(annotator.tasks for annotator in result.annotators),
        wanted=sum(task.wanted for task in tasks),
        skipped=sum(task.task_votes.is_skipped for task in tasks),
        ties=sum(task.tied for task in tasks),
        reviewed=sum(task.task_votes.truth is not None for task in tasks),
        skips=sum(annotator.skips for annotator in result.annotators),
        seconds=sum([vote.lead_time for task in tasks for vote in task.task_votes.votes if vote.lead_time]),
        warned=sorted((a for a in result.annotators if a.warnings), key=lambda a: -a.tasks),
        problems=sorted(problems, key=lambda group: (not group.project_wide, -len(group.problems))),
    )


def reading(control: ControlResult) -> formatting.Interpretation:
    """The headline in words. Where it is low only because edges differ, they say that instead."""
    kind, figures = control.kind, control.agreement.figures
    measure, figure = next(iter(figures.items()))
    plain = formatting.reading(kind.metric(measure), figure, kind.slot_name)
    if (loose := overlap_measure(control)) is None:
        return plain
    text = (
        f"People mark the same {kind.slot_name}s and differ at the edges: {figures[loose].value:.0%} overlap "
        f"one of another person’s with the same label, and {figure.value:.0%} match it."
    )
    return formatting.Interpretation(plain.level, text + formatting.doubt(kind.metric(measure), figure))


def overlap_measure(control: ControlResult) -> str | None:
    """The headline's counterpart in which any overlap counts, if that is high and the headline is not."""
    measure, exact = next(iter(control.agreement.figures.items()))
    loose = control.agreement.figures.get(name := f"{measure}_overlap")
    if loose is None or loose.value is None or exact.value is None:
        return None
    is_high = formatting.level(control.kind.metric(measure), loose.value) == "high"
    return name if is_high and loose.value - exact.value >= _EDGES_COST else None


def with_colleagues(control: ControlResult, who: str, measure: str) -> Figure:
    """A person's mean figure over the pairs that they are in, each weighted by its tasks."""
    own = (figures[measure] for pair, figures in control.agreement.pairs.items() if who in pair)
    known = [(figure.value, figure.n) for figure in own if figure.value is not None]
    n = sum(n for _, n in known)
    return (
        Figure(sum(value * n for value, n in known) / n, n) if n else Figure(None, 0, reason="no shared task")
    )


def confusions(control_result: ControlResult) -> list[tuple[Pair, int]]:
    """Two different answers in one slot, with how many pairs of people gave them; most frequent first."""
    counts = {
        pair_of(*pair): n
        for pair, n in control_result.agreement.confusion.items()
        if n and pair[0] != pair[1]
    }
    return sorted(counts.items(), key=lambda entry: (-entry[1], entry[0][0] or "", entry[0][1] or ""))


def accuracy(annotator: AnnotatorResult, control: str, basis: str = "gold") -> Figure | None:
    figure = annotator.controls.get(control, {}).get(basis, {}).get("accuracy")
    return None if figure is None or figure.value is None else figure


def truest_basis(result: Result, control: str) -> str:
    """What to rank people by: true answers, if these cover at least half of what the others' gold does."""

    def covered(basis: str) -> int:
        return sum(figure.n for person in result.annotators if (figure := accuracy(person, control, basis)))

    best = max(("reference", "ground_truth"), key=covered)
    return best if covered(best) and 2 * covered(best) >= covered("gold") else "gold"


def display_name(result: Result, who: str) -> str:
    return records.display_name(result.project.names, who)


def _badness(task: TaskResult) -> tuple[int, float, float]:
    # Of two tasks that are equally sure, the one with more dissent is the better one to open.
    confidence = 1 if task.confidence is None else round(task.confidence, 3)
    return DECISIONS.index(task.decision), confidence, 1 if task.agreement is None else task.agreement
