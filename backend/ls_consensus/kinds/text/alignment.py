"""One answer set's transcripts, put in an order that depends on their content alone, and aligned."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise
from operator import add

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from ls_consensus.align.long_texts import LONG, character_likeness, common_words, word_likeness
from ls_consensus.align.words import UNREAD, align
from ls_consensus.kinds.text.omissions import Omission, find_omissions
from ls_consensus.kinds.text.punctuation import has_sentences
from ls_consensus.kinds.text.structure import Mark
from ls_consensus.kinds.text.transcript import Transcript
from ls_consensus.records import NOTHING
from ls_consensus.stats.arrays import Bools

# Two transcripts are of the same thing if they are this alike in words, or else in characters.
_RELATED_WORDS = 0.3
_RELATED_CHARACTERS = 0.5
_SURELY_PASTED = 12  # words: people do not say so much twice over
_UNEDITED: Mapping[int, Bools] = {}
_SHORT = 2  # words: answers this short can be rival readings and still have nothing in common


@dataclass(slots=True)
class WordAlignment:
    """One answer set's words in rows of equal length, with gaps, so that each column is a slot."""

    annotators: list[str]  # those with a row, the most central first
    transcripts: list[Transcript]
    rows: Sequence[Sequence[str]]
    pieces: list[Sequence[str]]  # the original of each word in each row
    aside: Mapping[str, Transcript]  # empty, doubled or unrelated answers, which have no vote
    closest: list[float]  # each row's likeness in words to the nearest other
    agreement: float | None  # mean likeness of all answers, those set aside too
    contested: bool  # an unrelated group of answers was as large as the one kept
    marks: Sequence[Sequence[Mark]]  # what was taken out of each row's text
    omissions: Sequence[Omission]
    changed: Mapping[int, Bools]  # by the row of each person who edited a draft, the cells that they changed
    rivals: Sequence["WordAlignment"] = ()  # of the other groups, until the ablest is chosen

    @property
    def width(self) -> int:
        return len(self.rows[0])

    @property
    def answers(self) -> dict[str, Transcript]:
        """All of them as they are compared, in an order that depends on their content."""
        return {**dict(zip(self.annotators, self.transcripts, strict=True)), **self.aside}


def align_answers(
    answers: Mapping[str, Transcript], marks: Mapping[str, Sequence[Mark]], screen: bool
) -> list[WordAlignment]:
    """With `screen`, answers that have nothing to do with the largest group are set aside.

    There is an alignment for each group, if several are equally large.
    """
    names = sorted(answers, key=lambda who: (answers[who].entries, *marks.get(who, ())), reverse=True)
    names.sort(key=lambda who: _precedence(answers[who]))
    texts = [answers[who] for who in names]
    typed = [text.words for text in texts]
    likeness = _likeness(typed)
    pairs = len(texts) * (len(texts) - 1)
    agreement = (sum(map(sum, likeness)) - len(texts)) / pairs if pairs else None

    groups, alignments = _largest_groups(texts, likeness, screen), []
    for group in groups:
        kept, closest = _by_centrality(group, likeness)
        transcripts = [texts[number] for number in kept]
        words, pieces = _with_joins(transcripts)
        rows = align(words)
        omissions = find_omissions(rows, pieces, any(map(has_sentences, transcripts)))  # which may move gaps
        distinct = {own: own for own in words}
        alignment = WordAlignment(
            [names[number] for number in kept],
            transcripts,
            [distinct.setdefault(row, row) for row in map(tuple, rows)],
            pieces,
            {names[number]: text for number, text in enumerate(texts) if number not in kept} or NOTHING,
            closest,
            agreement,
            len(groups) > 1,
            [marks.get(names[number], ()) for number in kept],
            omissions or (),
            _UNEDITED,
        )
        alignments.append(alignment)
    return alignments


def _by_centrality(group: list[int], likeness: list[list[float]]) -> tuple[list[int], list[float]]:
    """The group, the most central first, and how alike each is to the nearest other."""
    if len(group) == 1:
        return group, [0.0]
    among = likeness if len(group) == len(likeness) else [[row[other] for other in group] for row in likeness]
    ordered = sorted(group, key=lambda one: -int(sum(among[one]) * 1e9 + 0.5))
    return ordered, [sorted(among[one])[-2] for one in ordered]


