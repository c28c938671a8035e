import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.integrate import quad
from scipy.stats import norm
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF

from reference import bayesian_optimisation as bo

GRID = np.linspace(0, 6, 61)[:, None]


def hills(x):
    return np.sin(3 * x[..., 0]) * x[..., 0] / 4


@pytest.mark.parametrize(("mean", "sd"), [(0.2, 0.5), (1.5, 2.0), (-3.0, 1.0)])
def test_acquisitions_match_their_definitions(mean, sd):
    assert_allclose(bo.probability_of_improvement([mean], [sd], 1), norm.sf(1, mean, sd))
    gain, _ = quad(lambda f: (f - 1) * norm.pdf(f, mean, sd), 1, mean + 12 * sd)
    assert_allclose(bo.expected_improvement([mean], [sd], 1), gain)
    assert_allclose(norm.cdf(bo.upper_confidence_bound([mean], [sd], 1.5), mean, sd), norm.cdf(1.5))


@pytest.mark.filterwarnings("error")
def test_acquisitions_without_uncertainty():
    assert_array_equal(bo.probability_of_improvement([0, 1, 3], [0, 0, 0], 1), [0, 0, 1])
    assert_array_equal(bo.expected_improvement([0, 1, 3], [0, 0, 0], 1), [0, 0, 2])


@pytest.mark.parametrize("acquisition", ["ei", "pi", "ucb"])
def test_every_step_is_the_one_that_scikit_learns_posterior_asks_for(acquisition):
    tried, values = bo.bayesian_optimise(hills, GRID, [7, 33], 6, 0.6, 0.01, acquisition)
    assert_allclose(values, hills(GRID[tried]))
    for t in range(2, 8):
        model = GaussianProcessRegressor(RBF(0.6), alpha=0.01, optimizer=None)
        mean, sd = model.fit(GRID[tried[:t]], values[:t]).predict(GRID, return_std=True)
        z = (mean - values[:t].max()) / sd
        rules = {"ei": sd * (z * norm.cdf(z) + norm.pdf(z)), "pi": z, "ucb": mean + 2 * sd}
        assert tried[t] == max(set(range(61)) - set(tried[:t]), key=rules[acquisition].item)


def test_search_finds_the_highest_hill_and_never_repeats():
    tried, values = bo.bayesian_optimise(hills, GRID, [7], 14, 0.6, 1e-4)
    assert values.max() == hills(GRID).max()
    assert len(set(tried)) == 15


def test_several_starts_escape_a_local_maximum():
    fine = np.linspace(0, 6, 60001)[:, None]
    assert bo.maximise_acquisition(hills, [[0.6]], [0], [1.5])[0] < 1
    found = bo.maximise_acquisition(hills, [[0.6], [4.5], [2.5]], [0], [6])
    assert_allclose(found, fine[hills(fine).argmax()], atol=1e-3)


@pytest.mark.parametrize(
    ("function", "args", "message"),
    [
        (bo.expected_improvement, ([0], [-1], 0), "sd"),
        (bo.bayesian_optimise, (hills, GRID, [0], 61, 1, 0.1), "too few"),
        (bo.bayesian_optimise, (hills, GRID, [0], 1, 1, 0.1, "best"), "acquisition"),
        (bo.maximise_acquisition, (hills, [[0]], [1], [0]), "exceed"),
    ],
)
def test_bad_arguments(function, args, message):
    with pytest.raises(ValueError, match=message):
        function(*args)
