"""The route on which a tab sends a file. It goes straight to memory, and only that tab holds it."""

import secrets
from urllib.parse import unquote

from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from streamlit import get_option

from pages.shell import tabs
from pages.shell.socket import KEY


def most_bytes() -> int:
    return get_option("server.maxUploadSize") << 20


async def receive(request: Request) -> Response:
    """The headers hold the socket's key, the tab's token, and the file's slot and name."""
    key, tab, slot, name = (
        unquote(request.headers.get(f"lrcore-{each}", ""))
        for each in ("key", "tab", "slot", "name")
    )
    if not secrets.compare_digest(key.encode(), KEY.encode()) or slot not in ("first", "second"):
        return Response(status_code=403)
    content = bytearray()
    try:
        async for part in request.stream():
            content += part
            if len(content) > most_bytes():
                return Response(status_code=413)
    except ClientDisconnect:
        return Response(status_code=400)
    tabs.tab(tab).arrived.append((slot, name or "upload", bytes(content)))
    return Response(status_code=204)
