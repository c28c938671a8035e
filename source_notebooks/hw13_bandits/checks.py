"""Homework 13: the comparison and known mistakes of each exercise."""

from functools import partial
from typing import Any

import numpy as np

from autograder.authoring import Exercise, Mistake
from autograder.runtime.comparisons import Close, Exact, Parts
from autograder.runtime.comparisons.trees import SamePath, SameTree
from reference import bandits, tree_search
from reference.arguments import Indices, Matrix, Vector
from reference.tree_search import Game, Path, Tree

from . import inputs

Run = tuple[Indices, Vector]

ROOT_2 = 2**0.5
SAME_RUN = Parts({"arms": Exact(), "values": Close()})


def explores_the_others(values: Vector, epsilon: float) -> Vector:
    greedy = values == values.max()
    return np.where(greedy, (1 - epsilon) / greedy.sum(), epsilon / max(1, (~greedy).sum()))


def first_greedy_arm_only(values: Vector, epsilon: float) -> Vector:
    return epsilon / len(values) + (1 - epsilon) * (np.arange(len(values)) == values.argmax())


def greedy_share_overwritten(values: Vector, epsilon: float) -> Vector:
    greedy = values == values.max()
    return np.where(greedy, (1 - epsilon) / greedy.sum(), epsilon / len(values))


def position_among_candidates(values: Vector, epsilon: float, coin: float, pick: float) -> int:
    return int(pick * (len(values) if coin < epsilon else np.sum(values == values.max())))


def choice_among_the_others(values: Vector, epsilon: float, coin: float, pick: float) -> int:
    if coin >= epsilon:
        return bandits.epsilon_greedy_choice(values, epsilon, coin, pick)
    others = np.delete(np.arange(len(values)), values.argmax())
    return others[int(pick * len(others))]


def ucb_with_extra_pull(values: Vector, counts: Indices, c: float = ROOT_2) -> int:
    total = max(2, counts.sum())
    return bandits.ucb1_choice(values, counts, c * np.sqrt(np.log(total + 1) / np.log(total)))


def ucb_ignores_untried(values: Vector, counts: Indices, c: float = ROOT_2) -> int:
    return int(np.nan_to_num(bandits.ucb_scores(values, counts, c), posinf=-9).argmax())


def flawed_greedy_run(
    payouts: Matrix,
    epsilon: float,
    coins: Vector,
    picks: Vector,
    initial: float = 0.0,
    step_size: float | None = None,
    counts_all_arms: bool = False,
    first_count: int = 0,
    dtype: type | None = float,
) -> Run:
    values, arms = np.full(payouts.shape[1], initial, dtype), np.full(len(payouts), -1)
    for t, payout in enumerate(payouts):
        arm = bandits.epsilon_greedy_choice(values, epsilon, coins[t], picks[t])
        count = t if counts_all_arms else first_count + np.sum(arms == arm)
        values[arm] += (step_size or 1 / (count + 1)) * (payout[arm] - values[arm])
        arms[t] = arm
    return arms, values


def run_ignoring(name: str) -> Any:
    def run(
        payouts: Matrix,
        epsilon: float,
        coins: Vector,
        picks: Vector,
        initial: float = 0.0,
        step_size: float | None = None,
    ) -> Run:
        options: dict[str, Any] = {"initial": initial, "step_size": step_size}
        del options[name]
        return bandits.run_epsilon_greedy(payouts, epsilon, coins, picks, **options)

    return run


def ucb_run_counts_first(payouts: Matrix, c: float = ROOT_2) -> Run:
    totals, counts, arms = np.zeros(payouts.shape[1]), np.zeros(payouts.shape[1], dtype=int), []
    for payout in payouts:
        arms.append(arm := bandits.ucb1_choice(totals / (counts + 1), counts, c))
        totals[arm] += payout[arm]
        counts[arm] += 1
    return np.array(arms), totals / (counts + 1)


