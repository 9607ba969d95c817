"""`ls-consensus audit`: draws a random sample of tasks for an expert."""

import json
import sys
import time
from pathlib import Path
from typing import Annotated

import typer

from ls_consensus.cli import inputs, live
from ls_consensus.cli.flags import Given, options_from, with_analysis_flags
from ls_consensus.cli.progress import counted_steps, steps
from ls_consensus.errors import InputError
from ls_consensus.options import flag

Size = Annotated[
    int, typer.Option("--sample", metavar="N", help="How many tasks to draw. --seed decides which.")
]
Skip = Annotated[
    int, typer.Option(metavar="N", min=0, help="Leave out of the file the first N, which were drawn before.")
]
Out = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE",
        help="Write the sample here, not to standard output or a live project's tab.",
        rich_help_panel="Output",
    ),
]


@with_analysis_flags
def audit(
    given: Given,
    files: inputs.Files = None,
    projects: inputs.Projects = None,
    size: Size = 100,
    skip: Skip = 0,
    config: inputs.Config = None,
    key: inputs.Key = None,
    columns: inputs.Columns = None,
    files_are: inputs.FilesAre = inputs.FileContents.auto,
    out: Out = None,
    cancel: Annotated[bool, typer.Option("--cancel", help="Forget a live project's sample.")] = False,
) -> None:
    """Draw tasks at random for an expert, whose answers measure how accurate the gold is."""
    from ls_consensus.analysis import pipeline
    from ls_consensus.analysis.audit.sample import draw_sample, import_tasks

    if projects and len(set(projects)) == 1 and not files and out is None:
        _on_server(projects[0], size, given, cancel)
        return
    if cancel:
        raise InputError("--cancel takes one --project, and no file.")
    project, stored = inputs.load(
        files, projects, config=config, key=key, columns=columns, files_are=files_are
    )
    options = options_from(given, stored)
    with steps() as step:
        result = pipeline.analyze(project, options, progress=step)
    sample = draw_sample(result, size, options.seed, time.time())
    if skip >= len(sample.ids):
        raise InputError(f"--skip {skip} leaves none of the {len(sample.ids):,} tasks drawn. Raise --sample.")
    tasks = import_tasks(result, sample)[skip:]
    _write("[\n" + ",\n".join(map(json.dumps, tasks)) + "\n]\n", out, files or [])
    where = "the expert's project" if skip else "a new project with the same labeling config"
    print(
        f"Drew {len(sample.ids):,} of {sample.mark['of']:,} tasks with seed {options.seed}. Import them into "
        f"{where}, have an expert answer them all, and export that as JSON. Then give the export to "
        "`analyze` as --audit FILE.",
        file=sys.stderr,
    )


def _on_server(project: int, size: int, given: Given, cancel: bool) -> None:
    from ls_consensus.labelstudio.audit import cancel_audit, start_audit

    for name in given.keys() - {"seed"}:
        raise InputError(
            f"A live audit uses the project's options. Give {flag(name)} to `ls-consensus connect`."
        )
    seed = options_from(given, {}).seed if given else None
    with live.resumable(), live.client() as client, counted_steps() as progress:
        if cancel:
            told = f"Forgot a sample of {cancel_audit(client, project, progress):,} tasks."
        else:
            sample, tab = start_audit(client, project, size, seed, progress)
            told = (
                f"Drew {len(sample.ids):,} of {sample.mark['of']:,} tasks with seed {sample.mark['seed']}. "
                f"Have a reviewer open {client.url}/projects/{project}/data?tab={tab}, choose Label Tasks As "
                "Displayed under the arrow beside Label All Tasks, and answer them all."
            )
    live.say(told)


def _write(text: str, out: Path | None, sources: list[Path]) -> None:
    if out is None:
        sys.stdout.write(text)
        return
    from ls_consensus.report.files import check_not_read

    out = out / "sample.json" if out.is_dir() else out
    try:
        check_not_read(out, sources)
        out.write_text(text, encoding="utf-8")
    except OSError as error:
        raise InputError(f"Cannot write to {out}: {error.strerror}. Choose another --out.") from None
