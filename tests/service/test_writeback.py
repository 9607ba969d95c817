"""The reconciler, step by step, on a real server that is made to misbehave at chosen moments."""

import pytest

from ls_consensus.analysis.pipeline import ProjectModel
from ls_consensus.labelstudio.client import Client, RefusedError
from ls_consensus.labelstudio.pull import finish
from ls_consensus.labelstudio.state import read_state
from ls_consensus.labelstudio.tasks import patch_task, read_task
from ls_consensus.labelstudio.writeback import sender
from ls_consensus.labelstudio.writeback.reconciler import Reconciler
from tests.support.build import item, transcript
from tests.support.crashes import crash_on
from tests.support.live import COLUMNS, FOX, gold, text_project


@pytest.fixture
def server(label_studio):
    return Client(label_studio.url, label_studio.token)


def fitted_reconciler(server, project):
    reconciler = Reconciler(server, read_state(server, project.id))
    finish(reconciler.pull())
    reconciler.refit()
    return reconciler


def test_a_submit_overtakes_a_bulk_write_with_no_refit_and_no_duplicate(label_studio, new_project, server):
    anna, ben = label_studio.annotators(2)
    project, ids = text_project(new_project, *[[(anna, FOX), (ben, FOX)]] * 2)
    reconciler = fitted_reconciler(server, project)
    fit, bulk = reconciler.planner.fit, reconciler.push()
    next(bulk)
    assert list(reconciler.pending) == ids

    for who in (anna, ben):
        who.submit(ids[0], [transcript("second thoughts")])
    reconciler.invalidate([ids[0]])
    finish(reconciler.push([ids[0]]))
    assert [gold(task) for task in project.tasks()] == ["second thoughts", None]

    finish(bulk)
    assert [gold(task) for task in project.tasks()] == ["second thoughts", FOX]
    assert reconciler.planner.fit is fit
    assert {what for what in reconciler.sender.written if "predictions" in what} == {"predictions added"}


def test_a_task_on_which_the_analysis_fails_holds_up_no_other(label_studio, new_project, server, monkeypatch):
    anna, ben = label_studio.annotators(2)
    project, ids = text_project(new_project, [(anna, FOX)], [(anna, FOX)])
    reconciler, assess = fitted_reconciler(server, project), ProjectModel.assess

    def faulty(self, tasks):
        if any(task.id == ids[0] for task in tasks):
            raise ZeroDivisionError
        return assess(self, tasks)

    monkeypatch.setattr(ProjectModel, "assess", faulty)
    for id in ids:
        ben.submit(id, [transcript(FOX)])
    reconciler.invalidate(ids)
    finish(reconciler.push())

    assert [gold(task) for task in project.tasks()] == [None, FOX]
    assert list(reconciler.failures) == [ids[0]]


def test_a_task_on_which_the_fit_crashes_holds_up_no_other(label_studio, new_project, cli, monkeypatch):
    anna, ben = label_studio.annotators(2)
    project, ids = text_project(new_project, *[[(anna, FOX), (ben, FOX)]] * 3)
    crash_on(monkeypatch, [ids[1]])

    told = cli("sync", project, status=3)

    assert f"Task {ids[1]} failed. The analysis failed (ZeroDivisionError" in told
    assert [gold(task) for task in project.tasks()] == [FOX, None, FOX]


def test_a_task_that_the_server_cannot_serve_stops_no_first_pull(
    label_studio, new_project, server, monkeypatch
):
    (anna,) = label_studio.annotators(1)
    project, ids = text_project(new_project, *[[(anna, FOX)]] * 7)
    call = server.call

    def faulty(*arguments, **query):
        reply = call(*arguments, **query)
        if query.get("fields") == "all" and any(task["id"] == ids[3] for task in reply["tasks"]):
            raise RefusedError("It broke.", 500)
        return reply

    monkeypatch.setenv("CONSENSUS_PAGE_SIZE", "2")
    monkeypatch.setattr(server, "call", faulty)
    reconciler = fitted_reconciler(server, project)

    assert sorted(reconciler.mirror.cached) == ids[:3] + ids[4:]
    assert reconciler.failures == {ids[3]: "It broke."}


