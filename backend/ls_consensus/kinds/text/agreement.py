"""Word error, and agreement between transcripts."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, chain, pairwise

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cpdist

from ls_consensus.agreement.alpha import whole_answer_alpha
from ls_consensus.agreement.summary import MAX_PAIRS, Agreement
from ls_consensus.align.long_texts import LONG, character_likeness, word_distance, word_likeness
from ls_consensus.kinds.text.transcript import Transcript, is_unspaced, scoring_words
from ls_consensus.records import Figure, Json
from ls_consensus.slots import AnswerSet
from ls_consensus.stats.arrays import Bools, Floats, Ints, numbered, ranges, sums
from ls_consensus.stats.bootstrap import Bootstrap, figure_from

_NO_PAIRS = "no task has two transcripts"
# Alpha's chance term takes every pair of transcripts while that is cheap, and else a sample.
_EXACT_PAIRS, _SAMPLED_PAIRS, _FEWEST_PAIRS = 125_000, 20_000, 200
_WORD_COMPARISONS = 2e9
_BANDED = 1000


def word_error_rate(answer: Transcript, reference: Transcript, normalize: bool) -> float:
    """Not capped at 1. Against an empty reference, any word is an error of 1."""
    given, true = (scoring_words(text) if normalize else text.words for text in (answer, reference))
    return word_distance(given, true) / len(true) if true else float(bool(given))


def measure_agreement(answer_sets: Sequence[AnswerSet[Transcript]], seed: int) -> Agreement:
    shared = [answer_set for answer_set in answer_sets if len(answer_set.answers) > 1]
    names: list[str] = []
    texts: list[Transcript] = []
    for answer_set in shared:
        # By content, so that the sampled chance term does not depend on who wrote what.
        for text, who in sorted(zip(answer_set.answers.values(), answer_set.answers, strict=True)):
            names.append(who)
            texts.append(text)
    people = np.array([len(answer_set.answers) for answer_set in shared], dtype=np.intp)
    following = np.arange(1, len(texts) + 1)
    one, other = ranges(following, np.repeat(people.cumsum(), people) - following)
    words = _word_codes(texts)
    in_words = _likeness(words, one, other)
    in_characters = _character_likeness([text.words for text in texts], one, other)

    couples = people * (people - 1) // 2
    pair_set = np.repeat(np.arange(len(shared)), couples)
    by_word, by_character = (
        sums(pair_set, alike, len(shared)) / couples for alike in (in_words, in_characters)
    )
    chance, note = _chance_distance(words, seed)
    bootstrap = Bootstrap([answer_set.task.id for answer_set in shared], seed)
    ones = np.ones(len(shared))
    alpha = whole_answer_alpha(
        bootstrap,
        people * (1 - by_word),
        [people.astype(float)],
        lambda answers: answers * chance,
        "all transcripts are the same, so chance agreement is perfect too" if shared else _NO_PAIRS,
    )
    figures = {
        "word_agreement": bootstrap.ratio(by_word, ones, _NO_PAIRS),
        "char_agreement": bootstrap.ratio(by_character, ones, _NO_PAIRS),
        "alpha": replace(alpha, note=note),
    }
    return Agreement(
        figures,
        pairs=_pair_figures(shared, names, (one, other, pair_set), (in_words, in_characters), seed),
        details={"by_task": _task_figures(shared, by_word, by_character, chance)},
    )


def _character_likeness(texts: Sequence[Sequence[str]], one: Ints, other: Ints) -> Floats:
    spelt, long = list(map(_characters, texts)), _both_long(texts, one, other)
    alike = np.zeros(len(one))
    alike[~long] = _whole_likeness(spelt, one[~long], other[~long])
    for pair in np.flatnonzero(long).tolist():
        alike[pair] = character_likeness(texts[one[pair]], texts[other[pair]], _characters)
    return alike


def _characters(words: Sequence[str]) -> str:
    """Words and the spaces between them; scripts without spaces get none."""
    joined = " ".join(words)
    if joined.isascii():
        return joined
    return "".join(word if is_unspaced(word[0]) else f"{word} " for word in words).rstrip()


def _word_codes(texts: Sequence[Transcript]) -> Sequence[Sequence[str]]:
    """Each text with one character for each word, which rapidfuzz compares much faster."""
    vocabulary, numbers = numbered(chain.from_iterable(text.words for text in texts))
    if len(vocabulary) > sys.maxunicode:
        return [text.words for text in texts]
    codes = numbers.astype("<u4").tobytes().decode("utf-32-le", "surrogatepass")
    bounds = list(accumulate((len(text.words) for text in texts), initial=0))
    return [codes[start:end] for start, end in pairwise(bounds)]


def _both_long(texts: Sequence[Sequence[str]], one: Ints, other: Ints) -> Bools:
    long = np.array([len(text) > LONG for text in texts], dtype=bool)
    both: Bools = long[one] & long[other]
    return both


def _likeness(texts: Sequence[Sequence[str]], one: Ints, other: Ints) -> Floats:
    long, alike = _both_long(texts, one, other), np.zeros(len(one))
    alike[~long] = _whole_likeness(texts, one[~long], other[~long])
    alike[long] = [
        word_likeness(texts[left], texts[right]) for left, right in zip(one[long], other[long], strict=True)
    ]
    return alike


def _whole_likeness(texts: Sequence[Sequence[str]], one: Ints, other: Ints) -> Floats:
    if not len(one):
        return np.zeros(0)
    left, right = (list(map(texts.__getitem__, side.tolist())) for side in (one, other))
    # The hint lets long, similar texts be compared within a band. On short ones it only costs time.
    hint = 0.9 if max(map(len, texts)) > _BANDED else None
    alike: Floats = cpdist(
        left, right, scorer=Levenshtein.normalized_similarity, score_hint=hint, dtype=np.float64
    )
    return alike


def _chance_distance(words: Sequence[Sequence[str]], seed: int) -> tuple[float, str | None]:
    """The mean distance between any two transcripts, and a caveat if it is estimated."""
    count = len(words)
    if count < 2:
        return 0.0, None
    affordable = max(_FEWEST_PAIRS, int(_WORD_COMPARISONS / (1 + sum(map(len, words)) / count) ** 2))
    if count * (count - 1) // 2 <= min(_EXACT_PAIRS, affordable):
        return float(1 - _likeness(words, *np.triu_indices(count, 1)).mean()), None
    size = min(_SAMPLED_PAIRS, affordable)
    random = np.random.default_rng(seed)
    one = random.integers(count, size=size)
    other = (one + random.integers(1, count, size=size)) % count
    note = f"chance disagreement is estimated from {size:,} random pairs of transcripts"
    return float(1 - _likeness(words, one, other).mean()), note


def _task_figures(
    answer_sets: Sequence[AnswerSet[Transcript]], by_word: Floats, by_character: Floats, chance: float
) -> list[Json]:
    """A task's alpha sets its own disagreement against the whole project's chance term."""
    return [
        {
            "task": answer_set.task.id,
            **({} if answer_set.region is None else {"region": answer_set.region.id}),
            "word_agreement": words,
            "char_agreement": characters,
            "alpha": 1 - (1 - words) / chance if chance else None,
        }
        for answer_set, words, characters in zip(
            answer_sets, by_word.tolist(), by_character.tolist(), strict=True
        )
    ]


def _pair_figures(
    answer_sets: Sequence[AnswerSet[Transcript]],
    names: Sequence[str],
    pairs: tuple[Ints, Ints, Ints],
    likeness: tuple[Floats, Floats],
    seed: int,
) -> dict[tuple[str, str], dict[str, Figure]]:
    one, other, pair_set = pairs
    people = sorted(set(names))
    places = {who: place for place, who in enumerate(people)}
    person = np.array([places[who] for who in names], dtype=np.intp)
    couple = np.minimum(person[one], person[other]) * len(people) + np.maximum(person[one], person[other])
    distinct, shared = np.unique(couple, return_counts=True)
    counts = np.column_stack([*likeness, np.ones(len(one))])
    figures = {}
    for code in distinct[np.argsort(-shared, kind="stable")[:MAX_PAIRS]].tolist():
        rows = np.flatnonzero(couple == code)
        bootstrap = Bootstrap(
            [answer_sets[answer_set].task.id for answer_set in pair_set[rows].tolist()], seed
        )
        totals = bootstrap.totals(counts[rows])
        figures[people[code // len(people)], people[code % len(people)]] = {
            name: figure_from(totals[:, column] / totals[:, 2], bootstrap.tasks, _NO_PAIRS)
            for column, name in enumerate(("word_agreement", "char_agreement"))
        }
    return figures
