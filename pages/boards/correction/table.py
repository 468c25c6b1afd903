"""Two classes of an uploaded table as Gaussians, and what the page says of the columns used."""

from typing import Any, NamedTuple

from lrcore.classes.error import Models
from lrcore.classes.gaussian import Gaussian
from pages.boards.correction.settings import MOST_DIMENSIONS, Settings
from pages.boards.kit import cache
from pages.boards.kit.text import counted, in_html

_MOST_NAMED = 50  # columns in one sentence


class Fit(NamedTuple):
    """Gaussians for two classes of a table, the columns that they cover, and the gaps filled."""

    classes: Models
    columns: list[str]
    gaps: int


@cache.remembered
def fit(upload: cache.Upload, first: int, second: int) -> Fit:
    """On the columns of numbers that vary within both classes, or failing those the categories.

    A gap takes its class's mean, and correlations shrink by d / (n + d), so that few rows will do.
    """
    data = upload.features()
    if first == second or max(first, second) >= len(data.classes):
        raise ValueError("choose two different classes")
    for kind in ("number", "category"):
        columns = data.features.select_dtypes(kind).iloc[:, :MOST_DIMENSIONS].apply(_as_numbers)
        parts = [columns[data.labels == label] for label in (first, second)]
        if used := [name for name in columns if all(x[name].nunique() > 1 for x in parts)]:
            break
    else:
        raise ValueError("Gaussians need a column that varies within both classes")
    parts = [part[used] for part in parts]
    p, q = (Gaussian.fit(x.fillna(x.mean()), x.shape[1] / sum(x.shape)) for x in parts)
    return Fit((p, q), list(map(str, used)), sum(int(x.isna().sum().sum()) for x in parts))


def _as_numbers(column: Any) -> Any:
    """A category counts as 1 for its commonest value, and 0 for the others."""
    if column.dtype != "category":
        return column
    return column.isin(column.mode()[:1]).astype(float).mask(column.isna())


def columns(now: Settings) -> tuple[str, str]:
    """Which columns the Gaussians cover: in brief, and by name."""
    features = now.upload.features().features
    every = list(map(str, features))
    _, used, gaps = fit(now.upload, now.first, now.second)
    covered = f"{len(used)} of {counted(len(every), 'column')}"
    brief = f"<small>Errors are those of Gaussians fitted to {covered}, named below.</small>"

    full = f"<p><b>Columns used:</b> {_listed(used)}.</p>"
    if features[used[0]].dtype == "category":
        full += "<p>No column of numbers varies within both classes, so each category counts "
        full += "as 1 for its commonest value, and 0 for the others.</p>"
    if left := [name for name in every if name not in used]:
        why = f"categories beside numbers, constant in a class, or beyond {MOST_DIMENSIONS}"
        full += f"<p><b>Left out</b> ({why}): {_listed(left)}.</p>"
    if gaps:
        full += f"<p>{counted(gaps, 'gap')} took the mean of the class.</p>"
    return brief, full


def _listed(names: list[str]) -> str:
    named = in_html(", ".join(names[:_MOST_NAMED]))
    unnamed = len(names) - _MOST_NAMED
    return f"{named} and {unnamed:,} more" if unnamed > 0 else named
