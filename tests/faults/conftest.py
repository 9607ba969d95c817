import pytest

from tests.support.rig import Rig


@pytest.fixture
def rig(label_studio, personal_token, tmp_path):
    """The proxies, with no backend running yet."""
    with Rig(label_studio, personal_token, tmp_path) as rig:
        yield rig
        if rig.backend:
            print(rig.backend.output()[-8000:])


@pytest.fixture
def project(rig):
    """A project that the running backend has brought up to date."""
    rig.serve()
    project = rig.connect(rig.project())
    rig.converges(project)
    return project
