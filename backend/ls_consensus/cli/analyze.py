"""`ls-consensus analyze`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from ls_consensus.cli.flags import Given, options_from, with_analysis_flags


@with_analysis_flags
def analyze(
    given: Given,
    file: Path,
    config: Annotated[Path, typer.Option()],
    reference: Annotated[Path | None, typer.Option()] = None,
    as_json: Annotated[bool, typer.Option("--json")] = False,
) -> None:
    """Agreement, gold and decisions from exports or a live project. Changes nothing."""
    from ls_consensus.analysis import pipeline
    from ls_consensus.readers import read

    truth = read(reference, config) if reference else None
    result = pipeline.analyze(read(file, config), options_from(given), reference=truth)
    print(json.dumps(result.to_json(with_tasks=as_json)))
