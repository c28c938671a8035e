"""An assignment's sandbox profile. Its imports are light, so that the warm parent starts early."""

import ast
import contextlib
import os
import re
from pathlib import Path
from typing import get_args

from autograder.course import surroundings
from autograder.course.folder import SECRET, Course, Step
from autograder.notebooks.reading import read_notebook
from autograder.sandbox.launchers import Launcher, open_launcher
from autograder.sandbox.profile import INSTALLER, MB, STUDENT, Profile

# These start threads on import, which a fork would lose.
_NOT_PRELOADED = (
    "jax",
    "tensorflow",
    "keras",
    "grpc",
    "polars",
    "reference",
    "autograder",
    "antigravity",
    "this",
)
_STARTS_PROCESSES = re.compile(
    r"(?m)^\s*(?:\w+\s*=\s*)?!(?!=).*"
    r"|^\s*%%?(?:bash|sh|script|python3?|cython|sx|system|ls|ll|cat|cp|mv|rm|mkdir|rmdir)\b"
    r"|\b(?:subprocess|multiprocessing|ProcessPoolExecutor|graphviz|pydot|pexpect)\b"
    r"|\bnum_workers\s*=\s*(?!0)\w"
    r"|\bos\.(?:system|popen|fork)\b|\.(?:to_html5_video|getoutput|system)\("
)
_FORESEEN, _FORESEEN_BYTES = 20, 2 * MB
# Prose names SciPy too, as in "Ruled out here: scipy.stats".
_FROM_SCIPY = re.compile(r"scipy(?:(?<=from scipy)|(?<=import scipy))(?:\.| import )\w+")
_WRITTEN_MODULE = re.compile(r"(?m)^%%(?:write)?file\s+(?:-\w+\s+)?(\w+)\.py")


def make_profile(course: Course, name: str, confined: bool) -> Profile:
    """Preload what the instructor's notebooks import. It needs no gradebook, so it can go first."""
    folders = [course.path(step, name) for step in ("source", "release")]
    notebooks = next(filter(None, (sorted(folder.glob("*.ipynb")) for folder in folders)), [])
    local = [path for folder in folders for path in folder.rglob("*.py")]
    code = [
        cell.source
        for path in notebooks
        for cell in read_notebook(path).cells
        if cell.kind == "code"
    ]
    code += [path.read_text("utf-8", errors="replace") for path in local]
    shadowed = {*_NOT_PRELOADED, *(path.stem for folder in folders for path in folder.glob("*"))}
    shadowed.update(module for source in code for module in _WRITTEN_MODULE.findall(source))
    modules = [module for source in code for module in imported_modules(source)]
    modules += ["matplotlib.pyplot"] * any("%matplotlib" in source for source in code)
    modules += ["IPython.extensions.autoreload"] * any("autoreload" in source for source in code)
    sandbox = course.settings.sandbox
    starts_processes = any(
        not INSTALLER.search(line) for source in code for line in _STARTS_PROCESSES.findall(source)
    )
    readable = [course.root / path for path in sandbox.readable]
    variables: dict[str, str] = {}
    links: dict[str, str] = {}
    if plain := course.is_plain(name):
        released = (c.source for p in folders[1].glob("*.ipynb") for c in read_notebook(p).cells)
        helpers = (path.read_text("utf-8", errors="replace") for path in local)
        readable += surroundings.shared_data(course, name, code, "\n".join([*released, *helpers]))
        caches = surroundings.library_caches(modules)
        variables = surroundings.named_variables(code) | caches
        links = _links(course, name, readable)
        readable += map(Path, caches.values())
    return Profile(
        limits=course.limits,
        preload=tuple(dict.fromkeys(m for m in modules if m.partition(".")[0] not in shadowed)),
        confined=confined,
        subprocesses=starts_processes if sandbox.subprocesses is None else sandbox.subprocesses,
        inert_checks=not plain,
        private=private_paths(course),
        readable=tuple(map(str, readable)),
        variables=tuple(variables.items()),
        home=_home(course, name) if plain else "",
        links=tuple(links.items()),
    )


def foresee_imports(launcher: Launcher, course: Course, name: str, student: str | None) -> None:
    """Have the warm parent import the parts of SciPy that the first notebooks import, while it is idle."""
    students = [student] if student else course.students(name)
    folders = (course.path("submitted", name, each) for each in students[:_FORESEEN])
    for path in (next(folder.glob("*.ipynb"), folder) for folder in folders):
        with contextlib.suppress(OSError):  # Grading it will say what is wrong.
            if path.is_file() and path.stat().st_size < _FORESEEN_BYTES:
                imports = _FROM_SCIPY.findall(path.read_text("utf-8", "replace"))
                launcher.expect("\n".join(imports))


def confinement_in_force(course: Course) -> str:
    """Say in a sentence what would confine this course's submissions, or raise `NoConfinement`."""
    readable = tuple(str(course.root / path) for path in course.settings.sandbox.readable)
    profile = Profile(private=private_paths(course), readable=readable)
    with contextlib.closing(open_launcher(profile)) as launcher:
        return launcher.guards().sentence()


def private_paths(course: Course) -> tuple[str, ...]:
    """Return the course's folder, and the parts of it that a link or a setting puts elsewhere."""
    names = [course.layout(f"{step}_directory") for step in get_args(Step)]
    names += [SECRET, course.content, course.state(""), course.database_file or "."]
    parts = {(course.root / name).resolve() for name in names}
    elsewhere = sorted(part for part in parts if not part.is_relative_to(course.root))
    return tuple(map(str, (course.root, course.exchange, *elsewhere)))


def _home(course: Course, name: str) -> str:
    """nbgrader runs a notebook in its autograded folder, which is how a test can tell whose it is."""
    home = Path(os.path.normpath(course.path("autograded", name, STUDENT)))
    inside = home.is_relative_to(course.root)
    return str(home.relative_to(course.root) if inside else Path(*home.parts[1:][-3:]))


def _links(course: Course, name: str, readable: list[Path]) -> dict[str, str]:
    """Return links that put data where `../../../data` finds it under nbgrader."""
    home = course.path("autograded", name, STUDENT)
    inside = {Path(os.path.normpath(path)) for path in readable}
    inside = {
        path
        for path in inside
        if course.root in path.parents
        and not (home.is_relative_to(path) or path.is_relative_to(home))
    }
    if not home.is_relative_to(course.root) or ".." in home.parts:
        return {}
    outermost = (path for path in sorted(inside) if inside.isdisjoint(path.parents))
    return {str(path.relative_to(course.root)): str(path.resolve()) for path in outermost}


def imported_modules(source: str) -> list[str]:
    """Return the modules that a cell's import lines name, even if the cell has IPython syntax."""
    modules = []
    for line in re.findall(r"(?m)^\s*((?:import|from) [^#\n]+)", source):
        try:
            statement = ast.parse(re.sub(r"\(.*|\\$", "_", line.strip())).body[0]
        except SyntaxError:
            continue
        if isinstance(statement, ast.Import):
            modules += [alias.name for alias in statement.names]
        elif isinstance(statement, ast.ImportFrom) and statement.module and not statement.level:
            modules += [
                statement.module,
                *(f"{statement.module}.{a.name}" for a in statement.names),
            ]
    return modules
