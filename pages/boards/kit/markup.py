"""HTML for notes: typeset maths, a live formula, a verdict, and a lecturer's Markdown."""

import html
import re
from itertools import pairwise
from typing import Any, NamedTuple
from xml.etree.ElementTree import tostring

from latex2mathml.converter import convert_to_element

from pages.boards.kit.cache import remembered
from pages.boards.kit.text import in_html

# Of MathML's attributes, those that only shape a formula: none can link, fetch or restyle.
_SHAPING = {"display", "displaystyle", "mathvariant", "stretchy", "fence", "form", "accent"}
_SHAPING |= {"lspace", "rspace", "width", "linethickness", "columnalign", "movablelimits"}
# Signs that a maths font sets better, and a command that the converter lacks.
_RESPELT = {"^": "ˆ", "*": "∗", r"\arg": "arg"}
_AROUND_A_NAME = {"lspace": "0.1em", "rspace": "0.1em"}  # of a function, such as ln


@remembered
def maths(tex: str, block: bool = False) -> str:
    """TeX as MathML."""
    # The converter has another name for `aligned`, and needs the braces of \mathcal{L}.
    spelt = re.sub(r"(\\math[a-z]+) +(\w)", r"\1{\2}", tex.replace("{aligned}", "{align*}"))
    try:
        tree = convert_to_element(spelt, display="block" if block else "inline")
    except Exception:  # its errors have no common base
        raise ValueError(f"the formula “{tex[:60]}” is not TeX that can be typeset") from None
    for element in tree.iter():
        text = html.unescape(element.text or "")
        element.text = text = text if element.tag == "mtext" else _RESPELT.get(text, text)
        if element.tag == "mi" and text.startswith("\\") and text[1:].isalpha():
            raise ValueError(f"the formula “{tex[:60]}” has the unknown command {text}")
        element.attrib = {key: value for key, value in element.attrib.items() if key in _SHAPING}
        if element.tag in ("mi", "mo") and text[1:].isalpha():
            element.tag = "mo"
            element.attrib |= _AROUND_A_NAME
    for row in tree.iter("mrow"):
        for before, sign in pairwise(row):
            if (before.text, sign.text) == ("=", "−"):  # it negates, so it is set close
                sign.set("form", "prefix")
    return tostring(tree, encoding="unicode", short_empty_elements=False)


class Term(NamedTuple):
    """A part of a formula, over its current number and what it is in words."""

    tex: str
    value: str = ""
    words: str = ""
    colour: str = ""


def formula(*terms: Term | str) -> str:
    """For a note whose look is "formula". A bare string is TeX, such as an operator."""
    parts = (Term(term) if isinstance(term, str) else term for term in terms)
    return "".join(
        f'<span style="--mark:{colour or "transparent"}"><span>{maths(tex)}</span>'
        f"<b>{in_html(value)}</b><small>{in_html(words)}</small></span>"
        for tex, value, words, colour in parts
    )


def verdict(sentence: str, *numbers: tuple[str, str] | tuple[str, str, str]) -> str:
    """For a note whose look is "verdict": HTML, then (label, value, maybe a colour) a number."""
    tiles = "".join(
        f'<span style="--mark:{colour[0] if colour else "transparent"}">'
        f"<b>{in_html(value)}</b><small>{in_html(label)}</small></span>"
        for label, value, *colour in numbers
    )
    return f"<p>{sentence}</p><div>{tiles}</div>"


def link(label: str, query: str) -> str:
    """An anchor that opens another setting, such as `scenario.to_link()`, in either host."""
    return f'<a href="?{in_html(query)}" data-go="{in_html(query)}">{in_html(label)}</a>'


@remembered
def markdown(text: str) -> str:
    """Markdown with $maths$. HTML stays text, and there are no images, so nothing is fetched."""
    from markdown_it import MarkdownIt
    from mdit_py_plugins.dollarmath import dollarmath_plugin

    def typeset(tex: str, options: dict[str, Any]) -> str:
        return maths(tex, options["display_mode"])

    reader = MarkdownIt("js-default").disable("image")
    strict = {"allow_labels": False, "allow_space": False, "allow_digits": False}  # "$5" is money
    reader.use(dollarmath_plugin, renderer=typeset, double_inline=True, **strict)
    return reader.render(text)
