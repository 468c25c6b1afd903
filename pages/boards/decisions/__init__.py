"""/decisions: a test for an illness, its threshold, its four outcomes and their cost."""

from typing import Any

from lrcore.classes.gaussian import Gaussian
from lrcore.ratio_test import bayes_threshold
from pages.boards.decisions import figures, panels, words
from pages.boards.decisions.panels import Curve
from pages.boards.decisions.settings import (
    BLOOD_TEST,
    Settings,
    classes,
    curve,
    ratio_test,
    threshold,
)
from pages.boards.kit import exports
from pages.boards.kit.items import Button, Choice, Item, Note
from pages.boards.kit.screen import Board, Reading, Screen, Sweep, field_sweep, slider, stops
from pages.boards.kit.theme import TRUTH, P, Q
from pages.boards.kit.typed import Pair

SECTIONS = {"one": "One reading", "many": "Many readings"}
RULES = {
    "bayes": "Bayes: the least cost",
    "neyman-pearson": "Neyman-Pearson: set false alarms",
    "hand": "By hand",
}
MODELS = {
    "exact": "Right",
    "shifted": "Shifted",
    "diagonal": "Blind to correlations",
    "fitted": "Fitted to a few samples",
}


def _rates(now: Settings, at: float) -> Curve:
    return Curve(at, *ratio_test(now.world, now.count).rates(at))


def board(now: Settings) -> Board:
    test, one = ratio_test(now.world, now.count), now.section == "one"
    at, bayes = _rates(now, threshold(now)), _rates(now, bayes_threshold(*now.stakes))
    evidence = figures.observed(now)[1]
    controls: list[Item] = [slider(now, "prior", "Prior of class i", 0.01, help="The share ill.")]
    if one:
        formula = words.bayes_rule(now.prior, evidence)
        controls += [
            slider(now, "miss_cost", "Cost of a miss", span=6),
            slider(now, "alarm_cost", "Cost of an alarm", span=6),
        ]
        rest = [
            *panels.outcomes(at, now.prior, figures.NAMES, 1000, "people"),
            *panels.roc(curve(now.world), at, test.auc),
            *panels.cost(curve(now.world), at, now.stakes, bayes, "threshold, as a log-ratio"),
        ]
        grid = '"classes classes classes" 1.1fr "outcomes roc cost" 1fr / 1fr 1fr 1fr'
    else:
        formula = words.chernoff_bound(now, now.stakes.cost(bayes), figures.exponents(now.world)[0])
        controls.insert(0, slider(now, "observations", "Number of observations"))
        rest = figures.decay(now)
        grid = '"classes classes" 1fr "decay stein" 1.2fr / 1fr 1fr'
    controls.append(Choice("rule", "Threshold", now.rule, RULES))
    if now.rule == "neyman-pearson" or not one:
        controls.append(slider(now, "level", "False-alarm level", 0.01))
    side = [
        Choice("section", "Readings", now.section, SECTIONS, "tabs"),
        Note("formula", formula, "formula"),
        *controls,
        Note("verdict", words.verdict(now, at, bayes, evidence), "verdict"),
    ]
    return Board(side, [*figures.picture(now, at), *rest], grid)


def _world(now: Settings) -> list[Item]:
    sources = {"given": "One marker, or as typed", "random": "A random pair, of many markers"}
    items: list[Item] = [
        Choice("source", "Classes", now.source, sources, span=6),
        Choice("model", "Models", now.model, MODELS, span=6),
    ]
    if now.source == "random":
        items.append(slider(now, "dim", "Dimensions", span=4))
    if now.model == "shifted":
        items.append(slider(now, "shift", "Shift of the models", 0.05, span=4))
    if now.model == "fitted":
        items.append(slider(now, "samples", "Training samples a class", span=4))
    if now.source == "random" or now.model == "fitted":
        items.append(Button("reseed", f"Draw again (seed {now.seed})", span=0))
    elif now.pair != BLOOD_TEST:
        items.append(Button("pair", "Back to the blood test", BLOOD_TEST, span=0))
    return items


def changed(now: Settings, event: str, value: Any) -> Settings:
    match event.split("-"):
        case ["cut0" | "cut1"]:
            return now.changed(rule="hand", threshold=figures.evidence_at(now, value[0]))
        case _ if event in panels.EVENTS:
            return now.changed(
                rule="hand", threshold=panels.dragged(curve(now.world), event, value)
            )
        case ["patient"]:
            return now.changed(**{"reading" if figures.on_one_axis(now) else "evidence": value[0]})
        case ["mean" | "spread" as part, "i" | "j" as side]:
            pair = dict(zip("ij", now.pair.classes(), strict=True))
            mean, spread = pair[side].mean[0], pair[side].root[0, 0]
            moved = max(abs(value[0] - mean), 0.02 * abs(figures.window(now)[1] - mean))
            pair[side] = Gaussian(*((value[0], spread**2) if part == "mean" else (mean, moved**2)))
            return now.changed(pair=Pair.values(*pair.values()))
        case ["rule"]:
            return now.changed(rule=value, threshold=threshold(now))
        case ["pair"]:
            return now.changed(source="given", pair=value)
    return now.changed(**{event: value})


def readings(now: Settings) -> list[Reading]:
    at = _rates(now, threshold(now))
    return [
        Reading("Threshold", at.threshold),
        Reading("Missed", at.miss, P),
        Reading("False alarms", at.false_alarm, Q),
        Reading("Either mistake", panels.Stakes(now.prior, 1, 1).cost(at), TRUTH),
        Reading("Cost a case", now.stakes.cost(at)),
    ]


def sweeps(now: Settings) -> dict[str, Sweep]:
    fields = {"Prior of class i": ("prior", 0.035)}
    if now.section == "one":
        fields["Cost of a miss"] = "miss_cost", 1.75
    if now.model == "shifted":
        fields["Shift of the models"] = "shift", 0.2
    if now.source == "random":
        fields["Dimensions"] = "dim", 7
    return {
        label: field_sweep(now, name, stops(now, name, by)) for label, (name, by) in fields.items()
    }


SCREEN = Screen(
    Settings,
    "Decisions",
    "A blood test overlaps for ill people (class i) and well ones (j). Where should the line go?",
    board,
    changed,
    readings,
    sweeps,
    typed=lambda now: classes(now.world)[0],
    script=words.script,
    files=lambda now: [exports.samples(classes(now.world)[0], figures.NAMES, now.seed)],
    symbols=words.SYMBOLS,
    tools={"Classes and models": _world},
)
