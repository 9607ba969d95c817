"""How much of the error that review can remove goes with the head of the queue.

The reference plays the reviewer, on the first three answers of speech-other: on each dispute it types the
words of the reference that fit there best. The gold is then made again with those choices.
"""

import argparse
import random
from collections import defaultdict
from dataclasses import replace
from statistics import fmean

import jiwer
import regex
from rapidfuzz.distance import Levenshtein

from benchmarks.shared_sets import read_set
from ls_consensus import marks
from ls_consensus.analysis.pipeline import fit
from ls_consensus.review.queue import review_queue

_SLACK = 3  # words by which a typed reading may be longer than any that was given


def words(text):
    return regex.findall(r"[\w']+", text.lower())


def text_of(result):
    return " ".join(entry for item in result for entry in item["value"]["text"])


def decide(dispute, gold, truth, may_type):
    """The value that brings the gold closest to the truth. Of equals, the earliest reading."""
    before, after = (
        words(gold[: dispute["where"].get("start", 0)]),
        words(gold[dispute["where"].get("end", len(gold)) :]),
    )
    values = [reading["value"] for reading in dispute["readings"]]
    if may_type and dispute["other"]:
        longest = max(len(words(reading["text"])) for reading in dispute["readings"]) + _SLACK
        starts = range(max(len(before) - longest, 0), min(len(before) + longest, len(truth)))
        values += [None, *(" ".join(truth[at : at + n]) for at in starts for n in range(1, longest + 1))]
    shown = {reading["value"]: reading["text"] for reading in dispute["readings"] if reading["value"]}
    return min(
        values, key=lambda v: Levenshtein.distance([*before, *words(shown.get(v, v or "")), *after], truth)
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", type=int, help="use only the first so many")
    parser.add_argument("--no-typing", action="store_true", help="only pick among the readings")
    arguments = parser.parse_args()
    project, reference = read_set("speech-other")
    tasks = tuple(
        task._replace(annotations=task.annotations[:3]) for task in project.tasks[: arguments.tasks]
    )
    truths = {
        t.id: words(text_of([item.to_json() for item in t.annotations[0].items])) for t in reference.tasks
    }
    model, result = fit(replace(project, tasks=tasks))
    golds = {task.id: text_of(task.gold) for task in result.tasks}
    choices = [
        {
            **dispute,
            "value": decide(
                dispute, golds[dispute["task"]], truths[dispute["task"]], not arguments.no_typing
            ),
        }
        for dispute in review_queue(result)
    ]

    def error(made):
        by_task = defaultdict(list)
        for choice in made:
            by_task[choice["task"]].append(choice)
        reviewed = model.assess(
            t._replace(meta={marks.META_KEY: {marks.CHOICES: by_task[t.id]}}) for t in tasks
        )
        return 100 * fmean(
            jiwer.wer(" ".join(truths[t.id]), " ".join(words(text_of(t.gold)))) for t in reviewed
        )

    fifth, none, whole = len(choices) // 5, error([]), error(choices)
    print(f"{len(choices):,} disputes. Word error with none decided {none:.2f}, with all {whole:.2f}")
    for name, made in (
        ("the first 20%", choices[:fifth]),
        ("a random 20%", random.Random(0).sample(choices, fifth)),
    ):
        left = error(made)
        print(f"With {name}: {left:.2f}, which is {(none - left) / (none - whole):.0%} of what all remove")


if __name__ == "__main__":
    main()
