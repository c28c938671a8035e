"""Homework 14: the small decision process that several questions share."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.random import Generator

from autograder.questions import (
    Slip,
    exact,
    table,
    tex,
)
from autograder.questions.figures.decisions import Action, decision_diagram
from reference import mdp
from reference.arguments import Array, Matrix, Vector

from .working import (
    NO_DISCOUNT,
    REWARD_DISCOUNTED,
    lookahead,
    outcome_label,
)

STATES = ("A", "B", "End")
ACTIONS = ("play", "quit")
LEGEND = "Each arrow shows the probability of an outcome, then its reward."
UNWEIGHTED = "rewards not weighted"
WEIGH_REWARDS = "A reward counts only as often as its outcome happens."


def pick(rng: Generator, denominator: int, *numerators: int) -> Any:
    return exact(rng.choice(numerators), denominator)


def many_rewards(rng: Generator, count: int, possible: Array) -> Array:
    """Draw `count` tables, with a reward from -4 to 8 for each possible outcome.

    A release stores every number that was drawn, so each table is the digits of one.
    """
    digits = (13,) * np.count_nonzero(possible)
    rewards = np.zeros((count, *possible.shape), dtype=int)
    drawn = np.unravel_index(rng.integers(13 ** len(digits), size=count), digits)
    rewards[:, possible] = np.transpose(drawn) - 4
    return rewards


def whole_solution(
    rng: Generator, M: Matrix, chances: Array, limit: int
) -> tuple[Array, Vector] | None:
    """Draw a reward for each outcome, such that the values are small distinct whole numbers.

    chances[s] holds the probabilities of state s's outcomes. One draw in hundreds will do, so
    many are tried at once.
    """
    weights = chances.astype(float)
    rewards = many_rewards(rng, 600, weights != 0)
    expected = np.einsum(
        "nso,so->ns", rewards.reshape(600, len(M), -1), weights.reshape(len(M), -1)
    )
    values = expected @ np.linalg.inv(M.astype(float)).T
    whole = values.round()
    for trial in np.flatnonzero((np.abs(values - whole) < 1e-9).all(axis=1)):
        small = abs(whole[trial]).max() <= limit and abs(expected[trial]).min() > 1e-9
        if small and len({0, *whole[trial].tolist()}) > len(M):
            return exact(rewards[trial]), exact(whole[trial])
    return None


@dataclass(frozen=True)
class Game:
    """In A and in B, `play` may stay or cross to the other, and `quit` ends the episode."""

    P: Array
    rewards: Array
    gamma: Any  # A Fraction, which the reference takes in place of a float.

    @functools.cached_property
    def R(self) -> Matrix:
        return mdp.expected_rewards(self.P, self.rewards)

    def describe(self) -> str:
        places = [[(120, -88), (62, 0)], [(210, 88), (268, 0)]]
        actions = [
            Action(STATES[s], ACTIONS[a], places[s][a], self.outcomes(s, a))
            for s, a in np.ndindex(2, 2)
        ]
        states = {"A": (0, 0), "B": (330, 0), "End": (165, 0)}
        return (
            "In each of the states A and B, an agent can **play** or **quit**. End is terminal."
            rf" The discount factor is $\gamma = {tex(self.gamma)}$. A plain line joins each state"
            f" to each of its actions. {LEGEND}"
            + decision_diagram(states, actions, terminal=["End"])
        )

    def outcomes(self, s: int, a: int) -> dict[str, str]:
        arrows = zip(STATES, self.P[s, a], self.rewards[s, a], strict=True)
        return {state: outcome_label(p, reward) for state, p, reward in arrows if p}

    def lookahead(self, s: int, a: int, ahead: Sequence[Any] | Vector) -> str:
        return lookahead(self.P[s, a], self.rewards[s, a], ahead, self.gamma)

    def q(self, v: Vector) -> Matrix:
        """Return the action values of A and B, given their values."""
        return mdp.q_from_v(self.P, self.R, np.array([*v, 0]), self.gamma)[:2]

    def q_working(self, v: Vector) -> str:
        q = self.q(v)
        return "\n".join(
            rf"- $q({STATES[s]}, \text{{{ACTIONS[a]}}}) = {self.lookahead(s, a, [*v, 0])}"
            f" = {tex(q[s, a])}$"
            for s, a in np.ndindex(2, 2)
        )

    def q_slips(self, v: Vector) -> list[Slip]:
        future = self.q(v) - self.R[:2]
        return [
            Slip(*NO_DISCOUNT, q=self.R[:2] + future / self.gamma),
            Slip(*REWARD_DISCOUNTED, q=self.gamma * self.R[:2] + future),
            Slip(UNWEIGHTED, WEIGH_REWARDS, q=self.rewards[:2].sum(axis=2) + future),
        ]


def draw_dynamics(rng: Generator, gamma: Fraction) -> Array:
    """Draw how often playing stays put. The less round gamma is, the rounder these are."""
    twentieths = (4, 5, 8, 10, 12, 15, 16) if gamma.denominator < 10 else (4, 8, 10, 12, 16)
    a, b = exact(rng.choice(twentieths, 2, replace=False), 20)
    end = [0, 0, 1]
    return np.array([[[a, 1 - a, 0], end], [[1 - b, b, 0], end], [end, end]], dtype=object)


def draw_policy_problem(rng: Generator, gamma: Fraction) -> tuple[Game, Matrix, Vector] | None:
    """Draw a game, a policy that is random in at least one state, and its whole-number values."""
    plays = [pick(rng, 20, 5, 8, 10, 10, 12, 15, 16), pick(rng, 2, 1, 2, 2)]
    policy = np.array([[p, 1 - p] for p in [*plays[:: rng.choice([-1, 1])], Fraction(1)]])
    P = draw_dynamics(rng, gamma)
    M = np.eye(2, dtype=int) - gamma * policy[:2, :1] * P[:2, 0, :2]
    if any(100 % entry.denominator for entry in M.flat):
        return None
    if not (found := whole_solution(rng, M, policy[:2, :, None] * P[:2], limit=15)):
        return None
    rewards = np.concatenate([found[0], exact(np.zeros((1, 2, 3)))])
    for s in range(2):
        if policy[s, 1] == 0:
            rewards[s, 1, 2] = pick(rng, 1, *range(1, 13))
    return Game(P, rewards, gamma), policy, found[1]


def describe_policy(policy: Matrix) -> str:
    return r"The agent follows this policy $\pi(a \mid s)$:" + table(
        policy[:2], ("in A", "in B"), ACTIONS
    )
