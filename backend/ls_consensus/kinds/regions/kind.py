"""Shapes and segments as a kind."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from ls_consensus.kinds.base import Agreement, GoldRegion, Kind, Note, Sheet, Slot, Verdict
from ls_consensus.kinds.matching_counts import f1_tally
from ls_consensus.kinds.regions.agreement import region_agreement
from ls_consensus.kinds.regions.clusters import Cluster, find_clusters
from ls_consensus.kinds.regions.decode import decode_regions
from ls_consensus.kinds.regions.encode import note_on, region_id, region_items, slot_of
from ls_consensus.kinds.regions.gold import Judge, Working
from ls_consensus.kinds.regions.layout import Answers, Layout, by_content, layouts
from ls_consensus.kinds.regions.model import Lesson, RegionModel, fit_model
from ls_consensus.kinds.regions.order import in_reading_order
from ls_consensus.kinds.regions.region import Region, Regions
from ls_consensus.kinds.regions.speakers import in_common_names
from ls_consensus.records import Item, Json, Task
from ls_consensus.stats.arrays import Floats

# In a larger crowd, people are held out in this many groups, not one by one.
MOST_FOLDS = 10


class RegionsKind(Kind[Regions, RegionModel]):
    name = "regions"
    slot_name = "region"
    scores = ("accuracy", "precision", "recall", "f1")

    def decode(self, items: Sequence[Item], task: Task, note: Note) -> Regions:
        return decode_regions(self.control, items, task, note)

    def encode(self, sheet: Sheet[Regions], verdict: Verdict[Regions]) -> list[Json]:
        items = []
        for place, (region, cluster) in enumerate(verdict.working.kept):
            shown, *rest = region_items(self.control, region, region_id(self.control, place))
            note = note_on(cluster, len(sheet.answers))
            items += [{**shown, "score": round(cluster.probability, 4), "meta": {"text": [note]}}, *rest]
        return items

    def fit(self, sheets: Sequence[Sheet[Regions]]) -> tuple[RegionModel, list[Verdict[Regions]]]:
        workings, agreements = self._align(sheet.answers for sheet in sheets)
        labels = {label for part in (self.control, *self.control.companions) for label in part.labels}
        occupied = [any(sheet.answers.values()) for sheet in sheets]
        model = fit_model(list(self._lessons(sheets, workings)), len(labels), occupied)
        return model, Judge(model, self.options).verdicts(workings, agreements)

    def judge(self, sheets: Sequence[Sheet[Regions]], model: RegionModel) -> list[Verdict[Regions]]:
        return Judge(model, self.options).verdicts(*self._align(sheet.answers for sheet in sheets))

    def agreement(self, sheets: Sequence[Sheet[Regions]], verdicts: Sequence[Verdict[Regions]]) -> Agreement:
        answers = [verdict.working.answers for verdict in verdicts]
        return region_agreement([sheet.task.id for sheet in sheets], answers, self.options)

    def slots(self, sheet: Sheet[Regions], verdict: Verdict[Regions]) -> list[Slot]:
        working: Working = verdict.working
        shown = {id(c.gold or c.central): c for c in working.clusters}
        regions = in_reading_order([c.gold or c.central for c in working.clusters])
        return [slot_of(shown[id(region)], working.answers) for region in regions]

    def error(self, answer: Regions, reference: Regions) -> float:
        return 1 - self.tally(answer, reference)[0]

    def tally(self, answer: Regions, reference: Regions) -> tuple[float, ...]:
        return self._tallies([(answer, reference)])[0]

    def held_out(
        self, sheets: Sequence[Sheet[Regions]], verdicts: Sequence[Verdict[Regions]], model: RegionModel
    ) -> Floats:
        rows = np.zeros((sum(len(sheet.answers) for sheet in sheets), 2 * len(self.scores)))
        for batch in _batches(sheets):
            workings, agreements = self._align(others for others, _ in batch)
            golds = Judge(model, self.options).verdicts(workings, agreements)
            pairs = {
                row: (answer, verdict.gold)
                for (_, left_out), verdict in zip(batch, golds, strict=True)
                for row, answer in left_out.items()
            }
            rows[list(pairs)] = self._tallies(list(pairs.values()))
        return rows

    def regions(self, sheet: Sheet[Regions], verdict: Verdict[Regions]) -> list[GoldRegion]:
        """The sheet may have gained answers, such as a reference's, which are matched with the gold."""
        working: Working = verdict.working
        added = {
            who: self._partners(verdict.gold, sheet.answers[who])
            for who in sheet.answers
            if who not in working.answers
        }
        regions = []
        for place, (gold, cluster) in enumerate(working.kept):
            members = _member_ids(cluster) | {who: (ids[gold],) for who, ids in added.items() if gold in ids}
            regions.append(
                GoldRegion(region_id(self.control, place), gold.geometry, members, gold.beside, gold.labels)
            )
        return regions

    def _partners(self, gold: Regions, answer: Regions) -> dict[Region, str]:
        [clusters] = find_clusters(Layout([{"gold": gold, "answer": answer}]), self.options.iou)
        return {c.members["gold"]: c.members["answer"].id for c in clusters if len(c.members) == 2}

    def _align(self, sheets: Iterable[Answers]) -> tuple[list[Working], list[float | None]]:
        workings, agreements = [], []
        for layout in layouts(map(self._renamed, sheets)):
            workings += list(map(Working, layout.sheets, find_clusters(layout, self.options.iou)))
            agreements += layout.mean_f1(self.options.iou)
        return workings, agreements

    def _renamed(self, answers: Answers, keep: str | None = None) -> Answers:
        return in_common_names(answers, keep) if self.options.match_speakers else answers

    def _tallies(self, pairs: Sequence[tuple[Regions, Regions]]) -> list[tuple[float, ...]]:
        sheets = (self._renamed({"answer": answer, "reference": reference}) for answer, reference in pairs)
        agreed = (n for layout in layouts(sheets) for n in layout.agreed_by_sheet(self.options.iou).tolist())
        return [
            f1_tally(n, len(answer), len(truth)) for n, (answer, truth) in zip(agreed, pairs, strict=True)
        ]

    def _lessons(self, sheets: Sequence[Sheet[Regions]], workings: Sequence[Working]) -> Iterator[Lesson]:
        """A true answer is clustered with the votes, under a name that no annotator has."""
        with_truth = []
        for sheet, working in zip(sheets, workings, strict=True):
            if sheet.truth is None:
                yield from (Lesson(cluster, working.answers) for cluster in working.clusters)
            else:
                with_truth.append({**sheet.answers, _TRUTH: sheet.truth})
        for working in self._align(with_truth)[0]:
            answers = {who: answer for who, answer in working.answers.items() if who != _TRUTH}
            for cluster in working.clusters:
                real = _TRUTH in cluster.marked_by()
                yield Lesson(cluster, answers, real, cluster.members.get(_TRUTH))


