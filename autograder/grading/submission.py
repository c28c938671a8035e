"""`grade`, which serves every route. It takes and returns plain data, so it runs on any machine."""

import contextlib
import functools
from pathlib import Path

import autograder
from autograder.files import Files, files_digest
from autograder.grading import autograded
from autograder.grading.exercises import Examiner, open_session
from autograder.grading.hand import HandMarker
from autograder.grading.hidden_tests import tell_student
from autograder.grading.intake import find_notebooks
from autograder.grading.plan import Origin, Plan
from autograder.grading.session import CellRun, Session, Workspace
from autograder.grading.tests_in_place import score_test
from autograder.grading.typed import read_typed
from autograder.model.attempt import Attempt, Student
from autograder.model.cells import ReleasedNotebook
from autograder.model.release import Item, Kind
from autograder.model.result import Found, ItemResult, Note, NotebookResult, Result, Sign
from autograder.notebooks.additions import lines_added, names_in
from autograder.notebooks.answers import Answers
from autograder.notebooks.elsewhere import file_signs
from autograder.notebooks.reading import Notebook, Slot
from autograder.notebooks.repair import repair
from autograder.runtime.checker import normal_id
from autograder.runtime.display import Message, Status, card
from autograder.sandbox.launchers import Launcher

_DIGITS = 4
_PLACES_NAMED = 3
_MARKING_PACKAGES = ("runtime", "questions", "notebooks", "sandbox", "grading")

# What each test cell of a plain course did, by item.
Runs = dict[str, CellRun]


def grade(
    plan: Plan,
    attempt: Attempt,
    student: Student,
    launcher: Launcher,
    runs: Runs | None = None,
    lines_later: bool = False,
) -> Result:
    """Mark an attempt under the newest release. `runs`, if given, is filled in.

    With `lines_later`, the lines of known mistakes are left for `add_lines`. The marks are the same.
    """
    if attempt.refusal:
        return refuse(plan, attempt, attempt.refusal)
    release = plan.release
    found = find_notebooks(attempt.files, release.notebooks, launcher.profile.limits)
    if not found.notebooks:
        result = refuse(plan, attempt, "; ".join(found.problems[:5]))
        _hold_for_files(result, release.items, found.own_files(release.files))
        return result
    result = _empty_result(plan, attempt)
    origin = plan.origin(next(iter(found.notebooks.values())))
    given = plan.given_files(origin)
    own = {name: data for name, data in found.files.items() if name not in given}
    others = found.own_files(given)
    with contextlib.closing(Workspace(launcher, given | own, student.ids[0])) as workspace:
        ran = False
        for released in plan.notebooks(origin.releases[0].number):
            if notebook := found.notebooks.get(released.name):
                if ran:
                    workspace.keep()
                grading = _NotebookGrading(plan, origin, result, released, notebook, own, others)
                grading.run(workspace, student, {} if runs is None else runs, lines_later)
                result.notebooks[released.name].notes[:0] = found.notes
                ran = True
            elif found.problems:
                _not_graded(plan, result, released, "; ".join(found.problems[:5]))
            else:
                _not_graded(plan, result, released, None)
    missing = [item for item in release.items if item.notebook not in found.notebooks]
    _hold_for_files(result, missing, others)
    return result


def refuse(plan: Plan, attempt: Attempt, cause: str) -> Result:
    """Return a result with no marks, not even 0."""
    result = _empty_result(plan, attempt)
    for released in plan.release.notebooks:
        _not_graded(plan, result, released, cause)
    return result


@functools.cache
def engine_digest() -> str:
    """Identify the code that gives marks."""
    home = Path(autograder.__file__).parent
    paths = (path for part in _MARKING_PACKAGES for path in (home / part).rglob("*.py"))
    return files_digest({path.relative_to(home).as_posix(): path.read_bytes() for path in paths})


def _empty_result(plan: Plan, attempt: Attempt) -> Result:
    number, engine = plan.release.number, engine_digest()
    return Result(attempt=attempt.digest, release=number, items={}, notebooks={}, engine=engine)


