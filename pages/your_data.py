"""/your_data: upload a table of features or of scores."""

from pages.shell import live

live.show("your_data")
