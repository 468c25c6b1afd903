"""The dashboard's entry point: `streamlit run app.py`."""

import streamlit as st

from pages.ui import server, shell


def main() -> None:
    shell.prepare()
    st.navigation(
        [
            st.Page("pages/home.py", title="Home", default=True),
            st.Page("pages/correction.py", title="Correction"),
            st.Page("pages/tournaments.py", title="Tournaments"),
            st.Page("pages/forests.py", title="Forests"),
            st.Page("pages/your_data.py", title="Your data"),
        ],
        position="top",
    ).run()


app = st.App(main, routes=server.ROUTES, lifespan=server.lifespan)
