"""A result as rows of the store's tables, for a whole snapshot or for an update of a few tasks."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from ls_consensus.records import Json
from ls_consensus.results import Result
from ls_consensus.review.queue import review_queue
from ls_consensus.service.snapshots import Row

# More than anyone reviews at a sitting. The next build brings the rest forward.
MOST_DISPUTES = 5000
_FEW_LABELS = 30


def page_row(result: Result, page: Json) -> Row:
    """The page numbers its controls, and may be opened from a list that was built with other ones."""
    return page["id"], {**page, "controls": list(result.controls)}


def result_tables(result: Result) -> dict[str, Iterable[Row]]:
    """By table. The rows are made as they are read, and the tables must be read in this order."""
    label_lists: dict[str, Sequence[str]] = {}
    return {
        "task_results": (
            (t.id, t.decision, t.source, t.confidence, t.agreement, t.to_json()) for t in result.tasks
        ),
        "disputes": _dispute_rows(result, label_lists),
        "label_lists": label_lists.items(),
    }


def _dispute_rows(result: Result, label_lists: dict[str, Sequence[str]]) -> Iterator[Row]:
    """A long list of labels to choose from goes into `label_lists`, and its disputes hold its digest."""
    digest_of = cache(lambda labels: hashlib.blake2s(ascii(labels).encode()).hexdigest())
    for rank, dispute in enumerate(review_queue(result, MOST_DISPUTES)):
        if isinstance(labels := dispute["other"], list | tuple) and len(labels) > _FEW_LABELS:
            label_lists[digest := digest_of(tuple(labels))] = labels
            dispute["other"] = {"digest": digest}
        yield dispute["task"], rank, round(dispute["gain"], 9), dispute
