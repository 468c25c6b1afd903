"""Ways to ask "what if": pin and compare, sweep a parameter, or type the classes."""

from collections.abc import Callable, Sequence
from itertools import cycle
from typing import Any, NamedTuple

import streamlit as st

from lrcore import typed
from lrcore.error import Models
from lrcore.gaussian import Gaussian
from lrcore.scenarios import MOST_TYPED, Pair
from pages.ui import live
from pages.ui.figures.base import figure, line
from pages.ui.state import Setting
from pages.ui.text import number, percent
from pages.ui.theme import Style


class Reading(NamedTuple):
    """A number that sums up a scenario. An error has the style of its curve in a sweep"""

    name: str
    value: float
    error: Style | None = None

    def __str__(self) -> str:
        if isinstance(self.value, int):
            return str(self.value)
        return percent(self.value) if self.error else number(self.value)


Readings = Callable[[Any], list[Reading]]


class Sweep(NamedTuple):
    values: Sequence[float]
    apply: Callable[[float], Any]  # the scenario at one value
    log: bool = False


def field_sweep(scenario: Any, field: str, values: Sequence[float], log: bool = False) -> Sweep:
    return Sweep(values, lambda value: scenario.changed(**{field: value}), log)


def pin(setting: Setting[Any]) -> None:
    now = setting.value
    st.caption("Pin this setting as A, then change anything: B is shown against it, by the charts.")
    with st.container(horizontal=True):
        st.button("Pin as A", on_click=lambda: setting.update(pinned=setting.value))
        if now.pinned:
            back = now.pinned.changed(pinned=now.pinned)
            st.button("Go back to A", on_click=lambda: setting.replace(back))
            st.button("Unpin", on_click=lambda: setting.update(pinned=None))


def comparison(scenario: Any, readings: Readings) -> list[live.Item]:
    return (
        [live.Note("comparison", comparison_table(scenario, readings))] if scenario.pinned else []
    )


def comparison_table(scenario: Any, readings: Readings) -> str:
    """The pinned setting A, the current setting B, and their difference."""
    before, now = readings(scenario.pinned), readings(scenario)
    gaps = [
        f"{100 * (b.value - a.value):+.2f} points".replace("-", "−")
        if b.error
        else number(b.value - a.value, sign=True)
        for a, b in zip(before, now, strict=True)
    ]
    head = "".join(f"<th>{reading.name}</th>" for reading in now)
    rows: dict[str, Sequence[Any]] = {"A, pinned": before, "B, now": now, "B − A": gaps}
    body = "".join(
        f"<tr><th>{title}</th>{''.join(f'<td>{cell}</td>' for cell in cells)}</tr>"
        for title, cells in rows.items()
    )
    return f'<table class="lr-wide"><tr><td></td>{head}</tr>{body}</table>'


def sweep(setting: Setting[Any], sweeps: dict[str, Sweep], readings: Readings) -> None:
    chosen = setting.value.sweep if setting.value.sweep in sweeps else next(iter(sweeps))
    control = setting.control("sweep", chosen, lambda name: setting.update(sweep=name))
    st.selectbox("Parameter to sweep", sweeps, width=360, **control)
    values, apply, log = sweeps[chosen]
    rows = [readings(apply(value)) for value in values]
    traces = [
        line(list(values), [each.value for each in series], series[0].error, series[0].name)
        for series in zip(*rows, strict=True)
        if series[0].error
    ]
    up = {"title": "Pr(err)", "tickformat": ".3~p", "rangemode": "tozero"}
    drawn = figure(traces, {"title": chosen, "type": "log" if log else "linear"}, up)
    about = "Everything else stays as it is now."
    live.charts("sweep", [live.Chart("sweep", "Errors over the sweep", drawn, 12, 300, about)])


def type_classes(setting: Setting[Any], classes: Models | None, names: str) -> None:
    """A form for two means and covariances. What was typed stays, whatever is wrong with it."""
    if classes is None or classes[0].dim > MOST_TYPED:
        classes = (Gaussian([0, 0], [[1, 0.5], [0.5, 1]]), Gaussian([1, 0], [[1, 0], [0, 1]]))
    start = [typed.write_rows(part) for each in classes for part in (each.mean, each.cov)]
    keys = [setting.key(f"typed.{hash(tuple(start))}.{box}") for box in range(4)]
    problem = setting.key("typed.problem")

    def use() -> None:
        texts, read = [st.session_state[key] for key in keys], []
        try:
            for name, mean, cov in zip(names, texts[::2], texts[1::2], strict=True):
                where = f"Class {name}"
                read.append(typed.read_gaussian(mean, cov))
            where = "The two classes"
            if max(each.dim for each in read) > MOST_TYPED:
                raise ValueError(f"at most {MOST_TYPED} variables can be typed")
            setting.replace(setting.value.changed(source="given", pair=Pair.values(*read)))
        except ValueError as error:
            st.session_state[problem] = f"{where}: {error}."

    with st.form(setting.key("typed"), border=False):
        st.caption("Spaces or commas between numbers, one row a line. Spreadsheet cells paste too.")
        left, right = st.columns(2)
        labels = [f"{part} of class {name}" for name in names for part in ("Mean", "Covariance")]
        for column, label, text, key, height in zip(
            (left, left, right, right), labels, start, keys, cycle((68, 150)), strict=False
        ):
            column.text_area(label, text, height, max_chars=20_000, key=key)
        st.form_submit_button("Use these classes", on_click=use)
    if problem in st.session_state:
        st.error(st.session_state.pop(problem))
