"""Users' tables: one reader, one typer, the role of each column, and safe writing.

Each step guesses only when one reading fits. Otherwise it names the cause and the option.
"""

from lrcore.tables.files.columns import Column, Table
from lrcore.tables.files.features import Dataset, dataset
from lrcore.tables.files.kinds import KINDS, Kind, Schema, guess_kind
from lrcore.tables.files.layout import Source, read_table
from lrcore.tables.files.names import Question, listed, match
from lrcore.tables.files.roles import group_codes, guess_group, guess_target, likely_targets
from lrcore.tables.files.scores import ScoreSet, guess_label, looks_like_scores, score_set
from lrcore.tables.files.writing import check_fits, check_output, to_bytes, write_table

__all__ = [
    "KINDS",
    "Column",
    "Dataset",
    "Kind",
    "Question",
    "Schema",
    "ScoreSet",
    "Source",
    "Table",
    "check_fits",
    "check_output",
    "dataset",
    "group_codes",
    "guess_group",
    "guess_kind",
    "guess_label",
    "guess_target",
    "likely_targets",
    "listed",
    "looks_like_scores",
    "match",
    "read_table",
    "score_set",
    "to_bytes",
    "write_table",
]
