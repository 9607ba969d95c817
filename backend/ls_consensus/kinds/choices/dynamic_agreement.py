"""Agreement on choices whose options differ from task to task."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from ls_consensus.agreement.categorical import answer_ratings, nominal_agreement
from ls_consensus.agreement.per_label import label_figures
from ls_consensus.agreement.stratified import stratified_figures
from ls_consensus.agreement.summary import Agreement
from ls_consensus.kinds.choices.codec import PATH_SEPARATOR, Path
from ls_consensus.kinds.choices.offered import by_place
from ls_consensus.kinds.choices.trees import Chosen, nodes_of
from ls_consensus.records import Figure, RecordId
from ls_consensus.slots import AnswerSet
from ls_consensus.stats.arrays import numbered
from ls_consensus.stats.ratings import Ratings

# Options that this many tasks share are known by their labels, wherever each task puts them.
_SHARED_OPTIONS = 10
_MOST_LABELS = 200  # that get figures of their own
_SINGLE = "Each task has options of its own, so chance agreement is drawn from each task's options only."
_SEVERAL = (
    "Each task has options of its own, so the figures compare ticks, over the options that were offered."
)

Ticks = tuple[Path, RecordId, Mapping[str, int]]  # an option on a task, and each person's 0 or 1


def single_agreement(
    answer_sets: Sequence[AnswerSet[str]], options: Sequence[list[Path]], seed: int
) -> Agreement:
    """Tasks are alike if they offer the same options, or else as many, then known by their place."""
    sharing = Counter(map(frozenset, options))
    strata: list[tuple[int, frozenset[Path] | None]] = []
    placed = []
    for answer_set, own in zip(answer_sets, options, strict=True):
        shared = sharing[frozenset(own)] >= _SHARED_OPTIONS
        labels = [path[0] for path in (sorted(own) if shared else own)]
        placed.append(
            by_place(answer_set, list(dict.fromkeys([*labels, *sorted(answer_set.answers.values())])))
        )
        strata.append((len(own), frozenset(own) if shared else None))
    ratings = answer_ratings(placed, range(1 + max(max(s.answers.values()) for s in placed)), seed)
    distinct, stratum = numbered(strata)
    plain = nominal_agreement(ratings)
    ticks = _ticks(
        answer_sets, options, [{w: frozenset([(a,)]) for w, a in s.answers.items()} for s in answer_sets]
    )
    return replace(
        plain,
        figures={**plain.figures, **stratified_figures(ratings, stratum, [width for width, _ in distinct])},
        labels=_label_figures(ticks, seed),
        notes=(*plain.notes, _SINGLE),
    )


def tick_agreement(
    answer_sets: Sequence[AnswerSet[Chosen]], options: Sequence[list[Path]], seed: int
) -> Agreement:
    """Each option that a task offered is a unit, with a yes or a no from everybody."""
    ticks = _ticks(answer_sets, options, [answer_set.answers for answer_set in answer_sets])
    plain = nominal_agreement(_ratings(ticks, seed))
    return replace(plain, labels=_label_figures(ticks, seed), notes=(*plain.notes, _SEVERAL))


def _ticks(
    answer_sets: Sequence[AnswerSet[Any]],
    options: Sequence[list[Path]],
    chosen: Sequence[Mapping[str, Chosen]],
) -> list[Ticks]:
    return [
        (node, answer_set.task.id, {who: int(node in nodes_of(answer)) for who, answer in answers.items()})
        for answer_set, own, answers in zip(answer_sets, options, chosen, strict=True)
        for node in dict.fromkeys([*own, *sorted(nodes_of(frozenset().union(*answers.values())))])
    ]


def _ratings(ticks: Sequence[Ticks], seed: int) -> Ratings:
    return Ratings.of([votes for _, _, votes in ticks], [task for _, task, _ in ticks], seed, [0, 1])


def _label_figures(ticks: Sequence[Ticks], seed: int) -> dict[str, dict[str, Figure]]:
    """Over the tasks that offer the label, for the commonest of those that several tasks offer."""
    offering: dict[Path, list[Ticks]] = {}
    for entry in ticks:
        offering.setdefault(entry[0], []).append(entry)
    common = sorted(
        (node for node in offering if len(offering[node]) > 1), key=lambda n: (-len(offering[n]), n)
    )
    return {
        PATH_SEPARATOR.join(node): label_figures(_ratings(offering[node], seed), 2)[1]
        for node in sorted(common[:_MOST_LABELS])
    }
