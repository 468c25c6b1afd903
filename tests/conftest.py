import pytest

from lrcore.samples import APP_FOLDER


@pytest.fixture
def open_page(tmp_path):
    """Run a page without a browser: `open_page("forests", k="3")` gives Streamlit's AppTest."""
    from streamlit.testing.v1 import AppTest

    def run(name, state=None, **query):
        driver = tmp_path / "driver.py"
        page = str(APP_FOLDER / "pages" / f"{name}.py")
        driver.write_text(f"import streamlit as st\nst.navigation([st.Page({page!r})]).run()\n")
        app = AppTest.from_file(str(driver), default_timeout=120)
        app.query_params.update(query)
        for key, value in (state or {}).items():
            app.session_state[key] = value
        app.run()
        assert not app.exception
        return app

    return run
