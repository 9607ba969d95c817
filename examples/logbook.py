"""The sample project: lines of an invented lighthouse logbook, and simulated annotators who type them."""

import csv
import random
import re
from base64 import b64encode
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Any

SAMPLE = Path(__file__).with_name("sample")
CONFIG = (SAMPLE / "config.xml").read_text(encoding="utf-8")

# Shapes that handwriting confuses, so that two people often misread a word in the same way.
_LOOKALIKES = {"rn": "m", "cl": "d", "ll": "tt", "m": "rn", "h": "b", "n": "u", "a": "o", "e": "c", "t": "l"}
# Topics that the imagined guideline separates badly.
_NEIGHBOURS = {"Weather": "Shipping", "Shipping": "Weather", "Wildlife": "Weather", "Upkeep": "Weather"}
# How much a line's fading multiplies everybody's mistakes, and how common that is.
_FADING = {0.3: 5, 1.0: 3, 2.5: 1.5, 6.0: 1}


@dataclass(frozen=True)
class Line:
    number: int
    topic: str
    text: str

    @property
    def fading(self) -> float:
        return random.Random(self.number).choices(list(_FADING), list(_FADING.values()))[0]

    def task_data(self) -> dict[str, Any]:
        """The scan is drawn into the task, so the project needs no files and no network."""
        svg = (
            '<svg xmlns="http://www.w3.org/2000/svg" width="900" height="70" style="background:#f3ead3">'
            f'<text x="20" y="43" font-family="cursive,serif" font-size="22" font-style="italic" '
            f'style="filter:blur({self.fading / 4:g}px)">{escape(self.text)}</text></svg>'
        )
        return {"line": self.number, "scan": f"data:image/svg+xml;base64,{b64encode(svg.encode()).decode()}"}


@dataclass(frozen=True)
class Typist:
    """A simulated annotator. What they type for a line is the same in every run."""

    name: str
    word_error: float
    topic_error: float
    seconds_per_word: float

    def annotation(self, line: Line) -> dict[str, Any]:
        chance = random.Random(f"{self.name} {line.number}")
        words = line.text.split()
        typed = [
            _misread(word, chance) if chance.random() < self.word_error * line.fading else word
            for word in words
        ]
        topic = line.topic
        if chance.random() < self.topic_error:
            topic = chance.choice([_NEIGHBOURS[topic]] * 4 + [name for name in _NEIGHBOURS if name != topic])
        return {
            "result": [
                _item("transcript", "textarea", {"text": [" ".join(filter(None, typed))]}),
                _item("topic", "choices", {"choices": [topic]}),
            ],
            "lead_time": round(len(words) * self.seconds_per_word * chance.lognormvariate(0, 0.3), 1),
        }


TYPISTS = [
    Typist("simulated-expert", word_error=0.02, topic_error=0.01, seconds_per_word=2.4),
    Typist("simulated-careful", word_error=0.03, topic_error=0.02, seconds_per_word=3.1),
    Typist("simulated-steady", word_error=0.04, topic_error=0.04, seconds_per_word=2.6),
    Typist("simulated-average", word_error=0.06, topic_error=0.06, seconds_per_word=2.2),
    Typist("simulated-novice", word_error=0.09, topic_error=0.12, seconds_per_word=3.8),
    Typist("simulated-hasty", word_error=0.16, topic_error=0.3, seconds_per_word=0.3),
]


# Nobody has typed these, so the labeling stream has something for whoever tries the demo.
SPARE_LINES = [
    Line(101, "Weather", "Fog came down at four, and the horn was sounded until dawn."),
    Line(102, "Upkeep", "Oiled the clockwork and polished the brass of the lamp room."),
]


def read_lines() -> dict[int, Line]:
    with (SAMPLE / "lines.csv").open(encoding="utf-8", newline="") as file:
        lines = [Line(int(row["line"]), row["topic"], row["transcript"]) for row in csv.DictReader(file)]
    return {line.number: line for line in lines}


def _misread(word: str, chance: random.Random) -> str:
    places = list(re.finditer("|".join(_LOOKALIKES), word))
    slip = chance.choices(["lookalike", "letter", "unreadable", "omitted"], [6, 2, 1, 1])[0]
    if slip == "lookalike" and places:
        place = chance.choice(places)
        return word[: place.start()] + _LOOKALIKES[place.group()] + word[place.end() :]
    if slip == "unreadable":
        return "[?]"
    if slip == "omitted":
        return ""
    lost = chance.randrange(len(word))
    return word[:lost] + word[lost + 1 :]


def _item(control: str, type: str, value: dict[str, Any]) -> dict[str, Any]:
    return {"from_name": control, "to_name": "scan", "type": type, "value": value}
