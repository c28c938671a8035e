"""Multi-armed bandits: estimating action values, and trading exploration against exploitation.

There are K arms, counted from 0. Chance enters only through arrays drawn beforehand, so every
run can be repeated exactly. Logarithms are natural.
"""

from collections.abc import Callable

import numpy as np

from reference.arguments import (
    COUNT,
    NON_NEGATIVE,
    POSITIVE,
    POSITIVE_COUNT,
    POSITIVE_FRACTION,
    UNIT_INTERVAL,
    Array,
    Index,
    Indices,
    Matrix,
    Reals,
    Scalar,
    Vector,
    checked,
)

_DRAW = Scalar("at least 0 and below 1", lambda x: 0 <= x < 1)


@checked(count=COUNT)
def incremental_mean(estimate: float, count: int, reward: float) -> float:
    """Return an arm's mean reward after one more pull.

    Args:
        estimate: the mean of the arm's earlier rewards. It is arbitrary if there were none.
        count: the number of those earlier rewards, 0 or more. The new one is not counted.
        reward: the new reward.
    """
    return estimate + (reward - estimate) / (count + 1)


@checked(rewards="n", step_size=POSITIVE_FRACTION)
def constant_step_estimates(initial: float, rewards: Vector, step_size: float) -> Vector:
    """Return an arm's estimate after each reward, when every update has the same step size.

    An update moves the estimate the fraction step_size of the way to the new reward.

    Args:
        initial: the estimate before any reward.
        rewards: (n,), earliest first. n is at least 1.
        step_size: above 0 and at most 1.

    Returns:
        (n,). Entry i is the estimate just after rewards[i]; `initial` is not included.
    """
    estimates = [initial]
    for reward in rewards:
        estimates.append(estimates[-1] + step_size * (reward - estimates[-1]))
    return np.array(estimates[1:])


@checked(values="K", epsilon=UNIT_INTERVAL)
def epsilon_greedy_probabilities(values: Vector, epsilon: float) -> Vector:
    """Return the probability that the epsilon-greedy policy pulls each arm.

    With probability epsilon it explores, uniformly over all K arms. Otherwise it picks uniformly
    among the greedy arms: those whose value equals the largest exactly.

    Args:
        values: (K,), the current estimates.
        epsilon: from 0 to 1.

    Returns:
        (K,), summing to 1.
    """
    greedy = values == values.max()
    return epsilon / len(values) + greedy * (1 - epsilon) / int(greedy.sum())


@checked(values="K", epsilon=UNIT_INTERVAL, coin=_DRAW, pick=_DRAW)
def epsilon_greedy_choice(values: Vector, epsilon: float, coin: float, pick: float) -> int:
    """Return the arm that epsilon-greedy pulls, given its two random draws.

    If coin < epsilon, the candidates are all K arms. Otherwise they are the arms whose value
    equals the largest exactly. With the m candidates in increasing order of index, take the one
    at position floor(pick * m), counting from 0.

    Args:
        values: (K,), the current estimates.
        epsilon: from 0 to 1.
        coin: a uniform draw from [0, 1).
        pick: another.

    Returns:
        The arm's index, from 0 to K - 1.
    """
    if coin < epsilon:
        return int(pick * len(values))
    greedy = np.flatnonzero(values == values.max())
    return int(greedy[int(pick * len(greedy))])


@checked(values="K", counts=Index("K"), c=NON_NEGATIVE)
def ucb_scores(values: Vector, counts: Indices, c: float = 2**0.5) -> Vector:
    """Return each arm's score, values + c sqrt(ln t / counts), which is infinite if untried."""
    bonus = c * np.sqrt(np.log(max(counts.sum(), 1)) / np.maximum(counts, 1))
    return np.where(counts > 0, values + bonus, np.inf)


@checked(values="K", counts=Index("K"), c=NON_NEGATIVE)
def ucb1_choice(values: Vector, counts: Indices, c: float = 2**0.5) -> int:
    """Return the arm that UCB1 pulls next.

    If any arm is untried, it is the first such arm. Otherwise it is the arm with the largest
    values[i] + c * sqrt(ln(t) / counts[i]), where t is the total number of pulls so far.
    A tie goes to the lowest index.

    Args:
        values: (K,), each arm's mean reward so far.
        counts: (K,), how often each arm has been pulled.
        c: the exploration constant, 0 or more.

    Returns:
        The arm's index, from 0 to K - 1.
    """
    if 0 in counts:
        return int(np.argmin(counts))
    return int((values + c * np.sqrt(np.log(sum(counts)) / counts)).argmax())


@checked(payouts="T K", epsilon=UNIT_INTERVAL, coins="T", picks="T", step_size=POSITIVE_FRACTION)
def run_epsilon_greedy(
    payouts: Matrix,
    epsilon: float,
    coins: Vector,
    picks: Vector,
    initial: float = 0.0,
    step_size: float | None = None,
) -> tuple[Indices, Vector]:
    """Play a bandit for T steps with epsilon-greedy.

    Step t chooses an arm as `epsilon_greedy_choice` does with coins[t] and picks[t], receives
    payouts[t, arm], and updates the estimate of that arm alone.

    Args:
        payouts: (T, K), what each arm would pay at each step. The agent sees only what it pulls.
        epsilon: from 0 to 1.
        coins: (T,) uniform draws from [0, 1).
        picks: (T,) more of them.
        initial: every arm's estimate before its first pull.
        step_size: a constant step size for the updates, or None to keep sample means.

    Returns:
        (arms, values): the arm pulled at each step (T,), and the final estimates (K,).
    """
    values = np.full(payouts.shape[1], initial, dtype=float)
    counts = [0] * len(values)
    arms = []
    for payout, coin, pick in zip(payouts, coins, picks, strict=True):
        arm = epsilon_greedy_choice(values, epsilon, coin, pick)
        if step_size is None:
            values[arm] = incremental_mean(values[arm], counts[arm], payout[arm])
        else:
            values[arm] += step_size * (payout[arm] - values[arm])
        counts[arm] += 1
        arms.append(arm)
    return np.array(arms), values


