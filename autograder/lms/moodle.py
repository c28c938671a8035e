"""Filling in the grading worksheet of a Moodle assignment."""

import html
import re
from pathlib import Path

from autograder.course.people import Directory
from autograder.course.receipts import load_receipts
from autograder.errors import UserError
from autograder.lms.export import EXCUSED, Export
from autograder.lms.marks import Markbook, Marks
from autograder.lms.roster import find_entry, is_identity, is_moodle, read_entries
from autograder.lms.sheets import Sheet, read_number, read_sheet, spell

_OUR_COMMENTS = "<p>Comments from marking:</p>"


def fill_moodle(book: Markbook, homeworks: list[Marks], template: Path) -> Export:
    """Return the worksheet with its grades filled in. Its participant numbers tell the homework."""
    sheet = read_sheet(template, is_identity)
    if not is_moodle(sheet):
        raise UserError(
            f"{sheet.name} is not a Moodle grading worksheet. Use Download grading worksheet,"
            " on the assignment's submissions page"
        )
    entries = read_entries(sheet)
    senders = {
        receipt.sender.key: (name, student)
        for (name, student), receipt in load_receipts(book.course.gradebook).items()
        if receipt.sender.lms == "Moodle"
    }
    marks = _homework(
        sheet, homeworks, {senders[e.participant][0] for e in entries if e.participant in senders}
    )
    grade, out_of, separator = _grade_column(sheet)
    export, directory = Export([marks]), Directory(book.people.values())
    export.notes.append(f"{marks.name}, out of {marks.points:g}, was scaled to {out_of:g}")
    numbered = {key: student for key, (name, student) in senders.items() if name == marks.name}
    placed = set(numbered.values())
    written = set()
    for entry in entries:
        row, student = sheet.rows[entry.line], numbered.get(entry.participant)
        if student is None:
            person = find_entry(directory, entry)
            # A student whose work came under another number is a namesake, not this row's.
            student = person.id if person and person.id not in placed else None
        if student not in marks.results:
            who = entry.person.name or row[0]
            export.blanks[sheet.name, "nobody of this id has handed anything in"].append(who)
            continue
        assert student
        written.add(student)
        before = row[grade]
        export.fill(row, grade, marks, student, out_of)
        if row[grade] == EXCUSED:
            row[grade] = before
            export.blanks[marks.name, "excused, which a worksheet cannot say"].append(student)
        elif (read_number(row[grade]) or 0) > out_of:
            row[grade] = spell(out_of)
            export.notes.append(
                f"{student} has extra credit past the maximum, which Moodle refuses"
            )
        row[grade] = row[grade].replace(".", separator)
        if (column := sheet.column("feedbackcomments")) is not None:
            row[column] = _with_comments(row[column], marks.results[student].comments)
    export.note_rowless(marks, written, sheet.name)
    export.rows = [sheet.header, *sheet.rows.values()]
    return export


def _homework(sheet: Sheet, homeworks: list[Marks], numbered_for: set[str]) -> Marks:
    fitting = [marks for marks in homeworks if marks.name in numbered_for]
    if numbered_for and not fitting:
        raise UserError(
            f"{sheet.name} is the worksheet of {min(numbered_for)}, not {homeworks[0].name}"
        )
    if len(candidates := fitting or homeworks) > 1:
        raise UserError(
            f"a worksheet is for one homework. Add --homework {candidates[-1].name}, or another"
        )
    return candidates[0]


def _grade_column(sheet: Sheet) -> tuple[int, float, str]:
    """Return the grade's column, its maximum and the decimal separator.

    Headings are translated, but the maximum always follows the grade, and is the same in each row.
    """
    named = sheet.column("maximumgrade")
    for column in reversed(range(2, len(sheet.header))) if named is None else [named]:
        text, *others = {row[column].strip() for row in sheet.rows.values()}
        plausible = named is not None or re.fullmatch(r"\d+[.,]\d+", text)
        if plausible and not others and (out_of := read_number(text)):
            grade = sheet.column("grade")
            return column - 1 if grade is None else grade, out_of, "," if "," in text else "."
    raise UserError(
        f"{sheet.name} gives no one maximum grade. In Moodle, set the grade's type to Point"
    )


def _with_comments(existing: str, comments: list[str]) -> str:
    """Keep what staff typed in Moodle, and replace what an earlier export added."""
    ours = "".join(f"<p>{html.escape(text)}</p>" for text in comments)
    return existing.partition(_OUR_COMMENTS)[0] + (_OUR_COMMENTS + ours if ours else "")
