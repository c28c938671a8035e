"""Where things are in a course. It reads nbgrader's configuration without importing nbgrader."""

import contextlib
import functools
import glob
import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import msgspec
from jupyter_core.paths import jupyter_config_path
from traitlets.config import Config, JSONFileConfigLoader, PyFileConfigLoader

from autograder.authoring.content import Homework, complete
from autograder.course.settings import load_settings
from autograder.errors import UserError
from autograder.sandbox.profile import Limits

if TYPE_CHECKING:
    from autograder.course.gradebook import Gradebook

Step = Literal["source", "release", "submitted", "autograded", "feedback"]

# nbgrader's own defaults, which a test keeps true.
DEFAULTS: dict[str, Any] = {
    "course_id": "",
    "directory_structure": "{nbgrader_step}/{student_id}/{assignment_id}",
    "ignore": [".ipynb_checkpoints", "*.pyc", "__pycache__", "feedback"],
    "student_id_exclude": "",
    **{f"{step}_directory": step for step in Step.__args__},  # type: ignore[attr-defined]
}
_SIGNS = ("nbgrader_config.py", "nbgrader_config.json", "gradebook.db", "source")
_EXCHANGE = "/usr/local/share/nbgrader/exchange"
# nbgrader still takes these settings from the sections that held them in its early versions.
_OLD_SECTIONS = ("NbGrader", "NbGraderConfig", "BasicConfig", "BaseNbGraderApp", "BaseApp")
_OLD_NAMES = {name: name for name in (*DEFAULTS, "db_url")} | {"course_directory": "root"}


class Course:
    def __init__(self, folder: Path, config: Config | None = None) -> None:
        folder = folder.resolve()
        self.config = _load_config(folder) if config is None else config
        self.root = (folder / self.option("CourseDirectory", "root", "")).resolve()
        if not any((place / name).exists() for place in (folder, self.root) for name in _SIGNS):
            above = next((p for p in folder.parents if (p / "course.toml").exists()), None)
            advice = f"Go up to {above}" if above else "Go to one, or make one with `sml init`"
            raise UserError(f"{folder} is not a course folder. {advice}")
        self.settings = load_settings(self.root / "course.toml")

    def option(self, section: str, name: str, default: Any = None) -> Any:
        """Return a setting of nbgrader_config.py, which may have been built up with `append`."""
        value = self.config.get(section, {}).get(name, default)
        return value.get_value(default) if hasattr(value, "get_value") else value

    def layout(self, name: str) -> Any:
        return self.option("CourseDirectory", name, DEFAULTS[name])

    def path(self, step: Step, assignment: str, student: str = ".") -> Path:
        return self.root / self.layout("directory_structure").format(
            nbgrader_step=self.layout(f"{step}_directory"),
            student_id=student,
            assignment_id=assignment,
        )

    @property
    def db_url(self) -> str:
        url = self.option("CourseDirectory", "db_url") or "sqlite:///gradebook.db"
        relative = re.fullmatch(r"sqlite:///([^/].*)", url)
        return f"sqlite:///{self.root / relative[1]}" if relative else url

    @property
    def exchange(self) -> Path:
        return self.root / self.option("Exchange", "root", _EXCHANGE)

    @functools.cached_property
    def gradebook(self) -> "Gradebook":
        from autograder.course.gradebook import Gradebook

        return Gradebook(self.db_url)

    @property
    def limits(self) -> Limits:
        """course.toml's limits. A cell gets nbgrader's own time-out, unless it says otherwise."""
        timeout = self.option(
            "Execute", "timeout", self.option("ExecutePreprocessor", "timeout", 30)
        )
        seconds = timeout if timeout and timeout > 0 else 3600
        inherited = {"cell_seconds": seconds, "notebook_seconds": 10 * seconds}
        return msgspec.convert(inherited | self.settings.limits, Limits, strict=False)

    @property
    def content(self) -> Path:
        return self.root / "source_notebooks"

    def homework(self, assignment: str) -> Homework | None:
        """Return an assignment's content, or None if it is a plain nbgrader assignment."""
        folder = self.content / assignment
        return Homework(folder) if (folder / "notebook.md").exists() else None

    def assignment(self, prefix: str) -> str:
        """Return the name of the assignment that starts with `prefix`."""
        names = {path.parent.name for path in self.content.glob("*/notebook.md")}
        for step in ("source", "release"):
            names.update(self._matches(self.path(step, "*")))
        return complete(prefix, sorted(names), "homework")

    def students(self, assignment: str) -> list[str]:
        """Return the ids of those who have a submission folder."""
        excluded = self.layout("student_id_exclude").split(",")
        return [
            s for s in self._matches(self.path("submitted", assignment, "*")) if s not in excluded
        ]

    def lock(self, name: str) -> Any:
        """Return a lock that makes a second command on the same homework wait its turn."""
        from filelock import FileLock

        (self.root / ".locks").mkdir(exist_ok=True)
        return FileLock(self.root / ".locks" / name)

    def _matches(self, pattern: Path) -> list[str]:
        before, _, after = str(pattern).rpartition("*")
        found = glob.glob(f"{glob.escape(before)}*{glob.escape(after)}")
        return sorted(p[len(before) : len(p) - len(after)] for p in found if Path(p).is_dir())


def _load_config(folder: Path) -> Config:
    config = Config()
    if str(folder) not in sys.path:
        sys.path.append(str(folder))  # As nbgrader does, for a course's own plugins.
    for directory in (*reversed(jupyter_config_path()), str(folder)):
        for ending, loader in (("py", PyFileConfigLoader), ("json", JSONFileConfigLoader)):
            if (path := Path(directory, f"nbgrader_config.{ending}")).exists():
                try:
                    with contextlib.chdir(folder):
                        config.merge(loader(str(path)).load_config())
                except Exception as error:
                    raise UserError(f"{path}: {type(error).__name__}: {error}") from None
    for section in _OLD_SECTIONS:
        for old in config.get(section, {}).keys() & _OLD_NAMES:
            config.CourseDirectory[_OLD_NAMES[old]] = config[section][old]
    return config
