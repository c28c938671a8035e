"""Homework 11: the comparison and known mistakes of each exercise."""

from functools import partial

import numpy as np
from scipy.special import ndtr

from autograder.authoring import Exercise, Mistake
from autograder.runtime.comparisons import Close, Exact, Parts
from reference import bayesian_optimisation as bo
from reference import gaussian_processes as gp
from reference import partitioned_gaussian as partitioned
from reference.kernels import rbf_gram

from . import inputs, mistakes

MOMENTS = Parts({"the mean": Close(), "the covariance": Close()})
NOISE_IN_C = "The readings are noisy, so their covariance is K plus the noise on its diagonal."
DIAGONAL_ONLY = "Different readings have independent noise, so it adds to the diagonal only."
ALREADY_SQUARED = "`noise_var` is a variance already."
SD_NOT_VARIANCE = "`sd` is a standard deviation already: neither square it nor take its root."
MAXIMISING = "Here larger is better, so an improvement is f minus best."

GIVEN = [rbf_gram]

EXERCISES = [
    Exercise(
        partitioned.gaussian_marginal,
        inputs=inputs.marginals,
        points=1,
        compare=MOMENTS,
        mistakes=[
            Mistake(
                "the precision's block inverted",
                lambda mean, cov, keep: (
                    mean[keep],
                    np.linalg.inv(np.linalg.inv(cov)[np.ix_(keep, keep)]),
                ),
                "That is the covariance given the other variables. A marginal just ignores them.",
            ),
            Mistake(
                "only the diagonal taken",
                lambda mean, cov, keep: (mean[keep], cov[keep, keep]),
                "Two index arrays are paired entry by entry. Take the rows, and then the columns.",
            ),
            Mistake(
                "the indices sorted",
                lambda mean, cov, keep: partitioned.gaussian_marginal(mean, cov, np.sort(keep)),
                "The variables come in the order of `keep`.",
            ),
        ],
    ),
    Exercise(
        partitioned.gaussian_conditional,
        inputs=inputs.conditionals,
        points=3,
        compare=MOMENTS,
        mistakes=[
            Mistake(
                "the observed mean not subtracted",
                lambda mean, cov, observed, values: partitioned.gaussian_conditional(
                    mean, cov, observed, values + mean[observed]
                ),
                "Only the surprise moves the mean: the values minus what was expected.",
            ),
            Mistake(
                "the mean moved the wrong way",
                lambda mean, cov, observed, values: partitioned.gaussian_conditional(
                    mean, cov, observed, 2 * mean[observed] - values
                ),
                "The minus sign belongs to the precision form. With covariances it is a plus.",
            ),
            Mistake(
                "the marginal covariance",
                partial(mistakes.conditional_with_reduction, share=0),
                "Observing correlated variables removes some of the uncertainty.",
            ),
            Mistake(
                "the explained covariance added",
                partial(mistakes.conditional_with_reduction, share=-1),
                "Conditioning never makes a Gaussian wider.",
            ),
            Mistake(
                "values paired with the wrong variables",
                lambda mean, cov, observed, values: partitioned.gaussian_conditional(
                    mean, cov, np.sort(observed), values
                ),
                "`observed` is not always sorted, and `values` follows its order.",
            ),
        ],
    ),
    Exercise(
        gp.prior_samples,
        inputs=inputs.priors,
        points=1,
        compare=Close(atol=1e-7),
        mistakes=[
            Mistake(
                "the factor transposed",
                lambda K, draws, jitter=1e-6: draws @ mistakes.lower_factor(K, jitter),
                "Each sample is a row, so L goes on the right, transposed. Note also that SciPy's "
                "`cholesky` returns the upper factor, and NumPy's the lower.",
            ),
            Mistake(
                "K for its square root",
                lambda K, draws, jitter=1e-6: draws @ (K + jitter * np.eye(len(K))),
                "Multiplying by A gives the covariance A A^T, so yours is K squared.",
            ),
            Mistake(
                "samples as columns",
                lambda K, draws, jitter=1e-6: gp.prior_samples(K, draws, jitter).T,
                "Each row of the result is one function.",
            ),
            Mistake(
                "the jitter fixed",
                lambda K, draws, jitter=1e-6: gp.prior_samples(K, draws),
                "The jitter is an argument, and is not always its default.",
            ),
        ],
    ),
    Exercise(
        gp.posterior_mean,
        inputs=lambda rng: inputs.gram_problems(rng, "K", "K_cross", "y", "noise_var"),
        points=2,
        mistakes=[
            Mistake(
                "the noise left out",
                lambda K, K_cross, y, noise_var: K_cross @ np.linalg.solve(K, y),
                NOISE_IN_C,
            ),
            Mistake(
                "the noise squared",
                lambda K, K_cross, y, noise_var: gp.posterior_mean(K, K_cross, y, noise_var**2),
                ALREADY_SQUARED,
            ),
            Mistake(
                "the noise added to every entry",
                lambda K, K_cross, y, noise_var: K_cross @ np.linalg.solve(K + noise_var, y),
                DIAGONAL_ONLY,
            ),
            Mistake(
                "kernel ridge's factor n",
                lambda K, K_cross, y, noise_var: gp.posterior_mean(
                    K, K_cross, y, len(y) * noise_var
                ),
                "No loss is averaged here. The noise variance stands where n times lambda did.",
            ),
        ],
    ),
    Exercise(
        gp.posterior_covariance,
        inputs=lambda rng: inputs.gram_problems(rng, "K", "K_cross", "K_new", "noise_var"),
        points=2,
        mistakes=[
            Mistake(
                "a reading's covariance for the function's",
                lambda K, K_cross, K_new, noise_var: gp.posterior_covariance(
                    K, K_cross, K_new + noise_var * np.eye(len(K_new)), noise_var
                ),
                "The old readings are noisy, but f at the new points is not a reading.",
            ),
            Mistake(
                "the noise left out",
                lambda K, K_cross, K_new, noise_var: (
                    K_new - K_cross @ np.linalg.solve(K, K_cross.T)
                ),
                NOISE_IN_C,
            ),
            Mistake(
                "the noise squared",
                lambda K, K_cross, K_new, noise_var: gp.posterior_covariance(
                    K, K_cross, K_new, noise_var**2
                ),
                ALREADY_SQUARED,
            ),
            Mistake(
                "the explained covariance added",
                lambda K, K_cross, K_new, noise_var: (
                    2 * K_new - gp.posterior_covariance(K, K_cross, K_new, noise_var)
                ),
                "Readings can only reduce the prior's uncertainty.",
            ),
            Mistake(
                "the noise added to every entry",
                lambda K, K_cross, K_new, noise_var: (
                    K_new - K_cross @ np.linalg.solve(K + noise_var, K_cross.T)
                ),
                DIAGONAL_ONLY,
            ),
        ],
    ),
    Exercise(
        gp.gp_predict,
        inputs=inputs.predictions,
        points=2,
        # Where the variance is 0, its rounding error of 1e-15 has a root of 3e-8.
        compare=Parts({"the mean": Close(atol=1e-7), "the standard deviation": Close(atol=1e-6)}),
        mistakes=[
            Mistake(
                "a variance for a standard deviation",
                partial(mistakes.predict_with_spread, lambda sd, noise: sd**2 + noise),
                "The diagonal of a covariance holds variances. Take their roots.",
            ),
            Mistake(
                "standard deviations added",
                partial(mistakes.predict_with_spread, lambda sd, noise: sd + np.sqrt(noise)),
                "For independent terms it is the variances that add.",
            ),
            Mistake(
                "the noise always included",
                lambda X, y, X_new, width, noise_var, noisy=False: gp.gp_predict(
                    X, y, X_new, width, noise_var, True
                ),
                "The function has no noise of its own. Only a new reading does.",
            ),
            Mistake(
                "the noise never included",
                lambda X, y, X_new, width, noise_var, noisy=False: gp.gp_predict(
                    X, y, X_new, width, noise_var
                ),
                "A new reading is f plus fresh noise, so it is less certain than f.",
            ),
            Mistake(
                "the width not passed on",
                lambda X, y, X_new, width, noise_var, noisy=False: gp.gp_predict(
                    X, y, X_new, 1.0, noise_var, noisy
                ),
                "Every Gram matrix needs the same width.",
            ),
            Mistake(
                "the width missing from one Gram matrix",
                mistakes.predict_with_default_cross_width,
                "The kernel between new and training points needs the width too.",
            ),
        ],
    ),
    Exercise(
        gp.log_marginal_likelihood,
        inputs=inputs.evidence_problems,
        points=2,
        mistakes=[
            Mistake(
                "the constant left out",
                partial(mistakes.evidence_with, constant=0),
                "A Gaussian density has one factor of 1 / sqrt(2 pi) for each reading.",
            ),
            Mistake(
                "the determinant counted twice",
                partial(mistakes.evidence_with, complexity=1),
                "The density divides by the square root of the determinant.",
            ),
            Mistake(
                "the determinant halved twice",
                partial(mistakes.evidence_with, complexity=0.25),
                "The determinant of C is the square of its Cholesky factor's.",
            ),
            Mistake(
                "underflow",
                mistakes.evidence_from_determinant,
                "A product of 150 small eigenvalues rounds to 0. Add up logarithms instead.",
            ),
            Mistake(
                "the negative returned",
                lambda K, y, noise_var: -gp.log_marginal_likelihood(K, y, noise_var),
                "Return the log-density itself: larger means more probable.",
            ),
            Mistake(
                "the noise squared",
                lambda K, y, noise_var: gp.log_marginal_likelihood(K, y, noise_var**2),
                ALREADY_SQUARED,
            ),
        ],
    ),
    Exercise(
        gp.choose_hyperparameters,
        inputs=inputs.grids,
        points=2,
        compare=Parts({"the width": Close(), "the noise variance": Close()}),
        mistakes=[
            Mistake(
                "the least probable pair",
                partial(mistakes.choose_by, np.argmin),
                "The marginal likelihood is not a loss. Larger is better.",
            ),
            Mistake(
                "the lists walked in step",
                partial(mistakes.choose_by, mistakes.best_on_diagonal),
                "Try every width with every noise variance, not the first with the first.",
            ),
            Mistake(
                "the best score started at 0",
                partial(mistakes.choose_by, lambda scores: np.maximum(scores, 0).argmax()),
                "A log-density is often negative. Start the search from minus infinity.",
            ),
            Mistake(
                "indices for values",
                lambda X, y, widths, noise_vars: divmod(
                    mistakes.grid_scores(X, y, widths, noise_vars).argmax(), len(noise_vars)
                ),
                "Return the width and the variance themselves.",
            ),
            Mistake(
                "the last pair tried",
                lambda X, y, widths, noise_vars: (widths[-1], noise_vars[-1]),
                "When a pair takes the lead, record its score as well, or every later pair wins.",
            ),
        ],
    ),
    Exercise(
        bo.probability_of_improvement,
        inputs=inputs.beliefs,
        points=1,
        mistakes=[
            Mistake(
                "minimising",
                lambda mean, sd, best: bo.probability_of_improvement(-mean, sd, -best),
                MAXIMISING,
            ),
            Mistake(
                "a variance for a standard deviation",
                lambda mean, sd, best: bo.probability_of_improvement(mean, sd**2, best),
                SD_NOT_VARIANCE,
            ),
            Mistake(
                "0 divided by 0",
                lambda mean, sd, best: ndtr((mean - best) / sd),
                "Where sd is 0 there is no chance involved. Treat those candidates apart.",
            ),
            Mistake(
                "a tie counted as half a chance",
                lambda mean, sd, best: ndtr((mean - best) / np.maximum(sd, 1e-12)),
                "A value that is certain to equal the best does not improve on it.",
            ),
            Mistake(
                "certain candidates all given 0",
                lambda mean, sd, best: bo.probability_of_improvement(mean, sd, best) * (sd > 0),
                "A candidate that is certain to beat the best improves with probability 1.",
            ),
        ],
    ),
    Exercise(
        bo.expected_improvement,
        inputs=inputs.beliefs,
        points=2,
        mistakes=[
            Mistake(
                "minimising",
                lambda mean, sd, best: bo.expected_improvement(-mean, sd, -best),
                MAXIMISING,
            ),
            Mistake(
                "the density term left out",
                lambda mean, sd, best: (
                    (mean - best) * bo.probability_of_improvement(mean, sd, best)
                ),
                "That can be negative, and gives nothing for uncertainty. There is a second term.",
            ),
            Mistake(
                "a variance for a standard deviation",
                lambda mean, sd, best: bo.expected_improvement(mean, sd**2, best),
                SD_NOT_VARIANCE,
            ),
            Mistake(
                "0 divided by 0",
                lambda mean, sd, best: np.where(
                    (sd == 0) & (mean == best), np.nan, bo.expected_improvement(mean, sd, best)
                ),
                "Where sd is 0 there is no chance involved. Treat those candidates apart.",
            ),
            Mistake(
                "certain candidates all given 0",
                lambda mean, sd, best: bo.expected_improvement(mean, sd, best) * (sd > 0),
                "A candidate that is certain to beat the best improves by a known amount.",
            ),
            Mistake(
                "the density not normalised",
                mistakes.improvement_with_bare_exponential,
                "The standard normal density has the factor 1 / sqrt(2 pi).",
            ),
        ],
    ),
    Exercise(
        bo.upper_confidence_bound,
        inputs=inputs.optimism,
        points=1,
        mistakes=[
            Mistake(
                "a lower bound",
                lambda mean, sd, kappa=2.0: mean - kappa * sd,
                "We are maximising, so uncertainty is a reason to look, not to stay away.",
            ),
            Mistake(
                "a variance for a standard deviation",
                lambda mean, sd, kappa=2.0: mean + kappa * sd**2,
                SD_NOT_VARIANCE,
            ),
            Mistake(
                "kappa ignored",
                lambda mean, sd, kappa=2.0: mean + 2 * sd,
                "Kappa is an argument, and is not always 2.",
            ),
        ],
    ),
    Exercise(
        bo.bayesian_optimise,
        inputs=inputs.searches,
        points=4,
        compare=Parts({"the indices": Exact(), "the values": Close()}),
        mistakes=[
            Mistake(name, partial(mistakes.search, fault=name), hint)
            for name, hint in mistakes.SEARCH_FAULTS.items()
        ],
    ),
]
