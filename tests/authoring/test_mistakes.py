"""A mistake need not restate the signature, and those that do are called as they always were."""

import pytest

from autograder.authoring import Exercise, Mistake, with_arguments
from autograder.simulation.standalone import standalone_source


def shifted(values, by, scale=10):
    """Return the values, moved and then scaled."""
    values[:] = [(value + by) * scale for value in values]
    return values


def in_full(function):
    return Exercise(shifted, list, mistakes=[Mistake("", function, "")]).mistakes[0].function


@pytest.mark.parametrize(
    "function, expected",
    [
        (lambda values: values, [1, 2]),
        (lambda by, scale: by * scale, 30),
        (lambda right: right[::-1], [50, 40]),
        (lambda right, values: right + values, [40, 50, 1, 2]),
        (with_arguments(scale=1), [4, 5]),
        (with_arguments(by=lambda by: -by, scale=lambda by, values: by + len(values)), [-10, -5]),
        (lambda v, b, s=2: [b, s], [3, 2]),
        (lambda by, values, scale=10: by, [1, 2]),
        (lambda by, values: by, [1, 2]),
    ],
)
def test_each_form_and_its_simulated_student_give_the_same(function, expected):
    assert in_full(function)([1, 2], 3) == expected
    student = {}
    exec(standalone_source(in_full(function), "shifted"), student)
    assert student["shifted"]([1, 2], 3) == expected


def test_a_misspelt_argument_is_named():
    with pytest.raises(TypeError, match="names scael, which is not a parameter of shifted"):
        in_full(with_arguments(scael=1))


@pytest.mark.parametrize("picklable, calls_a_case", [(True, 1), (False, 3)])
def test_mistakes_share_the_right_result_but_cannot_spoil_it(picklable, calls_a_case):
    calls = []

    class Local(list):
        pass

    def doubled(x):
        calls.append(x)
        return ([] if picklable else Local()).__iadd__([x, 2 * x])

    def emptied(right):
        right.clear()
        return right

    mistakes = [Mistake("a", emptied, ""), Mistake("b", lambda right: right[::-1], "")]
    exercise = Exercise(doubled, lambda rng: ({"x": x} for x in (1, 2)), mistakes=mistakes)
    cases = exercise.suite(0).cases
    assert [(c.accepted, c.mistaken) for c in cases] == [
        ([[x, 2 * x]], [[], [2 * x, x]]) for x in (1, 2)
    ]
    assert len(calls) == 2 * calls_a_case
