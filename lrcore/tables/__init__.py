"""Users' tables: one reader, the role of each column, and safe writing."""

from lrcore.tables.columns import Column, Table
from lrcore.tables.layout import read_table
from lrcore.tables.roles import Dataset, dataset, guess_group, guess_kind, guess_target
from lrcore.tables.writing import to_bytes, write_table

__all__ = [
    "Column",
    "Dataset",
    "Table",
    "dataset",
    "guess_group",
    "guess_kind",
    "guess_target",
    "read_table",
    "to_bytes",
    "write_table",
]
