"""A page's scenario in this browser tab: read from the link once, then kept in step with it."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

import streamlit as st

from lrcore.links import Opened, Scenario
from pages.ui import live, preview

S = TypeVar("S", bound=Scenario)


class Setting(Generic[S]):
    def __init__(self, kind: type[S]) -> None:
        self.kind, self.board = kind, f"{kind.view}-board"
        if kind.view not in st.session_state:
            ours = st.query_params.get("view", kind.view) == kind.view
            self.open(kind.from_link(st.query_params.to_dict() if ours else {}))
            # Left there, it would come back to a reconnecting tab in place of the current link.
            if st.query_params:
                st.query_params.clear()

    @property
    def value(self) -> S:
        return st.session_state[self.kind.view]

    def replace(self, scenario: S) -> None:
        self.open(Opened(scenario, []))

    def open(self, opened: Opened) -> None:
        st.session_state[self.kind.view], st.session_state[self.key("notices")] = opened

    def update(self, **changes: Any) -> None:
        self.apply(lambda scenario: scenario.changed(**changes))

    def apply(self, change: Callable[[S], S]) -> None:
        """An impossible change leaves the scenario as it was, with a notice."""
        try:
            self.replace(change(self.value))
        except ValueError as error:
            self.open(Opened(self.value, [f"Nothing was changed: {error}."]))

    def key(self, name: str) -> str:
        return f"{self.kind.view}.{name}"

    def bind(self, field: str) -> dict[str, Any]:
        """Arguments that tie a widget to a field: `st.toggle("Gate", **setting.bind("gated"))`."""
        return self.control(field, getattr(self.value, field), lambda v: self.update(**{field: v}))

    def control(self, name: str, shown: Any, on_change: Callable[[Any], None]) -> dict[str, Any]:
        """Arguments for a widget that shows `shown` and hands its new value to `on_change`."""
        key = self.key(name)
        st.session_state[key] = shown
        return {"key": key, "on_change": lambda: on_change(st.session_state[key])}

    def show_notices(self) -> None:
        """The place is always taken, so that what follows keeps its position on the page."""
        notices = st.session_state[self.key("notices")]
        place = st.empty()
        if notices:
            place.warning(" ".join(notices))

    def show_board(self, items: preview.Items, changed: preview.Changed) -> None:
        """The page's live board and its link. A scenario that has no picture ends the page.

        A change on the board reruns the board alone. The rest of the page follows on release,
        and only if it has something to show for it.
        """
        preview.VIEWS[self.kind.view] = preview.View(self.kind, items, changed)
        around = self._around()

        @st.fragment
        def board() -> None:
            dragged = live.dragged(self.board)
            if not dragged and self._around() != around:
                st.rerun()
            try:
                shown = items(self.value, dragged)
            except ValueError as error:
                st.warning(f"Nothing to show: {error}.")
                st.button("Start again", on_click=lambda: self.replace(self.kind()))
                st.stop()
            live.board(self.board, shown, receive, self.value.to_link())

        def receive(values: dict[str, Any]) -> None:
            self.apply(lambda scenario: changed(scenario, values))

        board()

    def _around(self) -> object:
        """What the page shows outside its board: the boxes above it, notices, an open tool."""
        named = [getattr(self.value, field, None) for field in ("source", "pair", "lesson")]
        tool = st.session_state.get(self.key("tool"))
        return named, st.session_state[self.key("notices")], tool and self.value

    def show_link(self) -> None:
        live.address(self.value.to_link())
