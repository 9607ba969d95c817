"""Turns what people typed into words that can be compared, by the project's style and options."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from ls_consensus.kinds.text.structure import Mark, lift_structure, may_have_structure
from ls_consensus.kinds.text.style import Conventions
from ls_consensus.kinds.text.transcript import ENTRY_BREAK, Tokenizer, Transcript, joined
from ls_consensus.options import Options
from ls_consensus.slots import AnswerSet
from ls_consensus.style import Style


class Prepared(NamedTuple):
    """One task's texts by source, with one form for each convention and without their marks."""

    answers: Mapping[str, Transcript]
    marks: Mapping[str, Sequence[Mark]]
    drafts: Mapping[str, Transcript]


class Preparer:
    """Reads single answers, and then sets aside what is no difference in words among one task's."""

    def __init__(self, options: Options) -> None:
        self._conventions = Conventions(options.style)
        # A contraction can be heard, so a witness has a say on it.
        self._witnessed = self._conventions if options.style else Conventions(Style(contractions="exact"))
        self._harmonizes = options.normalize or options.style is not None
        self.tokenizer = Tokenizer((*options.unreadable, *self._conventions.markers), options.normalize)

    def read(self, entries: Sequence[str]) -> Transcript:
        """One answer in the project's style. Raises LimitError if it is too long."""
        typed = self.tokenizer.read(entries)
        restyled = self._conventions.restyle(typed.entries)
        return typed if restyled == typed.entries else self.tokenizer.read(restyled, limited=False)

    def prepare(self, answer_set: AnswerSet[Transcript]) -> Prepared:
        answers = dict(answer_set.answers)
        models = answer_set.models
        for model in models:
            if answers[model].text.isupper():
                answers[model] = self._in_lower_case(answers[model], answers.values())
        drafts = {who: draft.answer for who, draft in answer_set.drafts.items()}
        distinct = sorted(set(drafts.values()))
        given = [*answers.values(), *distinct]
        entries = [text.entries for text in given]
        if len(set(entries)) < 2:
            return Prepared(answers, {}, drafts)
        conventions = self._witnessed if models else self._conventions
        alike = conventions.harmonize(entries) if self._harmonizes else entries
        if alike == entries and not may_have_structure(list(chain(*entries))):
            return Prepared(answers, {}, drafts)
        lifted = lift_structure(list(map(joined, alike)))
        read = [
            typed
            if text == joined(typed.entries)
            else self.tokenizer.read(text.split(ENTRY_BREAK), limited=False)
            for typed, (text, _) in zip(given, lifted, strict=True)
        ]
        return Prepared(
            dict(zip(answers, read, strict=False)),
            {who: marks for who, (_, marks) in zip(answers, lifted, strict=False)},
            {who: read[len(answers) + distinct.index(draft)] for who, draft in drafts.items()},
        )

    def _in_lower_case(self, text: Transcript, others: Iterable[Transcript]) -> Transcript:
        """Some recognisers write capitals only. A word keeps the capital that people give it mid-sentence."""
        typed = [other for other in others if not other.text.isupper()]
        if not typed:
            return text
        names = {p.lower(): p for other in typed for p in other.pieces if p[0] == " " and p[1:].istitle()}
        pieces = [names.get(piece, piece) for piece in map(str.lower, text.pieces)]
        return self.tokenizer.read(("".join(pieces) + text.tail).split(ENTRY_BREAK), limited=False)
