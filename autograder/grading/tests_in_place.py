"""Scoring the test cells of a plain nbgrader course: as nbgrader does, but failing closed."""

import math
import re

from autograder.grading.session import CellRun


def gives_verdict(run: CellRun, points: float) -> bool:
    """Tell from the instructor's own run whether a test's last value is its verdict.

    nbgrader reads plain numbers only, so a test may end in any other value by chance.
    """
    if run.number is None or run.number == "False":
        return False
    return (
        run.number == "True" or math.isclose(_value(run), points) or _plain_number(run) is not None
    )


def score_test(
    run: CellRun | None, points: float, verdict: bool, ignored_stderr: str = ""
) -> float:
    if run is None or run.error:
        return 0.0
    for output in run.outputs:
        if output.kind == "stderr" and not (
            ignored_stderr and re.search(ignored_stderr, output.text)
        ):
            return 0.0
    value = _plain_number(run)
    if verdict and run.number is not None:
        value = {"True": points, "False": 0.0}.get(run.number, _value(run))
    elif value is None or not value >= 0:
        return points
    return min(value, points) if value >= 0 else 0.0


def _value(run: CellRun) -> float:
    try:
        return float(run.number or "")
    except ValueError:
        return math.nan


def _plain_number(run: CellRun) -> float | None:
    """Return the value as nbgrader would read it, from its text."""
    try:
        value = float(next(output.text for output in run.outputs if output.kind == "result"))
    except (StopIteration, ValueError):
        return None
    return value if value >= 0 else None
