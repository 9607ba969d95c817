"""The annotator model on simulated crowds and on the public sets."""

from statistics import mean

import numpy as np
import pytest

from benchmarks.choices import real
from benchmarks.choices.crowds import CROWDS
from benchmarks.choices.scoring import calibration_error, majority_accuracy
from ls_consensus.aggregation.dawid_skene.model import fit_labels
from ls_consensus.stats.ratings import Ratings
from tests.support.shared import needs_shared


def fitted(units):
    return fit_labels(Ratings.of(units), range(len(units)))


@pytest.mark.parametrize("shape", CROWDS)
def test_never_well_below_the_majority_and_roughly_calibrated(shape):
    units, truths, stated, right = [], [], [], []
    for seed in range(max(2, min(40, 1000 // CROWDS[shape].tasks))):
        drawn, true = CROWDS[shape].draw(7000 + seed)
        posterior = fitted(drawn)[1]
        candidates = posterior.candidates
        best = candidates.best(posterior.probability * (candidates.votes > 0))
        stated += posterior.probability[best].tolist()
        right += (np.array(candidates.ratings.values)[candidates.label[best]] == true).tolist()
        units, truths = units + drawn, truths + true
    assert 100 * mean(right) > majority_accuracy(units, truths) - 1.5
    assert calibration_error(stated, right) < 10


def test_judging_agrees_with_fitting_alone_or_among_newcomers_and_new_labels():
    units, _ = CROWDS["forty tasks"].draw(0)
    model, posterior = fitted(units)
    again = model.judge(Ratings.of([{"new": 9, "0": 1}, units[7]]), ["another", 7])
    assert again.of(1) == posterior.of(7)
    assert set(again.of(0)) == {1, 9}


def test_the_hard_cases_of_a_common_label_are_not_taken_for_a_rare_one():
    """A quarter of the negatives mislead people 40% of the time. Plain Dawid-Skene hands them over."""
    rng = np.random.default_rng(0)
    truths = (rng.random(1500) < 0.15) * 1
    yes = np.where(truths, 0.85, np.where(rng.random(1500) < 0.25, 0.4, 0.02))
    units = [{str(who): int(rng.random() < p) for who in rng.permutation(12)[:7]} for p in yes]
    model, posterior = fitted(units)
    assert (
        100 * ((posterior.probability[1::2] > 0.5) == truths).mean() > majority_accuracy(units, truths) - 0.3
    )
    assert len(model.belief) == 3
    assert model.judge(Ratings.of(units[5:6]), [5]).of(0) == pytest.approx(posterior.of(5))
    renamed = [{f"p{99 - int(who)}": label for who, label in unit.items()} for unit in reversed(units)]
    assert fitted(renamed)[1].of(1499) == pytest.approx(posterior.of(0))


def test_a_unit_cannot_vouch_for_its_own_answers():
    model, _ = fitted([{"a": 0, "b": 0, "c": 0, "d": 1}, {"x": 1, "y": 1, "z": 1, "w": 0}])
    ratings = Ratings.of([{"a": 0, "d": 1}])
    assert model.judge(ratings, ["another"]).of(0)[0] > 0.55
    assert model.judge(ratings, [0]).of(0)[0] == pytest.approx(0.5, abs=0.05)


@needs_shared
@pytest.mark.slow
def test_targets_on_the_public_sets():
    accuracies = []
    for name in real.SETS:
        control_result, truths = real.load(f"choices-{name}")
        accuracies.append(
            100 * mean(v.gold == true for v, true in zip(control_result.consensuses, truths, strict=True))
        )
        assert (
            accuracies[-1]
            > majority_accuracy([answer_set.answers for answer_set in control_result.answer_sets], truths) - 1
        )
        assert mean(real.lead_with_three(control_result, truths, seed) for seed in range(5)) > -1
    assert mean(accuracies) >= 87.5
    for name, published in real.EBCC.items():
        control_result, truths = real.load(f"choices-{name}")
        right = [c.gold == true for c, true in zip(control_result.consensuses, truths, strict=True)]
        assert round(100 * mean(right), 1) >= published
    control_result, truths = real.load("numbers-emotion")
    assert (
        mean(abs(v.gold - true) for v, true in zip(control_result.consensuses, truths, strict=True)) <= 10.41
    )
