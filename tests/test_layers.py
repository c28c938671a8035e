"""Imports run one way."""

import ast
import subprocess
import sys

import pytest

from tests.support import ROOT

CONTENT = ("reference", "autograder.runtime", "autograder.authoring", "autograder.questions")
ALLOWED = {
    "reference": ("reference", "numpy", "scipy"),
    "autograder/runtime": ("autograder.runtime", "numpy"),
    "autograder/questions": (
        "autograder.questions",
        "autograder.runtime",
        "autograder.markup",
        "autograder.errors",
        "numpy",
        "msgspec",
        "mpmath",
    ),
    "autograder/sandbox": (
        *("autograder.sandbox", "autograder.runtime", "autograder.errors", "numpy", "IPython"),
        *("traitlets", "matplotlib", "psutil", "py_landlock", "pyseccomp"),
    ),
    "source_notebooks": (*CONTENT, "numpy", "scipy", "torch", "sklearn"),
}
# Each may import those before it.
LAYERS = [
    "runtime",
    "sandbox",
    "questions",
    "authoring",
    "model",
    "notebooks",
    "grading",
    "store",
    "practice",
    "course",
    "accounts",
    "quizzes",
    "audit",
    "simulation",
    "reports",
    "marking",
    "lms",
    "handin",
    "web",
    "plugins",
    "cli",
]


def imports(folder):
    for path in (ROOT / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (
                    (path, alias.name) for alias in node.names if alias.name != "autograder"
                )
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield from ((path, f"{node.module}.{alias.name}") for alias in node.names)


@pytest.mark.parametrize("folder", ALLOWED)
def test_a_package_imports_only_what_it_may(folder):
    outside = [
        (p, name)
        for p, name in imports(folder)
        if name.partition(".")[0] not in sys.stdlib_module_names
    ]
    assert outside
    assert [(p, name) for p, name in outside if not name.startswith(ALLOWED[folder])] == []


@pytest.mark.parametrize("layer", LAYERS)
def test_the_engine_imports_no_later_layer_and_no_reference(layer):
    later = ("reference", *(f"autograder.{name}" for name in LAYERS[LAYERS.index(layer) + 1 :]))
    assert [
        (path, name) for path, name in imports(f"autograder/{layer}") if name.startswith(later)
    ] == []


def test_the_command_line_starts_without_heavy_imports():
    probe = (
        "import sys, autograder.cli; "
        "print(sorted({'numpy', 'nbgrader', 'flask', 'sqlalchemy'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", probe], text=True).strip() == "[]"


def test_reference_imports_scipy_only_when_it_is_called():
    topics = ", ".join(f"reference.{path.stem}" for path in (ROOT / "reference").glob("[a-z]*.py"))
    probe = (
        f"import sys, {topics}; print('scipy' in sys.modules); "
        "print(reference.attention.softmax([[0, 1], [0, 1]], axis=0).tolist())"
    )
    printed = subprocess.check_output([sys.executable, "-c", probe], text=True)
    assert printed.splitlines() == ["False", "[[0.5, 0.5], [0.5, 0.5]]"]
