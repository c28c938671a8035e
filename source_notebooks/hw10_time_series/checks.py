"""Homework 10: the comparison and known mistakes of each exercise."""

import numpy as np

from autograder.authoring import Exercise, Mistake
from autograder.runtime.comparisons import Close, Exact, Parts
from reference import arma, arma_likelihood, time_series
from reference.arguments import Vector

from . import inputs

NONE = np.empty(0)
# Loose enough for the normal equations, or for a long sum of psi weights.
SOLVED = Close(rtol=1e-6, atol=1e-7)

Fit = tuple[float, Vector, float]


def acf_by_pearson(series: Vector, max_lag: int) -> Vector:
    n = len(series)
    return np.array([np.corrcoef(series[s:], series[: n - s])[0, 1] for s in range(max_lag + 1)])


def acf_over_pairs(series: Vector, max_lag: int) -> Vector:
    n = len(series)
    return time_series.sample_acf(series, max_lag) * n / (n - np.arange(max_lag + 1))


def acf_uncentred(series: Vector, max_lag: int) -> Vector:
    return np.correlate(series, series, "full")[len(series) - 1 :][: max_lag + 1] / (
        series @ series
    )


def acf_wrapped(series: Vector, max_lag: int) -> Vector:
    return np.array([np.corrcoef(series, np.roll(series, s))[0, 1] for s in range(max_lag + 1)])


def skips_time_0(phi0: float, phi: Vector, theta: Vector, shocks: Vector) -> Vector:
    later = arma.simulate_arma(phi0, phi, theta, shocks[1:]) if len(shocks) > 1 else NONE
    return np.append(phi0 + shocks[0], later)


def acf_by_recursion_alone(phi: Vector, max_lag: int) -> Vector:
    rho = np.append(1.0, np.zeros(max(max_lag, len(phi))))
    for s in range(1, max_lag + 1):
        rho[s] = phi @ rho[np.abs(s - 1 - np.arange(len(phi)))]
    return rho[: max_lag + 1]


def root_moduli(phi: Vector) -> Vector:
    return np.abs(arma.characteristic_roots(phi))


def fit_reversed(series: Vector, p: int) -> Fit:
    phi0, phi, sigma2 = time_series.fit_ar(series, p)
    return phi0, phi[::-1], sigma2


def fit_divided_by(series: Vector, p: int, divisor: int) -> Fit:
    phi0, phi, sigma2 = time_series.fit_ar(series, p)
    return phi0, phi, sigma2 * (len(series) - p) / divisor


def fit_returns_deviation(series: Vector, p: int) -> Fit:
    phi0, phi, sigma2 = time_series.fit_ar(series, p)
    return phi0, phi, np.sqrt(sigma2)


def fit_returns_mean(series: Vector, p: int) -> Fit:
    return series.mean(), *time_series.fit_ar(series, p)[1:]


def first_coefficients(series: Vector, max_lag: int) -> Vector:
    return np.array([1, *(time_series.fit_ar(series, s)[1][0] for s in range(1, max_lag + 1))])


def shocks_from_deviations(c0: float, theta: Vector, series: Vector) -> Vector:
    return np.convolve(series - c0, [1, *theta])[: len(series)]


def likelihood_without_constant(c0: float, theta: Vector, sigma2: float, series: Vector) -> float:
    total = arma_likelihood.ma_log_likelihood(c0, theta, sigma2, series)
    return total + len(series) / 2 * np.log(2 * np.pi)


def likelihood_with_one_constant(c0: float, theta: Vector, sigma2: float, series: Vector) -> float:
    total = arma_likelihood.ma_log_likelihood(c0, theta, sigma2, series)
    return total + (len(series) - 1) / 2 * np.log(2 * np.pi * sigma2)


def likelihood_as_product(c0: float, theta: Vector, sigma2: float, series: Vector) -> float:
    return np.log(np.exp(arma_likelihood.ma_log_likelihood(c0, theta, sigma2, series)))


def forecast_repeats_theta(c0: float, theta: Vector, shocks: Vector, horizon: int) -> Vector:
    return np.repeat(arma.ma_forecast(c0, theta, shocks, 1), horizon)


def forecast_feeds_back(c0: float, theta: Vector, shocks: Vector, horizon: int) -> Vector:
    return arma.ar_forecast(c0, -theta, shocks, horizon)


