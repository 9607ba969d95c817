"""`connect --requeue` on a real server: the flag really gets, or spares, another person."""

from tests.support.build import transcript
from tests.support.live import DISCORD, FOX, answer_next, connect, shown, text_project, wait_for


def overlaps(project):
    return [(task["overlap"], task["is_labeled"]) for task in project.tasks()]


def test_five_accounts_are_asked_only_while_a_task_is_in_doubt(label_studio, new_project, consensus, backend):
    people = label_studio.annotators(5)
    project, (hard,) = text_project(new_project, [])
    connect(consensus, project, backend, "--requeue", "--max-annotators", 4, "--cost", 0)

    for who, text in zip(people[:4], DISCORD, strict=False):
        assert answer_next(who, project, text)["task"] == hard
    task = wait_for(project, hard, lambda task: shown(task)[1] == "review" and task["is_labeled"])
    assert task["overlap"] == 4
    assert people[4].next_task(project) is None

    connect(consensus, project, backend, "--overlap", 5, "--cost", 0.05)
    (easy,) = project.import_tasks([{"text": "easy"}])
    wait_for(project, hard, lambda task: (task["overlap"], task["is_labeled"]) == (4, True))
    for who in people[:2]:
        assert answer_next(who, project, FOX)["task"] == easy
    wait_for(project, easy, lambda task: shown(task) == (FOX, "done") and task["is_labeled"])
    assert [who.next_task(project) for who in people] == [None] * 5


def test_the_budget_goes_where_it_gains_most_and_is_never_passed(label_studio, new_project, cli):
    anna, ben, cleo, dana = label_studio.annotators(4)
    slight = [(anna, FOX), (ben, FOX.replace("lazy", "hazy"))]
    grave = [(anna, FOX), (ben, "the thick brown box dumps over a hazy fog")]
    project, ids = text_project(new_project, slight, grave, slight, maximum_annotations=2)
    cli("connect", project, "--no-backend", "--requeue", "--budget", 1, "--cost", 0, "--max-annotators", 4)

    assert "budget of extra annotations is used up" in cli("sync", project)
    assert overlaps(project) == [(2, True), (3, False), (2, True)]
    assert answer_next(cleo, project, DISCORD[0])["task"] == ids[1]
    cli("sync", project)
    assert overlaps(project) == [(2, True), (3, True), (2, True)]
    assert dana.next_task(project) is None

    cli("connect", project, "--no-backend", "--budget", 3)
    cli("sync", project)
    assert sum(overlap - 2 for overlap, _ in overlaps(project)) == 3


def test_requeueing_is_opt_in_pauses_under_prefill_and_repairs_lost_updates(label_studio, new_project, cli):
    anna, ben = label_studio.annotators(2)
    project, (task_id,) = text_project(new_project, [(anna, FOX)])
    cli("connect", project, "--no-backend", "--max-annotators", 2)
    cli("sync", project)
    assert overlaps(project) == [(1, True)]

    cli("connect", project, "--no-backend", "--requeue")
    label_studio.call(
        "POST", "/api/predictions/", {"task": task_id, "result": [], "model_version": "ls-consensus"}
    )
    project.update(show_collab_predictions=True, model_version="ls-consensus")
    assert "requeueing is paused" in cli("sync", project)
    assert overlaps(project) == [(1, True)]
    project.update(show_collab_predictions=False)
    cli("sync", project)
    assert overlaps(project) == [(2, False)]

    # What an edit at the moment of our write leaves: a task that nobody is offered.
    label_studio.call("PATCH", f"/api/tasks/{task_id}/", {"is_labeled": True})
    cli("sync", project)
    assert overlaps(project) == [(2, False)]

    # A second annotation by one person counts in the stream, yet adds no annotator.
    anna.submit(task_id, [transcript(FOX)])
    cli("sync", project)
    answer_next(ben, project, FOX)
    cli("sync", project)
    assert overlaps(project) == [(2, True)]

    project.update(maximum_annotations=4)
    cli("sync", project)
    assert overlaps(project) == [(2, True)]
    cli("disconnect", project)
    assert overlaps(project) == [(4, False)]
