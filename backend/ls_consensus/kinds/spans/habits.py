"""Evidence from who did what: each annotator's misses, false alarms, boundaries and label confusions.

A rate is shrunk step by step: from a careful team's to this team's, to the person's, and to the
person's for this label or within this task.
"""

import numpy as np

from ls_consensus.kinds.spans.candidates import Candidates, Response
from ls_consensus.kinds.spans.ledger import Books, Groups, Keys, joined, logit, shrunk
from ls_consensus.stats.bootstrap import Floats
from ls_consensus.stats.ratings import sums

Features = dict[str, Floats]

# What a careful team does at a true span, by response, and how many of its spans are true.
CAREFUL = np.array([0.78, 0.04, 0.03, 0.03, 0.01, 0.11])
CAREFUL_PRECISION = 0.85
# How many spans it takes to move a rate halfway from the one above it.
TEAM, PERSON, LABEL, TASK = 12.0, 8.0, 12.0, 8.0
LEVELS = ("team", "person", "label")


class Habits:
    def __init__(self, candidates: Candidates) -> None:
        self.candidates = c = candidates
        sheet = c.sheet[c.row_candidate]
        self._exact = c.response == Response.EXACT
        known = ~np.isnan(c.truth)[c.row_candidate]
        # Spans that nobody found are never seen, so a person is measured on those that others found.
        self._found_by_others = known | (c.support[c.row_candidate] > self._exact)
        self._checked = self._exact & (known | (c.people[sheet] > 1))
        person = c.annotator[c.row_line]
        keys = {
            "team": person * np.uint64(0),
            "person": person,
            "label": joined(person, c.label[c.row_candidate]),
        }
        self._all = {level: c.groups(keys[level], sheet) for level in LEVELS}
        self._same = {level: c.groups(joined(keys[level], c.response), sheet) for level in LEVELS}
        self._relabelled = np.flatnonzero(c.response == Response.RELABELLED)
        self._confusions = self._confusion_groups(keys["label"])
        self._lines = c.groups(c.annotator, c.line_sheet), c.groups(c.annotator * np.uint64(0), c.line_sheet)

    def features(self, real: Floats, books: Books) -> Features:
        """`real` is each candidate's current probability."""
        c = self.candidates
        real = real[c.row_candidate]
        seen = real * self._found_by_others
        team, person, label, task = self._rates(
            "response", self._same, seen, seen, CAREFUL[c.response], books
        )
        precision = self._rates(
            "precision",
            self._all,
            real * self._checked,
            self._checked.astype(float),
            CAREFUL_PRECISION,
            books,
        )
        team_precision, person_precision, label_precision, task_precision = map(logit, precision)
        terms = {
            "": np.ones(len(real)),
            "team": np.log(team / CAREFUL[c.response]),
            "habit": np.log(label / team),
            "habit here": np.log(task / person),
            "team precision": team_precision - logit(np.array(CAREFUL_PRECISION)),
            "precision": label_precision - team_precision,
            "precision here": task_precision - person_precision,
        }
        cells, damping = c.row_candidate * len(Response) + c.response, np.sqrt(c.team)
        features = {}
        for name, term in terms.items():
            columns = sums(cells, term, c.count * len(Response)).reshape(-1, len(Response)).T
            for response, column in zip(Response, columns, strict=True):
                features[f"{response.name.lower()} {name}".strip()] = column / damping
                if name in ("", "team"):
                    features[f"{response.name.lower()} {name} undamped".replace("  ", " ")] = column
        rows = self._relabelled
        features["confusion"] = (
            sums(c.row_candidate[rows], self._confusion(seen[rows], books), c.count) / damping
        )
        features["overlap"] = (
            sums(c.row_candidate, c.overlap * (c.response != Response.RELABELLED), c.count) / damping
        )
        features["cut up"] = sums(c.row_candidate, c.cut_up.astype(float), c.count) / damping
        return features

    def recalls(self, real: Floats, books: Books) -> Floats:
        """How much of the truth each line's annotator gets exactly right."""
        c = self.candidates
        seen = real[c.row_candidate] * self._found_by_others
        hits, chances = (
            sums(c.row_line, amounts, len(c.annotator)) for amounts in (seen * self._exact, seen)
        )
        rate: Floats | float = CAREFUL[Response.EXACT]
        for level, groups, strength in (("team", self._lines[1], TEAM), ("person", self._lines[0], PERSON)):
            part = books.split(f"hits by {level}", groups, hits).everywhere + hits
            whole = books.split(f"chances by {level}", groups, chances).everywhere + chances
            rate = shrunk(part, whole, rate, strength)
        return shrunk(hits, chances, rate, 2 * TASK)

    def _rates(
        self,
        name: str,
        groups: dict[str, Groups],
        part: Floats,
        whole: Floats,
        prior: Floats | float,
        books: Books,
    ) -> tuple[Floats, Floats, Floats, Floats]:
        """For the team, the person, the person and label, and the person within this task."""
        parts = {level: books.split(f"{name} by {level}", groups[level], part) for level in LEVELS}
        wholes = {level: books.split(f"{name} cases by {level}", self._all[level], whole) for level in LEVELS}
        team = shrunk(parts["team"].everywhere, wholes["team"].everywhere, prior, TEAM)
        person = shrunk(parts["person"].elsewhere, wholes["person"].elsewhere, team, PERSON)
        label = shrunk(parts["label"].elsewhere, wholes["label"].elsewhere, person, LABEL)
        return team, person, label, shrunk(parts["person"].here, wholes["person"].here, person, TASK)

    def _confusion_groups(self, person_and_label: Keys) -> dict[str, tuple[Groups, Groups]]:
        c, rows = self.candidates, self._relabelled
        sheet = c.sheet[c.row_candidate[rows]]
        keys = {"team": c.label[c.row_candidate[rows]], "person": person_and_label[rows]}
        return {
            level: (c.groups(joined(key, c.given_label[rows]), sheet), c.groups(key, sheet))
            for level, key in keys.items()
        }

    def _confusion(self, seen: Floats, books: Books) -> Floats:
        """How usual it is for this person to give that label when they mistake this one."""
        rate = np.full(len(seen), 0.5)
        for level, (same, every) in self._confusions.items():
            part = books.split(f"confusion by {level}", same, seen).everywhere
            rate = shrunk(part, books.split(f"confusions by {level}", every, seen).everywhere, rate, 4.0)
        surprise: Floats = np.log(2 * rate)
        return surprise
