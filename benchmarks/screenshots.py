"""Remake the pictures in docs/images from the demo's project: `python -m benchmarks.screenshots`."""

import tempfile
from dataclasses import replace
from pathlib import Path

import ls_consensus
from ls_consensus.report.html import render_report
from tests.support.browser import chromium, visit

ROOT = Path(__file__).resolve().parents[1]
SAMPLE, IMAGES = ROOT / "examples" / "sample", ROOT / "docs" / "images"
WIDTH, HEIGHT = 1280, 700


def main() -> None:
    project = ls_consensus.read(SAMPLE / "export.json", config=SAMPLE / "config.xml")
    result = ls_consensus.analyze(replace(project, title="Lighthouse logbook (simulated)"))
    doubtful = [t for t in result.tasks if any(s.gold and s.probability < 0.7 for s in t.slots())]
    task = max(doubtful, key=lambda task: (len(task.disputes) <= 3, task.annotators, task.confidence))
    pictures = {"overview": "overview", "task": f"task/{task.id}", "annotators": "annotators"}
    IMAGES.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        report = Path(folder) / "report.html"
        report.write_text(render_report(result), encoding="utf-8")
        for name, address in pictures.items():
            scheme = "dark" if name == "annotators" else "light"
            with visit(browser, viewport={"width": WIDTH, "height": HEIGHT}, color_scheme=scheme) as seen:
                seen.page.goto(f"{report.as_uri()}#/{address}")
                seen.page.wait_for_selector("html[data-ready]")
                # Down to the end of the last card that begins in view, or of the word grid.
                boxes = (card.bounding_box() for card in seen.page.locator(".card:visible").all())
                fold = (
                    seen.page.locator(".words").first.bounding_box()["y"] if name == "task" else HEIGHT - 100
                )
                bottom = max(box["y"] + box["height"] for box in boxes if box["y"] < fold) + 14
                area = {"x": 0, "y": 0, "width": WIDTH, "height": bottom}
                seen.page.screenshot(path=IMAGES / f"{name}.png", full_page=True, clip=area)


if __name__ == "__main__":
    main()
