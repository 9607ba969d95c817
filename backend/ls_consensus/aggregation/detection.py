"""Whether something that only some people marked is really there.

A candidate is real or a decoy. Each annotator marks real ones at their hit rate and decoys at their
false-alarm rate (Dawid and Skene 1979, with two classes). A candidate that nobody marked is never
seen, so each round of EM imputes those, as in capture-recapture.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from math import prod
from typing import NamedTuple

import numpy as np

from ls_consensus.stats.arrays import Floats
from ls_consensus.stats.shrinkage import shrink

Votes = Mapping[str, bool]  # everybody who could have marked a candidate, and whether they did


class DetectionRates(NamedTuple):
    hit: float
    false_alarm: float


# A careful team, until the project shows otherwise: one mark of two is kept, one of three is not.
CAREFUL = DetectionRates(0.85, 0.1)
# How many candidates each starting point is worth.
TEAM_PRIOR = 20.0
ANNOTATOR_PRIOR = 10.0
ROUNDS = 40


@dataclass(frozen=True)
class DetectionModel:
    team: DetectionRates = CAREFUL  # which a newcomer gets
    annotators: Mapping[str, DetectionRates] = field(default_factory=dict)
    log_odds: float = 0.0  # real candidates to decoys, unseen ones included

    def rates(self, annotator: str) -> DetectionRates:
        return self.annotators.get(annotator, self.team)

    def probabilities(self, candidates: Sequence[Votes]) -> Floats:
        """That each candidate is real."""
        table = _VoteTable(candidates)
        rates = np.array([self.rates(who) for who in table.names]).reshape(-1, 2)
        return table.posterior(rates, self.log_odds)

    def missed_by_all(self, annotators: Iterable[str]) -> float:
        """The chance that none of these people marks something real."""
        return prod(1 - self.rates(who).hit for who in annotators)


def fit_detection(
    candidates: Sequence[Votes],
    known: Sequence[bool | None] | None = None,
    start: DetectionModel | None = None,
) -> DetectionModel:
    """`known` says which candidates are real, where a true answer tells. Those may have no mark.

    `start` is what is believed without data; by default, a careful team.
    """
    start = start or DetectionModel()
    truths = [None] * len(candidates) if known is None else known
    # One person's word alone says nothing about that person.
    telling = [i for i, votes in enumerate(candidates) if len(votes) > 1 or truths[i] is not None]
    if not telling:
        return start
    table = _VoteTable([candidates[i] for i in telling])
    fixed = np.array([truths[i] for i in telling], dtype=float)
    team, log_odds = np.array(start.team), start.log_odds
    rates = np.tile(team, (len(table.names), 1))
    for _ in range(ROUNDS):
        real = np.where(np.isnan(fixed), table.posterior(rates, log_odds), fixed)
        seen = np.column_stack([real, 1 - real])
        unmarked = np.exp(table.by_candidate(np.log1p(-rates)[table.annotator]))
        unmarked[fixed == 1] = 0  # a true answer lists what everybody missed
        present = seen / (1 - unmarked)
        marks = table.by_annotator(seen[table.candidate] * table.marked[:, None])
        chances = table.by_annotator(present[table.candidate])
        team = shrink(marks.sum(0), chances.sum(0), np.array(start.team), TEAM_PRIOR)
        rates = shrink(marks, chances, team, ANNOTATOR_PRIOR)
        reals, decoys = present.sum(0) + TEAM_PRIOR * np.exp([0, -start.log_odds])
        log_odds = float(np.log(reals / decoys))
    learnt = {who: DetectionRates(*row) for who, row in zip(table.names, rates.tolist(), strict=True)}
    return DetectionModel(DetectionRates(*team.tolist()), learnt, log_odds)


class _VoteTable:
    """A row for each vote."""

    def __init__(self, candidates: Sequence[Votes]) -> None:
        numbers: dict[str, int] = {}
        people = [numbers.setdefault(who, len(numbers)) for votes in candidates for who in votes]
        self.names, self.count = list(numbers), len(candidates)
        self.annotator = np.array(people, dtype=np.intp)
        self.candidate = np.repeat(np.arange(self.count), [len(votes) for votes in candidates] or 0)
        self.marked = np.array([mark for votes in candidates for mark in votes.values()], dtype=bool)

    def by_candidate(self, rows: Floats) -> Floats:
        return np.column_stack([np.bincount(self.candidate, column, self.count) for column in rows.T])

    def by_annotator(self, rows: Floats) -> Floats:
        return np.column_stack([np.bincount(self.annotator, column, len(self.names)) for column in rows.T])

    def posterior(self, rates: Floats, log_odds: float) -> Floats:
        rows = np.where(self.marked[:, None], np.log(rates)[self.annotator], np.log1p(-rates)[self.annotator])
        real, decoy = self.by_candidate(rows).T
        probabilities: Floats = np.exp(-np.logaddexp(0, decoy - real - log_odds))
        return probabilities
