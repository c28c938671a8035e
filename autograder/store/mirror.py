"""nbgrader's rows for submissions. They mirror our record, so a difference is somebody's edit."""

import uuid
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import NamedTuple

import sqlalchemy as sa

from autograder.model.release import Item, item_id
from autograder.model.result import Result
from autograder.model.standing import Line
from autograder.store import tables as t
from autograder.store.gradebook import Assignment, upsert
from autograder.store.statements import insertion, lookup

_NO_RESPONSE = "No response."


class Scores(NamedTuple):
    auto_score: float | None
    manual_score: float | None
    extra_credit: float | None
    needs_manual_grade: bool

    @classmethod
    def of(cls, line: Line) -> "Scores":
        """A mark that is set aside leaves its row, or nbgrader's export would still count it."""
        if line.mark and not line.mark.attempt:
            return cls(line.auto, line.mark.score, line.mark.extra, line.waiting)
        return cls(line.auto, line.manual, line.extra, line.waiting)


class Edit(NamedTuple):
    time: datetime
    score: float | None
    extra: float | None


@dataclass
class Rows:
    """One submission. Its cells go by item id, and `penalties` by notebook."""

    timestamp: datetime | None = None
    extension: timedelta | None = None
    scores: dict[str, Scores] = field(default_factory=dict)
    comments: dict[str, str] = field(default_factory=dict)
    edits: dict[str, list[Edit]] = field(default_factory=lambda: defaultdict(list))
    penalties: dict[str, float] = field(default_factory=dict)


def read_rows(
    db: sa.Connection, assignment: Assignment, student: str | None, with_edits: bool
) -> dict[str, Rows]:
    """Return the rows of all who have any, or of one student, in order of id."""
    submitted, notebooks = t.submitted_assignment, t.submitted_notebook
    owner = {"assignment_id": assignment.id} | ({} if student is None else {"student_id": student})
    query = lookup(submitted, ("student_id", "timestamp", "extension"), *owner, order="student_id")
    found = {who: Rows(time, extension) for who, time, extension in db.execute(query, owner)}
    if not found:
        return {}
    places = {
        cell_id: (name, item_id(name, cell_name))
        for name, notebook in assignment.notebooks.items()
        for cell_name, cell in notebook.cells.items()
        for cell_id in cell.ids.values()
    }

    def select(table: sa.Table, *columns: sa.Column) -> sa.Select:
        return (
            sa.select(submitted.c.student_id, table.c.cell_id, *columns)
            .join_from(submitted, notebooks, notebooks.c.assignment_id == submitted.c.id)
            .join(table, table.c.notebook_id == notebooks.c.id)
            .where(*(submitted.c[name] == value for name, value in owner.items()))
        )

    scores = (t.grade.c[name] for name in Scores._fields)
    query = select(t.grade, notebooks.c.late_submission_penalty, *scores)
    for who, cell, penalty, auto, manual, extra, waiting in db.execute(query):
        notebook, item = places[cell]
        found[who].scores[item] = Scores(auto, manual, extra or None, waiting)
        found[who].penalties[notebook] = penalty or 0.0
    text = t.comment.c.manual_comment
    for who, cell, comment in db.execute(select(t.comment, text).where(text != "")):
        found[who].comments[places[cell][1]] = comment
    if with_edits:
        e = t.edit.c
        query = select(t.grade, e.time, e.manual_score, e.extra_credit)
        query = query.join(t.edit, e.grade_id == t.grade.c.id).order_by(e.id)
        for who, cell, time, score, extra in db.execute(query):
            found[who].edits[places[cell][1]].append(Edit(time, score, extra or None))
    return found


def write_rows(
    db: sa.Connection,
    assignment: Assignment,
    student: str,
    result: Result,
    lines: list[Line],
    handed_in: dict[str, datetime | None],
    flag: bool,
) -> None:
    """Make a student's rows show these lines. Comments by staff stay as they are."""
    upsert(db, t.student, {"id": student}, {})
    owner = {"assignment_id": assignment.id, "student_id": student}
    submission = upsert(db, t.submitted_assignment, owner, handed_in)
    scores = {line.item.id: Scores.of(line)._asdict() for line in lines}
    for name, master in assignment.notebooks.items():
        place = {"assignment_id": submission, "notebook_id": master.id}
        flagged = {"flagged": True} if flag else {}
        notebook = upsert(db, t.submitted_notebook, place, flagged, {"flagged": False})
        blank = result.notebooks[name].unanswered if name in result.notebooks else []
        grades = {
            cell.grade_id: scores[item_id(name, cell_name)]
            for cell_name, cell in master.cells.items()
            if cell.grade_id
        }
        comments = {
            cell.comment_id: {"auto_comment": _NO_RESPONSE if cell_name in blank else None}
            for cell_name, cell in master.cells.items()
            if cell.comment_id
        }
        if edited := _write_cells(db, t.grade, notebook, grades):
            # The caller has taken these edits in, and the rest are our own.
            db.execute(t.edit.delete().where(t.edit.c.grade_id.in_(edited)))
        # A row that was deleted, as when an item is removed and put back, gets its comment again.
        recorded = {
            master.cells[line.item.answer_cell or line.item.cell].comment_id: line.comment
            for line in lines
            if line.comment and line.item.notebook == name
        }
        initial = {cell: {"manual_comment": recorded.get(cell)} for cell in comments}
        _write_cells(db, t.comment, notebook, comments, initial)


