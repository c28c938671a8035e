"""Homework 4: wrong implementations that are too long to write in place."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.special import expit, softmax

from reference import convolution, recurrent
from reference.arguments import Array, Matrix, Vector
from reference.convolution import Shape

Pair = tuple[Array, Array]


def shape_by(rule: Callable[[int, int, int, int], Any]) -> Callable[..., Shape]:
    """Return the output shape when `rule(side, kernel, stride, padding)` gives each side."""

    def shape(image: Shape, filters: Shape, stride: int = 1, padding: int = 0) -> Shape:
        return filters[0], *(rule(image[i], filters[i + 1], stride, padding) for i in (1, 2))

    return shape


def shape_keeps_channels(image: Shape, filters: Shape, *args: int, **kwargs: int) -> Shape:
    return image[0], *convolution.conv_output_shape(image, filters, *args, **kwargs)[1:]


def conv_after(change: Callable[[Array, Array], Pair]) -> Callable[..., Array]:
    """Return a convolution of what `change` makes of the image and the filters."""
    return lambda x, filters, *args, **kwargs: convolution.conv2d(
        *change(x, filters), *args, **kwargs
    )


def conv_without_padding(x: Array, filters: Array, stride: int = 1, padding: int = 0) -> Array:
    return convolution.conv2d(x, filters, stride)


def conv_pads_far_sides(x: Array, filters: Array, stride: int = 1, padding: int = 0) -> Array:
    padded = np.pad(x, ((0, 0), (0, 2 * padding), (0, 2 * padding)))
    return convolution.conv2d(padded, filters, stride)


def conv_moves_by_one(x: Array, filters: Array, stride: int = 1, padding: int = 0) -> Array:
    _, rows, columns = convolution.conv_output_shape(x.shape, filters.shape, stride, padding)
    return convolution.conv2d(x, filters, 1, padding)[:, :rows, :columns]


def backward_keeps_border(
    x: Array, filters: Array, grad_out: Array, stride: int = 1, padding: int = 0
) -> Pair:
    padded = np.pad(x, ((0, 0), (padding, padding), (padding, padding)))
    return convolution.conv2d_backward(padded, filters, grad_out, stride)


def backward_crops_corner(x: Array, *args: Any, **kwargs: Any) -> Pair:
    grad_padded, grad_filters = backward_keeps_border(x, *args, **kwargs)
    return grad_padded[:, : x.shape[1], : x.shape[2]], grad_filters


def backward_crops_by_negative_index(
    x: Array, filters: Array, grad_out: Array, stride: int = 1, padding: int = 0
) -> Pair:
    grad_padded, grad_filters = backward_keeps_border(x, filters, grad_out, stride, padding)
    return grad_padded[:, padding:-padding, padding:-padding], grad_filters


def backward_overwrites(
    x: Array, filters: Array, grad_out: Array, stride: int = 1, padding: int = 0
) -> Pair:
    (_, height, width), (kh, kw) = x.shape, filters.shape[2:]
    grad = np.zeros((len(x), height + 2 * padding, width + 2 * padding))
    for f, i, j in np.ndindex(grad_out.shape):
        top, left = i * stride, j * stride
        grad[:, top : top + kh, left : left + kw] = grad_out[f, i, j] * filters[f]
    _, grad_filters = convolution.conv2d_backward(x, filters, grad_out, stride, padding)
    return grad[:, padding : padding + height, padding : padding + width], grad_filters


def backward_flips(x: Array, filters: Array, *args: Any, **kwargs: Any) -> Pair:
    return convolution.conv2d_backward(x, filters[:, :, ::-1, ::-1], *args, **kwargs)


def backward_averages(x: Array, filters: Array, grad_out: Array, *args: int, **kwargs: int) -> Pair:
    grad_x, grad_filters = convolution.conv2d_backward(x, filters, grad_out, *args, **kwargs)
    return grad_x, grad_filters / grad_out[0].size


def moving_by_one(pool: Callable[..., Array]) -> Callable[..., Array]:
    def pooled(x: Array, size: int, stride: int) -> Array:
        _, rows, columns = pool(x, size, stride).shape
        return pool(x, size, 1)[:, :rows, :columns]

    return pooled


def counting_by_stride(merge: Callable[..., Array]) -> Callable[..., Array]:
    """Return a pooling with side // stride windows along each axis, whether or not they fit."""

    def pooled(x: Array, size: int, stride: int) -> Array:
        out = np.zeros((len(x), x.shape[1] // stride, x.shape[2] // stride))
        for i, j in np.ndindex(out.shape[1:]):
            top, left = i * stride, j * stride
            out[:, i, j] = merge(x[:, top : top + size, left : left + size], axis=(1, 2))
        return out

    return pooled


def across_channels(
    pool: Callable[..., Array], merge: Callable[..., Array]
) -> Callable[..., Array]:
    return lambda x, size, stride: np.array([merge(pool(x, size, stride), axis=0)] * len(x))


def pool_backward_by(update: Callable[[Array, Array, Any], Array]) -> Callable[..., Array]:
    """Return a backward pass in which `update(so_far, window, gradient)` fills each window."""

    def backward(x: Array, grad_out: Array, size: int, stride: int) -> Array:
        grad_x = np.zeros_like(x)
        for c, i, j in np.ndindex(grad_out.shape):
            window = np.s_[c, i * stride : i * stride + size, j * stride : j * stride + size]
            grad_x[window] = update(grad_x[window], x[window], grad_out[c, i, j])
        return grad_x

    return backward


def pool_backward_misplaced(x: Array, grad_out: Array, size: int, stride: int) -> Array:
    grad_x = np.zeros_like(x)
    for c, i, j in np.ndindex(grad_out.shape):
        top, left = i * stride, j * stride
        down, across = divmod(x[c, top : top + size, left : left + size].argmax(), size)
        grad_x[c, i + down, j + across] += grad_out[c, i, j]
    return grad_x


def first_maximum(window: Array) -> Array:
    return np.arange(window.size).reshape(window.shape) == window.argmax()


def input_first(W: Array, x: Vector) -> Array:
    """Return the weights that do to [h, x] what W does to [x, h]."""
    return np.roll(W, -len(x), axis=-1)


def lstm_with_sigmoid_candidate(h: Vector, c: Vector, x: Vector, W: Array, b: Matrix) -> Pair:
    forget, write, candidate, output = expit(W @ np.concatenate([h, x]) + b)
    cell = forget * c + write * candidate
    return output * np.tanh(cell), cell


def lstm_showing(shown: Callable[[Vector, Vector], Vector]) -> Callable[..., Pair]:
    """Return a step whose output gate acts on `shown(old cell, new cell)`."""

    def step(h: Vector, c: Vector, x: Vector, W: Array, b: Matrix) -> Pair:
        _, cell = recurrent.lstm_step(h, c, x, W, b)
        return recurrent.lstm_gates(h, x, W, b)[3] * shown(c, cell), cell

    return step


def sequence_carrying(carries_h: bool, carries_c: bool) -> Callable[..., Pair]:
    def run(X: Matrix, W: Array, b: Matrix, h0: Any = None, c0: Any = None) -> Pair:
        h, c = (np.zeros(b.shape[1]) if state is None else state for state in (h0, c0))
        steps = []
        for x in X:
            steps.append(recurrent.lstm_step(h, c, x, W, b))
            h, c = steps[-1][0] if carries_h else h, steps[-1][1] if carries_c else c
        outputs, cells = np.swapaxes(steps, 0, 1)
        return outputs, cells

    return run


def sequence_recorded_early(X: Matrix, W: Array, b: Matrix, h0: Any = None, c0: Any = None) -> Pair:
    h, c = (np.zeros(b.shape[1]) if state is None else state for state in (h0, c0))
    outputs, cells = recurrent.lstm_sequence(X, W, b, h, c)
    return np.vstack([h, outputs[:-1]]), np.vstack([c, cells[:-1]])


def naive_softmax(scores: Array) -> Array:
    return np.exp(scores) / np.exp(scores).sum(axis=-1, keepdims=True)


def gating_overflows(
    query: Vector, keys: Matrix, values: Vector, squash: str = "softmax"
) -> Vector:
    return (naive_softmax if squash == "softmax" else expit)(query @ keys) * values


def gating_shifts_sigmoid(
    query: Vector, keys: Matrix, values: Vector, squash: str = "softmax"
) -> Vector:
    scores = query @ keys
    return (softmax if squash == "softmax" else expit)(scores - scores.max()) * values


def attending(weigh: Callable[[Matrix, int], Matrix]) -> Callable[..., Pair]:
    """Return attention whose weights are `weigh(inner products, d)`."""

    def attend(Q: Matrix, K: Matrix, V: Matrix) -> Pair:
        weights = weigh(Q @ K.T, K.shape[1])
        return weights @ V, weights

    return attend


def shifted_by_overall_maximum(products: Matrix, d: int) -> Matrix:
    return naive_softmax((products - products.max()) / np.sqrt(d))


def scaled_by_number_of_keys(products: Matrix, d: int) -> Matrix:
    return softmax(products / np.sqrt(products.shape[1]), axis=1)
