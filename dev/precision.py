"""Prints the share of real findings in a labelled sample, for each rule and overall."""

import argparse
from collections import Counter
from pathlib import Path

from dev.project import Failure
from dev.tables import print_row, read_tsv

COLUMNS = ["project", "commit", "rule", "path", "line", "label", "reason"]


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, help=f"a TSV with the columns {', '.join(COLUMNS)}")


def run(args: argparse.Namespace) -> int:
    real: Counter[str] = Counter()
    labelled: Counter[str] = Counter()
    for row in read_tsv(args.file, COLUMNS):
        if row["label"] not in ("real", "false"):
            where = f"{row['project']} {row['path']}:{row['line']}"
            raise Failure(f"the label of {where} is {row['label']!r}, not real or false")
        labelled[row["rule"]] += 1
        real[row["rule"]] += row["label"] == "real"
    if not labelled:
        raise Failure(f"{args.file} has no findings")
    counts = [(rule, real[rule], labelled[rule]) for rule in sorted(labelled)]
    print_row("rule", "real", "labelled", "share")
    for name, part, whole in [*counts, ("all", real.total(), labelled.total())]:
        print_row(name, part, whole, f"{part / whole:.1%}")
    return 0
