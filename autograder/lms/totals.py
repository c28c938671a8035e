"""Course totals: the homeworks' mean and the exams' marks, weighted as course.toml says."""

import re
from collections.abc import Sequence
from pathlib import Path

from autograder.course.people import Directory
from autograder.course.settings import HOMEWORK
from autograder.errors import UserError
from autograder.lms.export import EXCUSED, Export
from autograder.lms.marks import Markbook, State
from autograder.lms.roster import find_entry, is_identity, points_possible, read_entries
from autograder.lms.sheets import Sheet, heading_key, read_number, read_sheet, spell

# A percentage, EXCUSED, or None where there is no mark.
Share = float | str | None

_HEADING = re.compile(
    r"(?P<title>.*?)\s*(?:[(\[]\s*(?:/|out of|max\.?)?|/|out of)\s*(?P<out_of>\d+(?:[.,]\d+)?)"
    r"\s*(?:marks|points|pts)?[)\]]?",
    re.IGNORECASE,
)
_PADDING = re.compile(r"(exam|examination|marks?|score)+$")


def add_totals(export: Export, book: Markbook, sheets: Sequence[Path]) -> None:
    """Add a percentage for each weight, and the total, to the plain table."""
    weights = {part: weight for part, weight in book.course.settings.weights.items() if weight}
    shares = _exam_shares(export, book, sheets, [part for part in weights if part != HOMEWORK])
    shares[HOMEWORK] = {student: _homework_share(export, student) for student in book.people}
    if unused := [n for n in book.released if n not in {marks.name for marks in export.homeworks}]:
        export.notes.append(f"Not counted, since nobody has handed them in: {', '.join(unused)}")
    place = export.rows[0].index("notes", 3 + len(export.homeworks))
    export.rows[0][place:place] = [*weights, "total"]
    for row, student in zip(export.rows[1:], book.people, strict=True):
        own = {part: shares[part].get(student) for part in weights}
        for part in (part for part, share in own.items() if share is None):
            export.blanks["total", f"no {part} mark"].append(student)
        total = _mean([(share, weights[part]) for part, share in own.items()])
        row[place:place] = [s if isinstance(s, str) else spell(s) for s in (*own.values(), total)]


def _mean(weighted: list[tuple[Share, float]]) -> Share:
    """What is excused gives its weight to the rest, and one missing mark leaves no mean."""
    if any(share is None for share, _ in weighted):
        return None
    counted = [(share, weight) for share, weight in weighted if isinstance(share, float)]
    if not counted:
        return EXCUSED
    return sum(share * weight for share, weight in counted) / sum(weight for _, weight in counted)


def _homework_share(export: Export, student: str) -> Share:
    shares: list[tuple[Share, float]] = []
    for marks in export.homeworks:
        result = marks.results[student]
        if marks.weight and marks.points and result.state is not State.EXCUSED:
            share = None if result.score is None else 100 * result.score / marks.points
            shares.append((share, marks.weight))
    return _mean(shares)


def _exam_shares(
    export: Export, book: Markbook, paths: Sequence[Path], parts: list[str]
) -> dict[str, dict[str, Share]]:
    def part_of(heading: str) -> str | None:
        match = _HEADING.fullmatch(heading.strip())
        keys = [heading_key(text) for text in (heading, match["title"] if match else heading)]
        keys += [_PADDING.sub("", key) for key in keys]
        return next((part for key in keys for part in parts if heading_key(part) == key), None)

    directory = Directory(book.people.values())
    shares: dict[str, dict[str, Share]] = {}
    for path in paths:
        sheet = read_sheet(path, lambda heading: is_identity(heading) or bool(part_of(heading)))
        students = _students(export, sheet, directory)
        for column, heading in enumerate(sheet.header):
            # Canvas adds "Final Score" and the like, which are its own totals.
            possible = points_possible(sheet)
            if not (part := part_of(heading)) or (
                possible and read_number(possible[column]) is None
            ):
                continue
            if part in shares:
                raise UserError(f"{sheet.name}: {heading!r} is a second column for {part}")
            out_of = _out_of(sheet, column, book.course.settings.out_of.get(part))
            export.notes.append(f"{part} is {heading.strip()!r} in {sheet.name}, out of {out_of:g}")
            shares[part] = {}
            for line, student in students.items():
                share = _share(sheet, line, column, out_of)
                if shares[part].setdefault(student, share) != share:
                    raise sheet.error(line, f"{student} has another {part} mark in an earlier row")
    if absent := [part for part in parts if part not in shares]:
        raise UserError(
            f"totals need a column headed {absent[0]}. Add a sheet that has one with --exams,"
            " or change [weights] in course.toml"
        )
    return shares


def _students(export: Export, sheet: Sheet, directory: Directory) -> dict[int, str]:
    students = {}
    for entry in read_entries(sheet):
        if person := find_entry(directory, entry):
            students[entry.line] = person.id
        else:
            who = entry.person.id or entry.person.email or entry.person.name
            export.notes.append(f"{sheet.name}, row {entry.line}: no student has the id '{who}'")
    return students


def _out_of(sheet: Sheet, column: int, configured: float | None) -> float:
    if possible := points_possible(sheet):
        stated = read_number(possible[column])
    else:
        match = _HEADING.fullmatch(sheet.header[column].strip())
        stated = read_number(match["out_of"]) if match else None
    return configured or stated or 100.0


def _share(sheet: Sheet, line: int, column: int, out_of: float) -> Share:
    text = sheet.rows[line][column].strip()
    if heading_key(text) in ("ex", "excused"):
        return EXCUSED
    if heading_key(text) in ("", "na", "abs", "absent"):
        return None
    mark = read_number(text.removesuffix("%"))
    out_of = 100.0 if text.endswith("%") else out_of
    if mark is None or not 0 <= mark <= out_of:
        raise sheet.error(
            line,
            f"{text[:40]!r} under {sheet.header[column]!r} is not EX or a mark from 0 to {out_of:g}."
            " [out_of] in course.toml sets the maximum",
        )
    return 100 * mark / out_of
