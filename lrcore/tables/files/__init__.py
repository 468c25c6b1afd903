"""Users' tables: one reader, one typer, the role of each column, and safe writing.

Each step guesses only when one reading fits. Otherwise it names the cause, and asks.
"""

# ruff: noqa: F401
from lrcore.tables.files.columns import Table, as_pandas
from lrcore.tables.files.features import Dataset, dataset
from lrcore.tables.files.kinds import Field, Kind, Schema, guess_kind
from lrcore.tables.files.layout import Source, read_table
from lrcore.tables.files.messages import Note, Question, listed
from lrcore.tables.files.names import match
from lrcore.tables.files.roles import Roles, guess_group, guess_label, guess_roles
from lrcore.tables.files.scores import score_set
from lrcore.tables.files.writing import check_fits, check_output, to_bytes, write_table