def _likeness(texts: Sequence[Sequence[str]]) -> list[list[float]]:
    """Of each text to each, in words. The longest is first."""
    if len(texts[0]) <= LONG:
        alike = cdist(texts, texts, scorer=Levenshtein.normalized_similarity, dtype=np.float64)
    else:
        alike = np.eye(len(texts))
        for one, other in combinations(range(len(texts)), 2):
            alike[one, other] = alike[other, one] = word_likeness(texts[one], texts[other])
    rows: list[list[float]] = alike.tolist()
    return rows


def _precedence(text: Transcript) -> tuple[int, bool, bool]:
    """Among equally central answers: the longer, then one that is not all capitals but starts with one."""
    opening = text.entries[0] if text.entries else ""
    return -len(text.words), opening.isupper(), opening[:1].islower()


def _largest_groups(texts: list[Transcript], likeness: list[list[float]], screen: bool) -> list[list[int]]:
    """The answers that may vote. There are several such groups only if they are equally large."""
    written = [number for number, text in enumerate(texts) if text.words]
    if 2 * len(written) < len(texts):
        return [[number for number, text in enumerate(texts) if not text.words]]
    if not screen:
        return [written]
    once = [number for number in written if not is_doubled(texts[number].words)]
    if 2 * len(once) > len(written) - (len(texts[0].words) >= _SURELY_PASTED):
        written = once
    if min(likeness[0]) >= _RELATED_WORDS and written[0] == 0:
        return [written]
    groups = _groups(written, texts, likeness)
    return [group for group in groups if len(group) == max(map(len, groups))]


def is_doubled(words: Sequence[str]) -> bool:
    """Pasted twice."""
    half = len(words) // 2
    return half > _SHORT and words[0] == words[half] and words[:half] == words[half:]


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
    if len(longer) <= _SHORT or shorter == longer[: len(shorter)]:
        return True
    readable = [word for word in shorter if word != UNREAD]
    # A fragment is related if most of it is there, and in runs: any long text has "the ... of".
    if common_words(readable, longer) > 0.6 * len(readable) and (
        len(longer) <= 4 * len(shorter)
        or UNREAD in shorter
        or not set(pairwise(shorter)).isdisjoint(pairwise(longer))
    ):
        return True
    if len(shorter) > LONG:
        return not readable or character_likeness(shorter, longer, "".join) >= _RELATED_CHARACTERS
    alike = Levenshtein.normalized_similarity(
        "".join(shorter), "".join(longer), score_cutoff=_RELATED_CHARACTERS
    )
    return alike > 0 or not readable


def _with_joins(transcripts: Sequence[Transcript]) -> tuple[list[Sequence[str]], list[Sequence[str]]]:
    """Words and pieces, with "air tight" as one unit where somebody else wrote "airtight"."""
    words: list[Sequence[str]] = [transcript.words for transcript in transcripts]
    pieces: list[Sequence[str]] = [transcript.pieces for transcript in transcripts]
    spelt = words
    vocabulary = set().union(*words)
    if (letters := "".join(vocabulary)) != letters.casefold():  # case counts, but not for this
        spelt = [tuple(map(str.casefold, own)) for own in words]
        vocabulary = set().union(*spelt)
    closed_up = {own: vocabulary.intersection(map(add, own, own[1:])) for own in set(spelt)}
    # If the writer has the joined word as well, the two are most likely different places.
    joins = set().union(*[found.difference(own) for own, found in closed_up.items() if found])
    for row, own in enumerate(spelt if joins else ()):
        if not joins.isdisjoint(closed_up[own]):
            words[row], pieces[row] = _joined(words[row], pieces[row], joins)
    return words, pieces


def _joined(
    words: Sequence[str], pieces: Sequence[str], joins: set[str]
) -> tuple[Sequence[str], Sequence[str]]:
    units, forms = [words[0]], [pieces[0]]
    for word, piece in zip(words[1:], pieces[1:], strict=True):
        if (units[-1] + word).casefold() in joins and piece.splitlines() == [piece]:
            units[-1] += " " + word
            forms[-1] += piece
        else:
            units.append(word)
            forms.append(piece)
    return tuple(units), forms
