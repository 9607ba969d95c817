import pytest


@pytest.fixture(scope="module")
def shared_editor(label_studio):
    from tests.support.editor import editor

    with editor(label_studio) as opened:
        yield opened


@pytest.fixture
def browser(shared_editor, new_project):
    """The module's editor. It leaves the test's project before that is deleted, or it would go on polling."""
    yield shared_editor
    shared_editor.page.goto("about:blank")
