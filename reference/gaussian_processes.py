"""Gaussian process regression, with a prior mean of zero.

A reading is y = f(x) + noise, and `noise_var` is the noise's variance, tau^2 = 1 / beta. The noise
always enters C = K + noise_var I. It enters a prediction's variance only when what is predicted
is a new reading, not f itself. Logarithms are natural.
"""

import numpy as np

from reference.arguments import NON_NEGATIVE, POSITIVE, Array, Matrix, Reals, Vector, checked
from reference.clustering import squared_distances
from reference.kernels import rbf_gram
from reference.libraries import on_first_use

cho_factor = on_first_use("scipy.linalg:cho_factor")
cho_solve = on_first_use("scipy.linalg:cho_solve")


@checked(K="n n", draws="s n", jitter=NON_NEGATIVE)
def prior_samples(K: Matrix, draws: Matrix, jitter: float = 1e-6) -> Matrix:
    """Return functions drawn from N(0, K + jitter I), made from given standard normal draws.

    Sample i is L @ draws[i], where L is the lower triangular Cholesky factor of K + jitter I.
    Another square root would give the same distribution but other numbers, so use this one.

    Args:
        K: (n, n), the Gram matrix of the points. It may be singular.
        draws: (s, n) independent standard normal numbers.
        jitter: added to the diagonal, so that the factor exists in spite of rounding.

    Returns:
        (s, n). Each row holds one function's values at the n points.
    """
    return draws @ np.linalg.cholesky(K + jitter * np.eye(len(K))).T


@checked(K="n n", K_cross="m n", y="n", noise_var=NON_NEGATIVE)
def posterior_mean(K: Matrix, K_cross: Matrix, y: Vector, noise_var: float) -> Vector:
    """Return the mean of f at m new points, given noisy readings at n training points.

    Args:
        K: (n, n), the kernel between training points, without noise.
        K_cross: (m, n). K_cross[i, j] is the kernel of new point i and training point j.
        y: (n,) readings. The prior mean is zero: do not centre them.
        noise_var: the variance of the noise in a reading. It is 0 only if K is invertible.

    Returns:
        (m,).
    """
    return K_cross @ cho_solve(cho_factor(K + noise_var * np.eye(len(K))), y)


@checked(K="n n", K_cross="m n", K_new="m m", noise_var=NON_NEGATIVE)
def posterior_covariance(K: Matrix, K_cross: Matrix, K_new: Matrix, noise_var: float) -> Matrix:
    """Return the covariance of f itself at m new points, given noisy readings at n others.

    Args:
        K: (n, n), the kernel between training points, without noise.
        K_cross: (m, n). K_cross[i, j] is the kernel of new point i and training point j.
        K_new: (m, m), the kernel between new points, without noise.
        noise_var: the variance of the noise in a reading. It is 0 only if K is invertible.

    Returns:
        (m, m), for the function's values and not for new readings of them.
    """
    return K_new - K_cross @ cho_solve(cho_factor(K + noise_var * np.eye(len(K))), K_cross.T)


@checked(X="n d", y="n", X_new="m d", width=POSITIVE, noise_var=NON_NEGATIVE)
def gp_predict(
    X: Matrix, y: Vector, X_new: Matrix, width: float, noise_var: float, noisy: bool = False
) -> tuple[Vector, Vector]:
    """Return the posterior mean and standard deviation at new points, with the RBF kernel.

    Args:
        X: (n, d) training points. A point may repeat when noise_var is above 0.
        y: (n,) readings. The prior mean is zero: do not centre them.
        X_new: (m, d) new points. Some may be training points.
        width: of the kernel k(x, z) = exp(-|x - z|^2 / (2 width^2)), so that k(x, x) = 1.
        noise_var: the variance of the noise in a reading, 0 or more.
        noisy: False to predict f(x) itself; True to predict a new reading of it.

    Returns:
        (mean (m,), standard deviation (m,)). A variance that rounds to below 0 counts as 0.
    """
    K_cross = rbf_gram(X_new, X, width)
    weights = cho_solve(cho_factor(rbf_gram(X, X, width) + noise_var * np.eye(len(X))), K_cross.T)
    # Only the diagonal of the covariance is needed, so the (m, m) matrix is never formed.
    variance = np.maximum(1 - (K_cross.T * weights).sum(axis=0), 0)
    return y @ weights, np.sqrt(variance + noise_var if noisy else variance)


