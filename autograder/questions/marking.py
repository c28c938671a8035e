"""Marking an answer entry by entry, with follow-through and named slips."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import numpy as np

from autograder.questions.model import Slip, Values, Variant
from autograder.questions.parts import Part, Rule
from autograder.runtime.comparisons.base import Array
from autograder.runtime.forms import Reading, read_answer

_TOO_FEW_DECIMALS = Slip(
    "too few decimals",
    "A right value was rounded too far. Give the precision asked for, or an exact fraction.",
)


class Status(IntEnum):
    BLANK = 0
    WRONG = 1
    FOLLOWED = 2  # Not the key, but worked correctly from the student's own earlier entries.
    RIGHT = 3


@dataclass(frozen=True)
class Marking:
    """`statuses` holds a `Status` for each entry; `key` is the right answer nearest to this one."""

    fraction: float
    reading: Reading
    statuses: Values
    key: Values
    slips: list[Slip]


def mark(variant: Variant, answer: Any) -> Marking:
    """Mark typed text, or a mapping from part names to entries."""
    reading = read_answer(variant.fields, answer)
    values = reading.values
    key = variant.right_answer_near(values)
    marker = _Marker(variant, values, key)
    filler = _filler_parts(variant, values, key)
    earned = possible = 0.0
    for part in variant.parts:
        status = marker.mark(part, filler=part.name in filler)
        counted = part.field.required | (status != Status.BLANK)
        weight = part.weight or int(part.field.required.sum())
        earned += weight * (status >= Status.FOLLOWED).sum() / counted.sum()
        possible += weight
    slips = _recognise(variant, values, key, marker.statuses)
    return Marking(float(earned / possible), reading, marker.statuses, key, slips)


def _constant(values: Array) -> bool:
    filled = values[~np.isnan(values)]
    return filled.size > 1 and bool((filled == filled[0]).all())


def _filler_parts(variant: Variant, values: Values, key: Values) -> set[str]:
    """Find the parts filled with one repeated value, which is right in places by chance alone."""
    numeric = [part.name for part in variant.parts if not part.field.options]
    typed = np.concatenate([[], *(values[name].ravel() for name in numeric)])
    throughout = (_constant(typed) and not np.isnan(typed).any()) or not np.nan_to_num(typed).any()
    return set(numeric if throughout else ()) | {
        part.name
        for part in variant.parts
        if _constant(mine := values[part.name])
        and not np.isnan(mine[part.field.required]).any()
        and not _constant(key[part.name][part.field.required])
        # Two equal entries, one of them right, are an ordinary slip.
        and (mine.size > 2 or not (part.field.options or mine.any()))
    }


def _no_work(values: Array, key: Array) -> bool:
    """Tell whether entries are zeros, ones or one repeated guess, where the key's are not."""
    if np.allclose(values, key, equal_nan=True):
        return False
    trivial = np.isin(values[~np.isnan(values)], (0,) if values.size > 1 else (0, 1)).all()
    guess = _constant(values) and not _constant(key) and not np.isclose(values, key).any()
    return bool(trivial or guess)


def _earned(status: Array) -> bool:
    return bool(np.all(status >= Status.FOLLOWED))


def _stray_zero(values: Array, key: Array) -> bool:
    """Tell whether a wrong entry is 0, from which a later 0 would follow with no work."""
    return bool(((values == 0) & (key != 0)).any())


