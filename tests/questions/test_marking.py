"""Honest work never loses, and no work never earns."""

import functools
import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.authoring.content import find_homework, find_question
from autograder.questions import Variant, choice, numbers, ordering, subset, wording
from autograder.questions.answers.base import EntryStatus
from autograder.questions.marking import GUESSED, MIXED_ANSWERS, NO_WORK_SHOWN, mark
from autograder.questions.simulated import Habits, Mishap, SimulatedStudent

RIGHT, FOLLOWED, WRONG = EntryStatus.RIGHT, EntryStatus.FOLLOWED, EntryStatus.WRONG


@functools.cache
def draw(name, seed):
    return find_question(name).variant(seed)


def nearly_singular_equations():
    """Rounding moves the solution of these Bellman equations a long way."""
    parts = find_homework("hw14").module("questions_bellman").equation_parts
    key = np.array([[0.92, -0.32, 4.4], [-0.2, 0.2, 1]])
    return Variant("", parts(key, np.array([10, 15]), ("A", "B")), "")


def only(part):
    return Variant("", [part], "")


def shown(variant, marking):
    return " ".join(wording.feedback("q", 4, variant, marking).text.split())


def lost(marking):
    return sum(int((s == WRONG).sum()) for s in marking.statuses.values())


def test_a_constant_part_keeps_its_right_entries():
    variant = draw("viterbi_path", 1)
    marking = mark(variant, variant.key | {"path": ["B"] * 3})
    right = variant.key["path"] == "B"
    assert right.any() and ((marking.statuses["path"] == RIGHT) == right).all()
    assert marking.parts["path"].fraction == pytest.approx(right.mean())


def test_a_lone_right_zero_scores():
    variant = only(numbers("x", "", [0, 3, 5]))
    assert mark(variant, "0 | ? | ?").fraction == pytest.approx(1 / 3)
    assert mark(variant, "0 | 3.5 | 12").fraction == pytest.approx(1 / 3)


@pytest.mark.parametrize(
    ("part", "answer"),
    [(numbers("x", "", [0, 3, 5]), "0 | 0 | 0"), (choice("x", "", list("ABCA"), "ABC"), "A A A A")],
)
def test_a_guess_earns_nothing_but_its_right_entries_are_not_called_wrong(part, answer):
    marking = mark(only(part), answer)
    assert marking.fraction == 0 and marking.statuses["x"][0] == RIGHT
    assert GUESSED in marking.reasons
    assert "✓ (no mark)" in shown(only(part), marking) and GUESSED in shown(only(part), marking)


@pytest.mark.parametrize(
    ("name", "seed", "part", "index", "value"),
    [
        ("graph_chain_rule", 4, "a", (), 1),
        ("condition_on_one", 21, "slope", (), 1),
        ("boltzmann_weights", 1, "biases", (1,), -2),
        ("relu_backpropagation", 0, "z", (0,), 2),
        ("relu_backpropagation", 1, "z", (0,), 0),
    ],
)
def test_a_slip_onto_an_easy_value_costs_one_entry(name, seed, part, index, value):
    variant = draw(name, seed)
    answer = SimulatedStudent(variant, Habits(), Mishap(part, index, lambda _: value)).finish()
    marking = mark(variant, answer)
    assert lost(marking) == 1 and not any(p.withheld.any() for p in marking.parts.values())


@pytest.mark.parametrize("loss", [3.07, 3.06])
def test_a_slip_is_carried_on_from_more_decimals_than_were_entered_or_not(loss):
    answer = {"scores": [-1, 0, 3], "p": [0.017, 0.047, 0.936], "loss": loss}
    assert lost(mark(draw("softmax_of_a_point", 4), answer)) == 1


def test_tiny_numbers_earn_nothing_and_are_told_why():
    marking = mark(draw("alpha_table", 7), {"alpha": [[1e-5, 2e-5]] * 3, "likelihood": 3e-5})
    assert marking.fraction == 0
    assert NO_WORK_SHOWN in marking.parts["likelihood"].notes


def test_adding_up_an_invented_table_earns_nothing():
    alpha = [[0.213, 0.344], [0.127, 0.093], [0.041, 0.078]]
    assert mark(draw("alpha_table", 7), {"alpha": alpha, "likelihood": 0.119}).fraction == 0


def test_rounded_elimination_is_right_but_one_wrong_value_is_not():
    variant = nearly_singular_equations()
    assert mark(variant, variant.key | {"values": [10.02, 15.05]}).fraction == 1
    assert mark(variant, variant.key | {"values": [10.5, 15]}).statuses["values"][0] == WRONG


@pytest.mark.parametrize("places", [2, 3, 4])
@pytest.mark.parametrize("name", ["bellman_equations", "bellman_three_states"])
def test_equations_may_be_divided_through_and_rounded(name, places):
    for seed in range(6):
        variant = draw(name, seed)
        rows = (variant.key["equations"] / variant.key["equations"].diagonal()[:, None]).round(
            places
        )
        values = np.linalg.solve(rows[:, :-1], rows[:, -1]).round(2)
        assert mark(variant, {"equations": rows, "values": values}).fraction == 1
        rows[0, -1] = 1.5 * rows[0, -1] + 1
        assert mark(variant, {"equations": rows, "values": values}).fraction < 1


