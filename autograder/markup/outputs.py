"""The course's Markdown as a notebook's output, which stays readable when it is not trusted.

Jupyter strips SVG, MathML and style sheets from a notebook that was last run elsewhere, and
leaves their text run together.
"""

import functools
import re
from html import escape
from urllib.parse import quote

from autograder.markup.outlines import html_by_outline
from autograder.markup.terminal import FIGURE, mathml_text

_MATHML = re.compile(r"<math\b.*?</math>", re.DOTALL)
_LAID_OUT = re.compile("<m(?:frac|sqrt|root|sub|sup|under|over|table|space width)")
# A formula that is more than a row of symbols stands as text, unless this sheet
# survives to show its MathML instead.
_STYLE = (
    "<style>style~* .sml-maths{display:inline!important}"
    "style~* .sml-maths+span{display:none!important}</style>"
)


def output_html(markdown: str) -> str:
    return for_notebook(html_by_outline(markdown))


def for_notebook(html: str) -> str:
    return with_style(with_stand_ins(html))


def with_stand_ins(html: str) -> str:
    """Make figures images, and put text beside formulas. The whole then needs `with_style`."""
    return _MATHML.sub(lambda found: _with_text(found[0]), FIGURE.sub(_as_image, html))


def with_style(html: str) -> str:
    return f"<div>{_STYLE}{html}</div>" if "<math" in html else html


def _as_image(figure: re.Match[str]) -> str:
    svg = figure[0].replace("<svg ", '<svg xmlns="http://www.w3.org/2000/svg" ', 1)
    tags = svg.replace("max-width:100%;height:auto", "").split("<")
    address = "data:image/svg+xml," + _quoted("<").join(map(_quoted, tags))
    return f'<img alt="{figure[1]}" style="background-color:#fff;max-width:100%" src="{address}">'


@functools.lru_cache(maxsize=4096)
def _quoted(tag: str) -> str:
    """The figures of a question's variants have most of their tags in common."""
    return quote(tag, " =/:,")


@functools.lru_cache(maxsize=4096)
def _with_text(mathml: str) -> str:
    if not _LAID_OUT.search(mathml):
        return mathml
    text = mathml_text(mathml)
    style = ' style="white-space:pre;font-family:monospace"' if "\n" in text else ""
    return f'<span class="sml-maths" style="display:none">{mathml}</span><span{style}>{escape(text)}</span>'
