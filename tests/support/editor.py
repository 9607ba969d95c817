"""A person's steps in Label Studio's own pages.

Without us these steps cause no dialog, no failed request and no traceback on the server, as
tests/editor/test_whole_loop.py shows. So any of those fails the test.
"""

import re
from contextlib import closing, contextmanager, nullcontext, suppress
from functools import cache
from tempfile import TemporaryDirectory

from playwright.sync_api import TimeoutError as BrowserTimeout
from playwright.sync_api import expect

from examples.server.launcher import ADMIN_EMAIL, PASSWORD, RELEASE
from ls_consensus.marks import MODEL_VERSION
from tests.support.browser import chromium_with_profile
from tests.support.server import wait_until

_PATIENCE = 120_000  # milliseconds
# The pages of the oldest release that we test on. Those between it and the newest may be like either.
_OLD = RELEASE <= (1, 16)
# The editor shows a task, loads it again behind a spinner, and forgets whatever was done before that.
_WATCH_THE_PAGE = """new MutationObserver(() => {
    window.reloaded ||= window.Htx?.isLoading
    const dialog = document.querySelector(".lsf-error-message, .lsf-error")
    if (dialog && !dialog.noted) window.noteDialog(dialog.noted = dialog.textContent || "empty")
}).observe(document, { childList: true, subtree: true })"""
# Without a graphics card, animations take a good part of the time. Menus need their transitions.
_NO_ANIMATION = """{
    const sheet = new CSSStyleSheet()
    sheet.replaceSync("* { animation-duration: 0s !important }")
    document.adoptedStyleSheets = [sheet]
}"""
_TRACEBACK = re.compile(r"^Traceback \(most recent call last\):\n(?: .*\n)+(.*)", re.MULTILINE)
# Leaving a page cancels its requests, and we block the tips, which the server would fetch from the internet.
_NOT_THE_SERVERS_FAULT = ("net::ERR_ABORTED", "inspector")


