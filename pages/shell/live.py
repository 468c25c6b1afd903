"""The live component in Streamlit. It gives the stage a place; the stage then asks the socket."""

import streamlit as st

from pages import ASSETS
from pages.boards import PATHS
from pages.shell import tabs
from pages.shell.socket import KEY

_STYLE = f"<style>{(ASSETS / 'page.css').read_text('utf-8')}</style>"
_ICON = (ASSETS / "icon.svg").read_text("utf-8")
_LOADER = """
const host = await import(new URL("lrcore-assets/dashboard.js", document.baseURI));
export default host.mount;
"""


def prepare() -> None:
    st.set_page_config(layout="wide", page_icon=_ICON)
    st.html(_STYLE)


def show(view: str) -> None:
    """The page's stage, which opens on `view` unless the address says otherwise."""
    name = tabs.token()
    tab = tabs.tab(name)
    data = {"view": view, "paths": PATHS, "key": KEY, "tab": name}
    mount = st.components.v2.component("lrcore_live", js=_LOADER, isolate_styles=False)
    mount(
        key="live",
        data=data | {"revision": tab.revision, "uploaded": tab.upload is not None},
        on_tab_change=lambda: tabs.adopt(st.session_state["live"].get("tab")),
    )
