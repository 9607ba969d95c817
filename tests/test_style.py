import json
from pathlib import Path

import pytest

from ls_consensus import InputError, Options
from ls_consensus.options import given_in
from ls_consensus.style import MAX_BYTES, Style
from tests.support.shared import ROOT

EXAMPLES = sorted((ROOT / "examples" / "styles").glob("*.toml"))
FRENCH = 'version = 1\nlanguage = "fr"\nglossary = ["crème brûlée", "Besançon", "élève à côté"]\n'


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.name)
def test_a_style_travels_as_its_content(path):
    options = Options(style=path)
    stored = json.loads(json.dumps(given_in({"CONSENSUS_STYLE": str(path)})))

    assert options.style.language == "en" and path.name not in json.dumps(stored)
    assert Options().updated(stored) == options == Options(style=path.read_text(encoding="utf-8"))
    assert Options().updated(options.to_json()) == options and hash(options) != hash(Options())


def test_a_string_is_never_opened_as_a_path():
    with pytest.raises(InputError, match="A file is read only from --style"):
        Options().updated({"style": str(EXAMPLES[0])})


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_file_is_read_however_it_was_saved(tmp_path, encoding, newline):
    (tmp_path / "style.toml").write_bytes(FRENCH.replace("\n", newline).encode(encoding))
    assert Style.of(tmp_path / "style.toml") == Style.of(FRENCH)


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("read = clean", "line 3: Invalid value"),
        ("read = “clean”", "line 3: .*straight quotes"),
        ('omit = ["a",\n"b"', "line 4: Unclosed array"),
        ('read = "tidy"', "line 3: read takes one of verbatim, clean"),
        ('number = "digits"', "line 3: there is no setting 'number'. Use numbers"),
        ("glossary = [1]", "line 3: glossary takes a list of texts"),
        ('omit = [\n"a",\n"",\n]', "line 5: each entry of omit"),
        ('read = "clean"', "line 3: a clean read needs a list of fillers, or a language"),
        ('language = "pl"\nnumbers = "digits"', "line 4: digits needs a language"),
        ('spelling = "british"', 'line 3: this spelling needs language = "en"'),
        ('language = "English"', "line 3: language takes a code"),
        ('fillers = ["um"]', "line 3: fillers are left out only with"),
        (
            '[equivalents]\nokay = ["ok"]\nglossary = ["A"]',
            r"line 5: glossary must come before \[equivalents\]",
        ),
        ('[equivalents]\nokay = ["ok"]\nfine = ["OK"]', "line 5: 'OK' cannot be written both as"),
        ('[equivalents]\no.k = ["ok"]', "line 4: put a form that has a full stop in quotes"),
    ],
)
def test_a_mistake_is_refused_with_its_line(tmp_path, lines, message):
    (tmp_path / "house.toml").write_text(f"# Ours\nversion = 1\n{lines}\n", encoding="utf-8")
    with pytest.raises(InputError, match=f"house.toml, {message}"):
        Options(style=tmp_path / "house.toml")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "must begin with version = 1"),
        (b'version = 2\nvoice = "new"', "line 1: it has version 2, and needs a newer"),
        (b"#" * (MAX_BYTES + 1), "over the limit of 64 KiB"),
        (b"\x89PNG\r\n\x1a\n" + bytes(100), "not a text file"),
    ],
    ids=["empty", "newer", "large", "image"],
)
def test_other_files_are_refused(tmp_path, content, message):
    (tmp_path / "house.toml").write_bytes(content)
    with pytest.raises(InputError, match=message):
        Options(style=tmp_path / "house.toml")


def test_a_missing_file_is_named():
    with pytest.raises(InputError, match=r"Cannot read the style file absent\.toml"):
        Options(style=Path("absent.toml"))
