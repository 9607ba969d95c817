"""Projects of many shapes, cut from one speech set, so that one set of weights serves them all."""

import random
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from benchmarks.shared_sets import read_set
from benchmarks.transcripts.labels import right_options
from benchmarks.transcripts.typos import with_typos
from ls_consensus.kinds.text.features import SlotFeatures
from ls_consensus.kinds.text.kind import TextKind
from ls_consensus.kinds.text.model import learn
from ls_consensus.kinds.text.preparation import Preparer
from ls_consensus.kinds.text.select import TextAggregator
from ls_consensus.options import Options
from ls_consensus.slots import AnswerSet
from ls_consensus.stats.arrays import Bools

SPEECH = ("speech-clean", "speech-other")
_AGGREGATOR = TextAggregator(Preparer(Options()), Options(), None)
ANY_NUMBER = (1, 2, 2, 3, 3, 4, 5, 6, 7)


class Shape(NamedTuple):
    crowds: tuple[int, ...]  # the numbers of annotators a task to draw from
    tasks: int | None = None  # in each project
    share: float = 1.0  # of the set to use
    listed: float = 1.0  # the share of projects with a word list: the rest stand for other languages
    mistyped: float = 0.0  # the share of projects that get simulated typos


# These crowds mishear far more than they mistype. Without simulated typos the networks learn that
# the rarer of two near spellings is right, which would ruin handwriting.
SHAPES = (
    Shape((7,)),
    Shape((4, 5, 6)),
    Shape((3,)),
    Shape((2,)),
    Shape(ANY_NUMBER, listed=0.0),
    Shape(ANY_NUMBER, 200, listed=0.8, mistyped=0.7),
    Shape(ANY_NUMBER, 50, share=0.5, listed=0.8, mistyped=0.7),
    Shape(ANY_NUMBER, 10, share=0.6, listed=0.8, mistyped=0.5),
    Shape(ANY_NUMBER, 1, share=0.3, listed=0.8, mistyped=0.5),
)


@dataclass
class Example:
    evidence: SlotFeatures
    right: Bools  # of each option
    references: list


@cache
def transcripts(name):
    """A set's answer sets, with answers in order of arrival, and each one's reference transcript."""
    project, reference = read_set(name)
    kind = TextKind(project.controls[0], Options())

    def decoded(task):
        return {one.annotator: kind.decode(one.items, task, None) for one in task.annotations}

    truths = {task.id: next(iter(decoded(task).values())) for task in reference.tasks}
    return [AnswerSet(task, decoded(task)) for task in project.tasks], [
        truths[task.id] for task in project.tasks
    ]


def examples(name):
    answer_sets, references = transcripts(name)
    draw = random.Random(0)
    found = []
    for crowds, size, share, listed, mistyped in SHAPES:
        size = size or len(answer_sets)
        starts = range(0, len(answer_sets), size)
        for start in draw.sample(starts, round(share * len(starts))):
            cut = [
                _some_answers(answer_set, draw.choice(crowds), draw)
                for answer_set in answer_sets[start : start + size]
            ]
            if draw.random() < mistyped:
                cut = with_typos(cut, draw)
            true = [reference.words for reference in references[start : start + size]]
            found.append(example(cut, true, word_frequency=draw.random() < listed))
    return found


def example(answer_sets, references, word_frequency):
    batch = _AGGREGATOR.aligned(answer_sets)
    evidence = SlotFeatures(batch, learn([batch], word_frequency), word_frequency)
    return Example(evidence, right_options(batch.matrix, batch.alignments, references), references)


def _some_answers(answer_set, count, draw):
    kept = draw.sample(list(answer_set.answers), min(count, len(answer_set.answers)))
    return AnswerSet(answer_set.task, {who: answer_set.answers[who] for who in kept})
