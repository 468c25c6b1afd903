"""A tab's files and the choices made about them, turned into the job that its boards see."""

import secrets
import threading
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from lrcore import samples, tables
from lrcore.helpers.scripts import Variable, call
from lrcore.rescoring import log_scores
from lrcore.tables.analysis.features import Classified, classify_table
from lrcore.tables.analysis.result import reading
from lrcore.tables.analysis.scores import rescore_table
from pages.boards.kit import cache
from pages.boards.your_data.job import Job, Second, explained
from pages.shell.tabs import Tab

READING = ("sheet", "header", "separator", "decimal", "encoding")
_LISTS = ("number", "category", "ignore", "scores")  # the options that take several columns


@dataclass(eq=False)
class File:
    """`choices` holds what the user chose: the options of `READING`, and the columns' roles."""

    name: str
    content: bytes
    choices: dict[str, Any] = field(default_factory=dict)
    sample: str = ""  # its name, for as long as it is a sample with no choice changed
    table: tables.Table | None = None
    roles: tables.Roles | None = None  # as chosen, or else guessed
    asked: tuple[str, Sequence[Any]] | None = None  # the option left open, and its answers
    stale: bool = True  # the boards have not heard of the latest choices
    key: str = field(default_factory=lambda: secrets.token_hex(4))
    lock: threading.Lock = field(default_factory=threading.Lock)

    def taken(self, option: str) -> Any:
        """An option's value, whether it was chosen or guessed."""
        return self.choices.get(option, getattr(self.roles, option, None))

    def choose(self, option: str, value: Any) -> None:
        with self.lock:
            if option in READING:  # Another reading has other columns.
                self.table = None
                self.choices = {name: x for name, x in self.choices.items() if name in READING}
            self.choices[option] = value
            self.sample = ""
            group = self.choices.get("group")
            if group and group in (self.choices.get("target"), *self.choices.get("ignore", ())):
                del self.choices["group"]
            self.stale = True

    def answer(self, option: str, value: Any) -> None:
        """Take one of the answers to a question."""
        self.choose(option, [*self.choices.get(option, ()), value] if option in _LISTS else value)

    def undo(self, option: str) -> None:
        """Take back a guess. A table of features then asks for its target."""
        self.choose(option, "features" if option == "holds" else None)

    def refuse(self, error: ValueError) -> str:
        if isinstance(error, tables.Question) and error.choices:
            self.asked = error.option, error.choices
        return explained(error)

    def read(self, like: tables.Table | None = None) -> tables.Table:
        if self.table is None:
            options = {name: self.choices.get(name) for name in READING}
            self.table = tables.read_table(self.content, self.name, **options, like=like)
        return self.table


def sample_file(name: str) -> File:
    sample = samples.SAMPLES[name]
    holds = "features" if name in samples.FEATURES else "scores"
    roles = {"holds": holds, "target": sample.target, "group": sample.group}
    return File(sample.path.name, sample.path.read_bytes(), roles, name)


@cache.remembered
def sample_result(name: str) -> Classified:
    """A sample is nobody's secret, so all tabs share the seconds that it takes to learn."""
    sample = samples.FEATURES[name]
    return classify_table(samples.load(name), sample.target, sample.group, None, cache.progress())


def hold(tab: Tab, slot: str, file: File | None) -> None:
    """Fill or empty the slot "first" or "second". A second file goes with its first."""
    if slot == "first":
        tab.forget()
    elif isinstance(tab.upload, Job):
        tab.upload.second = None
        tab.revision += 1
    tab.files[slot] = file


def prepare(tab: Tab) -> None:
    """Read what has changed, and offer it to the boards. They do the slow work."""
    while tab.arrived:
        slot, name, content = tab.arrived.pop(0)
        hold(tab, slot, File(name, content))
    first: File | None = tab.files.get("first")
    second: File | None = tab.files.get("second")
    if first is None:
        return
    with first.lock:
        if first.stale:
            first.stale = False
            job = _job(first)
            if tab.files.get("first") is first:
                tab.offer(job)
            if second:
                second.stale = True
        if second and second.stale and isinstance(tab.upload, Job):
            tab.upload.second = _second(second, tab.upload)
            second.stale = False
            tab.revision += 1


def _job(file: File) -> Job:
    job = Job(file.name, file=file.key)
    file.asked = file.roles = None
    try:
        job.source = file.read()
        file.roles = tables.guess_roles(job.source, file.choices)
        plan = _plan_rescoring if file.roles.holds == "scores" else _plan_classifying
        plan(job, job.source, file.roles, file.choices)
        if file.sample in samples.FEATURES:
            job.work = partial(sample_result, file.sample)
    except ValueError as error:
        job.problem = file.refuse(error)
    return job


def _plan_classifying(job: Job, table: tables.Table, roles: Any, chosen: dict[str, Any]) -> None:
    for guess in roles.guesses:
        if guess.option == "target" and "target" in chosen:  # This guess was taken back.
            likely = [*guess.choices, roles.target]
            raise tables.Question("which column holds the classes?", "target", likely)
    given = roles.target, roles.group, roles.kinds
    job.table = tables.dataset(table, *given)
    job.row_numbers = table.rows[job.table.rows]
    job.reading = reading(table), "data = " + call("tables.dataset", Variable("table"), *given)
    any_order = chosen.get("any-order", False)
    job.work = lambda: classify_table(table, *given, cache.progress(), any_order=any_order)


def _plan_rescoring(job: Job, table: tables.Table, roles: Any, chosen: dict[str, Any]) -> None:
    given = {"label": roles.target, "group": roles.group or None}
    given |= {option: chosen.get(option, []) for option in ("ignore", "scores")}
    found = tables.score_set(table, **given)
    logged = found.probabilities
    logs = log_scores(found.scores) if logged else found.scores
    job.scores = logs, found.labels, found.groups, found.classes
    job.row_numbers = table.rows[found.rows]
    job.reading = (
        reading(table),
        "found = " + call("tables.score_set", Variable("table"), **given),
        "scores = " + ("rescoring.log_scores(found.scores)" if logged else "found.scores"),
        "labels, groups, classes = found.labels, found.groups, found.classes",
    )
    method = chosen.get("method") or "auto"
    job.work = lambda: rescore_table(table, method=method, progress=cache.progress(), **given)


def _second(file: File, job: Job) -> Second:
    """A file that does not fit is refused before the work."""
    file.asked = file.table = None  # The first may now be read in another way.
    try:
        if job.table is None:
            raise ValueError("only a table of features can label another")
        job.table.features_of(file.read(like=job.source))
    except ValueError as error:
        own = getattr(error, "option", None) in READING  # The columns' roles are the first file's.
        return Second(file.name, problem=file.refuse(error) if own else explained(error))
    return Second(file.name, file.table)
