"""Hand computations on k-means, medoids and hierarchical clustering."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.random import Generator

from autograder.questions import (
    Slip,
    Variant,
    choice,
    exact,
    numbers,
    paren,
    question,
    table,
    tex,
)
from autograder.questions.figures.scatter import scatter
from reference import clustering, neighbours
from reference.arguments import Indices, Matrix, Vector

NAMES = ("A", "B", "C", "D", "E", "F")
CLUSTERS = ("1", "2")
AXES = ("$x_1$", "$x_2$")
LEADERS = ("cluster 1", "cluster 2")
# Vectors of counts whose lengths are 3, 5, 6 or 10.
DOCUMENTS = np.array(
    sorted(
        {
            order
            for counts in ((1, 2, 2), (0, 3, 4), (0, 0, 5), (2, 4, 4), (0, 6, 8))
            for order in itertools.permutations(counts)
        }
    )
)


def spelt(indices: Any, names: Sequence[str] = NAMES) -> list[str]:
    return [names[i] for i in indices]


def indices_of(chosen: Sequence[Any], names: Sequence[str] = NAMES) -> Indices:
    """Read a student's options back. A blank raises ValueError, which ends the follow-through."""
    return np.array([names.index(name) for name in chosen])


def plus(values: Any) -> str:
    return " + ".join(map(paren, values))


def grid_points(rng: Generator, count: int, side: int) -> Matrix:
    return np.column_stack(np.divmod(rng.choice(side * side, count, replace=False), side)) + 1


def has_tie(values: Matrix) -> bool:
    ranked = np.sort(values)
    return bool(np.any(ranked[..., 0] == ranked[..., 1]))


@question(
    "A k-means iteration and its loss",
    points=4,
    minutes=8,
    hint="Compare squared distances: there is no need for square roots.",
)
def kmeans_iteration(rng: Generator) -> Variant | None:
    drawn = grid_points(rng, 8, 7)
    before = clustering.squared_distances(drawn[:6], drawn[6:]).astype(int)
    labels = before.argmin(axis=1)
    sizes = np.bincount(labels, minlength=2)
    if has_tie(before) or sizes.min() < 2:
        return None
    if any((2 * drawn[:6][labels == z].sum(axis=0) % sizes[z]).any() for z in range(2)):
        return None  # The new centroids must be in halves.
    X, start = exact(drawn[:6]), exact(drawn[6:])
    centroids = clustering.update_centroids(X, labels, start)
    after = clustering.squared_distances(X, centroids)
    if has_tie(after) or (centroids == start).all(axis=1).any():
        return None
    own, loss = after[np.arange(6), labels], clustering.kmeans_loss(X, labels, centroids)
    movers = np.flatnonzero(after.argmin(axis=1) != labels)

    def loss_from(labels: list[str], centroids: Matrix) -> float:
        return clustering.kmeans_loss(X, indices_of(labels, CLUSTERS), centroids)

    means = [
        rf"- $\mu_{z + 1}$ is the mean of {', '.join(spelt(np.flatnonzero(labels == z)))}:"
        f" ${tex(X[labels == z].sum(axis=0))} / {sizes[z]} = {tex(centroids[z])}$"
        for z in range(2)
    ]
    dots = dict(zip(NAMES, X, strict=True))
    return Variant(
        statement=rf"k-means starts from the centroids $\mu_1 = {tex(start[0])}$ and"
        rf" $\mu_2 = {tex(start[1])}$, on these points:{table(X.T, AXES, NAMES)}"
        + scatter(dots, {"μ₁": start[0], "μ₂": start[1]})
        + "Assign each point to a cluster, and then update the centroids. Give the loss (the sum"
        " of squared distances) for those labels and the **new** centroids, before any point is"
        " assigned again.",
        parts=[
            choice(
                "labels", "The cluster", spelt(labels, CLUSTERS), CLUSTERS, columns=NAMES, weight=3
            ),
            numbers(
                "centroids",
                "The new centroids",
                centroids,
                rows=(r"$\mu_1$", r"$\mu_2$"),
                columns=AXES,
                weight=3,
                follows=lambda labels: clustering.update_centroids(
                    X, indices_of(labels, CLUSTERS), start
                ),
            ),
            numbers("loss", "The loss", loss, weight=2, follows=loss_from),
        ],
        working="Each point joins the centroid with the smaller squared distance:"
        + table(
            [*before.T, spelt(labels, CLUSTERS)], (r"to $\mu_1$", r"to $\mu_2$", "cluster"), NAMES
        )
        + "\n".join(means)
        + scatter(dots, {"μ₁": centroids[0], "μ₂": centroids[1]})
        + "The squared distances from the points to their own new centroids are"
        + table([own], (), NAMES)
        + f"They add up to ${tex(loss)}$, down from ${before.min(axis=1).sum()}$. "
        + (
            f"The next assignment would move {' and '.join(spelt(movers))}."
            if len(movers)
            else "No point would now change cluster, so k-means has converged."
        ),
        slips=[
            Slip(
                "the old centroid averaged in",
                "A centroid is not a data point. Average the cluster's members only.",
                centroids=(centroids * sizes[:, None] + start) / (sizes[:, None] + 1),
            ),
            Slip(
                "the loss of the old centroids",
                "Measure the distances again, now that the centroids have moved.",
                loss=before.min(axis=1).sum(),
            ),
            Slip("a mean for a sum", "The loss adds up the squared distances.", loss=loss / 6),
            Slip(
                "distances not squared",
                "The k-means loss takes no square roots.",
                loss=np.sqrt(own.astype(float)).sum(),
            ),
        ],
    )


