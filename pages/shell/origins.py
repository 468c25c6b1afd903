"""Which pages may open a websocket.

Streamlit checks this too, but before it refuses a page it asks an outside service for this
machine's address. So we refuse first, and let through only what it takes without asking.
"""

from urllib.parse import urlsplit

from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocket, WebSocketClose
from streamlit import get_option


def guarded(app: ASGIApp) -> ASGIApp:
    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        is_refused = scope["type"] == "websocket" and not _is_allowed(
            WebSocket(scope, receive, send)
        )
        await (WebSocketClose() if is_refused else app)(scope, receive, send)

    return serve


def _is_allowed(socket: WebSocket) -> bool:
    if "origin" not in socket.headers or not get_option("server.enableCORS"):
        return True  # it is no browser's page, or the check has been turned off
    origin = urlsplit(socket.headers["origin"])
    named = [
        "localhost",
        get_option("browser.serverAddress"),
        *get_option("server.corsAllowedOrigins"),
    ]
    hosts = [urlsplit(each if "//" in each else f"//{each}").hostname for each in named]
    return origin.netloc == socket.headers.get("host") or origin.hostname in hosts
