"""The kind for TextArea controls."""

from collections.abc import Sequence

import numpy as np

from ls_consensus.agreement.summary import Agreement
from ls_consensus.errors import BadAnswerError
from ls_consensus.kinds.base import Kind, Note
from ls_consensus.kinds.text.agreement import measure_agreement, word_error_rate
from ls_consensus.kinds.text.model import TextModel
from ls_consensus.kinds.text.network import SamPlusWeights, shipped_weights
from ls_consensus.kinds.text.select import TextAggregator, WordSlots
from ls_consensus.kinds.text.slots import doubtful_words, word_slots
from ls_consensus.kinds.text.transcript import Tokenizer, Transcript, is_unspaced
from ls_consensus.options import Options
from ls_consensus.records import Control, Item, Json, Task
from ls_consensus.slots import AnswerSet, Consensus, Slot
from ls_consensus.stats.arrays import Floats


class TextKind(Kind[Transcript, TextModel]):
    name = "text"
    slot_name = "word"
    scores = ("accuracy", "wer")

    def __init__(self, control: Control, options: Options, weights: SamPlusWeights | None = None) -> None:
        super().__init__(control, options)
        self.tokenizer = Tokenizer(options.unreadable, options.normalize)
        self._consolidator = TextAggregator(self.tokenizer, options, weights or shipped_weights())

    def decode(self, items: Sequence[Item], task: Task, note: Note) -> Transcript | None:
        """A blank box or a wholly empty submission says "nothing here"; no box is no answer."""
        own = [_entries(item) for item in items if item.control == self.control.name]
        if not own and (items or self.control.per_region):
            return None
        entries: list[str] = []
        for more in filter(None, own):
            if entries and self.control.per_region:  # one line, drawn as several regions
                left, right = entries.pop().rstrip(), more[0].lstrip()
                more[0] = left + ("" if is_unspaced(left[-1]) and is_unspaced(right[0]) else " ") + right
            entries += more
        return self.tokenizer.read(entries)

    def encode(self, answer_set: AnswerSet[Transcript], consensus: Consensus[Transcript]) -> list[Json]:
        if not consensus.gold.entries:
            return []
        item = self.item({"text": list(consensus.gold.entries)}, id=self.item_id)
        if doubtful := doubtful_words(consensus.working, self.tokenizer):
            item["meta"] = {"text": [f"Doubtful: {', '.join(doubtful)}"]}
        return [item]

    def fit(
        self, answer_sets: Sequence[AnswerSet[Transcript]]
    ) -> tuple[TextModel, list[Consensus[Transcript]]]:
        return self._consolidator.fit(answer_sets)

    def judge(
        self, answer_sets: Sequence[AnswerSet[Transcript]], model: TextModel
    ) -> list[Consensus[Transcript]]:
        return self._consolidator.judge(answer_sets, model)

    def agreement(
        self, answer_sets: Sequence[AnswerSet[Transcript]], consensuses: Sequence[Consensus[Transcript]]
    ) -> Agreement:
        return measure_agreement(answer_sets, self.options.seed)

    def slots(self, answer_set: AnswerSet[Transcript], consensus: Consensus[Transcript]) -> list[Slot]:
        return word_slots(consensus, self.tokenizer)

    def error(self, answer: Transcript, reference: Transcript) -> float:
        return min(1.0, word_error_rate(answer, reference, self.options.normalize))

    def score(self, answer: Transcript, reference: Transcript) -> tuple[float, ...]:
        rate = word_error_rate(answer, reference, self.options.normalize)
        return 1 - min(1.0, rate), 1, rate, 1

    def leave_one_out(
        self,
        answer_sets: Sequence[AnswerSet[Transcript]],
        consensuses: Sequence[Consensus[Transcript]],
        model: TextModel,
    ) -> Floats:
        rates: list[float] = []
        for answer_set, consensus in zip(answer_sets, consensuses, strict=True):
            rate_of = _held_out_rates(consensus, self.options.normalize)
            rates += [rate_of.get(who, np.nan) for who in answer_set.answers]
        rate = np.array(rates)
        counted = ~np.isnan(rate)
        rate[~counted] = 0
        return np.column_stack([counted - np.minimum(rate, 1), counted, rate, counted])


def _entries(item: Item) -> list[str]:
    text = item.value.get("text")
    entries = text if isinstance(text, list) else [text]
    if len(entries) == 1 and isinstance(entries[0], str):
        return [entries[0]] if entries[0].strip() else []
    # A spreadsheet may have turned a transcript into a number.
    if "text" not in item.value or not all(
        entry is None or type(entry) in (str, int, float) for entry in entries
    ):
        raise BadAnswerError("a TextArea's value needs `text`, holding a string or a list of strings")
    return [str(entry) for entry in entries if entry is not None and str(entry).strip()]


def _held_out_rates(consensus: Consensus[Transcript], normalize: bool) -> dict[str, float]:
    working: WordSlots = consensus.working
    grid = working.grid
    rates = {who: word_error_rate(text, consensus.gold, normalize) for who, text in grid.aside.items()}
    if len(grid.rows) > 1:
        rates.update(zip(grid.annotators, working.held_out_error.tolist(), strict=True))
    elif grid.aside:
        rates[grid.annotators[0]] = word_error_rate(
            grid.transcripts[0], next(iter(grid.aside.values())), normalize
        )
    return rates
