"""A tab's files and the choices made about them, turned into the job that its boards see."""

import secrets
import threading
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from lrcore import tables
from lrcore.rescoring import log_scores
from lrcore.tables.analysis.features import classify_table
from lrcore.tables.analysis.scores import rescore_table
from pages.boards.your_data.job import Job, Second
from pages.shell.tabs import Tab

READING = ("sheet", "header", "separator", "decimal", "encoding")
KINDS = ("number", "category", "ignore")


@dataclass(eq=False)
class File:
    """`choices` holds the options of `READING`, and the roles of the columns."""

    name: str
    content: bytes
    choices: dict[str, Any] = field(default_factory=dict)
    table: tables.Table | None = None
    asked: tuple[str, list[str]] | None = None  # the option left open, and its answers
    stale: bool = True  # the boards have not heard of the latest choices
    key: str = field(default_factory=lambda: secrets.token_hex(4))  # for its widgets
    lock: threading.Lock = field(default_factory=threading.Lock)

    def choose(self, option: str, value: Any) -> None:
        """Another reading has other columns, so their roles are guessed anew."""
        with self.lock:
            if option in READING:
                self.table = None
                self.choices = {name: x for name, x in self.choices.items() if name in READING}
            self.choices[option], self.stale = value, True

    def refuse(self, error: ValueError) -> str:
        if isinstance(error, tables.Question):
            self.asked = error.option, error.choices
        return str(error)

    def read(self) -> tables.Table:
        if self.table is None:
            options = {name: self.choices.get(name) for name in READING}
            self.table = tables.read_table(self.content, self.name, **options)
        return self.table


def hold(tab: Tab, slot: str, file: File | None) -> None:
    """Fill or empty the slot "first" or "second". A second file goes with its first."""
    if slot == "first":
        tab.forget()
    elif isinstance(tab.upload, Job):
        tab.upload.second = tab.upload.predictions = None
        tab.revision += 1
    tab.files[slot] = file


def prepare(tab: Tab) -> None:
    """Read what has changed, and offer it to the boards. They do the slow work."""
    first: File | None = tab.files.get("first")
    second: File | None = tab.files.get("second")
    if first is None:
        return
    with first.lock:
        if first.stale:
            job, first.stale = _job(first), False
            if tab.files.get("first") is first:
                tab.offer(job)
            if second:
                second.stale = True
        if second and second.stale and isinstance(tab.upload, Job):
            tab.upload.second = _second(second, tab.upload)
            second.stale = False
            tab.revision += 1


def _job(file: File) -> Job:
    job, chosen, file.asked = Job(file.name), file.choices, None
    try:
        table = job.source = file.read()
        holds, target, group, *_ = tables.guess_roles(table, chosen)
        if holds == "scores":
            ignore, columns = chosen.get("ignore", []), chosen.get("scores", [])
            found = tables.score_set(table, target, group, ignore, columns)
            logs = log_scores(found.scores) if found.probabilities else found.scores
            job.scores = logs, found.labels, found.groups, found.classes
            method = chosen.get("method") or "auto"
            job.work = partial(rescore_table, table, target, group, method, ignore, scores=columns)
        else:
            kinds: Any = {name: kind for kind in KINDS for name in chosen.get(kind, [])}
            job.table = tables.dataset(table, target, group, kinds)
            any_order = chosen.get("any-order", False)
            job.work = partial(classify_table, table, target, group, kinds, any_order=any_order)
    except ValueError as error:
        job.problem = file.refuse(error)
    return job


def _second(file: File, job: Job) -> Second:
    """A file that does not fit is refused before the work."""
    file.asked = None
    try:
        if job.table is None:
            raise ValueError("only a table of features can label another")
        job.table.features_of(file.read())
    except ValueError as error:
        return Second(file.name, problem=file.refuse(error))
    return Second(file.name, file.table)
