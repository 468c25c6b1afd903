"""A browser tab without the browser: it holds a link, and asks as the real one does."""

import base64
import json

from pages.boards.frame import places
from pages.boards.frame.answer import Question, answer
from pages.boards.frame.state import State, Stored
from pages.boards.kit import cache


def open_file(text):
    state = places.open_file(State(), text)
    return state.scenario, list(state.notices)


class Tab:
    def __init__(self, link, upload=None, stored=None):
        """Tabs of one browser are given the same `stored`."""
        self.link, self.upload, self.kept = link, upload, {}
        self.stored = {} if stored is None else stored
        self.refresh()

    def ask(self, **more):
        state = {"link": self.link, "stored": self.stored, "kept": self.kept}
        told = json.loads(answer(Question(**state, **more), self.upload))
        self.link = self.kept[told["view"]] = told["link"]
        self.stored.update(told["stored"])
        self.regions = {k: [name for name, *_ in items] for k, items in told["regions"].items()}
        self.items = {name: spec for items in told["regions"].values() for name, _, spec in items}
        assert len(self.items) == sum(map(len, self.regions.values())), "two items share a name"
        self.notices += told["notices"]
        return told

    def refresh(self, **more):
        """Ask, and wait for the slow parts."""
        self.notices = []
        told = self.ask(**more)
        while told["waiting"]:
            told = self.ask(patient=True)
        return self

    def send(self, event, value=True):
        return self.refresh(events=[(event, value)])

    def slide(self, event, value):
        """As a slider or a handle sends it."""
        return self.refresh(events=[(event, value)], sliding=[event])

    def press(self, name):
        button = self.items[name]
        assert not button["disabled"]
        return self.send(button["event"] or name, button["value"])

    def export(self, name, suffix="csv"):
        return base64.b64decode(self.ask(file=(name, suffix))["file"][1])

    def html(self, name):
        """A note as the browser shows it: at its slider's frame, if it has one."""
        note = self.items[name]
        if isinstance(note["html"], str):
            return note["html"]
        return note["html"][min(self.items[note["scrub"]]["value"], len(note["html"]) - 1)]

    @property
    def scenario(self):
        upload = self.upload or cache.NO_UPLOAD
        state = State(stored=Stored().changed(**self.stored), upload=upload)
        with cache.answering(cache.Request()):
            return places.go(state, self.link).scenario
