"""Templates, with the styles and scripts that are inlined into them."""

import base64
import hashlib
import re
from functools import cache
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from ls_consensus.kinds.registry import KINDS, resource
from ls_consensus.report import audit_wording, charts, formatting
from ls_consensus.results import MIN_TASKS
from ls_consensus.version import __version__

_STYLES = ("theme", "layout", "components", "tables", "charts", "task", "review")
# One module in the page, in this order. Each kind's view.js, which adds to `views`, comes before the last.
_SCRIPTS = ("dom", "store", "tables", "task-list", "media", "task-page", "slots", "disputes", "main")
_LIVE_SCRIPTS = ("updates", "review/queue", "review/evidence", "review/workbench", "review/download")


def render(template: str, **context: Any) -> str:
    page = _environment().get_template(template).render(**context)
    # JSON can carry half of a surrogate pair, which UTF-8 cannot.
    return page.encode(errors="replace").decode()


def content_policy(live: bool) -> str:
    """Only our own style and script run. Images and media are allowed for the "Load" buttons."""
    scripts = [_script(live), _static("health.js")] if live else [_script(live)]
    return (
        f"default-src 'none'; style-src {_hashed(_style())}; script-src {' '.join(map(_hashed, scripts))}; "
        "img-src http: https: data:; media-src http: https: data:; base-uri 'none'; form-action 'none'"
    ) + "; connect-src 'self'" * live


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("ls_consensus.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(
        style=Markup(_style()),
        script=lambda live: Markup(_script(live)),
        health_script=Markup(_static("health.js")),
        content_policy=content_policy,
        audit_wording=audit_wording,
        charts=charts,
        formatting=formatting,
        version=__version__,
        MIN_TASKS=MIN_TASKS,
    )
    environment.filters.update(
        figure=formatting.number,
        counted=formatting.count,
        duration=formatting.duration,
        shorten=formatting.shorten,
        with_code=_with_code,
        thousands="{:,}".format,
        percent=charts.percent,
    )
    return environment


def _with_code(message: str) -> Markup:
    """One of our messages as HTML. They are written for the terminal too, with commands in backticks."""
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(message))))


@cache
def _style() -> str:
    return "\n".join(_static(f"{name}.css") for name in _STYLES)


@cache
def _script(live: bool) -> str:
    *shared, main = (_static(f"{name}.js") for name in _SCRIPTS)
    shared += (_static(f"{name}.js") for name in _LIVE_SCRIPTS if live)
    return "\n".join([*shared, *(resource(kind, "view.js") or "" for kind in KINDS), main])


def _static(name: str) -> str:
    return files("ls_consensus.report").joinpath(f"static/{name}").read_text(encoding="utf-8")


def _hashed(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