@checked(K="n n", y="n", noise_var=NON_NEGATIVE)
def log_marginal_likelihood(K: Matrix, y: Vector, noise_var: float) -> float:
    """Return ln p(y), the log-density of the readings with f integrated out.

    Args:
        K: (n, n), the kernel between training points, without noise. n may be 150, where a
            determinant can round to 0.
        y: (n,) readings. The prior mean is zero.
        noise_var: the variance of the noise in a reading. It is 0 only if K is invertible.

    Returns:
        The natural logarithm, with its constant term: a total, not a mean over the points.
    """
    L = np.linalg.cholesky(K + noise_var * np.eye(len(y)))
    misfit = y @ cho_solve((L, True), y)
    return -misfit / 2 - np.log(L.diagonal()).sum() - len(y) * np.log(2 * np.pi) / 2


@checked(X="n d", y="n", widths="a", noise_vars="b")
def choose_hyperparameters(
    X: Matrix, y: Vector, widths: Vector, noise_vars: Vector
) -> tuple[float, float]:
    """Return the RBF width and noise variance under which the readings are most probable.

    Args:
        X: (n, d) training points.
        y: (n,) readings. The prior mean is zero: do not centre them.
        widths: (a,) widths to try in `rbf_gram`, in no special order.
        noise_vars: (b,) noise variances to try. Try every one with every width.

    Returns:
        (width, noise_var): the values, not their indices, with the largest log marginal
        likelihood. In every checked case one pair is strictly best.
    """
    grams = (rbf_gram(X, X, width) for width in widths)
    scores = np.array([[log_marginal_likelihood(K, y, v) for v in noise_vars] for K in grams])
    row, column = np.unravel_index(scores.argmax(), scores.shape)
    return widths[row], noise_vars[column]


@checked(X="n d", Z="m d", theta=Reals("p", low=0))
def four_parameter_gram(X: Matrix, Z: Matrix, theta: Vector) -> Matrix:
    """Return Bishop's kernel t0 exp(-t1 |x - z|^2 / 2) + t2 + t3 x . z, as (n, m)."""
    if len(theta) != 4:
        raise ValueError(f"theta must hold 4 numbers, not {len(theta)}")
    root = np.sqrt(theta[1])
    return theta[0] * rbf_gram(root * X, root * Z) + theta[2] + theta[3] * X @ Z.T


@checked(C="n n", derivatives="p n n", y="n")
def log_marginal_gradient(C: Matrix, derivatives: Array, y: Vector) -> Vector:
    """Return the gradient (p,) of ln p(y), from C = K + noise_var I and its p derivatives.

    Entry i is trace((a a^T - C^-1) derivatives[i]) / 2, where a = C^-1 y.
    """
    C_inverse = cho_solve(cho_factor(C), np.eye(len(y)))
    a = C_inverse @ y
    return np.tensordot(derivatives, np.outer(a, a) - C_inverse) / 2


@checked(X="n d", y="n", starts="s p")
def fit_hyperparameters(X: Matrix, y: Vector, starts: Matrix) -> tuple[Vector, float, float]:
    """Fit `four_parameter_gram` and the noise by type-2 maximum likelihood.

    The objective is not concave, so L-BFGS climbs from each start and the best end wins. It works
    on the parameters' logarithms, and keeps each parameter between 1e-5 and 1e5.

    Args:
        X: (n, d) training points.
        y: (n,) readings.
        starts: (s, 5). Each row is theta followed by a noise variance, all above 0.

    Returns:
        (theta (4,), noise_var, log marginal likelihood).
    """
    if starts.shape[1] != 5 or (starts <= 0).any():
        raise ValueError("each start must be 5 positive numbers: theta, then the noise variance")
    from scipy.optimize import minimize

    distances, inner, identity = squared_distances(X, X), X @ X.T, np.eye(len(y))

    def loss(logs: Vector) -> tuple[float, Vector]:
        scale, rate, constant, slope, noise_var = np.exp(logs)
        smooth = scale * np.exp(-rate * distances / 2)
        K = smooth + constant + slope * inner
        by_log = [smooth, -rate * distances * smooth / 2, np.full_like(K, constant), slope * inner]
        derivatives = np.array([*by_log, noise_var * identity])
        try:
            gradient = log_marginal_gradient(K + noise_var * identity, derivatives, y)
            return -log_marginal_likelihood(K, y, noise_var), -gradient
        except np.linalg.LinAlgError:  # a trial step made C singular to working precision
            return np.inf, np.zeros_like(logs)

    bounds = [(np.log(1e-5), np.log(1e5))] * 5
    ends = [minimize(loss, x, jac=True, method="L-BFGS-B", bounds=bounds) for x in np.log(starts)]
    best = min(ends, key=lambda end: end.fun)
    if not np.isfinite(best.fun):
        raise ValueError("the covariance is singular at every start: scale X or add more noise")
    return np.exp(best.x[:4]), np.exp(best.x[4]), -best.fun
