"""Projects that share only some tasks, and agreement where disputed tasks got more answers."""

import json
import random
import subprocess
import sys
from dataclasses import replace

import pytest

from ls_consensus import Options, analyze, marks
from ls_consensus.analysis.pipeline import fit
from tests.support.build import annotation, item, project, task

LABELS = "ABCD"
CONFIG = f"""<View><Text name="item" value="$text"/><Choices name="answer" toName="item">
{"".join(f'<Choice value="{label}"/>' for label in LABELS)}</Choices></View>"""
SLIPS = {1: 0.02, 2: 0.02, 3: 0.8, 4: 0.3, 5: 0.3}


def labelled(*teams, overlaps=None):
    """A task for each tuple of people, who are simulated."""
    rng = random.Random(0)

    def answer(at, who):
        label = rng.choice(LABELS) if rng.random() < SLIPS[who] else LABELS[at % 4]
        return annotation(who, item("choices", {"choices": [label]}))

    tasks = [task(at, *(answer(at, who) for who in team)) for at, team in enumerate(teams)]
    for each, overlap in zip(tasks, overlaps or (), strict=False):
        each["overlap"] = overlap
    return project(*tasks, config=CONFIG)


TEAMS = [(1, 2), (1, 3), (2, 3)] * 20 + [(1,), (3,)] * 40


def test_single_answers_are_decided_by_their_authors_record():
    fitted, result = fit(labelled(*TEAMS))
    careful, careless = result.tasks[-2:]
    assert (careful.decision, careful.reason, careful.wanted) == ("done", "one annotator, as planned", 0)
    assert (careless.decision, careless.wanted) == ("more", 1)
    assert careless.gain > careful.gain > 0
    assert [problem.code for problem in result.problems] == ["partial_overlap"]
    assert fitted.assess([careful.task_votes.task])[0].decision == "done"


@pytest.mark.parametrize(
    ("teams", "options"),
    [
        (TEAMS, Options(partial_overlap=False)),
        (TEAMS, Options(min_annotators=3)),
        (TEAMS[55:], Options()),
        (TEAMS[:70], Options()),
    ],
    ids=["turned off", "three asked for", "too few shared", "most are shared"],
)
def test_otherwise_a_single_answer_needs_another(teams, options):
    assert analyze(labelled(*teams), options).tasks[-2].decision == "more"


def test_the_projects_own_overlap_says_which_tasks_are_single():
    built = labelled(*TEAMS, overlaps=[2] * 62 + [1] * 78)
    assert [each.decision for each in analyze(built).tasks[60:64:2]] == ["more", "done"]
    assert analyze(labelled(*TEAMS, overlaps=[2] * 140)).tasks[-2].decision == "more"
    # An overlap of 1 that we raised on some tasks is no cohort.
    meta = {marks.META_KEY: {"format": 1, "overlap": {"original": 1, "set": 2}}}
    requeued = tuple(each._replace(meta=meta) if each.overlap == 2 else each for each in built.tasks)
    assert analyze(replace(built, tasks=requeued)).tasks[-2].decision == "more"


def test_a_task_that_all_skipped_is_told_from_an_untouched_one():
    built = project(task(1, annotation(1, was_cancelled=True)), task(2), config=CONFIG)
    reasons = [each.reason for each in analyze(built).tasks]
    assert reasons == ["everybody who opened it skipped it", "nobody has annotated it"]


def cut(built, keep):
    return replace(built, tasks=tuple(t._replace(annotations=t.annotations[: keep(t)]) for t in built.tasks))


def test_the_headline_is_the_first_rounds_where_disputes_got_more_answers():
    full = labelled(*[(4, 5, 1, 2)] * 80)
    asked = cut(
        full, lambda t: 2 if t.annotations[0].items[0].value == t.annotations[1].items[0].value else 4
    )
    control, pairs = (
        analyze(each).to_json()["controls"]["answer"] for each in (asked, cut(full, lambda _: 2))
    )
    assert control["agreement"] == pairs["agreement"]
    assert control["all_answers"]["percent"]["value"] > pairs["agreement"]["percent"]["value"] + 0.1
    assert control["notes"][0].startswith("Disputed tasks got more answers")


def test_overlap_that_varies_for_another_reason_uses_every_answer():
    control = analyze(cut(labelled(*[(4, 5, 1, 2)] * 80), lambda t: 2 + t.id % 3)).to_json()["controls"][
        "answer"
    ]
    assert "all_answers" not in control


@pytest.mark.parametrize(
    ("people", "reference", "status"), [((1, 2), False, 0), ((1, 1), True, 0), ((1, 1), False, 2)]
)
def test_the_command_takes_a_project_with_no_shared_task(tmp_path, people, reference, status):
    export, truth = tmp_path / "export.json", tmp_path / "truth.csv"
    chose = item("choices", {"choices": ["A"]})
    export.write_text(json.dumps([task(at, annotation(who, chose)) for at, who in enumerate(people, 1)]))
    truth.write_text("id,answer\n1,A\n2,B\n")
    ran = run("analyze", export, "--json", *(["--reference", truth] if reference else []))
    assert ran.returncode == status
    if not status:
        control = json.loads(ran.stdout)["controls"]["answer"]
        assert control["agreement"]["alpha"]["value"] is None
        assert not reference or control["reference"]["accuracy"]["value"] == 0.5


def run(*arguments):
    return subprocess.run(
        [sys.executable, "-m", "ls_consensus", *arguments], capture_output=True, check=False
    )


def test_where_hardly_a_task_stopped_early_every_answer_counts():
    full = labelled(*[(4, 5, 1, 2)] * 80)
    agree = {t.id for t in full.tasks if t.annotations[0].items[0].value == t.annotations[1].items[0].value}
    asked = cut(full, lambda t: 2 if t.id == min(agree) else 3 if t.id in agree else 4)
    assert "all_answers" not in analyze(asked).to_json()["controls"]["answer"]
