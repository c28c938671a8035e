"""What the term's commands print."""

from __future__ import annotations

import textwrap
from collections.abc import Iterable, Sequence
from datetime import UTC, tzinfo
from typing import TYPE_CHECKING

from rich.cells import cell_len

from autograder.cli.tables import printable
from autograder.course.folder import Course
from autograder.course.receipts import load_receipts
from autograder.lms.marks import FOR_STAFF, OUTDATED, Markbook, Marks, State
from autograder.lms.moodle.grades import UPLOAD_ORDER
from autograder.lms.sheets import spell
from autograder.lms.status import stages
from autograder.reports.keys import keys_open

if TYPE_CHECKING:
    from autograder.course.disclosure import Disclosure
    from autograder.lms.collect import Collected
    from autograder.lms.export import Export
    from autograder.model.mark import Change

_MOST_NAMED = 10


def print_collected(name: str, outcome: Collected) -> None:
    source = "plain folders or files" if outcome.lms == "plain" else outcome.lms
    counts = {"new": outcome.new, "updated": outcome.replaced, "unchanged": outcome.unchanged}
    lines = [
        f"Collected {name} from {source}: "
        + ", ".join(f"{len(v)} {k}" for k, v in counts.items())
        + "."
    ]
    lines += _groups(
        {
            "Updated, with any earlier attempt kept in attempts/": outcome.replaced,
            "Older than the attempt in hand, so not counted (--force counts them)": outcome.older,
            "Marked LATE by Canvas": outcome.late,
            "Drafts in Moodle, which were never submitted": outcome.drafts,
            "Collected, but matched to nobody on the roster": outcome.strangers,
            "Nothing handed in": outcome.absent,
        }
    )
    lines += outcome.notes
    if outcome.left_out:
        lines += [
            "Not collected:",
            *(f"  {path}: {why}" for path, why in sorted(outcome.left_out.items())),
        ]
    _print([*lines, f"Next: sml grade {name}"] if outcome.new or outcome.replaced else lines)


def export_summary(export: Export, cautions: list[str]) -> list[str]:
    lines = [*export.notes, *cautions]
    lines += _groups(
        {f"Left blank in {column}, {why}": who for (column, why), who in export.blanks.items()}
    )
    lines += _groups(
        {
            f"The LMS's mark stays in {column}, {why}": who
            for (column, why), who in export.kept.items()
        }
        | {f"Replaces the LMS's mark in {column}": who for column, who in export.replaced.items()}
    )
    if any(why == State.MISSING for _, why in export.blanks):
        lines.append("--missing-as-zero gives 0 where nothing was handed in.")
    return list(map(printable, lines))


def print_feedback_notes(
    book: Markbook, marks: Marks, disclosure: Disclosure, wanted: bool
) -> None:
    """`wanted` tells whether the solutions were asked for."""
    groups = {
        f"Left out of the zip until `sml grade {marks.name}` is run": marks.having(*OUTDATED),
    }
    receipts = load_receipts(book.course.gradebook, marks.name).values()
    lines = [UPLOAD_ORDER] if any(receipt.sender.lms == "Moodle" for receipt in receipts) else []
    if disclosure.keys:
        lines.append(
            f"The pages include the keys{' and the solutions' if disclosure.solutions else ''}."
        )
    elif marks.record.release.variants or wanted:
        opens = keys_open(book.calendar, marks.name)
        when = (
            f"after {opens:%Y-%m-%d %H:%M}"
            if opens
            else "once it has closed (see `closes` in docs/settings.md)"
        )
        lines.append(f"The pages have no keys or solutions. They may {when}, or now with --keys.")
    if len(unfinished := marks.having(*FOR_STAFF)) > _MOST_NAMED:
        lines.append(
            f"The pages of {len(unfinished)} students say that marking by hand is unfinished."
        )
    else:
        groups["Their pages say that marking by hand is unfinished"] = unfinished
    _print([*lines, *book.cautions([marks]), *_groups(groups)])


def print_status(book: Markbook) -> None:
    rows = [["Homework", "Due", "Handed in", "Late", "Stage", "Next"]]
    found = list(stages(book))
    for stage in found:
        due, marks = book.calendar.due(stage.homework), stage.marks
        counts = ["", ""]
        if marks and marks.handed_in:
            late = sum(bool(str(result.lateness)) for result in marks.results.values())
            counts = [f"{marks.handed_in} of {len(marks.results)}", str(late)]
        rows.append(
            [
                stage.homework,
                f"{due:%Y-%m-%d %H:%M}" if due else "",
                *counts,
                stage.stage,
                stage.command,
            ]
        )
    homeworks = [stage.marks for stage in found if stage.marks]
    listed = (State.UNREADABLE, State.HELD, State.SET_ASIDE)
    waiting = {f"{m.name}, {state}": m.having(state) for m in homeworks for state in listed}
    notes = [*book.cautions(homeworks), *_groups(waiting)]
    _print(
        [*_table(rows), *[""] * bool(notes), *notes] if found else ["There are no homeworks yet."]
    )


def print_quizzes(course: Course, now: float) -> None:
    from autograder.quizzes.cautions import course_cautions, quiz_cautions
    from autograder.quizzes.results import quiz_points, tries_by_student
    from autograder.quizzes.schedule import all_quizzes

    rows = [["Quiz", "Stage", "Points", "Started by", "Under way", "Answers to mark by hand"]]
    cautions = list(course_cautions(course))
    for quiz in all_quizzes(course):
        by_student = tries_by_student(quiz, now)
        tries = [each for own in by_student.values() for each in own]
        under_way, waiting = sum(t.under_way for t in tries), sum(len(t.waiting) for t in tries)
        counts = (str(count or "") for count in (len(by_student), under_way, waiting))
        rows.append([quiz.name, quiz.stage(now), spell(quiz_points(quiz)), *counts])
        cautions += [f"{quiz.name}: {line}" for line in quiz_cautions(quiz, now)]
    listed = _table(rows) if rows[1:] else ["course.toml has no quiz. See docs/quizzes.md."]
    _print([*listed, *cautions])


def print_log(changes: Sequence[Change], zone: tzinfo) -> None:
    rows = [[f"When ({zone})", "Homework", "Student", "Cell", "Kind", "Change", "By", "Why"]]
    for change in changes:
        inside = "" if change.notebook == change.assignment else change.notebook
        rows.append(
            [
                f"{change.time.replace(tzinfo=UTC).astimezone(zone):%Y-%m-%d %H:%M}",
                change.assignment,
                change.student,
                "/".join(filter(None, (inside, change.cell))),
                change.kind,
                f"{spell(change.old) or 'none'} → {spell(change.new) or 'none'}"
                if change.old != change.new
                else "",
                change.who,
                textwrap.shorten(change.why, 100),
            ]
        )
    _print(_table(rows) if changes else ["No mark has changed."])


def print_table(rows: list[list[str]]) -> None:
    _print(_table(rows))


def _groups(groups: dict[str, list[str]]) -> list[str]:
    return [f"{title}: {', '.join(students)}" for title, students in groups.items() if students]


def _table(rows: list[list[str]]) -> list[str]:
    """Align the columns, without any that is empty."""
    columns = [column for column in zip(*rows, strict=True) if any(column[1:])]
    widths = [max(map(cell_len, column)) + 2 for column in columns]
    return [
        "".join(
            cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)
        ).rstrip()
        for row in zip(*columns, strict=True)
    ]


def _print(lines: Iterable[str]) -> None:
    for line in lines:
        print(printable(line))
