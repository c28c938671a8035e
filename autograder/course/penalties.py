"""Late penalties. They are worked out afresh from the current facts, so they never go stale."""

from collections.abc import Callable
from datetime import timedelta

import sqlalchemy as sa

from autograder.course import tables as t
from autograder.course.folder import Course
from autograder.course.gradebook import Assignment

Rule = Callable[[str, float, float], float | None]


def settle_penalties(course: Course, assignment: Assignment, student: str | None = None) -> None:
    """Store each notebook's penalty where formgrader and nbgrader's export look for it."""
    rule = _plugin_rule(course)
    changed = []
    for standing in course.gradebook.standings(assignment, student).values():
        late = 0.0
        if standing.timestamp and assignment.due:
            late = (
                standing.timestamp - assignment.due - (standing.extension or timedelta())
            ).total_seconds()
        for name, stored in standing.penalties.items():
            score = sum(mark.score for mark in standing.marks if mark.notebook == name)
            penalty = (rule(standing.student, score, late) or 0.0) if rule and late > 0 else 0.0
            if (penalty := min(max(penalty, 0.0), score)) != stored:
                changed.append((standing.student, assignment.notebooks[name].id, penalty))
    if changed:
        submitted, notebooks = t.submitted_assignment, t.submitted_notebook
        with course.gradebook.transaction(writing=True) as db:
            query = sa.select(submitted.c.student_id, submitted.c.id).where(
                submitted.c.assignment_id == assignment.id
            )
            ids = dict(db.execute(query).all())
            for who, notebook_id, penalty in changed:
                row = notebooks.update().filter_by(assignment_id=ids[who], notebook_id=notebook_id)
                db.execute(row.values(late_submission_penalty=penalty or None))


def _plugin_rule(course: Course) -> Rule | None:
    """Return the rule of nbgrader's late plugin, if the course has set one."""
    if not (
        course.option("AssignLatePenalties", "plugin_class")
        or course.option("LateSubmissionPlugin", "penalty_method")
    ):
        return None
    from nbgrader.preprocessors import AssignLatePenalties

    preprocessor = AssignLatePenalties(config=course.config)
    preprocessor.init_plugin()
    return preprocessor.plugin_inst.late_submission_penalty
