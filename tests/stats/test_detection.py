import numpy as np
import pytest

from ls_consensus.aggregation.detection import DetectionModel, fit_detection


def simulated(hits, false_alarms, count=1500):
    rng = np.random.default_rng(0)
    real = rng.random(count) < 0.5
    marks = rng.random((count, len(hits))) < np.where(real[:, None], hits, false_alarms)
    seen = marks.any(1)
    return [dict(zip("abcde", row, strict=False)) for row in marks[seen].tolist()], real[seen]


def test_with_nothing_learnt_one_mark_of_two_is_kept_and_one_of_three_is_not():
    two, three = DetectionModel().probabilities(
        [{"a": True, "b": False}, {"a": True, "b": False, "c": False}]
    )
    assert two > 0.5 > three


def test_rates_are_recovered_although_unmarked_candidates_are_never_seen():
    hits, false_alarms = [0.9, 0.5, 0.4, 0.6, 0.7], [0.05, 0.02, 0.05, 0.4, 0.05]
    candidates, real = simulated(hits, false_alarms)
    model = fit_detection(candidates)
    assert [model.rates(who).hit for who in "abcde"] == pytest.approx(hits, abs=0.06)
    assert max("abcde", key=lambda who: model.rates(who).false_alarm) == "d"
    assert model.probabilities(candidates).mean() == pytest.approx(real.mean(), abs=0.03)
    assert model.missed_by_all("bc") == pytest.approx(0.3, abs=0.06)


def test_true_answers_teach_what_votes_cannot():
    candidates = [{"a": True, "b": False}] * 30 + [{"a": False, "b": True}] * 30
    model = fit_detection(candidates, [True] * 30 + [False] * 30)
    by_a, by_b = model.probabilities([candidates[0], candidates[-1]])
    assert by_a > 0.8 > 0.2 > by_b


def test_lone_answers_teach_nothing():
    assert fit_detection([{"a": True}] * 50) == DetectionModel()
    assert len(DetectionModel().probabilities([])) == 0
