"""What every answer type provides: a key, a way to mark entries against it, and a view."""

import dataclasses
import functools
import itertools
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from autograder.questions.drift import Nudge
from autograder.runtime.comparisons.base import Array
from autograder.runtime.fields.base import Field, Index, indices

Rule = Callable[..., Any]
Values = dict[str, Array]


class EntryStatus:
    """Plain integers, since NumPy takes several times as long to compare an array with an enum."""

    BLANK = 0
    WRONG = 1
    PARTLY = 2
    FOLLOWED = 3  # Not the key, but what the student's own earlier entries lead to.
    RIGHT = 4


STATUS_NAMES = ("blank", "wrong", "partly", "followed", "right")


def falls_short(statuses: Array) -> Array:
    """Return which entries are filled in, and neither right nor followed through."""
    return (statuses == EntryStatus.WRONG) | (statuses == EntryStatus.PARTLY)


@dataclass
class Response:
    """What a student gave for one part, and the right answer that is nearest to it.

    `slips` holds what the known slips give for this part.
    """

    part: "Part"
    values: Array
    texts: dict[Index, str]
    key: Array
    slips: list[Array]

    @functools.cached_property
    def known_slip(self) -> bool:
        """Whether it is what a known slip gives, so that it cannot pass for rounding."""
        if not (self.texts and self.slips):
            return False
        agreeing = self.part.agree(self.values, np.array([self.key, *self.slips]))
        is_right, *is_slip = (all(entries.flat) for entries in agreeing)
        matched = itertools.compress(self.slips, is_slip)
        return not is_right and any(self.part.distinct(x, self.key) for x in matched)


@dataclass(frozen=True)
class View:
    """What a student is told about a part, in a notebook, a terminal, the app or on paper.

    `entry` says what one box takes, `precision` how closely it is marked, and `credit` how part
    marks are earned: all in plain text. `options` are labels to pick from, and `texts` their
    wording in Markdown.
    """

    entry: str = ""
    precision: str = ""
    credit: str = ""
    options: tuple[str, ...] = ()
    texts: tuple[str, ...] = ()


