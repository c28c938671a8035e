import itertools
import math
from fractions import Fraction

import numpy as np
import pytest
from scipy.stats import binom

from reference import bandits


def test_the_incremental_mean_is_the_mean_whatever_the_start():
    rewards, estimate = np.random.default_rng(0).normal(size=20), 99.0
    for count, reward in enumerate(rewards):
        estimate = bandits.incremental_mean(estimate, count, reward)
        assert estimate == pytest.approx(rewards[: count + 1].mean())


def test_a_constant_step_weights_rewards_by_recency():
    """Sutton and Barto, Reinforcement Learning, 2nd edition, equation 2.6."""
    rewards = np.random.default_rng(0).normal(size=8)
    expected = [
        0.7**n * 5 + sum(0.3 * 0.7 ** (n - 1 - i) * rewards[i] for i in range(n))
        for n in range(1, 9)
    ]
    np.testing.assert_allclose(bandits.constant_step_estimates(5, rewards, 0.3), expected)


@pytest.mark.parametrize("values", [[1, 3, 2, 0], [3, -1, 3, 3], [0, 0, 0], [5]])
def test_choices_over_a_grid_of_draws_have_the_stated_probabilities(values):
    grid = (np.arange(12) + 0.5) / 12
    arms = [bandits.epsilon_greedy_choice(values, 0.25, *u) for u in itertools.product(grid, grid)]
    shares = np.bincount(arms, minlength=len(values)) / len(arms)
    np.testing.assert_allclose(bandits.epsilon_greedy_probabilities(values, 0.25), shares)


def test_probabilities_are_exact_on_fractions():
    chances = bandits.epsilon_greedy_probabilities(np.arange(10), Fraction(1, 10))
    assert list(chances) == [Fraction(1, 100)] * 9 + [Fraction(91, 100)]


def test_ucb1_adds_the_hoeffding_margin():
    rng = np.random.default_rng(0)
    for _ in range(20):
        values, counts = rng.random(4), rng.integers(1, 9, 4)
        risk = float(counts.sum()) ** -4
        expected = values + [bandits.hoeffding_margin(n, risk) for n in counts]
        np.testing.assert_allclose(bandits.ucb_scores(values, counts), expected)
        assert bandits.ucb1_choice(values, counts) == expected.argmax()


def test_untried_arms_come_first():
    assert bandits.ucb1_choice([9, -1, 5], [3, 0, 0], c=0) == 1
    assert list(bandits.ucb_scores([9, -1], [1, 0])) == [9, math.inf]


def test_hoeffding_bounds_a_binomial_tail():
    for n, heads in [(10, 3), (40, 12), (200, 80)]:
        assert binom.cdf(heads, n, 0.5) < bandits.hoeffding_bound(n, 0.5 - heads / n) < 0.5
    margin = bandits.hoeffding_margin(30, 0.05, width=4)
    assert bandits.hoeffding_bound(30, margin, width=4) == pytest.approx(0.05)


def test_single_runs_agree_with_batches_and_keep_sample_means():
    rng = np.random.default_rng(0)
    _, payouts = bandits.draw_testbed(3, 60, rng, n_arms=4)
    coins, picks = rng.random((2, 3, 60))
    batches = bandits.batch_epsilon_greedy(payouts, 0.3, coins, picks), bandits.batch_ucb1(payouts)
    for run, table in enumerate(payouts):
        singles = (
            bandits.run_epsilon_greedy(table, 0.3, coins[run], picks[run]),
            bandits.run_ucb1(table),
        )
        for (arms, values), batch in zip(singles, batches, strict=True):
            np.testing.assert_array_equal(arms, batch[run])
            np.testing.assert_allclose(values, [table[arms == k, k].mean() for k in range(4)])


def test_an_optimistic_greedy_agent_tries_every_arm():
    payouts, zeros = np.tile([1.0, 3.0, 2.0], (4, 1)), np.zeros(4)
    arms, values = bandits.run_epsilon_greedy(payouts, 0, zeros, zeros, initial=9, step_size=0.5)
    assert list(arms) == [0, 1, 2, 1]
    assert list(values) == [5, 4.5, 5.5]


def test_the_testbed_reproduces_sutton_and_barto():
    """Section 2.3: greedy finds the best arm in about a third of tasks, epsilon 0.1 in 80%."""
    rng = np.random.default_rng(0)
    means, payouts = bandits.draw_testbed(400, 1000, rng)
    for epsilon, published in [(0, 1 / 3), (0.1, 0.8)]:
        arms = bandits.batch_epsilon_greedy(payouts, epsilon, *rng.random((2, 400, 1000)))
        share = np.mean(arms[:, -100:] == means.argmax(axis=1)[:, None])
        assert share == pytest.approx(published, abs=0.06)


def test_regret_sums_the_gaps():
    assert list(bandits.cumulative_regret([1, 4, -2], [0, 2, 1, 0])) == [3, 9, 9, 12]


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (bandits.incremental_mean, (0, -1, 2), "whole number"),
        (bandits.constant_step_estimates, (0, [1], 0), "above 0"),
        (bandits.epsilon_greedy_probabilities, ([1, 2], 1.5), "between 0 and 1"),
        (bandits.epsilon_greedy_choice, ([1, 2], 0.1, 0.5, 1.0), "below 1"),
        (bandits.ucb1_choice, ([1, 2], [1, 2, 3]), "shape"),
        (bandits.run_epsilon_greedy, ([[1, 2]], 0.1, [0.5, 0.5], [0.5]), "shape"),
        (bandits.cumulative_regret, ([1, 2], [2]), "below K"),
    ],
)
def test_bad_arguments(function, arguments, message):
    with pytest.raises(ValueError, match=message):
        function(*arguments)
