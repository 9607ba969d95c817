"""The runs of words that two texts share, found so that a skipped passage stays in one piece.

Plain edit distance has two faults here. It scatters the words beside a skipped passage over chance
matches inside it. And where each text skips another passage, it sets the two against each other
and misses what both wrote between them.
"""

from collections.abc import Sequence

from rapidfuzz.distance import Indel, Levenshtein

from ls_consensus.align.long_texts import LONG, shared_parts

Run = tuple[int, int, int]  # where it starts in one text and in the other, and its length
Words = Sequence[str]

_SURE = 3  # words from which a run is no coincidence
_SKIP = 4  # words by which one side must be longer to count as a skipped passage
_MOST_MOVED = 40  # words beside a skip that are tried on either side of it
_CHANCE_LETTERS = 4  # a word this short may match by chance


def matching_runs(one: Words, other: Words) -> list[Run]:
    """The shared runs in order. An empty run pins two places together, as the last does the ends."""
    found = _runs(one, other) if len(other) <= LONG else _runs_by_parts(one, other)
    runs: list[Run] = []
    first = start = unsure = 0  # where the last sure run ended, and how many runs have followed it
    for run in found:
        last, end, size = run
        if 0 < size < _SURE:
            unsure += 1
        else:
            if last - first >= _SKIP or end - start >= _SKIP:
                kept = len(runs) - unsure
                between = _shifted(runs[kept:], -first, -start)
                runs[kept:] = _shifted(_revised(one[first:last], other[start:end], between), first, start)
            first, start, unsure = last + size, end + size, 0
        runs.append(run)
    return runs


def _runs(one: Words, other: Words) -> list[Run]:
    return [(run.a, run.b, run.size) for run in Levenshtein.editops(one, other).as_matching_blocks()]


def _runs_by_parts(one: Words, other: Words) -> list[Run]:
    runs: list[Run] = []
    for own, theirs in shared_parts(one, other):
        for first, start, size in _shifted(_runs(one[own], other[theirs])[:-1], own.start, theirs.start):
            if runs and (first, start) == (runs[-1][0] + runs[-1][2], runs[-1][1] + runs[-1][2]):
                first, start, size = *runs[-1][:2], runs.pop()[2] + size
            runs.append((first, start, size))
    return [*runs, (len(one), len(other), 0)]


def _shifted(runs: list[Run], in_one: int, in_other: int) -> list[Run]:
    return [(first + in_one, start + in_other, size) for first, start, size in runs]


def _revised(one: Words, other: Words, runs: list[Run]) -> list[Run]:
    """Better runs for two stretches in which edit distance found only these short ones."""
    if not one or not other:
        return runs
    if min(len(one), len(other)) >= _SURE:
        longest = max(Indel.editops(one, other).as_matching_blocks(), key=lambda run: run.size)
        first, start, size = longest.a, longest.b, longest.size
        if size >= _SURE and size > sum(run[2] for run in runs) / 2:
            after = matching_runs(one[first + size :], other[start + size :])[:-1]
            before = matching_runs(one[:first], other[:start])[:-1]
            return [*before, (first, start, size), *_shifted(after, first + size, start + size)]
    if abs(len(one) - len(other)) < _SKIP or min(len(one), len(other)) > _MOST_MOVED:
        return runs
    gathered = _around_one_skip(one, other)
    lost = _telling_words(one, runs) - _telling_words(one, gathered)
    long_skip = max(len(one), len(other)) > 10 * min(len(one), len(other))
    return gathered if lost <= 0 or long_skip else runs


def _around_one_skip(one: Words, other: Words) -> list[Run]:
    """The runs if the shorter stretch is the start and the end of the longer, parted where that fits best."""
    length = min(len(one), len(other))

    def unlike(head: int) -> int:
        tail = length - head
        return Indel.distance(" ".join(one[:head]), " ".join(other[:head])) + Indel.distance(
            " ".join(one[len(one) - tail :]), " ".join(other[len(other) - tail :])
        )

    head = min(range(length, -1, -1), key=unlike)
    first, start = len(one) - length + head, len(other) - length + head
    tail = _shifted(_runs(one[first:], other[start:])[:-1], first, start)
    return [*_runs(one[:head], other[:head]), (first, start, 0), *tail]


def _telling_words(words: Words, runs: list[Run]) -> int:
    return sum(len(word) > _CHANCE_LETTERS for first, _, size in runs for word in words[first : first + size])
