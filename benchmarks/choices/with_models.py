"""Simulated models beside the public sets' real people, and simulated editors of such a model's drafts.

python -m benchmarks.choices.with_models

Models reach the kind directly, without the check that keeps one at chance from voting.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from statistics import mean
from typing import Any, NamedTuple

import numpy as np

from benchmarks.choices.real import SETS, load
from ls_consensus.kinds.base import AnyKind
from ls_consensus.slots import AnswerSet, Draft, ModelSource

MODEL = ModelSource.of("simulated")
MOST_TASKS = 2000
# Each model's error as a share of a person's, and whether it errs where and as people do.
MODELS = {"weak": (1.3, False), "equal": (1.0, False), "strong": (0.25, False), "like people": (0.6, True)}
# How often each editor looks at a draft. One who looks gives a real person's answer, or keeps a right draft.
CARE = {"idle": 0.0, "hasty": 0.4, "careful": 0.9}
KEEPS_RIGHT = 0.7


class Sample(NamedTuple):
    kind: AnyKind
    answer_sets: Sequence[AnswerSet[Any]]
    truths: Sequence[Any]

    def error(self, answers: Sequence[Any]) -> float:
        """Wrong labels in percent, or the mean absolute error of numbers."""
        pairs = zip(answers, self.truths, strict=True)
        return mean(100 * (a != b) if isinstance(b, str) else abs(a - b) for a, b in pairs)

    def gold_error(self, answer_sets: Sequence[AnswerSet[Any]]) -> float:
        return self.error([consensus.gold for consensus in self.kind.learn(answer_sets)[1]])


def sample(name: str) -> Sample:
    control, truths = load(name)
    known = [at for at, truth in enumerate(truths) if truth is not None][:MOST_TASKS]
    return Sample(control.kind, [control.answer_sets[at] for at in known], [truths[at] for at in known])


def predictions(data: Sample, model: str, rng: np.random.Generator) -> list[Any]:
    given = [list(answer_set.answers.values()) for answer_set in data.answer_sets]
    if model == "random":
        return [given[at][0] for at in rng.permutation(len(given))]
    share, like_people = MODELS[model]
    theirs = [answers[rng.integers(len(answers))] for answers in given]
    if not isinstance(data.truths[0], str):
        off = np.subtract(theirs, data.truths)
        return (data.truths + share * (off if like_people else rng.permutation(off))).round().tolist()  # type: ignore[no-any-return]
    labels = sorted(set(data.truths))
    if not like_people:
        theirs, share = [], share * data.error(theirs) / 100
        theirs += (str(rng.choice([label for label in labels if label != truth])) for truth in data.truths)
    return [
        wrong if rng.random() < share else truth for wrong, truth in zip(theirs, data.truths, strict=True)
    ]


def witness(data: Sample, people: int | None, seed: int) -> dict[str, tuple[float, float]]:
    """For each model, the error of it alone and of the gold with it. The people's alone comes first."""
    rng = np.random.default_rng(seed)
    few = [s.only(rng.permutation(list(s.answers))[:people].tolist()) for s in data.answer_sets]
    errors = {"none": (np.nan, data.gold_error(few))}
    for model in ("random", *MODELS):
        answers = predictions(data, model, rng)
        joined = [replace(s, answers={**s.answers, MODEL: a}) for s, a in zip(few, answers, strict=True)]
        errors[model] = data.error(answers), data.gold_error(joined)
    return errors


def edited(data: Sample, seed: int) -> dict[str, float]:
    rng = np.random.default_rng(seed)
    drafts, answer_sets, corrected = predictions(data, "equal", rng), [], []
    for answer_set, draft, truth in zip(data.answer_sets, drafts, data.truths, strict=True):
        real = rng.permutation(list(answer_set.answers.values())).tolist()
        looks = {
            who: rng.random() < care * (1 - KEEPS_RIGHT * (draft == truth)) for who, care in CARE.items()
        }
        answers = {who: real[at % len(real)] if looks[who] else draft for at, who in enumerate(sorted(CARE))}
        answer_sets.append(replace(answer_set, answers=answers))
        corrected.append(next((answer for answer in answers.values() if answer != draft), draft))
    known = [
        replace(s, drafts=dict.fromkeys(CARE, Draft(MODEL, d)))
        for s, d in zip(answer_sets, drafts, strict=True)
    ]
    return {
        "the draft": data.error(drafts),
        "taken as independent": data.gold_error(answer_sets),
        "any correction wins": data.error(corrected),
        "ours": data.gold_error(known),
    }


def print_means(
    title: str, samples: Mapping[str, Sample], run: Callable[[Sample, int], Mapping[str, Any]]
) -> None:
    """The mean of five draws on each set. A pair's first figure is shown in brackets, for the means only."""
    runs = {name: [run(data, seed) for seed in range(5)] for name, data in samples.items()}
    print(f"\n{title:22}" + "".join(f"{name[8:15]:>8}" for name in samples) + "  choices' mean")
    for row in next(iter(runs.values()))[0]:
        cells = np.array(
            [np.mean([np.atleast_1d(draw[row]) for draw in own], axis=0) for own in runs.values()]
        )
        alone = f"  (alone {cells[:-1, 0].mean():.1f}; numbers {cells[-1, 0]:.1f})" * (
            len(cells[0]) > 1 and row != "none"
        )
        print(
            f"{row:22}" + "".join(f"{cell:8.2f}" for cell in (*cells[:, -1], cells[:-1, -1].mean())) + alone
        )


def main() -> None:
    names = [*(f"choices-{name}" for name in SETS), "numbers-emotion"]
    samples = {name: sample(name) for name in names}
    print_means("error with two people", samples, lambda data, seed: witness(data, 2, seed))
    print_means("error with all people", samples, lambda data, seed: witness(data, None, seed))
    print_means("error of three editors", samples, edited)


if __name__ == "__main__":
    main()
