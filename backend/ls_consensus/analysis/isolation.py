"""For unattended use: a fault of ours on one task must not cost the other tasks their result."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from traceback import clear_frames

from ls_consensus.analysis.pipeline import ProjectModel, fit
from ls_consensus.errors import ConsensusError
from ls_consensus.options import Options
from ls_consensus.records import Problem, Project, Task
from ls_consensus.results import Result

# With more than this, the fault is hardly the tasks', and the search would take long.
_MOST_FAULTY = 20


def fit_around_faults(project: Project, options: Options) -> tuple[ProjectModel, Result]:
    """Like `fit`. Tasks on which that crashes are left out of the result, and named in its problems."""
    try:
        return fit(project, options)
    except ConsensusError:
        raise
    except Exception as error:
        clear_frames(error.__traceback__)  # they hold the whole analysis
        failure = error
    faults = list(islice(_faults(project, project.tasks, options), _MOST_FAULTY + 1))
    if not 0 < len(faults) <= _MOST_FAULTY:
        raise failure
    faulty = {fault.task for fault in faults}
    sound = tuple(task for task in project.tasks if task.id not in faulty)
    return fit(replace(project, tasks=sound, problems=(*project.problems, *faults)), options)


def failure_message(error: Exception) -> str:
    return f"The analysis failed ({type(error).__name__}: {error})."


def _faults(project: Project, tasks: Sequence[Task], options: Options) -> Iterator[Problem]:
    for half in filter(None, (tasks[: len(tasks) // 2], tasks[len(tasks) // 2 :])):
        message = _crash(replace(project, tasks=tuple(half)), options)
        if message and len(half) == 1:
            yield Problem("analysis_failed", f"{message} The task is left out.", half[0].id)
        elif message:
            yield from _faults(project, half, options)


def _crash(project: Project, options: Options) -> str | None:
    try:
        fit(project, options)
    except Exception as error:
        return failure_message(error)
    return None
