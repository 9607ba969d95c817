import gc
import weakref

import numpy as np
import pytest

from ls_consensus.analysis.pipeline import fit
from ls_consensus.stopping.belief import last_changes
from ls_consensus.stopping.dynamics import KNOTS, Dynamics, Transition
from tests.support.build import project, transcribed

WORDS = "the ferry leaves the north pier at seven every morning"
FIRST, SECOND = WORDS.replace("north pier", "nor peer"), WORDS.replace("seven every", "eleven very")


def expecting(share_left):
    return Dynamics([Transition(KNOTS * (1 - share_left), np.outer(KNOTS, [share_left]), np.zeros(5))] * 6)


def pace(texts, tasks, share_left):
    fitted, _ = fit(project(*(transcribed(id, *texts) for id in range(tasks))))
    return fitted.stopping["answer"].pace(expecting(share_left))


def test_the_pace_follows_how_fast_a_project_settles():
    settling = FIRST, SECOND, WORDS, WORDS, WORDS
    worsening = WORDS, WORDS, FIRST, SECOND, FIRST
    assert pace(settling, 60, share_left=0.99) > 1.2
    assert pace(worsening, 60, share_left=0.5) < 0.8


def test_a_project_with_little_history_goes_at_the_usual_pace():
    assert pace((FIRST, SECOND), 60, share_left=0.5) == 1
    assert pace((FIRST, SECOND, WORDS), 1, share_left=0.5) == pytest.approx(1, abs=0.1)


def test_the_last_answers_effect_on_the_gold_is_observed_in_arrival_order():
    _, result = fit(project(transcribed(1, FIRST, WORDS, WORDS, WORDS), transcribed(2, WORDS, FIRST)))
    control_result = result.controls["answer"]
    settled, split = control_result.by_task().values()
    changes = [
        last_changes(
            control_result.kind, control_result.model, [parts], {parts[0].answer_set.task.id: list(order)}
        )[0]
        for parts, order in ((settled, "1234"), (split, "12"), (split, "21"))
    ]
    assert changes[0] == 0
    assert changes[1] + changes[2] == pytest.approx(0.2)


def test_what_is_kept_of_a_fit_does_not_hold_the_whole_project():
    fitted, result = fit(project(transcribed(1, FIRST, SECOND, WORDS)))
    control_result = weakref.ref(result.controls["answer"])
    del result
    gc.collect()
    assert (control_result(), len(fitted.assess(project(transcribed(2, FIRST, WORDS)).tasks))) == (None, 1)
