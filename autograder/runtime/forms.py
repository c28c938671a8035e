"""The boxes of a question, and reading what was typed into them. No answer is held here."""

import contextlib
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from autograder.runtime.comparisons.base import Array
from autograder.runtime.typed import Unreadable, read_number

MAX_ANSWER_LENGTH = 20_000
_BLANKS = ("", "?", "_", "...", "…")
_EMPTY_SET = ("none", "{}", "∅", "empty")


@dataclass(frozen=True)
class Field:
    """One box, a row of boxes or a table. `label`, `rows` and `columns` are Markdown.

    An entry is a number, one of `options`, or with `many` any subset of them. `texts` gives each
    option's wording where it is only a letter. Entries where `optional` is set may stay blank.
    """

    name: str
    label: str
    shape: tuple[int, ...]
    rows: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()
    options: tuple[str, ...] = ()
    texts: tuple[str, ...] = ()
    many: bool = False
    optional: Array | None = None

    @property
    def required(self) -> Array:
        return np.ones(self.shape, bool) if self.optional is None else ~self.optional

    def place(self, index: tuple[int, ...]) -> str:
        """Name an entry, counting from 1 as people do on paper."""
        if len(index) == 2:
            return f"{self.name}, row {index[0] + 1}, column {index[1] + 1}"
        return f"{self.name}, entry {index[0] + 1}" if index else self.name

    def read_entry(self, text: str) -> float:
        """Return the number, the option's index or the subset's bit mask. A blank is NaN."""
        text = text.strip()
        if text in _BLANKS:
            return math.nan
        if not self.options:
            return read_number(text)
        if not self.many:
            return self._option(text)
        members = [] if text.lower() in _EMPTY_SET else re.findall(r"[^\s,;|{}\[\]]+", text)
        return sum(1 << index for index in {self._option(m) for m in members if m != "and"})

    def spell(self, value: float) -> str:
        """Return text that `read_entry` reads as this value."""
        if math.isnan(value):
            return "?"
        if self.many:
            return ", ".join(o for i, o in enumerate(self.options) if int(value) >> i & 1) or "none"
        return self.options[int(value)] if self.options else f"{value + 0.0:.12g}"

    def _option(self, text: str) -> int:
        if text in self.options:
            return self.options.index(text)
        typed = "".join(text.casefold().strip("'\".()").replace("−", "-").split())
        known = ["".join(option.casefold().replace("−", "-").split()) for option in self.options]
        matches = [i for i, option in enumerate(known) if option == typed]
        if not matches and typed.isalpha():
            matches = [i for i, option in enumerate(known) if option.startswith(typed)]
        if len(matches) != 1:
            raise Unreadable(f"'{text[:40]}' is not one of {', '.join(self.options)}")
        return matches[0]


@dataclass
class Reading:
    """The typed values by field, NaN where an entry is blank or unreadable."""

    values: dict[str, Array]
    unreadable: list[str]
    blank: list[str]

    @property
    def problems(self) -> list[str]:
        return self.unreadable + self.blank

    @property
    def empty(self) -> bool:
        return not self.unreadable and all(np.isnan(v).all() for v in self.values.values())


def answer_text(fields: Sequence[Field], values: Mapping[str, Array] | None = None) -> str:
    """Return the values in the typed format, or without them the form to fill in."""
    lines = []
    for field in fields:
        table = np.atleast_2d(values[field.name] if values else np.full(field.shape, np.nan))
        rows = [" | ".join(map(field.spell, row)) for row in table]
        if len(field.shape) == 2:
            lines += [f"{field.name}:", *(f"  {row}" for row in rows)]
        else:
            lines.append(f"{field.name}: {rows[0]}")
    return "\n".join(lines)


def read_answer(fields: Sequence[Field], answer: Any) -> Reading:
    """Read text in the format of `answer_text`, or a mapping from field names to entries."""
    reading = Reading({field.name: np.full(field.shape, np.nan) for field in fields}, [], [])
    try:
        typed = _sections(fields, answer, reading.unreadable)
    except Unreadable as problem:
        reading.unreadable.append(str(problem))
        return reading
    for field in fields:
        values, known = reading.values[field.name], len(reading.unreadable)
        try:
            for index, text in _entries(field, typed.get(field.name), reading.unreadable).items():
                try:
                    values[index] = field.read_entry(text)
                except Unreadable as problem:
                    reading.unreadable.append(f"{field.place(index)}: {problem}")
        except Unreadable as problem:
            reading.unreadable.append(f"{field.name}: {problem}")
        blanks = int((np.isnan(values) & field.required).sum())
        if blanks and len(reading.unreadable) == known:
            count = f"{blanks} of {field.required.sum()} entries are " if field.shape else ""
            reading.blank.append(f"{field.name}: {count}blank")
    return reading


