"""What /correction shows agrees with the core, and with itself."""

import csv
import io
import re

import numpy as np
import pytest
from scipy.stats import norm

from lrcore import Gaussian, kl_correction, offsets, samples
from pages.boards.correction import SCREEN
from pages.boards.correction.settings import ESTIMATES, EXAMPLES, SHAPES, Settings
from pages.boards.kit.cache import Upload
from pages.boards.kit.typed import Pair
from tests.pages.tab import Tab


def opened(**fields):
    return Tab(Settings().changed(**fields).to_link())


def exported(tab, name):
    return list(csv.DictReader(io.StringIO(tab.export(name).decode("utf-8-sig"))))


def readings(tab):
    return {each.name: each.value for each in SCREEN.readings(tab.scenario)}


def test_it_opens_on_the_papers_procedure_and_an_old_link_says_that_it_cheats():
    new, old = (Tab(f"view=correction&{query}").html("verdict") for query in ("v=2", "prior=0.5"))
    assert "13.32%" in new and "9.25%" in new and "cheating" not in new
    assert "13.32%" in old and "6.73%" in old and "cheating" in old


@pytest.mark.parametrize("title", [title for title in EXAMPLES if re.match("It |No ", title)])
def test_an_examples_title_is_its_verdict_whatever_came_before(title):
    tab = opened(
        prior=0.9, estimate="closed-form", rounds=0, shift=-2, shape="hump", assumed_prior=0.2
    )
    tab.send("source", title)
    assert tab.items["source"]["value"] == title
    assert f"<b>{re.split('[:,]', title)[0]}:" in tab.html("verdict")
    assert tab.send("prior", 0.2).items["source"]["value"] == "given"


def test_the_first_screen_has_six_controls():
    tab = opened()
    first = [tab.items[name] for name in tab.regions["side"] + tab.regions["stage"]]
    assert len([each for each in first if "label" in each]) == 6


def test_the_evidence_has_its_exact_densities_and_the_means_whose_midpoint_is_applied():
    tab = opened(pair=Pair.values(Gaussian(0, 1), Gaussian(2, 1)), shift=0.5)
    for event, value, correction, centre in [
        ("rounds", 2, 0.6786386, 3),
        ("estimate", "true-labels", 1, 3),
        ("estimate", "closed-form", 0, 2),
        ("rounds", 1, 0.4319863, 3),
    ]:
        rows = exported(tab.send(event, value), "divergences")
        x, density, for_i, middle, for_j = np.array([[*r.values()][1:] for r in rows], float).T
        assert [middle[0], (for_i[0] + for_j[0]) / 2] == pytest.approx([correction] * 2, abs=1e-7)
        means = [centre if row["class"] == "i" else centre - 4 for row in rows]
        assert density == pytest.approx(norm.pdf(x, means, 2), rel=1e-9)
    *_, true = exported(tab, "terms")
    assert [float(true[name]) for name in ("D(i‖j)", "D(j‖i)", "Dᵢⱼ")] == pytest.approx([2, 2, 0])


def test_equation_two_has_the_numbers_of_its_three_terms():
    tab = opened(pair=Pair.values(Gaussian(0, 4), Gaussian(1, 1)))
    shown = re.findall("<b>([−0-9.]+)</b>", tab.html("formulas"))
    assert shown == ["0.432", "0.938", "0.188", "−0.693", "1.125"]


@pytest.mark.parametrize(
    ("title", "errors"),
    [
        ("It hurts: a wrong prior", [0.1586553, 0.2330670, 0.0404589]),
        ("It hurts: outliers", [0.1434107, 0.1485503, 0.1421662]),
    ],
)
def test_a_wrong_prior_and_outliers_give_the_errors_that_quadrature_does(title, errors):
    found = readings(opened().send("source", title))
    shown = [found[f"Pr(err), {name}"] for name in ("plain", "corrected", "Bayes")]
    assert shown == pytest.approx(errors, abs=1e-7)


def test_the_assumed_prior_follows_the_true_one_until_it_is_moved_off_it():
    tab = opened()
    for event, value, assumed in [
        ("prior", 0.3, 0.3),
        ("assumed_prior", 0.6, 0.6),
        ("prior", 0.2, 0.6),
        ("assumed_prior", 0.2, 0.2),
        ("prior", 0.7, 0.7),
    ]:
        tab.ask(events=[(event, value)])
        assert tab.items["assumed_prior"]["value"] == assumed


