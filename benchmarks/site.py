"""A published site: its size, its start and its drags. The tests serve it in the same way."""

import gzip
import shutil
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from statistics import median

from playwright.sync_api import Browser, Page

from benchmarks import drags
from benchmarks.browser import CHROMIUM, chromium, serve
from benchmarks.controls import SCREENS, controls, probed
from benchmarks.harness import Cost, Result, faster, skipped, within
from pages.site.publish import publish
from pages.site.runtime import runtime

_VISITS = 3
_FIRST_CHART = """new MutationObserver((_, observer) => {
  if (!document.querySelector(".lr-plot svg")) return;
  observer.disconnect();
  requestAnimationFrame(() => setTimeout(() => performance.mark("chart")));
}).observe(document, {subtree: true, childList: true})"""
_BARE = """<script>
new Worker("bare.js", {type: "module"}).onmessage = () => performance.mark("python");
</script>"""
_BARE_WORKER = 'import {loadPyodide} from "./pyodide.mjs"; await loadPyodide(); postMessage(0);'


def run(data: Path | None) -> Iterator[Result]:
    if not (CHROMIUM and shutil.which("node")):
        yield skipped("the published site", "it needs chromium and node on PATH")
        return
    with (
        tempfile.TemporaryDirectory() as name,
        file_server(Path(name)) as url,
        chromium() as browser,
    ):
        site, bare = Path(name, "site"), Path(name, "bare")
        publish(site)
        size = gzipped_size(site) / 1e6
        yield Result("the site, gzipped", f"{size:.1f} MB", target="≤ 16 MB", met=size <= 16)

        with serve() as server:
            for view in ("correction", "forests"):
                urls = f"{url}/site/?view={view}", f"{server.url}/{view}"
                ours, theirs = _visits(browser, "chart", *urls)
                yield faster(f"first chart, {view}", ours, "a running dashboard", theirs, 2)

        shutil.copytree(runtime() / "pyodide", bare)
        (bare / "index.html").write_text(_BARE)
        (bare / "bare.js").write_text(_BARE_WORKER)
        ours, theirs = _visits(browser, "python", f"{url}/site/?view=correction", f"{url}/bare/")
        yield within("Python ready", ours, "bare Pyodide", theirs, 1.6)

        with probed(browser, f"{url}/site/") as page:
            python_ready(page)
            found = [x for screen in SCREENS["opening"] for x in controls(screen)]
            rates = sorted((drags.rate(page, x), str(x)) for x in found if drags.draggable(x))
        yield _rate(f"opening drags: median of {len(rates)}", rates[len(rates) // 2][0])
        yield _rate(f"opening drags: worst, {rates[0][1]}", rates[0][0])
        yield from (_rate(title, rate)._replace(detail=True) for rate, title in rates)


def gzipped_size(folder: Path) -> int:
    return sum(len(gzip.compress(x.read_bytes(), 6)) for x in folder.rglob("*") if x.is_file())


def _visits(browser: Browser, mark: str, *urls: str) -> list[Cost]:
    """Each address's median time to a mark, in turns, and always with an empty cache."""
    times: dict[str, list[float]] = {url: [] for url in urls}
    for url in urls * _VISITS:
        with browser.new_page(viewport={"width": 1280, "height": 720}) as page:
            page.add_init_script(_FIRST_CHART)
            page.goto(url)
            times[url].append(_marked(page, mark))
    return [Cost(median(each)) for each in times.values()]


def _rate(name: str, rate: float) -> Result:
    return Result(name, f"{rate:.0f} updates a second", target="≥ 15", met=rate >= 15)


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass

    def handle(self) -> None:
        with suppress(ConnectionError):  # a page was closed in mid download
            super().handle()


@contextmanager
def file_server(root: Path, handler: type[Quiet] = Quiet) -> Iterator[str]:
    """Python's plain one, on a free loopback port: no compression, and no special headers."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(handler, directory=str(root))) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def python_ready(page: Page) -> None:
    _marked(page, "python")


def _marked(page: Page, mark: str) -> float:
    """Wait for a mark, and give the seconds from the page's first request."""
    found = f"performance.getEntriesByName('{mark}')[0]?.startTime"
    return page.wait_for_function(found, timeout=120_000, polling=100).json_value() / 1000
