"""A result as web pages."""

from jinja2 import Environment, PackageLoader

from ls_consensus.analysis.pseudonyms import with_pseudonyms
from ls_consensus.analysis.result import Result


def render_report(result: Result, pseudonyms: bool = False) -> str:
    """One HTML file that needs no network."""
    if pseudonyms:
        result = with_pseudonyms(result)
    templates = Environment(loader=PackageLoader("ls_consensus.report"), autoescape=True)
    return templates.get_template("report.html").render(result=result)
