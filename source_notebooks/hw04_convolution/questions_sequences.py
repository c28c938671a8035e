"""Homework 4 by hand: an LSTM step, and both forms of attention."""

import numpy as np
from numpy.random import Generator
from scipy.special import expit, softmax

from autograder.questions import Slip, Variant, exact, numbers, paren, question, table, tex
from reference import attention, recurrent
from reference.arguments import Vector

from . import mistakes

GATES = ("$f$", "$i$", r"$\tilde C$", "$o$")
KEYS = ("key 1", "key 2", "key 3")
ROUNDING = "You may round each entry to 3 decimals before you use it in the next step."


def inner(a: Vector, b: Vector, decimals: int | None = None) -> str:
    pairs = zip(a, b, strict=True)
    return " + ".join(rf"{paren(x, decimals)} \cdot {paren(y, decimals)}" for x, y in pairs)


def softmax_working(scores: Vector) -> str:
    powers = np.exp(scores)
    listed = ", ".join(
        rf"$e^{{{tex(score)}}} \approx {tex(power, 3)}$"
        for score, power in zip(scores, powers, strict=True)
    )
    return (
        f"Exponentiate: {listed}. Divide each by their sum, ${tex(powers.sum(), 3)}$, to get"
        f" ${tex(softmax(scores), 3)}$."
    )


@question(
    "One step of an LSTM",
    points=4,
    minutes=7,
    hint="Three gates go through the sigmoid and the candidate through tanh. Update C before h.",
    calculator=True,
)
def lstm_update(rng: Generator) -> Variant | None:
    h, c = exact(rng.choice([-1, 1], 1), 2), exact(rng.choice([-4, -3, -2, 2, 3, 4], 1), 2)
    x = exact(rng.choice([-2, -1, 1, 2], 2, replace=False))
    W, b = exact(rng.integers(-2, 3, (4, 1, 3))), exact(rng.integers(-1, 2, (4, 1)))
    joined = np.concatenate([h, x])
    # Redraw saturated rows one by one: all four seldom come out well at once.
    for row in range(4):
        while not 0 < abs((W[row] @ joined + b[row])[0]) <= 2:
            W[row] = exact(rng.integers(-2, 3, (1, 3)))
    scores = (W @ joined + b)[:, 0]
    state = [array.astype(float) for array in (h, c, x, W, b)]
    gates = recurrent.lstm_gates(state[0], *state[2:])[:, 0]
    (output,), (cell,) = recurrent.lstm_step(*state)
    if len(set(scores)) < 4 or abs(cell) < 0.1:
        return None

    def squash(scores: Vector) -> Vector:
        return np.where(np.arange(4) == 2, np.tanh(scores), expit(scores))

    old = float(c[0])
    lines = [
        f"- {name}: ${inner(W[k, 0], joined)} + {paren(b[k, 0])} = {tex(scores[k])}$, and"
        rf" $\{'tanh' if k == 2 else 'sigma'}({tex(scores[k])}) \approx {tex(gates[k], 3)}$"
        for k, name in enumerate(GATES)
    ]
    roles = ("forget gate", "input gate", "candidate", "output gate")
    return Variant(
        statement=f"An LSTM with one hidden unit has $h_{{t-1}} = {tex(h[0])}$ and"
        f" $C_{{t-1}} = {tex(c[0])}$, and reads $x_t = {tex(x)}$. Each row of weights acts on"
        " $[h_{t-1}, x_t]$, with $h$ first:"
        + table(
            [[W[k, 0], b[k, 0]] for k in range(4)],
            [f"{role} {name}" for role, name in zip(roles, GATES, strict=True)],
            ("weights", "bias"),
        )
        + "Find the four scores before their activations, their values after, and the new cell"
        + f" state and output. {ROUNDING}",
        parts=[
            numbers("scores", "Before the activation", scores, columns=GATES, weight=2),
            numbers(
                "gates",
                "After the activation",
                gates,
                columns=GATES,
                decimals=3,
                weight=2,
                follows=squash,
            ),
            numbers(
                "cell",
                "$C_t$",
                cell,
                decimals=3,
                weight=2,
                follows=lambda gates: gates[0] * old + gates[1] * gates[2],
            ),
            numbers(
                "output",
                "$h_t$",
                output,
                decimals=3,
                weight=2,
                follows=lambda gates, cell: gates[3] * np.tanh(cell),
            ),
        ],
        working=f"The joined vector is $[h_{{t-1}}, x_t] = {tex(joined)}$.\n\n"
        + "\n".join(lines)
        + "\n\nKeep a share $f$ of the old cell state, and write a share $i$ of the candidate:"
        + rf" $C_t = {inner(gates[:2], np.array([old, gates[2]]), 3)} \approx {tex(cell, 3)}$."
        + "\n\nThe output gate shows a share of the squashed **new** cell state:"
        + rf" $h_t = {tex(gates[3], 3)} \cdot \tanh({tex(cell, 3)}) \approx {tex(output, 3)}$."
        + " These results use unrounded gates; rounded ones may change the last digit.",
        slips=[
            Slip(
                "x joined before h",
                "The first weight of each row multiplies h.",
                scores=(mistakes.input_first(W, x) @ joined + b)[:, 0],
            ),
            Slip(
                "a sigmoid for the candidate",
                "The candidate is content, not a gate: it goes through tanh.",
                gates=expit(scores.astype(float)),
            ),
            Slip(
                "the forget gate reversed",
                "Despite its name, f is the share of the old cell state that is kept.",
                cell=(1 - gates[0]) * old + gates[1] * gates[2],
            ),
            Slip(
                "the old cell state shown",
                "The output is read from the cell state after it has been updated.",
                output=gates[3] * np.tanh(old),
            ),
            Slip(
                "no tanh on the cell state",
                "The cell state is squashed before the output gate acts on it.",
                output=gates[3] * cell,
            ),
        ],
    )


