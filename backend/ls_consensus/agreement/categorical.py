"""The agreement figures of a control whose answers are whole values: labels, sets or numbers."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ls_consensus.agreement.alpha import alpha, ordinal_alpha
from ls_consensus.agreement.coefficients import NOMINAL, fleiss_kappa, gwet_ac, percent
from ls_consensus.agreement.cohen import Pairs
from ls_consensus.agreement.distances import Distance, Linear, Quadratic, RatioDistance
from ls_consensus.agreement.per_label import confusion, label_figures
from ls_consensus.agreement.summary import MAX_PAIRS, Agreement
from ls_consensus.records import Figure
from ls_consensus.slots import AnswerSet
from ls_consensus.stats.arrays import sums
from ls_consensus.stats.ratings import Ratings

# Nearly everyone agrees, yet kappa is this much lower, and one label has this share of the answers.
_HIGH_AGREEMENT, _KAPPA_GAP, _DOMINANT_SHARE = 0.75, 0.3, 0.75
_SKEW_SENSITIVE = ("alpha", "cohen_kappa", "fleiss_kappa")


def answer_ratings(answer_sets: Sequence[AnswerSet[Any]], values: Sequence[Any], seed: int) -> Ratings:
    """The answers as a table for the coefficients. `values` are the control's; `seed` is for intervals."""
    tasks = (
        [answer_set.task.id for answer_set in answer_sets]
        if answer_sets and (answer_sets[0].region or answer_sets[0].repeat)
        else None
    )
    return Ratings.of([answer_set.answers for answer_set in answer_sets], tasks, seed, values)


def nominal_agreement(ratings: Ratings, graded: Mapping[str, Distance] | None = None) -> Agreement:
    """Figures for values that are equal or not. `graded` names further kappas."""
    pairs = Pairs(ratings)
    kappas = {"cohen_kappa": NOMINAL, **(graded or {})}
    figures = {
        "alpha": alpha(ratings),
        "percent": percent(ratings),
        "cohen_kappa": pairs.kappa(),
        "fleiss_kappa": fleiss_kappa(ratings),
        "gwet_ac": gwet_ac(ratings),
        **{name: pairs.kappa(distance) for name, distance in (graded or {}).items()},
    }
    return Agreement(figures, pairs=pairs.each(kappas, MAX_PAIRS), details={"level": "nominal"})


def ordered_agreement(ratings: Ratings, positions: Sequence[float], level: str) -> Agreement:
    """Figures for a scale. `positions` ascend, and values beyond them, as "N/A", are off the scale."""
    quadratic, linear = Quadratic(positions), Linear(positions)
    graded = {"weighted_kappa": quadratic, "weighted_kappa_linear": linear}
    if len(positions) == len(ratings.values):
        on_scale, plain = ratings, nominal_agreement(ratings, graded)
    else:
        on_scale = ratings.only(len(positions))
        plain = _with_kappas(nominal_agreement(ratings), Pairs(on_scale), graded)
    alphas = {
        "nominal": plain.figures["alpha"],
        "ordinal": ordinal_alpha(on_scale),
        "interval": alpha(on_scale, quadratic),
    }
    if level == "ratio":
        alphas[level] = alpha(on_scale, RatioDistance(np.maximum(positions, 0)))
        if min(positions, default=0) < 0:
            alphas[level] = Figure(None, on_scale.shared_tasks, reason="negative values have no ratio")
    figures = {
        **plain.figures,
        "alpha": alphas[level],
        "gwet_ac": gwet_ac(on_scale, quadratic),
        "gwet_ac2_linear": gwet_ac(on_scale, linear),
        "gwet_ac1": plain.figures["gwet_ac"],
        **{f"alpha_{other}": figure for other, figure in alphas.items() if other != level},
    }
    return replace(plain, figures=figures, details={"level": level})


def with_labels(agreement: Agreement, ratings: Ratings, names: Sequence[str]) -> Agreement:
    """Adds each value's own figures and the confusion matrix."""
    return replace(
        agreement,
        labels=dict(zip(names, label_figures(ratings, len(names)), strict=True)),
        confusion={(names[one], names[other]): count for (one, other), count in confusion(ratings).items()},
    )


def with_skew_note(agreement: Agreement, ratings: Ratings, names: Sequence[str]) -> Agreement:
    """Says so where one common value makes kappa low although nearly everyone agrees."""
    agreed, kappa = agreement.figures["percent"].value, agreement.figures["fleiss_kappa"].value
    if agreed is None or kappa is None or agreed < _HIGH_AGREEMENT or agreed - kappa < _KAPPA_GAP:
        return agreement
    counts = sums(ratings.value, None, len(names))
    share = counts.max() / counts.sum()
    if share < _DOMINANT_SHARE:
        return agreement
    note = (
        f"People agree {agreed:.0%} of the time, but the labels are skewed: {share:.0%} of the answers are "
        f"{names[int(counts.argmax())]!r}. That prevalence makes kappa and alpha low, since chance would "
        "agree nearly as often. Report Gwet's AC and the rare labels' own figures beside them."
    )
    figures = {
        name: replace(figure, note=note) if name in _SKEW_SENSITIVE and figure.value is not None else figure
        for name, figure in agreement.figures.items()
    }
    return replace(agreement, figures=figures, notes=(*agreement.notes, note))


def _with_kappas(agreement: Agreement, pairs: Pairs, graded: Mapping[str, Distance]) -> Agreement:
    each = pairs.each(graded, MAX_PAIRS)
    return replace(
        agreement,
        figures={**agreement.figures, **{name: pairs.kappa(distance) for name, distance in graded.items()}},
        pairs={
            pair: {**figures, **{name: each[pair][name] for name in graded if pair in each}}
            for pair, figures in agreement.pairs.items()
        },
    )
