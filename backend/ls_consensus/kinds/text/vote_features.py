"""Who cast each vote in a disputed slot, and how they did around it."""

from collections.abc import Sequence

import numpy as np

from ls_consensus.kinds.text.abilities import Ability
from ls_consensus.kinds.text.alignment import WordAlignment
from ls_consensus.kinds.text.annotator_features import HABITS, departures
from ls_consensus.kinds.text.frequency import Frequency
from ls_consensus.kinds.text.matrix import NO_WORD, WordMatrix
from ls_consensus.kinds.text.network import Features
from ls_consensus.stats.arrays import Floats, highest, sums

_REACH = 3  # slots to either side


class DisputedVotes:
    """The votes in slots with more than one option. Arrays run over those votes."""

    def __init__(
        self, matrix: WordMatrix, alignments: Sequence[WordAlignment], ability: Ability, share: Floats
    ) -> None:
        """`share` is each option's share of the votes, weighed by ability."""
        self._matrix, self._grids, self._ability, self._share = matrix, alignments, ability, share
        votes = np.flatnonzero(matrix.slot_options[matrix.vote_slot] > 1)
        self.row, self.option = matrix.vote_row[votes], matrix.vote_option[votes]
        self._cast = np.bincount(matrix.vote_row, minlength=matrix.rows)
        self.row_error = (sums(self.row, (1 - share)[self.option], matrix.rows) + 0.3) / (self._cast + 2)
        self.set_error = matrix.row_mean(self.row_error)
        # People who paste one machine's output err together.
        self.closest = np.array([alike for alignment in alignments for alike in alignment.closest])

        # All votes' options, with -1 for the space between rows.
        place = np.arange(len(matrix.vote_row)) + _REACH * (matrix.vote_row + 1)
        padded = np.full(len(place) + _REACH * (matrix.rows + 1), -1)
        padded[place] = matrix.vote_option
        place = place[votes]
        self._near = {step: padded[place + step] for step in range(-_REACH, _REACH + 1) if step}

    def features(self, frequency: Frequency, habits: Sequence[Floats]) -> Features:
        """They leave out how the vote itself fared. `habits` are each row's, from other answer sets."""
        matrix, row, ability = self._matrix, self.row, self._ability
        misspelt, omitted, added, commoner, _ = departures(matrix, self._share, frequency)
        texts = [text.text for alignment in self._grids for text in alignment.transcripts]
        of_rows: Features = {
            "error": np.log(ability.error),
            "relative_error": ability.relative,
            "evidence": np.log1p(ability.evidence),
            "crowd_error_here": self.set_error[matrix.row_set],
            "length": np.log1p(self._cast),
            "skipped": sums(matrix.cell_row, matrix.cell_skipped, matrix.rows)
            / (matrix.widths[matrix.row_set] + 1),
            "people": np.log(matrix.heights)[matrix.row_set],
            "closest_colleague": self.closest,
            "punctuates": np.array(["," in text for text in texts], dtype=bool),
            "capitalises": np.array([not text.islower() for text in texts], dtype=bool),
            **dict(zip(HABITS, habits, strict=True)),
        }
        cast = (self._cast + 1.0)[row]
        return {
            **{name: values[row] for name, values in of_rows.items()},
            "is_word": (matrix.option_word != NO_WORD)[self.option],
            "error_here": self.rest_of_row(1 - self._share) / cast,
            "alone_here": self.rest_of_row((matrix.option_count == 1).astype(float)) / cast,
            "misspelt_here": self.rest_of_row(misspelt) / cast,
            "omitted_here": self.rest_of_row(omitted) / cast,
            "added_here": self.rest_of_row(added) / cast,
            "commoner_here": self.rest_of_row(commoner) / cast,
            "support_beside": self.around(self._share, (-1, 1), 0.8),
            "support_further": self.around(self._share, (-3, -2, 2, 3), 0.8),
            "omitted_around": self.around(omitted, (-2, -1, 1, 2), 0.0),
        }

    def rest_of_row(self, of_options: Floats) -> Floats:
        """For each vote, the sum over its row's other disputed votes."""
        own = of_options[self.option]
        return sums(self.row, own, self._matrix.rows)[self.row] - own

    def around(self, of_options: Floats, steps: tuple[int, ...], beyond: float) -> Floats:
        """For each vote, the mean over its row's votes these many steps away."""
        values = np.append(of_options, beyond) / len(steps)
        total: Floats = values[self._near[steps[0]]]
        for step in steps[1:]:
            total += values[self._near[step]]
        return total

    def total(self, of_votes: Floats) -> Floats:
        """The sum for each option; 0 if it is not disputed."""
        return sums(self.option, of_votes, self._matrix.options)

    def best(self, of_votes: Floats) -> Floats:
        return highest(self.option, of_votes, self._matrix.options, 0)