def select_by_mean(game: Game, state: Any, tree: Tree, c: float = ROOT_2) -> Path:
    return tree_search.select_path(game, state, tree, 0)


def select_without_expanding(game: Game, state: Any, tree: Tree, c: float = ROOT_2) -> Path:
    path = tree_search.select_path(game, state, tree, c)
    return path if path in tree else path[:-1]


def select_flips_sides(game: Game, state: Any, tree: Tree, c: float = ROOT_2) -> Path:
    flipped = {path: (n - w if len(path) % 2 == 0 else w, n) for path, (w, n) in tree.items()}
    return tree_search.select_path(game, state, flipped, c)


def select_with_counts(game: Game, state: Any, tree: Tree, c: float, from_root: bool) -> Path:
    path: Path = ()
    while children := [(*path, move) for move in game.moves(state)]:
        if untried := [child for child in children if child not in tree]:
            return untried[0]
        wins, visits = np.array([tree[child] for child in children]).T
        count = tree[()][1] if from_root else int(visits.sum())
        path = children[tree_search.uct_scores(wins, visits, count, c).argmax()]
        state = game.play(state, path[-1])
    return path


def select_from_root_moves(game: Game, state: Any, tree: Tree, c: float = ROOT_2) -> Path:
    path: Path = ()
    while children := [(*path, move) for move in game.moves(state)]:
        if untried := [child for child in children if child not in tree]:
            return untried[0]
        wins, visits = np.array([tree[child] for child in children]).T
        path = children[tree_search.uct_scores(wins, visits, tree[path][1], c).argmax()]
    return path


def result_of_last_mover(game: Game, state: Any, draws: Vector) -> float:
    for draw in draws:
        if moves := game.moves(state):
            state = game.play(state, moves[int(draw * len(moves))])
    return game.result(state)


def back_up_one_side(tree: Tree, path: Path, result: float) -> Tree:
    nodes = {path[:d]: tree.get(path[:d], (0, 0)) for d in range(len(path) + 1)}
    return {node: (wins + result, visits + 1) for node, (wins, visits) in nodes.items()}


def back_up_negates(tree: Tree, path: Path, result: float) -> Tree:
    updates = tree_search.back_up(tree, path, result)
    return {node: (w - (len(path) - len(node)) % 2, n) for node, (w, n) in updates.items()}


def back_up_from_the_root(tree: Tree, path: Path, result: float) -> Tree:
    return tree_search.back_up(tree, path, 1 - result if len(path) % 2 else result)


def flawed_search(game: Game, state: Any, draws: Matrix, c: float, plays_path: bool) -> Tree:
    tree: Tree = {(): (0, 0)}
    for row in draws:
        path, reached = tree_search.select_path(game, state, tree, c), state
        for move in path if plays_path else ():
            reached = game.play(reached, move)
        result = tree_search.rollout(game, reached, row)
        tree |= tree_search.back_up(tree, path, 1 - result if plays_path else result)
    return tree


COUNTED_FIRST = "the count raised too early"
EARLIER_PULLS = "The update takes the number of earlier pulls, so raise the count after it."
ALL_ARMS = "Exploration draws from all K arms, the greedy ones included."
BASE_10 = "logarithm to base 10"
NATURAL = "Hoeffding's bound is an exponential, so the logarithm is natural."
C_IGNORED = "c not passed on"
PASS_C = "The function that you call has its own default for c, which hides the omission."

GIVEN = [tree_search.most_visited_move]

