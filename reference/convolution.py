"""Convolution and pooling of multichannel images, with their gradients and their sizes.

An image is (C, H, W): channels, rows, columns. As in every deep-learning library, "convolution"
means cross-correlation: the filter is not flipped.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from reference.arguments import (
    COUNT,
    POSITIVE_COUNT,
    Array,
    Rule,
    Sizes,
    checked,
    jointly,
)

Shape = tuple[int, ...]


def _shape_of(axes: str) -> Rule:
    """The shape of an array with these axes, given as whole numbers."""

    def check(name: str, value: Any, sizes: Sizes) -> Shape:
        names = axes.split()
        if np.ndim(value) != 1 or len(value) != len(names):
            raise ValueError(f"{name} must be ({', '.join(names)}), not {value!r}")
        for axis, size in zip(names, value, strict=True):
            if sizes.setdefault(axis, POSITIVE_COUNT(f"{axis} in {name}", size, sizes)) != size:
                raise ValueError(f"{name} must have {axis} = {sizes[axis]}, not {size}")
        return tuple(int(size) for size in value)

    return check


def _filters_fit(x: Array, filters: Array, stride: int, padding: int) -> None:
    conv_output_shape(x.shape, filters.shape, stride, padding)


def _window_fits(x: Array, size: int, stride: int) -> None:
    for side in x.shape[1:]:
        output_size(side, size, stride)


def _require_output_shape(grad_out: Array, shape: Shape) -> None:
    if grad_out.shape != shape:
        raise ValueError(f"grad_out must have the output's shape {shape}, not {grad_out.shape}")


def _fits_convolution(x: Array, filters: Array, grad_out: Array, stride: int, padding: int) -> None:
    _require_output_shape(grad_out, conv_output_shape(x.shape, filters.shape, stride, padding))


def _fits_pooling(x: Array, grad_out: Array, size: int, stride: int) -> None:
    sides = (output_size(side, size, stride) for side in x.shape[1:])
    _require_output_shape(grad_out, (len(x), *sides))


def _shapes_fit(image_shape: Shape, filter_shape: Shape, stride: int, padding: int) -> None:
    for side, kernel in zip(image_shape[1:], filter_shape[2:], strict=True):
        output_size(side, kernel, stride, padding)


_SLIDING: dict[str, Rule] = {"stride": POSITIVE_COUNT, "padding": COUNT}
_POOLING: dict[str, Rule] = {"size": POSITIVE_COUNT, "stride": POSITIVE_COUNT}


@checked(side=POSITIVE_COUNT, kernel=POSITIVE_COUNT, **_SLIDING)
def output_size(side: int, kernel: int, stride: int = 1, padding: int = 0) -> int:
    """Return in how many places a window fits along one axis of the padded image."""
    if kernel > side + 2 * padding:
        raise ValueError(f"a window of {kernel} does not fit in {side + 2 * padding} pixels")
    return (side + 2 * padding - kernel) // stride + 1


@checked(image_shape=_shape_of("C H W"), filter_shape=_shape_of("F C kh kw"), **_SLIDING)
@jointly(_shapes_fit)
def conv_output_shape(
    image_shape: Shape, filter_shape: Shape, stride: int = 1, padding: int = 0
) -> Shape:
    """Return the shape of the feature maps that a convolution produces.

    Args:
        image_shape: (C, H, W): channels, rows, columns.
        filter_shape: (F, C, kh, kw): F filters, each of C channels, kh rows and kw columns.
        stride: how far the window moves at a time, both down and across.
        padding: how many rows or columns of zeros are added on each of the four sides.

    Returns:
        Three integers: (channels, rows, columns) of the output. The first window sits in the
        top left corner of the padded image, where it always fits. A window that would hang
        over the far edge is dropped.
    """
    _, height, width = image_shape
    n_filters, _, kh, kw = filter_shape
    rows = (height + 2 * padding - kh) // stride + 1
    columns = (width + 2 * padding - kw) // stride + 1
    return n_filters, rows, columns


@checked(x="C H W", filters="F C kh kw", **_SLIDING)
@jointly(_filters_fit)
def conv2d(x: Array, filters: Array, stride: int = 1, padding: int = 0) -> Array:
    """Return the feature maps of a multichannel image. Filters are not flipped; there is no bias.

    With `padded` for x in its border of zeros, out[f, i, j] is the sum over c, a and b of
    filters[f, c, a, b] * padded[c, i * stride + a, j * stride + b].

    Args:
        x: (C, H, W).
        filters: (F, C, kh, kw). kh and kw may differ.
        stride: how far the window moves at a time, both down and across.
        padding: how many rows or columns of zeros are added on each of the four sides.

    Returns:
        (F, H', W'). A window that would hang over the edge of the padded image is dropped.
    """
    padded = np.pad(x, ((0, 0), (padding, padding), (padding, padding)))
    windows = np.lib.stride_tricks.sliding_window_view(padded, filters.shape[2:], axis=(1, 2))
    return np.tensordot(filters, windows[:, ::stride, ::stride], axes=((1, 2, 3), (0, 3, 4)))


@checked(x="C H W", filters="F C kh kw", grad_out="F H' W'", **_SLIDING)
@jointly(_fits_convolution)
def conv2d_backward(
    x: Array, filters: Array, grad_out: Array, stride: int = 1, padding: int = 0
) -> tuple[Array, Array]:
    """Return the gradients of a loss with respect to the image and the filters of `conv2d`.

    Args:
        x: (C, H, W), the image of the forward pass, without its padding.
        filters: (F, C, kh, kw).
        grad_out: (F, H', W'), the gradient of the loss with respect to
            conv2d(x, filters, stride, padding).
        stride: as in the forward pass.
        padding: as in the forward pass.

    Returns:
        (grad_x, grad_filters), with the shapes of x and filters. A pixel that no window
        covers has gradient 0. Nothing is averaged.
    """
    _, height, width = x.shape
    _, rows, columns = grad_out.shape
    padded = np.pad(x, ((0, 0), (padding, padding), (padding, padding)))
    grad_padded, grad_filters = np.zeros_like(padded), np.zeros_like(filters)
    for a, b in np.ndindex(filters.shape[2:]):
        # The pixels that the weight at (a, b) meets, one for each output position.
        met = np.s_[:, a : a + rows * stride : stride, b : b + columns * stride : stride]
        grad_filters[:, :, a, b] = np.einsum("fij,cij->fc", grad_out, padded[met])
        grad_padded[met] += np.einsum("fij,fc->cij", grad_out, filters[:, :, a, b])
    return grad_padded[:, padding : padding + height, padding : padding + width], grad_filters


@checked(x="C H W", **_POOLING)
@jointly(_window_fits)
def max_pool(x: Array, size: int, stride: int) -> Array:
    """Return the largest entry of each window, in each channel separately.

    Args:
        x: (C, H, W). Entries may be negative.
        size: the window has size rows and size columns. There is no padding.
        stride: how far the window moves at a time. Windows overlap if it is less than size.

    Returns:
        (C, H', W'). A window that would hang over the edge is dropped.
    """
    windows = np.lib.stride_tricks.sliding_window_view(x, (size, size), axis=(1, 2))
    return windows[:, ::stride, ::stride].max(axis=(3, 4))


@checked(x="C H W", **_POOLING)
@jointly(_window_fits)
def average_pool(x: Array, size: int, stride: int) -> Array:
    """Return the mean of each window, in each channel separately.

    Args:
        x: (C, H, W).
        size: the window has size rows and size columns. There is no padding.
        stride: how far the window moves at a time. Windows overlap if it is less than size.

    Returns:
        (C, H', W'). A window that would hang over the edge is dropped.
    """
    windows = np.lib.stride_tricks.sliding_window_view(x, (size, size), axis=(1, 2))
    return windows[:, ::stride, ::stride].sum(axis=(3, 4)) / size**2


@checked(x="C H W", grad_out="C H' W'", **_POOLING)
@jointly(_fits_pooling)
def max_pool_backward(x: Array, grad_out: Array, size: int, stride: int) -> Array:
    """Return the gradient of a loss with respect to the input of `max_pool`.

    Args:
        x: (C, H, W), the input of the forward pass.
        grad_out: (C, H', W'), the gradient of the loss with respect to
            max_pool(x, size, stride).
        size: as in the forward pass.
        stride: as in the forward pass. Windows may overlap, so a pixel may win several.

    Returns:
        (C, H, W). If a window's maximum is tied, all of its gradient goes to the first such
        pixel in reading order (row by row), which is the one that np.argmax finds.
    """
    windows = np.lib.stride_tricks.sliding_window_view(x, (size, size), axis=(1, 2))
    winners = windows[:, ::stride, ::stride].reshape(*grad_out.shape, size**2).argmax(axis=3)
    down, across = np.divmod(winners, size)
    channel, i, j = np.indices(grad_out.shape)
    grad_x = np.zeros_like(x)
    np.add.at(grad_x, (channel, i * stride + down, j * stride + across), grad_out)
    return grad_x


@checked(x="C H W", grad_out="C H' W'", **_POOLING)
@jointly(_fits_pooling)
def average_pool_backward(x: Array, grad_out: Array, size: int, stride: int) -> Array:
    """Return the gradient (C, H, W) with respect to the input of `average_pool`."""
    _, rows, columns = grad_out.shape
    grad_x = np.zeros_like(x)
    for a, b in np.ndindex(size, size):
        grad_x[:, a : a + rows * stride : stride, b : b + columns * stride : stride] += grad_out
    return grad_x / size**2


@checked(filter_shape=_shape_of("F C kh kw"))
def conv_parameter_count(filter_shape: Shape, bias: bool = True) -> int:
    """Return the weights of (F, C, kh, kw) filters, plus a bias for each filter if `bias`."""
    n_filters, channels, kh, kw = filter_shape
    return n_filters * (channels * kh * kw + bias)


def unshared_parameter_count(
    image_shape: Shape, filter_shape: Shape, stride: int = 1, padding: int = 0
) -> int:
    """Return the parameters if every output position had filters and biases of its own."""
    _, rows, columns = conv_output_shape(image_shape, filter_shape, stride, padding)
    return rows * columns * conv_parameter_count(filter_shape)


@dataclass(frozen=True)
class Layer:
    """A convolution with biases and this many square `filters`; without them, a pooling."""

    kernel: int
    stride: int = 1
    padding: int = 0
    filters: int | None = None

    def __post_init__(self) -> None:
        POSITIVE_COUNT("kernel", self.kernel, {})
        POSITIVE_COUNT("stride", self.stride, {})
        COUNT("padding", self.padding, {})
        if self.filters is not None:
            POSITIVE_COUNT("filters", self.filters, {})


@checked(image_shape=_shape_of("C H W"))
def trace_stack(image_shape: Shape, layers: Sequence[Layer]) -> list[tuple[Shape, int]]:
    """Return each layer's output shape and number of parameters."""
    shape, trace = image_shape, []
    for layer in layers:
        filter_shape = (layer.filters or shape[0], shape[0], layer.kernel, layer.kernel)
        shape = conv_output_shape(shape, filter_shape, layer.stride, layer.padding)
        trace.append((shape, conv_parameter_count(filter_shape) if layer.filters else 0))
    return trace


def receptive_field(layers: Sequence[Layer]) -> int:
    """Return the side of the square of input pixels that one unit of the last layer spans."""
    field, spacing = 1, 1
    for layer in layers:
        field += (layer.kernel - 1) * spacing
        spacing *= layer.stride
    return field
