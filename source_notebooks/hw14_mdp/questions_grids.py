"""Homework 14 by hand: sweeps and backups on a drawn grid."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from numpy.random import Generator

from autograder.questions import Part, Slip, Variant, exact, numbers, paren, question, tex
from autograder.questions.figures.grids import grids
from reference import mdp
from reference.arguments import Array, Indices, Matrix, Vector
from reference.gridworld import gridworld

from .working import (
    AVERAGE,
    MAXIMUM,
    NO_DISCOUNT,
    REWARD_DISCOUNTED,
    added,
    best_action_part,
    largest,
    signed,
    verdict,
)

MOVES = ("up", "right", "down", "left")
Backup = Callable[[Vector], Vector]
# Makes state values from action values.
Merge = Callable[[Matrix], Vector]


@dataclass(frozen=True)
class Grid:
    """A gridworld in which entering an exit earns the exit's reward in place of the step's."""

    layout: list[str]
    exits: dict[str, int]
    step: int
    gamma: Any  # A Fraction, which the reference takes in place of a float.
    P: Array
    R: Matrix
    open_cells: Indices

    @property
    def letters(self) -> str:
        return "ABCDEFGH"[: len(self.open_cells)]

    @property
    def zeros(self) -> Vector:
        return exact(np.zeros(len(self.open_cells)))

    def everywhere(self, values: Vector) -> Vector:
        """Return the values of the open cells, with 0 for the others."""
        v = exact(np.zeros(len(self.P)))
        v[self.open_cells] = values
        return v

    def q(self, values: Vector, gamma: Any = None) -> Matrix:
        v, gamma = self.everywhere(values), gamma or self.gamma
        if any(isinstance(value, float) for value in values):
            # A student's entries are floats, with which fractions would only be slow.
            return mdp.q_from_v(*self._in_floats, v.astype(float), float(gamma))[self.open_cells]
        return mdp.q_from_v(self.P, self.R, v, gamma)[self.open_cells]

    @cached_property
    def _in_floats(self) -> tuple[Array, Matrix]:
        return self.P.astype(float), self.R.astype(float)

    def draw(self, contents: dict[str, list[str]]) -> str:
        """Draw one copy for each title, with the given text in its open cells."""
        marks = np.array([list(row) for row in self.layout], dtype=object)
        shaded = [(int(row), int(column)) for row, column in np.argwhere(marks != ".")]
        tables = {}
        for title, texts in contents.items():
            cells = [
                f"exit\n{signed(self.exits[m])}" if m in self.exits else "wall" for m in marks.flat
            ]
            tables[title] = np.array(cells, dtype=object).reshape(marks.shape)
            tables[title].flat[self.open_cells] = texts
        return grids(tables, dict.fromkeys(tables, shaded), cell=48)

    def describe(self, texts: list[str] | None = None) -> str:
        obstacle = "into the wall or " if "#" in "".join(self.layout) else ""
        return (
            "An agent on this grid can move up, right, down or left. A move into an exit earns"
            " the reward shown there and ends the episode, so an exit's own value is 0. Every other"
            f" move earns ${self.step}$. A move {obstacle}off the grid leaves the agent where it"
            rf" was. The discount factor is $\gamma = {tex(self.gamma)}$."
            + self.draw({"The grid": texts or list(self.letters)})
        )

    def move_values(self, cell: int, values: Vector) -> list[str]:
        """Write r + γv for each of a cell's moves, on a grid that does not slip."""
        state, v = self.open_cells[cell], self.everywhere(values)
        discount = "" if self.gamma == 1 else rf"{tex(self.gamma)} \cdot "
        return [
            f"{tex(reward)} + {discount}{paren(v[target])}"
            for reward, target in zip(self.R[state], self.P[state].argmax(axis=1), strict=True)
        ]


def build_grid(
    marks: Array, exits: dict[str, int], step: int, gamma: Fraction, slip: Fraction = Fraction(0)
) -> Grid:
    layout = ["".join(row) for row in marks]
    extras = {mark: reward - step for mark, reward in exits.items()}
    exact_numbers: list[Any] = [Fraction(step), slip]
    P, R = gridworld(layout, extras, *exact_numbers)
    return Grid(layout, exits, step, gamma, P, R, np.flatnonzero(marks == "."))


def scatter(rng: Generator, marks: str, height: int, width: int) -> Array:
    return rng.permutation(list(marks.ljust(height * width, "."))).reshape(height, width)