def _not_graded(plan: Plan, result: Result, released: ReleasedNotebook, cause: str | None) -> None:
    """With no `cause`, the notebook is simply missing from work that could be read."""
    name = released.name
    text = f"{name}.ipynb was not handed in." if cause is None else f"Not graded: {cause}."
    found = Found.MISSING if cause is None else Found.UNREADABLE
    result.notebooks[name] = NotebookResult(found, [Note(text, attention=True)])
    slots = [Slot(cell.kind, cell.source, cell) for cell in released.cells]
    result.detail.cells[name] = list(map(autograded.run_cell, slots))
    for item in (item for item in plan.release.items if item.notebook == name):
        result.items[item.id] = ItemResult(score=0.0 if cause is None else None, basis=item.basis)


def _hold_for_files(result: Result, items: list[Item], files: Files) -> None:
    """With no notebook, what a person can mark may still be answered in a PDF or a photo."""
    if signs := list(file_signs([], files)):
        for item in (item for item in items if item.kind in (Kind.WRITTEN, Kind.QUESTION)):
            result.items[item.id].score, result.detail.signs[item.id] = None, signs


class _NotebookGrading:
    """Runs one notebook, and writes what it finds into the result."""

    def __init__(
        self,
        plan: Plan,
        origin: Origin,
        result: Result,
        released: ReleasedNotebook,
        notebook: Notebook,
        own_files: Files,
        others: Files,
    ) -> None:
        self.plan, self.origin, self.result, self.notebook = plan, origin, result, notebook
        self.name = released.name
        self.slots, self.notes = repair(notebook, released, in_place=plan.release.plain)
        self.places = {slot.grade_id: position for position, slot in enumerate(self.slots)}
        self.items = [item for item in plan.release.items if item.notebook == self.name]
        self.answers = Answers(self.slots, own_files, others)

    def run(self, workspace: Workspace, student: Student, runs: Runs, lines_later: bool) -> None:
        slots = self.slots
        if self.plan.release.plain:
            code = [position for position, slot in enumerate(slots) if slot.runs_in_place]
            session = Session(workspace, slots, code, interrupting=True)
        else:
            session = open_session(workspace, slots, figures="later")
        with contextlib.closing(session):
            session.run_cells()
            for position, run in session.runs.items():
                slots[position].outputs = autograded.outputs_of(run)
            if self.plan.release.plain:
                self._score_tests(session, runs)
            else:
                self._mark_questions(session, student)
                self._judge_exercises(session, lines_later)
        self._queue_written()
        notes = [*self.notes, *session.notes]
        if self.origin.doubt:
            notes.insert(0, Note(self.origin.doubt, attention=True))
        unanswered = [s.grade_id for s in slots if s.release and s.release.answer and s.untouched]
        self.result.notebooks[self.name] = NotebookResult(
            Found.GRADED, list(dict.fromkeys(notes)), unanswered
        )
        self.result.detail.cells[self.name] = list(map(autograded.run_cell, slots))

    def _of(self, kind: Kind) -> list[Item]:
        return [item for item in self.items if item.kind is kind]

    def _answer_slot(self, item: Item) -> Slot:
        return self.slots[self.places[item.answer_cell]]

    def _score_tests(self, session: Session, runs: Runs) -> None:
        for item in self._of(Kind.TEST):
            if run := session.runs.get(self.places[item.cell]):
                runs[item.id] = run
            verdict = item.id in self.plan.verdicts
            score = score_test(run, item.points, verdict, self.plan.release.ignored_stderr)
            hold = "" if score or not item.points else _may_be_in(self.answers.signs(item))
            self._keep(item, ItemResult(score=None if hold else score, hold=hold))
            if score < item.points or (run and run.error):
                self._explain_test(session, item, score)

    def _explain_test(self, session: Session, item: Item, score: float) -> None:
        position = self.places[item.cell]
        slot, run = self.slots[position], session.runs.get(position)
        assert slot.release
        lines = tell_student(run, slot.release.source, slot.source)
        status = Status.PARTLY if score else Status.FAILED
        title = f"{item.name}: {score:g} of {item.points:g}"
        self.result.detail.feedback[item.id] = card(status, title, lines)
        if item.points and not (run and run.error == "NotImplementedError"):
            session.note_denials(until=position)

    def _mark_questions(self, session: Session, student: Student) -> None:
        marker = HandMarker(self.plan, self.origin, student, self.notebook.statements)
        for item in self._of(Kind.QUESTION):
            typed, slot = read_typed(session, item.name), self._answer_slot(item)
            touched = not (slot.untouched or slot.absent)
            marked = marker.mark(item, typed, touched)
            if not marked.any_read:
                marked.found.hold = marked.found.hold or self._unread_work(item)
            self._award(item, marked.fraction, marked.found, marked.feedback)
            self.notes += marked.notes
            if marked.statement:
                self.result.detail.statements[item.id] = marked.statement
            if touched:
                self.result.typed_id = normal_id(typed.student_id)

    def _unread_work(self, item: Item) -> str:
        """Say why a form from which no entry was read may be answered all the same."""
        slot = self._answer_slot(item)
        if (
            slot.release
            and not slot.blank
            and names_in(lines_added(slot.source, slot.release.source))
        ):
            return f"The cell {item.answer_cell} was filled in, but no entry could be read."
        return _may_be_in(self.answers.signs(item))

    def _judge_exercises(self, session: Session, lines_later: bool) -> None:
        checks = self.plan.checks(self.origin.releases[0].number)
        verdicts = Examiner(session, self.slots, checks, lines_later).judge_all()
        for item in self._of(Kind.EXERCISE):
            if not (judged := verdicts.get(item.name)):
                self._award(item, 0.0, ItemResult(hold="Its checks were not recorded."), None)
                continue
            if judged.fraction < 1:
                judged.finding.hold = judged.hold or self._doubt_about(item)
            if not judged.fraction:
                judged.finding.hold = judged.finding.hold or _may_be_in(self.answers.signs(item))
            self._award(item, judged.fraction, judged.finding, judged.message)
            if judged.line_due:
                self.result.detail.lines_due[item.id] = judged.fraction

    def _doubt_about(self, item: Item) -> str:
        """Say why a function that lost marks may have been written to other instructions."""
        slot = self._answer_slot(item)
        if slot.untouched and not slot.absent:
            return ""
        checks = [self.plan.exercise(item.name, release) for release in self.origin.releases]
        if any(other is not checks[0] for other in checks):
            return "Nothing in the notebook tells which release's instructions it had."
        return self.origin.doubt

    def _award(
        self, item: Item, fraction: float, found: ItemResult, feedback: Message | None
    ) -> None:
        was_set = any(
            item.id == i.id for release in self.origin.releases[:1] for i in release.items
        )
        if not was_set and self._answer_slot(item).absent and not fraction:
            found.hold = "It was added to the homework after this notebook was released."
        # Nothing hangs on a doubt about an item that was withdrawn by giving it 0 points.
        if not (found.hold and item.points):
            found.score = min(round(fraction * item.points, _DIGITS), item.points)
        if feedback:
            self.result.detail.feedback[item.id] = feedback
        self._keep(item, found)

    def _queue_written(self) -> None:
        for item in self._of(Kind.WRITTEN):
            slot, signs = self.slots[self.places[item.cell]], self.answers.signs(item)
            # An unchanged stub is no answer. One that is missing may be elsewhere, so staff look.
            stub = item.answer_cell and slot.untouched and not slot.absent
            found = ItemResult(hold=_may_be_in(signs) if item.answer_cell and slot.blank else "")
            found.score = 0.0 if stub and not (signs and item.points) else None
            self._keep(item, found)

    def _keep(self, item: Item, found: ItemResult) -> None:
        if found.score is None and (signs := self.answers.signs(item)):
            self.result.detail.signs[item.id] = signs
        found.basis, found.answer = item.basis, self.answers.digest(item)
        self.result.items[item.id] = found


def _may_be_in(signs: list[Sign]) -> str:
    places = list(dict.fromkeys(sign.place for sign in signs))
    more = " or elsewhere" if len(places) > _PLACES_NAMED else ""
    return f"The answer may be in {' or '.join(places[:_PLACES_NAMED])}{more}." if signs else ""
