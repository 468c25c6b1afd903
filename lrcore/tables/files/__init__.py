"""Users' tables: one reader, one typer, the role of each column, and safe writing.

Each step guesses only when one reading fits. Otherwise it names the cause, and asks.
"""

from lrcore.tables.files.columns import Column, Labels, Table, as_pandas
from lrcore.tables.files.features import Dataset, dataset
from lrcore.tables.files.guesses import Roles, guess_roles
from lrcore.tables.files.kinds import Field, Kind, Schema, guess_kind
from lrcore.tables.files.layout import Source, read_table
from lrcore.tables.files.messages import Note, Question, listed
from lrcore.tables.files.names import match
from lrcore.tables.files.roles import group_codes, guess_group
from lrcore.tables.files.scores import ScoreSet, guess_label, score_set
from lrcore.tables.files.writing import check_fits, check_output, to_bytes, write_table

__all__ = [
    "Column",
    "Dataset",
    "Field",
    "Kind",
    "Labels",
    "Note",
    "Question",
    "Roles",
    "Schema",
    "ScoreSet",
    "Source",
    "Table",
    "as_pandas",
    "check_fits",
    "check_output",
    "dataset",
    "group_codes",
    "guess_group",
    "guess_kind",
    "guess_label",
    "guess_roles",
    "listed",
    "match",
    "read_table",
    "score_set",
    "to_bytes",
    "write_table",
]
