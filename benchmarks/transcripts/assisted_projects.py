"""Projects in which a model votes or drafts, cut from speech-models.

It has one family of recogniser and one crowd. So that the fit serves others, better and worse recognisers,
more careful people and editors of drafts are simulated from their differences.
"""

import random
from functools import cache

from rapidfuzz.distance import Levenshtein

from benchmarks.shared_sets import read_set
from benchmarks.transcripts.projects import example, transcripts
from benchmarks.transcripts.typos import with_typos
from ls_consensus.kinds.text.transcript import Tokenizer
from ls_consensus.slots import AnswerSet, Draft, ModelSource

SET = "speech-models"
MODELS = ("zipformer-clean", "zipformer-10dB", "zipformer-5dB", "zipformer-0dB")
MODEL = ModelSource.of("witness")
HELD_OUT = 900  # the first tasks, on which nothing here is fitted
PROJECT_SIZES = [1800] * 10 + [600] * 10 + [100] * 30 + [15] * 40 + [2] * 40
CROWDS = ((1,), (2,), (2,), (2,), (3,), (1, 1, 1, 1, 2), (1, 2, 3), (2, 3, 4), (3, 5, 7))

read = Tokenizer().read


@cache
def predictions():
    """Each model's transcripts, in the order of `transcripts(SET)`."""
    tasks = read_set(SET)[0].tasks
    texts = [
        {p.model_version: p.items[0].value["text"] if p.items else [] for p in task.predictions}
        for task in tasks
    ]
    return {model: [read(own[model]) for own in texts] for model in MODELS}


def differences(one, other):
    """The runs of words in which two texts differ, as slices of each, and the shared run after them."""
    start = first = 0
    for run in Levenshtein.editops(one.words, other.words).as_matching_blocks():
        yield slice(start, run.a), slice(first, run.b), slice(run.a, run.a + run.size)
        start, first = run.a + run.size, run.b + run.size


def moved_toward(text, other, takes):
    """A text that takes over the other's reading wherever `takes` says so of the two slices."""
    pieces = []
    for own, theirs, shared in differences(text, other):
        pieces += other.pieces[theirs] if takes(own, theirs) else text.pieces[own]
        pieces += text.pieces[shared]
    return read(["".join(" " + piece if piece[0].isalnum() else piece for piece in pieces).strip()])


def improved(text, reference, share, draw):
    """With about that share of its errors mended."""
    return moved_toward(text, reference, lambda *_: draw.random() < share) if share else text


def edited(draft, heard, reference, care, rashness, draw):
    """A simulated editor's version of a draft: they take over some of what a real person heard.

    They look at a difference with the chance `care`, and take a wrong one only with the chance `rashness`.
    """

    def takes(own, theirs):
        changed = draft.words[: own.start] + heard.words[theirs] + draft.words[own.stop :]
        before, after = (Levenshtein.distance(words, reference.words) for words in (draft.words, changed))
        return draw.random() < care * (1 if after < before else rashness)

    return moved_toward(draft, heard, takes)


def assisted_examples():
    """Large projects are made of many teams, so that the fit sees many sorts of model and of people."""
    draw, found = random.Random(0), []
    tasks = range(HELD_OUT, len(transcripts(SET)[0]))
    for size in PROJECT_SIZES:
        chosen, project = draw.sample(tasks, size), []
        while len(project) < size:
            project += _team(chosen[len(project) :][: draw.choice([25, 50, 100])], len(project), draw)
        true = [transcripts(SET)[1][task].words for task in chosen]
        found.append(example(project, true, word_frequency=size > 200 or draw.random() < 0.7))
    return found


def _team(tasks, name, draw):
    """The answer sets of one model, as a witness or as a draft, and one sort of people."""
    answer_sets, references = transcripts(SET)
    source, true = ModelSource.of(str(name)), [references[task] for task in tasks]
    crowds, mended = draw.choice(CROWDS), draw.choice([0, 0, 0, 0.4, 0.7])
    editors = {
        f"{name}/{n}": (draw.uniform(0.2, 1) * (draw.random() < 0.85), 0.5 * draw.random() ** 3)
        for n in range(7)
    }
    drafted = draw.choice([1, 1, 0.6]) if draw.random() < 0.3 else 0
    for task, reference, model in zip(tasks, true, _model_answers(tasks, true, draw), strict=True):
        given = draw.sample(list(answer_sets[task].answers.items()), draw.choice(crowds))
        answers = {f"{who} {mended}": improved(text, reference, mended, draw) for who, text in given}
        drafts = {}
        if drafted:
            answers = dict(zip(draw.sample(list(editors), len(answers)), answers.values(), strict=True))
            drafts = {
                who: Draft(source, model) for n, who in enumerate(answers) if not n or draw.random() < drafted
            }
            answers |= {who: edited(model, answers[who], reference, *editors[who], draw) for who in drafts}
        else:
            answers[source] = model
        yield AnswerSet(answer_sets[task].task, answers, drafts=drafts)


def _model_answers(tasks, references, draw):
    """A real recogniser's, perhaps with some errors mended, or with misspellings as CTC models make them."""
    texts = [predictions()[model][task] for model in [draw.choice(MODELS)] for task in tasks]
    mended = draw.choice([0, 0, 0, 0, 0.3, 0.6])
    if draw.random() < 0.25:  # one that mishears as people do
        texts = [draw.choice(list(transcripts(SET)[0][task].answers.values())) for task in tasks]
        mended = draw.uniform(0.3, 0.7)
    texts = [
        improved(text, reference, mended, draw) for text, reference in zip(texts, references, strict=True)
    ]
    if draw.random() < 0.15:
        sets = with_typos([AnswerSet(None, {MODEL: text}) for text in texts], draw)
        texts = [one.answers[MODEL] for one in sets]
    return texts
