"""The columns of nbgrader's gradebook that we use, and our own two tables beside them.

Importing nbgrader for its models would take longer than grading a small class.
"""

from typing import Any

from sqlalchemy import (
    Boolean,
    Column,
    DateTime,
    Float,
    Integer,
    Interval,
    MetaData,
    String,
    Table,
    Text,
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
    Column("old", Float),
    Column("new", Float),
)
