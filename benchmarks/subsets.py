"""How often `--by` finds a difference between two batches that simulated annotators label equally well."""

import random

from ls_consensus import Options, analyze, read

TRIALS, ACCURACY = 200, 0.8


def rows(size: int, rng: random.Random) -> list[dict[str, object]]:
    def answer(truth: str) -> dict[str, object]:
        label = truth if rng.random() < ACCURACY else rng.choice("abc")
        return {"from_name": "label", "to_name": "text", "type": "choices", "value": {"choices": [label]}}

    return [
        {
            "id": id,
            "data": {"text": f"task {id}", "batch": id % 2},
            "annotations": [{"completed_by": who, "result": [answer(truth)]} for who in (1, 2)],
        }
        for id, truth in enumerate(rng.choices("abc", k=2 * size))
    ]


def main() -> None:
    rng = random.Random(0)
    for size in (10, 30, 100):
        results = (analyze(read(rows(size, rng)), Options(by="batch")) for _ in range(TRIALS))
        intervals = [result.subsets["1"].differences["label"].interval for result in results]
        covered = sum(interval is None or interval[0] <= 0 <= interval[1] for interval in intervals)
        print(f"{size} tasks a batch: the interval holds 0 in {covered / TRIALS:.1%} of {TRIALS} trials")


if __name__ == "__main__":
    main()
