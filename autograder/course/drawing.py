"""Adding the figures and lines that marking left out to stored results, when they are first needed."""

import contextlib
import logging
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor

from autograder.course.folder import Course
from autograder.course.grader import Grader
from autograder.course.profiles import make_profile
from autograder.course.record import Record
from autograder.errors import UserError
from autograder.grading.figures import Easel, draw
from autograder.grading.lines import add_lines
from autograder.model.attempt import Attempt
from autograder.model.result import Detail
from autograder.model.standing import Standing
from autograder.parallel import thread_count
from autograder.sandbox.launchers import Launcher, NoConfinement, open_launcher
from autograder.sandbox.scheduling import take_turns

_LOG = logging.getLogger("sml")


def draw_student(grader: Grader, standing: Standing, easel: Easel) -> tuple[Attempt, Detail] | None:
    """Return the attempt, and its detail with the figures and lines, unless there is none to add."""
    detail = grader.record.detail(standing)
    if not (detail.incomplete and (attempt := grader.record.stored_attempt(standing))):
        return None
    student = grader.student(standing.student)
    try:
        sketched = add_lines(grader.plan, attempt, student, detail, grader.launcher)
        draw(grader.plan, attempt, student, detail, easel, sketched)
    except (UserError, OSError):
        raise
    except Exception as error:  # One submission must not cost the class its pages.
        _LOG.warning("%s's experiments were not drawn (%.200r)", standing.student, error)
        return None
    return attempt, detail


def draw_class(
    grader: Grader,
    standings: Iterable[Standing],
    jobs: int | None = None,
    done: Callable[[str], object] = lambda student: None,
) -> None:
    """Draw what is undrawn, in the record and in autograded/. The caller holds the lock.

    `done` is told of each student in turn, while the later ones are being drawn.
    """
    easel = Easel(grader.launcher)

    def complete(standing: Standing) -> str:
        if drawn := draw_student(grader, standing, easel):
            grader.store_detail(standing, *drawn)
        return standing.student

    pool = ThreadPoolExecutor(jobs or thread_count(), initializer=take_turns)
    try:
        for student in pool.map(complete, standings):
            done(student)
    finally:
        pool.shutdown(cancel_futures=True)


def draw_missing(
    course: Course,
    name: str,
    student: str | None = None,
    done: Callable[[str], object] = lambda student: None,
    launcher: Launcher | None = None,
) -> None:
    """Draw for a class or one student, always confined. The caller holds the lock.

    It may also give a confined `launcher`, which it has started ahead and will close.
    """
    record = Record(course, name)
    standings = [] if record.release.plain else list(record.standings(student).values())
    if not any(record.detail(standing).incomplete for standing in standings):
        return
    try:
        with contextlib.ExitStack() as stack:
            if launcher is None:
                launcher = open_launcher(make_profile(course, name, True))
                stack.callback(launcher.close)
            draw_class(Grader(course, name, launcher), standings, done=done)
    except NoConfinement as refusal:
        _LOG.warning(
            "The experiments' figures are missing, since student code cannot be confined here: %s. "
            "To draw them with all your own rights, run `sml grade %s --no-sandbox`",
            refusal.cause,
            name,
        )
