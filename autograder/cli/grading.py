"""Commands that grade: grade, feedback and demo."""

from __future__ import annotations

import contextlib
import time
from pathlib import Path
from typing import TYPE_CHECKING, Any

from autograder.cli.reports import run_report
from autograder.cli.shared import (
    Options,
    add_command,
    current_course,
    expect_little_garbage,
    find_student,
    from_here,
    positive,
)
from autograder.errors import UserError

if TYPE_CHECKING:
    from autograder.course.folder import Course
    from autograder.course.record import Record
    from autograder.model.standing import Standing
    from autograder.sandbox.launchers import Launcher


def register(commands: Any) -> None:
    parser = add_command(commands, "grade", grade, homework=True)
    parser.add_argument("--jobs", type=positive, metavar="N", help="notebooks at once")
    parser.add_argument("--force", action="store_true", help="also regrade what has not changed")
    parser.add_argument("--student", metavar="ID", help="regrade this student only")
    parser.add_argument("--exercise", metavar="NAME", help="regrade this exercise only")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="grade on a Dask cluster")
    parser.add_argument(
        "--no-sandbox", action="store_true", help="run student code with your own rights"
    )
    parser.add_argument(
        "--figures", action="store_true", help="once the marks are out, draw the experiments too"
    )
    parser.add_argument("--reason", default="", metavar="TEXT", help="why, for `sml log`")

    parser = add_command(commands, "feedback", feedback, homework=True)
    parser.add_argument(
        "--keys", action="store_true", help="include the keys, even before the homework closes"
    )
    parser.add_argument(
        "--solutions", action="store_true", help="with the keys, include the exercises' solutions"
    )

    parser = add_command(commands, "key", key, homework=True)
    parser.add_argument("--student", metavar="ID", required=True, help="whose numbers to show")

    parser = add_command(commands, "demo", demo)
    parser.add_argument("folder", metavar="DIR", type=Path, nargs="?", default=Path("demo-course"))
    parser.add_argument("--students", type=positive, default=30, metavar="N")
    parser.add_argument("--homework", default="hw12_hmm", metavar="HW")


def grade(options: Options) -> None:
    """grade a homework; also works in any nbgrader course"""
    if options.student:
        expect_little_garbage()
    course = current_course()
    name = course.assignment(options.homework)
    force = options.force or options.student is not None
    run_grading(
        course,
        name,
        not options.no_sandbox,
        options.student,
        force,
        options.exercise,
        options.reason,
        options.jobs,
        options.scheduler,
        options.figures,
    )


def run_grading(
    course: Course,
    name: str,
    confined: bool,
    student: str | None = None,
    force: bool = False,
    exercise: str | None = None,
    reason: str = "",
    jobs: int | None = None,
    scheduler: str | None = None,
    figures: bool = False,
) -> None:
    from autograder.course.profiles import foresee_imports, make_profile
    from autograder.sandbox.launchers import open_launcher

    began = time.monotonic()
    at_once = figures or not confined  # No later command has leave to run student code unconfined.
    # The warm parent starts first, and does its imports while we do ours.
    with contextlib.closing(open_launcher(make_profile(course, name, confined))) as launcher:
        if launcher.profile.inert_checks:
            foresee_imports(launcher, course, name, student)
        from autograder.cli.tables import print_outcome, progress_bar
        from autograder.course.batch import Request, grade_class
        from autograder.course.drawing import draw_class
        from autograder.course.grader import Grader
        from autograder.course.release import unreleased_changes
        from autograder.grading.workers import LocalWorkers, Workers
        from autograder.store.handin import waiting_uploads

        def open_workers(grader: Grader) -> Workers:
            if scheduler is None:
                return LocalWorkers(grader.plan, launcher, jobs, len(students))
            from autograder.grading.cluster import DaskWorkers

            return DaskWorkers(grader.plan, launcher.profile, scheduler)

        if waiting_uploads(course.gradebook, name):
            from autograder.handin.calls import Grading
            from autograder.handin.station import grade_waiting

            grade_waiting(course, name, Grading(confined, scheduler))
        with course.lock(name):
            grader = Grader(course, name, launcher)
            students = _chosen(grader.record, student)
            with progress_bar(f"Grading {name}", len(students)) as advance:
                request = Request(force, exercise, reason, lines_later=not at_once)
                outcome = grade_class(grader, students, open_workers, request, advance)
            release, chosen = grader.record.release, _standings(grader.record, students)
            outcome.warnings += filter(None, [unreleased_changes(course, release)])
            print_outcome(outcome, chosen, release, time.monotonic() - began)
            if at_once and not release.plain:
                with progress_bar("Drawing the experiments", len(chosen)) as advance:
                    draw_class(grader, chosen, jobs, lambda _: advance())


def _standings(record: Record, students: list[str]) -> list[Standing]:
    if len(students) == 1:
        return [record.standing_in_class(students[0])]
    standings = record.standings()
    return [standings[student] for student in students]


