"""The span gold's exact micro F1 beside its peers: python -m benchmarks.spans.gold [--refit]

The shipped weights were fitted on all three public sets. With --refit, weights are also fitted without the
truth of the tasks that they are scored on (two folds), and without the whole set.
"""

import argparse
import re
import time
from collections import Counter
from itertools import groupby

import numpy as np

from benchmarks.spans.corpus import SETS, Case, simulated, training_cases, whole_set
from benchmarks.spans.train import Example, task_f1, train
from ls_consensus.kinds.spans.answer import Span
from ls_consensus.kinds.spans.kappas import TokenOffsets
from ls_consensus.kinds.spans.model.scoring import expected_errors, shipped_weights

Golds = list[set[Span]]
# Not the seed that the weights were fitted with.
FRESH_SEED = 1


def voted(case: Case, needed: int | None = None) -> Golds:
    """Spans with this many votes, or with a strict majority."""
    golds = []
    for answer_set in case.answer_sets:
        votes = Counter(span for answer in answer_set.answers.values() for span in answer.spans)
        golds.append({span for span, n in votes.items() if n >= (needed or len(answer_set.answers) // 2 + 1)})
    return golds


class _Words(TokenOffsets):
    """Text with spaces is cut at them alone, as its annotators saw it. The peer does best that way."""

    def __init__(self, text: str) -> None:
        super().__init__(text)
        if text.isascii():
            self.starts, self.ends = zip(*(word.span() for word in re.finditer(r"\S+", text)), strict=True)


def token_dawid_skene(case: Case) -> Golds:
    """crowd-kit's Dawid-Skene over each token's IOB2 tag."""
    import pandas as pd
    from crowdkit.aggregation import DawidSkene

    texts = [_Words(next(iter(answer_set.answers.values())).document.text) for answer_set in case.answer_sets]
    firsts = np.cumsum([0] + [len(tokens.starts) for tokens in texts]).tolist()
    rows = []
    for answer_set, tokens, first in zip(case.answer_sets, texts, firsts, strict=False):
        for who, answer in answer_set.answers.items():
            tags = ["O"] * len(tokens.starts)
            for span in answer.spans:
                for place, token in enumerate(tokens.covered(span)):
                    tags[token] = f"{'I' if place else 'B'}-{span.label}"
            rows += [(first + token, who, tag) for token, tag in enumerate(tags)]
    table = pd.DataFrame(rows, columns=["task", "worker", "label"])
    tags = DawidSkene().fit_predict(table).sort_index().tolist()
    return [_spans(tags[a:b], tokens) for tokens, a, b in zip(texts, firsts, firsts[1:], strict=False)]


def _spans(tags: list[str], tokens: TokenOffsets) -> set[Span]:
    begun = np.cumsum([tag[0] == "B" for tag in tags])
    spans = set()
    for (_, label), run in groupby(range(len(tags)), key=lambda token: (begun[token], tags[token][2:])):
        if label:
            inside = list(run)
            spans.add(Span(tokens.starts[inside[0]], tokens.ends[inside[-1]], label))
    return spans


def counted(case: Case, golds: Golds) -> np.ndarray:
    truths = [set(case.truths[answer_set.task.id].spans) for answer_set in case.answer_sets]
    return np.array([(len(g & t), len(g), len(t)) for g, t in zip(golds, truths, strict=True)]).T


def show(method: str, counts: np.ndarray, note: str = "") -> None:
    right, kept, wanted = counts.sum(axis=1)
    scores = (
        f"F1 {200 * right / (kept + wanted):5.1f}  P {100 * right / kept:5.1f}  R {100 * right / wanted:5.1f}"
    )
    print(f"  {method:<34}{scores}  {note}", flush=True)


def show_ours(cases: list[Case]) -> None:
    """With the expected and the actual error of a task, by its number of answers."""
    began, weights = time.process_time(), shipped_weights()
    outlooks, counts = zip(*(Example(case).outcome(weights) for case in cases), strict=True)
    counts = np.hstack(counts)
    show("ours, shipped weights", counts, f"{time.process_time() - began:.1f} s")
    expected = np.concatenate([expected_errors(outlook, weights) for outlook in outlooks])
    people = np.array([len(answer_set.answers) for case in cases for answer_set in case.answer_sets])
    for n in range(1, 6):
        if (chosen := people == n).sum() >= 20:
            actual = 1 - task_f1(counts)[chosen].mean()
            print(f"    {n} answers: expected error {expected[chosen].mean():.2f}, actual {actual:.2f}")


def refit(examples: list[Example]) -> None:
    wholes = examples[: len(SETS)]
    folds = [train(examples, lambda source, id, k=k: source not in SETS or id % 2 != k) for k in (0, 1)]
    for whole in wholes:
        name = whole.case.source
        print(name)
        odd = np.array([answer_set.task.id % 2 for answer_set in whole.case.answer_sets])
        show("ours, two folds", np.where(odd, *(whole.outcome(weights)[1] for weights in reversed(folds))))
        unseen = train(examples, lambda source, _, name=name: source != name)
        show("ours, fitted without this set", whole.outcome(unseen)[1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--refit", action="store_true", help="also fit weights that have not seen the truth")
    wants_refit = parser.parse_args().refit
    for case in map(whole_set, SETS):
        print(case.source)
        show("majority", counted(case, voted(case)))
        show("two votes", counted(case, voted(case, 2)))
        began = time.process_time()
        show(
            "token Dawid-Skene (crowd-kit)",
            counted(case, token_dawid_skene(case)),
            f"{time.process_time() - began:.1f} s",
        )
        show_ours([case])
    teams = list(simulated(FRESH_SEED))
    for shape in ("small", "large"):
        cases = [case for case in teams if case.shape == shape]
        print(f"{len(cases)} {shape} simulated projects")
        show("majority", np.hstack([counted(case, voted(case)) for case in cases]))
        show_ours(cases)
    if wants_refit:
        refit([Example(case) for case in training_cases()])


if __name__ == "__main__":
    main()
