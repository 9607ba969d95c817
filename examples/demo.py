"""`make demo`: a real Label Studio, the backend, and simulated annotators at work on a sample project."""

import argparse
import json
import random
import signal
import sys
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from shutil import rmtree
from statistics import fmean
from tempfile import mkdtemp

import httpx
from rich.console import Console
from rich.table import Table
from rich.text import Text

from examples import airport
from examples.logbook import CONFIG, SPARE_LINES, TYPISTS, Line, Typist, read_lines
from examples.server import launcher
from examples.server.backend import Installation
from examples.server.client import Admin, Json, LiveProject
from examples.server.processes import end_cleanly_on_signals, wait_until

MOST_ANNOTATORS = 5
_PROGRESS_EVERY = 30
_STYLES = {"done": "green", "more": "yellow", "review": "magenta"}

_turns = random.Random(0)
console = Console(highlight=False, width=None if sys.stdout.isatty() else 130)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", type=int, help="use only this many of the sample's lines")
    parser.add_argument("--export", type=Path, metavar="FILE", help="save the finished project as JSON")
    arguments = parser.parse_args()
    if arguments.tasks is not None and arguments.tasks < 2:
        parser.error("--tasks takes a number from 2 up")
    lines = dict(list(read_lines().items())[: arguments.tasks])

    end_cleanly_on_signals()
    folder = Path(mkdtemp(prefix="ls-consensus-demo-"))
    try:
        with ExitStack() as servers:
            run(folder, servers, lines, arguments.export)
    except (RuntimeError, TimeoutError, httpx.HTTPError) as error:
        sys.exit(f"The demo failed: {error}\nThe logs are in {folder}")
    except KeyboardInterrupt:
        rmtree(folder)
        sys.exit(128 + signal.SIGINT)
    rmtree(folder)


