"""Homework 16: the comparison and known mistakes of each exercise."""

import numpy as np
from scipy.special import logsumexp

from autograder.authoring import Exercise, Mistake
from autograder.runtime.comparisons import Close, Parts
from reference import hessians, two_layer
from reference import mixture_density as mdn
from reference import network_regularisers as regularisers
from reference.classification import softmax

from . import inputs as cases
from . import mistakes as wrong

AVERAGED = "a mean for a sum"
SUM_OVER_POINTS = "In this homework, errors and penalties are summed over the points."
NO_SLOPE = "the slope of tanh left out"
THROUGH_TANH = "A change reaches the output through tanh, whose slope differs from point to point."
UNDERFLOW = "underflow"
STAY_IN_LOGS = "Far from the means, a density rounds to 0. Stay in logs, and use log-sum-exp."
NO_AXIS = "one log-sum-exp over the whole table"
VARIANCES = "sigmas taken for variances"
DEVIATIONS = "`sigmas` holds standard deviations."
# Loose enough that careful finite differences count as a right method.
DERIVATIVE = Close(rtol=1e-6, atol=1e-6)
SOLVERS = [f"numpy.linalg.{name}" for name in ("inv", "pinv", "solve", "lstsq")] + ["scipy.linalg"]

GIVEN = [
    two_layer.unpack,
    two_layer.pack,
    two_layer.run_network,
    two_layer.backpropagate,
    two_layer.squared_error,
    mdn.mdn_mode,
]

