"""The library's `analyze` and `replay`, which read their input if it is not yet a `Project`."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from ls_consensus.analysis import pipeline
from ls_consensus.analysis import replay as replaying
from ls_consensus.analysis.replay import Replay
from ls_consensus.errors import InputError
from ls_consensus.options import Options
from ls_consensus.readers import read, read_reference
from ls_consensus.readers.headers import ColumnsGiven
from ls_consensus.records import Project
from ls_consensus.results import Result


def analyze(
    project: Any,
    options: Options | Mapping[str, Any] | None = None,
    *,
    reference: Any = None,
    audit: Any = None,
    config: str | os.PathLike[str] | None = None,
    key: str | None = None,
    columns: ColumnsGiven | None = None,
    progress: Callable[[str], None] | None = None,
) -> Result:
    """Measure agreement, consolidate a gold, and decide which tasks need more annotators.

    >>> import pandas as pd
    >>> votes = pd.DataFrame(
    ...     {"task": [1, 1, 2, 2], "annotator": ["anna", "ben"] * 2, "label": ["cat", "cat", "dog", "dog"]}
    ... )
    >>> result = analyze(votes)
    >>> result.headline("label")[1].value
    1.0
    >>> result.tasks[1].gold[0]["value"]
    {'choices': ['dog']}

    Args:
        project: A `Project`, or anything that `read` takes: a path, a list of paths, records or a DataFrame.
        options: An `Options`, or a mapping of their names to values. `CONSENSUS_*` variables are not read.
        reference: True answers, against which the gold, the annotators and other models are scored. An
            export or a table is matched to the project's tasks; a `Project` must have the same task ids.
        audit: An expert's answers to a random sample, given like `reference`. They measure the gold's error,
            recalibrate confidence, and become the gold of their tasks.
        config: As for `read`: the labeling config, as a path or as XML.
        key: As for `read`: the field that identifies a task across files.
        columns: As for `read`: a table's task, annotator and answer columns.
        progress: Called with the name of each step as it begins.

    Returns:
        The figures for each control, task, annotator and model, and the problems that were met.

    Raises:
        InputError: The input or an option cannot be used, or no control is supported.
    """
    settings = _options(options)
    records, truth = _records(project, reference, config, key, columns)
    if audit is not None:
        records = replace(records, audit=_records(records, audit, None, key, columns)[1])
    return pipeline.analyze(records, settings, reference=truth, progress=progress)


def replay(
    project: Any,
    options: Options | Mapping[str, Any] | None = None,
    *,
    costs: Sequence[float] | None = None,
    reference: Any = None,
    config: str | os.PathLike[str] | None = None,
    key: str | None = None,
    columns: ColumnsGiven | None = None,
    progress: Callable[[str], None] | None = None,
) -> Replay:
    """Reveal a finished project's annotations in order of arrival, to see what each cost would have bought.

    >>> cheap, dear = replay("examples/sample/export.json", costs=[0.001, 0.1]).rule
    >>> cheap.annotations > dear.annotations
    True

    Args:
        project: As for `analyze`.
        options: As for `analyze`.
        costs: The prices of one annotation to try, in units of task error. By default `options.cost`, and
            from a quarter to four times it.
        reference: True answers, as for `analyze`. Without them, error is the distance from the gold of
            all annotations, which flatters a large overlap.
        config: As for `read`.
        key: As for `read`.
        columns: As for `read`.
        progress: Called with the name of each step as it begins.

    Returns:
        Annotations a task against error: `rule` has a point for each cost, and `fixed` for each overlap.

    Raises:
        InputError: The input or an option cannot be used, or no task has enough annotations.
    """
    settings = _options(options)
    if isinstance(costs, str) or not isinstance(costs, Iterable | None):
        raise InputError(f"costs takes a list of numbers, such as [0.01, 0.02], not {costs!r}.")
    prices = [settings.updated({"cost": cost}).cost for cost in (() if costs is None else costs)]
    records, truth = _records(project, reference, config, key, columns)
    return replaying.replay(records, settings, costs=prices, reference=truth, progress=progress)


def _options(options: object) -> Options:
    if options is None or isinstance(options, Options):
        return options or Options()
    if isinstance(options, Mapping):
        return Options().updated(options)
    raise InputError(
        f"The second argument is the Options, not {type(options).__name__}. Give several files as one list."
    )


def _records(
    project: Any,
    reference: Any,
    config: str | os.PathLike[str] | None,
    key: str | None,
    columns: ColumnsGiven | None,
) -> tuple[Project, Project | None]:
    if not isinstance(project, Project):
        project = read(project, config=config, key=key, columns=columns)
    elif config is not None:
        raise InputError("This Project has been read already, so give the config to read() instead.")
    if reference is not None and not isinstance(reference, Project):
        reference = read_reference(reference, project, key=key, columns=columns)
    return project, reference