def _sections(fields: Sequence[Field], answer: Any, problems: list[str]) -> dict[str, Any]:
    names = {field.name.casefold(): field.name for field in fields} | {
        f.name: f.name for f in fields
    }

    def field_called(name: str) -> str:
        if found := names.get(name) or names.get(name.casefold()):
            return found
        problems.append(f"'{name[:40]}' is not one of {', '.join(f.name for f in fields)}")
        return ""

    if isinstance(answer, Mapping):
        return {field_called(str(name)): value for name, value in answer.items()}
    if not isinstance(answer, str):
        if answer is None or len(fields) == 1:
            return {fields[0].name: answer}
        raise Unreadable("the answer must be text between triple quotes, as in the form")
    if len(answer) > MAX_ANSWER_LENGTH:
        raise Unreadable(f"an answer may have at most {MAX_ANSWER_LENGTH:,} characters")
    sections: dict[str, str] = {}
    current = fields[0].name if len(fields) == 1 else ""
    for line in answer.splitlines():
        line = line.partition("#")[0].strip()
        if heading := re.fullmatch(r"([^\W\d]\w*)\s*[:=](.*)", line):
            current, line = field_called(heading[1]), heading[2]
            if re.search(r"[^\s?|]", sections.get(current, "")) and current:
                problems.append(f"'{current}' is given twice; the last one counts")
            sections[current] = ""
        sections[current] = f"{sections.get(current, '')}\n{line}"
    return sections


def _entries(field: Field, typed: Any, problems: list[str]) -> dict[tuple[int, ...], str]:
    """Return each entry's text by index. Optional last rows and columns may be left out."""
    if isinstance(typed, np.ndarray):
        typed = typed.tolist()
    if typed is None or (isinstance(typed, str) and typed.strip() in _BLANKS):
        return {}
    if not field.shape:
        return {(): _text(typed)}
    last = np.argwhere(field.required).max(axis=0) + 1
    widths = range(last[-1], field.shape[-1] + 1)
    if len(field.shape) == 1:
        return {(j,): text for j, text in enumerate(_row(field, typed, widths))}
    rows = typed
    if isinstance(typed, str):
        rows = [row for row in re.split(r"\n|\]\s*(?:,\s*)?\[", typed) if row.strip("[], \t")]
        if len(rows) == 1 and field.shape[0] > 1:
            rows = rows[0].split(";")
    if not isinstance(rows, list | tuple) or not last[0] <= len(rows) <= field.shape[0]:
        raise Unreadable(f"give {field.shape[0]} rows, one to a line")
    entries: dict[tuple[int, ...], str] = {}
    for i, row in enumerate(rows):
        try:
            entries |= {(i, j): text for j, text in enumerate(_row(field, row, widths))}
        except Unreadable as problem:
            problems.append(f"{field.name}, row {i + 1}: {problem}")
    return entries


def _row(field: Field, typed: Any, widths: range) -> list[str]:
    splittings = []
    if isinstance(typed, list | tuple):
        splittings = [[_text(entry) for entry in typed]]
    elif isinstance(typed, str):
        text = typed.strip().strip("[],")
        if re.search(r"[|;&\t\n]", text):
            splittings = [re.split(r"[|;&\t\n]", t) for t in (text, text.strip("|;& "))]
        else:
            spaced = re.sub(r" ?([/*^]) ?", r"\1", " ".join(text.split()))
            splittings = [re.split(r",\s", text), spaced.split(), text.split(",")]
            if text.startswith("(") and text.endswith(")") and "," in text:
                splittings.insert(0, text[1:-1].split(","))
    else:
        splittings = [[_text(typed)]]
    fitting = [entries for entries in splittings if len(entries) in widths]
    for entries in fitting:
        with contextlib.suppress(Unreadable):
            list(map(field.read_entry, entries))
            return entries
    if not fitting:
        raise Unreadable(f"give {widths[-1]} entries, with | between them")
    return fitting[0]


def _text(entry: Any) -> str:
    if isinstance(entry, list | tuple | set):
        return ", ".join(map(_text, entry)) or "none"
    return "" if entry is None else str(entry)
