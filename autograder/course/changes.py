"""The log of changed marks. The recorder adds automatic marks to it, and this adds the rest."""

from collections.abc import Sequence
from datetime import UTC, datetime

import sqlalchemy as sa

from autograder.course import tables as t
from autograder.course.gradebook import Gradebook

# (assignment, student, notebook, cell, kind)
Place = tuple[str, str, str, str, str]

_PLACE = ("assignment", "student", "notebook", "cell", "kind")


def log_changes(db: sa.Connection, changes: dict[Place, tuple[float | None, float | None]]) -> None:
    t.change.create(db, checkfirst=True)
    now = datetime.now(UTC).replace(tzinfo=None)
    rows = [
        dict(zip(_PLACE, place, strict=True), time=now, old=old, new=new)
        for place, (old, new) in sorted(changes.items())
    ]
    db.execute(t.change.insert(), rows)


def notice_manual_marks(gradebook: Gradebook) -> None:
    """Log each manual mark and extra credit that is not as it was when we last looked."""
    with gradebook.transaction() as db:
        if _manual_marks(db) == _last_seen(db):
            return
    with gradebook.transaction(writing=True) as db:
        # Look again under the lock, so that two commands cannot both log one change.
        now, before = _manual_marks(db), _last_seen(db)
        pairs = {place: (before.get(place), now.get(place)) for place in now | before}
        if not (changes := {place: pair for place, pair in pairs.items() if pair[0] != pair[1]}):
            return
        log_changes(db, changes)
        t.seen.create(db, checkfirst=True)
        db.execute(t.seen.delete())
        if rows := [dict(zip(_PLACE, place, strict=True), value=v) for place, v in now.items()]:
            db.execute(t.seen.insert(), rows)


def read_log(gradebook: Gradebook, assignment: str | None, student: str | None) -> Sequence[sa.Row]:
    """Return the changes, oldest first. Times are UTC."""
    rows = gradebook.rows(t.change, assignment=assignment, student=student)
    return sorted(rows, key=lambda row: row.id)


def _manual_marks(db: sa.Connection) -> dict[Place, float]:
    submitted, notebooks, g = t.submitted_assignment, t.submitted_notebook, t.grade.c
    query = (
        sa.select(t.assignment.c.name, submitted.c.student_id, t.notebook.c.name)
        .add_columns(t.base_cell.c.name, g.manual_score, g.extra_credit)
        .join_from(t.grade, notebooks, g.notebook_id == notebooks.c.id)
        .join(submitted, notebooks.c.assignment_id == submitted.c.id)
        .join(t.assignment, submitted.c.assignment_id == t.assignment.c.id)
        .join(t.notebook, notebooks.c.notebook_id == t.notebook.c.id)
        .join(t.base_cell, g.cell_id == t.base_cell.c.id)
        .where(g.manual_score.is_not(None) | (g.extra_credit != 0))
    )
    return {
        (assignment, student, notebook, cell, kind): value
        for assignment, student, notebook, cell, manual, extra in db.execute(query)
        for kind, value in (("manual", manual), ("extra credit", extra or None))
        if value is not None
    }


def _last_seen(db: sa.Connection) -> dict[Place, float]:
    rows = db.execute(t.seen.select()).all() if sa.inspect(db).has_table(t.seen.name) else []
    return {tuple(row[:-1]): row.value for row in rows}
