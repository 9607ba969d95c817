"""The Ranker's gold against Borda's count, with simulated annotators.

python -m benchmarks.ranking [--seed N]
"""

import argparse
from typing import NamedTuple

import numpy as np

from ls_consensus.kinds.ranking.codec import Ranking
from ls_consensus.kinds.registry import kind_for
from ls_consensus.options import Options
from ls_consensus.records import Control, Task
from ls_consensus.slots import AnswerSet


class Rankers(NamedTuple):
    noise: tuple[
        float, ...
    ]  # each person's, on qualities that spread by 1; with `swaps`, their swaps an item
    overlap: int = 3
    items: int = 5
    swaps: bool = False  # errors are swaps of neighbours, whatever the items' qualities
    idle: int = 0  # people who submit the list as it was shown


UNEQUAL = 0.3, 0.5, 0.8, 1.5, 3.0, 10.0
CROWDS = {
    "unequal": Rankers(UNEQUAL),
    "unequal, five a task": Rankers(UNEQUAL, 5, 8),
    "unequal, two a task": Rankers(UNEQUAL, 2, 4),
    "unequal, by swaps": Rankers((0.1, 0.2, 0.4, 0.8, 1.5, 4.0), swaps=True),
    "a team of three": Rankers((0.3, 0.7, 1.5)),
    "two of six idle": Rankers((0.6,) * 6, idle=2),
    "equals": Rankers((0.8,) * 6),
}


def one_order(crowd: Rankers, who: int, quality: np.ndarray, rng: np.random.Generator) -> list[int]:
    if who < crowd.idle:
        return list(range(crowd.items))
    noise = 0 if crowd.swaps else crowd.noise[who]
    order: list[int] = np.argsort(rng.normal(-quality, noise)).tolist()
    for at in rng.integers(crowd.items - 1, size=rng.poisson(crowd.noise[who] * crowd.items * crowd.swaps)):
        order[at], order[at + 1] = order[at + 1], order[at]
    return order


def errors(crowd: Rankers, tasks: int, seed: int) -> tuple[float, float, float]:
    """Pairs in the wrong order, in percent: by Borda's count, by our gold, and as we expect of it."""

    def ranking(order: list[int]) -> Ranking:
        return Ranking((("", tuple(f"item{item}" for item in order)),))

    rng = np.random.default_rng(seed)
    kind = kind_for(Control("answer", "ranker", "list", data_key="items"), Options())
    data = {"items": [{"id": f"item{item}"} for item in range(crowd.items)]}
    answer_sets, truths, bordas = [], [], []
    for task, quality in enumerate(rng.normal(size=(tasks, crowd.items))):
        people = sorted(rng.permutation(len(crowd.noise))[: crowd.overlap].tolist())
        orders = {str(who): one_order(crowd, who, quality, rng) for who in people}
        answer_sets.append(AnswerSet(Task(task, data), {who: ranking(own) for who, own in orders.items()}))
        truths.append(ranking(np.argsort(-quality).tolist()))
        bordas.append(
            ranking(np.argsort(np.argsort(list(orders.values())).sum(axis=0), kind="stable").tolist())
        )
    model, consensuses = kind.learn(answer_sets)
    borda, ours = (
        100 * float(kind.errors(list(zip(golds, truths, strict=True)), model).mean())
        for golds in (bordas, [consensus.gold for consensus in consensuses])
    )
    return borda, ours, 100 * float(np.mean([consensus.expected_error for consensus in consensuses]))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    chosen_seed = parser.parse_args().seed
    print(f"{'pairs wrong, percent':24}{'Borda':>8}{'ours':>8}{'stated':>8}")
    for name, rankers in CROWDS.items():
        print("{:24}{:8.1f}{:8.1f}{:8.1f}".format(name, *errors(rankers, 1000, chosen_seed)))
