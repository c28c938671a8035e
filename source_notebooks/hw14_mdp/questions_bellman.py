"""Homework 14 by hand: returns, Bellman equations, backups and policy improvement."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.random import Generator

from autograder.questions import (
    Part,
    Slip,
    Variant,
    any_multiple,
    exact,
    numbers,
    paren,
    question,
    table,
    tex,
)
from autograder.questions.figures.decisions import Action, decision_diagram
from autograder.questions.figures.graphs import graph
from reference import mdp
from reference.arguments import Array, Matrix, Vector

from .game import (
    ACTIONS,
    LEGEND,
    STATES,
    UNWEIGHTED,
    WEIGH_REWARDS,
    Game,
    describe_policy,
    draw_dynamics,
    draw_policy_problem,
    many_rewards,
    pick,
    whole_solution,
)
from .working import (
    AVERAGE,
    MAXIMUM,
    NO_DISCOUNT,
    REWARD_DISCOUNTED,
    best_action_part,
    best_actions,
    elimination,
    largest,
    linear,
    lookahead,
    outcome_label,
    verdict,
)


def equations_of(P: Array, R: Matrix, policy: Matrix, gamma: Any, unknowns: int) -> Matrix:
    """Return the rows [M | r] of the first states. Any others are terminal, and drop out."""
    M, r = mdp.bellman_system(P, R, policy, gamma)
    return np.column_stack([M[:unknowns, :unknowns], r[:unknowns]])


def solution_of(equations: Matrix) -> Vector:
    """Return the solution in floats, or NaN if there is not exactly one."""
    M, r = equations[:, :-1].astype(float), equations[:, -1].astype(float)
    solvable = np.isfinite(M).all() and np.linalg.cond(M) < 1e9
    return np.linalg.solve(M, r) if solvable else np.full(len(r), np.nan)


def equation_parts(key: Matrix, values: Vector, states: Sequence[str]) -> list[Part]:
    unknowns = len(states)

    def solved(equations: Matrix) -> Vector:
        # Equations that merely state each value leave no solving to give credit for.
        coupled = np.count_nonzero(equations[:, :-1]) > unknowns
        return solution_of(equations) if coupled else np.full(unknowns, np.nan)

    return [
        numbers(
            "equations",
            "The equations",
            key,
            rows=[f"state {state}" for state in states],
            columns=[*(f"${letter}$" for letter in "abc"[:unknowns]), "$k$"],
            weight=3,
            nearest=any_multiple(key),
        ),
        numbers(
            "values",
            "The solution",
            values,
            columns=[f"$v({state})$" for state in states],
            decimals=2,
            weight=2,
            follows=solved,
        ),
    ]


def ask_for_equations(states: Sequence[str]) -> str:
    form = " + ".join(
        rf"{letter}\,v({state})" for letter, state in zip("abc", states, strict=False)
    )
    return (
        "Write the Bellman equation of each state, and collect its terms into the form"
        f" ${form} = k$. You may multiply an equation through by any constant but 0, but do"
        " not round its terms. Then solve the equations."
    )


def equation_slips(key: Matrix, wrong: list[tuple[str, str, Matrix]]) -> list[Slip]:
    """Name each slip by its equations, or by its solution if they were multiplied through."""
    key, identity = key.astype(float), np.eye(len(key), len(key) + 1)
    unmoved = np.column_stack([(2 * identity - key)[:, :-1], key[:, -1]])
    moving = "The next states' terms change sign when they move to the left-hand side."
    negated = np.column_stack([key[:, :-1], -key[:, -1]])
    staying = "The expected reward stays on the right-hand side, and so keeps its sign."
    slips = [
        Slip(
            "the right-hand side copied",
            "Move the next states' terms to the left, where they join the state's own value.",
            equations=np.column_stack([(identity - key)[:, :-1], key[:, -1]]),
        )
    ]
    for name, hint, equations in [
        *wrong,
        ("a sign kept across the equals sign", moving, unmoved),
        ("the reward's sign changed", staying, negated),
    ]:
        if abs(equations - key).max() < 1e-9:
            continue
        values = solution_of(equations)
        if np.isfinite(values).all():
            slips += [Slip(name, hint, equations=equations, values=values)]
            slips += [Slip(name, hint, values=values)]
        else:
            slips += [Slip(name, hint, equations=equations)]
    return slips


def solving_working(key: Matrix, values: Vector, names: Sequence[str]) -> str:
    collected = [f"- ${linear(row[:-1], names)} = {tex(row[-1])}$" for row in key]
    return (
        "\n\nMove the unknowns to the left. Any multiple of these equations is right too.\n\n"
        + "\n".join(collected)
        + "\n\nScale them to whole numbers, and eliminate.\n\n"
        + elimination(key, values, names)
    )


def right_hand_side(key: Matrix, s: int, names: Sequence[str]) -> str:
    return linear([key[s, -1], *(np.eye(len(key), dtype=int)[s] - key[s, :-1])], ["", *names])


@question(
    "Returns",
    points=2,
    minutes=4,
    hint="Work backwards: each return is the next reward plus γ times the next return.",
)
def episode_returns(rng: Generator) -> Variant:
    gamma = pick(rng, 10, 5, 5, 8, 9)
    rewards = exact([*rng.choice([-4, -2, -1, 1, 2, 3, 6], 3), rng.choice([-10, 10, 20])])
    returns, steady = mdp.returns_to_go(rewards, gamma), pick(rng, 1, -2, -1, 1, 2, 3, 4)
    tail = steady / (1 - gamma)
    endless = rewards[0] + gamma * tail
    lines = [
        rf"- $G_{t} = {tex(rewards[t])} + {tex(gamma)} \cdot {paren(returns[t + 1])}"
        f" = {tex(returns[t])}$"
        for t in reversed(range(4))
    ]
    return Variant(
        statement=rf"The discount factor is $\gamma = {tex(gamma)}$. An episode ends after four"
        " steps, with these rewards:"
        + table([rewards], columns=[f"$R_{t + 1}$" for t in range(4)])
        + f"Find the return $G_t$ at each time. Then find $G_0$ in another task, which never ends:"
        f" its first reward is also ${tex(rewards[0])}$, and every later one is ${tex(steady)}$.",
        parts=[
            numbers(
                "returns",
                "The episode's returns",
                returns[:4],
                columns=[f"$G_{t}$" for t in range(4)],
                step=lambda t, later: rewards[t] + gamma * later,
                backwards=True,
            ),
            numbers("endless", "$G_0$ in the endless task", endless, weight=2),
        ],
        working=r"Nothing follows the end, so $G_4 = 0$. Then $G_t = R_{t+1} + \gamma G_{t+1}$."
        + "\n\n"
        + "\n".join(lines)
        + "\n\nIn the endless task, $G_1$ is a geometric series:"
        + f" ${tex(steady)} / (1 - {tex(gamma)}) = {tex(tail)}$. So"
        + rf" $G_0 = {tex(rewards[0])} + {tex(gamma)} \cdot {paren(tail)} = {tex(endless)}$.",
        slips=[
            Slip(
                "γ not raised to a power",
                "Each further step into the future costs one more factor of γ.",
                returns=[rewards[t] + gamma * rewards[t + 1 :].sum() for t in range(4)],
            ),
            Slip(
                "the first reward discounted",
                "The powers of γ start at 0: the very next reward counts in full.",
                returns=gamma * returns[:4],
            ),
            Slip(
                "discounted from time 0",
                "Each return counts its powers of γ from its own time.",
                returns=[gamma**t * returns[t] for t in range(4)],
            ),
            Slip(
                "the series not discounted",
                "The steady rewards begin one step later, so their whole sum is discounted.",
                endless=rewards[0] + tail,
            ),
        ],
    )


def equations_working(game: Game, policy: Matrix, key: Matrix, names: Sequence[str]) -> str:
    P, R, gamma = game.P, game.R, game.gamma
    working = (
        r"A state's value is the average of $r + \gamma\,v(s')$ over the policy's actions and"
        r" their outcomes. End is terminal, so its value is 0."
    )
    for s in range(2):
        taken = np.flatnonzero(policy[s]).tolist()
        working += f"\n\n**State {STATES[s]}**\n"
        for a in taken:
            collected = linear([R[s, a], *(gamma * P[s, a, :2])], ["", *names])
            expanded = game.lookahead(s, a, [*names, 0])
            working += f"\n- To {ACTIONS[a]} is worth ${expanded}$ $= {collected}$"
            if a == 0:
                mixture = rf"{tex(policy[s, a])}\,({collected})"
            else:
                mixture += rf" + {tex(policy[s, a])} \cdot {paren(R[s, a])}"
        steps = f"{mixture}$ $= " if len(taken) > 1 else ""
        working += f"\n- So ${names[s]} = {steps}{right_hand_side(key, s, names)}$"
    return working


@question(
    "The Bellman equations, written and solved",
    points=5,
    minutes=10,
    hint="Average over the policy's actions, and then over each action's outcomes, of r + γv.",
)
def bellman_equations(rng: Generator) -> Variant | None:
    if not (drawn := draw_policy_problem(rng, pick(rng, 10, 5, 5, 8, 8, 9, 10))):
        return None
    game, policy, values = drawn
    P, R, gamma, names = game.P, game.R, game.gamma, ("v(A)", "v(B)")
    key = equations_of(P, R, policy, gamma, 2)
    best = np.eye(2)[[*game.q(values).argmax(axis=1), 0]]
    even = np.full((3, 2), 0.5)
    # A slip is only ever compared in floats, which are many times quicker than fractions.
    P, R, chosen, gamma = P.astype(float), R.astype(float), policy.astype(float), float(gamma)
    return Variant(
        statement=game.describe() + describe_policy(policy) + ask_for_equations(STATES[:2]),
        parts=equation_parts(key, values, STATES[:2]),
        working=lambda: (
            equations_working(game, policy, key, names) + solving_working(key, values, names)
        ),
        slips=equation_slips(
            key,
            [
                (*NO_DISCOUNT, equations_of(P, R, chosen, 1, 2)),
                (*REWARD_DISCOUNTED, equations_of(P, gamma * R, chosen, gamma, 2)),
                (*MAXIMUM, equations_of(P, R, best, gamma, 2)),
                (
                    "actions averaged evenly",
                    "Each action counts as often as the policy chooses it.",
                    equations_of(P, R, even, gamma, 2),
                ),
                (
                    UNWEIGHTED,
                    WEIGH_REWARDS,
                    equations_of(P, game.rewards.sum(axis=2).astype(float), chosen, gamma, 2),
                ),
            ],
        ),
    )


@question(
    "The Bellman equations of three states",
    points=5,
    minutes=11,
    hint="A state's equation uses the arrows that leave it: average r + γv over them.",
)
def bellman_three_states(rng: Generator) -> Variant | None:
    gamma, states, names = pick(rng, 10, 5, 5, 8), ("A", "B", "C"), ("v(A)", "v(B)", "v(C)")
    # A ring, in which two of the states may also stay put or step back.
    moves = exact(np.roll(np.eye(3), 1, axis=1))
    for s in rng.choice(3, 2, replace=False):
        chance = (
            pick(rng, 20, 5, 10, 15) if gamma.denominator == 5 else pick(rng, 10, 2, 4, 5, 6, 8)
        )
        moves[s, (s + 1) % 3], moves[s, s - rng.integers(2)] = 1 - chance, chance
    if not (found := whole_solution(rng, np.eye(3, dtype=int) - gamma * moves, moves, limit=20)):
        return None
    rewards, values = found
    P, only = moves[:, None], exact(np.ones((3, 1)))
    R = mdp.expected_rewards(P, rewards[:, None])
    key = equations_of(P, R, only, gamma, 3)
    edges = [
        (states[s], states[t], outcome_label(moves[s, t], rewards[s, t]))
        for s, t in np.argwhere(moves)
    ]
    lines = [
        f"- ${names[s]} = {lookahead(moves[s], rewards[s], names, gamma)}$"
        f" $= {right_hand_side(key, s, names)}$"
        for s in range(3)
    ]
    return Variant(
        statement="Under a fixed policy, an agent moves among three states for ever. The discount"
        rf" factor is $\gamma = {tex(gamma)}$. {LEGEND}"
        + graph({"A": (1.3, 0), "B": (2.6, 2.1), "C": (0, 2.1)}, edges)
        + ask_for_equations(states),
        parts=equation_parts(key, values, states),
        working=r"A state's value is the average of $r + \gamma\,v(s')$ over the arrows that leave"
        + " it.\n\n"
        + "\n".join(lines)
        + solving_working(key, values, names),
        slips=equation_slips(
            key,
            [
                (*NO_DISCOUNT, equations_of(P, R, only, 1, 3)),
                (*REWARD_DISCOUNTED, equations_of(P, gamma * R, only, gamma, 3)),
                (
                    UNWEIGHTED,
                    WEIGH_REWARDS,
                    equations_of(P, rewards.sum(axis=1)[:, None], only, gamma, 3),
                ),
                (
                    "transposed transitions",
                    "A state's equation uses the arrows that leave it, not those that enter it.",
                    np.column_stack([key[:, :3].T, key[:, 3]]),
                ),
            ],
        ),
    )


@question(
    "Action values and the improved policy",
    points=3,
    minutes=6,
    hint="For q, take the action once, whatever the policy says. The policy takes over afterwards.",
)
def policy_improvement(rng: Generator) -> Variant | None:
    if not (drawn := draw_policy_problem(rng, pick(rng, 10, 5, 8, 9))):
        return None
    game, policy, values = drawn
    q = game.q(values)
    # Playing in both states is usually best, which would reward a guess.
    if all(q[:, 0] == q[:, 1]) or (all(q[:, 0] > q[:, 1]) and rng.random() < 0.6):
        return None
    slips = game.q_slips(values)
    hint = (
        "q is the value of taking that action for certain. The policy's probability plays no part."
    )
    slips.append(Slip("q weighted by the policy", hint, q=policy[:2] * q))
    return Variant(
        statement=game.describe()
        + describe_policy(policy)
        + rf"Its values are $v_\pi(A) = {tex(values[0])}$ and $v_\pi(B) = {tex(values[1])}$. Find"
        r" $q_\pi$, and then improve the policy by giving a greedy action for each state.",
        parts=[
            numbers("q", r"$q_\pi(s, a)$", q, rows=STATES[:2], columns=ACTIONS),
            best_action_part("policy", "The improved policy", q, ACTIONS, columns=("in A", "in B")),
        ],
        working=lambda: (
            r"Average $r + \gamma\,v_\pi(s')$ over each action's outcomes. End is worth 0."
            + f"\n\n{game.q_working(values)}\n\n"
            + " ".join(f"In {STATES[s]}, {verdict(q[s], ACTIONS)}." for s in range(2))
        ),
        slips=slips,
    )


@question(
    "A Bellman optimality backup",
    points=4,
    minutes=6,
    hint="Average over what you cannot choose, the outcomes. Maximise over what you can.",
)
def bellman_optimality(rng: Generator) -> Variant | None:
    states, actions = ("A", "B", "C", "D"), ("left", "ahead", "right")
    gamma = pick(rng, 10, 5, 8, 9)
    v = exact(rng.choice([-10, -4, -2, 2, 4, 6, 8, 10, 20], 4, replace=False))
    targets = rng.permutation(list(itertools.combinations(range(4), 2)))[:3]
    P, rewards = exact(np.zeros((4, 3, 4))), exact(np.zeros((4, 3, 4)))
    P[1:, :, 0] = 1  # Only A is backed up, so it does not matter where the others lead.
    for a, chance in enumerate(exact(rng.choice([2, 4, 5, 8, 10, 12, 15, 16], 3, False), 20)):
        P[0, a, targets[a]] = chance, 1 - chance
    # Try many rewards at once, since a third of the variants should have a tie for the best.
    tried = many_rewards(rng, 200, P[0] != 0)
    trial_q = (P[0].astype(float) * (tried + (gamma * v).astype(float))).sum(axis=2)
    ranked = np.sort(trial_q, axis=1).round(6)
    good = (ranked[:, 2] == ranked[:, 1]) == (rng.random() < 0.4)
    good &= (ranked[:, 0] < ranked[:, 1]) & (ranked[:, 2] - ranked[:, 0] < 6) & ranked.all(axis=1)
    if not good.any():
        return None
    rewards[0] = exact(tried[good.argmax()])
    R = mdp.expected_rewards(P, rewards)
    q = mdp.q_from_v(P, R, v, gamma)[0]
    backed_up = max(q)

    def tree(bold: Sequence[str] = ()) -> str:
        places, labels, branches = {"A": (0.0, 0.0)}, {}, []
        for a, action in enumerate(actions):
            arrows = {}
            for t, offset in zip(targets[a], (-24, 24), strict=True):
                leaf = f"{action} {states[t]}"
                places[leaf], labels[leaf] = (270, 100 * (a - 1) + offset), states[t]
                arrows[leaf] = outcome_label(P[0, a, t], rewards[0, a, t])
            branches.append(Action("A", action, (105, 100 * (a - 1)), arrows, action in bold))
        return decision_diagram(places, branches, labels=labels)

    def backup_line(a: int) -> str:
        terms = lookahead(P[0, a], rewards[0, a], v, gamma)
        return rf"- $q(A, \text{{{actions[a]}}}) = {terms} = {tex(q[a])}$"

    luckiest = [max((rewards[0, a] + gamma * v)[targets[a]]) for a in range(3)]
    future = q - R[0]
    wrong_q = [
        (*NO_DISCOUNT, R[0] + future / gamma),
        (*REWARD_DISCOUNTED, gamma * R[0] + future),
        (UNWEIGHTED, WEIGH_REWARDS, rewards[0].sum(axis=1) + future),
        (
            "a maximum for an expectation",
            "The agent chooses its action, but not the outcome. Average over the outcomes.",
            luckiest,
        ),
    ]
    slips = [Slip(name, hint, q=wrong, value=max(wrong)) for name, hint, wrong in wrong_q]
    slips.append(Slip(*AVERAGE, value=q.sum() / 3))
    if (hasty := actions[R[0].argmax()]) not in best_actions(q, actions):
        hint = "The best action has the largest q, which counts the future too."
        slips.append(Slip("greed for the immediate reward", hint, best=hasty))
    return Variant(
        statement="In state A, an agent can go **left**, **ahead** or **right**. The discount"
        rf" factor is $\gamma = {tex(gamma)}$. {LEGEND}"
        + tree()
        + "The current estimates of the states' values are:"
        + table([v], columns=[f"$v({state})$" for state in states])
        + "Apply one Bellman optimality backup to A. Give the value of each action, the new"
        " estimate, and a best action.",
        parts=[
            numbers("q", "$q(A, a)$", q, columns=actions),
            numbers("value", "The new $v(A)$", backed_up, follows=lambda q: q.max()),
            best_action_part("best", "A best action", q, actions),
        ],
        working=lambda: (
            r"For each action, average $r + \gamma\,v(s')$ over its outcomes, using the"
            + " current estimates.\n\n"
            + "\n".join(map(backup_line, range(3)))
            + f"\n\nThe agent chooses, so $v(A) = {largest(q)} = {tex(backed_up)}$. Here"
            + f" {verdict(q, actions)}."
            + tree(best_actions(q, actions))
        ),
        slips=slips,
    )


@question(
    "Two sweeps of value iteration",
    points=4,
    minutes=8,
    hint="In each sweep, find every action's value from the old estimates, and keep the largest.",
)
def value_iteration_sweeps(rng: Generator) -> Variant | None:
    gamma = pick(rng, 10, 5, 8, 9)
    P = draw_dynamics(rng, gamma)
    rewards = exact(rng.integers(-3, 9, (3, 2, 3))) * (P != 0)
    rewards[2] = 0
    game = Game(P, rewards, gamma)
    first = mdp.optimality_backup(P, game.R, exact([0, 0, 0]), gamma)[:2]
    q = game.q(first)
    second = q.max(axis=1)
    changes_mind = (game.R[:2].argmax(axis=1) != q.argmax(axis=1)).any()
    if not changes_mind or first[0] == first[1] or any(100 % x.denominator for x in q.flat):
        return None
    lines = [
        rf"- $v_1({STATES[s]}) = \max("
        + " + ".join(rf"{tex(P[s, 0, t])} \cdot {paren(rewards[s, 0, t])}" for t in range(2))
        + rf", {tex(game.R[s, 1])}) = {largest(game.R[s])} = {tex(first[s])}$"
        for s in range(2)
    ]
    return Variant(
        statement=game.describe()
        + "Run value iteration from $v_0 = 0$, with each sweep using only the values of the sweep"
        " before. Find $v_1$, the action values that the second sweep computes from it, $v_2$, and"
        " an action that attains $v_2$ in each state.",
        parts=[
            numbers("first", "$v_1$", first, columns=STATES[:2]),
            numbers(
                "q",
                "$q(s, a)$, from $v_1$",
                q,
                rows=STATES[:2],
                columns=ACTIONS,
                follows=lambda first: game.R[:2] + gamma * (P[:2, :, :2] @ first),
            ),
            numbers("second", "$v_2$", second, columns=STATES[:2], follows=lambda q: q.max(axis=1)),
            best_action_part("policy", "A best action", q, ACTIONS, columns=("in A", "in B")),
        ],
        working="With $v_0 = 0$, an action is worth its expected reward alone.\n\n"
        + "\n".join(lines)
        + "\n\nThe second sweep averages $r + \\gamma\\,v_1(s')$ over each action's outcomes. End"
        + f" stays at 0.\n\n{game.q_working(first)}\n\n"
        + " ".join(
            f"In {STATES[s]}, $v_2 = {largest(q[s])} = {tex(second[s])}$: {verdict(q[s], ACTIONS)}."
            for s in range(2)
        ),
        slips=[*game.q_slips(first), Slip(*AVERAGE, first=game.R[:2].sum(axis=1) / 2)],
    )


QUESTIONS = [
    episode_returns,
    bellman_equations,
    bellman_three_states,
    policy_improvement,
    bellman_optimality,
    value_iteration_sweeps,
]
