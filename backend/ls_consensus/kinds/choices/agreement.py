"""Agreement on sets of labels and on paths in a tree."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from ls_consensus.agreement.alpha import alpha
from ls_consensus.agreement.categorical import nominal_agreement, with_skew_note
from ls_consensus.agreement.distances import MAX_COMPARISONS, Jaccard, Masi
from ls_consensus.agreement.per_label import confusion, label_figures
from ls_consensus.agreement.summary import Agreement
from ls_consensus.errors import InputError
from ls_consensus.kinds.choices.binary_votes import SetTable
from ls_consensus.kinds.choices.codec import PATH_SEPARATOR, Path, is_tree
from ls_consensus.options import Options
from ls_consensus.records import Control
from ls_consensus.stats.ratings import Ratings

_SAMPLED = "There are so many distinct answers that alpha's chance term is taken from an even sample of them."


def check_no_scale(control: Control, options: Options) -> None:
    ordered = any(entry.partition("=")[0] == control.name for entry in (*options.scale, *options.level))
    if ordered and options.level_of(control.name) != "nominal":
        raise InputError(f"{control.name!r} takes several choices or nested ones, which form no scale.")


def set_agreement(
    table: SetTable, order: Callable[[Path], Any], control: Control, options: Options
) -> Agreement:
    """Alpha gives part credit for shared labels. The other figures compare whole answers."""
    answers, ratings, members = table.answers, table.ratings, table.members
    plain = nominal_agreement(ratings)
    alphas = {"jaccard": alpha(ratings, Jaccard(members)), "nominal": plain.figures["alpha"]}
    if not is_tree(control):
        alphas["masi"] = alpha(ratings, Masi(members))
    headline = alphas.pop("nominal" if options.level_of(control.name) == "nominal" else "jaccard")
    per_label = dict(zip(table.nodes, label_figures(ratings, len(table.nodes), table.cells()), strict=True))
    agreement = replace(
        plain,
        figures={**plain.figures, "alpha": headline, **{f"alpha_{by}": alphas[by] for by in alphas}},
        labels={PATH_SEPARATOR.join(node): per_label[node] for node in sorted(table.nodes[1:], key=order)},
        confusion=_confusion(ratings),
        details={"level": "nominal" if "jaccard" in alphas else "tree" if is_tree(control) else "set"},
        notes=(*plain.notes, _SAMPLED) if len(answers) ** 2 > MAX_COMPARISONS else plain.notes,
    )
    names = [", ".join(map(PATH_SEPARATOR.join, sorted(answer))) or "nothing" for answer in answers]
    return with_skew_note(agreement, ratings, names)


def _confusion(ratings: Ratings) -> dict[tuple[str | None, str | None], int]:
    """Shared paths agree. One path in place of another is a confusion; any other stands against nothing."""
    counts: Counter[tuple[Path, Path]] = Counter()
    for (first, second), pairs in confusion(ratings).items():
        if first > second:
            continue
        one, other = ratings.values[first], ratings.values[second]
        met = [(path, path) for path in one & other]
        if len(one - other) == len(other - one) == 1:
            met.append((min(one ^ other), max(one ^ other)))
        else:
            met += [((), path) for path in one ^ other]
        for paths in met:
            counts[paths] += pairs
    named = {}
    for paths, pairs in sorted(counts.items()):
        one, other = (PATH_SEPARATOR.join(path) or None for path in paths)
        named[one, other] = named[other, one] = pairs
    return named
