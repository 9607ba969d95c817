"""What a project teaches about its annotators: misses, false alarms, labels and steadiness of hand."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ls_consensus.aggregation.detection import CAREFUL, DetectionModel, fit_detection
from ls_consensus.aggregation.edits import NEW_EDITORS
from ls_consensus.kinds.regions.alignment.clusters import RegionCluster
from ls_consensus.kinds.regions.alignment.table import Answers
from ls_consensus.kinds.regions.region import Region
from ls_consensus.stats.arrays import Floats
from ls_consensus.stats.shrinkage import shrink

# Detection takes a region that few people drew for a decoy. But some objects are hard to see, and
# false alarms seldom coincide. The odds that a decoy is real after all are LONE_MARK times the team's
# false-alarm rate, which rises with such coincidences, and FURTHER_MARK times more for each further
# person who drew it. These were set on the boxes set (docs/data.md).
LONE_MARK, FURTHER_MARK = 2.5, 5.0
BY_CHANCE = 0.02  # of that rate, which scattered false alarms reach too
HARD_HIT = 0.1  # how often somebody sees a hard object
# In a small team, one person's false alarm looks just like the others' miss.
ALONE_AT_MOST = 0.7

# Until the project shows otherwise. Each is worth this many clusters.
LABEL_ACCURACY, SPREAD, PRIOR_CLUSTERS = 0.9, 0.2, 5.0
_LABEL_ROUNDS = 5


class AnnotatorMeans(NamedTuple):
    """An average by annotator, drawn toward the team's."""

    team: float
    annotators: Mapping[str, float] = {}

    def of(self, annotator: str) -> float:
        return self.annotators.get(annotator, self.team)


class TrainingCluster(NamedTuple):
    """A cluster to learn from."""

    cluster: RegionCluster
    answers: Answers
    real: bool | None = None  # where the answer set has a true answer
    truth: Region | None = None  # which is then a member too


@dataclass(frozen=True)
class RegionModel:
    """Each annotator's rates of misses, false alarms and wrong labels, and how loosely they draw."""

    detection: DetectionModel
    lone_odds: float  # that a region which one person drew, and detection rejects, is real after all
    accuracy: AnnotatorMeans  # of labels
    spread: AnnotatorMeans  # one minus the IoU with a colleague's region
    labels: int  # how many there are to choose from
    occupied: float  # the share of tasks on which there is something to draw
    relations: DetectionModel = field(default_factory=DetectionModel)
    edits: DetectionModel = NEW_EDITORS  # of people who start from a model's draft

    def chances(self, marks: Sequence[Mapping[str, bool]]) -> tuple[Floats, Floats]:
        """From who marked something and who did not: that it is there, and how many unseen it stands for."""
        counts, people = np.array([(sum(votes.values()), len(votes)) for votes in marks]).reshape(-1, 2).T
        plain = self.detection.probabilities(marks)
        plain = np.where((counts == 1) & (people > 1), np.minimum(plain, ALONE_AT_MOST), plain)
        odds = self.lone_odds * FURTHER_MARK ** np.minimum(counts - 1.0, 50)
        hard = (1 - plain) * odds / (1 + odds)
        return plain + hard, hard / ((1 - HARD_HIT) ** -people - 1)

    def weight(self, annotator: str) -> float:
        """In a fusion."""
        return 1 / max(self.spread.of(annotator), 0.01) ** 2

    def placed_well(self, cluster: RegionCluster, iou: float) -> float:
        """The chance that the cluster's fusion overlaps the true region by `iou`."""
        count = len(cluster.members)
        usual = sum(map(self.spread.of, cluster.members)) / count
        pairs = count * (count - 1) / 2
        spread = (pairs - sum(cluster.fit.values()) / 2 + usual) / (pairs + 1)
        # Averaging removes people's own jitter, but not what they all get wrong.
        off = spread * math.sqrt((1 / count + 0.5) / 2)
        return 1 / (1 + (off / max(1 - iou, 0.01)) ** 4)


def fit_model(examples: Sequence[TrainingCluster], labels: int, occupied: Sequence[bool]) -> RegionModel:
    marks = [marks_of(example.cluster, example.answers) for example in examples]
    drawn = [each for each in examples if len(each.cluster.members) > 1]
    labels = max(labels, len({r.labels for each in examples for r in each.cluster.members.values()}))
    fits = (each.cluster.fit for each in drawn)
    spreads = ((who, 1 - total / (len(fit) - 1)) for fit in fits for who, total in fit.items())
    detection = fit_detection(marks, [example.real for example in examples])
    return RegionModel(
        detection,
        _lone_odds(detection, examples),
        _label_accuracy(drawn, labels),
        _annotator_means(spreads, SPREAD),
        labels,
        (sum(occupied) + 1) / (len(occupied) + 2),
    )


def _lone_odds(detection: DetectionModel, examples: Sequence[TrainingCluster]) -> float:
    """Three people are too few to show how often decoys coincide, so there the usual rate stands."""
    telling = sum(len(each.answers) > 3 or each.real is not None for each in examples) / (len(examples) + 1)
    rate = telling * detection.team.false_alarm + (1 - telling) * CAREFUL.false_alarm
    return LONE_MARK * max(rate - BY_CHANCE, 0.005)


def marks_of(cluster: RegionCluster, answers: Answers) -> dict[str, bool]:
    marked = cluster.marked_by()
    return {who: who in marked for who in answers}


def label_chances(
    members: Mapping[str, Region], accuracy: AnnotatorMeans, labels: int
) -> dict[tuple[str, ...], float]:
    """Everybody is right at their own rate, and else picks any other label. No label is no vote."""
    given = [(who, region.labels) for who, region in members.items() if region.labels]
    others = max(labels, len({label for _, label in given})) - 1
    if not given or not others:
        return {given[0][1] if given else (): 1.0}
    scores: dict[tuple[str, ...], float] = defaultdict(float)
    for who, label in given:
        right = accuracy.of(who)
        scores[label] += max(math.log(right / (1 - right) * others), 0.01)
    top = max(scores.values())
    odds = {label: math.exp(score - top) for label, score in scores.items()}
    total = sum(odds.values()) + (others + 1 - len(scores)) * math.exp(-top)
    return {label: own / total for label, own in odds.items()}


def _label_accuracy(examples: Sequence[TrainingCluster], labels: int) -> AnnotatorMeans:
    accuracy = AnnotatorMeans(LABEL_ACCURACY)
    for _ in range(_LABEL_ROUNDS if labels > 1 else 0):
        seen = []
        for cluster, answers, _, truth in examples:
            chances = {truth.labels: 1.0} if truth else label_chances(cluster.members, accuracy, labels)
            labelled = ((who, region.labels) for who, region in cluster.members.items() if region.labels)
            seen += [(who, chances.get(label, 0.0)) for who, label in labelled if who in answers]
        accuracy = _annotator_means(seen, LABEL_ACCURACY)
    return accuracy


def _annotator_means(seen: Iterable[tuple[str, float]], prior: float) -> AnnotatorMeans:
    totals: dict[str, float] = defaultdict(float)
    counts: Counter[str] = Counter()
    for who, value in seen:
        totals[who] += value
        counts[who] += 1
    team = shrink(math.fsum(totals.values()), counts.total(), prior, PRIOR_CLUSTERS)
    return AnnotatorMeans(
        team, {who: shrink(totals[who], counts[who], team, PRIOR_CLUSTERS) for who in totals}
    )
