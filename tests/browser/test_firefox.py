"""A drag on each page in Firefox, in both hosts. Playwright cannot drive a stock Firefox."""

import json
import subprocess
import time
from contextlib import ExitStack

import pytest
from websockets.sync.client import connect

from benchmarks.site import file_server
from tests.browser.published import DRAGS, PATH, needed, web_root
from tests.pages.tab import Tab

# With no name service and no proxy, Firefox reaches nothing but our loopback servers.
PREFERENCES = {"network.dns.disabled": True, "network.proxy.type": 0}
SETTLED = "document.querySelector('.lr-board[data-view]:not([data-busy]) .lr-plot svg')"
FOLLOW = """(query) => {
    const link = document.querySelector(".lr-board").appendChild(document.createElement("a"));
    link.dataset.go = query;
    link.click();
    link.remove();
}"""
PICTURE = "[...document.querySelectorAll('.lr-stage svg')].map((svg) => svg.innerHTML).join()"


class Firefox:
    """The little of WebDriver BiDi that a drag needs."""

    def __init__(self, socket):
        self.socket, self.errors = socket, []
        self.call("session.new", capabilities={})
        self.call("session.subscribe", events=["log.entryAdded"])
        self.tab = self.call("browsingContext.create", type="tab")["context"]
        size = {"width": 1280, "height": 720}
        self.call("browsingContext.setViewport", context=self.tab, viewport=size)

    def call(self, method, **params):
        self.socket.send(json.dumps({"id": 1, "method": method, "params": params}))
        while (told := json.loads(self.socket.recv(120)))["type"] == "event":
            if told["params"]["level"] == "error":
                self.errors.append(told["params"]["text"])
        assert told["type"] == "success", told
        return told["result"]

    def open(self, url):
        self.call("browsingContext.navigate", context=self.tab, url=url, wait="complete")

    def value(self, script):
        asked = {"expression": f"JSON.stringify({script})", "target": {"context": self.tab}}
        told = self.call("script.evaluate", awaitPromise=False, **asked)
        assert told["type"] == "success", told
        return json.loads(told["result"]["value"])

    def until(self, script):
        deadline = time.monotonic() + 60
        while not self.value(f"Boolean({script})"):
            assert time.monotonic() < deadline, (script, self.errors)
            time.sleep(0.05)

    def mouse(self, *actions):
        source = {"type": "pointer", "id": "mouse", "actions": actions}
        self.call("input.performActions", context=self.tab, actions=[source])


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    profile = tmp_path_factory.mktemp("firefox")
    lines = (f'user_pref("{name}", {json.dumps(x)});\n' for name, x in PREFERENCES.items())
    (profile / "user.js").write_text("".join(lines))
    command = [needed("firefox-esr"), "--headless", "--no-remote", "--profile", profile]
    command += ["--remote-debugging-port=0", "about:blank"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        try:
            url = next(x for x in process.stderr if b"BiDi listening" in x).split()[-1].decode()
            process.stderr.close()
            with connect(f"{url}/session", proxy=None, max_size=None) as socket:
                yield Firefox(socket)
        finally:
            process.terminate()


@pytest.fixture(scope="module", params=["dashboard", "site"])
def show(request, tmp_path_factory, firefox):
    """Opens a view. One page serves for all, since a load takes seconds."""
    with ExitStack() as stack:
        if request.param == "site":
            firefox.open(stack.enter_context(file_server(web_root(tmp_path_factory))) + PATH)
        else:
            firefox.open(request.getfixturevalue("server"))
        firefox.until(SETTLED)

        def follow(view):
            firefox.value(f"({FOLLOW})('view={view}') ?? null")
            firefox.until(f"{SETTLED} && location.search.includes('view={view}') && isAtRest()")
            firefox.until(
                f"{SETTLED} && !document.querySelector('[data-test-script-state=running]')"
            )

        yield follow
        firefox.open("about:blank")


@pytest.mark.parametrize(("view", "name"), DRAGS.items())
def test_a_drag_changes_the_picture_and_gives_the_cores_numbers(firefox, show, view, name):
    show(view)
    picture, link = firefox.value(f"[{PICTURE}, location.search]")
    box = firefox.value(
        "[...document.querySelectorAll('.lr-handle, .lr-slider input')].find((each) =>"
        f" (each.ariaLabel ?? each.labels[0].textContent) === '{name}').getBoundingClientRect()"
    )
    x, y = round(box["x"] + box["width"] / 2), round(box["y"] + box["height"] / 2)
    moves = [{"type": "pointerMove", "x": x + 28 * n, "y": y - 2 * n} for n in range(4)]
    firefox.mouse(moves[0], {"type": "pointerDown", "button": 0}, *moves[1:])
    firefox.until(f"{PICTURE} !== {json.dumps(picture)}")
    firefox.mouse({"type": "pointerUp", "button": 0})
    firefox.until(f"{SETTLED} && location.search !== {json.dumps(link)} && isAtRest()")

    native = Tab(firefox.value("location.search.slice(1)")).html("verdict")
    parsed = f"new DOMParser().parseFromString({json.dumps(native)}, 'text/html').body"
    shown = firefox.value("document.querySelector('.lr-verdict').textContent")
    assert shown == firefox.value(f"{parsed}.textContent")
    assert not firefox.errors
