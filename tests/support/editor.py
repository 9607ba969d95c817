"""Label Studio's own editor, showing our prediction on a task."""

from contextlib import contextmanager

from examples.server.launcher import ADMIN_EMAIL, PASSWORD
from ls_consensus.marks import MODEL_VERSION
from tests.support.browser import chromium, visit

_PATIENCE = 120_000  # milliseconds
# The editor shows a task, loads it again behind a spinner, and forgets whatever was done before that.
_NOTE_THE_RELOAD = """new MutationObserver(() => { window.reloaded ||= window.Htx?.isLoading })
    .observe(document, { childList: true, subtree: true })"""


class Editor:
    def __init__(self, page, url):
        self.page, self._url = page, url

    def open(self, project, task_id):
        """Open the task, and select our prediction's tab."""
        self._load(project, task_id)
        self.page.get_by_text(MODEL_VERSION, exact=True).first.click()
        self.page.wait_for_function("window.Htx?.annotationStore.selected?.type === 'prediction'")

    def submit_prefilled(self, project, task_id):
        """Open a task that nobody has annotated, and submit the form as its prediction fills it."""
        self._load(project, task_id)
        self.page.wait_for_function("window.Htx.annotationStore.selected?.results.length")
        self.page.get_by_role("button", name="Submit").first.click()

    def regions(self):
        """Each line of the Regions panel, as the text that it shows."""
        rows = self.page.locator(".lsf-outliner-item")
        rows.first.wait_for()
        return [" ".join(text.split()) for text in rows.all_inner_texts()]

    def result(self):
        """The prediction as the editor holds it, and would save a copy of it."""
        return self.page.evaluate("window.Htx.annotationStore.selected.serializeAnnotation()")

    def _load(self, project, task_id):
        self.page.goto(f"{self._url}/projects/{project.id}/data?task={task_id}")
        self.page.wait_for_function("window.reloaded && !window.Htx.isLoading")


@contextmanager
def editor(label_studio):
    """A browser in which the admin has logged in."""
    url = label_studio.url
    with chromium() as browser, visit(browser, url, viewport={"width": 1600, "height": 1000}) as seen:
        page = seen.page
        page.set_default_timeout(_PATIENCE)
        page.add_init_script(_NOTE_THE_RELOAD)
        # Asking for these tips would make the server fetch them from the internet.
        page.route("**/heidi-tips*", lambda route: route.abort())
        page.request.get(f"{url}/user/login/")
        token = next(cookie["value"] for cookie in page.context.cookies() if cookie["name"] == "csrftoken")
        form = {"email": ADMIN_EMAIL, "password": PASSWORD, "csrfmiddlewaretoken": token}
        page.request.post(f"{url}/user/login/", form=form, max_redirects=0)
        yield Editor(page, url)
