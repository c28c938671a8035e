"""Hand computations on Gaussian mixtures."""

import numpy as np
from numpy.random import Generator

from autograder.questions import Slip, Variant, choice, exact, numbers, paren, question, table, tex
from reference import mixtures
from reference.arguments import Matrix, Vector
from reference.clustering import squared_distances

COMPONENTS = ("$z=1$", "$z=2$")
AXES = ("$x_1$", "$x_2$")
POINTS = ("A", "B", "C", "D")


@question(
    "An E-step in one dimension",
    points=4,
    minutes=8,
    hint="Multiply each density by its weight. Then divide each point's two terms by their sum.",
    calculator=True,
)
def mixture_e_step(rng: Generator) -> Variant | None:
    tenths = rng.choice([2, 3, 4, 6, 7, 8])
    weights, variances = (
        np.array([tenths, 10 - tenths]) / 10,
        rng.permutation([1, rng.choice([2, 4])]),
    )
    means, x = (np.sort(rng.choice(np.arange(-2, 6), 2, replace=False)) for _ in range(2))
    X, mixture = x[:, None], (weights, means[:, None], variances)
    joint = np.exp(mixtures.log_joint_density(X, *mixture))
    if joint.min() < 0.005 or joint.sum(axis=1).min() < 0.06 or means[1] - means[0] < 2:
        return None
    resp, total = mixtures.e_step(X, *mixture), mixtures.mixture_log_likelihood(X, *mixture)
    marginal, rows = joint.sum(axis=1), [f"$x = {value}$" for value in x]
    exponents = exact((X - means) ** 2) / exact(2 * variances)
    terms = [
        rf"- $p({x[i]}, z={z + 1}) = {tex(weights[z])} \times e^{{{tex(-exponents[i, z])}}}"
        rf" / \sqrt{{{2 * variances[z]}\pi}} \approx {tex(joint[i, z])}$"
        for i, z in np.ndindex(2, 2)
    ]
    shares = [
        rf"- $p({x[i]}) \approx {tex(marginal[i])}$, so $\gamma = {tex(joint[i, 0])}"
        rf" / {tex(marginal[i])} \approx {tex(resp[i, 0], 3)}$"
        for i in range(2)
    ]
    return Variant(
        statement="A mixture of two Gaussians on a line has these parameters:"
        + table(np.array([weights, means, variances]).T, COMPONENTS, ("weight", "mean", "variance"))
        + f"For each of the points $x = {x[0]}$ and $x = {x[1]}$, find the joint density $p(x, z)$"
        r" with each component, and the soft label $\gamma = p(z = 1 \mid x)$. Then find the"
        " log-likelihood of the two points, in nats. You may carry on from your rounded densities.",
        parts=[
            numbers("joint", "$p(x, z)$", joint, rows=rows, columns=COMPONENTS, decimals=4),
            numbers(
                "gamma",
                r"$p(z = 1 \mid x)$",
                resp[:, 0],
                columns=rows,
                decimals=3,
                follows=lambda joint: joint[:, 0] / joint.sum(axis=1),
            ),
            numbers(
                "likelihood",
                "The log-likelihood",
                total,
                decimals=2,
                weight=2,
                follows=lambda joint: np.log(joint.sum(axis=1)).sum(),
            ),
        ],
        working="Each joint density is a weight times"
        r" $e^{-(x - \mu)^2 / (2 \sigma^2)} / \sqrt{2 \pi \sigma^2}$."
        + "\n\n"
        + "\n".join(terms)
        + "\n\nA point's density is the sum of its two terms, and its soft label is the first"
        " term's share.\n\n"
        + "\n".join(shares)
        + "\n\nThe log-likelihood uses those sums, not the soft labels:"
        + rf" $\ln {tex(marginal[0])} + \ln {tex(marginal[1])} \approx {tex(total, 2)}$.",
        slips=[
            Slip(
                "the mixing weights left out",
                "A component's weight is its prior probability, and multiplies its density.",
                joint=joint / weights,
            ),
            Slip(
                "variances read as standard deviations",
                "The table already gives σ².",
                joint=np.exp(mixtures.log_joint_density(X, weights, means[:, None], variances**2)),
            ),
            Slip(
                "no σ in the normalising constant",
                "A wider Gaussian is lower: divide by the square root of 2πσ².",
                joint=joint * np.sqrt(variances),
            ),
            Slip(
                "normalised over the points",
                "Each point is shared out among the components, so divide by its own row's sum.",
                gamma=joint[:, 0] / joint[:, 0].sum(),
            ),
            Slip(
                "a score made from the soft labels",
                "A point's likelihood is the sum of its joint densities, before normalising.",
                likelihood=(resp * np.log(weights * resp)).sum(),
            ),
            Slip(
                "the sum outside the logarithm",
                "Add a point's two terms first, and then take the logarithm.",
                likelihood=np.log(joint).sum(),
            ),
        ],
    )