def test_a_submit_that_our_patch_overwrote_is_counted_again(label_studio, new_project, server):
    anna, ben = label_studio.annotators(2)
    project, (task_id,) = text_project(new_project, [(anna, FOX)], maximum_annotations=2)
    state, task = read_state(server, project.id), read_task(server, project.id, task_id)
    ben.submit(task_id, [transcript(FOX)])

    # The server saves the row as it was before that submit.
    patch_task(server, state, task, {"meta": {"a": 1}, "is_labeled": False, "total_annotations": 1})

    task = project.task(task_id)
    assert (task["meta"], task["is_labeled"], task["total_annotations"]) == ({"a": 1}, True, 2)


def test_columns_that_deleting_tasks_unlisted_come_back(label_studio, new_project, cli):
    anna, ben = label_studio.annotators(2)
    project, ids = text_project(new_project, *[[(anna, FOX), (ben, FOX)]] * 2)
    cli("sync", project)
    selection = {"selectedItems": {"all": False, "included": ids[:1]}}
    label_studio.call("POST", "/api/dm/actions", selection, id="delete_tasks", project=project.id)

    def listed():
        columns = label_studio.call("GET", "/api/dm/columns", project=project.id)["columns"]
        return {column["id"] for column in columns}.intersection(COLUMNS)

    assert listed() < set(COLUMNS)
    cli("sync", project)
    assert listed() == set(COLUMNS)


def test_predictions_that_an_import_silently_drops_are_added_one_by_one(
    label_studio, new_project, cli, requests_made
):
    config = """<View><Text name="item" value="$text"/>
        <Choices name="answer" toName="item" allowNested="true">
        <Choice value="Bird"><Choice value="Owl"/></Choice></Choices></View>"""
    answer = [item("choices", {"choices": [["Bird", "Owl"]]})]
    votes = [{"completed_by": who.id, "result": answer} for who in label_studio.annotators(2)]
    project = new_project(config, [{"data": {"text": "t"}, "annotations": votes}] * 2)

    assert "Predictions added: 2," in cli("sync", project)

    assert [len(task["predictions"]) for task in project.tasks()] == [1, 1]
    assert requests_made.count(("POST", "api/predictions/")) == 2


@pytest.mark.parametrize(("harmless", "at_work", "singly"), [(2, False, 0), (2, True, 3), (3, True, 0)])
def test_a_large_project_gets_no_import_while_people_annotate(
    label_studio, new_project, server, requests_made, monkeypatch, harmless, at_work, singly
):
    monkeypatch.setattr(sender, "_HARMLESS_RECOUNT", harmless)
    project, _ = text_project(new_project, *[[(who, FOX) for who in label_studio.annotators(2)]] * 3)
    reconciler = fitted_reconciler(server, project)
    if at_work:
        reconciler.sender.note_submit()
    finish(reconciler.push())

    assert [gold(task) for task in project.tasks()] == [FOX] * 3
    assert requests_made.count(("POST", "api/predictions/")) == singly


def test_an_edit_between_a_bulk_write_and_its_reading_back_is_seen(label_studio, new_project, server):
    anna, ben = label_studio.annotators(2)
    project, ids = text_project(new_project, *[[(anna, FOX), (ben, FOX)]] * 12)
    reconciler = fitted_reconciler(server, project)
    pushing = reconciler.push()
    while not reconciler.sender.written:
        next(pushing)

    for who in (anna, ben):
        who.submit(ids[0], [transcript("second thoughts")])
    finish(pushing)

    assert [gold(task) for task in project.tasks()] == ["second thoughts"] + [FOX] * 11