class _Marker:
    def __init__(self, variant: Variant, values: Values, key: Values) -> None:
        self.variant, self.values, self.key = variant, values, key
        self.statuses: Values = {}

    def mark(self, part: Part, filler: bool) -> Array:
        values = self.values[part.name]
        status = np.where(np.isnan(values), Status.BLANK, Status.WRONG)
        self.statuses[part.name] = status
        status[part.agree(values, self.key[part.name])] = Status.RIGHT
        if part.follows:
            self._follow(part, ..., part.follows, (), exact_so_far=True, zeros=False)
        if part.step:
            order = range(len(values))[:: -1 if part.backwards else 1]
            for before, row in zip(order, order[1:], strict=False):
                row_pair = np.asarray(values[before]), np.asarray(self.key[part.name][before])
                if _earned(status[before]) or not _no_work(*row_pair):
                    right = bool(np.all(status[before] == Status.RIGHT))
                    leading = (row, values[before].copy())
                    self._follow(part, row, part.step, leading, right, _stray_zero(*row_pair))
        # A repeated value stands only if all of it follows from the student's earlier parts.
        if filler and not (part.follows and _earned(status) and (status == Status.FOLLOWED).any()):
            status[status != Status.BLANK] = Status.WRONG
        return status

    def _follow(
        self,
        part: Part,
        where: Any,
        rule: Rule,
        leading: tuple[Any, ...],
        exact_so_far: bool,
        zeros: bool,
    ) -> None:
        status = self.statuses[part.name]
        if not np.any(status[where] == Status.WRONG):
            return
        sources = self.variant.asked_by(part, rule, len(leading))
        for source in (source for source in sources if source is not part):
            mine, key = self.values[source.name], self.key[source.name]
            idle = not (source.field.options or _earned(self.statuses[source.name]))
            if np.isnan(mine).all() or (idle and _no_work(mine, key)):
                return
            zeros |= not source.field.options and _stray_zero(mine, key)
            exact_so_far &= bool((self.statuses[source.name] == Status.RIGHT).all())
        try:
            with np.errstate(all="ignore"):
                carried = part.encode(
                    rule(*leading, *(s.decode(self.values[s.name]) for s in sources))
                )
        except (ArithmeticError, ValueError, LookupError, TypeError):
            return  # Blank or impossible entries leave nothing to carry on from.
        mine = self.values[part.name][where]
        follows = part.agree(mine, carried) & np.isfinite(carried)
        if not part.field.options:
            if not exact_so_far:
                # A slip spoils the friendly numbers, so allow for rounding what came of it.
                follows |= np.isclose(mine, carried, rtol=2e-3, atol=0) & (carried % 1 != 0)
            if zeros or (np.ndim(mine) and not np.nan_to_num(mine).any()):
                follows &= mine != 0
        # From right entries, a difference from the key is rounding that the question asked for.
        credit = Status.RIGHT if exact_so_far else Status.FOLLOWED
        status[where] = np.where(follows & (status[where] == Status.WRONG), credit, status[where])


def _rounded_too_far(part: Part, values: Array, key: Array, status: Array) -> bool:
    """Tell whether a wrong entry is the key, rounded. One decimal would often match by chance."""
    missed = (status == Status.WRONG) & (values != 0) & ~part.agree(values, key)
    mine, error = values[missed], np.abs(values - key)[missed]
    return any(
        ((mine == mine.round(places)) & (error <= 0.5 * 10.0**-places + 1e-12)).any()
        for places in range(2, 7)
    )


def _recognise(variant: Variant, values: Values, key: Values, statuses: Values) -> list[Slip]:
    """Return the slips that explain the most wrong parts, no part being explained twice."""
    # Numbers that were carried on can still show the slip behind them. Options match by chance.
    wrong = {
        part.name
        for part in variant.parts
        if (statuses[part.name] == Status.WRONG).any()
        or (not part.field.options and (statuses[part.name] == Status.FOLLOWED).any())
    }
    candidates = []
    for slip in variant.slips if wrong else []:
        slipped = variant.values_of(slip)
        matched = set()
        for name, target in slipped.items():
            part, mine = variant.by_name[name], values[name]
            near = part.agree(mine, target)
            if not part.field.options:
                near = near | np.isclose(mine, target, rtol=2e-3, atol=0)
            if near[part.field.required].all():
                matched.add(name)
        first = next(iter(slipped))
        distance = sum(np.nansum(np.abs(values[name] - slipped[name])) for name in matched)
        if matched & wrong and first in matched:
            rank = (-len(matched & wrong), len(slipped) - len(matched), distance)
            candidates.append((rank, slip, matched & wrong))
    found = []
    for _, slip, explained in sorted(candidates, key=lambda candidate: candidate[0]):
        if explained <= wrong:
            found.append(slip)
            wrong -= explained
    if any(_rounded_too_far(variant.by_name[n], values[n], key[n], statuses[n]) for n in wrong):
        found.append(_TOO_FEW_DECIMALS)
    return found
