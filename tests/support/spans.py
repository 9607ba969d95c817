"""Small span projects."""

from ls_consensus import Options, analyze
from tests.support.build import annotation, item, project, task

TEXT = "Marie Curie left Warsaw for the University of Paris in 1891"
LABELS = '<Label value="PER"/><Label value="LOC"/><Label value="ORG"/>'


def config(tag="Labels", target="Text", more="", attributes=""):
    control = f'<{tag} name="answer" toName="item">{LABELS}</{tag}>'
    return f'<View><{target} name="item" value="$text" {attributes}/>{control}{more}</View>'


def span(quote, *labels, text=TEXT, **beside):
    """The first occurrence of `quote`."""
    start = text.index(quote)
    return item(
        "labels", {"start": start, "end": start + len(quote), "text": quote, "labels": list(labels)}, **beside
    )


def arrow(source, target, *labels, direction="right"):
    return {
        "type": "relation",
        "from_id": source,
        "to_id": target,
        "direction": direction,
        "labels": list(labels),
    }


def marked(id, *answers, text=TEXT):
    """A task with a list of items from each of annotators 1, 2, 3..."""
    return task(id, *(annotation(who, *items) for who, items in enumerate(answers, 1)), data={"text": text})


def analyzed(*tasks, config=config(), **options):  # noqa: B008
    return analyze(project(*tasks, config=config), Options(**options))


def quotes(items):
    """Each span's text and labels."""
    return [
        (item["value"]["text"], *item["value"][item["type"]])
        for item in items
        if item["type"].endswith("labels")
    ]
