"""Arguments that several commands take."""

from __future__ import annotations

import argparse
import gc
import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from autograder.course.folder import Course

Options = argparse.Namespace


def add_command(
    commands: Any, name: str, run: Callable[[Options], int | None], homework: bool = False
) -> argparse.ArgumentParser:
    """Add a command whose help is the docstring of `run`."""
    parser = commands.add_parser(name, help=run.__doc__, description=run.__doc__)
    parser.set_defaults(run=run)
    if homework:
        parser.add_argument("homework", metavar="HW", help="a name such as hw12_hmm, or a prefix")
    return parser


def expect_little_garbage() -> None:
    """A short command keeps nearly all that it makes, so looking for garbage would only slow it."""
    gc.set_threshold(3_000_000)


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"'{text}' is not a whole number above 0")
    return int(text)


def non_negative(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"'{text}' is not a whole number, 0 or more")
    return int(text)


def current_course() -> Course:
    from autograder.course.folder import Course

    return Course(Path.cwd())


def find_student(course: Course, text: str) -> str | None:
    """Return the name of a student's folder, given any of their ids."""
    from autograder.course.people import Directory, load_people

    person = Directory(load_people(course.gradebook).values()).by_id(text)
    return person.id if person else None


def content_root() -> Path:
    """Return the course's own content in a course folder, and the bundled content elsewhere."""
    from autograder.authoring.content import BUNDLED

    return Path("source_notebooks") if Path("course.toml").exists() else BUNDLED


def from_here(path: Path) -> str:
    """Return a path to print. On Windows, none leads from one drive to another."""
    try:
        return os.path.relpath(path.resolve(), Path.cwd().resolve())
    except ValueError:
        return str(path)
