"""Reading who is who from a sheet: a class list, a Canvas gradebook or a Moodle worksheet."""

import dataclasses
import re
import warnings
from collections import Counter
from collections.abc import Container
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

import dateutil.parser

from autograder.course.people import Directory, Person, folder_id, name_key
from autograder.course.receipts import Sender
from autograder.errors import UserError
from autograder.lms.sheets import Row, Sheet, heading_key, read_sheet
from autograder.runtime.checker import normal_id

# The first of these that a row fills in names the student's folder. The rest are other ids.
_IDS = """
    studentid studentnumber studentno sisuserid idnumber matricnumber matricno matriculationnumber
    sid id username userid login loginid sisloginid netid
""".split()  # noqa: SIM905
_FIELDS = {
    "lms_user_id": ("lmsuserid", "lmsid", "canvasid", "canvasuserid"),
    "email": ("email", "emailaddress", "mail", "studentemail"),
    "first_name": ("firstname", "givenname", "givennames", "forename", "first"),
    "last_name": ("lastname", "surname", "familyname", "last"),
    "name": ("fullname", "name", "studentname"),
    "time": ("lastmodifiedsubmission", "submitted", "submittedat", "submissiontime"),
}
_HEADINGS = {"student", "identifier", *_IDS, *(key for keys in _FIELDS.values() for key in keys)}
_PARTICIPANT = re.compile(r"(\D+ |\D{8,}|[^\x00-\x7f]+)(\d+)")
_WORKSHEET_COLUMNS = 7
_DAY_OR_MONTH = re.compile(r"(?<![\d/.-])(\d{1,2})[/.-](\d{1,2})[/.-]\d{2}")


@dataclass
class Entry:
    """One student's row. `participant` is Moodle's number, which holds for one homework only."""

    line: int
    person: Person
    participant: str = ""


def is_identity(heading: str) -> bool:
    return heading_key(heading) in _HEADINGS


def is_canvas(sheet: Sheet) -> bool:
    start = [heading_key(cell) for cell in sheet.header[:3]]
    ordered = start[:2] == ["student", "id"] or start == ["lastname", "firstname", "id"]
    return ordered and (
        sheet.column("sisuserid", "sisloginid") is not None
        or (sheet.column("section") is not None and points_possible(sheet) is not None)
    )


def points_possible(sheet: Sheet) -> Row | None:
    return next((row for row in sheet.rows.values() if _is_points_row(row)), None)


def is_moodle(sheet: Sheet) -> bool:
    """Recognise a grading worksheet in any language, by the "Participant 12" that starts a row."""
    wide = len(sheet.header) >= _WORKSHEET_COLUMNS and heading_key(sheet.header[0]) not in _IDS[:9]
    return bool(sheet.rows and (wide or sheet.column("identifier") == 0)) and all(
        _PARTICIPANT.fullmatch(row[0].strip()) for row in sheet.rows.values()
    )


def read_entries(sheet: Sheet) -> list[Entry]:
    """Return each student's row. A person's id is empty if the row gives only a name or number."""
    columns = {what: sheet.column(*headings) for what, headings in _FIELDS.items()}
    ids = [column for key in _IDS if (column := sheet.column(key)) is not None]
    canvas, moodle, student = is_canvas(sheet), is_moodle(sheet), sheet.column("student")
    if canvas:
        columns["lms_user_id"] = sheet.column("id")
    if moodle and columns["name"] is None and heading_key(sheet.header[1]) != "status":
        columns["name"] = 1
    if columns["email"] is None:
        columns["email"] = _column_of_addresses(sheet, ids)
    ids = [c for c in ids if c != columns["lms_user_id"] and not (moodle and c == 0)]
    if student is not None:
        spaced = any(" " in row[student].strip() for row in sheet.rows.values())
        if columns["name"] is None and (ids or canvas or spaced):
            columns["name"] = student
        else:
            ids.append(student)
    if not (ids or moodle) and columns["email"] is None and columns["lms_user_id"] is None:
        raise UserError(
            f"{sheet.name} has no column of ids. Head one Student ID, Username or Email"
        )
    entries = []
    for line, row in sheet.rows.items():
        fields = {what: _cell(row, column) for what, column in columns.items()}
        if canvas and (not fields["lms_user_id"] or fields["name"] == "Student, Test"):
            continue
        filled = [cell.strip() for cell in row if cell.strip()]
        alone = len(row) > 1 and ids and filled == [row[ids[0]].strip()]
        if alone and (" " in filled[0] or not heading_key(filled[0])):
            continue  # A remark, such as "Total: 60 students".
        known = [_id(sheet, line, text) for column in ids if (text := _cell(row, column))]
        participant = _PARTICIPANT.fullmatch(row[0].strip()) if moodle else None
        if not _is_points_row(row):
            entries.append(
                Entry(line, _person(known, fields), participant[2] if participant else "")
            )
    return entries


