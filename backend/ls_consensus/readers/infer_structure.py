"""Repeaters, and questions that only some tasks ask, as the results reveal them where no config tells."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from ls_consensus.records import Annotation, Control, Task

Infer = Callable[[Sequence[Task]], tuple[Control, ...]]

_FLAG = "{{idx}}"
_INDEX = re.compile(r"\d{1,6}(?=\D*$)")
_LEAST_UNASKED = 3  # tasks


def with_structure(tasks: Sequence[Task], infer: Infer) -> tuple[Control, ...]:
    """`infer`'s controls, with the copies that a Repeater made pooled into one."""
    controls = infer(tasks)
    families: dict[tuple[str, str], dict[str, int]] = {}
    for control in controls:
        own, target = _INDEX.search(control.name), _INDEX.search(control.target)
        if own and target and own[0] == target[0] == str(int(own[0])):
            template = _INDEX.sub(_FLAG, control.name), _INDEX.sub(_FLAG, control.target)
            families.setdefault(template, {})[control.name] = int(own[0])
    by_target: dict[str, dict[str, int]] = {}
    for (_, target_name), indexes in families.items():
        by_target.setdefault(target_name, {}).update(indexes)
    pooled = [_pooled(tasks, indexes, infer) for indexes in by_target.values() if 0 in indexes.values()]
    repeated = [control for found in pooled for control in found]
    plain = [_with_field(c, tasks) for c in controls if not any(other.gave(c.name) for other in repeated)]
    return tuple(sorted([*plain, *repeated], key=lambda control: control.name))


def _pooled(tasks: Sequence[Task], indexes: dict[str, int], infer: Infer) -> list[Control]:
    """Numbered controls on numbered objects are a Repeater's if a list in the data has an entry for each."""
    used = [
        (task, {indexes[i.control] for a in task.annotations for i in a.items if i.control in indexes})
        for task in tasks
    ]
    used = [(task, own) for task, own in used if own]

    def fits(field: str) -> bool:
        return all(
            isinstance(entries := t.data.get(field), list) and len(entries) > max(own) for t, own in used
        )

    fields = list(filter(fits, used[0][0].data))
    if not fields:
        return []
    field = min(fields, key=lambda name: sum(len(task.data[name]) for task, _ in used))

    def entry(task: Task, index: int) -> Task:
        def part(annotation: Annotation) -> Annotation:
            own = (item for item in annotation.items if indexes.get(item.control) == index)
            renamed = (
                i._replace(control=_INDEX.sub(_FLAG, i.control), target=_INDEX.sub(_FLAG, i.target))
                for i in own
            )
            return annotation._replace(items=tuple(renamed))

        data = task.data[field][index]
        return Task(
            task.id, data if isinstance(data, dict) else {"": data}, tuple(map(part, task.annotations))
        )

    return [
        replace(
            control,
            data_key=field,
            target_attributes={"value": f"${field}[{_FLAG}].{control.data_key or ''}"},
            repeaters=((_FLAG, f"${field}"),),
        )
        for control in infer([entry(task, index) for task, own in used for index in sorted(own)])
    ]


def _with_field(control: Control, tasks: Sequence[Task]) -> Control:
    """If a field is there wherever people ticked something, the tasks without it did not ask."""
    if control.attributes.get("choice") != "multiple" or control.per_region:
        return control
    ticked: list[Task] = []
    blank: list[Task] = []
    for task in (task for task in tasks if task.annotations):
        (
            ticked if any(i.control == control.name for a in task.annotations for i in a.items) else blank
        ).append(task)
    if min(len(ticked), len(blank)) < _LEAST_UNASKED:
        return control

    def lacking(field: str, among: Sequence[Task]) -> int:
        return sum(task.data.get(field) in (None, "", []) for task in among)

    unasked = {field: lacking(field, blank) for field in sorted(ticked[0].data) if not lacking(field, ticked)}
    field = max(unasked, key=unasked.__getitem__, default="")
    is_clear = unasked.get(field, 0) >= max(_LEAST_UNASKED, len(blank) / 2)
    return replace(control, needs_field=field) if is_clear else control
