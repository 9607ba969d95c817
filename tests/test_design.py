"""Rules of the design that import-linter cannot hold."""

import ast
from collections import Counter
from pathlib import Path

import ls_consensus
from ls_consensus.kinds.registry import KINDS

PACKAGE = Path(ls_consensus.__file__).parent
MODULES = {path.relative_to(PACKAGE): ast.parse(path.read_text("utf-8")) for path in PACKAGE.rglob("*.py")}
ABOVE = (
    "analysis",
    "annotators",
    "cli",
    "labelstudio",
    "report",
    "results",
    "review",
    "service",
    "stopping",
)


def kind_tests(tree):
    """Where code branches on what a kind is called."""
    return [
        ast.unparse(node)
        for node in ast.walk(tree)
        if isinstance(node, ast.Compare | ast.Subscript)
        and any(word in ast.unparse(node) for word in ("kind.name", "kind_name("))
        and any(isinstance(part, ast.Constant) and part.value in KINDS for part in ast.walk(node))
    ]


def test_no_two_classes_share_a_name():
    names = Counter(
        n.name for tree in MODULES.values() for n in ast.walk(tree) if isinstance(n, ast.ClassDef)
    )
    assert [name for name, times in names.items() if times > 1] == []


def test_code_above_the_registry_never_tests_a_kinds_name():
    assert kind_tests(ast.parse('control.kind.name in ("text", "spans")'))
    assert [
        found for path, tree in MODULES.items() if path.parts[0] in ABOVE for found in kind_tests(tree)
    ] == []
    assert [page.name for page in PACKAGE.rglob("*.html") if "kind.name ==" in page.read_text("utf-8")] == []