@checked(payouts="T K", c=NON_NEGATIVE)
def run_ucb1(payouts: Matrix, c: float = 2**0.5) -> tuple[Indices, Vector]:
    """Play a bandit for T steps with UCB1.

    Step t chooses an arm as `ucb1_choice` does, receives payouts[t, arm], and updates the sample
    mean of that arm. All estimates and counts start at 0.

    Args:
        payouts: (T, K), what each arm would pay at each step. T may be smaller than K.
        c: the exploration constant, 0 or more.

    Returns:
        (arms, values): the arm pulled at each step (T,), and the final estimates (K,).
    """
    values = np.zeros(payouts.shape[1])
    counts = np.zeros(payouts.shape[1], dtype=int)
    arms = []
    for payout in payouts:
        arm = ucb1_choice(values, counts, c)
        values[arm] = incremental_mean(values[arm], counts[arm], payout[arm])
        counts[arm] += 1
        arms.append(arm)
    return np.array(arms), values


@checked(means="K", arms=Index("T", below="K"))
def cumulative_regret(means: Vector, arms: Indices) -> Vector:
    """Return the expected reward lost so far, against always pulling the best arm.

    Args:
        means: (K,), the true mean reward of each arm.
        arms: (T,), the arm pulled at each step. The best arm may never appear.

    Returns:
        (T,). Entry t is the total over steps 0 to t, inclusive.
    """
    return np.cumsum(means.max() - means[arms])


@checked(n=POSITIVE_COUNT, margin=NON_NEGATIVE, width=POSITIVE)
def hoeffding_bound(n: int, margin: float, width: float = 1.0) -> float:
    """Bound the chance that the true mean exceeds the mean of n rewards by `margin` or more.

    The rewards are independent, and lie in an interval of the given width.
    """
    return np.exp(-2 * n * (margin / width) ** 2)


@checked(n=POSITIVE_COUNT, risk=POSITIVE_FRACTION, width=POSITIVE)
def hoeffding_margin(n: int, risk: float, width: float = 1.0) -> float:
    """Return the margin whose Hoeffding bound is `risk`. A risk of t**-4 gives UCB1's bonus."""
    return width * np.sqrt(-np.log(risk) / (2 * n))


@checked(runs=POSITIVE_COUNT, steps=POSITIVE_COUNT, n_arms=POSITIVE_COUNT)
def draw_testbed(
    runs: int, steps: int, rng: np.random.Generator, n_arms: int = 10
) -> tuple[Matrix, Array]:
    """Draw Sutton and Barto's testbed: true means from N(0, 1), and rewards from N(mean, 1).

    Returns:
        (means, payouts), with shapes (runs, n_arms) and (runs, steps, n_arms).
    """
    means = rng.standard_normal((runs, n_arms))
    return means, means[:, None, :] + rng.standard_normal((runs, steps, n_arms))


@checked(payouts="R T K", epsilon=UNIT_INTERVAL, coins="R T", picks=Reals("R T", 0, 1 - 2**-53))
def batch_epsilon_greedy(payouts: Array, epsilon: float, coins: Matrix, picks: Matrix) -> Indices:
    """Return the arms (R, T) that `run_epsilon_greedy` pulls in R bandits, played side by side."""

    def choose(t: int, values: Matrix, counts: Matrix) -> Indices:
        candidates = (values == values.max(axis=1, keepdims=True)) | (coins[:, [t]] < epsilon)
        ranks = candidates.cumsum(axis=1)
        return (ranks > picks[:, [t]] * ranks[:, -1:]).argmax(axis=1)

    return _play_batch(payouts, choose)


@checked(payouts="R T K", c=NON_NEGATIVE)
def batch_ucb1(payouts: Array, c: float = 2**0.5) -> Indices:
    """Return the arms (R, T) that `run_ucb1` pulls in R bandits, played side by side."""

    def choose(t: int, values: Matrix, counts: Matrix) -> Indices:
        if t < values.shape[1]:
            return np.full(len(values), t)
        return (values + c * np.sqrt(np.log(t) / counts)).argmax(axis=1)

    return _play_batch(payouts, choose)


def _play_batch(payouts: Array, choose: Callable[[int, Matrix, Matrix], Indices]) -> Indices:
    R, T, K = payouts.shape
    values, counts = np.zeros((R, K)), np.zeros((R, K))
    arms, runs = np.empty((R, T), dtype=int), np.arange(R)
    for t in range(T):
        arms[:, t] = pulled = choose(t, values, counts)
        counts[runs, pulled] += 1
        errors = payouts[runs, t, pulled] - values[runs, pulled]
        values[runs, pulled] += errors / counts[runs, pulled]
    return arms
