"""Simulated slips of the finger, laid over real transcripts."""

import re
from collections import defaultdict

from ls_consensus.kinds.text.transcript import Tokenizer
from ls_consensus.slots import AnswerSet

_WORD = re.compile(r"[^\W\d_]{2,}")


def with_typos(answer_sets, draw):
    """The project gets a rate of typos, and each annotator a multiple of it."""
    level = draw.uniform(0.01, 0.1)
    rates = defaultdict(lambda: level * draw.lognormvariate(0, 0.8))
    tokenizer = Tokenizer()

    def retyped(who, transcript):
        def word(found):
            return _slip(found[0], transcript.text, draw) if draw.random() < rates[who] else found[0]

        return tokenizer.read([_WORD.sub(word, entry) for entry in transcript.entries])

    return [
        AnswerSet(answer_set.task, {who: retyped(who, text) for who, text in answer_set.answers.items()})
        for answer_set in answer_sets
    ]


def _slip(word, text, draw):
    place = draw.randrange(len(word))
    before, letter, after = word[:place], word[place], word[place + 1 :]
    wrong = draw.choice([character for character in text.lower() if character.isalpha()])
    return before + draw.choice(
        [after, letter * 2 + after, after[:1] + letter + after[1:], wrong + after, wrong + after]
    )
