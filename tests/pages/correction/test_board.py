"""What /correction shows agrees with the core, and with itself."""

import csv
import io
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lrcore import Gaussian, kl_correction, offsets
from pages.boards.correction import SCREEN
from pages.boards.correction.settings import ESTIMATES, EXAMPLES, Settings
from pages.boards.kit.typed import Pair
from tests.pages.tab import Tab


def opened(**fields):
    return Tab(Settings().changed(**fields).to_link())


def exported(tab, name):
    return list(csv.DictReader(io.StringIO(tab.export(name).decode("utf-8-sig"))))


def readings(tab):
    return [each.value for each in SCREEN.readings(tab.scenario)]


def test_it_opens_on_the_papers_procedure_and_an_old_link_says_that_it_cheats():
    new, old = (Tab(f"view=correction&{query}").html("verdict") for query in ("v=2", "prior=0.5"))
    assert "13.32%" in new and "9.25%" in new and "cheating" not in new
    assert "13.32%" in old and "6.73%" in old and "cheating" in old


@pytest.mark.parametrize("title", [title for title in EXAMPLES if re.match("It |No ", title)])
def test_an_examples_title_is_its_verdict_whatever_came_before(title):
    tab = opened(prior=0.9, estimate="closed-form", rounds=0, shift=-2).send("source", title)
    assert tab.items["source"]["value"] == title
    assert f"<b>{re.split('[:,]', title)[0]}:" in tab.html("verdict")
    assert tab.send("prior", 0.2).items["source"]["value"] == "given"


def test_the_bars_tell_what_is_applied_from_the_true_divergences():
    p, q = Gaussian(0, 1), Gaussian(2, 1)
    tab = opened(pair=Pair.values(p, q), shift=0.5)
    for event, value, correction in [
        ("rounds", 2, 0.6786386),
        ("estimate", "true-labels", 1),
        ("estimate", "closed-form", 0),
        ("rounds", 1, 0.4319863),
    ]:
        bars = [float(row["nats"]) for row in exported(tab.send(event, value), "divergences")]
        assert [bars[2], (bars[0] - bars[1]) / 2] == pytest.approx([correction] * 2, abs=1e-7)
        assert bars[3:] == pytest.approx([2, 2, 0])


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
    assert numbers("by-round", 3)[1:, 4] == pytest.approx(study.first_pass(4))
    scores, under_i, _ = numbers("log-ratio", 3)
    mean = study.estimated[0] + study.log_odds
    assert np.trapezoid(under_i * scores, scores) == pytest.approx(mean, abs=0.05)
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
    score = p_model.logpdf(at) - q_model.logpdf(at) + np.log(3 / 7) - readings(tab)[1]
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
        [("model-j0", [3, 1]), ("estimate", "true-labels")],
        [("typed", ["0 0 0 0", "1 0 0 0;0 2 0 0;0 0 1 0;0 0 0 3"] * 2), ("prior", 0.2)],
    ],
)
def test_the_script_prints_the_readings(events, capsys):
    tab = opened(tool="share").refresh(events=events)
    exec(tab.items["script"]["text"], {})
    printed = [float(line.split()[-1]) for line in capsys.readouterr().out.splitlines()]
    assert printed == pytest.approx(readings(tab), abs=1e-9) and not tab.notices


def test_a_drag_keeps_every_item_in_its_place():
    tab = opened()
    regions = tab.regions
    assert tab.ask(events=[("i0", [-1, 1])], moving="i0") and tab.regions == regions


def flat_pair(mean, variance):
    return Pair.values(Gaussian(0, 1), Gaussian(mean, variance))


@settings(max_examples=80, deadline=None, derandomize=True)
@given(
    st.builds(
        Settings,
        source=st.sampled_from(["given", "given", "random"]),
        pair=st.builds(
            flat_pair, st.sampled_from([0, 0.01, 2, 12, 100]), st.sampled_from([1e-6, 0.5, 1, 1e4])
        ),
        dim=st.integers(1, 4),
        seed=st.integers(0, 9),
        prior=st.sampled_from([0.01, 0.3, 0.5, 0.99]),
        model=st.sampled_from(["exact", "shifted", "fitted", "diagonal"]),
        shift=st.sampled_from([-2, 0, 0.05, 1]),
        estimate=st.sampled_from(list(ESTIMATES)),
        rounds=st.integers(0, 4),
    )
)
def test_any_setting_is_drawn_and_its_verdict_agrees_with_its_numbers(now):
    tab = Tab(now.to_link())
    assert not tab.notices
    (_, correction, plain, corrected, bayes), verdict = readings(tab), tab.html("verdict")
    said, *shown = re.findall("<b>(.*?)</b>", verdict)
    assert bayes <= min(plain, corrected) * (1 + 1e-6)
    assert said.startswith("No correction") == (correction == 0)
    if said.startswith("It"):
        assert shown[0] != shown[1] and ("helps" in said) == (corrected < plain)
    else:
        assert shown[0] == shown[1] or corrected == pytest.approx(plain, rel=0.01)
    assert f"class {'j' if correction > 0 else 'i'}" not in verdict
    for item in tab.items.values():
        if item["kind"] == "Chart":
            layout = item["figure"]["layout"]
            assert all(np.diff(layout[name]["range"]) > 0 for name in ("xaxis", "yaxis"))
