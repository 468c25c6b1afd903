"""Random sequences of mixed actions. After each, the screen, the link and the exports must equal
those of a model that has no browser, no server and no history of its own."""

import html
import json
import random
import re
from urllib.parse import urlsplit

import pytest

from lrcore import samples
from pages.boards import PAGES, PATHS
from pages.boards.kit.cache import Upload
from tests.browser import actions as do
from tests.pages.tab import Tab

TABLES = ["glass", "breast_cancer"]  # their target is plain, so no question is asked


def words(markup):
    return "".join(html.unescape(re.sub("<[^>]*>", "", markup)).split())


def unstamped(text):
    """The model's upload is its own copy, with another stamp."""
    return re.sub(r"(upload\W+(?:22\W+22)?)[0-9a-f]{8}", r"\1", text)


class Player:
    def __init__(self, page, view, seed):
        self.page, self.model, self.rng = page, Tab(f"view={view}"), random.Random(seed)
        self.history, self.saved, self.uploads = [], self.model.scenario.to_json(), 0
        self.gesture = ""

    def pick(self, kind, fits=lambda item: True):
        shown = self.model.regions["side"] + self.model.regions["stage"]
        items = [self.model.items[name] for name in shown]
        found = [each for each in items if each["kind"] == kind and fits(each)]
        return self.rng.choice(found) if found else None

    def step(self, event, value):
        """A discrete event, which Back undoes."""
        before = self.model.link
        if self.model.send(event, value).link != before:
            self.history.append(before)
        self.gesture = ""
        do.rest(self.page)

    def move(self, name, value):
        """Back undoes all the moves of one slider or handle, up to its release."""
        before = self.model.link
        if self.model.slide(name, value).link != before and self.gesture != name:
            self.history.append(before)
            self.gesture = name

    def press(self, name):
        do.item(self.page, name).click()
        spec = self.model.items[name]
        self.step(spec["event"] or name, spec["value"])

    def tool(self, name):
        if "tools" in self.model.items and not self.model.items["tools"]["pressed"]:
            self.press("tools")
        if f"tool-{name}" in self.model.items and self.model.scenario.tool != name:
            self.press(f"tool-{name}")
        return self.model.scenario.tool == name

    def follow_slider(self, spec):
        index = self.page.locator(f"#lr-{spec['name']}").evaluate(
            "(input) => Math.round((input.value - input.min) / input.step)"
        )
        self.move(spec["name"], spec["stops"][index])

    def slide(self):
        if spec := self.pick("Slider"):
            control = self.page.locator(f"#lr-{spec['name']}")
            control.focus()
            control.press("End" if spec["value"] == spec["stops"][0] else "Home")
            self.follow_slider(spec)
            do.rest(self.page)
            self.move(spec["name"], self.drag_slider(spec, control))
            self.gesture = ""

    def drag_slider(self, spec, control):
        do.hold(self.page, control, self.rng.randint(-50, -5), 0)
        index = control.evaluate("(input) => Math.round((input.value - input.min) / input.step)")
        do.release(self.page)
        return spec["stops"][index]

    def drag(self):
        """Only the browser knows where its pixels are, so the model hears what it sent."""
        knobs = self.page.locator(".lr-stage .lr-handle:visible").all()
        if knobs:
            SENT.clear()
            do.hold(self.page, self.rng.choice(knobs), *self.rng.sample(range(-40, 40), 2))
            do.release(self.page)
            for name, value in SENT:
                self.move(name, value)
            self.gesture = ""

    def choose(self, spec=None):
        if spec := spec or self.pick("Choice", lambda item: item["look"] == "menu"):
            others = [n for n, (value, _) in enumerate(spec["options"]) if value != spec["value"]]
            own = [n for n in others if spec["options"][n][1] == "Your table"]
            index = self.rng.choice(own or others)
            do.item(self.page, spec["name"]).locator("select").select_option(index=index)
            self.step(spec["name"], spec["options"][index][0])

    def click(self):
        if spec := self.pick("Button", lambda item: not item["disabled"]):
            self.press(spec["name"])

    def lesson(self):
        self.choose(self.model.items["lesson"])

    def type(self):
        if self.tool("type"):
            texts = [f"0 {self.rng.randint(0, 2)}", "2 1\n1 2", "1 0", "1 0\n0 1"]
            texts[1] = self.rng.choice([texts[1], "a typo"])
            for area, text in zip(self.page.locator(".lr-form textarea").all(), texts, strict=True):
                area.fill(text)
            do.button(self.page, "Use these classes").click()
            self.step("typed", texts)

    def pin(self):
        if self.tool("pin"):
            self.press("back" if self.model.scenario.pinned and self.rng.random() < 0.7 else "pin")

    def play(self):
        if spec := self.pick("Slider", lambda item: item["play"]):
            do.item(self.page, spec["name"]).get_by_role("button", name="Play").click()
            self.page.wait_for_timeout(300)
            self.page.evaluate("document.querySelector('.lr-play[title=Pause]')?.click()")
            self.follow_slider(spec)

    def save(self):
        self.tool("share")
        self.saved = do.download(self.page, do.button(self.page, "Save scenario")).decode()
        self.model_saved = self.model.export("save").decode()
        assert unstamped(self.saved) == unstamped(self.model_saved)

    def open(self):
        self.tool("share")
        do.open_file(self.page, "Open a scenario", "saved.json", self.saved.encode())
        self.step("open", getattr(self, "model_saved", self.saved))

    def back(self):
        if self.history:
            self.page.go_back()
            self.model.link, self.gesture = self.history.pop(), ""
            self.model.refresh()

    def reload(self):
        self.page.reload()
        self.model.kept, self.gesture = {}, ""
        self.model.refresh()

    def upload(self):
        name, self.uploads = TABLES[self.uploads % 2], self.uploads + 1
        do.navigate(self.page, "Your data")
        self.page.locator("input[type=file]").first.set_input_files(samples.SAMPLES[name].path)
        # The board names the file only once it is read, and so offered to the other pages.
        self.page.locator(".lr-board").get_by_text(f"{name}.csv").first.wait_for(state="attached")
        do.navigate(self.page, PAGES[PATHS[self.model.scenario.view]].title)
        self.model.upload, self.history = Upload(f"{name}.csv", samples.dataset(name)), []
        self.model.refresh()

    def check(self):
        page, model = self.page, self.model
        do.rest(page)
        address = urlsplit(page.url)
        assert address.path == f"/{PATHS[model.scenario.view]}"
        assert unstamped(address.fragment or address.query) == unstamped(model.link)
        names = page.locator(".lr-screen [data-item]").evaluate_all(
            "(all) => all.map((each) => each.dataset.item)"
        )
        first = [
            name for region in ("side", "stage", "drawer", "bar") for name in model.regions[region]
        ]
        assert names == [name for name in first if model.items[name]["kind"] != "Handles"]
        for name in names:
            spec, shown = model.items[name], do.item(page, name)
            if spec["kind"] == "Note":
                assert "".join(shown.text_content().split()) == words(model.html(name))
            elif spec["kind"] == "Choice" and spec["look"] == "menu":
                chosen = shown.locator("select").evaluate("(menu) => menu.selectedIndex")
                assert spec["options"][chosen][0] == spec["value"]
        chart = self.pick("Chart")
        if chart:
            assert do.export(page, chart["name"], "CSV") == model.export(chart["name"])


