"""/correction: when the KL correction helps two Gaussian classes, and when it hurts."""

from pages.shell import live

live.show("correction")