def run_sweeps(start: Vector, backup: Backup, count: int, in_place: bool = False) -> Matrix:
    rows = [start]
    for _ in range(count):
        row = rows[-1].copy() if in_place else backup(rows[-1])
        for cell in range(len(row)) if in_place else ():
            row[cell] = backup(row)[cell]
        rows.append(row)
    return np.array(rows[1:])


def sweeps_part(grid: Grid, key: Matrix, backup: Backup) -> Part:
    return numbers(
        "values",
        "The values",
        key,
        rows=[f"$v_{k + 1}$" for k in range(len(key))],
        columns=list(grid.letters),
        step=lambda k, previous: backup(previous),
    )


def row_means(q: Matrix) -> Vector:
    return q.sum(axis=1) / 4


def row_maxima(q: Matrix) -> Vector:
    return q.max(axis=1)


def sweep_slips(
    grid: Grid, merge: Merge, count: int, mixed_up: tuple[tuple[str, str], Merge]
) -> list[Slip]:
    """Return the slips of any sweep. `mixed_up` is the slip of merging in the other way."""
    P = grid.P[np.ix_(grid.open_cells, np.arange(4), grid.open_cells)].astype(float)
    R, gamma = grid.R[grid.open_cells].astype(float), float(grid.gamma)

    def swept(
        rewards: Matrix, discount: float, how: Merge = merge, in_place: bool = False
    ) -> Matrix:
        start = np.zeros(len(R))
        return run_sweeps(start, lambda v: how(rewards + discount * (P @ v)), count, in_place)

    hint = "Every cell of a sweep uses the previous sweep's values, not its neighbours' new ones."
    slips = [Slip("values updated in place", hint, values=swept(R, gamma, in_place=True))]
    if gamma < 1:
        slips.append(Slip(*NO_DISCOUNT, values=swept(R, 1)))
        slips.append(Slip(*REWARD_DISCOUNTED, values=swept(gamma * R, gamma)))
    words, other_merge = mixed_up
    return [*slips, Slip(*words, values=swept(R, gamma, other_merge))]


def sweeps_working(grid: Grid, key: Matrix, merged: Callable[[Vector], str]) -> str:
    """Show every backup. `merged` writes how a cell's action values are combined."""
    working = ""
    for k, (before, after) in enumerate(zip([0 * key[0], *key], key, strict=False), start=1):
        q = grid.q(before)
        working += f"\n\n**Sweep {k}.** "
        if k == 1:
            working += "All the values are 0, so each move is worth its reward alone.\n"
        else:
            example = int(np.argmax([len(set(row)) for row in q]))
            moves = zip(MOVES, grid.move_values(example, before), q[example], strict=True)
            spelt = ", ".join(f"{move} ${terms} = {tex(value)}$" for move, terms, value in moves)
            working += f"Use $v_{k - 1}$. From {grid.letters[example]}, for example: {spelt}.\n"
        for letter, row, value in zip(grid.letters, q, after, strict=True):
            working += f"\n- $v_{k}({letter}) = {merged(row)} = {tex(value)}$"
        working += grid.draw({f"after sweep {k}": [tex(value) for value in after]})
    return r"A move is worth $r + \gamma\,v(s')$. The order is up, right, down, left." + working


@question(
    "Iterative policy evaluation on a grid",
    points=4,
    minutes=8,
    hint="Average r + γv over the four moves. A move off the grid leads back to the same cell.",
)
def grid_evaluation(rng: Generator) -> Variant | None:
    step, gamma = int(rng.choice([-2, -1])), exact(rng.choice([5, 8, 10]), 10)
    # Exits that differ from a step by a multiple of 4 keep the first sweep whole.
    exits = {"+": step + 4 * int(rng.integers(2, 6)), "-": step - 4 * int(rng.integers(1, 4))}
    grid = build_grid(scatter(rng, "+-", 2, 3), exits, step, gamma)

    def backup(values: Vector) -> Vector:
        return row_means(grid.q(values))

    key = run_sweeps(grid.zeros, backup, 2)
    if len(set(key[0])) < 3 or any(100 % value.denominator for value in key.flat):
        return None
    return Variant(
        statement=grid.describe()
        + "The agent picks each of the four moves with probability $1/4$. Starting from $v_0 = 0$,"
        " make two sweeps of iterative policy evaluation. Each sweep uses only the values of the"
        " sweep before.",
        parts=[sweeps_part(grid, key, backup)],
        working=lambda: sweeps_working(grid, key, lambda q: f"({added(q)}) / 4"),
        slips=sweep_slips(grid, row_means, 2, mixed_up=(MAXIMUM, row_maxima)),
    )


