"""Dates and times in the formats of a labelling config, which are d3's."""

import re
from datetime import UTC, datetime

_D3_DIRECTIVES = {
    "L": "%f",
    "e": "%d",
    "Z": "%z",
    "x": "%m/%d/%Y",
    "X": "%I:%M:%S %p",
    "c": "%m/%d/%Y, %I:%M:%S %p",
}


def parse_date(text: str, pattern: str = "") -> datetime | None:
    """Read a date or time in a d3 format, or without one in ISO format. None if it does not fit."""
    try:
        return datetime.strptime(text, _for_strptime(pattern)) if pattern else datetime.fromisoformat(text)
    except (ValueError, re.error):
        return None


def epoch_seconds(date: datetime) -> float:
    """Seconds since 1970. A date without a time zone is taken for UTC."""
    return date.replace(tzinfo=date.tzinfo or UTC).timestamp()


def _for_strptime(pattern: str) -> str:
    """Padding flags are dropped, as strptime reads numbers with or without zeros."""
    return re.sub(r"%[-_0]?(.)", lambda found: _D3_DIRECTIVES.get(found[1], f"%{found[1]}"), pattern.strip())
