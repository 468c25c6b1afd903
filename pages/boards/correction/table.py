"""Two classes of an uploaded table as Gaussians, and what the page says of the columns used."""

from typing import Any, NamedTuple

from lrcore.classes.error import Models
from lrcore.classes.gaussian import Gaussian
from pages.boards.correction.settings import MOST_DIMENSIONS, Settings
from pages.boards.kit import cache
from pages.boards.kit.text import counted, in_html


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
    return Fit((p, q), used, sum(int(x.isna().sum().sum()) for x in parts))


def _as_numbers(column: Any) -> Any:
    """A category counts as 1 for its commonest value, and 0 for the others."""
    if column.dtype != "category":
        return column
    return column.isin(column.mode()[:1]).astype(float).mask(column.isna())


def columns(now: Settings) -> str:
    """Which columns the Gaussians cover."""
    from lrcore.tables import listed

    features = now.upload.features().features
    _, used, gaps = fit(now.upload, now.first, now.second)
    said = [f"Columns used: {listed(used, MOST_DIMENSIONS)}."]
    if features[used[0]].dtype == "category":
        said.append(
            "No column of numbers varies within both classes, so each category counts as 1 for "
            "its commonest value, and 0 for the others."
        )
    if left := [name for name in features if name not in used]:
        why = f"categories beside numbers, constant in a class, or beyond {MOST_DIMENSIONS}"
        said.append(f"Left out ({why}): {listed(left, MOST_DIMENSIONS)}.")
    if gaps:
        said.append(f"{counted(gaps, 'gap')} took the mean of the class.")
    return in_html(" ".join(said))
