"""The difference between what we want on one task and what is there."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from ls_consensus import marks
from ls_consensus.labelstudio.own_items import audit_order, our_predictions
from ls_consensus.labelstudio.writeback.accept import Acceptance
from ls_consensus.labelstudio.writeback.desired_state import DesiredState
from ls_consensus.records import Json

# Every refit moves most scores a little, and the server takes about six single updates a second.
TOLERANCE = 0.05
_ROUNDING = 1e-9


@dataclass(slots=True)
class Change:
    """The writes that one task needs. It is false if there are none."""

    delete: list[int] = field(default_factory=list)  # predictions of ours
    desired: DesiredState | None = None  # whose prediction to write; it stays packed until then
    replaces: int | None = None  # the prediction that it overwrites
    columns: Json = field(default_factory=dict)  # to set
    row: Json = field(default_factory=dict)  # fields that only a PATCH of the task can change
    acceptance: Acceptance | None = None

    def __bool__(self) -> bool:
        return bool(self.delete or self.desired or self.columns or self.row or self.acceptance)

    @property
    def prediction(self) -> Json:
        return (self.desired and self.desired.prediction) or {}

    def describe(self) -> list[str]:
        words = [f"delete our prediction {id}" for id in self.delete]
        if self.desired:
            verb = "add a" if self.replaces is None else "update our"
            words.append(f"{verb} prediction (score {self.desired.score:.2f})")
        words += (f"set {name} to {value}" for name, value in self.columns.items())
        if "data" in self.row:
            words.append("remove columns that no longer apply, or set its place in the audit")
        if "overlap" in self.row:
            words.append(f"set overlap to {self.row['overlap']}")
        elif "meta" in self.row:
            words.append("keep the resolved annotation as it was approved")
        if "is_labeled" in self.row:
            words.append("close it" if self.row["is_labeled"] else "open it")
        if self.acceptance:
            words.append(self.acceptance.describe())
        return words


def compare_prediction(change: Change, task: Json, desired: DesiredState | None) -> None:
    wanted = desired.prediction if desired else None
    # Every writer keeps the oldest, so two of them never delete each other's.
    ours = our_predictions(task)
    kept = ours[0] if ours and wanted is not None else None
    change.delete = [prediction["id"] for prediction in ours if prediction is not kept]
    if wanted is None:
        return
    if kept is not None:
        tolerance = 0 if _annotated_since(task, kept) else TOLERANCE
        if _same({key: kept[key] for key in wanted}, wanted, tolerance):
            return
        change.replaces = kept["id"]
    change.desired = desired


def compare_columns(change: Change, task: Json, wanted: Json) -> None:
    data = task["data"]
    if not isinstance(data, dict):
        return
    change.columns = {name: value for name, value in wanted.items() if data.get(name) != value}
    # No two tasks have the same place in a sample, so setting that in bulk would save nothing.
    order = audit_order(task)
    own = {} if order is None else {marks.AUDIT_ORDER: order}
    # A newer server puts a null under a new column on every task. That shows as nothing, and may stay.
    unwanted = {name for name in marks.COLUMNS if name not in wanted and data.get(name) is not None}
    kept = {key: value for key, value in data.items() if key not in unwanted}
    if data != {**kept, **own}:
        change.row["data"] = {**kept, **own}


def _annotated_since(task: Json, prediction: Json) -> bool:
    written = datetime.fromisoformat(prediction["updated_at"])
    return any(datetime.fromisoformat(a["updated_at"]) > written for a in task["annotations"])


def _same(actual: Any, wanted: Any, tolerance: float, is_score: bool = False) -> bool:
    """Exact equality, but for scores."""
    if isinstance(actual, dict) and isinstance(wanted, dict):
        return actual.keys() == wanted.keys() and all(
            actual[key] == value or _same(actual[key], value, tolerance, key == "score")
            for key, value in wanted.items()
        )
    if isinstance(actual, list) and isinstance(wanted, list):
        return len(actual) == len(wanted) and all(
            _same(one, other, tolerance) for one, other in zip(actual, wanted, strict=True)
        )
    if is_score and isinstance(actual, int | float) and isinstance(wanted, int | float):
        return abs(actual - wanted) < tolerance - _ROUNDING
    return bool(actual == wanted)
