"""A homework's record, read and written together with nbgrader's rows, which mirror it.

Reading writes nothing. An edit in formgrader counts at once, and the next write stores it as a mark.
"""

import contextlib
import copy
import functools
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta

import sqlalchemy as sa

from autograder.course import adapter, generated
from autograder.course.attempts import earlier_attempts, read_attempt
from autograder.course.folder import Course
from autograder.course.penalties import Penalties
from autograder.course.receipts import teammates
from autograder.course.rereading import Kept, folder_state
from autograder.errors import UserError
from autograder.model.attempt import Attempt
from autograder.model.mark import Change, Mark
from autograder.model.release import Item, Release, item_id
from autograder.model.result import Detail, Result
from autograder.model.standing import Line, Standing, cross_check, lines_of, with_groups_marks
from autograder.store import history, mirror
from autograder.store import tables as t
from autograder.store.gradebook import Assignment, MasterNotebook, read_assignment, write_master
from autograder.store.marks_state import marks_state
from autograder.store.mirror import Rows, Scores


def stored_releases(
    course: Course, name: str, last: int | None = None, before: int | None = None
) -> list[Release]:
    if not course.gradebook.is_current():
        return []
    with course.gradebook.transaction() as db:
        return history.releases(db, name, last, before)


@dataclass
class _Entry:
    """A student's part of the record. `edits` are marks that so far only nbgrader's rows hold.

    `teammates` has the latest marks of each other member of their group.
    """

    student: str
    rows: Rows
    result: Result
    marks: dict[str, Mark]
    edits: list[Mark] = field(default_factory=list)
    teammates: list[dict[str, Mark]] = field(default_factory=list)

    @property
    def foreign(self) -> bool:
        return self.result.engine == adapter.NBGRADER

    @property
    def latest(self) -> dict[str, Mark]:
        return self.marks | {mark.item: mark for mark in self.edits}

    def lines(self, release: Release, result: Result | None = None) -> list[Line]:
        return lines_of(release, result or self.result, self.latest)


