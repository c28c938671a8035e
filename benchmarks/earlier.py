"""Grading and feedback together, beside the released version on this same machine."""

import compileall
import io
import subprocess
import sys
import tarfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks import targets
from benchmarks.classes import Classes
from benchmarks.timing import timed

_COMMIT = "84d5e99"  # Version 0.1.0.
_SML = "import sys; from autograder.cli import main; sys.exit(main())"
_SIMULATE = """
import pathlib, sys
from autograder.authoring.content import find_homework
from benchmarks.homeworks import simulated_course
simulated_course(pathlib.Path(sys.argv[1]), find_homework(sys.argv[2]), int(sys.argv[3]))
"""


def with_feedback(
    scratch: Path, students: int, classes: Classes, board: targets.Scoreboard
) -> Iterator[str]:
    checkout = _check_out(scratch / "earlier")
    if checkout:
        yield "Version 0.1.0 grades a class of its own making, on its own, shorter, homework."
    else:
        yield f"git has no commit {_COMMIT} here, so version 0.1.0 is not timed."
    yield ""
    yield "| Homework | `sml grade` | `sml feedback` | Both in 0.1.0 | Ratio | Target | Result |"
    yield "|---|--:|--:|--:|--:|--:|---|"
    for name in classes.few:
        course, grading = classes.graded(name)
        feedback, against = timed(course.root, "sml", "feedback", name), "| | | not measured"
        if checkout:
            before = _seconds_of(checkout, scratch / name, name, students)
            ratio = before / (grading.seconds + feedback.seconds)
            against = f"{before:.0f} s | {board.cells(targets.FEEDBACK, ratio)}"
        yield f"| `{name}` | {grading.seconds:.1f} s | {feedback.seconds:.1f} s | {against} |"


def _check_out(folder: Path) -> Path | None:
    try:
        archive = subprocess.check_output(
            ["git", "archive", _COMMIT], cwd=Path(__file__).parents[1], stderr=subprocess.DEVNULL
        )
    except (OSError, subprocess.CalledProcessError):
        return None
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder)
    for package in ("autograder", "reference"):
        compileall.compile_dir(folder / package, quiet=1)
    return folder


def _seconds_of(checkout: Path, folder: Path, name: str, students: int) -> float:
    """It runs on today's libraries, with its own packages ahead of the installed ones."""

    def python(place: Path, *arguments: object) -> float:
        own = {"PYTHONPATH": str(checkout)}
        return timed(place, sys.executable, "-c", *arguments, variables=own).seconds

    python(checkout, _SIMULATE, folder, name, students)
    return sum(python(folder, _SML, step, name) for step in ("grade", "feedback"))
