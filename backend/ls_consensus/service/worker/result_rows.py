"""A result as rows of the store's tables, for a whole snapshot or for an update of a few tasks."""

from collections.abc import Iterator

from ls_consensus.records import Json
from ls_consensus.results import Result
from ls_consensus.review.queue import review_queue
from ls_consensus.service.snapshots import Row

# More than anyone reviews at a sitting. The next build brings the rest forward.
MOST_DISPUTES = 5000


def page_row(result: Result, page: Json) -> Row:
    """The page numbers its controls, and may be opened from a list that was built with other ones."""
    return page["id"], {**page, "controls": list(result.controls)}


def result_rows(result: Result) -> Iterator[Row]:
    return ((t.id, t.decision, t.source, t.confidence, t.agreement, t.to_json()) for t in result.tasks)


def dispute_rows(result: Result) -> Iterator[Row]:
    queue = enumerate(review_queue(result, MOST_DISPUTES))
    return ((dispute["task"], rank, round(dispute["gain"], 9), dispute) for rank, dispute in queue)
