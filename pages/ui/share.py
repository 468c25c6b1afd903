"""Passing a scenario on: its link, and its file."""

from typing import Any

import streamlit as st

from lrcore.links import Opened
from pages.ui.state import Setting


def show(setting: Setting[Any]) -> None:
    st.caption("The address bar always holds this exact setting. Uploaded data is never in it.")
    st.code(f"{st.context.url or ''}?{setting.value.to_link()}", language=None)
    key = setting.key("file")

    def load() -> None:
        if upload := st.session_state[key]:
            try:
                setting.open(setting.kind.from_json(upload.getvalue()))
            except ValueError as error:
                setting.open(Opened(setting.value, [f"The file was not opened: {error}."]))

    left, right = st.columns([1, 3], vertical_alignment="center")
    name = f"{setting.kind.view}.json"
    left.download_button("Save scenario", setting.value.to_json(), name, on_click="ignore")
    right.file_uploader("Open a scenario", "json", key=key, on_change=load, max_upload_size=1)
