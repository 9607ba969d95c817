"""Dates and times in the formats of a labelling config, which are d3's."""

import re
from datetime import UTC, datetime, timedelta

_D3_DIRECTIVES = {
    "L": "%f",
    "e": "%d",
    "Z": "%z",
    "x": "%m/%d/%Y",
    "X": "%I:%M:%S %p",
    "c": "%m/%d/%Y, %I:%M:%S %p",
}
_LOCALE = {"x": "%-m/%-d/%Y", "X": "%-I:%M:%S %p", "c": "%x, %X"}
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_EPOCH_UNITS = {"%s": 1, "%Q": 1000}  # in a second
_DIRECTIVE = re.compile(r"%([-_0]?)(.)")


def parse_date(text: str, pattern: str = "") -> datetime | None:
    """Read a date or time in a d3 format, or without one in ISO format. None if it does not fit."""
    try:
        if unit := _EPOCH_UNITS.get(pattern.strip()):
            return _EPOCH + timedelta(seconds=int(text) / unit)  # Windows has no timestamps before 1970
        if "%q" in pattern:
            return _in_quarter(text, pattern)
        return datetime.strptime(text, _for_strptime(pattern)) if pattern else datetime.fromisoformat(text)
    except (ValueError, OverflowError, OSError, re.error):
        return None


def format_date(date: datetime, pattern: str) -> str:
    """Write a date or time in a d3 format."""
    date = date.replace(tzinfo=date.tzinfo or UTC)
    own = {
        "L": f"{date.microsecond // 1000:03}",
        "q": str((date.month + 2) // 3),
        **{directive[1]: str(int(date.timestamp() * unit)) for directive, unit in _EPOCH_UNITS.items()},
    }

    def written(found: re.Match[str]) -> str:
        flag, directive = found[1] or "_" * (found[2] == "e"), found[2]
        if directive in _LOCALE:
            return format_date(date, _LOCALE[directive])
        text = own.get(directive) or date.strftime(_for_strptime(f"%{directive}"))
        bare = text.lstrip("0") or "0"
        return {"-": bare, "_": bare.rjust(len(text))}.get(flag, text)

    return _DIRECTIVE.sub(written, pattern)


def epoch_seconds(date: datetime) -> float:
    """Seconds since 1970. A date without a time zone is taken for UTC."""
    return date.replace(tzinfo=date.tzinfo or UTC).timestamp()


def _in_quarter(text: str, pattern: str) -> datetime | None:
    """Its first month, unless the format tells the month too."""
    for quarter in range(1, 5):
        if date := parse_date(text, pattern.replace("%q", str(quarter))):
            return date if date.month > 1 else date.replace(month=3 * quarter - 2)
    return None


def _for_strptime(pattern: str) -> str:
    """Padding flags are dropped, as strptime reads numbers with or without zeros."""
    return _DIRECTIVE.sub(lambda found: _D3_DIRECTIVES.get(found[2], f"%{found[2]}"), pattern.strip())
