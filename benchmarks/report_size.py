"""The size of report.html for a large simulated project, and how soon Chromium can use it.

    python -m benchmarks.report_size [--tasks 20000] [KIND...]

Times in the browser run from the start of navigation, or from the key press or click. The last column
is the page's CPU time for all three steps, which a busy machine hardly changes.
"""

import argparse
import re
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from ls_consensus import analyze
from ls_consensus.report.html import render_report
from tests.support.browser import chromium, visit
from tests.support.crowd import crowd

KINDS = ("text", "choices", "numbers", "spans", "regions")
COLUMNS = (
    "Kind",
    "MB",
    "Tasks with a page",
    "Writing, CPU s",
    "List, s",
    "Task, s",
    "Search, s",
    "Page CPU, s",
)


def seconds(step: Callable[[], object], clock: Callable[[], float] = time.perf_counter) -> float:
    start = clock()
    step()
    return clock() - start


def browse(path: Path) -> list[float]:
    with chromium() as browser, visit(browser) as seen:
        page = seen.page

        def open_list() -> None:
            page.goto(f"{path.as_uri()}#/tasks")
            page.wait_for_selector("#task-table tbody th a")

        def open_task() -> None:
            page.locator("#task-table tbody th a").first.dispatch_event("click")
            page.wait_for_selector("[data-kind]")

        def search() -> None:
            page.keyboard.press("/")
            page.fill("#search", "#1234")
            page.wait_for_selector("#task-table tbody tr:first-child th:has-text('#1234')")

        times = [seconds(step) for step in (open_list, open_task, search)]
        session = page.context.new_cdp_session(page)
        session.send("Performance.enable")
        metrics = session.send("Performance.getMetrics")["metrics"]
        times += [metric["value"] for metric in metrics if metric["name"] == "ProcessTime"]
        if seen.errors or seen.outside:
            raise SystemExit(f"The page misbehaved: {seen.errors + seen.outside}")
    return times


def measure(kind: str, tasks: int, folder: Path) -> str:
    result = analyze(crowd(kind, tasks=tasks, people=40, overlap=5))
    result.to_json(with_tasks=False)  # the figures, which every run computes, are not the report's cost
    path = folder / f"{kind}.html"
    writing = seconds(lambda: path.write_text(render_report(result), encoding="utf-8"), time.process_time)
    detailed = sum(map(int, re.findall(r'data-count="(\d+)"', path.read_text(encoding="utf-8"))))
    cells = [f"{path.stat().st_size / 1e6:.1f}", f"{detailed:,}", f"{writing:.1f}"]
    return f"| {kind} | {' | '.join([*cells, *(f'{taken:.2f}' for taken in browse(path))])} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kinds", nargs="*", default=KINDS)
    parser.add_argument("--tasks", type=int, default=20_000)
    arguments = parser.parse_args()
    print(f"| {' | '.join(COLUMNS)} |\n{'|---' * len(COLUMNS)}|")
    with tempfile.TemporaryDirectory() as folder:
        for kind in arguments.kinds:
            print(measure(kind, arguments.tasks, Path(folder)), flush=True)


if __name__ == "__main__":
    main()
