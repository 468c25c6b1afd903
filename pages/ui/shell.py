"""The frame around every page."""

import streamlit as st

from pages.ui import own_data
from pages.ui.server import ASSETS

_STYLE = f"<style>{(ASSETS / 'page.css').read_text(encoding='utf-8')}</style>"
_ICON = (ASSETS / "icon.svg").read_text(encoding="utf-8")


def prepare() -> None:
    st.set_page_config(layout="wide", page_icon=_ICON)
    st.html(_STYLE)
    own_data.expire()
