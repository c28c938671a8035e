"""Bayesian optimisation: acquisition functions, and the loop that uses them. It maximises."""

from collections.abc import Callable

import numpy as np

from reference.arguments import (
    COUNT,
    FINITE,
    NON_NEGATIVE,
    POSITIVE,
    Index,
    Indices,
    Matrix,
    Reals,
    Vector,
    checked,
)
from reference.gaussian_processes import gp_predict
from reference.libraries import on_first_use

ndtr = on_first_use("scipy.special:ndtr")

_SD = Reals("m", low=0)


@checked(mean="m", sd=_SD, best=FINITE)
def probability_of_improvement(mean: Vector, sd: Vector, best: float) -> Vector:
    """Return P(f > best) at each candidate, where f ~ N(mean, sd^2).

    Args:
        mean: (m,) posterior means.
        sd: (m,) posterior standard deviations. Where one is 0, f equals its mean for certain,
            and merely equalling `best` is no improvement.
        best: the largest value seen so far.

    Returns:
        (m,) probabilities.
    """
    z = (mean - best) / np.where(sd > 0, sd, 1)
    return np.where(sd > 0, ndtr(z), mean > best)


@checked(mean="m", sd=_SD, best=FINITE)
def expected_improvement(mean: Vector, sd: Vector, best: float) -> Vector:
    """Return E[max(f - best, 0)] at each candidate, where f ~ N(mean, sd^2).

    Args:
        mean: (m,) posterior means.
        sd: (m,) posterior standard deviations. Where one is 0, f equals its mean for certain.
        best: the largest value seen so far.

    Returns:
        (m,), never negative.
    """
    gain = mean - best
    z = gain / np.where(sd > 0, sd, 1)
    density = np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi)
    return gain * probability_of_improvement(mean, sd, best) + sd * density


@checked(mean="m", sd=_SD, kappa=NON_NEGATIVE)
def upper_confidence_bound(mean: Vector, sd: Vector, kappa: float = 2.0) -> Vector:
    """Return the value that lies kappa standard deviations above each candidate's mean.

    Args:
        mean: (m,) posterior means.
        sd: (m,) posterior standard deviations.
        kappa: 0 or more. The larger it is, the more the search explores.

    Returns:
        (m,).
    """
    return mean + kappa * sd


@checked(
    candidates="m d", first=Index("q", below="m"), steps=COUNT, width=POSITIVE, noise_var=POSITIVE
)
def bayesian_optimise(
    objective: Callable[[Vector], float],
    candidates: Matrix,
    first: Indices,
    steps: int,
    width: float,
    noise_var: float,
    acquisition: str = "ei",
) -> tuple[Indices, Vector]:
    """Search a list of candidates for the objective's maximum, and return what was tried.

    Evaluate the candidates in `first`, in order. Then, `steps` times: predict f itself (not a
    noisy reading) with `gp_predict`, from all the values so far, neither centred nor scaled; and
    evaluate the candidate with the largest acquisition among those not yet evaluated. `best` is
    the largest value so far. In every checked case one candidate is strictly best at each step.

    Args:
        objective: takes one point, (d,), and returns a number.
        candidates: (m, d), one point a row.
        first: (q,) distinct row indices, at least one.
        steps: how many more to evaluate, from 0 to m - q.
        width: of the RBF kernel.
        noise_var: the noise variance that the model assumes, above 0.
        acquisition: "ei" for expected improvement, "pi" for probability of improvement, or
            "ucb" for the upper confidence bound with kappa = 2.

    Returns:
        (indices, values), each (q + steps,), in the order of evaluation and starting with `first`.
    """
    if acquisition not in ("ei", "pi", "ucb"):
        raise ValueError(f'acquisition must be "ei", "pi" or "ucb", not {acquisition!r}')
    if len(first) + steps > len(candidates):
        raise ValueError("there are too few candidates for this many steps")
    tried = list(first)
    values = [objective(candidates[index]) for index in tried]
    for _ in range(steps):
        mean, sd = gp_predict(candidates[tried], np.array(values), candidates, width, noise_var)
        if acquisition == "ei":
            scores = expected_improvement(mean, sd, max(values))
        elif acquisition == "pi":
            scores = probability_of_improvement(mean, sd, max(values))
        else:
            scores = upper_confidence_bound(mean, sd)
        scores[tried] = -np.inf
        tried.append(np.argmax(scores))
        values.append(objective(candidates[tried[-1]]))
    return np.array(tried), np.array(values)


@checked(starts="s d", low="d", high="d")
def maximise_acquisition(
    acquisition: Callable[[Matrix], Vector], starts: Matrix, low: Vector, high: Vector
) -> Vector:
    """Return the best point (d,) in a box that gradient ascent reaches from any of the starts.

    An acquisition has a local maximum in nearly every gap between readings, so one start is
    seldom enough. `acquisition` takes points as rows, and returns one score for each.
    """
    from scipy.optimize import minimize

    if (low > high).any():
        raise ValueError("low must not exceed high")
    bounds = np.column_stack([low, high])
    ends = [minimize(lambda x: -acquisition(x[None])[0], x, bounds=bounds) for x in starts]
    return min(ends, key=lambda end: end.fun).x
