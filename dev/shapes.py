"""Generates the stress inputs. Each holds a hazard, so that giving up early does not pass."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from dev import corpus

STATE = """\
pub struct State {
    pub items: std::sync::Mutex<Vec<u32>>,
    pub total: std::sync::Mutex<u32>,
}
"""
HOLD = "let _held = state.items.lock().unwrap();"
PUSH = "state.items.lock().unwrap().push(1);"


@dataclass(frozen=True)
class Shape:
    write: Callable[[Path, int], None]
    base_size: int
    expected_rule: str


def _write(file: Path, lines: Iterable[str]) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("w") as text:
        text.writelines(line + "\n" for line in lines)


def _crate(folder: Path, lines: Iterable[str], name: str = "stress", dependency: str = "") -> None:
    package = ["[package]", f'name = "{name}"', 'version = "0.0.0"', 'edition = "2021"']
    _write(folder / "Cargo.toml", [*package, "[dependencies]", dependency])
    _write(folder / "src/lib.rs", lines)


def _function(name: str, body: str) -> str:
    return f"pub fn {name}(state: &State) {{ {body} }}"


def corpora(folder: Path, size: int) -> None:
    for copy in range(size):
        corpus.place(folder / f"copy{copy}")
    _crate(folder / "hazard", [STATE, _function("entry", f"{HOLD} {PUSH}")])


def crates(folder: Path, size: int) -> None:
    """A workspace in which each crate depends on the one before, and re-exports its type."""
    _write(folder / "Cargo.toml", ["[workspace]", 'members = ["c*"]', 'resolver = "2"'])
    _crate(folder / "c0", [STATE, _function("step", PUSH)], "c0")
    for i in range(1, size):
        lines = [f"pub use c{i - 1}::State;", _function("step", f"c{i - 1}::step(state);")]
        lines += [_function(f"add{n}", f"*state.total.lock().unwrap() += {n};") for n in range(20)]
        if i == size - 1:
            lines.append(_function("entry", f"{HOLD} step(state);"))
        _crate(folder / f"c{i}", lines, f"c{i}", f'c{i - 1} = {{ path = "../c{i - 1}" }}')


def long_function(folder: Path, size: int) -> None:
    lines = [STATE, "fn note(_value: u32) {}", "pub fn entry(state: &State, limit: Option<u32>) {"]
    for i in range(size // 10):
        lines += [
            f"    let mut items{i} = state.items.lock().unwrap();",
            f"    let first{i} = items{i}.first().copied();",
            f"    if first{i}.is_some() {{",
            f"        note(first{i}.unwrap());",
            "    } else if limit.is_some() {",
            f"        items{i}.push(limit.unwrap());",
            "    }",
            f"    drop(items{i});",
            f"    *state.total.lock().unwrap() += {i};",
            f"    note({i});",
        ]
    _crate(folder, [*lines, HOLD, PUSH, "}"])


def call_chain(folder: Path, size: int) -> None:
    chain = [_function(f"f{i}", f"f{i + 1}(state);") for i in range(size)]
    ends = [_function("entry", f"{HOLD} f0(state);"), _function(f"f{size}", PUSH)]
    _crate(folder, [STATE, *chain, *ends])


def call_cycle(folder: Path, size: int) -> None:
    """The lock is taken as far from the entry as the cycle allows."""
    cycle = [_function(f"f{i}", f"f{i + 1}(state);") for i in range(size - 1)]
    last = _function(f"f{size - 1}", f"{PUSH} if *state.total.lock().unwrap() > 0 {{ f0(state); }}")
    _crate(folder, [STATE, *cycle, last, _function("entry", f"{HOLD} f0(state);")])


def lock_orders(folder: Path, size: int) -> None:
    """Each lock is held while each other one is taken, so the text grows with the square."""
    for i in range(size):
        inner = [f"drop(s.l{j}.lock());" for j in range(size) if j != i]
        start = ["pub fn hold(s: &crate::Locks) {", f"let _held = s.l{i}.lock();"]
        _write(folder / f"src/m{i}.rs", [*start, *inner, "}"])
    fields = [f"    pub l{i}: std::sync::Mutex<u32>," for i in range(size)]
    _crate(folder, ["pub struct Locks {", *fields, "}", *(f"pub mod m{i};" for i in range(size))])


def _globs(folder: Path, size: int, imported: Callable[[int], Iterable[int]]) -> None:
    for i in range(size):
        lines = [f"pub use crate::m{j}::*;" for j in imported(i) if j != i]
        # `drop` is found only after every glob has failed to provide it.
        lines.append(_function(f"f{i}", "drop(state.items.lock().unwrap());"))
        if i == 0:
            lines.append(_function("entry", f"{HOLD} f{size // 2}(state);"))
        if i == size - 1:
            lines.append(STATE)
        _write(folder / f"src/m{i}.rs", lines)
    _crate(folder, (f"pub mod m{i};" for i in range(size)))


def glob_ring(folder: Path, size: int) -> None:
    """Each module imports its two neighbours."""
    _globs(folder, size, lambda i: [(i - 1) % size, (i + 1) % size])


def glob_mesh(folder: Path, size: int) -> None:
    """Each module imports every other one, so the text grows with the square."""
    _globs(folder, size, lambda _: range(size))


SHAPES = {
    "corpora": Shape(corpora, 1, "double_lock"),
    "crates": Shape(crates, 100, "double_lock"),
    "long-function": Shape(long_function, 2_000, "double_lock"),
    "call-chain": Shape(call_chain, 1_000, "double_lock"),
    "call-cycle": Shape(call_cycle, 100, "double_lock"),
    "lock-orders": Shape(lock_orders, 100, "lock_order"),
    "glob-ring": Shape(glob_ring, 100, "double_lock"),
    "glob-mesh": Shape(glob_mesh, 100, "double_lock"),
}
