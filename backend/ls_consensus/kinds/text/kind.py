"""The kind for TextArea controls."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, starmap

import numpy as np

from ls_consensus.agreement.summary import Agreement, Metric
from ls_consensus.kinds.base import Kind, View
from ls_consensus.kinds.decoding import Note
from ls_consensus.kinds.grouping import times_filled, typed_text
from ls_consensus.kinds.text import free_text
from ls_consensus.kinds.text.agreement import measure_agreement, word_error_rate
from ls_consensus.kinds.text.batch import WordTable, portions
from ls_consensus.kinds.text.codec import decode_entries
from ls_consensus.kinds.text.disputes import text_disputes
from ls_consensus.kinds.text.export import FORMATS
from ls_consensus.kinds.text.features import SlotFeatures
from ls_consensus.kinds.text.model import TextModel, learn
from ls_consensus.kinds.text.network import SamPlusWeights, shipped_weights
from ls_consensus.kinds.text.preparation import Preparer
from ls_consensus.kinds.text.select import TextAggregator
from ls_consensus.kinds.text.slots import doubtful_words, text_slots, word_votes
from ls_consensus.kinds.text.transcript import Transcript
from ls_consensus.kinds.text.word_slots import WordSlots
from ls_consensus.options import Options
from ls_consensus.records import Control, Item, Json, Task
from ls_consensus.slots import AnswerSet, Consensus, Dispute, Slot, Source, TaskVotes
from ls_consensus.stats.arrays import Floats

_COMMENT_NAME = re.compile("comment|note|remark|feedback", re.IGNORECASE)
_REASON_NAME = re.compile("why|reason|expla|rational|justif", re.IGNORECASE)
_WORK_NAME = re.compile("transl|transcr|summar|caption|paraphr|rewrit", re.IGNORECASE)
_ENOUGH = 5000  # characters of an answer that show what sort of text it is


class TextKind(Kind[Transcript, WordTable, TextModel]):
    name = "text"
    slot_name = "word"
    formats = FORMATS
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
        preparer = Preparer(options)
        self.tokenizer, self.read = preparer.tokenizer, preparer.read
        if control.per_region and options.text_mode == "auto":  # a few words of a line show too little
            options = replace(options, text_mode="transcript")
        self._aggregator = TextAggregator(preparer, options, weights or shipped_weights())

    def decode(self, items: Sequence[Item], task: Task, note: Note) -> Transcript | None:
        entries = decode_entries(items, self.control)
        return None if entries is None else self.read(entries)

    def encode(self, consensus: Consensus[Transcript]) -> list[Json]:
        if not consensus.gold.entries:
            return []
        item = self.item({"text": list(consensus.gold.entries)}, id=self.item_id)
        notes = [f"To check: {consensus.review_reason}"] if consensus.review_reason else []
        if doubtful := doubtful_words(consensus.alignment, self.tokenizer):
            notes.append(f"Doubtful: {', '.join(doubtful)}")
        if notes:
            item["meta"] = {"text": notes}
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
        return list(chain.from_iterable(starmap(self._aggregator.select, probabilities)))

    def agreement(self, consensuses: Sequence[Consensus[Transcript]]) -> Agreement:
        compared = [
            AnswerSet(c.answer_set.task, c.alignment.alignment.answers, region=c.answer_set.region)
            for c in consensuses
        ]
        agreement = measure_agreement(compared, self.options.seed)
        if not (free := sum(consensus.method == free_text.METHOD for consensus in consensuses)):
            return agreement
        note = (
            f"Free text: the answers to {free:,} of {len(consensuses):,} tasks are taken for independent "
            "wordings, so the gold is the most central whole answer. `--text-mode transcript` merges their "
            "words instead."
        )
        return replace(agreement, details={**agreement.details, "free_text_tasks": free}, notes=(note,))

    def slots(self, consensus: Consensus[Transcript]) -> list[Slot]:
        return text_slots(consensus, self.tokenizer)

    def disputes(self, consensus: Consensus[Transcript], slots: Sequence[Slot] = ()) -> list[Dispute]:
        return text_disputes(consensus, self.tokenizer)

    def listed_disputes(self, consensus: Consensus[Transcript], slots: Sequence[Slot] = ()) -> list[Dispute]:
        return text_disputes(consensus, self.tokenizer, keyed=False)

    def votes(self, consensus: Consensus[Transcript]) -> list[Mapping[Source, str | None]]:
        columns: WordSlots = consensus.alignment
        if columns.whole or columns.marks or columns.alignment.aside:
            return super().votes(consensus)
        return word_votes(columns)

    def describe(self, consensus: Consensus[Transcript], slots: Sequence[Slot]) -> View:
        words = [slot for slot in slots if "about" not in slot.detail]
        shown = (slot for slot in slots if slot.detail.get("about") in (None, "wording", "speaker"))
        disputed = (slot for slot in words if slot.disputed and "set_aside" not in slot.detail)
        return View(" ".join([slot.gold for slot in shown if slot.gold]), disputed)

    def comment_reason(self, project_votes: Sequence[TaskVotes]) -> str | None:
        name, gave = self.control.name, self.control.gave
        if self.control.is_on("required"):
            return None
        votes = sum(bool(vote.items) for task_votes in project_votes for vote in task_votes.votes)
        # Where exactly half fill it in, as one of two people, its name decides.
        if 2 * times_filled(self.control, project_votes) < votes + bool(_COMMENT_NAME.search(name)):
            return "is left empty by most people"
        if self.control.per_region or self.options.text_mode != "auto" or _WORK_NAME.search(name):
            return None
        tasks = [
            [
                self.tokenizer.read([typed_text([i for i in vote.items if gave(i.control)])[:_ENOUGH]])
                for vote in task_votes.votes
            ]
            for task_votes in project_votes[:: 1 + len(project_votes) // free_text.MOST_TASKS]
        ]
        free = free_text.is_free_text_project(tasks)
        own_words = free if free is not None else _REASON_NAME.search(name)
        return "holds each person's own wording beside another question" if own_words else None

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
    rates = {}
    for who, text in alignment.aside.items():
        # The most central wording may be one that was set aside, and is no measure of itself.
        is_gold = columns.whole and consensus.answer_set.answers[who] == consensus.gold
        rates[who] = word_error_rate(text, alignment.transcripts[0] if is_gold else consensus.gold, normalize)
    if len(alignment.rows) > 1:
        rates.update(zip(alignment.annotators, columns.left_out_error.tolist(), strict=True))
    elif alignment.aside:
        rates[alignment.annotators[0]] = word_error_rate(
            alignment.transcripts[0], next(iter(alignment.aside.values())), normalize
        )
    return rates
