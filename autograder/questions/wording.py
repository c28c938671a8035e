"""What a student reads about a variant: its statement, the marking and the worked solution."""

import functools
import re
from collections.abc import Callable

import numpy as np

from autograder.markup import html_by_outline, output_html, to_text
from autograder.markup.outputs import with_stand_ins, with_style
from autograder.questions.answers.base import EntryStatus, Part
from autograder.questions.marking import Marking
from autograder.questions.model import Question, Variant
from autograder.questions.writing import table
from autograder.runtime.display import Message, Status, card
from autograder.runtime.echoes import with_echoes
from autograder.runtime.fields.base import Index

_SIGNS = {
    EntryStatus.WRONG: "✗",
    EntryStatus.PARTLY: "◐",
    EntryStatus.FOLLOWED: "↻",
    EntryStatus.RIGHT: "✓",
}


def statement(question: Question, variant: Variant) -> str:
    """Return the statement as Markdown, without the boxes."""
    return variant.statement + ("\n\nA calculator is needed." if question.calculator else "")


def typed_statement(question: Question, variant: Variant) -> Message:
    """Return the statement and what to type for each part, for a notebook or a terminal."""
    text, html = _passage(statement(question, variant))
    texts, htmls = zip(*map(_what_to_type, variant.parts), strict=True)
    return _message(
        "\n".join([text, "", "To answer:", "", *texts]),
        f"{html}<p>To answer:</p>\n<ul>\n{''.join(htmls)}</ul>\n",
    )


def _what_to_type(part: Part) -> tuple[str, str]:
    """Return an item of a list, as text and HTML. Variants share its lines, but not their order."""
    field, view = part.field, part.view()
    notes = []
    if len(field.shape) == 2:
        notes.append(f"{field.shape[0]} rows" + _listed(field.rows))
    if field.shape:
        noun = "columns" if len(field.shape) == 2 else "entries"
        notes.append(f"{field.shape[-1]} {noun}" + _listed(field.columns))
    notes += filter(None, [view.entry, view.precision, view.credit])
    text, html = _line(f"`{field.name}`: {field.label} *({'; '.join(notes)})*")
    if options := list(zip(view.options, map(_line, view.texts), strict=False)):
        text += "".join(f"\n  - {option}: {said[0]}" for option, said in options)
        items = (f"<li>{_line(f'**{option}**')[1]}: {said[1]}</li>\n" for option, said in options)
        html += f"\n<ul>\n{''.join(items)}</ul>\n"
    return f"- {text}", f"<li>{html}</li>\n"


def key_tables(variant: Variant) -> str:
    """Return the key as Markdown."""
    return "\n\n".join(_table(part, part.show_key) for part in variant.parts if part.share)


def solution(variant: Variant) -> str:
    """Return the worked solution as Markdown. It ends in the key."""
    return f"{variant.working}\n\n**Answer**\n\n{key_tables(variant)}"


def typed_solution(variant: Variant) -> Message:
    return _message(*_passage(solution(variant)))


def remarks(marking: Marking) -> list[str]:
    """Return the sentences that go with a mark, as Markdown."""
    lines = [f"Likely cause: {slip.name}. {slip.hint}" for slip in marking.slips]
    if followed := marking.followed:
        entries = (
            "1 later entry (↻) follows" if followed == 1 else f"{followed} later entries (↻) follow"
        )
        lines.append(f"Follow-through: {entries} correctly from your own slip, at no further cost.")
    return lines


def feedback(name: str, points: float, variant: Variant, marking: Marking) -> Message:
    """Return the mark, the named slips, and the student's entries with a sign on each."""
    if marking.reading.empty:
        return card(Status.TODO, f"{name}: not answered", [])
    headline = f"{name}: {round(points * marking.fraction, 2):g} of {points:g} points"
    if marking.fraction == 1:
        # Lines of working earn nothing, so they can hold a slip even then.
        notes = [note for p in variant.parts if not p.share for note in marking.parts[p.name].notes]
        return with_echoes(card(Status.PASSED, headline, notes), variant.fields, marking.reading)
    shown = [part for part in variant.parts if part.share or marking.reading.texts[part.name]]
    tables = [_marked_table(part, marking) for part in shown]
    markdown = "\n\n".join([*remarks(marking), *tables])
    status = Status.PARTLY if marking.fraction else Status.FAILED
    message = card(status, headline, marking.reading.problems, output_html(markdown))
    indented = "\n".join(f"  {line}".rstrip() for line in to_text(markdown).splitlines())
    return Message(f"{message.text}\n{indented}", message.html, status, tuple(marking.reasons))


def _listed(headings: tuple[str, ...]) -> str:
    telling = headings and headings[0] not in ("row 1", "column 1")
    separator = "; " if any("," in heading for heading in headings) else ", "
    return f": {separator.join(headings)}" if telling else ""


def _marked_table(part: Part, marking: Marking) -> str:
    marked = marking.parts[part.name]

    def entry(index: Index) -> str:
        if marked.statuses[index] == EntryStatus.BLANK:
            return "?"
        shown = part.show(marking.reading.values[part.name][index])
        sign = _SIGNS[marked.statuses[index]]
        return f"{shown} {sign} (no mark)" if marked.withheld[index] else f"{shown} {sign}"

    return "\n\n".join([_table(part, entry).rstrip(), *map(_as_markdown, marked.notes)])


def _as_markdown(text: str) -> str:
    return re.sub(r"[\\`*_$<>\[\]&|~]", r"\\\g<0>", text)


def _table(part: Part, entry: Callable[[Index], str]) -> str:
    field = part.field
    lead = field.label if field.label.endswith("?") else f"{field.label}:"
    cells = [entry(index) for index in np.ndindex(field.shape)]
    if not field.shape:
        return f"{lead} {cells[0]}"
    grid = np.array(cells, dtype=object).reshape(-1, field.shape[-1])
    return f"{lead}{table(grid, field.rows, field.columns)}"


@functools.lru_cache(maxsize=256)
def _passage(markdown: str) -> tuple[str, str]:
    """Return it as text and as HTML. The variants of a derivation share a few statements."""
    return to_text(markdown), with_stand_ins(html_by_outline(f"{markdown}\n\n"))


@functools.lru_cache(maxsize=2048)
def _line(markdown: str) -> tuple[str, str]:
    return to_text(markdown), with_stand_ins(html_by_outline(markdown, inline=True))


def _message(text: str, html: str) -> Message:
    return Message(text, f'<div class="sml-question tex2jax_ignore">{with_style(html)}</div>')
