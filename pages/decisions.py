"""/decisions: one threshold, its outcomes and its cost."""

from pages.shell import live

live.show("decisions")
