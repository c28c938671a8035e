"""Homework 7: the comparison and known mistakes of each exercise."""

import math

import numpy as np
from scipy.special import xlogy

from autograder.authoring import Exercise, Mistake
from autograder.runtime.comparisons import Close, Exact, Parts
from reference import factorisation, information, likelihood

from . import inputs
from . import mistakes as wrong

READY_MADE = ["scipy.stats"]
NATS = "A likelihood is measured in nats: use the natural logarithm."
ANY_BASE = "`np.log` gives nats. A logarithm to another base is ln x / ln base."
ALWAYS_BITS = "`base` is not always 2. A logarithm to another base is ln x / ln base."
SAME_BASE = "The cross-entropy and the entropy must be in the same base before you subtract."
ZERO_TIMES_LOG = "An outcome with p = 0 contributes 0, but NumPy makes 0 * log 0 into NaN."
INFINITE = "If the model rules out something that can happen, the answer is infinite."
NO_CLIPPING = "Adding a small number to q changes the answer. Treat the zeros separately."
WHICH_FIRST = "The average is taken under the first argument, p."
KEEP_TRACK = "Entry k of the result belongs to symbol k. Keep track of the symbols as you sort."
SORT_AGAIN = "A merged group may belong anywhere in the order. Find the two lightest afresh."
UNKNOWN = "A missing rating is unknown, not 0. It must contribute nothing."
USE_THE_MASK = "Only `observed` says which ratings are real: 0 is a possible rating."

