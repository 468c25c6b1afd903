"""Reading files, and the two commands from start to finish."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.harness import Cost, Result, faster, fresh_seed, measure, within
from lrcore.tables import dataset, read_table, write_table

CLASSES = [f"c{i}" for i in range(10)]
# Runs a command, then prints its seconds and peak kilobytes. A small parent is needed, because a
# child's peak starts at its parent's.
_WATCH = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run([sys.executable, *sys.argv[1:]], check=True, stdout=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def run(data: Path | None) -> Iterator[Result]:
    yield from _starting()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        files = {rows: _write(folder / f"{rows}.csv", rows) for rows in (1_000, 100_000, 1_000_000)}
        yield from _reading(*files.values())
        output = ["--group", "site", "--output", folder / "out.csv"]
        for command, flag in (("rescore", "--label"), ("classify", "--target")):
            costs = {
                rows: _process("-m", "lrcore", command, path, flag, "truth", *output)
                for rows, path in files.items()
            }
            yield Result(f"lrcore {command}, 1,000 rows", str(costs[1_000]))
            yield from _growth(f"lrcore {command}", costs[100_000], costs[1_000_000])


def _starting() -> Iterator[Result]:
    bare = min(_process("-c", "pass") for _ in range(5))
    for name, words in (
        ("import lrcore", ["-c", "import lrcore"]),
        ("lrcore --help", ["-m", "lrcore", "--help"]),
    ):
        ours = min(_process(*words) for _ in range(5))
        yield within(name, ours, "python -c pass", bare, 10)


def _reading(small: Path, medium: Path, large: Path) -> Iterator[Result]:
    def read(path: Path) -> Cost:
        return measure(lambda: dataset(read_table(path), "truth", "site"), memory=False)

    def size(path: Path) -> str:
        return f"{path.stat().st_size / 1e6:.3g} MB"

    def peer(path: Path, **options: Any) -> Cost:
        return measure(lambda: pd.read_csv(path, **options), memory=False)

    for path in (small, large):
        ours, name = read(path), f"read a {size(path)} CSV"
        yield faster(name, ours, "pandas.read_csv", peer(path))
    yield faster(name, ours, "pandas.read_csv, by Arrow", peer(large, engine="pyarrow"))
    yield faster(name, ours, "pandas.read_csv, keeping cells as typed", peer(large, dtype=str), 2)
    european = medium.with_name("european.csv")
    european.write_text(medium.read_text().replace(",", ";").replace(".", ","))
    theirs = peer(european, sep=";", decimal=",")
    name = f"read a {size(european)} CSV with decimal commas"
    yield faster(name, read(european), "pandas.read_csv, told the format", theirs)
    book = small.with_suffix(".xlsx")
    write_table(pd.read_csv(medium, nrows=20_000), book)
    theirs = measure(lambda: pd.read_excel(book, engine="calamine"), repeats=1, memory=False)
    yield faster(
        "read an xlsx of 20,000 rows", read(book), "pandas.read_excel, by calamine", theirs
    )


def _growth(name: str, tenth: Cost, whole: Cost) -> Iterator[Result]:
    time, memory = whole.seconds / tenth.seconds, (whole.megabytes or 0) / (tenth.megabytes or 1)
    outcome = f"{time:.2g}× the time, {memory:.2g}× the memory"
    baseline = f"100,000 rows: {tenth}"
    yield Result(
        f"{name}, 1,000,000 rows", str(whole), baseline, outcome, "≤ 12×", max(time, memory) <= 12
    )


def _write(path: Path, rows: int) -> Path:
    """Ten classes in sites of 200 rows that share a bias. It serves as scores or as features."""
    rng = np.random.default_rng(fresh_seed())
    truth, site = rng.integers(0, 10, rows), np.arange(rows) // 200
    values = 3 * np.eye(10)[truth] + rng.normal(size=(rows, 10))
    values += rng.normal(size=(site[-1] + 1, 10))[site]
    frame = pd.DataFrame(values.round(6), columns=CLASSES)
    write_table(frame.assign(site=site, truth=pd.Categorical.from_codes(truth, CLASSES)), path)
    return path


def _process(*words: object) -> Cost:
    command = [sys.executable, "-c", _WATCH, *map(str, words)]
    seconds, peak = subprocess.check_output(command, text=True).split()
    return Cost(float(seconds), int(peak) / (1e6 if sys.platform == "darwin" else 1e3))