def run(folder: Path, servers: ExitStack, lines: Mapping[int, Line], export: Path | None) -> None:
    step("Starting Label Studio and the backend")
    admin = Admin(servers.enter_context(launcher.label_studio(folder / "label-studio")).url)
    consensus = Installation(folder / "backend", admin.url, admin.token, COLUMNS=str(console.width))
    backend = servers.enter_context(consensus.backend())

    step("Connecting a project: lines of an invented logbook, to transcribe and sort by topic")
    tasks = [line.task_data() for line in lines.values()]
    late = max(1, len(tasks) // 10)
    project = admin.create_project(CONFIG, tasks[:-late], title="Lighthouse logbook (simulated)")
    command = ["connect", "--project", str(project.id), "--backend-url", backend.url, "--overlap", "2"]
    command += ["--requeue", "--max-annotators", str(MOST_ANNOTATORS)]
    console.print(f"$ ls-consensus {' '.join(command)}", style="dim")
    console.out(consensus.run(*command).stdout.rstrip())

    step(f"{len(TYPISTS)} simulated annotators work through the labeling stream")
    annotate(project, lines, len(tasks) - late)

    step(f"{late} more arrive, and only the two least skilled annotators are still at work")
    project.import_tasks(tasks[-late:])
    while take_turns(project, lines, TYPISTS[-2:]):
        pass
    tasks = settled_tasks(project)
    console.print(f"{tally(tasks)}. Those that need more are open in the labeling stream.")

    step("Gold, agreement and flags, read back from Label Studio")
    show(tasks, lines)
    if export:
        tasks_json = ",\n".join(json.dumps(task, separators=(",", ":")) for task in project.export())
        export.write_text(f"[\n{tasks_json}\n]\n", encoding="utf-8")
    if sys.stdin.isatty() and sys.stdout.isatty():
        project.import_tasks(line.task_data() for line in SPARE_LINES)
        step("Connecting a second project: boxes on a photo")
        photos = airport.annotated_project(admin)
        consensus.run("connect", "--project", photos.id, "--backend-url", backend.url, "--max-annotators", 3)
        stay_up(project, photos, backend.url)


def step(title: str) -> None:
    console.print(f"\n{title}", style="bold")


def annotate(project: LiveProject, lines: Mapping[int, Line], size: int) -> None:
    """Everybody works until their stream is empty, and again whenever the backend has reopened tasks."""
    submitted = 0
    with console.status("Annotating") as spinner:
        for number in range(1, 2 * MOST_ANNOTATORS):
            while new := take_turns(project, lines, TYPISTS):
                submitted += new
                spinner.update(f"{submitted} annotations on {size} tasks")
                if not console.is_terminal and submitted % _PROGRESS_EVERY < new:
                    console.print(f"  {submitted} annotations on {size} tasks")
            tasks = settled_tasks(project)
            console.print(f"Round {number}, after {submitted} annotations: {tally(tasks)}")
            if all(task["is_labeled"] for task in tasks):
                return


def take_turns(project: LiveProject, lines: Mapping[int, Line], typists: Sequence[Typist]) -> int:
    """Each annotator submits the next task of their stream, if it has one."""
    submitted = 0
    for typist in _turns.sample(typists, len(typists)):
        account = project.admin.annotator(typist.name)
        if task := account.next_task(project):
            account.submit(task["id"], **typist.annotation(lines[task["data"]["line"]]))
            submitted += 1
    return submitted


def settled_tasks(project: LiveProject) -> list[Json]:
    """The tasks, once two reads in a row find them unchanged and each as its flag says."""
    before: list[Json] = []

    def settled() -> list[Json] | None:
        nonlocal before
        tasks, earlier = project.tasks(), before
        before = [{"id": task["id"], "updated_at": task["updated_at"]} for task in tasks]
        return tasks if before == earlier and all(map(is_flagged, tasks)) else None

    return wait_until(settled, "the backend to catch up", timeout=300, every=1)


def is_flagged(task: Json) -> bool:
    """It has a prediction and every column, and is open exactly if it needs more."""
    data = task["data"]
    flag = "no" if task["is_labeled"] else "yes"
    return (
        bool(task["predictions"])
        and "consensus_agreement" in data
        and data.get("needs_more_annotators") == flag
    )


def tally(tasks: Sequence[Json]) -> str:
    counts = Counter(task["data"]["consensus_status"] for task in tasks)
    return f"{counts['done']} done, {counts['more']} need more, {counts['review']} for review"


def show(tasks: Sequence[Json], lines: Mapping[int, Line]) -> None:
    table = Table("Task", "People", "Agreement", "Confidence", "Status", "More?", "Gold", box=None)
    for task in sorted(tasks, key=lambda task: task["predictions"][0]["score"]):
        data, prediction = task["data"], task["predictions"][0]
        table.add_row(
            str(task["id"]),
            str(len(task["annotations"])),
            f"{data['consensus_agreement']:.2f}",
            f"{prediction['score']:.2f}",
            Text(data["consensus_status"], _STYLES[data["consensus_status"]]),
            data["needs_more_annotators"],
            Text(transcript(prediction)),
        )
    console.print(table)

    def share_right(field: str) -> float:
        return fmean(
            transcript(answer) == lines[task["data"]["line"]].text for task in tasks for answer in task[field]
        )

    spent = sum(len(task["annotations"]) for task in tasks)
    console.print(
        f"\nLines typed exactly right: {share_right('annotations'):.0%} by the simulated annotators, "
        f"{share_right('predictions'):.0%} in the gold.\n"
        f"Annotations: {spent}, against {MOST_ANNOTATORS * len(tasks)} at a fixed {MOST_ANNOTATORS} a task."
    )


def transcript(answer: Json) -> str:
    items = (item for item in answer["result"] if item["from_name"] == "transcript")
    return " ".join(entry for item in items for entry in item["value"]["text"])


def stay_up(project: LiveProject, photos: LiveProject, backend_url: str) -> None:
    step("Have a look")
    console.print(f"Dashboard     {backend_url}/projects/{project.id}")
    console.print(f"Review words  {backend_url}/projects/{project.id}#/review")
    console.print(f"Review boxes  {backend_url}/projects/{photos.id}#/review")
    console.print(f"Label Studio  {project.admin.url}/projects/{project.id}/data")
    console.print(f"Login         {launcher.ADMIN_EMAIL} / {launcher.PASSWORD}")
    console.print("\nCtrl-C stops both servers and deletes the demo's data.")
    with suppress(KeyboardInterrupt):
        signal.pause()


if __name__ == "__main__":
    main()