@question(
    "An M-step",
    points=4,
    minutes=9,
    hint="Each point counts as a fraction of a point. The variance is that of one coordinate.",
)
def mixture_m_step(rng: Generator) -> Variant | None:
    first = rng.integers(0, 5, 4)
    quarters = np.column_stack([first, 4 - first])
    if first.sum() not in (4, 6, 10, 12) or np.isin(first, (0, 4)).sum() != 2:
        return None
    # Keep the coordinates for which both weighted means are whole numbers.
    columns = rng.integers(0, 9, (400, 4))
    columns = columns[(columns @ quarters % quarters.sum(axis=0) == 0).all(axis=1)]
    if len(columns) < 2 or len(np.unique(columns[:2].T, axis=0)) < 4:
        return None
    X, resp = exact(columns[:2].T), exact(quarters, 4)
    weights, means, variances = mixtures.m_step(X, resp)
    if (means[0] == means[1]).any():
        return None
    counts, squares = resp.sum(axis=0), squared_distances(X, means)

    def variances_from(weights: Vector, means: Matrix) -> Vector:
        return (resp * ((X[:, None] - means) ** 2).sum(axis=2)).sum(axis=0) / (2 * 4 * weights)

    def weighted(z: int, values: Matrix) -> str:
        pairs = zip(resp[:, z], values, strict=True)
        return " + ".join(rf"{tex(r)} \times {paren(value)}" for r, value in pairs if r)

    steps = [
        rf"**Component {z + 1}.** The effective count is"
        f" $N = {' + '.join(map(tex, resp[:, z]))} = {tex(counts[z])}$.\n\n"
        f"- The weight is ${tex(counts[z])} / 4 = {tex(weights[z])}$.\n"
        f"- The weighted sum of the points is ${weighted(z, X)} = {tex(resp[:, z] @ X)}$.\n"
        f"- Dividing by $N$ gives the mean, ${tex(means[z])}$.\n"
        f"- The points' squared distances from it are ${tex(squares[:, z])}$, with the weighted sum"
        f" ${weighted(z, squares[:, z])} = {tex(resp[:, z] @ squares[:, z])}$.\n"
        f"- Dividing by $dN = {tex(2 * counts[z])}$ gives the variance, ${tex(variances[z])}$."
        for z in range(2)
    ]
    return Variant(
        statement="Four points in the plane have these soft labels, under a mixture of two"
        " spherical Gaussians:"
        + table(np.hstack([X, resp]), POINTS, (*AXES, r"$\gamma_1$", r"$\gamma_2$"))
        + r"Carry out the M-step. Component $z$ has covariance $\sigma_z^2 I$. Fractions will do.",
        parts=[
            numbers("weights", "The weights", weights, columns=COMPONENTS),
            numbers(
                "means",
                "The means",
                means,
                rows=COMPONENTS,
                columns=AXES,
                weight=3,
                follows=lambda weights: resp.T @ X / (4 * weights[:, None]),
            ),
            numbers(
                "variances",
                r"The variances $\sigma_z^2$",
                variances,
                columns=COMPONENTS,
                decimals=2,
                weight=3,
                follows=lambda weights, means: variances_from(
                    weights if np.isclose(weights.sum(), 1) else counts / 4, means
                ),
            ),
        ],
        working="\n\n".join(steps),
        slips=[
            Slip(
                "counts for weights",
                "The effective counts add up to n, and the weights to 1.",
                weights=counts,
            ),
            Slip(
                "division by all n points",
                "A weighted mean divides by the sum of its own weights, the effective count.",
                means=resp.T @ X / 4,
            ),
            Slip(
                "no division by d",
                "A squared distance adds up two coordinates, and the variance is that of one.",
                variances=2 * variances,
            ),
            Slip(
                "a small-sample correction",
                "Maximum likelihood divides by the effective count itself.",
                variances=variances * counts / (counts - (resp**2).sum(axis=0) / counts),
            ),
        ],
    )