def test_dividing_may_be_done_by_a_rounded_reciprocal():
    variant = draw("svd_square", 2)
    key = {name: values.round(3) for name, values in variant.key.items()}
    X = variant.key["U"] * variant.key["s"] @ variant.key["V"].T
    U = ((1 / key["s"]).round(3) * (X @ key["V"])).round(3)
    assert abs(U - variant.key["U"]).max() > 0.002
    assert mark(variant, key | {"U": U}).fraction == 1


def test_a_sign_that_does_not_pair_up_is_explained():
    variant = draw("pca_four_points", 1)
    marking = mark(variant, variant.key | {"direction": -variant.key["direction"]})
    assert marking.fraction < 1 and MIXED_ANSWERS in marking.reasons


def test_too_few_decimals_are_counted_as_typed():
    variant = only(numbers("x", "", 0.032, decimals=4))
    assert "too few decimals" in " ".join(mark(variant, "0.03").reasons)
    assert mark(variant, "0.030").reasons == ["x: wrong."]


def test_a_key_rounds_halves_up():
    part = numbers("x", "", [0.03125, 0.01015, -0.00045], decimals=4)
    assert [part.spell(x) for x in part.key] == ["0.0313", "0.0102", "-0.0005"]


@pytest.mark.parametrize("steps", ["ABC", "ABCD", "ABCDE", "ABCDEF"])
def test_one_misplaced_step_keeps_at_least_half_and_a_reversal_nothing(steps):
    variant = only(ordering("x", "", steps, steps))
    for start, end in itertools.permutations(range(len(steps)), 2):
        order = list(steps)
        order.insert(end, order.pop(start))
        marking = mark(variant, " > ".join(order))
        assert 0.5 <= marking.fraction < 1 and lost(marking) == 1
    assert mark(variant, list(steps[::-1])).fraction == 0
    assert mark(variant, ["A"] * len(steps)).fraction == 0


@pytest.mark.parametrize(
    ("answer", "fraction"),
    [("A B", 1), ("A", 1 / 2), ("A B C", 2 / 3), ("A C", 1 / 6), ("A B C D E", 0), ("none", 0)],
)
def test_a_subset_earns_part_marks(answer, fraction):
    marking = mark(only(subset("x", "", "AB", "ABCDE")), answer)
    assert marking.fraction == pytest.approx(fraction)
    assert bool(marking.reasons) == (fraction < 1)


@settings(max_examples=30, deadline=None, derandomize=True)
@given(
    st.sampled_from(["svd_tall", "bellman_equations", "viterbi_path", "fisher_in_the_plane"]),
    st.data(),
)
def test_any_numbers_get_a_mark_with_its_reasons(name, data):
    variant, answer = draw(name, 0), {}
    for part in variant.parts:
        answer[part.name] = values = variant.key[part.name].copy()
        for index in np.ndindex(values.shape) if values.dtype == float else ():
            wild = st.floats(allow_nan=False, allow_infinity=False)
            values[index] = data.draw(st.just(values[index]) | st.sampled_from([0.0, 1.0]) | wild)
    marking = mark(variant, answer)
    assert 0 <= marking.fraction <= 1 and bool(marking.reasons) == (marking.fraction < 1)
    for part in variant.parts:
        equal = answer[part.name] == variant.key[part.name]
        assert (marking.statuses[part.name][equal] == RIGHT).all()


def test_solving_an_easy_problem_of_ones_own_earns_nothing():
    answer = {"gram": [[49, 0], [0, 16]], "s": [7, 4], "V": np.eye(2)}
    assert mark(draw("svd_tall", 1), answer).fraction == 0
    answer = {"equations": [[1, 1, 47], [1, -1, 21]], "values": [34, 13]}
    assert mark(draw("bellman_equations", 1), answer).fraction == 0


def test_a_step_on_the_questions_data_follows_from_any_number_of_slips():
    variant = draw("alpha_table", 7)
    student = SimulatedStudent(variant, Habits())
    row = student.enter("alpha", [0.35, 0.45], 0)
    for t in (1, 2):
        row = student.enter("alpha", variant.by_name["alpha"].step(t, row), t)
    assert mark(variant, student.finish()).fraction == 6 / 8


def test_equations_that_were_multiplied_through_may_be_solved_with_rounding():
    variant = nearly_singular_equations()
    answer = {"equations": 100 * variant.key["equations"], "values": [10.1, 15.12]}
    assert mark(variant, answer).fraction == 1


def test_a_slip_in_a_symmetric_table_is_one_mistake():
    variant = only(numbers("x", "", [[4, 1], [1, 3]]))
    assert mark(variant, [[4, 2], [2, 3]]).mistakes == 1
    assert mark(variant, [[4, 2], [5, 3]]).mistakes == 2
