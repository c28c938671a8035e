"""Telling work from guesswork, by how likely a guess would have been to do as well."""

import itertools
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from autograder.questions.answers.base import EntryStatus, Part, Values
from autograder.questions.answers.number import NumberPart
from autograder.questions.following import Place
from autograder.questions.model import Slip
from autograder.runtime.fields.base import indices

# Follow-through is denied once its marks, times the chance of guessing as well, exceed this share.
_FOLLOW_THROUGH_BY_LUCK = 0.02
# A hit shows work if guessing would make it at most this often.
_WORK_SHOWN = 0.1
_MORE_LIKELY_THAN_NOT = 0.5


@dataclass(frozen=True)
class Guesswork:
    """Whether guessing explains an answer's follow-through, and its right entries of which types."""

    follow_through: bool = False
    kinds: frozenset[str] = frozenset()


class _Try(NamedTuple):
    """One entry, seen as a guess: its chance of coming off, and whether it did."""

    place: Place
    kind: str
    chance: float


def count_mistakes(
    parts: list[Part], values: Values, statuses: Values, slips: dict[Slip, set[str]]
) -> int:
    """Count the known slips that cost marks, and the wrong or blank entries that they leave."""
    missed = {p.name: p.count_mistakes(values[p.name], statuses[p.name]) for p in parts}
    costly = [names for names in slips.values() if any(missed[name] for name in names)]
    return len(costly) + sum(missed[name] for name in missed.keys() - set().union(*costly))


def find_guesswork(
    parts: list[Part],
    values: Values,
    statuses: Values,
    followed: dict[Place, bool],
    slips: dict[Slip, set[str]],
    mistakes: int,
) -> Guesswork:
    """Judge an answer as a whole. `slips` gives the parts that each known slip explains."""
    if mistakes <= 1 and not all_zeros(parts, values):
        return Guesswork()
    filled = {(p.name, index) for p in parts for index in indices(p.field.filled(values[p.name]))}
    if not filled:
        return Guesswork()
    right = {(name, i) for name, i in filled if statuses[name][i] == EntryStatus.RIGHT}
    slipped = {(name, i) for name, i in filled if any(name in names for names in slips.values())}
    tries = _tries(parts, values, filled)
    worked = {t.place for t in tries if followed.get(t.place) and t.chance <= _WORK_SHOWN}
    hits = right | slipped | worked
    luck = _luck(tries, hits)

    worth = {
        part.name: part.share / np.count_nonzero(part.field.required)
        for part in parts
        if part.share
    }
    at_stake = sum(worth[name] for name, _ in followed) / sum(part.share for part in parts)
    # Work may also stop halfway, and the remaining boxes be padded out with easy numbers.
    rest = _tries([p for p in parts if isinstance(p, NumberPart)], values, filled - right)
    padded = any(entry.place in followed for entry in rest) and (
        _luck(rest, slipped | followed.keys()) > _MORE_LIKELY_THAN_NOT
    )
    follow_through = luck * at_stake > _FOLLOW_THROUGH_BY_LUCK or padded

    kinds = set()
    for kind, guess_from in {part.field.kind: part.guess_from for part in parts}.items():
        of_kind = [entry for entry in tries if entry.kind == kind]
        missed = len(filled - right) > 1 and any(entry.place not in right for entry in of_kind)
        if missed and luck > _WORK_SHOWN and _luck(of_kind, hits) >= guess_from:
            kinds.add(kind)
    return Guesswork(follow_through, frozenset(kinds))


def all_zeros(parts: list[Part], values: Values) -> bool:
    """One slip can turn a whole working to 0, but such an answer is nearly always a guess."""
    numbers = [x for part in parts if isinstance(part, NumberPart) for x in values[part.name].flat]
    return len(numbers) > 2 and not any(numbers)


def _tries(parts: list[Part], values: Values, places: set[Place]) -> list[_Try]:
    """An entry is as easy to hit as its type says, or as the other entries of its type repeat it."""
    entries = [
        (part, index, entry, part.field.spell(entry))
        for part in parts
        for index, entry in np.ndenumerate(values[part.name])
        if (part.name, index) in places
    ]
    boxes = Counter(part.field.kind for part, *_ in entries)
    copies = Counter((part.field.kind, spelt) for part, _, _, spelt in entries)
    tries = []
    for part, index, entry, spelt in entries:
        kind = part.field.kind
        repeated = (copies[kind, spelt] - 1) / max(boxes[kind] - 1, 1)
        tries.append(_Try((part.name, index), kind, max(part.chance(entry), repeated)))
    return tries


def _luck(tries: list[_Try], hits: set[Place]) -> float:
    """Return the chance of as many hits, on all the entries or on those hardest to guess."""
    luck, by_count, count = 1.0, [1.0], 0
    for chance in sorted({entry.chance for entry in tries}):
        for entry in (entry for entry in tries if entry.chance == chance):
            pairs = itertools.pairwise([0.0, *by_count, 0.0])
            by_count = [fewer * chance + same * (1 - chance) for fewer, same in pairs]
            count += entry.place in hits
        if count:
            luck = min(luck, float(sum(by_count[count:])))
    return luck
