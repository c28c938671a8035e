"""Comparisons for exercises with one right answer."""

import functools
import itertools
from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np

from autograder.runtime.comparisons.base import (
    Arguments,
    Array,
    Comparison,
    Difference,
    Unexplained,
    brief,
    matching_arrays,
    matching_parts,
    raised_by,
)

_REAL = frozenset("bif")


@dataclass(frozen=True)
class Close(Comparison):
    """Each number is within atol + rtol * |expected|. Follows tuples, lists of arrays and dicts."""

    rtol: float = 1e-6
    atol: float = 1e-9

    def require(self, yours: Any, expected: Any, arguments: Arguments) -> None:
        if (agrees := self._at_a_glance(yours, expected)) is None:
            self._require_in_full(yours, expected, arguments)
        elif not agrees:
            raise Unexplained(lambda: raised_by(self._require_in_full, yours, expected, arguments))

    def _require_in_full(self, yours: Any, expected: Any, arguments: Arguments) -> None:
        if isinstance(expected, tuple):
            Parts(self.split(expected)).require(yours, expected, arguments)
        elif isinstance(expected, list) and not all(isinstance(x, int | float) for x in expected):
            names = tuple(f"item {i}" for i in range(len(expected)))
            _require_parts(names, [self] * len(expected), yours, expected, arguments)
        elif isinstance(expected, dict):
            if not isinstance(yours, dict) or yours.keys() != expected.keys():
                raise Difference(f"Yours is {brief(yours)}, expected the keys {list(expected)}.")
            names = tuple(f"entry {key!r}" for key in expected)
            values = [yours[key] for key in expected]
            _require_parts(names, [self] * len(names), values, list(expected.values()), arguments)
        elif isinstance(expected, set):
            SameSet().require(yours, expected, arguments)
        elif isinstance(expected, bool) and yours is (not expected):
            raise Difference(f"Yours is {yours}, expected {expected}.")
        elif isinstance(expected, np.ndarray | int | float | list):
            self.require_arrays(*matching_arrays(yours, expected))
        elif type(yours) is not type(expected) or yours != expected:
            raise Difference(f"Yours is {brief(yours)}, expected {expected!r}.")

    def _at_a_glance(self, yours: Any, expected: Any) -> bool | None:
        """Settle the commonest answers at once. Strict inequalities leave infinity and NaN open."""
        kind = type(expected)
        if type(yours) is not kind:
            return None
        if kind is bool:
            return yours is expected
        if kind is float or kind is int:
            gap, allowed = abs(float(yours) - expected), self.atol + self.rtol * abs(expected)
            return gap < allowed or (False if gap > allowed else None)
        if kind is not np.ndarray or not {yours.dtype.kind, expected.dtype.kind} <= _REAL:
            return None
        if yours.shape != expected.shape:
            return False if expected.size else None
        expected = expected.astype(float, copy=False)
        gap, allowed = np.abs(yours - expected), self.atol + self.rtol * np.abs(expected)
        if np.count_nonzero(gap < allowed) == expected.size:
            return True
        return False if np.count_nonzero(gap > allowed) else None

    def split(self, expected: Any) -> dict[str, Comparison]:
        count = len(expected) if isinstance(expected, tuple) else 0
        return {f"value {i + 1} of {count}": self for i in range(count)}

    def agree(self, yours: Array, expected: Array) -> Array:
        """Return which entries agree. An expected infinity or NaN is matched by itself only."""
        near = np.abs(yours - expected) <= self.atol + self.rtol * np.abs(expected)
        if np.count_nonzero(np.isfinite(expected)) == np.size(expected):
            return near
        same = (yours == expected) | (np.isnan(yours) & np.isnan(expected))
        return np.where(np.isfinite(expected), near, same)

    def require_arrays(self, yours: Array, expected: Array) -> None:
        right = self.agree(yours, expected)
        if right.all():
            return
        index = np.unravel_index(np.argmin(right), right.shape)
        a, b = yours[index], expected[index]
        digits = 4 if f"{a:.4g}" != f"{b:.4g}" else 10
        lead = f"First difference at {[int(i) for i in index]}: yours" if index else "Yours is"
        message = f"{lead} {a:.{digits}g}, expected {b:.{digits}g}."
        raise Difference(message + self._pattern(yours, expected, a / b), yours, expected, ~right)

    def _pattern(self, yours: Array, expected: Array, ratio: float) -> str:
        if yours.ndim > 1 and yours.T.shape == yours.shape and self.agree(yours.T, expected).all():
            return " Yours is the transpose."
        if np.count_nonzero(expected) > 1 and self.agree(yours / ratio, expected).all():
            return f" Every entry is {ratio:.4g} times the expected one."
        return ""


@dataclass(frozen=True)
class Exact(Close):
    """For counts, labels, indices and booleans: 2.0 counts as 2, and 1 as True."""

    rtol: float = 0.0
    atol: float = 1e-9


@dataclass(frozen=True)
class Parts(Comparison):
    """A returned tuple, with a name and a comparison for each of its values, in order."""

    parts: dict[str, Comparison]

    def require(self, yours: Any, expected: Any, arguments: Arguments) -> None:
        _require_parts(tuple(self.parts), list(self.parts.values()), yours, expected, arguments)

    def split(self, expected: Any) -> dict[str, Comparison]:
        return self.parts


@dataclass(frozen=True)
class SameSet(Comparison):
    """The same members in any order and any container, none twice. Members may be sets too."""

    def require(self, yours: Any, expected: Any, arguments: Arguments) -> None:
        a, b = _members(yours), _members(expected)
        if not (isinstance(a, frozenset) and isinstance(b, frozenset)):
            raise Difference(f"Yours is {brief(yours)}, expected a set.")
        problems = [
            f"{verb} {', '.join(sorted(_spell(member) for member in members)[:6])}"
            for verb, members in (("lacks", b - a), ("should not hold", a - b))
            if members
        ]
        if problems:
            raise Difference(f"Yours {' and '.join(problems)}.")
        if max(Counter(map(_members, yours)).values(), default=1) > 1:
            raise Difference("Yours holds the same member twice.")


def _members(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        value = value.tolist()
    if isinstance(value, set | frozenset | list | tuple):
        return frozenset(map(_members, value))
    return repr(value) if isinstance(value, dict) else value


def _spell(member: Any) -> str:
    if isinstance(member, frozenset):
        return "{" + ", ".join(sorted(map(_spell, member))[:12]) + "}"
    return brief(member)


def _require_parts(
    names: tuple[str, ...], checks: list[Any], yours: Any, expected: Any, arguments: Arguments
) -> None:
    wanted = matching_parts(expected, len(names))
    values = matching_parts(yours, len(names))

    def first_difference(order: Any) -> tuple[str, Difference] | None:
        for name, check, value, target in zip(names, checks, order, wanted, strict=True):
            if difference := raised_by(check.require, value, target, arguments):
                return name, difference
        return None

    def explained(name: str, difference: Difference) -> Difference:
        orders = itertools.islice(itertools.permutations(values), 1, None) if len(names) < 5 else ()
        if any(first_difference(order) is None for order in orders):
            return Difference("Yours has the right values in another order. See the docstring.")
        return difference.within(name)

    if first := first_difference(values):
        raise Unexplained(functools.partial(explained, *first))
