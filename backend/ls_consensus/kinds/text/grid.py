"""One sheet's transcripts, put in an order that depends on their content alone, and aligned."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise
from operator import add

from rapidfuzz.distance import LCSseq, Levenshtein

from ls_consensus.align.words import UNREAD, Row, align
from ls_consensus.kinds.text.transcript import Transcript

# Two transcripts are of the same thing if they are this alike in words, or else in characters.
_RELATED_WORDS = 0.3
_RELATED_CHARACTERS = 0.5
_SHORT = 2  # words: answers this short can be rival readings and still have nothing in common


@dataclass(slots=True)
class Grid:
    annotators: list[str]  # those with a row, the most central first
    transcripts: list[Transcript]
    rows: list[Row]
    pieces: list[Sequence[str]]  # the original of each word in each row
    aside: dict[str, Transcript]  # empty or unrelated answers, which have no vote
    likeness: list[list[float]]  # between rows, in words
    agreement: float | None  # mean likeness of all answers, those set aside too
    contested: bool = False  # an unrelated group of answers was as large as the one kept

    @property
    def width(self) -> int:
        return len(self.rows[0])


def lay_out(
    answers: Mapping[str, Transcript], screen: bool, standing: Mapping[str, float] | None = None
) -> Grid:
    """With `screen`, answers that have nothing to do with the largest group are set aside."""
    names = sorted(answers, key=lambda who: (-len(answers[who].words), answers[who].entries))
    texts = [answers[who] for who in names]
    likeness = [[1.0] * len(texts) for _ in texts]
    total = 0.0
    for one, other in combinations(range(len(texts)), 2):
        alike = Levenshtein.normalized_similarity(texts[one].words, texts[other].words)
        likeness[one][other] = likeness[other][one] = alike
        total += alike
    agreement = total / (len(texts) * (len(texts) - 1) / 2) if len(texts) > 1 else None

    kept = [number for number, text in enumerate(texts) if text.words]
    contested = False
    if 2 * len(kept) < len(texts):
        kept = [number for number, text in enumerate(texts) if not text.words]
    elif screen:
        groups = _groups(kept, texts, likeness)
        largest = [group for group in groups if len(group) == max(map(len, groups))]
        contested = len(largest) > 1
        kept = largest[0]
        if contested and standing:
            kept = max(largest, key=lambda group: round(sum(standing[names[n]] for n in group), 9))
    central = {one: round(sum([likeness[one][other] for other in kept]), 9) for one in kept}
    kept.sort(key=central.__getitem__, reverse=True)
    transcripts = [texts[number] for number in kept]
    words, pieces = _with_joins(transcripts)
    return Grid(
        [names[number] for number in kept],
        transcripts,
        align(words),
        pieces,
        {names[number]: text for number, text in enumerate(texts) if number not in central},
        [[likeness[one][other] for other in kept] for one in kept],
        agreement,
        contested,
    )


def _groups(members: list[int], texts: list[Transcript], likeness: list[list[float]]) -> list[list[int]]:
    """The answers, parted into groups that no related pair connects."""
    groups = []
    left = members
    while left:
        group, left = left[:1], left[1:]
        for one in group:  # grows as we go
            near = [n for n in left if likeness[one][n] >= _RELATED_WORDS or _related(texts[one], texts[n])]
            group += near
            left = [number for number in left if number not in near]
        groups.append(sorted(group))
    return groups


def _related(one: Transcript, other: Transcript) -> bool:
    shorter, longer = sorted((one.words, other.words), key=len)
    if len(longer) <= _SHORT:
        return True
    readable = [word for word in shorter if word != UNREAD]
    # A fragment is related if most of it is there, and in runs: any long text has "the ... of".
    if LCSseq.similarity(readable, longer) > 0.6 * len(readable) and (
        len(longer) <= 4 * len(shorter) or not set(pairwise(shorter)).isdisjoint(pairwise(longer))
    ):
        return True
    alike = Levenshtein.normalized_similarity(
        "".join(shorter), "".join(longer), score_cutoff=_RELATED_CHARACTERS
    )
    return alike > 0 or not readable


def _with_joins(transcripts: Sequence[Transcript]) -> tuple[list[Sequence[str]], list[Sequence[str]]]:
    """Words and pieces, with "air tight" as one unit where somebody else wrote "airtight"."""
    words: list[Sequence[str]] = [transcript.words for transcript in transcripts]
    pieces: list[Sequence[str]] = [transcript.pieces for transcript in transcripts]
    vocabulary = set().union(*words)
    joins = set()
    for own in dict.fromkeys(words):
        # If the writer has the joined word as well, the two are most likely different places.
        if found := vocabulary.intersection(map(add, own, own[1:])):
            joins |= found.difference(own)
    if joins:
        for row, own in enumerate(words):
            if not joins.isdisjoint(map(add, own, own[1:])):
                words[row], pieces[row] = _joined(own, pieces[row], joins)
    return words, pieces


def _joined(
    words: Sequence[str], pieces: Sequence[str], joins: set[str]
) -> tuple[Sequence[str], Sequence[str]]:
    units, originals = [words[0]], [pieces[0]]
    for word, piece in zip(words[1:], pieces[1:], strict=True):
        if units[-1] + word in joins and piece.splitlines() == [piece]:
            units[-1] += " " + word
            originals[-1] += piece
        else:
            units.append(word)
            originals.append(piece)
    return tuple(units), originals