@question(
    "The next centroid in k-means++",
    points=2,
    minutes=5,
    hint="Only the nearest chosen centroid counts, and the distance to it is squared.",
)
def kmeans_seeding(rng: Generator) -> Variant | None:
    X, u = grid_points(rng, 6, 6), exact(rng.integers(1, 10), 10)
    others = NAMES[:4]
    squares = exact(clustering.squared_distances(X[2:], X[:2]))
    nearest = squares.min(axis=1)
    chances = nearest / nearest.sum()
    running = chances.cumsum()
    if nearest.sum() not in (20, 25, 40, 50) or np.abs(running - u).min() < 0.02:
        return None

    def picked(chances: Vector) -> str:
        return others[np.flatnonzero(chances.cumsum() > u)[0]]

    lengths = np.sqrt(nearest.astype(float))
    return Variant(
        statement=f"k-means++ has already chosen ${tex(X[0])}$ and ${tex(X[1])}$ as centroids."
        f" The other points are:{table(X[2:].T, AXES, others)}"
        "Find the probability that each is chosen next. Which one does the uniform draw"
        f" $u = {tex(u)}$ pick, if it takes the first point whose cumulative probability is above"
        " $u$?",
        parts=[
            numbers("chances", "The probability", chances, columns=others, decimals=3, weight=3),
            choice("next", "The point picked", picked(chances), others, weight=1, follows=picked),
        ],
        working="Find the squared distance to each centroid, and keep the smaller. Those add up to"
        f" {nearest.sum()}, so divide by that."
        + table(
            [*squares.T, nearest, chances, running],
            (*(f"to ${tex(x)}$" for x in X[:2]), "smaller", "probability", "cumulative"),
            others,
        )
        + f"The first cumulative probability above ${tex(u)}$ belongs to {picked(chances)}.",
        slips=[
            Slip(
                "distances not squared",
                "A point twice as far away is four times as likely.",
                chances=lengths / lengths.sum(),
            ),
            Slip(
                "only the latest centroid counted",
                "A point should be far from all those chosen so far, so take its nearest.",
                chances=squares[:, 1] / squares[:, 1].sum(),
            ),
            Slip(
                "distances added up",
                "Only the nearest centroid counts.",
                chances=squares.sum(axis=1) / squares.sum(),
            ),
        ],
    )


