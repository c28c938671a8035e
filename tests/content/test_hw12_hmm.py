"""The marking engine, on the α and β tables."""

import re

import numpy as np
import pytest
from hmmlearn.hmm import CategoricalHMM

from autograder.authoring.content import find_homework
from autograder.questions import wording
from autograder.questions.answers.base import EntryStatus
from autograder.questions.marking import mark

QUESTIONS = find_homework("hw12").questions


def model_from(statement):
    """Read the model as a student would, from the text and the drawing's description."""
    first = float(re.search(r"probability ([\d.]+),", statement)[1])
    trans = np.array(re.findall(r"[AB] → [AB] \(([\d.]+)\)", statement), float).reshape(2, 2)
    emit = np.array(re.findall(r"\$(0\.\d)\$", statement), float).reshape(2, 3)
    obs = [
        "xyz".index(symbol) for symbol in re.search(r"\*\*(\w), (\w), (\w)\*\*", statement).groups()
    ]
    return np.array([first, 1 - first]), trans, emit, obs


def work_alpha(statement, places=12, slip=0.0):
    start, trans, emit, obs = model_from(statement)
    rows = [start * emit[:, obs[0]]]
    for t in (1, 2):
        rows.append(((rows[-1] @ trans) * emit[:, obs[t]]).round(places) + [slip * (t == 1), 0])
    return {"alpha": np.array(rows), "likelihood": rows[-1].sum()}


@pytest.mark.parametrize("seed", range(12))
def test_the_keys_agree_with_hmmlearn(seed):
    for name in ("alpha_table", "beta_table", "viterbi_path"):
        variant = QUESTIONS[name].variant(seed)
        model = CategoricalHMM(2)
        model.startprob_, model.transmat_, model.emissionprob_, obs = model_from(variant.statement)
        column = np.array(obs)[:, None]
        if name == "viterbi_path":
            score, path = model.decode(column)
            assert variant.key["delta"][-1].max() == pytest.approx(np.exp(score))
            assert (
                mark(
                    variant, {"delta": variant.key["delta"], "path": ["AB"[k] for k in path]}
                ).fraction
                == 1
            )
        else:
            assert variant.key["likelihood"] == pytest.approx(np.exp(model.score(column)))


@pytest.mark.parametrize("seed", range(12))
def test_rounding_passes_and_one_slip_costs_one_entry(seed):
    variant = QUESTIONS["alpha_table"].variant(seed)
    assert mark(variant, work_alpha(variant.statement, places=4)).fraction == 1
    marking = mark(variant, work_alpha(variant.statement, places=4, slip=0.1))
    assert marking.fraction == 7 / 8
    assert marking.statuses["alpha"][1:].tolist() == [
        [EntryStatus.WRONG, EntryStatus.RIGHT],
        [EntryStatus.FOLLOWED] * 2,
    ]
    assert "Follow-through: 3 later entries" in wording.feedback("q", 4, variant, marking).text


@pytest.mark.parametrize("name", ["alpha_table", "beta_table"])
@pytest.mark.parametrize("guess", [0, 1, 0.5])
def test_a_table_of_one_guess_earns_nothing(name, guess):
    variant = QUESTIONS[name].variant(0)
    assert (
        mark(
            variant, {name.split("_")[0]: np.full((3, 2), guess), "likelihood": 2 * guess}
        ).fraction
        == 0
    )


def test_zeros_after_a_right_first_row_earn_nothing_more():
    variant = QUESTIONS["alpha_table"].variant(0)
    assert (
        mark(variant, {"alpha": variant.key["alpha"] * [[1], [0], [0]], "likelihood": 0}).fraction
        == 2 / 8
    )


@pytest.mark.parametrize("last", "AB")
def test_a_tie_made_by_a_slip_may_be_broken_either_way(last):
    for seed in range(10):
        variant = QUESTIONS["viterbi_path"].variant(seed)
        trans, delta = model_from(variant.statement)[1], variant.key["delta"].copy()
        delta[-1] = delta[-1].max()
        path = ["AB".index(last)]
        for row in delta[-2::-1]:
            path.insert(0, (row * trans[:, path[0]]).argmax())
        if len(set(path)) > 1:  # One state throughout counts as a guess.
            marking = mark(variant, {"delta": delta, "path": ["AB"[k] for k in path]})
            assert (marking.statuses["path"] >= EntryStatus.FOLLOWED).all()


def test_baum_welch_is_given_no_state_that_the_chain_cannot_have_left():
    # Without a second draw, seed 1220 gives such a state.
    for seed in (1219, 1220, 1221):
        for case in find_homework("hw12").exercises["baum_welch_step"].arguments(seed):
            model = CategoricalHMM(len(case["start"]), n_features=case["emit"].shape[1])
            model.startprob_, model.transmat_ = case["start"], case["trans"]
            model.emissionprob_ = case["emit"]
            assert model.predict_proba(case["obs"][:, None])[:-1].sum(axis=0).min() > 0
