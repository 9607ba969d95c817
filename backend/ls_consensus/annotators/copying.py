"""Pairs of people who make the same mistakes.

Two people who copy can carry the gold, so a mistake is judged without them: it is an answer that the
rest outvote. Two excellent people among careless ones are also outvoted together now and then. So the
rest must contradict this pair clearly more often than they contradict two other people who agree, or the
two must differ far less than their mistakes on other tasks would have them differ.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from itertools import chain
from math import comb, sqrt

import numpy as np

from ls_consensus.annotators.answer_table import AnswerTable, evenly
from ls_consensus.records import display_name
from ls_consensus.results import MIN_TASKS, AnnotatorWarning
from ls_consensus.stats.arrays import Ints

Votes = Mapping[str, str | None]

MIN_MISTAKES = 5  # on as many different tasks
SHARED_SHARE = 0.8  # of the mistakes that either makes
_MIN_SHARED_TASKS = 10
_CLEAR = 2.5  # standard errors
# The search is bounded: this many pairs of answers are screened, and so many pairs of people read closely.
_MOST_ANSWER_PAIRS, _MOST_SUSPECTS, _MOST_SETS = 1_000_000, 30, 400
_CLOSE, _MOST_CLOSEST = 0.9, 3


@dataclass
class _Mistakes:
    either: int = 0
    shared: int = 0
    answer_sets: set[int] = field(default_factory=set)  # with a shared one


def shared_mistakes(table: AnswerTable, names: Mapping[str, str]) -> Iterator[AnnotatorWarning]:
    control = table.control

    @cache
    def slots(answer_set: int) -> list[Votes]:
        return control.kind.votes(control.consensuses[answer_set])

    for first, second in dict.fromkeys([*_alike_in_the_minority(table), *_closest(table)]):
        pair = table.people[first], table.people[second]
        theirs = table.answer_set[table.rows_of(first)], table.answer_set[table.rows_of(second)]
        together = np.intersect1d(*theirs)
        # Two people who leave a draft's mistake standing have not copied each other.
        together = together[[not control.answer_sets[at].drafts.keys() >= set(pair) for at in together]]
        read = {answer_set: slots(answer_set) for answer_set in evenly(together, _MOST_SETS).tolist()}
        mistakes = _mistakes(read, *pair)
        tasks = table.task_ids(np.array(sorted(mistakes.answer_sets), dtype=np.intp))
        if len(tasks) < MIN_MISTAKES or mistakes.shared < SHARED_SHARE * mistakes.either:
            continue
        enough = _MOST_SETS * len(read) // sum(map(len, read.values()))  # fewer answer sets if they are long
        apart = evenly(np.setxor1d(*theirs), max(enough, 2 * MIN_TASKS))
        if not _beyond_skill(list(read.values()), [slots(answer_set) for answer_set in apart.tolist()], pair):
            continue
        n = len(table.task_ids(np.array(list(read), dtype=np.intp)))
        for who, other in (pair, pair[::-1]):
            message = (
                f"On {n:,} tasks that they share with {display_name(names, other)}, "
                f"one or both were outvoted {mistakes.either:,} times, "
                f"and {mistakes.shared:,} of those times both gave the very same answer."
            )
            evidence = {"with": other, "shared": mistakes.shared, "mistakes": mistakes.either, "n": n}
            yield AnnotatorWarning(
                who, "shared_mistakes", message, control.kind.control.name, evidence, tasks
            )


def _closest(table: AnswerTable) -> list[tuple[int, int]]:
    """The pairs that agree most: a copy with small changes is no longer an equal answer."""
    number = {who: index for index, who in enumerate(table.people)}
    found = []
    for pair, figures in table.control.agreement.pairs.items():
        first, second = sorted(number[who] for who in pair)
        figure = next(iter(figures.values()))
        judged = min(table.tasks_done[first], table.tasks_done[second]) >= MIN_TASKS
        if judged and figure.n >= _MIN_SHARED_TASKS and (figure.value or 0) >= _CLOSE:
            found.append((figure.value, first, second))
    return [(first, second) for _, first, second in sorted(found, reverse=True)[:_MOST_CLOSEST]]


def _alike_in_the_minority(table: AnswerTable) -> list[tuple[int, int]]:
    """Pairs who mostly give equal answers where one of them is in the minority."""
    first, second = _answer_pairs(table)
    if not len(first):
        return []
    _, group, support = np.unique(
        table.answer_set * (table.code.max() + 1) + table.code, return_inverse=True, return_counts=True
    )
    # Leaving the pair out, an answer that fewer than half of the rest give.
    same = table.code[first] == table.code[second]
    rest = table.sizes[table.answer_set[first]] - 2
    odd = 2 * (np.minimum(support[group[first]], support[group[second]]) - 1 - same) < rest
    people = len(table.people)
    keys, pair = np.unique(table.person[first] * people + table.person[second], return_inverse=True)
    shared, minority, both = np.bincount(pair), np.bincount(pair, odd), np.bincount(pair, odd & same)
    share = both / np.maximum(minority, 1)
    found = np.flatnonzero((shared >= _MIN_SHARED_TASKS) & (both >= MIN_MISTAKES) & (share >= 0.5))
    found = found[np.argsort(-both[found] / (minority[found] + 3), kind="stable")[:_MOST_SUSPECTS]]
    return [divmod(key, people) for key in keys[found].tolist()]


def _answer_pairs(table: AnswerTable) -> tuple[Ints, Ints]:
    """The rows of every two answers on an answer set that has a third, among people with enough tasks."""
    rows = np.flatnonzero((table.tasks_done[table.person] >= MIN_TASKS) & (table.sizes[table.answer_set] > 2))
    sizes = np.bincount(table.answer_set[rows])
    starts = np.cumsum(sizes) - sizes
    answer_sets = np.flatnonzero(sizes > 1)
    pairs = int((sizes * (sizes - 1) // 2).sum())
    answer_sets = evenly(answer_sets, max(MIN_TASKS, len(answer_sets) * _MOST_ANSWER_PAIRS // max(pairs, 1)))
    firsts, seconds = [rows[:0]], [rows[:0]]
    for size in np.unique(sizes[answer_sets]).tolist():
        start = starts[answer_sets[sizes[answer_sets] == size], None]
        left, right = np.triu_indices(size, 1)
        firsts.append(rows[(start + left).ravel()])
        seconds.append(rows[(start + right).ravel()])
    return np.concatenate(firsts), np.concatenate(seconds)


def _mistakes(answer_sets: Mapping[int, list[Votes]], first: str, second: str) -> _Mistakes:
    """Leaving the same thing out does not count as shared: any two hurried people do that."""
    found = _Mistakes()
    for answer_set, slots in answer_sets.items():
        for votes in slots:
            if first not in votes or second not in votes or len(votes) < 3:
                continue
            if len(set(votes.values())) == 1:
                continue
            rest = Counter(vote for who, vote in votes.items() if who not in (first, second))
            if min(rest[votes[first]], rest[votes[second]]) == max(rest.values()):
                continue
            if votes[first] != votes[second]:
                found.either += 1
            elif votes[first] is not None:
                found.either += 1
                found.shared += 1
                found.answer_sets.add(answer_set)
    return found


def _beyond_skill(together: list[list[Votes]], apart: list[list[Votes]], pair: tuple[str, str]) -> bool:
    """Whether being right, with careless company, fails to explain the pair."""
    usual = _contradiction_rate(together + apart, pair, of_pair=False)
    if usual is None:
        return False
    first, second = pair
    excess = []  # for each answer set, how many more times than usual the pair is contradicted
    alike = unlike = 0
    for slots in together:
        shared = [votes for votes in slots if first in votes and second in votes]
        agreed = [votes for votes in shared if votes[first] == votes[second]]
        alike, unlike = alike + len(agreed), unlike + len(shared) - len(agreed)
        excess.append(sum((v[who] != v[first]) - usual for v in agreed for who in v if who not in pair))
    if sum(excess) > _CLEAR * sqrt(len(excess)) * float(np.std(excess)) > 0:
        return True
    own = _contradiction_rate(apart, pair, of_pair=True)
    # Even a flawless person contradicts two people when both are wrong, which hard tasks make likelier.
    expected = 0 if own is None else 2 * max(own - 1.5 * usual**2, 0) * (alike + unlike)
    return unlike < expected / 4 and expected - unlike > _CLEAR * sqrt(expected)


def _contradiction_rate(answer_sets: list[list[Votes]], pair: tuple[str, str], of_pair: bool) -> float | None:
    """How often one of the pair, or else anybody else, differs from two people who agree, the pair aside."""
    first, second = pair
    chances = taken = 0
    for votes in chain.from_iterable(answer_sets):
        given = list(votes.values())
        paired = first in votes and second in votes and votes[first] == votes[second]
        judged = [vote for who, vote in votes.items() if (who in pair) == of_pair]
        support = {vote: given.count(vote) for vote in set(given)}
        agreeing = sum([comb(n, 2) for n in support.values()])
        for vote, n in support.items():
            times = judged.count(vote)
            chances += times * (agreeing - (n - 1) - paired)
            taken += times * (agreeing - comb(n, 2) - (paired and vote != votes[first]))
    return taken / chances if chances >= MIN_TASKS else None
