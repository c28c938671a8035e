"""Homework 4: the inputs, comparison and known mistakes of each exercise."""

import numpy as np
from scipy.special import softmax

from autograder.authoring import Exercise, Mistake
from autograder.runtime.comparisons import Close, Exact, Parts
from reference import attention, convolution, recurrent

from . import inputs, mistakes

READY_MADE = ("scipy.signal", "scipy.ndimage")
STRIDE_IGNORED = "windows one pixel apart"
WHERE_WINDOWS_START = "The output has the right size, but window i starts at i times the stride."
MISCOUNTED = "windows counted from the stride alone"
ONLY_THOSE_THAT_FIT = "How many windows fit depends on their size too, just as in a convolution."
CHANNELS_MIXED = "channels pooled together"
EACH_CHANNEL = "Unlike a convolution, pooling treats each channel by itself."
X_FIRST = "x joined before h"
H_FIRST = "The first H columns of a weight matrix act on h, and the rest on x."
OVERFLOW = "overflow in the softmax"
SHIFT = (
    "The exponential of 900 is infinite. A softmax is unchanged when all its scores shift alike."
)

GIVEN: list = []

EXERCISES = [
    Exercise(
        convolution.conv_output_shape,
        inputs=inputs.shapes,
        points=1,
        compare=Exact(),
        mistakes=[
            Mistake(
                "padding counted once",
                mistakes.shape_by(lambda n, k, s, p: (n + p - k) // s + 1),
                "Zeros are added at both ends of each axis.",
            ),
            Mistake(
                "the first window not counted",
                mistakes.shape_by(lambda n, k, s, p: (n + 2 * p - k) // s),
                "The division counts the moves. There is one more window than there are moves.",
            ),
            Mistake(
                "rounding up",
                mistakes.shape_by(lambda n, k, s, p: -((k - n - 2 * p) // s) + 1),
                "A window that would hang over the edge is dropped.",
            ),
            Mistake(
                "1 added before dividing",
                mistakes.shape_by(lambda n, k, s, p: (n + 2 * p - k + 1) // s),
                "Count the moves that fit, and only then add the window that you started with.",
            ),
            Mistake(
                "the input's channels kept",
                mistakes.shape_keeps_channels,
                "Each filter sums over all the input's channels, and makes one feature map.",
            ),
            Mistake(
                "no rounding down",
                mistakes.shape_by(lambda n, k, s, p: (n + 2 * p - k) / s + 1),
                "There is no such thing as part of a window. `/` keeps the fraction.",
            ),
        ],
    ),
    Exercise(
        convolution.conv2d,
        inputs=inputs.convolutions,
        points=3,
        bans=READY_MADE,
        mistakes=[
            Mistake(
                "a flipped kernel",
                mistakes.conv_after(lambda x, filters: (x, filters[:, :, ::-1, ::-1])),
                "In deep learning the filter is laid on the window as it is, without flipping.",
            ),
            Mistake(
                "no padding",
                mistakes.conv_without_padding,
                "Put the border of zeros around the image before you place any window.",
            ),
            Mistake(
                "padding on the far sides only",
                mistakes.conv_pads_far_sides,
                "The image belongs in the middle: the first window starts in the border.",
            ),
            Mistake(STRIDE_IGNORED, mistakes.conv_moves_by_one, WHERE_WINDOWS_START),
            Mistake(
                "only the last channel kept",
                mistakes.conv_after(lambda x, filters: (x[-1:], filters[:, -1:])),
                "Each channel adds to the output. Check that one does not overwrite another.",
            ),
            Mistake(
                "channels averaged",
                mistakes.conv_after(lambda x, filters: (x / len(x), filters)),
                "The channels are summed, and nothing is divided.",
            ),
        ],
    ),
    Exercise(
        convolution.max_pool,
        inputs=inputs.poolings,
        points=1,
        mistakes=[
            Mistake(
                "a maximum that starts at 0",
                lambda x, size, stride: convolution.max_pool(x, size, stride).clip(min=0),
                "A window may hold only negative numbers.",
            ),
            Mistake(
                "the size used as the stride",
                lambda x, size, stride: convolution.max_pool(x, size, size),
                "Windows may overlap or leave gaps: they are `stride` apart, whatever their size.",
            ),
            Mistake(
                STRIDE_IGNORED, mistakes.moving_by_one(convolution.max_pool), WHERE_WINDOWS_START
            ),
            Mistake(
                CHANNELS_MIXED, mistakes.across_channels(convolution.max_pool, np.max), EACH_CHANNEL
            ),
            Mistake(MISCOUNTED, mistakes.counting_by_stride(np.max), ONLY_THOSE_THAT_FIT),
        ],
    ),
    Exercise(
        convolution.average_pool,
        inputs=inputs.poolings,
        points=1,
        mistakes=[
            Mistake(
                "a sum for a mean",
                lambda x, size, stride: convolution.average_pool(x, size, stride) * size**2,
                "Divide by the number of pixels in the window.",
            ),
            Mistake(
                "division by the side",
                lambda x, size, stride: convolution.average_pool(x, size, stride) * size,
                "The window is a square. How many pixels does it hold?",
            ),
            Mistake(
                STRIDE_IGNORED,
                mistakes.moving_by_one(convolution.average_pool),
                WHERE_WINDOWS_START,
            ),
            Mistake(
                CHANNELS_MIXED,
                mistakes.across_channels(convolution.average_pool, np.mean),
                EACH_CHANNEL,
            ),
            Mistake(MISCOUNTED, mistakes.counting_by_stride(np.mean), ONLY_THOSE_THAT_FIT),
        ],
    ),
    Exercise(
        convolution.conv2d_backward,
        inputs=inputs.convolutions_with_gradients,
        points=3,
        compare=Parts({"grad_x": Close(), "grad_filters": Close()}),
        bans=READY_MADE,
        mistakes=[
            Mistake(
                "gradients overwritten",
                mistakes.backward_overwrites,
                "A pixel lies in several windows and meets every filter. Its gradients add up.",
            ),
            Mistake(
                "the border left on",
                mistakes.backward_keeps_border,
                "The padding is not part of x, so its gradient is thrown away.",
            ),
            Mistake(
                "the wrong part cropped",
                mistakes.backward_crops_corner,
                "The image sits in the middle of the padded array, not in its corner.",
            ),
            Mistake(
                "a flipped kernel",
                mistakes.backward_flips,
                "A pixel's gradient comes through the same weight that it met on the way forward.",
            ),
            Mistake(
                "positions averaged",
                mistakes.backward_averages,
                "A shared weight's gradient is the sum over the places where it was used.",
            ),
            Mistake(
                "an empty crop when there is no padding",
                mistakes.backward_crops_by_negative_index,
                "A slice that ends at -0 ends at 0, so it holds nothing.",
            ),
        ],
    ),
    Exercise(
        convolution.max_pool_backward,
        inputs=inputs.poolings_with_gradients,
        points=2,
        mistakes=[
            Mistake(
                "gradients overwritten",
                mistakes.pool_backward_by(
                    lambda so_far, window, g: np.where(mistakes.first_maximum(window), g, so_far)
                ),
                "When windows overlap, one pixel can win several of them. Its gradients add up.",
            ),
            Mistake(
                "every tied pixel rewarded",
                mistakes.pool_backward_by(
                    lambda so_far, window, g: so_far + g * (window == window.max())
                ),
                "If the maximum is tied, only the first such pixel gets the gradient.",
            ),
            Mistake(
                "the gradient spread over the window",
                convolution.average_pool_backward,
                "That is the gradient of a mean. Nudging a pixel that lost changes no maximum.",
            ),
            Mistake(
                "the winner placed without the stride",
                mistakes.pool_backward_misplaced,
                "An argmax counts from its window's corner, and window i starts at i times the "
                "stride.",
            ),
        ],
    ),
    Exercise(
        recurrent.rnn_step,
        inputs=inputs.rnn_steps,
        points=1,
        mistakes=[
            Mistake(
                X_FIRST,
                lambda h, x, W, b: recurrent.rnn_step(h, x, mistakes.input_first(W, x), b),
                H_FIRST,
            ),
            Mistake(
                "the bias outside the tanh",
                lambda h, x, W, b: recurrent.rnn_step(h, x, W, 0 * b) + b,
                "The bias is part of the score that is squashed.",
            ),
            Mistake(
                "no tanh",
                lambda h, x, W, b: W @ np.concatenate([h, x]) + b,
                "Without its activation the state is linear in the inputs, and can grow for ever.",
            ),
        ],
    ),
    Exercise(
        recurrent.lstm_step,
        inputs=inputs.lstm_steps,
        points=2,
        compare=Parts({"h": Close(), "c": Close()}),
        mistakes=[
            Mistake(
                X_FIRST,
                lambda h, c, x, W, b: recurrent.lstm_step(h, c, x, mistakes.input_first(W, x), b),
                H_FIRST,
            ),
            Mistake(
                "the forget and input gates swapped",
                lambda h, c, x, W, b: recurrent.lstm_step(
                    h, c, x, W[[1, 0, 2, 3]], b[[1, 0, 2, 3]]
                ),
                "Here the forget gate comes first. PyTorch puts the input gate first.",
            ),
            Mistake(
                "a sigmoid for the candidate",
                mistakes.lstm_with_sigmoid_candidate,
                "The candidate is content, not a gate: it must be able to go below 0.",
            ),
            Mistake(
                "the old cell state shown",
                mistakes.lstm_showing(lambda old, new: np.tanh(old)),
                "The output is read from the cell state after it has been updated.",
            ),
            Mistake(
                "no tanh on the cell state",
                mistakes.lstm_showing(lambda old, new: new),
                "The cell state is unbounded, so it is squashed before the output gate acts.",
            ),
        ],
    ),
    Exercise(
        recurrent.lstm_sequence,
        inputs=inputs.lstm_sequences,
        points=2,
        compare=Parts({"outputs": Close(), "cells": Close()}),
        mistakes=[
            Mistake(
                "the cell state not carried on",
                mistakes.sequence_carrying(carries_h=True, carries_c=False),
                "Both h and c pass from each step to the next.",
            ),
            Mistake(
                "every step started afresh",
                mistakes.sequence_carrying(carries_h=False, carries_c=False),
                "Each step starts from what the step before it returned.",
            ),
            Mistake(
                "the initial states ignored",
                lambda X, W, b, h0=None, c0=None: recurrent.lstm_sequence(X, W, b),
                "Start from zeros only where h0 or c0 is None.",
            ),
            Mistake(
                "states recorded too early",
                mistakes.sequence_recorded_early,
                "Row t holds the states after X[t] has been read, not before.",
            ),
        ],
    ),
    Exercise(
        attention.gating_attention,
        inputs=inputs.gating_queries,
        points=1,
        mistakes=[
            Mistake(
                "the values summed",
                lambda *args: attention.gating_attention(*args).sum(),
                "The gating form keeps one entry for each key. Nothing is added up.",
            ),
            Mistake(
                "scaled scores",
                lambda query, *args: attention.gating_attention(query / len(query) ** 0.5, *args),
                "Only the Transformer's form divides the scores by the square root of d.",
            ),
            Mistake(
                "`squash` ignored",
                lambda query, keys, values, squash=None: softmax(query @ keys) * values,
                "With the sigmoid, each key has its own gate, and the gates need not sum to 1.",
            ),
            Mistake(OVERFLOW, mistakes.gating_overflows, SHIFT),
            Mistake(
                "the sigmoid's scores shifted",
                mistakes.gating_shifts_sigmoid,
                "Subtracting the largest score leaves a softmax as it was, but changes a sigmoid.",
            ),
        ],
    ),
    Exercise(
        attention.scaled_attention,
        inputs=inputs.attention_queries,
        points=2,
        compare=Parts({"outputs": Close(), "weights": Close()}),
        mistakes=[
            Mistake(
                "no scaling",
                mistakes.attending(lambda products, d: softmax(products, axis=1)),
                "The inner products are scaled down before the softmax.",
            ),
            Mistake(
                "division by d",
                mistakes.attending(lambda products, d: softmax(products / d, axis=1)),
                "A sum of d random terms grows like the square root of d.",
            ),
            Mistake(
                "scaling by the number of keys",
                mistakes.attending(mistakes.scaled_by_number_of_keys),
                "d is the number of entries in one key, not how many keys there are.",
            ),
            Mistake(
                "a softmax over the queries",
                mistakes.attending(lambda products, d: softmax(products / d**0.5, axis=0)),
                "Each query shares its attention among the keys. Check your axis.",
            ),
            Mistake(
                "a softmax over the whole table",
                mistakes.attending(lambda products, d: softmax(products / d**0.5)),
                "Each query has a softmax of its own. With no axis, one covers all the scores.",
            ),
            Mistake(
                OVERFLOW,
                mistakes.attending(lambda products, d: mistakes.naive_softmax(products / d**0.5)),
                SHIFT,
            ),
            Mistake(
                "one shift for all the queries",
                mistakes.attending(mistakes.shifted_by_overall_maximum),
                "A row far below the overall maximum underflows to 0/0. Shift each row by itself.",
            ),
        ],
    ),
]
