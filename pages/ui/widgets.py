"""Ordinary widgets that more than one page uses."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import streamlit as st

from lrcore.scenarios import MOST_SEED
from pages.ui.state import Setting

OWN = "Your table"
Files = dict[str, tuple[str, Callable[[], bytes]]]  # by label: a name, and how to make it


def steps(low: float, high: float, step: float) -> list[float]:
    """The stops of an even slider."""
    return (np.arange(low, high + step / 2, step).round(6) + 0.0).tolist()


def choose(setting: Setting[Any], field: str, label: str, titles: Mapping[Any, str]) -> None:
    st.selectbox(label, titles, format_func=titles.__getitem__, **setting.bind(field))


def seed(setting: Setting[Any]) -> None:
    about = "The same seed always gives the same classes and samples."
    st.number_input("Seed", 0, MOST_SEED, help=about, width=200, **setting.bind("seed"))


def class_pair(setting: Setting[Any], classes: Sequence[str], names: str) -> None:
    """Pick two of a table's classes. Picking the other one's class swaps them."""
    if len(classes) <= 2 and {setting.value.first, setting.value.second} == {0, 1}:
        return

    def picker(name: str, field: str, other: str) -> None:
        now, theirs = getattr(setting.value, field), getattr(setting.value, other)

        def pick(new: int) -> None:
            setting.update(**{field: new, other: now if new == theirs else theirs})

        control = setting.control(field, now if now < len(classes) else None, pick)
        st.selectbox(
            f"Class {name}", range(len(classes)), format_func=classes.__getitem__, **control
        )

    with st.container(horizontal=True):
        picker(names[0], "first", "second")
        picker(names[1], "second", "first")


def tools(setting: Setting[Any], panels: Mapping[str, Callable[[], None]]) -> None:
    """A row of folded panels. Only the open one runs."""
    opened = st.pills("More", panels, key=setting.key("tool"), label_visibility="collapsed")
    if opened:
        with st.container(border=True):
            try:
                panels[opened]()
            except ValueError as error:
                st.warning(f"Nothing to show: {error}.")


def glossary(meanings: Mapping[str, str]) -> None:
    st.markdown("\n".join(f"- `{symbol}`: {meaning}" for symbol, meaning in meanings.items()))


def exports(script: str | None, files: Files) -> None:
    """Downloads, by label, made only when asked for; and the script for the numbers on screen."""
    with st.container(horizontal=True):
        for label, (name, make) in files.items():
            st.download_button(label, make, name, on_click="ignore")
    if script:
        st.caption("Copy as Python: this script prints the numbers on screen.")
        st.code(script, language="python")
