"""/claims: what each paper claims, and whether it holds here."""

from pages.shell import live

live.show("claims")