@dataclass(frozen=True)
class Part:
    """One part of a question. `key` is in the author's own terms.

    The rules `follows`, `step` and `nearest` receive the student's parts by parameter name.
    The defaults suit a type whose entries are compared one by one, and share the marks equally.
    """

    # Right entries of this type earn nothing if luck is at least this likely to do as well.
    guess_from: ClassVar[float] = 1.0
    # Whether matching another variant's key is a sign of copying. An honest slip in a formula can.
    shows_copying: ClassVar[bool] = True

    field: Field
    key: Any
    weight: float | None = None
    follows: Rule | None = None
    step: Rule | None = None
    backwards: bool = False
    nearest: Rule | None = None

    @functools.cached_property
    def name(self) -> str:
        return self.field.name

    @functools.cached_property
    def share(self) -> float:
        """The part's weight among the parts of its question."""
        return self.weight or int(np.count_nonzero(self.field.required))

    # Between the author's terms and an array of entries.

    def encode(self, value: Any) -> Array:
        """Turn a key, a slip or a rule's result into entries such as the field reads."""
        given = np.asarray(value, dtype=object)
        values = np.empty(given.shape, dtype=object)
        for index in indices(self.field.filled(given)):
            values[index] = self.field.parse(str(given[index]))
        return values

    def decode(self, values: Array) -> Any:
        """Return entries as a rule receives them."""
        return values.tolist()

    def attributes(self) -> dict[str, Any]:
        """Return the plain data that rebuilds this part without its rules, which are code."""
        attributes = {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}
        return {name: value for name, value in attributes.items() if not callable(value)}

    # Marking.

    def same(self, entry: Any, target: Any) -> bool:
        return bool(entry == target)

    def agree(self, values: Array, target: Array) -> Array:
        """Return which entries count as the target's. A blank agrees with nothing."""
        if values.shape != target.shape:
            values, target = np.broadcast_arrays(values, target)
        agreeing = np.zeros(values.shape, bool)
        for index in indices(self.field.filled(values) & self.field.filled(target)):
            agreeing[index] = self.same(values[index], target[index])
        return agreeing

    def resemble(self, values: Array, slipped: Array) -> Array:
        """Return which entries are close enough to a known slip's for it to be named."""
        return self.agree(values, slipped)

    def shows(self, values: Array, slipped: Array) -> bool:
        """Tell whether every required entry resembles a known slip's."""
        return all(self.resemble(values, slipped)[self.field.required].flat)

    def compare(self, response: Response) -> Array:
        """Return each entry's `EntryStatus` against the key alone."""
        statuses = self.field.filled(response.values).astype(int)  # BLANK or WRONG.
        statuses[self.agree(response.values, response.key)] = EntryStatus.RIGHT
        return statuses

    def carried(self, response: Response, result: Array, slipped: bool) -> Array:
        """Return which entries are a rule's result. `slipped` says that it started from a slip."""
        return self.agree(response.values, result)

    def drifted(
        self, response: Response, result: Array, nudges: Iterable[Nudge], slipped: bool
    ) -> Array:
        """Return which entries are a rule's result, had its numbers been rounded otherwise.

        Each nudge is costly, and is worked out only when it is taken.
        """
        moved = (x for nudge in nudges for x in (nudge.lower, nudge.higher))
        results = [result, *moved] if slipped else [result]
        return np.any([self.agree(response.values, x) for x in results], axis=0)

    def count_mistakes(self, values: Array, statuses: Array) -> int:
        return sum(x < EntryStatus.FOLLOWED for x in statuses[self.field.required].tolist())

    def chance(self, entry: Any) -> float:
        """Return how likely a student who guessed this entry was to be right."""
        return 0.0

    def score(self, response: Response, statuses: Array) -> float:
        """Return the fraction of this part's marks that entries with these statuses earn."""
        entries = zip(statuses.ravel().tolist(), self.field.required.flat, strict=True)
        counted = [status for status, needed in entries if needed or status != EntryStatus.BLANK]
        return sum(status >= EntryStatus.FOLLOWED for status in counted) / len(counted)

    def explain(self, response: Response, statuses: Array) -> list[str]:
        """Return plain sentences on marks that were lost, where the signs do not say it all."""
        return []

    # Drawing a fair variant.

    def flaw(self, key: Array) -> str | None:
        """Say why this key would make a poor question, if it would."""
        return None

    def defined(self, values: Array) -> bool:
        return all(self.field.filled(values)[self.field.required].flat)

    def distinct(self, first: Array, second: Array) -> bool:
        """Tell whether no answer could be taken for both of these."""
        given = self.field.filled(first) & self.field.filled(second)
        return any((given & ~self.agree(first, second)).flat)

    # Showing.

    def view(self) -> View:
        raise NotImplementedError

    def scheme(self, points: float) -> list[str]:
        """Return sentences, in Markdown, that tell a marker on paper how to give these points."""
        view, count = self.view(), int(self.field.required.sum())
        sentences = [f"{x[0].upper()}{x[1:]}." for x in (view.credit, view.precision) if x]
        if count > 1 and not view.credit:
            sentences.insert(0, f"Each entry earns {points / count:.3g}.")
        if count < self.field.required.size:
            sentences.append("A dashed box that is filled in takes an equal share with the rest.")
        return sentences

    def spell_briefly(self, entry: Any) -> str:
        """Return a slip's entry, as closely as a marker needs to recognise it."""
        return self.spell(entry)

    def spell(self, entry: Any) -> str:
        """Return an entry as a student would type it."""
        return self.field.spell(entry)

    def show(self, entry: Any) -> str:
        """Return a student's entry as Markdown that is safe in a table."""
        return self.field.spell(entry)

    def show_key(self, index: Index) -> str:
        return self.show(self.encode(self.key)[index])
