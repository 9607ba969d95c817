"""What a Rating, Number or DateTime allows, and how its values are read and written."""

import math
import reprlib
from collections.abc import Iterable
from datetime import UTC, datetime
from decimal import Decimal
from functools import lru_cache
from typing import Any, Self

import numpy as np

from ls_consensus.errors import BadAnswerError
from ls_consensus.kinds.dates import epoch_seconds, format_date, parse_date
from ls_consensus.records import DATE_ORDER, Control
from ls_consensus.stats.arrays import Floats

# Differences of larger numbers could not be squared and summed.
MAX_MAGNITUDE = 1e100
_MAX_DECIMALS = 15
_DEFAULT_STARS = 5
_MAX_LISTED_STARS = 100
_ISO_PARTS = ("%Y-%m", "%Y", "%H:%M", "%H:%M:%S")
_PLAIN_DATES = ("%d.%m.%Y", "%d.%m.%y", "%Y/%m/%d", "%d %B %Y", "%d %b %Y", "%B %d, %Y", "%b %d, %Y")
_GUESSED = {
    first: tuple(
        date + time
        for date in (*_PLAIN_DATES, *(mark.join([*order, year]) for mark in "/-" for year in ("%Y", "%y")))
        for time in ("", " %H:%M", " %H:%M:%S", ", %I:%M:%S %p")
    )
    for first, order in (("day", ("%d", "%m")), ("month", ("%m", "%d")))
}
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
# A time with no date is parsed as one of 1 January 1900.
_TIMES_DAY = (_EPOCH - datetime(1900, 1, 1, tzinfo=UTC)).days


class NumberScale:
    """A Number. Bounds are infinite where the config sets none."""

    least_span = 0.0
    averages = True

    def __init__(self, control: Control) -> None:
        self.low = _number(control.attributes.get("min"), -math.inf)
        self.high = max(_number(control.attributes.get("max"), math.inf), self.low)
        step = _number(control.attributes.get("step"), 0.0)
        self.step = step if step >= 10.0**-_MAX_DECIMALS else 0.0

    @property
    def span(self) -> float | None:
        return self.high - self.low if 0 < self.high - self.low < math.inf else None

    def assumed_span(self, magnitude: Floats) -> Floats:
        """The range to go by where neither config nor project tells it."""
        return np.where(magnitude > 0, np.maximum(magnitude, self.least_span), 1.0)

    def steps(self) -> list[float]:
        """The values to list, even where nobody gave them."""
        return []

    def read(self, given: Any) -> float | None:
        value = _number(given, math.nan) if type(given) in (int, float, str) else math.nan
        if math.isnan(value):
            raise BadAnswerError(f"{reprlib.repr(given)} is not a number that we can use")
        return value

    def allowed(self, values: Floats, whole: Any) -> Floats:
        """The nearest values that the control takes. `whole` says where everybody gave whole numbers."""
        if not self.step:
            values = np.where(whole, np.rint(values.round(9)), values)
            return values.clip(self.low, self.high)
        base = self.low if math.isfinite(self.low) else 0.0
        steps = np.rint(((values - base) / self.step).round(9))
        steps = steps.clip(
            np.ceil((self.low - base) / self.step), np.floor((self.high - base) / self.step + 1e-9)
        )
        digits = max(-int(Decimal(repr(number)).as_tuple().exponent) for number in (base, self.step))
        return (base + steps * self.step).round(min(max(digits, 0), _MAX_DECIMALS))

    def gold(self, value: float, answers: Iterable[float]) -> float:
        return value

    def write(self, value: float) -> Any:
        return int(value) if value.is_integer() and abs(value) < 2**53 else value


class RatingScale(NumberScale):
    """A Rating. Without a config the number of stars is unknown, and the default is taken for its least."""

    least_span = _DEFAULT_STARS - 1.0

    def __init__(self, control: Control) -> None:
        self.step = 1.0
        self.low, self.high = -math.inf, math.inf
        if not control.inferred:
            self.low = 1.0
            self.high = max(_number(control.attributes.get("maxrating"), _DEFAULT_STARS) // 1, 1.0)

    def steps(self) -> list[float]:
        return (
            [float(star) for star in range(1, int(self.high) + 1)] if self.high <= _MAX_LISTED_STARS else []
        )

    def assumed_span(self, magnitude: Floats) -> Floats:
        return np.maximum(magnitude - 1, self.least_span)

    def read(self, given: Any) -> float | None:
        """A second click on a star clears the rating to 0."""
        value = super().read(given)
        return None if value == 0 else value


class DateValue(float):
    """Days since 1970, with the text that said so."""

    __slots__ = ("text",)
    text: str

    @classmethod
    def of(cls, moment: datetime, text: str) -> Self:
        days = cls(epoch_seconds(moment) / 86400)
        days.text = text
        return days


class DateScale(NumberScale):
    """A DateTime. Its gold is always a value that somebody gave: the mean of two dates is no date."""

    averages = False

    def __init__(self, control: Control) -> None:
        only = control.attributes.get("only", "").strip().lower()
        self._format = "" if only == "time" else control.attributes.get("format", "")
        self._guess = control.attributes.get(DATE_ORDER, "month") if control.inferred else ""
        self.step = 0.0
        low, high = (_moment(control.attributes.get(end, ""), "", "") for end in ("min", "max"))
        self.low, self.high = -math.inf if low is None else low, math.inf if high is None else high

    def assumed_span(self, magnitude: Floats) -> Floats:
        """A day for a time alone, else a year."""
        return np.where(np.abs(magnitude - _TIMES_DAY) <= 1, 1.0, 365.0)

    def read(self, given: Any) -> float | None:
        moment = _moment(str(given).strip(), self._format, self._guess) if type(given) in (str, int) else None
        if moment is None:
            expected = f"in the format {self._format}" if self._format else "in ISO format"
            raise BadAnswerError(f"{reprlib.repr(given)} is not a date or time {expected}")
        return moment

    def allowed(self, values: Floats, whole: Any) -> Floats:
        return values

    def gold(self, value: float, answers: Iterable[float]) -> float:
        """The nearest answer, within the bounds if one is; of two, the earlier."""

        def fault(answer: float) -> tuple[bool, float, float, str]:
            inside = self.low <= answer < self.high + 1
            return not inside, round(abs(answer - value), 7), answer, self.write(answer)

        return min(answers, key=fault)

    def write(self, value: float) -> Any:
        assert isinstance(value, DateValue)
        return value.text


def scale_for(control: Control) -> NumberScale:
    return {"rating": RatingScale, "datetime": DateScale}.get(control.tag, NumberScale)(control)


def _number(given: Any, otherwise: float) -> float:
    try:
        number = float(given) + 0.0  # -0.0 becomes 0.0
    except (TypeError, ValueError, OverflowError):
        return otherwise
    return number if abs(number) <= MAX_MAGNITUDE else otherwise


@lru_cache(maxsize=4096)
def _moment(text: str, layout: str, guess: str) -> DateValue | None:
    """The text is put into the config's format where it came in another.

    Without a config, `guess` says whether a date such as 03/04/2024 has the "day" or the "month" first.
    """
    if layout and (moment := parse_date(text, layout)):
        return DateValue.of(moment, text)
    for other in ("", *_ISO_PARTS, *_GUESSED.get(guess, ())):
        if moment := parse_date(text, other):
            return DateValue.of(moment, format_date(moment, layout) if layout and len(text) > 7 else text)
    return None
