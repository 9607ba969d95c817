"""What the tags around a control mean for it: the conditions on which it shows, and its Repeaters."""

from collections.abc import Iterator, Mapping
from xml.etree.ElementTree import Element

from ls_consensus.records import Condition

_SELECTED = {"choice-selected": True, "choice-unselected": False}


class Structure:
    def __init__(self, root: Element, named: Mapping[str, Element]) -> None:
        self._named = named
        self._parents = {child: parent for parent in root.iter() for child in parent}
        self._attributes = {e: {name.lower(): value for name, value in e.attrib.items()} for e in root.iter()}

    def repeaters(self, control: Element) -> tuple[tuple[str, str], ...]:
        around = (self._attributes[tag] for tag in self._outward(control) if tag.tag.lower() == "repeater")
        found = {own.get("indexflag") or "{{idx}}": own.get("on", "") for own in around}
        return tuple(reversed(found.items()))

    def conditions(self, control: Element) -> tuple[Condition, ...]:
        """Its own and those of the Views around it. A hidden control counts as unselected, so its too."""
        found: dict[Condition, None] = {}
        waiting, seen = [control], {control}
        while waiting:
            for condition in filter(None, map(self._condition, self._outward(waiting.pop()))):
                if condition.control != control.get("name"):
                    found[condition] = None
                parent = self._named.get(condition.control or "")
                if condition.selected and parent is not None and parent not in seen:
                    seen.add(parent)
                    waiting.append(parent)
        return tuple(found)

    def _outward(self, element: Element) -> Iterator[Element]:
        yield element
        while element in self._parents:
            yield (element := self._parents[element])

    def _condition(self, element: Element) -> Condition | None:
        own = self._attributes[element]
        name = own.get("whentagname") or None
        if own.get("visiblewhen") not in _SELECTED or (name and name not in self._named):
            return None
        values = [value for value in own.get("whenchoicevalue", "").split(",") if value]
        choices = (self._attributes[e] for e in (self._named[name].iter() if name else self._attributes))
        aliases = [
            choice["alias"] for choice in choices if choice.get("value") in values and choice.get("alias")
        ]
        per_region = (
            bool(name) and self._attributes[self._named[name or ""]].get("perregion", "").lower() == "true"
        )
        return Condition(name, (*values, *aliases), _SELECTED[own["visiblewhen"]], per_region)
