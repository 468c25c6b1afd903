"""The commands, as a user types them."""

import json
import shutil
import subprocess
import sys

import pandas as pd
import pytest

from lrcore import samples
from lrcore.cli import main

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
    assert summary["error"] < 0.15
    assert list(frame)[-3:] == ["prediction", "confidence", "cycle"]
    said_no = frame["physician-fee-freeze"] == "n"
    assert (frame["prediction"][said_no] == "democrat").mean() > 0.9


def test_classify_says_what_it_guessed(run):
    out = run("classify votes.csv --ignore el-salvador-aid")[1]
    assert "100 rows, 2 features, 2 classes" in out
    assert "Took 'party' as the target" in out


def test_rescore(run):
    status, out, _ = run("rescore scores.csv --label vowel --group speaker --output o.csv --json")
    summary = json.loads(out)
    assert (status, summary["rows"], summary["classes"]) == (0, 990, 11)
    assert summary["error"] < summary["plain_error"]
    pd.testing.assert_frame_equal(pd.read_csv("o.csv").iloc[:, :-3], pd.read_csv(SCORES))


def test_rescore_without_labels_says_how_to_opt_in(run):
    out = run("rescore scores.csv")[1]
    assert "Kept plain" in out
    assert "'vowel' looks like the true classes" in out


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("classify absent.csv", "absent.csv: No such file"),
        ("classify .", "Is a directory"),
        ("classify votes.csv --target parti", "no column 'parti'"),
        ("classify votes.csv --predict scores.csv", "lacks the columns"),
        ("classify votes.csv --predict new.tsv --output ./new.tsv", "is an input"),
        ("rescore scores.csv --output scores.csv", "is an input"),
        ("rescore scores.csv --output absent/o.csv", "existing folder"),
        ("rescore scores.csv --output o.json", "must end in"),
        ("rescore scores.csv --method magic", "unknown method"),
        ("rescore scores.csv --encoding klingon", "unknown encoding"),
        ("rescore votes.csv --label party", "not the name of a score column"),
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
    monkeypatch.setattr("lrcore.dashboard.serve", lambda **options: calls.append(options))
    run("")
    run("--port 9000 --no-browser")
    assert calls == [
        {"host": "127.0.0.1", "port": None, "browser": True},
        {"host": "127.0.0.1", "port": 9000, "browser": False},
    ]


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "lrcore", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "classify" in done.stdout
    assert not any(name in done.stderr for name in ("numpy", "pandas", "streamlit"))
