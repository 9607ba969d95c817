"""Evidence from who did what: each annotator's misses, false alarms, boundaries and label confusions.

A rate is shrunk step by step: from a careful team's to this team's, to the person's, and to the
person's for this label or within this task.
"""

from typing import Any, NamedTuple

import numpy as np

from ls_consensus.kinds.spans.alignment.candidates import Candidates, SpanVote
from ls_consensus.kinds.spans.model.groups import ProjectSums, RowGroups
from ls_consensus.stats.arrays import Floats, logit, sums
from ls_consensus.stats.leave_one_out import Keys, combine_keys
from ls_consensus.stats.shrinkage import shrink

Features = dict[str, Floats]
Levels = dict[str, RowGroups]  # the votes, grouped at each of LEVELS

# What a careful team does at a true span, by response, and how many of its spans are true.
CAREFUL = np.array([0.78, 0.04, 0.03, 0.03, 0.01, 0.11])
CAREFUL_PRECISION = 0.85
# How many spans it takes to move a rate halfway from the one above it.
TEAM, PERSON, LABEL, TASK = 12.0, 8.0, 12.0, 8.0
LEVELS = ("team", "person", "label")
# More people than this on a task count as this many, in the same proportions.
MOST_VOICES = 7


class SpanErrorRates(NamedTuple):
    team: Floats
    person: Floats
    label: Floats  # the person's, for this label
    task: Floats  # the person's, within this task
    novelty: Floats  # from 1, when nothing is known of the team, down to 0


