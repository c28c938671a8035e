"""Making a course folder."""

import os
import re
import secrets
import shutil
import sysconfig
from collections.abc import Sequence
from pathlib import Path

from autograder.authoring.content import Homework
from autograder.course.settings import FORMAT
from autograder.errors import UserError

_TEMPLATES = Path(__file__).parent / "templates"


def init_course(folder: Path, homeworks: Sequence[Homework]) -> None:
    """Make a course with its own secret, and an editable copy of each homework."""
    for name in ("course.toml", "nbgrader_config.py", "source_notebooks"):
        if (folder / name).exists():
            raise UserError(f"{folder} already holds {name}, so it was left as it is")
    for homework in homeworks:
        unwanted = shutil.ignore_patterns("__pycache__")
        shutil.copytree(
            homework.folder, folder / "source_notebooks" / homework.name, ignore=unwanted
        )
    course_id = re.sub(r"[^A-Za-z0-9_-]+", "-", folder.resolve().name).strip("-") or "course"
    fields = {"format": FORMAT, "secret": secrets.token_hex(16), "course_id": course_id}
    for name in ("nbgrader_config.py", "course.toml"):
        text = (_TEMPLATES / f"{name}.in").read_text("utf-8")
        (folder / name).write_text(text.format(**fields), "utf-8")
    (folder / "course.toml").chmod(0o600)
    (folder / "submitted").mkdir(exist_ok=True)
    create_gradebook(f"sqlite:///{folder.resolve() / 'gradebook.db'}", course_id)


def create_gradebook(url: str, course_id: str) -> None:
    """Have nbgrader make its tables, if they are not there."""
    from nbgrader.api import Gradebook

    # It runs `alembic` from the PATH, which lacks our environment unless that was activated.
    os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    Gradebook(url, course_id).close()
