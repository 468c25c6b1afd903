"""Exported scripts: Python that gives a result again."""

import ast
from importlib.util import find_spec
from typing import Any

_LIBRARIES = {
    "np": "import numpy as np",
    "pd": "import pandas as pd",
    "lrcore": "import lrcore",
}


def script(*lines: str) -> str:
    """The lines, under the imports that they need.

    They may use `np`, `pd`, `lrcore`, and any of its modules by name, as in `offsets.OffsetStudy`.
    """
    body = "\n".join(lines)
    names = [node for node in ast.walk(ast.parse(body)) if isinstance(node, ast.Name)]
    assigned = {name.id for name in names if isinstance(name.ctx, ast.Store)}
    needed = {name.id for name in names} - assigned

    imports = [line for name, line in _LIBRARIES.items() if name in needed]
    modules = sorted(name for name in needed if find_spec(f"lrcore.{name}"))
    if modules:
        imports.append(f"from lrcore import {', '.join(modules)}")
    return "\n".join([*imports, "", body, ""])


def call(function: str, *arguments: Any, **keywords: Any) -> str:
    """A call with these values written out in full, so that users' text stays text."""
    written = [_literal(value) for value in arguments]
    written += [f"{name}={_literal(value)}" for name, value in keywords.items()]
    return f"{function}({', '.join(written)})"


class Variable(str):
    """An argument of `call` that names one of the script's own variables."""

    def __repr__(self) -> str:
        return str(self)


def _literal(value: Any) -> str:
    return repr(value.tolist() if hasattr(value, "tolist") else value)