class Record:
    """`release` is the one in force. In a plain course that is whatever nbgrader last generated."""

    def __init__(
        self,
        course: Course,
        name: str,
        penalties: Penalties | None = None,
        editor: str = "formgrader",
    ) -> None:
        self.name, self._editor = name, editor
        self.assignment = generated.released_assignment(course, name)
        self._follow(course, penalties)
        stored = next(iter(stored_releases(course, name, last=1)), None)
        own = stored and not stored.plain
        self.release = (
            stored if stored and own else generated.plain_release(course, self.assignment, stored)
        )
        # The release that nbgrader's rows were last written for.
        self._mirrored = stored or self.release
        self._is_stored = bool(stored and stored.number == self.release.number)
        # Renewed records share these.
        self._class_entries: Kept[list[_Entry]] = Kept()
        self._digests: Kept[str] = Kept()

    def renewed(self, course: Course, penalties: Penalties | None) -> "Record":
        """Return a record of the same release, with today's lateness and groups. It costs less."""
        fresh = copy.copy(self)
        fresh._follow(course, penalties, renewed=True)
        return fresh

    def _follow(self, course: Course, penalties: Penalties | None, renewed: bool = False) -> None:
        self.course, self._penalties, self._is_renewed = course, penalties, renewed
        self._teammates = teammates(course.gradebook, self.name)

    def standings(self, student: str | None = None) -> dict[str, Standing]:
        """Return the marks of all who have been graded, or of one student, by student id."""
        with self.course.gradebook.transaction() as db:
            entries = self._entries_to_show(db, student)
        return self._standings(entries, student, {entry.student: entry.result for entry in entries})

    def standing_in_class(self, student: str) -> Standing:
        """Return a graded student's marks, with the alerts that only the whole class shows."""
        present = sa.select(t.submitted_assignment.c.student_id)
        with self.course.gradebook.transaction() as db:
            entries, results = self._entries(db, student), history.results(db, self.name)
            students = db.scalars(present.filter_by(assignment_id=self.assignment.id))
            results = {who: results[who] for who in sorted(students) if who in results}
        return self._standings(entries, student, results)[student]

    def students(self) -> list[str]:
        """Return those who have a submission folder, or had one when they were graded."""
        with self.course.gradebook.transaction() as db:
            rows = mirror.read_rows(db, self.assignment, None, with_edits=False)
            graded = history.results(db, self.name) if self.course.gradebook.is_current() else {}
        return sorted(
            {
                *self.course.students(self.name),
                *(graded.keys() & rows.keys() - self.course.excluded),
            }
        )

    def has_results(self) -> bool:
        """Tell whether anybody's work has been graded."""
        rows = sa.select(t.submitted_assignment.c.id).filter_by(assignment_id=self.assignment.id)
        with self.course.gradebook.transaction() as db:
            return db.scalar(rows.limit(1)) is not None

    def extensions(self, student: str | None = None) -> dict[str, timedelta]:
        """Return the extensions that nbgrader holds."""
        rows = self.course.gradebook.rows(
            t.submitted_assignment, assignment_id=self.assignment.id, student_id=student
        )
        return {row.student_id: row.extension for row in rows if row.extension}

    def detail(self, standing: Standing) -> Detail:
        if standing.result.engine == adapter.NBGRADER:
            return adapter.read_detail(self.course, self.release, standing.student, standing.result)
        with self.course.gradebook.transaction() as db:
            return history.detail(db, self.name, standing.student)

    def submitted(self, student: str) -> Attempt:
        return read_attempt(
            self.course, self.release, self.course.path("submitted", self.name, student)
        )

    def submitted_digest(self, student: str) -> str:
        """Return the digest of what is in submitted/. Files that have not changed are read once."""
        files = folder_state(self.course.path("submitted", self.name, student))
        # The course's settings say which of the files count.
        state = (self.course, self.release.number, files) if files else None
        return self._digests.get(student, state, lambda: self.submitted(student).digest)

    def stored_attempt(self, standing: Standing) -> Attempt | None:
        if not self.course.gradebook.is_current():
            return None
        with self.course.gradebook.transaction() as db:
            files = history.attempt_files(db, self.name, standing.student, standing.result.attempt)
        return None if files is None else Attempt(files)

    def unlogged(self, student: str | None = None) -> list[Change]:
        """Return the changes that the next write will log."""
        with self.course.gradebook.transaction() as db:
            entries = self._entries_to_show(db, student)
        penalties = self._penalties_for(student)
        return [
            change
            for entry in entries
            for change in (*self._edit_changes(entry), *self._penalty_changes(entry, penalties))
        ]

    def take_in(self, students: Iterable[str]) -> None:
        """Store these students' attempts: any earlier ones, and the one in submitted/."""
        with self.course.gradebook.transaction(writing=True) as db:
            for student in students:
                for attempt in earlier_attempts(self.course, self.release, student):
                    history.add_attempt(db, self.name, student, attempt)
                history.add_attempt(db, self.name, student, self.submitted(student))

    def add_result(
        self,
        db: sa.Connection,
        student: str,
        attempt: Attempt,
        result: Result,
        time: datetime | None,
        why: str,
    ) -> tuple[Standing, list[Change]]:
        """Store a result. Return its standing, and the marks that it moves."""
        self._store_release(db)
        history.add_attempt(db, self.name, student, attempt)
        entry = next(iter(self._entries(db, student)), None)
        changes, resubmitted = [], False
        if entry:
            if entry.foreign:
                entry = self._adopt(db, entry)
            self._store_edits(db, entry)
            lines = entry.lines(self.release, result)
            changes = list(self._moves(entry, lines, why))
            resubmitted = not entry.foreign and entry.result.attempt != result.attempt
        else:
            marks = history.marks(db, self.name, student)[student]
            lines = lines_of(self.release, result, marks)
        history.add_result(db, self.name, student, result)
        history.add_changes(db, changes)
        # With no timestamp.txt, a time that staff entered stands until other files come in.
        handed_in = {"timestamp": time} if time or resubmitted else {}
        standing = Standing(student, result, lines)
        flag = bool(standing.attention) or any(line.found.copied for line in lines)
        mirror.write_rows(db, self.assignment, student, result, lines, handed_in, flag)
        return standing, changes

    def graded(self, db: sa.Connection, student: str | None = None) -> dict[str, Standing]:
        """Return the marks as this transaction sees them, with no penalties or alerts."""
        return {
            entry.student: Standing(
                entry.student,
                entry.result,
                with_groups_marks(entry.lines(self.release), entry.teammates),
            )
            for entry in self._entries(db, student)
        }

    @contextlib.contextmanager
    def marking(self) -> Iterator[sa.Connection]:
        """Yield a transaction in which marks may be added."""
        if not self._is_stored:
            with self.course.gradebook.transaction(writing=True) as db:
                self._store_release(db)
        with self.course.gradebook.transaction(writing=True) as db:
            if history.newest_release(db, self.name) != self.release.number:
                raise UserError(f"{self.name} has just been released again. Look at it once more")
            yield db

    def add_marks(self, db: sa.Connection, marks: Mapping[str, Mark], who: str) -> None:
        """Store and mirror a mark for each of these students. `who` is for the log."""
        only = next(iter(marks)) if len(marks) == 1 else None
        commented = adapter.with_comment_rows(self.release.items)
        for entry in (e for e in self._read_entries(db, only) if e.student in marks):
            student, mark = entry.student, marks[entry.student]
            # Formgrader's edits of other items stay in its rows until the next `sync`.
            entry.edits = [*(edit for edit in entry.edits if edit.item == mark.item), mark]
            if entry.foreign:
                adapter.read_detail(self.course, self.release, student, entry.result)
                entry.edits = adapter.bound_to_answers(entry.edits, entry.result)
            history.add_marks(db, self.name, student, entry.edits)
            changes = self._edit_changes(entry)
            history.add_changes(
                db, (replace(c, who=who) if c.time == mark.time else c for c in changes)
            )
            line = next(line for line in entry.lines(self.release) if line.item.id == mark.item)
            mirror.write_mark(db, self.assignment, student, line, mark.item in commented)

    def sync(self, student: str | None = None) -> None:
        """Store the edits made in formgrader, and give nbgrader's rows the penalties as they are."""
        penalties = self._penalties_for(student)
        with self.course.gradebook.transaction(writing=True) as db:
            self._store_release(db)
            for entry in self._entries(db, student):
                if entry.edits and not entry.foreign:
                    self._store_edits(db, entry)
                    self._write_rows(db, entry)
                history.add_changes(db, changes := list(self._penalty_changes(entry, penalties)))
                for change in changes:
                    mirror.write_penalty(
                        db, self.assignment, entry.student, change.notebook, change.new
                    )

    def put_in_force(
        self, db: sa.Connection, release: Release, master: MasterNotebook | None, why: str
    ) -> None:
        """Store a release, and set aside the manual marks that were out of other points."""
        entries = [entry for entry in self._entries(db, None) if not entry.foreign]
        for entry in entries:
            self._store_edits(db, entry)
            lines = entry.lines(release)
            history.add_changes(db, self._moves(entry, lines, f"release {release.number}"))
        self.assignment = _store(self.course, db, release, master, why)
        self.release, self._mirrored, self._is_stored = release, release, True
        for entry in entries:
            rows = {line.item.id: Scores.of(line) for line in entry.lines(release)}
            if entry.edits or rows != entry.rows.scores:
                self._write_rows(db, entry)

    @functools.cached_property
    def _items(self) -> dict[str, Item]:
        return {item.id: item for item in (*self.release.items, *self._mirrored.items)}

    def _entries_to_show(self, db: sa.Connection, student: str | None) -> list[_Entry]:
        """Return entries that are not for writing. A class's are kept until its rows change."""
        if student is not None or not self._is_renewed or self.release.plain:
            return self._entries(db, student)
        groups = tuple((who, *others) for who, others in self._teammates.items())
        state = self.release.number, groups, marks_state(db, self.name, self.assignment)
        entries = self._class_entries.get(self.name, state, lambda: self._entries(db, None))
        # What nbgrader graded by itself is read from files too.
        if any(entry.foreign for entry in entries):
            return self._entries(db, None)
        # A caller may fill in a result's detail.
        return [replace(entry, result=copy.copy(entry.result)) for entry in entries]

    def _entries(self, db: sa.Connection, student: str | None) -> list[_Entry]:
        entries = self._read_entries(db, student)
        others = [
            e for who in self._teammates.get(student or "", ()) for e in self._read_entries(db, who)
        ]
        by_student = {entry.student: entry for entry in (*entries, *others)}
        for entry in entries:
            group = filter(None, map(by_student.get, self._teammates.get(entry.student, ())))
            entry.teammates = [other.latest for other in group]
        return entries

    def _read_entries(self, db: sa.Connection, student: str | None) -> list[_Entry]:
        stored = self.course.gradebook.is_current()
        if not (mirrored := mirror.read_rows(db, self.assignment, student, stored)):
            return []
        results = history.results(db, self.name, student) if stored else {}
        marks = history.marks(db, self.name, student) if stored else {}
        entries = []
        for who, rows in mirrored.items():
            result, release = results.get(who), self._mirrored
            points: dict[str, float] = {}
            if not (result and adapter.mirrors(rows, result)):
                release = self.release
                result, points = adapter.read_result(self.course, release, who, rows)
            if result:
                entry = _Entry(who, rows, result, marks.get(who, {}))
                if entry.foreign and any(m.attempt != result.attempt for m in entry.marks.values()):
                    # Only the answers themselves tell whether those marks still apply.
                    adapter.read_detail(self.course, release, who, result)
                entry.edits = adapter.edits(entry.lines(release), rows, points, self._editor)
                entries.append(entry)
        return entries

    def _penalties_for(self, student: str | None) -> Penalties:
        return self._penalties or Penalties(self.course, student)

    def _standings(
        self, entries: list[_Entry], student: str | None, results: Mapping[str, Result]
    ) -> dict[str, Standing]:
        if not entries:
            return {}
        penalties = self._penalties_for(student)
        standings = {entry.student: self._standing(entry, penalties) for entry in entries}
        cross_check(standings.values(), results, self._teammates)
        return standings

    def _standing(self, entry: _Entry, penalties: Penalties) -> Standing:
        rows = entry.rows
        standing = Standing(entry.student, entry.result, entry.lines(self.release))
        standing.timestamp, standing.extension, standing.comments = (
            rows.timestamp,
            rows.extension,
            rows.comments,
        )
        if entry.teammates:
            standing.lines = with_groups_marks(standing.lines, entry.teammates)
            standing.comments = {
                item_id(line.item.notebook, line.item.answer_cell or line.item.cell): line.comment
                for line in standing.lines
                if line.comment
            } | rows.comments
        standing.penalties = penalties.of(self.name, standing, entered=rows.penalties)
        return standing

    def _store_release(self, db: sa.Connection) -> None:
        """A plain course's release is stored when we first write under it."""
        if self._is_stored:
            return
        latest = history.releases(db, self.name, last=1)
        if latest and latest[0].number >= self.release.number:
            self._mirrored, self._is_stored = latest[0], True  # Another command came first.
        else:
            self.put_in_force(db, self.release, None, "nbgrader generate_assignment")

    def _adopt(self, db: sa.Connection, entry: _Entry) -> _Entry:
        """Store what nbgrader graded by itself, with the answers that its marks were given to."""
        result = entry.result
        result.detail = adapter.read_detail(self.course, self.release, entry.student, result)
        history.add_result(db, self.name, entry.student, result)
        entry.edits = adapter.bound_to_answers(entry.edits, result)
        return entry

    def _store_edits(self, db: sa.Connection, entry: _Entry) -> None:
        history.add_marks(db, self.name, entry.student, entry.edits)
        history.add_changes(db, self._edit_changes(entry))

    def _write_rows(self, db: sa.Connection, entry: _Entry) -> None:
        lines = entry.lines(self.release)
        mirror.write_rows(db, self.assignment, entry.student, entry.result, lines, {}, flag=False)

    def _edit_changes(self, entry: _Entry) -> Iterator[Change]:
        if not entry.edits:
            return
        before = {
            line.item.id: line for line in lines_of(self._mirrored, entry.result, entry.marks)
        }
        for mark in entry.edits:
            item, old = self._items[mark.item], before.get(mark.item)
            pairs = {
                "manual": (old.manual if old else None, mark.score),
                "extra credit": (old.extra if old else None, mark.extra),
            }
            moved = {kind: pair for kind, pair in pairs.items() if pair[0] != pair[1]}
            if not moved:
                commented = mark.comment != (old.comment if old else "")
                ticked = mark.scoring != (old.scoring if old else None)
                kind = "comment" if commented else "rubric" if ticked else "looked at"
                moved = {kind: (None, None)}
            for kind, values in moved.items():
                place = (self.name, entry.student, item.notebook, item.cell)
                yield Change(mark.time, *place, kind, *values, mark.who, mark.why or mark.comment)
            before[mark.item] = Line(
                item, mark.attempt, old.found if old else entry.result.items[mark.item], mark
            )

    def _moves(self, entry: _Entry, lines: list[Line], why: str) -> Iterator[Change]:
        """Yield what differs between an entry's lines as they stood, and these."""
        before = {line.item.id: line for line in entry.lines(self._mirrored)}
        for line in (line for line in lines if line.item.id in before):
            old = before[line.item.id]
            place = (history.now(), self.name, entry.student, line.item.notebook, line.item.cell)
            if old.auto != line.auto and not (entry.foreign and old.auto is None):
                yield Change(*place, "automatic", old.auto, line.auto, history.user(), why)
            reason = f"set aside, since {line.set_aside}" if line.set_aside else "it applies again"
            for kind, values in (
                ("manual", (old.manual, line.manual)),
                ("extra credit", (old.extra, line.extra)),
            ):
                if values[0] != values[1]:
                    yield Change(*place, kind, *values, history.user(), reason)

    def _penalty_changes(self, entry: _Entry, penalties: Penalties) -> Iterator[Change]:
        for notebook, new in self._standing(entry, penalties).penalties.items():
            if (old := entry.rows.penalties.get(notebook, 0.0)) != new:
                why = str(penalties.lateness(self.name, entry.student)) or "not late"
                place = (history.now(), self.name, entry.student, notebook, "")
                yield Change(*place, "late penalty", old or None, new or None, history.user(), why)


