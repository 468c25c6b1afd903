"""/tournaments: one game at a point of the plane, or the paper's experiments on many rows."""

from pages.shell import live

live.show("game")