@question(
    "A k-medoids iteration",
    points=3,
    minutes=6,
    hint="A medoid is the member whose dissimilarities to its own cluster have the least sum.",
)
def medoid_iteration(rng: Generator) -> Variant | None:
    X = grid_points(rng, 6, 7)
    D, start = np.abs(X[:, None] - X).sum(axis=2), np.sort(rng.choice(6, 2, replace=False))
    labels = D[:, start].argmin(axis=1)
    if has_tie(D[:, start]) or labels.sum() != 3:
        return None
    totals = (D * (labels[:, None] == labels)).sum(axis=1)
    medoids = clustering.update_medoids(D, labels)
    if any(has_tie(totals[labels == z]) for z in range(2)) or (medoids == start).all():
        return None

    def loss_of(labels: Indices, medoids: Indices, power: int = 1) -> int:
        return (D[np.arange(6), medoids[labels]] ** power).sum()

    lines = []
    for z in range(2):
        members = np.flatnonzero(labels == z)
        sums = [f"{NAMES[i]}: ${plus(D[i, members[members != i]])} = {totals[i]}$" for i in members]
        lines.append(f"- Cluster {z + 1}. {'; '.join(sums)}. Its medoid is {NAMES[medoids[z]]}.")
    slips = [
        Slip(
            "the loss of the old medoids",
            "Measure to the new medoids.",
            loss=loss_of(labels, start),
        ),
        Slip(
            "squared dissimilarities",
            "Add the dissimilarities just as they are given.",
            loss=loss_of(labels, medoids, power=2),
        ),
    ]
    central = [min(np.flatnonzero(labels == z), key=lambda i: D[i].sum()) for z in range(2)]
    if central != list(medoids):
        hint = "A medoid need only be near the members of its own cluster."
        slips.append(Slip("a sum over all the points", hint, medoids=spelt(central)))
    return Variant(
        statement=f"Six items have these dissimilarities:{table(D, NAMES, NAMES)}"
        f"k-medoids starts with {NAMES[start[0]]} leading cluster 1, and {NAMES[start[1]]} leading"
        " cluster 2. Assign each item to a cluster, and then update the medoids. Give the loss (the"
        " sum of each item's dissimilarity to its medoid) for those labels and the **new** medoids,"
        " before any item is assigned again.",
        parts=[
            choice(
                "labels", "The cluster", spelt(labels, CLUSTERS), CLUSTERS, columns=NAMES, weight=1
            ),
            choice(
                "medoids",
                "The new medoids",
                spelt(medoids),
                NAMES,
                columns=LEADERS,
                weight=1,
                follows=lambda labels: spelt(
                    clustering.update_medoids(D, indices_of(labels, CLUSTERS))[[0, 1]]
                ),
            ),
            numbers(
                "loss",
                "The loss",
                totals[medoids].sum(),
                weight=1,
                follows=lambda labels, medoids: loss_of(
                    indices_of(labels, CLUSTERS), indices_of(medoids)
                ),
            ),
        ],
        working="Each item joins the less dissimilar medoid:"
        + table(
            [*D[start], spelt(labels, CLUSTERS)],
            (*(f"to {name}" for name in spelt(start)), "cluster"),
            NAMES,
        )
        + "Now add up each member's dissimilarities to the rest of its cluster, and take the least."
        + "\n\n"
        + "\n".join(lines)
        + f"\n\nThe loss is the sum of the two winning totals: ${plus(totals[medoids])}"
        + f" = {totals[medoids].sum()}$.",
        slips=slips,
    )


