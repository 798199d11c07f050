"""Shared test code lives in `tests/support`, which depends on neither tests nor benchmarks."""

import ast
from pathlib import Path

TESTS_DIRECTORY = Path(__file__).parent


def list_imports(directory):
    """Return the path and the dotted name of every import in the Python files under `directory`."""
    imports = []
    for path in directory.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                imports += [(path, alias.name) for alias in node.names]
            elif isinstance(node, ast.ImportFrom):
                imports += [(path, f"{node.module}.{alias.name}") for alias in node.names]
    return imports


def test_only_support_modules_are_imported_from_tests():
    imports = list_imports(TESTS_DIRECTORY) + list_imports(TESTS_DIRECTORY.with_name("benchmarks"))
    test_imports = [(path, name) for path, name in imports if name.startswith("tests.")]
    assert test_imports
    assert [item for item in test_imports if not item[1].startswith("tests.support.")] == []


def test_support_does_not_import_benchmarks():
    imports = list_imports(TESTS_DIRECTORY / "support")
    assert imports
    assert [(path, name) for path, name in imports if name.split(".")[0] == "benchmarks"] == []
