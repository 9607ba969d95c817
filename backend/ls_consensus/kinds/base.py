"""The interface that every kind of control implements, and its defaults."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping, Sequence
from hashlib import blake2b, blake2s
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

import numpy as np

from ls_consensus.agreement.summary import COMMON_METRICS, Agreement, Metric
from ls_consensus.kinds import per_region
from ls_consensus.kinds.decoding import Decoder, Note
from ls_consensus.kinds.delivery import Exporter
from ls_consensus.options import Options
from ls_consensus.records import NOTHING, Control, Item, Json, Task
from ls_consensus.slots import AnswerSet, Consensus, Dispute, GoldRegion, Slot, SlotTable, Source, TaskVotes
from ls_consensus.stats.arrays import Floats

A = TypeVar("A")  # one source's answer, and the gold
T = TypeVar("T", bound=SlotTable[Any])
M = TypeVar("M")  # what is learnt across a project

# Leaving each source out multiplies the work, so it is done about this many votes at a time.
_LEAVE_ONE_OUT_VOTES = 50_000
_ONE_BY_ONE = 10  # sources on a task


def stable_id(name: str, digest: type[blake2s | blake2b] = blake2s) -> str:
    """An id for a result item. The editor reads a '#' in one as the start of its own suffix."""
    return digest(name.encode(errors="replace"), digest_size=5).hexdigest()


def crowd_folds(sources: Sequence[Source]) -> list[list[Source]]:
    """For `Kind.folds`, from sources in the order of their answers: one by one, or a crowd in a few groups.

    The larger the crowd, the less its gold needs any part of it. From 34 sources there are two halves.
    """
    folds = min(len(sources), max(2, _ONE_BY_ONE**2 // len(sources)))
    return [list(sources[fold::folds]) for fold in range(folds)]


class View(NamedTuple):
    """What the report shows of one consensus, besides its slots."""

    line: str  # the gold in one line
    labels: Iterable[Slot]  # the slots whose votes are counted against each other across the project
    phrases: Iterable[Slot] = ()  # for `Kind.phrase_tables`, if those count other votes than `labels`
    data: Mapping[str, Any] = NOTHING  # JSON, for the kind's view.js


class Parent(NamedTuple):
    """One task's spans or shapes, to which the answers of a per-region control are tied."""

    kind: "Kind[Any, Any, Any]"
    consensus: Consensus[Any]