def find_entry(directory: Directory, entry: Entry) -> Person | None:
    """Return the known student that a row is about, going by its ids and never by its name."""
    person = entry.person
    if found := directory.by_lms_id(person.lms_user_id):
        return found
    for text in filter(None, (person.id, *person.aliases, person.email, *person.ids)):
        if (found := directory.by_id(text)) and not _contradicts(found, person, text):
            return found
    return None


@dataclass
class Roster:
    """`participants` holds students by Moodle's number. `times` are by that number or by student."""

    people: dict[str, Person] = field(default_factory=dict)
    participants: dict[str, str] = field(default_factory=dict)
    times: dict[str, datetime] = field(default_factory=dict)
    is_worksheet: bool = False
    skipped: list[str] = field(default_factory=list)

    def time(self, sender: Sender, student: str) -> datetime | None:
        if self.is_worksheet:
            return self.times.get(sender.key) if sender.lms == "Moodle" else None
        return self.times.get(student)


def read_roster(path: Path, known: dict[str, Person]) -> Roster:
    """Read a roster. A student who is `known` already keeps their folder, and gains the new ids."""
    sheet = read_sheet(path, is_identity)
    if not (entries := read_entries(sheet)):
        raise UserError(f"{sheet.name} lists no students")
    directory = Directory(person for person in known.values() if person.origin != "lms")
    roster, times = Roster(is_worksheet=is_moodle(sheet)), _read_times(sheet)
    names = Counter(name_key(entry.person.name) for entry in entries)
    first: dict[str, Entry] = {}
    for entry in entries:
        row, found = entry.person, find_entry(directory, entry)
        if not (found or row.id) and names[name_key(row.name)] == 1:
            namesake = directory.by_name(row.name)
            found = namesake if namesake and not _contradicts(namesake, row, row.name) else None
        person = _merged(found, row) if found else _newcomer(row, directory, first)
        if time := times.get(entry.line):
            roster.times[entry.participant or person.id] = time
        if not person.id:
            if not entry.participant:
                roster.skipped.append(f"{sheet.name}, row {entry.line}: it has no id or email")
            continue
        earlier = first.setdefault(normal_id(person.id), entry)
        if _details(earlier) != _details(entry):
            raise sheet.error(entry.line, f"{person.id} is also the id in row {earlier.line}")
        if not found and person.id in directory.people:
            raise sheet.error(entry.line, f"{person.id} is already the id of another student")
        if earlier is entry:
            roster.people[person.id] = person
        if entry.participant:
            roster.participants[entry.participant] = person.id
    return roster


def _newcomer(row: Person, directory: Directory, taken: Container[str]) -> Person:
    """Choose a new student's folder. The id is empty if the row gives nothing to name it by."""
    person = dataclasses.replace(row, origin="roster")
    if row.id:
        person.id = folder_id(row.id)
        person.aliases = [row.id] * (person.id != row.id) + row.aliases
    elif mailbox := row.email.partition("@")[0]:
        clash = directory.by_id(mailbox) or normal_id(mailbox) in taken
        person.id = folder_id(row.email if clash else mailbox)
    elif row.lms_user_id:
        person.id, person.origin = folder_id(row.lms_user_id), "lms"
    return person


def _is_points_row(row: Row) -> bool:
    return heading_key(row[0]) == "pointspossible"


def _cell(row: Row, column: int | None) -> str:
    return "" if column is None else " ".join(row[column].split())


