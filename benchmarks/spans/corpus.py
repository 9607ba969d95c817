"""Projects with known truth, for fitting the span weights and for checking them."""

import random
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from benchmarks.shared_sets import read_set
from benchmarks.spans.simulate import random_material, random_team, simulate
from ls_consensus.kinds.decoding import Decoder
from ls_consensus.kinds.spans.answer import SpanAnswer
from ls_consensus.kinds.spans.kind import SpansKind
from ls_consensus.options import Options
from ls_consensus.records import Project, RecordId
from ls_consensus.slots import AnswerSet, TaskVotes

SETS = ("spans-entities", "spans-opinions-zh", "spans-trials")
SIMULATED = "simulated"


class Case(NamedTuple):
    source: str  # a set's name, or SIMULATED
    shape: str  # "large" or "small"
    answer_sets: Sequence[AnswerSet[SpanAnswer]]
    truths: Mapping[RecordId, SpanAnswer]


def case_of(source: str, project: Project, reference: Project, shape: str = "large") -> Case:
    decoder = Decoder(SpansKind(project.controls[0], Options()), [])
    answer_sets = [each for t in project.tasks for each in decoder.answer_sets(TaskVotes(t, t.annotations))]
    truths = {task.id: decoder.answer(task.annotations[0].items, task, "") for task in reference.tasks}
    return Case(source, shape, answer_sets, truths)


def whole_set(name: str) -> Case:
    return case_of(name, *read_set(name))


def cut_down(case: Case, rng: random.Random) -> Iterator[Case]:
    """The set as it would be with fewer answers to a task, and with few tasks."""

    def thinned(
        answer_sets: Sequence[AnswerSet[SpanAnswer]], counts: Sequence[int]
    ) -> list[AnswerSet[SpanAnswer]]:
        picks = [rng.sample(list(s.answers), min(rng.choice(counts), len(s.answers))) for s in answer_sets]
        return [
            AnswerSet(s.task, {who: s.answers[who] for who in sorted(p)})
            for s, p in zip(answer_sets, picks, strict=True)
        ]

    def stretch(size: int) -> Sequence[AnswerSet[SpanAnswer]]:
        first = rng.randrange(len(case.answer_sets) - size + 1)
        return case.answer_sets[first : first + size]

    total = len(case.answer_sets)
    for counts, size in (([1, 2, 3, 4, 9], total), ([2], total // 2), ([3], total // 2), ([9], total // 4)):
        yield case._replace(answer_sets=thinned(stretch(size), counts))
    for size in [1] * 8 + [1 + total // 100] * 8 + [total // 20] * 3:
        counts = rng.choice([[1], [2], [3], [9], [1, 2, 3, 9]])
        yield case._replace(shape="small", answer_sets=thinned(stretch(size), counts))


def simulated(seed: int) -> Iterator[Case]:
    rng = random.Random(seed)
    for tasks in [1] * 300 + [4] * 70 + [15] * 50 + [50] * 110 + [150] * 20:
        answers = rng.choice([1, 2, 2, 3, 3, 3, 4, 5, 7, range(1, 6), range(1, 4)])
        most = answers if isinstance(answers, int) else answers[-1]
        sloppiness = rng.choice([0.3, 0.6, 1, 1, 1.5, 2.5] if tasks < 15 else [0.3, 1, 1, 2, 3, 5])
        team = random_team(rng, most + rng.choice([0, 0, 2, 12]), sloppiness)
        projects = simulate(rng.randrange(10**9), tasks, team, answers, random_material(rng))
        yield case_of(SIMULATED, *projects, shape="large" if tasks > 15 else "small")


def training_cases(seed: int = 0) -> list[Case]:
    rng = random.Random(seed)
    wholes = [whole_set(name) for name in SETS]
    return [*wholes, *(case for whole in wholes for case in cut_down(whole, rng)), *simulated(seed)]
