"""Homework 14: what its worked solutions and marking rules have in common."""

import itertools
import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from autograder.questions import Part, any_of, choice, exact, paren, tex
from reference.arguments import Matrix, Vector

NO_DISCOUNT = ("γ left out", "The next state's value lies one step ahead, so it is discounted.")
REWARD_DISCOUNTED = (
    "the reward discounted too",
    "The immediate reward counts in full. Only what follows it is discounted.",
)
AVERAGE = (
    "an average for a maximum",
    "An optimal agent takes the best action. Only the outcome is left to chance.",
)
MAXIMUM = (
    "a maximum for an expectation",
    "These are the values of following the given policy, not of acting best.",
)


def signed(reward: Any) -> str:
    """Return a reward as a diagram shows it."""
    return f"{int(reward):+d}".replace("-", "−") if reward else "0"


def outcome_label(probability: Any, reward: Any) -> str:
    return f"{tex(probability)}, {signed(reward)}"


def linear(coefficients: Sequence[Any] | Vector, names: Sequence[str]) -> str:
    """Write a linear expression without its zero terms. The name "" marks the constant."""
    written = ""
    for coefficient, name in zip(coefficients, names, strict=True):
        if coefficient:
            size = "" if abs(coefficient) == 1 and name else tex(abs(coefficient))
            written += (
                (" - " if coefficient < 0 else " + ")
                + size
                + (r"\," if size and name else "")
                + name
            )
    return written.removeprefix(" + ").strip() or "0"


def added(terms: Vector) -> str:
    return " + ".join(map(tex, terms)).replace("+ -", "- ")


def largest(terms: Vector) -> str:
    return rf"\max({', '.join(map(tex, terms))})"


def lookahead(chances: Vector, rewards: Vector, ahead: Sequence[Any] | Vector, gamma: Any) -> str:
    """Write the sum of p (r + γ v) over an action's outcomes. Values may be numbers or names."""
    discount = "" if gamma == 1 else rf"{tex(gamma)} \cdot "
    terms = [
        (p, f"{tex(r)} + {discount}{paren(value)}")
        for p, r, value in zip(chances, rewards, ahead, strict=True)
        if p
    ]
    return " + ".join(term if p == 1 else rf"{tex(p)}\,({term})" for p, term in terms)


def whole_numbers(row: Vector) -> Vector:
    """Scale an equation to its smallest whole numbers, with the first of them positive."""
    row = row * math.lcm(*(Fraction(x).denominator for x in row))
    sign = 1 if row[np.flatnonzero(row)[0]] > 0 else -1
    return exact(row, sign * math.gcd(*map(int, row)))


def elimination(equations: Matrix, values: Vector, names: Sequence[str]) -> str:
    """Show how to solve equations that need no row swaps, given as rows of [M | r]."""
    rows = [whole_numbers(row) for row in equations]
    tags = list(range(1, len(rows) + 1))

    def shown(row: Vector) -> str:
        return f"${linear(row[:-1], names)} = {tex(row[-1])}$"

    lines = [f"- $E_{tag}$: {shown(row)}" for tag, row in zip(tags, rows, strict=True)]
    for pivot, below in itertools.combinations(range(len(rows)), 2):
        if rows[below][pivot]:
            a, b = whole_numbers(np.array([rows[pivot][pivot], rows[below][pivot]]))
            recipe = linear([a, -b], [f"E_{tags[below]}", f"E_{tags[pivot]}"])
            combined = a * rows[below] - b * rows[pivot]
            rows[below], tags[below] = whole_numbers(combined), max(tags) + 1
            reduces = combined[:-1].astype(bool).sum() > 1 and (combined != rows[below]).any()
            rows[below] = rows[below] if reduces else combined
            lines.append(
                f"- $E_{tags[below]} = {recipe}$ removes ${names[pivot]}$: {shown(combined)}"
                + (f", or {shown(rows[below])}" if reduces else "")
            )
    for k in reversed(range(len(rows))):
        known = [(-c, v) for c, v in zip(rows[k][k + 1 : -1], values[k + 1 :], strict=True) if c]
        top = tex(rows[k][-1]) + "".join(
            rf" {'+' if c > 0 else '-'} {tex(abs(c))} \cdot {paren(v)}" for c, v in known
        )
        quotient = f"({top})" if known else top
        quotient += f" / {paren(rows[k][k])}"
        lines.append(f"- From $E_{tags[k]}$, ${names[k]} = {quotient} = {tex(values[k])}$")
    return "\n".join(lines)


def best_actions(q: Vector, actions: Sequence[str]) -> list[str]:
    return [action for action, value in zip(actions, q, strict=True) if value >= max(q) - 1e-9]


def verdict(q: Vector, actions: Sequence[str]) -> str:
    best = [f"**{action}**" for action in best_actions(q, actions)]
    if len(best) == 1:
        return f"the best action is {best[0]}"
    return f"{' and '.join(best)} are tied for best, and any of them is right"


def best_action_part(
    name: str, label: str, key: Vector | Matrix, actions: Sequence[str], **layout: Any
) -> Part:
    """Ask for a best action for each row of `key`, which an earlier part called `q` asks for."""
    tied = [best_actions(row, actions) for row in np.atleast_2d(key)]

    def shaped(picks: Sequence[str | None]) -> Any:
        return list(picks) if key.ndim == 2 else picks[0]

    def follows(q: Matrix, yours: Any) -> Any:
        rows = zip(np.atleast_2d(q), np.atleast_1d(yours), strict=True)
        return shaped(
            [
                pick if np.isfinite(row).all() and pick in best_actions(row, actions) else None
                for row, pick in rows
            ]
        )

    answers = [shaped(picks) for picks in itertools.product(*tied)]
    nearest = any_of(*answers)
    return choice(name, label, answers[0], actions, follows=follows, nearest=nearest, **layout)
