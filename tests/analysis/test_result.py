import pickle
from dataclasses import replace

import pytest

from ls_consensus import InputError, analyze
from ls_consensus.analysis.pipeline import fit
from ls_consensus.faults import find_faults
from ls_consensus.records import Prediction, Problem
from tests.support.build import project
from tests.support.crowd import crowd


@pytest.fixture(scope="module")
def result():
    built = crowd("choices", tasks=6, overlap=3, slips=(0.25, 0.4))
    first, *rest = built.tasks
    predicted = first._replace(predictions=(Prediction(1, "v1", first.annotations[0].items),))
    return analyze(replace(built, tasks=(predicted, *rest), problems=(Problem("made_up", "A problem."),)))


@pytest.mark.parametrize("table", ["tasks", "annotators", "models", "problems"])
def test_frames_and_attributes_hold_what_the_document_does(result, table):
    entries, frame = result.to_json()[table], result.to_frame(table)
    keys = [key for key in entries[0] if key != "controls"]
    assert frame[keys].to_dict("records") == [{key: entry[key] for key in keys} for entry in entries]
    assert list(analyze(project()).to_frame(table)) == keys
    assert all(hasattr(getattr(result, table)[0], key) for key in entries[0])


def test_scores_are_columns(result):
    accuracy = result.annotators[0].controls["answer"]["gold"]["accuracy"]
    row = result.to_frame("annotators").iloc[0]
    assert row[["answer.gold.accuracy", "answer.gold.accuracy.low"]].tolist() == [
        accuracy.value,
        accuracy.interval[0],
    ]


def test_an_unknown_table_is_refused(result):
    with pytest.raises(InputError, match="Choose from: tasks, annotators"):
        result.to_frame("people")


def test_reprs_fit_on_a_line(result):
    shown = result, result.tasks[0], result.annotators[0], result.models[0], result.controls["answer"]
    assert max(len(repr(each)) for each in shown) < 80


def test_a_result_can_be_pickled(result):
    assert pickle.loads(pickle.dumps(result)).to_json() == result.to_json()


@pytest.mark.parametrize("kind", ["choices", "numbers", "text", "spans", "regions"])
def test_a_fitted_model_gives_the_whole_result_again(kind):
    built = crowd(kind, tasks=6, overlap=3, slips=(0.25, 0.4))
    fitted, first = fit(built)
    again = fitted.analyze(built)
    assert [(task.gold, task.decision) for task in again.tasks] == [(t.gold, t.decision) for t in first.tasks]
    assert [person.to_json() for person in again.annotators] == [
        person.to_json() for person in first.annotators
    ]


def test_bisection_names_the_failing_items_and_does_the_rest_once():
    done = []
    found = find_faults([3, 0, 1, 2, 0], lambda some: done.extend([6 // n for n in some]), ZeroDivisionError)
    assert ([item for item, _ in found], done) == ([0, 0], [2, 6, 3])
