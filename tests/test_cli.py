"""The commands, as a user types them."""

import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from lrcore import __version__, samples
from lrcore.cli import main
from tests.pages.frame.test_homework import COURSE, hand_in, student

SCORES = samples.SCORES["vowel_scores"].path


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    votes = pd.read_csv(samples.FEATURES["house_votes"].path).iloc[:, [2, 3, 4, -1]]
    votes[:100].to_csv("votes.csv", index=False)
    votes[100:].drop(columns="party").to_csv("new.tsv", sep="\t", index=False)
    shutil.copy(SCORES, "scores.csv")
    return lambda line: (main(line.split()), *capsys.readouterr())


def test_classify_and_predict(run):
    status, out, err = run(
        "classify votes.csv --target party --predict new.tsv --output o.csv --json"
    )
    summary, frame = json.loads(out), pd.read_csv("o.csv")
    assert (status, err, summary["rows"], summary["classes"]) == (0, "", 100, 2)
    assert summary["predicted_error"] == summary["error"] < 0.15
    assert 1 - np.trace(summary["confusion"]) / 100 == pytest.approx(summary["error"])
    assert list(frame)[-4:] == ["probability", "prediction", "confidence", "cycle"]
    said_no = frame["physician-fee-freeze"] == "n"
    assert (frame["prediction"][said_no] == "democrat").mean() > 0.9


def test_classify_says_what_it_guessed_and_puts_both_errors_first(run):
    _, out, _ = run("classify votes.csv --ignore el-salvador-aid --predict new.tsv")
    assert "100 rows, 2 features, 2 classes" in out
    assert [line.split()[0] for line in out.splitlines()[2:5]] == ["true", "democrat", "republican"]
    assert "Took 'party' as the target" in out


@pytest.mark.parametrize(
    ("line", "truth", "dear"),
    [
        ("classify votes.csv --target party", "party", "democrat"),
        ("rescore scores.csv --label vowel", "vowel", "hid"),
    ],
)
def test_costs_reach_the_json_the_output_and_the_report(run, line, truth, dear):
    plain = json.loads(run(f"{line} --json")[1])
    line += f" --cost {dear}=200 --output o.csv --probabilities --report r.html --json"
    summary, frame = json.loads(run(line)[1]), pd.read_csv("o.csv")
    index, wrong = summary["class_names"].index(dear), frame["prediction"] != frame[truth]
    assert summary["recall"][index] > plain["recall"][index]
    assert summary["cost"] == pytest.approx((wrong * np.where(frame[truth] == dear, 200, 1)).mean())
    np.testing.assert_allclose(frame.filter(like="probability of").sum(axis=1), 1, atol=1e-5)
    assert summary["verdict"][0] in Path("r.html").read_text("utf-8")


def test_overrides(run):
    rows = [
        "x~y~z",
        "1~2~3",
        "truth~a~b~c",
        "a~1,250~0,500~9",
        "b~0,500~1,250~9",
        "b~1,000~0,750~9",
    ]
    Path("odd.txt").write_text("\n".join(rows))
    line = (
        "rescore odd.txt --label truth --separator ~ --header 3 --decimal , --scores a --scores b"
    )
    assert json.loads(run(f"{line} --json")[1])["confusion"] == [[1, 0], [1, 1]]
    with pd.ExcelWriter("book.xlsx") as book:
        for name, size in (("all", 100), ("some", 40)):
            pd.read_csv("votes.csv")[:size].to_excel(book, sheet_name=name, index=False)
    line = "classify book.xlsx --target party --sheet some --predict book.xlsx --json"
    assert "--predict-sheet" in run(line)[2]
    summary = json.loads(run(f"{line} --predict-sheet all")[1])
    assert (summary["rows"], summary["predicted_rows"]) == (40, 100)


def test_an_output_that_cannot_fit_is_refused_before_the_work(run, monkeypatch):
    monkeypatch.setattr("lrcore.tables.analysis.features.Validation", None)
    pd.read_csv("votes.csv").assign(note="x" * 40_000).to_csv("long.csv", index=False)
    assert "too long for an xlsx" in run("classify long.csv --target party --output o.xlsx")[2]


def test_rescore(run):
    status, out, _ = run("rescore scores.csv --label vowel --group speaker --output o.csv --json")
    summary = json.loads(out)
    assert (status, summary["rows"], summary["classes"]) == (0, 990, 11)
    assert summary["error"] < summary["plain_error"]
    pd.testing.assert_frame_equal(pd.read_csv("o.csv").iloc[:, :-4], pd.read_csv(SCORES))


def test_a_second_file_with_true_classes_is_scored_against_them(run):
    votes = pd.read_csv(samples.FEATURES["house_votes"].path)[100:]
    votes.to_csv("known.csv", index=False)
    summary = json.loads(run("classify votes.csv --target party --predict known.csv --json")[1])
    assert summary["actual_error"] == pytest.approx(
        (votes["party"] != summary["predictions"]).mean()
    )