EXERCISES = [
    Exercise(
        likelihood.multinomial_mle,
        inputs=inputs.corpora,
        points=1,
        mistakes=[
            Mistake(
                "each document's frequencies averaged",
                wrong.averages_documents,
                "Every word counts equally, so a long document weighs more. Pool the counts first.",
            ),
            Mistake(
                "smoothing left out of the total",
                lambda counts, smoothing=0: (counts.sum(axis=0) + smoothing) / counts.sum(),
                "The added counts are part of the total too: the result must sum to 1.",
            ),
            Mistake(
                "smoothing added to every document",
                lambda counts, smoothing=0: likelihood.multinomial_mle(counts + smoothing),
                "Add it once to each word's total, not once for each document.",
            ),
            Mistake(
                "smoothing ignored",
                lambda counts, smoothing=0: likelihood.multinomial_mle(counts),
                "Use the `smoothing` argument, so that an unseen word can get some probability.",
            ),
            Mistake(
                "smoothing added to the total only once",
                lambda counts, smoothing=0: (
                    (counts.sum(axis=0) + smoothing) / (counts.sum() + smoothing)
                ),
                "Each of the W words gets the added count, so the total grows by W times as much.",
            ),
        ],
    ),
    Exercise(
        likelihood.spherical_gaussian_nll,
        inputs=inputs.points_and_model,
        points=1,
        bans=READY_MADE,
        mistakes=[
            Mistake(
                "a total for an average",
                lambda X, mean, variance: (
                    len(X) * likelihood.spherical_gaussian_nll(X, mean, variance)
                ),
                "Divide by the number of points.",
            ),
            Mistake(
                "the log-likelihood not negated",
                lambda X, mean, variance: -likelihood.spherical_gaussian_nll(X, mean, variance),
                "This is a loss: a worse fit must give a larger number.",
            ),
            Mistake(
                "the constant counted for one dimension",
                lambda X, mean, variance: (
                    likelihood.spherical_gaussian_nll(X, mean, variance)
                    - (len(mean) - 1) * np.log(2 * np.pi * variance) / 2
                ),
                "Each of the d coordinates brings its own normalising constant.",
            ),
            Mistake(
                "the variance squared",
                lambda X, mean, variance: likelihood.spherical_gaussian_nll(X, mean, variance**2),
                "The argument is σ², not σ.",
            ),
            Mistake(
                "π for n",
                lambda X, mean, variance: (
                    len(mean) * np.log(2 * np.pi * variance) / 2
                    + ((X - mean) ** 2).sum() / (2 * np.pi * variance)
                ),
                "π belongs to the constant alone. The squared distances are averaged over n.",
            ),
            Mistake(
                "squares averaged over the coordinates too",
                lambda X, mean, variance: (
                    len(mean) * np.log(2 * np.pi * variance) / 2
                    + ((X - mean) ** 2).mean() / (2 * variance)
                ),
                "Sum over the d coordinates, and average over the n points only.",
            ),
        ],
    ),
    Exercise(
        likelihood.spherical_gaussian_mle,
        inputs=inputs.point_clouds,
        points=1,
        compare=Parts({"mean": Close(), "variance": Close()}),
        mistakes=[
            Mistake(
                "dividing by n - 1",
                lambda X: wrong.variance_times(X, len(X) / (len(X) - 1)),
                "That is the unbiased estimate. Maximum likelihood makes no such correction.",
            ),
            Mistake(
                "not dividing by d",
                lambda X: wrong.variance_times(X, X.shape[1]),
                "A squared distance adds up d coordinates, and the variance is that of one.",
            ),
            Mistake(
                "one mean for all the coordinates",
                lambda X: (X.mean(axis=0), X.var()),
                "Measure each coordinate from its own mean, not from the mean of the whole array.",
            ),
            Mistake(
                "a standard deviation for a variance",
                lambda X: (X.mean(axis=0), np.sqrt(X.var(axis=0).mean())),
                "Return σ², not σ.",
            ),
        ],
    ),
    Exercise(
        likelihood.multinomial_log_ratio,
        inputs=inputs.documents_and_classes,
        points=2,
        mistakes=[
            Mistake(
                "the ratio upside down",
                lambda counts, pos, neg: likelihood.multinomial_log_ratio(counts, neg, pos),
                "A positive result must favour the positive class.",
            ),
            Mistake("bits for nats", lambda counts, pos, neg: counts @ np.log2(pos / neg), NATS),
            Mistake(
                "repeated words counted once",
                lambda counts, pos, neg: (counts > 0) @ np.log(pos / neg),
                "Every occurrence of a word is a new factor of the likelihood.",
            ),
            Mistake(
                "underflow",
                wrong.ratio_of_products,
                "A long document's likelihood rounds to 0. Add logarithms instead of multiplying.",
            ),
            Mistake(
                "a ratio of logarithms",
                lambda counts, pos, neg: counts @ (np.log(pos) / np.log(neg)),
                "The logarithm of a ratio is the difference of the logarithms.",
            ),
        ],
    ),
    Exercise(
        likelihood.gaussian_ratio_classifier,
        inputs=inputs.two_means,
        points=2,
        compare=Parts({"theta": Close(), "theta_0": Close()}),
        mistakes=[
            Mistake(
                "the sign of the offset",
                lambda pos, neg, variance: wrong.classifier_times(pos, neg, variance, -1),
                "Here the offset is subtracted. The score must be 0 halfway between the means.",
            ),
            Mistake(
                "the offset not halved",
                lambda pos, neg, variance: wrong.classifier_times(pos, neg, variance, 2),
                "The score must be 0 halfway between the two means.",
            ),
            Mistake(
                "the variance left out",
                lambda pos, neg, variance: likelihood.gaussian_ratio_classifier(pos, neg, 1),
                "The boundary is right, but the score must equal the log ratio itself.",
            ),
            Mistake(
                "the variance squared",
                lambda pos, neg, variance: likelihood.gaussian_ratio_classifier(
                    pos, neg, variance**2
                ),
                "The argument is σ², not σ.",
            ),
            Mistake(
                "the squared distance between the means",
                lambda pos, neg, variance: (
                    (pos - neg) / variance,
                    (pos - neg) @ (pos - neg) / (2 * variance),
                ),
                "A difference of squared lengths is not the squared length of the difference.",
            ),
            Mistake(
                "the 2 of the cross term lost",
                lambda pos, neg, variance: (
                    (pos - neg) / (2 * variance),
                    likelihood.gaussian_ratio_classifier(pos, neg, variance)[1],
                ),
                "Expanding a square gives twice x · μ, and that 2 cancels the one in the "
                "denominator.",
            ),
        ],
    ),
    Exercise(
        information.shannon_entropy,
        inputs=inputs.sources,
        points=1,
        bans=READY_MADE,
        mistakes=[
            Mistake(
                "nats for bits", lambda p, base=2: information.shannon_entropy(p, math.e), ANY_BASE
            ),
            Mistake(
                "the base ignored", lambda p, base=2: information.shannon_entropy(p), ALWAYS_BITS
            ),
            Mistake(
                "the minus sign left out",
                lambda p, base=2: -information.shannon_entropy(p, base),
                "The logarithm of a probability is negative, and an entropy is not.",
            ),
            Mistake(
                "0 times log 0", lambda p, base=2: -p @ np.log(p) / np.log(base), ZERO_TIMES_LOG
            ),
        ],
    ),
    Exercise(
        information.huffman_code_lengths,
        inputs=inputs.alphabets,
        points=3,
        compare=Exact(),
        mistakes=[
            Mistake(
                "ideal lengths rounded up",
                lambda p: np.ceil(-np.log2(p)),
                "That gives a valid code, but not the shortest. Build the tree by merging.",
            ),
            Mistake(
                "merged groups not put back in order",
                wrong.never_sorts_again,
                SORT_AGAIN,
            ),
            Mistake(
                "lengths in sorted order",
                lambda p: np.sort(information.huffman_code_lengths(p)),
                KEEP_TRACK,
            ),
            Mistake(
                "the last merge left out",
                lambda p: information.huffman_code_lengths(p) - 1,
                "Go on until one group is left. Every merge adds a bit to each of its symbols.",
            ),
            Mistake(
                "lengths in order of rising probability",
                lambda p: np.sort(information.huffman_code_lengths(p))[::-1],
                KEEP_TRACK,
            ),
            Mistake(
                "merged groups sent to the back of the queue", wrong.merges_in_a_queue, SORT_AGAIN
            ),
        ],
    ),
    Exercise(
        information.cross_entropy,
        inputs=inputs.sources_and_models,
        points=1,
        bans=READY_MADE,
        mistakes=[
            Mistake(
                "p and q swapped",
                lambda p, q, base=2: information.cross_entropy(q, p, base),
                WHICH_FIRST,
            ),
            Mistake(
                "nats for bits",
                lambda p, q, base=2: information.cross_entropy(p, q, math.e),
                ANY_BASE,
            ),
            Mistake(
                "the base ignored",
                lambda p, q, base=2: information.cross_entropy(p, q),
                ALWAYS_BITS,
            ),
            Mistake(
                "0 times log 0", lambda p, q, base=2: -p @ np.log(q) / np.log(base), ZERO_TIMES_LOG
            ),
            Mistake(
                "outcomes with q = 0 skipped",
                lambda p, q, base=2: wrong.without_impossible_outcomes(p, q, base, np.ones_like(p)),
                INFINITE,
            ),
            Mistake(
                "a small number added to q",
                lambda p, q, base=2: -p @ np.log(q + 1e-12) / np.log(base),
                NO_CLIPPING,
            ),
            Mistake(
                "infinity for every q = 0",
                lambda p, q, base=2: information.cross_entropy(p, q, base) if q.all() else np.inf,
                "An outcome with q = 0 costs nothing if its p is 0 too.",
            ),
        ],
    ),
    Exercise(
        information.kl_divergence,
        inputs=inputs.sources_and_models,
        points=2,
        bans=READY_MADE,
        mistakes=[
            Mistake(
                "p and q swapped",
                lambda p, q, base=2: information.kl_divergence(q, p, base),
                WHICH_FIRST,
            ),
            Mistake(
                "nats for bits",
                lambda p, q, base=2: information.kl_divergence(p, q, math.e),
                ANY_BASE,
            ),
            Mistake(
                "the base ignored",
                lambda p, q, base=2: information.kl_divergence(p, q),
                ALWAYS_BITS,
            ),
            Mistake(
                "bits and nats mixed",
                wrong.kl_in_mixed_units,
                SAME_BASE,
            ),
            Mistake(
                "the ratio upside down",
                lambda p, q, base=2: -information.kl_divergence(p, q, base),
                "A divergence is never negative. Check which distribution is on top.",
            ),
            Mistake(
                "0 times log 0",
                lambda p, q, base=2: p @ np.log(p / q) / np.log(base),
                ZERO_TIMES_LOG,
            ),
            Mistake(
                "outcomes with q = 0 skipped",
                lambda p, q, base=2: wrong.without_impossible_outcomes(p, q, base, p),
                INFINITE,
            ),
            Mistake(
                "0 divided by 0",
                lambda p, q, base=2: xlogy(p, p / q).sum() / np.log(base),
                "Where p and q are both 0, p / q is NaN, even inside `xlogy`. Leave out the "
                "outcomes with p = 0 before you divide.",
            ),
            Mistake(
                "the base not passed to the entropy",
                lambda p, q, base=2: (
                    information.cross_entropy(p, q, base) - information.shannon_entropy(p)
                ),
                SAME_BASE,
            ),
        ],
    ),
    Exercise(
        factorisation.factorisation_objective,
        inputs=inputs.ratings_and_factors,
        points=2,
        mistakes=[
            Mistake(
                "missing ratings read as 0",
                lambda X, observed, *rest: factorisation.factorisation_objective(
                    X * observed, np.ones_like(observed), *rest
                ),
                UNKNOWN,
            ),
            Mistake(
                "the mask ignored",
                lambda X, observed, *rest: factorisation.factorisation_objective(
                    X, np.ones_like(observed), *rest
                ),
                "Add up the errors only where `observed` is True.",
            ),
            Mistake(
                "zeros taken as missing",
                lambda X, observed, *rest: factorisation.factorisation_objective(X, X != 0, *rest),
                USE_THE_MASK,
            ),
            Mistake(
                "an average for a sum",
                lambda X, observed, users, items, lam: (
                    factorisation.rating_rmse(X, observed, users, items) ** 2 / 2
                    + wrong.penalty(users, items, lam)
                ),
                "Here the squared errors are not divided by their number.",
            ),
            Mistake(
                "the penalty not halved",
                lambda X, observed, users, items, lam: factorisation.factorisation_objective(
                    X, observed, users, items, 2 * lam
                ),
                "Both the errors and the penalty carry a factor of one half.",
            ),
            Mistake(
                "only the users penalised",
                lambda X, observed, users, items, lam: (
                    factorisation.factorisation_objective(X, observed, users, items, 0)
                    + wrong.penalty(users, 0 * items, lam)
                ),
                "The item vectors have a prior too.",
            ),
            Mistake(
                "lengths not squared",
                lambda X, observed, users, items, lam: (
                    factorisation.factorisation_objective(X, observed, users, items, 0)
                    + lam * (np.linalg.norm(users) + np.linalg.norm(items)) / 2
                ),
                "`np.linalg.norm` takes a square root, and the penalty has none.",
            ),
        ],
    ),
    Exercise(
        factorisation.als_half_step,
        inputs=inputs.ratings,
        points=3,
        mistakes=[
            Mistake(
                "missing ratings read as 0",
                lambda X, observed, items, lam: factorisation.als_half_step(
                    X * observed, np.ones_like(observed), items, lam
                ),
                "An item that the user has not rated must be left out of both sums, so each user "
                "has their own matrix to solve with.",
            ),
            Mistake(
                "the mask ignored",
                lambda X, observed, items, lam: factorisation.als_half_step(
                    X, np.ones_like(observed), items, lam
                ),
                "Each user's regression uses only the items that the user has rated.",
            ),
            Mistake(
                "zeros taken as missing",
                lambda X, observed, items, lam: factorisation.als_half_step(X, X != 0, items, lam),
                USE_THE_MASK,
            ),
            Mistake(
                "the penalty scaled by the number of ratings",
                wrong.penalty_scaled_by_counts,
                "This loss is a sum, not an average, so λ is not multiplied by a count.",
            ),
            Mistake(
                "the penalty halved",
                lambda X, observed, items, lam: factorisation.als_half_step(
                    X, observed, items, lam / 2
                ),
                "Differentiating a square cancels its factor of one half.",
            ),
            Mistake(
                "λ added to every entry",
                wrong.penalty_on_every_entry,
                "λI adds to the diagonal only. A number added to a matrix goes to all its entries.",
            ),
        ],
    ),
    Exercise(
        factorisation.alternating_least_squares,
        inputs=inputs.ratings_and_sweeps,
        points=2,
        compare=Parts({"users": Close(atol=1e-7), "items": Close(atol=1e-7)}),
        mistakes=[
            Mistake(
                "items fitted to the old users",
                wrong.updates_both_at_once,
                "The second half of a sweep uses the users that the first half has just found.",
            ),
            Mistake(
                "one sweep too many",
                lambda X, observed, items, lam, n_sweeps=10: (
                    factorisation.alternating_least_squares(X, observed, items, lam, n_sweeps + 1)
                ),
                "Run exactly `n_sweeps` sweeps, each of two half-steps.",
            ),
            Mistake(
                "the same start in every sweep",
                lambda X, observed, items, lam, n_sweeps=10: (
                    factorisation.alternating_least_squares(X, observed, items, lam, 1)
                ),
                "Each sweep starts from the items that the one before it found.",
            ),
            Mistake(
                "the mask not transposed",
                wrong.keeps_the_mask,
                "To solve for the items, transpose `observed` along with X.",
            ),
        ],
    ),
]