@question(
    "BIC and parameter counts",
    points=3,
    minutes=6,
    hint="Count the means, the covariances and the weights. One of the weights is not free.",
)
def mixture_bic(rng: Generator) -> Variant | None:
    d, covariance = int(rng.integers(2, 5)), str(rng.choice(["spherical", "full"]))
    n, log_n = ((148, 5), (403, 6))[rng.integers(2)]
    sizes, half = np.arange(1, 5), exact(log_n, 2)
    free = np.array([mixtures.parameter_count(int(k), d, covariance) for k in sizes])
    each = int(free[1] - free[0])
    gains = np.sort(rng.integers(2, int(2.4 * half * each), 3))[::-1]
    losses = 10 * int(rng.integers(40, 70)) - np.cumsum([0, *gains])
    scores = losses + half * free
    if np.diff(np.sort(scores))[0] < 2 or scores.argmin() == 3:
        return None
    options, columns = [str(k) for k in sizes], [f"$k={k}$" for k in sizes]
    other = "full" if covariance == "spherical" else "spherical"
    shape = {
        "spherical": "1 for its variance",
        "full": rf"${d} \times {d + 1} / 2 = {each - d - 1}$ for its symmetric covariance matrix",
    }
    owns = {"spherical": r"spherical covariance $\sigma_z^2 I$", "full": "full covariance matrix"}
    slips = [
        Slip(
            "every weight counted as free",
            "The weights sum to 1, so the last is fixed by the others.",
            free=free + 1,
        ),
        Slip(
            f"parameters counted for {other} covariances",
            "A spherical component has one variance. A full one has a whole symmetric matrix.",
            free=[mixtures.parameter_count(int(k), d, other) for k in sizes],
        ),
        Slip(
            "the log-likelihood not negated",
            "Lower is better, so a better fit must lower the score.",
            bic=half * free - losses,
        ),
        Slip(
            "the penalty not halved", "Each parameter costs half of ln n.", bic=scores + half * free
        ),
    ]
    if covariance == "full":
        hint = "A covariance matrix is symmetric, so the entries below its diagonal are not free."
        slips.append(Slip("every covariance entry counted", hint, free=sizes * (d + d * d + 1) - 1))
    lines = [
        rf"- $k = {k}$: $f = {f}$, and ${loss} + {tex(half)} \times {f} = {tex(score)}$"
        for k, f, loss, score in zip(sizes, free, losses, scores, strict=True)
    ]
    return Variant(
        statement=f"Gaussian mixtures were fitted to $n = {n}$ points in {d} dimensions. Each"
        f" component has its own weight, mean and {owns[covariance]}."
        + table([-losses], ("total log-likelihood",), columns)
        + r"Find each model's number of free parameters $f$, and its BIC: the negative"
        rf" log-likelihood plus $\frac{{f}}{{2}} \ln n$. Take $\ln n = {log_n}$. Which $k$ does BIC"
        " choose?",
        parts=[
            numbers("free", "$f$", free, columns=columns, weight=3),
            numbers(
                "bic",
                "BIC",
                scores,
                columns=columns,
                weight=2,
                follows=lambda free: losses + half * free,
            ),
            choice(
                "best",
                "The chosen $k$",
                options[scores.argmin()],
                options,
                weight=1,
                follows=lambda bic: None if np.isnan(bic).any() else options[bic.argmin()],
            ),
        ],
        working=f"A component has {d} numbers for its mean, {shape[covariance]}, and 1 weight. The"
        f" weights sum to 1, so $f = {each}k - 1$. Each parameter costs ${tex(half)}$.\n\n"
        + "\n".join(lines)
        + f"\n\nThe lowest BIC is at $k = {scores.argmin() + 1}$.",
        slips=slips,
    )