SENT = []
ACTIONS = ["slide", "drag", "choose", "click", "lesson", "type", "pin", "play", "save", "open"]
ACTIONS += ["back", "reload", "choose", "pin", "back", "slide"]


@pytest.mark.parametrize(
    ("seed", "view"), list(enumerate(["decisions", "correction", "game", "forests"]))
)
def test_the_screen_the_link_and_the_exports_follow_the_model(visit, seed, view):
    def listen(socket):
        if socket.url.endswith("lrcore-socket"):
            socket.on(
                "framesent", lambda text: text[0] == "{" and SENT.extend(json.loads(text)["events"])
            )

    page = visit(f"/{PATHS[view]}")
    page.on("websocket", listen)
    page.reload()
    player = Player(page, view, seed)
    player.check()
    takes_tables = view in ("correction", "forests")
    actions = [*ACTIONS, "upload", "upload"] if takes_tables else ACTIONS
    for action in player.rng.sample(actions, len(actions)):
        print(action, player.model.link)
        getattr(player, action)()
        player.check()
    if not (player.model.scenario.uses_upload or player.model.scenario.pinned):
        fresh = visit(f"/?{player.model.link}")
        do.rest(fresh)  # it moves from Home to the link's own page
        assert do.picture(fresh) == do.picture(page)
