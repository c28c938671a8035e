import numpy as np

from autograder.authoring import Exercise, Mistake


def centre(X):
    """Return X (n, d) less its column means."""
    column_means_of_the_solution = X.mean(axis=0)
    return X - column_means_of_the_solution


def scatter(X):
    """Return the (d, d) scatter matrix of the centred X."""
    centred_in_the_solution = centre(X)
    return centred_in_the_solution.T @ centred_in_the_solution


def extremes(X):
    """Return each column's (index of the minimum, index of the maximum)."""
    return X.argmin(axis=0), X.argmax(axis=0)


def matrices(rng):
    for n, d in [(3, 2), (4, 2), (4, 3), (5, 2), (6, 3), (7, 4), (9, 5), (12, 2), (20, 6), (30, 7)]:
        yield {"X": rng.normal(size=(n, d)) + 1}


EXERCISES = [
    Exercise(
        centre,
        matrices,
        points=1,
        mistakes=[
            Mistake("one overall mean", lambda X: X - X.mean(), "Each column has its own mean."),
            Mistake("row means", lambda X: (X.T - X.mean(axis=1)).T, "Check your axis."),
        ],
    ),
    Exercise(
        scatter,
        matrices,
        points=2,
        bans=["numpy.cov"],
        mistakes=[
            Mistake("no centring", lambda X: X.T @ X, "Centre first."),
            Mistake("divided by n", lambda X: scatter(X) / len(X), "A scatter is a plain sum."),
        ],
    ),
    Exercise(
        extremes,
        matrices,
        points=4,
        mistakes=[
            Mistake("values for indices", lambda X: (X.min(0), X.max(0)), "Say where they are."),
            Mistake("magnitudes", lambda X: extremes(np.abs(X)), "Signs count."),
        ],
    ),
]
