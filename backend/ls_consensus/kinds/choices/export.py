"""Pairwise comparisons as preference data: a prompt, the chosen reply and the rejected one."""

import json
from collections.abc import Collection, Iterator, Sequence

from ls_consensus import marks
from ls_consensus.errors import InputError
from ls_consensus.kinds.delivery import Delivery, Exporter, File
from ls_consensus.kinds.plain import plain_value

_PROMPT_NAMES = ("prompt", "instruction", "question", "query")


def preference_files(delivery: Delivery) -> Iterator[File]:
    [control] = delivery.controls
    fields = [
        *{name: None for gold in delivery.tasks for name in gold.task.data if name not in marks.COLUMNS}
    ]
    given = delivery.fields
    sides = [given["left"], given["right"]] if "left" in given else control.compared_keys
    if len(sides) != 2:
        raise InputError("nothing says which field was on the left. Give --config, or --sides LEFT,RIGHT")
    prompt = given.get("prompt") or _prompt_field([name for name in fields if name not in sides])
    for name in filter(None, (*sides, prompt)):
        if fields and name not in fields:
            raise InputError(f"the tasks have no field {name!r}. They have: {', '.join(fields)}")
    lines = []
    for task, items, tied in delivery.tasks:
        selected = plain_value(control, items)
        if tied or selected not in ("left", "right"):
            delivery.left_out[task.id] = "with neither side preferred"
        elif any(task.data.get(name) is None for name in filter(None, (*sides, prompt))):
            delivery.left_out[task.id] = "without a prompt or one of the two sides"
        else:
            chosen, rejected = (task.data[name] for name in (sides if selected == "left" else sides[::-1]))
            row = {"prompt": task.data[prompt] if prompt else "", "chosen": chosen, "rejected": rejected}
            lines.append(json.dumps({"id": task.id, **row}) + "\n")
    yield "gold.jsonl", "".join(lines)


def _prompt_field(others: Collection[str]) -> str | None:
    """An id or a model's name must not pass for the prompt, so only the usual names are trusted."""
    named: Sequence[str] = [name for name in others if name.lower() in _PROMPT_NAMES]
    if len(named) == 1 or not others:
        return next(iter(named), None)
    raise InputError(
        f"it is not clear which field is the prompt. Give --prompt with one of: {', '.join(others)}"
    )


FORMATS = {
    "preference": Exporter(
        "Prompt, chosen and rejected",
        "jsonl",
        "a Pairwise control",
        preference_files,
        lambda control, _: control.tag == "pairwise",
    )
}
