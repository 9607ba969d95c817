"""From each candidate's probability, or from plain votes, to the spans and relations of the gold."""

from collections.abc import Collection, Mapping, Sequence
from itertools import compress, pairwise
from math import prod
from typing import NamedTuple

import numpy as np

from ls_consensus.aggregation.majority import Selection, by_vote
from ls_consensus.kinds.relations import RelationConsensus, relation_slots, select_relations
from ls_consensus.kinds.spans.alignment.candidates import Candidates
from ls_consensus.kinds.spans.alignment.matching import matched
from ls_consensus.kinds.spans.answer import Quotes, Span, SpanAnswer
from ls_consensus.kinds.spans.choices import ChosenSpans, chosen_spans
from ls_consensus.kinds.spans.model.scoring import SpanFeatures, SpanModel, expected_errors
from ls_consensus.options import Options
from ls_consensus.slots import Consensus
from ls_consensus.stats.arrays import Bools, Floats, sums

# However poor a project's golds are, a span that is less likely than this does not get in by itself.
LEAST_LIKELY = 0.3
SOMETHING_THERE = 0.6
# The usual F1 is reckoned among candidates. Spans that nobody marked take about a tenth off it.
SEEN = 0.9
# A rival this close to the winner is a tie: the model is not that precise.
AS_LIKELY = 0.95
_NO_CHOICE = ChosenSpans(set(), {})


class SpanSlots(NamedTuple):
    """What was decided on one task."""

    probability: Mapping[Span, float]  # of every span that somebody marked
    tied: frozenset[Span]
    relations: Sequence[RelationConsensus]
    chosen: Mapping[Span, Span | None]  # what the gold has for the spans that a reviewer decided

    def outcome(self, cluster: Sequence[Span], gold: Collection[Span]) -> tuple[list[Span], float]:
        """What the gold has of a cluster's spans, and the chance that this is right."""
        kept = sorted({own for span in cluster if (own := self.chosen.get(span) or span) in gold})
        chance = self.probability
        return kept, prod(chance[s] for s in kept) if kept else 1 - max(chance[s] for s in cluster)


def select_spans(
    table: SpanFeatures, real: Floats, model: SpanModel, options: Options, labels: Collection[str]
) -> list[Consensus[SpanAnswer]]:
    """The consensus of each answer set, given the probability that each candidate is `real`."""
    c = table.candidates
    kept, tied = by_vote(c.support, c.team, options.quorum) if options.by_vote else by_model(c, real, model)
    real, choices = real.copy(), {}
    for number, (first, last) in enumerate(pairwise(c.borders.tolist())):
        if (answer_set := table.answer_sets[number]).choices:
            ranked = [c.spans[at] for at in sorted(range(first, last), key=lambda at: -real[at])]
            gold = tuple(compress(c.spans[first:last], kept[first:last]))
            choices[number] = chosen = chosen_spans(answer_set, ranked, gold, labels)
            for at in (at for at in range(first, last) if c.spans[at] in chosen.spans):
                real[at] = kept[at] = chosen.spans[c.spans[at]] is not None
                tied[at] = False
    errors = expected_errors(table.outlook(real, kept.astype(float), model), model.weights).tolist()
    split = c.support < c.team
    sizes, disputes = (_clusters_with(flags, c) for flags in (kept | split, split))
    probability, is_kept, is_tied, agreements = real.tolist(), kept.tolist(), tied.tolist(), c.mean_f1()
    consensuses = []
    for number, (first, last) in enumerate(pairwise(c.borders.tolist())):
        answer_set, spans = table.answer_sets[number], c.spans[first:last]
        gold, ties = (
            tuple(compress(spans, is_kept[first:last])),
            frozenset(compress(spans, is_tied[first:last])),
        )
        chance = dict(zip(spans, probability[first:last], strict=True))
        keys, outcomes = choices.get(number, _NO_CHOICE)
        if outcomes:
            gold = tuple(sorted({outcomes.get(span) or span for span in gold}))
            chance |= dict.fromkeys(filter(None, outcomes.values()), 1.0)
        counts = errors[number], agreements[number], sizes[number], disputes[number], bool(ties)
        consensus = Consensus(answer_set, SpanAnswer(gold), *counts, applied=frozenset(keys))
        answers, links = answer_set.answers, []
        if any(answer.relations for answer in answers.values()):
            slots = relation_slots({who: matched(answer, gold) for who, answer in answers.items()})
            links = select_relations(consensus, slots, model.relations, options, Quotes(answers).words)
            consensus.gold = SpanAnswer(gold, tuple(sorted(arrow for link in links for arrow in link.gold)))
        consensus.alignment = SpanSlots(chance, ties, links, outcomes)
        consensuses.append(consensus)
    return consensuses


def by_model(candidates: Candidates, real: Floats, model: SpanModel) -> Selection:
    """The likeliest first, passing over its rivals. Among equals the earlier, shorter, then first label wins.

    A span raises the expected F1 once its probability is over half of the F1 that golds reach here.
    So that a dispute over the edges or the label does not lose a span, the best of several rivals
    also gets in if one of them is probably right. What everybody marked always does.
    """
    c = candidates
    one, other = c.rivals
    beats = (real[one] > real[other]) | ((real[one] == real[other]) & (one < other))
    unbeaten = np.bincount(other[beats], minlength=c.count) == 0
    kept = real > max(SEEN * model.usual_f1 / 2, LEAST_LIKELY)
    kept |= (c.support == c.team) | (unbeaten & (real + sums(one, real[other], c.count) > SOMETHING_THERE))
    contests = np.flatnonzero(beats & kept[one] & kept[other])
    contests = contests[np.lexsort((one[contests], -real[one[contests]]))]
    for winner, loser in zip(one[contests].tolist(), other[contests].tolist(), strict=True):
        if kept[winner]:
            kept[loser] = False
    level = kept[one] & beats & (real[other] >= AS_LIKELY * real[one])
    return Selection(kept, np.bincount(one[level], minlength=c.count) > 0)


def _clusters_with(flags: Bools, c: Candidates) -> list[int]:
    """How many clusters of each answer set hold a flagged candidate."""
    firsts = np.unique(c.cluster[flags], return_index=True)[1]
    counts: list[int] = np.bincount(c.answer_set[flags][firsts], minlength=len(c.answer_sets)).tolist()
    return counts
