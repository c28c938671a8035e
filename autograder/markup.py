"""Markdown with maths, as HTML with MathML (which needs no script or font) and as plain text."""

import functools
import re
import unicodedata
from html import escape, unescape
from typing import Any
from xml.etree import ElementTree

from markdown_it import MarkdownIt
from math_core import LatexError, LatexToMathML
from mdit_py_plugins.dollarmath import dollarmath_plugin

_CONVERTER = LatexToMathML(fancy_error=False, allow_unreliable_rendering=True)
_MATHS = re.compile(r"```.*?```|`[^`\n]*`|\$\$(.+?)\$\$|\$([^$]+?)\$", re.DOTALL)
_FIGURE = re.compile(r'<svg [^>]*?aria-label="([^"]*)".*?</svg>', re.DOTALL)
_SPACED = set("=+−×·⋅<>≤≥≈→←∣∝⇒≠∼")


@functools.lru_cache(maxsize=4096)
def _mathml(latex: str, display: bool) -> str:
    try:
        return _CONVERTER.convert_with_local_state(latex, displaystyle=display)
    except LatexError as error:
        return f'<code class="bad-maths" title="{escape(str(error))}">{escape(latex)}</code>'


@functools.cache
def _parser(trusted: bool) -> MarkdownIt:
    def render(latex: str, options: dict[str, Any]) -> str:
        return _mathml(latex, options["display_mode"])

    parser = MarkdownIt("commonmark", {"html": trusted}).enable("table")
    return parser.use(dollarmath_plugin, renderer=render, double_inline=True, allow_labels=False)


def to_html(markdown: str, trusted: bool = True) -> str:
    """Render Markdown. Unless it is `trusted`, any HTML in it is shown as text."""
    return _parser(trusted).render(markdown)


def inline_html(markdown: str) -> str:
    """Render one line of the course's own Markdown, with no paragraph around it."""
    return _parser(True).renderInline(markdown)


def to_text(markdown: str) -> str:
    """Return the Markdown for a terminal: maths in Unicode, and each figure as its description."""

    def maths(match: re.Match[str]) -> str:
        if not (latex := match[1] or match[2]):
            return match[0]
        # XML knows none of HTML's named characters.
        xml = re.sub(r"&\w+;", lambda name: escape(unescape(name[0])), _mathml(latex, False))
        tree = ElementTree.fromstring(xml)
        text = re.sub(r"(?<=\S)  +", " ", _flatten(tree))
        text = re.sub(r" ?, ?", ", ", re.sub(r" (?=[)(])(?<![=+−,<>→≈∣] )", "", text))
        text = text.strip(" ").replace("\xa0", " ")
        return f"\n\n{text}\n\n" if match[1] else text

    text = _MATHS.sub(maths, _FIGURE.sub(lambda figure: unescape(figure[1]), markdown))
    text = re.sub(r"(?m)^\|[ :|-]+\|\n|</?(div|figure)\b[^>]*>", "", text.replace("**", ""))
    text = re.sub(r"(?m)(^\|.*\|$\n?)+", _align_table, text)
    return re.sub(r"\n{3,}", "\n\n", text).strip()


def _align_table(match: re.Match[str]) -> str:
    rows = [[cell.strip() for cell in line[1:-1].split("|")] for line in match[0].splitlines()]
    return "\n".join(_aligned([row for row in rows if any(row)], " ")) + "\n"


def _aligned(rows: list[list[str]], space: str) -> list[str]:
    count = max(map(len, rows), default=0)
    widths = [max(len(row[j]) for row in rows if j < len(row)) for j in range(count)]
    return ["".join(c.rjust(w + 2, space) for c, w in zip(r, widths, strict=False)) for r in rows]


def _flatten(node: ElementTree.Element) -> str:
    parts = [_flatten(child) for child in node]

    def grouped(text: str) -> str:
        text = text.strip()
        return text if re.fullmatch(r"[\w.′*⊤]+|\([^()]*\)", text) else f"({text})"

    match node.tag:
        case "mfrac":
            return f"{grouped(parts[0])}/{grouped(parts[1])}"
        case "msqrt":
            return f"√{grouped(''.join(parts))}"
        case "msub" | "munder":
            return f"{parts[0]}_{grouped(parts[1])} "
        case "msup":
            return f"{parts[0]}^{grouped(parts[1])} "
        case "msubsup" | "munderover":
            return f"{parts[0]}_{grouped(parts[1])}^{grouped(parts[2])} "
        case "mtable":
            rows = [[re.sub("^− ", "−", _flatten(cell).strip()) for cell in row] for row in node]
            return "\n" + "\n".join(_aligned(rows, "\xa0")) + "\n"
        case "mover":
            return parts[0] + parts[1].strip().replace("ˆ", "\u0302")
        case "mspace":
            return " "
    text = unicodedata.normalize("NFKC", node.text or "").replace("\ufe00", "")
    if node.tag == "mo" and text in _SPACED and "lspace" not in node.attrib:
        return f" {text} "
    return re.sub("[\u2061-\u2064]", "", text) + "".join(parts)
