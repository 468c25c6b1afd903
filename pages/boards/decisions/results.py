"""What leaves the screen: its readings, its sweeps, and a script that prints them."""

from lrcore.helpers import scripts
from pages.boards.decisions.panels import Stakes
from pages.boards.decisions.settings import Settings, classes, rates, threshold
from pages.boards.kit import models
from pages.boards.kit.screen import Reading, Sweep, field_sweep, stops
from pages.boards.kit.theme import TRUTH, P, Q

PEOPLE = 1000  # in the count of outcomes


def readings(now: Settings) -> list[Reading]:
    at = rates(now, threshold(now))
    return [
        Reading("Threshold", at.threshold),
        Reading("Missed", at.miss, P),
        Reading("False alarms", at.false_alarm, Q),
        Reading("Either mistake", Stakes(now.prior, 1, 1).cost(at), TRUTH),
        Reading("Cost a case", now.stakes.cost(at)),
    ]


def saved(now: Settings) -> float:
    """The cost saved against calling everyone well, or everyone ill, whichever is cheaper.

    It is a share of the cost of being always wrong, so with equal costs it is the error saved.
    """
    prior, miss_cost, alarm_cost = now.stakes
    all_well = prior * miss_cost
    all_ill = (1 - prior) * alarm_cost
    tested = now.stakes.cost(rates(now, threshold(now)))
    return (min(all_well, all_ill) - tested) / (all_well + all_ill)


def sweeps(now: Settings) -> dict[str, Sweep]:
    def over(name: str, step: float) -> Sweep:
        return field_sweep(now, name, stops(now, name, step))

    offered = {"Prior of class i": over("prior", 0.035)}
    if now.section == "one":
        offered["Cost of a miss"] = over("miss_cost", 1.75)
    else:
        offered["Number of observations"] = over("observations", 2)
    if now.model == "shifted":
        offered["Shift of the models"] = over("shift", 0.2)
    if now.source == "random":
        offered["Dimensions"] = over("dim", 7)
    return offered


def script(now: Settings) -> str:
    chosen = {
        "bayes": "ratio_test.bayes_threshold(prior, miss_cost, alarm_cost)",
        "neyman-pearson": f"test.threshold_at({now.level})",
        "hand": str(now.threshold),
    }[now.rule]
    return scripts.script(
        models.classes_line(now, classes(now.world)),
        f"models = {models.RECIPES[now.model].written(now)}",
        f"prior, miss_cost, alarm_cost = {tuple(now.stakes)}",
        f"test = lrcore.RatioTest(p, q, models, observations={now.count})",
        f"threshold = {chosen}",
        f"""miss, false_alarm = test.rates(threshold)

print("Threshold", threshold)
print("Missed", miss)
print("False alarms", false_alarm)
print("Either mistake", prior * miss + (1 - prior) * false_alarm)
print("Cost a case", prior * miss * miss_cost + (1 - prior) * false_alarm * alarm_cost)
ill, well = round({PEOPLE} * prior), round({PEOPLE} * (1 - prior))
print("Of", ill, "ill people, found", round(ill * (1 - miss)))
print("Of", well, "well people, alarmed", round(well * false_alarm))
print("Area under the ROC", test.auc)
print("Chernoff information", lrcore.chernoff_information(p, q))""",
    )
