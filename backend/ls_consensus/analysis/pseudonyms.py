"""People replaced by pseudonyms before analysis, so that no output can name them."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import regex

from ls_consensus.analysis.pipeline import analyze
from ls_consensus.options import Options
from ls_consensus.records import Annotation, Project
from ls_consensus.results import Result

_NOBODY = "(unknown person)"


def pseudonymize(project: Project, options: Options) -> tuple[Project, Options]:
    """The project with ids such as "A07" and no names or addresses, and the options to match."""
    aliases = _aliases(project)
    known = [*((who, who) for who in aliases), *project.names.items(), *project.emails.items()]
    called: dict[str, list[str]] = {}
    for who, name in known:
        called.setdefault(name.casefold(), []).append(aliases[who])
    scrub = _scrubber(called)

    def renamed(annotation: Annotation) -> Annotation:
        editor = annotation.updated_by
        return annotation._replace(
            annotator=aliases[annotation.annotator], updated_by=None if editor is None else aliases[editor]
        )

    def people(names: Sequence[str]) -> list[str]:
        return [alias for name in names for alias in called.get(name.casefold(), [_NOBODY])]

    project = replace(
        project,
        tasks=tuple(
            task._replace(annotations=tuple(map(renamed, task.annotations))) for task in project.tasks
        ),
        names={alias: f"Annotator {alias}" for alias in aliases.values()},
        emails={},
        problems=tuple(replace(problem, message=scrub(problem.message)) for problem in project.problems),
        title=scrub(project.title),
        audit=project.audit and replace(project.audit, problems=()),  # its problems may name people
    )
    return project, replace(
        options, exclude_annotator=people(options.exclude_annotator), reviewers=people(options.reviewers)
    )


def with_pseudonyms(result: Result) -> Result:
    """The result analysed afresh. To analyse only once, call `pseudonymize` first."""
    project, options = pseudonymize(result.project, result.options)
    # The reference's own problems may name people.
    return analyze(project, options, reference=result.reference and replace(result.reference, problems=()))


def _aliases(project: Project) -> dict[str, str]:
    """Numbered in an order that follows from people's work, so a staff list does not reveal it."""
    work: dict[str, list[object]] = {who: [] for who in (*project.names, *project.emails)}
    for task in project.tasks:
        for annotation in task.annotations:
            work.setdefault(annotation.annotator, []).append((task.id, annotation.id, annotation.created_at))
            if annotation.updated_by is not None:
                work.setdefault(annotation.updated_by, [])

    def rank(who: str) -> tuple[bool, bytes]:
        return not work[who], hashlib.sha256(ascii((who, sorted(map(ascii, work[who])))).encode()).digest()

    digits = len(str(len(work)))
    return {who: f"A{number:0{digits}}" for number, who in enumerate(sorted(work, key=rank), 1)}


def _scrubber(called: Mapping[str, Sequence[str]]) -> Callable[[str], str]:
    """Replaces names in a message. A bare number is a person only after "annotator", "user" or "by"."""
    names = sorted((name for name in called if name and not name.isdigit()), key=len, reverse=True)
    named = "|".join(map(regex.escape, names)) or "(?!)"
    numbered = r"(?:(?<=annotator )|(?<=user )|(?<=by ))\d+"
    address = r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+"
    pattern = regex.compile(rf"(?<![^\W_])(?:{address}|{named}|{numbered})(?![^\W_])", regex.IGNORECASE)

    def alias(found: regex.Match[str]) -> str:
        return called.get(found[0].casefold(), [found[0] if found[0].isdigit() else _NOBODY])[0]

    return lambda text: pattern.sub(alias, text)
