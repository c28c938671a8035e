"""Homework 5 by hand: margins, slacks and duals."""

from collections.abc import Iterable
from fractions import Fraction

import numpy as np
from numpy.random import Generator

from autograder.questions import (
    Slip,
    Variant,
    dot,
    exact,
    numbers,
    paren,
    question,
    subset,
    table,
    tex,
)
from autograder.questions.figures.margins import labelled_points
from reference import kernels, svm
from reference.arguments import Matrix, Vector

NAMES = np.array(list("PQRST"))
THETA = (r"$\theta_1$", r"$\theta_2$")
# Gaps between the classes for which theta = 2 gap / |gap|^2 is a short decimal.
GAPS = [(2, 0), (4, 0), (1, 1), (2, 2), (2, 1), (3, 1), (4, 2)]


def linear(*terms: tuple[Fraction, str]) -> str:
    """Write a sum of (coefficient, symbol) terms as a person would: no 0x, 1x or + -."""
    words = []
    for coefficient, symbol in terms:
        if coefficient:
            size = "" if symbol and abs(coefficient) == 1 else tex(abs(coefficient))
            words.append(f"{'-' if coefficient < 0 else '+'} {size}{symbol}")
    return " ".join(words).removeprefix("+ ")


def data_table(X: Matrix, y: Vector, alpha: Vector | None = None) -> str:
    rows = [[f"${tex(x)}$" for x in X], [f"${int(label):+}$" for label in y]]
    rows += [] if alpha is None else [list(alpha)]
    return table(rows, ("$x$", "$y$", r"$\alpha$")[: len(rows)], list(NAMES[: len(y)]))


def closest(offsets: Iterable[float], yours: float) -> float:
    """With a wrong theta, equally good routes give different offsets. Follow the student's."""
    return min(offsets, key=lambda offset: abs(offset - yours))


def mixed_labels(rng: Generator, n: int) -> Vector:
    return exact(rng.permutation(np.resize([1, -1], n)) * rng.choice([-1, 1]))


