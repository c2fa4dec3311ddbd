"""Plants hazards in the functions of real projects, and counts those that are seen.

Each kind goes into a copy of its own. Sites are chosen by patterns in the text, so a few plants are
harmless, and the best possible share is a little under all.
"""

import argparse
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from dev import project, trees
from dev.findings import analyze, same_family
from dev.folders import isolated
from dev.plants import appends, edits, handles, locks, options, sorts
from dev.plants.edits import Plant
from dev.plants.source import Source, read_sources
from dev.tables import print_row

PLANTERS: dict[str, Callable[[list[Source]], list[Plant]]] = {
    "double_lock": locks.plant,
    "shared_sort": sorts.plant,
    "exposed_locked_collection": handles.plant,
    "append_aliasing": appends.plant,
    "unchecked_optional": options.plant,
}


def configure(parser: argparse.ArgumentParser) -> None:
    trees.add_project_options(parser)
    project.add_binary_option(parser)
    parser.add_argument(
        "--rule", action="append", choices=PLANTERS, help="plant this rule's hazard [default: all]"
    )
    parser.add_argument(
        "--share", type=project.share, default=0.0, help="fail when a rule's share is smaller"
    )
    parser.add_argument("--list", action="store_true", help="also list the plants that are seen")


def missed(binary: Path, folder: Path, rule: str, plants: list[Plant]) -> list[Plant]:
    """Those on whose lines no finding of the rule has a label."""
    if not plants:
        return []
    with isolated(folder) as copy:
        edits.apply(plants, copy)
        findings = analyze(binary, copy)
    seen = {place for it in findings if same_family(it.rule, rule) for place in it.places}
    return [plant for plant in plants if seen.isdisjoint(plant.places)]


def run(args: argparse.Namespace) -> int:
    projects = trees.chosen_projects(args)
    binary = project.sharecheck(args.binary)
    rules = [rule for rule in PLANTERS if rule in (args.rule or PLANTERS)]
    planted, seen = Counter[str](), Counter[str]()
    for repo, clone, commit in projects:
        with trees.checkout(clone, commit) as folder:
            sources = read_sources(folder)
            for rule in rules:
                plants = PLANTERS[rule](sources)
                misses = missed(binary, folder, rule, plants)
                for plant in plants if args.list else misses:
                    print(f"{'missed' if plant in misses else 'seen'}: {rule} {repo} {plant}")
                print(f"{repo}: {rule} {len(plants) - len(misses)}/{len(plants)}", flush=True)
                planted[rule] += len(plants)
                seen[rule] += len(plants) - len(misses)
    print_row("", "seen", "planted")
    for rule in rules:
        print_row(rule, seen[rule], planted[rule])
    enough = all(planted[rule] and seen[rule] >= args.share * planted[rule] for rule in rules)
    return 0 if enough else 1