def add_release(course: Course, release: Release, master: MasterNotebook, why: str) -> None:
    """Put one of our own releases in force, in the record and in nbgrader's tables at once."""
    known = course.gradebook.assignment(release.homework) and stored_releases(
        course, release.homework, 1
    )
    record = Record(course, release.homework) if known else None
    with course.gradebook.transaction(writing=True) as db:
        if record:
            record.put_in_force(db, release, master, why)
        else:
            _store(course, db, release, master, why)


def sync(
    course: Course, name: str | None = None, student: str | None = None, editor: str = "formgrader"
) -> None:
    """Bring nbgrader's rows up to date. Free late days tie a homework's penalty to others."""
    if not (names := released_names(course)):
        return
    penalties = Penalties(course, student)
    whole = name is None or course.settings.late.slip_days
    for each in (each for each in names if whole or each == name):
        Record(course, each, penalties, editor).sync(student)
    course.keep_settings()


def read_log(
    course: Course,
    name: str | None,
    student: str | None,
    open_record: Callable[[Course, str, Penalties], Record] = Record,
) -> list[Change]:
    """Return every change, oldest first, with those that are yet to be stored."""
    changes, penalties = [], Penalties(course)
    if course.gradebook.is_current():
        with course.gradebook.transaction() as db:
            changes = history.changes(db, name, student)
    for each in (each for each in released_names(course) if name in (None, each)):
        changes += open_record(course, each, penalties).unlogged(student)
    return sorted(changes, key=lambda change: change.time)


def released_names(course: Course) -> list[str]:
    generated = {row.assignment_id for row in course.gradebook.rows(t.notebook)}
    return sorted(row.name for row in course.gradebook.rows(t.assignment) if row.id in generated)


def _store(
    course: Course, db: sa.Connection, release: Release, master: MasterNotebook | None, why: str
) -> Assignment:
    name = release.homework
    if release.number > max((r.number for r in history.releases(db, name, last=1)), default=0):
        history.add_release(db, generated.as_stored(release), why)
    if master:
        write_master(db, name, course.layout("course_id") or "default_course", master)
    if not (assignment := read_assignment(db, name)):
        raise UserError(f"{name} was removed from the gradebook meanwhile")
    return assignment
