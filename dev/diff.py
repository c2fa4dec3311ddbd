"""Shows which findings on the pinned crates a change added or removed."""

import argparse
import shutil
import subprocess
from collections import Counter
from pathlib import Path

from dev import corpus, project, trees
from dev.findings import Finding, Place, analyze
from dev.folders import cached, scratch
from dev.tables import print_row


def _build_revision(revision: str) -> Path:
    git = ["git", "-C", str(project.ROOT)]
    git_dir = subprocess.check_output([*git, "rev-parse", "--absolute-git-dir"], text=True)
    commit = trees.resolve(Path(git_dir.strip()), revision)

    def build(into: Path) -> None:
        with scratch() as source:
            archive = subprocess.check_output([*git, "archive", commit])
            # With the commit's own file times, cargo could take a later build for this one's.
            subprocess.run(["tar", "-xmf", "-"], input=archive, cwd=source, check=True)
            built = project.build(source, "cargo-sharecheck", project.CACHE / "revisions")
        shutil.copy(built, into)

    return cached(project.CACHE / "binaries" / commit, build) / "cargo-sharecheck"


def _only_in(these: list[Finding], those: list[Finding]) -> list[Finding]:
    """Compares by rule and place, so that a reworded message is no change."""
    unmatched: Counter[tuple[str, Place]] = Counter((one.rule, one.place) for one in those)
    extra = []
    for finding in these:
        unmatched[finding.rule, finding.place] -= 1
        if unmatched[finding.rule, finding.place] < 0:
            extra.append(finding)
    return extra


def configure(parser: argparse.ArgumentParser) -> None:
    old = parser.add_mutually_exclusive_group()
    old.add_argument("revision", nargs="?", help="the commit to compare with [default: HEAD]")
    old.add_argument("--old", type=project.executable, help="a ready binary to compare with")
    parser.add_argument(
        "--new", type=project.executable, help="a ready binary [default: build the working tree]"
    )
    parser.add_argument("--pedantic", action="store_true", help="include pedantic findings")


def run(args: argparse.Namespace) -> int:
    binaries = args.old or _build_revision(args.revision or "HEAD"), project.sharecheck(args.new)
    options = ["--pedantic"] if args.pedantic else []
    with corpus.checkout() as folder:
        old, new = (analyze(binary, folder, *options) for binary in binaries)
    removed, added = _only_in(old, new), _only_in(new, old)
    for sign, findings in ("-", removed), ("+", added):
        for finding in findings:
            print(sign, finding)
    columns = [Counter(one.rule for one in findings) for findings in (old, removed, added, new)]
    print_row("rule", "before", "removed", "added", "after")
    for rule in sorted({finding.rule for finding in old + new}):
        print_row(rule, *(column[rule] for column in columns))
    print_row("all", *(column.total() for column in columns))
    return 0
