from dataclasses import replace

import pytest

from ls_consensus import InputError, Options, analyze, marks, replay
from ls_consensus.analysis import replay as replaying
from tests.support.build import project, transcribed

TRUTH = "the ferry leaves the north pier at seven every morning"
EASY = [TRUTH] * 5
HARD = [TRUTH.replace("north pier", "nor peer"), TRUTH.replace("seven every", "eleven very"), *[TRUTH] * 3]
OPTIONS = Options(text_method="sam")


def finished():
    return project(*(transcribed(id, *(EASY if id % 2 else HARD)) for id in range(8)))


def reference():
    return project(*(transcribed(id, TRUTH) for id in range(8)))


def test_the_rule_spends_on_disputed_tasks_alone():
    replayed = replay(finished(), OPTIONS, costs=[0.01, 1], reference=reference())
    cheap, dear = replayed.rule
    assert 2.5 <= cheap.annotations <= 3.5
    assert (cheap.error, replayed.against, replayed.annotations) == (0, "reference", 5)
    assert (dear.annotations, dear.error) == (2, replayed.fixed[2].error)
    assert dear.error > 0
    assert list(replayed.fixed) == [2, 3, 4, 5]


def test_annotations_that_were_not_bought_are_never_seen(monkeypatch):
    seen, fit = [], replaying.fit

    def watched(project, *arguments, **keywords):
        seen.append(max(len(task.annotations) for task in project.tasks))
        return fit(project, *arguments, **keywords)

    simulator = replaying.ReplaySimulator(replaying.analyze(finished(), OPTIONS))
    monkeypatch.setattr(replaying, "fit", watched)
    simulator.by_rule(Options(cost=1))
    assert seen == [2]


def test_without_a_reference_error_is_against_the_final_gold():
    replayed = replay(finished(), OPTIONS)
    assert (replayed.against, replayed.fixed[5].error, len(replayed.rule)) == ("all annotations", 0, 5)


def test_there_must_be_something_to_replay():
    with pytest.raises(InputError, match="No task has two votes"):
        replay(reference())


def revised(task):
    """The first person duplicates their annotation, which is how the editor lets them revise it."""
    first, *rest = task.annotations
    return task._replace(
        annotations=(first._replace(id=900), first._replace(id=901, parent_annotation=900), *rest)
    )


def resolved(task):
    """A reviewer picks the first answer, which is wrong where the task is hard."""
    first, *rest = task.annotations
    picked = first._replace(id=900, ground_truth=True)
    return task._replace(
        annotations=(picked, *rest), meta={marks.META_KEY: {"format": 1, marks.RESOLVED: 900}}
    )


@pytest.mark.parametrize("change", [revised, resolved])
def test_only_the_votes_are_replayed(change):
    changed = replace(finished(), tasks=tuple(map(change, finished().tasks)))
    assert analyze(changed).tasks[0].source == ("reviewer" if change is resolved else "votes")
    plain, replayed = (
        replay(each, OPTIONS, costs=[0.01], reference=reference()) for each in (finished(), changed)
    )
    assert replayed == plain
