import itertools

import numpy as np
import pytest

from reference import relu_regions
from reference.networks import forward_pass


@pytest.mark.parametrize(("d", "m"), [(1, 4), (2, 5), (3, 6), (4, 3)])
def test_hyperplanes_in_general_position_reach_the_bound(d, m):
    rng = np.random.default_rng(d)
    count = relu_regions.count_regions(rng.normal(size=(d, m)), rng.normal(size=m))
    assert count == relu_regions.max_regions(m, d) == {1: 5, 2: 16, 3: 42, 4: 8}[d]


@pytest.mark.parametrize("seed", range(12))
def test_degenerate_lines_against_a_grid(seed):
    rng = np.random.default_rng(seed)
    W, b = rng.integers(-1, 2, size=(2, 6)), rng.integers(-1, 2, size=6)
    grid = list(itertools.product(np.arange(-4, 4, 0.2) + 0.031, np.arange(-4, 4, 0.2) + 0.077))
    labels = relu_regions.region_labels([W, np.ones((6, 1))], [b, [0]], grid)
    assert relu_regions.count_regions(W, b) == labels.max() + 1


@pytest.mark.parametrize("seed", range(20))
def test_pieces_reproduce_the_network(seed):
    w, b, v = np.random.default_rng(seed).integers(-2, 3, size=(3, 5))
    kinks, slopes, intercepts = relu_regions.linear_pieces(w, b, v, 3)
    x = np.linspace(-3, 3, 61)
    piece = np.searchsorted(kinks, x)
    expected = np.maximum(np.outer(x, w) + b, 0) @ v + 3
    np.testing.assert_allclose(slopes[piece] * x + intercepts[piece], expected, atol=1e-12)
    assert np.diff(slopes).all()


def test_interpolating_network_matches_numpy():
    knots, x = np.array([-1, 0, 0.5, 3]), np.linspace(-2, 4, 25)
    network = relu_regions.interpolating_network(knots, np.cos(knots))
    output = forward_pass(*network, x[:, None], "relu")[1][-1][:, 0]
    np.testing.assert_allclose(output, np.interp(x, knots, np.cos(knots)))
    with pytest.raises(ValueError, match="increasing"):
        relu_regions.interpolating_network([0, 0], [1, 2])
