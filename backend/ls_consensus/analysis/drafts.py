"""Which prediction, if any, each person started from."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any

from ls_consensus import marks
from ls_consensus.records import Annotation, Item, Prediction, Problem, Task, display_name
from ls_consensus.slots import TaskVotes

UNNAMED = "(no version)"
Editors = Collection[tuple[str, str]]  # people, each with a model that they always start from

# Characters of an answer that can equal a model's only by chance or skill, and only by copying.
_TELLING, _CONCLUSIVE = 20, 400
# One person who nearly always equals a model shows that it is a draft. Then a smaller share is enough.
_NEARLY_ALWAYS, _OFTEN, _LEAST_TASKS = 0.9, 0.2, 10
_RANDOM_ID = re.compile(r"(?=.*[a-z])(?=.+[A-Z])[\w-]{10}$")  # as the editor makes them
_MOST_PAIRS = 10


def latest_by_version(task: Task) -> dict[str, Prediction]:
    """A task's predictions, but for ours."""
    in_order = sorted(task.predictions, key=lambda p: p.id if isinstance(p.id, int) else 0)
    return {
        prediction.model_version or UNNAMED: prediction
        for prediction in in_order
        if prediction.model_version != marks.MODEL_VERSION and not marks.role_of(prediction.items)
    }


def find_editors(project_votes: Iterable[TaskVotes]) -> Editors:
    """For files that keep no trace of pre-filling: who gives a model's very answer too often for chance."""
    shared: Counter[tuple[str, str]] = Counter()
    equal: Counter[tuple[str, str]] = Counter()
    for task_votes in (each for each in project_votes if each.task.predictions):
        for version, prediction in latest_by_version(task_votes.task).items():
            if _content_size(prediction.items) >= _TELLING:
                for vote in task_votes.votes:
                    shared[vote.annotator, version] += 1
                    equal[vote.annotator, version] += _likeness(vote, prediction) == (1, 1)
    shares = {pair: equal[pair] / n for pair, n in shared.items() if n >= _LEAST_TASKS}
    drafts = {version for (_, version), share in shares.items() if share >= _NEARLY_ALWAYS}
    return {pair for pair, share in shares.items() if pair[1] in drafts and share >= _OFTEN}


def with_drafts(task_votes: TaskVotes, editors: Editors) -> TaskVotes:
    if not task_votes.task.predictions:
        return task_votes
    found = ((vote.annotator, _draft_of(vote, task_votes.task, editors)) for vote in task_votes.votes)
    drafts = {who: draft for who, draft in found if draft and draft.items}
    return task_votes._replace(drafts=drafts) if drafts else task_votes


def _draft_of(vote: Annotation, task: Task, editors: Editors) -> Prediction | None:
    latest = latest_by_version(task)
    if vote.parent_prediction is not None:
        parent = next((p for p in task.predictions if p.id == vote.parent_prediction), None)
        return parent or latest.get(vote.parent_model or "")
    candidates = [
        prediction
        for version, prediction in latest.items()
        if vote.prefilled
        or (vote.annotator, version) in editors
        or (_likeness(vote, prediction) == (1, 1) and _content_size(prediction.items) >= _CONCLUSIVE)
    ]
    return max(candidates, key=lambda prediction: _likeness(vote, prediction), default=None)


def _likeness(vote: Annotation, prediction: Prediction) -> tuple[float, float]:
    """The share of the prediction's items that are there unchanged, and of those that may be, changed."""
    ids, values = {item.id for item in vote.items if item.id}, [item.value for item in vote.items]
    unchanged = [item.value in values for item in prediction.items]
    kept = sum(same or item.id in ids for same, item in zip(unchanged, prediction.items, strict=True))
    return sum(unchanged) / max(len(unchanged), 1), kept / max(len(unchanged), 1)


def _content_size(items: Sequence[Item]) -> int:
    """How much was typed or drawn freely. Labels and offsets count nothing: careful people share them."""
    return sum(size for item in items for size in _sizes(item))


def _sizes(item: Item) -> Iterator[int]:
    for key, value in item.value.items():
        entries: Any = value if isinstance(value, list) else [value]
        if item.type == "textarea" and key == "text":
            yield from (len(entry) for entry in entries if isinstance(entry, str))
        elif isinstance(value, float) and value != round(value, 4):
            yield _CONCLUSIVE  # no hand draws a coordinate again to five decimals


def shared_id_warnings(project_votes: Iterable[TaskVotes], names: Mapping[str, str]) -> list[Problem]:
    """People whose items bear the same random ids, which no known draft explains."""
    found = []
    for votes in (each for each in project_votes if len(each.votes) > 1):
        ids = [item.id for vote in votes.votes for item in vote.items if item.id]
        if len(set(ids)) == len(ids):
            continue
        own = [
            v for v in votes.votes if not (v.parent_prediction or v.prefilled or v.annotator in votes.drafts)
        ]
        first = {item.id: "" for prediction in votes.task.predictions for item in prediction.items}
        for vote in own:
            for id in {item.id for item in vote.items if item.id}:
                if (other := first.setdefault(id, vote.annotator)) not in (
                    "",
                    vote.annotator,
                ) and _RANDOM_ID.match(id):
                    found.append(
                        ((min(other, vote.annotator), max(other, vote.annotator)), votes.task.id, id)
                    )
    # An id that comes back on other tasks was made by a script.
    seen = Counter(id for _, id in {(task, id) for _, task, id in found})
    found = [entry for entry in found if seen[entry[2]] == 1]
    items = Counter(pair for pair, _, _ in found)
    tasks = Counter(pair for pair, _ in {(pair, task) for pair, task, _ in found})
    message = (
        "{} and {} are not independent: {:,} items on {:,} tasks bear the same random ids, so one began "
        "from the other's work, or both from one pre-annotation. Their agreement overstates accuracy."
    )
    return [
        Problem(
            "shared_region_ids",
            message.format(*(display_name(names, who) for who in pair), items[pair], tasks[pair]),
        )
        for pair in sorted(items, key=lambda pair: (-items[pair], pair))[:_MOST_PAIRS]
    ]
