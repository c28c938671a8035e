"""A question type, and the variant that it draws from a seed."""

import copy
import functools
import itertools
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from autograder.errors import UserError
from autograder.questions.answers.base import Part, Rule, Values
from autograder.questions.answers.number import NumberPart
from autograder.questions.links import Link, links_of
from autograder.questions.rules import parameter_names
from autograder.runtime.comparisons.base import Array
from autograder.runtime.fields.base import Field
from autograder.runtime.forms import answer_text

Kind = Literal["hand", "concept", "derivation", "proof", "example"]
_MAX_DRAWS = 2000
_SAMPLES = 5


class Slip:
    """A named mistake, with the answer that it gives to one or more parts."""

    def __init__(self, name: str, hint: str, /, **answers: Any) -> None:
        self.name, self.hint, self.answers = name, hint, answers


class _WrittenWhenRead:
    """A field that is given text, or a function that writes the text, and is read as text."""

    def __get__(self, variant: "Variant | None", owner: type) -> str:
        if variant is None:
            raise AttributeError("it has no default")
        if callable(text := vars(variant)["_working"]):
            text = vars(variant)["_working"] = text()
        return text

    def __set__(self, variant: "Variant", text: str | Callable[[], str]) -> None:
        vars(variant)["_working"] = text


@dataclass(frozen=True)
class Variant:
    """One set of numbers. `statement` and `working` are Markdown, with maths and figures.

    Releasing and marking never read the working, so a slow one may be given as a function.
    `question` is filled in when it is drawn.
    """

    statement: str
    parts: list[Part]
    working: _WrittenWhenRead = _WrittenWhenRead()
    slips: list[Slip] = field(default_factory=list)
    question: "Question | None" = field(default=None, repr=False, compare=False)

    def drawn_for(self, question: "Question") -> "Variant":
        """Return a copy that knows its question, and keeps all that has been worked out."""
        variant = copy.copy(self)
        object.__setattr__(variant, "question", question)
        return variant

    @property
    def fields(self) -> list[Field]:
        return [part.field for part in self.parts]

    @functools.cached_property
    def by_name(self) -> dict[str, Part]:
        return {part.name: part for part in self.parts}

    @functools.cached_property
    def key(self) -> Values:
        return {part.name: part.encode(part.key) for part in self.parts}

    @functools.cached_property
    def key_text(self) -> str:
        """The key, as a student would type it."""
        return answer_text(self.fields, self.key)

    @functools.cached_property
    def form(self) -> str:
        """The text to fill in."""
        return answer_text(self.fields)

    @functools.cached_property
    def slipped_parts(self) -> dict[str, list[Array]]:
        """By part, the entries of each slip that answers it."""
        slipped = [self.values_of(slip) for slip in self.slips]
        return {name: [each[name] for each in slipped if name in each] for name in self.by_name}

    @functools.cached_property
    def links(self) -> list[Link]:
        return list(links_of(self.parts))

    @functools.cached_property
    def _slipped(self) -> dict[Slip, Values]:
        return {}

    def values_of(self, slip: Slip) -> Values:
        """Return the entries that a slip gives. Like the key's, they must not be changed."""
        if slip not in self._slipped:
            self._slipped[slip] = self._encoded(slip)
        return self._slipped[slip]

    def _encoded(self, slip: Slip) -> Values:
        if unknown := slip.answers.keys() - self.by_name.keys():
            raise UserError(f"the slip '{slip.name}' answers {min(unknown)}, which is not a part")
        values = {name: self.by_name[name].encode(value) for name, value in slip.answers.items()}
        for name, array in values.items():
            if array.shape != self.key[name].shape:
                raise UserError(f"the slip '{slip.name}' gives {name} the shape {array.shape}")
        return values

    def right_answer_near(self, values: Values) -> Values:
        """Return the key, with each free choice (a sign, a basis, a tie) made as `values` has."""
        key = dict(self.key)
        for part, rule, sources in self._free_choices:
            with np.errstate(all="ignore"):
                nearest = rule(*(source.decode(values[source.name]) for source in sources))
            key[part.name] = part.encode(nearest)
        return key

    @functools.cached_property
    def _free_choices(self) -> list[tuple[Part, Rule, list[Part]]]:
        """Each part that has a `nearest` rule, with the rule and the parts that it asks for."""
        return [
            (p, rule, [p if n == "yours" else self.by_name[n] for n in parameter_names(rule)])
            for p in self.parts
            if (rule := p.nearest)
        ]

    def flaw(self) -> str | None:
        """Say why these numbers would make a poor question, if they would."""
        if not all(part.defined(self.key[part.name]) for part in self.parts):
            return "the key is not finite"
        numeric = [part for part in self.parts if isinstance(part, NumberPart)]
        entries = [x for p in numeric for x in self.key[p.name][p.field.required].tolist()]
        if entries and (not any(entries) or (len(entries) > 1 and len(set(entries)) == 1)):
            return "every entry of the key is the same"
        for part in self.parts:
            if flaw := part.flaw(self.key[part.name]):
                return flaw
        answers = [(slip.name, self.key | self.values_of(slip)) for slip in self.slips]
        for slip, (name, values) in zip(self.slips, answers, strict=True):
            if not all(self.by_name[part].defined(values[part]) for part in slip.answers):
                return f"the slip '{name}' is not finite"
            if self._alike(values, self.right_answer_near(values)):
                return f"the slip '{name}' gives a right answer"
        for (first, a), (second, b) in itertools.combinations(answers, 2):
            if self._alike(a, b):
                return f"the slips '{first}' and '{second}' give the same answer"
        return None

    def _alike(self, a: Values, b: Values) -> bool:
        for name, part in self.by_name.items():
            if a[name] is not b[name] and part.distinct(a[name], b[name]):
                return False
        return True


Draw = Callable[[np.random.Generator], Variant | None]


@dataclass(frozen=True)
class Question:
    """A question type. `minutes` is the time that a prepared student needs."""

    name: str
    title: str
    points: float
    minutes: float
    hint: str
    draw: Draw
    calculator: bool = False
    kind: Kind = "hand"
    objective: str = ""

    def variant(self, seed: int) -> Variant:
        """Return the first variant drawn from this seed that has no flaw."""
        return self.first_usable(functools.partial(self.draw, self.generator(seed)))

    def generator(self, seed: int) -> np.random.Generator:
        return np.random.default_rng([seed, zlib.crc32(self.name.encode())])

    def first_usable(self, draw: Callable[[], Variant | None]) -> Variant:
        flaw: str | None = "it returns None every time"
        for _ in range(_MAX_DRAWS):
            # `flaw` rejects a key or slip that is not finite, so NumPy need not warn of one.
            with np.errstate(divide="ignore", invalid="ignore"):
                variant = draw()
            if variant and not (flaw := variant.flaw()):
                return variant.drawn_for(self)
        raise UserError(f"{self.name} drew no usable variant: {flaw}")

    @functools.cached_property
    def samples(self) -> list[Variant]:
        """A few variants, to tell the steps that use a variant's data from those that do not."""
        return [self.variant(seed) for seed in range(_SAMPLES)]


def question(
    title: str,
    *,
    points: float,
    minutes: float,
    hint: str,
    calculator: bool = False,
    kind: Kind = "hand",
) -> Callable[[Draw], Question]:
    """Make a question, named as its function is. That returns None to draw again."""
    return lambda draw: Question(
        draw.__name__, title, points, minutes, hint, draw, calculator, kind
    )
