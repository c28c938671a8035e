"""Rendering many texts that differ only in formulas, figures and numbers, as a question's variants do.

Parsing Markdown is slow. So those are taken out, the outline that is left is parsed once, and each
text's own are put back into its HTML.
"""

import functools
import re
from collections.abc import Callable

from autograder.markup.formulas import CODE_OR_FORMULA, formula_of, mathml
from autograder.markup.pages import inline_html, to_html

# Markdown copies a line that opens with a div, as a figure does, and a number that opens no list.
_VARYING = re.compile(
    rf"""(?=[-<0-9`~$\\])(?:
    (?<![^\n])(?P<figure><div[ >][^\n]*+)
    |(?<=[\w,:|][ ])(?P<number>-?[0-9]++(?:[./][0-9]++)?)
    |{CODE_OR_FORMULA.pattern})""",
    CODE_OR_FORMULA.flags,
)
_STAND_INS = {"figure": '<div class="any figure">', "number": "314159265358979"}
_ANY_FORMULA = r"\text{any formula}"


def html_by_outline(markdown: str, inline: bool = False) -> str:
    """Render the course's own Markdown as `to_html` does, or as `inline_html` does."""
    render = inline_html if inline else to_html
    fillings = []

    def taken_out(match: re.Match[str]) -> str:
        if match.lastgroup in _STAND_INS:
            fillings.append(match[0])
            return _STAND_INS[match.lastgroup]
        formula = formula_of(match)
        # How a formula's lines are joined depends on the block that it is in.
        if not formula or "\n" in match[0]:
            return match[0]
        fillings.append(mathml(*formula))
        return rf"\[{_ANY_FORMULA}\]" if formula.display else rf"\({_ANY_FORMULA}\)"

    first, *rest = _around_gaps(_VARYING.sub(taken_out, markdown), render)
    if len(rest) != len(fillings):
        return render(markdown)  # One was no formula after all, as in indented code.
    return first + "".join(filling + after for filling, after in zip(fillings, rest, strict=True))


@functools.lru_cache(maxsize=512)
def _around_gaps(outline: str, render: Callable[[str], str]) -> list[str]:
    gaps = *_STAND_INS.values(), mathml(_ANY_FORMULA, False), mathml(_ANY_FORMULA, True)
    return re.split("|".join(map(re.escape, gaps)), render(outline))
