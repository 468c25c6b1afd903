"""Numbers as people read them, and users' text kept as text."""

import html
import re


def in_markdown(text: object) -> str:
    """A code span, for alerts, captions, labels and anything else that reads Markdown."""
    line = " ".join(str(text).split())
    fence = "`" * (1 + max(map(len, re.findall("`+", line)), default=0))
    return f"{fence} {line} {fence}"


def in_html(text: object) -> str:
    """For Plotly's text and the body of a live note; never for an attribute or a template."""
    return html.escape(str(text), quote=False)


def number(value: float, sign: bool = False) -> str:
    """Three decimals where that is readable, with a true minus sign."""
    value = 0.0 if abs(value) < 1e-12 else value
    style = ".3f" if value == 0 or 1e-3 <= abs(value) < 1e4 else ".2e"
    return format(value, f"+{style}" if sign and value else style).replace("-", "−")


def percent(share: float) -> str:
    if 0 < share < 1e-5:
        return f"{share:.1e}".replace("-", "−")
    return f"{100 * share:.2g}%" if share < 1e-3 else f"{share:.2%}"
