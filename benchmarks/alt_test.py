"""The alternative annotator test beside its authors' published figures.

python -m benchmarks.alt_test
"""

import ls_consensus
from benchmarks.shared_sets import DATA

MODELS = ("gemini_flash", "gemini_pro", "gpt-4o", "llama-31", "gpt-4o-mini", "mistral-v03")
# Calderon, Reichart and Dror, ACL 2025: epsilon, then each model's winning rate and advantage probability.
PUBLISHED = {
    "judges-chat": (0.2, [(0.0, 0.72), (0.0, 0.76), (0.0, 0.77), (0.0, 0.69), (0.0, 0.74), (0.0, 0.68)]),
    "judges-stars": (0.1, [(0.6, 0.82), (0.8, 0.87), (0.9, 0.90), (0.6, 0.85), (0.9, 0.89), (0.5, 0.83)]),
}


def measured(name: str) -> list[tuple[float, float]]:
    """Each model's two figures in the result document, to two decimals."""
    project = ls_consensus.read(DATA / name / "export.json.gz", config=DATA / name / "config.xml")
    result = ls_consensus.analyze(project, ls_consensus.Options(epsilon=PUBLISHED[name][0]))
    tests = {model.version: model.to_json()["controls"]["answer"]["alt_test"] for model in result.models}
    return [(round(tests[m]["winning_rate"], 2), round(tests[m]["advantage_probability"], 2)) for m in MODELS]


def main() -> None:
    for name, (epsilon, published) in PUBLISHED.items():
        if not (DATA / name).is_dir():
            raise SystemExit(f"This benchmark needs {DATA / name}: see docs/data.md.")
        print(f"{name}, epsilon {epsilon}: winning rate and advantage probability")
        for model, ours, theirs in zip(MODELS, measured(name), published, strict=True):
            print(f"  {model:14}{ours[0]:.2f} {ours[1]:.2f}   published {theirs[0]:.2f} {theirs[1]:.2f}")


if __name__ == "__main__":
    main()
