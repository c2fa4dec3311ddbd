"""An `extend` or a copy turned into an `append`, and a list of handles turned into one handle."""

import re
from collections.abc import Iterator

from dev.plants.edits import Plant, in_turn
from dev.plants.getters import Getter, getters
from dev.plants.source import Function, Source

COPY = r"(?:\.iter\(\)(?:\.cloned\(\)|\.copied\(\))?|\.clone\(\)|\.as_slice\(\))?"
EXTEND = rf"(?<![\w.])((?:self\.)?\w+)\s*\.extend(?:_from_slice)?\(&?(\w+){COPY}\);"
NEW_VEC = r"(?:: Vec<[^=;]+=| = (?:Vec::|vec!\[)| = [^;]*(?:collect::<Vec<_>>|\.to_vec)\(\);)"
NEW_HANDLE = r"(?:Arc|Rc)::new\(\s*(?:\w+::)*(?:Mutex|RwLock|RefCell)::new\("
MAPPED = rf"\(0\.\.([\w.]+)\)\s*\.map(\()\|_\| (?={NEW_HANDLE})"
PUSHED = rf"for _ in 0\.\.([\w.]+) \{{\s*(\w+)\.push(\()(?={NEW_HANDLE})"


def plant(sources: list[Source]) -> list[Plant]:
    plants = in_turn(map(_forms_in_getter, getters(sources)))
    for source in sources:
        for function in source.functions:
            plants += [*_emptied_sources(function), *_repeated_handles(function)][:1]
    return plants


def _forms_in_getter(getter: Getter) -> list[Plant]:
    function, kind = getter.function, getter.collection
    if kind not in ("Vec", "VecDeque"):
        return []
    source, forms = function.source, []
    # Without such a name, nothing says that the function is not meant to drain.
    if getter.is_named_for_reading and getter.is_snapshot:
        copy = f"let mut all = {kind}::new(); all.append(&mut {getter.locking()}); all"
        forms.append(Plant(source, "drained", *getter.acquisition.span(), f"({{ {copy} }})"))
    if getter.is_handle:
        grown = f"{getter.locking('all')}.extend(Some(Default::default()))"
        text = f"let all = {getter.place}.clone(); {grown};"
        forms.append(Plant(source, "cloned handle", function.start, function.start, text))
    return forms


def _is_vec(function: Function, name: str, offset: int) -> bool:
    """Whether the latest declaration before an offset shows a `Vec` that can be changed."""
    if name.startswith("self."):
        owner = function.source.structs.get(function.owner or "")
        field = owner.fields.get(name.removeprefix("self.")) if owner else None
        return bool(field and field.type.startswith("Vec<"))
    before = function.source.code[function.start : offset]
    bindings = list(re.finditer(rf"(?:let (?:mut )?|for |\||Some\(){name}\b", before))
    if bindings:
        return bool(re.compile(NEW_VEC).match(before, bindings[-1].end()))
    return function.parameters.get(name, "").startswith(("Vec<", "&mut Vec<"))


def _emptied_sources(function: Function) -> Iterator[Plant]:
    """The block goes on to measure or walk the source, or else is given a line that counts it."""
    source = function.source
    for call in function.find(EXTEND):
        target, name = call.groups()
        if not all(_is_vec(function, it, call.start()) for it in (target, name)):
            continue
        rest = source.code[call.end() : source.end_of_block(call.start())]
        use = re.search(rf"( in &?)?(?<![\w.]){name}\b(\s*\.(?:len|iter|into_iter)\(\))?", rest)
        is_borrowed = function.parameters.get(name, "").startswith("&")
        text = f"{target}.append({'' if is_borrowed else '&mut '}{name});"
        if not use:
            count = f'eprintln!("added {{}}", {name}.len());'
            yield Plant(source, "counted", *call.span(), f"{text} {count}")
        elif use[2] or use[1] and rest[use.end() :].startswith(" {"):
            yield Plant(source, "emptied", *call.span(), text)


def _repeated_handles(function: Function) -> Iterator[Plant]:
    source = function.source
    for head in function.find(MAPPED):
        end = source.closer(head.start(2))
        if tail := re.compile(r"\)\s*\.collect(::<Vec<_>>)?\(\)").match(source.code, end):
            text = f"vec![{source.code[head.end() : end]}; {head[1]}]"
            yield Plant(source, "repeated", head.start(), tail.end(), text)
    for head in function.find(PUSHED):
        end = source.closer(head.start(3))
        if tail := re.compile(r"\);\s*\}").match(source.code, end):
            text = f"{head[2]}.resize({head[1]}, {source.code[head.end() : end]});"
            yield Plant(source, "repeated", head.start(), tail.end(), text)