class Kind(ABC, Generic[A, T, M]):
    """The logic of one control: `A` is an answer, `T` its slot table and `M` what is learnt.

    The pipeline calls `collect`, `align`, `fit`, `predict`, `select` and `encode`; an update skips `fit`.
    Methods take batches, so that they can be vectorised. An answer set's consensus must not depend on
    the others in its batch. What is learnt lives in the model, never in the kind.

    Args:
        control: The control of the labeling config that this instance serves.
        options: The analysis options.

    >>> from ls_consensus.kinds.registry import kind_for
    >>> kind = kind_for(Control("pet", "choices", "photo"), Options())
    >>> answers = AnswerSet(Task(1, {}), {"ana": "cat", "bo": "cat", "cy": "dog"})
    >>> model, [consensus] = kind.learn([answers])
    >>> kind.encode(consensus)[0]["value"]
    {'choices': ['cat']}
    >>> kind.disputes(consensus)[0].alternatives
    {'cat': ['ana', 'bo'], 'dog': ['cy']}
    >>> kind.leave_one_out([consensus], model)[2].tolist()
    [0.0, 1.0]
    """

    name: ClassVar[str]  # as the result document reports it
    slot_name: ClassVar[str]  # in the singular: "word"
    scores: ClassVar[tuple[str, ...]] = ("accuracy",)  # what `score` measures; the first is always this
    metrics: ClassVar[Mapping[str, Metric]] = {}  # its own figures and scores, by key
    formats: ClassVar[Mapping[str, Exporter]] = {}  # by the name that --format takes
    # The title and help of two tables in the report: values against each other, and against nothing.
    phrase_tables: ClassVar[tuple[tuple[str, str], ...]] = ()
    blank_is_an_answer = False  # whether `decode` also gets the regions that a person left without an item

    def __init__(self, control: Control, options: Options) -> None:
        self.control = control
        self.options = options
        self.item_id = stable_id(control.name)  # of a gold that is one item

    @abstractmethod
    def decode(self, items: Sequence[Item], task: Task, note: Note) -> A | None:
        """This control's answer in one annotation or prediction, or None if it gives none.

        Args:
            items: Its whole result, with other controls' items. For a per-region control, one region's.
            task: The task that it answers.
            note: Takes the code and message of anything corrected or assumed.

        Raises:
            BadAnswerError: A value has the wrong shape.
            LimitError: The answer is past a limit.
        """

    @abstractmethod
    def align(self, answer_sets: Sequence[AnswerSet[A]]) -> T:
        """Find the slots, and each source's vote in them.

        Args:
            answer_sets: Any number, or none.
        """

    @abstractmethod
    def fit(self, table: T) -> M:
        """Learn from a whole project, such as how reliable each source is.

        Args:
            table: From `align`. Its answer sets hold any true answers.
        """

    @abstractmethod
    def predict(self, table: T, model: M) -> Any:
        """The probability of each candidate value in each slot, in the form that `select` takes.

        Args:
            table: From `align`. It may hold sources and values that the model has not seen.
            model: From `fit`.
        """

    @abstractmethod
    def select(self, table: T, probabilities: Any, model: M) -> list[Consensus[A]]:
        """The consensus of each answer set, in order.

        A slot that `AnswerSet.choices` names gets the chosen value for certain, its rivals give way, and
        the rest is worked out around it. Its key goes into `Consensus.applied`. One that fits nothing is
        ignored.

        Args:
            table: From `align`.
            probabilities: From `predict`.
            model: From `fit`.
        """

    @abstractmethod
    def slots(self, consensus: Consensus[A]) -> list[Slot]:
        """The slots behind a consensus, in reading order.

        Args:
            consensus: From `select`. Its `disputed` and `tied` must agree with the slots.
        """

    @abstractmethod
    def encode(self, consensus: Consensus[A]) -> list[Json]:
        """The gold as new Label Studio result items, with ids that are the same on every run.

        Args:
            consensus: From `select`.
        """

    @abstractmethod
    def score(self, pairs: Sequence[tuple[A, A]], model: M) -> Floats:
        """A row for each pair, with a numerator and a denominator for each of `scores`.

        Rows are added up before dividing. A row starts with the accuracy, from 0 to 1, and a 1.

        Args:
            pairs: At least one answer, each with the truth to score it against.
            model: From `fit`, for what an error depends on, such as a number's range.
        """

    @abstractmethod
    def agreement(self, consensuses: Sequence[Consensus[A]]) -> Agreement:
        """How well the sources agree over a project.

        Args:
            consensuses: The whole project's, or none.
        """

    def collect(self, votes: TaskVotes, parent: Parent | None, decoder: Decoder) -> list[AnswerSet[A]]:
        """One task's answer sets: one, or one for each region of the gold, if anybody answered.

        Args:
            votes: The annotations that count.
            parent: For a per-region control, the regions.
            decoder: Calls `decode`, and lists what goes wrong as problems.
        """
        if parent is None:
            return decoder.answer_sets(votes)
        tied = per_region.TiedItems(self.control, votes, parent.consensus.answer_set.truth)
        regions = parent.kind.regions(parent.consensus, tied.true_regions)
        given = [per_region.members_items(region, tied.items) for region in regions]
        applicable = tied.applicable(regions, given)
        if self.blank_is_an_answer:
            applicable = tied.with_blanks(applicable)
        return per_region.answer_sets(decoder, votes.task, applicable)

    def regions(self, consensus: Consensus[A], others: Mapping[Source, A]) -> list[GoldRegion]:
        """The gold's regions, for a kind that per-region controls can be tied to.

        Args:
            consensus: From `select`.
            others: Answers that did not vote, such as a model's. Their regions become members too.
        """
        return []

    def prune(self, items: list[Json], consensuses: Sequence[Consensus[A]]) -> list[Json]:
        """A task's gold without the items that this control's answers make void.

        Args:
            items: The gold of every control.
            consensuses: This control's on that task.
        """
        return items

    def pairs(
        self,
        parent: Parent,
        consensuses: Sequence[Consensus[A]],
        sides: per_region.Sides,
        decoder: Decoder,
    ) -> list[tuple[A, A]]:
        """What to `score` on one task for a per-region control, where each side drew its own regions.

        Args:
            parent: The gold's regions.
            consensuses: This control's on that task.
            sides: The whole results of the answer and then of the truth, by name. One may be `GOLD`.
            decoder: As in `collect`.
        """
        others = {side: items for side, items in sides.items() if side != per_region.GOLD}
        drawn = per_region.regions_of(Decoder(parent.kind, []), parent.consensus.answer_set.task, others)
        if drawn is None:
            return []
        regions = parent.kind.regions(parent.consensus, drawn)
        return per_region.matched_pairs(decoder, regions, consensuses, sides)

    def leave_one_out(self, consensuses: Sequence[Consensus[A]], model: M) -> Floats:
        """The `score` of every answer, in order, against a gold made without it; zeros if it is alone.

        Args:
            consensuses: The whole project's; at least one.
            model: From `fit`.
        """
        rows = np.zeros((sum(len(c.answer_set.answers) for c in consensuses), 2 * len(self.scores)))
        batch: list[tuple[AnswerSet[A], dict[int, A]]] = []
        first = votes = 0
        for number, consensus in enumerate(consensuses, 1):
            answers = consensus.answer_set.answers
            row = {who: place for place, who in enumerate(answers, first)}
            first += len(answers)
            for out in self.folds(answers) if len(answers) > 1 else ():
                rest = consensus.answer_set.only(answers.keys() - out)
                batch.append((rest, {row[who]: answers[who] for who in out}))
                votes += len(rest.answers) * (consensus.size + 1)
            if batch and (votes > _LEAVE_ONE_OUT_VOTES or number == len(consensuses)):
                golds = zip(batch, self.consolidate([rest for rest, _ in batch], model), strict=True)
                pairs = {at: (answer, c.gold) for (_, left), c in golds for at, answer in left.items()}
                rows[list(pairs)] = self.score(list(pairs.values()), model)
                batch, votes = [], 0
        return rows

    def folds(self, answers: Mapping[Source, A]) -> Iterable[Collection[Source]]:
        """The groups of sources that `leave_one_out` drops in turn.

        Args:
            answers: One answer set's; at least two.
        """
        return ([who] for who in answers)

    def disputes(self, consensus: Consensus[A], slots: Sequence[Slot] = ()) -> list[Dispute]:
        """Where the sources differ and no reviewer has chosen, in any order. By default, one a slot.

        Args:
            consensus: From `select`.
            slots: Its slots, if the caller has built them already.
        """
        return [
            Dispute(
                slot.gold,
                slot.probability,
                slot.sources_by_value(),
                slot.where,
                1 - slot.probability,
                slot.key,
            )
            for slot in (slots or self.slots(consensus) if consensus.disputed else ())
            if slot.disputed and slot.key not in consensus.applied
        ]

    def listed_disputes(self, consensus: Consensus[A], slots: Sequence[Slot] = ()) -> list[Dispute]:
        """`disputes` for the result document, which a kind may give without what only a reviewer needs.

        Args:
            consensus: From `select`.
            slots: Its slots, if the caller has built them already.
        """
        return self.disputes(consensus, slots)

    def votes(self, consensus: Consensus[A]) -> list[Mapping[Source, str | None]]:
        """The votes of each of `slots`, in any form that keeps equal votes equal.

        Args:
            consensus: From `select`.
        """
        return [slot.votes for slot in self.slots(consensus)]

    def parts(self, consensus: Consensus[A]) -> dict[str, tuple[int, int]]:
        """Slots that are not a `slot_name`, such as relations: by name, how many are disputed and in all.

        Args:
            consensus: From `select`. Its counts include these.
        """
        return {}

    def describe(self, consensus: Consensus[A], slots: Sequence[Slot]) -> View:
        """What the report shows.

        Args:
            consensus: From `select`.
            slots: Its slots. Where a reviewer chose an answer, their gold is that answer's.
        """
        return View(", ".join([slot.gold for slot in slots if slot.gold]), slots)

    def comment_reason(self, project_votes: Sequence[TaskVotes]) -> str | None:
        """Why this control is a comment box that should not count, or None if it is a question.

        Args:
            project_votes: The annotations that count, by task.
        """
        return None

    def learn(self, answer_sets: Sequence[AnswerSet[A]]) -> tuple[M, list[Consensus[A]]]:
        """`align`, `fit`, `predict` and `select`: a project's model and its consensuses."""
        table = self.align(answer_sets)
        model = self.fit(table)
        return model, self.select(table, self.predict(table, model), model)

    def consolidate(self, answer_sets: Sequence[AnswerSet[A]], model: M) -> list[Consensus[A]]:
        """The same without `fit`. An unchanged answer set gets the consensus that `learn` gave it."""
        table = self.align(answer_sets)
        return self.select(table, self.predict(table, model), model)

    def errors(self, pairs: Sequence[tuple[A, A]], model: M) -> Floats:
        """One minus the accuracy of each answer against its truth."""
        return 1 - self.score(pairs, model)[:, 0] if pairs else np.zeros(0)

    def soft_labels(self, consensus: Consensus[A]) -> list[Json]:
        """Each `value` with the `votes` of people and its `probability`, for a kind with few values.

        Args:
            consensus: From `select`. A true answer or a reviewer's choice is certain.
        """
        return []

    def with_findings(self, agreement: Agreement, consensuses: Sequence[Consensus[A]]) -> Agreement:
        """With further details and notes on what the people's gold shows, such as win rates.

        Args:
            agreement: The control's.
            consensuses: The whole project's, or none.
        """
        return agreement

    def similarity(self, pairs: Sequence[tuple[A, A]], accuracies: Floats) -> Floats:
        """What the alternative annotator test averages over the remaining people; higher is closer.

        Args:
            pairs: Answers, each with another person's.
            accuracies: Theirs, from `score`.
        """
        return accuracies

    def metric(self, key: str) -> Metric:
        """How to show one of this kind's figures or scores."""
        return self.metrics.get(key) or COMMON_METRICS.get(key) or Metric(key.replace("_", " ").capitalize())

    def item(self, value: Json, **beside: Any) -> Json:
        """A result item of this control, with further keys beside its value."""
        control = self.control
        return {
            "from_name": control.name,
            "to_name": control.target,
            "type": control.tag,
            "value": value,
            **beside,
        }


AnyKind = Kind[Any, Any, Any]
