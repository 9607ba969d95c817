"""Sheets for per-region controls: one for each region of the gold."""

from collections.abc import Sequence
from typing import Any

from ls_consensus.analysis.sheets import Decoder
from ls_consensus.analysis.track import Track
from ls_consensus.analysis.votes import Ballot
from ls_consensus.kinds.base import Kind, Sheet
from ls_consensus.records import Problem


def region_sheets(
    kind: Kind[Any, Any], parents: Sequence[Track], ballots: Sequence[Ballot], problems: list[Problem]
) -> list[Sheet[Any]]:
    decoder = Decoder(kind, problems)
    votes_on = {ballot.task.id: ballot.votes for ballot in ballots}
    sheets = []
    for parent in parents:
        for sheet, verdict in zip(parent.sheets, parent.verdicts, strict=True):
            items_of = {vote.annotator: vote.items for vote in votes_on[sheet.task.id]}
            for region in parent.kind.regions(sheet, verdict):
                answers = {}
                for who, ids in sorted(region.members.items()):
                    items = [item for id in ids for item in items_of[who] if item.id == id]
                    if (answer := decoder.answer(items, sheet.task, who)) is not None:
                        answers[who] = answer
                if answers:
                    sheets.append(Sheet(sheet.task, answers, region=region))
    return sheets
