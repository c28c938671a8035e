"""A statement is put together from lines that variants share, and a working may be written late."""

import functools
import inspect

import pytest

from autograder.authoring.content import all_homeworks
from autograder.markup import for_notebook, to_html, to_text
from autograder.questions import Accepting, Variant, any_multiple, choice, numbers, wording
from autograder.questions.marking import mark
from autograder.questions.rules import parameter_names


def test_a_statement_is_what_its_markdown_would_give_whole():
    question = next(iter(all_homeworks()[0].questions.values()))
    options = {"a": "1. It is $x^2$, *always*", "b": r"- $\frac{1}{2}$ < `y`"}
    parts = [
        choice("pick", "Which $f$", "a", options, texts=[*options.values()]),
        numbers("x", "The value", 2),
    ]
    view = parts[0].view()
    markdown = (
        "Take $n = 3$.\n\nTo answer:\n\n"
        f"- `pick`: Which $f$ *({'; '.join(filter(None, [view.entry, view.credit]))})*\n"
        + "".join(f"  - **{label}**: {text}\n" for label, text in options.items())
        + "- `x`: The value *(exact: a decimal or a fraction)*"
    )
    shown = wording.typed_statement(question, Variant("Take $n = 3$.", parts, ""))
    assert not question.calculator and shown.text == to_text(markdown)
    assert (
        shown.html
        == f'<div class="sml-question tex2jax_ignore">{for_notebook(to_html(markdown))}</div>'
    )


def test_a_working_that_is_a_function_is_written_once_and_only_when_it_is_read():
    written = []
    variant = Variant("", [numbers("x", "", 2)], lambda: written.append(1) or "So $x = 2$.")
    assert variant.flaw() is None and mark(variant, "3").fraction == 0 and not written
    assert variant.working == "So $x = 2$." and wording.solution(variant).startswith("So $x = 2$.")
    assert written == [1]


def test_a_variant_needs_its_working():
    with pytest.raises(TypeError, match="working"):
        Variant("", [])


def plain(first, second, third=3):
    local = first
    return local + second


@pytest.mark.parametrize(
    "rule",
    [
        plain,
        lambda: 0,
        lambda a, /, b, *, c, d=1: 0,
        lambda a, *rest: 0,
        functools.partial(plain, 1),
        functools.wraps(plain)(lambda *arguments: 0),
        any_multiple([1, 2]),
    ],
)
def test_a_rule_asks_for_the_parts_in_its_signature(rule):
    required = [p.name for p in inspect.signature(rule).parameters.values() if p.default is p.empty]
    assert parameter_names(rule) == parameter_names(Accepting("", rule)) == required
    assert parameter_names(plain, skip=1) == ["second"]
