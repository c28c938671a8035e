"""Our own homeworks: a class beside nbgrader, one submission, releasing, and a check in a notebook."""

import shutil
import statistics
import time
from collections.abc import Iterator
from pathlib import Path

from autograder.authoring.content import all_homeworks
from autograder.authoring.exercise import PUBLIC_SEED
from autograder.authoring.notebook import build_solutions
from autograder.authoring.sources import solution_sources
from autograder.course.folder import Course
from autograder.course.record import Record
from autograder.model.release import Kind
from autograder.runtime.display import describe
from autograder.runtime.judge import judge, local_call
from benchmarks import targets
from benchmarks.classes import NAMES, Classes, copy_submission
from benchmarks.graders import against_stock, compare_marks, even_sample, marks, stock_heading
from benchmarks.targets import Comparison, Scoreboard
from benchmarks.timing import timed
from benchmarks.unlisted import plant_unlisted_faults

_REGRADED = 3


def against_nbgrader(
    scratch: Path, students: int, classes: Classes, board: Scoreboard, sample: int, unlisted: bool
) -> Iterator[str]:
    """With `unlisted`, one function in ten has a fault that is not among the known mistakes."""
    yield from stock_heading("Homework", students, sample)
    for name in classes.few if unlisted else classes.names:
        if unlisted:
            course = classes.ungraded(name, "unlisted")
            homework = course.homework(name)
            assert homework
            plant_unlisted_faults(course, homework)
            ours = timed(course.root, "sml", "grade", name)
        else:
            course, ours = classes.graded(name)
        stock = classes.copy("stock")
        config = stock / "nbgrader_config.py"
        config.write_text(config.read_text("utf-8").replace("\nconfigure_nbgrader(c)", ""), "utf-8")
        for student in even_sample(course.students(name), sample):
            copy_submission(course, Course(stock), name, student)
        target = targets.UNLISTED if unlisted else targets.HOMEWORK
        cells = against_stock(ours, stock, name, students, target, board)
        yield f"| `{name}` | {cells} | {board.marks(_compare_verdicts(course, stock, name))} |"
        shutil.rmtree(stock)


def _compare_verdicts(course: Course, stock: Path, name: str) -> Comparison:
    """Stock nbgrader gives no part marks and has no keys, so compare which functions pass.

    It cannot follow through either, so a function may fail there through a wrong helper alone.
    """
    ours, theirs = Record(course, name), marks(stock, name)
    exercises = ours.release.items_of(Kind.EXERCISE)
    same, followed, differing = 0, 0, []
    for student, standing in ours.standings().items():
        for item in exercises if student in theirs else ():
            passes = standing.result.items[item.id].score == item.points
            if passes == (theirs[student][item.cell] == item.points):
                same += 1
            elif passes and "Marked with a working" in ours.detail(standing).feedback[item.id].text:
                followed += 1
            else:
                differing.append(f"{student} on {item.name}")
    return Comparison(same, differing, f"{followed} followed through" if followed else "")


def one_submission(
    scratch: Path, students: int, classes: Classes, board: Scoreboard
) -> Iterator[str]:
    yield (
        f"`sml grade HW --student ID` in the graded class: the median of {_REGRADED} students, whose"
        " marks must not move. On a new set-up it grades the instructor's solution first."
    )
    yield ""
    yield "| Homework | On a new set-up | After that | Target | Result | Marks |"
    yield "|---|--:|--:|--:|---|---|"
    for name in classes.names:
        course, _ = classes.graded(name)
        before, chosen = marks(course.root, name), even_sample(course.students(name), _REGRADED)
        shutil.rmtree(course.state("preflight"))
        first, *later = (
            timed(course.root, "sml", "grade", name, "--student", student).seconds
            for student in (chosen[0], *chosen)
        )
        same = compare_marks(marks(course.root, name), {who: before[who] for who in chosen})
        cells = board.cells(targets.ONE, statistics.median(later))
        yield f"| `{name}` | {first:.2f} s | {cells} | {board.marks(same)} |"


def releasing(scratch: Path, students: int, classes: Classes, board: Scoreboard) -> Iterator[str]:
    yield "| Command | Again, unchanged | CPU time | Time | Target | Result |"
    yield "|---|--:|--:|--:|--:|---|"
    cells = board.cells(targets.INIT, classes.init.seconds)
    yield f"| `sml init` | | {classes.init.cpu:.1f} s | {cells} |"
    for name, first in classes.releases.items():
        again = timed(classes.root, "sml", "release", name).seconds
        cells = board.cells(targets.RELEASE, first.seconds)
        yield f"| `sml release {name}` | {again:.2f} s | {first.cpu:.1f} s | {cells} |"


def auditing(scratch: Path, students: int, classes: Classes, board: Scoreboard) -> Iterator[str]:
    """The whole course takes in any lab whose library is installed."""
    whole = classes.names == NAMES
    command = ["sml", "audit", *([] if whole else classes.names)]
    run = timed(scratch, *command)
    cells = board.cells(targets.AUDIT, run.seconds) if whole else f"{run.seconds:.1f} s | |"
    yield "| Command | CPU time | Time | Target | Result |"
    yield "|---|--:|--:|--:|---|"
    yield f"| `{' '.join(command)}` | {run.cpu:.0f} s | {cells} |"


def checks_in_a_notebook(scratch: Path, students: int) -> Iterator[str]:
    """A released check loads its cases; the first self-study check of an exercise draws them."""
    drawing, judging = {}, {}
    for homework in (h for h in all_homeworks() if not h.libraries):
        solutions = build_solutions(homework)
        namespace: dict = {}
        exec("\n".join(solution_sources(solutions).values()), namespace)
        for name, exercise in homework.exercises.items():
            began = time.perf_counter()
            suite = exercise.suite(PUBLIC_SEED)
            drawn = time.perf_counter()
            describe(judge(suite, local_call(namespace)))
            judging[homework.name, name] = time.perf_counter() - drawn
            drawing[homework.name, name] = time.perf_counter() - began
    for label, seconds in (("A check", judging), ("The first in self-study", drawing)):
        slowest = max(seconds, key=seconds.__getitem__)
        median = statistics.median(seconds.values())
        yield (
            f"{label}: median {1000 * median:.0f} ms, "
            f"at most {1000 * seconds[slowest]:.0f} ms ({slowest[1]})"
        )