@question(
    "Scaled dot-product attention",
    points=3,
    minutes=6,
    hint="Score each key against the query, turn the scores into weights, then mix the values.",
    calculator=True,
)
def attention_weights(rng: Generator) -> Variant | None:
    query, keys = rng.choice([-1, 1, 2], 4), rng.integers(-1, 3, (3, 4))
    values = np.transpose([rng.choice(np.arange(-3, 6), 3, replace=False) for _ in range(2)])
    products = keys @ query
    if len(set(products)) < 3 or np.ptp(products) > 6 or np.abs(products).max() > 6:
        return None
    scores = products / 2
    (output,), (weights,) = attention.scaled_attention(query[None], keys, values)
    lines = [f"- Key {j + 1}: $({inner(query, keys[j])}) / 2 = {tex(scores[j])}$" for j in range(3)]
    mixes = [
        rf"- ${inner(weights, values[:, k], 3)} \approx {tex(output[k], 2)}$" for k in range(2)
    ]
    slips = [
        Slip(name, hint, scores=wrong, weights=softmax(wrong), output=softmax(wrong) @ values)
        for name, hint, wrong in [
            ("no scaling", "Divide each inner product by the square root of d.", products),
            ("division by d", "The divisor is the square root of d.", products / 4),
        ]
    ]
    slips.append(
        Slip(
            "a maximum for a weighted sum",
            "Attention is a soft look-up: every value contributes, by its weight.",
            output=values[scores.argmax()],
        )
    )
    if scores.sum():
        hint = "A softmax exponentiates the scores before it divides by the sum."
        slips.append(Slip("no exponential", hint, weights=scores / scores.sum()))
    return Variant(
        statement=f"The query $q = {tex(query)}$ attends to three pairs of a key and a value:"
        + table(list(zip(keys, values, strict=True)), ("1", "2", "3"), ("key", "value"))
        + "Using scaled dot-product attention, find the scores that go into the softmax, the"
        + f" weights that come out, and the output. {ROUNDING}",
        parts=[
            numbers("scores", "The scaled scores", scores, columns=KEYS),
            numbers(
                "weights",
                "The weights",
                weights,
                columns=KEYS,
                decimals=3,
                follows=lambda scores: softmax(scores),
            ),
            numbers(
                "output",
                "The output",
                output,
                columns=("entry 1", "entry 2"),
                decimals=2,
                weight=3,
                follows=lambda weights: weights @ values,
            ),
        ],
        working=r"The keys have $d = 4$ entries, so divide each inner product by $\sqrt{4} = 2$."
        + "\n\n"
        + "\n".join(lines)
        + f"\n\n{softmax_working(scores)}\n\nEach entry of the output is a weighted sum of values:"
        + "\n\n"
        + "\n".join(mixes),
        slips=slips,
    )


