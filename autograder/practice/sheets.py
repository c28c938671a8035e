"""A variant as plain records: the sheet that a learner sees, and its solution, kept apart.

Text in them is HTML unless it is called plain. An exam stores them, so it outlives its questions.
"""

import hashlib
from fractions import Fraction
from typing import Literal

import msgspec
import numpy as np

from autograder.practice.bank import Topic
from autograder.practice.typesetting import block, line, plain
from autograder.questions import Part, Question, Variant, tex, wording
from autograder.runtime.comparisons.base import Array
from autograder.runtime.forms import Field, answer_text

_LONG_HEADING, _LONG_HEADINGS = 16, 44  # Characters: of one heading, and of all together.

Entries = dict[str, str]
Layout = Literal["number", "options", "list", "grid"]


class Cell(msgspec.Struct):
    """`name` is the input's, such as `alpha.2.0`. `place` is its headings, in plain text."""

    name: str
    place: str
    optional: bool


class Box(msgspec.Struct):
    """One part of the answer. `spoken` is its label in plain text. Its cells run along the rows."""

    name: str
    label: str
    spoken: str
    layout: Layout
    shape: tuple[int, ...]
    rows: list[str]
    columns: list[str]
    options: tuple[str, ...]
    texts: list[str]
    many: bool
    precision: str
    cells: list[Cell]

    @property
    def field(self) -> Field:
        optional = np.reshape([cell.optional for cell in self.cells], self.shape)
        return Field(
            self.name, "", self.shape, options=self.options, many=self.many, optional=optional
        )


class Sheet(msgspec.Struct):
    topic: str
    topic_title: str
    question: str
    title: str
    kind: str
    points: float
    calculator: bool
    statement: str
    boxes: list[Box]

    @property
    def cells(self) -> list[Cell]:
        return [cell for box in self.boxes for cell in box.cells]


class KeyPart(msgspec.Struct):
    """Enough to mark a part after its question has gone. `values` holds None for NaN."""

    values: list[float | None]
    weight: float
    tolerance: float


class Solution(msgspec.Struct):
    working: str
    answers: Entries
    key: list[KeyPart]
    fingerprint: str


def sheet_of(topic: Topic, question: Question, variant: Variant) -> Sheet:
    return Sheet(
        topic.name,
        topic.title,
        question.name,
        line(question.title),
        question.kind,
        question.points,
        question.calculator,
        block(variant.statement),
        [_box(part) for part in variant.parts],
    )


def solution_of(variant: Variant) -> Solution:
    key = [
        KeyPart(
            [None if np.isnan(x) else float(x) for x in variant.key[part.name].flat],
            part.weight or int(part.field.required.sum()),
            part.tolerance,
        )
        for part in variant.parts
    ]
    answers = spelled(variant, variant.key)
    return Solution(block(variant.working), answers, key, fingerprint(variant))


def fingerprint(variant: Variant) -> str:
    """Return a digest of what a variant asks and of its key."""
    shown = [(f.label, f.shape, f.rows, f.columns, f.options, f.texts) for f in variant.fields]
    # Rounded, because the last digits of a float differ from one machine to the next.
    key = answer_text(variant.fields, {name: x.round(8) for name, x in variant.key.items()})
    return hashlib.sha256(repr((variant.statement, shown, key)).encode()).hexdigest()


def spelled(variant: Variant, values: dict[str, Array]) -> Entries:
    """Return these parts' values as a learner would type them, rounded as the question asks."""
    entries = {}
    for name, array in values.items():
        part = variant.by_name[name]
        for index in np.ndindex(array.shape):
            if not np.isnan(value := float(array[index])):
                entries[cell_name(name, index)] = _spell(part, value)
    return entries


def cell_name(part: str, index: tuple[int, ...]) -> str:
    return ".".join([part, *map(str, index)])


def _spell(part: Part, value: float) -> str:
    if part.field.options:
        return part.field.spell(value)
    if part.decimals is not None:
        return tex(value, part.decimals)
    fraction = Fraction(value).limit_denominator(1000)
    recurring = abs(fraction - value) < 1e-12 < abs(round(value, 8) - value)
    return str(fraction) if recurring else tex(value, 10)


def _box(part: Part) -> Box:
    field = part.field
    cells = [
        Cell(cell_name(field.name, index), _place(field, index), not field.required[index])
        for index in np.ndindex(field.shape)
    ]
    return Box(
        field.name,
        line(field.label),
        plain(field.label),
        _layout(field),
        field.shape,
        list(map(line, field.rows)),
        list(map(line, field.columns)),
        field.options,
        list(map(line, field.texts)),
        field.many,
        wording.precision(part),
        cells,
    )


def _layout(field: Field) -> Layout:
    if not field.shape:
        return "options" if field.options else "number"
    if len(field.shape) == 2 or not field.columns:
        return "grid"
    lengths = [len(plain(heading)) for heading in field.columns]
    crowded = max(lengths) > _LONG_HEADING or sum(lengths) > _LONG_HEADINGS
    return "list" if crowded or field.texts else "grid"


def _place(field: Field, index: tuple[int, ...]) -> str:
    words = []
    if len(index) == 2:
        words.append(plain(field.rows[index[0]]) if field.rows else f"row {index[0] + 1}")
    if index:
        noun = "column" if len(index) == 2 else "entry"
        words.append(
            plain(field.columns[index[-1]]) if field.columns else f"{noun} {index[-1] + 1}"
        )
    return ", ".join(words)
