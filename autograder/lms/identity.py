"""Which student a download's sender is, so that they have the same folder in every homework."""

import contextlib
import shutil
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from pathlib import Path

import sqlalchemy as sa

from autograder.course import tables as t
from autograder.course.folder import Course
from autograder.course.people import Directory, Person, folder_id, name_key, save_people
from autograder.course.receipts import Receipt, Sender, load_receipts, save_receipts
from autograder.runtime.checker import normal_id

_BLIND_MARKING = "participant"


class Identifier:
    """Matches one homework's senders to the students who are known by an id of their own."""

    def __init__(
        self, known: Directory, senders: Collection[Sender], participants: dict[str, str]
    ) -> None:
        self._known, self._participants = known, participants
        named = {(sender.lms, sender.key): name_key(_name(sender)) for sender in senders}
        self._names = Counter((lms, name) for (lms, _), name in named.items())

    def match(self, sender: Sender) -> Person | None:
        known, key = self._known, sender.key
        by_name = None if self._shares_name(sender) else known.by_name(_name(sender))
        if sender.lms == "Moodle":
            return known.people.get(self._participants.get(key, "")) or by_name
        if sender.lms == "Canvas":
            unlinked = (p for p in (by_name, known.people.get(key)) if p and not p.lms_user_id)
            return known.by_lms_id(key) or next(unlinked, None)
        return known.by_id(key) or known.by_lms_id(key) or by_name

    def make_up(self, sender: Sender) -> Person:
        """Return a person for a sender who matches nobody, the same one in each homework."""
        if sender.lms == "plain":
            return Person(folder_id(sender.key), origin="lms" if " " in sender.key else "")
        person = Person(folder_id(sender.key), last_name=sender.name, origin="lms")
        if sender.lms == "Canvas":
            person.lms_user_id = sender.key
        elif sender.lms == "Moodle":
            # Moodle's number changes with the homework, so the name has to serve.
            person.id = folder_id("_".join(sender.name.casefold().split()))
            if self._shares_name(sender) or person.id in (_BLIND_MARKING, "_"):
                person.id = _numbered(person.id, sender.key)
        if person.id in self._known.people or (
            sender.lms == "Moodle" and len(self._known.namesakes(sender.name)) > 1
        ):
            suffix = sender.key if sender.lms == "Moodle" else sender.lms.lower()
            person.id = _numbered(person.id.removesuffix(f"_{suffix}"), suffix)
        return person

    def _shares_name(self, sender: Sender) -> bool:
        return self._names[sender.lms, name_key(_name(sender))] > 1


def known_students(people: dict[str, Person]) -> Directory:
    return Directory(person for person in people.values() if person.origin != "lms")


def identify(
    people: dict[str, Person],
    senders: Collection[Sender],
    receipts: dict[str, Receipt],
    participants: dict[str, str],
) -> dict[Sender, Person]:
    """Return each sender's student. One who was collected before stays who they were."""
    before = {(r.sender.lms, r.sender.key): who for who, r in receipts.items() if who in people}
    everyone = {*senders, *(receipt.sender for receipt in receipts.values())}
    identifier = Identifier(known_students(people), everyone, participants)
    owners = {normal_id(who): receipt.sender for who, receipt in receipts.items()}
    found = {}
    for sender in senders:
        if who := before.get((sender.lms, sender.key)):
            person = people[who]
        else:
            person = identifier.match(sender) or identifier.make_up(sender)
            person = people.get(person.id, person)
            owner = owners.setdefault(normal_id(person.id), sender)
            if owner.lms == sender.lms != "plain" and owner.key != sender.key:
                # Two accounts are two students, and neither's work may replace the other's.
                person = Person(
                    _numbered(person.id, sender.key), last_name=sender.name, origin="lms"
                )
        if sender.lms == "Canvas" and sender.key.isdecimal():
            person.lms_user_id = person.lms_user_id or sender.key
        found[sender] = person
    return found


def adopt_earlier_work(
    course: Course, people: dict[str, Person], homework: str, participants: dict[str, str]
) -> Iterator[str]:
    """Move work that was collected under a made-up id to the student whom a roster now names."""
    by_homework: dict[str, dict[str, Receipt]] = defaultdict(dict)
    for (name, who), receipt in load_receipts(course.gradebook).items():
        by_homework[name][who] = receipt
    known, vacated = known_students(people), set()
    for name, receipts in by_homework.items():
        senders = [receipt.sender for receipt in receipts.values()]
        identifier = Identifier(known, senders, participants if name == homework else {})
        for who, receipt in receipts.items():
            person = identifier.match(receipt.sender) if receipt.provisional else None
            if not person or person.id == who:
                continue
            if _has_work(course, name, person.id):
                yield f"{name}: {who} seems to be {person.id}, but both have a submission"
                continue
            receipt.provisional = False
            with contextlib.nullcontext() if name == homework else course.lock(name):
                _move(course, name, who, person.id, receipt)
            # course.toml may name them by the old id.
            if receipt.sender.lms == "Canvas" and receipt.sender.key.isdecimal():
                person.lms_user_id = receipt.sender.key
            elif who not in person.aliases:
                person.aliases.append(who)
            vacated.add(who)
            yield f"{name}: {who} is now {person.id}"
    remaining = {who for _, who in load_receipts(course.gradebook)}
    remaining |= {row.student_id for row in course.gradebook.rows(t.submitted_assignment)}
    if gone := [{"who": who} for who in vacated - remaining if people[who].origin != "roster"]:
        with course.gradebook.transaction(writing=True) as db:
            db.execute(t.student.delete().where(t.student.c.id == sa.bindparam("who")), gone)
            db.execute(t.person.delete().where(t.person.c.student == sa.bindparam("who")), gone)
        for row in gone:
            del people[row["who"]]
    save_people(course.gradebook, people.values())


def attempts_folder(course: Course, name: str, student: str) -> Path:
    """Where a student's earlier attempts are kept, out of the grader's sight."""
    return course.root / "attempts" / student / name


def _name(sender: Sender) -> str:
    return sender.key if sender.lms == "plain" else sender.name


def _numbered(student: str, suffix: str) -> str:
    return f"{student[:30]}_{folder_id(suffix)}"


def _has_work(course: Course, name: str, student: str) -> bool:
    assignment = course.gradebook.assignment(name)
    graded = assignment and course.gradebook.standings(assignment, student)
    return bool(graded) or course.path("submitted", name, student).exists()


def _move(course: Course, name: str, old: str, new: str, receipt: Receipt) -> None:
    submitted = t.submitted_assignment
    assignment = sa.select(t.assignment.c.id).filter_by(name=name).scalar_subquery()
    with course.gradebook.transaction(writing=True) as db:
        db.execute(
            submitted.update().filter_by(assignment_id=assignment, student_id=old),
            {"student_id": new},
        )
        for table in (t.result, t.change, t.seen, t.receipt):
            table.create(db, checkfirst=True)
            db.execute(table.update().filter_by(assignment=name, student=old).values(student=new))
        for source, target in zip(
            _folders(course, name, old), _folders(course, name, new), strict=True
        ):
            if source.exists() and not target.exists():
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.move(source, target)
                if source.parent.name == old and not any(source.parent.iterdir()):
                    source.parent.rmdir()
    save_receipts(course.gradebook, name, {new: receipt})


def _folders(course: Course, name: str, student: str) -> list[Path]:
    return [
        attempts_folder(course, name, student),
        course.path("feedback", name, student),
        course.path("autograded", name, student),
        course.path("submitted", name, student),
    ]