EXERCISES = [
    Exercise(
        two_layer.input_jacobian,
        inputs=cases.networks,
        points=2,
        compare=DERIVATIVE,
        mistakes=[
            Mistake(NO_SLOPE, wrong.input_jacobian_by(np.ones_like), THROUGH_TANH),
            Mistake(
                "tanh applied twice",
                wrong.input_jacobian_by(lambda h: 1 - np.tanh(h) ** 2),
                "The hidden values from `run_network` have been through tanh already.",
            ),
            Mistake(
                "the sigmoid's slope",
                wrong.input_jacobian_by(lambda h: h * (1 - h)),
                "These units are tanh, whose slope is another function of the output.",
            ),
            Mistake(
                "inputs and outputs swapped",
                lambda *network: two_layer.input_jacobian(*network).mT,
                "A Jacobian has a row for each output, and a column for each input.",
            ),
        ],
    ),
    Exercise(
        two_layer.weight_jacobian,
        inputs=cases.networks,
        points=2,
        compare=DERIVATIVE,
        mistakes=[
            Mistake(
                NO_SLOPE,
                wrong.weight_jacobian_edited(
                    lambda W1, b1, W2, b2, h: (W1 / (1 - h**2), b1 / (1 - h**2), W2, b2)
                ),
                THROUGH_TANH,
            ),
            Mistake(
                "matrices flattened by column",
                wrong.weight_jacobian_edited(lambda W1, b1, W2, b2, h: (W1.T, b1, W2.T, b2)),
                "Each gradient is laid out as w is. `pack` does that for you.",
            ),
            Mistake(
                "the biases last",
                wrong.weight_jacobian_edited(lambda W1, b1, W2, b2, h: (W1, W2, b1, b2)),
                "In w, each layer's biases come straight after its weights.",
            ),
            Mistake(
                "every output bias counted",
                wrong.weight_jacobian_edited(lambda W1, b1, W2, b2, h: (W1, b1, W2, b2**0)),
                "An output depends on its own bias, and not on those of the other outputs.",
            ),
            Mistake(
                "the outputs' gradients added up",
                wrong.weight_jacobian_summed(axis=1),
                "Errors of 1 at every output give the gradient of their sum. Pick out one output.",
            ),
            Mistake(
                "the points' gradients added up",
                wrong.weight_jacobian_summed(axis=0),
                "`backpropagate` sums over the points that it gets, so give it one at a time.",
            ),
        ],
    ),
    Exercise(
        hessians.outer_product_hessian,
        inputs=cases.networks,
        points=1,
        compare=DERIVATIVE,
        mistakes=[
            Mistake(
                AVERAGED,
                lambda w, widths, X: hessians.outer_product_hessian(w, widths, X) / len(X),
                SUM_OVER_POINTS,
            ),
            Mistake(
                "the points added before the product",
                wrong.outer_product_of_sums(axis=0),
                "A sum of outer products is not the outer product of the sum.",
            ),
            Mistake(
                "the outputs added before the product",
                wrong.outer_product_of_sums(axis=1),
                "Each output of each point gives an outer product of its own.",
            ),
            Mistake(
                "only the first output used",
                wrong.first_output_products,
                "Each point brings k gradients, and so k outer products.",
            ),
        ],
    ),
    Exercise(
        hessians.woodbury_update,
        inputs=cases.updates,
        points=1,
        bans=SOLVERS,
        mistakes=[
            Mistake(
                "the correction added",
                wrong.woodbury_by(lambda A, b, u: A + np.outer(u, u) / (1 + b @ u)),
                "Adding to a matrix makes its inverse smaller.",
            ),
            Mistake(
                "no 1 in the denominator",
                wrong.woodbury_by(lambda A, b, u: A - np.outer(u, u) / (b @ u)),
                "As b shrinks to 0, the correction should vanish. Does yours?",
            ),
            Mistake(
                "an inner product for an outer one",
                wrong.woodbury_by(lambda A, b, u: A - u @ u / (1 + b @ u)),
                "`.T` does nothing to a 1-D array, so `u @ u.T` is one number, not a matrix.",
            ),
            Mistake(
                "the inverse missing from the denominator",
                wrong.woodbury_by(lambda A, b, u: A - np.outer(u, u) / (1 + b @ b)),
                "The denominator measures b with the old inverse between its two copies.",
            ),
            Mistake(
                "the inverse twice in the denominator",
                wrong.woodbury_by(lambda A, b, u: A - np.outer(u, u) / (1 + u @ u)),
                "The denominator pairs u with b, not with itself.",
            ),
        ],
    ),
    Exercise(
        hessians.inverse_hessian,
        inputs=cases.regularised_networks,
        points=2,
        compare=DERIVATIVE,
        bans=SOLVERS,
        mistakes=[
            Mistake(
                "a start of alpha I",
                lambda w, widths, X, alpha: hessians.inverse_hessian(w, widths, X, 1 / alpha),
                "The updates act on an inverse, so start from the inverse of alpha I.",
            ),
            Mistake(
                "only the first output used",
                wrong.first_output_only,
                "Each point brings k gradients, and so k updates.",
            ),
            Mistake(
                "only the last point kept",
                lambda w, widths, X, alpha: hessians.inverse_hessian(w, widths, X[-1:], alpha),
                "Each update starts from the result of the one before.",
            ),
        ],
    ),
    Exercise(
        hessians.hessian_vector_product,
        inputs=cases.directions,
        points=3,
        compare=DERIVATIVE,
        mistakes=[
            Mistake(
                "the outer-product approximation",
                lambda w, widths, X, T, v: hessians.outer_product_hessian(w, widths, X) @ v,
                "The exact Hessian also has terms that carry the errors y - t.",
            ),
            Mistake(
                "the slope of tanh held fixed",
                wrong.product_without("curvature"),
                "The slope 1 - h² changes too, when the weights move along v.",
            ),
            Mistake(
                "W2 held fixed on the way back",
                wrong.product_without("moving weights"),
                "The errors travel back through W2, which is itself moving along v.",
            ),
            Mistake(
                "the hidden values held fixed",
                wrong.product_without("moving hidden units"),
                "W2's gradient is a product of hidden values and errors. Both factors change.",
            ),
            Mistake(
                AVERAGED,
                lambda w, widths, X, T, v: (
                    hessians.hessian_vector_product(w, widths, X, T, v) / len(X)
                ),
                SUM_OVER_POINTS,
            ),
            Mistake(
                "the biases' gradients for their rates",
                wrong.product_with_bias_gradients,
                "All four parts are rates of change. For a bias, sum the rows of R{Δ}, not of Δ.",
            ),
        ],
    ),
    Exercise(
        regularisers.tangent_penalty,
        inputs=cases.tangents,
        points=1,
        mistakes=[
            Mistake(
                "every direction but the tangent penalised",
                lambda J, tau: (
                    np.sum(J**2) / 2
                    - regularisers.tangent_penalty(J, tau / np.linalg.norm(tau, axis=1)[:, None])
                ),
                "The output should stay put along the tangent, and is free to change across it.",
            ),
            Mistake(
                "squared before summing over the inputs",
                lambda J, tau: np.sum((J * tau[:, None, :]) ** 2) / 2,
                "J τ is a matrix times a vector. Its terms may cancel before you square.",
            ),
            Mistake(
                "no half",
                lambda J, tau: 2 * regularisers.tangent_penalty(J, tau),
                "Like the squared error, the penalty has a factor 1/2.",
            ),
            Mistake(
                AVERAGED,
                lambda J, tau: regularisers.tangent_penalty(J, tau) / len(J),
                SUM_OVER_POINTS,
            ),
        ],
    ),
    Exercise(
        regularisers.soft_sharing_penalty,
        inputs=cases.priors,
        points=2,
        mistakes=[
            Mistake(
                UNDERFLOW,
                lambda *prior: -np.log(np.exp(wrong.prior_log_joint(*prior)).sum(axis=1)).sum(),
                STAY_IN_LOGS,
            ),
            Mistake(
                VARIANCES,
                lambda w, mixing, means, sigmas: regularisers.soft_sharing_penalty(
                    w, mixing, means, np.sqrt(sigmas)
                ),
                DEVIATIONS,
            ),
            Mistake(
                "the logarithm inside the sum",
                lambda w, mixing, means, sigmas: (
                    -np.sum(wrong.prior_log_joint(w, mixing**0, means, sigmas) @ mixing)
                ),
                "Mix the densities first, and then take the logarithm.",
            ),
            Mistake(
                "a flipped sign",
                lambda *prior: -regularisers.soft_sharing_penalty(*prior),
                "A penalty is the negative log prior: improbable weights cost more.",
            ),
            Mistake(
                NO_AXIS,
                lambda *prior: -logsumexp(wrong.prior_log_joint(*prior)),
                "Each weight has its own sum over the components. Give `logsumexp` an axis.",
            ),
            Mistake(
                "no logarithm of the mixing coefficients",
                lambda w, mixing, *rest: (
                    -logsumexp(wrong.prior_log_joint(w, np.exp(mixing), *rest), axis=1).sum()
                ),
                "Among logarithms, a coefficient enters as its own logarithm.",
            ),
        ],
    ),
    Exercise(
        regularisers.soft_sharing_gradient,
        inputs=cases.priors,
        points=2,
        compare=DERIVATIVE,
        mistakes=[
            Mistake(
                "mixing coefficients for responsibilities",
                wrong.pull_by(lambda log_joint, mixing: mixing),
                "A weight is pulled by the components that explain it, so use their posterior.",
            ),
            Mistake(
                "responsibilities without the mixing coefficients",
                wrong.pull_by(lambda log_joint, mixing: softmax(log_joint - np.log(mixing))),
                "A posterior is proportional to the prior times the density.",
            ),
            Mistake(
                "divided by sigma only once",
                wrong.pull_by(lambda log_joint, mixing: softmax(log_joint), power=1),
                "A Gaussian pulls with the distance divided by the variance.",
            ),
            Mistake(
                UNDERFLOW,
                wrong.pull_by(lambda log_joint, mixing: wrong.normalised_densities(log_joint)),
                STAY_IN_LOGS,
            ),
            Mistake(
                "responsibilities normalised over the whole table",
                wrong.pull_by(lambda log_joint, mixing: np.exp(log_joint - logsumexp(log_joint))),
                "Each weight's responsibilities sum to 1, so normalise along the components alone.",
            ),
        ],
    ),
    Exercise(
        mdn.mdn_outputs,
        inputs=cases.scores,
        points=1,
        compare=Parts({"mixing": Close(), "means": Close(), "sigmas": Close()}),
        mistakes=[
            Mistake(
                "overflow",
                wrong.outputs_edited(lambda a, pi, mu, s: (wrong.normalised_densities(a), mu, s)),
                "A shift leaves softmax unchanged. Shift each row by its own largest score.",
            ),
            Mistake(
                "softmax down the columns",
                wrong.outputs_edited(lambda a, pi, mu, s: (softmax(a.T).T, mu, s)),
                "Each point has a mixture of its own, whose coefficients sum to 1.",
            ),
            Mistake(
                "log variances for log deviations",
                wrong.outputs_edited(lambda a, pi, mu, s: (pi, mu, np.sqrt(s))),
                "Here a score is the logarithm of the standard deviation itself.",
            ),
            Mistake(
                "means grouped by coordinate",
                wrong.outputs_edited(
                    lambda a, pi, mu, s: (pi, mu.reshape(len(a), -1, a.shape[1]).mT, s)
                ),
                "All D coordinates of one component's mean stand together.",
            ),
        ],
    ),
    Exercise(
        mdn.mdn_moments,
        inputs=cases.mixtures,
        points=1,
        compare=Parts({"mean": Close(), "variance": Close()}),
        mistakes=[
            Mistake(
                "the spread of the means left out",
                wrong.variance_by(lambda s, mu, mean: s**2),
                "Narrow components that are far apart still make a wide mixture.",
            ),
            Mistake(
                "the second moment for the variance",
                wrong.variance_by(lambda s, mu, mean: s**2 + mu**2),
                "A variance measures the spread about the mixture's mean, not about 0.",
            ),
            Mistake(
                VARIANCES, wrong.variance_by(lambda s, mu, mean: s + (mu - mean) ** 2), DEVIATIONS
            ),
            Mistake(
                "the spread summed over the coordinates",
                wrong.variance_by(
                    lambda s, mu, mean: s**2 + np.sum((mu - mean) ** 2, 2, keepdims=True)
                ),
                "Each coordinate has a variance of its own, from its own part of the means.",
            ),
        ],
    ),
    Exercise(
        mdn.mdn_log_joint,
        inputs=cases.mixtures_with_targets,
        points=2,
        mistakes=[
            Mistake(
                "a one-dimensional normaliser",
                wrong.one_normaliser,
                "Each of the D coordinates brings its own normalising constant.",
            ),
            Mistake(
                "the mixing coefficients left out",
                lambda mixing, *others: mdn.mdn_log_joint(mixing**0, *others),
                "The joint includes the probability of choosing the component.",
            ),
            Mistake(
                VARIANCES,
                lambda mixing, means, sigmas, T: mdn.mdn_log_joint(mixing, means, sigmas**0.5, T),
                DEVIATIONS,
            ),
            Mistake(
                UNDERFLOW,
                lambda *arguments: np.log(np.exp(mdn.mdn_log_joint(*arguments))),
                "Far from a mean, the density rounds to 0. Take its logarithm on paper instead.",
            ),
            Mistake(
                "multiplied by σ² in the exponent",
                wrong.misplaced_variance,
                "`a / 2 * sigmas**2` multiplies by σ². Put the whole denominator in brackets.",
            ),
        ],
    ),
    Exercise(
        mdn.mdn_nll,
        inputs=cases.scored_targets,
        points=1,
        mistakes=[
            Mistake(UNDERFLOW, wrong.nll_by(lambda a: np.log(np.exp(a).sum(axis=1))), STAY_IN_LOGS),
            Mistake(
                "logarithms added over the components",
                wrong.nll_by(lambda a: a.sum(axis=1)),
                "Adding logarithms multiplies the components. A mixture adds them.",
            ),
            Mistake(AVERAGED, lambda s, T, K: mdn.mdn_nll(s, T, K) / len(T), SUM_OVER_POINTS),
            Mistake(
                "a flipped sign",
                lambda s, T, K: -mdn.mdn_nll(s, T, K),
                "This is an error to minimise: the negative of the log-likelihood.",
            ),
            Mistake(
                NO_AXIS,
                wrong.nll_by(logsumexp),
                "Each point has its own sum over the components. Give `logsumexp` an axis.",
            ),
        ],
    ),
    Exercise(
        mdn.mdn_gradient,
        inputs=cases.scored_targets,
        points=3,
        # A far target makes the error about 1e5, which costs a difference quotient five digits.
        compare=Close(rtol=1e-5, atol=1e-5),
        mistakes=[
            Mistake(
                "the derivative in sigma, not its logarithm",
                wrong.gradient_edited(lambda a, s, m, gamma, sigmas, D: (a, s / sigmas, m)),
                "The score is ln σ, so the chain rule brings one more factor of σ.",
            ),
            Mistake(
                "1 for D in the widths' derivative",
                wrong.gradient_edited(
                    lambda a, s, m, gamma, sigmas, D: (a, s - gamma * (D - 1), m)
                ),
                "One σ serves all D coordinates, so it appears D times in the normaliser.",
            ),
            Mistake(
                "the mixing scores' sign flipped",
                wrong.gradient_edited(lambda a, s, m, *_: (-a, s, m)),
                "As with any softmax, the error is the prediction minus the (soft) target.",
            ),
            Mistake(
                "the means' sign flipped",
                wrong.gradient_edited(lambda a, s, m, *_: (a, s, -m)),
                "The error rises as a mean moves away from the target.",
            ),
            Mistake(
                "means before widths",
                wrong.gradient_edited(lambda a, s, m, *_: (a, m, s)),
                "`mdn_outputs` returns the means second, but among the scores they come last.",
            ),
            Mistake(UNDERFLOW, wrong.gradient_underflows, STAY_IN_LOGS),
        ],
    ),
]