def _column_of_addresses(sheet: Sheet, ids: list[int]) -> int | None:
    for column in sorted(set(range(len(sheet.header))) - set(ids)):
        cells = [cell for row in sheet.rows.values() if (cell := row[column].strip())]
        distinct = 2 * len(set(cells)) > len(cells)  # Not a tutor's, say.
        if cells and distinct and all(re.fullmatch(r"[^\s@]+@[^\s@]+", cell) for cell in cells):
            return column
    return None


def _id(sheet: Sheet, line: int, text: str) -> str:
    if re.fullmatch(r"\d[.,]\d+E\+?\d+", text, re.IGNORECASE):
        raise sheet.error(
            line, f"a spreadsheet has rounded the id {text}. Format its column as text"
        )
    # These are how people stop a spreadsheet from dropping zeros, and how one writes a number.
    return re.sub(
        r"""^(?:="(.*)"|'(.*)|(\d+)\.0+)$""", lambda match: match[match.lastindex or 0], text
    )


def _person(ids: list[str], fields: dict[str, str]) -> Person:
    first, last = fields["first_name"], fields["last_name"]
    if fields["name"] and not (first and last):
        # A name is split only at a comma, since the family name may come first or last.
        family, _, given = fields["name"].partition(",")
        if first or last:
            first, last = first or fields["name"], last or fields["name"]
        else:
            first, last = given.strip(), family.strip()
    own, *aliases = dict.fromkeys(ids or [""])
    return Person(own, first, last, fields["email"], fields["lms_user_id"], aliases)


def _details(entry: Entry) -> tuple[str, ...]:
    return entry.person.name.casefold(), entry.person.email.casefold(), entry.person.lms_user_id


def _contradicts(found: Person, row: Person, matched: str) -> bool:
    """Tell whether a match is chance: the two have other Canvas ids, or share only a mailbox."""
    if found.lms_user_id and row.lms_user_id:
        return found.lms_user_id != row.lms_user_id
    if matched and matched == row.lms_user_id and matched not in (row.id, *row.aliases):
        return bool(found.name) and sorted(found.name.split()) != sorted(row.name.split())
    exact = {normal_id(text).lstrip("0") for text in (found.id, *found.aliases)} & {
        normal_id(text).lstrip("0") for text in (row.id, *row.aliases) if text
    }
    return (
        not exact
        and bool(found.email and row.email)
        and found.email.casefold() != row.email.casefold()
    )


def _merged(old: Person, new: Person) -> Person:
    named = new if new.name else old
    aliases = [text for text in (*old.aliases, new.id, *new.aliases) if text and text != old.id]
    return Person(
        old.id,
        named.first_name,
        named.last_name,
        new.email or old.email,
        new.lms_user_id or old.lms_user_id,
        list(dict.fromkeys(aliases)),
        "roster",
    )


def _read_times(sheet: Sheet) -> dict[int, datetime]:
    column = sheet.column(*_FIELDS["time"])
    texts = {line: _cell(row, column) for line, row in sheet.rows.items()}
    texts = {line: text for line, text in texts.items() if re.search(r"\d\d", text)}
    pairs = {
        line: (int(match[1]), int(match[2]))
        for line, text in texts.items()
        if (match := _DAY_OR_MONTH.search(text))
    }
    day_first, month_first = (any(pair[i] > 12 for pair in pairs.values()) for i in (0, 1))
    times = {}
    for line, text in texts.items():
        if line in pairs and day_first == month_first and len(set(pairs[line])) == 2:
            raise sheet.error(
                line, f"in '{text}', day or month could come first. Write 2027-02-01 23:59"
            )
        try:
            with warnings.catch_warnings(action="error"):
                # Two defaults give one answer only if the text leaves nothing out.
                (times[line],) = {
                    dateutil.parser.parse(
                        text, default=default, dayfirst=day_first and line in pairs
                    )
                    for default in (datetime(2000, 1, 1, 0), datetime(2004, 3, 3, 3))
                }
        except (ValueError, OverflowError, Warning):
            raise sheet.error(
                line, f"'{text}' is not a date and time such as 2027-02-01 23:59"
            ) from None
    return times
