"""/digits: both papers on handwriting."""

from pages.shell import live

live.show("digits")
