"""What a reviewer's choices require of the gold's words and marks."""

from collections.abc import Sequence
from itertools import accumulate, compress

from ls_consensus.align.words import GAP, UNREAD
from ls_consensus.kinds.text.alignment import WordAlignment
from ls_consensus.kinds.text.keys import StretchKeys, mark_keys, word_keys
from ls_consensus.kinds.text.punctuation import parts_between, reading_text
from ls_consensus.kinds.text.structure_votes import MarkSlot
from ls_consensus.kinds.text.transcript import Tokenizer
from ls_consensus.slots import SlotChoice


class WordChoices:
    """One answer set's choices. One for a stretch takes any text; one for a slot takes one of its votes."""

    def __init__(self, choices: Sequence[SlotChoice], alignment: WordAlignment, tokenizer: Tokenizer) -> None:
        self._choices, self._alignment, self._tokenizer = choices, alignment, tokenizer
        self.applied: set[str] = set()  # keys
        self.words: dict[int, str] = {}  # by column, what is selected there
        self.shown: dict[int, str | None] = {}  # by column, the value of a choice for that slot alone
        self._typed: dict[int, tuple[str, bool, str]] = {}  # by column: a piece, if it opens, and any tail
        if not choices:
            return
        columns, stretches = {key: at for at, key in enumerate(word_keys(alignment))}, StretchKeys(alignment)
        for key, value, _ in choices:
            if key in columns:
                fits = self._choose_slot(columns[key], value)
            else:
                fits = (span := stretches.find(key)) is not None and self._choose_stretch(*span, value or "")
            if fits:
                self.applied.add(key)

    def write(self, pieces: list[str], words: list[str]) -> None:
        """Puts what was chosen into the gold's pieces, which end with its tail, and its words by column."""
        position = list(accumulate(map(bool, words), initial=0)) if self._typed else []
        split = self._tokenizer.split
        for column, (piece, opens, _) in self._typed.items():
            at = position[column]
            if opens:
                between = split(pieces[at])[0]
                piece = (
                    between.removesuffix(parts_between(between)[2]) if split(piece)[0] else between
                ) + piece
            pieces[at] = piece
            words[column] = " ".join(self._tokenizer.read([piece], limited=False).words) or words[column]
        for column, (_, _, tail) in self._typed.items():
            if tail:
                following = pieces[position[column] + 1]
                pieces[position[column] + 1] = tail + following.removeprefix(
                    parts_between(split(following)[0])[0]
                )

    def decide_marks(self, slots: Sequence[MarkSlot]) -> None:
        if not self._choices:
            return
        by_key = dict(zip(mark_keys(slots, word_keys(self._alignment)), slots, strict=True))
        for key, value, _ in self._choices:
            if slot := by_key.get(key):
                # A mark is shown with the gold's words, which another choice may have changed.
                marks = set(filter(None, slot.votes.values()))
                value = marks.pop() if value and len(marks) == 1 else value
                if value is None or value in slot.votes.values():
                    slot.value, slot.tied, slot.chosen = value, False, True
                    self.applied.add(key)

    def _choose_slot(self, column: int, value: str | None) -> bool:
        word = GAP if value is None else " ".join(self._tokenizer.read([value], limited=False).words)
        if fits := bool(word or value is None) and any(row[column] == word for row in self._alignment.rows):
            self.words[column], self.shown[column] = word, value
            self._typed.pop(column, None)
        return fits

    def _choose_stretch(self, start: int, end: int, value: str) -> bool:
        typed = self._tokenizer.read([" ".join(value.split())], limited=False)
        placed = self._as_somebody_wrote(start, end, typed.text) or self._placed(
            start, end, typed.words, typed.pieces
        )
        if typed.words and not placed:
            return False
        for column in range(start, end):
            self.words[column] = GAP
            self._typed.pop(column, None)
        for number, (column, word, piece) in enumerate(placed, 1):
            self.words[column] = word
            tail = typed.tail.strip() * (number == len(placed))
            self._typed[column] = (piece.lstrip(), True, tail) if number == 1 else (piece, False, tail)
        return True

    def _as_somebody_wrote(self, start: int, end: int, text: str) -> list[tuple[int, str, str]]:
        """Each column with its word and its piece, from a row that reads just so."""
        split = self._tokenizer.split
        for row, pieces in zip(self._alignment.rows, self._alignment.pieces, strict=True):
            columns, first = list(compress(range(start, end), row[start:end])), start - row[:start].count(GAP)
            own = list(pieces[first : first + len(columns)])
            if own and reading_text(own, self._tokenizer) == text and UNREAD not in row[start:end]:
                own[0] = split(own[0])[1]
                return [(column, row[column], piece) for column, piece in zip(columns, own, strict=True)]
        return []

    def _placed(
        self, start: int, end: int, words: Sequence[str], pieces: Sequence[str]
    ) -> list[tuple[int, str, str]]:
        """The same for any text. A word that nobody wrote takes another's place, or joins the last."""
        given = {
            column: own
            for column in range(start, end)
            if (own := [row[column] for row in self._alignment.rows if row[column] not in (GAP, UNREAD)])
        }
        columns, placed = list(given), []
        for number, (word, piece) in enumerate(zip(words, pieces, strict=True)):
            spare = columns[: max(len(columns) - (len(words) - number - 1), 1)]
            if columns:
                otherwise = columns[-1] if number == len(words) - 1 else columns[0]
                column = next((column for column in spare if word in given[column]), otherwise)
                columns = columns[columns.index(column) + 1 :]
                placed.append((column, word if word in given[column] else given[column][0], piece))
            elif placed:
                placed[-1] = (*placed[-1][:2], placed[-1][2] + piece)
        return placed
