"""Generated tables, and a tab that holds them as the page would."""

import io

import numpy as np
import pandas as pd

from pages.shell import tabs, uploads
from tests.pages.tab import Tab

# Each would show as markup, or run in a spreadsheet, if it did not stay text.
HOSTILE = ["![a](b)", "<img src=x>", "<b>bold</b>", "=1+1", "$x$"]


def loans(rows=300, seed=0):
    """A rare class; a number with gaps, a category and a date."""
    rng = np.random.default_rng(seed)
    bad = rng.random(rows) < 0.25
    debt = (rng.normal(size=rows) + 1.2 * bad).round(3)
    return pd.DataFrame(
        {
            "debt": debt,
            "age": np.where(rng.random(rows) < 0.1, np.nan, rng.integers(20, 70, rows) - 5 * bad),
            "spent": (rng.normal(size=rows) / 2 + np.where(bad, -debt, debt)).round(3),
            "home": np.where(rng.random(rows) < 0.3 + 0.3 * bad, "rent", "own"),
            "opened": np.datetime64("2020-01-01") + rng.integers(0, 900, rows).astype("m8[D]"),
            "class": np.where(bad, "bad", "good"),
        }
    )


def noisy(columns, classes, rows=200):
    """Overlapping classes, each high in its own column."""
    rng = np.random.default_rng(0)
    truth = rng.integers(len(classes), size=rows)
    values = 1.5 * np.eye(len(classes))[truth] + rng.normal(size=(rows, len(classes)))
    return pd.DataFrame(values.round(3), columns=columns).assign(label=np.take(classes, truth))


def as_csv(frame):
    return frame.to_csv(index=False).encode()


class Page(Tab):
    def __init__(self, table=None):
        self.tab = tabs.Tab()
        super().__init__("view=your_data")
        if table is not None:
            self.hold(table)

    def hold(self, table, slot="first", name="mine.csv"):
        content = as_csv(table) if isinstance(table, pd.DataFrame) else table
        uploads.hold(self.tab, slot, content and uploads.File(name, content))
        return self.rerun()

    def choose(self, option, value, slot="first"):
        self.tab.files[slot].choose(option, value)
        return self.rerun()

    def rerun(self):
        uploads.prepare(self.tab)
        self.upload = self.tab.upload
        return self.refresh()

    def refresh(self, **more):
        """Wait for all but the comparison of models, which comes last, and takes longest."""
        self.notices = []
        told = self.ask(**more)
        while told["waiting"] and not self._only_models_are_left():
            told = self.ask(patient=True)
        return self

    def _only_models_are_left(self):
        second = self.upload.second
        return "confusion" in self.items and (not second or second.scored or second.problem)

    def table(self, name):
        return pd.read_csv(io.BytesIO(self.export(name)), encoding="utf-8-sig")

    def download(self):
        return self.send("tool", "Download and export").table("csv")