@question(
    "Attention as gating",
    points=3,
    minutes=5,
    hint="Each column of K is a key. The result has one entry for each of them.",
    calculator=True,
)
def attention_gates(rng: Generator) -> Variant | None:
    query, keys = rng.choice([-2, -1, 1, 2], 2, replace=False), rng.integers(-2, 3, (2, 3))
    values = rng.choice([-4, -2, 2, 3, 4, 5, 8], 3, replace=False)
    squash = str(rng.choice(["softmax", "sigmoid"]))
    scores = query @ keys
    if len(set(scores)) < 3 or np.abs(scores).max() > 3 or np.ptp(scores) > 3:
        return None
    chosen, other = (softmax, expit) if squash == "softmax" else (expit, softmax)
    gates, output = chosen(scores), attention.gating_attention(query, keys, values, squash)
    lines = [f"- Key {j + 1}: ${inner(keys[:, j], query)} = {scores[j]}$" for j in range(3)]
    gating = rf"Apply $\sigma(z) = 1 / (1 + e^{{-z}})$ to each score alone: ${tex(gates, 3)}$."
    gated = [
        rf"- ${tex(gates[j], 3)} \cdot {paren(values[j])} \approx {tex(output[j], 2)}$"
        for j in range(3)
    ]
    return Variant(
        statement=r"The gating form of attention is $f(K^\top Q) \star V$, where $\star$ multiplies"
        f" element by element. Here $f$ is the **{squash}**, and"
        f"$$K = {tex(keys)}$$ $$Q = {tex(query)}, \\quad V = {tex(values)}.$$"
        f"Find the scores, the gates and the result. {ROUNDING}",
        parts=[
            numbers("scores", r"$K^\top Q$", scores, columns=KEYS),
            numbers(
                "gates",
                r"$f(K^\top Q)$",
                gates,
                columns=KEYS,
                decimals=3,
                follows=lambda scores: chosen(scores),
            ),
            numbers(
                "output",
                r"$f(K^\top Q) \star V$",
                output,
                columns=KEYS,
                decimals=2,
                follows=lambda gates: gates * values,
            ),
        ],
        working="Take the inner product of each column of $K$ with the query.\n\n"
        + "\n".join(lines)
        + f"\n\n{softmax_working(scores) if squash == 'softmax' else gating}"
        + "\n\nMultiply each value by its own gate. Nothing is summed.\n\n"
        + "\n".join(gated),
        slips=[
            Slip(
                "the sigmoid and the softmax confused",
                "A softmax makes the keys compete for a total of 1. A sigmoid gates each alone.",
                gates=other(scores),
            ),
            Slip(
                "scaled scores",
                "Only the Transformer's form divides by the square root of d.",
                gates=chosen(scores / np.sqrt(2)),
            ),
            Slip(
                "scores used as gates",
                "The values are multiplied by the scores after f has squashed them.",
                output=scores * values,
            ),
        ],
    )


QUESTIONS = [lstm_update, attention_weights, attention_gates]