@question(
    "The maximum margin",
    points=4,
    minutes=7,
    hint="Find where the two classes' convex hulls come closest. The scores there are +1 and −1.",
)
def maximum_margin(rng: Generator) -> Variant | None:
    gap = rng.permutation(GAPS[rng.integers(len(GAPS))]) * rng.choice([-1, 1], 2)
    foot = rng.integers(-2, 3, 2)
    along = np.array([-gap[1], gap[0]]) // np.gcd(*gap)
    # The other class is nearest either at one of its points, or midway between two.
    facing = [foot] if rng.random() < 0.6 else [foot + along, foot - along]
    sign = int(rng.choice([-1, 1]))
    support = np.array([foot + gap, *facing])
    y = exact(sign * np.array([1] + [-1] * len(facing)))
    alpha = exact([2] + [2 // len(facing)] * len(facing), gap @ gap)
    theta = svm.primal_weights(exact(support), y, alpha)
    offset = sign - theta @ exact(support[0])

    spare = np.indices((9, 9)).reshape(2, -1).T - 4
    scores = spare @ theta.astype(float) + float(offset)
    beyond = np.flatnonzero(np.abs(scores) > 1.5)
    if offset == 0 or np.abs(support).max() > 4 or len(beyond) < 3:
        return None
    others = rng.choice(beyond, 5 - len(support), replace=False)
    order = rng.permutation(5)
    X = exact(np.vstack([support, spare[others]]))[order]
    y = np.concatenate([y, exact(np.sign(scores[others]))])[order]
    if abs(y.sum()) > 1:
        return None
    names = NAMES[np.argsort(order)[: len(support)]]
    z, width = y * (X @ theta + offset), svm.margin_width(theta)
    plus, minus = (support[0], foot)[::sign]
    middle = exact(plus + minus, 2)
    nearest = names[1] if len(facing) == 1 else f"the midpoint of {names[1]} and {names[2]}"
    return Variant(
        statement=r"Find the hard-margin classifier $\theta^\top x + \theta_0$ of these points,"
        r" scaled so that the smallest value of $y(\theta^\top x + \theta_0)$ is 1. The margin's"
        " width is the distance between its two edges. Filled points have $y = +1$."
        + data_table(X, y)
        + labelled_points(X, list(NAMES), y > 0),
        parts=[
            subset("support", "The support vectors", names, NAMES),
            numbers("theta", r"$\theta$", theta, columns=THETA),
            numbers(
                "offset",
                r"$\theta_0$",
                offset,
                follows=lambda theta, yours: closest(
                    [-theta @ middle, *(y - X @ theta)[z == 1]], yours
                ),
            ),
            numbers(
                "width",
                "The margin's width",
                width,
                decimals=2,
                drift=0.005 * (1 + width**2 / 2),
                follows=lambda theta: 2 / np.hypot(*theta),
            ),
        ],
        working=f"The classes' convex hulls come closest at {names[0]} and {nearest}. From the"
        f" negative side to the positive, that gap is $g = {tex(plus - minus)}$. The weights point"
        " along it, and the score must rise by 2 across it:"
        rf"$$\theta = \frac{{2g}}{{\|g\|^2}} = \frac{{2}}{{{gap @ gap}}} {tex(plus - minus)}"
        rf" = {tex(theta)}$$"
        f"The middle of the gap, ${tex(middle)}$, has the score 0, so"
        rf" $\theta_0 = -({dot(theta, middle)}) = {tex(offset)}$."
        rf" The width is $2 / \|\theta\| = \sqrt{{{gap @ gap}}} \approx"
        rf" {tex(width, 2)}$. As a check, $y(\theta^\top x + \theta_0)$ is 1 at the support"
        " vectors and larger elsewhere:"
        + table([z], columns=list(NAMES))
        + labelled_points(X, list(NAMES), y > 0, (theta, offset)),
        slips=[
            Slip(
                "a rise of 1 across the margin",
                "The score goes from −1 to +1 across the margin, which is a rise of 2.",
                theta=theta / 2,
                offset=offset / 2,
            ),
            Slip(
                "the classes swapped",
                "The weights point towards the class with y = +1.",
                theta=-theta,
                offset=-offset,
            ),
            Slip("the offset's sign flipped", "The offset is added to the score.", offset=-offset),
            Slip(
                "half the width",
                "That is the distance from the boundary to one edge. The margin has two sides.",
                width=width / 2,
            ),
        ],
    )


@question(
    "Hinge loss and slacks",
    points=3,
    minutes=5,
    hint="A slack is how far y times the score falls short of 1. It is never negative.",
)
def hinge_slacks(rng: Generator) -> Variant | None:
    X, y = exact(rng.integers(-2, 3, (4, 2))), mixed_labels(rng, 4)
    theta, offset = exact(rng.choice([-3, -2, -1, 1, 2], 2), 2), exact(rng.choice([-2, -1, 1]), 2)
    lam = exact(rng.choice([2, 4, 8, 20]), 10)
    scores = X @ theta + offset
    z, slacks = y * scores, svm.slacks(X, y, theta, offset)
    if not ((z > 1).any() and (z < 0).any() and ((z > 0) & (z < 1)).any()):
        return None
    if len(set(map(tuple, X))) < 4:
        return None
    total, penalty = svm.hinge_objective(X, y, theta, offset, lam), lam * (theta @ theta) / 2
    names = list(NAMES[:4])
    lines = [
        rf"- {name}: the score is ${dot(theta, X[i])} + {paren(offset)} = {tex(scores[i])}$, so"
        rf" $z = {tex(z[i])}$ and $\xi = \max(0,\ 1 - {paren(z[i])}) = {tex(slacks[i])}$"
        for i, name in enumerate(names)
    ]
    return Variant(
        statement=rf"A classifier has $\theta = {tex(theta)}$ and $\theta_0 = {tex(offset)}$."
        + data_table(X, y)
        + r"For each point, find $z = y(\theta^\top x + \theta_0)$ and the smallest feasible slack"
        r" $\xi$. Then find the objective $\frac{\lambda}{2}\|\theta\|^2 + \frac{1}{n}\sum_i \xi_i$"
        rf" with $\lambda = {tex(lam)}$.",
        parts=[
            numbers("z", "$z$", z, columns=names, weight=2),
            numbers(
                "slacks",
                r"$\xi$",
                slacks,
                columns=names,
                weight=2,
                follows=lambda z: np.maximum(1 - z, 0),
            ),
            numbers(
                "objective",
                "The objective",
                total,
                weight=2,
                follows=lambda slacks: penalty + slacks.mean(),
            ),
        ],
        working="\n".join(lines)
        + "\n\n"
        + rf"The slacks sum to ${tex(slacks.sum())}$, and $\|\theta\|^2 ="
        rf" {tex(theta @ theta)}$. The objective is ${tex(lam / 2)} \times {tex(theta @ theta)} +"
        rf" {tex(slacks.sum())} / 4 = {tex(total)}$.",
        slips=[
            Slip("the labels left out", "Multiply each score by its label.", z=scores),
            Slip(
                "slack for misclassified points only",
                "A point on the right side needs slack too, if it is inside the margin.",
                slacks=slacks * (z < 0),
            ),
            Slip("negative slacks", "A point beyond the margin has slack 0.", slacks=1 - z),
            Slip(
                "a sum for a mean",
                "The course's objective divides the slacks by n.",
                objective=penalty + slacks.sum(),
            ),
            Slip(
                "the offset penalised",
                "The penalty covers the weights, and not the offset.",
                objective=total + lam * offset**2 / 2,
            ),
        ],
    )


def draw_optimum(rng: Generator) -> tuple[Matrix, Vector, Vector, Fraction] | None:
    """Build a soft-margin optimum backwards: two on the edges, two at the limit, one at 0."""
    theta, offset = rng.choice([-1, 1], 2), rng.choice([-2, -1, 1, 2])
    C = int(rng.choice([4, 6]))  # In halves, as are the multipliers.
    y = np.array([1, -1, 1, -1, rng.choice([-1, 1])])
    # At an optimum, |θ|² is the sum of each multiplier times its margin. Those at C lie at margin 0.
    alpha = np.array([theta @ theta, theta @ theta, C, C, 0])
    grid = np.indices((7, 7)).reshape(2, -1).T - 3
    z = y[:, None] * (grid @ theta + offset)
    allowed = [z[0] == 1, z[1] == 1, z[2] == 0, z[3] == 0, z[4] > 1]
    if not all(mask.any() for mask in allowed):
        return None
    draws = np.stack([rng.choice(grid[mask], 60) for mask in allowed], axis=1)
    for X in draws[((alpha * y) @ draws == 2 * theta).all(axis=1)]:
        if len(set(map(tuple, X))) == 5:
            order = rng.permutation(5)
            return exact(X[order]), exact(y[order]), exact(alpha[order], 2), exact(C, 2)
    return None


@question(
    "The classifier from its multipliers",
    points=4,
    minutes=7,
    hint="The offset comes from a point whose multiplier is strictly between 0 and C.",
)
def classifier_from_multipliers(rng: Generator) -> Variant | None:
    if not (drawn := draw_optimum(rng)):
        return None
    X, y, alpha, C = drawn
    places, theta = svm.margin_places(alpha, float(C)), svm.primal_weights(X, y, alpha)
    edge = int(np.argmax(places == 1))
    offsets, new = y - X @ theta, exact(rng.choice([-3, -2, -1, 1, 2, 3], 2))
    offset = offsets[edge]
    (score,) = svm.svm_scores(kernels.linear_gram(new[None], X), y, alpha, offset)
    terms = [rf"- {NAMES[i]}: ${paren(alpha[i] * y[i])} \times {tex(X[i])}$" for i in range(5)]

    limited = "At α = C a point may have slack, so it need not be on the margin's edge."
    return Variant(
        statement=rf"A soft-margin SVM with the linear kernel and $0 \le \alpha_i \le C = {tex(C)}$"
        " has these optimal multipliers:"
        + data_table(X, y, alpha)
        + r"Name the support vectors, and those of them that the multipliers alone place exactly"
        r" on the margin's edge. Find $\theta$ and $\theta_0$, and the score"
        rf" $\theta^\top x + \theta_0$ of $x = {tex(new)}$.",
        parts=[
            subset("support", "The support vectors", NAMES[places > 0], NAMES),
            subset("edge", "Those on the edge", NAMES[places == 1], NAMES),
            numbers("theta", r"$\theta$", theta, columns=THETA),
            numbers(
                "offset",
                r"$\theta_0$",
                offset,
                weight=2,
                follows=lambda theta, yours: closest((y - X @ theta)[places == 1], yours),
            ),
            numbers(
                "score", "The score", score, follows=lambda theta, offset: new @ theta + offset
            ),
        ],
        working=rf"The support vectors have $\alpha > 0$: {', '.join(NAMES[places > 0])}. Those"
        rf" with $\alpha < C$ too have no slack, so {' and '.join(NAMES[places == 1])} are on the"
        r" edge. Add up $\alpha_i y_i x_i$:"
        + "\n\n"
        + "\n".join(np.array(terms)[places > 0])
        + "\n\n"
        + rf"This gives $\theta = {tex(theta)}$. The score of {NAMES[edge]} equals its label, so"
        rf" $\theta_0 = {y[edge]} - ({dot(theta, X[edge])}) = {tex(offset)}$. The new point scores"
        rf" ${dot(theta, new)} + {paren(offset)} = {tex(score)}$.",
        slips=[
            Slip(
                "only boundary vectors counted",
                "Every point with α above 0 is a support vector, those at C included.",
                support=NAMES[places == 1],
            ),
            Slip("every support vector put on the edge", limited, edge=NAMES[places > 0]),
            Slip("the labels left out", "Each point enters θ times its label.", theta=alpha @ X),
            *(
                Slip(f"the offset from a {side} point at the limit", limited, offset=r)
                for label, side in ((1, "positive"), (-1, "negative"))
                for r in offsets[(places == 2) & (y == label)]
            ),
        ],
    )


@question(
    "A dual problem and its KKT conditions",
    points=4,
    minutes=8,
    hint="Minimise the Lagrangian over x, and put that x back in. Remember that α ≥ 0.",
)
def small_dual(rng: Generator) -> Variant | None:
    a, centre = exact(rng.choice([-2, -1, 1, 2, 3], 2)), exact(rng.choice([-3, -2, -1, 1, 2, 3], 2))
    unclipped = exact(rng.choice([-2, -1, 1, 2, 3, 4]), 2)
    excess = unclipped * (a @ a)
    b, alpha = a @ centre - excess, max(unclipped, Fraction(0))
    if b.denominator > 1 or abs(b) > 9:
        return None
    x, dual = centre - alpha * a, np.array([-(a @ a) / 2, excess])
    value = dual @ [alpha**2, alpha]

    one = Fraction(1)
    squares = [rf"\tfrac12 ({linear((one, f'x_{i + 1}'), (-centre[i], ''))})^2" for i in range(2)]
    left = ((a[0], "x_1"), (a[1], "x_2"))
    stationary = [linear((centre[i], ""), (-a[i], r"\alpha")) for i in range(2)]
    if alpha:
        verdict = rf"That is not negative, so $\alpha^* = {tex(alpha)}$: the constraint is active."
        slip = Slip(
            "the constraint ignored",
            "The unconstrained minimum is not feasible here, so the multiplier cannot be 0.",
            x=centre,
            alpha=0,
        )
    else:
        verdict = r"But $\alpha \ge 0$ is required, so $\alpha^* = 0$: the constraint is inactive."
        slip = Slip(
            "the inequality treated as an equality",
            "The multiplier of an inequality cannot be negative. If the peak is, the best is 0.",
            alpha=unclipped,
            x=centre - unclipped * a,
        )
    return Variant(
        statement=f"Minimise $f(x) = {' + '.join(squares)}$ subject to"
        rf" $g(x) = {linear(*left, (-b, ''))} \le 0$. With the Lagrangian $f + \alpha g$, the dual"
        r" function is $A\alpha^2 + B\alpha$. Find $A$ and $B$, the optimal multiplier $\alpha^*$,"
        " the minimiser $x^*$, and the optimal value.",
        parts=[
            numbers("dual", "The dual function", dual, columns=("$A$", "$B$")),
            numbers(
                "alpha", r"$\alpha^*$", alpha, follows=lambda dual: max(-dual[1] / dual[0] / 2, 0)
            ),
            numbers(
                "x",
                "$x^*$",
                x,
                columns=("$x_1$", "$x_2$"),
                follows=lambda alpha: centre - alpha * a,
            ),
            numbers(
                "value",
                "The optimal value",
                value,
                follows=lambda x: (x - centre) @ (x - centre) / 2,
            ),
        ],
        working=rf"Setting the Lagrangian's gradient to 0 gives $x_1 = {stationary[0]}$ and"
        rf" $x_2 = {stationary[1]}$. There $f = {tex(-dual[0])}\alpha^2$ and"
        rf" $g = {tex(excess)} - {tex(a @ a)}\alpha$, so the dual function is"
        rf"$$f + \alpha g = {tex(dual[0])}\alpha^2 + {paren(excess)}\alpha.$$"
        rf"Its peak is at ${tex(excess)} / {tex(a @ a)} = {tex(unclipped)}$. {verdict} Then"
        rf" $x^* = {tex(x)}$ and $f(x^*) = {tex(value)}$, which equals the dual's value."
        rf" Complementary slackness holds: $\alpha^* g(x^*) = {tex(alpha)} \times"
        rf" {paren(a @ x - b)} = 0$.",
        slips=[
            slip,
            Slip(
                "the objective left out of the dual",
                "Put the minimiser back into the whole Lagrangian: f depends on α too.",
                dual=[-(a @ a), excess],
            ),
            Slip(
                "the constraint's sign flipped",
                "With g ≤ 0 and α ≥ 0 the Lagrangian adds α g, so that a violation costs.",
                dual=[dual[0], -excess],
            ),
        ],
    )
