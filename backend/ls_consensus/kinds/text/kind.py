"""The kind for TextArea controls."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, starmap

import numpy as np

from ls_consensus.agreement.summary import Agreement, Metric
from ls_consensus.kinds.base import Kind, View
from ls_consensus.kinds.decoding import Note
from ls_consensus.kinds.grouping import times_filled
from ls_consensus.kinds.text.agreement import measure_agreement, word_error_rate
from ls_consensus.kinds.text.batch import WordTable, portions
from ls_consensus.kinds.text.codec import decode_entries
from ls_consensus.kinds.text.features import SlotFeatures
from ls_consensus.kinds.text.model import TextModel, learn
from ls_consensus.kinds.text.network import SamPlusWeights, shipped_weights
from ls_consensus.kinds.text.select import TextAggregator, WordSlots
from ls_consensus.kinds.text.slots import doubtful_words, word_slots
from ls_consensus.kinds.text.transcript import Tokenizer, Transcript
from ls_consensus.options import Options
from ls_consensus.records import Control, Item, Json, Task
from ls_consensus.slots import AnswerSet, Consensus, Slot, TaskVotes
from ls_consensus.stats.arrays import Floats

_COMMENT_NAME = re.compile("comment|note|remark|feedback", re.IGNORECASE)


class TextKind(Kind[Transcript, WordTable, TextModel]):
    name = "text"
    slot_name = "word"
    scores = ("accuracy", "wer")
    metrics = {
        "word_agreement": Metric(
            "Word agreement",
            "The share of words on which two transcripts agree.",
            bands=(0.75, 0.9),
            reading="Two people agree on about {percent} words in 100.",
        ),
        "char_agreement": Metric("Character agreement", "The same by character, so a typo costs little."),
        "wer": Metric("WER", "Word error rate."),
    }
    phrase_tables = (
        ("Word disputes", "Where people wrote different words. A frequent one may need a spelling rule."),
        ("Words left out or added", "Where some people wrote a word and others wrote none."),
    )

    def __init__(self, control: Control, options: Options, weights: SamPlusWeights | None = None) -> None:
        super().__init__(control, options)
        self.tokenizer = Tokenizer(options.unreadable, options.normalize)
        self._aggregator = TextAggregator(self.tokenizer, options, weights or shipped_weights())

    def decode(self, items: Sequence[Item], task: Task, note: Note) -> Transcript | None:
        entries = decode_entries(items, self.control)
        return None if entries is None else self.tokenizer.read(entries)

    def encode(self, consensus: Consensus[Transcript]) -> list[Json]:
        if not consensus.gold.entries:
            return []
        item = self.item({"text": list(consensus.gold.entries)}, id=self.item_id)
        if doubtful := doubtful_words(consensus.alignment, self.tokenizer):
            item["meta"] = {"text": [f"Doubtful: {', '.join(doubtful)}"]}
        return [item]

    def align(self, answer_sets: Sequence[AnswerSet[Transcript]]) -> WordTable:
        return WordTable(answer_sets, map(self._aggregator.aligned, portions(answer_sets)))

    def fit(self, table: WordTable) -> TextModel:
        return learn(table.held(), self.options.word_frequency)

    def predict(self, table: WordTable, model: TextModel) -> Iterator[tuple[SlotFeatures, Floats]]:
        return (self._aggregator.scored(batch, model) for batch in table.batches)

    def select(
        self, table: WordTable, probabilities: Iterator[tuple[SlotFeatures, Floats]], model: TextModel
    ) -> list[Consensus[Transcript]]:
        answer_sets = iter(table.answer_sets)
        return list(
            chain.from_iterable(starmap(partial(self._aggregator.select, answer_sets), probabilities))
        )

    def agreement(self, consensuses: Sequence[Consensus[Transcript]]) -> Agreement:
        return measure_agreement([consensus.answer_set for consensus in consensuses], self.options.seed)

    def slots(self, consensus: Consensus[Transcript]) -> list[Slot]:
        return word_slots(consensus, self.tokenizer)

    def describe(self, consensus: Consensus[Transcript], slots: Sequence[Slot]) -> View:
        words = (slot for slot in slots if slot.disputed and "set_aside" not in slot.detail)
        return View(" ".join([slot.gold for slot in slots if slot.gold]), words)

    def comment_reason(self, project_votes: Sequence[TaskVotes]) -> str | None:
        if self.control.is_on("required"):
            return None
        votes = sum(bool(vote.items) for task_votes in project_votes for vote in task_votes.votes)
        # Where exactly half fill it in, as one of two people, its name decides.
        rare = 2 * times_filled(self.control, project_votes) < votes + bool(
            _COMMENT_NAME.search(self.control.name)
        )
        return "is left empty by most people" if rare else None

    def score(self, pairs: Sequence[tuple[Transcript, Transcript]], model: TextModel) -> Floats:
        return _score_rows(np.array([word_error_rate(*pair, self.options.normalize) for pair in pairs]))

    def leave_one_out(self, consensuses: Sequence[Consensus[Transcript]], model: TextModel) -> Floats:
        rates: list[float] = []
        for consensus in consensuses:
            rate_of = _left_out_rates(consensus, self.options.normalize)
            rates += [rate_of.get(who, np.nan) for who in consensus.answer_set.answers]
        return _score_rows(np.array(rates))


def _score_rows(rate: Floats) -> Floats:
    counted = ~np.isnan(rate)
    rate = np.nan_to_num(rate)
    return np.column_stack([counted - np.minimum(rate, 1), counted, rate, counted])


def _left_out_rates(consensus: Consensus[Transcript], normalize: bool) -> dict[str, float]:
    columns: WordSlots = consensus.alignment
    alignment = columns.alignment
    rates = {who: word_error_rate(text, consensus.gold, normalize) for who, text in alignment.aside.items()}
    if len(alignment.rows) > 1:
        rates.update(zip(alignment.annotators, columns.left_out_error.tolist(), strict=True))
    elif alignment.aside:
        rates[alignment.annotators[0]] = word_error_rate(
            alignment.transcripts[0], next(iter(alignment.aside.values())), normalize
        )
    return rates
