"""What every benchmark area shares: timing, peak memory and one row of the report."""

import secrets
import time
import tracemalloc
from collections.abc import Callable
from typing import NamedTuple


class Result(NamedTuple):
    """One row of the report. `met` is None where there is no target; a `detail` needs --all."""

    name: str
    ours: str
    baseline: str = ""
    outcome: str = ""
    target: str = ""
    met: bool | None = None
    detail: bool = False


class Cost(NamedTuple):
    seconds: float
    megabytes: float | None = None

    def __str__(self) -> str:
        taken = f"{self.seconds:.3g} s" if self.seconds >= 1 else f"{self.seconds * 1e3:.3g} ms"
        return taken if self.megabytes is None else f"{taken}, {self.megabytes:,.1f} MB"


def fresh_seed() -> int:
    """A seed that nothing was tuned to."""
    return secrets.randbits(31)


def measure(work: Callable[[], object], repeats: int = 3, memory: bool = True) -> Cost:
    """The best wall time of `repeats` calls, and the peak allocation of one more."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    if not memory:
        return Cost(min(times))
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return Cost(min(times), peak / 1e6)


def faster(name: str, ours: Cost, peer: str, theirs: Cost, times: float | None = None) -> Result:
    """A row for "at least `times` times as fast as the peer"."""
    ratio = theirs.seconds / ours.seconds
    row = Result(name, str(ours), f"{peer}: {theirs}", f"{_figure(ratio)}× as fast")
    return row._replace(target=f"≥ {times:,g}×", met=ratio >= times) if times else row


def within(name: str, ours: Cost, peer: str, theirs: Cost, times: float) -> Result:
    """A row for "at most `times` times the baseline's time"."""
    ratio = ours.seconds / theirs.seconds
    outcome = f"{_figure(ratio)}× the time"
    return Result(name, str(ours), f"{peer}: {theirs}", outcome, f"≤ {times:g}×", ratio <= times)


def skipped(name: str, reason: str) -> Result:
    return Result(name, f"skipped: {reason}")


def _figure(ratio: float) -> str:
    return f"{ratio:,.0f}" if ratio >= 100 else f"{ratio:.3g}"
