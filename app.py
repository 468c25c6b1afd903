"""The dashboard's entry point: `streamlit run app.py`."""

import streamlit as st
from starlette.middleware import Middleware

from pages.boards import PAGES
from pages.shell import live, origins, server


def main() -> None:
    live.prepare()
    pages = [
        st.Page(f"pages/{path or 'home'}.py", title=page.title, default=not path)
        for path, page in PAGES.items()
    ]
    st.navigation(pages, position="top").run()


app = st.App(
    main, routes=server.ROUTES, middleware=[Middleware(origins.guarded)], lifespan=server.lifespan
)
