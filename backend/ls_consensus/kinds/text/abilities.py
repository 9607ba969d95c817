"""Each annotator's word error: against the truth where it is known, and else against the others."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ls_consensus.align.long_texts import word_likeness
from ls_consensus.kinds.text.batch import Batch
from ls_consensus.kinds.text.leave_one_out import leave_one_out_errors
from ls_consensus.stats.arrays import Floats, Ints, numbered, sums
from ls_consensus.stats.leave_one_out import LeaveOneOutSums
from ls_consensus.stats.shrinkage import shrink

# A newcomer starts as an average member of the project, and a new project as a typical crowd.
PRIOR_ANSWERS = 3.0
_TYPICAL_ERROR, _TYPICAL_WORTH = 0.2, 10.0
_FULL_LENGTH = 10  # words from which an answer set counts as one whole observation of ability
_TRUTH_WORTH = 10.0  # in answer sets that have only other people's votes to go by


class Ability(NamedTuple):
    """How well the writers of some answers did on other tasks. Arrays run over those answers."""

    error: Floats  # word error rate, as far as it is known
    relative: Floats  # log of that over the error of colleagues on the same answer sets
    evidence: Floats  # in answer sets

    @property
    def weight(self) -> Floats:
        """Log-odds of being right, kept above zero: two wrong people seldom write the same word."""
        return np.log1p(1 / (self.error + 0.01)) - 0.6


@dataclass(frozen=True)
class Abilities:
    """Every annotator's word errors over a project, kept so that any one task can be left out."""

    people: dict[str, int]
    records: LeaveOneOutSums  # by person: evidence, their error and their colleagues' error
    crowd: LeaveOneOutSums  # under one key: evidence and error

    def numbers(self, annotators: Sequence[str]) -> Ints:
        return np.array([self.people.get(who, -1) for who in annotators], dtype=np.intp)

    def of(self, answer_set: Ints, person: Ints) -> Ability:
        """What the other answer sets show."""
        evidence, errors, colleagues = self.records.elsewhere(answer_set, person)
        all_evidence, all_errors = self.crowd.elsewhere(answer_set, np.zeros_like(answer_set))
        crowd = shrink(all_errors, all_evidence, _TYPICAL_ERROR, _TYPICAL_WORTH)
        own, others = (shrink(total, evidence, crowd, PRIOR_ANSWERS) for total in (errors, colleagues))
        return Ability(own, np.log(own / others), evidence)


def learn_abilities(batches: Sequence[Batch], places: Sequence[Ints]) -> Abilities:
    """`places` numbers each batch's answer sets within the project."""
    abilities = _recorded([])
    # A second round lets what the truth showed about some people bear on those compared with them.
    for _ in range(
        1 + any(answer_set.truth is not None for batch in batches for answer_set in batch.answer_sets)
    ):
        abilities = _recorded([_observed(*both, abilities) for both in zip(batches, places, strict=True)])
    return abilities


class _Observations(NamedTuple):
    annotators: list[str]
    answer_set: Ints
    rate: Floats
    evidence: Floats


def _observed(batch: Batch, places: Ints, so_far: Abilities) -> _Observations:
    matrix, annotators = batch.matrix, batch.annotators
    errors, words, _ = leave_one_out_errors(
        matrix, so_far.of(places[matrix.row_set], so_far.numbers(annotators)).weight
    )
    matrix.shed()
    evidence = np.minimum(1, np.maximum(words, errors) / _FULL_LENGTH)
    further: list[tuple[int, float, float]] = []
    for number, (answer_set, alignment) in enumerate(zip(batch.answer_sets, batch.alignments, strict=True)):
        if answer_set.truth is not None:
            evidence[matrix.first_row[number] : matrix.first_row[number + 1]] = 0
            answers, true, worth = answer_set.answers, answer_set.truth.words, _TRUTH_WORTH
        elif alignment.aside and not alignment.contested:
            answers, true, worth = alignment.aside, alignment.transcripts[0].words, 1.0
        else:
            continue
        worth *= min(1, max(1, len(true)) / _FULL_LENGTH)
        annotators += answers
        further += [(number, 1 - word_likeness(text.words, true), worth) for text in answers.values()]
    more_sets, more_rates, more_evidence = np.array(further).reshape(-1, 3).T
    return _Observations(
        annotators,
        places[np.concatenate([matrix.row_set, more_sets.astype(np.intp)])],
        np.concatenate([np.minimum(1, errors / np.maximum(words, 1)), more_rates]),
        np.concatenate([evidence, more_evidence]),
    )


def _recorded(parts: Sequence[_Observations]) -> Abilities:
    people, person = numbered(who for part in parts for who in part.annotators)
    answer_set = np.concatenate([np.zeros(0, dtype=np.intp), *(part.answer_set for part in parts)])
    evidence = np.concatenate([[], *(part.evidence for part in parts)])
    errors = np.concatenate([[], *(part.evidence * part.rate for part in parts)])
    others = sums(answer_set, evidence, 0)[answer_set] - evidence
    colleagues = (sums(answer_set, errors, 0)[answer_set] - errors) / np.maximum(others, 1e-9)
    return Abilities(
        {who: number for number, who in enumerate(people)},
        LeaveOneOutSums.of(
            [
                (
                    answer_set,
                    person,
                    evidence,
                    errors,
                    evidence * np.where(others > 1e-9, colleagues, _TYPICAL_ERROR),
                )
            ],
            3,
        ),
        LeaveOneOutSums.of([(answer_set, np.zeros_like(answer_set), evidence, errors)], 2),
    )
