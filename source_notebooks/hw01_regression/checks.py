"""Homework 1: the comparison and known mistakes of each exercise."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from autograder.authoring import Exercise, Mistake
from autograder.runtime.comparisons import Close, Parts
from reference import bases, model_selection, regression
from reference.arguments import Indices, Matrix, Vector
from reference.regression import empirical_risk, gradient_descent, lasso, ridge, ridge_gradient

from . import inputs

Split = tuple[float, float, float]


def risk_except(name: str, wrong: Callable[[Vector], Any]) -> Callable[..., float]:
    def risk(y: Vector, predictions: Vector, loss: str = "squared") -> float:
        return wrong(y - predictions) if loss == name else empirical_risk(y, predictions, loss)

    return risk


def bumps(x: Vector, centres: Vector, width: float, power: int = 2, factor: int = 2) -> Matrix:
    return np.exp(-((x[:, None] - centres) ** 2) / (factor * width**power))


def fits_an_offset(X: Matrix, y: Vector) -> Vector:
    return regression.least_squares(X - X.mean(axis=0), y - y.mean())


def ridge_spares_first(X: Matrix, y: Vector, lam: float) -> Vector:
    penalty = lam * np.diag(np.arange(X.shape[1]) > 0)
    return np.linalg.solve(X.T @ X / len(X) + penalty, X.T @ y / len(X))


def descent_by(direction: Callable[..., Vector]) -> Callable[..., Matrix]:
    def descend(theta: Vector, X: Matrix, y: Vector, lam: float, rate: float, steps: int) -> Matrix:
        path = [theta]
        for _ in range(steps):
            path.append(path[-1] - rate * direction(path, X, y, lam))
        return np.array(path)

    return descend


def faulty_epoch(
    theta: Vector,
    X: Matrix,
    y: Vector,
    lam: float,
    rate: float,
    order: Indices,
    batch_size: int = 1,
    *,
    fault: str,
) -> Vector:
    start = theta
    order = np.sort(order) if fault == "unshuffled" else order
    for batch in np.split(order, range(batch_size, len(order), batch_size)):
        if fault == "drops" and len(batch) < batch_size:
            break
        scale = {"sums": len(batch), "pads": len(batch) / batch_size}.get(fault, 1)
        at = start if fault == "stale" else theta
        theta = theta - rate * (scale * ridge_gradient(at, X[batch], y[batch], 0) + lam * at)
    return theta


def thresholds_after_dividing(X: Matrix, y: Vector, lam: float) -> Vector:
    # That gives weight j the penalty lam * size[j], which a change of units turns into lam.
    sizes = (X**2).mean(axis=0)
    return lasso(X / sizes, y, lam) / sizes


def faulty_validation(
    X: Matrix, y: Vector, lams: Vector, k: int = 5, *, fault: str
) -> tuple[float, Vector]:
    rows = np.arange(len(X))
    folds = np.array_split(rows, k) if fault == "blocks" else [rows[i::k] for i in range(k)]
    errors = np.zeros(len(lams))
    for held in folds:
        kept = rows if fault == "leaks" else np.setdiff1d(rows, held)
        share = len(held) / len(X) if fault == "pools" else 1 / k
        for j, lam in enumerate(lams):
            theta = ridge(X[kept], y[kept], lam)
            penalty = lam if fault == "penalises" else 0
            errors[j] += share * regression.ridge_objective(theta, X[held], y[held], penalty)
    best = int(errors.argmin())
    return best if fault == "index" else lams[best], 2 * errors if fault == "doubles" else errors


def split_except(position: int, wrong: Callable[..., float]) -> Callable[..., Split]:
    def split(predictions: Matrix, truth: Vector, targets: Matrix) -> Split:
        parts = list(model_selection.bias_variance(predictions, truth, targets))
        parts[position] = wrong(predictions, truth, targets)
        return parts[0], parts[1], parts[2]

    return split


SUMMED = "a sum for a mean"

EXERCISES = [
    Exercise(
        empirical_risk,
        inputs=inputs.predictions,
        points=1,
        mistakes=[
            Mistake(
                SUMMED,
                lambda y, predictions, loss="squared": (
                    len(y) * empirical_risk(y, predictions, loss)
                ),
                "A risk is an average loss, so it does not grow with the number of points.",
            ),
            Mistake(
                "the half left out",
                risk_except("squared", lambda z: np.mean(z**2)),
                "In this course the squared loss is half of the squared error.",
            ),
            Mistake(
                "errors that cancel",
                risk_except("absolute", lambda z: abs(np.mean(z))),
                "Take each error's size before you average, or opposite errors cancel.",
            ),
            Mistake(
                "accuracy for error",
                risk_except("zero_one", lambda z: np.mean(z == 0)),
                "The zero-one loss counts the wrong predictions, not the right ones.",
            ),
        ],
    ),
    Exercise(
        bases.polynomial_basis,
        inputs=inputs.powers,
        points=1,
        mistakes=[
            Mistake(
                "falling powers",
                lambda x, degree: np.vander(x, degree + 1),
                "Column j holds the power j, so the ones come first.",
            ),
            Mistake(
                "the highest power left out",
                lambda x, degree: x[:, None] ** np.arange(degree),
                "A polynomial of degree 2 has three coefficients. Check where your range ends.",
            ),
            Mistake(
                "no constant column",
                lambda x, degree: bases.polynomial_basis(x, degree)[:, 1:],
                "The powers start at 0, which gives the model its intercept.",
            ),
        ],
    ),
    Exercise(
        bases.gaussian_basis,
        inputs=inputs.bumps,
        points=1,
        mistakes=[
            Mistake(
                "the width not squared",
                partial(bumps, power=1),
                "The width is a standard deviation, not a variance.",
            ),
            Mistake(
                "the factor 2 left out",
                partial(bumps, factor=1),
                "One width from its centre, a bump has fallen to exp(-1/2). Check the exponent.",
            ),
            Mistake(
                "bumps scaled as densities",
                lambda x, centres, width: bumps(x, centres, width) / (width * np.sqrt(2 * np.pi)),
                "A basis function is not a density: its height is 1, whatever its width.",
            ),
            Mistake(
                "one row for each centre",
                lambda x, centres, width: bumps(centres, x, width),
                "A design matrix has a row for each point and a column for each function.",
            ),
            Mistake(
                "multiplied by the width",
                lambda x, centres, width: bumps(x, centres, 1 / width),
                "`a / 2 * b` multiplies by b. Put the whole denominator in brackets.",
            ),
        ],
    ),
    Exercise(
        regression.least_squares,
        inputs=inputs.tall_data,
        points=2,
        mistakes=[
            Mistake(
                "a column of ones added",
                lambda X, y: regression.least_squares(np.insert(X, 0, 1, axis=1), y),
                "X is already the whole design matrix. The caller adds any constant column.",
            ),
            Mistake(
                "centred data",
                fits_an_offset,
                "Centring fits an intercept on the quiet. This model has only the columns of X.",
            ),
            Mistake(
                "each column fitted by itself",
                lambda X, y: X.T @ y / (X**2).sum(axis=0),
                "Correlated columns share the work, so their weights must be solved for together.",
            ),
            Mistake(
                "a reciprocal for an inverse",
                lambda X, y: (1 / (X.T @ X)) @ X.T @ y,
                "In NumPy, `A ** -1` and `1 / A` work entry by entry. Solve a linear system.",
            ),
            Mistake(
                "X itself inverted",
                np.linalg.solve,
                "X is seldom square, and no theta fits exactly. Solve the normal equations.",
            ),
            Mistake(
                "all of lstsq's results returned",
                lambda X, y: np.linalg.lstsq(X, y, rcond=None),
                "`np.linalg.lstsq` returns four things, and theta is only the first.",
            ),
        ],
    ),
    Exercise(
        ridge,
        inputs=inputs.penalised_data,
        points=2,
        mistakes=[
            Mistake(
                SUMMED,
                lambda X, y, lam: ridge(X, y, lam / len(X)),
                "The loss is averaged and the penalty is not. Follow n into the normal equations.",
            ),
            Mistake(
                "the penalty doubled",
                lambda X, y, lam: ridge(X, y, 2 * lam),
                "The penalty has a half in front, which its derivative cancels.",
            ),
            Mistake(
                "lam added to every entry",
                lambda X, y, lam: np.linalg.solve(X.T @ X / len(X) + lam, X.T @ y / len(X)),
                "Adding a number to a matrix changes every entry. Only the diagonal should rise.",
            ),
            Mistake(
                "the first weight not penalised",
                ridge_spares_first,
                "Here no column is special: the penalty covers every entry of theta.",
            ),
        ],
    ),
    Exercise(
        ridge_gradient,
        inputs=inputs.penalised_points,
        points=1,
        mistakes=[
            Mistake(
                SUMMED,
                lambda theta, X, y, lam: X.T @ (X @ theta - y) + lam * theta,
                "The objective holds the mean loss, so the point gradients are averaged.",
            ),
            Mistake(
                "the error's sign flipped",
                lambda theta, X, y, lam: X.T @ (y - X @ theta) / len(X) + lam * theta,
                "The chain rule brings a minus sign out of y - theta . x.",
            ),
            Mistake(
                "the penalty divided by n",
                lambda theta, X, y, lam: ridge_gradient(theta, X, y, lam / len(X)),
                "Only the loss is averaged. The penalty is added once, afterwards.",
            ),
            Mistake(
                "the penalty left out",
                lambda theta, X, y, lam: ridge_gradient(theta, X, y, 0),
                "That is the gradient of the training error. The objective has a second term.",
            ),
        ],
    ),
    Exercise(
        gradient_descent,
        inputs=inputs.descents,
        points=2,
        mistakes=[
            Mistake(
                "steps uphill",
                descent_by(lambda path, *rest: -ridge_gradient(path[-1], *rest)),
                "The gradient points the way in which the objective rises.",
            ),
            Mistake(
                "the gradient never recomputed",
                descent_by(lambda path, *rest: ridge_gradient(path[0], *rest)),
                "Each step needs the gradient at the point that the last step reached.",
            ),
            Mistake(
                "one array stored again and again",
                lambda *arguments: (path := gradient_descent(*arguments))[[-1] * len(path)],
                "`theta -= ...` changes the array in place, and so every row that you have saved.",
            ),
            Mistake(
                "the starting point left out",
                lambda *arguments: gradient_descent(*arguments)[1:],
                "The path has one more row than there are steps.",
            ),
        ],
    ),
    Exercise(
        regression.sgd_epoch,
        inputs=inputs.epochs,
        points=2,
        mistakes=[
            Mistake(
                "the order ignored",
                partial(faulty_epoch, fault="unshuffled"),
                "Take the row numbers from `order`, not the rows as they stand in X.",
            ),
            Mistake(
                "the short batch dropped",
                partial(faulty_epoch, fault="drops"),
                "An epoch visits every row, even when the batch size does not divide n.",
            ),
            Mistake(
                SUMMED,
                partial(faulty_epoch, fault="sums"),
                "A batch's gradient is the average over its rows.",
            ),
            Mistake(
                "the short batch divided by the full size",
                partial(faulty_epoch, fault="pads"),
                "Average over the rows that the batch really has.",
            ),
            Mistake(
                "theta not updated between batches",
                partial(faulty_epoch, fault="stale"),
                "Each batch starts from the theta that the batch before it left.",
            ),
        ],
    ),
    Exercise(
        regression.soft_threshold,
        inputs=inputs.thresholds,
        points=1,
        mistakes=[
            Mistake(
                "a hard threshold",
                lambda z, threshold: np.where(np.abs(z) > threshold, z, 0),
                "The entries that survive move towards 0 as well.",
            ),
            Mistake(
                "the sign lost",
                lambda z, threshold: np.maximum(np.abs(z) - threshold, 0),
                "A negative entry shrinks, but stays negative.",
            ),
            Mistake(
                "negative entries set to 0",
                lambda z, threshold: np.maximum(z - threshold, 0),
                "Compare each entry's size with the threshold, whatever its sign.",
            ),
            Mistake(
                "no stop at 0",
                lambda z, threshold: z - np.sign(z) * threshold,
                "An entry smaller than the threshold lands on 0, and does not cross it.",
            ),
            Mistake(
                "written for one number only",
                lambda z, threshold: np.sign(z) * max(abs(z) - threshold, 0),
                "Python's `if` and `max` cannot work entry by entry. NumPy has versions that do.",
            ),
        ],
    ),
    Exercise(
        lasso,
        inputs=inputs.sparse_problems,
        points=3,
        compare=Close(rtol=1e-4, atol=1e-4),
        mistakes=[
            Mistake(
                SUMMED,
                lambda X, y, lam: lasso(X, y, lam / len(X)),
                "The loss is a mean, so a mean over the points is what meets the threshold.",
            ),
            Mistake(
                "the threshold halved",
                lambda X, y, lam: lasso(X, y, lam / 2),
                "The squared loss has a half in it, and the lasso penalty has none.",
            ),
            Mistake(
                "a single sweep",
                partial(inputs.lasso_sweeps, count=1),
                "Moving one weight changes the best value of the others, so sweep until none "
                "moves. To see that, compare with a copy: `old = theta` is the same array.",
            ),
            Mistake(
                "divided before thresholding",
                thresholds_after_dividing,
                "The columns are not standardised, so the order of those two operations matters.",
            ),
            Mistake(
                "least squares, then a threshold",
                lambda X, y, lam: regression.soft_threshold(regression.least_squares(X, y), lam),
                "That shortcut is right only for uncorrelated columns of mean square 1.",
            ),
        ],
    ),
    Exercise(
        model_selection.cross_validate,
        inputs=inputs.validations,
        points=3,
        compare=Parts({"best": Close(), "errors": Close()}),
        mistakes=[
            Mistake(
                "trained on the held-out rows",
                partial(faulty_validation, fault="leaks"),
                "A fold is a fair test only for a model that has not seen it.",
            ),
            Mistake(
                "the penalty counted as error",
                partial(faulty_validation, fault="penalises"),
                "The penalty is only for training. Validation measures the loss alone.",
            ),
            Mistake(
                "folds of consecutive rows",
                partial(faulty_validation, fault="blocks"),
                "Rows are dealt to the folds in turn, like cards. See the docstring.",
            ),
            Mistake(
                "one mean over all the rows",
                partial(faulty_validation, fault="pools"),
                "Average within each fold, then over the folds. Their sizes may differ.",
            ),
            Mistake(
                "the half left out",
                partial(faulty_validation, fault="doubles"),
                "The validation error uses the same squared loss as training, with its half.",
            ),
            Mistake(
                "the best penalty's position returned",
                partial(faulty_validation, fault="index"),
                "Return the penalty itself, not its index in `lams`.",
            ),
        ],
    ),
    Exercise(
        model_selection.bias_variance,
        inputs=inputs.ensembles,
        points=2,
        compare=Parts({"bias squared": Close(), "variance": Close(), "noise": Close()}),
        mistakes=[
            Mistake(
                "the bias not squared",
                split_except(0, lambda fits, truth, _: np.mean(fits.mean(axis=0) - truth)),
                "It is the square of the bias that adds to the error.",
            ),
            Mistake(
                "biases averaged before squaring",
                split_except(0, lambda fits, truth, _: np.mean(fits - truth) ** 2),
                "Too high at one input does not make up for too low at another. Square first.",
            ),
            Mistake(
                "each model's error taken for the bias",
                split_except(0, lambda fits, truth, _: np.mean((fits - truth) ** 2)),
                "Bias is the error of the average prediction. Yours includes the variance.",
            ),
            Mistake(
                "the variance divided by m - 1",
                split_except(1, lambda fits, *_: fits.var(axis=0, ddof=1).mean()),
                "The parts add up to the error only if the variance divides by m.",
            ),
            Mistake(
                "the variance taken across inputs",
                split_except(1, lambda fits, *_: fits.var(axis=1).mean()),
                "Hold the input fixed, and ask how much the models disagree there.",
            ),
            Mistake(
                "noise measured from the targets' own mean",
                split_except(2, lambda _, __, targets: targets.var(axis=0).mean()),
                "Noise is the scatter about the true conditional mean, which you are given.",
            ),
            Mistake(
                "one variance of all the predictions",
                split_except(1, lambda fits, *_: fits.var()),
                "Each input has its own average prediction. Measure the spread about that.",
            ),
        ],
    ),
]
