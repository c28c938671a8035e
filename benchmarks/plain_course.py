"""A plain nbgrader course: six exercises with twenty random cases each, and two plots or none."""

import json
from pathlib import Path
from typing import Any

from benchmarks.timing import timed

IMPORTS = "import numpy as np\nimport scipy.linalg, scipy.special\nimport matplotlib.pyplot as plt"
PLOTS = [
    "x = np.linspace(-4, 4, 100)\nplt.plot(x, logistic(x))\nplt.xlabel('x')\nplt.show()",
    "X = np.random.default_rng(0).normal(size=(100, 2))\nplt.scatter(*centre(X).T)\nplt.show()",
]
# name: (the student's body, what the test expects)
EXERCISES = {
    "centre": ("X - X.mean(axis=0)", "X - np.average(X, axis=0)"),
    "covariance": ("centre(X).T @ centre(X) / (len(X) - 1)", "np.cov(X.T)"),
    "logistic": ("1 / (1 + np.exp(-X))", "scipy.special.expit(X)"),
    "softmax": ("np.exp(X) / np.exp(X).sum(1, keepdims=True)", "scipy.special.softmax(X, 1)"),
    "spectrum": ("np.sqrt(np.linalg.eigvalsh(X.T @ X))[::-1]", "scipy.linalg.svdvals(X)"),
    "pseudoinverse": ("np.linalg.solve(X.T @ X, X.T)", "scipy.linalg.pinv(X)"),
}
TEST = """rng = np.random.default_rng(1)
for _ in range(20):
    X = rng.normal(size=(12, 4))
    assert np.allclose({name}(X), {expected})"""


def code_cell(source: str, name: str = "", points: int = 0) -> dict[str, Any]:
    flags = {"grade": bool(points), "solution": not points, "locked": bool(points), "task": False}
    flags |= {"grade_id": name, "schema_version": 3} | ({"points": points} if points else {})  # type: ignore[arg-type]
    metadata = {"nbgrader": flags} if name else {}
    return {
        "cell_type": "code",
        "source": source,
        "metadata": metadata,
        "outputs": [],
        "execution_count": None,
    }


def notebook(plots: bool, student: int | None = None) -> dict[str, Any]:
    """Return the source notebook, or a student's. Each student's differs; some are wrong."""
    cells = [code_cell(IMPORTS)]
    for number, (name, (body, expected)) in enumerate(EXERCISES.items()):
        if student is None:
            answer = f"    ### BEGIN SOLUTION\n    return {body}\n    ### END SOLUTION"
        else:
            wrong = " + 1" * ((student + number) % 7 == 0)
            answer = f"    result_{student} = {body}{wrong}\n    return result_{student}"
        cells.append(code_cell(f"def {name}(X):\n{answer}", name))
        cells.append(code_cell(TEST.format(name=name, expected=expected), f"test_{name}", 1))
    cells += map(code_cell, PLOTS if plots else ())
    kernel = {"name": "python3", "language": "python", "display_name": "Python 3"}
    cells = [cell | {"id": f"c{i}"} for i, cell in enumerate(cells)]
    return {"cells": cells, "metadata": {"kernelspec": kernel}, "nbformat": 4, "nbformat_minor": 5}


def submit(folder: Path, plots: bool, student: int, version: int | None = None) -> None:
    home = folder / "submitted" / f"s{student:05}" / "ps1"
    home.mkdir(parents=True, exist_ok=True)
    (home / "p.ipynb").write_text(json.dumps(notebook(plots, version or student)))


def make_plain_course(folder: Path, plots: bool, students: int) -> Path:
    (folder / "source/ps1").mkdir(parents=True)
    (folder / "source/ps1/p.ipynb").write_text(json.dumps(notebook(plots)))
    (folder / "nbgrader_config.py").write_text(
        "c = get_config()\nc.CourseDirectory.course_id = 'c'\n"
    )
    timed(folder, "nbgrader", "generate_assignment", "ps1")
    for student in range(students):
        submit(folder, plots, student)
    return folder
