import itertools

import numpy as np
import pytest

from reference import tree_search
from reference.bandits import run_ucb1, ucb_scores


class Subtraction:
    """Take 1 to 3 stones; whoever takes the last wins. Multiples of 4 lose for the mover."""

    def moves(self, state):
        return list(range(1, min(state, 3) + 1))

    def play(self, state, move):
        return state - move

    def result(self, state):
        return 1.0


class OneMove:
    """Three moves that end the game at once: a loss, a win and a draw."""

    def moves(self, state):
        return [0, 1, 2] if state is None else []

    def play(self, state, move):
        return move

    def result(self, state):
        return [0.0, 1.0, 0.5][state]


GAME = Subtraction()


@pytest.mark.parametrize("stones", range(12))
def test_minimax_finds_the_known_strategy(stones):
    expected = {move: float((stones - move) % 4 == 0) for move in GAME.moves(stones)}
    assert tree_search.minimax(GAME, stones) == expected


def test_uct_is_ucb1_on_mean_results():
    scores = tree_search.uct_scores([1.5, 4, 0], [2, 6, 1], 9, c=0.7)
    np.testing.assert_allclose(scores, ucb_scores([0.75, 4 / 6, 0], [2, 6, 1], c=0.7))


def test_search_one_move_deep_is_a_bandit():
    tree = tree_search.mcts(OneMove(), None, np.empty((40, 0)))
    arms, _ = run_ucb1(np.tile([0.0, 1.0, 0.5], (40, 1)))
    assert [tree[(move,)][1] for move in range(3)] == list(np.bincount(arms))


def test_rollouts_average_to_the_chance_of_winning_at_random():
    def chance(stones):
        return 1 - np.mean([chance(stones - move) for move in GAME.moves(stones)]) if stones else 1

    grid = (np.arange(6) + 0.5) / 6
    for stones in range(5):
        draws = itertools.product(grid, repeat=stones)
        results = [tree_search.rollout(GAME, stones, row) for row in draws]
        assert np.mean(results) == pytest.approx(chance(stones))


def test_selection_descends_to_the_first_untried_move():
    tree = {(): (1, 4), (1,): (2, 2), (2,): (0, 1), (3,): (1, 1), (1, 1): (0, 1)}
    assert tree_search.select_path(GAME, 5, tree, c=0) == (1, 2)
    assert tree_search.select_path(GAME, 5, tree) == (3, 1)
    assert tree_search.select_path(GAME, 3, tree) == (3,)


def test_backing_up_alternates_the_point_of_view():
    tree = {(): (1, 3), (1,): (2, 2), (2,): (0, 1)}
    assert tree_search.back_up(tree, (1, 3), 1) == {(): (2, 4), (1,): (2, 3), (1, 3): (1, 1)}
    assert tree == {(): (1, 3), (1,): (2, 2), (2,): (0, 1)}


@pytest.mark.parametrize("stones", [3, 5, 6, 7])
def test_search_finds_the_minimax_move_and_keeps_its_books(stones):
    tree = tree_search.mcts(GAME, stones, np.random.default_rng(stones).random((300, stones)))
    assert tree_search.most_visited_move(tree) == stones % 4
    for path, (wins, visits) in tree.items():
        below = [tree[child] for child in tree if child and child[:-1] == path]
        assert 0 <= wins <= visits
        if sum(path) < stones:
            assert visits == sum(count for _, count in below) + (path != ())


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (tree_search.uct_scores, ([0, 1], [0, 1], 2), "below 1"),
        (tree_search.rollout, (GAME, 9, [0.1]), "ran out"),
        (tree_search.rollout, (GAME, 1, [1.0]), "above"),
        (tree_search.back_up, ({}, (), -1), "between 0 and 1"),
        (tree_search.mcts, (GAME, 3, [0.5]), "shape"),
        (tree_search.most_visited_move, ({(): (0, 0)},), "no move"),
    ],
)
def test_bad_arguments(function, arguments, message):
    with pytest.raises(ValueError, match=message):
        function(*arguments)