@question(
    "A medoid under cosine dissimilarity",
    points=3,
    minutes=6,
    hint="Divide each dot product by both lengths, and subtract the result from 1.",
)
def cosine_medoid(rng: Generator) -> Variant | None:
    X = rng.choice(DOCUMENTS, 3, replace=False)
    lengths = exact(np.linalg.norm(X, axis=1).round())
    names, pairs = NAMES[:3], np.triu_indices(3, 1)
    dots, products = exact(X @ X.T)[pairs], np.outer(lengths, lengths)[pairs]
    apart = 1 - dots / products

    def totals(apart: Vector) -> Vector:
        return apart.sum() - apart[::-1]

    if not (apart.all() and dots.all()) or np.diff(np.sort(totals(apart)))[0] < 0.02:
        return None
    headings = [f"{names[i]} and {names[j]}" for i, j in zip(*pairs, strict=True)]
    lines = [
        f"- {heading}: $1 - {dot}/{product} = {tex(value)}$"
        for heading, dot, product, value in zip(headings, dots, products, apart, strict=True)
    ]
    medoid = names[totals(apart).argmin()]
    return Variant(
        statement="A cluster holds three documents, with these word counts:"
        + table(X, names, ("word 1", "word 2", "word 3"))
        + "Find the cosine dissimilarity (1 minus the cosine) of each pair, the cluster's medoid,"
        " and the sum of the dissimilarities from the documents to it. Fractions will do.",
        parts=[
            numbers("apart", "The dissimilarity", apart, columns=headings, decimals=3),
            choice(
                "medoid",
                "The medoid",
                medoid,
                names,
                follows=lambda apart: (
                    None if np.isnan(apart).any() else names[totals(apart).argmin()]
                ),
            ),
            numbers(
                "loss",
                "The sum",
                totals(apart).min(),
                decimals=3,
                follows=lambda apart, medoid: totals(apart)[names.index(medoid)],
            ),
        ],
        working=f"The lengths of A, B and C are ${tex(lengths)}$. A cosine is a dot product divided"
        " by both lengths.\n\n"
        + "\n".join(lines)
        + "\n\nEach document's two dissimilarities add up"
        f" to:{table(totals(apart)[None], (), names)}The least belongs to {medoid}.",
        slips=[
            Slip(
                "similarity for dissimilarity",
                "The cosine is largest for alike documents, and a medoid minimises.",
                apart=1 - apart,
            ),
            Slip(
                "division by the squared lengths",
                "A length is the square root of the sum of squares.",
                apart=1 - dots / products**2,
            ),
        ],
    )


@question(
    "Single and complete linkage",
    points=3,
    minutes=6,
    hint="Single linkage measures the gap between two clusters, and complete linkage their span.",
)
def linkage_heights(rng: Generator) -> Variant | None:
    x = np.sort(rng.choice(np.arange(25), 5, replace=False))
    # With all distances different, no merge is tied.
    if len({b - a for a, b in itertools.combinations(x, 2)}) < 10:
        return None
    heights, steps = {}, []
    for linkage, pair in (("single", "nearest"), ("complete", "furthest")):
        merges = neighbours.agglomerate(x[:, None], linkage).astype(int)
        heights[linkage] = merges[:, 2]
        groups = [[int(value)] for value in x]
        lines = []
        for a, b, height, _ in merges:
            low, high = sorted([groups[a], groups[b]])
            groups.append(low + high)
            ends = (high[0], low[-1]) if linkage == "single" else (high[-1], low[0])
            sets = " and ".join("{" + ", ".join(map(str, group)) + "}" for group in (low, high))
            lines.append(f"1. {sets}, at ${ends[0]} - {ends[1]} = {height}$")
        steps.append(f"**{linkage.title()} linkage** uses the {pair} pair:\n\n" + "\n".join(lines))
    order = ("first", "second", "third", "fourth")
    return Variant(
        statement=f"Five points lie on a line, at {', '.join(map(str, x))}. Hierarchical clustering"
        " starts with each by itself, and merges the two nearest clusters until one is left. Give"
        " the distance between the clusters at each merge, under single linkage (their nearest"
        " points) and under complete linkage (their furthest).",
        parts=[
            numbers(name, f"{name.title()} linkage", values, columns=order)
            for name, values in heights.items()
        ],
        working="\n\n".join(steps),
        slips=[
            Slip(
                "the two linkages exchanged",
                "Single linkage needs a single near pair. Complete linkage needs every pair near.",
                single=heights["complete"],
                complete=heights["single"],
            ),
            Slip(
                "merged from left to right",
                "The nearest two clusters merge first, wherever they are.",
                single=np.diff(x),
            ),
        ],
    )