def _chosen(record: Record, student: str | None) -> list[str]:
    course, name = record.course, record.name
    if student in course.students(name):
        return [student]
    students = record.students()
    if student is not None:
        found = student if student in students else find_student(course, student)
        if found is None or found not in students:
            raise UserError(f"there is no submission of {name} by '{student}'")
        return [found]
    if not students:
        raise UserError(f"there are no submissions in {course.path('submitted', name, 'STUDENT')}")
    return students


def feedback(options: Options) -> None:
    """write each student's feedback page, and a zip of them for the LMS"""
    from autograder.course.profiles import make_profile
    from autograder.sandbox.launchers import NoConfinement, open_launcher
    from autograder.sandbox.profile import PYPLOT

    course = current_course()
    name = course.assignment(options.homework)
    with contextlib.ExitStack() as stack:
        launcher = None
        if not course.is_plain(name):
            # As in grading, the warm parent starts first. A refusal matters only if we draw.
            with contextlib.suppress(NoConfinement):
                launcher = open_launcher(make_profile(course, name, True))
                stack.callback(launcher.close)
                launcher.expect(PYPLOT)
        _write_feedback(course, name, options, launcher)


def _write_feedback(course: Course, name: str, options: Options, launcher: Launcher | None) -> None:
    from autograder.cli.tables import progress_bar
    from autograder.cli.term_tables import print_feedback_notes
    from autograder.course.disclosure import Disclosure
    from autograder.course.record import sync
    from autograder.lms.feedback_zip import feedback_zip
    from autograder.lms.marks import Markbook
    from autograder.reports.feedback import write_feedback
    from autograder.reports.keys import keys_are_open

    with course.lock(name):
        book = Markbook(course)
        marks = book.marks(name)
        keys = options.keys or keys_are_open(book.calendar, name)
        disclosure = Disclosure(keys, keys and options.solutions)
        with (
            progress_bar("Drawing the experiments", len(course.students(name))) as advance,
            feedback_zip(course, marks) as archive,
        ):

            def pack(student: str, pages: list[Path]) -> None:
                archive.add(student, pages)
                advance()

            pages = write_feedback(course, name, disclosure, pack, launcher)
        sync(course, name)
    folder = from_here(course.path("feedback", name, "STUDENT"))
    print(f"Wrote {len(pages)} pages, in {folder}/")
    print(f"To upload to the LMS: {from_here(archive.path)}")
    print_feedback_notes(book, marks, disclosure, options.solutions)
    book.note_done("feedback", [marks])


def key(options: Options) -> None:
    """show a student's own statements, keys and working"""
    from autograder.course.grader import load_plan
    from autograder.course.record import Record
    from autograder.reports.keys import student_keys

    course = current_course()
    record = Record(course, course.assignment(options.homework))
    given = options.student
    student = given if given in record.students() else find_student(course, given)
    standing = record.standings(student).get(student) if student else None
    keys = student_keys(load_plan(record), student or given, standing.result if standing else None)
    if not keys:
        raise UserError(
            f"{record.name} has no hand computations, so its key is the same for everybody"
        )
    if not (standing and any(line.found.problem for line in standing.lines)):
        who = student or given
        print(f"No work of {who} has been graded, so these are the numbers for typing that id.\n")
    for found in keys.values():
        print(f"## {found.item.label}, as release {found.release} set it\n")
        print(found.statement.text, "Working", found.solution.text, "", sep="\n\n")


def demo(options: Options) -> None:
    """make a course, simulate a class, and grade it"""
    from autograder.authoring.content import find_homework
    from autograder.cli.tables import print_marks
    from autograder.course.record import Record
    from autograder.reports.feedback import write_feedback
    from autograder.sandbox.launchers import NoConfinement
    from autograder.simulation.demo import make_demo, open_demo
    from autograder.web.addresses import last_url

    homework = find_homework(options.homework)
    print(
        f"Making a course in {options.folder}, with {options.students} simulated students.",
        flush=True,
    )
    course = make_demo(options.folder, homework, options.students)
    students = course.students(homework.name)
    try:
        run_grading(course, homework.name, confined=True, force=True)
    except NoConfinement:
        if not all(student.startswith("sim") for student in students):
            raise
        print("This system has no sandbox, which the demo's own submissions do not need.")
        run_grading(course, homework.name, confined=False, force=True)
    record = Record(course, homework.name)
    print_marks(list(record.standings().values()), record.release)
    pages = write_feedback(course, homework.name)
    print(f"Feedback pages: {pages[-1]} and {len(pages) - 1} more")
    run_report(course, homework.name)
    print(f"\nTo serve this class, run `sml serve` in {options.folder}")
    print("Then open one of these to sign in. `sml invite ID --role ROLE` makes links for others.")
    for account, token in open_demo(course, students).items():
        role = "TA" if account.role == "ta" else account.role
        print(f"  As the {role + ':':<12}{last_url(course)}/enter/{token}")
