"""Just enough of a reading of Rust to choose sites. It relies on rustfmt's spacing."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

TEST_PATH = re.compile(
    r"(^|[/_-])(tests?|testing|test(utils?|kit)|e2e|bench(es)?|examples?|mock|xtask)([/_.-]|$)"
)
# sharecheck does not report on these either.
VENDORED_PATH = re.compile(r"(^|/)(vendor(ed)?|third[_-]party)/")
TEST_CODE = re.compile(r"^.*(cfg\((all\(|any\()?test|#\[(tokio::)?test)", re.MULTILINE)
TEST_MODULE = re.compile(r"#\[cfg\((?:any\()?test.*\]\s*(?:#\[.*\]\s*)*(?:pub\S* )?mod (\w+);")
GENERATED = re.compile(r"@generated|DO NOT EDIT|[Gg]enerated by|is automatically generated")
# With room for a licence.
HEADER_LENGTH = 1000

NO_CODE = re.compile(
    r"""//[^\n]*|/\*.*?\*/|\br(\#*)".*?"\1|"(?:\\.|[^"\\])*"|'(?:\\[^']+|\\'|[^'\\])'""", re.DOTALL
)
FUNCTION = re.compile(r"^ *((?:pub(?:\([\w: ]+\))? )?(?:async )?)fn (\w+)[^(;{]*\(", re.MULTILINE)
STRUCT = re.compile(r"^ *(?:pub(?:\([\w: ]+\))? )?struct (\w+)[^;{(]*\{", re.MULTILINE)
IMPL = re.compile(r"^ *impl\b(?:<[^{;]*?>)? (?:([^{;]+?)\sfor\s+)?(\w+)[^{;]*\{", re.MULTILINE)
DECLARATION = re.compile(r"(pub(?:\([\w: ]+\))? )?(?:mut )?(\w+): (.+)", re.DOTALL)
ATTRIBUTES = re.compile(r"(?:\s*#\[[^\]]*\])*\s*")


@dataclass(frozen=True)
class Field:
    type: str
    is_private: bool
    # Its documentation and attributes.
    preamble: str


@dataclass(frozen=True)
class Struct:
    source: "Source"
    fields: dict[str, Field]
    preamble: str


@dataclass(frozen=True)
class Function:
    source: "Source"
    name: str
    qualifiers: str
    preamble: str
    # The type of each, without `self`.
    parameters: dict[str, str]
    takes_shared_self: bool
    owner: str | None
    in_trait_impl: bool
    # The offsets after its `)`, after its `{`, and of its `}`.
    after_parameters: int
    start: int
    end: int

    @property
    def body(self) -> str:
        return self.source.code[self.start : self.end]

    @property
    def output(self) -> str:
        return self.source.code[self.after_parameters : self.start - 1].strip()

    def find(self, pattern: str | re.Pattern[str]) -> Iterator[re.Match[str]]:
        """The offsets of the matches count from the start of the file."""
        return re.compile(pattern).finditer(self.source.code, self.start, self.end)


class Source:
    def __init__(self, path: str, text: str, manifests: str) -> None:
        # The text of each one above it.
        self.manifests = manifests
        self.path, self.text = path, text
        tests = TEST_CODE.search(text)
        # All from the first sign of a test on is left alone.
        self.product_end = tests.start() if tests else len(text)

    @cached_property
    def code(self) -> str:
        """The text with the same offsets, blanks for comments, and blanks inside literals."""

        def blank(match: re.Match[str]) -> str:
            spaces = re.sub(r"[^\n]", " ", match[0])
            return spaces if match[0].startswith("/") else f'"{spaces[1:-1]}"'

        return NO_CODE.sub(blank, self.text)

    @cached_property
    def _closers(self) -> dict[int, int]:
        closers, pending = {}, []
        for bracket in re.finditer(r"[][(){}]", self.code):
            if bracket[0] in "([{":
                pending.append(bracket.start())
            elif pending:
                closers[pending.pop()] = bracket.start()
        return closers

    def closer(self, opener: int) -> int:
        return self._closers.get(opener, len(self.code))

    def end_of_block(self, offset: int) -> int:
        """The closer of the innermost brackets around an offset."""
        around = (end for start, end in self._closers.items() if start < offset <= end)
        return min(around, default=len(self.code))

    def _preamble(self, offset: int) -> str:
        start = max(self.code.rfind(mark, 0, offset) for mark in ";{}")
        return self.text[start + 1 : offset]

    def _declarations(self, opener: int) -> Iterator[tuple[str, Field]]:
        """Of fields or parameters."""
        start, depth, end = opener + 1, 0, self.closer(opener)
        for mark in re.compile(r"->|[][(){}<>,]|$").finditer(self.code, start, end):
            depth += (mark[0] in tuple("([{<")) - (mark[0] in tuple(")]}>"))
            if mark[0] not in (",", "") or depth != 0:
                continue
            attributes = ATTRIBUTES.match(self.code, start)
            first = attributes.end() if attributes else start
            if match := DECLARATION.match(self.code, first, mark.start()):
                written = re.sub(r"\s*\n\s*", "", match[3]).strip()
                yield match[2], Field(written, not match[1], self.text[start:first])
            start = mark.end()

    @cached_property
    def structs(self) -> dict[str, Struct]:
        return {
            it[1]: Struct(self, dict(self._declarations(it.end() - 1)), self._preamble(it.start()))
            for it in STRUCT.finditer(self.code, 0, self.product_end)
        }

    @cached_property
    def functions(self) -> list[Function]:
        """Those that have a body, and are not inside another."""
        impls = [(it, self.closer(it.end() - 1)) for it in IMPL.finditer(self.code)]
        functions: list[Function] = []
        for head in FUNCTION.finditer(self.code, 0, self.product_end):
            after = self.closer(head.end() - 1) + 1
            brace = re.compile(r"\{|;\s*\n").search(self.code, after)
            if not brace or brace[0] != "{" or functions and head.start() < functions[-1].end:
                continue
            impl = next((it for it, end in impls if it.start() < head.start() < end), None)
            function = Function(
                source=self,
                name=head[2],
                qualifiers=head[1],
                preamble=self._preamble(head.start()),
                parameters={name: it.type for name, it in self._declarations(head.end() - 1)},
                takes_shared_self=self.code[head.end() : after].lstrip().startswith("&self"),
                owner=impl[2] if impl else None,
                in_trait_impl=bool(impl and impl[1]),
                after_parameters=after,
                start=brace.end(),
                end=self.closer(brace.start()),
            )
            functions.append(function)
        return functions


def read_sources(root: Path) -> list[Source]:
    """Without tests, vendored packages and generated files."""
    sources = []
    for file in sorted(root.rglob("*.rs")):
        path = file.relative_to(root).as_posix()
        if TEST_PATH.search(path) or VENDORED_PATH.search(path) or not file.is_file():
            continue
        text = file.read_text(encoding="utf-8", errors="replace")
        if not GENERATED.search(text, 0, HEADER_LENGTH):
            sources.append(Source(path, text, _manifests_above(root, file.parent)))
    modules = (
        (Path(source.path).parent, name)
        for source in sources
        for name in TEST_MODULE.findall(source.text)
    )
    test_files = {(folder / f"{name}.rs").as_posix() for folder, name in modules}
    return [source for source in sources if source.path not in test_files]


def _manifests_above(root: Path, folder: Path) -> str:
    above = (it / "Cargo.toml" for it in (folder, *folder.parents) if it.is_relative_to(root))
    return "\n".join(
        it.read_text(encoding="utf-8", errors="replace") for it in above if it.is_file()
    )
