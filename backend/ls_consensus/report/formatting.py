"""Figures in plain words, for the pages and the terminal alike."""

from datetime import UTC, datetime
from typing import Literal, NamedTuple

from ls_consensus.records import Figure

Level = Literal["high", "moderate", "low"]

# A measure's name, and what it is good for.
_MEASURES = {
    "word_agreement": ("Word agreement", "The share of words on which two transcripts agree."),
    "char_agreement": ("Character agreement", "The same by character, so a typo costs little."),
    "alpha": ("Krippendorff’s alpha", "Agreement beyond chance: 1 is perfect and 0 is chance."),
    "percent": ("Percent agreement", "How often two people answer alike, luck included."),
    "cohen_kappa": ("Cohen’s kappa", "Beyond chance, given each person’s own habits."),
    "fleiss_kappa": ("Fleiss’ kappa", "Beyond chance, given everybody’s habits together."),
    "gwet_ac": ("Gwet’s AC", "Beyond chance, and steady where one label dominates."),
    "weighted_kappa": ("Weighted kappa", "Kappa with credit for a near miss on the scale."),
    "f1": ("F1", "How often what one person marks is marked by another."),
    "f1_overlap": ("F1 by overlap", "The same, where any overlap counts."),
    "alpha_u": ("Unitizing alpha", "Beyond chance, with credit for partial overlap."),
    "token_kappa": ("Token kappa", "Kappa over tokens. Unmarked text lifts it."),
    "pooled_kappa": ("Pooled kappa", "Kappa over what anyone marked. It runs low."),
    "ngram_kappa": ("N-gram kappa", "Kappa over n-grams."),
    "f1_untrimmed": ("F1, untrimmed", "F1 before spaces at a span’s ends are trimmed."),
    "relation_f1": ("Relation F1", "How often a relation that one person draws is drawn by another."),
    "relation_f1_shared_ends": ("Relation F1 on shared spans", "The same, where both marked its two ends."),
    "iou": ("IoU", "How closely matched regions overlap."),
    "label_agreement": ("Label agreement", "How often two matched regions have the same label."),
    "weighted_kappa_linear": (
        "Weighted kappa, linear",
        "The same, with credit falling evenly with distance.",
    ),
    "gwet_ac1": ("Gwet’s AC1", "Gwet’s coefficient with no credit for a near miss."),
    "gwet_ac2_linear": ("Gwet’s AC2, linear", "Gwet’s coefficient with linear credit for a near miss."),
    "wer": ("WER", "Word error rate."),
    "mae": ("Mean absolute error", ""),
}
# Where "moderate" and "high" begin. Alpha's are Krippendorff's; the others are rules of thumb.
_BANDS = {"alpha": (0.667, 0.8), "word_agreement": (0.75, 0.9)}
_USUAL_BANDS = (0.6, 0.8)
_ALPHA_READINGS = {
    "high": "People agree well enough to rely on these labels.",
    "moderate": "People agree well enough for tentative conclusions only.",
    "low": "People disagree too much to rely on any one person’s answer.",
}
_NEAR_CHANCE = 0.2
_FEW_TASKS = 10


class Interpretation(NamedTuple):
    level: Level | None
    text: str


def measure_name(key: str) -> str:
    return _MEASURES[key][0] if key in _MEASURES else key.replace("_", " ").capitalize()


def measure_help(key: str) -> str:
    return _MEASURES[key][1] if key in _MEASURES else ""


def bands(measure: str) -> tuple[float, float]:
    return _BANDS.get(measure, _USUAL_BANDS)


def level(measure: str, value: float) -> Level:
    moderate, high = bands(measure)
    return "high" if value >= high else "moderate" if value >= moderate else "low"


def is_uncertain(measure: str, figure: Figure) -> bool:
    levels = {level(measure, end) for end in figure.interval or ()}
    return figure.n < _FEW_TASKS or levels == {"low", "high"}


def reading(measure: str, figure: Figure, slot_name: str) -> Interpretation:
    if figure.value is None:
        return Interpretation(None, f"Not defined: {(figure.reason or 'no data').rstrip('.')}.")
    value, found = figure.value, level(measure, figure.value)
    if measure == "word_agreement":
        text = f"Two people agree on about {value * 100:.0f} words in 100."
    elif measure == "f1":
        text = f"When one person marks a {slot_name}, another marks the same one {value:.0%} of the time."
    elif value < _NEAR_CHANCE:
        how = "little more" if value > 0 else "less" if (figure.interval or (0, 0))[1] < 0 else "no more"
        text = f"People agree {how} than they would by chance."
    else:
        text = _ALPHA_READINGS[found]
    if is_uncertain(measure, figure):
        text += f" With only {count(figure.n, 'task')}, this is uncertain."
    return Interpretation(found, text)


def number(value: float | None) -> str:
    if value is None:
        return "–"
    # Rounding must not turn a flawed score into a perfect one.
    text = f"{value:.3f}" if 0.995 <= value < 1 else f"{value:.2f}"
    return {"1.000": "0.999", "-0.00": "0.00"}.get(text, text)


def interval(figure: Figure) -> str:
    return "" if figure.interval is None else " to ".join(map(number, figure.interval))


def count(n: int, noun: str) -> str:
    return f"{n:,} {noun}" if n == 1 else f"{n:,} {noun}s"


def duration(seconds: float | None) -> str:
    if seconds is None:
        return "–"
    for unit, size in (("days", 86400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:.0f} {unit}"
    return f"{seconds:.1f} s" if seconds < 10 else f"{seconds:.0f} s"


def moment(seconds: float, pattern: str = "%Y-%m-%d %H:%M UTC") -> str:
    try:
        return datetime.fromtimestamp(seconds, UTC).strftime(pattern)
    except (OverflowError, OSError, ValueError):
        return "?"


def shorten(text: str, most: int) -> str:
    text = " ".join(text[: 2 * most].split())
    return text if len(text) <= most else text[: most - 1] + "…"


def warning_title(code: str) -> str:
    return {
        "near_chance": "Near chance",
        "constant_answer": "Always one answer",
        "too_fast": "Implausibly fast",
        "shared_mistakes": "Shares mistakes",
    }[code]
