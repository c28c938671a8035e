"""A student's marks for one homework. They are derived, so they cannot be stale unawares."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta

import msgspec

from autograder.model.mark import Mark
from autograder.model.release import Item, Release
from autograder.model.result import ItemResult, Note, Result
from autograder.model.rubric import Scoring

_MAX_NAMED = 30


class Line(msgspec.Struct, frozen=True):
    """One item: what grading found in the `attempt`, and the latest mark that a person gave."""

    item: Item
    attempt: str
    found: ItemResult
    mark: Mark | None = None

    @property
    def stale(self) -> bool:
        """Whether a later release marks the item otherwise."""
        return self.found.basis != self.item.basis

    @property
    def set_aside(self) -> str:
        """Say why a person's mark no longer counts, if that is so."""
        mark = self.mark
        if not (mark and mark.decides):
            return ""
        if not mark.attempt:
            return "it has to be confirmed"
        if mark.attempt != self.attempt and not (mark.answer and mark.answer == self.found.answer):
            return "the answer has changed"
        if mark.points != self.item.points:
            return f"the points have changed from {mark.points:g} to {self.item.points:g}"
        return ""

    @property
    def auto(self) -> float | None:
        return self.found.score

    @property
    def manual(self) -> float | None:
        return self.mark.score if self.mark and not self.set_aside else None

    @property
    def extra(self) -> float | None:
        return self.mark.extra if self.mark and not self.set_aside else None

    @property
    def scoring(self) -> Scoring | None:
        return self.mark.scoring if self.mark and not self.set_aside else None

    @property
    def comment(self) -> str:
        return self.mark.comment if self.mark else ""

    @property
    def waiting(self) -> bool:
        return bool(self.set_aside) or (self.manual is None and self.auto is None)

    @property
    def score(self) -> float:
        return ((self.auto if self.manual is None else self.manual) or 0.0) + (self.extra or 0.0)


def lines_of(release: Release, result: Result, marks: Mapping[str, Mark]) -> list[Line]:
    """`marks` holds the latest for each item."""
    return [
        Line(item, result.attempt, result.items.get(item.id) or ItemResult(), marks.get(item.id))
        for item in release.items
    ]


def with_groups_marks(lines: list[Line], others: Collection[Mapping[str, Mark]]) -> list[Line]:
    """Give a member of a group the marks that only the `others` have. If they differ, it waits."""
    shared = []
    for line in lines:
        given = [
            msgspec.structs.replace(line, mark=marks[line.item.id])
            for marks in others
            if line.item.id in marks
        ]
        decided = [other for other in given if other.mark and other.mark.decides]
        current = [other for other in decided if not other.set_aside]
        if line.mark and line.mark.decides and not (line.set_aside and current):
            shared.append(line)
        elif len({(other.manual, other.extra or 0.0) for other in current}) > 1:
            assert current[0].mark
            unconfirmed = replace(current[0].mark, attempt="", comment="")
            shared.append(msgspec.structs.replace(line, mark=unconfirmed))
        else:
            shared.append(
                next(iter(current or decided), line if line.mark or not given else given[0])
            )
    return shared


@dataclass
class Standing:
    """Times are UTC. `penalties` are by notebook, and `comments` by the `item_id` of their cell.

    `alerts` name classmates, so they are for staff only.
    """

    student: str
    result: Result
    lines: list[Line]
    timestamp: datetime | None = None
    extension: timedelta | None = None
    penalties: dict[str, float] = field(default_factory=dict)
    comments: dict[str, str] = field(default_factory=dict)
    alerts: list[str] = field(default_factory=list)

    @property
    def score(self) -> float:
        """The sum of the marks, before any penalty."""
        return sum(line.score for line in self.lines)

    @property
    def waiting(self) -> bool:
        return any(line.waiting for line in self.lines)

    @property
    def stale(self) -> bool:
        return any(line.stale for line in self.lines)

    @property
    def notes(self) -> list[Note]:
        return list(
            dict.fromkeys(note for name in self.result.notebooks for note in self.notes_on(name))
        )

    def notes_on(self, notebook: str) -> list[Note]:
        """Return the grader's notes, and one for each item that waits for a reason."""
        found = self.result.notebooks.get(notebook)
        notes = list(found.notes) if found else []
        for line in (line for line in self.lines if line.item.notebook == notebook):
            if line.mark and line.set_aside:
                given = (line.mark.score or 0.0) + (line.mark.extra or 0.0)
                text = f"The manual mark of {given:g} for {line.item.label} needs another look"
                notes.append(Note(f"{text}: {line.set_aside}.", True))
            elif line.waiting and line.found.hold:
                notes.append(Note(f"{line.item.label} is held for staff. {line.found.hold}", True))
        return notes

    @property
    def attention(self) -> list[str]:
        return [*(note.text for note in self.notes if note.attention), *self.alerts]


def cross_check(
    standings: Collection[Standing],
    results: Mapping[str, Result],
    teammates: Mapping[str, Collection[str]],
) -> None:
    """Add the alerts that only the class's `results` show: a shared id, and whose key was copied."""
    typed, having = defaultdict(list), defaultdict(list)
    for student, result in results.items():
        typed[result.typed_id].append(student)
        for item, found in result.items.items():
            having[item, found.problem].append(student)
    for standing in standings:
        own, entered = (
            {standing.student, *teammates.get(standing.student, ())},
            standing.result.typed_id,
        )
        if entered and (others := [who for who in typed[entered] if who not in own]):
            standing.alerts.append(
                f"The id {entered[:60]} is also in the notebook of {_named(others)}."
            )
        for line in (line for line in standing.lines if line.found.copied):
            holders = [
                who for problem in line.found.copied for who in having[line.item.id, problem]
            ]
            standing.alerts.append(
                f"The answer to {line.item.label} is the key of another variant, which was set to "
                f"{_named(holders) or 'nobody who has handed in'}."
            )


def _named(students: list[str]) -> str:
    more = f" and {len(students) - _MAX_NAMED} more" if len(students) > _MAX_NAMED else ""
    return ", ".join(students[:_MAX_NAMED]) + more
