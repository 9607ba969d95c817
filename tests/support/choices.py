"""Projects with one choice, number or date control, from rows of bare values."""

import ls_consensus
from tests.support.build import annotation, item, project, task


def config(tag, children="", attributes=""):
    control = f'<{tag} name="answer" toName="item" {attributes}>{children}</{tag}>'
    return f'<View><Text name="item" value="$text"/>{control}</View>'


def choices(*labels, attributes=""):
    return config("Choices", "".join(f'<Choice value="{label}"/>' for label in labels), attributes)


def answered(tag, rows):
    """Tasks from each one's values, in a list or by annotator. None is an empty submission."""
    key = "selected" if tag == "pairwise" else tag

    def items(value):
        value = [value] if tag == "choices" and isinstance(value, str) else value
        return [] if value is None else [item(tag, {key: value})]

    named = (row if isinstance(row, dict) else dict(enumerate(row, 1)) for row in rows)
    return [
        task(id, *(annotation(who, *items(value)) for who, value in row.items()))
        for id, row in enumerate(named, 1)
    ]


def analyzed(tag, rows, xml=None, **options):
    return ls_consensus.analyze(project(*answered(tag, rows), config=xml), ls_consensus.Options(**options))


def golds(result):
    return [next(iter(task.gold[0]["value"].values())) if task.gold else None for task in result.tasks]


def entry(result):
    return result.to_json()["controls"]["answer"]


def values(result):
    return {name: figure["value"] for name, figure in entry(result)["agreement"].items()}


def codes(result):
    return [problem.code for problem in result.problems]