EXERCISES = [
    Exercise(
        bandits.incremental_mean,
        inputs=inputs.mean_updates,
        points=1,
        mistakes=[
            Mistake(
                "the new reward not counted",
                lambda estimate, count, reward: estimate + (reward - estimate) / count,
                "`count` covers the earlier rewards only. The new mean covers one more.",
            ),
            Mistake(
                "halfway to the reward",
                lambda estimate, count, reward: (estimate + reward) / 2,
                "The old estimate stands for `count` rewards, and weighs that much more.",
            ),
            Mistake(
                "the reward for the error",
                lambda estimate, count, reward: estimate + reward / (count + 1),
                "The step is a fraction of the gap between the reward and the estimate.",
            ),
            Mistake(
                "the old mean counted once",
                lambda estimate, count, reward: (estimate + reward) / (count + 1),
                "`estimate` is a mean, not a total: it stands for `count` rewards.",
            ),
        ],
    ),
    Exercise(
        bandits.constant_step_estimates,
        inputs=inputs.reward_streams,
        points=1,
        mistakes=[
            Mistake(
                "the two weights swapped",
                lambda initial, rewards, step_size: bandits.constant_step_estimates(
                    initial, rewards, 1 - step_size
                ),
                "The step size is the weight of the new reward, not of the old estimate.",
            ),
            Mistake(
                "recorded before the update",
                lambda initial, rewards, step_size: np.append(
                    initial, bandits.constant_step_estimates(initial, rewards, step_size)[:-1]
                ),
                "Entry i has already seen rewards[i].",
            ),
            Mistake(
                "every step starts from the initial value",
                lambda initial, rewards, step_size: initial + step_size * (rewards - initial),
                "Each update starts from the estimate that the last one left.",
            ),
            Mistake(
                "estimates stored as integers",
                lambda initial, rewards, step_size: bandits.constant_step_estimates(
                    initial, rewards, step_size
                ).astype(rewards.dtype),
                "Rewards may be whole numbers, and an array made like them drops the fractions.",
            ),
        ],
    ),
    Exercise(
        bandits.epsilon_greedy_probabilities,
        inputs=inputs.policies,
        points=1,
        mistakes=[
            Mistake("exploration skips the greedy arm", explores_the_others, ALL_ARMS),
            Mistake(
                "ties go to the first arm",
                first_greedy_arm_only,
                "Arms that tie for the largest value share the greedy probability.",
            ),
            Mistake(
                "epsilon taken for the chance of exploiting",
                lambda values, epsilon: bandits.epsilon_greedy_probabilities(values, 1 - epsilon),
                "Epsilon is the chance of exploring.",
            ),
            Mistake(
                "the greedy arm's share of exploration lost",
                greedy_share_overwritten,
                "The probabilities must sum to 1. A greedy arm can also be pulled while exploring.",
            ),
        ],
    ),
    Exercise(
        bandits.epsilon_greedy_choice,
        inputs=inputs.policy_draws,
        points=1,
        compare=Exact(),
        mistakes=[
            Mistake("exploration skips the greedy arm", choice_among_the_others, ALL_ARMS),
            Mistake(
                "ties go to the first arm",
                lambda values, epsilon, coin, pick: (
                    int(pick * len(values)) if coin < epsilon else values.argmax()
                ),
                "`pick` also chooses among arms that tie for the largest value.",
            ),
            Mistake(
                "the coin read the wrong way",
                lambda values, epsilon, coin, pick: bandits.epsilon_greedy_choice(
                    values, float(coin > epsilon), coin, pick
                ),
                "A coin below epsilon means explore.",
            ),
            Mistake(
                "exploring when the coin equals epsilon",
                lambda values, epsilon, coin, pick: bandits.epsilon_greedy_choice(
                    values, float(coin <= epsilon), coin, pick
                ),
                "The comparison is strict, so that an epsilon of 0 never explores.",
            ),
            Mistake(
                "a position for an arm",
                position_among_candidates,
                "`pick` gives a position in the list of candidates. Return the arm that stands there.",
            ),
        ],
    ),
    Exercise(
        bandits.run_epsilon_greedy,
        inputs=inputs.greedy_runs,
        points=3,
        compare=SAME_RUN,
        mistakes=[
            Mistake(
                "one count for all the arms",
                partial(flawed_greedy_run, counts_all_arms=True),
                "An arm's mean is over its own pulls, not over all the steps so far.",
            ),
            Mistake(
                COUNTED_FIRST,
                partial(flawed_greedy_run, first_count=1),
                EARLIER_PULLS,
            ),
            Mistake(
                "the initial value ignored",
                run_ignoring("initial"),
                "Every estimate starts at `initial`, which decides the early choices.",
            ),
            Mistake(
                "the step size ignored",
                run_ignoring("step_size"),
                "When `step_size` is given, it replaces 1 / (count + 1).",
            ),
            Mistake(
                "estimates stored as integers",
                partial(flawed_greedy_run, dtype=None),
                "`initial` may be a whole number, and an array filled with it drops the fractions.",
            ),
        ],
    ),
    Exercise(
        bandits.ucb1_choice,
        inputs=inputs.ucb_positions,
        points=2,
        compare=Exact(),
        mistakes=[
            Mistake(
                "untried arms passed over",
                ucb_ignores_untried,
                "An arm with no pulls has no finite bound, whatever its value. Pull it first.",
            ),
            Mistake(
                "t counts the coming pull",
                ucb_with_extra_pull,
                "Here t is the number of pulls already made: the sum of the counts.",
            ),
            Mistake(
                BASE_10,
                lambda values, counts, c=ROOT_2: bandits.ucb1_choice(
                    values, counts, c / np.sqrt(np.log(10))
                ),
                NATURAL,
            ),
            Mistake(
                "a second factor of √2",
                lambda values, counts, c=ROOT_2: bandits.ucb1_choice(values, counts, c * ROOT_2),
                "Some books write a 2 under the root. Here it is the default value of c.",
            ),
        ],
    ),
    Exercise(
        bandits.run_ucb1,
        inputs=inputs.ucb_runs,
        points=2,
        compare=SAME_RUN,
        mistakes=[
            Mistake(COUNTED_FIRST, ucb_run_counts_first, EARLIER_PULLS),
            Mistake(C_IGNORED, lambda payouts, c=ROOT_2: bandits.run_ucb1(payouts), PASS_C),
            Mistake(
                "greedy after the first round",
                lambda payouts, c=ROOT_2: bandits.run_ucb1(payouts, 0),
                "The bonus applies at every step, not only until each arm has been tried.",
            ),
        ],
    ),
    Exercise(
        bandits.cumulative_regret,
        inputs=inputs.histories,
        points=1,
        mistakes=[
            Mistake(
                "no running total",
                lambda means, arms: means.max() - means[arms],
                "Entry t adds up the losses of all the steps so far.",
            ),
            Mistake(
                "the best arm among those pulled",
                lambda means, arms: np.cumsum(means[arms].max() - means[arms]),
                "Regret is measured against the best arm of all, found or not.",
            ),
            Mistake(
                "the sign reversed",
                lambda means, arms: -bandits.cumulative_regret(means, arms),
                "Regret is what was lost, so it is never negative.",
            ),
        ],
    ),
    Exercise(
        tree_search.uct_scores,
        inputs=inputs.siblings,
        points=1,
        mistakes=[
            Mistake(
                "total wins for the mean",
                lambda wins, visits, parent_visits, c=ROOT_2: (
                    wins + tree_search.uct_scores(0 * wins, visits, parent_visits, c)
                ),
                "A child's value is its mean result per visit.",
            ),
            Mistake(
                "the children's visits for the parent's",
                lambda wins, visits, parent_visits, c=ROOT_2: tree_search.uct_scores(
                    wins, visits, visits.sum(), c
                ),
                "The parent's count includes its own first rollout, so use the one that is given.",
            ),
            Mistake(
                "c under the root",
                lambda wins, visits, parent_visits, c=ROOT_2: tree_search.uct_scores(
                    wins, visits, parent_visits, c**0.5
                ),
                "c multiplies the whole square root.",
            ),
            Mistake(
                "the division inside the logarithm",
                lambda wins, visits, parent_visits, c=ROOT_2: (
                    wins / visits + c * np.sqrt(np.log(parent_visits / visits))
                ),
                "Take the logarithm of the parent's count alone, and then divide.",
            ),
        ],
    ),
    Exercise(
        tree_search.select_path,
        inputs=inputs.selections,
        points=3,
        keeps_arguments=True,
        compare=SamePath(),
        mistakes=[
            Mistake(
                "no exploration bonus",
                select_by_mean,
                "Children are ranked by their UCT scores, not by their mean results.",
            ),
            Mistake(
                "the new move left out",
                select_without_expanding,
                "The path ends at the node that is about to be added, one step outside the tree.",
            ),
            Mistake(
                "the opponent's wins flipped",
                select_flips_sides,
                "Each node already counts the wins of the player who chooses it, so both players "
                "take the highest score as it stands.",
            ),
            Mistake(
                "the root's visits at every level",
                lambda game, state, tree, c=ROOT_2: select_with_counts(game, state, tree, c, True),
                "Each node is a bandit of its own: the logarithm takes the current node's count.",
            ),
            Mistake(
                "the children's visits for the parent's",
                lambda game, state, tree, c=ROOT_2: select_with_counts(game, state, tree, c, False),
                "A node's count includes its own first rollout, so read it from the tree.",
            ),
            Mistake(
                C_IGNORED,
                lambda game, state, tree, c=ROOT_2: tree_search.select_path(game, state, tree),
                PASS_C,
            ),
            Mistake(
                "the state left at the root",
                select_from_root_moves,
                "The legal moves change on the way down, so play each move that you select.",
            ),
        ],
    ),
    Exercise(
        tree_search.rollout,
        inputs=inputs.rollouts,
        points=2,
        mistakes=[
            Mistake(
                "the last mover's result",
                result_of_last_mover,
                "After an odd number of moves, the player who moved last is the opponent.",
            ),
            Mistake(
                "the result of the player to move",
                lambda game, state, draws: 1 - tree_search.rollout(game, state, draws),
                "Score for the player who moved into `state`. If the game is already over, that "
                "is the one who moved last.",
            ),
            Mistake(
                "one draw for every move",
                lambda game, state, draws: tree_search.rollout(
                    game, state, np.full_like(draws, draws[0])
                ),
                "Each move uses up a draw of its own.",
            ),
        ],
    ),
    Exercise(
        tree_search.back_up,
        inputs=inputs.backups,
        points=2,
        keeps_arguments=True,
        compare=SameTree(),
        mistakes=[
            Mistake(
                "one point of view for both players",
                back_up_one_side,
                "The players alternate along the path, and a win for one is a loss for the other.",
            ),
            Mistake(
                "the result negated",
                back_up_negates,
                "Results run from 0 to 1 here, so the opponent's is 1 minus yours.",
            ),
            Mistake(
                "alternation from the wrong end",
                back_up_from_the_root,
                "`result` belongs to the last node of the path, whatever its depth.",
            ),
            Mistake(
                "the root left out",
                lambda tree, path, result: {
                    node: pair
                    for node, pair in tree_search.back_up(tree, path, result).items()
                    if node
                },
                "The root, (), is on every path, and selection needs its count.",
            ),
            Mistake(
                "the whole tree returned",
                lambda tree, path, result: tree | tree_search.back_up(tree, path, result),
                "Return only the nodes on the path. The caller merges them into the tree.",
            ),
        ],
    ),
    Exercise(
        tree_search.mcts,
        inputs=inputs.searches,
        points=2,
        compare=SameTree(),
        mistakes=[
            Mistake(
                "rollouts from the root",
                lambda game, state, draws, c=ROOT_2: flawed_search(game, state, draws, c, False),
                "Play the path's moves first: the rollout is there to judge the new node.",
            ),
            Mistake(
                "the result flipped once too often",
                lambda game, state, draws, c=ROOT_2: flawed_search(game, state, draws, c, True),
                "`rollout` already scores for the player that `back_up` expects.",
            ),
            Mistake(
                C_IGNORED,
                lambda game, state, draws, c=ROOT_2: tree_search.mcts(game, state, draws),
                PASS_C,
            ),
        ],
    ),
]