@question(
    "Value iteration on a grid",
    points=4,
    minutes=9,
    hint="In each cell keep the best move's r + γv. The exit's reward spreads one cell a sweep.",
)
def grid_value_iteration(rng: Generator) -> Variant | None:
    step, gamma = int(rng.choice([-2, -1])), exact(rng.choice([5, 8, 9]), 10)
    exits = {"+": int(rng.choice([8, 10, 12, 20])), "-": int(rng.choice([-5, -10]))}
    grid = build_grid(scatter(rng, "+-#", 3, 3), exits, step, gamma)

    def backup(values: Vector) -> Vector:
        return row_maxima(grid.q(values))

    key = run_sweeps(grid.zeros, backup, 3)
    if len(set(key[2])) < 3:
        return None
    return Variant(
        statement=grid.describe()
        + "Starting from $v_0 = 0$, make three sweeps of value iteration. Each sweep uses only the"
        " values of the sweep before.",
        parts=[sweeps_part(grid, key, backup)],
        working=lambda: sweeps_working(grid, key, largest),
        slips=sweep_slips(grid, row_maxima, 3, mixed_up=(AVERAGE, row_means)),
    )


@question(
    "An optimality backup on a slippery grid",
    points=4,
    minutes=7,
    hint="First find r + γv for going each way. Each action is an average of three of those.",
)
def slippery_backup(rng: Generator) -> Variant | None:
    step, gamma = int(rng.choice([-2, -1])), exact(rng.choice([5, 9]), 10)
    slip = exact(rng.choice([2, 4]), 10)
    exits = {"+": int(rng.choice([5, 8, 10])), "-": int(rng.choice([-5, -10]))}
    marks = scatter(rng, "+-", 2, 3)
    column = marks[:, 1].tolist()
    if "." not in column:
        return None
    firm, grid = build_grid(marks, exits, step, gamma), build_grid(marks, exits, step, gamma, slip)
    cell = grid.open_cells.tolist().index(3 * column.index(".") + 1)
    values, letter = exact(rng.choice([-4, -2, 2, 4, 6, 8], 4, replace=False)), grid.letters[cell]
    ways, q = firm.q(values)[cell], grid.q(values)[cell]
    if len(set(ways)) < 4:
        return None
    spelt = zip(MOVES, firm.move_values(cell, values), ways, strict=True)
    lines = [
        rf"- $q({letter}, \text{{{move}}}) = {tex(1 - slip)} \cdot {paren(ways[a])}"
        rf" + {tex(slip / 2)} \cdot ({added(ways[[a - 1, a - 3]])}) = {tex(q[a])}$"
        for a, move in enumerate(MOVES)
    ]
    shown = [f"{name}\n{value}" for name, value in zip(grid.letters, values, strict=True)]
    return Variant(
        statement=grid.describe(shown)
        + "The floor is slippery. The agent goes the way that it chose with probability"
        f" ${tex(1 - slip)}$, and at a right angle to it with probability ${tex(slip / 2)}$ on each"
        " side. Under each letter is that cell's current estimate $v$. Apply one Bellman optimality"
        f" backup to **{letter}**: give each action's value, the new estimate, and a best action.",
        parts=[
            numbers("q", f"$q({letter}, a)$", q, columns=MOVES),
            numbers("value", f"The new $v({letter})$", max(q), follows=lambda q: q.max()),
            best_action_part("best", "A best action", q, MOVES),
        ],
        working=r"First find $r + \gamma\,v(s')$ for each way that the agent may actually go."
        + "\n\n"
        + "\n".join(f"- {move.title()}: ${terms} = {tex(value)}$" for move, terms, value in spelt)
        + "\n\nEach action averages its own way and the two at right angles.\n\n"
        + "\n".join(lines)
        + f"\n\nThe new estimate is the largest, ${tex(max(q))}$. Here {verdict(q, MOVES)}.",
        slips=[
            Slip("the slipping ignored", "An action may go three ways. Average over them.", q=ways),
            Slip(*NO_DISCOUNT, q=grid.q(values, gamma=1)[cell]),
            Slip(*REWARD_DISCOUNTED, q=q - (1 - gamma) * grid.R[grid.open_cells[cell]]),
            Slip(*AVERAGE, value=q.sum() / 4),
        ],
    )


QUESTIONS = [grid_evaluation, grid_value_iteration, slippery_backup]
