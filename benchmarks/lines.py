"""Does cutting transcripts into people's own lines and segments cost accuracy?

    python -m benchmarks.lines [--tasks N] [--set speech-other]

The words are real crowd answers. The lines, segments and the ways of cutting them are simulated.
"""

import argparse
import random
from itertools import accumulate, pairwise
from typing import NamedTuple

import jiwer
from rapidfuzz.distance import Levenshtein

from benchmarks.shared_sets import read_set
from ls_consensus import analyze
from ls_consensus.kinds.text.transcript import Tokenizer, scoring_words
from tests.support.build import TEXT_CONFIG, annotation, project, task, transcript
from tests.support.regions import LINES, SPEECH, box, segment

SPLIT, MERGE, MISS, DRIFT = 0.15, 0.15, 0.07, 0.15  # chances for each person and line
WORD_BOXES = 0.15  # the chance that a person boxes each word of a page
JITTER = 0.12  # the standard deviation of an edge, in line heights; in audio about 0.1 seconds


class Piece(NamedTuple):
    first_line: int
    last_line: int
    start: int  # in words of the truth
    end: int


def line_ends(words, chance):
    ends = [0]
    while ends[-1] < words:
        ends.append(min(words, ends[-1] + chance.randint(4, 8)))
    return ends


def cut_up(ends, chance, paged):
    """One person's regions."""
    pieces, line, by_word = [], 0, paged and chance.random() < WORD_BOXES
    while line < len(ends) - 1:
        start, end, fate = ends[line], ends[line + 1], chance.random()
        if fate < MISS:
            pass
        elif by_word:
            pieces += [Piece(line, line, at, at + 1) for at in range(start, end)]
        elif fate < MISS + MERGE and line + 2 < len(ends):
            pieces.append(Piece(line, line + 1, start, ends[line + 2]))
            line += 1
        elif fate > 1 - SPLIT and end - start > 1:
            cut = chance.randrange(start + 1, end)
            pieces += [Piece(line, line, start, cut), Piece(line, line, cut, end)]
        else:
            pieces.append(Piece(line, line, start, end))
        line += 1
    return pieces


def drifted(pieces, chance):
    """In audio, nothing shows where a line ends, so a cut may fall a word early or late."""
    for at, (one, other) in enumerate(pairwise(pieces)):
        cut = one.end + chance.choice((-1, 1))
        if one.end == other.start and pieces[at].start < cut < other.end and chance.random() < DRIFT:
            pieces[at], pieces[at + 1] = pieces[at]._replace(end=cut), other._replace(start=cut)
    return pieces


def places(words, truth):
    """For each of an answer's words, the word of the truth at which it was heard."""
    heard = []
    for _, start, end, true_start, true_end in Levenshtein.opcodes([w.lower() for w in words], truth):
        heard += [true_start + (true_end - true_start) * n // (end - start) for n in range(end - start)]
    return [min(place, len(truth) - 1) for place in heard]


def drawn(piece, text, ends, offsets, chance, paged):
    if not paged:
        start, end = (max(0, offsets[at] + chance.gauss(0, 12 * JITTER)) / 15 for at in piece[2:])
        return segment(start, max(end, start + 0.05), text=text)
    first, last = piece.first_line, piece.last_line
    left = offsets[piece.start] - offsets[ends[first]]
    right = max(offsets[min(piece.end, ends[line + 1])] - offsets[ends[line]] for line in (first, last)) - 1
    edges = (3 + left, 3 + 5 * first, 3 + right, 7 + 5 * last)
    left, top, right, bottom = (edge + chance.gauss(0, 4 * JITTER) for edge in edges)
    return box(left, top, max(right - left, 0.5), bottom - top, text=text)


def simulate(id, answers, truth, chance, paged):
    """A task with regions, and the same task with each person's remaining words as one text."""
    ends, offsets = line_ends(len(truth), chance), [0, *accumulate(len(word) + 1 for word in truth)]
    cut, whole = [], []
    for who, words in answers.items():
        pieces, heard = cut_up(ends, chance, paged), places(words, truth)
        items, kept = [], []
        for piece in pieces if paged else drifted(pieces, chance):
            if own := [word for word, at in zip(words, heard, strict=True) if piece.start <= at < piece.end]:
                items += drawn(piece, " ".join(own), ends, offsets, chance, paged)
                kept += own
        cut.append(annotation(who, *items))
        whole.append(annotation(who, transcript(" ".join(kept))))
    return task(id, *cut), task(id, *whole)


def text_of(items):
    return " ".join(entry for item in items if item["type"] == "textarea" for entry in item["value"]["text"])


def mean_wer(tasks, config, truths):
    """The gold's text is read in the order of its items."""
    tokenizer = Tokenizer()
    golds = {result.id: text_of(result.gold) for result in analyze(project(*tasks, config=config)).tasks}
    words = {id: " ".join(scoring_words(tokenizer.read([text]))) for id, text in golds.items()}
    return 100 * sum(jiwer.wer(" ".join(truths[id]), words[id]) for id in words) / len(words)


def read_words(name, count, people):
    crowd, reference = read_set(name)
    tokenizer = Tokenizer()

    def text(given):
        return text_of(item.to_json() for item in given.items)

    truths = {t.id: list(scoring_words(tokenizer.read([text(t.annotations[0])]))) for t in reference.tasks}
    tasks = crowd.tasks[:count]
    return {t.id: {a.annotator: text(a).split() for a in t.annotations[:people]} for t in tasks}, truths


def compare(answers, truths, seed=0):
    """Mean WER a task, in percent."""
    uncut = [
        task(id, *(annotation(who, transcript(" ".join(words))) for who, words in given.items()))
        for id, given in answers.items()
    ]
    rates = {"whole texts, nothing missed": mean_wer(uncut, TEXT_CONFIG, truths)}
    for name, config in (("lines", LINES), ("segments", SPEECH)):
        chance = random.Random(seed)
        cut, whole = zip(
            *(simulate(id, given, truths[id], chance, config is LINES) for id, given in answers.items()),
            strict=True,
        )
        rates[name] = mean_wer(cut, config, truths)
        rates[f"the same {name} as whole texts"] = mean_wer(whole, TEXT_CONFIG, truths)
    return rates


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--set", default="speech-clean")
    parser.add_argument("--tasks", type=int)
    parser.add_argument("--people", type=int, default=7)
    given = parser.parse_args()
    for name, rate in compare(*read_words(given.set, given.tasks, given.people)).items():
        print(f"{name:36}{rate:6.2f}")


if __name__ == "__main__":
    main()
