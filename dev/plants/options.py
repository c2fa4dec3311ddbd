"""A check of an optional field, turned into an `unwrap` where the field may well be `None`."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from dev.plants.declarations import Declarations, type_name
from dev.plants.edits import Plant
from dev.plants.source import Function, Source

PATH = r"(?<![\w.])(?P<path>[a-z_]\w*(?:\s*\.[a-z_]\w*\b(?!\())+)"
VIEW = r"(?P<view>\s*\.(?:as_ref|as_mut|as_deref|clone)\(\))"
TESTED = rf"let Some\((?P<ref>ref )?(?P<name>(?:mut )?\w+)\) =\s+(?P<borrow>&)?{PATH}{VIEW}?"
LET_ELSE = re.compile(rf"{TESTED}\s+else (?P<open>\{{)")
IF_LET = re.compile(rf"(?<!else )(?<![=>] )\bif {TESTED}\s+(?P<open>\{{)")
OR_ERROR = re.compile(rf"{PATH}{VIEW}?\s*\.(?:ok_or|ok_or_else|context|with_context)(?P<open>\()")
QUESTION_MARK = re.compile(rf"{PATH}{VIEW}\?")

NAMED_SPEC = re.compile(r"(\w+_)?spec")
SET_BY_THE_SERVER = re.compile(
    r"metadata\.(name|namespace|uid|generation|resource_version|creation_timestamp)"
)
# Of a built-in kind. Whoever unwraps these takes no risk.
ALWAYS_SENT = re.compile(r"spec|status")
ACCEPTED = re.compile(r"# Panics|(allow|expect)\([^)]*unwrap_used")
ACCEPTED_IN_MODULE = re.compile(r"^#!\[(allow|expect)\([^)]*unwrap_used", re.MULTILINE)
ACCEPTED_IN_MANIFEST = re.compile(r'^unwrap_used = .*"allow"', re.MULTILINE)
MODULE_HEADS = ("lib.rs", "main.rs", "mod.rs")
LEAVES = re.compile(r"\b(return|continue|break|bail!)[^{}]*\}$")


class Project(NamedTuple):
    sources: list[Source]
    declarations: Declarations
    custom_resources: set[str]


class Field(NamedTuple):
    owner: str
    steps: tuple[str, ...]


class Check(NamedTuple):
    form: str
    match: re.Match[str]
    end: int
    # With `{}` for the value.
    template: str


def plant(sources: list[Source]) -> list[Plant]:
    project = Project(sources, Declarations(sources), _custom_resources(sources))
    # One for each field: an unwrap in a caller would be a check for another in its callee.
    plants: dict[Field, Plant] = {}
    for source in _without_accepted_modules(sources):
        for function in source.functions:
            if not ACCEPTED.search(function.preamble):
                new = (
                    (field, it) for field, it in _plants(function, project) if field not in plants
                )
                plants.update(list(new)[:1])
    return list(plants.values())


def _without_accepted_modules(sources: list[Source]) -> list[Source]:
    """An unwrap that its authors allow is no finding."""
    heads = [Path(it.path) for it in sources if ACCEPTED_IN_MODULE.search(it.code)]
    folders = {it.parent if it.name in MODULE_HEADS else it.with_suffix("") for it in heads}
    return [
        source
        for source in sources
        if Path(source.path) not in heads
        and folders.isdisjoint(Path(source.path).parents)
        and not ACCEPTED_IN_MANIFEST.search(source.manifests)
    ]


def _custom_resources(sources: list[Source]) -> set[str]:
    texts = (source.text for source in sources if "CustomResource" in source.text)
    return {kind for text in texts for kind in re.findall(r'\bkind = "(\w+)"', text)}


def _plants(function: Function, project: Project) -> Iterator[tuple[Field, Plant]]:
    for form, match, end, template in _checks(function):
        steps = "".join(match["path"].split()).split(".")
        evidence = _evidence(function, steps, project)
        if not evidence or _may_be_known(function, steps, match.start()):
            continue
        if _every_caller_may_know(function, steps[-1], project.sources):
            continue
        parts = match.groupdict()
        view = ".as_ref()" if parts.get("ref") or parts.get("borrow") else parts["view"] or ""
        text = template.replace("{}", f"{'.'.join(steps)}{view.strip()}.unwrap()")
        field = Field(type_name(_written_type(function, steps[0]) or ""), tuple(steps[1:]))
        yield field, Plant(function.source, f"{form}, {evidence}", match.start(), end, text)


def _written_type(function: Function, name: str) -> str | None:
    return function.owner if name == "self" else function.parameters.get(name)


def _checks(function: Function) -> Iterator[Check]:
    source = function.source
    for match in function.find(LET_ELSE):
        end = source.closer(match.start("open")) + 1
        yield Check("let else", match, end, f"let {match['name']} = {{}}")
    for match in function.find(OR_ERROR):
        end = source.closer(match.start("open")) + 1
        if source.code.startswith("?", end):
            yield Check("error", match, end + 1, "{}")
    for match in function.find(QUESTION_MARK):
        yield Check("question mark", match, match.end(), "{}")
    for match in function.find(IF_LET):
        end = source.closer(match.start("open")) + 1
        # A block that always left the function would make the rest dead code, with its callees.
        leaves = LEAVES.search(source.code, match.end(), end)
        if not leaves and not source.code.startswith(" else", end):
            yield Check("if let", match, match.end(), f"{{ let {match['name']} = {{}};")


def _evidence(function: Function, steps: list[str], project: Project) -> str | None:
    """Why the field counts as one that may be absent."""
    root, *fields = steps
    if "k8s_openapi" in function.source.code and ALWAYS_SENT.fullmatch(fields[-1]):
        kind = type_name(function.parameters.get(root) or "")
        if kind not in project.custom_resources:
            return None
    if NAMED_SPEC.fullmatch(fields[-1]):
        return "spec"
    is_shadowed = re.search(rf"(let (mut )?|for |\||Some\(){root}\b", function.body)
    written = _written_type(function, root)
    if is_shadowed or not written:
        return None
    name = type_name(written)
    is_built_in = re.search(rf"use k8s_openapi::[^;]*\b{name}\b", function.source.code)
    is_custom = name in project.custom_resources and fields[0] in ("spec", "status", "metadata")
    if is_built_in or is_custom:
        return None if SET_BY_THE_SERVER.fullmatch(".".join(fields[-2:])) else "Kubernetes"
    struct = project.declarations.struct(name, function.source)
    field = struct.fields.get(fields[0]) if struct and len(fields) == 1 else None
    if not struct or not field or not field.type.startswith("Option<"):
        return None
    if field.type.endswith("Spec>"):
        return "spec"
    is_input = re.search(r"\bDeserialize\b", struct.preamble) and "skip)" not in field.preamble
    return "deserialized" if is_input and root != "self" else None


def _may_be_known(function: Function, steps: list[str], offset: int) -> bool:
    """Whether anything else in the file may have checked or set the field."""
    before = function.source.code[function.start : offset]
    if re.search(rf"\.{steps[-1]}\b|\b{steps[-1]}[:,]|\b(validate|check|verify)\w*\(", before):
        return True
    return bool(re.search(rf"\.{steps[-1]}\s*\.is_(some|none)", function.source.code))


def _every_caller_may_know(function: Function, field: str, sources: list[Source]) -> bool:
    """Whether each function that calls one of this name has mentioned the field by then."""
    nearby = (source for source in sources if f"{function.name}(" in source.text)
    knows = [
        bool(re.search(rf"\.{field}\b|\b{field}: Some", it.source.code[it.start : call.start()]))
        for source in nearby
        for it in source.functions
        for call in it.find(rf"\b{function.name}\(")
    ]
    return bool(knows) and all(knows)
