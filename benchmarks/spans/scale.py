"""How the cost grows with the length of one document: python -m benchmarks.spans.scale"""

import time

from benchmarks.spans.simulate import Material, Person, simulate
from ls_consensus import analyze

PEOPLE = 5


def measure(spans: int) -> tuple[int, float]:
    """The marks made, and the CPU seconds for the whole result document."""
    project, _ = simulate(0, 1, [Person()] * PEOPLE, PEOPLE, Material(spans=spans))
    began = time.process_time()
    analyze(project).to_json()
    return sum(
        len(annotation.items) for annotation in project.tasks[0].annotations
    ), time.process_time() - began


def main() -> None:
    measure(5)  # Imports and caches would count against the first size.
    for spans in (300, 3_000, 30_000):
        marks, seconds = measure(spans)
        print(f"{marks:>9,} marks  {seconds:6.2f} s  {1e6 * seconds / marks:5.0f} µs a mark")


if __name__ == "__main__":
    main()