_TRUTH = "\0truth"


def _member_ids(cluster: Cluster) -> dict[str, tuple[str, ...]]:
    """A person who cut the stretch otherwise is represented by the regions that cover it."""
    ids: dict[str, tuple[str, ...]] = {who: (region.id,) for who, region in cluster.members.items()}
    for who in cluster.supporters - ids.keys():
        pieces = [
            other.members[who] for other, share in cluster.covers[who].items() if other in cluster.rivals
        ]
        ids[who] = tuple(region.id for region in in_reading_order(pieces))
    return ids


def _batches(sheets: Sequence[Sheet[Regions]]) -> Iterator[list[tuple[Answers, dict[int, Regions]]]]:
    """Each sheet without some of its people, beside their answers by row."""
    batch: list[tuple[Answers, dict[int, Regions]]] = []
    regions = first_row = 0
    for sheet in sheets:
        answers = sheet.answers
        row = {who: first_row + place for place, who in enumerate(answers)}
        first_row += len(answers)
        people = by_content(answers)
        for fold in range(min(len(people), MOST_FOLDS) if len(people) > 1 else 0):
            out = people[fold::MOST_FOLDS]
            others = {who: answer for who, answer in answers.items() if who not in out}
            batch.append((others, {row[who]: answers[who] for who in out}))
            regions += sum(len(answer) + 1 for answer in others.values())
            if regions > 20_000:
                yield batch
                batch, regions = [], 0
    if batch:
        yield batch