PLUS = "a plus sign on theta"
TSAY = "This course follows Tsay, who subtracts the moving-average terms. Many libraries add them."
REVERSED = "lags in reverse order"
NEWEST = "The first coefficient goes with the newest value, which is at the end of the series."
SQUARED = "sigma2 taken for a standard deviation"
ALREADY = "`sigma2` is already a variance."
NO_LAG_0 = "lag 0 left out"
FROM_0 = "Entry s belongs to lag s, so the result starts with lag 0."

GIVEN = [time_series.ljung_box]

EXERCISES = [
    Exercise(
        time_series.sample_acf,
        inputs=inputs.series_and_lags,
        points=2,
        mistakes=[
            Mistake(
                "Pearson's correlation of the pairs",
                acf_by_pearson,
                "That gives each shifted copy its own mean and spread. The sample ACF uses one "
                "mean and one sum of squares, both from the whole series.",
            ),
            Mistake(
                "averaged over the n - s pairs",
                acf_over_pairs,
                "The sum of products is divided by the full sum of squares, with no correction "
                "for having fewer terms.",
            ),
            Mistake("the mean left in", acf_uncentred, "Correlate deviations from the mean."),
            Mistake(
                "the series wrapped round",
                acf_wrapped,
                "The last value is not followed by the first: lag s has only n - s pairs.",
            ),
            Mistake(
                NO_LAG_0,
                lambda series, max_lag: time_series.sample_acf(series, max_lag)[1:],
                FROM_0,
            ),
        ],
    ),
    Exercise(
        arma.simulate_arma,
        inputs=inputs.simulations,
        points=2,
        mistakes=[
            Mistake(
                PLUS,
                lambda phi0, phi, theta, shocks: arma.simulate_arma(phi0, phi, -theta, shocks),
                TSAY,
            ),
            Mistake(
                REVERSED,
                lambda phi0, phi, theta, shocks: arma.simulate_arma(
                    phi0, phi[::-1], theta[::-1], shocks
                ),
                "The first coefficient goes with the step just before t.",
            ),
            Mistake(
                "phi0 added afterwards",
                lambda phi0, phi, theta, shocks: phi0 + arma.simulate_arma(0, phi, theta, shocks),
                "phi0 is not the mean. It enters at every step, and the AR terms carry it on.",
            ),
            Mistake(
                "negative indices wrap round",
                lambda phi0, phi, theta, shocks: arma.simulate_arma(
                    phi0,
                    phi,
                    NONE,
                    shocks - sum(x * np.roll(shocks, j + 1) for j, x in enumerate(theta)),
                ),
                "Index -1 is the last shock, but shocks before time 0 must count as 0.",
            ),
            Mistake(
                "time 0 counted as before the start",
                skips_time_0,
                "r[0] and a[0] are real, and later values use them. Only negative times count as "
                "0.",
            ),
        ],
    ),
    Exercise(
        arma.is_stationary,
        inputs=inputs.candidate_models,
        points=2,
        compare=Exact(),
        mistakes=[
            Mistake(
                "each coefficient tested alone",
                lambda phi: np.all(np.abs(phi) < 1),
                "|phi| < 1 settles AR(1) only. With more lags, it is the roots that decide.",
            ),
            Mistake(
                "inside and outside swapped",
                lambda phi: np.all(root_moduli(phi) < 1 - 1e-6),
                "The roots of 1 - phi[0] z - ... must lie outside the circle, and their inverses "
                "inside. Check which end of its list your root finder takes for the highest power.",
            ),
            Mistake(
                "plus signs in the polynomial",
                lambda phi: arma.is_stationary(-phi),
                "Moving the AR terms to the left-hand side changes their signs.",
            ),
            Mistake(
                "a unit root accepted",
                lambda phi: np.all(root_moduli(phi) > 1 - 1e-6),
                "A root on the circle, as in a random walk, is not stationary.",
            ),
            Mistake(
                "no allowance for rounding",
                lambda phi: np.all(root_moduli(phi) > 1),
                "A computed root can land just outside the circle. See the docstring's margin.",
            ),
            Mistake(
                "real parts for moduli",
                lambda phi: np.all(np.abs(arma.characteristic_roots(phi).real) > 1 + 1e-6),
                "A complex root's distance from 0 depends on its imaginary part too.",
            ),
        ],
    ),
    Exercise(
        arma.ar_mean,
        inputs=inputs.ar_means,
        points=1,
        mistakes=[
            Mistake(
                "phi0 taken for the mean",
                lambda phi0, phi: phi0,
                "The lagged values have the same mean as r[t], so it appears on both sides.",
            ),
            Mistake(
                "only the first lag used",
                lambda phi0, phi: phi0 / (1 - phi[:1].sum()),
                "That is the AR(1) formula. Every lagged value has the mean as its expectation.",
            ),
            Mistake(
                "a sign lost",
                lambda phi0, phi: phi0 / (1 + phi.sum()),
                "Take expectations of both sides, and mind the sign as you collect the mean.",
            ),
        ],
    ),
    Exercise(
        arma.ar_acf,
        inputs=lambda rng: inputs.with_lags(rng, "phi"),
        points=3,
        compare=SOLVED,
        mistakes=[
            Mistake(
                "negative lags taken as 0",
                lambda phi, max_lag: arma.psi_weights(phi, NONE, max_lag + 1),
                "rho at lag -s equals rho at lag s, so the first p equations must be solved "
                "together before the recursion can start.",
            ),
            Mistake(
                "the AR(1) formula for every order",
                lambda phi, max_lag: phi[:1].sum() ** np.arange(max_lag + 1),
                "Powers of phi[0] are the ACF only when p = 1.",
            ),
            Mistake(NO_LAG_0, lambda phi, max_lag: arma.ar_acf(phi, max_lag)[1:], FROM_0),
            Mistake(
                "too many lags returned",
                lambda phi, max_lag: arma.ar_acf(phi, max(max_lag, len(phi))),
                "max_lag may be smaller than p.",
            ),
            Mistake(
                "the recursion run without solving for its start",
                acf_by_recursion_alone,
                "The equation for rho[1] uses lags that you have not found yet. Solve the first p "
                "equations together.",
            ),
        ],
    ),
    Exercise(
        arma.ar_variance,
        inputs=lambda rng: inputs.with_variances(rng, "phi"),
        points=1,
        mistakes=[
            Mistake(
                "lagged values taken as uncorrelated",
                lambda phi, sigma2: sigma2 / (1 - phi @ phi),
                "Squaring the coefficients works for AR(1) only, where rho[1] equals phi[0].",
            ),
            Mistake(
                "the ACF shifted by one",
                lambda phi, sigma2: sigma2 / (1 - phi @ arma.ar_acf(phi, len(phi))[:-1]),
                "phi[0] belongs to lag 1, but entry 0 of the ACF to lag 0.",
            ),
            Mistake(SQUARED, lambda phi, sigma2: arma.ar_variance(phi, sigma2**2), ALREADY),
        ],
    ),
    Exercise(
        arma.ma_variance,
        inputs=lambda rng: inputs.with_variances(rng, "theta"),
        points=1,
        mistakes=[
            Mistake(
                "the MA(1) formula for every order",
                lambda theta, sigma2: arma.ma_variance(theta[:1], sigma2),
                "Every one of the q earlier shocks adds variance.",
            ),
            Mistake(
                "variances subtracted",
                lambda theta, sigma2: sigma2 * (1 - theta @ theta),
                "The variance of a difference of independent terms is the sum of their variances.",
            ),
            Mistake(
                "the current shock left out",
                lambda theta, sigma2: sigma2 * (theta @ theta),
                "a[t] is in the sum too, with weight 1.",
            ),
            Mistake(SQUARED, lambda theta, sigma2: arma.ma_variance(theta, sigma2**2), ALREADY),
        ],
    ),
    Exercise(
        arma.ma_acf,
        inputs=lambda rng: inputs.with_lags(rng, "theta"),
        points=2,
        mistakes=[
            Mistake(PLUS, lambda theta, max_lag: arma.ma_acf(-theta, max_lag), TSAY),
            Mistake(
                "cross terms left out",
                lambda theta, max_lag: np.append(
                    1, arma.psi_weights(NONE, theta, max_lag + 1)[1:] / (1 + theta @ theta)
                ),
                "Values s steps apart share q - s + 1 shocks, and each adds to their covariance.",
            ),
            Mistake(
                "covariances for correlations",
                lambda theta, max_lag: arma.ma_acf(theta, max_lag) * (1 + theta @ theta),
                "Divide by the value at lag 0.",
            ),
        ],
    ),
    Exercise(
        time_series.fit_ar,
        inputs=lambda rng: inputs.series_and_orders(rng, "p"),
        points=3,
        compare=Parts({"phi0": SOLVED, "phi": SOLVED, "sigma2": SOLVED}),
        mistakes=[
            Mistake(
                REVERSED,
                fit_reversed,
                "A window of the series runs from oldest to newest, but phi starts with lag 1.",
            ),
            Mistake(
                "divided by n",
                lambda series, p: fit_divided_by(series, p, len(series)),
                "The first p values have no residual.",
            ),
            Mistake(
                "divided by the degrees of freedom",
                lambda series, p: fit_divided_by(series, p, len(series) - 2 * p - 1),
                "That is the unbiased estimate. The docstring asks for the plain mean square.",
            ),
            Mistake(
                "a standard deviation for sigma2", fit_returns_deviation, "sigma2 is a variance."
            ),
            Mistake(
                "the mean for phi0",
                fit_returns_mean,
                "phi0 is the regression's intercept, which is not the mean of the series.",
            ),
        ],
    ),
    Exercise(
        time_series.partial_acf,
        inputs=lambda rng: inputs.series_and_orders(rng, "max_lag"),
        points=1,
        compare=SOLVED,
        mistakes=[
            Mistake(
                "one fit for all the lags",
                lambda series, max_lag: np.append(1, time_series.fit_ar(series, max_lag)[1]),
                "Each lag has its own regression, which stops at that lag.",
            ),
            Mistake(
                "the first coefficient kept",
                first_coefficients,
                "Lag s asks what r[t-s] adds to the nearer values: the last coefficient.",
            ),
            Mistake(
                "the Yule-Walker estimate",
                lambda series, max_lag: time_series.durbin_levinson(
                    time_series.sample_acf(series, max_lag)
                )[1],
                "That is a sound estimator too, but the docstring asks for least-squares fits.",
            ),
            Mistake(
                "sigma2 for the last coefficient",
                lambda series, max_lag: np.array(
                    [1, *(time_series.fit_ar(series, s)[2] for s in range(1, max_lag + 1))]
                ),
                "`fit_ar` returns three things. You want the last entry of the middle one.",
            ),
        ],
    ),
    Exercise(
        arma_likelihood.ma_shocks,
        inputs=inputs.ma_series,
        points=2,
        mistakes=[
            Mistake(
                PLUS,
                lambda c0, theta, series: arma_likelihood.ma_shocks(c0, -theta, series),
                "The model subtracts the earlier shocks, so solving it for a[t] adds them back.",
            ),
            Mistake(
                "earlier values for earlier shocks",
                shocks_from_deviations,
                "The moving-average terms are the shocks that you have already recovered.",
            ),
            Mistake(
                "the constant left in",
                lambda c0, theta, series: arma_likelihood.ma_shocks(0, theta, series),
                "c0 is part of every value, and is no part of a shock.",
            ),
            Mistake(
                REVERSED,
                lambda c0, theta, series: arma_likelihood.ma_shocks(c0, theta[::-1], series),
                "theta[0] goes with the shock just before t.",
            ),
        ],
    ),
    Exercise(
        arma_likelihood.ma_log_likelihood,
        inputs=inputs.ma_likelihoods,
        points=1,
        mistakes=[
            Mistake(
                "the 2π left out",
                likelihood_without_constant,
                "It does not move the maximum, but it is part of the log-density.",
            ),
            Mistake(
                SQUARED,
                lambda c0, theta, sigma2, series: arma_likelihood.ma_log_likelihood(
                    c0, theta, sigma2**2, series
                ),
                ALREADY,
            ),
            Mistake(
                "the values taken as independent",
                lambda c0, theta, sigma2, series: arma_likelihood.ma_log_likelihood(
                    c0, NONE, sigma2, series
                ),
                "Only the shocks are independent. Recover them first.",
            ),
            Mistake(
                "underflow",
                likelihood_as_product,
                "A product of 1,000 densities rounds to 0. Add their logarithms.",
            ),
            Mistake(
                "the constant counted once",
                likelihood_with_one_constant,
                "Each of the n shocks brings its own normalising constant.",
            ),
        ],
    ),
    Exercise(
        arma.ar_forecast,
        inputs=inputs.ar_histories,
        points=2,
        mistakes=[
            Mistake(
                REVERSED,
                lambda phi0, phi, series, horizon: arma.ar_forecast(
                    phi0, phi[::-1], series, horizon
                ),
                NEWEST,
            ),
            Mistake(
                "forecasts not fed back",
                lambda phi0, phi, series, horizon: np.repeat(
                    arma.ar_forecast(phi0, phi, series, 1), horizon
                ),
                "From the second step on, earlier forecasts stand in for values not yet seen.",
            ),
            Mistake(
                "the constant left out",
                lambda phi0, phi, series, horizon: arma.ar_forecast(0, phi, series, horizon),
                "Only the future shocks have expectation 0. phi0 is there at every step.",
            ),
            Mistake(
                "the past returned with the forecasts",
                lambda phi0, phi, series, horizon: np.append(
                    series, arma.ar_forecast(phi0, phi, series, horizon)
                ),
                "Return the `horizon` new values only.",
            ),
        ],
    ),
    Exercise(
        arma.ma_forecast,
        inputs=inputs.ma_histories,
        points=2,
        mistakes=[
            Mistake(
                PLUS,
                lambda c0, theta, shocks, horizon: arma.ma_forecast(c0, -theta, shocks, horizon),
                TSAY,
            ),
            Mistake(
                "forecasts fed back as shocks",
                forecast_feeds_back,
                "The terms of an MA model are shocks, and a future shock has expectation 0.",
            ),
            Mistake(
                "the shocks never age",
                forecast_repeats_theta,
                "With each step a known shock moves to a later lag, until it leaves the model.",
            ),
            Mistake(
                REVERSED,
                lambda c0, theta, shocks, horizon: arma.ma_forecast(
                    c0, theta[::-1], shocks, horizon
                ),
                NEWEST,
            ),
        ],
    ),
    Exercise(
        arma.psi_weights,
        inputs=lambda rng: inputs.models(rng, "count"),
        points=1,
        mistakes=[
            Mistake(PLUS, lambda phi, theta, count: arma.psi_weights(phi, -theta, count), TSAY),
            Mistake(
                "a shock at every step",
                lambda phi, theta, count: arma.psi_weights(phi, theta, count).cumsum(),
                "Follow one shock alone: all the later ones are 0, and so is the constant.",
            ),
            Mistake(
                "psi[0] left out",
                lambda phi, theta, count: arma.psi_weights(phi, theta, count + 1)[1:],
                "The first weight is the shock's effect at its own time.",
            ),
        ],
    ),
    Exercise(
        arma.forecast_variance,
        inputs=inputs.horizons,
        points=1,
        mistakes=[
            Mistake(
                "earlier forecasts taken as known",
                lambda phi, theta, sigma2, horizon: np.full(horizon, sigma2),
                "Plugging in a forecast is right for the mean only. Its error is carried on.",
            ),
            Mistake(
                "weights not squared",
                lambda phi, theta, sigma2, horizon: (
                    sigma2 * arma.psi_weights(phi, theta, horizon).cumsum()
                ),
                "Multiplying a shock by psi multiplies its variance by psi squared.",
            ),
            Mistake(
                "one shock too many",
                lambda phi, theta, sigma2, horizon: arma.forecast_variance(
                    phi, theta, sigma2, horizon + 1
                )[1:],
                "One step ahead, only one shock is unknown.",
            ),
            Mistake(
                "only the oldest unknown shock counted",
                lambda phi, theta, sigma2, horizon: (
                    sigma2 * arma.psi_weights(phi, theta, horizon) ** 2
                ),
                "h steps ahead, h shocks are unknown, and their variances add up.",
            ),
            Mistake(
                SQUARED,
                lambda phi, theta, sigma2, horizon: arma.forecast_variance(
                    phi, theta, sigma2**2, horizon
                ),
                ALREADY,
            ),
            Mistake(
                "weights summed before squaring",
                lambda phi, theta, sigma2, horizon: (
                    sigma2 * arma.psi_weights(phi, theta, horizon).cumsum() ** 2
                ),
                "The shocks are independent, so their variances add: square each weight first.",
            ),
        ],
    ),
]
