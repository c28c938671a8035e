"""What a comparison is, and the checks of form that come before any value."""

import functools
import operator
import reprlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Arguments = dict[str, Any]


@dataclass
class Difference(Exception):
    """Why an answer is not accepted, with the two tables and their differing entries if any."""

    message: str
    yours: Array | None = None
    expected: Array | None = None
    wrong: Array | None = None

    def within(self, place: str) -> "Difference":
        return Difference(f"In {place}: {self.message}", self.yours, self.expected, self.wrong)


class Unexplained(Difference):
    """A difference that `explain` puts into words if it is ever read, as few of them are."""

    def __init__(self, explain: Callable[[], Difference | None]) -> None:
        self._explain = explain

    @functools.cached_property
    def _explained(self) -> Difference | None:
        with np.errstate(all="ignore"):
            return self._explain()

    message, yours, expected, wrong = (
        functools.cached_property(operator.attrgetter(f"_explained.{name}"))
        for name in ("message", "yours", "expected", "wrong")
    )


def raised_by(require: Callable[..., None], *arguments: Any) -> Difference | None:
    try:
        require(*arguments)
    except Difference as difference:
        return difference.with_traceback(None)
    return None


class Comparison:
    """Subclasses are frozen dataclasses that define `require`."""

    def require(self, yours: Any, expected: Any, arguments: Arguments) -> None:
        """Raise a `Difference` unless `yours` is as good as `expected`."""
        raise NotImplementedError

    def split(self, expected: Any) -> "dict[str, Comparison]":
        """Return a named comparison for each value of a tuple, if they can be judged apart."""
        return {}

    def difference(self, yours: Any, expected: Any, arguments: Arguments) -> Difference | None:
        with np.errstate(all="ignore"):
            return raised_by(self.require, yours, expected, arguments)


class _Brief(reprlib.Repr):
    def repr_ndarray(self, array: Array, level: int) -> str:
        """NumPy would format every entry, only for nearly all of them to be cut."""
        return f"<array of shape {array.shape}>"


def brief(value: Any) -> str:
    """Return a short description of any decoded value."""
    if isinstance(value, np.ndarray):
        return f"an array of shape {value.shape}"
    if isinstance(value, tuple):
        return f"a tuple of {len(value)} values"
    return _Brief().repr(value)


def real_array(value: Any) -> Array:
    """Return the value as an array of floats, or say why it is not one."""
    if type(value) is np.ndarray and value.dtype == float:
        return value
    if type(value) is float:
        return np.array(value)
    if value is None:
        raise Difference("Yours is None. Is a `return` missing?")
    if _holds_text(value):  # NumPy would make every entry as wide as the longest text.
        raise Difference(f"Yours is {brief(value)}, where numbers are expected.")
    try:
        array = np.asarray(value)
    except ValueError:
        raise Difference(f"Yours is {brief(value)} of unequal sizes, not one array.") from None
    if array.dtype.kind == "c":
        if (np.abs(array.imag) > 1e-9 * (1 + np.abs(array.real))).any():
            raise Difference("Yours holds complex numbers, where real ones are expected.")
        array = array.real
    if array.dtype.kind not in "biuf":
        raise Difference(f"Yours is {brief(value)}, where numbers are expected.")
    return array.astype(float)


def _holds_text(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return any(map(_holds_text, value))
    return isinstance(value, str)


def matching_arrays(yours: Any, expected: Any) -> tuple[Array, Array]:
    """Return both as float arrays of one shape. Yours is finite wherever the expected one is."""
    a, b = real_array(yours), real_array(expected)
    if a.shape != b.shape:
        if a.size == b.size == 0:
            return b, b
        found = f"has shape {a.shape}" if a.ndim else "is a single number"
        wanted = f"shape {b.shape}" if b.ndim else "a single number"
        transposed = a.ndim > 1 and a.shape[::-1] == b.shape
        advice = " It looks transposed." if transposed else ""
        raise Difference(f"Yours {found}, expected {wanted}.{advice}", a, b)
    if not np.isfinite(a).all() and (broken := ~np.isfinite(a) & np.isfinite(b)).any():
        what = "NaN" if np.isnan(a[broken]).any() else "infinity"
        advice = "Look for a division by 0, a log of 0, or an overflow."
        raise Difference(f"Yours holds {what}. {advice}", a, b, broken)
    return a, b


def matching_parts(yours: Any, count: int) -> list[Any]:
    """Return the values of a returned tuple, which must have `count` of them."""
    if yours is None:
        raise Difference("Yours is None. Is a `return` missing?")
    sized = isinstance(yours, tuple | list) or (isinstance(yours, np.ndarray) and yours.ndim > 0)
    if not sized or len(yours) != count:
        raise Difference(f"Yours is {brief(yours)}, expected {count} values.")
    return list(yours)
