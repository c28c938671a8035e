"""Marking an answer.

An entry earns its marks if it is right, or follows from the student's own earlier entries, unless
guessing would explain the answer as a whole.
"""

import functools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from autograder.markup import to_text
from autograder.questions.answers.base import EntryStatus, Part, Response, Values
from autograder.questions.answers.number import NumberPart
from autograder.questions.following import Follower
from autograder.questions.guessing import count_mistakes, find_guesswork
from autograder.questions.model import Slip, Variant
from autograder.questions.slips import recognise
from autograder.runtime.comparisons.base import Array
from autograder.runtime.forms import Reading, read_answer

GUESSED = "Right entries earn nothing, since guessing would do as well as this answer."
NO_WORK_SHOWN = (
    "There is no follow-through, since the wrong entries and those that follow from them could"
    " have been given without working on your question's numbers."
)
MIXED_ANSWERS = (
    "An entry matches the key but earns nothing, since your other entries belong to another right"
    " answer, with a different sign, scale or choice."
)


@dataclass
class PartMarking:
    """`withheld` marks right entries that earn nothing.

    `follows` marks the entries that follow from a slip, whether or not they earn marks for it.
    """

    fraction: float
    statuses: Array
    withheld: Array
    follows: Array
    _explain: Callable[[], list[str]] = field(repr=False, compare=False)

    @functools.cached_property
    def notes(self) -> list[str]:
        """Plain sentences on why marks were lost. Finding a cause can cost more than marking."""
        with np.errstate(all="ignore"):
            return self._explain()


@dataclass
class Marking:
    """`key` is the right answer nearest to this one. A known slip is one of the `mistakes`."""

    fraction: float
    reading: Reading
    key: Values
    parts: dict[str, PartMarking]
    slips: list[Slip]
    mistakes: int

    @property
    def statuses(self) -> Values:
        """An `EntryStatus` for each entry, by part."""
        return {name: part.statuses for name, part in self.parts.items()}

    @property
    def followed(self) -> int:
        """How many entries earn their marks by follow-through."""
        return sum(
            p.statuses.ravel().tolist().count(EntryStatus.FOLLOWED) for p in self.parts.values()
        )

    @property
    def reasons(self) -> list[str]:
        """Why marks were lost, in plain sentences. There are none if no mark was."""
        if self.fraction == 1:
            return []
        if self.reading.empty:
            return ["Not answered."]
        reasons = [f"{problem}." for problem in self.reading.problems]
        reasons += [f"Likely cause: {to_text(slip.name).strip()}." for slip in self.slips]
        for name, part in self.parts.items():
            if wrong := int((part.statuses == EntryStatus.WRONG).sum()):
                verb = "is" if wrong == 1 else "are"
                count = f"{wrong} of {part.statuses.size} entries {verb} " * bool(
                    part.statuses.ndim
                )
                reasons.append(f"{name}: {count}wrong.")
            reasons += part.notes
        return list(dict.fromkeys(reasons))


def mark(variant: Variant, answer: Any, *, no_follow_through: str = "") -> Marking:
    """Mark typed text, or a mapping from part names to entries.

    To deny all follow-through, give the reason as a sentence. It is shown where that costs marks.
    """
    reading = read_answer(variant.fields, answer)
    keys = _right_answers_near(variant, reading.values)
    markings = (_mark_against(variant, reading, key, no_follow_through) for key in keys)
    with np.errstate(all="ignore"):  # A student may type numbers that overflow.
        return max(markings, key=lambda marking: round(marking.fraction, 9))


def _right_answers_near(variant: Variant, values: Values) -> Iterator[Values]:
    """Yield the right answer nearest to the whole, and the one that its first free choice sets.

    What was carried on from a slip can make the wrong one of two signs look the nearer.
    """
    nearest = variant.right_answer_near(values)
    yield nearest
    free = [part for part in variant.parts if part.nearest]
    if len(free) > 1:
        first = variant.right_answer_near(values | {p.name: p.field.blank() for p in free[1:]})
        if any(part.distinct(first[part.name], nearest[part.name]) for part in free):
            yield first


def _mark_against(
    variant: Variant, reading: Reading, key: Values, no_follow_through: str
) -> Marking:
    responses = {part.name: _response(variant, part, reading, key) for part in variant.parts}
    compared = {part.name: part.compare(responses[part.name]) for part in variant.parts}
    statuses, followed, slips = compared, {}, {}
    if amiss := {name for name, status in compared.items() if not _is_right_or_blank(status)}:
        statuses = {name: status.copy() for name, status in compared.items()}
        follower = Follower(variant, responses, statuses)
        follower.follow_all(amiss)
        followed, slips = follower.followed, recognise(variant, reading.values, statuses, amiss)

    mistakes = count_mistakes(variant.parts, reading.values, statuses, slips)
    guesswork = find_guesswork(variant.parts, reading.values, statuses, followed, slips, mistakes)
    if guesswork.follow_through:
        no_follow_through = no_follow_through or NO_WORK_SHOWN

    parts = {}
    for part in variant.parts:
        name, guessed = part.name, part.field.kind in guesswork.kinds
        if name in amiss or guessed:
            steps = compared[name], statuses[name]
            parts[name] = _settled(
                part, responses[name], variant.key[name], *steps, no_follow_through, guessed
            )
        else:
            parts[name] = _as_compared(part, responses[name], compared[name])
    earned = sum(part.share * parts[part.name].fraction for part in variant.parts)
    fraction = earned / sum(part.share for part in variant.parts)
    return Marking(float(fraction), reading, key, parts, list(slips), mistakes)


def _is_right_or_blank(statuses: Array) -> bool:
    return set(statuses.ravel().tolist()) <= {EntryStatus.RIGHT, EntryStatus.BLANK}


def _as_compared(part: Part, response: Response, status: Array) -> PartMarking:
    none = np.zeros(status.shape, bool)
    explain = functools.partial(part.explain, response, status)
    return PartMarking(part.score(response, status), status, none, none, explain)


def _settled(
    part: Part,
    response: Response,
    own_key: Array,
    compared: Array,
    status: Array,
    no_follow_through: str,
    guessed: bool,
) -> PartMarking:
    """Mark a part whose entries were `compared` with the key, and have this `status` once followed."""
    before, after = [], []
    follows = np.asarray((status == EntryStatus.FOLLOWED) & (status != compared))
    if no_follow_through and follows.any():
        status, before = np.where(follows, compared, status), [no_follow_through]
    withheld, earning, shown = np.zeros(status.shape, bool), status, status
    if guessed and np.count_nonzero(withheld := status == EntryStatus.RIGHT):
        earning = np.where(withheld, EntryStatus.WRONG, status)
        after.append(GUESSED)
    if response.key is not own_key:
        mixed = (status == EntryStatus.WRONG) & part.agree(response.values, own_key)
        if np.count_nonzero(mixed):
            withheld, shown = withheld | mixed, np.where(mixed, EntryStatus.RIGHT, status)
            after.append(MIXED_ANSWERS)

    def explain() -> list[str]:
        return [*before, *part.explain(response, status), *after]

    return PartMarking(part.score(response, earning), shown, np.asarray(withheld), follows, explain)


def _response(variant: Variant, part: Part, reading: Reading, key: Values) -> Response:
    values, right, texts = reading.values[part.name], key[part.name], reading.texts[part.name]
    # Only a number can pass for rounded.
    slips = variant.slipped_parts[part.name] if isinstance(part, NumberPart) else []
    return Response(part, values, texts, right, slips)
