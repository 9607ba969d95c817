"""Progress on standard error."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Protocol

_LINE_SECONDS = 10


class ProgressStep(Protocol):
    def __call__(self, name: str, done: float | None = None, /) -> None: ...


@contextmanager
def steps() -> Iterator[ProgressStep]:
    """A bar on a terminal, and nothing elsewhere. Tell it each step, and the share done if known."""
    if not sys.stderr.isatty():
        yield lambda name, done=None: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeElapsedColumn(),
    )
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:

        def step(name: str, done: float | None = None, /) -> None:
            name = "".join(filter(str.isprintable, name))
            if bar.tasks and bar.tasks[0].description != name:
                bar.remove_task(bar.task_ids[0])
            if not bar.tasks:
                bar.add_task(name, total=None if done is None else 1)
            bar.update(bar.task_ids[0], completed=done)

        yield step


@contextmanager
def counted_steps(announce: bool = False) -> Iterator[Callable[[str, int, int], None]]:
    """A bar on a terminal. Elsewhere a line now and then, and with `announce` one as each step begins."""
    if not sys.stderr.isatty():
        yield _lines(announce)
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=sys.stdout.isatty()
    ) as bar:
        row = bar.add_task("Starting", total=None)
        yield lambda step, done, total: bar.update(row, description=step, completed=done, total=total or None)


def _lines(announce: bool) -> Callable[[str, int, int], None]:
    last_step, last_time = "", time.monotonic()

    def report(step: str, done: int, total: int) -> None:
        nonlocal last_step, last_time
        if (announce and step != last_step) or time.monotonic() - last_time > _LINE_SECONDS:
            print(f"{step}: {done} of {total}" if total else step, file=sys.stderr, flush=True)
            last_step, last_time = step, time.monotonic()

    return report
