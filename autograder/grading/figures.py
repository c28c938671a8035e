"""Running the experiments that marking left out. Nothing here reads or writes a mark."""

import contextlib
import functools
import hashlib
import threading
from typing import Any

from autograder.files import Files
from autograder.grading import autograded
from autograder.grading.exercises import is_run
from autograder.grading.intake import find_notebooks
from autograder.grading.plan import Plan
from autograder.grading.session import CellRun, Output, Session, Workspace
from autograder.model.attempt import Attempt, Student
from autograder.model.result import Detail, RunCell
from autograder.notebooks.reading import Slot
from autograder.sandbox.launchers import Launcher
from autograder.sandbox.sketches import SKETCH

_KEPT_PICTURES = 1000
# Each sketch has a time limit of its own, so a cell with more than this draws under the cell's.
_MOST_SKETCHES = 4
_NOT_REACHED = CellRun([Output("error", "The notebook was stopped before this cell.")])

# By notebook and position, what cells did in a run that took sketches in place of figures.
Sketched = dict[str, dict[int, CellRun]]


class Easel:
    """Draws each sketch once, in a child that holds nothing else.

    So a picture depends on its sketch alone, and reaches only those whose own code gave that sketch.
    """

    def __init__(self, launcher: Launcher) -> None:
        self.launcher, self._lock = launcher, threading.Lock()
        self._pictures = functools.lru_cache(_KEPT_PICTURES)(lambda key: _Picture())

    def outputs(self, sketch: str) -> list[Output] | None:
        """Return what the sketch shows, or None if it cannot be drawn apart from its cell."""
        with self._lock:
            picture = self._pictures(hashlib.sha256(sketch.encode()).digest())
        with picture.lock:
            if not picture.run:
                code = f"from autograder.sandbox.sketches import draw\ndraw({sketch!r})"
                picture.run = _run(self.launcher, {}, "", [Slot("code", code)], [0]).get(0)
        return None if not picture.run or picture.run.error else picture.run.outputs


class _Picture:
    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.run: CellRun | None = None


def draw(
    plan: Plan,
    attempt: Attempt,
    student: Student,
    detail: Detail,
    easel: Easel,
    sketched: Sketched | None = None,
) -> None:
    """Give the undrawn cells of a result's detail their outputs."""
    if not detail.undrawn:
        return
    found = find_notebooks(attempt.files, plan.release.notebooks, easel.launcher.profile.limits)
    notebook = next(iter(found.notebooks.values()), None)
    given = plan.given_files(plan.origin(notebook)) if notebook else plan.release.files
    for name, cells in detail.cells.items():
        known = (sketched or {}).get(name)
        for position, run in run_experiments(
            cells, found.files | given, student, easel, known
        ).items():
            cells[position].outputs, cells[position].undrawn = autograded.outputs_of(run), False


def run_experiments(
    cells: list[RunCell],
    files: Files,
    student: Student,
    easel: Easel,
    runs: dict[int, CellRun] | None = None,
) -> dict[int, CellRun]:
    """Return what each undrawn cell does. Unless `runs` has them all, run as far as the last."""
    wanted = [position for position, cell in enumerate(cells) if cell.undrawn]
    chosen = [
        position
        for position, cell in enumerate(cells[: max(wanted, default=-1) + 1])
        if is_run(cell.kind, cell.role, cell.released)
    ]
    slots = [Slot(cell.kind, cell.source) for cell in cells]
    run = functools.partial(_run, easel.launcher, files, student.ids[0], slots, chosen)
    if not runs or not runs.keys() >= set(wanted):
        runs = run(sketched=frozenset(wanted))
    if not all(_paint(runs[position], easel) for position in wanted if position in runs):
        runs = run()
    return {position: runs.get(position, _NOT_REACHED) for position in wanted}


def _paint(run: CellRun, easel: Easel) -> bool:
    """Put each sketch's picture in its place. Return whether the cell needs nothing more."""
    sketches = sum(output.image_type == SKETCH for output in run.outputs)
    if run.cut or sketches > _MOST_SKETCHES:
        return False
    painted: list[Output] = []
    for output in run.outputs:
        shown = easel.outputs(output.image) if output.image_type == SKETCH else [output]
        if shown is None:
            return False
        painted += shown
    run.outputs = painted
    return True


def _run(
    launcher: Launcher, files: Files, student: str, slots: list[Slot], chosen: list[int], **how: Any
) -> dict[int, CellRun]:
    with (
        contextlib.closing(Workspace(launcher, files, student)) as workspace,
        contextlib.closing(Session(workspace, slots, chosen, **how)) as session,
    ):
        session.run_cells()
        return session.runs
