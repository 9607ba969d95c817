"""A labeling config's controls. The SDK's parser would cost seconds to import."""

from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from ls_consensus.errors import InputError
from ls_consensus.records import Control


def parse_config(xml: str) -> tuple[Control, ...]:
    try:
        root = fromstring(xml.strip())
    except ParseError as error:
        raise InputError(f"The labeling config is not valid XML: {error}.") from None
    except DefusedXmlException:
        raise InputError("The labeling config declares XML entities, which are not expanded.") from None
    named = {element.attrib["name"]: element for element in root.iter() if "name" in element.attrib}
    controls = []
    for name, element in named.items():
        attributes = _attributes(element)
        if "toname" not in attributes or element.tag == "Filter":
            continue
        target_name = attributes["toname"].split(",")[0].strip()
        target = named.get(target_name, Element(""))
        shown = target.get("value", "")
        paths = _paths(element, ())
        controls.append(
            Control(
                name=name,
                tag=element.tag.lower(),
                target=target_name,
                target_tag=target.tag.lower(),
                data_key=shown[1:] if shown.startswith("$") else None,
                labels=tuple(dict.fromkeys(path[-1] for path in paths)),
                paths=tuple(paths),
                attributes=attributes,
                target_attributes=_attributes(target),
                per_region=attributes.get("perregion", "").lower() == "true",
            )
        )
    return tuple(controls)


def _attributes(element: Element) -> dict[str, str]:
    return {name.lower(): value for name, value in element.attrib.items()}


def _paths(element: Element, above: tuple[str, ...]) -> list[tuple[str, ...]]:
    paths = []
    for child in element:
        path = above
        if child.tag in ("Label", "Choice"):
            path = (*above, child.get("alias") or child.get("value", ""))
            paths.append(path)
        paths += _paths(child, path)
    return paths