def test_the_flag_that_the_verdict_names_takes_the_other_decisions(run):
    rng = np.random.default_rng(0)
    ill = rng.random(1000) < 0.1
    logit = rng.normal(ill - 0.5)  # right at equal priors, and so too ready to say ill
    pd.DataFrame({"truth": ill, "score": logit}).to_csv("shifted.csv", index=False)
    line = "rescore shifted.csv --label truth"
    assert "(--decisions recalibrated)" in run(line)[1]
    own, other = (
        json.loads(run(f"{line} --json {flag}")[1]) for flag in ("", "--decisions recalibrated")
    )
    assert own["error"] == pytest.approx(np.mean((logit > 0) != ill))
    assert other["error"] < own["error"] / 2


def test_rescore_without_labels_says_how_to_opt_in(run):
    out = run("rescore scores.csv")[1]
    assert "Kept plain" in out
    assert "classes: 'hAd', " in out
    assert "'vowel' looks like the true classes" in out


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("classify absent.csv", "absent.csv: No such file"),
        ("classify .", "Is a directory"),
        ("classify votes.csv --target parti", "no column 'parti'"),
        ("classify votes.csv --target party --predict scores.csv", "lacks the columns"),
        ("classify votes.csv --predict new.tsv --output ./new.tsv", "is an input"),
        ("rescore scores.csv --output scores.csv", "is an input"),
        ("rescore scores.csv --output absent/o.csv", "existing folder"),
        ("rescore scores.csv --output o.json", "must end in"),
        ("rescore scores.csv --method magic", "unknown method"),
        ("rescore scores.csv --encoding klingon", "not text in 'klingon'"),
        ("rescore votes.csv --label party", "not the name of a score column"),
        ("rescore scores.csv --cost hid", "expected CLASS=COST"),
        ("classify votes.csv --target party --cost whig=2", "no class 'whig'"),
        ("classify votes.csv --target party --cost democrat=-1", "above 0"),
        ("classify votes.csv --report votes.csv", "is an input"),
        ("classify votes.csv --report o.txt --output o.txt", "same file"),
        ("classify votes.csv --probabilities", "needs --output"),
        ("classify votes.csv", "Which is it? 'party', "),
        ("classify votes.csv", "(--target)"),
        ("rescore", "required"),
        ("--port 70000", "port must be"),
    ],
)
def test_a_refusal_is_one_line(run, line, cause):
    status, out, err = run(line)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert cause in err


def test_no_command_starts_the_dashboard_on_this_machine_only(run, monkeypatch):
    calls = []
    monkeypatch.setattr("sys.argv", [])
    monkeypatch.setattr("runpy.run_module", lambda *_, **__: calls.append(set(sys.argv)))
    run("")
    run("--port 9000 --no-browser")
    assert {"--server.address=127.0.0.1", "--server.headless=False"} < calls[0]
    assert {"--server.address=127.0.0.1", "--server.headless=True", "--server.port=9000"} < calls[1]


def test_publish_prints_what_was_written(run, monkeypatch):
    monkeypatch.setattr("pages.site.publish.publish", "Wrote {} from {}.".format)
    assert run("publish site --course c.toml") == (0, "Wrote site from c.toml.\n", "")


@pytest.mark.parametrize("output", ["", "--output marks.csv"])
def test_mark_takes_a_folder_and_names_its_bad_files(run, output):
    Path("course.toml").write_text(COURSE)
    Path("in").mkdir()
    Path("in/bad.json").write_text("not a hand-in")
    Path("in/good.json").write_text(json.dumps(hand_in(student().send("work-name", "=Ann"))))
    status, out, err = run(f"mark course.toml in {output}")
    assert (status, err.count("\n")) == (0, 1) and "bad.json" in err
    if output:
        assert pd.read_csv("marks.csv")[["student", "points"]].to_numpy().tolist() == [["'=Ann", 0]]
    else:
        assert out.splitlines()[1].split()[:3] == ["=Ann", str(Path("in/good.json")), "0"]


def test_an_unwritable_folder_is_found_before_the_work(run, monkeypatch):
    monkeypatch.setattr("os.access", lambda *_: False)  # Modes do not stop an administrator.
    assert "cannot be written" in run("classify absent.csv --output o.csv")[2]


def test_being_terminated_leaves_no_draft(run, monkeypatch):
    before = set(Path().iterdir())
    monkeypatch.setattr(Path, "replace", lambda *_: signal.raise_signal(signal.SIGTERM))
    with pytest.raises(SystemExit, match="143"):
        run("rescore scores.csv --output o.csv")
    assert set(Path().iterdir()) == before


def test_version(capsys):
    with pytest.raises(SystemExit):
        main(["--version"])
    assert capsys.readouterr().out == f"lrcore {__version__}\n"


def test_classify_imports_neither_scikit_learn_nor_scipy(run):
    command = [sys.executable, "-X", "importtime", "-m", "lrcore", "classify", "votes.csv"]
    command += ["--target", "party"]
    env = os.environ | {"PYTHONPATH": str(samples.APP_FOLDER)}
    done = subprocess.run(command, capture_output=True, text=True, check=True, env=env)
    assert not any(name in done.stderr for name in ("sklearn", "scipy", "networkx"))


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "lrcore", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "classify" in done.stdout
    assert not any(name in done.stderr for name in ("numpy", "pandas", "streamlit"))
