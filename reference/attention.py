"""Attention: a query is compared with keys, and the scores decide how much of each value passes.

The course's gating form keeps keys in columns and returns one entry for each key. The scaled form
of the Transformer keeps keys in rows and sums the weighted values.
"""

import numpy as np

from reference.arguments import Matrix, Vector, checked, one_of
from reference.libraries import on_first_use

expit = on_first_use("scipy.special:expit")
softmax = on_first_use("scipy.special:softmax")


@checked(query="d", keys="d n", values="n", squash=one_of("softmax", "sigmoid"))
def gating_attention(
    query: Vector, keys: Matrix, values: Vector, squash: str = "softmax"
) -> Vector:
    """Return f(keys^T query) * values, element by element: no scaling and no sum.

    Args:
        query: (d,).
        keys: (d, n). Each of the n keys is a column.
        values: (n,), one number for each key.
        squash: names f. "softmax" runs over the n scores; "sigmoid" acts on each alone.
            Scores may be as large as 1,000 either way, where np.exp overflows.

    Returns:
        (n,).
    """
    scores = keys.T @ query
    return (softmax(scores) if squash == "softmax" else expit(scores)) * values


@checked(Q="m d", K="n d", V="n p")
def scaled_attention(Q: Matrix, K: Matrix, V: Matrix) -> tuple[Matrix, Matrix]:
    """Return scaled dot-product attention for m queries at once, and its weights.

    The score of query i for key j is their inner product divided by the square root of d.
    A softmax turns each query's n scores into weights.

    Args:
        Q: (m, d). Each query is a row.
        K: (n, d). Each key is a row. Scores may be as large as 1,000, where np.exp overflows.
        V: (n, p). Row j is the value that belongs to key j.

    Returns:
        (outputs, weights). weights is (m, n), and each of its rows sums to 1. outputs is
        (m, p): row i is the sum of the values, weighted by weights[i].
    """
    weights = softmax(Q @ K.T / np.sqrt(K.shape[1]), axis=1)
    return weights @ V, weights
