"""/forests: Chow-Liu against discriminative forests, edge by edge."""

from pages.shell import live

live.show("forests")
