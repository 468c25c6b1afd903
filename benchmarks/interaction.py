"""Input to paint for every control on a first screen, beside `st.slider` and `st.plotly_chart`.

The baseline of a screen is Streamlit's median over settings that its controls led to.
"""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median
from typing import NamedTuple

from playwright.sync_api import Browser, Page

from benchmarks import plain_page
from benchmarks.browser import CHROMIUM, chromium, serve, settle
from benchmarks.controls import (
    SCREENS,
    Control,
    controls,
    paints,
    probed,
    running,
    show,
    start_clock,
)
from benchmarks.harness import Cost, Result, faster, skipped

_TIMES = {"opening": 10, "largest": 5}
_PRESSES = 2
_PEER = "st.slider and st.plotly_chart"


class Timed(NamedTuple):
    """`first` ends with the first paint, and `whole` with the last of the slow parts."""

    name: str
    screen: str
    first: float
    whole: float
    link: str


def run(data: Path | None) -> Iterator[Result]:
    if not CHROMIUM:
        yield skipped("input to paint", "no chromium on PATH")
        return
    with chromium() as browser:
        with running() as server, probed(browser, server.url) as page:
            timed = {
                size: [each for screen in screens for each in _ours(page, screen, size)]
                for size, screens in SCREENS.items()
            }
        for size, found in timed.items():
            usual = _streamlits(browser, found)
            yield from _rows(size, found, usual)


def _rows(size: str, found: list[Timed], usual: dict[str, float]) -> Iterator[Result]:
    def row(name: str, each: Timed) -> Result:
        theirs = Cost(usual.get(each.screen) or median(usual.values()))
        return faster(name, Cost(each.first), _PEER, theirs, _TIMES[size])

    rows = {each: row(each.name, each)._replace(detail=True) for each in found}
    ranked = sorted(found, key=lambda x: x.first / (usual.get(x.screen) or median(usual.values())))
    title, met = f"input to paint, {size} settings", sum(bool(x.met) for x in rows.values())
    yield row(f"{title}: median of {len(found)} ({met} on target)", ranked[len(found) // 2])
    yield row(f"{title}: worst, {ranked[-1].name}", ranked[-1])
    slowest = max(found, key=lambda each: each.whole)
    yield Result(f"longest until the slow parts are in: {slowest.name}", str(Cost(slowest.whole)))
    yield from (rows[each] for each in reversed(ranked))


def _ours(page: Page, screen: str, size: str) -> Iterator[Timed]:
    """Lessons are timed once, from the home page. The largest settings keep their example."""
    in_tools = False  # one tool replaces another, on the same setting
    for control in controls(screen):
        is_lesson = "lesson" in (control.name, control.spec.get("event"))
        if control.name == "present" or (is_lesson and screen != "view=home"):
            continue
        if size == "largest" and control.name in ("source", "view"):
            continue
        for name, actions in _actions(page, control):
            if not in_tools:
                show(page, screen)
            in_tools = control.spec.get("event") == "tool"
            times = []
            for act in actions:
                start_clock(page)
                act()
                paints(page)
                settle(page)
                times.append(paints(page))
            first, whole = (median(each[end] for each in times) for end in (0, -1))
            yield Timed(name, screen, first, whole, page.evaluate("location.search.slice(1)"))


def _actions(page: Page, control: Control) -> Iterator[tuple[str, list[Callable[[], object]]]]:
    """Each option of a choice counts as a control."""
    found, spec = control.find(page), control.spec
    if control.kind == "Button":
        yield str(control), [found.click]
    elif control.kind == "Choice":
        for index, (value, title) in enumerate(spec["options"]):
            menu = partial(found.locator("select").select_option, index=index)
            tab = found.locator("button").nth(index).click
            if value != spec["value"]:
                yield f"“{title}” of {control}", [menu if spec["look"] == "menu" else tab]
    elif control.kind == "Slider":
        key = "ArrowRight" if control.steps.step > 0 else "ArrowLeft"
        yield str(control), [partial(found.press, key)] * min(_PRESSES, len(control.steps))
    else:
        yield str(control), [partial(found.press, "ArrowRight")] * _PRESSES


def _streamlits(browser: Browser, found: list[Timed]) -> dict[str, float]:
    """By screen. The first of its steps only brings the screen's charts, and is not timed."""
    steps = []
    for screen in dict.fromkeys(each.screen for each in found):
        view = screen.partition("&")[0]
        links = [x.link for x in found if x.screen == screen and f"{view}&" in x.link]
        steps += [(screen, link) for link in [x for x in links if "tool=" not in x][:5]]
    app = plain_page.stepping(["v=2&view=home", *(link for _, link in steps)])
    times: dict[str, list[float]] = {}
    with (
        plain_page.written(app) as path,
        serve(path) as server,
        probed(browser, server.url) as page,
    ):
        for screen, _ in steps:
            start_clock(page)
            page.get_by_role("slider").press("ArrowRight")
            page.wait_for_function(_CALM, polling=100)
            if page.get_by_test_id("stException").count():
                raise RuntimeError(f"the baseline for {screen} failed")
            last = page.evaluate("probe.paints.at(-1) - probe.input")
            times.setdefault(screen, []).append(last / 1000)
    drawn = {screen: [x for x in each[1:] if x > 0] for screen, each in times.items()}
    return {screen: median(each) for screen, each in drawn.items() if each}


# A setting that leaves the charts in sight as they are paints nothing.
_CALM = """() => !document.querySelector('[data-test-script-state="running"]')
    && performance.now() > (probe.paints.length ? probe.paints.at(-1) + 400 : probe.input + 3e3)"""
