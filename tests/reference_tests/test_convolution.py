from fractions import Fraction

import numpy as np
import pytest
from scipy import ndimage, signal

from reference import convolution as conv
from reference.convolution import Layer

# Dumoulin and Visin, A guide to convolution arithmetic for deep learning, Figures 1.1 and 1.2.
IMAGE = [[3, 3, 2, 1, 0], [0, 0, 1, 3, 1], [3, 1, 2, 2, 3], [2, 0, 0, 2, 2], [2, 0, 0, 0, 1]]
KERNEL = [[0, 1, 2], [2, 2, 0], [0, 1, 2]]

SLIDINGS = [(1, 0), (1, 2), (2, 0), (2, 1), (3, 1), (4, 3)]
POOLINGS = [(1, 1), (2, 2), (2, 1), (3, 2), (2, 3)]


def numeric_gradient(loss, point):
    steps = 1e-6 * np.eye(point.size).reshape(-1, *point.shape)
    return np.reshape([loss(point + h) - loss(point - h) for h in steps], point.shape) / 2e-6


def test_published_example():
    assert conv.conv2d([IMAGE], [[KERNEL]]).tolist() == [[[12, 12, 17], [10, 17, 19], [9, 6, 14]]]
    strided = conv.conv2d([IMAGE], [[KERNEL]], stride=2, padding=1)
    assert strided.tolist() == [[[6, 17, 3], [8, 17, 13], [6, 4, 4]]]


@pytest.mark.parametrize(("stride", "padding"), SLIDINGS)
def test_conv2d_and_its_shape_match_scipy(stride, padding):
    rng = np.random.default_rng(stride + padding)
    x, filters = rng.normal(size=(3, 7, 8)), rng.normal(size=(5, 3, 2, 4))
    padded = np.array([np.pad(channel, padding) for channel in x])
    maps = np.array([signal.correlate(padded, f, "valid")[0, ::stride, ::stride] for f in filters])
    np.testing.assert_allclose(conv.conv2d(x, filters, stride, padding), maps, atol=1e-12)
    assert conv.conv_output_shape(x.shape, filters.shape, stride, padding) == maps.shape
    assert conv.output_size(8, 4, stride, padding) == maps.shape[2]


def test_convolution_commutes_with_a_shift():
    rng = np.random.default_rng(0)
    x = np.pad(rng.normal(size=(2, 3, 3)), ((0, 0), (4, 4), (4, 4)))
    filters = rng.normal(size=(3, 2, 3, 3))
    moved = conv.conv2d(np.roll(x, (1, 2), axis=(1, 2)), filters)
    np.testing.assert_allclose(moved, np.roll(conv.conv2d(x, filters), (1, 2), axis=(1, 2)))


def test_fractions_stay_exact():
    x = np.array([IMAGE], dtype=object) * Fraction(1, 7)
    assert conv.conv2d(x, np.array([[KERNEL]], dtype=object), 2, 1)[0, 0, 0] == Fraction(6, 7)
    assert conv.average_pool(x, 3, 2)[0, 0, 0] == Fraction(15, 63)


@pytest.mark.parametrize(("stride", "padding"), SLIDINGS)
def test_conv2d_backward_matches_finite_differences(stride, padding):
    rng = np.random.default_rng(1)
    x, filters = rng.normal(size=(2, 4, 5)), rng.normal(size=(3, 2, 3, 2))
    upstream = rng.normal(size=conv.conv2d(x, filters, stride, padding).shape)

    def loss(image, weights):
        return (conv.conv2d(image, weights, stride, padding) * upstream).sum()

    grad_x, grad_filters = conv.conv2d_backward(x, filters, upstream, stride, padding)
    np.testing.assert_allclose(grad_x, numeric_gradient(lambda z: loss(z, filters), x), atol=1e-7)
    numeric = numeric_gradient(lambda z: loss(x, z), filters)
    np.testing.assert_allclose(grad_filters, numeric, atol=1e-7)


