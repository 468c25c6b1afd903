"""/decisions: a test for an illness, its threshold, its four outcomes and their cost."""

from typing import Any

from lrcore.classes.gaussian import Gaussian
from lrcore.ratio_test import bayes_threshold
from pages.boards.decisions import decay, panels, picture, results, words
from pages.boards.decisions.settings import (
    BLOOD_TEST,
    NAMES,
    Settings,
    classes,
    curve,
    rates,
    ratio_test,
    threshold,
)
from pages.boards.kit import exports, models
from pages.boards.kit.items import Button, Choice, Item, Note
from pages.boards.kit.screen import Board, Gain, Screen, slider
from pages.boards.kit.typed import Pair

SECTIONS = {"one": "One reading", "many": "Many readings"}
RULES = {
    "bayes": "Bayes: the least cost",
    "neyman-pearson": "Neyman-Pearson: set false alarms",
    "hand": "By hand",
}
_NARROWEST = 0.02  # of the picture's width: a dragged spread cannot vanish


def board(now: Settings) -> Board:
    at = rates(now, threshold(now))
    bayes = rates(now, bayes_threshold(*now.stakes))
    controls: list[Item] = [slider(now, "prior", "Prior of class i", 0.01, help="The share ill.")]
    if now.section == "one":
        formula = words.bayes_rule(now.prior, picture.evidence_at(now, picture.patient(now)))
        controls += [
            slider(now, "miss_cost", "Cost of a miss", span=6),
            slider(now, "alarm_cost", "Cost of an alarm", span=6),
        ]
        rest = [
            *panels.outcomes(at, now.prior, NAMES, results.PEOPLE, "people"),
            *panels.roc(curve(now.world), at, ratio_test(now.world, 1).auc),
            *panels.cost(curve(now.world), at, now.stakes, bayes, "threshold on the evidence"),
        ]
        grid = '"classes classes classes" 1.2fr "outcomes roc cost" 1fr / 1fr 1fr 1fr'
    else:
        formula = words.chernoff_bound(now, at)
        controls.insert(0, slider(now, "observations", "Number of observations"))
        rest = decay.charts(now, at)
        grid = '"classes classes" 1fr "decay stein" 1.1fr / 1fr 1fr'
    controls.append(Choice("rule", "Threshold", now.rule, RULES))
    if now.rule == "neyman-pearson" or now.section == "many":
        controls.append(slider(now, "level", "False-alarm level", 0.01))
    side = [
        Choice("section", "Readings", now.section, SECTIONS, "tabs"),
        Note("formula", formula, "formula"),
        *controls,
        Note("verdict", words.verdict(now, at, bayes), "verdict"),
    ]
    return Board(side, [*picture.picture(now, at.threshold), *rest], grid)


def _classes_and_models(now: Settings) -> list[Item]:
    sources = {"given": "One marker, or as typed", "random": "A random pair, of many markers"}
    items: list[Item] = [
        Choice("source", "Classes", now.source, sources, span=6),
        Choice("model", "Models", now.model, models.TITLES, span=6),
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
    match event:
        case "cut0" | "cut1":
            return now.changed(rule="hand", threshold=picture.evidence_at(now, value[0]))
        case _ if event in panels.EVENTS:
            moved = panels.dragged(curve(now.world), event, value, now.prior)
            return now.changed(rule="hand", threshold=moved)
        case "patient":
            # It is rounded as it is written, so that one reading never has two ratios.
            place = round(value[0], picture.decimals(now))
            return now.changed(**{"reading" if picture.shows_marker(now) else "evidence": place})
        case "mean-i" | "mean-j" | "spread-i" | "spread-j":
            return _class_dragged(now, event, value[0])
        case "rule":
            return now.changed(rule=value, threshold=threshold(now))
        case "pair":
            return now.changed(source="given", pair=value)
    return now.changed(**{event: value})


def _class_dragged(now: Settings, event: str, to: float) -> Settings:
    part, side = event.split("-")
    pair = dict(zip("ij", now.pair.classes(), strict=True))
    if part == "mean":
        pair[side] = Gaussian(to, pair[side].cov)
    else:
        low, high = picture.window(now)
        spread = max(abs(to - pair[side].mean[0]), _NARROWEST * (high - low) / 2)
        pair[side] = Gaussian(pair[side].mean, spread**2)
    return now.changed(pair=Pair.values(*pair.values()))


SCREEN = Screen(
    Settings,
    "Decisions",
    "A blood test overlaps for ill people (class i) and well ones (j). Where should the line go?",
    board,
    changed,
    results.readings,
    results.sweeps,
    typed=lambda now: classes(now.world),
    script=results.script,
    files=lambda now: [exports.samples(classes(now.world), NAMES, now.seed)],
    symbols=words.SYMBOLS,
    tools={"Classes and models": _classes_and_models},
    gain=Gain("Mistakes saved against not testing, weighed by cost", results.saved),
)
