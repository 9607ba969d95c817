"""Every template that ships in Label Studio, with generated answers. It is installed, but not started."""

import pytest
import yaml

from examples.server import launcher
from ls_consensus import Options, analyze
from ls_consensus.analysis.controls import unsupported_controls
from ls_consensus.readers.config import parse_config
from tests.support.build import annotation, project, task
from tests.support.server import need_own_server
from tests.support.template_answers import answer, data_for

pytestmark = pytest.mark.server


@pytest.fixture(scope="module")
def templates():
    need_own_server()
    [folder] = launcher.ENVIRONMENT.glob("lib/*/site-packages/label_studio/annotation_templates")
    found = {
        p.parent.name: yaml.safe_load(p.read_text("utf-8"))["config"]
        for p in sorted(folder.rglob("config.yml"))
    }
    assert len(found) >= 50
    return found


def analyzed(config, varied=None):
    """Three people answer every control alike, but for one control that the third answers otherwise."""
    controls = parse_config(config)
    answers = answer(controls), answer(controls), answer(controls, varied)
    votes = (annotation(who, *items) for who, items in enumerate(answers, 1))
    names = [control.name for control in controls]  # so that none is taken for a comment box
    return analyze(project(task(1, *votes, data=data_for(controls)), config=config), Options(controls=names))


def is_read(config):
    return not unsupported_controls(parse_config(config), Options())


def test_all_templates_are_read(templates):
    assert [name for name, config in templates.items() if not is_read(config)] == []


def test_people_who_agree_get_their_answer_back_in_a_form_that_the_config_accepts(templates):
    from label_studio_sdk.label_interface import LabelInterface

    for name, config in templates.items():
        if is_read(config):
            result = analyzed(config)
            [one] = result.tasks
            assert one.agreement == pytest.approx(1), name
            assert {problem.code for problem in result.problems} <= {"region_without_text"}, name
            own = answer(parse_config(config))
            assert {item["from_name"] for item in one.gold} == {item["from_name"] for item in own}, name
            # The validator refuses some of what the editor itself saves, such as nested choices.
            ours, theirs = (
                LabelInterface(config).validate_prediction({"result": items, "score": 1})
                for items in (one.gold, own)
            )
            assert ours or not theirs, name


def test_a_difference_in_any_control_shows(templates):
    for name, config in templates.items():
        controls = parse_config(config) if is_read(config) else ()
        for control in (c for c in controls if answer(controls, c.name) != answer(controls)):
            assert analyzed(config, control.name).tasks[0].agreement < 1, (name, control.name)
