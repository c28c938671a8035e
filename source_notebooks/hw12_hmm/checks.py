"""Homework 12: the inputs, comparison and known mistakes of each exercise."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.random import Generator

from autograder.authoring import Exercise, Mistake
from autograder.runtime.comparisons import Close, Exact, Parts
from reference import hmm
from reference.arguments import Array, Indices, Matrix, Vector

Case = dict[str, Any]

# (K, M, T): states, symbols and steps all differ, so that a mixed-up axis shows.
SIZES = [(2, 3, 2), (2, 4, 3), (3, 2, 4), (3, 4, 5), (2, 5, 7), (4, 3, 6), (5, 2, 9), (3, 6, 20)]
SPARSE_SIZES = [(3, 4, 8), (4, 5, 12), (4, 3, 60)]
# A path's probability can be 1e-50, so only a relative tolerance means anything.
RELATIVE = Close(rtol=1e-6, atol=0.0)


def distributions(rng: Generator, rows: int, size: int, zeros: bool = False) -> Matrix:
    weights = rng.integers(1, 20, (rows, size)).astype(float)
    if zeros:
        weights[np.arange(rows), (np.arange(rows) + 1) % size] = 0
    rounded = hmm.normalise_rows(weights).round(2)
    rounded[np.arange(rows), rounded.argmax(axis=1)] += 1 - rounded.sum(axis=1)
    return rounded


def sampled(rng: Generator, K: int, M: int, T: int, zeros: bool = False) -> Case:
    start, trans = distributions(rng, 1, K)[0], distributions(rng, K, K, zeros)
    emit = distributions(rng, K, M, zeros)
    if T > 100:
        # A sticky chain has one best path; a jumpy one soon has ties.
        trans = 0.25 * trans + 0.75 * np.eye(K)
    states, obs = hmm.sample(start, trans, emit, T, rng)
    return {"start": start, "trans": trans, "emit": emit, "states": states, "obs": obs}


def with_paths(rng: Generator, shortest: int = 1) -> Iterator[Case]:
    yield from (sampled(rng, *size) for size in SIZES)
    yield from (sampled(rng, *size, zeros=True) for size in SPARSE_SIZES)
    yield sampled(rng, 4, 5, shortest)


def without(cases: Iterator[Case], *names: str) -> Iterator[Case]:
    return ({name: case[name] for name in case if name not in names} for case in cases)


def sequences(rng: Generator) -> Iterator[Case]:
    return without(with_paths(rng), "states")


def sequences_with_a_move(rng: Generator) -> Iterator[Case]:
    return without(with_paths(rng, shortest=2), "states")


def long_sequences(rng: Generator) -> Iterator[Case]:
    yield from sequences(rng)
    # A known first state with a certain symbol: the start holds zeros, and the first scale is 1.
    emit = np.vstack([[0.0, 1.0], distributions(rng, 2, 2)])
    start, trans = np.array([1.0, 0.0, 0.0]), distributions(rng, 3, 3)
    yield {"start": start, "trans": trans, "emit": emit, "obs": np.array([1, 0, 0, 1, 0])}
    yield from without(iter([sampled(rng, 2, 6, 900), sampled(rng, 3, 4, 2000)]), "states")


def best_path_is_clear(case: Case) -> bool:
    """Tell whether every choice along the best path wins by more than rounding could undo."""
    with np.errstate(divide="ignore"):
        start, trans, emit = (np.log(case[name]) for name in ("start", "trans", "emit"))
    obs, path = case["obs"], hmm.viterbi(**case)
    best, choices = start + emit[:, obs[0]], []
    for t in range(1, len(obs)):
        choices.append(best + trans[:, path[t]])
        best = (best[:, None] + trans).max(axis=0) + emit[:, obs[t]]
    ranked = np.sort([*choices, best], axis=1)
    return bool((ranked[:, -1] - ranked[:, -2] > 1e-6).all())


def decodable_sequences(rng: Generator) -> Iterator[Case]:
    sizes = [(2, 3, 1), (2, 4, 3), (3, 2, 4), (3, 4, 6), (4, 3, 9), (2, 5, 14), (5, 4, 17)]
    sizes += [(3, 6, 20), (3, 5, 25), (4, 5, 30), (5, 3, 40), (4, 6, 50), (3, 6, 1000)]
    for K, M, T in sizes:
        while True:
            case = sampled(rng, K, M, T, zeros=T in (9, 30))
            del case["states"]
            # In this case the start decides the first state, so that leaving it out shows.
            start_matters = T != 6 or hmm.viterbi(**case)[0] != ignores_start_in_viterbi(**case)[0]
            if start_matters and best_path_is_clear(case):
                break
        yield case


def forward_keeps_the_best(start: Vector, trans: Matrix, emit: Matrix, obs: Indices) -> Matrix:
    return hmm.viterbi_table(start, trans, emit, obs)


def forward_without_first_symbol(
    start: Vector, trans: Matrix, emit: Matrix, obs: Indices
) -> Matrix:
    alpha = [start]
    for symbol in obs[1:]:
        alpha.append((alpha[-1] @ trans) * emit[:, symbol])
    return np.array(alpha)


def forward_emits_before_moving(start: Vector, trans: Matrix, emit: Matrix, obs: Indices) -> Matrix:
    alpha = [start * emit[:, obs[0]]]
    for symbol in obs[1:]:
        alpha.append((alpha[-1] * emit[:, symbol]) @ trans)
    return np.array(alpha)


def backward_skips_first_row(trans: Matrix, emit: Matrix, obs: Indices, fill: float) -> Matrix:
    beta = hmm.backward(trans, emit, obs)
    if len(obs) > 1:
        beta[0] = fill
    return beta


def backward_emits_after_summing(trans: Matrix, emit: Matrix, obs: Indices) -> Matrix:
    beta = np.ones((len(obs), len(trans)))
    for t in reversed(range(len(obs) - 1)):
        beta[t] = (trans @ beta[t + 1]) * emit[:, obs[t + 1]]
    return beta


def alpha_times_beta(start: Vector, trans: Matrix, emit: Matrix, obs: Indices) -> Matrix:
    return hmm.forward(start, trans, emit, obs) * hmm.backward(trans, emit, obs)


def normalised_alpha(start: Vector, trans: Matrix, emit: Matrix, obs: Indices) -> Matrix:
    return hmm.normalise_rows(hmm.forward(start, trans, emit, obs))


def log_of_unscaled(start: Vector, trans: Matrix, emit: Matrix, obs: Indices) -> float:
    return np.log(hmm.forward(start, trans, emit, obs)[-1].sum())


def pair_products(
    start: Vector, trans: Matrix, emit: Matrix, obs: Indices, shift: int = 1
) -> Array:
    alpha, beta = hmm.forward(start, trans, emit, obs), hmm.backward(trans, emit, obs)
    symbols = obs[shift : len(obs) - 1 + shift]
    return alpha[:-1, :, None] * trans * (emit.T[symbols] * beta[1:])[:, None, :]


def pairs_with_current_symbol(start: Vector, trans: Matrix, emit: Matrix, obs: Indices) -> Array:
    xi = pair_products(start, trans, emit, obs, shift=0)
    return xi / xi.sum(axis=(1, 2), keepdims=True)


def pairs_over_likelihood(start: Vector, trans: Matrix, emit: Matrix, obs: Indices) -> Array:
    likelihood = hmm.forward(start, trans, emit, obs)[-1].sum()
    return pair_products(start, trans, emit, obs, shift=0) / likelihood


def pairs_with_alpha_as_a_row(start: Vector, trans: Matrix, emit: Matrix, obs: Indices) -> Array:
    alpha, beta = hmm.forward(start, trans, emit, obs), hmm.backward(trans, emit, obs)
    return trans * (alpha[:-1] * emit.T[obs[1:]] * beta[1:])[:, None, :] / alpha[-1].sum()


def pairs_as_independent(start: Vector, trans: Matrix, emit: Matrix, obs: Indices) -> Array:
    gamma = hmm.posterior(start, trans, emit, obs)
    return gamma[:-1, :, None] * gamma[1:, None, :]


def ignores_start_in_viterbi(start: Vector, trans: Matrix, emit: Matrix, obs: Indices) -> Indices:
    return hmm.viterbi(np.ones_like(start), trans, emit, obs)


def viterbi_without_pointers(start: Vector, trans: Matrix, emit: Matrix, obs: Indices) -> Indices:
    best = start * emit[:, obs[0]]
    path = [best.argmax()]
    for symbol in obs[1:]:
        best = (best[:, None] * trans).max(axis=0) * emit[:, symbol]
        best = best / best.max()
        path.append(best.argmax())
    return np.array(path)


def viterbi_with_early_pointers(
    start: Vector, trans: Matrix, emit: Matrix, obs: Indices
) -> Indices:
    best, pointers = start * emit[:, obs[0]], [np.zeros(len(start), dtype=int)]
    for symbol in obs[1:]:
        routes = best[:, None] * trans / best.max()
        pointers.append(routes.argmax(axis=0))
        best = routes.max(axis=0) * emit[:, symbol]
    path = [best.argmax()]
    for row in pointers[-2::-1]:
        path.append(row[path[-1]])
    return np.array(path[::-1])


def viterbi_without_logs(start: Vector, trans: Matrix, emit: Matrix, obs: Indices) -> Indices:
    delta = hmm.viterbi_table(start, trans, emit, obs)
    path = [delta[-1].argmax()]
    for row in delta[-2::-1]:
        path.append((row * trans[:, path[-1]]).argmax())
    return np.array(path[::-1])


def update_counts_last_step(start: Vector, trans: Matrix, emit: Matrix, obs: Indices) -> hmm.Model:
    new_start, _, new_emit = hmm.baum_welch_step(start, trans, emit, obs)
    visits = hmm.posterior(start, trans, emit, obs).sum(axis=0)
    moves = hmm.pair_posterior(start, trans, emit, obs).sum(axis=0)
    return new_start, moves / visits[:, None], new_emit


def update_averages_start(start: Vector, trans: Matrix, emit: Matrix, obs: Indices) -> hmm.Model:
    _, new_trans, new_emit = hmm.baum_welch_step(start, trans, emit, obs)
    return hmm.posterior(start, trans, emit, obs).mean(axis=0), new_trans, new_emit


def update_drops_last_symbol(start: Vector, trans: Matrix, emit: Matrix, obs: Indices) -> hmm.Model:
    new_start, new_trans, _ = hmm.baum_welch_step(start, trans, emit, obs)
    gamma = hmm.posterior(start, trans, emit, obs)[:-1]
    return new_start, new_trans, hmm.normalise_rows(gamma.T @ np.eye(emit.shape[1])[obs[:-1]])


def update_divides_columns(start: Vector, trans: Matrix, emit: Matrix, obs: Indices) -> hmm.Model:
    new_start, _, new_emit = hmm.baum_welch_step(start, trans, emit, obs)
    moves = hmm.pair_posterior(start, trans, emit, obs).sum(axis=0)
    return new_start, moves / moves.sum(axis=1), new_emit


TRANSPOSED = "transposed transitions"
WHICH_INDEX = "Check which index of `trans` is the state that you leave."
WHICH_SYMBOL = "Alpha already covers the symbol at t. Which symbol does state j emit?"
DOWN_TO_0 = (
    "The loop must reach row 0. A `range` stops just before its end, also when it counts down."
)

GIVEN = [hmm.sample]

EXERCISES = [
    Exercise(
        hmm.chain_probability,
        inputs=lambda rng: without(with_paths(rng), "emit", "obs"),
        points=1,
        compare=RELATIVE,
        mistakes=[
            Mistake(
                TRANSPOSED,
                lambda start, trans, states: hmm.chain_probability(start, trans.T, states),
                WHICH_INDEX,
            ),
            Mistake(
                "no start probability",
                lambda start, trans, states: np.prod(trans[states[:-1], states[1:]]),
                "The first state is not reached by a move. Where does its probability come from?",
            ),
            Mistake(
                "the last move left out",
                lambda start, trans, states: hmm.chain_probability(
                    start, trans, states[: max(1, len(states) - 1)]
                ),
                "T states are joined by T - 1 moves. Check where your loop ends.",
            ),
            Mistake(
                "a move into the first state",
                lambda start, trans, states: (
                    hmm.chain_probability(start, trans, states) * trans[states[-1], states[0]]
                ),
                "T states are joined by T - 1 moves. At t = 0, the index t - 1 wraps round to the "
                "end.",
            ),
        ],
    ),
    Exercise(
        hmm.joint_probability,
        inputs=with_paths,
        points=1,
        compare=RELATIVE,
        mistakes=[
            Mistake(
                "the first symbol left out",
                lambda start, trans, emit, states, obs: (
                    hmm.chain_probability(start, trans, states) * np.prod(emit[states[1:], obs[1:]])
                ),
                "There are T - 1 moves but T emissions: the first state emits too.",
            ),
            Mistake(
                "the path's own probability left out",
                lambda start, trans, emit, states, obs: np.prod(emit[states, obs]),
                "That is p(obs | states). The joint also needs the probability of the path.",
            ),
            Mistake(
                TRANSPOSED,
                lambda start, trans, emit, states, obs: hmm.joint_probability(
                    start, trans.T, emit, states, obs
                ),
                WHICH_INDEX,
            ),
            Mistake(
                "the last symbol left out",
                lambda start, trans, emit, states, obs: (
                    hmm.chain_probability(start, trans, states)
                    * np.prod(emit[states[:-1], obs[:-1]])
                ),
                "There are T - 1 moves but T emissions: the last state emits too.",
            ),
        ],
    ),
    Exercise(
        hmm.forward,
        inputs=sequences,
        points=2,
        compare=RELATIVE,
        mistakes=[
            Mistake(
                TRANSPOSED,
                lambda start, trans, emit, obs: hmm.forward(start, trans.T, emit, obs),
                WHICH_INDEX,
            ),
            Mistake(
                "the first symbol left out",
                forward_without_first_symbol,
                "The first row of alpha already covers the first observation.",
            ),
            Mistake(
                "the old state emits",
                forward_emits_before_moving,
                "The symbol at time t comes from the state that you arrive in, after the move.",
            ),
            Mistake(
                "normalised rows",
                normalised_alpha,
                "Alpha is a joint probability, so its rows do not sum to 1.",
            ),
            Mistake(
                "a maximum for a sum",
                forward_keeps_the_best,
                "Alpha adds up all the ways to reach a state. Keeping the best one is Viterbi.",
            ),
            Mistake(
                "the previous symbol used",
                lambda start, trans, emit, obs: hmm.forward(
                    start, trans, emit, np.append(obs[0], obs[:-1])
                ),
                "Row t takes in obs[t]. The row before it already covers obs[t - 1].",
            ),
        ],
    ),
    Exercise(
        hmm.backward,
        inputs=lambda rng: without(with_paths(rng), "start", "states"),
        points=2,
        compare=RELATIVE,
        mistakes=[
            Mistake(
                TRANSPOSED, lambda trans, emit, obs: hmm.backward(trans.T, emit, obs), WHICH_INDEX
            ),
            Mistake(
                "the current symbol used",
                lambda trans, emit, obs: hmm.backward(trans, emit, np.roll(obs, 1)),
                "Beta at time t covers the observations after t, not the one at t.",
            ),
            Mistake(
                "the old state emits",
                backward_emits_after_summing,
                "The next symbol comes from the next state, so its probability is inside the sum.",
            ),
            Mistake(
                "rows in reverse order",
                lambda trans, emit, obs: hmm.backward(trans, emit, obs)[::-1],
                "The table is filled from the end, but row t still belongs to time t.",
            ),
            Mistake(
                "the first row left at 0",
                lambda trans, emit, obs: backward_skips_first_row(trans, emit, obs, 0),
                DOWN_TO_0,
            ),
            Mistake(
                "the first row left at 1",
                lambda trans, emit, obs: backward_skips_first_row(trans, emit, obs, 1),
                DOWN_TO_0,
            ),
        ],
    ),
    Exercise(
        hmm.posterior,
        inputs=sequences,
        points=2,
        helpers=[hmm.scaled_tables],
        mistakes=[
            Mistake(
                "no normalisation",
                alpha_times_beta,
                "Alpha times beta is a joint probability. Condition on the observations.",
            ),
            Mistake(
                "filtering for smoothing",
                normalised_alpha,
                "This uses the observations up to t only. The later ones are evidence too.",
            ),
            Mistake(
                "normalised over time",
                lambda start, trans, emit, obs: (
                    hmm.normalise_rows(alpha_times_beta(start, trans, emit, obs).T).T
                ),
                "At each time, the probabilities of the states sum to 1. Check your axis.",
            ),
            Mistake(
                "normalised over the whole table",
                lambda start, trans, emit, obs: hmm.posterior(start, trans, emit, obs) / len(obs),
                "Each row of alpha times beta sums to the likelihood, so the table sums to T "
                "times it.",
            ),
        ],
    ),
    Exercise(
        hmm.log_likelihood,
        inputs=long_sequences,
        points=2,
        mistakes=[
            Mistake(
                "underflow",
                log_of_unscaled,
                "On a long sequence alpha rounds to 0 before you take its logarithm. "
                "Rescale at every step, or stay in logs throughout.",
            ),
            Mistake(
                "logarithm to base 2",
                lambda start, trans, emit, obs: (
                    hmm.log_likelihood(start, trans, emit, obs) / np.log(2)
                ),
                "A likelihood is measured in nats: use the natural logarithm.",
            ),
            Mistake(
                "the first scale left out",
                lambda start, trans, emit, obs: (
                    hmm.log_likelihood(start, trans, emit, obs) - np.log(start @ emit[:, obs[0]])
                ),
                "The first row is rescaled too, and its scale is part of the likelihood.",
            ),
            Mistake(
                TRANSPOSED,
                lambda start, trans, emit, obs: hmm.log_likelihood(start, trans.T, emit, obs),
                WHICH_INDEX,
            ),
        ],
    ),
    Exercise(
        hmm.viterbi,
        inputs=decodable_sequences,
        points=3,
        compare=Exact(),
        mistakes=[
            Mistake(
                "stepwise decoding",
                hmm.stepwise_decode,
                "The most probable state at each step need not lie on the most probable path.",
            ),
            Mistake(
                "no backtracking",
                viterbi_without_pointers,
                "The largest entry of a row may not lie on the best path. Start from the best "
                "final state, and follow the pointers back.",
            ),
            Mistake(
                "underflow",
                viterbi_without_logs,
                "On a long sequence every path's probability rounds to 0. Add logarithms instead.",
            ),
            Mistake(
                "the path in reverse",
                lambda start, trans, emit, obs: hmm.viterbi(start, trans, emit, obs)[::-1],
                "Backtracking finds the last state first.",
            ),
            Mistake(
                "no start probability",
                ignores_start_in_viterbi,
                "The score of a path includes the probability of its first state.",
            ),
            Mistake(
                TRANSPOSED,
                lambda start, trans, emit, obs: hmm.viterbi(start, trans.T, emit, obs),
                WHICH_INDEX,
            ),
            Mistake(
                "pointers read one step early",
                viterbi_with_early_pointers,
                "The pointers stored at time t + 1 are the ones that give the state at time t.",
            ),
        ],
    ),
    Exercise(
        hmm.pair_posterior,
        inputs=sequences_with_a_move,
        points=2,
        helpers=[hmm.scaled_tables],
        mistakes=[
            Mistake(
                "no normalisation",
                pair_products,
                "That product is a joint probability. Condition on the observations.",
            ),
            Mistake(
                "the current symbol used",
                pairs_with_current_symbol,
                WHICH_SYMBOL,
            ),
            Mistake(
                "neighbours taken as independent",
                pairs_as_independent,
                "A product of two gammas forgets that the transition links the two states.",
            ),
            Mistake(
                "i and j swapped",
                lambda start, trans, emit, obs: hmm.pair_posterior(start, trans, emit, obs).mT,
                "The middle axis is the state at t, and the last axis the state at t + 1.",
            ),
            Mistake("the symbol at t for the one at t + 1", pairs_over_likelihood, WHICH_SYMBOL),
            Mistake(
                "alpha broadcast along the wrong axis",
                pairs_with_alpha_as_a_row,
                "Alpha belongs to i, the row. A (K,) factor broadcasts over the columns.",
            ),
        ],
    ),
    Exercise(
        hmm.baum_welch_step,
        inputs=sequences_with_a_move,
        points=3,
        compare=Parts({"start": Close(), "trans": Close(), "emit": Close()}),
        helpers=[hmm.normalise_rows],
        mistakes=[
            Mistake(
                "the last step counted as a departure",
                update_counts_last_step,
                "No move leaves the last step, so it is not in the denominator of `trans`.",
            ),
            Mistake(
                "the start averaged over time",
                update_averages_start,
                "The start distribution is about the first step alone.",
            ),
            Mistake(
                "the last symbol left out",
                update_drops_last_symbol,
                "Moves stop one step short, but all T steps emit a symbol.",
            ),
            Mistake(
                "division along the wrong axis",
                update_divides_columns,
                "Each row of `trans` must sum to 1. A (K,) divisor broadcasts over the columns.",
            ),
        ],
    ),
]
