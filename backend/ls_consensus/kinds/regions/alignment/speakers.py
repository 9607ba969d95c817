"""Labels that only mean "the first speaker" and "the second", matched up to renaming."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import lap
import numpy as np

from ls_consensus.kinds.regions.alignment.table import Answers, RegionTable, by_content
from ls_consensus.kinds.regions.region import Regions, content
from ls_consensus.stats.arrays import Floats, Ints

Labels = tuple[str, ...]


def in_common_names(answers: Answers) -> Answers:
    """Rename each person's labels so that the same label overlaps the most.

    The names are those that most people used.
    """
    names = sorted({region.labels for answer in answers.values() for region in answer} - {()})
    if len(names) < 2 or len(answers) < 2:
        return answers
    people = by_content(answers)
    shared = _shared_area(answers, names)
    renaming = np.tile(np.arange(len(names)), (len(people), 1))
    # Whoever has the most in common with the others starts, and a second round lets all settle.
    order = np.argsort(-shared.sum(axis=(1, 2, 3)), kind="stable").tolist()
    for turn, person in enumerate(order * 2):
        gain = np.zeros((len(names), len(names)))
        for other in order[:turn]:
            gain[:, renaming[other]] += shared[person, other]
        renaming[person] = _best_renaming(gain)
    used = np.zeros((len(names), len(names)))
    for person, who in enumerate(people):
        own = sorted({names.index(region.labels) for region in answers[who] if region.labels})
        used[renaming[person, own], own] += 1
    common = _best_renaming(used)[renaming].tolist()
    renamed = {
        who: _renamed(answers[who], {old: names[new] for old, new in zip(names, row, strict=True)})
        for who, row in zip(people, common, strict=True)
    }
    return {who: renamed[who] for who in answers}


def _shared_area(answers: Answers, names: Sequence[Labels]) -> Floats:
    """By two people and a label of each."""
    table = RegionTable([answers])
    place = {name: number for number, name in enumerate(names)}
    label = np.array([place.get(region.labels, -1) for region in table.regions], dtype=int)
    # An instant has no area of its own.
    area = np.array([region.outline.area or 1 for region in table.regions])
    pairs = table.between.where((label[table.between.first] >= 0) & (label[table.between.second] >= 0))
    shared = np.zeros((len(answers), len(answers), len(names), len(names)))
    cell = table.owner[pairs.first], table.owner[pairs.second], label[pairs.first], label[pairs.second]
    np.add.at(shared, cell, pairs.of_first * area[pairs.first])
    return shared + shared.transpose(1, 0, 3, 2)


def _best_renaming(gain: Floats) -> Ints:
    """A label keeps its name unless another gains something."""
    staying = np.eye(len(gain)) * (gain.max() or 1) * 1e-6
    return np.asarray(lap.lapjv(-(gain + staying))[1], dtype=np.intp)


def _renamed(answer: Regions, names: Mapping[Labels, Labels]) -> Regions:
    return tuple(sorted((replace(r, labels=names.get(r.labels, r.labels)) for r in answer), key=content))
