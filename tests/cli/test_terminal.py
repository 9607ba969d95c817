import io

import pytest
from rich.console import Console

from ls_consensus import analyze
from ls_consensus.cli.terminal import print_result
from tests.support.build import annotation, item, project, task, transcribed
from tests.support.crowd import crowd
from tests.support.pages import result_with_markup


def printed(result, encoding="utf-8", width=100):
    file = io.TextIOWrapper(io.BytesIO(), encoding)
    print_result(result, Console(file=file, width=width, color_system=None))
    file.seek(0)
    return file.read()


def test_the_whole_story_fits_one_screen():
    result = analyze(crowd("choices", tasks=300, people=30, overlap=4, planted="hasty"))
    text = printed(result)
    figure = result.headline("answer")[1]
    assert f"alpha {figure.value:.2f} (95%: {figure.interval[0]:.2f} to {figure.interval[1]:.2f}" in text
    assert f"{sum(task.decision == 'more' for task in result.tasks)} need more" in text
    assert "Most confused: " in text
    assert "! Annotator 1: implausibly fast. Takes a median of" in text
    assert len(text.splitlines()) <= 32
    assert " \n" not in text


def test_many_controls_get_a_line_each():
    def answers(who):
        return annotation(
            who, *(item("choices", {"choices": ["ab"[who * n % 2]]}, f"q{n}") for n in range(8))
        )

    text = printed(analyze(project(*(task(id, *map(answers, (1, 2, 3))) for id in range(30)), config=None)))
    assert all(f"\n  q{n}  " in text for n in range(8))
    assert len(text.splitlines()) <= 40


def test_reference_scores_and_grouped_problems():
    tasks = [transcribed(id, "a b", "a b") for id in range(3)]
    for entry in tasks:
        entry["annotations"].append(entry["annotations"][0] | {"id": 0})
    text = printed(analyze(project(*tasks), reference=project(*(transcribed(id, "a c") for id in range(3)))))
    assert "wer 0.5000" in text
    assert text.count("duplicate_annotation") == 1
    assert "duplicate_annotation (3): first on task 0" in text


@pytest.mark.parametrize("encoding", ["utf-8", "ascii", "cp1252"])
def test_users_text_stays_text(encoding):
    text = printed(result_with_markup(), encoding, width=400)
    assert "\x1b" not in text
    assert "<b>[red]\\x1b[2J" in text
    assert "<i>[b]c" in text


def test_an_undefined_figure_gives_its_reason():
    assert "Not defined: " in printed(analyze(project(transcribed(1, "a"), task(2))))