def test_one_draw_comes_at_once_and_then_the_verdict_speaks_of_the_mean():
    tab = opened(prior=0.47)
    assert tab.ask(events=[("model", "fitted")])["waiting"] and "one draw" in tab.html("verdict")
    found, verdicts = readings(tab.refresh()), set()
    for _ in range(3):
        verdicts.add(re.sub("This draw.*?</p>", "", tab.press("reseed").html("verdict")))
    assert len(verdicts) == 1 and f"{found['Mean Pr(err), corrected']:.2%}" in verdicts.pop()
    (row,) = [row for row in exported(tab, "luck") if row["training samples"] == "8"]
    assert float(row["plain, mean"]) == pytest.approx(found["Mean Pr(err), plain"])
    drawn = [x for x in tab.items["classes"]["figure"]["data"] if x["name"] == "training samples"]
    for points, model in zip(drawn, exported(tab, "classes")[4::2], strict=True):
        assert np.mean(points["x"]) == pytest.approx(float(model["mean"]), abs=1e-6)


def test_a_sweep_over_fitted_models_shows_means_so_that_more_samples_are_better():
    sweep = SCREEN.sweeps(Settings(model="fitted"))["Training samples a class"]
    rows = [SCREEN.readings(sweep.apply(samples)) for samples in (5, 8, 20, 80)]
    drawn = [{x.name: x.value for x in row if x.error and not x.one_draw} for row in rows]
    assert "Pr(err), plain" not in drawn[0]
    assert (np.diff([row["Mean Pr(err), plain"] for row in drawn]) < 0).all()


def test_a_sweep_that_can_be_mapped_does_not_depend_on_where_it_starts():
    now = Settings()
    for name, sweep in SCREEN.sweeps(now).items():
        for value in sweep.values[::6] if sweep.at is not None else ():
            moved = SCREEN.sweeps(sweep.apply(value))[name]
            assert moved.at == pytest.approx(value)
            assert moved.apply(sweep.values[-1]) == sweep.apply(sweep.values[-1])


def test_the_details_hold_the_cores_numbers():
    tab = opened(source="random", dim=3, prior=0.3, model="diagonal")
    p, q = SCREEN.typed(tab.scenario)
    study = offsets.OffsetStudy(p, q, offsets.diagonal_models(p, q), 0.3)

    def numbers(name, count):
        return np.array([list(row.values())[:count] for row in exported(tab, name)], float).T

    at, errors = numbers("error", 2)
    assert errors == pytest.approx(study.errors(at))
    at, costs = numbers("cost", 2)
    assert costs == pytest.approx(study.cost(at))
    assert numbers("by-round", 5)[[4, 1], 4] == pytest.approx(study.first_pass(4))
    lacking = [float(row["missing"]) for row in exported(tab, "log-ratio")]
    assert np.mean(lacking) == pytest.approx(study.alpha, abs=3 * np.std(lacking) / 160**0.5)
    ratio, defined, printed = numbers("ratio", 3)[:, -1]
    times = ratio * (np.linalg.det(q.cov) / np.linalg.det(p.cov)) ** (1 / 3)
    assert defined == pytest.approx(kl_correction(Gaussian(p.mean, p.cov * times), q))
    assert printed - defined == pytest.approx(1.5 * np.log(ratio))
    assert f"{abs(study.mean_log_ratio):.3f}" in tab.html("assumption")


@pytest.mark.parametrize("title", ["It hurts: exact models", "Correlations ignored"])
def test_each_region_is_where_the_corrected_test_gives_its_answer(title):
    tab = opened().send("source", title).send("model", "shifted").send("prior", 0.3)
    p, q = SCREEN.typed(tab.scenario)
    p_model, q_model = offsets.shifted_models(p, q, 0.9)
    places = np.random.default_rng(0).uniform([-4, 0.01], [4, 3 if p.dim > 1 else 0.1], (200, 2))
    at = places[:, : p.dim]
    score = p_model.logpdf(at) - q_model.logpdf(at) + np.log(3 / 7) - readings(tab)["D̂ᵢⱼ"]
    shaded = [x for x in tab.items["classes"]["figure"]["data"] if x["legendgroup"] == "regions"]
    blue = next(trace for trace in shaded if trace["line"]["color"] == "#2b83d6")
    (x, y), (across, up) = np.array([blue["x"], blue["y"]], float), places.T[..., None]
    spanned = np.isfinite(np.diff(y)) & ((y[:-1] > up) != (y[1:] > up))
    with np.errstate(all="ignore"):
        crossed = spanned & (across < x[:-1] + (up - y[:-1]) * np.diff(x) / np.diff(y))
    assert ((crossed.sum(axis=1) % 2 == 1) == (score > 0))[np.abs(score) > 0.1].all()


