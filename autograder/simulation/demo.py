"""The demo's course, with its simulated class."""

from pathlib import Path

from autograder.authoring.content import Homework
from autograder.course.folder import Course
from autograder.course.init import init_course
from autograder.course.release import release
from autograder.errors import UserError
from autograder.simulation.students import Simulator

_MARKER = ".demo"


def make_demo(folder: Path, homework: Homework, students: int) -> Course:
    """Make the course, or reuse an earlier demo's, whose manual marks then stay."""
    if not (folder / _MARKER).exists():
        if folder.exists() and any(folder.iterdir()):
            raise UserError(f"{folder} is not empty and is not a demo, so it was left as it is")
        init_course(folder, [homework])
        settings = folder / "course.toml"
        # Short limits, so that the endless loop is soon over.
        text = settings.read_text("utf-8").replace("# cell_seconds = 30", "cell_seconds = 8")
        settings.write_text(text.replace("# call_seconds = 10", "call_seconds = 2"), "utf-8")
        (folder / _MARKER).touch()
    course = Course(folder)
    if not (own_copy := course.homework(homework.name)):
        raise UserError(f"{folder} is a demo of another homework. Name another folder for this one")
    release(course, own_copy)
    Simulator(course, own_copy).submit_class(students)
    return course
