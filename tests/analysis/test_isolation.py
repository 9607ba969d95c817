import pytest

from ls_consensus import InputError, Options, analyze
from ls_consensus.analysis.isolation import fit_around_faults
from tests.support.build import project, transcribed
from tests.support.crashes import crash_on

TASKS = [transcribed(id, f"line {id} of many", f"line {id} of any", "line of many") for id in range(30)]


@pytest.mark.parametrize("faulty", [[0], [29], [3, 4, 17]])
def test_the_other_tasks_get_the_result_of_a_project_without_the_faulty_ones(monkeypatch, faulty):
    expected = analyze(project(*(task for task in TASKS if task["id"] not in faulty)))
    crash_on(monkeypatch, faulty)

    result = fit_around_faults(project(*TASKS), Options())[1]

    assert result.to_json()["tasks"] == expected.to_json()["tasks"]
    assert [(problem.code, problem.task) for problem in result.problems] == [
        ("analysis_failed", id) for id in faulty
    ]


def test_a_fault_that_every_task_sets_off_is_raised(monkeypatch):
    crash_on(monkeypatch, range(30))
    with pytest.raises(ZeroDivisionError):
        fit_around_faults(project(*TASKS), Options())


def test_bad_options_are_blamed_on_no_task():
    with pytest.raises(InputError, match="--controls names 'other'"):
        fit_around_faults(project(*TASKS[:3]), Options(controls=["other"]))
