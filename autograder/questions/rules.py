"""Rules that an author attaches to a part: ready-made ones, and how they name other parts."""

import inspect
from dataclasses import dataclass
from typing import Any

import numpy as np

from autograder.questions.answers.base import Rule
from autograder.questions.writing import tex
from autograder.runtime.comparisons.base import Array
from autograder.runtime.fields.base import Index


@dataclass(frozen=True)
class Accepting:
    """A `nearest` rule, with Markdown that tells a marker on paper which answers it accepts."""

    words: str
    rule: Rule

    def __call__(self, *parts: Any) -> Any:
        return self.rule(*parts)


def any_of(*answers: Any) -> Rule:
    """A `nearest` rule for ties: the right answer that shares most entries with the student's."""

    def nearest(yours: Any) -> Any:
        def shared(answer: Any) -> int:
            pairs = zip(np.ravel(np.array(answer, object)), np.ravel(yours), strict=True)
            return sum(
                str(a) == b if isinstance(b, str | None) else abs(a - b) < 1e-3 for a, b in pairs
            )

        return max(answers, key=shared)

    spelled = dict.fromkeys(
        ", ".join(x if isinstance(x, str) else f"${tex(x)}$" for x in np.array(answer, object).flat)
        for answer in answers
    )
    ties = f"There is a tie. Accept any one of these: {'; '.join(spelled)}."
    return Accepting(ties if len(spelled) > 1 else "", nearest)


def any_multiple(key: Any) -> Rule:
    """A `nearest` rule for equations or directions: each row may be scaled by any constant."""
    return AnyMultiple(np.asarray(key, dtype=float))


@dataclass(frozen=True, eq=False)
class AnyMultiple:
    key: Array

    @property
    def words(self) -> str:
        return (
            f"Accept any non-zero multiple of {'each row' if self.key.ndim == 2 else 'the answer'}."
            " It may be rounded to two decimals, or to more if all its entries are under 0.5."
        )

    def __call__(self, yours: Any) -> Array:
        rows = map(_nearest_multiple, np.atleast_2d(yours), np.atleast_2d(self.key))
        return np.reshape(list(rows), self.key.shape)

    def divisor(self, yours: Array, index: Index) -> float:
        """Return the most that an entry's row may be divided by: its pivot, or its scale."""
        i = index[0] if self.key.ndim == 2 else 0
        mine, row = np.abs(np.nan_to_num(np.atleast_2d(yours)[i])), np.atleast_2d(self.key)[i]
        return float(max(1, *mine[i : i + 1], np.median(mine[row != 0] / abs(row[row != 0]))))

    def rounded(self, yours: Array, doubts: Array) -> Array:
        """Return which entries are a multiple of their row, rounded by at most `doubts`."""
        rows = map(_rounded_multiple, *np.atleast_2d(yours, self.key, doubts))
        return np.reshape(list(rows), self.key.shape)


def _nearest_multiple(yours: Array, row: Array) -> Array:
    if yours.tolist() == row.tolist():
        return row
    usable = (row != 0) & (abs(yours) > 0)
    scales = [1.0, *(yours[usable] / row[usable])[np.argsort(-np.abs(row[usable]))]]
    scaled = np.multiply.outer(scales, row[usable])
    close = (abs(yours[usable] - scaled) <= 1e-3 * abs(scaled)) & np.isfinite(scaled)
    matches = close.sum(axis=1).tolist()
    # Any one entry fits some scale, so a scale needs two entries behind it.
    enough = max(matches) >= min(2, np.count_nonzero(row))
    return scales[int(np.argmax(matches))] * row if enough else row


def _rounded_multiple(yours: Array, row: Array, doubts: Array) -> Array:
    """Only a whole row counts, since two rounded entries fit some scale too easily."""
    used = row != 0
    ends = np.sort([(yours - doubts)[used] / row[used], (yours + doubts)[used] / row[used]], axis=0)
    one_scale = ends[0].max(initial=-np.inf) <= ends[1].min(initial=np.inf) + 1e-12
    # A row that was divided through has a term of 1. In a much smaller one, rounding hides all.
    sizeable = np.abs(yours).max() >= 100 * doubts.max()
    return np.full(row.shape, one_scale and sizeable and not yours[~used].any())


def parameter_names(rule: Rule, skip: int = 0) -> list[str]:
    """Return the parts that a rule asks for: its parameters that have no default."""
    rule = rule.rule if isinstance(rule, Accepting) else rule
    if isinstance(rule, AnyMultiple):
        return ["yours"]
    if inspect.isfunction(rule) and not (vars(rule) or rule.__code__.co_kwonlyargcount):
        # Each variant makes its rules afresh, and `signature` takes longer than most of them do.
        code = rule.__code__
        if not code.co_flags & (inspect.CO_VARARGS | inspect.CO_VARKEYWORDS):
            return list(code.co_varnames[skip : code.co_argcount - len(rule.__defaults__ or ())])
    parameters = list(inspect.signature(rule).parameters.values())[skip:]
    return [p.name for p in parameters if p.default is inspect.Parameter.empty]