class Editor:
    def __init__(self, context, label_studio):
        self.page, self._url = context.new_page(), label_studio.url
        self._log, self._log_start = label_studio.log, label_studio.log.stat().st_size
        self._faults = []
        self.reads_log = True
        self._watch()
        self.log_in(ADMIN_EMAIL)

    def log_in(self, email):
        page, form = self.page, f"{self._url}/user/login/"
        page.goto("about:blank")
        self._email = email

        def is_logged_out():
            """A late reply to the page that was left can set the session's cookie again."""
            page.context.clear_cookies()
            return page.request.get(form, max_redirects=0).status == 200

        wait_until(is_logged_out, "the login form")
        token = next(cookie["value"] for cookie in page.context.cookies() if cookie["name"] == "csrftoken")
        fields = {"email": email, "password": PASSWORD, "csrfmiddlewaretoken": token}
        assert page.request.post(form, form=fields, max_redirects=0).status == 302

    def go(self, project, path):
        url = f"{self._url}/projects/{project.id}/{path}"
        self.page.goto(url)
        if self.page.evaluate("window.APP_SETTINGS?.user?.email") != self._email:  # a late reply again
            self.log_in(self._email)
            self.page.goto(url)

    def label_all_tasks(self, project):
        """Enter the labeling stream. Gives the id of the task that it serves."""
        self.go(project, "data")
        self.page.get_by_role("button", name="Label All Tasks").click()
        return self.next_task()

    def resume_stream(self, project):
        """The same from a bookmark of the stream, which is quicker."""
        self.go(project, "data?labeling=1")
        return self.next_task()

    def label_as_displayed(self, project, tab):
        """Enter the stream of a tab's own tasks."""
        self.go(project, tab)
        self.page.get_by_role("button", name="Toggle open").click()
        self.page.get_by_text("Label Tasks As Displayed").click()
        return self.next_task()

    def next_task(self, after=None):
        shown = "(last) => window.Htx?.task && !Htx.isLoading && Htx.task.id !== last && Htx.task.id"
        return self.page.wait_for_function(shown, arg=after).json_value()

    def open_task(self, project, task_id):
        """As from the Data Manager, where the newest annotation is selected."""
        self.go(project, f"data?task={task_id}")
        loaded = "window.Htx?.annotationStore.selected" if _OLD else "window.reloaded"
        self.page.wait_for_function(f"{loaded} && !window.Htx.isLoading")

    def open(self, project, task_id):
        """Open the task, and select our prediction's tab."""
        self.open_task(project, task_id)
        self.page.get_by_text(MODEL_VERSION, exact=True).first.click()
        self.page.wait_for_function("window.Htx?.annotationStore.selected?.type === 'prediction'")

    def open_menu(self, tab):
        tab.hover()
        tab.locator(f".lsf-annotation-button__{'ellipsisIcon' if _OLD else 'trigger'}").click()

    def copy_prediction(self, project, task_id):
        self.open_task(project, task_id)
        self.open_menu(self.page.locator(".lsf-annotation-button", has_text=MODEL_VERSION))
        duplicate = self.page.get_by_text("Duplicate Annotation").filter(visible=True)
        duplicate.click()
        self.page.wait_for_function("window.Htx.annotationStore.selected.userGenerate")
        self.page.locator(".lsf-richtext").first.click(position={"x": 3, "y": 3})  # the menu may stay open
        expect(duplicate).to_have_count(0)

    def submit_prefilled(self, project, task_id):
        """Open a task that nobody has annotated, and submit the form as its prediction fills it."""
        self.open_task(project, task_id)
        self.page.wait_for_function("window.Htx.annotationStore.selected?.results.length")
        return self.submit()

    @property
    def transcript(self):
        return self.page.get_by_test_id("textarea-region" if _OLD else "htx-textbox-content")

    def save_button(self, label):
        """Of a settings page. The oldest release gives its buttons no label."""
        return self.page.get_by_role("button", name=re.compile("^(Validate and )?Save") if _OLD else label)

    def type(self, text):
        box = self.page.get_by_label("TextArea Input") if _OLD else self.page.get_by_test_id("textarea-input")
        box.fill(text)
        box.press("Shift+Enter")
        expect(self.transcript).to_have_text(text)

    def correct(self, text):
        """Change the transcript in place, which needs editable="true" in the config."""
        if _OLD:
            self.page.get_by_label("Edit Region").click()
            self.transcript.locator("input").fill(text)
            self.page.keyboard.press("Enter")
        else:
            box = self.page.get_by_test_id("htx-textbox-input")

            def is_filled():
                """The editor closes the box if it draws the task again just then."""
                with suppress(BrowserTimeout):
                    if not box.count():
                        self.page.get_by_test_id("htx-textbox-edit-button").click()
                    box.fill(text, timeout=5000)
                    return True

            wait_until(is_filled, "the transcript's box")
            self.page.get_by_test_id("htx-textbox-save").click()
        expect(self.transcript).to_have_text(text)

    def submit(self):
        """Press Submit or Update. Gives the annotation as the server saved it."""
        return self.save(self.page.get_by_role("button", name="Submit").first, r"/annotations(/\d+)?(\?|$)")

    def save(self, button, path):
        """Press a button that writes to this path. Gives the server's reply."""

        def is_the_write(response):
            return response.request.method != "GET" and re.search(path, response.url)

        with self.page.expect_response(is_the_write) as reply:
            button.click()
        self.assert_no_faults()
        return None if reply.value.status == 204 else reply.value.json()

    def regions(self):
        """Each line of the Regions panel, as the text that it shows."""
        rows = self.page.locator(".lsf-outliner-item")
        rows.first.wait_for()
        return [" ".join(text.split()) for text in rows.all_inner_texts()]

    def result(self):
        """The selected annotation or prediction as the editor holds it, and would save it."""
        return self.page.evaluate("window.Htx.annotationStore.selected.serializeAnnotation()")

    def faults(self):
        if not self.reads_log:
            return self._faults
        with self._log.open(errors="replace") as log:
            log.seek(self._log_start)
            return self._faults + [f"traceback: {error}" for error in _TRACEBACK.findall(log.read())]

    def assert_no_faults(self):
        assert not self.faults(), self.faults()

    def _watch(self):
        page, note = self.page, self._faults.append
        page.set_default_timeout(_PATIENCE)
        page.expose_function("noteDialog", lambda text: note(f"dialog: {text[:200]}"))
        page.add_init_script(_WATCH_THE_PAGE)
        page.add_init_script(_NO_ANIMATION)
        page.on("dialog", self._on_dialog)
        page.on("response", lambda reply: reply.status < 400 or note(f"{reply.status}: {reply.url}"))
        page.on("requestfailed", self._on_failure)
        # Playwright's own routing would turn the cache off, and each page loads megabytes of script.
        session = page.context.new_cdp_session(page)
        session.send("Network.enable")
        session.send("Network.setBlockedURLs", {"urls": ["*/heidi-tips*"]})

    def _on_dialog(self, dialog):
        self._faults.append(f"dialog: {dialog.type} {dialog.message}")
        dialog.accept()

    def _on_failure(self, request):
        if request.url.startswith(self._url) and request.failure not in _NOT_THE_SERVERS_FAULT:
            self._faults.append(f"{request.failure}: {request.url}")


def profile():
    """A browser that has the editor's scripts from the run's earlier tests. Tests can share one."""
    # A service worker's requests outlive their page, and their replies would undo the next login.
    size = {"width": 1600, "height": 1000}
    return chromium_with_profile(_profile_folder().name, viewport=size, service_workers="block")


@cache
def _profile_folder():
    return TemporaryDirectory(ignore_cleanup_errors=True)  # deleted when the run ends


@contextmanager
def editor(label_studio, shared_profile=None):
    """A page in which the admin has logged in."""
    with nullcontext(shared_profile) if shared_profile else profile() as context:
        opened = Editor(context, label_studio)
        with closing(opened.page):
            yield opened
            opened.assert_no_faults()
