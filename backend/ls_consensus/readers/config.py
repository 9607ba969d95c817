"""A labeling config's controls. The SDK's parser would cost seconds to import."""

from dataclasses import replace
from xml.etree.ElementTree import Element, ParseError

import regex
from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from ls_consensus.errors import InputError, LimitError
from ls_consensus.readers.limits import MAX_CONFIG_BYTES, MAX_DEPTH, MIB
from ls_consensus.readers.structure import Structure
from ls_consensus.records import CONDITIONS, DEFAULT_BUCKET, Control

_FIELD = regex.compile(r"\$([\w-]+)")
# These name a target too, but give no result.
_HELPERS = ("filter", "magicwand")


def parse_config(xml: str) -> tuple[Control, ...]:
    """The controls of a labeling config, in its order. Raises InputError for bad XML."""
    root = _root(xml)
    named = {element.attrib["name"]: element for element in root.iter() if "name" in element.attrib}
    structure = Structure(root, named)
    _hand_down_conditions(root)
    _mark_chats_and_buckets(root)
    return tuple(
        replace(
            _control(element, named),
            conditions=structure.conditions(element),
            repeaters=structure.repeaters(element),
        )
        for element in named.values()
        if "toname" in _attributes(element) and element.tag.lower() not in _HELPERS
    )


def _root(xml: str) -> Element:
    if not isinstance(xml, str):
        raise InputError(f"The labeling config must be XML text, not {type(xml).__name__}.")
    if len(xml) > MAX_CONFIG_BYTES:
        raise LimitError(f"The labeling config is over the limit of {MAX_CONFIG_BYTES // MIB} MiB.")
    try:
        root = fromstring(xml.lstrip("\ufeff").strip())
    except DefusedXmlException:
        raise InputError(
            "The labeling config declares XML entities, which are not expanded. Remove its DOCTYPE."
        ) from None
    except (ParseError, ValueError) as error:
        raise InputError(
            f"The labeling config is not valid XML: {error}. "
            "Copy it again from the project's Settings > Labeling Interface > Code."
        ) from None
    level = [root]
    for _ in range(MAX_DEPTH):
        level = [child for element in level for child in element]
    if level:
        raise LimitError(f"The labeling config nests tags deeper than the limit of {MAX_DEPTH}.")
    return root


def _hand_down_conditions(root: Element) -> None:
    """A control inside a View that is shown on a condition is shown on that condition."""
    for parent in root.iter():
        attributes = _attributes(parent)
        if "visiblewhen" not in attributes:
            continue
        for child in parent:
            if "visiblewhen" not in (own := _attributes(child)):
                child.attrib.update(
                    {n: attributes[n] for n in CONDITIONS if n in attributes and n not in own}
                )


def _mark_chats_and_buckets(root: Element) -> None:
    """A Chat is its own control, whose results are messages. A Ranker's labels are its buckets."""
    for element in root.iter():
        if element.tag.lower() == "chat" and "name" in element.attrib:
            element.tag, element.attrib["toName"] = "chatmessage", element.attrib["name"]
        for bucket in (child for child in element if child.tag.lower() == "bucket"):
            bucket.tag, bucket.attrib["value"] = "label", bucket.get("name", "")
            if _attributes(bucket).get("default", "").lower() == "true":
                element.attrib[DEFAULT_BUCKET] = bucket.attrib["value"]


def _control(element: Element, named: dict[str, Element]) -> Control:
    attributes = _attributes(element)
    target_name = attributes["toname"].split(",")[0].strip()
    target = named.get(target_name, Element(""))
    target_attributes = _attributes(target)
    shown = _FIELD.search(target_attributes.get("value") or target_attributes.get("valuelist", ""))
    paths = _paths(element, ())
    return Control(
        name=element.attrib["name"],
        tag=element.tag.lower(),
        target=target_name,
        target_tag=target.tag.lower(),
        data_key=shown[1] if shown else None,
        labels=tuple(dict.fromkeys(path[-1] for path in paths)),
        paths=tuple(paths),
        compared_keys=_compared_keys(attributes["toname"], named),
        attributes=attributes,
        target_attributes=target_attributes,
        per_region=attributes.get("perregion", "").lower() == "true",
    )


def _compared_keys(targets: str, named: dict[str, Element]) -> tuple[str, ...]:
    values = (named.get(name.strip(), Element("")).get("value", "") for name in targets.split(","))
    return tuple(found[1] for value in values if (found := _FIELD.fullmatch(value))) if "," in targets else ()


def _attributes(element: Element) -> dict[str, str]:
    return {name.lower(): value for name, value in element.attrib.items()}


def _paths(element: Element, above: tuple[str, ...]) -> list[tuple[str, ...]]:
    paths = []
    for child in element:
        if "toname" in _attributes(child):
            continue  # a control inside another has its own labels
        path = above
        if child.tag.lower() in ("label", "choice"):
            path = (*above, child.get("alias") or child.get("value", ""))
            paths.append(path)
        paths += _paths(child, path)
    return paths
