"""Times whole processes."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

RUNS = 3
#: A command that has used this much is not repeated: the noise is already a small share.
ENOUGH_SECONDS = 1.0
#: For a ratio whose target leaves little room for noise.
PAIRS = 9

# A process starts with its parent's peak memory as its own, so a fresh, small parent measures it.
PRINT_PEAK_KILOBYTES = """
import os, sys
child = os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ)
print(os.wait4(child, 0)[2].ru_maxrss)
"""

Command = Sequence[str | Path]


class RunError(Exception):
    """A timed command failed, so its time means nothing."""


@dataclass(frozen=True)
class Usage:
    cpu: float
    wall: float
    status: int
    output: str


def run_once(command: Command, statuses: Sequence[int] = (0,), **environment: str) -> Usage:
    with tempfile.TemporaryFile("w+", errors="replace") as output:
        start = time.perf_counter()
        process = subprocess.Popen(
            command, stdout=output, stderr=output, env={**os.environ, **environment}
        )
        _, status, used = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        text = output.read()
    if process.returncode not in statuses:
        words = " ".join(map(str, command))
        raise RunError(f"{words} ended with status {process.returncode}:\n{text[-2000:]}")
    cpu = used.ru_utime + used.ru_stime
    return Usage(cpu, wall, process.returncode, text)


def best_of(run: Callable[[], Usage]) -> Usage:
    """The run with the least CPU time: other work on the machine only ever adds to it."""
    usages = [run()]
    while len(usages) < RUNS and sum(usage.cpu for usage in usages) < ENOUGH_SECONDS:
        usages.append(run())
    return min(usages, key=lambda usage: usage.cpu)


def median_ratio(measure: Callable[[Path], float], large: Path, small: Path) -> float:
    """The two take turns, so that a change in the machine's speed meets both."""
    return statistics.median(measure(large) / measure(small) for _ in range(PAIRS))


@dataclass(frozen=True)
class Warplint:
    binary: Path

    def once(self, *arguments: str | Path, **environment: str) -> Usage:
        return run_once([self.binary, *arguments], statuses=(0, 1), **environment)

    def check(self, path: Path, *flags: str) -> Usage:
        return best_of(lambda: self.once("--no-cache", "--jobs", "1", *flags, path))

    def seconds(self, path: Path) -> float:
        return self.once("--no-cache", "--jobs", "1", path).cpu

    def peak_megabytes(self, path: Path) -> float:
        check: Command = [self.binary, "--no-cache", "--jobs", "1", path]
        usage = run_once([sys.executable, "-S", "-c", PRINT_PEAK_KILOBYTES, *check])
        return int(usage.output.split()[-1]) / 1024


@dataclass(frozen=True)
class Figure:
    """One row of the table. It has at most one of the two bounds."""

    measure: str
    value: float
    at_most: float | None = None
    at_least: float | None = None

    @property
    def missed(self) -> bool:
        too_high = self.at_most is not None and self.value > self.at_most
        return too_high or (self.at_least is not None and self.value < self.at_least)

    def cells(self) -> tuple[str, str, str]:
        target = ""
        if self.at_most is not None:
            target = f"at most {self.at_most}"
        if self.at_least is not None:
            target = f"at least {self.at_least}"
        value = f"{self.value:.0f}" if self.value >= 20 else f"{self.value:.2f}"
        return self.measure, value, target + (" (missed)" if self.missed else "")