@pytest.mark.parametrize(("size", "stride"), POOLINGS)
@pytest.mark.parametrize(
    ("pool", "oracle"),
    [(conv.max_pool, ndimage.maximum_filter), (conv.average_pool, ndimage.uniform_filter)],
)
def test_pooling_matches_scipy(pool, oracle, size, stride):
    x = np.random.default_rng(2).normal(size=(3, 7, 8)) - 1
    from_corner = oracle(x, size, origin=-(size // 2), axes=(1, 2))
    expected = from_corner[:, : 8 - size : stride, : 9 - size : stride]
    np.testing.assert_allclose(pool(x, size, stride), expected)


@pytest.mark.parametrize(("size", "stride"), POOLINGS)
@pytest.mark.parametrize(
    ("pool", "backward"),
    [(conv.max_pool, conv.max_pool_backward), (conv.average_pool, conv.average_pool_backward)],
)
def test_pooling_backward_matches_finite_differences(pool, backward, size, stride):
    rng = np.random.default_rng(3)
    x = rng.normal(size=(2, 5, 6))
    upstream = rng.normal(size=pool(x, size, stride).shape)
    numeric = numeric_gradient(lambda z: (pool(z, size, stride) * upstream).sum(), x)
    np.testing.assert_allclose(backward(x, upstream, size, stride), numeric, atol=1e-7)


def test_a_tied_maximum_sends_its_gradient_to_the_first_pixel():
    assert conv.max_pool_backward([[[0, 5], [5, 5]]], [[[2]]], 2, 2).tolist() == [[[0, 2], [0, 0]]]


def test_published_sizes():
    # Stanford CS231n notes, Convolutional Networks: the first layer of AlexNet.
    image, filters = (3, 227, 227), (96, 3, 11, 11)
    assert conv.conv_parameter_count(filters) == 34_944
    assert conv.conv_parameter_count(filters, bias=False) == 34_944 - 96
    assert conv.unshared_parameter_count(image, filters, stride=4) == 105_705_600
    assert conv.trace_stack(image, [Layer(11, 4, filters=96), Layer(3, 2)]) == [
        ((96, 55, 55), 34_944),
        ((96, 27, 27), 0),
    ]


@pytest.mark.parametrize("seed", range(5))
def test_receptive_field_is_the_span_of_pixels_with_a_gradient(seed):
    rng = np.random.default_rng(seed)
    layers = [Layer(int(k), int(s)) for k, s in rng.integers(1, 4, size=(3, 2))]
    maps = [np.ones((1, 40, 40))]
    for layer in layers:
        maps.append(conv.average_pool(maps[-1], layer.kernel, layer.stride))
    gradient = np.zeros_like(maps.pop())
    gradient[0, 0, 0] = 1
    for layer in reversed(layers):
        gradient = conv.average_pool_backward(maps.pop(), gradient, layer.kernel, layer.stride)
    assert conv.receptive_field(layers) == np.flatnonzero(gradient[0, 0]).max() + 1


X, FILTERS = np.ones((2, 3, 4)), np.ones((5, 2, 2, 2))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: conv.conv2d(X[0], FILTERS), r"x must have shape \(C, H, W\)"),
        (lambda: conv.conv2d(X[:1], FILTERS), "with C = 1"),
        (lambda: conv.conv2d(X, FILTERS, stride=0), "stride must be"),
        (lambda: conv.conv2d(X, FILTERS, padding=-1), "padding must be"),
        (lambda: conv.conv2d(X, np.ones((1, 2, 4, 4))), "4 does not fit in 3"),
        (lambda: conv.conv2d_backward(X, FILTERS, np.ones((5, 2, 2))), "output's shape"),
        (lambda: conv.max_pool(X, 4, 1), "does not fit"),
        (lambda: conv.max_pool_backward(X, X, 2, 2), "output's shape"),
        (lambda: conv.conv_output_shape((3, 4), FILTERS.shape), r"must be \(C, H, W\)"),
        (lambda: conv.conv_output_shape((3, 4, 4), FILTERS.shape), "must have C = 3"),
        (lambda: Layer(2, stride=0), "stride must be"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_a_missing_argument_is_reported_as_usual():
    with pytest.raises(TypeError, match="stride"):
        conv.max_pool(X, 2)
