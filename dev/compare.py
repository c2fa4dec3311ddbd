"""Times sharecheck beside cargo clippy on one pinned crate, and beside ast-grep on all of them.

Clippy runs the build scripts and procedural macros of that crate and its dependencies.
"""

import argparse
import shutil
import subprocess
import sys
from pathlib import Path

from dev import corpus, project
from dev.folders import cached, scratch
from dev.measure import Command, cost_of, in_turns, print_costs

AST_GREP = "ast-grep-cli"

PATTERNS = [
    "$LOCK.lock().unwrap()",
    "$LEFT.append(&mut $RIGHT)",
    "$LIST.sort()",
    "tokio::spawn($TASK)",
]


def _install_ast_grep() -> Path:
    def install(into: Path) -> None:
        with scratch() as environment:
            subprocess.run([sys.executable, "-m", "venv", environment], check=True)
            subprocess.run([environment / "bin/pip", "install", "--quiet", AST_GREP], check=True)
            shutil.copy(environment / "bin/ast-grep", into)

    return cached(project.CACHE / AST_GREP, install) / "ast-grep"


def _version(*command: str | Path) -> str:
    return subprocess.check_output([*command, "--version"], text=True).strip()


def _beside_clippy(binary: Path, name: str, rounds: int) -> None:
    with scratch() as folder:
        # A real copy, since cargo writes here.
        shutil.copytree(corpus.crate(name), folder, dirs_exist_ok=True)
        subprocess.run(["cargo", "fetch", "--quiet"], cwd=folder, check=True)
        costs = in_turns({"sharecheck": [binary]}, folder, rounds)
        clippy = ["cargo", "clippy", "--offline", "--target-dir", "target"]
        clippy += ["--", "--cap-lints", "warn"]
        costs["clippy, cold"] = cost_of(clippy, folder, [0])
        costs["clippy, nothing changed"] = cost_of(clippy, folder, [0])
        with (folder / "src/lib.rs").open("a") as root:
            root.write("\n// An edit.\n")
        costs["clippy, after an edit"] = cost_of(clippy, folder, [0])
    print(_version("cargo", "clippy"))
    print_costs(corpus.crate(name).name, costs)


def _beside_ast_grep(binary: Path, rounds: int) -> None:
    ast_grep = _install_ast_grep()
    rules = "\n---\n".join(
        f"id: pattern-{number}\nlanguage: rust\nrule:\n  pattern: '{pattern}'"
        for number, pattern in enumerate(PATTERNS)
    )
    commands: dict[str, Command] = {
        "sharecheck": [binary, "."],
        "ast-grep": [ast_grep, "scan", "--inline-rules", rules, "--report-style", "short", "."],
    }
    with corpus.checkout() as folder:
        costs = in_turns(commands, folder, rounds)
    print(_version(ast_grep))
    print_costs("the pinned crates", costs)


def configure(parser: argparse.ArgumentParser) -> None:
    project.add_binary_option(parser)
    parser.add_argument(
        "--crate",
        choices=corpus.pinned(),
        default="tantivy",
        metavar="NAME",
        help="the pinned crate for clippy [default: tantivy]",
    )
    parser.add_argument("--only", choices=["clippy", "ast-grep"], help="leave the other tool out")
    parser.add_argument("--rounds", type=project.positive, default=3, help="[default: 3]")


def run(args: argparse.Namespace) -> int:
    binary = project.sharecheck(args.binary)
    if args.only != "ast-grep":
        _beside_clippy(binary, args.crate, args.rounds)
    if args.only != "clippy":
        _beside_ast_grep(binary, args.rounds)
    return 0
