"""Turns what people typed into words that can be compared, by the project's style and options."""

from collections.abc import Mapping, Sequence

from ls_consensus.kinds.text.structure import Mark, lift_structure
from ls_consensus.kinds.text.style import Conventions
from ls_consensus.kinds.text.transcript import ENTRY_BREAK, Tokenizer, Transcript, joined
from ls_consensus.options import Options


class Preparer:
    """Reads single answers, and then sets aside what is no difference in words among one task's."""

    def __init__(self, options: Options) -> None:
        self._conventions = Conventions(options.style)
        self._harmonizes = options.normalize or options.style is not None
        self.tokenizer = Tokenizer((*options.unreadable, *self._conventions.markers), options.normalize)

    def read(self, entries: Sequence[str]) -> Transcript:
        """One answer in the project's style. Raises LimitError if it is too long."""
        typed = self.tokenizer.read(entries)
        restyled = self._conventions.restyle(typed.entries)
        return typed if restyled == typed.entries else self.tokenizer.read(restyled, limited=False)

    def prepare(
        self, answers: Mapping[str, Transcript]
    ) -> tuple[Mapping[str, Transcript], Mapping[str, Sequence[Mark]]]:
        """The answers with one form for each convention and without their marks, and those marks."""
        given = [answer.entries for answer in answers.values()]
        if len(set(given)) < 2:
            return answers, {}
        texts = list(map(joined, self._conventions.harmonize(given) if self._harmonizes else given))
        prepared, marks = dict(answers), {}
        for (who, answer), (text, own) in zip(answers.items(), lift_structure(texts), strict=True):
            if text != joined(answer.entries):
                prepared[who], marks[who] = self.tokenizer.read(text.split(ENTRY_BREAK), limited=False), own
        return prepared, marks
