"""Measures the time and memory of one command."""

import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import IO, NamedTuple

from dev.project import Failure
from dev.tables import print_row

MIB = 1 << 20
MAXRSS_UNIT = 1 if sys.platform == "darwin" else 1024

Command = Sequence[str | Path]


class Cost(NamedTuple):
    cpu: float
    wall: float
    peak_bytes: float


@dataclass(frozen=True)
class Run:
    cost: Cost
    status: int
    timed_out: bool
    errors: str


def measure(
    command: Command, folder: Path, *, cap: float | None = None, output: IO[bytes] | None = None
) -> Run:
    """CPU time adds up child processes, and peak memory is that of the largest.

    A child's peak starts at that of this interpreter, so callers should hold little in memory.
    """
    with tempfile.TemporaryFile() as errors:
        start = time.monotonic()
        child = subprocess.Popen(
            command, cwd=folder, stdout=output or subprocess.DEVNULL, stderr=errors
        )
        timer = threading.Timer(cap or threading.TIMEOUT_MAX, child.kill)
        timer.start()
        try:
            _, status, usage = os.wait4(child.pid, 0)
        finally:
            timer.cancel()
        wall = time.monotonic() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        errors.seek(max(0, errors.seek(0, os.SEEK_END) - 2000))
        return Run(
            Cost(usage.ru_utime + usage.ru_stime, wall, usage.ru_maxrss * MAXRSS_UNIT),
            child.returncode,
            timed_out=cap is not None and wall >= cap,
            errors=errors.read().decode(errors="replace").strip(),
        )


def cost_of(command: Command, folder: Path, statuses: Collection[int] = (0, 1)) -> Cost:
    """Refuses the figures of a run that did not do its job."""
    run = measure(command, folder)
    if run.status not in statuses:
        raise Failure(f"{command[0]} exited with {run.status}:\n{run.errors}")
    return run.cost


def in_turns(commands: dict[str, Command], folder: Path, rounds: int) -> dict[str, Cost]:
    """The median costs. Taking turns spreads a change in the machine's load over all commands."""
    costs = [[cost_of(command, folder) for command in commands.values()] for _ in range(rounds)]
    return {
        name: Cost(*map(median, zip(*runs, strict=True)))
        for name, runs in zip(commands, zip(*costs, strict=True), strict=True)
    }


def print_costs(title: str, costs: dict[str, Cost]) -> None:
    print_row(title, "CPU s", "wall s", "peak MiB")
    for name, cost in costs.items():
        print_row(name, f"{cost.cpu:.2f}", f"{cost.wall:.2f}", f"{cost.peak_bytes / MIB:.0f}")
