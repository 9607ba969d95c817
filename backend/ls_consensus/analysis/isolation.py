"""For unattended use: a fault of ours on one task must not cost the other tasks their result."""

from dataclasses import replace
from itertools import islice
from traceback import clear_frames

from ls_consensus.analysis.pipeline import ProjectModel, fit
from ls_consensus.errors import ConsensusError
from ls_consensus.faults import find_faults
from ls_consensus.options import Options
from ls_consensus.records import Problem, Project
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
    found = find_faults(
        project.tasks, lambda some: fit(replace(project, tasks=tuple(some)), options), Exception
    )
    faults = {
        task.id: Problem("analysis_failed", f"{failure_message(error)} The task is left out.", task.id)
        for task, error in islice(found, _MOST_FAULTY + 1)
    }
    if not 0 < len(faults) <= _MOST_FAULTY:
        raise failure
    sound = tuple(task for task in project.tasks if task.id not in faults)
    return fit(replace(project, tasks=sound, problems=(*project.problems, *faults.values())), options)


def failure_message(error: Exception) -> str:
    return f"The analysis failed ({type(error).__name__}: {error})."