class AnnotatorFeatures:
    """For each candidate span, what each person's vote on it is worth, given their record."""

    def __init__(self, candidates: Candidates) -> None:
        self.candidates = c = candidates
        answer_set = c.answer_set[c.vote_candidate]
        self._exact = c.response == SpanVote.EXACT
        known = ~np.isnan(c.truth)[c.vote_candidate]
        # Spans that nobody found are never seen, so a person is measured on those that others found.
        self._found_by_others = known | (c.support[c.vote_candidate] > self._exact)
        self._checked = self._exact & (known | (c.people[answer_set] > 1))
        person = c.annotator[c.vote_answer]
        keys = {
            "team": person * np.uint64(0),
            "person": person,
            "label": combine_keys(person, c.label[c.vote_candidate]),
        }
        self._all = {level: c.groups(keys[level], answer_set) for level in LEVELS}
        self._same = {level: c.groups(combine_keys(keys[level], c.response), answer_set) for level in LEVELS}
        self._relabelled = np.flatnonzero(c.response == SpanVote.RELABELLED)
        self._confusions = self._confusion_groups(keys["label"])
        self._answers = (
            c.groups(c.annotator, c.set_of_answer),
            c.groups(c.annotator * np.uint64(0), c.set_of_answer),
        )

    def features(self, real: Floats, project: ProjectSums) -> Features:
        """`real` is each candidate's current probability."""
        c = self.candidates
        real = real[c.vote_candidate]
        seen = real * self._found_by_others
        # People's errors go together, so a vote counts for less the more of them there are.
        voices = np.minimum(c.team, MOST_VOICES)
        undamped, damped = voices / c.team, np.sqrt(voices) / c.team
        cells = c.vote_candidate * len(SpanVote) + c.response
        features = {}
        for name, term in self._terms(real, seen, project).items():
            columns = sums(cells, term, c.count * len(SpanVote)).reshape(-1, len(SpanVote)).T
            for response, column in zip(SpanVote, columns, strict=True):
                features[f"{response.name.lower()}: {name}"] = column * damped
                if name == "count":
                    features[f"{response.name.lower()}: {name}, undamped"] = column * undamped
        confusion = self._confusion(seen[self._relabelled], project)
        features["confusion"] = damped * sums(c.vote_candidate[self._relabelled], confusion, c.count)
        overlap = c.overlap * (c.response != SpanVote.RELABELLED)
        features["overlap"] = damped * sums(c.vote_candidate, overlap, c.count)
        # A lone mark stands or falls with who made it and who passed it by, so there habits count apart.
        lone = (c.support == 1) & (c.team > 1)
        names = ["exact: precision", "exact: precision here", "nothing: habit", "nothing: habit here"]
        return features | {f"{name}, for a lone vote": features[name] * lone for name in names}

    def _terms(self, real: Floats, seen: Floats, project: ProjectSums) -> Features:
        """What each vote is worth. Rates are set against the level above them.

        The team is judged by its plain agreement, and only upward. Its rates come from the gold, so by
        those a doubtful gold would discount every vote, and the next round would doubt it more.
        """
        careful, checked = CAREFUL[self.candidates.response], self._checked.astype(float)
        habit = self._rates("response", self._same, seen, seen, careful, project)
        precision = self._rates("precision", self._all, real * checked, checked, CAREFUL_PRECISION, project)
        asked = self._found_by_others.astype(float)
        agreed = self._all["team"].sums(project, "agreed", asked * self._exact).everywhere
        agreement = shrink(agreed, self._all["team"].sums(project, "asked", asked).everywhere, 0.7, TEAM)
        return {
            "count": np.ones(len(real)),
            "count in a close team": np.clip(logit(agreement), 0, 3),
            "count in a new team": habit.novelty,
            "habit": np.log(habit.label / habit.team),
            "habit here": np.log(habit.task / habit.person),
            "precision": logit(precision.label) - logit(precision.team),
            "precision here": logit(precision.task) - logit(precision.person),
        }

    def recalls(self, real: Floats, project: ProjectSums) -> Floats:
        """How much of the truth each answer's annotator gets exactly right."""
        c = self.candidates
        seen = real[c.vote_candidate] * self._found_by_others
        hits, chances = (sums(c.vote_answer, x, len(c.annotator)) for x in (seen * self._exact, seen))
        rate: Floats | float = CAREFUL[SpanVote.EXACT]
        for level, groups, strength in (
            ("team", self._answers[1], TEAM),
            ("person", self._answers[0], PERSON),
        ):
            part = groups.sums(project, f"hits by {level}", hits).everywhere + hits
            whole = groups.sums(project, f"chances by {level}", chances).everywhere + chances
            rate = shrink(part, whole, rate, strength)
        return shrink(hits, chances, rate, 2 * TASK)

    def _rates(
        self, name: str, groups: Levels, part: Floats, whole: Floats, prior: Any, project: ProjectSums
    ) -> SpanErrorRates:
        parts = {level: groups[level].sums(project, f"{name} by {level}", part) for level in LEVELS}
        wholes = {level: self._all[level].sums(project, f"{name} among {level}", whole) for level in LEVELS}
        team = shrink(parts["team"].everywhere, wholes["team"].everywhere, prior, TEAM)
        person = shrink(parts["person"].elsewhere, wholes["person"].elsewhere, team, PERSON)
        label = shrink(parts["label"].elsewhere, wholes["label"].elsewhere, person, LABEL)
        task = shrink(parts["person"].here, wholes["person"].here, person, TASK)
        return SpanErrorRates(team, person, label, task, TEAM / (TEAM + wholes["team"].everywhere))

    def _confusion_groups(self, person_and_label: Keys) -> dict[str, tuple[RowGroups, RowGroups]]:
        c, rows = self.candidates, self._relabelled
        answer_set = c.answer_set[c.vote_candidate[rows]]
        keys = {"team": c.label[c.vote_candidate[rows]], "person": person_and_label[rows]}
        return {
            level: (c.groups(combine_keys(key, c.given_label[rows]), answer_set), c.groups(key, answer_set))
            for level, key in keys.items()
        }

    def _confusion(self, seen: Floats, project: ProjectSums) -> Floats:
        """How usual it is for this person to give that label when they mistake this one."""
        rate = np.full(len(seen), 0.5)
        for level, (same, every) in self._confusions.items():
            part = same.sums(project, f"confusion by {level}", seen).everywhere
            rate = shrink(part, every.sums(project, f"confusions by {level}", seen).everywhere, rate, 4.0)
        surprise: Floats = np.log(2 * rate)
        return surprise
