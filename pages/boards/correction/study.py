"""What a setting asks of the core: two classes, their models, and the correction applied."""

from typing import Any, NamedTuple

from lrcore import examples, offsets
from lrcore.classes.error import Models
from lrcore.classes.families import kl_divergence
from lrcore.classes.gaussian import Gaussian
from lrcore.offsets import OffsetStudy, Pass
from pages.boards.correction.settings import MOST_DIMENSIONS, Settings
from pages.boards.kit import cache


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
    if column.dtype != "category":
        return column
    return column.isin(column.mode()[:1]).astype(float).mask(column.isna())


def classes(now: Settings) -> Models:
    if now.uses_upload:
        return fit(now.upload, now.first, now.second).classes
    return _random_pair(now.dim, now.seed) if now.source == "random" else now.pair.classes()


_random_pair = cache.remembered(examples.random_pair)


def study(now: Settings) -> OffsetStudy:
    return _study(now.without("estimate", "rounds"))


@cache.remembered
def _study(now: Settings) -> OffsetStudy:
    p, q = models = classes(now)
    if now.model == "shifted":
        models = offsets.shifted_models(p, q, now.shift, now.scale)
    elif now.model == "fitted":
        models = offsets.fitted_models(p, q, now.samples, now.seed)
    elif now.model == "diagonal":
        models = offsets.diagonal_models(p, q)
    elif now.model == "hand" and now.hand:
        models = now.hand.classes()
    return OffsetStudy(p, q, models, now.prior)


def applied(now: Settings) -> Pass:
    """The correction in force: its offset and error, and the two divergences behind it."""
    found = study(now)
    if now.estimate == "true-labels":
        return Pass(found.corrected, found.estimated)
    if now.estimate == "closed-form":
        p, q = found.models
        return Pass(found.closed_form, (kl_divergence(p, q), kl_divergence(q, p)))
    return _last_pass(now.without())


@cache.remembered
def _last_pass(now: Settings) -> Pass:
    found = study(now)
    last = found.passes(now.rounds)[-1]
    return last if abs(last.mark.offset) > 1e-10 else last._replace(mark=found.plain)
