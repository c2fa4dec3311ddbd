"""Measures each stress input at a base size and at ten times that size."""

import argparse
import tempfile
from contextlib import nullcontext
from pathlib import Path

from dev import project
from dev.folders import scratch
from dev.measure import MIB, measure
from dev.shapes import SHAPES
from dev.tables import print_row


def _measure(binary: Path, name: str, size: int, folder: Path, cap: int) -> bool:
    shape = SHAPES[name]
    folder.mkdir(parents=True)
    shape.write(folder, size)
    length = sum(file.stat().st_size for file in folder.rglob("*.rs"))
    with tempfile.TemporaryFile() as report:
        run = measure([binary, "--format", "short", "."], folder, cap=cap, output=report)
        report.seek(0)
        found = any(f"[{shape.expected_rule}]".encode() in line for line in report)
    if run.timed_out:
        outcome = "timed out"
    elif run.status not in (0, 1):
        outcome = f"exit {run.status}"
    else:
        outcome = "found" if found else "missed"
    cpu, _, peak = run.cost
    totals = f"{length / 1024:,.0f}", f"{cpu:.2f}", f"{peak / MIB:,.0f}"
    per_byte = f"{cpu * 1e9 / length:,.0f}", f"{peak / length:,.0f}"
    print_row(f"{name} {size:,}", *totals, *per_byte, outcome)
    return outcome == "found"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--shape", action="append", choices=SHAPES, help="only this input; may be repeated"
    )
    project.add_binary_option(parser)
    parser.add_argument(
        "--cap", type=project.positive, default=120, help="seconds for each run [default: 120]"
    )
    parser.add_argument("--keep", type=Path, help="leave the inputs in this folder, outside git")


def run(args: argparse.Namespace) -> int:
    binary = project.sharecheck(args.binary)
    print_row("input", "KiB", "CPU s", "peak MiB", "CPU ns/B", "peak B/B", "hazard")
    passed = True
    for name in args.shape or SHAPES:
        for size in SHAPES[name].base_size, 10 * SHAPES[name].base_size:
            with nullcontext(args.keep) if args.keep else scratch() as parent:
                passed &= _measure(binary, name, size, parent / f"{name}-{size}", args.cap)
    return 0 if passed else 1
