"""Passing a sheet's entries to the marker, and keeping what it says as a plain record."""

import math

import msgspec
import numpy as np

from autograder.practice.sheets import Entries, Sheet, Solution, cell_name, spelled
from autograder.practice.typesetting import line
from autograder.questions import Part, Variant
from autograder.questions.marking import Status, mark
from autograder.runtime.typed import Unreadable


class NamedSlip(msgspec.Struct):
    name: str
    hint: str


class Result(msgspec.Struct):
    """`statuses` names each cell's `Status`; `expected` is the right answer nearest to this one."""

    fraction: float = 0.0
    statuses: dict[str, str] = {}
    expected: Entries = {}
    slips: list[NamedSlip] = []
    from_stored_key: bool = False

    @property
    def followed(self) -> int:
        return list(self.statuses.values()).count("followed")


def format_problems(sheet: Sheet, entries: Entries) -> tuple[dict[str, str], list[str]]:
    """Return why each unreadable cell is so, and the cells that are blank but must not be."""
    unreadable, blank = {}, []
    for box in sheet.boxes:
        field = box.field
        for cell in box.cells:
            try:
                if math.isnan(field.read_entry(entries.get(cell.name, ""))) and not cell.optional:
                    blank.append(cell.name)
            except Unreadable as problem:
                unreadable[cell.name] = str(problem)
    return unreadable, blank


def result_of(variant: Variant, sheet: Sheet, entries: Entries) -> Result:
    answer = {}
    for box in sheet.boxes:
        typed = np.array([entries.get(cell.name, "") for cell in box.cells], dtype=object)
        answer[box.name] = typed.reshape(box.shape).tolist()
    marking = mark(variant, answer)
    statuses = {
        cell_name(name, index): Status(status).name.lower()
        for name, table in marking.statuses.items()
        for index, status in np.ndenumerate(table)
    }
    slips = [NamedSlip(line(slip.name), line(slip.hint)) for slip in marking.slips]
    return Result(round(marking.fraction, 9), statuses, spelled(variant, marking.key), slips)


def result_from_stored_key(sheet: Sheet, solution: Solution, entries: Entries) -> Result:
    """Mark a question that has changed since it was set. Its rules are code, and were not kept."""
    parts = []
    for box, key in zip(sheet.boxes, solution.key, strict=True):
        values = np.array(key.values, dtype=float).reshape(box.shape)
        answer = Part(box.field, None).decode(values)
        parts.append(Part(box.field, answer, key.weight, within=key.tolerance))
    result = result_of(Variant("", parts, ""), sheet, entries)
    return msgspec.structs.replace(result, expected=solution.answers, from_stored_key=True)
