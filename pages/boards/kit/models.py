"""The ways in which a page makes wrong models: each one's title, its call, and its script."""

from collections.abc import Callable
from typing import Any, NamedTuple

from lrcore import offsets
from lrcore.classes.error import Models
from lrcore.classes.mixture import TrueClass
from lrcore.helpers.scripts import Variable, call


class Recipe(NamedTuple):
    title: str
    make: Callable[..., Models] | None = None  # None for the classes themselves
    parameters: tuple[str, ...] = ()  # a page's settings have the same names

    def arguments(self, now: object) -> dict[str, Any]:
        return {name: getattr(now, name) for name in self.parameters if hasattr(now, name)}

    def models(self, now: object, p: TrueClass, q: TrueClass) -> Any:
        return self.make(p, q, **self.arguments(now)) if self.make else (p, q)

    def written(self, now: object, p: str = "p") -> str:
        """The same call, in a script whose classes are the variables `p` and q."""
        if not self.make:
            return f"{p}, q"
        function = f"offsets.{self.make.__name__}"
        return call(function, Variable(p), Variable("q"), **self.arguments(now))


RECIPES = {
    "exact": Recipe("Exact"),
    "shifted": Recipe("Shifted", offsets.shifted_models, ("shift", "scale")),
    "fitted": Recipe("Fitted to samples", offsets.fitted_models, ("samples", "seed")),
    "diagonal": Recipe("Blind to correlations", offsets.diagonal_models),
}
TITLES = {name: recipe.title for name, recipe in RECIPES.items()}


def written_pair(pair: Models) -> str:
    lines = [f"    {call('lrcore.Gaussian', each.mean, each.cov)}," for each in pair]
    return "\n".join(["(", *lines, ")"])


def classes_line(now: Any, classes: Models) -> str:
    """The line of a script that makes a page's classes, p and q."""
    if now.source == "random":
        return f"p, q = {call('examples.random_pair', now.dim, seed=now.seed)}"
    return f"p, q = {written_pair(classes)}"
