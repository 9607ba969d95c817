"""Many-way word alignment that remembers who said what.

Sequences join one at a time. Runs of words that match the slots so far are found by a
bit-parallel edit distance; only the stretches between them get the slower search that knows
about spelling and about everybody's words. So time and memory stay small on long texts.
"""

from collections.abc import Iterable, Sequence

from rapidfuzz.distance import Indel

from ls_consensus.align.word_runs import matching_runs

GAP = ""  # this sequence has no word in this slot
UNREAD = "\x00"  # stands for any words: its writer could not make them out

Row = list[str]
Step = tuple[int, str]  # a slot, or -1 for a new one, and what goes in it
_PLACE, _SKIP, _OPEN = (1, 1), (1, 0), (0, 1)  # how many slots and words each move takes

# Costs against one earlier sequence. Unlike words cost less than two gaps, so they share a slot.
_GAP_COST = 0.75
_SUBSTITUTION_FLOOR = 0.35
_SUBSTITUTION_RANGE = 0.85
_UNREAD_COST = 0.4
_BESIDE_UNREAD = 0.2  # the share of its cost that a gap has where a marker may cover it
# A stretch with more cells than this keeps the plain edit-distance alignment.
_MAX_CELLS = 2500


def align(sequences: Sequence[Sequence[str]]) -> list[Row]:
    """One row of equal length for each sequence: its words, with gaps. Put the best ones first."""
    if not sequences:
        return []
    rows = [list(sequences[0])]
    leaders = list(sequences[0])  # each slot's commonest word
    for number in range(1, len(sequences)):
        repeated = sequences[number] == sequences[number - 1]
        rows.append(rows[-1].copy() if repeated else _join(rows, leaders, sequences[number]))
    return rows


def _join(rows: list[Row], leaders: Row, words: Sequence[str]) -> Row:
    """The row for `words`. Opens the slots that it needs in `rows` and `leaders`."""
    row: Row = []
    opened: list[int] = []
    first = start = 0  # the slot and the word at which the last run of matches ended
    for last, end, size in matching_runs(leaders, words):
        if size == 1 and (last > first or end > start) and _is_chance(words[end], last - first, end - start):
            continue
        if end == start:
            row += [GAP] * (last - first)
        elif last == first:
            opened += range(len(row), len(row) + end - start)
            row += words[start:end]
        else:
            for slot, word in _steps(rows, words[start:end], first, last):
                if slot < 0:
                    opened.append(len(row))
                elif word and word != leaders[slot]:
                    column = [earlier[slot] for earlier in rows]
                    if column.count(word) >= column.count(leaders[slot]) or leaders[slot] == UNREAD:
                        leaders[slot] = word
                row.append(word)
        first, start = last + size, end + size
        row += words[end:start]
    if opened:
        leaders[:] = _with_new_slots(leaders, opened, [row[slot] for slot in opened])
        rows[:] = [_with_new_slots(earlier, opened, [GAP] * len(opened)) for earlier in rows]
    return row


def _with_new_slots(row: Row, slots: list[int], values: Row) -> Row:
    widened: Row = []
    for added, (slot, value) in enumerate(zip(slots, values, strict=True)):
        widened += row[len(widened) - added : slot - added]
        widened.append(value)
    return widened + row[len(widened) - len(slots) :]


def _is_chance(word: str, slots_before: int, words_before: int) -> bool:
    """A lone match of a word such as "the" is not trusted where it would pull the texts askew."""
    return len(word) <= 3 and slots_before != words_before and slots_before * words_before <= _MAX_CELLS // 4


def _steps(rows: list[Row], words: Sequence[str], first: int, last: int) -> Iterable[Step]:
    """How these words go into the slots from `first` up to `last`."""
    slots, length = last - first, len(words)
    if slots == length <= 2 and UNREAD not in words:
        return enumerate(words, first)
    if 0 < slots * length <= _MAX_CELLS:
        columns = list(zip(*[row[first:last] for row in rows], strict=True))
        search = _cheapest_place if min(slots, length) == 1 and UNREAD not in words else _cheapest_path
        return search(columns, words, first)
    return [
        (first + step if step < slots else -1, words[step] if step < length else GAP)
        for step in range(max(slots, length))
    ]


def _cheapest_place(columns: list[tuple[str, ...]], words: Sequence[str], first: int) -> list[Step]:
    """The common case of one slot or one word, where only one pair has to be picked."""
    steps: list[Step]
    if len(columns) == 1:
        costs = _placing_costs(columns[0], words)
        steps = [(-1, word) for word in words]
        best = costs.index(min(costs))
        steps[best] = first, words[best]
    else:
        costs = [_placing_costs(column, words)[0] + _GAP_COST * column.count(GAP) for column in columns]
        steps = [(slot, GAP) for slot in range(first, first + len(columns))]
        best = costs.index(min(costs))
        steps[best] = first + best, words[0]
    return steps


def _cheapest_path(columns: list[tuple[str, ...]], words: Sequence[str], first: int) -> list[Step]:
    """Needleman-Wunsch, with each cost summed over the earlier sequences."""
    opening = _GAP_COST * len(columns[0])
    discounts = [1.0] * (len(words) + 1)
    if UNREAD in words:
        for position, word in enumerate(words):
            if word == UNREAD:
                discounts[position] = discounts[position + 1] = _BESIDE_UNREAD
    above = [opening * position for position in range(len(words) + 1)]
    moves = [[_OPEN] * len(above)]
    for column in columns:
        skipping = opening - _GAP_COST * column.count(GAP)
        best = above[0] + skipping * discounts[0]
        totals, moved = [best], [_SKIP]
        for position, placing in enumerate(_placing_costs(column, words)):
            best, move = best + opening, _OPEN
            if (cost := above[position + 1] + skipping * discounts[position + 1]) <= best:
                best, move = cost, _SKIP
            if (cost := above[position] + placing) < best:
                best, move = cost, _PLACE
            totals.append(best)
            moved.append(move)
        above = totals
        moves.append(moved)
    path = []
    slot, position = len(columns), len(words)
    while slot or position:
        takes_slot, takes_word = moves[slot][position]
        slot, position = slot - takes_slot, position - takes_word
        path.append((first + slot if takes_slot else -1, words[position] if takes_word else GAP))
    return path[::-1]


def _placing_costs(column: tuple[str, ...], words: Sequence[str]) -> list[float]:
    unlike = Indel.normalized_distance
    costs = [_GAP_COST * column.count(GAP)] * len(words)
    for other in dict.fromkeys(column):
        if other:
            count = column.count(other)
            for position, word in enumerate(words):
                if word == other:
                    continue
                if word == UNREAD or other == UNREAD:
                    costs[position] += count * _UNREAD_COST
                else:
                    costs[position] += count * (
                        _SUBSTITUTION_FLOOR + _SUBSTITUTION_RANGE * unlike(word, other)
                    )
    return costs
