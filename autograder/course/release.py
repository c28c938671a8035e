"""Releasing a homework: the solutions, the students' folder, and the gradebook's entry."""

import contextlib
import logging
import shutil
import tempfile
import warnings
from pathlib import Path

from autograder.authoring.content import Homework
from autograder.authoring.freeze import checks_zip, statement_digests
from autograder.authoring.notebook import (
    Notebook,
    build_solutions,
    without_solutions,
    write_homework,
)
from autograder.course.folder import Course
from autograder.course.init import create_gradebook
from autograder.errors import UserError
from autograder.runtime.frozen import FrozenChecks, zip_name


def release(course: Course, homework: Homework, force: bool = False) -> Path:
    """Build everything first, so that a fault in the content leaves the last release whole."""
    secret, name = course.settings.secret, homework.name
    if not secret:
        raise UserError("course.toml has no secret, so the graded cases would be public")
    solutions = build_solutions(homework, secret)
    source = course.path("source", name)
    with course.lock(name), tempfile.TemporaryDirectory() as staging:
        write_homework(homework, solutions, Path(staging))
        (Path(staging) / zip_name(name)).write_bytes(
            checks_zip(homework, secret, without_solutions(solutions))
        )
        _refuse_changed_cells(course, name, solutions)
        if not force and course.students(name):
            _refuse_changed_statements(homework, secret, source / zip_name(name))
        shutil.rmtree(source, ignore_errors=True)
        shutil.copytree(staging, source, copy_function=shutil.copyfile)
        source.chmod(0o755)
        _generate_assignment(course, name)
    return course.path("release", name)


def _refuse_changed_cells(course: Course, name: str, solutions: Notebook) -> None:
    assignment = course.gradebook.assignment(name)
    if assignment and course.gradebook.standings(assignment):
        tracked = (cell["metadata"].get("nbgrader") for cell in solutions["cells"])
        if odd := {m["grade_id"] for m in tracked if m} ^ assignment.notebooks[name].cells.keys():
            raise UserError(
                f"{name} has marks already, so nbgrader cannot add or remove its cells: "
                f"{', '.join(sorted(odd))}. To withdraw an exercise, give it 0 points"
            )


def _refuse_changed_statements(homework: Homework, secret: str, last_zip: Path) -> None:
    if not last_zip.exists():
        return
    released = FrozenChecks(last_zip).read("index")["digests"]
    for name in released.keys() & homework.hand.keys():
        if released[name] != statement_digests(homework, name, secret):
            raise UserError(
                f"{name} now has other statements than those that students answered. Undo the "
                "change or, if it is to the wording only, add --force"
            )


def _generate_assignment(course: Course, name: str) -> None:
    from nbgrader.converters import GenerateAssignment, NbGraderException
    from nbgrader.coursedir import CourseDirectory

    create_gradebook(course.db_url, course.layout("course_id"))
    layout = CourseDirectory(config=course.config, root=str(course.root), assignment_id=name)
    converter = GenerateAssignment(coursedir=layout, config=course.config)
    converter.force, converter.log = True, logging.getLogger("sml.nbgrader")
    converter.log.setLevel(logging.ERROR)
    try:
        with contextlib.chdir(course.root), warnings.catch_warnings(action="ignore"):
            converter.start()
    except NbGraderException:
        raise UserError(f"nbgrader could not release {name}: see its message above") from None
