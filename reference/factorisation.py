"""Collaborative filtering: completing a rating matrix with a low-rank factorisation.

`X` is (n, m), users by items, and `observed` marks the entries that are real ratings. Latent
vectors are rows: `users` is (n, k) and `items` is (m, k), so X is close to users @ items.T.
The loss is summed over the observed ratings, and the penalty is not scaled by their number.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from reference.arguments import (
    COUNT,
    NON_NEGATIVE,
    POSITIVE,
    POSITIVE_COUNT,
    Indices,
    Labels,
    Matrix,
    Rule,
    Sizes,
    Vector,
    checked,
)


def _mask(axes: str) -> Rule:
    def check(name: str, value: Any, sizes: Sizes) -> Matrix:
        return Labels(axes, (0, 1))(name, value, sizes).astype(bool)

    return check


_RATINGS: dict[str, str | Rule] = {"X": "n m", "observed": _mask("n m")}


@checked(**_RATINGS, users="n k", items="m k", lam=NON_NEGATIVE)
def factorisation_objective(
    X: Matrix, observed: Matrix, users: Matrix, items: Matrix, lam: float
) -> float:
    """Return the training objective of matrix factorisation.

    It is half the sum of the squared errors on the observed ratings, plus lam / 2 times the sum
    of the squared lengths of all the user vectors and all the item vectors.

    Args:
        X: (n, m). X[a, i] is user a's rating of item i. A rating may be 0 or negative.
        observed: (n, m) booleans. Where it is False, X holds a finite number that means nothing.
        users: (n, k), one user's vector a row.
        items: (m, k), one item's vector a row.
        lam: the weight of the penalty, zero or more.

    Returns:
        One number: a sum, not an average.
    """
    errors = (X - users @ items.T)[observed]
    return (errors @ errors + lam * ((users**2).sum() + (items**2).sum())) / 2


@checked(**_RATINGS, items="m k", lam=POSITIVE)
def als_half_step(X: Matrix, observed: Matrix, items: Matrix, lam: float) -> Matrix:
    """Return the user vectors that minimise `factorisation_objective`, with the items fixed.

    Args:
        X: (n, m). X[a, i] is user a's rating of item i. A rating may be 0 or negative.
        observed: (n, m) booleans. Where it is False, X holds a finite number that means nothing.
            A user may have rated nothing.
        items: (m, k), one item's vector a row.
        lam: the weight of the penalty, positive.

    Returns:
        (n, k), one user's vector a row.
    """
    m, k = items.shape
    outer = (items[:, :, None] * items[:, None, :]).reshape(m, k * k)
    grams = (observed @ outer).reshape(len(X), k, k) + lam * np.eye(k)
    targets = (X * observed) @ items
    return np.linalg.solve(grams, targets[:, :, None])[:, :, 0]


@checked(**_RATINGS, items="m k", lam=POSITIVE, n_sweeps=POSITIVE_COUNT)
def alternating_least_squares(
    X: Matrix, observed: Matrix, items: Matrix, lam: float, n_sweeps: int = 10
) -> tuple[Matrix, Matrix]:
    """Return the user and item vectors after exactly `n_sweeps` sweeps of ALS.

    A sweep first solves for the users with the items fixed, then for the items with those new
    users fixed.

    Args:
        X: (n, m). X[a, i] is user a's rating of item i.
        observed: (n, m) booleans. Where it is False, X holds a finite number that means nothing.
        items: (m, k), the item vectors to start from.
        lam: the weight of the penalty, positive.
        n_sweeps: at least 1.

    Returns:
        (users, items), of shapes (n, k) and (m, k).
    """
    for _ in range(n_sweeps):
        users = als_half_step(X, observed, items, lam)
        items = als_half_step(X.T, observed.T, users, lam)
    return users, items


@checked(**_RATINGS, items="m", lam=POSITIVE)
def rank_one_half_step(X: Matrix, observed: Matrix, items: Vector, lam: float) -> Vector:
    """Return `als_half_step` for k = 1, as a vector. It needs only a division, so it is exact."""
    return (X * observed) @ items / (observed @ items**2 + lam)


@checked(**_RATINGS, users="n k", items="m k")
def rating_rmse(X: Matrix, observed: Matrix, users: Matrix, items: Matrix) -> float:
    """Return the root mean squared error of the predictions, over the marked ratings."""
    if not observed.any():
        raise ValueError("no rating is marked")
    return np.sqrt(np.mean((X - users @ items.T)[observed] ** 2))


@checked(X="n m", train=_mask("n m"), validation=_mask("n m"), start="m k", n_sweeps=POSITIVE_COUNT)
def choose_rank_and_penalty(
    X: Matrix,
    train: Matrix,
    validation: Matrix,
    start: Matrix,
    ranks: Sequence[int],
    lams: Sequence[float],
    n_sweeps: int = 10,
) -> tuple[int, float, Matrix]:
    """Fit on the training ratings with every rank and penalty, and compare on the validation ones.

    Args:
        start: (m, largest rank). The fit of rank k starts from its first k columns.

    Returns:
        The best rank, the best penalty, and the (ranks, lams) table of validation RMSEs.
    """
    if (train & validation).any():
        raise ValueError("no rating may be in both train and validation")
    if len(ranks) == 0 or len(lams) == 0 or not all(1 <= k <= start.shape[1] for k in ranks):
        raise ValueError(f"give some penalties, and some ranks from 1 to {start.shape[1]}")
    errors = np.empty((len(ranks), len(lams)))
    for i, j in np.ndindex(errors.shape):
        fit = alternating_least_squares(X, train, start[:, : ranks[i]], lams[j], n_sweeps)
        errors[i, j] = rating_rmse(X, validation, *fit)
    row, column = divmod(int(errors.argmin()), len(lams))
    return ranks[row], lams[column], errors


@checked(user="k", items="m k", rated=_mask("m"), count=COUNT)
def recommend(user: Vector, items: Matrix, rated: Vector, count: int) -> Indices:
    """Return up to `count` unrated items, highest predicted rating first; ties by lower index."""
    unrated = np.flatnonzero(~rated)
    return unrated[np.argsort(-(items[unrated] @ user), kind="stable")[:count]]
