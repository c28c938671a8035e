"""The columns of nbgrader's gradebook that we use, and our own tables beside them.

Importing nbgrader for its models would take longer than grading a small class.
"""

from typing import Any

from sqlalchemy import (
    Boolean,
    Column,
    Connection,
    DateTime,
    Float,
    Index,
    Integer,
    Interval,
    MetaData,
    String,
    Table,
    Text,
    event,
)

_theirs, ours = MetaData(), MetaData()


def _table(name: str, *strings: str, **typed: Any) -> Table:
    columns: dict[str, Any] = dict.fromkeys(("id", *strings), String) | typed
    return Table(name, _theirs, *(Column(column, kind) for column, kind in columns.items()))


assignment = _table("assignment", "name", duedate=DateTime)
notebook = _table("notebook", "name", "assignment_id", "kernelspec")
base_cell = _table("base_cell", "name", "notebook_id", "type")
grade_cells = _table("grade_cells", max_score=Float)
task_cells = _table("task_cells", max_score=Float)
source_cell = _table(
    "source_cell", "name", "notebook_id", "cell_type", "source", "checksum", locked=Boolean
)
student = _table("student", "first_name", "last_name", "email", "lms_user_id")
submitted_assignment = _table(
    "submitted_assignment", "assignment_id", "student_id", timestamp=DateTime, extension=Interval
)
submitted_notebook = _table(
    "submitted_notebook",
    "assignment_id",
    "notebook_id",
    flagged=Boolean,
    late_submission_penalty=Float,
)
grade = _table(
    "grade",
    "notebook_id",
    "cell_id",
    auto_score=Float,
    manual_score=Float,
    extra_credit=Float,
    needs_manual_grade=Boolean,
)
comment = _table("comment", "notebook_id", "cell_id", "auto_comment", "manual_comment")

# nbgrader has none of these, so finding one submission's marks would read the whole course's.
_INDEXES = (
    Index("sml_grade_notebook", grade.c.notebook_id),
    Index("sml_comment_notebook", comment.c.notebook_id),
    Index("sml_notebook_submission", submitted_notebook.c.assignment_id),
    Index("sml_submission_student", submitted_assignment.c.student_id),
)


@event.listens_for(ours, "after_create")
def _add_indexes(_: MetaData, db: Connection, **__: Any) -> None:
    for index in _INDEXES:
        index.create(db, checkfirst=True)


result = Table(
    "sml_result",
    ours,
    Column("assignment", String(128), primary_key=True),
    Column("student", String(128), primary_key=True),
    Column("fingerprint", String(64), nullable=False),
    Column("record", Text, nullable=False),
)
change = Table(
    "sml_change",
    ours,
    Column("id", Integer, primary_key=True),
    Column("time", DateTime, nullable=False),
    Column("assignment", String(128), nullable=False),
    Column("student", String(128), nullable=False),
    Column("notebook", String(128), nullable=False),
    Column("cell", String(128), nullable=False),
    Column("kind", String(16), nullable=False, default="automatic"),
    Column("old", Float),
    Column("new", Float),
)


def _keyed(name: str, *keys: str, **typed: Any) -> Table:
    primary = (Column(key, String(128), primary_key=True) for key in keys)
    rest = (Column(column, kind, nullable=False) for column, kind in typed.items())
    return Table(name, ours, *primary, *rest)


# Each manual mark as we last saw it, since formgrader tells nobody when one changes.
seen = _keyed("sml_seen", "assignment", "student", "notebook", "cell", "kind", value=Float)
receipt = _keyed("sml_receipt", "assignment", "student", receipt=Text)
person = _keyed("sml_person", "student", origin=String(16), aliases=Text)
# The marks as they stood when a step, such as feedback, was last done.
step = _keyed("sml_step", "assignment", "step", digest=String(64))
