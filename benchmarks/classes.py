"""One course with a simulated class for each homework. It is made once, and copied for each timing."""

import functools
import shutil
from pathlib import Path

from autograder.authoring.content import Homework, all_homeworks
from autograder.course.folder import Course
from autograder.course.init import init_course
from autograder.course.release import release
from autograder.parallel import in_parallel
from autograder.simulation.students import Simulator
from benchmarks.timing import Timing, timed

NAMES = [homework.name for homework in all_homeworks() if not homework.libraries]
_FEW = ["hw01_regression", "hw07_likelihood", "hw14_mdp"]


def simulated_course(folder: Path, homework: Homework, students: int) -> Course:
    init_course(folder, [homework])
    course = Course(folder)
    release(course, homework)
    Simulator(course, homework).submit_class(students, troublesome=False)
    return course


class Classes:
    """Making the course is timed too: `init` and `releases` are those of its own commands."""

    def __init__(self, scratch: Path, names: list[str], students: int) -> None:
        self.names, self.students = names, students
        self._scratch, self.root = scratch, scratch / "course"
        self._graded: dict[str, tuple[Course, Timing]] = {}

    @functools.cached_property
    def init(self) -> Timing:
        return timed(self._scratch, "sml", "init", self.root)

    @functools.cached_property
    def releases(self) -> dict[str, Timing]:
        _ = self.init
        return {name: timed(self.root, "sml", "release", name) for name in self.names}

    def copy(self, label: str) -> Path:
        """Return a copy of the released course, with no submissions."""
        _ = self.releases
        return shutil.copytree(self.root, self._scratch / label)

    def ungraded(self, name: str, label: str) -> Course:
        """Return a copy of the course, with this homework's class."""
        course = Course(self.copy(f"{name} {label}"))
        for student in self._handed_in.students(name):
            copy_submission(self._handed_in, course, name, student)
        return course

    def graded(self, name: str) -> tuple[Course, Timing]:
        if name not in self._graded:
            course = self.ungraded(name, "graded")
            self._graded[name] = course, timed(course.root, "sml", "grade", name)
        return self._graded[name]

    @property
    def few(self) -> list[str]:
        """For a slow section, the homeworks that were asked for, or three if none was."""
        return _FEW if self.names == NAMES else self.names

    @functools.cached_property
    def _handed_in(self) -> Course:
        root = self.copy("handed in")

        def simulate(name: str) -> None:
            course = Course(root)
            homework = course.homework(name)
            assert homework
            Simulator(course, homework).submit_class(self.students, troublesome=False)

        with in_parallel([functools.partial(simulate, name) for name in self.names]) as done:
            list(done)
        return Course(root)


def copy_submission(source: Course, target: Course, name: str, student: str) -> None:
    shutil.copytree(
        source.path("submitted", name, student), target.path("submitted", name, student)
    )
