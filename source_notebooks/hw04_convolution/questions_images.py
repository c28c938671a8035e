"""Homework 4 by hand: convolution, pooling, and the sizes in a stack of layers."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.random import Generator

from autograder.questions import Part, Slip, Variant, exact, numbers, paren, question, tex
from autograder.questions.figures.grids import grids
from reference import convolution
from reference.arguments import Array, Matrix, Vector
from reference.convolution import Layer, Shape

from . import mistakes

NO_FLIP = "As usual in deep learning, filters are not flipped."
STRIDE_IGNORED = "the stride ignored"
WINDOWS_APART = "Neighbouring outputs come from windows a whole stride apart, down and across."


def feature_map(name: str, label: str, key: Matrix, **marking: Any) -> Part:
    rows = [f"row {i + 1}" for i in range(key.shape[0])]
    columns = [f"column {j + 1}" for j in range(key.shape[1])]
    return numbers(name, label, key, rows=rows, columns=columns, **marking)


def channels(title: str, array: Array, shaded: Sequence[tuple[int, int]] = ()) -> str:
    tables = {f"{title}, channel {c + 1}": values.astype(int) for c, values in enumerate(array)}
    return grids(tables, dict.fromkeys(tables, shaded), cell=30)


def window_cells(size: int, top: int = 0, left: int = 0) -> list[tuple[int, int]]:
    return [(top + a, left + b) for a, b in np.ndindex(size, size)]


def draw_filters(rng: Generator, count: int, depth: int, size: int) -> Array:
    """Draw filters with few enough weights to work by hand, and no slice that a flip preserves."""
    slices: list[Matrix] = []
    while len(slices) < count * depth:
        weights = np.zeros(size**2, dtype=int)
        weights[: size + 1] = rng.choice([-2, -1, -1, 1, 1, 2], size + 1)
        weights = rng.permutation(weights)
        if (weights != weights[::-1]).any():
            slices.append(weights)
    return np.reshape(slices, (count, depth, size, size))


def with_border(x: Array, padding: int) -> Array:
    return np.pad(x, ((0, 0), (padding, padding), (padding, padding)))


def every_window(image: Matrix, weights: Matrix, stride: int) -> str:
    """Draw the windows in the arrangement of their outputs."""
    windows = np.lib.stride_tricks.sliding_window_view(image, weights.shape)[::stride, ::stride]
    used = [(int(a), int(b)) for a, b in np.argwhere(weights)]
    rows = [
        {f"({i + 1}, {j + 1})": window for j, window in enumerate(row)}
        for i, row in enumerate(windows)
    ]
    return "".join(grids(row, dict.fromkeys(row, used), cell=26) for row in rows)


def products(image: Matrix, weights: Matrix, top: int, left: int) -> str:
    """Write out pixel times weight across one window, without the terms that are 0."""
    window = image[top : top + len(weights), left : left + len(weights)]
    pairs = zip(window.flat, weights.flat, strict=True)
    return " + ".join(rf"{paren(x)} \cdot {paren(w)}" for x, w in pairs if x and w) or "0"


def equals(expression: str, value: Any) -> str:
    return f"${expression}$" if expression == tex(value) else f"${expression} = {tex(value)}$"


def size_formula(side: Any, kernel: int, stride: int, padding: int) -> str:
    padded = rf"{side} + 2 \cdot {padding}" if padding else side
    result = convolution.output_size(side, kernel, stride, padding)
    return rf"$\lfloor ({padded} - {kernel}) / {stride} \rfloor + 1 = {result}$"


def layout_working(x: Array, size: int, stride: int, padding: int) -> str:
    rows, columns = (size_formula(side, size, stride, padding) for side in x.shape[1:])
    border = f"Put a border of zeros, {padding} deep, around each channel. " if padding else ""
    return (
        f"{border}The output has {rows} rows and {columns} columns. The window of its first"
        f" entry is shaded; it moves {stride} at a time, across and down."
        + channels("Padded" if padding else "Input", with_border(x, padding), window_cells(size))
    )


def sliding_slips(
    x: Array, filters: Array, stride: int, padding: int
) -> list[tuple[str, str, Array]]:
    """Return the name, hint and feature maps of each way to place the filters wrongly."""
    flipped = convolution.conv2d(x, filters[:, :, ::-1, ::-1], stride, padding)
    slips = [("a flipped kernel", "Lay the filter on the window exactly as it is drawn.", flipped)]
    if padding:
        hint = "The first window starts in the border of zeros, above and left of the image."
        maps = mistakes.conv_pads_far_sides(x, filters, stride, padding)
        slips.append(("the padding forgotten", hint, maps))
    if stride > 1:
        maps = mistakes.conv_moves_by_one(x, filters, stride, padding)
        slips.append((STRIDE_IGNORED, WINDOWS_APART, maps))
    return slips


@question(
    "Multichannel convolution with stride and padding",
    points=5,
    minutes=10,
    hint="Draw the border of zeros first. Each channel of the filter slides over its own channel.",
)
def multichannel_convolution(rng: Generator) -> Variant | None:
    # Each of these heights, widths and kernels gives 2 x 3 outputs, at stride 2 and padding 1.
    height, width, size = [(3, 5, 3), (4, 5, 3), (4, 5, 3), (3, 4, 2), (3, 5, 2)][rng.integers(5)]
    stride, padding, bias = 2, 1, int(rng.choice([-3, -2, -1, 1, 2, 3]))
    x, filters = rng.integers(5, size=(2, height, width)), draw_filters(rng, 1, 2, size)
    # One filter for each channel, blind to the other, gives the two contributions.
    apart = filters * np.eye(2, dtype=int)[:, :, None, None]
    shares = convolution.conv2d(x, apart, stride, padding)
    output = convolution.conv2d(x, filters, stride, padding)[0] + bias
    if (shares == 0).sum() > 2:
        return None

    def early_bias(channel1: Matrix) -> int:
        """A bias put into both contributions is one slip, and is charged to the first."""
        return bias if (channel1 == shares[0] + bias).all() else 0

    def total(channel1: Matrix, channel2: Matrix, yours: Matrix) -> Matrix:
        added = channel1 + channel2
        return added if early_bias(channel1) and (yours == added).any() else added + bias

    working = layout_working(x, size, stride, padding)
    working += (
        "Here is every window, by the row and column of its output. The shaded pixels meet a weight"
        " that is not 0. Add up pixel times weight, leaving out the terms that are 0."
    )
    for c, image in enumerate(with_border(x, padding)):
        working += f"\n\n**Channel {c + 1}**" + every_window(image, filters[0, c], stride)
        for i, j in np.ndindex(2, 3):
            terms = products(image, filters[0, c], stride * i, stride * j)
            working += f"\n- Row {i + 1}, column {j + 1}: {equals(terms, shares[c, i, j])}"
    working += (
        "\n\nAdd the two contributions entry by entry, then add the bias once to each entry:"
        f"$${tex(shares[0])} + {tex(shares[1])} + {paren(bias)}$$ $$= {tex(output)}$$"
    )
    slips = [
        Slip(name, hint, channel1=maps[0], channel2=maps[1], output=maps.sum(axis=0) + bias)
        for name, hint, maps in sliding_slips(x, apart, stride, padding)
    ]
    slips += [
        Slip(
            "the bias put into a channel's contribution",
            "A filter has one bias. It is added once, after the channels have been summed.",
            channel1=shares[0] + bias,
            channel2=shares[1] + bias,
            output=output + bias,
        ),
        Slip("the bias left out", "The bias is added to every entry.", output=output - bias),
        Slip(
            "a bias for each channel",
            "A filter has one bias, however many channels it covers.",
            output=output + bias,
        ),
        Slip(
            "channels averaged",
            "The channels are summed, and nothing is divided.",
            output=shares.mean(axis=0) + bias,
        ),
    ]
    return Variant(
        statement="An image has two channels:"
        + channels("Input", x)
        + f"It is convolved with this one filter, with **stride {stride}**, **zero padding"
        f" {padding}** on every side, and **bias** ${bias}$. {NO_FLIP}"
        + channels("Filter", filters[0])
        + "Find what each channel contributes to the output, before any bias. Then find the output."
        " There is no activation function.",
        parts=[
            feature_map("channel1", "The contribution of channel 1", shares[0]),
            feature_map(
                "channel2",
                "The contribution of channel 2",
                shares[1],
                follows=lambda channel1: shares[1] + early_bias(channel1),
            ),
            feature_map(
                "output",
                "The output",
                output,
                weight=3,
                follows=total,
            ),
        ],
        working=working,
        slips=slips,
    )


@question(
    "A convolutional layer with two filters",
    points=4,
    minutes=8,
    hint="Each filter covers all the channels at once, and makes one feature map.",
)
def filter_bank(rng: Generator) -> Variant | None:
    settings = [(3, 3, 2, 1, 0), (4, 4, 2, 2, 0), (3, 3, 2, 2, 1), (4, 4, 3, 1, 0)]
    settings += [(4, 4, 3, 2, 1), (5, 5, 2, 3, 0), (2, 2, 3, 1, 1), (4, 5, 2, 2, 0)]
    height, width, size, stride, padding = settings[rng.integers(len(settings))]
    x, filters = rng.integers(-1, 4, (2, height, width)), draw_filters(rng, 2, 2, size)
    maps = convolution.conv2d(x, filters, stride, padding)
    if (maps == 0).sum() > 1:
        return None

    working = layout_working(x, size, stride, padding)
    working += "In each window, add up pixel times weight, leaving out the terms that are 0."
    padded = with_border(x, padding)
    for f in range(2):
        working += f"\n\n**Filter {f + 1}**\n"
        shares = [
            convolution.conv2d(padded[[c]], filters[f, c][None, None], stride) for c in (0, 1)
        ]
        for i, j in np.ndindex(2, 2):
            values = [share[0, i, j] for share in shares]
            total = equals(" + ".join(map(paren, values)), maps[f, i, j])
            working += f"\n- Row {i + 1}, column {j + 1}: {total}"
            for c in range(2):
                terms = products(padded[c], filters[f, c], stride * i, stride * j)
                working += f"\n    - channel {c + 1} gives {equals(terms, values[c])}"
    wrong = [
        *sliding_slips(x, filters, stride, padding),
        (
            "one filter for each channel",
            "Filter 1 does not belong to channel 1. Every filter covers both channels.",
            convolution.conv2d(x, filters * np.eye(2)[:, :, None, None], stride, padding),
        ),
        ("channels averaged", "The channels are summed, and nothing is divided.", maps / 2),
    ]
    border = f"zero padding {padding}** on every side" if padding else "no padding**"
    return Variant(
        statement="An image has two channels:"
        + channels("Input", x)
        + f"A layer applies these two filters, with **stride {stride}** and **{border}. {NO_FLIP}"
        + channels("Filter 1", filters[0])
        + channels("Filter 2", filters[1])
        + "Find both feature maps. There is no bias and no activation function.",
        parts=[
            feature_map("map1", "The feature map of filter 1", maps[0]),
            feature_map("map2", "The feature map of filter 2", maps[1]),
        ],
        working=working,
        slips=[Slip(name, hint, map1=out[0], map2=out[1]) for name, hint, out in wrong],
    )


@question(
    "Max and average pooling",
    points=2,
    minutes=4,
    hint="Mark the top left corner of each window first. A window must fit entirely.",
)
def pooling_windows(rng: Generator) -> Variant | None:
    settings = [(4, 4, 2, 2), (4, 5, 2, 2), (5, 5, 3, 2), (3, 3, 2, 1), (5, 5, 2, 3)]
    height, width, size, stride = settings[rng.integers(len(settings))]
    x = rng.integers(-6, 10, (1, height, width))
    largest = convolution.max_pool(exact(x), size, stride)[0]
    mean = convolution.average_pool(exact(x), size, stride)[0]
    if len(set(largest.flat)) < 3:
        return None
    lines = []
    for i, j in np.ndindex(2, 2):
        held = ", ".join(f"${x[0][cell]}$" for cell in window_cells(size, stride * i, stride * j))
        relation = "=" if (100 * mean[i, j]).denominator == 1 else r"\approx"
        lines.append(
            f"- Row {i + 1}, column {j + 1} covers {held}. The largest is ${largest[i, j]}$. The"
            f" mean is ${mean[i, j] * size**2} / {size**2} {relation} {tex(mean[i, j], 2)}$."
        )
    slips = [
        Slip("a sum for a mean", "Divide by the number of pixels.", mean=mean * size**2),
        Slip("division by the side", f"The window holds {size**2} pixels.", mean=mean * size),
    ]
    if stride > 1:
        close = [
            pool(x, size, 1)[0, :2, :2] for pool in (convolution.max_pool, convolution.average_pool)
        ]
        slips.append(Slip(STRIDE_IGNORED, WINDOWS_APART, largest=close[0], mean=close[1]))
    smallest = -convolution.max_pool(-x, size, stride)[0]
    if (-smallest > largest).any():
        hint = "The maximum is the highest value, not the one furthest from 0."
        furthest = np.where(-smallest > largest, smallest, largest)
        slips.append(Slip("the largest magnitude taken", hint, largest=furthest))
    return Variant(
        statement=f"Pool this map with a **{size} × {size} window** and **stride {stride}**."
        " There is no padding, and a window that would hang over the edge is dropped."
        + grids({"Feature map": x[0]}),
        parts=[
            feature_map("largest", "Max pooling", largest),
            feature_map("mean", "Average pooling", mean, decimals=2),
        ],
        working=f"The first window is shaded. It moves {stride} at a time, across and down."
        + grids({"Feature map": x[0]}, {"Feature map": window_cells(size)})
        + "\n".join(lines),
        slips=slips,
    )


def torch_layer(layer: Layer, in_channels: int) -> str:
    if not layer.filters:
        return f"nn.MaxPool2d({layer.kernel}, stride={layer.stride})"
    options = f", stride={layer.stride}" * (layer.stride > 1)
    options += f", padding={layer.padding}" * (layer.padding > 0)
    return f"nn.Conv2d({in_channels}, {layer.filters}, {layer.kernel}{options})"


def shapes_by(image: Shape, layers: Sequence[Layer], paddings_counted: int) -> list[Shape]:
    shapes = [image]
    for layer in layers:
        spare = paddings_counted * layer.padding - layer.kernel
        sides = ((side + spare) // layer.stride + 1 for side in shapes[-1][1:])
        shapes.append((layer.filters or shapes[-1][0], *sides))
    return shapes[1:]


@question(
    "Shapes and parameters of a PyTorch network",
    points=4,
    minutes=7,
    hint="Carry the shape through one layer at a time. A filter is as deep as its input.",
)
def network_shapes(rng: Generator) -> Variant | None:
    def pick(*options: int) -> int:
        return int(rng.choice(options))

    image = (pick(1, 3), pick(20, 24, 28, 32), pick(16, 18, 30, 36))
    narrow, wide, classes = pick(4, 6, 8), pick(5, 10, 20), pick(2, 5, 10)
    layers = [
        Layer(pick(3, 5), pick(1, 2), pick(1, 2), narrow),
        Layer(pick(2, 3), 2),
        Layer(3, pick(1, 2), pick(0, 1), wide),
    ]
    trace = convolution.trace_stack(image, layers)
    shapes = np.array([shape for shape, _ in trace])
    flat = int(shapes[-1].prod())
    if shapes.min() < 2 or flat > 600:
        return None
    counts = np.array([trace[0][1], trace[2][1], (flat + 1) * classes])
    biases = np.array([narrow, wide, classes])

    def next_shape(t: int, previous: Vector) -> Vector:
        layer = layers[t]
        sides = (previous[1:] + 2 * layer.padding - layer.kernel) // layer.stride + 1
        return np.array([layer.filters or previous[0], *sides])

    names = ["conv1", "pool", "conv2"]
    lines = []
    for name, layer, before, after in zip(names, layers, [image, *shapes], shapes, strict=False):
        height, width = (
            size_formula(int(side), layer.kernel, layer.stride, layer.padding)
            for side in before[1:]
        )
        depth = "one for each filter" if layer.filters else "unchanged"
        lines.append(f"- `{name}`: {after[0]} channels ({depth}), height {height}, width {width}")
    areas = np.array([layers[0].kernel ** 2, layers[2].kernel ** 2])
    code = [
        "net = nn.Sequential(",
        f"    {torch_layer(layers[0], image[0])},  # conv1",
        "    nn.ReLU(),",
        f"    {torch_layer(layers[1], narrow)},  # pool",
        f"    {torch_layer(layers[2], narrow)},  # conv2",
        "    nn.ReLU(),",
        "    nn.Flatten(),",
        f"    nn.Linear(n, {classes}),  # linear",
        ")",
    ]
    return Variant(
        statement=f"This network takes images of shape (channels, height, width) = {image}.\n\n"
        + "\n".join(["```python", *code, "```"])
        + "\n\n`Conv2d` takes the input channels, the output channels and the kernel size; its"
        " stride is 1 and its padding 0 unless given. Find the shape after each layer, the value"
        " that `n` must have, and the number of parameters in each layer, biases included.",
        parts=[
            numbers(
                "shapes",
                "The shape after each layer",
                shapes,
                rows=names,
                columns=("channels", "height", "width"),
                weight=4,
                step=next_shape,
            ),
            numbers(
                "n",
                "The inputs of the linear layer",
                flat,
                follows=lambda shapes: shapes[-1].prod(),
            ),
            numbers(
                "parameters",
                "Parameters",
                counts,
                columns=("conv1", "conv2", "linear"),
                follows=lambda n: [np.nan, np.nan, (n + 1) * classes],
            ),
        ],
        working="ReLU changes no shape.\n\n"
        + "\n".join(lines)
        + "\n\nFlattening gives $n = "
        + r" \cdot ".join(map(str, shapes[-1]))
        + f" = {flat}$. A filter has a weight for each input channel and kernel position, and one"
        " bias, whatever the size of the image. Pooling has no parameters.\n\n"
        rf"- `conv1`: ${narrow} \cdot ({image[0]} \cdot {areas[0]} + 1) = {counts[0]}$"
        "\n"
        rf"- `conv2`: ${wide} \cdot ({narrow} \cdot {areas[1]} + 1) = {counts[1]}$"
        "\n"
        rf"- `linear`: ${classes} \cdot ({flat} + 1) = {counts[2]}$",
        slips=[
            *(
                Slip(name, "Padding adds rows and columns at both ends of each axis.", shapes=wrong)
                for name, counted in [("the padding forgotten", 0), ("padding counted once", 1)]
                if not np.array_equal(wrong := shapes_by(image, layers, counted), shapes)
                and (counted == 0 or wrong != shapes_by(image, layers, 0))
            ),
            Slip(
                "the biases left out",
                "Each filter, and each output of the linear layer, has one bias.",
                parameters=counts - biases,
            ),
            Slip(
                "filters one channel deep",
                "A filter has separate weights for each of its input's channels.",
                parameters=[*(biases[:2] * (areas + 1)), counts[2]],
            ),
        ],
    )


@question(
    "The receptive field",
    points=2,
    minutes=4,
    hint="Keep track of how many input pixels apart two neighbouring units are.",
)
def receptive_fields(rng: Generator) -> Variant | None:
    pool = [Layer(2, 2), Layer(3, 2), Layer(3, 3)][rng.integers(3)]
    layers = [
        Layer(int(rng.choice([3, 5, 7])), int(rng.integers(1, 3)), filters=8) for _ in range(3)
    ]
    layers.insert(rng.integers(1, 3), pool)
    fields = [convolution.receptive_field(layers[: depth + 1]) for depth in range(4)]
    spacings = np.cumprod([1, *(layer.stride for layer in layers)])
    reaches = np.array([layer.kernel - 1 for layer in layers])
    if fields[-1] > 70:
        return None
    listed = [
        f"{t + 1}. {'Convolution' if layer.filters else 'Max pooling'},"
        f" {layer.kernel} × {layer.kernel}, stride {layer.stride}"
        for t, layer in enumerate(layers)
    ]
    lines = [
        rf"- Layer {t + 1} reads units {spacings[t]} apart: ${before} + ({layers[t].kernel} - 1)"
        rf" \cdot {spacings[t]} = {fields[t]}$"
        for t, before in enumerate([1, *fields[:-1]])
    ]
    return Variant(
        statement="A large image passes through these layers in turn:\n\n"
        + "\n".join(listed)
        + "\n\nA unit's receptive field is the square of input pixels that can affect it. Find"
        " the side of that square for a unit of each layer, far from the edges.",
        parts=[
            numbers(
                "sides",
                "The side, in pixels",
                fields,
                columns=[f"layer {t + 1}" for t in range(4)],
                step=lambda t, previous: previous + reaches[t] * spacings[t],
            )
        ],
        working="A pixel sees only itself. A window of $k$ units adds $k - 1$ times the distance"
        " between those units, which is the product of all the **earlier** strides.\n\n"
        + "\n".join(lines),
        slips=[
            Slip(
                "the strides ignored",
                "After a stride, neighbouring units are further apart in the image.",
                sides=1 + reaches.cumsum(),
            ),
            Slip(
                "a layer's own stride counted",
                "A stride spreads out the layer's outputs, so it widens only the later layers.",
                sides=1 + (reaches * spacings[1:]).cumsum(),
            ),
        ],
    )


QUESTIONS = [
    multichannel_convolution,
    filter_bank,
    pooling_windows,
    network_shapes,
    receptive_fields,
]
