"""The course's Markdown as HTML that fits a phone and a sheet of paper."""

import functools
import re

from autograder.markup import inline_html, to_html, to_text

_FORMULA = re.compile(r'<math( display="block")?>(.*?)</math>', re.DOTALL)
_TAG = re.compile(r"<(/?)\w+[^>]*?(/?)>")
_BREAK_BEFORE = re.compile(r"<mo>[=≈+−<>≤≥→⇒∝]</mo>")
_BREAK_AFTER = re.compile(r'<mspace width="[12]em"/>')
_SHORT_FORMULA = 16  # Characters. Anything shorter stays in one piece.


def block(markdown: str) -> str:
    html = _FORMULA.sub(_breakable, to_html(markdown))
    html = html.replace("<table>", '<div class="scroll"><table>')
    return html.replace("</table>", "</table></div>")


@functools.lru_cache(maxsize=4096)
def line(markdown: str) -> str:
    return _FORMULA.sub(_breakable, inline_html(markdown))


@functools.lru_cache(maxsize=4096)
def plain(markdown: str) -> str:
    return " ".join(to_text(markdown).split())


def _breakable(formula: re.Match[str]) -> str:
    """Cut a long formula where TeX would break it, because browsers never wrap MathML."""
    display, content = formula.groups()
    if len(_TAG.sub("", content)) < _SHORT_FORMULA:
        return formula[0]
    pieces, brackets = [""], 0
    for element in _top_level(content):
        text = _TAG.sub("", element)
        if pieces[-1] and _BREAK_BEFORE.fullmatch(element) and not brackets:
            # At the start of a piece, a sign would be spaced as a prefix.
            pieces.append(element.replace("<mo>", '<mo form="infix">'))
        else:
            pieces[-1] += element
        if _BREAK_AFTER.fullmatch(element):
            pieces.append("")
        brackets += sum(map(text.count, "([")) - sum(map(text.count, ")]"))
    opening = '<math displaystyle="true">' if display else "<math>"
    return "<wbr>".join(f"{opening}{piece}</math>" for piece in pieces if piece)


def _top_level(mathml: str) -> list[str]:
    elements, depth, start = [], 0, 0
    for tag in _TAG.finditer(mathml):
        depth += -1 if tag[1] else 0 if tag[2] else 1
        if not depth:
            elements.append(mathml[start : tag.end()])
            start = tag.end()
    return elements
