"""Grading a class: workers grade the attempts, and this one writer records them."""

import contextlib
import itertools
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, as_completed, wait
from dataclasses import dataclass, field
from typing import Any

from autograder.course.adapter import NBGRADER
from autograder.course.grader import Graded, Grader
from autograder.course.record import sync
from autograder.errors import UserError
from autograder.grading.submission import engine_digest, refuse
from autograder.grading.workers import Workers
from autograder.model.attempt import Attempt
from autograder.model.mark import Change
from autograder.model.release import Item, Kind, Release
from autograder.model.result import Result
from autograder.model.standing import Standing
from autograder.prefixes import complete

# The conditions of a result that the next run must not accept.
_RETRY = "retry"
STORED_TOGETHER, _MOMENT_SECONDS = 10, 0.5


@dataclass
class Outcome:
    """`by_older_engine` counts those left as another version of sml-course graded them."""

    graded: list[str] = field(default_factory=list)
    unchanged: int = 0
    by_older_engine: int = 0
    changes: list[Change] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    confinement: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Request:
    """With `exercise`, only that item's marks move. `why` is the instructor's reason, for the log.

    With `lines_later`, the lines of known mistakes are found when the figures are drawn.
    """

    force: bool = False
    exercise: str | None = None
    why: str = ""
    lines_later: bool = False


@dataclass
class _Job:
    student: str
    attempt: Attempt
    known: Standing | None
    why: str


def grade_class(
    grader: Grader,
    students: list[str],
    open_workers: Callable[[Grader], Workers],
    request: Request,
    advance: Callable[[], None] = lambda: None,
) -> Outcome:
    """Grade those whose attempt, release or limits have changed, or all that are asked for."""
    outcome, record = Outcome(), grader.record
    only = _item(record.release, request.exercise) if request.exercise else None
    before = record.standings(students[0] if len(students) == 1 else None)

    def due() -> Iterator[_Job]:
        for student in students:
            known = before.get(student)
            attempt = _attempt(grader, student, known)
            why = attempt and (
                _reason(grader, known, attempt) or "asked for" * bool(request.force or only)
            )
            if attempt and why:
                yield _Job(student, attempt, known, f"{why}: {request.why}" if request.why else why)
                continue
            if known and attempt and not grader.has_folder(student):
                grader.restore_folder(known, attempt)
            outcome.unchanged += 1
            outcome.by_older_engine += bool(known and known.result.engine != engine_digest())
            advance()

    def finished(job: _Job, future: Future[Result]) -> Graded:
        result = finished_result(grader, job.student, job.attempt, future)
        if only and job.known and _can_splice(job.known.result, result):
            job.known.result.detail = record.detail(job.known)
            result = _spliced(job.known.result, result, only)
        return Graded(job.student, job.attempt, result, job.why)

    pending: dict[Future[Result], _Job] = {}

    def collect() -> None:
        """Store the next few results together, since a commit costs as much as their rows."""
        done = list(itertools.islice(_as_they_finish(pending), STORED_TOGETHER))
        graded = [finished(pending.pop(future), future) for future in done]
        for each, (changes, _) in zip(graded, grader.store_all(graded), strict=True):
            outcome.changes += changes
            outcome.graded.append(each.student)
            advance()

    workers = None
    try:
        for job in due():
            if workers is None:
                outcome.warnings = grader.preflight(unless_passed=len(students) == 1)
                workers = open_workers(grader)
                outcome.confinement = sorted(guards.sentence() for guards in workers.guards)
            student = grader.student(job.student)
            pending[workers.submit(job.attempt, student, request.lines_later)] = job
            # Reading only a little ahead keeps memory flat for any size of class.
            while len(pending) >= 2 * workers.width + STORED_TOGETHER:
                collect()
        while pending:
            collect()
    except BrokenExecutor:
        raise UserError(
            "one of the grader's processes was killed, perhaps for lack of memory. The marks so far"
            " are kept. Run the command again, with a smaller --jobs if need be"
        ) from None
    finally:
        if workers:
            workers.close()
    sync(grader.course, grader.name, students[0] if len(students) == 1 else None)
    return outcome


def _as_they_finish(futures: Collection[Future[Result]]) -> Iterator[Future[Result]]:
    """Wait for one, and for others only a moment, so that a kill loses little work."""
    wait(futures, return_when=FIRST_COMPLETED)
    with contextlib.suppress(TimeoutError):
        yield from as_completed(futures, _MOMENT_SECONDS)


def finished_result(
    grader: Grader, student: str, attempt: Attempt, future: Future[Result]
) -> Result:
    """Return what a worker found. Raises only if the next submission would fail too."""
    try:
        result = future.result()
    except (UserError, OSError, BrokenExecutor):
        raise
    except Exception as error:
        return failed_result(grader, attempt, error)
    result.conditions = grader.conditions(student)
    return result


def failed_result(grader: Grader, attempt: Attempt, error: Exception) -> Result:
    """A fault of ours on one submission must not stop the class, or pass for a 0."""
    result = refuse(grader.plan, attempt, f"the grader failed on it, with {error!r:.200}")
    result.conditions = _RETRY
    return result


def _attempt(grader: Grader, student: str, known: Standing | None) -> Attempt | None:
    """Return what is in submitted/ or, if that folder has gone, what the record has."""
    if known and not grader.course.path("submitted", grader.name, student).is_dir():
        return grader.record.stored_attempt(known)
    return grader.record.submitted(student)


def _reason(grader: Grader, known: Standing | None, attempt: Attempt) -> str:
    """Say why a student's marks are out of date. A new version of the engine is no such reason."""
    if known is None or known.result.engine == NBGRADER:
        return "first graded by sml"
    if known.result.attempt != attempt.digest:
        return "a new attempt"
    if known.stale:
        return f"release {grader.plan.release.number}"
    if known.result.conditions == _RETRY:
        return "the grader had failed"
    if known.result.conditions not in ("", grader.conditions(known.student)):
        return "the limits or the student's ids changed"
    return ""


def _item(release: Release, text: str) -> Item:
    items = [item for item in release.items if item.kind is not Kind.WRITTEN]
    if named := [item for item in items if text in (item.cell, item.name, item.label)]:
        return named[0]
    labelled = {item.label: item for item in items}
    return labelled[complete(text, list(labelled), "exercise")]


def _can_splice(old: Result, fresh: Result) -> bool:
    readable = not (old.unreadable or fresh.unreadable)
    return readable and old.attempt == fresh.attempt and old.engine != NBGRADER


def _spliced(old: Result, fresh: Result, item: Item) -> Result:
    """Return the old result with one item's new mark, feedback and outputs."""
    old.items[item.id] = fresh.items[item.id]
    _take(item.id, old.detail.feedback, fresh.detail.feedback)
    _take(item.id, old.detail.statements, fresh.detail.statements)
    _take(item.id, old.detail.lines_due, fresh.detail.lines_due)
    cells = old.detail.cells.setdefault(item.notebook, [])
    new = next(cell for cell in fresh.detail.cells[item.notebook] if cell.grade_id == item.cell)
    places = [place for place, cell in enumerate(cells) if cell.grade_id == item.cell]
    if places:
        cells[places[0]] = new
    else:
        cells[:] = fresh.detail.cells[item.notebook]
    return old


def _take(key: str, ours: dict[str, Any], theirs: dict[str, Any]) -> None:
    ours.pop(key, None)
    if key in theirs:
        ours[key] = theirs[key]
