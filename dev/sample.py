"""Prints the default findings on real projects as TSV, ready for labelling."""

import argparse
import hashlib
import sys
from collections import defaultdict
from typing import NamedTuple

from dev import project, trees

PER_RULE = 20


class Row(NamedTuple):
    project: str
    commit: str
    rule: str
    path: str
    line: int
    label: str
    reason: str
    message: str


def _draw(rows: list[Row], seed: int) -> list[Row]:
    """Ranks by hash, so that a change to a few findings keeps the rest of the sample."""

    def rank(row: Row) -> bytes:
        return hashlib.sha256(f"{seed} {row.project} {row.path} {row.line}".encode()).digest()

    return sorted(rows, key=rank)[:PER_RULE]


def configure(parser: argparse.ArgumentParser) -> None:
    trees.add_clone_options(parser)
    parser.add_argument("projects", nargs="+", metavar="owner/name[@COMMIT]")
    project.add_binary_option(parser)
    parser.add_argument("--all", action="store_true", help=f"not just {PER_RULE} for each rule")
    parser.add_argument("--seed", type=int, default=0, help="picks the sample [default: 0]")


def run(args: argparse.Namespace) -> int:
    binary = project.sharecheck(args.binary)
    by_rule: defaultdict[str, list[Row]] = defaultdict(list)
    for name in args.projects:
        repo, _, revision = name.partition("@")
        clone = trees.find_clone(args.clones, repo, create=args.clone)
        if clone is None:
            raise project.Failure(f"{args.clones} has no clone of {repo}; --clone makes one")
        commit = trees.resolve(clone, revision or "HEAD")
        for finding in trees.findings_at(binary, clone, commit):
            message = " ".join(finding.message.split())
            row = Row(repo, commit, finding.rule, *finding.place, "", "", message)
            by_rule[finding.rule].append(row)
    print(*Row._fields, sep="\t")
    for rule, rows in sorted(by_rule.items()):
        chosen = rows if args.all else _draw(rows, args.seed)
        for row in sorted(chosen):
            print(*row, sep="\t")
        print(f"{rule}: {len(chosen)} of {len(rows)}", file=sys.stderr)
    return 0
