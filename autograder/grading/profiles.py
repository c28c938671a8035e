"""An assignment's sandbox profile. Its imports are light, so that the warm parent starts early."""

import ast
import re

from autograder.course.folder import Course
from autograder.grading.notebooks import read_notebook
from autograder.sandbox.profile import INSTALLER, Profile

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
    r"(?m)^\s*(?:\w+\s*=\s*)?!(?!=).*|^%%(?:bash|sh|script)\b|\b(?:subprocess|os\.system|os\.popen)\b"
)


def make_profile(course: Course, name: str, confined: bool, user: str | None = None) -> Profile:
    """Preload what the instructor's notebooks import. It needs no gradebook, so it can go first."""
    folders = [course.path(step, name) for step in ("source", "release")]
    notebooks = next(filter(None, (sorted(folder.glob("*.ipynb")) for folder in folders)), [])
    local = [path for folder in folders for path in folder.glob("*.py")]
    code = [
        cell.source
        for path in notebooks
        for cell in read_notebook(path).cells
        if cell.kind == "code"
    ]
    code += [path.read_text("utf-8", errors="replace") for path in local]
    shadowed = {*_NOT_PRELOADED, *(path.stem for folder in folders for path in folder.glob("*"))}
    modules = [module for source in code for module in imported_modules(source)]
    modules += ["matplotlib.pyplot"] * any("%matplotlib" in source for source in code)
    modules += ["IPython.extensions.autoreload"] * any("autoreload" in source for source in code)
    sandbox = course.settings.sandbox
    starts_processes = any(
        not INSTALLER.search(line) for source in code for line in _STARTS_PROCESSES.findall(source)
    )
    exchange = course.option("Exchange", "root")
    return Profile(
        limits=course.limits,
        preload=tuple(dict.fromkeys(m for m in modules if m.partition(".")[0] not in shadowed)),
        confined=confined,
        subprocesses=starts_processes if sandbox.subprocesses is None else sandbox.subprocesses,
        inert_checks=course.homework(name) is not None,
        private=(str(course.root), *([exchange] if exchange else [])),
        readable=tuple(str(course.root / path) for path in sandbox.readable),
        user=user,
    )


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
