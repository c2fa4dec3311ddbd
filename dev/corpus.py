"""Fetches the pinned crates of dev/corpus.txt through cargo."""

import argparse
import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from dev.folders import cached, mirror, scratch
from dev.project import CACHE, DEV, Failure

FOLDER = CACHE / "corpus"


def pinned() -> dict[str, str]:
    """The version of each crate."""
    return dict(line.split() for line in (DEV / "corpus.txt").read_text().splitlines())


def crate(name: str) -> Path:
    version = pinned()[name]
    return cached(FOLDER / f"{name}-{version}", partial(_download, name, version))


def _download(name: str, version: str, into: Path) -> None:
    # `cargo info` unpacks a crate without building it. In a workspace it would prefer that
    # workspace's own packages.
    with scratch() as nowhere:
        command = ["cargo", "info", "--quiet", f"{name}@{version}"]
        subprocess.run(command, cwd=nowhere, stdout=subprocess.DEVNULL, check=True)
    home = Path(os.environ.get("CARGO_HOME") or Path.home() / ".cargo")
    source = next(home.glob(f"registry/src/*/{name}-{version}"), None)
    if source is None:
        raise Failure(f"cargo did not unpack {name} {version} under {home}")
    shutil.copytree(source, into, dirs_exist_ok=True)


def place(into: Path) -> None:
    for folder in map(crate, pinned()):
        mirror(folder, into / folder.name)


@contextmanager
def checkout() -> Iterator[Path]:
    with scratch() as folder:
        place(folder)
        yield folder


def configure(parser: argparse.ArgumentParser) -> None:
    pass


def run(args: argparse.Namespace) -> int:
    files = [file for name in pinned() for file in crate(name).rglob("*.rs")]
    lines = sum(file.read_bytes().count(b"\n") for file in files)
    print(f"{lines:,} lines of Rust in {FOLDER}")
    return 0
