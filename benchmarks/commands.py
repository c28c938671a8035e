"""Every command but `grade`, on an ordinary class and on one ten times as large."""

import shutil
import sys
import zipfile
from collections.abc import Iterator
from pathlib import Path

from autograder.authoring.content import find_homework
from benchmarks.homeworks import simulated_course
from benchmarks.timing import timed

HOMEWORK = "hw12_hmm"


def other_commands(scratch: Path, students: int) -> Iterator[str]:
    for label, command in (
        ("python -c pass", (sys.executable, "-c", "pass")),
        ("sml --help", ("sml", "--help")),
    ):
        yield f"{label}: {1000 * min(timed(scratch, *command).seconds for _ in range(5)):.0f} ms"
    for line in (
        "demo",
        "init course",
        "list",
        "question alpha_table",
        "exam final --output papers",
        "start study --no-browser",
        "check study",
        f"check demo-course/source/{HOMEWORK}/{HOMEWORK}.ipynb",
    ):
        seconds = timed(scratch, "sml", *line.split(), may_fail=line == "check study").seconds
        yield f"sml {line}: {seconds:.2f} s"
    for line in ("release hw12", "audit hw12", "gradescope hw12"):
        yield f"sml {line}: {timed(scratch / 'course', 'sml', *line.split()).seconds:.2f} s"

    for count in (students, 10 * students):
        course = simulated_course(scratch / str(count), find_homework(HOMEWORK), count)
        with zipfile.ZipFile(scratch / "download.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            for number, student in enumerate(course.students(HOMEWORK)):
                path = course.path("submitted", HOMEWORK, student) / f"{HOMEWORK}.ipynb"
                # With no experiments to run, grading is at its quickest, and so hardest to beat.
                path.write_bytes(
                    path.read_bytes().replace(b"if check.ready(", b"if not check.ready(")
                )
                archive.write(
                    path, f"hw12_{student}_attempt_2027-01-01-10-00-{number % 60:02}_{path.name}"
                )
        shutil.rmtree(course.root / "submitted")
        steps = [
            "collect hw12 ../download.zip",
            "grade hw12",
            "feedback hw12",
            "report hw12",
            "similarity hw12",
            "export",
            "status",
        ]
        times = (
            f"{step.split()[0]} {timed(course.root, 'sml', *step.split()).seconds:.1f} s"
            for step in steps
        )
        yield f"{count} of {HOMEWORK}: {', '.join(times)}"
