"""Finding the lines of known mistakes, which marking left out. Nothing here moves a mark."""

import contextlib

from autograder.grading.exercises import Examiner, open_session
from autograder.grading.figures import Sketched
from autograder.grading.intake import find_notebooks
from autograder.grading.plan import Plan
from autograder.grading.session import Workspace
from autograder.model.attempt import Attempt, Student
from autograder.model.result import Detail
from autograder.notebooks.repair import repair
from autograder.sandbox.launchers import Launcher


def add_lines(
    plan: Plan, attempt: Attempt, student: Student, detail: Detail, launcher: Launcher
) -> Sketched:
    """Judge again each exercise whose line is due, and give the detail its whole feedback.

    If it would earn another share this time, the feedback that explains its mark stays.
    The same child runs the undrawn experiments first, which spares `draw` one of its own.
    """
    sketched: Sketched = {}
    if not detail.lines_due:
        return sketched
    due, detail.lines_due = detail.lines_due, {}
    found = find_notebooks(attempt.files, plan.release.notebooks, launcher.profile.limits)
    for name, notebook in found.notebooks.items():
        origin = plan.origin(notebook)
        number = origin.releases[0].number
        released = next(each for each in plan.notebooks(number) if each.name == name)
        slots, _ = repair(notebook, released, in_place=False)
        items = {i.name: i.id for i in plan.release.items if i.id in due and i.notebook == name}
        files = found.files | plan.given_files(origin)
        cells = detail.cells.get(name, [])
        unchanged = [cell.source for cell in cells] == [slot.source for slot in slots]
        draws = unchanged and any(cell.undrawn for cell in cells)
        with (
            contextlib.closing(Workspace(launcher, files, student.ids[0])) as workspace,
            contextlib.closing(
                open_session(workspace, slots, "sketched" if draws else "later")
            ) as session,
        ):
            session.run_cells()
            sketched[name] = dict(session.runs) if draws else {}
            judged = Examiner(session, slots, plan.checks(number)).judge_only(items)
        for exercise, again in judged.items():
            if again.fraction == due[items[exercise]]:
                detail.feedback[items[exercise]] = again.message
    return sketched
