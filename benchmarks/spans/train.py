"""Fit the weights that the span model ships with: python -m benchmarks.spans.train"""

import json
import re
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from scipy.optimize import minimize

from benchmarks.spans.corpus import SIMULATED, Case, training_cases
from ls_consensus.kinds.spans.model import scoring
from ls_consensus.kinds.spans.model.scoring import WEIGHTS_FORMAT, SpanFeatures, SpanWeights
from ls_consensus.kinds.spans.select import by_model
from ls_consensus.records import RecordId
from ls_consensus.stats.arrays import sums

ROUNDS = 3
PENALTY = 1e-4
# By whether a source is simulated, and the projects' size. A small project is seldom a crowd's.
SHARES = {(False, "large"): 1.0, (False, "small"): 0.1, (True, "large"): 1.6, (True, "small"): 0.8}


class Example:
    """A project, with which of its candidates are true."""

    def __init__(self, case: Case) -> None:
        self.case, self.evidence = case, SpanFeatures(case.answer_sets)
        c = self.evidence.candidates
        truths = [set(case.truths[answer_set.task.id].spans) for answer_set in case.answer_sets]
        self.true = np.array(
            [span in truths[answer_set] for span, answer_set in zip(c.spans, c.answer_set, strict=True)],
            float,
        )
        self.wanted = np.array([len(truth) for truth in truths], dtype=float)

    def outcome(self, weights: SpanWeights) -> tuple[dict, np.ndarray]:
        """What predicts each task's F1, and each task's right, kept and true spans."""
        c, model = self.evidence.candidates, self.evidence.learn(weights)
        real = self.evidence.probabilities(model)
        kept = by_model(c, real, model).kept.astype(float)
        counts = [sums(c.answer_set, amounts, len(c.answer_sets)) for amounts in (kept * self.true, kept)]
        return self.evidence.outlook(real, kept, model), np.array([*counts, self.wanted])


def task_f1(counts: np.ndarray) -> np.ndarray:
    right, kept, wanted = counts
    return np.where(kept + wanted > 0, 2 * right / np.maximum(kept + wanted, 1), 1.0)


def train(
    examples: Sequence[Example], usable: Callable[[str, RecordId], bool] = lambda *_: True
) -> SpanWeights:
    """`usable` says, by source and task, whose truth may be seen."""
    seen = [np.array([usable(e.case.source, s.task.id) for s in e.case.answer_sets]) for e in examples]
    examples, seen = zip(
        *((e, mask) for e, mask in zip(examples, seen, strict=True) if mask.any()), strict=True
    )
    masks = [mask[e.evidence.candidates.answer_set] for e, mask in zip(examples, seen, strict=True)]
    true, shares, rivals = [e.true for e in examples], _shares(examples, masks), _rivals(examples)
    reals, rounds = [example.evidence.by_votes() for example in examples], []
    for _ in range(ROUNDS):
        features = [e.evidence.features(real, {}) for e, real in zip(examples, reals, strict=True)]
        rounds.append(_regress_sensibly(features, true, shares, rivals))
        reals = [e.evidence.weigh(each, rounds[-1]) for e, each in zip(examples, features, strict=True)]
    weights = SpanWeights(rounds, {})
    outlooks, counts = zip(*(example.outcome(weights) for example in examples), strict=True)
    no_rivals = np.zeros((2, 0), dtype=int)
    return weights._replace(
        f1=_regress(outlooks, list(map(task_f1, counts)), _shares(examples, seen), no_rivals)
    )


def _shares(examples: Sequence[Example], masks: Sequence[np.ndarray]) -> np.ndarray:
    """A project weighs as the root of its rows, so that a few long ones do not decide."""
    roots = [np.sqrt(mask.sum()) for mask in masks]
    totals: Counter[tuple[str, str]] = Counter()
    for example, root in zip(examples, roots, strict=True):
        totals[example.case[:2]] += root
    joined = np.concatenate(
        [
            mask / max(root, 1) * SHARES[e.case.source == SIMULATED, e.case.shape] / totals[e.case[:2]]
            for e, mask, root in zip(examples, masks, roots, strict=True)
        ]
    )
    return joined / joined.sum()


def _rivals(examples: Sequence[Example]) -> np.ndarray:
    offsets = np.cumsum([0] + [len(example.true) for example in examples])
    return np.hstack(
        [np.array(e.evidence.candidates.rivals) + at for e, at in zip(examples, offsets, strict=False)]
    )


def _regress_sensibly(features: Sequence[dict], *problem: Any) -> dict:
    """Evidence that gets the wrong sign only cancels other evidence on these sets, so it is dropped."""
    while True:
        weights = _regress(features, *problem)
        sensible = [name for name, weight in weights.items() if weight * _sign(name) >= 0]
        if len(sensible) == len(weights):
            return weights
        features = [{name: each[name] for name in sensible} for each in features]


def _sign(name: str) -> int:
    if "count" in name:
        return 0
    if "precision" in name:  # it counts for what a person marked, and against what they did not
        return 1 if name.startswith("exact") else -1
    if re.search("dropped|otherwise|cuts|neighbours", name):
        return -1
    return int(bool(re.search("habit|confusion|overlap|kept|word|shapes|length|^label", name)))


def _regress(
    features: Sequence[dict], targets: Sequence[np.ndarray], shares: np.ndarray, rivals: np.ndarray
) -> dict:
    """Logistic regression in which a row also competes with its rivals, as in `SpanFeatures.weigh`."""
    names = list(features[0])
    table = np.column_stack([np.concatenate([each[name] for each in features]) for name in names])
    target, (one, other) = np.concatenate(targets), rivals
    # Many features move together, and the optimiser needs far fewer steps once they do not.
    curvature = 0.1 * (table.T * shares) @ table + PENALTY * np.eye(len(names))
    whiten = np.linalg.inv(np.linalg.cholesky(curvature)).T

    def loss(point: np.ndarray) -> tuple[float, np.ndarray]:
        weights = whiten @ point
        score = np.clip(table @ weights, -30, 30)
        odds = np.exp(score)
        rest = 1 + sums(one, odds[other], len(odds))
        value = shares @ (np.log(rest + odds) - target * score - (1 - target) * np.log(rest))
        by_rest = shares * (1 / (rest + odds) - (1 - target) / rest)
        slope = shares * (odds / (rest + odds) - target) + odds * sums(other, by_rest[one], len(odds))
        return value + PENALTY / 2 * weights @ weights, whiten.T @ (slope @ table + PENALTY * weights)

    best = minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B", options={"ftol": 1e-7}).x
    return dict(zip(names, (whiten @ best).round(4).tolist(), strict=True))


def store(weights: SpanWeights) -> None:
    stored = {
        "format": WEIGHTS_FORMAT,
        "fitted_on": "Crowd annotations of Rodrigues, Pereira and Ribeiro (2014), of Nguyen et al. (2017) "
        "and of Zhang et al. (2022), and simulated teams.",
        **weights._asdict(),
    }
    path = Path(scoring.__file__).with_name("weights.json")
    path.write_text(json.dumps(stored, indent=1) + "\n", encoding="utf-8")
    print(f"Wrote {sum(map(len, weights.rounds))} + {len(weights.f1)} weights to {path}")


if __name__ == "__main__":
    store(train([Example(case) for case in training_cases()]))