@pytest.mark.parametrize(
    "events",
    [
        [("rounds", 3)],
        [("source", "random"), ("dim", 7), ("model", "fitted"), ("estimate", "closed-form")],
        [("shape", "skew"), ("assumed_prior", 0.2), ("model", "fitted")],
        [("source", "random"), ("dim", 3), ("shape", "outliers"), ("model", "exact")],
        [("model", "fitted"), ("estimate", "true-labels")],
        [("source", "own"), ("model", "shifted")],
        [("model-j0", [3, 1]), ("estimate", "true-labels")],
        [("typed", ["0 0 0 0", "1 0 0 0;0 2 0 0;0 0 1 0;0 0 0 3"] * 2), ("prior", 0.2)],
    ],
)
def test_the_script_prints_the_readings(events, capsys):
    upload = Upload("glass.csv", samples.dataset("glass")) if ("source", "own") in events else None
    tab = Tab("v=2&view=correction&tool=share", upload)
    tab.ask(events=events)
    exec(tab.items["script"]["text"], {})
    printed = [float(line.split()[-1]) for line in capsys.readouterr().out.splitlines()]
    assert printed == pytest.approx([*readings(tab).values()], abs=1e-9) and not tab.notices


@pytest.mark.parametrize("shape", ["gaussian", "skew"])
def test_during_a_drag_every_item_is_in_its_place_and_near_its_numbers_at_rest(shape):
    tab = opened(shape=shape)
    regions = tab.regions
    for event, value in [("i0", [-1.1, 1.1]), ("shift", -0.35)]:
        tab.ask(events=[(event, value)], moving=event)
        moving = tab.items
        tab.refresh()
        assert tab.regions == regions and moving.keys() == tab.items.keys()
        assert moving["terms"]["columns"] == tab.items["terms"]["columns"]
        least = [min(x["error"]["figure"]["data"][0]["y"]) for x in (moving, tab.items)]
        assert least[0] == pytest.approx(least[1], abs=2e-3)
        for name in ("log-ratio", "cost", "by-round"):
            drawn, at_rest = (items[name]["figure"]["data"] for items in (moving, tab.items))
            assert len(drawn) == len(at_rest)
            assert drawn[-1]["y"] == pytest.approx(at_rest[-1]["y"], abs=0.01)


def flat_pair(mean, variance):
    return Pair.values(Gaussian(0, 1), Gaussian(mean, variance))


AWKWARD = {
    "source": ["given", "given", "random"],
    "pair": [flat_pair(x, y) for x in (0, 0.01, 2, 12, 100) for y in (1e-6, 0.5, 1, 1e4)],
    "dim": [1, 2, 3, 4],
    "prior": [0.01, 0.3, 0.5, 0.99],
    "assumed_prior": [None, None, 0.01, 0.6],
    "model": ["exact", "shifted", "exact", "shifted", "diagonal", "fitted"],
    "shape": ["gaussian"] * 4 + list(SHAPES),
    "shift": [-2, 0, 0.05, 1],
    "estimate": list(ESTIMATES),
    "rounds": [0, 1, 2, 4],
}


@pytest.mark.parametrize("case", range(20))
def test_any_setting_is_drawn_and_its_verdict_agrees_with_its_numbers(case):
    """Each field goes through all its values, in an order of its own."""
    rng = np.random.default_rng(0)
    fields = {name: x[rng.permutation(20)[case] % len(x)] for name, x in AWKWARD.items()}
    now = Settings().changed(seed=case, **fields)
    tab = Tab(now.to_link())
    assert not tab.notices
    for item in tab.items.values():
        if item["kind"] == "Chart":
            layout = item["figure"]["layout"]
            assert all(abs(np.diff(layout[name]["range"])) > 0 for name in ("xaxis", "yaxis"))
    found, verdict = readings(tab), tab.html("verdict")
    said, *shown = re.findall("<b>(.*?)</b>", verdict)
    start = "Mean Pr(err)" if now.model == "fitted" else "Pr(err)"
    plain, corrected = found[f"{start}, plain"], found[f"{start}, corrected"]
    assert SCREEN.gain.saved(tab.scenario) == pytest.approx(plain - corrected, abs=1e-9)
    assert found.get("Pr(err), Bayes", 0) <= min(plain, corrected) * (1 + 1e-6)
    if said.startswith("It"):
        assert shown[0] != shown[1] and ("helps" in said) == (corrected < plain)
    if now.model != "fitted":
        assert said.startswith("No correction") == (found["D̂ᵢⱼ"] == 0)
        assert f"class {'j' if found['D̂ᵢⱼ'] > 0 else 'i'}" not in verdict
        assert "It " in said or shown[0] == shown[1] or corrected == pytest.approx(plain, rel=0.01)
