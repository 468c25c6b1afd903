"""Upload a table of features or of scores, and get held-out errors and predictions."""

import streamlit as st

from pages.ui import own_data
from pages.views import desk, own_features, own_scores, own_welcome

st.title("Your data", anchor=False)
own_data.hide_table_downloads()
controls, results = st.columns([1, 2.6], gap="large")

with controls:
    current = desk.pick()
with results:
    if current is None:
        with st.container():
            own_welcome.show()
    elif current.table is None:
        desk.refuse(current.problem)

if current is not None and current.table is not None:
    with controls:
        holds = current.choice("holds", "The columns hold", desk.HOLDS, widget=st.radio)
    view = own_scores if holds == "scores" else own_features
    try:
        view.show(current, current.table, controls, results)
    except ValueError as error:
        with results:
            desk.refuse(str(error))
            desk.preview(current.table.frame(head=desk.PREVIEW_ROWS))
