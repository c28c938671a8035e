"""Right solutions in another style, written from the stubs alone."""

import math
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view


def _sigmoid(score: Any) -> Any:
    return (1 + np.tanh(score / 2)) / 2


def _softmax(scores: Any) -> Any:
    return np.exp(scores - np.logaddexp.reduce(scores))


def conv_output_shape(
    image_shape: Any, filter_shape: Any, stride: int = 1, padding: int = 0
) -> Any:
    corners = [
        range(-padding, image_shape[axis] + padding - filter_shape[axis + 1] + 1, stride)
        for axis in (1, 2)
    ]
    return [filter_shape[0], len(corners[0]), len(corners[1])]


def conv2d(x: Any, filters: Any, stride: int = 1, padding: int = 0) -> Any:
    """Skip the pixels outside the image, in place of padding it."""
    out = np.zeros(conv_output_shape(x.shape, filters.shape, stride, padding))
    for i, j, a, b in np.ndindex(*out.shape[1:], *filters.shape[2:]):
        row, column = i * stride + a - padding, j * stride + b - padding
        if 0 <= row < x.shape[1] and 0 <= column < x.shape[2]:
            out[:, i, j] += filters[:, :, a, b] @ x[:, row, column]
    return out.tolist()


def max_pool(x: Any, size: int, stride: int) -> Any:
    rows, columns = (range(0, length - size + 1, stride) for length in x.shape[1:])
    return [
        [[max(plane[i : i + size, j : j + size].flat) for j in columns] for i in rows]
        for plane in x
    ]


def average_pool(x: Any, size: int, stride: int) -> Any:
    """Read each window's sum off a table of cumulative sums."""
    sums = np.pad(x, ((0, 0), (1, 0), (1, 0))).cumsum(axis=1).cumsum(axis=2)
    boxes = (
        sums[:, size:, size:]
        - sums[:, :-size, size:]
        - sums[:, size:, :-size]
        + sums[:, :-size, :-size]
    )
    return boxes[:, ::stride, ::stride] / size**2


def conv2d_backward(x: Any, filters: Any, grad_out: Any, stride: int = 1, padding: int = 0) -> Any:
    grad_x, grad_filters = np.zeros(x.shape), np.zeros(filters.shape)
    for i, j, a, b in np.ndindex(*grad_out.shape[1:], *filters.shape[2:]):
        row, column = i * stride + a - padding, j * stride + b - padding
        if 0 <= row < x.shape[1] and 0 <= column < x.shape[2]:
            grad_x[:, row, column] += grad_out[:, i, j] @ filters[:, :, a, b]
            grad_filters[:, :, a, b] += np.outer(grad_out[:, i, j], x[:, row, column])
    return [grad_x, grad_filters]


def max_pool_backward(x: Any, grad_out: Any, size: int, stride: int) -> Any:
    shape = (*grad_out.shape, size * size)
    pixels = sliding_window_view(np.arange(x.size).reshape(x.shape), (size, size), axis=(1, 2))
    windows = pixels[:, ::stride, ::stride].reshape(shape)
    winners = np.take_along_axis(windows, x.ravel()[windows].argmax(axis=-1)[..., None], axis=-1)
    return np.bincount(winners.ravel(), grad_out.ravel(), x.size).reshape(x.shape)


def rnn_step(h: Any, x: Any, W: Any, b: Any) -> Any:
    return [math.tanh(math.fsum(row * [*h, *x]) + bias) for row, bias in zip(W, b, strict=True)]


def lstm_step(h: Any, c: Any, x: Any, W: Any, b: Any) -> Any:
    new_h, new_c = [], []
    for unit in range(len(h)):
        forget, write, candidate, show = (
            W[:, unit, : len(h)] @ h + W[:, unit, len(h) :] @ x + b[:, unit]
        )
        new_c.append(_sigmoid(forget) * c[unit] + _sigmoid(write) * math.tanh(candidate))
        new_h.append(_sigmoid(show) * math.tanh(new_c[-1]))
    return new_h, new_c


def lstm_sequence(X: Any, W: Any, b: Any, h0: Any = None, c0: Any = None) -> Any:
    outputs, cells = ([[0.0] * len(b[0]) if first is None else first] for first in (h0, c0))
    for x in X:
        h, c = lstm_step(outputs[-1], cells[-1], x, W, b)
        outputs.append(h)
        cells.append(c)
    return outputs[1:], cells[1:]


def gating_attention(query: Any, keys: Any, values: Any, squash: str = "softmax") -> Any:
    scores = np.array([math.fsum(key * query) for key in keys.T])
    return list((_softmax(scores) if squash == "softmax" else _sigmoid(scores)) * values)


def scaled_attention(Q: Any, K: Any, V: Any) -> Any:
    weights = [_softmax(K @ (query / math.sqrt(len(query)))) for query in Q]
    return [np.average(V, axis=0, weights=row) for row in weights], weights
