"""The alternative annotator test (Calderon, Reichart and Dror, ACL 2025): can a model replace a person?"""

from collections.abc import Mapping
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

import numpy as np

from ls_consensus.records import Figure, Json
from ls_consensus.stats.arrays import Floats
from ls_consensus.stats.significance import benjamini_yekutieli, p_mean_below

MIN_TASKS = 30  # for one person's t-test
FALSE_DISCOVERY_RATE = 0.05
PASSING_RATE = 0.5
ADVISED_PEOPLE = 3


class PersonTest(NamedTuple):
    """The model against one person."""

    annotator: str
    tasks: int
    advantage_probability: float  # the share of tasks on which the model did at least as well
    p_value: float
    replaceable: bool


@dataclass(frozen=True, slots=True)
class AltTest:
    """One model's test on one control. Without `people` it is undefined, and `reason` says why."""

    epsilon: float
    people: tuple[PersonTest, ...]
    # Both against the other people's answers, on the same tasks.
    model_accuracy: Figure
    people_accuracy: Figure
    reason: str | None = None

    @property
    def winning_rate(self) -> float | None:
        return fmean(person.replaceable for person in self.people) if self.people else None

    @property
    def advantage_probability(self) -> float | None:
        return fmean(person.advantage_probability for person in self.people) if self.people else None

    @property
    def passed(self) -> bool | None:
        return None if self.winning_rate is None else self.winning_rate >= PASSING_RATE

    @property
    def verdict(self) -> str:
        """The outcome in one plain line."""
        if not self.people:
            return f"Cannot tell whether it can replace an annotator: {self.reason}."
        won, tested = sum(person.replaceable for person in self.people), len(self.people)
        outcome = "Can replace an annotator" if self.passed else "Not shown to replace an annotator"
        people = "1 person" if tested == 1 else f"{tested:,} people"
        caveat = f" The test is meant for {ADVISED_PEOPLE} or more." if tested < ADVISED_PEOPLE else ""
        return f"{outcome}: as good as {won:,} of {people}, within epsilon {self.epsilon:g}.{caveat}"

    def to_json(self) -> Json:
        return {
            "winning_rate": self.winning_rate,
            "advantage_probability": self.advantage_probability,
            "epsilon": self.epsilon,
            "passed": self.passed,
            "reason": self.reason,
            "verdict": self.verdict,
            "model_accuracy": self.model_accuracy.to_json(),
            "people_accuracy": self.people_accuracy.to_json(),
            "annotators": [person._asdict() for person in self.people],
        }


def compare_with_people(scores: Mapping[str, Floats], epsilon: float) -> tuple[PersonTest, ...]:
    """Test the model against each person who has enough tasks.

    Args:
        scores: For each person, a row a task: their score and the model's, against the remaining people.
        epsilon: By how large a share of tasks a person may lead, and still be replaced.
    """
    leads = {who: _leads(rows) for who, rows in sorted(scores.items()) if len(rows) >= MIN_TASKS}
    if not leads:
        return ()
    p_values = [p_mean_below(lead, epsilon) for lead in leads.values()]
    rejected = benjamini_yekutieli(np.array(p_values), FALSE_DISCOVERY_RATE).tolist()
    return tuple(
        PersonTest(who, len(lead), float((lead <= 0).mean()), p_value, replaceable)
        for (who, lead), p_value, replaceable in zip(leads.items(), p_values, rejected, strict=True)
    )


def _leads(rows: Floats) -> Floats:
    """1 where the person wins, -1 where the model does, and 0 for a tie, which counts for both."""
    person, model = rows.T
    return np.where(np.isclose(person, model, rtol=1e-9, atol=0), 0.0, np.sign(person - model))
