"""Updates a second while each slider and handle of a first screen is dragged over new values."""

from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import Page

from benchmarks.browser import CHROMIUM, chromium, settle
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
from benchmarks.harness import Result, skipped

_RATES = {"opening": 30, "largest": 15}
_MOVES = 30

# One move a frame, one way only: the way back would be answered from the cache.
_DRAG = """async (control, [moves, by]) => {
  const {x, y, width, height} = control.getBoundingClientRect();
  for (let move = 1; move <= moves; move++) {
    await new Promise(requestAnimationFrame);
    if (control.stepUp) control.stepUp(by);
    const to = {clientX: x + width / 2 + 2 * move, clientY: y + height / 2 + move};
    control.dispatchEvent(new PointerEvent(control.stepUp ? "input" : "pointermove", to));
  }
}"""


def run(data: Path | None) -> Iterator[Result]:
    if not CHROMIUM:
        yield skipped("drags", "no chromium on PATH")
        return
    with chromium() as browser, running() as server, probed(browser, server.url) as page:
        for size, screens in SCREENS.items():
            dragged = [x for screen in screens for x in controls(screen) if draggable(x)]
            rates = sorted((rate(page, control), str(control)) for control in dragged)
            title, least = f"drags, {size} settings", _RATES[size]
            yield _row(f"{title}: median of {len(rates)}", rates[len(rates) // 2][0], least)
            yield _row(f"{title}: worst, {rates[0][1]}", rates[0][0], least)
            yield from (_row(name, found, least)._replace(detail=True) for found, name in rates)


def draggable(control: Control) -> bool:
    return control.kind == "Handle" or (control.kind == "Slider" and len(control.steps) > 2)


def rate(page: Page, control: Control) -> float:
    """From the first move to the paint of the last, so the frame rate of 60 is never reached."""
    show(page, control.screen)
    found = control.find(page)
    if control.kind == "Slider":
        found.dispatch_event("pointerdown")
        moves = [min(len(control.steps), _MOVES), control.steps.step]
    else:
        found.hover(force=True)
        page.mouse.down()
        moves = [_MOVES, 1]
    settle(page)
    start_clock(page)
    found.evaluate(_DRAG, moves)
    page.wait_for_selector(".lr-board:not([data-busy=now])")
    page.wait_for_timeout(100)
    times = paints(page)
    found.dispatch_event("pointerup")
    page.mouse.up()
    return len(times) / times[-1]


def _row(name: str, found: float, least: int) -> Result:
    return Result(name, f"{found:.0f} updates a second", target=f"≥ {least}", met=found >= least)
