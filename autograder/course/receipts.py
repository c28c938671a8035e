"""What `sml collect` learnt about the attempt that counts, kept where the grader does not look."""

from datetime import datetime
from typing import Literal

import msgspec

from autograder.course import tables as t
from autograder.course.gradebook import Gradebook

Lms = Literal["Canvas", "Moodle", "Blackboard", "plain"]


class Sender(msgspec.Struct, frozen=True):
    """Who a download says handed something in. `key` is the LMS's number, or a login or folder."""

    lms: Lms
    key: str
    name: str = ""


class Receipt(msgspec.Struct):
    """`time` is as the LMS gave it, so one with no zone follows the course's zone.

    `stamp` is what timestamp.txt was given. `rank` grows from one attempt to the next, where the
    LMS has such a number. `label` starts the name of a file that the LMS will take as feedback.
    `provisional` means that the sender matched nobody known.
    """

    sender: Sender
    label: str = ""
    late: bool = False
    rank: int = 0
    time: datetime | None = None
    stamp: datetime | None = None
    digest: str = ""
    provisional: bool = False


_DECODER = msgspec.json.Decoder(Receipt)


def load_receipts(
    gradebook: Gradebook, assignment: str | None = None, student: str | None = None
) -> dict[tuple[str, str], Receipt]:
    """Return receipts by (assignment, student)."""
    rows = gradebook.rows(t.receipt, assignment=assignment, student=student)
    return {(row.assignment, row.student): _DECODER.decode(row.receipt) for row in rows}


def save_receipts(gradebook: Gradebook, assignment: str, receipts: dict[str, Receipt]) -> None:
    rows = [
        {"assignment": assignment, "student": who, "receipt": msgspec.json.encode(receipt).decode()}
        for who, receipt in receipts.items()
    ]
    gradebook.put(t.receipt, rows)
