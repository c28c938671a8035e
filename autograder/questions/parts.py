"""The parts of an answer: each a box or a table of boxes, with its key and how it is marked."""

import inspect
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from autograder.runtime.comparisons.base import Array
from autograder.runtime.forms import Field

Rule = Callable[..., Any]


@dataclass(frozen=True)
class Part:
    """Build one with `numbers`, `choice` or `subset`. `key` is in the author's own terms.

    `follows`, `step` and `nearest` receive the student's parts by parameter name.
    """

    field: Field
    key: Any
    weight: float | None = None
    decimals: int | None = None
    within: float | None = None
    follows: Rule | None = None
    step: Rule | None = None
    backwards: bool = False
    nearest: Rule | None = None

    @property
    def name(self) -> str:
        return self.field.name

    @property
    def tolerance(self) -> float:
        """One unit in the last decimal asked for, so that rounding either way passes."""
        return self.within or (0.0 if self.decimals is None else 10.0**-self.decimals)

    def encode(self, value: Any) -> Array:
        """Turn numbers, options or a subset into the floats that `Field.read_entry` gives."""
        options = self.field.options
        if self.field.many:
            return np.array(float(sum(1 << options.index(str(member)) for member in set(value))))
        if not options:
            return np.asarray(value, dtype=float)
        chosen = np.asarray(value, dtype=object)
        indices = [np.nan if item is None else options.index(str(item)) for item in chosen.flat]
        return np.array(indices, dtype=float).reshape(chosen.shape)

    def decode(self, values: Array) -> Any:
        """Return floats for numbers (NaN if blank), and strings for options (None if blank)."""
        options = self.field.options
        if self.field.many:
            mask = 0 if np.isnan(values) else int(values)
            return {option for i, option in enumerate(options) if mask >> i & 1}
        if not options:
            return values.copy()[()]
        chosen = [None if np.isnan(index) else options[int(index)] for index in values.flat]
        return np.array(chosen, dtype=object).reshape(values.shape).tolist()

    def agree(self, values: Array, target: Array) -> Array:
        """Return which entries are within the tolerance. A blank agrees with nothing."""
        return np.asarray(np.abs(values - target) <= self.tolerance + 1e-9 * (1 + np.abs(target)))


def numbers(
    name: str,
    label: str,
    key: Any,
    *,
    rows: Sequence[str] = (),
    columns: Sequence[str] = (),
    decimals: int | None = None,
    within: float | None = None,
    weight: float | None = None,
    follows: Rule | None = None,
    step: Rule | None = None,
    backwards: bool = False,
    nearest: Rule | None = None,
    optional: Any = None,
) -> Part:
    """A number, a row of numbers or a table. docs/authoring.md explains each argument."""
    mask = None if optional is None else np.asarray(optional, dtype=bool)
    field = Field(name, label, np.shape(key), tuple(rows), tuple(columns), optional=mask)
    return Part(field, key, weight, decimals, within, follows, step, backwards, nearest)


def choice(
    name: str,
    label: str,
    key: Any,
    options: Iterable[Any],
    *,
    rows: Sequence[str] = (),
    columns: Sequence[str] = (),
    texts: Sequence[str] = (),
    weight: float | None = None,
    follows: Rule | None = None,
    nearest: Rule | None = None,
) -> Part:
    """One of the options, or a row or table of them. Options are short words that can be typed."""
    words = tuple(map(str, options))
    field = Field(name, label, np.shape(key), tuple(rows), tuple(columns), words, tuple(texts))
    return Part(field, key, weight, follows=follows, nearest=nearest)


def subset(
    name: str,
    label: str,
    key: Iterable[Any],
    options: Iterable[Any],
    *,
    texts: Sequence[str] = (),
    weight: float | None = None,
    follows: Rule | None = None,
) -> Part:
    """Any number of the options, marked as a whole. Options hold no spaces or commas."""
    field = Field(name, label, (), options=tuple(map(str, options)), texts=tuple(texts), many=True)
    return Part(field, set(key), weight, follows=follows)


def any_of(*answers: Any) -> Rule:
    """A `nearest` rule for ties: the right answer that shares most entries with the student's."""

    def nearest(yours: Any) -> Any:
        def shared(answer: Any) -> int:
            pairs = zip(np.ravel(np.array(answer, object)), np.ravel(yours), strict=True)
            return sum(
                str(a) == b if isinstance(b, str | None) else abs(a - b) < 1e-3 for a, b in pairs
            )

        return max(answers, key=shared)

    return nearest


def any_multiple(key: Any) -> Rule:
    """A `nearest` rule for equations or directions: each row may be scaled by any constant."""
    rows = np.atleast_2d(np.asarray(key, dtype=float))

    def nearest_row(yours: Array, row: Array) -> Array:
        usable = (row != 0) & (np.nan_to_num(yours) != 0)
        scales = [1.0, *(yours[usable] / row[usable])[np.argsort(-np.abs(row[usable]))]]
        matches = [
            np.isclose(yours, scale * row, rtol=1e-3, atol=0)[usable].sum() for scale in scales
        ]
        # Any one entry fits some scale, so a scale needs two entries behind it.
        enough = max(matches) >= min(2, np.count_nonzero(row))
        return scales[int(np.argmax(matches))] * row if enough else row

    def nearest(yours: Any) -> Array:
        return np.reshape(list(map(nearest_row, np.atleast_2d(yours), rows)), np.shape(key))

    return nearest


def parameter_names(rule: Rule, skip: int = 0) -> list[str]:
    """Return the parts that a rule asks for: its parameters that have no default."""
    parameters = list(inspect.signature(rule).parameters.values())[skip:]
    return [p.name for p in parameters if p.default is inspect.Parameter.empty]
