"""What each browser tab has uploaded. It is never on disk, in a link or in Streamlit's state.

It outlasts a reload. It goes when it is replaced or forgotten, two minutes after the tab closes, or
after an hour unused.
"""

import secrets
import time
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from pages.boards.kit import cache

CLOSED_SECONDS = 120
IDLE_SECONDS = 3600


@dataclass
class Tab:
    upload: cache.Upload | None = None  # what the boards see
    files: dict[str, Any] = field(default_factory=dict)  # what /your_data keeps between its runs
    arrived: list[tuple[str, str, bytes]] = field(default_factory=list)  # slot, name and content
    revision: int = 0  # tells the browser to ask for its board again
    sockets: int = 0
    used: float = field(default_factory=time.monotonic)

    def offer(self, upload: cache.Upload | None) -> None:
        if upload is not self.upload:
            if self.upload:
                cache.forget(self.upload)
            self.upload = upload
            self.revision += 1

    def forget(self) -> None:
        self.offer(None)
        self.files = {}


_TABS: dict[str, Tab] = {}


def token() -> str:
    """The secret that names the tab whose page is running."""
    return st.session_state.setdefault("tab", secrets.token_urlsafe())


def adopt(name: object) -> None:
    """A reload starts a new session of Streamlit's, and the browser then says which tab it is."""
    if isinstance(name, str):
        st.session_state["tab"] = name


def tab(name: str) -> Tab:
    """Asking for a tab is a use of it."""
    found = _TABS.setdefault(name, Tab())
    found.used = time.monotonic()
    return found


def expire(now: float) -> None:
    for name, each in list(_TABS.items()):
        if now > each.used + (IDLE_SECONDS if each.sockets else CLOSED_SECONDS):
            each.forget()
            each.arrived.clear()
            if not each.sockets:
                del _TABS[name]
