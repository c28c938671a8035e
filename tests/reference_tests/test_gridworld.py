from fractions import Fraction

import numpy as np
import pytest

from reference import mdp
from reference.gridworld import from_gymnasium, gridworld


def test_grid_with_jumps():
    # Sutton and Barto, Reinforcement Learning, 2nd edition, Figure 3.2.
    jumps = {(0, 1): ((4, 1), 10), (0, 3): ((2, 3), 5)}
    P, R = gridworld(["....."] * 5, {}, bump_reward=-1, jumps=jumps)
    published = [
        [3.3, 8.8, 4.4, 5.3, 1.5],
        [1.5, 3.0, 2.3, 1.9, 0.5],
        [0.1, 0.7, 0.7, 0.4, -0.4],
        [-1.0, -0.4, -0.4, -0.6, -1.2],
        [-1.9, -1.3, -1.2, -1.4, -2.0],
    ]
    v = mdp.evaluate_policy(P, R, np.full((25, 4), 0.25), 0.9)
    np.testing.assert_allclose(v.reshape(5, 5), published, atol=0.05)


def test_undiscounted_sweeps():
    # Sutton and Barto, Figure 4.1: the top two rows.
    P, R = gridworld(["G...", "....", "....", "...G"], {"G": 0}, step_reward=-1)
    uniform = np.full((16, 4), 0.25)
    for sweeps, published in [
        (3, [0, -2.4, -2.9, -3.0, -2.4, -2.9, -3.0, -2.9]),
        (10, [0, -6.1, -8.4, -9.0, -6.1, -7.7, -8.4, -8.4]),
    ]:
        v = mdp.iterative_evaluation(P, R, uniform, 1, sweeps)
        np.testing.assert_allclose(v[:8], published, atol=0.05)
    limit = [0, -14, -20, -22, -14, -18, -20, -20]
    np.testing.assert_allclose(mdp.evaluate_policy(P, R, uniform, 1)[:8], limit)


def test_slippery_grid():
    # Russell and Norvig, Artificial Intelligence: A Modern Approach, 3rd edition, Figure 17.3.
    P, R = gridworld(["...+", ".#.-", "...."], {"+": 1, "-": -1}, step_reward=-0.04, slip=0.2)
    published = [0.812, 0.868, 0.918, 0, 0.762, 0, 0.660, 0, 0.705, 0.655, 0.611, 0.388]
    np.testing.assert_allclose(mdp.value_iteration(P, R, 1), published, atol=5e-4)
    np.testing.assert_allclose(mdp.policy_iteration(P, R, 1)[1], published, atol=5e-4)


def test_fractions_stay_exact():
    P, R = gridworld([".G"], {"G": 1}, slip=Fraction(1, 3))
    assert P[0, :, 1].tolist() == R[0].tolist() == [Fraction(k, 6) for k in (1, 4, 1, 0)]


def test_gymnasium_table_adds_repeats_and_ends_episodes():
    table = {
        0: {0: [(0.25, 0, -1, False), (0.25, 0, -3, False), (0.5, 1, 4, True)]},
        1: {0: [(1.0, 0, 7, False)]},
    }
    P, R = from_gymnasium(table)
    assert P[0, 0].tolist() == [0.5, 0, 0.5]
    np.testing.assert_allclose(mdp.value_iteration(P, R, 1), [2, 9, 0])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: gridworld(["..", "."], {}), "one length"),
        (lambda: gridworld("..", {}), "list of strings"),
        (lambda: gridworld([".G"], {}), "'G'"),
        (lambda: gridworld([".."], {}, slip=2), "slip must be"),
        (lambda: gridworld([".#"], {}, jumps={(0, 0): ((0, 1), 1)}), "a jump cannot"),
        (lambda: from_gymnasium({}), "numbered from 0"),
        (lambda: from_gymnasium({0: {1: []}}), "must have the actions"),
        (lambda: from_gymnasium({0: {0: [(1, 1, 0, False)]}}), "unknown state"),
        (lambda: from_gymnasium({0: {0: [(0.5, 0, 0, False)]}}), "sum to 1"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises(ValueError, match=message):
        call()
