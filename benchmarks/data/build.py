"""Builds the benchmarks' folders from your own copies of the public sets. docs/data.md lists the sources.

python -m benchmarks.data.build clones ~/clones
python -m benchmarks.data.build tables spans-entities --kind spans answers.csv truth.csv
"""

import argparse
import csv
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks.data.folders import KINDS, Row, write_set
from benchmarks.shared_sets import DATA

# Headers in lower case, each in order of preference.
HEADERS = {
    "task": ("task", "item", "question", "sentence", "input:audio", "orig_id"),
    "annotator": ("annotator", "worker", "performer", "assignment:worker_id", "!amt_worker_ids"),
    "answer": ("answer", "label", "output", "workeranswer", "output:transcription", "response"),
    "truth": ("truth", "true_label", "trueanswer", "gold", "answer", "label", "output"),
    "text": ("text",),
}


class Recipe(NamedTuple):
    """Where a set's files lie in a clone, as patterns, and the size that the published figures rest on."""

    kind: str
    answers: str
    truth: str
    tasks: int


def _speech(split: str, tasks: int) -> Recipe:
    return Recipe("text", f"*{split}.tsv|*{split}/crowd_labels.*", f"*{split}-gt.*|*{split}/gt.*", tasks)


def _translations(part: str) -> Recipe:
    return Recipe("text", f"CrowdWSA2019_{part}_label*.tsv", f"CrowdWSA2019_{part}_gt.tsv", 100)


def _choices(folder: str, tasks: int) -> Recipe:
    return Recipe("choices", f"{folder}/label.csv", f"{folder}/truth.csv", tasks)


_EMOTIONS = "|".join(
    f"{name}.standardized.tsv" for name in ("anger", "disgust", "fear", "joy", "sadness", "surprise")
)
RECIPES = {
    "speech-clean": _speech("crowdspeech-dev-clean", 2703),
    "speech-other": _speech("crowdspeech-dev-other", 2864),
    "translations": _translations("T1"),
    "translations-2": _translations("T2"),
    "numbers-emotion": Recipe("number", _EMOTIONS, _EMOTIONS, 600),
    "choices-bluebird": _choices("bluebird", 108),
    "choices-dog": _choices("dog", 807),
    "choices-links": _choices("ZenCrowd_all", 2040),
    "choices-music": _choices("MS", 700),
    "choices-product": _choices("d_jn-product", 8315),
    "choices-relevance": _choices("s4_Relevance", 20232),
    "choices-reviews": _choices("SP_amt", 500),
    "choices-rte": _choices("rte", 800),
    "choices-weather": _choices("CF", 300),
    "choices-weather-2": _choices("CF_amt", 300),
}


def columns(paths: Sequence[Path], *roles: str) -> Iterator[list[str]]:
    """Each row's cells for these roles. A table of two columns may have no header."""
    csv.field_size_limit(2**31 - 1)
    for path in paths:
        with path.open(encoding="utf-8-sig", newline="") as file:
            delimiter = "\t" if "\t" in file.readline() else ","
            file.seek(0)
            rows = [row for row in csv.reader(file, delimiter=delimiter) if row]
        header = [name.strip().lower() for name in rows[0]] if rows else []
        found = [
            next((header.index(name) for name in HEADERS[role] if name in header), None) for role in roles
        ]
        places = [place for place in found if place is not None]
        if not places and len(header) == len(roles) == 2:
            places, rows = [0, 1], [header, *rows]
        if len(places) < len(roles):
            raise ValueError(f"{path} needs columns for {', '.join(roles)}, but has {', '.join(header)}")
        for row in rows[1:]:
            if len(row) <= max(places):
                raise ValueError(f"{path} has a row with too few cells: {row!r:.100}")
            task, *others = (row[place] for place in places)
            # Several files are several questions about the same items.
            yield [f"{path.name}/{task}" if len(paths) > 1 else task, *others]


def build(folder: Path, kind: str, answers: Sequence[Path], truth: Sequence[Path]) -> tuple[int, int]:
    """Write one set's folder, and return its numbers of tasks and annotations."""
    rows = [Row(*cells) for cells in columns(answers, "task", "annotator", "answer")]
    truths = dict(columns(truth, "task", "truth"))
    texts = dict(columns(truth, "task", "text")) if kind == "spans" else {}
    return write_set(folder, kind, rows, truths, texts)


def from_clones(clones: Path, out: Path) -> bool:
    """Build each set whose files are found, and tell whether there were some and all had the known size."""
    sound = []
    for name, recipe in RECIPES.items():
        answers, truth = (
            sorted(path for pattern in patterns.split("|") for path in clones.rglob(pattern))
            for patterns in (recipe.answers, recipe.truth)
        )
        if not answers or not truth:
            print(f"{name}: not found (looked for {recipe.answers} and {recipe.truth})")
            continue
        try:
            tasks, annotations = build(out / name, recipe.kind, answers, truth)
        except ValueError as error:
            print(f"{name}: not built: {error}")
            sound.append(False)
            continue
        sound.append(tasks == recipe.tasks)
        warning = "" if sound[-1] else f". The published figures rest on {recipe.tasks:,} tasks"
        print(f"{name}: {tasks:,} tasks, {annotations:,} annotations{warning}")
    return bool(sound) and all(sound)


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--out", type=Path, default=DATA, help="the folder that holds the sets")
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("clones", help="every known set under a folder").add_argument("folder", type=Path)
    tables = commands.add_parser("tables", help="one set from a table of answers and one of true answers")
    tables.add_argument("name")
    tables.add_argument("--kind", choices=KINDS, required=True)
    tables.add_argument("answers", type=Path)
    tables.add_argument("truth", type=Path)
    given = parser.parse_args(arguments)
    try:
        if given.command == "clones":
            raise SystemExit(0 if from_clones(given.folder, given.out) else 1)
        tasks, annotations = build(given.out / given.name, given.kind, [given.answers], [given.truth])
    except (OSError, ValueError, TypeError) as error:
        raise SystemExit(f"Error: {error}") from None
    print(f"{given.name}: {tasks:,} tasks, {annotations:,} annotations")


if __name__ == "__main__":
    main()
