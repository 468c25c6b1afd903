"""Home: three moving pictures, what a likelihood ratio is, and the way in."""

from pages.shell import live

live.show("welcome")