def write_mark(
    db: sa.Connection, assignment: Assignment, student: str, line: Line, with_comment: bool
) -> None:
    """Make one item's rows show a person's mark. The caller has taken in its edits."""
    item, master = line.item, assignment.notebooks[line.item.notebook]
    notebook = _submitted_notebook(db, assignment, student, item.notebook)
    place = {"notebook_id": notebook, "cell_id": master.cells[item.cell].grade_id}
    scores = Scores.of(line)._asdict()
    automatic = {"auto_score": scores.pop("auto_score")}
    grade = upsert(db, t.grade, place, scores, automatic)
    db.execute(t.edit.delete().filter_by(grade_id=grade))
    if with_comment:
        place["cell_id"] = master.cells[item.answer_cell or item.cell].comment_id
        upsert(db, t.comment, place, {"manual_comment": line.comment or None})


def graded_students(db: sa.Connection, assignment: Assignment) -> set[str]:
    """Return those who have rows for marks. An extension alone makes none."""
    submitted, notebooks = t.submitted_assignment, t.submitted_notebook
    has_rows = sa.exists().where(notebooks.c.assignment_id == submitted.c.id)
    query = sa.select(submitted.c.student_id).filter_by(assignment_id=assignment.id).where(has_rows)
    return set(db.scalars(query))


def waiting_students(db: sa.Connection, assignment: Assignment, item: Item) -> set[str]:
    """Return those whose row for an item waits for a person, without reading their results."""
    submitted, notebooks = t.submitted_assignment, t.submitted_notebook
    cell = assignment.notebooks[item.notebook].cells[item.cell].grade_id
    query = (
        sa.select(submitted.c.student_id)
        .join_from(t.grade, notebooks, t.grade.c.notebook_id == notebooks.c.id)
        .join(submitted, notebooks.c.assignment_id == submitted.c.id)
        .where(t.grade.c.cell_id == cell, t.grade.c.needs_manual_grade)
    )
    return set(db.scalars(query))


def _submitted_notebook(
    db: sa.Connection, assignment: Assignment, student: str, notebook: str
) -> str | None:
    owner = {"assignment_id": assignment.id, "student_id": student}
    submission = db.scalar(lookup(t.submitted_assignment, ("id",), *owner), owner)
    place = {"assignment_id": submission, "notebook_id": assignment.notebooks[notebook].id}
    return db.scalar(lookup(t.submitted_notebook, ("id",), *place), place)


def write_penalty(
    db: sa.Connection, assignment: Assignment, student: str, notebook: str, penalty: float | None
) -> None:
    row = _submitted_notebook(db, assignment, student, notebook)
    db.execute(
        t.submitted_notebook.update().filter_by(id=row), {"late_submission_penalty": penalty}
    )


def _write_cells(
    db: sa.Connection, table: sa.Table, notebook: str, values: dict, initial: dict | None = None
) -> list[str]:
    """Write a row for each cell, with `initial` too if it is new. Return the ids of the old ones."""
    query = lookup(table, ("cell_id", "id"), "notebook_id")
    existing = {row.cell_id: row.id for row in db.execute(query, {"notebook_id": notebook})}
    if old := [{"row": existing[cell]} | row for cell, row in values.items() if cell in existing]:
        db.execute(table.update().where(table.c.id == sa.bindparam("row")), old)
    # Ids that begin alike share the pages of an index, so a commit writes few of them.
    stem = uuid.uuid4().hex[:-4]
    new = [
        {"id": f"{stem}{place:04x}", "notebook_id": notebook, "cell_id": cell}
        | (initial or {}).get(cell, {})
        | row
        for place, (cell, row) in enumerate(values.items())
        if cell not in existing
    ]
    if new:
        db.execute(insertion(table), new)
    return list(existing.values())
