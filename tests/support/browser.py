"""Chromium for tests: it reaches only the origins that a test allows, and notes what goes wrong."""

import os
import shutil
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import Page, expect, sync_playwright

from tests.support.server import unavailable

# The first is Chromium without its own windows and services, which take much of a test's time.
_PROGRAMS = "chromium-headless-shell", "chromium", "chromium-browser", "google-chrome", "chrome"
CHROMIUM = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, _PROGRAMS)), None)
needs_browser = pytest.mark.browser
# Several suites share the processor, and the default is five seconds.
expect.set_options(timeout=60_000)

_QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
    # Whatever slips past request routing, such as a preconnect, finds no host.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1",
]


@dataclass
class Visit:
    page: Page
    errors: list[str] = field(default_factory=list)  # console errors and uncaught exceptions
    outside: list[str] = field(default_factory=list)  # the URLs that were asked for and blocked


@contextmanager
def chromium():
    """A headless browser. Only one can be open at a time in a thread, so share it within a module."""
    with _launcher() as launcher, closing(launcher.launch(executable_path=CHROMIUM, args=_QUIET)) as browser:
        yield browser


@contextmanager
def chromium_with_profile(folder, **options):
    """A browser's context that keeps its cache in `folder`, compiled scripts included."""
    with _launcher() as launcher:
        context = launcher.launch_persistent_context(folder, executable_path=CHROMIUM, args=_QUIET, **options)
        with closing(context):
            yield context


@contextmanager
def _launcher():
    if CHROMIUM is None:
        unavailable("no Chromium on PATH or in $CHROMIUM")
    with sync_playwright() as playwright:
        yield playwright.chromium


@contextmanager
def visit(browser, *allowed, **context_options):
    """A fresh page that may load files and the origins of the `allowed` URLs."""
    origins = {urlsplit(url)[:2] for url in allowed}
    context = browser.new_context(**{"viewport": {"width": 1280, "height": 900}, **context_options})
    seen = Visit(context.new_page())

    def is_outside(url):
        return urlsplit(url).scheme not in ("file", "data", "blob") and urlsplit(url)[:2] not in origins

    def block(route):
        seen.outside.append(route.request.url)
        route.abort()

    context.route(is_outside, block)
    seen.page.on("console", lambda message: message.type == "error" and seen.errors.append(message.text))
    seen.page.on("pageerror", lambda error: seen.errors.append(str(error)))
    try:
        yield seen
    finally:
        context.close()
