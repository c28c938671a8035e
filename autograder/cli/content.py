"""Commands on course content: init, release and audit."""

import contextlib
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from autograder.cli.shared import (
    Options,
    add_command,
    content_root,
    current_course,
    expect_little_garbage,
    from_here,
    positive,
)
from autograder.errors import UserError

if TYPE_CHECKING:
    from autograder.authoring.content import Homework


def register(commands: Any) -> None:
    parser = add_command(commands, "init", init)
    parser.add_argument("folder", metavar="DIR", type=Path)
    parser.add_argument(
        "--from",
        dest="last_term",
        type=Path,
        metavar="COURSE",
        help="start from that course's content and settings",
    )

    parser = add_command(commands, "release", release)
    parser.add_argument("homeworks", metavar="HW", nargs="*")
    parser.add_argument("--all", action="store_true", help="every homework that the course uses")
    parser.add_argument(
        "--dry-run", action="store_true", help="show whose marks would move, and store nothing"
    )
    parser.add_argument(
        "--force",
        action="store_true",
        help="only the wording changed, so mark earlier notebooks by this release",
    )
    parser.add_argument("--reason", default="", metavar="TEXT", help="why, for `sml log`")
    parser.add_argument(
        "--single-file",
        type=Path,
        metavar="FILE",
        help="also write one notebook that carries its checks and data, for Colab",
    )

    parser = add_command(commands, "audit", audit)
    parser.add_argument("homeworks", metavar="HW", nargs="*", help="by default, all")
    parser.add_argument(
        "--seeds", type=positive, default=20, metavar="N", help="for each exercise (20)"
    )
    parser.add_argument(
        "--question-seeds",
        type=positive,
        default=200,
        metavar="N",
        help="for each hand computation (200)",
    )


def init(options: Options) -> None:
    """make a course folder"""
    from autograder.authoring.content import all_homeworks
    from autograder.course.init import init_course

    if options.last_term:
        from autograder.course.folder import Course
        from autograder.course.next_term import next_term

        next_term(options.folder, Course(options.last_term))
        print(f"Made a course in {options.folder}, with a new secret and no students.")
        print(
            "Next, in that folder: set this term's dates in course.toml, and run sml release --all"
        )
        return
    homeworks = all_homeworks()
    init_course(options.folder, homeworks)
    print(
        f"Made a course in {options.folder}, with {len(homeworks)} homeworks to edit in source_notebooks/."
    )
    print(
        f"Next, in that folder: sml release {homeworks[0].name}, or compose your own with sml new"
    )


def release(options: Options) -> None:
    """build the solutions and the students' folder"""
    expect_little_garbage()
    from autograder.authoring.content import find_homework
    from autograder.cli.composing import print_giveaways
    from autograder.cli.tables import printable
    from autograder.cli.upgrading import print_rehearsal, print_unseen_stubs
    from autograder.course.in_use import used_homeworks
    from autograder.course.record import Record, sync
    from autograder.course.release import release
    from autograder.course.single_file import require_free_place, write_single_file

    course = current_course()
    if options.all == bool(options.homeworks):
        raise UserError("name the homeworks to release, or give --all")
    if options.single_file:
        if len(options.homeworks) != 1 or options.dry_run:
            raise UserError("--single-file takes one homework, and does not go with --dry-run")
        require_free_place(options.single_file)
    for homework in [
        find_homework(name, course.content) for name in options.homeworks
    ] or used_homeworks(course):
        if _is_skipped(homework, named=bool(options.homeworks)):
            continue
        if options.dry_run:
            print_rehearsal(course, homework, options.force)
            continue
        with homework.locating_errors():
            done = release(course, homework, options.force, options.reason)
        said = (
            f"Released {homework.name} as release"
            if done.new
            else f"{homework.name} is unchanged since release"
        )
        print(f"{said} {done.number}. A class server offers it to students once it opens.")
        print(f"Without a server, give them the whole of {from_here(done.folder)}/")
        if options.single_file:
            write_single_file(course, homework.name, options.single_file)
            print(f"Or give them {options.single_file} alone, which carries its checks and data")
        for notice in done.notices:
            print(f"  {notice}.")
        print_giveaways(course, homework)
        print_unseen_stubs(course, homework)
        if stale := [
            who for who, s in Record(course, homework.name).standings().items() if s.stale
        ]:
            print(
                printable(
                    f"  Blank in exports until you run `sml grade {homework.name}`: {', '.join(stale)}"
                )
            )
        sync(course, homework.name)


def _is_skipped(homework: "Homework", named: bool) -> bool:
    """A missing library is an error only for a homework that was asked for by name."""
    if homework.lacking and named:
        raise UserError(homework.lacking)
    if homework.lacking:
        print(f"○ Skipped: {homework.lacking}.")
    return bool(homework.lacking)


def audit(options: Options) -> int:
    """prove the checks, questions and releases sound"""
    from autograder.audit.homework import audit_launcher, audit_steps
    from autograder.authoring.content import all_homeworks, find_homework
    from autograder.grading.intake import read_folder

    root = content_root()
    course = current_course() if Path("course.toml").exists() else None
    secret = course.settings.secret if course else ""
    chosen = [find_homework(name, root) for name in options.homeworks] or all_homeworks(root)
    homeworks = [h for h in chosen if not _is_skipped(h, named=bool(options.homeworks))]
    audits = []
    with contextlib.closing(audit_launcher()) as launcher:
        for homework in homeworks:
            released = read_folder(course.path("release", homework.name), []) if course else None
            seeds = options.seeds, options.question_seeds
            audits.append(audit_steps(homework, launcher, *seeds, secret, released))
        return _run_audits(homeworks, audits)


def _run_audits(homeworks: list["Homework"], audits: list[list[Callable[[], list[str]]]]) -> int:
    from autograder.cli.tables import progress_bar
    from autograder.parallel import in_parallel

    failed = False
    jobs = [step for steps in audits for step in steps]
    # A homework's first step runs its code, which in a lab fits models for every case.
    fitting = [jobs.index(s[0]) for h, s in zip(homeworks, audits, strict=True) if h.libraries]
    with in_parallel(jobs, longest=fitting) as results:
        for number, (homework, steps) in enumerate(zip(homeworks, audits, strict=True), 1):
            faults, label = [], f"{homework.name} ({number} of {len(homeworks)})"
            with progress_bar(label, len(steps)) as advance:
                for _ in steps:
                    faults += next(results)
                    advance()
            _print_audit(homework, faults)
            failed |= bool(faults)
    return int(failed)


def _print_audit(homework: "Homework", faults: list[str]) -> None:
    counts = ", ".join(
        f"{len(items)} {noun}{'s' * (len(items) != 1)}"
        for noun, items in (
            ("exercise", homework.exercises),
            ("worked question", homework.questions),
            ("concept question", homework.concepts),
        )
    )
    print(f"{'✗' if faults else '✓'} {homework.name}: {counts}", *faults, sep="\n  ", flush=True)
