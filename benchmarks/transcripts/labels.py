"""Which option in each slot is right, given a reference transcript."""

import numpy as np

from ls_consensus.align.words import GAP


def right_options(matrix, alignments, references):
    truth = [
        word
        for alignment, words in zip(alignments, references, strict=True)
        for word in _best_path(alignment.rows, words)
    ]
    options = zip(matrix.option_slot.tolist(), matrix.option_word.tolist(), strict=True)
    return np.array([truth[slot] == matrix.vocabulary[word] for slot, word in options], dtype=bool)


def _best_path(rows, reference):
    """The reference laid over the slots with the fewest errors, and then with the most votes."""
    columns = list(zip(*rows, strict=True))
    slight = 0.05 / len(rows)
    costs = [[float(position) for position in range(len(reference) + 1)]]
    moves = [[(0, 1)] * (len(reference) + 1)]
    for column in columns:
        above = costs[-1]
        votes = {word: column.count(word) for word in column}
        skip = -slight * votes[GAP] if GAP in votes else 1.0
        wrong = 1 - slight * (len(rows) - votes.get(GAP, 0)) / 2
        has_pairs = any(" " in word for word in votes)
        totals, moved = [above[0] + skip], [(1, 0)]
        for position, word in enumerate(reference):
            place = -slight * votes[word] if word in votes else wrong
            best = min(
                (above[position] + place, (1, 1)),
                (above[position + 1] + skip, (1, 0)),
                (totals[-1] + 1, (0, 1)),
            )
            if has_pairs and position and (pair := f"{reference[position - 1]} {word}") in votes:
                best = min(best, (above[position - 1] - slight * votes[pair], (1, 2)))
            totals.append(best[0])
            moved.append(best[1])
        costs.append(totals)
        moves.append(moved)
    truth = [GAP] * len(columns)
    slot, position = len(columns), len(reference)
    while slot:
        slots, words = moves[slot][position]
        slot, position = slot - slots, position - words
        if slots:
            truth[slot] = " ".join(reference[position : position + words])
    return truth
