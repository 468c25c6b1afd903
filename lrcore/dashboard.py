"""Start the dashboard from wherever the package is installed."""

from lrcore.samples import APP_FOLDER


def serve(host: str = "127.0.0.1", port: int | None = None, browser: bool = True) -> None:
    """Run until interrupted. With no port, take 8501 or the next free one."""
    from streamlit.web import cli

    options = [f"--server.address={host}"]
    if port is not None:
        options.append(f"--server.port={port}")
    if not browser:
        options.append("--server.headless=true")
    cli.main(["run", str(APP_FOLDER / "app.py"), *options], prog_name="streamlit")
